//! The commands behind code actions, for what a client cannot do with an edit alone.

use serde::Deserialize;
use serde_json::Value;
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::{ApplyWorkspaceEditParams, MessageType, WorkspaceEdit, request};
use url::Url;

use crate::app;
use crate::lsp::convert::request_failed;
use crate::lsp::session::Session;

pub(in crate::lsp) const APPLY_EDIT: &str = "flowline.applyEdit";
pub(in crate::lsp) const CREATE_FILE: &str = "flowline.createFile";
pub(in crate::lsp) const SHOW_CREATED: &str = "flowline.showCreated";

/// Sends the workspace edit in the argument back to a client whose actions can only be commands.
pub(super) fn apply_edit(session: &mut Session, arguments: &[Value]) -> Result<Value> {
    let edit = arguments.first().and_then(|edit| WorkspaceEdit::deserialize(edit).ok());
    let edit = edit.ok_or_else(|| Error::invalid_params("expected a workspace edit"))?;
    if !session.peer.features.apply_edit {
        return Err(request_failed(
            "Your editor takes no edits from a server. `flowline check --fix` makes the safe fixes.",
        ));
    }
    let params = ApplyWorkspaceEditParams { label: None, edit };
    let answer = session.peer.request::<request::ApplyWorkspaceEdit>(params);
    let peer = session.peer.clone();
    session.peer.spawn(async move {
        let why = match answer.await {
            Some(answer) if answer.applied => return,
            answer => answer.and_then(|answer| answer.failure_reason),
        };
        let why = why.as_deref().unwrap_or("it gave no reason");
        peer.show(MessageType::WARNING, format!("Your editor did not apply the fix: {why}."));
    });
    Ok(Value::Null)
}

/// Writes a new file for a client that cannot create one. The arguments are its URI and its text.
pub(super) fn create_file(session: &mut Session, arguments: &[Value]) -> Result<Value> {
    let path = session.documents.path(&first_uri(arguments)?);
    let Some((path, text)) = path.zip(arguments.get(1).and_then(Value::as_str)) else {
        return Err(Error::invalid_params("expected a file URI and a text"));
    };
    app::create_file(&path, text)?;
    session.world.touch(path);
    show_created(session, arguments)
}

/// Opens the file at a URI. The plugins take this command over, and save the file as well.
pub(super) fn show_created(session: &mut Session, arguments: &[Value]) -> Result<Value> {
    let uri = first_uri(arguments)?;
    if session.peer.features.show_document {
        session.peer.show_document(uri);
    } else if let Some(path) = session.documents.path(&uri) {
        session.peer.show(MessageType::INFO, format!("Created {}", path.display()));
    }
    Ok(Value::Null)
}

fn first_uri(arguments: &[Value]) -> Result<Url> {
    let uri = arguments.first().and_then(|uri| Url::deserialize(uri).ok());
    uri.ok_or_else(|| Error::invalid_params("expected a file URI"))
}
