//! Applies changed files to the graph, and works out which items must be judged again.
//!
//! | What changed in an item | Who is judged again |
//! |---|---|
//! | Anything | The item |
//! | Its links | Old and new targets |
//! | Existence, type, liveness | Its referrers |
//! | Whether it is void | Its targets too |
//! | Its `key` | The items that have the old or the new one |
//! | A file that it names | The item |
//! | Fingerprint | Referrers with a stamp |
//! | Grounding links, root status | Whatever flipped in its cone, or on a cycle |

use std::sync::{Arc, OnceLock};

use smol_str::SmolStr;

use super::member::End;
use super::named_files::named_files;
use super::{Edge, Graph, LOCAL, Member, MemberId, Scope, ScopeId, Slot, SlotId, Target};
use crate::model::Location;
use crate::requirements::fingerprint::Fingerprint;
use crate::requirements::item::Item;
use crate::requirements::register::Register;
use crate::requirements::tree::ItemChange;
use crate::requirements::uid::{self, mangled};

#[derive(Default)]
pub(super) struct Pending {
    /// Slots whose items, or the links into them, changed.
    pub(super) touched: Vec<SlotId>,
    /// Slots whose items only need judging again.
    stale: Vec<SlotId>,
    regrounded: Vec<SlotId>,
    /// Slots from which to search for cycles.
    rewired: Vec<SlotId>,
    removed: Vec<MemberId>,
    uid_set_changed: bool,
    borrowed_uid_set_changed: bool,
}

/// What a batch of changes did. Both lists are free of repeats.
#[derive(Default)]
pub(in crate::requirements) struct Invalidation {
    /// Items that a filter may now see differently, those that are gone included.
    pub(in crate::requirements) touched: Vec<MemberId>,
    /// Items whose findings may differ, the touched ones included.
    pub(in crate::requirements) stale: Vec<MemberId>,
    /// Some UID came or went, or moved to another file.
    pub(in crate::requirements) uid_set_changed: bool,
    /// That happened in a source.
    pub(in crate::requirements) borrowed_uid_set_changed: bool,
}

/// All that other items' findings can see of a slot.
#[derive(PartialEq)]
struct SlotSummary {
    copies: Vec<CopySummary>,
    content: Option<ContentSummary>,
    links: Vec<(Target, SmolStr)>,
}

/// What a link with a stamp can see of its target.
#[derive(PartialEq)]
struct ContentSummary {
    fingerprint: Fingerprint,
    /// It differs only where migration would rewrite the item.
    written_fingerprint: Fingerprint,
    text: Location,
}

#[derive(PartialEq)]
struct CopySummary {
    kind: SmolStr,
    /// Where a tombstone says that it is one.
    tombstone: Option<Location>,
    is_retired: bool,
    is_void: bool,
    is_retired_only_in_source: bool,
    is_broken: bool,
}

impl Graph {
    pub(super) fn add_fresh(&mut self, scope: ScopeId, register: &Arc<Register>, item: &Arc<Item>) {
        let slot = self.add(scope, register, item);
        self.pending.touched.push(slot);
        self.pending.regrounded.push(slot);
        self.pending.rewired.push(slot);
    }

    /// Whether a change leaves the set of borrowed prefixes as it is, so that it can be applied.
    pub(in crate::requirements) fn keeps_prefixes(
        &self,
        scope: ScopeId,
        change: &ItemChange,
    ) -> bool {
        let prefix =
            |item: &Option<Arc<Item>>| Some(SmolStr::from(uid::split(&item.as_ref()?.uid)?.0));
        scope == LOCAL || prefix(&change.old) == prefix(&change.new)
    }

    pub(in crate::requirements) fn apply(&mut self, scope: ScopeId, change: &ItemChange) {
        if !self.scopes[scope].registers.iter().any(|loaded| Arc::ptr_eq(loaded, &change.register))
        {
            return;
        }
        self.spellings.take();
        let old = self.member_at(scope, &change.path).map(|member| (member.id, member.slot));
        let new = change.new.as_ref().map(|item| self.own_slot(scope, item));
        let mut slots: Vec<SlotId> = old.map(|(_, slot)| slot).into_iter().chain(new).collect();
        slots.dedup();
        if old.map(|(_, slot)| slot) != new {
            self.pending.uid_set_changed = true;
            self.pending.borrowed_uid_set_changed |= scope != LOCAL;
        }
        let before: Vec<_> = slots.iter().map(|&slot| self.summary(slot)).collect();
        self.invalidate_key_holders(&slots);
        if let Some((id, _)) = old {
            self.remove(id);
        }
        if let Some(item) = &change.new {
            self.add(scope, &change.register, item);
        }
        self.invalidate_key_holders(&slots);
        for (slot, before) in slots.into_iter().zip(before) {
            self.invalidate_dependents(slot, &before);
        }
    }

    fn invalidate_key_holders(&mut self, slots: &[SlotId]) {
        let copies = slots.iter().flat_map(|&slot| self.copies(slot));
        let holders: Vec<_> =
            copies.flat_map(|copy| self.key_holders(copy)).map(|holder| holder.slot).collect();
        self.pending.stale.extend(holders);
    }

    /// Marks the items with this name to be judged again, for a reason that lies outside the graph.
    pub(in crate::requirements) fn invalidate(&mut self, name: &str) {
        self.pending.stale.extend(self.names.get(name));
    }

    /// Brings grounding and cycles up to date with all that was applied.
    pub(in crate::requirements) fn settle(&mut self) -> Invalidation {
        let mut pending = std::mem::take(&mut self.pending);
        pending.stale.extend(self.reground(&pending.regrounded));
        pending.stale.extend(self.find_cycles(&pending.rewired));
        let members = |slots: &[SlotId], mut ids: Vec<MemberId>| {
            ids.extend(slots.iter().flat_map(|&slot| &self.slot(slot).copies));
            ids.sort_unstable();
            ids.dedup();
            ids
        };
        let touched = members(&pending.touched, std::mem::take(&mut pending.removed));
        let stale = members(&pending.stale, touched.clone());
        pending.touched.iter().for_each(|&slot| self.release_if_unused(slot));
        let Pending { uid_set_changed, borrowed_uid_set_changed, .. } = pending;
        Invalidation { touched, stale, uid_set_changed, borrowed_uid_set_changed }
    }

    fn summary(&self, slot: SlotId) -> SlotSummary {
        let describe = |copy: &Member| CopySummary {
            kind: copy.item.kind.clone(),
            tombstone: copy.is_tombstone.then(|| copy.item.location_of("status")),
            is_retired: self.is_retired(copy),
            is_void: self.is_void(copy),
            is_retired_only_in_source: self.is_retired_only_in_source(copy),
            is_broken: copy.item.is_broken,
        };
        let content = |target: &Member| ContentSummary {
            fingerprint: self.fingerprint(target),
            written_fingerprint: Fingerprint::of(&target.item, &self.scopes[target.scope].config),
            text: target.item.location_of("text"),
        };
        SlotSummary {
            copies: self.counted(slot).map(describe).collect(),
            content: self.target(slot).map(content),
            links: self.outgoing(slot).map(|edge| (edge.target, edge.link.kind.clone())).collect(),
        }
    }

    fn invalidate_dependents(&mut self, slot: SlotId, before: &SlotSummary) {
        let after = self.summary(slot);
        let (is_other_item, is_relinked) =
            (before.copies != after.copies, before.links != after.links);
        if is_other_item || before.content != after.content {
            let affected =
                self.incoming(slot).filter(|edge| is_other_item || edge.link.stamp.is_some());
            let referrers: Vec<_> = affected.map(|edge| edge.from.slot).collect();
            self.pending.stale.extend(referrers);
        }
        self.pending.touched.push(slot);
        if self.config.standard.in_force.counts_incoming_links() {
            let targets: Vec<_> = self.outgoing(slot).filter_map(Edge::slot).collect();
            self.pending.stale.extend(targets);
        }
        if is_other_item || is_relinked {
            let ends = before.links.iter().chain(&after.links);
            let targets =
                ends.filter_map(
                    |(target, _)| if let Target::Slot(slot) = *target { Some(slot) } else { None },
                );
            self.pending.touched.extend(targets.clone().filter(|_| is_relinked));
            let is_void = |copy: &CopySummary| copy.is_void;
            if !before.copies.iter().map(is_void).eq(after.copies.iter().map(is_void)) {
                self.pending.stale.extend(targets.clone());
            }
            self.pending.rewired.extend(targets.chain([slot]));
            self.pending.regrounded.push(slot);
        }
    }

    fn add(&mut self, scope: ScopeId, register: &Arc<Register>, item: &Arc<Item>) -> SlotId {
        let id = self.free_members.pop().unwrap_or_else(|| {
            self.members.push(None);
            MemberId(self.members.len() as u32 - 1)
        });
        let slot = self.own_slot(scope, item);
        let ends = (0..).zip(&item.links).map(|(position, link)| {
            let target = self.name_of(scope, &link.target).map(|name| self.intern(name));
            if let Ok(target) = target {
                self.slot_mut(target).incoming.push((id, position));
            }
            let grounds = link.is_guess || self.config.ground_link_types.contains(&link.kind);
            End { target: target.map_or_else(|other| other, Target::Slot), grounds }
        });
        let (ends, item, register) = (ends.collect(), item.clone(), register.clone());
        self.scopes[scope].members.insert(item.path.clone(), id);
        let Scope { config, root, .. } = &self.scopes[scope];
        let member = Member {
            is_tombstone: config.is_tombstone(&item.status),
            named_files: root
                .as_ref()
                .map(|root| named_files(&self.config, root, &item))
                .unwrap_or_default(),
            id,
            item,
            register,
            scope,
            slot,
            is_shadowed: false,
            ends,
            fingerprint: OnceLock::new(),
        };
        self.file_cache.add(&member);
        if let Some(key) = self.key(&member) {
            self.key_holders.entry(key.into()).or_default().push(id);
        }
        self.members[id.index()] = Some(member);
        let copies = &mut self.slot_mut(slot).copies;
        copies.reserve_exact(1);
        copies.push(id);
        if copies.len() > 1 {
            self.order_copies(slot);
        }
        slot
    }

    fn remove(&mut self, id: MemberId) {
        let Some(member) = self.members[id.index()].take() else { return };
        for target in member.edges().filter_map(|edge| edge.slot()) {
            self.slot_mut(target).incoming.retain(|&(from, _)| from != id);
            if self.slot(target).copies.is_empty() {
                self.pending.touched.push(target);
            }
        }
        self.file_cache.remove(&member);
        if let Some(key) = self.key(&member)
            && let Some(holders) = self.key_holders.get_mut(key)
        {
            holders.retain(|&holder| holder != id);
            if holders.is_empty() {
                self.key_holders.remove(key);
            }
        }
        self.scopes[member.scope].members.remove(&member.item.path);
        self.slot_mut(member.slot).copies.retain(|&copy| copy != id);
        self.order_copies(member.slot);
        self.free_members.push(id);
        self.pending.removed.push(id);
    }

    fn order_copies(&mut self, slot: SlotId) {
        let mut copies: Vec<&Member> = self.copies(slot).collect();
        copies.sort_by_key(|copy| copy.order());
        let mut later_registers = rustc_hash::FxHashSet::default();
        let last_first = copies.into_iter().rev();
        let shadowed: Vec<_> = last_first
            .map(|copy| (copy.id, !later_registers.insert(self.register_prefix(copy))))
            .collect();
        self.slot_mut(slot).copies = shadowed.iter().rev().map(|&(id, _)| id).collect();
        for (id, is_shadowed) in shadowed {
            if let Some(member) = &mut self.members[id.index()] {
                member.is_shadowed = is_shadowed;
            }
        }
    }

    fn own_slot(&mut self, scope: ScopeId, item: &Item) -> SlotId {
        let name = if scope == LOCAL {
            item.uid.clone()
        } else {
            mangled(&self.scopes[scope].name, &item.uid)
        };
        self.intern(name)
    }

    fn intern(&mut self, name: SmolStr) -> SlotId {
        *self.names.entry(name).or_insert_with_key(|name| {
            let id = self.free_slots.pop().unwrap_or_else(|| {
                self.slots.push(Slot::default());
                SlotId(self.slots.len() as u32 - 1)
            });
            self.slots[id.0 as usize] = Slot { name: name.clone(), ..Slot::default() };
            id
        })
    }

    /// Every half-typed target gets a slot, so memory would grow with typing without this.
    fn release_if_unused(&mut self, id: SlotId) {
        let slot = &self.slots[id.0 as usize];
        if slot.copies.is_empty()
            && slot.incoming.is_empty()
            && self.names.remove(&slot.name).is_some()
        {
            self.free_slots.push(id);
        }
    }
}
