//! Runs git as a subprocess, which honours users' credentials and url rewrites.

use std::ffi::OsStr;
use std::io::{self, Read, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use super::exit::Supervised;
use crate::text::{credentials, shortened};

/// How long a fetch may take, over all the commands that it needs.
pub(super) const TIME_LIMIT: Duration = Duration::from_secs(120);

/// A git hook has these set, and they would point every command at the hook's repository.
const REPOSITORY_VARIABLES: [&str; 6] = [
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_COMMON_DIR",
    "GIT_PREFIX",
];

#[derive(Debug)]
pub(super) enum GitError {
    /// git ran, and said this. Credentials have been taken out.
    Refused(String),
    Unstartable(io::Error),
    TimedOut,
}

impl std::fmt::Display for GitError {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Refused(said) => f.write_str(said),
            Self::Unstartable(error) => write!(f, "git cannot be run ({error})"),
            Self::TimedOut => {
                write!(f, "git did not finish within the limit of {} s", TIME_LIMIT.as_secs())
            }
        }
    }
}

/// Commands that share one deadline. None of them can prompt.
#[derive(Clone, Copy)]
pub(super) struct Git<'a> {
    folder: Option<&'a Path>,
    deadline: Instant,
}

impl<'a> Git<'a> {
    pub(super) fn new() -> Self {
        Self { folder: None, deadline: Instant::now() + TIME_LIMIT }
    }

    pub(super) fn within(self, folder: &'a Path) -> Self {
        Self { folder: Some(folder), ..self }
    }

    /// The output as text, without its final line break.
    pub(super) fn text<S: AsRef<OsStr>>(
        self,
        arguments: impl IntoIterator<Item = S>,
    ) -> Result<String, GitError> {
        Ok(String::from_utf8_lossy(&self.bytes(arguments, None)?).trim_end_matches('\n').to_owned())
    }

    pub(super) fn bytes<S: AsRef<OsStr>>(
        self,
        arguments: impl IntoIterator<Item = S>,
        input: Option<Vec<u8>>,
    ) -> Result<Vec<u8>, GitError> {
        let mut command = Command::new("git");
        command
            .args(self.folder.into_iter().flat_map(|folder| [OsStr::new("-C"), folder.as_os_str()]))
            .args(arguments);
        REPOSITORY_VARIABLES.iter().for_each(|name| _ = command.env_remove(name));
        command.envs([
            ("GIT_TERMINAL_PROMPT", "0"),
            ("GCM_INTERACTIVE", "never"),
            ("GIT_OPTIONAL_LOCKS", "0"),
            ("LC_ALL", "C"),
        ]);
        command.envs([("SSH_ASKPASS", "false"), ("SSH_ASKPASS_REQUIRE", "force")]);
        command.stdin(if input.is_some() { Stdio::piped() } else { Stdio::null() });
        command.stdout(Stdio::piped()).stderr(Stdio::piped());
        let Supervised(child) =
            &mut Supervised::spawn(&mut command).map_err(GitError::Unstartable)?;
        if let Some((mut stdin, input)) = child.stdin.take().zip(input) {
            std::thread::spawn(move || stdin.write_all(&input));
        }
        let (output, said) = (drain(child.stdout.take()), drain(child.stderr.take()));
        let output = output.recv_timeout(self.remaining()).map_err(|_| GitError::TimedOut)?;
        if child.wait().map_err(GitError::Unstartable)?.success() {
            return Ok(output);
        }
        // A helper that git started may outlive it, and hold the pipe open.
        let said = said.recv_timeout(Duration::from_secs(1)).unwrap_or_default();
        Err(GitError::Refused(first_complaint(&String::from_utf8_lossy(&said))))
    }

    fn remaining(self) -> Duration {
        self.deadline.saturating_duration_since(Instant::now())
    }
}

fn drain(pipe: Option<impl Read + Send + 'static>) -> mpsc::Receiver<Vec<u8>> {
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || {
        let mut bytes = Vec::new();
        _ = pipe.map(|mut pipe| pipe.read_to_end(&mut bytes));
        sender.send(bytes)
    });
    receiver
}

fn first_complaint(said: &str) -> String {
    let complaint =
        said.lines().find_map(|line| line.strip_prefix("fatal: ").or(line.strip_prefix("error: ")));
    shortened(&credentials::removed(complaint.or(said.lines().last()).unwrap_or("git failed")), 300)
}
