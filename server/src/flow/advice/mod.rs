//! What beadloom passes over in silence, though it is unlikely to be what was meant.

mod config;
mod fragments;
mod markers;
mod slips;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

use super::Project;
use crate::model::{Files, Finding};

#[derive(Default)]
pub(super) struct Advice {
    pub(super) findings: Vec<(PathBuf, Finding)>,
    /// The files in which not everything was looked for.
    pub(super) skimmed: Vec<String>,
}

impl Advice {
    fn give(&mut self, path: &Path, finding: Finding) {
        self.findings.push((path.to_owned(), finding));
    }
}

pub(super) fn gather(project: &Project, files: &dyn Files, today: jiff::civil::Date) -> Advice {
    let mut advice = Advice::default();
    config::advise(project, today, &mut advice);
    if project.templates.is_ok() {
        fragments::advise(project, files, &mut advice);
    }
    // Nothing can be done about an installed template.
    for fragment in project.fragments.values().filter(|f| !project.is_installed(&f.path)) {
        markers::advise(project, fragment, &mut advice);
    }
    advice
}
