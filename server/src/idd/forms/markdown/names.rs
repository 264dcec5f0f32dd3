//! Finds agents' names in Markdown list items and flow sentences. Results are slices of the input.

use std::sync::LazyLock;

use regex::Regex;

use super::outline::Kind;
use super::section::Item;
use super::vocabulary::{says_none, split_at_colon, without_markup};
use crate::idd::names::range_in;

pub(super) struct NamedAgent<'a> {
    pub(super) name: &'a str,
    pub(super) role: Option<&'a str>,
}

/// The agents that an item names.
pub(super) fn agents_in<'a>(item: &Item<'a>) -> Vec<NamedAgent<'a>> {
    let nested = item.nested.iter().filter(|text| split_at_colon(text).is_some());
    let nested: Vec<_> = nested.filter_map(|text| name_with_details(text)).collect();
    let line = item.block.text.lines().next().unwrap_or_default();
    if !nested.is_empty() || says_none(line) {
        return nested;
    }
    let leading = || leading_name(line).map(|name| NamedAgent { name, role: None });
    name_with_details(line).or_else(leading).into_iter().collect()
}

/// Reads `Name (role)`, `Name: text` or `Name (role): text`.
fn name_with_details(text: &str) -> Option<NamedAgent<'_>> {
    let before_colon = split_at_colon(text).map(|(before, _)| before);
    let (name, role, max_words) = match split_at_brackets(before_colon.unwrap_or(text)) {
        Some((name, role)) => (without_markup(name), Some(without_markup(role)), 2),
        None => (without_markup(before_colon?), None, 3),
    };
    // A longer run in mixed case is a sentence that happens to hold a colon or a bracket.
    let count = name.split_whitespace().count();
    let capitals = name.split_whitespace().filter(|word| is_capitalised(word)).count();
    let is_name = count <= max_words || capitals == count || capitals == 0 && count <= 3;
    (count > 0 && is_name && !name.contains(['`', '*'])).then_some(NamedAgent { name, role })
}

/// The text before the first `(`, and the text inside those brackets.
fn split_at_brackets(text: &str) -> Option<(&str, &str)> {
    let (before, rest) = text.split_once('(')?;
    Some((before, rest.split_once(')')?.0))
}

/// A code span, a reference, or a run of capitalised words at the start of a text.
pub(super) fn leading_name(text: &str) -> Option<&str> {
    let text = text.trim_start_matches(['*', '_', ' ']);
    if let Some((code, _)) = text.strip_prefix('`').and_then(|rest| rest.split_once('`')) {
        return Some(code.trim()).filter(|code| !code.is_empty());
    }
    let without_punctuation = |word| str::trim_end_matches(word, |c: char| !c.is_alphanumeric());
    let first = without_punctuation(text.split_whitespace().next()?);
    let is_id = first == "self" || first.contains('-') || first == without_punctuation(text);
    if first.contains(['@', '/', ':']) || is_id && !is_capitalised(first) {
        return Some(first).filter(|first| !first.is_empty());
    }
    let mut end = None;
    for word in text.split_whitespace().take_while(|word| is_capitalised(word)) {
        end = Some(range_in(text, without_punctuation(word)).end);
        if without_punctuation(word) != word {
            break;
        }
    }
    end.map(|end| &text[..end])
}

/// The names at the start of a text such as `Explorer, Tester and Builder start`.
pub(super) fn leading_names(mut text: &str) -> Vec<&str> {
    let mut names = Vec::new();
    while let Some(name) = leading_name(text) {
        names.push(name);
        let rest = text[range_in(text, name).end..].trim_start_matches(['`', '*', '_']);
        let separators = [", and ", " and ", ", ", " & ", " + "];
        let Some(next) = separators.iter().find_map(|separator| rest.strip_prefix(separator))
        else {
            break;
        };
        text = next;
    }
    names
}

fn is_capitalised(word: &str) -> bool {
    word.starts_with(char::is_uppercase)
}

/// Groups the numbered items into steps. Neighbours with the same number are one step.
pub(super) fn steps<'i, 'a>(items: &'i [Item<'a>]) -> Vec<Vec<&'i Item<'a>>> {
    let numbered: Vec<_> = items.iter().filter(|item| item.block.kind != Kind::Bullet).collect();
    // Markdown numbers a list by itself when every item has the same number.
    let is_one_number = numbered.windows(2).all(|pair| pair[0].block.kind == pair[1].block.kind);
    let steps = numbered.chunk_by(|a, b| !is_one_number && a.block.kind == b.block.kind);
    steps.map(<[_]>::to_vec).collect()
}

/// A phrase of the form `A output feeds into B input`.
pub(super) struct FlowSentence<'a> {
    pub(super) whole: &'a str,
    pub(super) from: &'a str,
    pub(super) to: &'a str,
}

pub(super) fn flows_in(text: &str) -> Vec<FlowSentence<'_>> {
    static FEEDS: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i)\soutput\s+(?:feeds\s+into|->|→)\s+([^,;]{1,120}?)\s+input\b").unwrap()
    });
    let (mut flows, mut start) = (Vec::new(), 0);
    for found in FEEDS.captures_iter(text) {
        let (Some(all), Some(consumer)) = (found.get(0), found.get(1)) else { continue };
        let (from, to) = (last_phrase(&text[start..all.start()]), last_phrase(consumer.as_str()));
        if !from.is_empty() && !to.is_empty() {
            let whole = &text[range_in(text, from).start..all.end()];
            flows.push(FlowSentence { whole, from, to });
        }
        start = all.end();
    }
    flows
}

/// The name that a text ends in: what follows its last punctuation or joining word.
fn last_phrase(text: &str) -> &str {
    static BREAK: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i)(?:[,;:.]\**\s|[\r\n(\[]|(?:^|\s)(?:(?:the|and|then|that)\s+)+)(?:the\s)?")
            .unwrap()
    });
    let text = text.trim_end();
    let phrase = &text[BREAK.find_iter(text).last().map_or(0, |found| found.end())..];
    without_markup(phrase.trim_end_matches("'s").trim_end_matches("’s"))
}
