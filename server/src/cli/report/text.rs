//! The report for people: each finding under its line of source.

use annotate_snippets::{AnnotationKind, Element, Group, Level, Origin, Renderer, Snippet};
use rayon::prelude::*;

use crate::app::check::{CheckReport, Entry, ReportedFile};
use crate::cli::output::{BOLD, DIM};
use crate::model::{Applicability, Severity};
use crate::text::escape::{one_line, terminal};
use crate::text::{counted, credentials};

/// In bytes. The renderer goes through all of a line for each finding in it.
const LONGEST_LINE: usize = 4000;

/// More findings than this of one rule in one place are summed up.
const MOST_ALIKE: usize = 5;

pub(super) fn render(report: &CheckReport) -> String {
    let mut out: String = report.files.par_iter().map(render_file).collect();
    for note in &report.notes {
        out += &format!("{DIM}note: {}{DIM:#}\n", one_line(note));
    }
    let projects = counted(report.projects, "project");
    let errors = counted(report.count(Severity::Error), "error");
    let warnings = counted(report.count(Severity::Warning), "warning");
    let hidden = report
        .hidden
        .map(|count| format!(" Left out: {} that the base has too.", counted(count, "finding")));
    out + &format!(
        "{BOLD}Checked {projects}: {errors}, {warnings}.{BOLD:#}{}\n",
        hidden.unwrap_or_default()
    )
}

fn render_file(file: &ReportedFile) -> String {
    // Only a configuration holds urls with credentials. Elsewhere, a url is shown whole.
    let text = if file.name.ends_with(".toml") {
        credentials::masked(file.lines.text())
    } else {
        file.lines.text().into()
    };
    let is_alike = |a: &Entry, b: &Entry| {
        (a.finding.span, a.finding.rule, a.finding.severity)
            == (b.finding.span, b.finding.rule, b.finding.severity)
    };
    let mut out = String::new();
    for alike in file.entries.chunk_by(is_alike) {
        if alike.len() > MOST_ALIKE {
            out += &(render_summary(file, &text, alike) + "\n\n");
        } else {
            out.extend(alike.iter().map(|entry| render_entry(file, &text, entry) + "\n\n"));
        }
    }
    out
}

/// Many findings of one rule in one place, as a source's are on its declaration.
fn render_summary(file: &ReportedFile, text: &str, alike: &[Entry]) -> String {
    let first = &alike[0].finding;
    let title = level(first.severity)
        .primary_title(format!("{} findings here", alike.len()))
        .id(first.rule.code);
    let rest = format!("and {} more, which `--format short` lists", alike.len() - MOST_ALIKE);
    let shown = alike[..MOST_ALIKE].iter().map(|entry| one_line(&entry.finding.message));
    let notes = shown.chain([rest]).map(|message| Level::NOTE.no_name().message(message));
    Renderer::styled()
        .render(&[Group::with_title(title).element(excerpt(file, text, &alike[0])).elements(notes)])
}

fn level(severity: Severity) -> Level<'static> {
    match severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Information => Level::INFO,
        Severity::Hint => Level::HELP.with_name("hint"),
    }
}

/// The finding's line with the finding underlined. If it starts past `LONGEST_LINE`, only its place.
fn excerpt(file: &ReportedFile, text: &str, entry: &Entry) -> Element<'static> {
    let name = one_line(&file.name);
    let position = entry.range.start;
    let line = file.lines.line(position.line);
    let number = position.line as usize + 1;

    let shown_end = text.floor_char_boundary(line.end().min(line.start() + LONGEST_LINE));
    let start = text.floor_char_boundary(entry.finding.span.start().min(line.end()));
    let end = text.floor_char_boundary(entry.finding.span.end().min(shown_end));
    if start > shown_end {
        return Origin::path(name).line(number).char_column(position.character as usize + 1).into();
    }
    let before = terminal(&text[line.start()..start]);
    let marked = terminal(&text[start..end]);
    let after = terminal(&text[end..shown_end]);
    let mark = AnnotationKind::Primary.span(before.len()..before.len() + marked.len());
    Snippet::source(format!("{before}{marked}{after}"))
        .path(name)
        .line_start(number)
        .annotation(mark)
        .into()
}

fn render_entry(file: &ReportedFile, text: &str, entry: &Entry) -> String {
    let Entry { finding, related, .. } = entry;
    let title =
        level(finding.severity).primary_title(one_line(&finding.message)).id(finding.rule.code);
    let notes = related.iter().map(|place| {
        Level::NOTE.message(one_line(&format!(
            "{}: {}:{}",
            place.message,
            place.file,
            place.range.start.line + 1
        )))
    });
    let fixes = entry.fixes.iter().flatten().map(|fix| {
        let how_sure = match fix.applicability {
            Applicability::Safe => "safe fix",
            Applicability::Guess => "guess",
            Applicability::Judgement => "for a person",
        };
        Level::HELP.with_name(how_sure).message(one_line(&fix.title))
    });
    let group = Group::with_title(title).element(excerpt(file, text, entry));
    Renderer::styled().render(&[group.elements(notes).elements(fixes)])
}
