//! The editions that the committed configuration pins, where the current one pins others.
//!
//! A UID may mean something else in each edition, and tl passes an unstamped link either way.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::binding::{Bindings, Source, Store};
use super::config::{Config, ConfigFile, SourceEntry};
use super::fingerprint::Fingerprint;
use super::graph::{Edge, Graph};
use super::item::Item;
use crate::model::Files;
use crate::text::Text;

#[derive(Default)]
pub(super) struct CommittedEditions {
    pub(super) bindings: Bindings,
    /// One for each committed edition that is not at hand.
    pub(super) notes: Vec<String>,
    /// By `ns:UID`.
    items: FxHashMap<SmolStr, (Arc<Item>, Fingerprint)>,
}

impl CommittedEditions {
    pub(super) fn new(
        files: &dyn Files,
        store: &mut Store,
        graph: &Graph,
        committed: Option<&Text>,
    ) -> Self {
        let Some(text) = committed else { return Self::default() };
        let file = ConfigFile::parse(&graph.config.path, &Ok(text.clone()));
        let config = Config::unformed(file, graph.config.behaviour);
        let has_moved = |old: &SourceEntry| {
            let new = graph.config.sources.iter().find(|new| new.namespace == old.namespace);
            old.pin().is_some()
                && new.is_some_and(|new| new.origin.is_some() && new.origin != old.origin)
        };
        if !config.sources.iter().any(has_moved) {
            return Self::default();
        }
        let (bindings, mut items) =
            (Bindings::of_config(files, store, &config), FxHashMap::default());
        for source in bindings.sources.iter().filter(|source| source.declaration.pin().is_some()) {
            let is_replaced =
                graph.bindings.source(&source.name).is_some_and(|new| new.root != source.root);
            let Some(tree) =
                source.root.as_ref().filter(|_| is_replaced).and_then(|root| store.trees.get(root))
            else {
                continue;
            };
            let entry = |item: &Arc<Item>| {
                (
                    format!("{}:{}", source.name, item.uid).into(),
                    (item.clone(), Fingerprint::of(item, &tree.config)),
                )
            };
            items.extend(tree.items().map(entry));
        }
        let absent = bindings.sources.iter().filter(|source| source.root.is_none());
        let absent =
            absent.filter(|source| !source.via.is_empty() || has_moved(&source.declaration));
        let note = |source: &Source| {
            Some(format!(
                "citations of `{}` were not compared with the committed pin: {} is not in the cache",
                source.name,
                source.declaration.pin()?
            ))
        };
        let notes = absent.filter_map(note).collect();
        Self { bindings, notes, items }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.items.is_empty()
    }

    /// What a link's target was at the committed pin, if the new pin changed that and nobody has
    /// confirmed the link since.
    pub(super) fn changed_target(&self, graph: &Graph, edge: Edge<'_>) -> Option<&Item> {
        let (old, fingerprint) = self.items.get(&edge.link.target)?;
        let now = graph.target(edge.slot()?).map(|target| graph.fingerprint(target));
        let stamp = edge.link.stamp.as_ref();
        let is_confirmed = now.zip(stamp).is_some_and(|(now, stamp)| now.matches(stamp));
        (now != Some(*fingerprint) && !is_confirmed).then_some(old)
    }
}
