//! The `stats` directive.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::{Rendered, Renderer};
use crate::requirements::graph::{Member, SlotId};

fn tally<K: Ord>(keys: impl Iterator<Item = K>) -> Vec<(K, usize)> {
    let mut counts = BTreeMap::new();
    keys.for_each(|key| *counts.entry(key).or_default() += 1);
    counts.into_iter().collect()
}

fn dotted(parts: impl Iterator<Item = String>) -> String {
    parts.collect::<Vec<_>>().join(" · ")
}

/// The total, then each name with its count, the commonest first.
fn breakdown<'a>(names: impl Iterator<Item = &'a str>) -> String {
    let mut counts = tally(names);
    counts.sort_by_key(|&(_, count)| Reverse(count));
    match counts.iter().map(|(_, count)| count).sum::<usize>() {
        0 => "0 — none".to_owned(),
        total => format!(
            "{total} — {}",
            dotted(counts.iter().map(|(name, count)| format!("{name} {count}")))
        ),
    }
}

impl<'a> Renderer<'a> {
    pub(super) fn statistics(self) -> Rendered {
        let members = self.live_matches()?;
        if members.is_empty() {
            return Ok("_(no matching items to summarise)_".to_owned());
        }
        let links = members.iter().flat_map(|member| self.graph.outgoing(member.slot));
        let mut rows = vec![
            ("Items", breakdown(members.iter().map(|member| member.item.kind.as_str()))),
            ("Links", breakdown(links.map(|edge| edge.link.kind.as_str()))),
        ];
        let mut known = FxHashMap::default();
        let depths: Vec<usize> =
            members.iter().filter_map(|member| self.depth(member, &mut known)).collect();
        if let Some(deepest) = depths.iter().max() {
            let mean = depths.iter().sum::<usize>() as f64 / depths.len() as f64;
            rows.push(("Grounding depth", format!("max {deepest} · mean {mean:.1}")));
        }
        let mut degrees: Vec<_> =
            members.iter().map(|member| (Reverse(self.degree(member)), &member.item.uid)).collect();
        degrees.sort();
        let busiest = degrees.iter().take(3).filter(|(Reverse(degree), _)| *degree > 0);
        rows.push((
            "Most connected",
            dotted(busiest.map(|(Reverse(degree), uid)| format!("{uid} ({degree})"))),
        ));
        let invalidate_dependents = tally(degrees.iter().map(|(Reverse(degree), _)| degree));
        rows.push((
            "Degree distribution",
            dotted(
                invalidate_dependents.iter().map(|(degree, count)| format!("{degree} → {count}")),
            ),
        ));
        let lines = rows
            .iter()
            .filter(|(_, value)| !value.is_empty())
            .map(|(name, value)| format!("- **{name}:** {value}"));
        Ok(lines.collect::<Vec<_>>().join("\n"))
    }

    /// The longest chain of grounding links to one of the project's own roots.
    fn depth(
        self,
        start: &'a Member,
        known: &mut FxHashMap<SlotId, Option<usize>>,
    ) -> Option<usize> {
        let parents = |member: &Member| {
            self.graph
                .outgoing(member.slot)
                .filter(|edge| edge.grounds)
                .filter_map(move |edge| self.own_target(edge))
        };
        let mut pending = vec![(start, false)];
        while let Some((member, are_parents_done)) = pending.pop() {
            let is_root = self.graph.config.root_types.contains(&member.item.kind);
            if are_parents_done {
                let deepest = parents(member).filter_map(|parent| *known.get(&parent.slot)?).max();
                known.insert(member.slot, deepest.map(|depth| depth + 1));
            } else if let std::collections::hash_map::Entry::Vacant(unseen) =
                known.entry(member.slot)
            {
                // Until its parents are done it has no depth, which is also what ends a cycle.
                if unseen.insert(is_root.then_some(0)).is_none() {
                    pending.push((member, true));
                    pending.extend(parents(member).map(|parent| (parent, false)));
                }
            }
        }
        known[&start.slot]
    }
}
