//! Which items reach a root along grounding links.
//!
//! Grounded parents are not counted, since the members of a detached cycle would keep each other's
//! counts up. Instead the cone above a change is cleared and grounded again from its edge.

use rustc_hash::FxHashSet;

use super::{Edge, Graph, Member, SlotId, Target};
use crate::model::Behaviour;

/// The items that a chain of grounding links may pass through and end at.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Chain {
    Any,
    /// Those that are not void.
    Live,
}

impl Graph {
    /// An item that is itself void may rest on others that are.
    pub(crate) fn is_grounded(&self, member: &Member) -> bool {
        let needs_live = self.config.behaviour == Behaviour::V5 && !self.is_void(member);
        self.reaches_root(member.slot, if needs_live { Chain::Live } else { Chain::Any })
    }

    fn reaches_root(&self, slot: SlotId, chain: Chain) -> bool {
        self.slot(slot).is_grounded[chain as usize]
    }

    /// Gives the old answer.
    fn set_grounded(&mut self, slot: SlotId, chain: Chain, is_grounded: bool) -> bool {
        std::mem::replace(&mut self.slot_mut(slot).is_grounded[chain as usize], is_grounded)
    }

    /// Gives the slots whose answer flipped.
    pub(super) fn reground(&mut self, changed: &[SlotId]) -> Vec<SlotId> {
        let cone = self.cone_above(changed);
        let mut flipped = self.reground_cone(&cone, Chain::Any);
        if self.config.behaviour == Behaviour::V5 {
            flipped.extend(self.reground_cone(&cone, Chain::Live));
        }
        flipped
    }

    /// These slots, and all that rest on them.
    fn cone_above(&self, changed: &[SlotId]) -> Vec<SlotId> {
        let mut seen: FxHashSet<SlotId> =
            FxHashSet::with_capacity_and_hasher(changed.len(), Default::default());
        let mut cone: Vec<SlotId> =
            changed.iter().copied().filter(|&slot| seen.insert(slot)).collect();
        let mut next = 0;
        while let Some(&slot) = cone.get(next) {
            cone.extend(self.children(slot).filter(|&child| seen.insert(child)));
            next += 1;
        }
        cone
    }

    fn reground_cone(&mut self, cone: &[SlotId], chain: Chain) -> Vec<SlotId> {
        let before: Vec<bool> =
            cone.iter().map(|&slot| self.set_grounded(slot, chain, false)).collect();
        let mut reached: Vec<SlotId> =
            cone.iter().copied().filter(|&slot| self.is_root_or_supported(slot, chain)).collect();
        while let Some(slot) = reached.pop() {
            let is_barred = self.target(slot).is_some_and(|item| self.is_barred(item, chain));
            if !is_barred && !self.set_grounded(slot, chain, true) {
                let children = self.children(slot);
                reached.extend(children.filter(|&child| !self.reaches_root(child, chain)));
            }
        }
        let answers = cone.iter().copied().zip(before);
        let flipped = answers.filter(|&(slot, before)| self.reaches_root(slot, chain) != before);
        flipped.map(|(slot, _)| slot).collect()
    }

    fn is_barred(&self, member: &Member, chain: Chain) -> bool {
        chain == Chain::Live && self.is_void(member)
    }

    fn children(&self, slot: SlotId) -> impl Iterator<Item = SlotId> {
        self.incoming(slot).filter(|edge| edge.grounds).map(|edge| edge.from.slot)
    }

    /// A broken item is taken to be grounded, so that a half-typed file blames only itself.
    fn is_root_or_supported(&self, slot: SlotId, chain: Chain) -> bool {
        let Some(last) = self.counted(slot).next_back() else { return false };
        last.item.is_broken
            || self.config.root_types.contains(&last.item.kind)
            || self.outgoing(slot).any(|edge| edge.grounds && self.supports(edge, chain))
    }

    fn supports(&self, edge: Edge<'_>, chain: Chain) -> bool {
        match edge.target {
            Target::Slot(parent) => {
                // A source answers for its own grounding.
                let crosses_seam = |target| {
                    self.is_borrowed(target)
                        && !self.is_borrowed(edge.from)
                        && !self.is_barred(target, chain)
                };
                self.reaches_root(parent, chain) || self.target(parent).is_some_and(crosses_seam)
            }
            Target::External => false,
            Target::Unknown | Target::Overlong => true,
            // With sources this is a refusal, which raises nothing further.
            Target::Unbound => self.has_sources(),
        }
    }

    pub(crate) fn has_sources(&self) -> bool {
        !self.bindings.sources.is_empty() || self.bindings.is_partial
    }
}
