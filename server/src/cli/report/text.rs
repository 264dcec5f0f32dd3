//! The report for people: each finding under its line of source.

use annotate_snippets::{AnnotationKind, Element, Group, Level, Origin, Renderer, Snippet};
use rayon::prelude::*;

use super::{Entry, Report, ReportedFile};
use crate::cli::output::{BOLD, DIM};
use crate::model::Severity;
use crate::text::escape::{one_line, terminal};
use crate::text::{counted, credentials};

/// In bytes. The renderer goes through all of a line for each finding in it.
const LONGEST_LINE: usize = 4000;

pub(super) fn render(report: &Report) -> String {
    let mut out: String = report.files.par_iter().map(render_file).collect();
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

fn render_file(file: &ReportedFile) -> String {
    // Only a configuration holds urls to sign in at. Elsewhere, a query is worth seeing.
    let text = match file.name.ends_with(".toml") {
        true => credentials::masked(file.lines.text()),
        false => file.lines.text().into(),
    };
    file.entries.iter().map(|entry| render_entry(file, &text, entry) + "\n\n").collect()
}

/// The finding under its line, unless it stands too far into that.
fn excerpt(file: &ReportedFile, text: &str, entry: &Entry) -> Element<'static> {
    let (name, at, span) = (one_line(&file.name), entry.range.start, entry.finding.span);
    let (line, number) = (file.lines.line(at.line), at.line as usize + 1);
    let last = line.end().min(line.start() + LONGEST_LINE);
    let [start, end, last] = [span.start().min(line.end()), span.end().min(last), last]
        .map(|offset| text.floor_char_boundary(offset));
    if start > last {
        return Origin::path(name).line(number).char_column(at.character as usize + 1).into();
    }
    let [before, marked, after] =
        [&text[line.start()..start], &text[start..end], &text[end..last]].map(terminal);
    let mark = AnnotationKind::Primary.span(before.len()..before.len() + marked.len());
    Snippet::source(format!("{before}{marked}{after}"))
        .path(name)
        .line_start(number)
        .annotation(mark)
        .into()
}

fn render_entry(file: &ReportedFile, text: &str, entry: &Entry) -> String {
    let Entry { finding, related, .. } = entry;
    let level = match finding.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Information => Level::INFO,
        Severity::Hint => Level::HELP.with_name("hint"),
    };
    let title = level.primary_title(one_line(&finding.message)).id(finding.rule.code);
    let notes = related.iter().map(|place| {
        Level::NOTE.message(one_line(&format!(
            "{}: {}:{}",
            place.message,
            place.file,
            place.range.start.line + 1
        )))
    });
    Renderer::styled()
        .render(&[Group::with_title(title).element(excerpt(file, text, entry)).elements(notes)])
}
