//! The findings of a run, and the formats that they are printed in.

mod github;
mod json;
mod sarif;
mod text;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use rayon::prelude::*;

use super::output;
use crate::model::{Finding, Location, Severity, slashed};
use crate::text::{Encoding, LineIndex, Position, Span};
use crate::world::{Judged, World};

#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub(super) enum Format {
    #[default]
    Text,
    Json,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// Annotations for GitHub Actions
    Github,
}

pub(super) struct Report {
    /// By name.
    files: Vec<ReportedFile>,
    notes: Vec<String>,
    projects: usize,
}

struct ReportedFile {
    name: String,
    lines: LineIndex,
    entries: Vec<Entry>,
}

struct Entry {
    project: String,
    finding: Finding,
    range: Range,
    related: Vec<Related>,
}

/// As in LSP: zero-based, in UTF-16 units.
#[derive(Clone, Copy, serde::Serialize)]
struct Range {
    start: Position,
    end: Position,
}

#[derive(serde::Serialize)]
struct Related {
    file: String,
    range: Range,
    message: String,
}

impl Range {
    fn new(lines: &LineIndex, span: Span) -> Self {
        let [start, end] =
            [span.start(), span.end()].map(|offset| lines.position(offset, Encoding::Utf16));
        Self { start, end }
    }
}

impl Report {
    /// Paths are named relative to `base`.
    pub(super) fn gather(world: &World, paths: &[Arc<Path>], base: &Path) -> Self {
        let mut files: Vec<_> = paths
            .par_iter()
            .filter_map(|path| ReportedFile::new(world, path, world.findings(path), base))
            .collect();
        files.sort_by(|a, b| a.name.cmp(&b.name));
        files.dedup_by(|a, b| a.name == b.name);
        let note = |(root, note): (Arc<Path>, String)| match slashed(&root, base).as_str() {
            "." => note,
            project => format!("{project}: {note}"),
        };
        Self {
            files,
            notes: world.notes().into_iter().map(note).collect(),
            projects: world.roots().len(),
        }
    }

    /// A report of findings that a command worked out itself, by file.
    pub(super) fn of(world: &World, found: Vec<(PathBuf, Vec<Judged>)>, base: &Path) -> Self {
        let file = |(path, findings): (PathBuf, _)| ReportedFile::new(world, &path, findings, base);
        Self { files: found.into_iter().filter_map(file).collect(), notes: Vec::new(), projects: 0 }
    }

    /// The findings as `check` has them in its JSON.
    pub(super) fn findings_json(&self) -> Result<serde_json::Value> {
        Ok(serde_json::to_value(json::render(self))?["findings"].take())
    }

    /// Tells of each finding in one line on stderr, beside a command's own result.
    pub(super) fn remark(&self) {
        for (file, Entry { finding, range, .. }) in self.entries() {
            let (line, severity) = (range.start.line + 1, finding.severity.name());
            let told = format!(
                "{}:{line}: {severity}[{}]: {}",
                file.name, finding.rule.code, finding.message
            );
            output::remark(&crate::text::escape::one_line(&told));
        }
    }

    pub(super) fn note(&mut self, note: String) {
        self.notes.push(note);
    }

    pub(super) fn has_errors(&self) -> bool {
        self.count(Severity::Error) > 0
    }

    pub(super) fn print(&self, format: Format) -> Result<()> {
        match format {
            Format::Text => output::print(&text::render(self)),
            Format::Json => output::print_json(&json::render(self)),
            Format::Sarif => output::print_json(&sarif::render(self)),
            Format::Github => output::print(&github::render(self)),
        }
    }

    fn entries(&self) -> impl Iterator<Item = (&ReportedFile, &Entry)> {
        self.files.iter().flat_map(|file| file.entries.iter().map(move |entry| (file, entry)))
    }

    fn count(&self, severity: Severity) -> usize {
        self.entries().filter(|(_, entry)| entry.finding.severity == severity).count()
    }
}

impl ReportedFile {
    fn new(world: &World, path: &Path, findings: Vec<Judged>, base: &Path) -> Option<Self> {
        if findings.is_empty() {
            return None;
        }
        let lines = LineIndex::new(world.text(path).body);
        let relate = |(location, message): &(Location, String)| {
            let other =
                (location.path != path).then(|| LineIndex::new(world.text(&location.path).body));
            let range = Range::new(other.as_ref().unwrap_or(&lines), location.span);
            Related { file: slashed(&location.path, base), range, message: message.clone() }
        };
        let entries = findings.into_iter().map(|(root, finding)| Entry {
            project: slashed(&root, base),
            range: Range::new(&lines, finding.span),
            related: finding.related.iter().map(relate).collect(),
            finding,
        });
        Some(Self { name: slashed(path, base), entries: entries.collect(), lines })
    }
}
