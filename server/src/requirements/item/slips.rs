//! Slips in an item file that tl reads past without a word.

use std::path::Path;

use super::LINK_KEYS;
use crate::model::codes::IGNORED_KEY;
use crate::model::{Finding, Fix};
use crate::requirements::codes::{MISREAD_VALUE, TRUNCATED_TEXT};
use crate::syntax::{Node, Style};
use crate::text::{Span, TextEdit, line_at};

/// Keys that resemble one that the link lacks. Others may be notes, and are left alone.
pub(super) fn ignored_link_keys(path: &Path, link: &Node) -> impl Iterator<Item = Finding> {
    let unknown = link.entries().iter().filter(|entry| !LINK_KEYS.contains(&entry.name()));
    unknown.filter_map(move |entry| {
        let absent = LINK_KEYS.into_iter().filter(|key| link.get(key).is_none());
        let message = format!("tl does not read `{}` in a link", entry.key.value);
        let finding = Finding::new(IGNORED_KEY, entry.key.span, message).suggesting(
            path,
            entry.name(),
            absent,
        );
        (!finding.fixes.is_empty()).then_some(finding)
    })
}

/// Unquoted prose that runs into a `#`. One with a space after it is taken for a real comment.
pub(super) fn truncated_prose(
    path: &Path,
    text: &str,
    fields: &Node,
) -> impl Iterator<Item = Finding> {
    ["title", "text", "rationale"].into_iter().filter_map(move |key| {
        let prose = fields.get(key).filter(|prose| prose.style == Style::Plain)?;
        if !text.get(prose.span.end()..)?.starts_with([' ', '\t']) {
            return None;
        }
        let lost = Span::new(prose.span.end(), line_at(text, prose.span.end()).end()).trimmed(text);
        let is_word = |c: char| !c.is_whitespace() && c != '#';
        lost.of(text).strip_prefix('#').filter(|rest| rest.starts_with(is_word))?;
        let whole = prose.span.cover(lost);
        let space = if prose.span.is_empty() { " " } else { "" };
        let meant = prose.as_str().unwrap_or(prose.span.of(text)).to_owned()
            + Span::new(prose.span.end(), lost.end()).of(text);
        let quoted = format!("{space}{}", serde_json::Value::from(meant.trim_start()));
        let message = format!("` #` starts a comment, so this is not part of the {key}");
        let fix = Fix::edit("Quote the whole text", path, TextEdit::replace(whole, quoted));
        Some(Finding::new(TRUNCATED_TEXT, lost, message).with_fix(fix))
    })
}

/// A clause number or a title that YAML reads as a number, and so changes: `1.10` becomes 1.1.
pub(super) fn misread_numbers(path: &Path, text: &str, fields: &Node) -> Vec<Finding> {
    let values = [fields.at(&["attrs", "source_ref"]), fields.get("title")].into_iter().flatten();
    let advise = |value: &Node| {
        let (written, read) = (value.span.of(text), value.text());
        let is_number =
            value.as_number().is_some() && written.starts_with(|c: char| c.is_ascii_digit());
        (is_number && value.style == Style::Plain && written != read).then(|| {
            let message = format!("YAML reads `{written}` as the number {read}; put it in quotes");
            let fix = Fix::change_to(path, value.span, &format!("'{written}'"));
            Finding::new(MISREAD_VALUE, value.span, message).with_fix(fix)
        })
    };
    values.filter_map(advise).collect()
}
