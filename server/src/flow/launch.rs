//! Checks the launch of a role, with the prompt that no file holds.

use std::collections::BTreeSet;

use super::{Project, duties};
use crate::syntax::marker::{self, Verb};

/// Duties are declared by markers, and never inferred from prose.
#[derive(Debug, Default)]
pub(crate) struct LaunchGaps {
    /// The role's file, from the flow's root. Nothing if no role of the flow is launched.
    pub(crate) file: Option<String>,
    /// The duties that the role owes, and that its file on disk does not carry.
    pub(crate) untold: Vec<String>,
    /// The duties whose markers are only in the prompt, so that the next launch may lack them.
    pub(crate) only_in_prompt: Vec<String>,
}

impl Project {
    pub(crate) fn launch_gaps(&self, role: &str, prompt: &str) -> LaunchGaps {
        let name = format!(".claude/agents/{role}.md");
        let file = self.drift.generated.iter().find(|file| file.name == name);
        let text = file.and_then(|file| file.read.as_deref().ok()).unwrap_or_default();
        let carried = duties::carried(text);

        let owed =
            self.duties.iter().filter(|(_, duty)| file.is_some() && duty.owed_by.contains(role));
        let untold = owed.map(|(id, _)| id.to_string()).filter(|id| !carried.contains(id.as_str()));
        let is_in_a_file = |marker: &marker::Marker| match marker.verb {
            Verb::Carries => carried.contains(marker.id.of(prompt)),
            Verb::Duty => self.duties.get(marker.id.of(prompt)).is_some_and(|duty| {
                marker.roles(prompt).all(|role| duty.owed_by.contains(role.of(prompt)))
            }),
        };
        let unfiled = marker::scan(prompt).into_iter().filter(|marker| !is_in_a_file(marker));
        let only_in_prompt: BTreeSet<_> = unfiled.map(|one| one.id.of(prompt).to_owned()).collect();
        LaunchGaps {
            file: file.map(|_| name),
            untold: untold.collect(),
            only_in_prompt: Vec::from_iter(only_in_prompt),
        }
    }
}
