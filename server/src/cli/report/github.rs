//! The report as GitHub Actions workflow commands, which annotate a pull request.

use crate::app::check::{CheckReport, Entry, ReportedFile};
use crate::model::Severity;
use crate::text::counted;
use crate::text::escape::terminal;

/// GitHub shows this many errors of a step, and as many warnings and notices.
const MOST_SHOWN: usize = 10;

pub(super) fn render(report: &CheckReport) -> String {
    let notice = |text: &String| format!("::notice title=flowline::{}\n", escape_data(text));
    let annotations = report.entries().map(|(file, entry)| annotation(file, entry));
    // This comes first, or it could be among the notices that are not shown.
    let limit = limit_notice(report);
    limit.iter().map(notice).chain(annotations).chain(report.notes.iter().map(notice)).collect()
}

fn limit_notice(report: &CheckReport) -> Option<String> {
    let (errors, warnings) = (report.count(Severity::Error), report.count(Severity::Warning));
    let notices = report.entries().count() - errors - warnings + report.notes.len();
    (errors.max(warnings).max(notices) > MOST_SHOWN).then(|| {
        format!(
            "GitHub shows only {MOST_SHOWN} annotations of each level; this step's log has all {}, \
             {} and {}",
            counted(errors, "error"),
            counted(warnings, "warning"),
            counted(notices, "notice")
        )
    })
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
