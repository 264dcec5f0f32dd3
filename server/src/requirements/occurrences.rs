//! Where UIDs and namespaces are defined and used.

use std::path::{Path, PathBuf};

use super::graph::{Graph, LOCAL, Member, ScopeId};
use super::item::Mention;
use super::uid::is_namespace;
use super::{Project, Workspace};
use crate::model::{Files, Occurrence, Symbol, SymbolKind};
use crate::syntax::Entry;
use crate::text::{Span, line_at};

impl Graph {
    /// An item is one symbol however many projects borrow it, under whatever names.
    pub(crate) fn symbol(&self, member: &Member) -> Option<Symbol> {
        Some(Symbol::new(
            SymbolKind::Item,
            self.scopes[member.scope].root.as_ref()?,
            member.item.uid.clone(),
        ))
    }

    /// A label belongs to the project that declares it, or that last renamed it.
    fn namespace_symbol(&self, mut scope: ScopeId, label: &str) -> Option<Symbol> {
        for _ in self.scopes.iter() {
            let sources = &self.scopes[scope].config.sources;
            let is_alias = |alias: &Entry| alias.value.as_str() == Some(label);
            if sources
                .iter()
                .any(|source| source.namespace == label || source.aliases.iter().any(is_alias))
            {
                return Some(Symbol::new(
                    SymbolKind::Namespace,
                    self.scopes[scope].root.as_ref()?,
                    label,
                ));
            }
            let passing = sources.iter().filter(|source| source.renamed(label) == label);
            let mut children =
                passing.filter_map(|source| self.scope_of_label(scope, &source.namespace).ok()?);
            scope = children.find(|&child| self.scope_of_label(child, label).is_ok())?;
        }
        None
    }

    fn reference(
        &self,
        scope: ScopeId,
        reference: &str,
        span: Span,
    ) -> impl Iterator<Item = Occurrence> + use<> {
        let item = self.find(scope, reference).and_then(|target| self.symbol(target));
        let label = reference.split_once(':').map(|(label, _)| label);
        let label = label.filter(|label| is_namespace(label) && span.len() == reference.len());
        let namespace = label.and_then(|label| {
            Some(self.namespace_symbol(scope, label)?.used_at(Span::at(span.start(), label.len())))
        });
        item.map(|item| item.used_at(span)).into_iter().chain(namespace)
    }

    fn item_occurrences(&self, member: &Member) -> impl Iterator<Item = Occurrence> {
        let item = &member.item;
        let links = item.links.iter().map(|link| (&link.target, link.target_span));
        let mentions = item.mentions.iter().map(|mention| (&mention.reference, mention.span));
        let uses = links
            .chain(mentions)
            .flat_map(|(reference, span)| self.reference(member.scope, reference, span));
        self.symbol(member).map(|symbol| symbol.defined_at(item.uid_span)).into_iter().chain(uses)
    }

    fn config_occurrences(&self, scope: ScopeId) -> Vec<Occurrence> {
        let mut found = Vec::new();
        for source in &self.scopes[scope].config.sources {
            let define =
                |name: &str, span| Some(self.namespace_symbol(scope, name)?.defined_at(span));
            found.extend(define(&source.namespace, source.span_of("namespace")));
            let child = self.scope_of_label(scope, &source.namespace).ok().flatten();
            for alias in &source.aliases {
                found.extend(define(&alias.value.text(), alias.value.span));
                let renamed = child.and_then(|child| self.namespace_symbol(child, alias.name()));
                found.extend(renamed.map(|symbol| symbol.used_at(alias.key.span)));
            }
        }
        found
    }
}

impl Workspace {
    /// The references in any file, items and configurations included.
    pub(crate) fn occurrences(&self, files: &dyn Files, path: &Path) -> Vec<Occurrence> {
        let text = files.read(path).unwrap_or_default();
        let mentions = Mention::find(&text, Span::new(0, text.len()));
        let Some(mut found) = self.declared_occurrences(path) else {
            return self.mention_occurrences(path, mentions);
        };
        // A comment is read, and never rewritten: its namespace is left out, so no rename finds it.
        let is_in_comment = |mention: &Mention| {
            let line = &text[line_at(&text, mention.span.start()).start()..mention.span.start()];
            (line.starts_with('#') || line.contains(" #"))
                && !found.iter().any(|one| one.span == mention.span)
        };
        let in_comments = self.mention_occurrences(path, mentions.filter(is_in_comment));
        found.extend(in_comments.into_iter().filter(|one| one.symbol.kind == SymbolKind::Item));
        found
    }

    /// Those of an item or a configuration; nothing for any other file.
    fn declared_occurrences(&self, path: &Path) -> Option<Vec<Occurrence>> {
        let (Project { graph, .. }, scope) = self.view_of(path)?;
        match graph.member_at(scope, path) {
            Some(member) => Some(graph.item_occurrences(member).collect()),
            None => {
                (*graph.scopes[scope].config.path == *path).then(|| graph.config_occurrences(scope))
            }
        }
    }

    /// A file outside every project, such as code beside `idd/`, may mention any project's items.
    fn mention_occurrences(
        &self,
        path: &Path,
        mentions: impl Iterator<Item = Mention>,
    ) -> Vec<Occurrence> {
        let own = self.view_of(path);
        let resolve = |Mention { reference, span }| {
            if let Some(project) = self.cited_project(path, span) {
                return Some(project.graph.reference(LOCAL, &reference, span).collect());
            } else if let Some((project, scope)) = own {
                return Some(project.graph.reference(scope, &reference, span).collect());
            }
            let knows = |project: &&Project| project.graph.find(LOCAL, &reference).is_some();
            let mut around = self.graphs_around(path).filter(knows);
            let project = around.next().or_else(|| self.projects().find(knows))?;
            // A namespace that several graphs could mean is left alone when one of them renames it.
            let is_certain = around.next().is_none();
            let found = project.graph.reference(LOCAL, &reference, span);
            Some(found.filter(|one| is_certain || one.symbol.kind == SymbolKind::Item).collect())
        };
        mentions.filter_map::<Vec<_>, _>(resolve).flatten().collect()
    }

    /// The item behind a symbol, as `viewer`'s graph sees it if that holds it.
    pub(crate) fn member_for<'a>(
        &'a self,
        symbol: &Symbol,
        viewer: &Path,
    ) -> Option<(&'a Graph, &'a Member)> {
        let own = self.view_of(viewer).map(|(project, _)| &project.root);
        let (project, scope) = self
            .views_of(&symbol.scope)
            .min_by_key(|(project, scope)| (Some(&project.root) != own, *scope))?;
        Some((&project.graph, project.graph.find(scope, &symbol.name)?))
    }

    pub(crate) fn definitions(&self, symbol: &Symbol) -> Vec<(PathBuf, Occurrence)> {
        let Some((project, scope)) = self.views_of(&symbol.scope).next() else { return Vec::new() };
        let graph = &project.graph;
        if symbol.kind == SymbolKind::Item {
            let defined = |copy: &Member| {
                (copy.item.path.to_path_buf(), symbol.clone().defined_at(copy.item.uid_span))
            };
            let member = graph.find(scope, &symbol.name);
            return member
                .into_iter()
                .flat_map(|one| graph.copies(one.slot))
                .map(defined)
                .collect();
        }
        let mut found = graph.config_occurrences(scope);
        found.retain(|one| one.is_definition && one.symbol == *symbol);
        found.into_iter().map(|one| (graph.scopes[scope].config.path.to_path_buf(), one)).collect()
    }

    /// Every occurrence of a symbol, some more than once.
    pub(crate) fn places(&self, symbol: &Symbol) -> Vec<(PathBuf, Occurrence)> {
        let mut places = Vec::new();
        let mut keep = |path: &Path, found: Vec<Occurrence>| {
            let own = found.into_iter().filter(|one| one.symbol == *symbol);
            places.extend(own.map(|one| (path.to_owned(), one)));
        };
        // This spares resolving the references that cannot be the symbol.
        let may_name = |reference: &str| match symbol.kind {
            SymbolKind::Item => reference.ends_with(&*symbol.name),
            _ => reference.starts_with(&*symbol.name),
        };
        let may_hold = |Member { item, .. }: &&Member| {
            item.uid == symbol.name
                || item.links.iter().any(|link| may_name(&link.target))
                || item.mentions.iter().any(|mention| may_name(&mention.reference))
        };
        for Project { graph, .. } in self.projects() {
            for member in graph.members().filter(may_hold) {
                keep(&member.item.path, graph.item_occurrences(member).collect());
            }
            for (index, scope) in graph.scopes.iter() {
                if scope.root.is_some() {
                    keep(&scope.config.path, graph.config_occurrences(index));
                }
            }
        }
        let texts: Vec<_> = match symbol.kind {
            SymbolKind::Item => self.texts.naming(&symbol.name).collect(),
            _ => self.texts.paths().collect(),
        };
        for path in texts {
            let mentions = self.texts.mentions(path).iter();
            let likely = mentions.filter(|mention| may_name(&mention.reference)).cloned();
            keep(path, self.mention_occurrences(path, likely));
        }
        places
    }
}
