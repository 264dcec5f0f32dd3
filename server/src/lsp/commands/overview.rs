//! What the editor plugins draw: the sources and registers, a register's items, and a trace.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::{Value, json};
use tower_lsp::lsp_types::TextDocumentPositionParams;

use crate::ide;
use crate::lsp::convert::Converter;
use crate::lsp::session::Session;
use crate::requirements::graph::{Graph, LOCAL, Member};
use crate::requirements::trace::Direction;
use crate::requirements::{Fetch, Project};
use crate::text::{Span, shortened};

/// More than this many nodes each way make a picture that nobody can read.
const MOST_STEPS: usize = 40;

/// Adds the `uri` and `line` of a place to an object.
fn placed(session: &Session, mut object: Value, path: &Path, span: Span) -> Value {
    object["uri"] = json!(session.documents.uri(path));
    object["line"] = Converter::new(session).range(path, span).start.line.into();
    object
}

fn describe(session: &Session, graph: &Graph, member: &Member) -> Value {
    let item = &member.item;
    let object = json!({
        "uid": *graph.label(member),
        "title": shortened(&item.prose("title"), 200),
        "type": *item.kind,
        "status": *item.status,
        "isBorrowed": member.scope != LOCAL,
    });
    placed(session, object, &item.path, item.uid_span)
}

/// A link's target that names no item.
fn describe_missing(target: &str) -> Value {
    json!({
        "uid": target,
        "title": "",
        "type": "",
        "status": "",
        "isBorrowed": false,
        "uri": null,
        "line": 0,
    })
}

pub(super) fn overview(session: &Session) -> Value {
    let projects: Vec<_> = session
        .world
        .requirements()
        .projects()
        .map(|project| describe_project(session, project))
        .collect();
    json!({"cache": session.world.settings().cache.to_string_lossy(), "projects": projects})
}

/// Whether the file at a URI is one that the plugins open read-only.
pub(super) fn is_borrowed(session: &Session, arguments: &[Value]) -> Option<Value> {
    let path = session.documents.path(&arguments.first()?.as_str()?.parse().ok()?)?;
    Some(session.world.is_borrowed(&path).into())
}

fn describe_project(session: &Session, Project { root, choice, graph, .. }: &Project) -> Value {
    let sources = graph.bindings.sources.iter().zip(&graph.scopes[1..]).map(|(source, scope)| {
        let pin = source.declaration.pin();
        let state = match (&source.root, pin.map(|pin| session.world.requirements().fetch(pin))) {
            (Some(_), _) => "ready",
            (None, Some(None | Some(Fetch::Waiting(_)))) => "loading",
            (None, _) => "failed",
        };
        let object = json!({
            "name": *source.name,
            "location": source.declaration.location(),
            "ref": pin.map(|pin| &*pin.revision),
            "via": source.via.iter().map(|name| &**name).collect::<Vec<_>>(),
            "state": state,
            "items": scope.item_count(),
        });
        placed(session, object, &source.declared_in, source.declaration.span_of("namespace"))
    });
    let name = graph.config.name().map(|name| name.text());
    json!({
        "root": root.to_string_lossy(),
        "config": session.documents.uri(&graph.config.path),
        "name": name.unwrap_or_else(|| root.file_name().unwrap_or_default().to_string_lossy()),
        "behaviour": choice.behaviour().name(),
        "behaviourNote": choice.to_string(),
        "sources": sources.collect::<Vec<_>>(),
        "registers": describe_registers(graph),
    })
}

fn describe_registers(graph: &Graph) -> Vec<Value> {
    let mut counts = BTreeMap::<_, usize>::new();
    for member in graph.members() {
        *counts.entry((member.scope, &member.register.prefix)).or_default() += 1;
    }
    let mut described = Vec::new();
    for (index, scope) in graph.scopes.iter().enumerate() {
        described.extend(scope.registers.iter().map(|register| {
            json!({
                "prefix": *register.prefix,
                "title": register.title(),
                "source": graph.source(index).map(|source| &*source.name),
                "items": counts.get(&(index, &register.prefix)).unwrap_or(&0),
            })
        }));
    }
    described
}

/// The arguments are a project's root, a prefix, and a source's name or null.
pub(super) fn items(session: &Session, arguments: &[Value]) -> Option<Value> {
    let text = |index: usize| arguments.get(index).and_then(Value::as_str);
    let (graph, prefix) =
        (&session.world.requirements().project(Path::new(text(0)?))?.graph, text(1)?);
    let scope = text(2).map_or(Some(LOCAL), |name| graph.scope_named(name))?;
    let mut members: Vec<_> = graph
        .members()
        .filter(|member| member.scope == scope && member.register.prefix == prefix)
        .collect();
    members.sort_by_key(|member| (member.item.uid.len(), &member.item.uid));
    Some(members.into_iter().map(|member| describe(session, graph, member)).collect())
}

/// The argument is a position in a document.
pub(super) fn trace(session: &Session, arguments: &[Value]) -> Option<Value> {
    let at: TextDocumentPositionParams = serde_json::from_value(arguments.first()?.clone()).ok()?;
    let (path, offset) = Converter::new(session).cursor(&at)?;
    let (graph, focus) = ide::traced_item(&session.world, &path, offset)?;
    let leveled = |mut node: Value, level: isize| {
        node["level"] = level.into();
        node
    };
    let (mut nodes, mut edges, mut is_truncated) =
        (vec![leveled(describe(session, graph, focus), 0)], Vec::new(), false);
    for (direction, sign) in [(Direction::Outgoing, -1), (Direction::Incoming, 1)] {
        // The nearest levels are kept whole, at the cost of the far ones.
        let fits =
            |depth: &usize| graph.trace(focus, direction, Some(*depth)).nth(MOST_STEPS).is_none();
        let deepest = (1..=MOST_STEPS).take_while(fits).last().unwrap_or(1);
        is_truncated |= graph.trace(focus, direction, None).nth(MOST_STEPS).is_some();
        for step in graph.trace(focus, direction, Some(deepest)).take(MOST_STEPS) {
            let (from, to) = (graph.label(step.edge.from), graph.target_label(step.edge));
            let node = match step.reached {
                Some(member) => describe(session, graph, member),
                None => describe_missing(&to),
            };
            if !nodes.iter().any(|known| known["uid"] == node["uid"]) {
                nodes.push(leveled(node, sign * step.depth as isize));
            }
            let edge = json!({"from": *from, "to": *to, "type": *step.edge.link.kind});
            edges.extend((!edges.contains(&edge)).then_some(edge));
        }
    }
    Some(json!({
        "focus": *graph.label(focus),
        "isTruncated": is_truncated,
        "nodes": nodes,
        "edges": edges,
    }))
}
