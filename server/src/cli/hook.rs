//! `flowline hook`: reads an agent's event from standard input, and prints the answer.

use std::io::Read;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::ExitCode;

use anyhow::Result;

use super::invocation::Invocation;
use super::output;
use crate::agent::hook;

/// An event holds at most a file's new text and a tool's output.
const MAX_EVENT_BYTES: u64 = 64 << 20;

/// Always succeeds: a client takes exit code 2 for a refusal, and shows nothing of exit code 1.
pub(super) fn run(invocation: Result<Invocation>) -> ExitCode {
    let answer = || {
        let mut event = Vec::new();
        std::io::stdin().take(MAX_EVENT_BYTES).read_to_end(&mut event)?;
        let Invocation { settings, folder } = invocation?;
        anyhow::Ok(hook::answer(&event, &settings, &folder))
    };
    let answer = match catch_unwind(AssertUnwindSafe(answer)) {
        Ok(Ok(answer)) => answer,
        Ok(Err(error)) => Some(hook::failure(&format!("{error:#}"))),
        Err(_) => Some(hook::failure("it panicked, which is a bug")),
    };
    if let Some(answer) = answer {
        _ = output::print_exactly(format!("{answer}\n").as_bytes());
    }
    ExitCode::SUCCESS
}
