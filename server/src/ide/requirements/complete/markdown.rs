//! Completion in Markdown: `tl:` directives, their arguments, and mentions of borrowed items.

use super::target::{self, Welcome};
use super::{Cursor, filter, is_word, values};
use crate::model::{Completion, CompletionKind, Completions};
use crate::requirements::documents::{DIRECTIVES, Kind};
use crate::requirements::graph::{Graph, LOCAL};
use crate::text::line_ending;

pub(super) fn complete(graph: &Graph, scope: usize, cursor: Cursor<'_>) -> Option<Completions> {
    let before = cursor.before();
    let comment = before
        .rsplit_once("<!--")
        .map(|(_, comment)| comment.trim_start())
        .filter(|comment| !comment.contains("-->"));
    let Some(directive) = comment.and_then(|comment| comment.strip_prefix("tl:")) else {
        return mention(graph, scope, cursor);
    };
    let Some((kind, argument)) = directive.split_once(char::is_whitespace) else {
        return cursor.offer(directive, kinds(cursor));
    };
    let (argument, links) = (argument.trim_start(), &graph.config.link_types);
    match kind.split('.').next()? {
        "item" => Some(target::complete(graph, scope, cursor, argument, |item| {
            if item.scope == LOCAL { Welcome::Yes } else { Welcome::No }
        })),
        "matrix" if !argument.contains(' ') && argument.contains(':') => {
            cursor.offer(cursor.word(), values(links.iter()))
        }
        "matrix" if !argument.contains(' ') => {
            let mut found = filter::complete(graph, cursor, argument)?;
            let ways =
                ["incoming:", "outgoing:"].into_iter().filter(|way| way.starts_with(argument));
            found.items.extend(values(ways));
            Some(found)
        }
        "chart" if !argument.contains(' ') => {
            let attributes = graph
                .config
                .types
                .iter()
                .flat_map(|kind| &kind.attributes)
                .map(|attribute| attribute.name.as_str());
            cursor
                .offer(argument, values(["type", "status", "degree"].into_iter().chain(attributes)))
        }
        _ => filter::complete(graph, cursor, argument),
    }
}

/// Where the comment is not closed yet, a kind brings its whole region with it.
fn kinds(cursor: Cursor<'_>) -> Vec<Completion> {
    let is_closed =
        cursor.text[cursor.offset..].lines().next().is_some_and(|rest| rest.contains("-->"));
    let region = |(name, kind, about): (&str, Kind, &str)| {
        let argument = match kind {
            Kind::Item => "${1:UID}",
            Kind::Chart => "${1:status} ${2:true}",
            _ => "${1:true}",
        };
        let whole = format!("{name} {argument} -->{}<!-- tl:end -->", line_ending(cursor.text));
        match is_closed {
            true => Completion::new(CompletionKind::Value, name).with_detail(about),
            false => {
                Completion::new(CompletionKind::Snippet, name).inserting(whole).with_detail(about)
            }
        }
    };
    let end = Completion::new(CompletionKind::Value, "end").inserting(if is_closed {
        "end"
    } else {
        "end -->"
    });
    DIRECTIVES.into_iter().map(region).chain([end]).collect()
}

/// Only a bound namespace and its colon show that a reference is meant.
pub(super) fn mention(graph: &Graph, scope: usize, cursor: Cursor<'_>) -> Option<Completions> {
    let before = cursor.before();
    let typed = &before[before.trim_end_matches(|c| is_word(c) || c == ':' || c == '.').len()..];
    graph.scope_of_label(scope, typed.split_once(':')?.0).ok()??;
    Some(target::complete(graph, scope, cursor, typed, |_| Welcome::Yes))
}
