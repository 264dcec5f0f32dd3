//! Moves a source to another ref, and retargets the links whose items changed.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use serde::Serialize;

use super::config_edit::{find_url_source, set_revision};
use super::impact::{Change, Citations, Impact, own_links};
use super::trial::Trial;
use crate::app::error::{Error, Result};
use crate::app::fetch::Progress;
use crate::app::open::the_project;
use crate::app::refusal::{self, Refusal};
use crate::text::{Span, Text, TextEdit};
use crate::world::World;

/// A move that has been tried in memory, and may now be written.
#[derive(Serialize)]
pub(crate) struct SourceUpdate {
    pub(crate) citations: Vec<Impact>,
    refusals: Vec<Refusal>,
    #[serde(skip)]
    trial: Trial,
    /// The links to each item that changed or was removed, by target.
    #[serde(skip)]
    links: BTreeMap<String, Vec<CitingLink>>,
}

struct CitingLink {
    path: Arc<Path>,
    /// It is read with the trial, since a person may edit the file while choosing successors.
    read: Text,
    target: Span,
    stamp: Option<Span>,
}

impl SourceUpdate {
    /// Moves the source in the world alone. `path` picks the project.
    pub(crate) fn try_out(
        world: &mut World,
        path: &Path,
        namespace: &str,
        revision: &str,
        progress: Progress<'_>,
    ) -> Result<Self> {
        let graph = &the_project(world, path)?.graph;
        let (source, _) = find_url_source(world, graph, namespace)?;
        let text = world.text(&graph.config.path);
        let edit = set_revision(&text, source, revision);
        let cited = Citations::of_source(graph, namespace);
        let trial = Trial::begin(world, path, text, edit, progress)?;

        let graph = &the_project(world, path)?.graph;
        let citations = cited.impacts(graph);
        let changed = citations.iter().filter(|impact| impact.change != Change::Same);
        let mut links: BTreeMap<_, _> =
            changed.map(|impact| (impact.target.clone(), Vec::new())).collect();
        let mut texts = BTreeMap::new();
        for edge in own_links(graph) {
            let Some(citing) = links.get_mut(edge.link.target.as_str()) else { continue };
            let path = &edge.from.item.path;
            citing.push(CitingLink {
                path: path.clone(),
                read: texts.entry(path).or_insert_with(|| world.text(path)).clone(),
                target: edge.link.target_span,
                stamp: edge.link.stamp.as_ref().map(|stamp| stamp.span),
            });
        }
        Ok(Self { citations, refusals: refusal::of_graph(world, graph), trial, links })
    }

    /// Fails if the move must not be written.
    pub(crate) fn check(&self) -> Result<()> {
        if !self.refusals.is_empty() {
            let consequence = "Not every citation could be read. Nothing was written.";
            return Err(Error::refused(&self.refusals, Some(consequence)));
        }
        self.trial.check()
    }

    /// Writes the new ref, with the links to each key of `successors` retargeted to its candidate.
    ///
    /// Their stamps are renewed, so a successor must be one that a person has read and chosen.
    pub(crate) fn write(self, successors: &BTreeMap<String, String>) -> Result<()> {
        self.check()?;
        let mut changes = self.trial.into_changes()?;
        for impact in &self.citations {
            let Some(uid) = successors.get(&impact.target) else { continue };
            let Some(chosen) = impact.candidates.iter().find(|it| it.uid == *uid) else {
                return Err(Error::Usage(format!(
                    "`{uid}` is no successor of `{}`",
                    impact.target
                )));
            };
            for link in self.links.get(&impact.target).into_iter().flatten() {
                let target = TextEdit::replace(link.target, uid);
                let stamp =
                    link.stamp.map(|span| TextEdit::replace(span, chosen.fingerprint.to_string()));
                changes.edit(&link.path, &link.read, std::iter::once(target).chain(stamp))?;
            }
        }
        Ok(changes.write()?)
    }
}
