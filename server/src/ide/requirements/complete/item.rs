//! Completion in an item file: keys, vocabularies and link targets.

use super::target::{self, TargetRank};
use super::yaml_place::{Place, link_field};
use super::{BOOLEANS, Cursor, item_types, values};
use crate::ide::requirements::create::Draft;
use crate::model::{Completion, CompletionKind, Completions};
use crate::requirements::config::AttributeKind;
use crate::requirements::graph::{Graph, Member};
use crate::requirements::item::{LINK_KEYS, TOOL_ATTRIBUTES, item_keys};
use crate::requirements::uid::is_uid;
use crate::syntax::{Value, yaml};
use crate::text::with_line_ending;

pub(super) fn complete(graph: &Graph, member: &Member, cursor: Cursor<'_>) -> Option<Completions> {
    match Place::at(cursor)? {
        Place::Prose => target::mention(graph, member.scope, cursor),
        Place::Key { section } => cursor.offer(cursor.word(), keys(graph, member, section, cursor)),
        Place::Value { section: "links", key: "target", typed } => {
            Some(targets(graph, member, cursor, typed))
        }
        Place::Value { section: "links", key: "type", typed } => {
            cursor.offer(typed, link_types(graph, member, cursor))
        }
        Place::Value { section: "attrs", key, typed } => {
            let is_quoted = cursor.before().strip_suffix(typed)?.ends_with(['"', '\'']);
            cursor.offer(typed, attribute_values(graph, member, key, is_quoted))
        }
        Place::Value { section: "", key, typed } => {
            cursor.offer(typed, field_values(graph, member, key))
        }
        Place::Value { .. } => None,
    }
}

fn targets(graph: &Graph, member: &Member, cursor: Cursor<'_>, typed: &str) -> Completions {
    let kind = link_field(cursor, "type").unwrap_or_default();
    target::complete(graph, member.scope, cursor, typed, |other| {
        if other.id == member.id {
            TargetRank::Hidden
        } else if graph.config.allows_link(kind, None, Some(&other.item.kind)) {
            TargetRank::Allowed
        } else {
            TargetRank::Discouraged
        }
    })
}

/// Those that may join this item to the link's target come first.
fn link_types(graph: &Graph, member: &Member, cursor: Cursor<'_>) -> Vec<Completion> {
    let config = &graph.scopes[member.scope].config;
    let target = link_field(cursor, "target").and_then(|target| graph.find(member.scope, target));
    let (from, to) = (Some(&*member.item.kind), target.map(|target| &*target.item.kind));
    let mut kinds: Vec<_> = config.link_types.iter().collect();
    kinds.sort_by_key(|kind| !config.allows_link(kind, from, to));
    values(kinds)
}

fn field_values(graph: &Graph, member: &Member, key: &str) -> Vec<Completion> {
    match key {
        "status" => values(graph.scopes[member.scope].config.statuses.iter()),
        "type" => {
            let held = member.register.item_type(false);
            let mut kinds = Vec::from_iter(item_types(graph, Some(member)));
            kinds.sort_by_key(|kind| held.as_deref() != Some(kind));
            values(kinds)
        }
        "normative" | "derived" => values(BOOLEANS),
        "uid" => values(member.item.path.file_stem().map(|stem| stem.to_string_lossy())),
        _ => Vec::new(),
    }
}

fn attribute_values(
    graph: &Graph,
    member: &Member,
    name: &str,
    is_quoted: bool,
) -> Vec<Completion> {
    let config = &graph.scopes[member.scope].config;
    let offer = |value: &Value| match value {
        Value::Str(text) if !is_quoted => {
            Completion::new(CompletionKind::Value, &**text).inserting(yaml::quoted_if_needed(text))
        }
        Value::Bool(flag) => Completion::new(CompletionKind::Value, flag.to_string()),
        other => Completion::new(CompletionKind::Value, other.to_string()),
    };
    match config.attributes(&member.item.kind).iter().find(|attribute| attribute.name == name) {
        Some(attribute) if attribute.kind == Some(AttributeKind::Bool) => values(BOOLEANS),
        Some(attribute) if !attribute.choices.is_empty() => {
            attribute.choices.iter().map(offer).collect()
        }
        _ if name == "origin" => values(["human"].into_iter().chain(config.ai_origins.iter())),
        _ if name == "ambiguous" => values(BOOLEANS),
        _ => Vec::new(),
    }
}

/// A snippet where one fits, then the keys that are not written yet.
fn keys(graph: &Graph, member: &Member, section: &str, cursor: Cursor<'_>) -> Vec<Completion> {
    let item = &member.item;
    let declared = graph.scopes[member.scope].config.attributes(&item.kind);
    let names: Vec<&str> = match section {
        "" => item_keys(graph.config.behaviour).collect(),
        "links" => LINK_KEYS.into(),
        "attrs" => {
            let own = declared.iter().map(|attribute| attribute.name.as_str());
            let is_undeclared = |name: &&str| !own.clone().any(|declared| declared == *name);
            own.clone().chain(TOOL_ATTRIBUTES.into_iter().filter(is_undeclared)).collect()
        }
        _ => Vec::new(),
    };
    let is_written = |name: &str| match section {
        "" => item.fields.get(name).is_some(),
        "links" => link_field(cursor, name).is_some(),
        _ => item.attribute(name).is_some(),
    };
    let under_cursor = cursor.replacing(cursor.word()).of(cursor.text);
    let separator = if cursor.after_word().starts_with(':') { "" } else { ": " };
    let key = |name: &str| {
        Completion::new(CompletionKind::Key, name).inserting(format!("{name}{separator}"))
    };
    let missing = names.into_iter().filter(|name| *name == under_cursor || !is_written(name));
    snippet(graph, member, section, cursor).into_iter().chain(missing.map(key)).collect()
}

fn snippet(
    graph: &Graph,
    member: &Member,
    section: &str,
    cursor: Cursor<'_>,
) -> Option<Completion> {
    let typed = cursor.word();
    let is_blank = |line: &str| line.starts_with('#') || ["", "---", typed].contains(&line);
    let (label, about, text) = match section {
        "" if cursor.text.lines().map(str::trim).all(is_blank) => {
            let uid = Some(&*member.item.uid).filter(|uid| is_uid(uid));
            ("item", "a whole new item", Draft::new(graph, &member.register, uid).snippet())
        }
        "links" if cursor.before().strip_suffix(typed)?.trim() == "-" => {
            ("link", "a target and its type", "target: $1\n  type: $2".to_owned())
        }
        _ => return None,
    };
    let snippet = Completion::new(CompletionKind::Snippet, label).with_detail(about);
    Some(snippet.inserting(with_line_ending(&text, cursor.text)))
}
