//! The tree of bound namespaces.

use anyhow::Result;
use serde_json::{Value, json};
use smol_str::SmolStr;

use crate::cli::output::{self, BOLD, DIM};
use crate::requirements::Source;
use crate::requirements::graph::Graph;
use crate::text::escape::one_line;
use crate::text::{counted, credentials};

pub(super) fn print(graph: &Graph, format: output::Format) -> Result<()> {
    if format == output::Format::Json {
        return output::print_json(&describe(graph));
    }
    let mut lines = Vec::new();
    add_lines(graph, &[], &mut lines);
    output::print(&if lines.is_empty() {
        "This project has no sources.\n".to_owned()
    } else {
        output::tree(&lines)
    })
}

/// Each source with its scope.
fn sources(graph: &Graph) -> impl Iterator<Item = (&Source, usize)> {
    graph.bindings.sources.iter().zip(1..)
}

fn add_lines(graph: &Graph, via: &[SmolStr], lines: &mut Vec<(usize, String)>) {
    let depth = via.len() + 1;
    for (source, scope) in sources(graph).filter(|(source, _)| source.via == via) {
        let state = match source.root {
            Some(_) => format!(
                "{}, edition {}",
                counted(graph.scopes[scope].item_count(), "item"),
                graph.edition(scope).short()
            ),
            None => "unavailable".to_owned(),
        };
        let label = &source.declaration.namespace;
        let alias =
            if *label == source.name { String::new() } else { format!(" (alias of {label})") };
        lines.push((
            depth,
            format!(
                "{BOLD}{}{BOLD:#}{alias}  {}  {DIM}{state}{DIM:#}",
                source.name,
                one_line(&source.declaration.location())
            ),
        ));
        add_lines(graph, &[via, std::slice::from_ref(&source.name)].concat(), lines);
    }
    let folds = graph.bindings.folds.iter().filter(|fold| fold.via == via);
    lines.extend(folds.map(|fold| {
        (depth, format!("{}  {DIM}folded into {}, the same edition{DIM:#}", fold.label, fold.into))
    }));
}

fn describe(graph: &Graph) -> Value {
    let names =
        |names: &[SmolStr]| names.iter().map(|name| Value::from(&**name)).collect::<Value>();
    let bound = sources(graph).map(|(source, scope)| {
        let (declaration, pin) = (&source.declaration, source.declaration.pin());
        json!({
            "namespace": *source.name,
            "declared_as": *declaration.namespace,
            "via": names(&source.via),
            "url": pin.map(|pin| pin.shown_url()),
            "ref": pin.map(|pin| &*pin.revision),
            "path": declaration.table.get("path").and_then(|path| path.as_str()).map(credentials::removed),
            "subdir": declaration.subdir.as_deref(),
            "folder": source.root.as_ref().map(|root| root.to_string_lossy()),
            "edition": source.root.as_ref().map(|_| graph.edition(scope).to_string()),
            "items": graph.scopes[scope].item_count(),
        })
    });
    let folded = graph
        .bindings
        .folds
        .iter()
        .map(|fold| json!({"label": *fold.label, "into": *fold.into, "via": names(&fold.via)}));
    json!({"sources": bound.collect::<Value>(), "folded": folded.collect::<Value>()})
}
