//! The commands of agent flows. `docs/flows.md` describes their arguments and results.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::MessageType;
use url::Url;

use crate::app::flow::{self, ArtifactId};
use crate::load::Disk;
use crate::lsp::documents::file_uri;
use crate::lsp::session::Session;

pub(super) fn composition(session: &mut Session, arguments: &[Value]) -> Result<Value> {
    let mut compositions = Vec::new();
    for id in artifacts(session, arguments)? {
        let composition = flow::preview(&session.world, &id)?;
        let mut value = json!(composition);
        value["labelled"] = composition.labelled().into();
        compositions.push(value);
    }
    Ok(with_uris(session, compositions.into()))
}

pub(super) fn preview(session: &mut Session, arguments: &[Value]) -> Result<Value> {
    let Some(id) = artifacts(session, arguments)?.into_iter().next() else {
        return Err(Error::invalid_params("this file is no part of an artifact"));
    };
    let text = flow::preview(&session.world, &id)?.labelled();
    let written = session.previews.open_artifact(&id, text);
    show(session, "composition", written)
}

pub(super) fn show_difference(session: &mut Session, arguments: &[Value]) -> Result<Value> {
    let [file] = arguments else { return Err(Error::invalid_params("expected a generated file")) };
    let difference = flow::difference(&session.world, &path(session, file)?)?;
    let written = session.previews.open_text("hand-edit.diff", &difference);
    show(session, "difference", written)
}

/// Asks the client to show a temporary file, and returns its URI.
fn show(session: &Session, what: &str, written: io::Result<PathBuf>) -> Result<Value> {
    let path = written.map_err(|error| Error {
        message: format!("the preview cannot be written: {error}").into(),
        ..Error::internal_error()
    })?;
    let uri = file_uri(&path).ok_or_else(Error::internal_error)?;
    if session.peer.features.show_document {
        session.peer.show_document(uri.clone());
    } else {
        session.peer.show(MessageType::INFO, format!("The {what} is in {}", path.display()));
    }
    Ok(json!(uri))
}

pub(super) fn duties(session: &mut Session, arguments: &[Value]) -> Result<Value> {
    let describe = |root: PathBuf| match flow::duties(&session.world, &root) {
        Ok(report) => {
            let mut value = json!(report);
            value["text"] = report.to_string().into();
            value
        }
        Err(error) => json!({"root": root, "error": error.to_string(), "text": error.to_string()}),
    };
    Ok(with_uris(session, roots(session, arguments)?.into_iter().map(describe).collect()))
}

pub(super) fn write_artifacts(session: &mut Session, arguments: &[Value]) -> Result<Value> {
    let mut reports = Vec::new();
    for root in roots(session, arguments)? {
        if let Some(warning) = flow::write_warning(&session.world, &root)? {
            session.peer.show(MessageType::WARNING, format!("Warning: {warning}"));
        }
        let report = flow::write_artifacts(&mut session.world, &root)?;
        let level = if report.errors.is_empty() { MessageType::INFO } else { MessageType::WARNING };
        let lines = [&[report.summary()], &report.errors[..], &report.notes[..]].concat();
        session.peer.show(level, lines.join("\n"));
        reports.push(report);
    }
    Ok(json!(reports))
}

/// The URIs of the files whose unsaved edits `write_artifacts` would leave out.
pub(super) fn unsaved_inputs(session: &mut Session, arguments: &[Value]) -> Result<Value> {
    let mut paths = BTreeSet::new();
    for root in roots(session, arguments)? {
        paths.extend(flow::unsaved_inputs(&session.world, &root)?);
    }
    Ok(paths.iter().filter_map(|path| session.documents.uri(path)).map(String::from).collect())
}

/// Reads an argument that is a file URI or an absolute path.
fn path(session: &Session, argument: &Value) -> Result<PathBuf> {
    let found = argument.as_str().and_then(|text| match Path::new(text) {
        path if path.is_absolute() => Some(Disk::identify(path)),
        _ => session.documents.path(&Url::parse(text).ok()?),
    });
    found
        .ok_or_else(|| Error::invalid_params(format!("{argument} is no file URI or absolute path")))
}

fn root(session: &Session, argument: &Value) -> Result<PathBuf> {
    flow::root_holding(&session.world, &path(session, argument)?)
        .ok_or_else(|| Error::invalid_params(format!("no flow holds {argument}")))
}

/// The flow that holds the first argument, or every flow if there is no argument.
fn roots(session: &Session, arguments: &[Value]) -> Result<Vec<PathBuf>> {
    match arguments.first() {
        Some(argument) => Ok(vec![root(session, argument)?]),
        None => Ok(flow::roots(&session.world)),
    }
}

fn artifacts(session: &Session, arguments: &[Value]) -> Result<Vec<ArtifactId>> {
    match arguments {
        [file] => Ok(flow::artifacts_of(&session.world, &path(session, file)?)),
        [folder, Value::String(label)] => {
            Ok(vec![ArtifactId { root: root(session, folder)?, label: label.clone() }])
        }
        _ => {
            Err(Error::invalid_params("expected a file, or a flow's root and an artifact's label"))
        }
    }
}

/// Puts a `uri` beside each `path`, at any depth.
fn with_uris(session: &Session, mut value: Value) -> Value {
    let mut pending = vec![&mut value];
    while let Some(value) = pending.pop() {
        let path = value.get("path").and_then(Value::as_str).map(Path::new);
        if let Some(uri) = path.and_then(|path| session.documents.uri(path)) {
            value["uri"] = json!(uri);
        }
        match value {
            Value::Array(items) => pending.extend(items),
            Value::Object(fields) => pending.extend(fields.values_mut()),
            _ => {}
        }
    }
    value
}
