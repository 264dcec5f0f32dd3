//! The report as GitHub Actions workflow commands, which annotate a pull request.

use super::{Entry, Report, ReportedFile};
use crate::model::Severity;
use crate::text::escape::terminal;

pub(super) fn render(report: &Report) -> String {
    let notes =
        report.notes.iter().map(|note| format!("::notice title=flowline::{}\n", data(note)));
    report.entries().map(|(file, entry)| annotation(file, entry)).chain(notes).collect()
}

fn annotation(file: &ReportedFile, Entry { finding, range, .. }: &Entry) -> String {
    let command = match finding.severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Information | Severity::Hint => "notice",
    };
    let (name, code) = (property(&file.name), finding.rule.code);
    let (line, end_line, column) =
        (range.start.line + 1, range.end.line + 1, range.start.character + 1);
    // GitHub takes columns only for an annotation on one line.
    let columns = match line == end_line {
        true => format!(",col={column},endColumn={}", range.end.character + 1),
        false => String::new(),
    };
    // The log shows the message alone, so it repeats the place.
    let message = data(&format!("{}:{line}:{column}: {}", file.name, finding.message));
    format!(
        "::{command} title=flowline ({code}),file={name},line={line},endLine={end_line}{columns}::{message}\n"
    )
}

/// Text that cannot end its command, and so cannot start another.
fn data(text: &str) -> String {
    terminal(&text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")).into_owned()
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
