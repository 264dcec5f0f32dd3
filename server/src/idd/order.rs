//! Who runs before whom: precedence, cycles and waves. Agents are known by their seats.

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;

use super::composition::{Composition, Ordering};
use super::graph;
use super::roster::Roster;
use super::word::Word;

/// An `after` entry, without its unknown names.
struct Link<'a> {
    first: Vec<usize>,
    then: Vec<(usize, &'a Word)>,
}

pub(super) struct Order<'a> {
    /// Each `parallel` list or Markdown step.
    pub(super) teams: Vec<Vec<(usize, &'a Word)>>,
    /// For each seat, the teams that it is in, in order.
    teams_of: Vec<Vec<usize>>,
    is_stepped: bool,
    /// Sorted so that a link comes after all those that lead to it.
    links: Vec<Link<'a>>,
    pub(super) sequenced: FixedBitSet,
    /// For each cycle, the target of its last-written edge and its members.
    pub(super) cycles: Vec<(&'a Word, Vec<usize>)>,
}

/// For each seat, a set of other seats.
pub(super) type Relation = Vec<FixedBitSet>;

impl<'a> Order<'a> {
    pub(super) fn of(composition: &'a Composition, roster: &Roster) -> Self {
        let seated = |names: &'a [Word]| -> Vec<_> {
            names.iter().filter_map(|name| Some((roster.find(name)?, name))).collect()
        };
        let mut this = Self {
            teams: Vec::new(),
            teams_of: vec![Vec::new(); roster.len()],
            is_stepped: matches!(composition.sequence.first(), Some(Ordering::Step(_))),
            links: Vec::new(),
            sequenced: FixedBitSet::with_capacity(roster.len()),
            cycles: Vec::new(),
        };
        for entry in &composition.sequence {
            this.sequenced.extend(entry.names().filter_map(|name| roster.find(name)));
            match entry {
                Ordering::Parallel(names) | Ordering::Step(names) => {
                    let team = seated(names);
                    team.iter().for_each(|&(seat, _)| this.teams_of[seat].push(this.teams.len()));
                    this.teams.push(team);
                }
                Ordering::After { first, then } => {
                    let first = seated(first).into_iter().map(|(seat, _)| seat).collect();
                    this.links.push(Link { first, then: seated(then) });
                }
            }
        }
        this.sort_links(roster.len());
        this
    }

    /// Each link is a node of its own, so that `[a, b, ...] -> [x, y, ...]` costs a sum of edges
    /// and not their product.
    fn sort_links(&mut self, seats: usize) {
        let mut edges = Vec::new();
        for (node, link) in (seats..).zip(&self.links) {
            edges.extend(link.first.iter().map(|&seat| (seat, node)));
            edges.extend(link.then.iter().map(|&(seat, _)| (node, seat)));
        }
        let group = graph::groups(seats + self.links.len(), &edges);
        let mut cycles = FxHashMap::default();
        for (node, link) in (seats..).zip(&self.links) {
            if let Some(&(_, target)) = link.then.iter().rfind(|(to, _)| group[*to] == group[node])
            {
                cycles.insert(group[node], (target, Vec::new()));
            }
        }
        for (seat, group) in group[..seats].iter().enumerate() {
            cycles.entry(*group).and_modify(|(_, members)| members.push(seat));
        }
        self.cycles = cycles.into_values().collect();
        let mut numbered: Vec<_> = group[seats..].iter().zip(self.links.drain(..)).collect();
        numbered.sort_by_key(|(group, _)| **group);
        self.links = numbered.into_iter().map(|(_, link)| link).collect();
    }

    /// For each seat, those that precede it and those that follow it by `after` edges.
    pub(super) fn closure(&self) -> (Relation, Relation) {
        let sides = |link: &Link| (link.first.clone(), link.then.iter().map(|to| to.0).collect());
        let backwards = self.links.iter().rev().map(sides).map(|(first, then)| (then, first));
        (self.spread(self.links.iter().map(sides)), self.spread(backwards))
    }

    fn spread(&self, links: impl Iterator<Item = (Vec<usize>, Vec<usize>)>) -> Relation {
        let mut reached_from = vec![FixedBitSet::new(); self.teams_of.len()];
        for (sources, targets) in links {
            let mut passed: FixedBitSet = sources.iter().copied().collect();
            sources.iter().for_each(|&source| passed.union_with(&reached_from[source]));
            targets.iter().for_each(|&target| reached_from[target].union_with(&passed));
        }
        reached_from
    }

    /// Whether some step of one agent comes before some step of another.
    pub(super) fn has_earlier_step(&self, first: usize, then: usize) -> bool {
        let steps = self.teams_of[first].first().zip(self.teams_of[then].last());
        self.is_stepped && steps.is_some_and(|(earliest, latest)| earliest < latest)
    }

    /// The teams that a seat is in.
    pub(super) fn teams_of(&self, seat: usize) -> &[usize] {
        &self.teams_of[seat]
    }

    pub(super) fn shared_teams(&self, a: usize, b: usize) -> impl Iterator<Item = usize> {
        let is_shared = move |team: &usize| self.teams_of[b].binary_search(team).is_ok();
        self.teams_of[a].iter().copied().filter(is_shared)
    }

    /// The groups of seats that may run together, the earliest first.
    pub(super) fn waves(&self) -> Vec<Vec<usize>> {
        let mut waves: Vec<Vec<usize>> = Vec::new();
        if self.is_stepped {
            waves
                .extend(self.teams.iter().map(|team| team.iter().map(|member| member.0).collect()));
        } else {
            let mut depths = vec![0; self.teams_of.len()];
            for link in &self.links {
                let next = link.first.iter().map(|&seat| depths[seat] + 1).max().unwrap_or(0);
                link.then.iter().for_each(|&(seat, _)| depths[seat] = next.max(depths[seat]));
            }
            waves.resize(self.links.len() + 1, Vec::new());
            depths.iter().enumerate().for_each(|(seat, &depth)| waves[depth].push(seat));
        }
        for wave in &mut waves {
            wave.sort_unstable();
            wave.dedup();
        }
        waves.retain(|wave| !wave.is_empty());
        waves
    }
}
