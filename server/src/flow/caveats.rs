//! What stands in the way of composing a flow, and what was not checked in it.

use super::{Artifact, CONFIG_FILE, Config, Project};
use crate::text::{LineIndex, listed};

pub(crate) const STAND_IN_NOTE: &str = "the suppression notice is in flowline's words, since \
    beadloom's flow_suppression.py could not be read beside the templates";

impl Project {
    /// The suppression notice is in flowline's words, since beadloom's could not be read.
    pub(crate) fn has_stand_in_notice(&self) -> bool {
        self.templates.is_ok()
            && self.package.notice.is_none()
            && !self.config.suppressions.is_empty()
    }

    /// Why beadloom would compose nothing, or not these artifacts.
    pub(crate) fn obstacles<'a>(
        &self,
        artifacts: impl IntoIterator<Item = &'a Artifact>,
    ) -> Vec<String> {
        let lines = LineIndex::new(self.config.text.clone().unwrap_or_default().body);
        let refusals = self.config.refusals.iter().map(|refusal| {
            let line = lines.line_number(refusal.span.start());
            format!("{CONFIG_FILE}:{line}: {}", refusal.message)
        });
        let fragments = artifacts.into_iter().flat_map(|a| &a.layers).map(|layer| &layer.fragment);
        let unread = fragments.filter_map(|f| Some(format!("{} {}", f.label, f.error.as_ref()?)));
        self.templates.clone().err().into_iter().chain(refusals).chain(unread).collect()
    }

    /// What was not checked.
    pub(crate) fn notes(&self) -> Vec<String> {
        let Ok(_) = &self.templates else {
            return vec!["duties were not judged, for want of beadloom's templates".to_owned()];
        };
        let mut notes = vec![
            "duties are judged on composed files; one given only in a launch prompt is not seen"
                .to_owned(),
        ];
        if self.config.text.is_none() {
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
        if self.has_stand_in_notice() {
            notes.push(STAND_IN_NOTE.to_owned());
        }
        if self.config.is_uncertain && self.drift.is_adopted {
            notes.push(
                "generated files were not compared, since the flow's layers are in doubt".into(),
            );
        }
        for file in &self.skimmed {
            notes.push(format!("{file} is too long or too tangled for all advice on its markers"));
        }
        notes
    }
}
