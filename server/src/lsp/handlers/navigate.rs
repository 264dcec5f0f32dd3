//! Requests about the name under the cursor.

use tower_lsp::lsp_types::*;

use crate::ide;
use crate::lsp::convert::{Converter, markdown};
use crate::lsp::session::Session;

pub(in crate::lsp) fn hover(session: &Session, params: HoverParams) -> Option<Hover> {
    let mut converter = Converter::new(session);
    let (path, offset) = converter.cursor(&params.text_document_position_params)?;
    let hover = ide::hover(&session.world, &path, offset)?;
    Some(Hover {
        range: Some(converter.range(&path, hover.span)),
        contents: HoverContents::Markup(markdown(hover.markdown)),
    })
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
