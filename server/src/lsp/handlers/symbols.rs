//! Symbols, the call hierarchy and semantic tokens.

use tower_lsp::lsp_types::*;

use crate::app::views::Direction;
use crate::ide::{self, TokenKind};
use crate::lsp::convert::Converter;
use crate::lsp::features::Kinds;
use crate::lsp::session::Session;
use crate::model::SymbolKind as Kind;

fn symbol_kind(kind: Kind, known: Kinds) -> SymbolKind {
    match kind {
        Kind::Namespace => SymbolKind::NAMESPACE,
        Kind::Item | Kind::Bead => known.choose(SymbolKind::OBJECT, SymbolKind::CLASS),
        Kind::Duty => known.choose(SymbolKind::EVENT, SymbolKind::FUNCTION),
        Kind::Step => SymbolKind::FUNCTION,
        Kind::Variable => SymbolKind::VARIABLE,
        Kind::Section => known.choose(SymbolKind::KEY, SymbolKind::PROPERTY),
        _ => known.choose(SymbolKind::ENUM_MEMBER, SymbolKind::CONSTANT),
    }
}

/// The token's position in `TOKEN_TYPES`.
fn token_type(kind: TokenKind) -> u32 {
    match kind {
        TokenKind::Keyword => 0,
        TokenKind::Name(Kind::Namespace) => 1,
        TokenKind::Name(Kind::Item | Kind::Bead) => 2,
        TokenKind::Name(Kind::Duty) => 3,
        TokenKind::Name(_) => 4,
    }
}

#[expect(deprecated, reason = "the protocol's type still has that field")]
fn information(
    converter: &mut Converter<'_>,
    symbol: ide::SymbolInfo,
    known: Kinds,
) -> Option<SymbolInformation> {
    Some(SymbolInformation {
        location: converter.location(&symbol.location)?,
        name: symbol.name,
        kind: symbol_kind(symbol.kind, known),
        container_name: Some(symbol.detail).filter(|detail| !detail.is_empty()),
        tags: None,
        deprecated: None,
    })
}

pub(in crate::lsp) fn document_symbols(
    session: &Session,
    params: DocumentSymbolParams,
) -> Option<DocumentSymbolResponse> {
    let mut converter = session.converter();
    let path = session.documents.path(&params.text_document.uri)?;
    let symbols = ide::document_symbols(&session.world, &path).into_iter();
    let known = session.peer.features.document_symbol_kinds;
    Some(DocumentSymbolResponse::Flat(
        symbols.filter_map(|symbol| information(&mut converter, symbol, known)).collect(),
    ))
}

pub(in crate::lsp) fn workspace_symbols(
    session: &Session,
    params: WorkspaceSymbolParams,
) -> Option<Vec<SymbolInformation>> {
    let mut converter = session.converter();
    let known = session.peer.features.workspace_symbol_kinds;
    Some(
        ide::workspace_symbols(&session.world, &params.query)
            .into_iter()
            .filter_map(|symbol| information(&mut converter, symbol, known))
            .collect(),
    )
}

fn hierarchy_item(converter: &mut Converter<'_>, node: ide::Node) -> Option<CallHierarchyItem> {
    let Location { uri, range } = converter.location(&node.location)?;
    let ide::SymbolInfo { name, detail, kind, .. } = node.into();
    Some(CallHierarchyItem {
        name,
        kind: symbol_kind(kind, converter.features.document_symbol_kinds),
        tags: None,
        detail: Some(detail),
        uri,
        range,
        selection_range: range,
        data: None,
    })
}

pub(in crate::lsp) fn prepare_hierarchy(
    session: &Session,
    params: CallHierarchyPrepareParams,
) -> Option<Vec<CallHierarchyItem>> {
    let mut converter = session.converter();
    let (path, offset) = converter.cursor(&params.text_document_position_params)?;
    let node = ide::prepare_hierarchy(&session.world, &path, offset)?;
    Some(vec![hierarchy_item(&mut converter, node)?])
}

/// The items at the far end, each with the ranges of the links, which lie in the file that links.
fn calls(
    session: &Session,
    item: &CallHierarchyItem,
    direction: Direction,
) -> Option<Vec<(CallHierarchyItem, Vec<Range>)>> {
    let mut converter = session.converter();
    let path = session.documents.path(&item.uri)?;
    let convert = |(node, links): (ide::Node, Vec<_>)| {
        let linking = if direction == Direction::Incoming { &node.location.path } else { &path };
        let ranges = links.into_iter().map(|span| converter.range(linking, span)).collect();
        Some((hierarchy_item(&mut converter, node)?, ranges))
    };
    Some(ide::calls(&session.world, &path, direction).into_iter().filter_map(convert).collect())
}

pub(in crate::lsp) fn incoming_calls(
    session: &Session,
    params: CallHierarchyIncomingCallsParams,
) -> Option<Vec<CallHierarchyIncomingCall>> {
    let calls = calls(session, &params.item, Direction::Incoming)?.into_iter();
    Some(calls.map(|(from, from_ranges)| CallHierarchyIncomingCall { from, from_ranges }).collect())
}

pub(in crate::lsp) fn outgoing_calls(
    session: &Session,
    params: CallHierarchyOutgoingCallsParams,
) -> Option<Vec<CallHierarchyOutgoingCall>> {
    let calls = calls(session, &params.item, Direction::Outgoing)?.into_iter();
    Some(calls.map(|(to, from_ranges)| CallHierarchyOutgoingCall { to, from_ranges }).collect())
}

pub(in crate::lsp) fn semantic_tokens(
    session: &Session,
    params: SemanticTokensParams,
) -> Option<SemanticTokensResult> {
    let mut converter = session.converter();
    let path = session.documents.path(&params.text_document.uri)?;
    let mut data = Vec::new();
    let mut previous = Position::default();
    for token in ide::tokens(&session.world, &path) {
        let Range { start, end } = converter.range(&path, token.span);
        let token_type = token_type(token.kind);
        if start.line != end.line || session.peer.features.unknown_tokens[token_type as usize] {
            continue;
        }
        let previous_column = if start.line == previous.line { previous.character } else { 0 };
        data.push(SemanticToken {
            delta_line: start.line - previous.line,
            delta_start: start.character - previous_column,
            length: end.character - start.character,
            token_type,
            token_modifiers_bitset: token.is_definition.into(),
        });
        previous = start;
    }
    Some(SemanticTokens { result_id: None, data }.into())
}
