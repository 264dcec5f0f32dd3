//! Requests about the name under the cursor.

use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::*;

use crate::lsp::convert::markdown;
use crate::lsp::engine::Engine;
use crate::lsp::session::Session;
use crate::model::Occurrence;
use crate::{app, ide};

pub(in crate::lsp) async fn hover(
    engine: &Engine<Session>,
    params: HoverParams,
) -> Result<Option<Hover>> {
    let found = engine.ask(move |session| {
        let mut converter = session.converter();
        let (path, offset) = converter.cursor(&params.text_document_position_params)?;
        let hover = app::hover::prepare(&session.world, &path, offset)?;
        Some((converter.range(&path, hover.span), hover, session.peer.features))
    });
    let Some((range, hover, features)) = found.await? else { return Ok(None) };
    let needs_git = hover.needs_git();
    let render = move || match features.markdown_hovers {
        true => markdown(hover.markdown()),
        false => MarkupContent { kind: MarkupKind::PlainText, value: hover.plain_text() },
    };
    let content = if needs_git {
        tokio::task::spawn_blocking(render).await.map_err(|_| Error::internal_error())?
    } else {
        render()
    };
    Ok(Some(Hover { range: Some(range), contents: HoverContents::Markup(content) }))
}

pub(in crate::lsp) fn definition(
    session: &Session,
    params: GotoDefinitionParams,
) -> Option<GotoDefinitionResponse> {
    let mut converter = session.converter();
    let (path, offset) = converter.cursor(&params.text_document_position_params)?;
    let (origin, targets) = ide::definition(&session.world, &path, offset)?;
    let origin_selection_range = Some(converter.range(&path, origin));
    let targets = targets.iter().filter_map(|target| converter.location(target));
    if !session.peer.features.definition_links {
        return Some(GotoDefinitionResponse::Array(targets.collect()));
    }
    let link = |Location { uri, range }| LocationLink {
        origin_selection_range,
        target_uri: uri,
        target_range: range,
        target_selection_range: range,
    };
    Some(GotoDefinitionResponse::Link(targets.map(link).collect()))
}

pub(in crate::lsp) fn references(
    session: &Session,
    params: ReferenceParams,
) -> Option<Vec<Location>> {
    let mut converter = session.converter();
    let (path, offset) = converter.cursor(&params.text_document_position)?;
    let places = ide::references(&session.world, &path, offset, params.context.include_declaration);
    Some(places.iter().filter_map(|place| converter.location(place)).collect())
}

pub(in crate::lsp) fn highlights(
    session: &Session,
    params: DocumentHighlightParams,
) -> Option<Vec<DocumentHighlight>> {
    let mut converter = session.converter();
    let (path, offset) = converter.cursor(&params.text_document_position_params)?;
    let convert = |occurrence: Occurrence| DocumentHighlight {
        range: converter.range(&path, occurrence.span),
        kind: Some(if occurrence.is_definition {
            DocumentHighlightKind::WRITE
        } else {
            DocumentHighlightKind::READ
        }),
    };
    Some(ide::highlights(&session.world, &path, offset).into_iter().map(convert).collect())
}
