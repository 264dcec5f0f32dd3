//! Requests about the name under the cursor.

use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::*;

use crate::ide;
use crate::load::earlier_versions;
use crate::lsp::convert::{Converter, markdown};
use crate::lsp::engine::Engine;
use crate::lsp::session::Session;

/// On a suspect link, the hover also says what changed, which git is asked off the engine's thread.
pub(in crate::lsp) async fn hover(engine: &Engine, params: HoverParams) -> Result<Option<Hover>> {
    let found = engine.ask(move |session| {
        let mut converter = Converter::new(session);
        let (path, offset) = converter.cursor(&params.text_document_position_params)?;
        let (hover, suspect) = (
            ide::hover(&session.world, &path, offset),
            ide::suspect_link(&session.world, &path, offset),
        );
        let span =
            hover.as_ref().map(|hover| hover.span).or(suspect.as_ref().map(|link| link.span))?;
        let suspect = suspect.map(|link| (link, session.world.settings().clone()));
        Some((converter.range(&path, span), hover.map(|hover| hover.markdown), suspect))
    });
    let Some((range, about, suspect)) = found.await? else { return Ok(None) };
    let mut parts = Vec::from_iter(about);
    if let Some((link, settings)) = suspect {
        let explain =
            move || link.explain(earlier_versions(&settings, &link.target.path, link.pin.as_ref()));
        parts.extend(tokio::task::spawn_blocking(explain).await);
    }
    Ok(Some(Hover {
        range: Some(range),
        contents: HoverContents::Markup(markdown(parts.join("\n\n---\n\n"))),
    }))
}

pub(in crate::lsp) fn definition(
    session: &Session,
    params: GotoDefinitionParams,
) -> Option<GotoDefinitionResponse> {
    let mut converter = Converter::new(session);
    let (path, offset) = converter.cursor(&params.text_document_position_params)?;
    let (origin, targets) = ide::definition(&session.world, &path, offset)?;
    let origin_selection_range = Some(converter.range(&path, origin));
    let targets = targets.iter().filter_map(|target| converter.location(target));
    let able = session
        .peer
        .capabilities
        .text_document
        .as_ref()
        .and_then(|able| able.definition?.link_support);
    if able != Some(true) {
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
    let mut converter = Converter::new(session);
    let (path, offset) = converter.cursor(&params.text_document_position)?;
    let places = ide::references(&session.world, &path, offset, params.context.include_declaration);
    Some(places.iter().filter_map(|place| converter.location(place)).collect())
}

pub(in crate::lsp) fn highlights(
    session: &Session,
    params: DocumentHighlightParams,
) -> Option<Vec<DocumentHighlight>> {
    let mut converter = Converter::new(session);
    let (path, offset) = converter.cursor(&params.text_document_position_params)?;
    let convert = |one: crate::model::Occurrence| DocumentHighlight {
        range: converter.range(&path, one.span),
        kind: Some(if one.is_definition {
            DocumentHighlightKind::WRITE
        } else {
            DocumentHighlightKind::READ
        }),
    };
    Some(ide::highlights(&session.world, &path, offset).into_iter().map(convert).collect())
}
