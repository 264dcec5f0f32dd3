//! What the editor plugins draw: the sources and registers, a register's items, a trace, a search.
//!
//! `items` and `trace` answer with null if their arguments name nothing, which clients rely on.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::{Value, json};
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::TextDocumentPositionParams;

use crate::app::views::{self, CodePlace, ItemView, NodeKind, ProjectView, TraceLimit};
use crate::lsp::convert::request_failed;
use crate::lsp::protocol::{Citation, Item, Overview, Place, Project, Source, Trace, TraceNode};
use crate::lsp::protocol::{FoundItem, ItemId, LinkEnd, Outline, OutlineRequest, SearchResult};
use crate::lsp::session::Session;
use crate::model::Location;
use crate::text::shortened;

/// More links than this in one direction make a picture that nobody can read.
const TRACE_LIMIT: TraceLimit = TraceLimit::Steps(40);

const LONGEST_TITLE: usize = 200;
const LONGEST_TEXT: usize = 600;
const MOST_FOUND: usize = 200;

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
    let Some((path, offset)) = cursor(session, arguments) else { return Ok(Value::Null) };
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

/// The argument is a position in a document.
pub(super) fn item_at(session: &mut Session, arguments: &[Value]) -> Result<Value> {
    let position = TextDocumentPositionParams::deserialize(arguments.first().unwrap_or_default())
        .map_err(|error| Error::invalid_params(error.to_string()))?;
    let found = (session.converter().cursor(&position))
        .and_then(|(path, offset)| views::item_at(&session.world, &path, offset));
    let (root, uid) = found.ok_or_else(|| {
        request_failed("Open an item, or put the cursor on the UID of one that is loaded.")
    })?;
    Ok(json!(ItemId { root: root.to_owned(), uid }))
}

pub(super) fn outline(session: &mut Session, arguments: &[Value]) -> Result<Value> {
    let OutlineRequest { focus, filter, branches } =
        OutlineRequest::deserialize(arguments.first().unwrap_or_default())
            .map_err(|error| Error::invalid_params(error.to_string()))?;
    let outline = views::outline(&session.world, &focus.root, &focus.uid, &filter, &branches)?;
    let convert = |end| link_end(session, end);
    Ok(json!(Outline {
        focus: convert(outline.focus),
        ancestors: outline.ancestors,
        branches: outline.branches.into_iter().map(|branch| branch.map(convert)).collect(),
        code: outline.code.iter().map(|code| citation(session, code)).collect(),
        refusals: outline.refusals,
    }))
}

/// The argument is a string of words.
pub(super) fn search(session: &mut Session, arguments: &[Value]) -> Result<Value> {
    let words = arguments.first().and_then(Value::as_str);
    let words = words.ok_or_else(|| Error::invalid_params("expected the words to search for"))?;
    let result = views::search_workspace(&session.world, words, MOST_FOUND);
    let convert = |views::FoundItem { item: mut view, is_dead, excerpt }| {
        view.text = shortened(&view.text, LONGEST_TEXT);
        FoundItem { item: item(session, view), is_dead, excerpt }
    };
    Ok(json!(SearchResult {
        items: result.items.into_iter().map(convert).collect(),
        is_truncated: result.is_truncated,
        failed_sources: result.failed_sources,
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

fn cursor(session: &Session, arguments: &[Value]) -> Option<(PathBuf, usize)> {
    let position = TextDocumentPositionParams::deserialize(arguments.first()?).ok()?;
    session.converter().cursor(&position)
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

fn link_end(session: &Session, end: views::LinkEnd) -> LinkEnd {
    let views::LinkEnd { kind, mut item, is_dead, onward } = end;
    item.title = shortened(&item.title, LONGEST_TITLE);
    item.text = shortened(&item.text, LONGEST_TEXT);
    let location = (kind == NodeKind::Item).then(|| Location::new(&item.path, item.uid_span));
    LinkEnd { kind, item, is_dead, onward, place: location.map(|it| place(session, &it)) }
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
