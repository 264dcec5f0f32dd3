//! Explains why a flow cannot be composed, and what was not checked in it.

use std::collections::BTreeSet;
use std::path::Path;

use super::{Artifact, CONFIG_FILE, Config, Generated, Kind, Project, duties};
use crate::text::{LineIndex, listed};

pub(crate) const FALLBACK_NOTICE_NOTE: &str = "the suppression notice is in flowline's words, since \
    beadloom's flow_suppression.py could not be read beside the templates";

impl Project {
    /// The fragments and folders that could not be read, and so may hold markers unseen.
    pub(crate) fn unread(&self) -> impl Iterator<Item = &Path> {
        let fragments = self.fragments.values().filter(|fragment| fragment.error.is_some());
        let failures = self.unreadable.iter().map(|failure| &*failure.path);
        fragments.map(|fragment| &*fragment.path).chain(failures)
    }

    /// Whether the suppression notice uses flowline's wording, because beadloom's could not be
    /// read.
    pub(crate) fn has_fallback_notice(&self) -> bool {
        self.templates.is_ok()
            && self.package.notice.is_none()
            && !self.config.suppressions.is_empty()
    }

    /// The reasons why beadloom would fail to compose these artifacts. With no artifacts, only the
    /// reasons that affect the whole flow.
    pub(crate) fn obstacles<'a>(
        &self,
        artifacts: impl IntoIterator<Item = &'a Artifact>,
    ) -> Vec<String> {
        let mut obstacles = Vec::from_iter(self.templates.clone().err());
        obstacles.extend(self.unreadable.iter().map(|failure| failure.describe(&self.root)));
        let lines = LineIndex::new(self.config.text.clone().unwrap_or_default().body);
        for refusal in &self.config.refusals {
            let line = lines.line_number(refusal.span.start());
            obstacles.push(format!("{CONFIG_FILE}:{line}: {}", refusal.message));
        }
        for layer in artifacts.into_iter().flat_map(|artifact| &artifact.layers) {
            if let Some(error) = &layer.fragment.error {
                obstacles.push(format!("{} {error}", layer.fragment.label));
            }
        }
        obstacles
    }

    /// What was not checked.
    pub(crate) fn notes(&self) -> Vec<String> {
        if self.templates.is_err() {
            return vec!["duties were not checked: beadloom's templates were not found".to_owned()];
        }
        let mut notes = self.duty_notes();
        let config_path = self.config_path();
        if self.config.text.is_none() && !self.unread().any(|path| config_path.starts_with(path)) {
            let Config { tools, architecture, stack, .. } = &self.config;
            let assumed = listed(tools.iter().chain(architecture).chain(stack));
            notes.push(format!("there is no {CONFIG_FILE}, so {assumed} are assumed"));
        }
        let commands = self.package.commands.iter().map(|name| format!("commands/{name}"));
        let wanted = commands.chain(["claude/CLAUDE".to_owned()]);
        let absent: Vec<_> = wanted.filter(|label| self.artifact(label).is_none()).collect();
        if !absent.is_empty() {
            notes.push(format!(
                "the templates have no core for {}, so nothing there was checked",
                listed(absent)
            ));
        }
        if !self.unreadable.is_empty() {
            notes.push("duties were not checked, because part of the flow cannot be read".into());
        } else if !self.drift.generated.iter().any(Generated::exists) {
            notes.push(
                "none of the generated files exists, so no agent reads this flow yet; beadloom's \
                 `setup-agentic-flow` makes them"
                    .into(),
            );
        }
        notes.extend(self.regions_note());
        notes.extend(self.other_notes.iter().cloned());
        if self.has_fallback_notice() {
            notes.push(FALLBACK_NOTICE_NOTE.to_owned());
        }
        if self.config.is_uncertain && self.drift.is_adopted {
            notes.push(
                "generated files were not compared, because it is not certain which layers apply"
                    .into(),
            );
        }
        for file in &self.partly_checked {
            notes.push(format!(
                "{file} is too long or too complex, so advice on its markers may be missing"
            ));
        }
        notes
    }

    /// The limits of the verdict on duties. There are none to tell if no duty is declared.
    fn duty_notes(&self) -> Vec<String> {
        let declared = || self.duties.iter().filter(|(_, duty)| !duty.declarations.is_empty());
        if declared().next().is_none() {
            return Vec::new();
        }
        let mut notes = vec![
            "duties are checked in composed files; a launch prompt is checked only by `flowline hook`"
                .to_owned(),
        ];
        let uninspected: Vec<_> = self.uninspected().map(|fragment| &fragment.label).collect();
        if !uninspected.is_empty() {
            notes.push(format!(
                "the duty markers in {} were not inspected, since no role, command or CLAUDE.md of \
                 this flow includes them",
                listed(uninspected)
            ));
        }
        let role_files =
            self.drift.generated.iter().filter(|f| f.artifact(self).kind == Kind::Roles);
        let texts = role_files.filter_map(|file| file.read.as_ref().ok());
        let on_disk: BTreeSet<_> = texts.flat_map(|text| duties::carried(text)).collect();
        let unread: Vec<_> =
            declared().map(|(id, _)| id).filter(|id| !on_disk.contains(id.as_str())).collect();
        if !unread.is_empty() {
            let subject =
                if unread.len() == 1 { "this duty reaches" } else { "these duties reach" };
            notes.push(format!("{subject} no role file yet: {}", listed(unread)));
        }
        notes
    }
}
