//! A project's beads for the editor and `check`, which read the export and do not run `bd` unasked.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use super::export::{EXPORT_FILE, Export, MAX_EXPORT_BYTES};
use crate::model::{FileKind, Files, Finding, Occurrence, ReadError, Symbol, SymbolKind};
use crate::text::{Span, Text};

/// What `bd` keeps in a project's `.beads`.
const PROJECT_FILES: [&str; 7] = [
    "issues.jsonl",
    "metadata.json",
    "config.yaml",
    "redirect",
    "beads.db",
    "dolt",
    "embeddeddolt",
];

/// Whether a folder's `.beads` is a project's. `bd` also keeps its own state in such a folder.
pub(crate) fn is_project(files: &dyn Files, root: &Path) -> bool {
    PROJECT_FILES.iter().any(|name| files.kind(&root.join(".beads").join(name)).is_some())
}

#[derive(Debug)]
pub(crate) struct Tracker {
    /// The folder that holds `.beads`.
    pub(crate) root: Arc<Path>,
    pub(crate) path: PathBuf,
    /// If the file does not exist, it is empty until the user has the beads read through `bd`.
    pub(crate) export: Export,
    pub(crate) written: Option<SystemTime>,
    pub(crate) is_project: bool,
    error: Option<ReadError>,
}

impl Tracker {
    pub(crate) fn load(files: &dyn Files, root: &Path) -> Self {
        let path = root.join(EXPORT_FILE);
        let (text, error) = match files.read_up_to(&path, MAX_EXPORT_BYTES) {
            Ok(text) => (text, None),
            // A tracker is often shared by a link that CI lacks. The failed read gets a note.
            Err(_) if files.kind(&path) == Some(FileKind::BrokenLink) => (Text::default(), None),
            Err(error) => (error.salvage(), Some(error)),
        };
        Self {
            root: root.into(),
            export: Export::parse(text.body),
            written: files.modified(&path),
            is_project: error != Some(ReadError::Missing) || is_project(files, root),
            path,
            error,
        }
    }

    pub(crate) fn has_file(&self) -> bool {
        self.error != Some(ReadError::Missing)
    }

    /// The text to search for bead ids. If there are no beads, the file is not read.
    pub(crate) fn text(&self, files: &dyn Files, path: &Path) -> Arc<str> {
        if path == self.path && self.has_file() {
            return self.export.text.clone();
        } else if self.export.ids().len() == 0 {
            return Arc::default();
        }
        files.read(path).unwrap_or_else(|error| error.salvage()).body
    }

    pub(crate) fn findings(&self, files: &dyn Files, path: &Path, is_strict: bool) -> Vec<Finding> {
        let verdicts = self.export.judge(path, &self.text(files, path)).into_iter();
        let raised = |finding: Finding| Finding {
            severity: finding.severity.raised_if(is_strict),
            ..finding
        };
        let refusal =
            self.error.iter().filter(|error| path == self.path && **error != ReadError::Missing);
        verdicts.map(raised).chain(refusal.map(ReadError::finding)).collect()
    }

    pub(crate) fn note(&self) -> Option<String> {
        match self.error {
            Some(ReadError::Missing) if self.export.ids().len() == 0 => Some(format!(
                "probe tags were not checked: there is no {EXPORT_FILE}; `bd export -o {EXPORT_FILE}` writes it"
            )),
            _ => self.export.warning(EXPORT_FILE),
        }
    }

    pub(crate) fn occurrence(&self, path: &Path, id: &str, span: Span) -> Occurrence {
        let is_definition = path == self.path && self.export.definition(id) == Some(span);
        Occurrence { span, symbol: Symbol::new(SymbolKind::Bead, &self.root, id), is_definition }
    }
}
