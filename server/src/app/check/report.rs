//! The findings of a world as a report, with files named and spans turned into ranges.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Serialize;

use super::fingerprint::Fingerprints;
use super::fixes::FixView;
use crate::model::{Finding, Location, Severity, slashed};
use crate::text::escape::one_line;
use crate::text::{Encoding, LineIndex, Position, Span};
use crate::world::{Judged, World};

pub(crate) struct CheckReport {
    /// The files with findings, sorted by name.
    pub(crate) files: Vec<ReportedFile>,
    /// What was not checked, and why.
    pub(crate) notes: Vec<String>,
    pub(crate) projects: usize,
    /// With `--new`, how many findings the base has too.
    pub(crate) hidden: Option<usize>,
    /// With `--fix`, the files that were written.
    pub(crate) fixed: Option<Vec<String>>,
}

pub(crate) struct ReportedFile {
    pub(crate) name: String,
    pub(crate) lines: LineIndex,
    pub(crate) entries: Vec<Entry>,
}

pub(crate) struct Entry {
    pub(super) root: Arc<Path>,
    pub(in crate::app) path: Arc<Path>,
    /// Names the finding in a way that survives the moving of lines.
    pub(crate) fingerprint: String,
    /// Nothing unless they were asked for.
    pub(crate) fixes: Option<Vec<FixView>>,
    pub(crate) project: String,
    pub(crate) finding: Finding,
    pub(crate) range: Range,
    pub(crate) related: Vec<Related>,
}

/// As in LSP: zero-based, in UTF-16 units.
#[derive(Clone, Copy, Serialize)]
pub(crate) struct Range {
    pub(crate) start: Position,
    pub(crate) end: Position,
}

#[derive(Serialize)]
pub(crate) struct Related {
    pub(crate) file: String,
    pub(crate) range: Range,
    pub(crate) message: String,
}

#[derive(Serialize)]
pub(crate) struct Statistic {
    pub(crate) code: &'static str,
    pub(crate) severity: &'static str,
    pub(crate) count: usize,
}

/// A finding as JSON has it. Scripts rely on these fields.
#[derive(Serialize)]
pub(crate) struct FindingView<'a> {
    project: &'a str,
    file: &'a str,
    code: &'a str,
    severity: Severity,
    subject: &'a str,
    /// Present on duty findings alone, where it may be null.
    #[serde(skip_serializing_if = "Option::is_none")]
    role: Option<Option<&'a str>>,
    message: &'a str,
    range: Range,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    related: &'a [Related],
    #[serde(skip_serializing_if = "Option::is_none")]
    fixes: Option<&'a [FixView]>,
}

impl CheckReport {
    /// A report of findings that another use case worked out, by file.
    pub(in crate::app) fn of(
        world: &World,
        found: Vec<(PathBuf, Vec<Judged>)>,
        base: &Path,
    ) -> Self {
        let file = |(path, findings): (PathBuf, _)| ReportedFile::new(world, &path, findings, base);
        Self {
            files: found.into_iter().filter_map(file).collect(),
            notes: Vec::new(),
            projects: 0,
            hidden: None,
            fixed: None,
        }
    }

    pub(crate) fn entries(&self) -> impl Iterator<Item = (&ReportedFile, &Entry)> {
        self.files.iter().flat_map(|file| file.entries.iter().map(move |entry| (file, entry)))
    }

    pub(crate) fn count(&self, severity: Severity) -> usize {
        self.entries().filter(|(_, entry)| entry.finding.severity == severity).count()
    }

    pub(in crate::app) fn fingerprints(&self) -> BTreeSet<String> {
        self.entries().map(|(_, entry)| entry.fingerprint.clone()).collect()
    }

    /// Keeps some findings, and gives the others.
    pub(in crate::app) fn retain(&mut self, is_kept: impl Fn(&Entry) -> bool) -> Vec<Entry> {
        let files = self.files.iter_mut();
        let dropped =
            files.flat_map(|file| file.entries.extract_if(.., |entry| !is_kept(entry))).collect();
        self.files.retain(|file| !file.entries.is_empty());
        dropped
    }

    /// How often each code occurs at each severity, the commonest first.
    pub(crate) fn statistics(&self) -> Vec<Statistic> {
        let mut counts = BTreeMap::<_, usize>::new();
        for (_, Entry { finding, .. }) in self.entries() {
            *counts.entry((finding.rule.code, finding.severity.name())).or_default() += 1;
        }
        let row = |((code, severity), count)| Statistic { code, severity, count };
        let mut rows: Vec<_> = counts.into_iter().map(row).collect();
        rows.sort_by_key(|row| Reverse(row.count));
        rows
    }

    pub(crate) fn has_errors(&self) -> bool {
        self.count(Severity::Error) > 0
    }

    pub(crate) fn findings(&self) -> Vec<FindingView<'_>> {
        let views =
            self.entries().map(|(file, Entry { project, finding, range, related, fixes, .. })| {
                let is_about_duty = finding.rule.code.starts_with("duty-");
                FindingView {
                    project,
                    file: &file.name,
                    code: finding.rule.code,
                    severity: finding.severity,
                    subject: reported_subject(finding),
                    role: is_about_duty.then_some(finding.role.as_deref()),
                    message: &finding.message,
                    range: *range,
                    related,
                    fixes: fixes.as_deref(),
                }
            });
        views.collect()
    }
}

/// Released JSON has an empty `subject` on IDD findings, and a script may key on the field.
fn reported_subject(finding: &Finding) -> &str {
    if crate::idd::codes::ALL.contains(&finding.rule) { "" } else { &finding.subject }
}

impl Serialize for CheckReport {
    fn serialize<S: serde::Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Fields<'a> {
            findings: Vec<FindingView<'a>>,
            notes: &'a [String],
            #[serde(skip_serializing_if = "Option::is_none")]
            hidden: Option<usize>,
            #[serde(skip_serializing_if = "Option::is_none")]
            fixed: Option<&'a [String]>,
        }
        Fields {
            findings: self.findings(),
            notes: &self.notes,
            hidden: self.hidden,
            fixed: self.fixed.as_deref(),
        }
        .serialize(out)
    }
}

impl ReportedFile {
    /// One of its findings as `FILE:LINE:COLUMN: SEVERITY[CODE] MESSAGE`, counted from one.
    pub(crate) fn short_line(&self, Entry { finding, range, .. }: &Entry) -> String {
        let (line, column) = (range.start.line + 1, range.start.character + 1);
        let (severity, code) = (finding.severity.name(), finding.rule.code);
        one_line(&format!("{}:{line}:{column}: {severity}[{code}] {}", self.name, finding.message))
    }

    pub(super) fn new(
        world: &World,
        path: &Path,
        findings: Vec<Judged>,
        base: &Path,
    ) -> Option<Self> {
        if findings.is_empty() {
            return None;
        }
        let lines = LineIndex::new(world.text(path).body);
        let relate = |(location, message): &(Location, String)| {
            let range = if location.path == path {
                Range::new(&lines, location.span)
            } else {
                Range::new(&LineIndex::new(world.text(&location.path).body), location.span)
            };
            Related { file: slashed(&location.path, base), range, message: message.clone() }
        };
        let (name, shared) = (slashed(path, base), Arc::<Path>::from(path));
        let mut fingerprints = Fingerprints::new(&name, lines.text());
        let entries = findings.into_iter().map(|(root, finding)| Entry {
            project: slashed(&root, base),
            root,
            path: shared.clone(),
            fingerprint: fingerprints.next(&finding),
            fixes: None,
            range: Range::new(&lines, finding.span),
            related: finding.related.iter().map(relate).collect(),
            finding,
        });
        let entries = entries.collect();
        Some(Self { name, entries, lines })
    }
}

impl Range {
    pub(super) fn new(lines: &LineIndex, span: Span) -> Self {
        let position = |offset| lines.position(offset, Encoding::Utf16);
        Self { start: position(span.start()), end: position(span.end()) }
    }
}
