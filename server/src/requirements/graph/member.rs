//! An item as one graph sees it.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use smol_str::SmolStr;

use super::{Graph, LOCAL, MemberId, NamedFile, ScopeId, SlotId};
use crate::model::Behaviour;
use crate::requirements::fingerprint::Fingerprint;
use crate::requirements::item::{Item, Link};
use crate::requirements::register::Register;
use crate::syntax::Value;

pub(crate) struct Member {
    pub(crate) id: MemberId,
    pub(crate) item: Arc<Item>,
    pub(crate) register: Arc<Register>,
    pub(crate) scope: ScopeId,
    pub(crate) slot: SlotId,
    /// A later file has the same UID in the same register, and tl keeps only that one.
    pub(crate) is_shadowed: bool,
    /// Its status is the one that its own project gives to deleted items.
    pub(crate) is_tombstone: bool,
    pub(in crate::requirements) named_files: Box<[NamedFile]>,
    /// One for each of the item's links.
    pub(super) ends: Box<[End]>,
    pub(super) fingerprint: OnceLock<Fingerprint>,
}

#[derive(Clone, Copy)]
pub(super) struct End {
    pub(super) target: Target,
    pub(super) grounds: bool,
}

/// Where a link leads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Target {
    /// A name, which an item may or may not have.
    Slot(SlotId),
    External,
    /// Into a source that is loading, or into something that cannot be read: unknown, not missing.
    Unknown,
    /// Into a namespace that nothing binds.
    Unbound,
    /// Its namespace and prefix are together too long for tl.
    Overlong,
}

/// A link, with the item that holds it and where it leads.
#[derive(Clone, Copy)]
pub(crate) struct Edge<'a> {
    pub(crate) from: &'a Member,
    pub(crate) link: &'a Link,
    /// The link's position among the item's.
    pub(crate) index: usize,
    pub(crate) target: Target,
    /// Its type is one of the grounding link types.
    pub(crate) grounds: bool,
}

impl Edge<'_> {
    pub(crate) fn slot(self) -> Option<SlotId> {
        if let Target::Slot(slot) = self.target { Some(slot) } else { None }
    }

    /// A word in a broken file may be a link of any type.
    pub(crate) fn may_be(self, kind: &str) -> bool {
        self.link.is_guess || self.link.kind == kind
    }
}

impl Member {
    pub(crate) fn edges(&self) -> impl Iterator<Item = Edge<'_>> {
        (0..self.ends.len()).map(|index| self.edge(index))
    }

    pub(super) fn edge(&self, index: usize) -> Edge<'_> {
        let End { target, grounds } = self.ends[index];
        Edge { from: self, link: &self.item.links[index], index, target, grounds }
    }

    /// Sorts as tl lists items: by source, then register, then file name.
    pub(crate) fn order(&self) -> (ScopeId, &Path, &Path) {
        (self.scope, &self.register.manifest, &self.item.path)
    }
}

impl Graph {
    /// Whether `tl migrate` would rewrite this item before anything is judged.
    pub(crate) fn migrates(&self, member: &Member) -> bool {
        member.scope == LOCAL && self.config.is_outdated()
    }

    /// Whether an item is retired or invalidated. After 4.2.0, it then grounds and serves nothing.
    pub(crate) fn is_void(&self, member: &Member) -> bool {
        let is_invalidated = || self.config.status_for("invalidated") == Some(&member.item.status);
        self.config.behaviour == Behaviour::V5
            && !member.item.is_broken
            && (is_invalidated() || self.is_retired(member))
    }

    /// Whether an item is deleted or invalidated, by the statuses of its own project.
    pub(crate) fn is_dead(&self, member: &Member) -> bool {
        member.is_tombstone || self.scopes[member.scope].config.is_dead(&member.item.status)
    }

    /// The item's `key`, if it must be unique.
    pub(super) fn key<'a>(&self, member: &'a Member) -> Option<&'a str> {
        let counts = self.config.behaviour == Behaviour::V5 && !member.is_tombstone;
        counts.then(|| member.item.field("key").as_str()).flatten()
    }

    /// The item's `normative`, which migration sets to what its type declares.
    pub(crate) fn normative<'a>(&self, member: &'a Member) -> &'a Value {
        let written = member.item.field("normative");
        if !self.migrates(member) || member.is_tombstone {
            return written;
        }
        match self.config.item_type(&member.item.kind).and_then(|kind| kind.normative) {
            Some(true) if *written != Value::Bool(true) => &Value::Bool(true),
            Some(false) if *written != Value::Bool(false) => &Value::Bool(false),
            _ => written,
        }
    }

    pub(crate) fn fingerprint(&self, member: &Member) -> Fingerprint {
        *member.fingerprint.get_or_init(|| {
            let config = &self.scopes[member.scope].config;
            Fingerprint::with_normative(&member.item, config, self.normative(member))
        })
    }

    /// The prefix of the register that tl files the item under, mangled if it is borrowed.
    pub(crate) fn register_prefix<'a>(&'a self, member: &'a Member) -> &'a str {
        match self.name(member.slot).split_once('-') {
            Some((prefix, _)) if member.scope != LOCAL => prefix,
            _ => &member.register.prefix,
        }
    }

    /// How the project's own files cite the item.
    pub(crate) fn label(&self, member: &Member) -> SmolStr {
        match member.scope {
            LOCAL => member.item.uid.clone(),
            scope => smol_str::format_smolstr!("{}:{}", self.scopes[scope].name, member.item.uid),
        }
    }
}
