//! Checks that the agents' order is complete, has no cycle, and agrees with the flows.
//!
//! Each fix here chooses an order that the author has not given, so all are guesses.

use fixedbitset::FixedBitSet;

use super::Checker;
use super::flows::ResolvedFlow;
use crate::idd::codes;
use crate::idd::composition::{Form, Ordering, Part};
use crate::idd::edit::SequenceEntry::{After, Parallel};
use crate::idd::order::{Cycle, Group, Member, Order, Relation, indexes};
use crate::idd::roster::AgentIndex;
use crate::model::Fix;
use crate::text::listed;

/// A fix may name every agent, so a composition with more agents than this gets none.
const MAX_AGENTS_FOR_FIXES: usize = 200;

struct Precedence<'a> {
    order: Order<'a>,
    before: Relation,
    after: Relation,
}

impl Precedence<'_> {
    fn precedes(&self, first: AgentIndex, then: AgentIndex) -> bool {
        self.before[then].contains(first) || self.order.has_earlier_step(first, then)
    }
}

impl<'a> Checker<'a> {
    pub(super) fn check_sequence(&mut self, flows: &[ResolvedFlow]) {
        let composition = self.composition;
        if composition.form == Form::Json {
            return;
        }
        if let Some(label) = composition.sequence_prose
            && composition.sequence.is_empty()
        {
            let message =
                "an order in prose is not checked; number the agents' steps to have it checked";
            self.report(codes::SEQUENCE_UNCHECKED, label, message);
            return;
        }
        let order = Order::of(composition, self.roster);
        for Cycle { closed_at, agents } in &order.cycles {
            let members = listed(self.ids(agents.iter().copied()));
            let message = format!("`{closed_at}` waits for itself, in a cycle of {members}");
            self.report_text(codes::SEQUENCE_CYCLE, closed_at, message);
        }
        let mut names = composition.sequence.iter().flat_map(Ordering::names);
        let has_unknown_agent = names.any(|name| self.roster.find(name).is_none());
        if has_unknown_agent
            || !order.cycles.is_empty()
            || composition.is_unreadable(Part::Sequence)
        {
            return;
        }
        let precedence =
            Precedence { before: order.predecessors(), after: order.successors(), order };
        self.check_unsequenced(&precedence.order, flows);
        let reported = self.check_flows_against_order(&precedence, flows);
        if composition.form == Form::Yaml {
            self.check_parallel_conflicts(&precedence);
            self.check_ambiguous_order(&precedence, &reported);
        }
    }

    fn ids<I: IntoIterator<Item = AgentIndex>>(
        &self,
        agents: I,
    ) -> impl Iterator<Item = &'a str> + use<'a, I> {
        let roster = self.roster;
        agents.into_iter().map(|agent| roster.id(agent))
    }

    fn offers_fixes(&self) -> bool {
        self.composition.form == Form::Yaml && self.roster.len() <= MAX_AGENTS_FOR_FIXES
    }

    fn check_unsequenced(&mut self, order: &Order, flows: &[ResolvedFlow]) {
        if self.roster.len() < 2 || self.composition.sequence_prose.is_some() {
            return;
        }
        for index in order.sequenced.zeroes() {
            let remedy = match self.composition.form {
                Form::Yaml => "name it in a `parallel` or an `after`",
                _ => "give it a numbered step",
            };
            let agent = self.agent(index);
            let message = format!("nothing says when `{}` runs; {remedy}", agent.id);
            let fix = self.place_agent_fix(index, order, flows);
            let finding = self.report_agent(codes::AGENT_UNSEQUENCED, index, agent.span(), message);
            finding.fixes.extend(fix);
        }
    }

    /// Places an agent where its flows put it, or else at the end.
    fn place_agent_fix(
        &self,
        agent: AgentIndex,
        order: &Order,
        flows: &[ResolvedFlow],
    ) -> Option<Fix> {
        if !self.offers_fixes() {
            return None;
        }
        let (mut before, mut after) = (FixedBitSet::new(), FixedBitSet::new());
        for flow in flows.iter().filter(|flow| flow.from != flow.to) {
            if flow.to == agent {
                before.grow_and_insert(flow.from);
            } else if flow.from == agent {
                after.grow_and_insert(flow.to);
            }
        }
        if before.is_clear() && after.is_clear() {
            let mut waves = order.waves();
            waves.iter_mut().for_each(|wave| wave.retain(|&other| order.sequenced.contains(other)));
            match waves.into_iter().rfind(|wave| !wave.is_empty()) {
                Some(last_wave) => before.extend(last_wave),
                // With no sequence at all, it follows the agent that is listed above it.
                None => before.grow_and_insert(agent.checked_sub(1)?),
            }
        }
        let (id, mut entries) = (self.roster.id(agent), Vec::new());
        if !before.is_clear() {
            entries.push(After(self.ids(before.ones()).collect(), vec![id]));
        }
        if !after.is_clear() {
            entries.push(After(vec![id], self.ids(after.ones()).collect()));
        }
        self.editor().add_to_sequence(&entries)
    }

    /// Reports each flow whose consumer does not run after its producer.
    ///
    /// Returns the pairs that were reported, each under the agent that is listed later.
    fn check_flows_against_order(
        &mut self,
        precedence: &Precedence,
        flows: &[ResolvedFlow],
    ) -> Relation {
        let order = &precedence.order;
        let mut reported = vec![FixedBitSet::new(); self.roster.len()];
        for &ResolvedFlow { from, to, consumer_span } in flows {
            let is_placed = |agent| order.sequenced.contains(agent) || self.roster.len() == 1;
            if !is_placed(from) || !is_placed(to) || precedence.precedes(from, to) {
                continue;
            }
            let is_parallel = order.shared_groups(from, to).next().is_some();
            let (why, fix) = if from == to {
                ("they are the same agent", None)
            } else if is_parallel && !precedence.before[from].contains(to) {
                ("the two run in parallel", self.add_after_fix(order, from, to))
            } else if precedence.precedes(to, from) {
                ("their order is reversed", None)
            } else {
                ("the two are unordered", self.add_after_fix(order, from, to))
            };
            let (producer, consumer) = (self.roster.id(from), self.roster.id(to));
            let message = format!("`{consumer}` needs the output of `{producer}`, but {why}");
            let finding =
                self.report_agent(codes::FLOW_AGAINST_SEQUENCE, to, consumer_span, message);
            finding.fixes.extend(fix);
            reported[from.max(to)].grow_and_insert(from.min(to));
        }
        reported
    }

    /// Makes `to` run after `from`. If they share a `parallel` list, it is split in two, so that each
    /// still runs beside the other members.
    fn add_after_fix(&self, order: &Order, from: AgentIndex, to: AgentIndex) -> Option<Fix> {
        if !self.offers_fixes() {
            return None;
        }
        let after = After(vec![self.roster.id(from)], vec![self.roster.id(to)]);
        let shared: Vec<_> = order.shared_groups(from, to).take(2).collect();
        let Group { members, list_index } = match shared[..] {
            [] => return self.editor().add_to_sequence(&[after]),
            [only] => &order.groups[only],
            _ => return None,
        };
        let without = |left_out: AgentIndex| {
            Parallel(self.ids(indexes(members).filter(|&agent| agent != left_out)).collect())
        };
        let entries =
            if members.len() > 2 { vec![without(to), without(from), after] } else { vec![after] };
        self.editor().replace_in_sequence((*list_index)?, &entries)
    }

    fn check_parallel_conflicts(&mut self, precedence: &Precedence) {
        for group in &precedence.order.groups {
            let agents: FixedBitSet = indexes(&group.members).collect();
            for &Member { index, name } in &group.members {
                let before = &precedence.before[index];
                if !before.is_disjoint(&agents) {
                    let awaited = self.named(&(before & &agents));
                    let message =
                        format!("`{name}` waits for {awaited}, so they cannot run in parallel");
                    self.report_agent(codes::PARALLEL_CONFLICT, index, name.span, message);
                }
            }
        }
    }

    /// Reports each agent whose order relative to an agent listed above it is not given. Pairs in
    /// `reported` already have a finding.
    fn check_ambiguous_order(&mut self, precedence: &Precedence, reported: &Relation) {
        let Precedence { order, before, after } = precedence;
        let groups: Vec<FixedBitSet> =
            order.groups.iter().map(|group| indexes(&group.members).collect()).collect();
        let mut listed_earlier = FixedBitSet::new();
        for index in order.sequenced.ones() {
            let mut unordered = listed_earlier.clone();
            listed_earlier.grow_and_insert(index);
            let parallel = order.groups_of(index).iter().map(|&group| &groups[group]);
            for decided in parallel.chain([&before[index], &after[index], &reported[index]]) {
                unordered.difference_with(decided);
            }
            if unordered.is_clear() {
                continue;
            }
            let (id, others) = (self.roster.id(index), self.named(&unordered));
            let message =
                format!("nothing says whether `{id}` runs before, after or beside {others}");
            let fixes = self.ambiguous_order_fixes(id, &unordered);
            let span = self.agent(index).span();
            self.report_agent(codes::ORDER_AMBIGUOUS, index, span, message).fixes = fixes;
        }
    }

    /// One fix that runs the agent after the others, and one that runs it beside them.
    fn ambiguous_order_fixes(&self, id: &str, others: &FixedBitSet) -> Vec<Fix> {
        if !self.offers_fixes() {
            return Vec::new();
        }
        let after = vec![After(self.ids(others.ones()).collect(), vec![id])];
        let beside = self.ids(others.ones()).map(|other| Parallel(vec![other, id])).collect();
        [after, beside]
            .iter()
            .filter_map(|entries| self.editor().add_to_sequence(entries))
            .collect()
    }

    /// The first few of a set of agents, and how many more there are.
    fn named(&self, agents: &FixedBitSet) -> String {
        const SHOWN: usize = 12;
        let shown = listed(self.ids(agents.ones().take(SHOWN)));
        match agents.count_ones(..).saturating_sub(SHOWN) {
            0 => shown,
            more => format!("{shown} and {more} more"),
        }
    }
}
