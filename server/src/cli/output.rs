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

#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub(super) enum Format {
    #[default]
    Text,
    Json,
}

/// For the commands that can also draw their result.
#[derive(Clone, Copy, clap::ValueEnum)]
pub(super) enum PictureFormat {
    Text,
    Json,
    Mermaid,
}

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

/// Lines up cells, which are escaped here.
pub(super) fn table(header: &[&str], rows: Vec<Vec<String>>) -> String {
    let header: Vec<String> = header.iter().map(|&name| name.to_owned()).collect();
    let escaped =
        |row: Vec<String>| row.iter().map(|cell| escape::one_line(cell)).collect::<Vec<_>>();
    let rows: Vec<_> = std::iter::once(header).chain(rows).map(escaped).collect();
    let width = |column: usize| {
        rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0).min(40)
    };
    let widths: Vec<_> = (0..rows[0].len()).map(width).collect();
    let line = |row: &Vec<String>| {
        let cells: String =
            row.iter().zip(&widths).map(|(cell, width)| format!("{cell:width$}  ")).collect();
        cells.trim_end().to_owned() + "\n"
    };
    rows.iter().map(line).collect()
}

/// Draws branches before lines that are in depth-first order, each with its depth from one.
pub(super) fn tree(lines: &[(usize, String)]) -> String {
    const DEEPEST_INDENT: usize = 40;
    // Read from the bottom, it is known at each line which levels have a later branch.
    let (mut has_more, mut drawn) = (Vec::new(), Vec::new());
    for (depth, text) in lines.iter().rev() {
        has_more.resize(*depth, false);
        let trunks = has_more[..depth - 1].iter().take(DEEPEST_INDENT);
        let indent: String = trunks.map(|&goes_on| if goes_on { "│  " } else { "   " }).collect();
        let branch =
            if std::mem::replace(&mut has_more[depth - 1], true) { "├─" } else { "└─" };
        drawn.push(format!("{indent}{branch} {text}\n"));
    }
    drawn.into_iter().rev().collect()
}

fn write_all(mut out: impl Write, bytes: &[u8]) -> Result<()> {
    match out.write_all(bytes).and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}
