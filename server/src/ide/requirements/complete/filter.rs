//! Completion inside a filter.

use std::collections::BTreeSet;

use super::{Cursor, item_types, values};
use crate::model::{Completion, CompletionKind, Completions};
use crate::requirements::graph::{Graph, LOCAL};
use crate::requirements::item::TOOL_ATTRIBUTES;
use crate::syntax::filter::{Dialect, FUNCTIONS, KEYWORDS, fields};
use crate::text::Span;

/// `filter` is its text up to the cursor.
pub(super) fn complete<'a>(
    graph: &Graph,
    cursor: Cursor<'a>,
    filter: &'a str,
) -> Option<Completions> {
    let is_gql = graph.config.dialect == Dialect::Gql;
    let (pieces, open_quote) = split_at_quotes(filter);
    let Some(quote) = open_quote else {
        let word = cursor.word();
        let lead = filter.strip_suffix(word)?;
        return cursor.offer(word, if is_gql { gql(graph, lead) } else { python(graph, lead) });
    };
    let typed = pieces.last().filter(|typed| !typed.contains(['\r', '\n']))?;
    let choices = if is_gql { gql_literals(graph, &pieces) } else { literals(graph, &pieces) };
    Some(in_string(cursor, typed, quote, choices))
}

/// Code and strings by turns, and the quote of the last string if it is still open.
///
/// In a TOML string, a filter's quote may be written `\"`.
fn split_at_quotes(filter: &str) -> (Vec<&str>, Option<&str>) {
    let (mut pieces, mut from, mut open) = (Vec::new(), 0, None);
    for (at, _) in filter.match_indices(['\'', '"']) {
        let start = filter[..at].trim_end_matches('\\').len();
        let quote = &filter[start..=at];
        if open.is_none_or(|open| open == quote) {
            pieces.push(&filter[from..start]);
            (from, open) = (at + 1, if open.is_none() { Some(quote) } else { None });
        }
    }
    pieces.push(&filter[from..]);
    (pieces, open)
}

/// A choice replaces the whole string. If that seems to run on into other clauses, it is not closed
/// yet, and the text after the cursor stays.
fn in_string<'a>(
    cursor: Cursor<'a>,
    typed: &'a str,
    quote: &str,
    choices: Vec<Completion>,
) -> Completions {
    let line = cursor.below().lines().next().unwrap_or_default();
    let rest = line.split_once(quote).map(|(rest, _)| rest).filter(|rest| {
        let whole = format!("{typed}{rest}");
        rest.chars().all(super::is_word) || choices.iter().any(|choice| choice.label == whole)
    });
    let mark = &quote[quote.len() - 1..];
    let escaped = |choice: Completion| {
        let text = choice.label.replace('\\', "\\\\").replace(mark, &format!("\\{mark}"));
        choice.inserting(text)
    };
    Completions {
        span: Span::new(cursor.offset - typed.len(), cursor.offset + rest.map_or(0, str::len)),
        is_rest_optional: false,
        items: Completion::matching(typed, choices).into_iter().map(escaped).collect(),
    }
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
fn gql_literals(graph: &Graph, pieces: &[&str]) -> Vec<Completion> {
    let mut code = pieces.iter().step_by(2).rev();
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
fn literals(graph: &Graph, pieces: &[&str]) -> Vec<Completion> {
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
