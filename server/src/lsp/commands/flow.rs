//! The commands of agent flows. `docs/flows.md` describes their arguments and results.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::{MessageType, Url};

use crate::flow::{Artifact, Project};
use crate::ide::flow::{self, Composition};
use crate::load::{self, Disk};
use crate::lsp::session::Session;

pub(super) fn composition(session: &Session, arguments: &[Value]) -> Result<Value> {
    let describe = |(project, artifact)| {
        let composition = Composition::new(project, artifact);
        let mut value = json!(composition);
        value["labelled"] = composition.labelled().into();
        value
    };
    Ok(with_uris(session, artifacts(session, arguments)?.into_iter().map(describe).collect()))
}

pub(super) fn preview(session: &mut Session, arguments: &[Value]) -> Result<Value> {
    let found = artifacts(session, arguments)?;
    let (project, artifact) = found
        .first()
        .ok_or_else(|| Error::invalid_params("this file is no part of an artifact"))?;
    let (root, label) = (project.root.clone(), artifact.label.clone());
    let path = session.previews.open(&session.world, root, label).map_err(|error| Error {
        message: format!("the preview cannot be written: {error}").into(),
        ..Error::internal_error()
    })?;
    let uri = Url::from_file_path(&path).map_err(|()| Error::internal_error())?;
    if session.can_show_documents() {
        session.show_document(uri.clone());
    } else {
        session.peer.show(MessageType::INFO, format!("The composition is in {}", path.display()));
    }
    Ok(json!(uri))
}

pub(super) fn duties(session: &Session, arguments: &[Value]) -> Result<Value> {
    let describe = |project: &Project| match project.duty_report() {
        Ok(report) => {
            let mut value = json!(report);
            value["text"] = report.to_string().into();
            value
        }
        Err(why) => json!({"root": &*project.root, "error": why, "text": why}),
    };
    Ok(with_uris(session, projects(session, arguments)?.into_iter().map(describe).collect()))
}

/// Goes by the saved files, as beadloom will when it checks the result.
pub(super) fn write_artifacts(session: &mut Session, arguments: &[Value]) -> Result<Value> {
    let (world, mut outcomes, mut touched) = (&session.world, Vec::new(), Vec::new());
    for live in projects(session, arguments)? {
        let preferences = world.context().preferences(&live.root);
        let saved = Project::load(&Disk::default(), world.settings(), preferences, &live.root);
        let mut outcome = load::write_artifacts(&saved);
        let config = live.config_path();
        let unsaved = live.fragments.keys().chain([&config]).filter(|path| world.is_edited(path));
        let note =
            |path: &PathBuf| format!("unsaved edits in {} were left out", live.relative(path));
        outcome.notes.extend(unsaved.map(note));
        let level =
            if outcome.errors.is_empty() { MessageType::INFO } else { MessageType::WARNING };
        let lines = [vec![outcome.summary()], outcome.errors.clone(), outcome.notes.clone()];
        session.peer.show(level, lines.concat().join("\n"));
        touched.extend(outcome.written.iter().map(|name| live.root.join(name)));
        outcomes.push(json!(outcome));
    }
    touched.into_iter().for_each(|path| session.world.touch(path));
    Ok(outcomes.into())
}

/// An argument that is a file URI or an absolute path.
fn path(session: &Session, argument: &Value) -> Result<PathBuf> {
    let found = argument.as_str().and_then(|text| match Path::new(text) {
        path if path.is_absolute() => Some(Disk::identify(path)),
        _ => session.documents.path(&Url::parse(text).ok()?),
    });
    found
        .ok_or_else(|| Error::invalid_params(format!("{argument} is no file URI or absolute path")))
}

/// The flow that holds the first argument, or every flow if there is none.
fn projects<'a>(session: &'a Session, arguments: &[Value]) -> Result<Vec<&'a Project>> {
    let Some(argument) = arguments.first() else { return Ok(session.world.flows().collect()) };
    let path = path(session, argument)?;
    let project = session.world.flows().find(|project| path.starts_with(&project.root));
    let project =
        project.ok_or_else(|| Error::invalid_params(format!("no flow holds {argument}")))?;
    Ok(vec![project])
}

fn artifacts<'a>(
    session: &'a Session,
    arguments: &[Value],
) -> Result<Vec<(&'a Project, &'a Artifact)>> {
    match arguments {
        [file] => Ok(flow::artifacts_of(&session.world, &path(session, file)?)),
        [_, Value::String(label)] => {
            let project = projects(session, arguments)?[0];
            let unknown = || Error::invalid_params(format!("this flow has no artifact `{label}`"));
            Ok(vec![(project, project.artifact(label).ok_or_else(unknown)?)])
        }
        _ => {
            Err(Error::invalid_params("expected a file, or a flow's root and an artifact's label"))
        }
    }
}

/// Puts a `uri`, in the client's own spelling, beside each `path`.
fn with_uris(session: &Session, mut value: Value) -> Value {
    let mut waiting = vec![&mut value];
    while let Some(value) = waiting.pop() {
        let path = value.get("path").and_then(Value::as_str).map(Path::new);
        if let Some(uri) = path.and_then(|path| session.documents.uri(path)) {
            value["uri"] = json!(uri);
        }
        match value {
            Value::Array(items) => waiting.extend(items),
            Value::Object(fields) => waiting.extend(fields.values_mut()),
            _ => {}
        }
    }
    value
}
