//! Completion of `tl:` directives and their arguments.

use std::collections::BTreeSet;

use super::target::{self, TargetRank};
use super::{Cursor, filter, values};
use crate::model::{Completion, CompletionKind, Completions};
use crate::requirements::documents::{COLLAPSE_EXTERNAL, DIRECTIVES, Kind};
use crate::requirements::graph::{Graph, LOCAL, Member};
use crate::syntax::marker::is_within_close;
use crate::text::line_ending;

/// The text of the comment that the cursor is in, up to the cursor, if that may be a directive.
pub(super) fn typed_at(cursor: Cursor<'_>) -> Option<&str> {
    let comment = cursor.above().rsplit_once("<!--")?.1.trim_start();
    let start = comment.get(..comment.len().min("tl:".len()))?.to_lowercase();
    let is_over = ["-->", "\n\n", "\n\r\n"].iter().any(|end| comment.contains(end))
        || is_within_close(cursor.text, cursor.offset);
    ("tl:".starts_with(&start) && !is_over).then_some(comment)
}

pub(super) fn complete(graph: &Graph, cursor: Cursor<'_>, typed: &str) -> Option<Completions> {
    let Some((_, directive)) = typed.split_once(':') else {
        let is_before_directive =
            typed.is_empty() && cursor.below().trim_start().starts_with("tl:");
        return cursor.offer(typed, kinds(cursor, "tl:")).filter(|_| !is_before_directive);
    };
    let Some((head, argument)) = directive.split_once(char::is_whitespace) else {
        return match directive.split_once('.') {
            Some((_, modifier)) => cursor.offer(modifier, values(["inline"])),
            None => cursor.offer(directive, kinds(cursor, "")),
        };
    };
    let (kind, argument) = (Kind::named(head.split('.').next()?)?, argument.trim_start());
    let is_first_word = !argument.contains(char::is_whitespace);
    match kind {
        Kind::Item if argument.contains(['\r', '\n']) => None,
        Kind::Item => {
            let rank = |item: &Member| {
                if item.scope == LOCAL { TargetRank::Allowed } else { TargetRank::Hidden }
            };
            Some(target::in_text(graph, LOCAL, cursor, argument, rank))
        }
        Kind::Matrix if is_first_word && argument.contains('@') => {
            cursor.offer(cursor.word(), values(attributes(graph).into_iter().chain(["uid"])))
        }
        Kind::Matrix if is_first_word && argument.contains(':') => {
            cursor.offer(cursor.word(), values(graph.config.link_types.iter()))
        }
        Kind::Chart if is_first_word => {
            let keys = ["type", "status", "degree"].into_iter().chain(attributes(graph));
            cursor.offer(argument, values(keys))
        }
        _ => {
            let options: &[&str] = match kind {
                Kind::Matrix => &["incoming:", "outgoing:"],
                Kind::Graph => &[COLLAPSE_EXTERNAL],
                _ => &[],
            };
            let begun = options.iter().copied().filter(|option| option.starts_with(argument));
            let mut found = filter::complete(graph, cursor, argument)?;
            found.items.splice(..0, cursor.name(argument).fill(found.span, values(begun)).items);
            Some(found)
        }
    }
}

fn attributes(graph: &Graph) -> BTreeSet<&str> {
    let declared = graph.config.types.iter().flat_map(|kind| &kind.attributes);
    declared.map(|attribute| attribute.name.as_str()).collect()
}

/// Where the comment is not closed yet, a kind brings its whole region with it.
fn kinds(cursor: Cursor<'_>, prefix: &str) -> Vec<Completion> {
    let comment = cursor.below().split_once("-->").map(|(inside, _)| inside);
    let is_closed = comment
        .is_some_and(|inside| !["<!--", "\n\n", "\n\r\n"].iter().any(|end| inside.contains(end)));
    let offer = |(name, kind, about): (&str, Kind, &str)| {
        let label = format!("{prefix}{name}");
        if is_closed {
            return Completion::new(CompletionKind::Key, label).with_detail(about);
        }
        let argument = match kind {
            Kind::Item => "${1:UID}",
            Kind::Chart => "${1:status} ${2:true}",
            _ => "${1:true}",
        };
        let region = format!("{label} {argument} -->{}<!-- tl:end -->", line_ending(cursor.text));
        Completion::new(CompletionKind::Snippet, label).inserting(region).with_detail(about)
    };
    let closer = format!("{prefix}end{}", if is_closed { "" } else { " -->" });
    let end = Completion::new(CompletionKind::Key, format!("{prefix}end")).inserting(closer);
    DIRECTIVES.into_iter().map(offer).chain([end]).collect()
}
