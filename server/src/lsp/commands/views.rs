//! What the editor plugins draw: the sources and registers, a register's items, and a trace.
//!
//! These answer with null if their arguments name nothing, since a view may be out of date.

use std::path::Path;

use serde::Deserialize;
use serde_json::{Value, json};
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::TextDocumentPositionParams;

use crate::app::views::{self, CodePlace, ItemView, ProjectView, TraceLimit};
use crate::lsp::protocol::{Citation, Item, Overview, Place, Project, Source, Trace, TraceNode};
use crate::lsp::session::Session;
use crate::model::Location;
use crate::text::shortened;

/// More links than this in one direction make a picture that nobody can read.
const TRACE_LIMIT: TraceLimit = TraceLimit::Steps(40);

const LONGEST_TITLE: usize = 200;

pub(super) fn overview(session: &mut Session, _: &[Value]) -> Result<Value> {
    let projects = views::overview(&session.world).into_iter();
    Ok(json!(Overview {
        cache: session.world.settings().cache.to_string_lossy().into_owned(),
        projects: projects.map(|view| project(session, view)).collect(),
    }))
}

/// The arguments are a project's root, a prefix, and a source's name or null.
pub(super) fn items(session: &mut Session, arguments: &[Value]) -> Result<Value> {
    let text = |index: usize| arguments.get(index).and_then(Value::as_str);
    let (Some(root), Some(prefix)) = (text(0), text(1)) else { return Ok(Value::Null) };
    let Some(found) = views::register_items(&session.world, Path::new(root), prefix, text(2))
    else {
        return Ok(Value::Null);
    };
    Ok(found.into_iter().map(|view| json!(item(session, view))).collect())
}

/// The argument is a position in a document.
pub(super) fn trace(session: &mut Session, arguments: &[Value]) -> Result<Value> {
    let position =
        arguments.first().and_then(|it| TextDocumentPositionParams::deserialize(it).ok());
    let cursor = position.and_then(|position| session.converter().cursor(&position));
    let Some((path, offset)) = cursor else { return Ok(Value::Null) };
    let Some(trace) = views::trace_at(&session.world, &path, offset, TRACE_LIMIT) else {
        return Ok(Value::Null);
    };
    Ok(json!(Trace {
        focus: trace.focus.uid.clone(),
        is_truncated: trace.is_truncated,
        nodes: trace.nodes().into_iter().map(|node| trace_node(session, node)).collect(),
        edges: trace.links(),
        code: trace.code.iter().map(|code| citation(session, code)).collect(),
        refusals: trace.refusals,
    }))
}

/// Whether the file at a URI is one that the plugins open read-only.
pub(super) fn is_borrowed(session: &mut Session, arguments: &[Value]) -> Result<Value> {
    let uri = arguments.first().and_then(|uri| uri.as_str()?.parse().ok());
    let path = uri.and_then(|uri| session.documents.path(&uri));
    Ok(path.map(|path| session.world.is_borrowed(&path)).into())
}

/// Whether the file at a URI lies in a source, so that its edits bear on this server's findings.
pub(super) fn is_in_source(session: &mut Session, arguments: &[Value]) -> Result<Value> {
    let uri = arguments.first().and_then(|uri| uri.as_str()?.parse().ok());
    let path = uri.and_then(|uri| session.documents.path(&uri));
    Ok(path.map(|path| views::is_in_source(&session.world, &path)).into())
}

fn project(session: &Session, mut project: ProjectView) -> Project {
    let sources = std::mem::take(&mut project.sources).into_iter();
    let sources =
        sources.map(|source| Source { declared_at: place(session, &source.declared_at), source });
    Project { config: uri(session, &project.config), sources: sources.collect(), project }
}

fn item(session: &Session, mut item: ItemView) -> Item {
    item.title = shortened(&item.title, LONGEST_TITLE);
    let location = Location::new(&item.path, item.uid_span);
    Item { is_borrowed: item.source.is_some(), place: place(session, &location), item }
}

fn trace_node(session: &Session, node: views::TraceNode) -> TraceNode {
    let views::TraceNode { uid, kind, level, item: view } = node;
    let Some(view) = view else {
        let item = ItemView { uid, ..ItemView::default() };
        return TraceNode { kind, item, is_borrowed: false, uri: None, line: 0, level };
    };
    let Item { item, is_borrowed, place } = item(session, ItemView::clone(&view));
    TraceNode { kind, item, is_borrowed, uri: Some(place.uri), line: place.line, level }
}

fn citation(session: &Session, code: &CodePlace) -> Citation {
    Citation { label: code.to_string(), place: place(session, &code.location) }
}

pub(super) fn place(session: &Session, Location { path, span }: &Location) -> Place {
    Place { uri: uri(session, path), line: session.converter().range(path, *span).start.line }
}

fn uri(session: &Session, path: &Path) -> String {
    session.documents.uri(path).map(String::from).unwrap_or_default()
}
