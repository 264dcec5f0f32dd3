//! The findings of a world as a report, with files named and spans turned into ranges.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;
use serde::Serialize;

use super::error::{Error, Result};
use crate::model::{Finding, Location, Severity, slashed};
use crate::text::{Encoding, LineIndex, Position, Span};
use crate::world::{Judged, World};

pub(crate) struct CheckReport {
    /// The files with findings, sorted by name.
    pub(crate) files: Vec<ReportedFile>,
    /// What was not checked, and why.
    pub(crate) notes: Vec<String>,
    pub(crate) projects: usize,
}

pub(crate) struct ReportedFile {
    pub(crate) name: String,
    pub(crate) lines: LineIndex,
    pub(crate) entries: Vec<Entry>,
}

pub(crate) struct Entry {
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
}

/// Reports on a world that was opened on `paths`, and names files relative to `base`.
///
/// A file stands for itself. A folder stands for the projects below it, or else for those around it.
pub(crate) fn check(world: &World, paths: &[PathBuf], base: &Path) -> Result<CheckReport> {
    let roots = world.roots();
    if roots.is_empty() {
        return Err(Error::usage(
            "nothing to check: there is no throughline.toml, .beadloom/flow.yml, .beads or IDD \
             composition at, below or above that path",
        ));
    }
    let scope = Scope::new(world, paths);
    let report_on = |path: &Arc<Path>| {
        let mut findings = world.findings(path);
        findings.retain(|(root, _)| scope.covers(root, path));
        ReportedFile::new(world, path, findings, base)
    };
    let mut files: Vec<_> = world.files_to_check().par_iter().filter_map(report_on).collect();
    files.sort_by(|a, b| a.name.cmp(&b.name));
    files.dedup_by(|a, b| a.name == b.name);

    let mut notes = Vec::new();
    for (root, note) in world.notes() {
        notes.push(match slashed(&root, base).as_str() {
            "." => note,
            project => format!("{project}: {note}"),
        });
    }
    for path in paths {
        let meets_a_root =
            roots.iter().any(|root| root.starts_with(path) || path.starts_with(root));
        if !meets_a_root && world.requirements().project_of(path).is_none() {
            notes.push(format!("{} was not checked: it is in no project", slashed(path, base)));
        }
    }
    Ok(CheckReport { files, notes, projects: roots.len() })
}

/// What some paths ask to have reported. A further path only ever adds to it.
struct Scope<'a> {
    paths: &'a [PathBuf],
    /// The projects that are reported whole; nothing if all are.
    roots: Option<BTreeSet<Arc<Path>>>,
}

impl<'a> Scope<'a> {
    fn new(world: &World, paths: &'a [PathBuf]) -> Self {
        let folders: Vec<_> = paths.iter().filter(|path| world.files().is_folder(path)).collect();
        let all = world.roots();
        let is_meant = |root: &&Arc<Path>| {
            folders.iter().any(|folder| {
                let has_own = || all.iter().any(|other| other.starts_with(folder));
                root.starts_with(folder) || folder.starts_with(root) && !has_own()
            })
        };
        let roots =
            (folders.len() < paths.len()).then(|| all.iter().filter(is_meant).cloned().collect());
        Self { paths, roots }
    }

    fn covers(&self, root: &Path, file: &Path) -> bool {
        self.roots.as_ref().is_none_or(|roots| roots.contains(root))
            || self.paths.iter().any(|path| file.starts_with(path))
    }
}

impl CheckReport {
    /// A report of findings that another use case worked out, by file.
    pub(super) fn of(world: &World, found: Vec<(PathBuf, Vec<Judged>)>, base: &Path) -> Self {
        let file = |(path, findings): (PathBuf, _)| ReportedFile::new(world, &path, findings, base);
        Self { files: found.into_iter().filter_map(file).collect(), notes: Vec::new(), projects: 0 }
    }

    pub(crate) fn entries(&self) -> impl Iterator<Item = (&ReportedFile, &Entry)> {
        self.files.iter().flat_map(|file| file.entries.iter().map(move |entry| (file, entry)))
    }

    pub(crate) fn count(&self, severity: Severity) -> usize {
        self.entries().filter(|(_, entry)| entry.finding.severity == severity).count()
    }

    pub(crate) fn has_errors(&self) -> bool {
        self.count(Severity::Error) > 0
    }

    pub(crate) fn findings(&self) -> Vec<FindingView<'_>> {
        let views = self.entries().map(|(file, Entry { project, finding, range, related })| {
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
        }
        Fields { findings: self.findings(), notes: &self.notes }.serialize(out)
    }
}

impl ReportedFile {
    fn new(world: &World, path: &Path, findings: Vec<Judged>, base: &Path) -> Option<Self> {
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
        let entries = findings.into_iter().map(|(root, finding)| Entry {
            project: slashed(&root, base),
            range: Range::new(&lines, finding.span),
            related: finding.related.iter().map(relate).collect(),
            finding,
        });
        Some(Self { name: slashed(path, base), entries: entries.collect(), lines })
    }
}

impl Range {
    fn new(lines: &LineIndex, span: Span) -> Self {
        let position = |offset| lines.position(offset, Encoding::Utf16);
        Self { start: position(span.start()), end: position(span.end()) }
    }
}
