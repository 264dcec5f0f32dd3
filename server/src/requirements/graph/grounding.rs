//! Which items reach a root along grounding links.
//!
//! Grounded parents are not counted, since the members of a detached cycle would keep each other's
//! counts up. Instead the cone above a change is cleared and grounded again from its edge.

use rustc_hash::FxHashSet;

use super::{Edge, Graph, SlotId, Target};

impl Graph {
    pub(crate) fn is_grounded(&self, slot: SlotId) -> bool {
        self.slot(slot).is_grounded
    }

    /// Gives the slots whose answer flipped.
    pub(super) fn reground(&mut self, changed: &[SlotId]) -> Vec<SlotId> {
        let mut seen: FxHashSet<SlotId> =
            FxHashSet::with_capacity_and_hasher(changed.len(), Default::default());
        let mut cone: Vec<SlotId> =
            changed.iter().copied().filter(|&slot| seen.insert(slot)).collect();
        let mut next = 0;
        while let Some(&slot) = cone.get(next) {
            cone.extend(self.children(slot).filter(|&child| seen.insert(child)));
            next += 1;
        }
        let before: Vec<bool> =
            cone.iter().map(|&slot| std::mem::take(&mut self.slot_mut(slot).is_grounded)).collect();
        let mut reached: Vec<SlotId> =
            cone.iter().copied().filter(|&slot| self.has_footing(slot)).collect();
        while let Some(slot) = reached.pop() {
            if !std::mem::replace(&mut self.slot_mut(slot).is_grounded, true) {
                reached.extend(self.children(slot).filter(|&child| !self.is_grounded(child)));
            }
        }
        let flipped =
            cone.into_iter().zip(before).filter(|&(slot, before)| self.is_grounded(slot) != before);
        flipped.map(|(slot, _)| slot).collect()
    }

    fn children(&self, slot: SlotId) -> impl Iterator<Item = SlotId> {
        self.incoming(slot).filter(|edge| edge.grounds).map(|edge| edge.from.slot)
    }

    /// A broken item is taken to be grounded, so that a half-typed file blames only itself.
    fn has_footing(&self, slot: SlotId) -> bool {
        let Some(last) = self.counted(slot).next_back() else { return false };
        last.item.is_broken
            || self.config.root_types.contains(&last.item.kind)
            || self.outgoing(slot).any(|edge| edge.grounds && self.supports(edge))
    }

    fn supports(&self, edge: Edge<'_>) -> bool {
        match edge.target {
            Target::Slot(parent) => {
                // A source answers for its own grounding.
                let crosses_seam =
                    |target| self.is_borrowed(target) && !self.is_borrowed(edge.from);
                self.is_grounded(parent) || self.target(parent).is_some_and(crosses_seam)
            }
            Target::External => false,
            Target::Unknown | Target::Overlong => true,
            // With sources this is a refusal, which raises nothing further.
            Target::Unbound => self.has_sources(),
        }
    }

    pub(crate) fn has_sources(&self) -> bool {
        self.scopes.len() > 1 || self.bindings.is_partial
    }
}
