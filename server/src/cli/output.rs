//! Writing to the terminal. A reader that hangs up early, as `head` does, is no error.

use std::any::Any;
use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;
use std::sync::LazyLock;
use std::time::Duration;

use anstyle::{AnsiColor, Style};
use anyhow::Result;
use indicatif::{MultiProgress, ProgressBar, ProgressFinish};

use crate::text::{DiffKind, escape};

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

/// Prints bytes unchanged.
pub(super) fn print_exactly(bytes: &[u8]) -> Result<()> {
    write_all(io::stdout().lock(), bytes)
}

/// Prints a file's text or a diff: unchanged for a program, and made harmless for a terminal.
pub(super) fn print_users_text(text: &str) -> Result<()> {
    if io::stdout().is_terminal() {
        print(&escape::terminal(text))
    } else {
        print_exactly(text.as_bytes())
    }
}

pub(super) fn print_json(value: &impl serde::Serialize) -> Result<()> {
    print_exactly((serde_json::to_string_pretty(value)? + "\n").as_bytes())
}

/// Prints an error on standard error. The message is escaped here.
pub(super) fn error(message: &str) {
    _ = writeln!(anstream::stderr(), "{RED}{BOLD}error{BOLD:#}: {}", escape::terminal(message));
}

pub(super) fn errors(messages: &[impl Display]) {
    for message in messages {
        error(&message.to_string());
    }
}

/// Prints on standard error something that is not the command's result. It is escaped here.
pub(super) fn remark(message: &str) {
    _ = writeln!(anstream::stderr(), "{}", escape::terminal(message));
}

pub(super) fn notes(notes: &[String]) {
    for note in notes {
        remark(&format!("note: {note}"));
    }
}

pub(super) fn exit_code(has_failed: bool) -> ExitCode {
    ExitCode::from(u8::from(has_failed))
}

/// Shows slow work until the result is dropped: as a spinner on a terminal, and else as a line.
pub(super) fn progress(title: String) -> Box<dyn Any> {
    let title = escape::one_line(&title);
    if !io::stderr().is_terminal() {
        remark(&title);
        return Box::new(());
    }
    let spinner = spinner();
    spinner.set_message(title);
    Box::new(spinner)
}

/// A spinner that shows only on a terminal, and disappears when it is dropped.
pub(super) fn spinner() -> ProgressBar {
    static SPINNERS: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);
    let spinner = SPINNERS.add(ProgressBar::new_spinner().with_finish(ProgressFinish::AndClear));
    if io::stderr().is_terminal() {
        spinner.enable_steady_tick(Duration::from_millis(80));
    }
    spinner
}

/// Lines up cells in columns. They are escaped here.
pub(super) fn table(header: &[impl AsRef<str>], rows: impl Iterator<Item = Vec<String>>) -> String {
    const WIDEST_COLUMN: usize = 40;
    let header = header.iter().map(|name| name.as_ref().to_owned()).collect();
    let escaped = |row: Vec<String>| row.iter().map(|cell| escape::one_line(cell)).collect();
    let rows: Vec<Vec<String>> = std::iter::once(header).chain(rows).map(escaped).collect();
    let width = |column: usize| {
        let widest = rows.iter().map(|row| row[column].chars().count()).max();
        widest.unwrap_or(0).min(WIDEST_COLUMN)
    };
    let widths: Vec<_> = (0..rows[0].len()).map(width).collect();
    let mut out = String::new();
    for row in &rows {
        let padded = row.iter().zip(&widths).map(|(cell, width)| format!("{cell:width$}  "));
        out += padded.collect::<String>().trim_end();
        out.push('\n');
    }
    out
}

/// Prints a table as CSV, in which no cell is a formula.
pub(super) fn print_csv(
    header: &[impl AsRef<str>],
    rows: impl Iterator<Item = Vec<String>>,
) -> Result<()> {
    let mut table = csv::Writer::from_writer(Vec::new());
    table.write_record(header.iter().map(|name| escape::spreadsheet(name.as_ref())))?;
    for row in rows {
        table.write_record(row.iter().map(|cell| escape::spreadsheet(cell)))?;
    }
    let bytes = table.into_inner()?;
    // Without the mark, Excel reads the file in the system's old encoding.
    let mark = if bytes.is_ascii() { "" } else { "\u{feff}" };
    print_exactly(&[mark.as_bytes(), &bytes].concat())
}

/// A word diff on one line, in colour. The words are escaped here.
pub(super) fn marked_words(runs: &[(DiffKind, String)]) -> String {
    let mark = |(kind, words): &(DiffKind, String)| {
        let colour = match kind {
            DiffKind::Kept => Style::new(),
            DiffKind::Removed => RED,
            DiffKind::Added => GREEN,
        };
        format!("{colour}{}{colour:#}", kind.mark(&escape::one_line(words)))
    };
    runs.iter().map(mark).collect::<Vec<_>>().join(" ")
}

pub(super) struct TreeLine {
    /// Counted from one.
    pub(super) depth: usize,
    pub(super) text: String,
}

/// Draws the branches of a tree whose lines are in depth-first order.
pub(super) fn tree(lines: &[TreeLine]) -> String {
    const DEEPEST_INDENT: usize = 40;
    // Going upwards, each line knows at which depths a branch follows it.
    let mut continues_below = Vec::new();
    let mut drawn = Vec::new();
    for TreeLine { depth, text } in lines.iter().rev() {
        continues_below.resize(*depth, false);
        let ancestors = continues_below[..depth - 1].iter().take(DEEPEST_INDENT);
        let indent: String =
            ancestors.map(|&continues| if continues { "│  " } else { "   " }).collect();
        let branch = if continues_below[depth - 1] { "├─" } else { "└─" };
        continues_below[depth - 1] = true;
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
