//! Completion in `throughline.toml`: tables, keys, and values from the project's own vocabularies.

use super::toml_place::{Place, Slot};
use super::{Cursor, booleans, filter, is_word, item_types, values};
use crate::model::{Completion, CompletionKind, Completions};
use crate::requirements::codes::throughline_names;
use crate::requirements::config::{AttributeKind, FILTER_LANGUAGES, SEVERITIES, known_keys};
use crate::requirements::graph::Graph;
use crate::syntax::toml;
use crate::text::{Span, line_at};

pub(super) fn complete(graph: &Graph, cursor: Cursor<'_>) -> Option<Completions> {
    let place = Place::after(cursor.above());
    let path = &place.path[..];
    match place.slot {
        Slot::Nothing => None,
        Slot::Header { is_array } => {
            let names = if is_array {
                array_tables(path).iter().map(key).collect()
            } else {
                keys(graph, path)
            };
            header(cursor, names)
        }
        Slot::Key if path.is_empty() && is_alone_on_line(cursor) => {
            cursor.offer(cursor.word(), keys(graph, path).into_iter().map(with_brackets).collect())
        }
        Slot::Key => Some(place.scalar(cursor)?.offer(keys(graph, path))),
        Slot::Text(typed) if path.ends_with(&["filter"]) => {
            let (quote, mut found) =
                (place.quote(cursor)?, filter::complete(graph, cursor, typed)?);
            let escaped =
                |item: Completion| Some(item.clone().inserting(quote.escape(item.text())?));
            found.items = found.items.into_iter().filter_map(escaped).collect();
            Some(found)
        }
        Slot::Value if is_flag(path) => Some(place.scalar(cursor)?.offer(booleans())),
        Slot::Value | Slot::Text(_) => Some(place.scalar(cursor)?.offer(choices(graph, path))),
    }
}

/// A name in a table's header takes the place only of its own start.
fn header(cursor: Cursor<'_>, mut names: Vec<Completion>) -> Option<Completions> {
    let (typed, after) = (cursor.word(), cursor.below().trim_start_matches(is_word));
    let rest = &cursor.below()[..cursor.below().len() - after.len()];
    let is_followed = after.starts_with('.');
    names.retain(|name| name.label.ends_with(rest) && !(is_followed && name.label.contains('.')));
    let write = |name: Completion| {
        let is_bare = name.label.chars().all(|c| c.is_ascii() && is_word(c) || c == '.');
        let text = if is_bare { name.label.clone() } else { toml::quoted(&name.label) };
        name.inserting(text)
    };
    (!after.starts_with(['[', '"', '\''])).then(|| Completions {
        span: Span::new(cursor.offset - typed.len(), cursor.text.len() - after.len()),
        is_rest_optional: false,
        items: Completion::matching(typed, names).into_iter().map(write).collect(),
    })
}

fn is_alone_on_line(cursor: Cursor<'_>) -> bool {
    line_at(cursor.text, cursor.offset).of(cursor.text).trim() == cursor.word()
}

fn with_brackets(table: Completion) -> Completion {
    let name = table.label.as_str();
    let is_array = array_tables(&[]).contains(&name);
    let text = if is_array { format!("[[{name}]]") } else { format!("[{name}]") };
    table.inserting(text)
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

fn keys(graph: &Graph, table: &[&str]) -> Vec<Completion> {
    let config = &graph.config;
    match table {
        ["rules"] => throughline_names(config.behaviour).map(key).collect(),
        ["transitions"] => config.statuses.iter().map(key).collect(),
        ["link_rules"] => config.link_types.iter().map(key).collect(),
        ["types"] | ["ratify", "requires"] => item_types(graph, None).iter().map(key).collect(),
        _ => known_keys(table, config.behaviour).map(key).collect(),
    }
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
