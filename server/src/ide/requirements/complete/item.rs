//! Completion in an item file: keys, vocabularies and link targets.

use std::sync::LazyLock;

use regex::Regex;

use super::target::{self, Welcome};
use super::{Cursor, item_types, values};
use crate::ide::requirements::create::Draft;
use crate::model::{Completion, CompletionKind, Completions};
use crate::requirements::config::lookup;
use crate::requirements::graph::{Graph, Member};
use crate::requirements::item::{ITEM_KEYS, LINK_KEYS, TOOL_ATTRIBUTES};
use crate::syntax::{Value, yaml};
use crate::text::line_ending;

pub(super) fn complete(graph: &Graph, member: &Member, cursor: Cursor<'_>) -> Option<Completions> {
    let before = cursor.before();
    if before.trim_start().starts_with('#') || before.contains(" #") {
        return None;
    }
    let section = section(cursor);
    let key = if section.is_empty() { before.split(':').next()? } else { section };
    if ["title", "text", "rationale"].contains(&key) && (key == section || before.contains(": ")) {
        return super::markdown::mention(graph, member.scope, cursor);
    }
    match key_and_value(before) {
        Some(("target", typed)) if section == "links" => {
            Some(targets(graph, member, cursor, typed))
        }
        Some((key, typed)) => {
            let is_quoted = before[..before.len() - typed.len()].ends_with(['"', '\'']);
            cursor.offer(typed, choices(graph, member, section, key, is_quoted))
        }
        None => {
            let lead = before[..before.len() - cursor.word().len()].trim_end();
            let is_key_place = lead.is_empty() || lead.ends_with(['-', '{', ',']);
            is_key_place
                .then(|| cursor.offer(cursor.word(), keys(graph, member, section, cursor)))?
        }
    }
}

/// The top-level key that the cursor is under; empty at the top level itself.
fn section(cursor: Cursor<'_>) -> &str {
    let before = cursor.before();
    let in_brackets = ["links", "attrs"]
        .into_iter()
        .filter_map(|key| {
            let written = [":", "\":", "':"].map(|end| before.rfind(&format!("{key}{end}")));
            Some((written.into_iter().max()??, key))
        })
        .max();
    if let Some((_, key)) = in_brackets.filter(|&(at, _)| before[at..].contains(['[', '{'])) {
        return key;
    }
    let is_nested = |line: &str| line.starts_with([' ', '\t', '-', '#']);
    let opening = cursor.lines_above().find(|line| !is_nested(line)).filter(|_| is_nested(before));
    opening
        .and_then(|line| line.split_once(':'))
        .map_or("", |(key, _)| key.trim_matches(['"', '\'']))
}

/// The key whose value is being typed, and that value so far without its opening quote.
fn key_and_value(before: &str) -> Option<(&str, &str)> {
    let (head, value) = before.rsplit_once(": ")?;
    if head.contains(['{', '[']) && value.contains([',', '}'])
        || value.trim_start().starts_with(['{', '['])
    {
        return None;
    }
    let head = head.trim_end_matches(['"', '\'']);
    Some((
        &head[head.trim_end_matches(super::is_word).len()..],
        value.trim_start().trim_start_matches(['"', '\'']),
    ))
}

fn choices(
    graph: &Graph,
    member: &Member,
    section: &str,
    key: &str,
    is_quoted: bool,
) -> Vec<Completion> {
    let config = &graph.scopes[member.scope].config;
    let written = |value: &Value| match value {
        Value::Str(text) if !is_quoted => yaml::quoted_if_needed(text),
        Value::Bool(flag) => flag.to_string(),
        other => other.to_string(),
    };
    match (section, key) {
        ("", "status") => values(config.statuses.iter()),
        ("", "type") => values(item_types(graph)),
        ("", "normative" | "derived") | ("attrs", "ambiguous") => values(["true", "false"]),
        ("", "uid") => values(member.item.path.file_stem().map(|stem| stem.to_string_lossy())),
        ("links", "type") => {
            let is_barred = |kind: &&str| {
                lookup(&config.link_rules, kind)
                    .and_then(|rule| rule.from.as_ref())
                    .is_some_and(|from| !from.contains(&member.item.kind))
            };
            let mut kinds: Vec<_> = config.link_types.iter().collect();
            kinds.sort_by_key(is_barred);
            values(kinds)
        }
        ("attrs", _) => match config
            .attributes(&member.item.kind)
            .iter()
            .find(|attribute| attribute.name == key)
        {
            Some(attribute) => values(attribute.choices.iter().map(written)),
            None if key == "origin" => {
                values(["human"].into_iter().chain(config.ai_origins.iter()))
            }
            None => Vec::new(),
        },
        _ => Vec::new(),
    }
}

fn keys(graph: &Graph, member: &Member, section: &str, cursor: Cursor<'_>) -> Vec<Completion> {
    let (item, typed) = (&member.item, cursor.word());
    let has_colon = cursor.text[cursor.replacing(typed).end()..].starts_with(':');
    let key = |name: &str| {
        Completion::new(CompletionKind::Key, name).inserting(if has_colon {
            name.to_owned()
        } else {
            format!("{name}: ")
        })
    };
    let snippet = |label: &str, text: String| {
        Completion::new(CompletionKind::Snippet, label)
            .inserting(text.replace('\n', line_ending(cursor.text)))
    };
    match section {
        "" if cursor.text.trim() == typed => {
            let uid = Some(&*item.uid).filter(|uid| crate::requirements::uid::is_uid(uid));
            let draft = Draft::new(graph, &member.register, uid);
            [snippet("item", draft.snippet()).with_detail("a whole new item")]
                .into_iter()
                .chain(ITEM_KEYS.map(key))
                .collect()
        }
        "" => ITEM_KEYS
            .into_iter()
            .filter(|name| item.fields.get(name).is_none() || *name == typed)
            .map(key)
            .collect(),
        "links" if cursor.before().trim_end_matches(typed).trim() == "-" => {
            let link = snippet("link", "target: $1\n  type: $2".to_owned())
                .with_detail("a target and its type");
            [link].into_iter().chain(LINK_KEYS.map(key)).collect()
        }
        "links" => LINK_KEYS.map(key).into(),
        "attrs" => {
            let declared = graph.scopes[member.scope].config.attributes(&item.kind);
            let own = TOOL_ATTRIBUTES
                .into_iter()
                .filter(|name| !declared.iter().any(|attribute| attribute.name == *name));
            let names = declared.iter().map(|attribute| attribute.name.as_str()).chain(own);
            names.filter(|name| item.attribute(name).is_none() || *name == typed).map(key).collect()
        }
        _ => Vec::new(),
    }
}

fn targets(graph: &Graph, member: &Member, cursor: Cursor<'_>, typed: &str) -> Completions {
    let allowed =
        link_type(cursor).and_then(|kind| lookup(&graph.config.link_rules, kind)?.to.as_ref());
    target::complete(graph, member.scope, cursor, typed, |other| match allowed {
        _ if other.id == member.id => Welcome::No,
        Some(kinds) if !kinds.contains(&other.item.kind) => Welcome::Last,
        _ => Welcome::Yes,
    })
}

/// The type of the link that the cursor is in, whether written before its target or after.
fn link_type(cursor: Cursor<'_>) -> Option<&str> {
    static BOUNDARY: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?mR)^\s*-\s|^[^\s-]|[{}]").expect("the pattern is valid"));
    static TYPE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"\btype["']?: +["']?([\w-]+)"#).expect("the pattern is valid")
    });
    let start = BOUNDARY.find_iter(&cursor.text[..cursor.offset]).last()?.end();
    let end =
        BOUNDARY.find_at(cursor.text, cursor.offset).map_or(cursor.text.len(), |next| next.start());
    Some(TYPE.captures(&cursor.text[start..end])?.get(1)?.as_str())
}
