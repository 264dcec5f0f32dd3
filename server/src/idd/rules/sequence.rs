//! The order of the agents: it must be complete, possible, and agree with the flows.

use fixedbitset::FixedBitSet;

use super::Judge;
use super::flows::Wire;
use crate::idd::codes;
use crate::idd::composition::{Form, Ordering, Part};
use crate::idd::edit::SequenceEntry::{After, Parallel};
use crate::idd::order::{Order, Relation};
use crate::model::Fix;
use crate::text::listed;

/// A fix may name every agent, so in a larger composition none is offered.
const MOST_MENDED: usize = 200;

struct Precedence<'a> {
    order: Order<'a>,
    before: Relation,
    after: Relation,
}

impl Precedence<'_> {
    fn precedes(&self, first: usize, then: usize) -> bool {
        self.before[then].contains(first) || self.order.has_earlier_step(first, then)
    }
}

impl<'a> Judge<'a> {
    pub(super) fn sequence(&mut self, wires: &[Wire]) {
        let composition = self.composition;
        if composition.form == Form::Json {
            return;
        }
        if let Some(label) = composition.sequence_prose.filter(|_| composition.sequence.is_empty())
        {
            let message =
                "an order in prose is not checked; number the agents' steps to have it checked";
            self.report(codes::SEQUENCE_UNCHECKED, label, message);
            return;
        }
        let order = Order::of(composition, self.roster);
        for (target, members) in &order.cycles {
            let members = listed(self.ids(members.iter().copied()));
            let message = format!("`{target}` waits for itself, in a cycle of {members}");
            self.report(codes::SEQUENCE_CYCLE, target.span, message);
        }
        let mut names = composition.sequence.iter().flat_map(Ordering::names);
        let has_stranger = names.any(|name| self.roster.find(name).is_none());
        if has_stranger || !order.cycles.is_empty() || composition.is_unread(Part::Sequence) {
            return;
        }
        let (before, after) = order.closure();
        let precedence = Precedence { order, before, after };
        self.unsequenced(&precedence.order, wires);
        let refused = self.flows_against(&precedence, wires);
        if composition.form == Form::Yaml {
            self.parallel_conflicts(&precedence);
            self.ambiguities(&precedence, &refused);
        }
    }

    fn ids<I: IntoIterator<Item = usize>>(
        &self,
        seats: I,
    ) -> impl Iterator<Item = &'a str> + use<'a, I> {
        let roster = self.roster;
        seats.into_iter().map(|seat| roster.id(seat))
    }

    fn offers_fixes(&self) -> bool {
        self.composition.form == Form::Yaml && self.roster.len() <= MOST_MENDED
    }

    fn unsequenced(&mut self, order: &Order, wires: &[Wire]) {
        if self.roster.len() < 2 || self.composition.sequence_prose.is_some() {
            return;
        }
        for seat in order.sequenced.zeroes() {
            let remedy = match self.composition.form {
                Form::Yaml => "name it in a `parallel` or an `after`",
                _ => "give it a numbered step",
            };
            let agent = self.agent(seat);
            let message = format!("nothing says when `{}` runs; {remedy}", agent.id);
            let fix = self.offers_fixes().then(|| self.placing(seat, order, wires)).flatten();
            self.report(codes::AGENT_UNSEQUENCED, agent.span(), message).fixes.extend(fix);
        }
    }

    /// Places an agent where its flows put it, or else at the end.
    fn placing(&self, seat: usize, order: &Order, wires: &[Wire]) -> Option<Fix> {
        let others = || wires.iter().filter(|wire| wire.from != wire.to);
        let mut first: FixedBitSet = others().filter(|w| w.to == seat).map(|w| w.from).collect();
        let then: FixedBitSet = others().filter(|w| w.from == seat).map(|w| w.to).collect();
        if first.is_clear() && then.is_clear() {
            let mut waves = order.waves();
            waves.iter_mut().for_each(|wave| wave.retain(|&other| order.sequenced.contains(other)));
            let last = waves.into_iter().rfind(|wave| !wave.is_empty());
            first.extend(last.or_else(|| Some(vec![seat.checked_sub(1)?]))?);
        }
        let own = || vec![self.roster.id(seat)];
        let entries = [
            (!first.is_clear()).then(|| After(self.ids(first.ones()).collect(), own())),
            (!then.is_clear()).then(|| After(own(), self.ids(then.ones()).collect())),
        ];
        self.editor().add_to_sequence(&entries.into_iter().flatten().collect::<Vec<_>>())
    }

    /// Gives, for each seat, those listed before it with which it has a flow that was reported.
    fn flows_against(&mut self, precedence: &Precedence, wires: &[Wire]) -> Relation {
        let order = &precedence.order;
        let mut refused = vec![FixedBitSet::new(); self.roster.len()];
        for &Wire { from, to, consumer } in wires {
            let is_placed = |seat| order.sequenced.contains(seat) || self.roster.len() == 1;
            if !is_placed(from) || !is_placed(to) || precedence.precedes(from, to) {
                continue;
            }
            let (producer, user) = (self.roster.id(from), self.roster.id(to));
            let teams: Vec<_> = order.shared_teams(from, to).take(2).collect();
            let (why, can_add_after) = if from == to {
                ("they are the same agent", false)
            } else if !teams.is_empty() && !precedence.before[from].contains(to) {
                ("the two run in parallel", true)
            } else if precedence.precedes(to, from) {
                ("their order is reversed", false)
            } else {
                ("the two are unordered", true)
            };
            let fix = match (can_add_after && self.offers_fixes(), &teams[..]) {
                (true, []) => self.editor().add_to_sequence(&[After(vec![producer], vec![user])]),
                (true, &[team]) => self.splitting(order, team, from, to),
                _ => None,
            };
            let message = format!("`{user}` needs the output of `{producer}`, but {why}");
            self.report(codes::FLOW_AGAINST_SEQUENCE, consumer, message).fixes.extend(fix);
            refused[from.max(to)].grow_and_insert(from.min(to));
        }
        refused
    }

    /// Turns two members of a `parallel` list into an `after`, and keeps both beside the rest.
    fn splitting(&self, order: &Order, team: usize, from: usize, to: usize) -> Option<Fix> {
        let members = &order.teams[team];
        let without = |left_out: usize| {
            let rest = members.iter().map(|member| member.0).filter(|&seat| seat != left_out);
            Parallel(self.ids(rest).collect())
        };
        let mut entries = vec![After(vec![self.roster.id(from)], vec![self.roster.id(to)])];
        if members.len() > 2 {
            entries.splice(..0, [without(to), without(from)]);
        }
        self.editor().replace_in_sequence(members.first()?.1.span, &entries)
    }

    fn parallel_conflicts(&mut self, precedence: &Precedence) {
        for team in &precedence.order.teams {
            let seats: FixedBitSet = team.iter().map(|member| member.0).collect();
            for &(seat, name) in team.iter().filter(|m| !precedence.before[m.0].is_disjoint(&seats))
            {
                let awaited = self.named(&(&precedence.before[seat] & &seats));
                let message =
                    format!("`{name}` waits for {awaited}, so they cannot run in parallel");
                self.report(codes::PARALLEL_CONFLICT, name.span, message);
            }
        }
    }

    fn ambiguities(&mut self, precedence: &Precedence, refused: &Relation) {
        let order = &precedence.order;
        let teams: Relation = order.teams.iter().map(|t| t.iter().map(|m| m.0).collect()).collect();
        let mut listed_earlier = FixedBitSet::new();
        for seat in order.sequenced.ones() {
            let mut others = listed_earlier.clone();
            listed_earlier.grow_and_insert(seat);
            let beside = order.teams_of(seat).iter().map(|&team| &teams[team]);
            for settled in
                beside.chain([&precedence.before[seat], &precedence.after[seat], &refused[seat]])
            {
                others.difference_with(settled);
            }
            if others.is_clear() {
                continue;
            }
            let (id, named) = (self.roster.id(seat), self.named(&others));
            let message =
                format!("nothing says whether `{id}` runs before, after or beside {named}");
            let fixes = self.offers_fixes().then(|| {
                let beside: Vec<_> =
                    self.ids(others.ones()).map(|other| Parallel(vec![other, id])).collect();
                let after = After(self.ids(others.ones()).collect(), vec![id]);
                [self.editor().add_to_sequence(&[after]), self.editor().add_to_sequence(&beside)]
            });
            let finding = self.report(codes::ORDER_AMBIGUOUS, self.agent(seat).span(), message);
            finding.fixes.extend(fixes.into_iter().flatten().flatten());
        }
    }

    /// The first few of a set of agents, and how many more there are.
    fn named(&self, seats: &FixedBitSet) -> String {
        const SHOWN: usize = 12;
        let shown = listed(self.ids(seats.ones().take(SHOWN)));
        match seats.count_ones(..).saturating_sub(SHOWN) {
            0 => shown,
            more => format!("{shown} and {more} more"),
        }
    }
}
