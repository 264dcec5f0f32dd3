//! The report for people: each finding under its line of source.

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use super::{Entry, Report, ReportedFile};
use crate::cli::output::{BOLD, DIM};
use crate::model::Severity;
use crate::text::escape::{one_line, terminal};
use crate::text::{counted, credentials, line_at};

pub(super) fn render(report: &Report) -> String {
    let mut out: String =
        report.entries().map(|(file, entry)| render_entry(file, entry) + "\n\n").collect();
    for note in &report.notes {
        out += &format!("{DIM}note: {}{DIM:#}\n", one_line(note));
    }
    let (errors, warnings) = (report.count(Severity::Error), report.count(Severity::Warning));
    let counts = [
        counted(report.projects, "project"),
        counted(errors, "error"),
        counted(warnings, "warning"),
    ];
    out + &format!("{BOLD}Checked {}: {}, {}.{BOLD:#}\n", counts[0], counts[1], counts[2])
}

fn render_entry(file: &ReportedFile, Entry { finding, range, related, .. }: &Entry) -> String {
    let level = match finding.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Information => Level::INFO,
        Severity::Hint => Level::HELP.with_name("hint"),
    };
    let text = file.lines.text();
    let start = text.floor_char_boundary(finding.span.start());
    let line = line_at(text, start);
    let end = finding.span.end().clamp(start, line.end());
    // Only a configuration holds urls to sign in at. Elsewhere, a query is worth seeing.
    let shown = match file.name.ends_with(".toml") {
        true => credentials::masked(line.of(text)),
        false => line.of(text).into(),
    };
    let [start, end] = [start, end].map(|at| shown.floor_char_boundary(at - line.start()));
    let [before, marked, after] =
        [&shown[..start], &shown[start..end], &shown[end..]].map(terminal);
    let snippet = Snippet::source(format!("{before}{marked}{after}"))
        .path(one_line(&file.name))
        .line_start(range.start.line as usize + 1)
        .annotation(AnnotationKind::Primary.span(before.len()..before.len() + marked.len()));
    let title = level.primary_title(one_line(&finding.message)).id(finding.rule.code);
    let notes = related.iter().map(|place| {
        Level::NOTE.message(one_line(&format!(
            "{}: {}:{}",
            place.message,
            place.file,
            place.range.start.line + 1
        )))
    });
    Renderer::styled().render(&[Group::with_title(title).element(snippet).elements(notes)])
}
