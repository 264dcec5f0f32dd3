//! Outlines, the search for symbols, and colouring, all from occurrences.

use std::path::Path;

use super::requirements::{item_symbols, prepare_hierarchy};
use crate::model::{Location, Occurrence, SymbolKind};
use crate::syntax::directive;
use crate::text::escape::one_line;
use crate::text::{Span, shortened};
use crate::world::World;

const MOST_SYMBOLS: usize = 200;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct SymbolInfo {
    pub(crate) name: String,
    pub(crate) kind: SymbolKind,
    pub(crate) detail: String,
    pub(crate) location: Location,
}

impl From<super::Node> for SymbolInfo {
    fn from(node: super::Node) -> Self {
        let name = format!("{} {}", node.label, node.caption).trim().to_owned();
        Self { name, kind: SymbolKind::Item, detail: node.detail, location: node.location }
    }
}

fn symbol_info(path: &Path, Occurrence { span, symbol, .. }: Occurrence) -> SymbolInfo {
    SymbolInfo {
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

pub(crate) fn document_symbols(world: &World, path: &Path) -> Vec<SymbolInfo> {
    if let Some(outline) = super::idd::outline(world, path) {
        return outline;
    }
    let describe = |found: Occurrence| match found.symbol.kind {
        SymbolKind::Item => {
            prepare_hierarchy(world, path, found.span.start()).map(SymbolInfo::from)
        }
        SymbolKind::Duty => {
            let detail = if found.is_definition { "declared" } else { "carried" }.to_owned();
            Some(SymbolInfo { detail, ..symbol_info(path, found) })
        }
        _ => Some(symbol_info(path, found)),
    };
    // A role's fragment declares nothing, and is outlined by what it carries.
    let is_outlined =
        |found: &Occurrence| is_listed(found) || found.symbol.kind == SymbolKind::Duty;
    world.occurrences(path).into_iter().filter(is_outlined).filter_map(describe).collect()
}

/// A name that equals the query comes first, then the items as they rank, then other names.
pub(crate) fn workspace_symbols(world: &World, query: &str) -> Vec<SymbolInfo> {
    let lowered = query.to_lowercase();
    let others = world.symbols().into_iter().filter(|(_, found)| {
        is_listed(found) && found.symbol.name.to_lowercase().contains(&lowered)
    });
    let mut symbols: Vec<SymbolInfo> =
        item_symbols(world, query, MOST_SYMBOLS).into_iter().map(SymbolInfo::from).collect();
    for symbol in &mut symbols {
        symbol.name = naming_query(&symbol.name, query);
    }
    symbols.extend(others.take(MOST_SYMBOLS).map(|(path, found)| symbol_info(&path, found)));
    symbols.sort_by_key(|symbol| symbol.name != query);
    symbols
}

/// Clients filter symbols again by name, and would drop an item that was found by its text. So a
/// name that lacks the query is given it, within the 128 characters that VS Code reads.
fn naming_query(name: &str, query: &str) -> String {
    let query = one_line(query);
    if name.to_lowercase().contains(&query.to_lowercase()) {
        return name.to_owned();
    }
    let room = 120_usize.saturating_sub(query.chars().count()).max(40);
    format!("{} · “{query}”", shortened(name, room))
}

pub(crate) struct Token {
    pub(crate) span: Span,
    pub(crate) kind: TokenKind,
    pub(crate) is_definition: bool,
}

#[derive(Clone, Copy)]
pub(crate) enum TokenKind {
    Keyword,
    Name(SymbolKind),
}

/// What to colour in a file, in order and without overlaps.
pub(crate) fn tokens(world: &World, path: &Path) -> Vec<Token> {
    let mut tokens = Vec::new();
    for Occurrence { span, symbol, is_definition } in world.occurrences(path) {
        if symbol.kind != SymbolKind::File {
            tokens.push(Token { span, kind: TokenKind::Name(symbol.kind), is_definition });
        }
    }
    for span in
        directive_keywords(world, path).into_iter().chain(super::flow::keywords(world, path))
    {
        tokens.push(Token { span, kind: TokenKind::Keyword, is_definition: false });
    }
    tokens.sort_by_key(|token| token.span);
    let mut previous_end = 0;
    for token in &mut tokens {
        token.span = Span::new(token.span.start().max(previous_end), token.span.end());
        previous_end = token.span.end();
    }
    tokens.retain(|token| !token.span.is_empty());
    tokens
}

/// Each `tl:name` in a published document.
fn directive_keywords(world: &World, path: &Path) -> Vec<Span> {
    let project = world.requirements().project_of(path);
    if !project.is_some_and(|project| project.documents.by_path.contains_key(path)) {
        return Vec::new();
    }
    let regions = directive::scan(&world.text(path)).regions;
    regions.iter().map(|it| Span::new(it.kind.start() - "tl:".len(), it.kind.end())).collect()
}
