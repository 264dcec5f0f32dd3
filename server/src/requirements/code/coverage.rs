//! Which of a graph's own items the code builds and tests.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashSet;
use smol_str::SmolStr;

use super::{CodeLink, Purpose};
use crate::model::Stale;
use crate::requirements::Workspace;
use crate::requirements::graph::{Graph, LOCAL};

/// Building an item counts for those that it links to in these ways.
const UPWARD_LINKS: [&str; 2] = ["refines", "derives_from"];

/// Each set holds UIDs. A graph that no citation names has no coverage at all.
#[derive(Default)]
pub(in crate::requirements) struct Coverage {
    pub(super) built: FxHashSet<SmolStr>,
    /// What is built, and all that stands above it.
    pub(super) served: FxHashSet<SmolStr>,
    pub(super) tested: FxHashSet<SmolStr>,
}

impl Coverage {
    fn add_built(&mut self, graph: &Graph, uid: &SmolStr) {
        self.built.insert(uid.clone());
        let mut waiting = Vec::from_iter(graph.find(LOCAL, uid));
        while let Some(member) = waiting.pop() {
            if member.scope == LOCAL && self.served.insert(member.item.uid.clone()) {
                let upward =
                    member.edges().filter(|edge| UPWARD_LINKS.iter().any(|k| edge.may_be(k)));
                waiting.extend(upward.filter_map(|edge| graph.target(edge.slot()?)));
            }
        }
    }

    fn differences<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = &'a SmolStr> {
        let built = self.built.symmetric_difference(&other.built);
        let served = self.served.symmetric_difference(&other.served);
        built.chain(served).chain(self.tested.symmetric_difference(&other.tested))
    }
}

impl Workspace {
    /// Sums the citations up again, and marks the items whose coverage has changed.
    pub(in crate::requirements) fn update_coverage(&mut self, stale: &mut Stale) {
        if self.texts.citing.is_empty() && self.coverage.is_empty() {
            return;
        }
        let now = self.sum_up();
        let before = std::mem::replace(&mut self.coverage, now);
        for project in self.projects() {
            match (before.get(&project.root), self.coverage.get(&project.root)) {
                (None, None) => {}
                (Some(before), Some(now)) => {
                    let graph = &project.graph;
                    let members = before.differences(now).filter_map(|uid| graph.find(LOCAL, uid));
                    let copies = members.flat_map(|member| graph.copies(member.slot));
                    stale.extend(copies.map(|copy| copy.item.path.clone()));
                }
                _ => stale.extend(project.files().chain(self.texts.citing.iter().cloned())),
            }
        }
    }

    fn sum_up(&self) -> BTreeMap<Arc<Path>, Coverage> {
        let mut all: BTreeMap<_, Coverage> = BTreeMap::new();
        for path in &self.texts.citing {
            let named = self.references(path).filter_map(|(_, one)| self.graph_of(path, one).ok());
            for project in named {
                all.entry(project.root.clone()).or_default();
            }
        }
        for CodeLink { cited, .. } in self.all_code_links().filter(|link| link.cited.counts()) {
            let Some(home) = &cited.graph.scopes[cited.member.scope].root else { continue };
            let Some((coverage, project)) = all.get_mut(home).zip(self.project(home)) else {
                continue;
            };
            let uid = &cited.member.item.uid;
            match cited.purpose() {
                Purpose::Builds => coverage.add_built(&project.graph, uid),
                Purpose::Tests => _ = coverage.tested.insert(uid.clone()),
                Purpose::Other => {}
            }
        }
        all
    }
}
