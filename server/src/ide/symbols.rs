//! Outlines, the search for symbols, and colouring, all from occurrences.

use std::path::Path;

use super::requirements::{item_symbols, prepare_hierarchy};
use crate::model::{Location, Occurrence, SymbolKind};
use crate::syntax::directive;
use crate::text::Span;
use crate::world::World;

const MOST_SYMBOLS: usize = 200;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Named {
    pub(crate) name: String,
    pub(crate) kind: SymbolKind,
    pub(crate) detail: String,
    pub(crate) location: Location,
}

impl From<super::Node> for Named {
    fn from(node: super::Node) -> Self {
        let name = format!("{} {}", node.label, node.caption).trim().to_owned();
        Self { name, kind: SymbolKind::Item, detail: node.detail, location: node.location }
    }
}

fn named(path: &Path, Occurrence { span, symbol, .. }: Occurrence) -> Named {
    Named {
        name: symbol.name.into(),
        kind: symbol.kind,
        detail: String::new(),
        location: Location::new(path, span),
    }
}

fn is_listed(occurrence: &Occurrence) -> bool {
    occurrence.is_definition
        && occurrence.symbol.kind != SymbolKind::File
        && !occurrence.symbol.name.trim().is_empty()
}

pub(crate) fn document_symbols(world: &World, path: &Path) -> Vec<Named> {
    let describe = |one: Occurrence| match one.symbol.kind {
        SymbolKind::Item => prepare_hierarchy(world, path, one.span.start()).map(Named::from),
        SymbolKind::Duty => {
            let detail = if one.is_definition { "declared" } else { "carried" }.to_owned();
            Some(Named { detail, ..named(path, one) })
        }
        _ => Some(named(path, one)),
    };
    // A role's fragment declares nothing, and is outlined by what it carries.
    let is_outlined = |one: &Occurrence| is_listed(one) || one.symbol.kind == SymbolKind::Duty;
    world.occurrences(path).into_iter().filter(is_outlined).filter_map(describe).collect()
}

/// A name that equals the query comes first, then the items as they rank, then other names.
pub(crate) fn workspace_symbols(world: &World, query: &str) -> Vec<Named> {
    let lowered = query.to_lowercase();
    let others = world
        .symbols()
        .into_iter()
        .filter(|(_, one)| is_listed(one) && one.symbol.name.to_lowercase().contains(&lowered));
    let mut found: Vec<Named> =
        item_symbols(world, query, MOST_SYMBOLS).into_iter().map(Named::from).collect();
    found.extend(others.take(MOST_SYMBOLS).map(|(path, one)| named(&path, one)));
    found.sort_by_key(|one| one.name != query);
    found
}

/// Spans that do not overlap, in order, each with the kind of name; none for a keyword.
pub(crate) fn tokens(world: &World, path: &Path) -> Vec<(Span, Option<SymbolKind>, bool)> {
    let names =
        world.occurrences(path).into_iter().filter(|one| one.symbol.kind != SymbolKind::File);
    let mut all: Vec<_> =
        names.map(|one| (one.span, Some(one.symbol.kind), one.is_definition)).collect();
    if world
        .requirements()
        .project_of(path)
        .is_some_and(|project| project.documents.by_path.contains_key(path))
    {
        let regions = directive::scan(&world.text(path)).regions;
        all.extend(regions.iter().map(|region| {
            (Span::new(region.kind.start() - "tl:".len(), region.kind.end()), None, false)
        }));
    }
    all.extend(super::flow::keywords(world, path).into_iter().map(|span| (span, None, false)));
    all.sort_by_key(|(span, ..)| *span);
    let mut covered = 0;
    let trim = |(span, kind, is_definition): (Span, _, _)| {
        let rest = Span::new(span.start().max(covered), span.end());
        covered = rest.end();
        (!rest.is_empty()).then_some((rest, kind, is_definition))
    };
    all.into_iter().filter_map(trim).collect()
}
