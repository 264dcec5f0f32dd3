//! Runs git as a subprocess, which honours users' credentials and url rewrites.

use std::ffi::OsStr;
use std::io;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use super::process::{Cancel, Group, Outcome, Process};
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
    /// git ran, and failed with this message. Credentials have been taken out.
    Failed(String),
    NotStarted(io::Error),
    TimedOut,
}

impl std::fmt::Display for GitError {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Failed(message) => f.write_str(message),
            Self::NotStarted(error) => write!(f, "git cannot be run ({error})"),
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
    index: Option<&'a OsStr>,
    deadline: Instant,
    is_offline: bool,
}

pub(super) fn git_in(root: &Path, is_offline: bool) -> Git<'_> {
    let git = Git::new().within(root);
    if is_offline { git.offline() } else { git }
}

impl<'a> Git<'a> {
    pub(super) fn new() -> Self {
        Self { folder: None, index: None, deadline: Instant::now() + TIME_LIMIT, is_offline: false }
    }

    /// In a partial clone, even reading a committed file would contact the origin.
    pub(super) fn offline(self) -> Self {
        Self { is_offline: true, ..self }
    }

    pub(super) fn within(self, folder: &'a Path) -> Self {
        Self { folder: Some(folder), ..self }
    }

    /// Reads another index file than the repository's own.
    pub(super) fn with_index(self, index: Option<&'a OsStr>) -> Self {
        Self { index, ..self }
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
        if let Some(folder) = self.folder {
            command.arg("-C").arg(folder);
        }
        command.args(arguments);
        for name in REPOSITORY_VARIABLES {
            command.env_remove(name);
        }
        command.envs(self.index.map(|index| ("GIT_INDEX_FILE", index)));
        command.envs([
            ("GIT_TERMINAL_PROMPT", "0"),
            ("GCM_INTERACTIVE", "never"),
            ("GIT_OPTIONAL_LOCKS", "0"),
            ("LC_ALL", "C"),
        ]);
        command.envs([("SSH_ASKPASS", "false"), ("SSH_ASKPASS_REQUIRE", "force")]);
        if self.is_offline {
            // Before 2.45, git knows only the second of these.
            command.envs([("GIT_NO_LAZY_FETCH", "1"), ("GIT_ALLOW_PROTOCOL", "")]);
        }
        let process = Process {
            command,
            input,
            timeout: self.deadline.saturating_duration_since(Instant::now()),
            output_limit: Some(usize::MAX),
            group: Group::Shared,
        };
        let Ok(finished) = process.run(&Cancel::default()) else {
            return Err(GitError::NotStarted(io::ErrorKind::Interrupted.into()));
        };
        match finished.outcome {
            Outcome::Exited(status) if status.success() => Ok(finished.output.unwrap_or_default()),
            Outcome::Exited(_) => Err(GitError::Failed(first_error(&finished.messages.read()))),
            Outcome::TimedOut => Err(GitError::TimedOut),
            Outcome::NotStarted(error) => Err(GitError::NotStarted(error)),
        }
    }
}

/// The first line that git calls an error, or else its last line.
fn first_error(messages: &str) -> String {
    let error = messages
        .lines()
        .find_map(|line| line.strip_prefix("fatal: ").or(line.strip_prefix("error: ")));
    let line = error.or(messages.lines().last()).unwrap_or("git failed");
    shortened(&credentials::removed(line), 300)
}
