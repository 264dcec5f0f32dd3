//! Parses YAML 1.1 as PyYAML's safe loader does, and adds spans, limits and recovery from errors.

mod compose;
mod events;
mod fast_path;
mod remove;
mod scalar;
#[cfg(test)]
mod tests;

pub(crate) use remove::{can_remove_whole, removals};
pub(super) use scalar::timestamp;

use super::{Node, SALVAGE_ATTEMPTS, SyntaxError};
use crate::text::{Span, lines};

const MAX_NODES: usize = 100_000;

#[derive(Debug, Default)]
pub(crate) struct ParsedYaml {
    /// What could be read: null for an empty text, and for one past a limit.
    pub(crate) root: Node,
    pub(crate) error: Option<SyntaxError>,
    pub(crate) repeats: Vec<RepeatedKey>,
    /// The `---` that opens it, or an empty span at its first token.
    start: Span,
}

/// A key written twice in one mapping. Only the later value is kept.
#[derive(Clone, Debug)]
pub(crate) struct RepeatedKey {
    pub(crate) key: Node,
    pub(crate) earlier: Span,
    /// The value under the earlier key.
    pub(crate) lost: Node,
}

/// Parses a text that must hold at most one document.
pub(crate) fn parse(text: &str) -> ParsedYaml {
    if let Some(root) = fast_path::read(text) {
        return ParsedYaml { root, ..ParsedYaml::default() };
    }
    let mut documents = parse_all(text).into_iter();
    let mut first = documents.next().unwrap_or_default();
    if let Some(second) = documents.next() {
        let message = "a second YAML document starts here, and this file may hold only one";
        first.error.get_or_insert(SyntaxError::new(second.start, message));
    }
    first
}

/// Parses each document. If the text does not parse, bad lines are blanked until the rest does, and
/// the first document carries the error.
pub(crate) fn parse_all(text: &str) -> Vec<ParsedYaml> {
    let error = match compose::compose(text) {
        Ok(documents) => return documents,
        Err(error) => error,
    };
    let mut documents = salvage(text, &error).unwrap_or_default();
    if documents.is_empty() {
        documents.push(ParsedYaml::default());
    }
    documents[0].error = Some(super::conflict::or(text, error));
    documents
}

fn salvage(text: &str, first: &SyntaxError) -> Option<Vec<ParsedYaml>> {
    let (mut text, mut error) = (text.to_owned(), first.clone());
    for _ in 0..SALVAGE_ATTEMPTS {
        if error.is_limit {
            break;
        }
        let bad = with_its_children(&text, super::nonblank_line_at(&text, error.span.start()));
        super::blank(&mut text, bad);
        match compose::compose(&text) {
            Ok(documents) => return Some(documents),
            Err(next) => error = next,
        }
    }
    None
}

/// Extends a line's span over the more indented lines below it. Left in place, they would join the
/// value above.
fn with_its_children(text: &str, line: Span) -> Span {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let below = &text[line.end()..];
    let children = lines(below).take_while(|child| {
        child.of(below).trim().is_empty() || indent(child.of(below)) > indent(line.of(text))
    });
    children.last().map_or(line, |last| line.cover(last.shifted(line.end())))
}

/// Writes `text` as a YAML value that parses back to the same string.
pub(crate) fn quoted_if_needed(text: &str) -> String {
    let read = parse(&format!("[{text}]"));
    match read.root.items() {
        [only] if read.error.is_none() && only.as_str() == Some(text) => text.to_owned(),
        _ => serde_json::Value::from(text).to_string(),
    }
}
