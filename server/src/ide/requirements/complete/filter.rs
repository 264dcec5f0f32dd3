//! Completion inside a filter.

use std::collections::BTreeSet;

use super::{Cursor, item_types, values};
use crate::model::{Completion, CompletionKind, Completions};
use crate::requirements::graph::{Graph, LOCAL};
use crate::requirements::item::TOOL_ATTRIBUTES;
use crate::syntax::filter::{Dialect, FUNCTIONS, KEYWORDS, fields};

/// `filter` is its text up to the cursor.
pub(super) fn complete(graph: &Graph, cursor: Cursor<'_>, filter: &str) -> Option<Completions> {
    let word = cursor.word();
    let lead = filter.strip_suffix(word)?;
    let is_in_string = lead.matches(['\'', '"']).count() % 2 == 1;
    if graph.config.dialect != Dialect::Gql {
        return cursor
            .offer(word, if is_in_string { literals(graph, lead) } else { python(graph, lead) });
    }
    cursor.offer(word, if is_in_string { gql_literals(graph, lead) } else { gql(graph, lead) })
}

fn keys<'a>(names: impl IntoIterator<Item = &'a str>) -> impl Iterator<Item = Completion> {
    names.into_iter().map(|name| Completion::new(CompletionKind::Key, name))
}

fn described_fields(graph: &Graph) -> impl Iterator<Item = Completion> {
    let all = fields(graph.config.dialect);
    all.map(|field| Completion::new(CompletionKind::Key, field.name).with_detail(field.about))
}

fn python(graph: &Graph, lead: &str) -> Vec<Completion> {
    let Some(receiver) = lead.strip_suffix('.') else {
        let words = keys(["and", "or", "not", "in", "true", "false", "none"]);
        return described_fields(graph).chain(words).collect();
    };
    let methods: &[&str] = if receiver.ends_with("links") {
        &["incoming", "outgoing", "to"]
    } else if receiver.ends_with("attrs") {
        &["get", "keys", "values", "items"]
    } else {
        &["startswith", "endswith", "lower", "upper", "strip"]
    };
    keys(methods.iter().copied()).collect()
}

fn gql(graph: &Graph, lead: &str) -> Vec<Completion> {
    // GQL has no way to write a name with a hyphen.
    let attributes = || keys(attribute_names(graph).into_iter().filter(|name| !name.contains('-')));
    match lead.trim_end() {
        lead if lead.ends_with(".attrs.") => attributes().collect(),
        lead if lead.ends_with('.') => {
            described_fields(graph).chain(keys(["attrs"])).chain(attributes()).collect()
        }
        lead if lead.ends_with(':') => values(graph.config.link_types.iter()),
        _ => keys(["item"].into_iter().chain(KEYWORDS).chain(FUNCTIONS.map(|(name, _)| name)))
            .collect(),
    }
}

/// What fits in a string, going by the last property before it.
fn gql_literals(graph: &Graph, lead: &str) -> Vec<Completion> {
    let mut code = lead.split(['\'', '"']).step_by(2).collect::<Vec<_>>().into_iter().rev();
    let Some((receiver, rest)) = code.find_map(|code| code.rsplit_once('.')) else {
        return Vec::new();
    };
    let name = rest.split(|c| !super::is_word(c)).next().unwrap_or_default();
    let of_field = (!receiver.ends_with(".attrs")).then(|| field_values(graph, name)).flatten();
    of_field.unwrap_or_else(|| attribute_values(graph, name))
}

fn field_values(graph: &Graph, field: &str) -> Option<Vec<Completion>> {
    let registers = graph.scopes[LOCAL].registers.iter();
    match field {
        "type" => Some(values(item_types(graph, None))),
        "status" => Some(values(graph.config.statuses.iter())),
        "register" => Some(values(registers.map(|register| register.prefix.as_str()))),
        _ => None,
    }
}

fn attribute_names(graph: &Graph) -> BTreeSet<&str> {
    let declared = graph.config.types.iter().flat_map(|kind| &kind.attributes);
    declared.map(|attribute| attribute.name.as_str()).chain(TOOL_ATTRIBUTES).collect()
}

fn attribute_values(graph: &Graph, name: &str) -> Vec<Completion> {
    let declared = graph.config.types.iter().flat_map(|kind| &kind.attributes);
    let choices = declared.filter(|one| one.name == name).flat_map(|one| &one.choices);
    values(choices.filter_map(|choice| choice.as_str()).collect::<BTreeSet<_>>())
}

/// What fits in a string, going by the last name before it.
fn literals(graph: &Graph, lead: &str) -> Vec<Completion> {
    let pieces: Vec<&str> = lead.split(['\'', '"']).collect();
    let mut names = pieces.iter().enumerate().step_by(2).rev().flat_map(|(index, code)| {
        code.rsplit(|c| !super::is_word(c))
            .filter(|name| !matches!(*name, "" | "in" | "not"))
            .map(move |name| (index, name))
    });
    match names.next() {
        Some((_, "incoming" | "outgoing")) => values(graph.config.link_types.iter()),
        Some((index, "get" | "attrs")) if index + 2 == pieces.len() => {
            values(attribute_names(graph))
        }
        Some((index, "get" | "attrs")) => attribute_values(graph, pieces[index + 1]),
        Some((_, field)) => field_values(graph, field).unwrap_or_default(),
        None => Vec::new(),
    }
}
