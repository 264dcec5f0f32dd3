//! Files a flow's refusals and duty findings under their paths.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use super::{FRAGMENTS_FOLDER, Project, Verdict, codes, fixes, fragment};
use crate::model::{Audit, Finding, Settings, Severity};
use crate::text::{Span, line_at};

impl Project {
    pub(super) fn report(&mut self, path: &Path, finding: Finding) {
        self.findings.entry(path.to_owned()).or_default().push(finding);
    }

    /// Where to put a finding about the flow as a whole.
    pub(super) fn flow_location(&self, files: &Audit<'_>) -> (PathBuf, Span) {
        if let Some(text) = &self.config.text {
            return (self.config_path(), line_at(text, self.config.document.root.span.start()));
        }
        let folder = self.root.join(FRAGMENTS_FOLDER);
        let first = fragment::files_below(files, &folder).into_iter().next();
        (first.unwrap_or(folder), Span::default())
    }

    /// Whether a file that cannot be read gets a finding in its own place.
    pub(super) fn reports_failure_at(&self, path: &Path) -> bool {
        self.artifacts_using(path).next().is_some()
            || *path == self.config_path() && !self.config.refusals.is_empty()
    }

    pub(super) fn report_refusals(&mut self, files: &Audit<'_>, settings: &Settings) {
        if let Err(message) = &self.templates {
            let (path, span) = self.flow_location(files);
            let severity = if settings.is_live { Severity::Warning } else { Severity::Error };
            let finding = Finding::new(codes::TEMPLATES_NOT_FOUND, span, message);
            self.report(&path, finding.with_severity(severity));
        }
        for failure in self.unreadable.clone() {
            let (path, span) = self.flow_location(files);
            self.report(&path, failure.finding(&self.root, span));
        }
        for refusal in self.config.refusals.clone() {
            self.report(&self.config_path(), refusal);
        }
        for (path, fragment) in &self.fragments {
            if let Some(error) = &fragment.error
                && self.artifacts_using(path).next().is_some()
            {
                self.findings.entry(path.clone()).or_default().push(error.finding());
            }
        }
    }

    /// Reports each duty finding once, although beadloom repeats a shared fragment's for each role.
    pub(super) fn report_verdicts(&mut self) {
        let mut seen = FxHashSet::default();
        let mut marked = Vec::new();
        for verdict @ Verdict { site, finding } in &self.verdicts {
            let path = &site.fragment.path;
            if seen.insert((path, finding.span, finding.rule.code, &finding.role)) {
                let finding = if marked.len() < fixes::max_findings_with_fixes(self) {
                    fixes::with_fixes(self, verdict)
                } else {
                    finding.clone()
                };
                marked.push((path.clone(), finding));
            }
        }
        for (path, finding) in marked {
            self.report(&path, finding);
        }
    }
}
