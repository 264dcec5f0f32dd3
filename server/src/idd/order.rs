//! Works out which agents run before which: precedence, cycles and waves.

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;

use super::composition::{Composition, Ordering};
use super::graph::strong_components;
use super::names::SpannedText;
use super::roster::{AgentIndex, Roster};

/// A listed agent, where the sequence names it.
#[derive(Clone, Copy)]
pub(super) struct Member<'a> {
    pub(super) index: AgentIndex,
    pub(super) name: &'a SpannedText,
}

/// Agents that run together: a `parallel` list, or a step in Markdown.
pub(super) struct Group<'a> {
    pub(super) members: Vec<Member<'a>>,
    /// For a `parallel` list, which item of `sequence` it is.
    pub(super) list_index: Option<usize>,
}

/// An `after` entry, without its unknown names.
struct AfterEntry<'a> {
    first: Vec<Member<'a>>,
    then: Vec<Member<'a>>,
}

pub(super) struct Cycle<'a> {
    /// The target of the `after` entry that was written last.
    pub(super) closed_at: &'a SpannedText,
    pub(super) agents: Vec<AgentIndex>,
}

pub(super) struct Order<'a> {
    pub(super) groups: Vec<Group<'a>>,
    /// For each agent, the indexes of the groups that it is in, ascending.
    groups_of: Vec<Vec<usize>>,
    /// The groups are Markdown's numbered steps, so they run one after another.
    has_steps: bool,
    /// Sorted so that an entry comes after all those that lead to it.
    afters: Vec<AfterEntry<'a>>,
    /// The agents that the sequence names.
    pub(super) sequenced: FixedBitSet,
    pub(super) cycles: Vec<Cycle<'a>>,
}

/// For each agent, a set of other agents.
pub(super) type Relation = Vec<FixedBitSet>;

pub(super) fn indexes(members: &[Member]) -> impl Iterator<Item = AgentIndex> {
    members.iter().map(|member| member.index)
}

impl<'a> Order<'a> {
    pub(super) fn of(composition: &'a Composition, roster: &Roster) -> Self {
        let known = |names: &'a [SpannedText]| -> Vec<_> {
            names
                .iter()
                .filter_map(|name| Some(Member { index: roster.find(name)?, name }))
                .collect()
        };
        let mut this = Self {
            groups: Vec::new(),
            groups_of: vec![Vec::new(); roster.len()],
            has_steps: matches!(composition.sequence.first(), Some(Ordering::Step(_))),
            afters: Vec::new(),
            sequenced: FixedBitSet::with_capacity(roster.len()),
            cycles: Vec::new(),
        };
        for entry in &composition.sequence {
            this.sequenced.extend(entry.names().filter_map(|name| roster.find(name)));
            match entry {
                Ordering::Parallel { members, list_index } => {
                    this.add_group(known(members), Some(*list_index));
                }
                Ordering::Step(members) => this.add_group(known(members), None),
                Ordering::After { first, then } => {
                    this.afters.push(AfterEntry { first: known(first), then: known(then) });
                }
            }
        }
        this.sort_afters_and_find_cycles();
        this
    }

    fn agent_count(&self) -> usize {
        self.groups_of.len()
    }

    fn add_group(&mut self, members: Vec<Member<'a>>, list_index: Option<usize>) {
        for member in &members {
            self.groups_of[member.index].push(self.groups.len());
        }
        self.groups.push(Group { members, list_index });
    }

    /// The graph's nodes are the agents, followed by the `after` entries. With a node for each
    /// entry, `[a, b, ...] -> [x, y, ...]` needs an edge for each name and not for each pair.
    fn sort_afters_and_find_cycles(&mut self) {
        let agent_count = self.agent_count();
        let mut edges = Vec::new();
        for (node, after) in (agent_count..).zip(&self.afters) {
            edges.extend(indexes(&after.first).map(|agent| (agent, node)));
            edges.extend(indexes(&after.then).map(|agent| (node, agent)));
        }
        let components = strong_components(agent_count + self.afters.len(), &edges);
        let (of_agent, of_after) = components.split_at(agent_count);

        let mut cycles = FxHashMap::default();
        for (after, component) in self.afters.iter().zip(of_after) {
            if let Some(target) = after.then.iter().rfind(|to| of_agent[to.index] == *component) {
                cycles.insert(*component, Cycle { closed_at: target.name, agents: Vec::new() });
            }
        }
        for (agent, component) in of_agent.iter().enumerate() {
            cycles.entry(*component).and_modify(|cycle| cycle.agents.push(agent));
        }
        self.cycles = cycles.into_values().collect();

        let mut numbered: Vec<_> = of_after.iter().zip(self.afters.drain(..)).collect();
        numbered.sort_by_key(|(component, _)| **component);
        self.afters = numbered.into_iter().map(|(_, after)| after).collect();
    }

    /// For each agent, those from which a chain of `after` entries leads to it.
    pub(super) fn predecessors(&self) -> Relation {
        self.reached_from(self.afters.iter().map(|after| (&after.first[..], &after.then[..])))
    }

    /// For each agent, those to which a chain of `after` entries leads from it.
    pub(super) fn successors(&self) -> Relation {
        self.reached_from(self.afters.iter().rev().map(|after| (&after.then[..], &after.first[..])))
    }

    /// For each agent, those that reach it. The edges must be in topological order.
    fn reached_from<'e>(
        &self,
        edges: impl Iterator<Item = (&'e [Member<'e>], &'e [Member<'e>])>,
    ) -> Relation {
        let mut relation = vec![FixedBitSet::new(); self.agent_count()];
        for (sources, targets) in edges {
            let mut upstream: FixedBitSet = indexes(sources).collect();
            indexes(sources).for_each(|source| upstream.union_with(&relation[source]));
            indexes(targets).for_each(|target| relation[target].union_with(&upstream));
        }
        relation
    }

    /// Whether some step of one agent comes before some step of another.
    pub(super) fn has_earlier_step(&self, first: AgentIndex, then: AgentIndex) -> bool {
        let steps = self.groups_of[first].first().zip(self.groups_of[then].last());
        self.has_steps && steps.is_some_and(|(earliest, latest)| earliest < latest)
    }

    pub(super) fn groups_of(&self, agent: AgentIndex) -> &[usize] {
        &self.groups_of[agent]
    }

    pub(super) fn shared_groups(
        &self,
        a: AgentIndex,
        b: AgentIndex,
    ) -> impl Iterator<Item = usize> {
        let is_shared = move |group: &usize| self.groups_of[b].binary_search(group).is_ok();
        self.groups_of[a].iter().copied().filter(is_shared)
    }

    /// The sets of agents that may run together, the earliest first.
    pub(super) fn waves(&self) -> Vec<Vec<AgentIndex>> {
        let mut waves = if self.has_steps {
            self.groups.iter().map(|step| indexes(&step.members).collect()).collect()
        } else {
            self.agents_by_depth()
        };
        for wave in &mut waves {
            wave.sort_unstable();
            wave.dedup();
        }
        waves.retain(|wave| !wave.is_empty());
        waves
    }

    /// Groups the agents by the length of the longest chain of `after` entries that leads to each.
    fn agents_by_depth(&self) -> Vec<Vec<AgentIndex>> {
        let mut depths = vec![0; self.agent_count()];
        for after in &self.afters {
            let depth = indexes(&after.first).map(|agent| depths[agent] + 1).max().unwrap_or(0);
            indexes(&after.then).for_each(|agent| depths[agent] = depth.max(depths[agent]));
        }
        let mut by_depth = vec![Vec::new(); self.afters.len() + 1];
        for (agent, depth) in depths.into_iter().enumerate() {
            by_depth[depth].push(agent);
        }
        by_depth
    }
}
