//! Writes a flow's generated files, and then records in the manifest those that were written.

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::write_atomically;
use crate::flow::Project;
use crate::text::counted;

#[derive(Debug, Default, Serialize)]
pub(crate) struct Written {
    root: PathBuf,
    /// Paths from the root.
    pub(crate) written: Vec<String>,
    /// Why each file that is still out of step was left alone, or why nothing was written.
    pub(crate) errors: Vec<String>,
    pub(crate) notes: Vec<String>,
}

impl Written {
    pub(crate) fn summary(&self) -> String {
        match (self.written.len(), self.errors.is_empty()) {
            (0, true) => "The generated files are up to date.".to_owned(),
            (0, false) => "Nothing was written.".to_owned(),
            (count, _) => format!("Wrote {}.", counted(count, "file")),
        }
    }

    /// Says whether it succeeded.
    fn write(&mut self, name: &str, path: &Path, text: &str) -> bool {
        let outcome = write_atomically(path, text);
        match &outcome {
            Ok(()) => self.written.push(name.to_owned()),
            Err(error) => self.errors.push(format!("{name} cannot be written: {error}")),
        }
        outcome.is_ok()
    }
}

/// The project must have been loaded from the disk alone, since that is what gets replaced.
pub(crate) fn write_artifacts(project: &Project) -> Written {
    let mut outcome = Written { root: project.root.to_path_buf(), ..Written::default() };
    let mut plan = match project.repairs() {
        Ok(plan) => plan,
        Err(errors) => return Written { errors, ..outcome },
    };
    for (file, text) in &plan.writes {
        // A new digest beside the old text would make that text a hand edit.
        if !outcome.write(&file.name, &file.path, text) {
            plan.digests.remove(&file.name);
        }
    }
    if let Some((path, text)) = project.manifest_with(plan.digests) {
        outcome.write(&project.relative(path), path, &text);
    }
    outcome.errors.extend(plan.kept);
    Written { notes: plan.notes, ..outcome }
}
