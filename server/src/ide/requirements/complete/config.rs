//! Completion in `throughline.toml`: tables, keys, and values from the project's own vocabularies.

use super::toml_place::{Place, Slot};
use super::{BOOLEANS, Cursor, filter, item_types, values};
use crate::model::{Completion, CompletionKind, Completions};
use crate::requirements::codes::throughline_names;
use crate::requirements::config::{AttributeKind, FILTER_LANGUAGES, SEVERITIES, known_keys};
use crate::requirements::graph::Graph;
use crate::syntax::toml;

pub(super) fn complete(graph: &Graph, cursor: Cursor<'_>) -> Option<Completions> {
    let (Place { path, slot, .. }, word) = (Place::after(cursor.above()), cursor.word());
    match slot {
        Slot::Nothing => None,
        Slot::Header { is_array: true } => cursor.offer(word, array_tables(&path).iter().map(key)),
        Slot::Header { is_array: false } => cursor.offer(word, keys(graph, &path).iter().map(key)),
        Slot::Key => cursor.offer(word, entries(graph, &path, cursor)),
        Slot::Text(typed) if path.ends_with(&["filter"]) => filter::complete(graph, cursor, typed),
        Slot::Text(typed) if typed.contains(['\r', '\n']) => None,
        Slot::Text(typed) => cursor.offer(typed, choices(graph, &path)),
        Slot::Value if is_flag(&path) => cursor.offer(word, values(BOOLEANS)),
        Slot::Value => {
            let quoted = |choice: Completion| {
                let text = toml::quoted(&choice.label);
                choice.inserting(text)
            };
            cursor.offer(word, choices(graph, &path).into_iter().map(quoted))
        }
    }
}

fn key(name: impl AsRef<str>) -> Completion {
    Completion::new(CompletionKind::Key, name.as_ref())
}

fn array_tables(parent: &[&str]) -> &'static [&'static str] {
    match parent {
        [] => &["sources", "rules.coverage"],
        ["rules"] => &["coverage"],
        _ => &[],
    }
}

fn keys(graph: &Graph, table: &[&str]) -> Vec<String> {
    let config = &graph.config;
    match table {
        ["rules"] => throughline_names(config.behaviour).map(str::to_owned).collect(),
        ["transitions"] => config.statuses.iter().map(str::to_owned).collect(),
        ["link_rules"] => config.link_types.iter().map(str::to_owned).collect(),
        ["types"] | ["ratify", "requires"] => item_types(graph, None).into_iter().collect(),
        _ => known_keys(table, config.behaviour).map(str::to_owned).collect(),
    }
}

/// Each key brings its `=`, or at the top of the file its brackets, unless the line has them.
fn entries(graph: &Graph, table: &[&str], cursor: Cursor<'_>) -> Vec<Completion> {
    let is_assigned = cursor.after_word().trim_start_matches([' ', '\t']).starts_with(['=', '.']);
    let entry = |name: String| match table {
        _ if is_assigned => key(name),
        [] if array_tables(table).contains(&&*name) => key(&name).inserting(format!("[[{name}]]")),
        [] => key(&name).inserting(format!("[{name}]")),
        _ => key(&name).inserting(format!("{name} = ")),
    };
    keys(graph, table).into_iter().map(entry).collect()
}

fn is_flag(key: &[&str]) -> bool {
    matches!(
        key,
        ["types", .., "normative" | "required" | "list" | "file"]
            | ["sources", "schema"]
            | ["ratify", "moves_status"]
    )
}

fn choices(graph: &Graph, key: &[&str]) -> Vec<Completion> {
    let config = &graph.config;
    match key {
        ["rules", "coverage", "needs"] => {
            let along = |way| config.link_types.iter().map(move |kind| format!("{way}:{kind}"));
            values(along("incoming").chain(along("outgoing")))
        }
        ["rules", _] | ["rules", "coverage", "severity"] => values(SEVERITIES),
        ["seam", "report_on_borrowed"] => values(throughline_names(config.behaviour)),
        ["transitions", _] | ["status", "roles", _] => values(config.statuses.iter()),
        ["link_rules", _, "from" | "to"] | ["grounding", "root_types" | "delivery_roots"] => {
            values(item_types(graph, None))
        }
        ["grounding", "ground_link_types" | "suspect_link_types"] | ["ratify", "signed_links"] => {
            values(config.link_types.iter())
        }
        ["ratify", "requires", _, "roles"] => values(config.signing_roles.iter()),
        ["types", _, "attrs", _, "type"] => values(AttributeKind::names()),
        ["project", "filter_language"] => values(FILTER_LANGUAGES),
        _ => Vec::new(),
    }
}
