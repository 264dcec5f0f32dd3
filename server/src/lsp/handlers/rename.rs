//! Rename, which may have to ask the person first.

use tower_lsp::jsonrpc::{Error, ErrorCode, Result};
use tower_lsp::lsp_types::*;

use crate::ide;
use crate::lsp::convert::Converter;
use crate::lsp::engine::Engine;
use crate::lsp::session::Session;

const REQUEST_FAILED: i64 = -32803;

fn refusal(why: impl Into<String>) -> Error {
    Error { code: ErrorCode::ServerError(REQUEST_FAILED), message: why.into().into(), data: None }
}

pub(in crate::lsp) fn prepare_rename(
    session: &Session,
    at: TextDocumentPositionParams,
) -> Result<Option<PrepareRenameResponse>> {
    let mut converter = Converter::new(session);
    let Some((path, offset)) = converter.cursor(&at) else { return Ok(None) };
    let name = ide::prepare_rename(&session.world, &path, offset).map_err(refusal)?;
    Ok(Some(PrepareRenameResponse::Range(converter.range(&path, name.span))))
}

pub(in crate::lsp) async fn rename(
    engine: &Engine,
    params: RenameParams,
) -> Result<Option<WorkspaceEdit>> {
    let planned = engine.ask(move |session| {
        let mut converter = Converter::new(session);
        let (path, offset) = converter
            .cursor(&params.text_document_position)
            .ok_or_else(|| refusal("This is not a file."))?;
        let renaming =
            ide::rename(&session.world, &path, offset, &params.new_name).map_err(refusal)?;
        Ok((converter.workspace_edit(&renaming.changes), renaming.warning, session.peer.clone()))
    });
    let (edit, warning, peer) = planned.await??;
    let Some(message) = warning else { return Ok(edit) };
    if peer.capabilities.window.as_ref().is_none_or(|window| window.show_message.is_none()) {
        peer.show(MessageType::WARNING, message);
        return Ok(edit);
    }
    let choice =
        |title: &str| MessageActionItem { title: title.to_owned(), properties: Default::default() };
    let actions = Some(vec![choice("Rename anyway"), choice("Cancel")]);
    let answer = peer.request::<request::ShowMessageRequest>(ShowMessageRequestParams {
        typ: MessageType::WARNING,
        message,
        actions,
    });
    Ok(answer.await.flatten().filter(|chosen| chosen.title == "Rename anyway").and(edit))
}
