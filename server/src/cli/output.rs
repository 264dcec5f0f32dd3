//! Writing to the terminal. A reader that hangs up early, as `head` does, is no error.

use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;
use std::time::Duration;

use anstyle::{AnsiColor, Style};
use anyhow::Result;
use indicatif::{MultiProgress, ProgressBar, ProgressFinish};

use crate::requirements::Pin;
use crate::text::escape;
use crate::world::World;

pub(super) const BOLD: Style = Style::new().bold();
pub(super) const DIM: Style = Style::new().dimmed();
pub(super) const RED: Style = AnsiColor::Red.on_default();
pub(super) const GREEN: Style = AnsiColor::Green.on_default();

/// Prints text whose colours are kept only on a terminal. Users' text in it must be escaped.
pub(super) fn print(text: &str) -> Result<()> {
    write_all(anstream::stdout().lock(), text.as_bytes())
}

/// Prints these very bytes.
pub(super) fn print_exactly(bytes: &[u8]) -> Result<()> {
    write_all(io::stdout().lock(), bytes)
}

pub(super) fn print_json(value: &impl serde::Serialize) -> Result<()> {
    print_exactly((serde_json::to_string_pretty(value)? + "\n").as_bytes())
}

pub(super) fn complain(message: &str) {
    _ = writeln!(anstream::stderr(), "{RED}{BOLD}error{BOLD:#}: {message}");
}

/// Tells the person something that is not the command's result.
pub(super) fn remark(message: &str) {
    _ = writeln!(anstream::stderr(), "{}", escape::terminal(message));
}

pub(super) fn exit_code(has_failed: bool) -> ExitCode {
    ExitCode::from(u8::from(has_failed))
}

/// Fetches a world's url sources, with a spinner for each download on a terminal.
pub(super) fn fetch_sources(world: &mut World) {
    let spinners = std::sync::LazyLock::new(MultiProgress::new);
    crate::load::fetch_sources(world, &|pin: &Pin| {
        let message = escape::one_line(&format!("Fetching {pin}"));
        if !io::stderr().is_terminal() {
            remark(&message);
            return None;
        }
        let spinner = spinners.add(
            ProgressBar::new_spinner().with_message(message).with_finish(ProgressFinish::AndClear),
        );
        spinner.enable_steady_tick(Duration::from_millis(80));
        Some(spinner)
    });
}

fn write_all(mut out: impl Write, bytes: &[u8]) -> Result<()> {
    match out.write_all(bytes).and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}
