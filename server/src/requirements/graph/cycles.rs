//! Which items justify themselves: Tarjan's strongly connected components, without recursion.

use rustc_hash::FxHashMap;

use super::{Edge, Graph, SlotId};

/// A slot whose parents are still being searched.
struct Frame {
    slot: SlotId,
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
    pub(crate) fn is_on_cycle(&self, edge: Edge<'_>) -> bool {
        let cycle = self.slot(edge.from.slot).cycle;
        cycle != 0
            && edge.justifies()
            && edge.slot().is_some_and(|slot| self.slot(slot).cycle == cycle)
    }

    fn parents(&self, slot: SlotId) -> impl Iterator<Item = SlotId> {
        self.outgoing(slot).filter(|edge| edge.justifies()).filter_map(Edge::slot)
    }

    /// Searches all that the given slots reach, and gives those that are or were on a cycle.
    ///
    /// A cycle that a change made or broke passes through the changed item or one of its targets.
    pub(super) fn find_cycles(&mut self, starts: &[SlotId]) -> Vec<SlotId> {
        let mut positions = FxHashMap::with_capacity_and_hasher(starts.len(), Default::default());
        let (mut open, mut frames, mut affected) = (Vec::new(), Vec::<Frame>::new(), Vec::new());
        let mut unfollowed = starts.to_vec();
        loop {
            let floor = frames.last().map_or(0, |frame| frame.first_parent);
            let next = if unfollowed.len() > floor { unfollowed.pop() } else { None };
            let reached = if let Some(slot) = next {
                *positions.entry(slot).or_insert_with(|| {
                    let depth = open.len();
                    frames.push(Frame {
                        slot,
                        depth,
                        lowest: depth,
                        first_parent: unfollowed.len(),
                    });
                    unfollowed.extend(self.parents(slot));
                    open.push(slot);
                    depth
                })
            } else if let Some(Frame { slot, depth, lowest, .. }) = frames.pop() {
                if lowest == depth {
                    positions.extend(open[depth..].iter().map(|&member| (member, CLOSED)));
                    self.number_component(slot, &open[depth..], &mut affected);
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
    fn number_component(&mut self, first: SlotId, members: &[SlotId], affected: &mut Vec<SlotId>) {
        let is_cycle = members.len() > 1 || self.parents(first).any(|parent| parent == first);
        if is_cycle {
            // Zero is skipped when the numbers wrap around.
            self.last_cycle = self.last_cycle % u32::MAX + 1;
        }
        let cycle = if is_cycle { self.last_cycle } else { 0 };
        for &member in members {
            let was_on_cycle = std::mem::replace(&mut self.slot_mut(member).cycle, cycle) != 0;
            if is_cycle || was_on_cycle {
                affected.push(member);
            }
        }
    }
}
