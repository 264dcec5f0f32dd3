//! Completion in `throughline.toml`: tables, keys, and values from the project's own vocabularies.

use super::{Cursor, filter, item_types, values};
use crate::model::{Completion, CompletionKind, Completions};
use crate::requirements::codes::throughline_names;
use crate::requirements::config::{ATTRIBUTE_KINDS, SEVERITIES, known_keys};
use crate::requirements::graph::Graph;

pub(super) fn complete(graph: &Graph, cursor: Cursor<'_>) -> Option<Completions> {
    let (line, word) = (cursor.before().trim_start(), cursor.word());
    if line.starts_with('#') {
        return None;
    } else if let Some(header) = line.strip_prefix('[') {
        let parent = parts(header.trim_start_matches('[').strip_suffix(word)?);
        return cursor.offer(
            word,
            keys(graph, &parent).into_iter().map(|key| Completion::new(CompletionKind::Key, key)),
        );
    }
    let header = cursor.lines_above().find_map(|line| line.trim_start().strip_prefix('['));
    let mut table = header
        .map(|header| parts(header.trim_start_matches('[').split(']').next().unwrap_or_default()))
        .unwrap_or_default();
    // A line without `=` may go on with an array that a line above opened.
    let opening = || {
        cursor
            .lines_above()
            .find(|line| line.contains('=') || line.contains(']'))
            .filter(|line| !line.contains(']'))
    };
    let Some((key, value)) = line.split_once('=').or_else(|| opening()?.split_once('=')) else {
        table.extend(parts(line.strip_suffix(word)?));
        return cursor.offer(word, assignments(graph, &table));
    };
    table.extend(parts(key));
    if table.ends_with(&["filter"]) {
        return filter::complete(graph, cursor, value.trim_start().get(1..)?);
    }
    if let Some((_, inline)) = value.rsplit_once('{') {
        let inner = inline.rsplit_once('=').filter(|(_, value)| {
            value.matches('[').count() > value.matches(']').count() || !value.contains(',')
        });
        match inner {
            Some((head, _)) => table.push(head.rsplit(',').next()?.trim()),
            None => return cursor.offer(word, assignments(graph, &table)),
        }
    }
    let is_quoted = line.matches(['"', '\'']).count() % 2 == 1;
    let typed = if is_quoted { line.rsplit(['"', '\'']).next()? } else { word };
    let quote = |choice: Completion| {
        if is_quoted {
            choice
        } else {
            Completion { text: Some(format!("\"{}\"", choice.label)), ..choice }
        }
    };
    cursor.offer(typed, choices(graph, &table).into_iter().map(quote))
}

fn parts(dotted: &str) -> Vec<&str> {
    dotted
        .split('.')
        .map(|part| part.trim().trim_matches(['"', '\'']))
        .filter(|part| !part.is_empty())
        .collect()
}

fn keys(graph: &Graph, table: &[&str]) -> Vec<String> {
    let config = &graph.config;
    match table {
        ["rules"] => throughline_names().map(str::to_owned).collect(),
        ["transitions"] => config.statuses.iter().map(str::to_owned).collect(),
        ["link_rules"] => config.link_types.iter().map(str::to_owned).collect(),
        ["types"] | ["ratify", "requires"] => item_types(graph).into_iter().collect(),
        _ => known_keys(table).iter().map(|&key| key.to_owned()).collect(),
    }
}

fn assignments(graph: &Graph, table: &[&str]) -> Vec<Completion> {
    let assign =
        |key: String| Completion::new(CompletionKind::Key, &key).inserting(format!("{key} = "));
    keys(graph, table).into_iter().map(assign).collect()
}

fn choices(graph: &Graph, key: &[&str]) -> Vec<Completion> {
    let config = &graph.config;
    match key {
        ["rules", "coverage", "needs"] => values(
            ["incoming", "outgoing"]
                .iter()
                .flat_map(|way| config.link_types.iter().map(move |kind| format!("{way}:{kind}"))),
        ),
        ["rules", _] | ["rules", "coverage", "severity"] => values(SEVERITIES),
        ["seam", "report_on_borrowed"] => values(throughline_names()),
        ["transitions", _] | ["status", "roles", _] => values(config.statuses.iter()),
        ["link_rules", _, "from" | "to"] | ["grounding", "root_types" | "delivery_roots"] => {
            values(item_types(graph))
        }
        ["grounding", "ground_link_types" | "suspect_link_types"] | ["ratify", "signed_links"] => {
            values(config.link_types.iter())
        }
        ["ratify", "requires", _, "roles"] => values(config.signing_roles.iter()),
        ["types", _, "attrs", _, "type"] => values(ATTRIBUTE_KINDS),
        _ => Vec::new(),
    }
}
