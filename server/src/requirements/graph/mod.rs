//! The index: a project's items joined with those of its sources, with links in both directions.
//!
//! Each name has a slot, names that are cited but not defined included, so that a new item finds
//! its referrers at once. Slot and member numbers never decide an order.

mod cycles;
mod grounding;
mod member;
mod named_files;
mod scope;
mod spellings;
mod update;

use std::path::Path;
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;
use smol_str::{SmolStr, format_smolstr};

pub(super) use cycles::Along;
pub(crate) use member::{Edge, Member, Target};
pub(super) use named_files::{Content, NamedFile};
pub(crate) use scope::{LOCAL, Scope, ScopeId, Scopes};
pub(super) use update::Invalidation;

use super::binding::{Bindings, Source, Store};
use super::config::Config;
use super::tree::Tree;
use super::uid::{self, MAX_PREFIX, Reference, mangled};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct SlotId(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct MemberId(u32);

impl MemberId {
    pub(super) fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Default)]
struct Slot {
    /// Mangled, if it is borrowed.
    name: SmolStr,
    /// The files that claim the name, in tl's order. More than one is a collision.
    copies: Vec<MemberId>,
    /// Each link to it, as a member and the link's position there.
    incoming: Vec<(MemberId, u32)>,
    /// One answer for each kind of `Chain`.
    is_grounded: [bool; 2],
    /// For each kind of `Along`: slots on a common cycle share a number other than zero.
    cycles: [u32; 3],
}

pub(crate) struct Graph {
    pub(crate) config: Arc<Config>,
    pub(crate) bindings: Bindings,
    pub(crate) scopes: Scopes,
    /// The scope behind each mangled prefix, and the prefix as that source writes it.
    owners: FxHashMap<SmolStr, (ScopeId, SmolStr)>,
    names: FxHashMap<SmolStr, SlotId>,
    slots: Vec<Slot>,
    members: Vec<Option<Member>>,
    free_slots: Vec<SlotId>,
    free_members: Vec<MemberId>,
    last_cycle: u32,
    slots_on_refines_cycles: usize,
    /// The items that have each `key`, tombstones aside.
    key_holders: FxHashMap<SmolStr, Vec<MemberId>>,
    file_cache: named_files::FileCache,
    /// Made when a fix first needs it, and dropped when an item changes.
    spellings: OnceLock<spellings::Spellings>,
    pending: update::Pending,
}

impl Graph {
    /// A fresh graph is an empty one, to which every item has been added.
    pub(super) fn new(store: &Store, own: &Tree, bindings: Bindings) -> Self {
        let mut scopes = vec![Scope::new(SmolStr::default(), Some(own), &own.config)];
        let mut trees = vec![(LOCAL, own)];
        for (position, source) in bindings.sources.iter().enumerate() {
            let tree = source.root.as_ref().and_then(|root| store.trees.get(root));
            scopes.push(Scope::new(source.name.clone(), tree, &own.config));
            trees.extend(tree.map(|tree| (ScopeId::of_source(position), tree)));
        }
        let mut graph = Self {
            config: own.config.clone(),
            bindings,
            scopes: Scopes(scopes),
            owners: FxHashMap::default(),
            names: FxHashMap::default(),
            slots: Vec::new(),
            members: Vec::new(),
            free_slots: Vec::new(),
            free_members: Vec::new(),
            last_cycle: 0,
            slots_on_refines_cycles: 0,
            key_holders: FxHashMap::default(),
            file_cache: named_files::FileCache::default(),
            spellings: OnceLock::new(),
            pending: update::Pending::default(),
        };
        let registers = || {
            trees.iter().flat_map(|&(scope, tree)| {
                tree.kept_registers(scope != LOCAL).map(move |loaded| (scope, loaded))
            })
        };
        let count = registers().map(|(_, loaded)| loaded.items.len()).sum();
        graph.names.reserve(count);
        graph.slots.reserve(count + 64);
        graph.members.reserve(count + 64);
        for (scope, loaded) in registers().filter(|(scope, _)| *scope != LOCAL) {
            let mut prefixes: Vec<_> = loaded
                .items
                .values()
                .filter_map(|item| uid::split(&item.uid))
                .map(|uid| uid.0)
                .collect();
            prefixes.dedup();
            for prefix in prefixes {
                graph
                    .owners
                    .entry(mangled(&graph.scopes[scope].name, prefix))
                    .or_insert((scope, prefix.into()));
            }
        }
        for (scope, loaded) in registers() {
            graph.scopes[scope].members.reserve(loaded.items.len());
            loaded.items.values().for_each(|item| graph.add_fresh(scope, &loaded.register, item));
        }
        graph
    }

    /// Takes in a scope's configuration, whose values are as `before` and only stand elsewhere.
    pub(super) fn restyle(&mut self, scope: ScopeId, before: &Arc<Config>, store: &Store) {
        let Some(tree) = self.scopes[scope].root.as_ref().and_then(|root| store.trees.get(root))
        else {
            return;
        };
        self.bindings.restyle(before, &tree.config);
        self.scopes[scope].config = tree.config.clone();
        if scope == LOCAL {
            self.config = tree.config.clone();
        }
    }

    /// The binding behind a scope; nothing for the project itself.
    pub(crate) fn source(&self, scope: ScopeId) -> Option<&Source> {
        self.bindings.sources.get(scope.source()?)
    }

    /// Each bound source, with its scope.
    pub(crate) fn sources(&self) -> impl Iterator<Item = (ScopeId, &Source)> {
        (0..).map(ScopeId::of_source).zip(&self.bindings.sources)
    }

    pub(crate) fn scope_named(&self, name: &str) -> Option<ScopeId> {
        self.bindings.sources.iter().position(|source| source.name == name).map(ScopeId::of_source)
    }

    /// The scope that a label means in the files of `scope`: nothing if that is not known.
    pub(crate) fn scope_of_label(
        &self,
        scope: ScopeId,
        label: &str,
    ) -> Result<Option<ScopeId>, Unbound> {
        match self.source(scope) {
            None => self.scope_named(label).map(Some).ok_or(Unbound),
            Some(source) => {
                let name = source.labels.get(label).ok_or(Unbound)?;
                Ok(name.as_ref().and_then(|name| self.scope_named(name)))
            }
        }
    }

    /// The labels that the files of `scope` may use, each with the scope that it means.
    pub(crate) fn labels(&self, scope: ScopeId) -> impl Iterator<Item = (&str, ScopeId)> {
        let labels: Vec<&str> = match self.source(scope) {
            Some(source) => source.labels.keys().map(SmolStr::as_str).collect(),
            None => self.bindings.names().collect(),
        };
        labels
            .into_iter()
            .filter_map(move |label| Some((label, self.scope_of_label(scope, label).ok()??)))
    }

    /// How the files of `scope` cite an item, if they can.
    pub(crate) fn cite(&self, scope: ScopeId, member: &Member) -> Option<String> {
        if member.scope == scope {
            return Some(member.item.uid.to_string());
        }
        let (label, _) = self.labels(scope).find(|&(_, meant)| meant == member.scope)?;
        Some(format!("{label}:{}", member.item.uid))
    }

    /// Whether a reference leads into a source or a folder that could not be read.
    pub(crate) fn is_unknown(&self, reference: &str) -> bool {
        self.name_of(LOCAL, reference) == Err(Target::Unknown)
    }

    /// The slot name that a target stands for in the files of `scope`, or why it has none.
    fn name_of(&self, scope: ScopeId, target: &str) -> Result<SmolStr, Target> {
        let (scope, uid) = match Reference::classify(target) {
            Reference::External => return Err(Target::External),
            Reference::Local(uid) if self.scopes[scope].may_hide(uid) => {
                return Err(Target::Unknown);
            }
            Reference::Local(name) if scope == LOCAL || !uid::is_uid(name) => {
                return Ok(name.into());
            }
            Reference::Local(uid) => (scope, uid),
            Reference::Qualified { namespace, uid } => {
                match self.scope_of_label(scope, namespace) {
                    Ok(Some(scope)) if self.scopes[scope].may_hide(uid) => {
                        return Err(Target::Unknown);
                    }
                    Ok(Some(scope)) if self.scopes[scope].root.is_some() => (scope, uid),
                    Ok(_) => return Err(Target::Unknown),
                    Err(Unbound) => return Err(Target::Unbound),
                }
            }
        };
        let name = mangled(&self.scopes[scope].name, uid);
        if name.find('-') > Some(MAX_PREFIX) { Err(Target::Overlong) } else { Ok(name) }
    }

    /// The item that a reference names in the files of `scope`.
    pub(crate) fn find(&self, scope: ScopeId, reference: &str) -> Option<&Member> {
        self.target(*self.names.get(&self.name_of(scope, reference).ok()?)?)
    }

    /// Whether a reference is known to name nothing, as opposed to naming what cannot be seen.
    pub(crate) fn is_missing(&self, scope: ScopeId, reference: &str) -> bool {
        self.name_of(scope, reference).is_ok() && self.find(scope, reference).is_none()
    }

    /// The item that a link to this slot reaches.
    pub(crate) fn target(&self, slot: SlotId) -> Option<&Member> {
        self.counted(slot).next()
    }

    pub(crate) fn name(&self, slot: SlotId) -> &SmolStr {
        &self.slot(slot).name
    }

    /// A slot's name as the project's own files cite it.
    pub(crate) fn qualified(&self, slot: SlotId) -> SmolStr {
        let name = self.name(slot);
        let owner = name
            .split_once('-')
            .and_then(|(prefix, number)| Some((self.owners.get(prefix)?, number)));
        match owner {
            Some(((scope, prefix), number)) => {
                format_smolstr!("{}:{prefix}-{number}", self.scopes[*scope].name)
            }
            None => name.clone(),
        }
    }

    /// tl tells a borrowed item by its name alone.
    pub(crate) fn is_borrowed(&self, member: &Member) -> bool {
        member.scope != LOCAL
            || !self.owners.is_empty()
                && uid::split(&member.item.uid)
                    .is_some_and(|(prefix, _)| self.owners.contains_key(prefix))
    }

    /// The scope and prefix that a mangled prefix was first made from.
    pub(super) fn owner_of(&self, prefix: &str) -> Option<(ScopeId, &str)> {
        self.owners.get(prefix).map(|(scope, prefix)| (*scope, prefix.as_str()))
    }

    pub(crate) fn member(&self, id: MemberId) -> Option<&Member> {
        self.members.get(id.index())?.as_ref()
    }

    pub(crate) fn member_at(&self, scope: ScopeId, path: &Path) -> Option<&Member> {
        self.member(*self.scopes[scope].members.get(path)?)
    }

    /// Every file's item, in no order.
    pub(crate) fn members(&self) -> impl Iterator<Item = &Member> {
        self.members.iter().flatten()
    }

    /// The items that tl keeps, in no order.
    pub(crate) fn items(&self) -> impl Iterator<Item = &Member> {
        self.members().filter(|member| !member.is_shadowed)
    }

    /// The fingerprint by which tl tells a source's editions apart.
    pub(crate) fn edition(&self, scope: ScopeId) -> super::Fingerprint {
        let items = self.items().filter(|member| member.scope == scope);
        super::Fingerprint::of_edition(
            items.map(|member| (&*member.item.uid, self.fingerprint(member))),
        )
    }

    /// Whether every source is bound and every folder, manifest and item could be read.
    pub(crate) fn is_whole(&self) -> bool {
        !self.bindings.is_partial
            && self.config.damaged_tables().is_empty()
            && self.scopes.iter().all(|(_, scope)| scope.is_whole())
            && !self.members().any(|member| member.item.is_broken)
    }

    /// What tl passes over in the project, and where a register may have been.
    pub(crate) fn gaps(&self) -> &[crate::model::Unreadable] {
        self.scopes[LOCAL].unreadable.gaps()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.members.len() == self.free_members.len()
    }

    /// Each file that claims a slot's name.
    pub(crate) fn copies(&self, slot: SlotId) -> impl DoubleEndedIterator<Item = &Member> {
        self.slot(slot).copies.iter().filter_map(|&id| self.member(id))
    }

    /// The copies that no later file replaces.
    fn counted(&self, slot: SlotId) -> impl DoubleEndedIterator<Item = &Member> {
        self.copies(slot).filter(|copy| !copy.is_shadowed)
    }

    /// The links out of a slot. Where copies collide, tl pools theirs.
    pub(crate) fn outgoing(&self, slot: SlotId) -> impl Iterator<Item = Edge<'_>> {
        self.counted(slot).flat_map(Member::edges)
    }

    /// The links into a slot, in no order.
    pub(crate) fn incoming(&self, slot: SlotId) -> impl Iterator<Item = Edge<'_>> {
        self.slot(slot).incoming.iter().filter_map(|&(id, link)| {
            self.member(id)
                .filter(|member| !member.is_shadowed)
                .map(|member| member.edge(link as usize))
        })
    }

    /// The items that have a name, which is mangled if they are borrowed.
    pub(super) fn with_name<'a>(
        &'a self,
        name: &str,
    ) -> impl Iterator<Item = &'a Member> + use<'a> {
        self.names.get(name).into_iter().flat_map(|&slot| self.counted(slot))
    }

    /// The links to one of the project's own UIDs, whether or not an item has it.
    pub(crate) fn links_to(&self, uid: &str) -> impl Iterator<Item = Edge<'_>> {
        self.names.get(uid).into_iter().flat_map(|&slot| self.incoming(slot))
    }

    /// The links that are really written, in tl's order.
    pub(crate) fn incoming_in_order(&self, slot: SlotId) -> Vec<Edge<'_>> {
        let mut edges: Vec<_> = self.incoming(slot).filter(|edge| !edge.link.is_guess).collect();
        edges.sort_by_key(|edge| (edge.from.order(), edge.link.target_span));
        edges
    }

    /// These items, and all that are one link away from them.
    pub(super) fn neighbours(&self, ids: &[MemberId]) -> Vec<MemberId> {
        let mut near = ids.to_vec();
        for member in ids.iter().filter_map(|&id| self.member(id)) {
            near.extend(self.incoming(member.slot).map(|edge| edge.from.id));
            let targets = member.edges().filter_map(Edge::slot);
            near.extend(targets.flat_map(|slot| &self.slot(slot).copies));
        }
        near
    }

    /// The items that have the same `key` as this one, itself included, in no order.
    pub(super) fn key_holders(&self, member: &Member) -> impl Iterator<Item = &Member> {
        let holders = self.key(member).and_then(|key| self.key_holders.get(key));
        let holders = holders.into_iter().flatten().filter_map(|&id| self.member(id));
        holders.filter(|holder| !holder.is_shadowed)
    }

    fn slot(&self, id: SlotId) -> &Slot {
        &self.slots[id.0 as usize]
    }

    fn slot_mut(&mut self, id: SlotId) -> &mut Slot {
        &mut self.slots[id.0 as usize]
    }
}

/// No namespace has that label.
pub(crate) struct Unbound;
