//! Runs one of a probe's programs: `bd`, the test generator or the test runner.

use std::ffi::OsStr;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use crate::load::process::{Cancel, Cancelled, Group, Outcome, Process};
use crate::probe::Ending;

pub(super) struct Program<'a> {
    /// The program and its arguments.
    pub(super) command: &'a [String],
    pub(super) folder: &'a Path,
    pub(super) variables: &'a [(&'a str, &'a OsStr)],
    pub(super) input: Option<String>,
    pub(super) timeout: Duration,
    /// How many bytes of standard output to keep apart. Without a limit, it joins the messages.
    pub(super) reply_limit: Option<usize>,
    pub(super) group: Group,
}

pub(super) struct Finished {
    pub(super) ending: Ending,
    /// `None` if it was longer than the limit.
    pub(super) reply: Option<String>,
    pub(super) messages: String,
}

impl Program<'_> {
    pub(super) fn run(self, cancel: &Cancel) -> Result<Finished, Cancelled> {
        let name = self.command.first().map_or("", String::as_str);
        // This also finds `mvn.cmd` on Windows, and a relative path from the folder.
        let Ok(program) = which::which_in(name, std::env::var_os("PATH"), self.folder) else {
            let ending = Ending::NotStarted(format!("`{name}` was not found"));
            return Ok(Finished { ending, reply: None, messages: String::new() });
        };
        let mut command = Command::new(program);
        command.args(self.command.iter().skip(1)).current_dir(self.folder);
        command.env("CI", "true").envs(self.variables.iter().copied());
        let process = Process {
            command,
            input: self.input.map(String::into_bytes),
            timeout: self.timeout,
            output_limit: self.reply_limit,
            group: self.group,
        };
        let finished = process.run(cancel)?;
        let ending = match finished.outcome {
            Outcome::Exited(status) => Ending::Exited(status.code()),
            Outcome::TimedOut => Ending::TimedOut(self.timeout),
            Outcome::NotStarted(error) => Ending::NotStarted(error.to_string()),
        };
        let reply = finished.output.map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        Ok(Finished { ending, reply, messages: finished.messages.read() })
    }
}
