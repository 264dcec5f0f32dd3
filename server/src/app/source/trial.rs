//! Tries an edit of `throughline.toml` on the world alone, before anything is written.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use crate::app::edit::ChangeSet;
use crate::app::error::{Error, Result};
use crate::app::fetch::{Progress, fetch_all};
use crate::app::open::the_project;
use crate::app::refusal::{Refusal, is_refusal};
use crate::requirements::codes::NAMESPACE_UNRESOLVED;
use crate::requirements::graph::{Graph, LOCAL, Member, Target};
use crate::text::{Span, Text, TextEdit};
use crate::world::World;

pub(super) struct Trial {
    changes: ChangeSet,
    /// The links whose namespace the edit unbinds, as a fold or a new edition can.
    broken_links: Vec<Refusal>,
    breaks_links: bool,
}

impl Trial {
    /// Applies the edit to the world, and fails if the project's sources then cannot be bound.
    pub(super) fn begin(
        world: &mut World,
        path: &Path,
        read: Text,
        edits: Vec<TextEdit>,
        progress: Progress<'_>,
    ) -> Result<Self> {
        let graph = &the_project(world, path)?.graph;
        let config = graph.config.path.clone();
        let unbound_before = unbound_links(graph);
        world.set_buffer(&config, Some(TextEdit::apply(&edits, &read).into()));
        world.settle();
        fetch_all(world, progress);

        let project = the_project(world, path)?;
        let refusals: Vec<_> = (project.findings(&config).iter())
            .filter(|finding| is_refusal(finding))
            .map(|finding| Refusal::new(world, &config, finding))
            .collect();
        if !refusals.is_empty() {
            return Err(Error::refused(&refusals, Some("Nothing was written.")));
        }
        let unbound = &unbound_links(&project.graph) - &unbound_before;
        let mut broken_links = Vec::new();
        for (file, span) in &unbound {
            for finding in project.findings(file) {
                if finding.rule == NAMESPACE_UNRESOLVED && finding.span.meets(*span) {
                    broken_links.push(Refusal::new(world, file, &finding));
                }
            }
        }
        let mut changes = ChangeSet::default();
        changes.edit(&config, &read, edits)?;
        Ok(Self { changes, broken_links, breaks_links: !unbound.is_empty() })
    }

    /// Fails if the edit takes away a namespace that is cited.
    pub(super) fn check(&self) -> Result<()> {
        if self.breaks_links {
            let consequence = "These links would no longer resolve. Nothing was written.";
            return Err(Error::refused(&self.broken_links, Some(consequence)));
        }
        Ok(())
    }

    pub(super) fn into_changes(self) -> Result<ChangeSet> {
        self.check()?;
        Ok(self.changes)
    }
}

fn unbound_links(graph: &Graph) -> BTreeSet<(Arc<Path>, Span)> {
    let edges = graph.members().filter(|member| member.scope == LOCAL).flat_map(Member::edges);
    let unbound = edges.filter(|edge| edge.target == Target::Unbound && !edge.link.is_guess);
    unbound.map(|edge| (edge.from.item.path.clone(), edge.link.target_span)).collect()
}
