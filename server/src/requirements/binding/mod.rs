//! Which edition each namespace means, and where the editions are kept.

mod aliases;
mod binder;
mod chain;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::config::{Config, Pin, SourceEntry};
use super::tree::Tree;
use crate::model::{Behaviour, Files, Finding, Location, slashed};
use crate::text::Span;

/// How far the edition of a url source has come.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Fetch {
    /// In the cache at `folder`. `doubt` says why it could not be checked against its origin.
    Ready {
        folder: PathBuf,
        doubt: Option<String>,
    },
    /// Not to be had yet, for a reason that is no fault.
    Waiting(String),
    Failed(String),
}

/// The trees that have been read under one behaviour, and the editions that have been fetched.
pub(super) struct Store {
    behaviour: Behaviour,
    pub(super) trees: FxHashMap<Arc<Path>, Tree>,
    pub(super) fetches: FxHashMap<Pin, Fetch>,
}

impl Store {
    pub(super) fn new(behaviour: Behaviour) -> Self {
        Self { behaviour, trees: FxHashMap::default(), fetches: FxHashMap::default() }
    }

    pub(super) fn tree(&mut self, files: &dyn Files, root: &Path) -> &mut Tree {
        self.trees.entry(root.into()).or_insert_with(|| Tree::read(files, root, self.behaviour))
    }
}

/// A bound namespace.
#[derive(Clone, Debug)]
pub(crate) struct Source {
    pub(crate) name: SmolStr,
    /// Nothing while it is loading, or if it cannot be had.
    pub(crate) root: Option<Arc<Path>>,
    pub(crate) declaration: SourceEntry,
    pub(crate) declared_in: Arc<Path>,
    /// The namespaces that carried it in, the project's own declaration first.
    pub(crate) via: Vec<SmolStr>,
    /// What each label means inside it. Nothing for a label whose source is refused.
    pub(crate) labels: BTreeMap<SmolStr, Option<SmolStr>>,
    /// Where in the project's own configuration its findings are placed.
    pub(super) carrier: Span,
}

/// A transitive source whose edition was bound already, under another name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Fold {
    pub(crate) label: SmolStr,
    pub(crate) into: SmolStr,
    pub(crate) via: Vec<SmolStr>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Bindings {
    pub(crate) sources: Vec<Source>,
    pub(crate) folds: Vec<Fold>,
    /// For the project's own configuration.
    pub(super) findings: Vec<Finding>,
    /// Each url source met, and the file that declares it.
    pub(super) pins: Vec<(Pin, Arc<Path>)>,
    /// Every folder that the outcome rests on, whether or not it holds a project.
    pub(super) consulted: Vec<Arc<Path>>,
    /// The configuration that the project and each source had once its schema was formed.
    formed: Vec<Arc<Config>>,
    /// Some source is missing, so that more namespaces may exist than are bound.
    pub(crate) is_partial: bool,
    pub(crate) is_loading: bool,
}

impl Bindings {
    pub(crate) fn source(&self, name: &str) -> Option<&Source> {
        self.sources.iter().find(|source| source.name == name)
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &str> + Clone {
        self.sources.iter().map(|source| source.name.as_str())
    }

    /// Takes a configuration for the same as an earlier one, which has the same values.
    pub(super) fn restyle(&mut self, before: &Arc<Config>, now: &Arc<Config>) {
        self.formed
            .iter_mut()
            .filter(|one| Arc::ptr_eq(one, before))
            .for_each(|one| *one = now.clone());
    }

    /// Whether every reference resolves as it did, under the same schemas.
    pub(super) fn resolves_like(&self, other: &Self) -> bool {
        let same = |(a, b): (&Source, &Source)| {
            a.name == b.name && a.root == b.root && a.labels == b.labels
        };
        (self.is_partial, self.is_loading, &self.folds)
            == (other.is_partial, other.is_loading, &other.folds)
            && self.formed.iter().map(Arc::as_ptr).eq(other.formed.iter().map(Arc::as_ptr))
            && self.sources.len() == other.sources.len()
            && self.sources.iter().zip(&other.sources).all(same)
    }
}

impl Source {
    fn direct(config: &Config, declaration: &SourceEntry) -> Self {
        Self {
            name: declaration.namespace.clone(),
            root: None,
            declaration: declaration.clone(),
            declared_in: config.path.clone(),
            via: Vec::new(),
            labels: BTreeMap::new(),
            carrier: declaration.span_of("namespace"),
        }
    }

    /// Moves a finding from one of this source's files to the declaration that carried it in.
    pub(super) fn carry_file(&self, path: &Path, finding: Finding) -> Finding {
        let file = self.root.as_ref().map(|root| slashed(path, root)).unwrap_or_default();
        self.carry(&format!("`{}`, {file}", self.name), path, finding)
    }

    /// Like `carry_file`, with a name for what the finding is in.
    pub(super) fn carry(&self, name: &str, path: &Path, mut finding: Finding) -> Finding {
        finding.message = format!("in {name}: {}", finding.message);
        finding.related.insert(0, (Location::new(path, finding.span), "in the source".to_owned()));
        Finding { span: self.carrier, part: None, fixes: Vec::new(), ..finding }
    }

    /// "declared here", or "via `house` › `platform`".
    pub(crate) fn route(&self) -> String {
        if self.via.is_empty() {
            "declared here".to_owned()
        } else {
            format!("via {}", self.via.join(" › "))
        }
    }
}
