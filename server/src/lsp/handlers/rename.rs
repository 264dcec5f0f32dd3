//! Rename, which may have to ask the person first.

use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::*;

use crate::ide;
use crate::lsp::convert::request_failed;
use crate::lsp::engine::Engine;
use crate::lsp::session::Session;

const CONFIRM: &str = "Rename anyway";
const NOT_FOLLOWED: &str = "flowline does not follow this document. Save it, and open it again.";

pub(in crate::lsp) fn prepare_rename(
    session: &Session,
    at: TextDocumentPositionParams,
) -> Result<Option<PrepareRenameResponse>> {
    let mut converter = session.converter();
    let (path, offset) = converter.cursor(&at).ok_or_else(|| request_failed(NOT_FOLLOWED))?;
    let name = ide::prepare_rename(&session.world, &path, offset).map_err(request_failed)?;
    Ok(Some(PrepareRenameResponse::Range(converter.range(&path, name.span))))
}

pub(in crate::lsp) async fn rename(
    engine: &Engine<Session>,
    params: RenameParams,
) -> Result<Option<WorkspaceEdit>> {
    let planned = engine.ask(move |session| -> Result<_> {
        let mut converter = session.converter();
        let (path, offset) = converter
            .cursor(&params.text_document_position)
            .ok_or_else(|| request_failed(NOT_FOLLOWED))?;
        let renaming =
            ide::rename(&session.world, &path, offset, &params.new_name).map_err(request_failed)?;
        let edit = converter.workspace_edit(&renaming.changes).map_err(request_failed)?;
        Ok((Some(edit), renaming.warning, session.peer.clone()))
    });
    let (edit, warning, peer) = planned.await??;
    let Some(message) = warning else { return Ok(edit) };
    if !peer.features.questions {
        peer.show(MessageType::WARNING, message);
        return Ok(edit);
    }
    let choice =
        |title: &str| MessageActionItem { title: title.to_owned(), properties: Default::default() };
    let actions = Some(vec![choice(CONFIRM), choice("Cancel")]);
    let answer = peer.request::<request::ShowMessageRequest>(ShowMessageRequestParams {
        typ: MessageType::WARNING,
        message: message.clone(),
        actions,
    });
    let is_confirmed = answer.await.flatten().is_some_and(|chosen| chosen.title == CONFIRM);
    if is_confirmed {
        Ok(edit)
    } else {
        Err(request_failed(format!("Nothing was renamed. {message}")))
    }
}
