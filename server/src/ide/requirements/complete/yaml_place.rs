//! Where a cursor stands in an item's YAML, going by the lines around it.

use std::sync::LazyLock;

use regex::Regex;

use super::Cursor;

const PROSE_KEYS: [&str; 3] = ["title", "text", "rationale"];

/// What is being written at the cursor.
pub(super) enum Place<'a> {
    Prose,
    /// `section` is the top-level key above, and empty at the top level itself.
    Key {
        section: &'a str,
    },
    /// `typed` is the value so far, without its opening quote.
    Value {
        section: &'a str,
        key: &'a str,
        typed: &'a str,
    },
}

impl<'a> Place<'a> {
    pub(super) fn at(cursor: Cursor<'a>) -> Option<Self> {
        let (before, indented_under) = (cursor.before(), block_section(cursor));
        if PROSE_KEYS.contains(&indented_under.or_else(|| key_of(before)).unwrap_or_default()) {
            return Some(Self::Prose);
        } else if before.trim_start().starts_with('#') || before.contains(" #") {
            return None;
        }
        let section = bracketed_section(before).or(indented_under).unwrap_or_default();
        if let Some((key, typed)) = key_and_value(before) {
            return Some(Self::Value { section, key, typed });
        }
        let lead = before.strip_suffix(cursor.word())?.trim_end();
        (lead.is_empty() || lead.ends_with(['-', '{', ','])).then_some(Self::Key { section })
    }
}

fn key_of(line: &str) -> Option<&str> {
    Some(line.split_once(':')?.0.trim_matches(['"', '\'']))
}

/// The top-level key that the cursor's line is indented under.
fn block_section(cursor: Cursor<'_>) -> Option<&str> {
    let is_nested = |line: &str| line.starts_with([' ', '\t', '-', '#']);
    let opening = cursor.lines_above().find(|line| !is_nested(line));
    key_of(opening.filter(|_| is_nested(cursor.before()))?)
}

/// The last `links` or `attrs` of a line, if a bracket has been opened after it.
fn bracketed_section(line: &str) -> Option<&str> {
    static OPENING: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"\b(links|attrs)["']?:\s*[\[{]"#).expect("the pattern is valid")
    });
    Some(OPENING.captures_iter(line).last()?.get(1)?.as_str())
}

fn key_and_value(before: &str) -> Option<(&str, &str)> {
    // A namespace with a space after its colon is no key.
    let split_at_target = || before.rsplit_once("target: ").filter(|(_, rest)| !rest.contains(','));
    if let Some((_, value)) = split_at_target().filter(|(_, rest)| !rest.contains('}')) {
        return Some(("target", unquoted(value)));
    }
    let (head, value) = before.rsplit_once(": ")?;
    let is_over = head.contains(['{', '[']) && value.contains([',', '}']);
    if is_over || value.trim_start().starts_with(['{', '[']) {
        return None;
    }
    let head = head.trim_end_matches(['"', '\'']);
    Some((&head[head.trim_end_matches(super::is_word).len()..], unquoted(value)))
}

fn unquoted(value: &str) -> &str {
    value.trim_start().trim_start_matches(['"', '\''])
}

/// A field of the link that the cursor is in, whether written before the cursor or after.
pub(super) fn link_field<'a>(cursor: Cursor<'a>, key: &str) -> Option<&'a str> {
    static BOUNDARY: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?mR)^\s*-\s|^[^\s-]|[{}]").expect("the pattern is valid"));
    static FIELD: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(\w+)["']?: +["']?([\w:-]*)"#).expect("the pattern is valid")
    });
    let start = BOUNDARY.find_iter(cursor.above()).last()?.end();
    let next = BOUNDARY.find_at(cursor.text, cursor.offset);
    let link = &cursor.text[start..next.map_or(cursor.text.len(), |next| next.start())];
    Some(FIELD.captures_iter(link).find(|field| &field[1] == key)?.get(2)?.as_str())
}
