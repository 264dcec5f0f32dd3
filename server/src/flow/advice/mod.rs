//! Advice on what beadloom silently accepts, although it is probably a mistake.

mod config;
mod copies;
mod fragments;
mod guards;
mod markers;
mod mistakes;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

use super::Project;
use crate::model::{Audit, Finding};

#[derive(Default)]
pub(super) struct Advice {
    pub(super) findings: Vec<(PathBuf, Finding)>,
    /// The files that passed a limit, so that some advice on them may be missing.
    pub(super) partly_checked: Vec<String>,
}

impl Advice {
    fn add(&mut self, path: &Path, finding: Finding) {
        self.findings.push((path.to_owned(), finding));
    }
}

pub(super) fn gather(project: &Project, files: &Audit<'_>, today: jiff::civil::Date) -> Advice {
    let mut advice = Advice::default();
    config::advise(project, today, &mut advice);
    if project.templates.is_ok() {
        fragments::advise(project, files, &mut advice);
        copies::advise(project, &mut advice);
    }
    // The user cannot change an installed template, so advice on one would be noise.
    for fragment in project.fragments.values().filter(|f| !project.is_installed(&f.path)) {
        markers::advise(project, fragment, &mut advice);
    }
    advice
}
