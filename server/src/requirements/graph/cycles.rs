//! Which items justify themselves: Tarjan's strongly connected components, without recursion.

use rustc_hash::FxHashMap;

use super::{Edge, Graph, SlotId};
use crate::model::Behaviour;

/// The links that a search for cycles follows.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::requirements) enum Along {
    Both,
    Refines,
    Grounding,
}

impl Along {
    fn follows(self, edge: Edge<'_>) -> bool {
        let refines = self != Self::Grounding && edge.link.kind == "refines";
        !edge.from.item.is_broken && (refines || self != Self::Refines && edge.grounds)
    }
}

/// A slot whose parents are still being searched.
struct Frame {
    /// Its position on the stack of open slots.
    depth: usize,
    /// The lowest such position that it reaches.
    lowest: usize,
    /// Where its parents start in the shared list of those not yet followed.
    first_parent: usize,
}

/// In place of a position, for a slot whose component is known.
const CLOSED: usize = usize::MAX;

impl Graph {
    /// Whether following this link can lead back to the item that holds it.
    pub(in crate::requirements) fn is_on_cycle(&self, edge: Edge<'_>, along: Along) -> bool {
        let cycle = |slot| self.slot(slot).cycles[along as usize];
        cycle(edge.from.slot) != 0
            && along.follows(edge)
            && edge.slot().map(cycle) == Some(cycle(edge.from.slot))
    }

    /// Always false for 4.2.0, which does not seek those by themselves.
    pub(in crate::requirements) fn has_refines_cycle(&self) -> bool {
        self.slots_on_refines_cycles > 0
    }

    fn parents(&self, slot: SlotId, along: Along) -> impl Iterator<Item = SlotId> {
        self.outgoing(slot).filter(move |&edge| along.follows(edge)).filter_map(Edge::slot)
    }

    /// Searches all that the given slots reach, and gives those whose findings may have changed.
    ///
    /// A cycle that a change made or broke passes through the changed item or one of its targets.
    pub(super) fn find_cycles(&mut self, starts: &[SlotId]) -> Vec<SlotId> {
        let mut affected = self.search(starts, Along::Both);
        if self.config.behaviour == Behaviour::V5 {
            let had_refines_cycle = self.has_refines_cycle();
            // A cycle of either kind of link is one of both kinds too.
            self.search(&affected, Along::Refines);
            self.search(&affected, Along::Grounding);
            if had_refines_cycle != self.has_refines_cycle() {
                let all = (0..).map(SlotId).zip(&self.slots);
                let on_cycle = all.filter(|(_, slot)| slot.cycles[Along::Both as usize] != 0);
                affected.extend(on_cycle.map(|(id, _)| id));
            }
        }
        affected
    }

    /// Gives the slots that are or were on a cycle.
    fn search(&mut self, starts: &[SlotId], along: Along) -> Vec<SlotId> {
        let mut positions = FxHashMap::with_capacity_and_hasher(starts.len(), Default::default());
        let (mut open, mut frames, mut affected) = (Vec::new(), Vec::<Frame>::new(), Vec::new());
        let mut unfollowed = starts.to_vec();
        loop {
            let floor = frames.last().map_or(0, |frame| frame.first_parent);
            let next = if unfollowed.len() > floor { unfollowed.pop() } else { None };
            let reached = if let Some(slot) = next {
                *positions.entry(slot).or_insert_with(|| {
                    let depth = open.len();
                    frames.push(Frame { depth, lowest: depth, first_parent: unfollowed.len() });
                    unfollowed.extend(self.parents(slot, along));
                    open.push(slot);
                    depth
                })
            } else if let Some(Frame { depth, lowest, .. }) = frames.pop() {
                if lowest == depth {
                    positions.extend(open[depth..].iter().map(|&member| (member, CLOSED)));
                    self.number_component(&open[depth..], along, &mut affected);
                    open.truncate(depth);
                }
                lowest
            } else {
                return affected;
            };
            if let Some(frame) = frames.last_mut() {
                frame.lowest = frame.lowest.min(reached);
            }
        }
    }

    /// Numbers a finished component, and adds its members to `affected` if they are or were on a cycle.
    fn number_component(&mut self, members: &[SlotId], along: Along, affected: &mut Vec<SlotId>) {
        let is_cycle = match *members {
            [only] => self.parents(only, along).any(|parent| parent == only),
            _ => true,
        };
        if is_cycle {
            // Zero is skipped when the numbers wrap around.
            self.last_cycle = self.last_cycle % u32::MAX + 1;
        }
        let cycle = if is_cycle { self.last_cycle } else { 0 };
        for &member in members {
            let was_on_cycle =
                std::mem::replace(&mut self.slot_mut(member).cycles[along as usize], cycle) != 0;
            if along == Along::Refines {
                self.slots_on_refines_cycles += usize::from(is_cycle);
                self.slots_on_refines_cycles -= usize::from(was_on_cycle);
            }
            if is_cycle || was_on_cycle {
                affected.push(member);
            }
        }
    }
}
