//! From a reference in code to its item, and from an item back to the code that cites it.

use std::path::Path;
use std::sync::Arc;

use super::Codebase;
use crate::requirements::graph::{Graph, LOCAL, Member};
use crate::requirements::{Project, Stamp, Workspace};
use crate::syntax::citation::{Citation, Reference};
use crate::text::Span;

/// What code does for the item that it cites.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Purpose {
    Builds,
    Tests,
    Other,
}

/// Why a reference belongs to no graph.
pub(in crate::requirements) enum NoGraph {
    Unknown,
    Ambiguous,
    Unqualified,
}

/// A reference, with the item that it names.
#[derive(Clone, Copy)]
pub(crate) struct Cited<'a> {
    pub(crate) citation: &'a Citation,
    pub(crate) reference: &'a Reference,
    pub(crate) graph: &'a Graph,
    pub(crate) member: &'a Member,
}

/// A place in code that cites an item.
pub(crate) struct CodeLink<'a> {
    pub(crate) path: &'a Arc<Path>,
    pub(crate) cited: Cited<'a>,
}

pub(in crate::requirements) fn stamp_of(reference: &Reference) -> Option<Stamp<'_>> {
    reference.stamp.as_ref().map(|stamp| Stamp::Digits(&stamp.text))
}

impl Cited<'_> {
    pub(crate) fn purpose(self) -> Purpose {
        match &*self.citation.link_type.text {
            "implements" | "satisfies" => Purpose::Builds,
            "verifies" => Purpose::Tests,
            _ => Purpose::Other,
        }
    }

    /// An item that is half typed has no fingerprint to compare with.
    pub(crate) fn is_stale(self) -> bool {
        let matches = |stamp: &str| self.graph.fingerprint(self.member).starts_with(stamp);
        let stamp = self.reference.stamp.as_ref().filter(|_| !self.member.item.is_broken);
        stamp.is_some_and(|stamp| !matches(&stamp.text))
    }

    pub(super) fn has_known_type(self) -> bool {
        self.graph.config.link_types.contains(&self.citation.link_type.text)
    }

    /// Whether the item counts as built or tested here.
    pub(crate) fn counts(self) -> bool {
        self.has_known_type() && !self.graph.is_dead(self.member) && !self.is_stale()
    }

    /// Whether it has no stamp or a stale one, and its item is fit to be stamped.
    pub(crate) fn needs_stamp(self) -> bool {
        let is_fit = !self.member.item.is_broken && !self.graph.is_dead(self.member);
        is_fit && (self.reference.stamp.is_none() || self.is_stale())
    }

    /// Where `@STAMP` stands or would stand, and what it is for the item's present wording.
    pub(crate) fn fresh_stamp(self) -> (Span, String) {
        let span = Span::new(self.reference.target.span.end(), self.reference.span.end());
        (span, format!("@{}", self.graph.fingerprint(self.member).short()))
    }
}

impl Project {
    /// What code calls the graph, if its name is one that a reference can hold.
    pub(crate) fn code_name(&self) -> Option<&str> {
        let is_allowed = |c: char| c.is_ascii_alphanumeric() || "_.-".contains(c);
        let name = self.graph.config.name()?.as_str();
        name.filter(|name| !name.is_empty() && name.chars().all(is_allowed))
    }
}

impl Workspace {
    /// The innermost codebase that holds a path.
    pub(crate) fn codebase_of(&self, path: &Path) -> Option<&Codebase> {
        path.ancestors().find_map(|folder| self.codebases.get(folder))
    }

    /// Whether citations are read in a file.
    pub(crate) fn is_code(&self, path: &Path) -> bool {
        self.codebase_of(path).is_some_and(|codebase| codebase.holds_code_at(path))
    }

    /// The graphs that a file of code may cite.
    pub(crate) fn graphs_around<'a>(
        &'a self,
        path: &Path,
    ) -> impl Iterator<Item = &'a Project> + Clone + use<'a> {
        let roots = self.codebase_of(path).into_iter().flat_map(|codebase| codebase.graphs.keys());
        roots.filter_map(|root| self.project(root))
    }

    /// Whether any code in a file's codebase uses the notation.
    pub(in crate::requirements) fn has_citations_around(&self, path: &Path) -> bool {
        self.graphs_around(path).any(|project| self.coverage.contains_key(&project.root))
    }

    /// Whether a line counts: it starts as it should, and some graph has its link type.
    pub(super) fn is_citation(&self, path: &Path, citation: &Citation) -> bool {
        let knows = |one: &Project| one.graph.config.link_types.contains(&citation.link_type.text);
        citation.lead.is_valid() && self.graphs_around(path).any(knows)
    }

    /// Each reference that counts in a file, with its line.
    pub(in crate::requirements) fn references<'a>(
        &'a self,
        path: &Path,
    ) -> impl Iterator<Item = (&'a Citation, &'a Reference)> {
        let lines = self.texts.citations(path).iter().filter(|one| self.is_citation(path, one));
        lines.flat_map(|line| line.references.iter().flatten().map(move |one| (line, one)))
    }

    pub(in crate::requirements) fn graph_of(
        &self,
        path: &Path,
        reference: &Reference,
    ) -> Result<&Project, NoGraph> {
        let name = reference.graph.as_ref().map(|name| &*name.text);
        let is_meant = |project: &&Project| name.is_none() || project.code_name() == name;
        let mut meant = self.graphs_around(path).filter(is_meant);
        match (meant.next(), meant.next(), name) {
            (Some(only), None, _) => Ok(only),
            (None, ..) => Err(NoGraph::Unknown),
            (_, _, Some(_)) => Err(NoGraph::Ambiguous),
            (_, _, None) => Err(NoGraph::Unqualified),
        }
    }

    /// The reference of a citation that has its target at `span`.
    pub(crate) fn reference_at(&self, path: &Path, span: Span) -> Option<&Reference> {
        let lines = self.texts.citations(path);
        let line = lines[..lines.partition_point(|one| one.keyword < span)].last()?;
        let reference = line.references.iter().flatten().find(|one| one.target.span == span);
        reference.filter(|_| self.is_citation(path, line))
    }

    pub(in crate::requirements) fn is_in_citation(&self, path: &Path, span: Span) -> bool {
        self.reference_at(path, span).is_some()
    }

    /// The graph that a citation names for the target at `span`.
    pub(crate) fn cited_project(&self, path: &Path, span: Span) -> Option<&Project> {
        self.graph_of(path, self.reference_at(path, span)?).ok()
    }

    /// The items that a file of code cites.
    pub(crate) fn cited_in<'a>(&'a self, path: &Path) -> impl Iterator<Item = Cited<'a>> {
        self.references(path).filter_map(|(citation, reference)| {
            let graph = &self.graph_of(path, reference).ok()?.graph;
            let member = graph.find(LOCAL, &reference.target.text)?;
            Some(Cited { citation, reference, graph, member })
        })
    }

    /// The code that cites an item, through any graph that holds it, by file and line.
    pub(crate) fn code_links(&self, graph: &Graph, member: &Member) -> Vec<CodeLink<'_>> {
        let (uid, home) = (&member.item.uid, &graph.scopes[member.scope].root);
        let is_meant = |cited: &Cited<'_>| {
            cited.member.item.uid == *uid && cited.graph.scopes[cited.member.scope].root == *home
        };
        let files = self.texts.naming(uid);
        files
            .flat_map(|path| {
                self.cited_in(path).filter(is_meant).map(move |cited| CodeLink { path, cited })
            })
            .collect()
    }

    /// Every citation that names an item, by file and line.
    pub(crate) fn all_code_links(&self) -> impl Iterator<Item = CodeLink<'_>> {
        let files = self.texts.citing.iter();
        files.flat_map(|path| self.cited_in(path).map(move |cited| CodeLink { path, cited }))
    }
}
