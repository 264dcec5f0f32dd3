//! Completion inside a filter.

use std::collections::BTreeSet;

use super::{Cursor, item_types, values};
use crate::model::{Completion, CompletionKind, Completions};
use crate::requirements::graph::{Graph, LOCAL};
use crate::requirements::item::TOOL_ATTRIBUTES;
use crate::syntax::filter::FIELDS;

/// `filter` is its text up to the cursor.
pub(super) fn complete(graph: &Graph, cursor: Cursor<'_>, filter: &str) -> Option<Completions> {
    let word = cursor.word();
    let lead = filter.strip_suffix(word)?;
    if lead.matches(['\'', '"']).count() % 2 == 1 {
        return cursor.offer(word, literals(graph, lead));
    }
    let names: Vec<&str> = match lead.strip_suffix('.') {
        Some(receiver) if receiver.ends_with("links") => vec!["incoming", "outgoing", "to"],
        Some(receiver) if receiver.ends_with("attrs") => vec!["get", "keys", "values", "items"],
        Some(_) => vec!["startswith", "endswith", "lower", "upper", "strip"],
        None => FIELDS
            .iter()
            .map(|(name, _)| *name)
            .chain(["and", "or", "not", "in", "true", "false", "none"])
            .collect(),
    };
    cursor.offer(word, names.into_iter().map(|name| Completion::new(CompletionKind::Key, name)))
}

/// What fits in a string, going by the last name before it.
fn literals(graph: &Graph, lead: &str) -> Vec<Completion> {
    let config = &graph.config;
    let attributes = || config.types.iter().flat_map(|kind| &kind.attributes);
    let pieces: Vec<&str> = lead.split(['\'', '"']).collect();
    let mut names = pieces.iter().enumerate().step_by(2).rev().flat_map(|(index, code)| {
        code.rsplit(|c| !super::is_word(c))
            .filter(|name| !matches!(*name, "" | "in" | "not"))
            .map(move |name| (index, name))
    });
    match names.next() {
        Some((_, "type")) => values(item_types(graph, None)),
        Some((_, "status")) => values(config.statuses.iter()),
        Some((_, "register")) => {
            values(graph.scopes[LOCAL].registers.iter().map(|register| register.prefix.as_str()))
        }
        Some((_, "incoming" | "outgoing")) => values(config.link_types.iter()),
        Some((index, "get" | "attrs")) if index + 2 == pieces.len() => values(
            attributes()
                .map(|attribute| attribute.name.as_str())
                .chain(TOOL_ATTRIBUTES)
                .collect::<BTreeSet<_>>(),
        ),
        Some((index, "get" | "attrs")) => {
            let named = attributes().filter(|attribute| attribute.name == pieces[index + 1]);
            values(
                named
                    .flat_map(|attribute| &attribute.choices)
                    .filter_map(|choice| choice.as_str())
                    .collect::<BTreeSet<_>>(),
            )
        }
        _ => Vec::new(),
    }
}
