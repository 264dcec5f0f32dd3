//! The report as GitHub Actions workflow commands, which annotate a pull request.

use crate::app::check::{CheckReport, Entry, ReportedFile};
use crate::model::Severity;
use crate::text::escape::terminal;

pub(super) fn render(report: &CheckReport) -> String {
    let notes =
        report.notes.iter().map(|note| format!("::notice title=flowline::{}\n", escape_data(note)));
    report.entries().map(|(file, entry)| annotation(file, entry)).chain(notes).collect()
}

fn annotation(file: &ReportedFile, Entry { finding, range, .. }: &Entry) -> String {
    let command = match finding.severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Information | Severity::Hint => "notice",
    };
    let name = escape_property(&file.name);
    let code = finding.rule.code;
    let line = range.start.line + 1;
    let end_line = range.end.line + 1;
    let column = range.start.character + 1;
    // GitHub takes columns only for an annotation on one line.
    let columns = if line == end_line {
        format!(",col={column},endColumn={}", range.end.character + 1)
    } else {
        String::new()
    };
    // The log shows the message alone, so it repeats the place.
    let message = escape_data(&format!("{}:{line}:{column}: {}", file.name, finding.message));
    format!(
        "::{command} title=flowline ({code}),file={name},line={line},endLine={end_line}{columns}::{message}\n"
    )
}

/// Escapes text so that it cannot end its command and start another.
fn escape_data(text: &str) -> String {
    terminal(&text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")).into_owned()
}

fn escape_property(text: &str) -> String {
    escape_data(text).replace(':', "%3A").replace(',', "%2C")
}
