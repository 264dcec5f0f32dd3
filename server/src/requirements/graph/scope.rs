//! The editions in a graph: the project's own, and one for each bound namespace.

use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::MemberId;
use crate::model::RuleKind;
use crate::requirements::config::Config;
use crate::requirements::register::Register;
use crate::requirements::tree::Tree;
use crate::requirements::uid;
use crate::requirements::unreadable::UnreadableFolders;

/// Scopes sort as tl lists them: the project itself, and then its sources as they were bound.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct ScopeId(usize);

/// The project itself.
pub(crate) const LOCAL: ScopeId = ScopeId(0);

impl ScopeId {
    /// The scope of the source at this position among the bindings.
    pub(super) fn of_source(position: usize) -> Self {
        Self(position + 1)
    }

    /// Its position among the bindings; nothing for the project itself.
    pub(super) fn source(self) -> Option<usize> {
        self.0.checked_sub(1)
    }
}

pub(crate) struct Scopes(pub(super) Vec<Scope>);

impl Scopes {
    pub(crate) fn iter(&self) -> impl DoubleEndedIterator<Item = (ScopeId, &Scope)> {
        self.0.iter().enumerate().map(|(index, scope)| (ScopeId(index), scope))
    }
}

impl std::ops::Index<ScopeId> for Scopes {
    type Output = Scope;

    fn index(&self, id: ScopeId) -> &Scope {
        &self.0[id.0]
    }
}

impl std::ops::IndexMut<ScopeId> for Scopes {
    fn index_mut(&mut self, id: ScopeId) -> &mut Scope {
        &mut self.0[id.0]
    }
}

/// One edition under one name.
pub(crate) struct Scope {
    /// Empty for the project itself.
    pub(crate) name: SmolStr,
    /// Nothing for a source that is loading or cannot be had.
    pub(crate) root: Option<Arc<Path>>,
    pub(crate) config: Arc<Config>,
    /// Those whose items are loaded.
    pub(crate) registers: Vec<Arc<Register>>,
    /// Those that lost their prefix to an earlier one.
    pub(crate) displaced: Vec<Arc<Register>>,
    pub(in crate::requirements) unreadable: UnreadableFolders,
    pub(super) members: FxHashMap<Arc<Path>, MemberId>,
}

impl Scope {
    pub(super) fn new(name: SmolStr, tree: Option<&Tree>, fallback: &Arc<Config>) -> Self {
        let is_source = !name.is_empty();
        let kept = tree.into_iter().flat_map(|tree| tree.kept_registers(is_source));
        let registers: Vec<_> = kept.map(|loaded| loaded.register.clone()).collect();
        let all = tree
            .into_iter()
            .flat_map(|tree| tree.counted_registers(is_source))
            .map(|loaded| &loaded.register);
        Self {
            root: tree.map(|tree| tree.root.clone()),
            config: tree.map_or(fallback, |tree| &tree.config).clone(),
            displaced: all
                .filter(|one| !registers.iter().any(|kept| Arc::ptr_eq(kept, one)))
                .cloned()
                .collect(),
            registers,
            unreadable: tree.map(|tree| tree.unreadable.clone()).unwrap_or_default(),
            members: FxHashMap::default(),
            name,
        }
    }

    /// The registers, whether or not their items are loaded.
    pub(crate) fn all_registers(&self) -> impl Iterator<Item = &Arc<Register>> {
        self.registers.iter().chain(&self.displaced)
    }

    /// Whether an item may be in a folder that could not be read.
    pub(super) fn may_hide(&self, uid: &str) -> bool {
        let is_loaded = |prefix| self.registers.iter().any(|register| register.prefix == prefix);
        self.unreadable.hides_anything()
            && uid::split(uid).is_some_and(|(prefix, _)| !is_loaded(prefix))
    }

    /// Whether every folder and every manifest could be read.
    pub(crate) fn is_whole(&self) -> bool {
        let mut findings = self.all_registers().flat_map(|register| &register.findings);
        !self.unreadable.hides_anything() && findings.all(|one| one.rule.kind != RuleKind::Refusal)
    }

    pub(crate) fn item_count(&self) -> usize {
        self.members.len()
    }
}
