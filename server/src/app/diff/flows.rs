//! Compares what a flow tells each role in two revisions.

use std::collections::BTreeSet;

use serde::Serialize;

use crate::flow::{Artifact, Project as Flow};
use crate::model::Location;
use crate::text::{Span, unified_diff};

/// What a role, a command or CLAUDE.md is told differently.
#[derive(Serialize)]
pub(crate) struct ArtifactDiff {
    pub(crate) project: String,
    pub(crate) label: String,
    /// The duties that it has come to owe, or to be told of.
    pub(crate) duties_gained: Vec<String>,
    pub(crate) duties_lost: Vec<String>,
    /// The duties that, since the change, it owes and is not told of.
    pub(crate) duties_untold: Vec<String>,
    pub(crate) diff: String,
    /// The project's own fragment, if there is one.
    #[serde(skip)]
    pub(crate) location: Option<Location>,
}

#[derive(Default, PartialEq)]
struct Duties {
    owed: BTreeSet<String>,
    told: BTreeSet<String>,
}

/// A flow is nothing at a revision that lacks it.
pub(super) fn compare(project: &str, flows: [Option<&Flow>; 2]) -> Vec<ArtifactDiff> {
    let artifacts = flows.iter().flatten().flat_map(|flow| &flow.artifacts);
    let labels: BTreeSet<_> = artifacts.map(|artifact| &artifact.label).collect();
    let compare = |label: &String| {
        let sides = flows.map(|flow| flow.zip(flow?.artifact(label)));
        let [before, after] = sides.map(|side| side.map(|(_, artifact)| artifact.text()));
        let [had, has] = sides.map(|side| side.map(Duties::of).unwrap_or_default());
        if before == after && had == has {
            return None;
        }
        let fragment = sides[1].map(|(flow, artifact)| (flow, &artifact.project_fragment_path));
        let fragment = fragment.filter(|(flow, path)| flow.fragments.contains_key(path.as_path()));
        Some(ArtifactDiff {
            project: project.to_owned(),
            label: label.clone(),
            duties_gained: has.beyond(&had),
            duties_lost: had.beyond(&has),
            duties_untold: Vec::from_iter(&has.untold() - &had.untold()),
            diff: unified_diff(label, before.as_deref(), &after.unwrap_or_default()),
            location: fragment.map(|(_, path)| Location::new(path, Span::default())),
        })
    };
    labels.into_iter().filter_map(compare).collect()
}

impl Duties {
    fn of((flow, artifact): (&Flow, &Artifact)) -> Self {
        let mut duties = Self::default();
        for (id, duty) in &flow.duties {
            let reader = artifact.reader();
            duties.told.extend(duty.carriers.contains_key(reader).then(|| id.to_string()));
            duties.owed.extend(duty.owed_by.contains(reader).then(|| id.to_string()));
        }
        duties
    }

    fn untold(&self) -> BTreeSet<String> {
        &self.owed - &self.told
    }

    /// Those that are owed or told here, and not so in `other`.
    fn beyond(&self, other: &Self) -> Vec<String> {
        Vec::from_iter(&(&self.owed - &other.owed) | &(&self.told - &other.told))
    }
}
