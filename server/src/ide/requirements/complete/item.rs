//! Completion in an item file: keys, vocabularies and link targets.

use std::sync::LazyLock;

use regex::bytes::Regex;

use super::target::{self, TargetRank};
use super::{Cursor, booleans, item_types, values};
use crate::ide::requirements::create::Draft;
use crate::ide::slot::{Role, Scalar, Syntax, YamlPlace};
use crate::model::{Completion, CompletionKind, Completions};
use crate::requirements::config::AttributeKind;
use crate::requirements::graph::{Graph, Member};
use crate::requirements::item::{LINK_KEYS, TOOL_ATTRIBUTES, item_keys};
use crate::requirements::uid::is_uid;
use crate::syntax::Value;
use crate::text::with_line_ending;

const PROSE_KEYS: [&str; 3] = ["title", "text", "rationale"];

pub(super) fn complete(graph: &Graph, member: &Member, cursor: Cursor<'_>) -> Option<Completions> {
    let place = YamlPlace::new(Syntax::Yaml, cursor.text, cursor.offset);
    let path = place.keys();
    if path.first().is_some_and(|key| PROSE_KEYS.contains(key)) {
        return target::mention(graph, member.scope, cursor);
    }
    let scalar = place.scalar()?;
    let candidates = match (place.role, &path[..]) {
        (Role::Value, ["links", "target"]) => {
            return Some(scalar.fill(targets(graph, member, cursor, &scalar)));
        }
        (Role::Value, ["links", "type"]) => link_types(graph, member, cursor),
        (Role::Value, ["attrs", name]) => attribute_values(graph, member, name),
        (Role::Value, [key]) => field_values(graph, member, key),
        (Role::Item, ["links"]) if !place.is_in_brackets() => {
            let link = link_snippet(cursor, scalar.typed());
            link.into_iter().chain(keys(graph, member, "links", cursor, &scalar)).collect()
        }
        (Role::Key, [section]) => keys(graph, member, section, cursor, &scalar),
        (Role::Key, []) => {
            let item = item_snippet(graph, member, cursor);
            item.into_iter().chain(keys(graph, member, "", cursor, &scalar)).collect()
        }
        _ => return None,
    };
    Some(scalar.offer(candidates))
}

/// A field of the link that the cursor is in, whether written before the cursor or after.
fn link_field<'a>(cursor: Cursor<'a>, key: &str) -> Option<&'a str> {
    // These match bytes, because compiling Unicode's classes takes two megabytes.
    static BOUNDARY: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?mR-u)^\s*-\s|^[^\s-]|[{}]").expect("the pattern is valid"));
    static FIELD: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?-u)(\w+)["']?: +["']?([\w:\x80-\xff-]*)"#).expect("the pattern is valid")
    });
    let text = cursor.text.as_bytes();
    let start = BOUNDARY.find_iter(cursor.above().as_bytes()).last()?.end();
    let end = BOUNDARY.find_at(text, cursor.offset).map_or(text.len(), |next| next.start());
    let field = FIELD.captures_iter(&text[start..end]).find(|field| field[1] == *key.as_bytes())?;
    str::from_utf8(field.get(2)?.as_bytes()).ok()
}

fn targets(
    graph: &Graph,
    member: &Member,
    cursor: Cursor<'_>,
    written: &Scalar,
) -> Vec<Completion> {
    let kind = link_field(cursor, "type").unwrap_or_default();
    target::candidates(graph, member.scope, written.typed(), &written.text(), |other| {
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
        "normative" | "derived" => booleans(),
        "uid" => values(member.item.path.file_stem().map(|stem| stem.to_string_lossy())),
        _ => Vec::new(),
    }
}

fn attribute_values(graph: &Graph, member: &Member, name: &str) -> Vec<Completion> {
    let config = &graph.scopes[member.scope].config;
    let offer = |value: &Value| match value {
        Value::Str(text) => Completion::new(CompletionKind::Value, &**text),
        Value::Bool(flag) => Completion::new(CompletionKind::Literal, flag.to_string()),
        other => Completion::new(CompletionKind::Literal, other.text()),
    };
    match config.attributes(&member.item.kind).iter().find(|attribute| attribute.name == name) {
        Some(attribute) if attribute.kind == Some(AttributeKind::Bool) => booleans(),
        Some(attribute) if !attribute.choices.is_empty() => {
            attribute.choices.iter().map(offer).collect()
        }
        _ if name == "origin" => values(["human"].into_iter().chain(config.ai_origins.iter())),
        _ if name == "ambiguous" => booleans(),
        _ => Vec::new(),
    }
}

/// The keys that are not written yet, and the one under the cursor.
fn keys(
    graph: &Graph,
    member: &Member,
    section: &str,
    cursor: Cursor<'_>,
    written: &Scalar,
) -> Vec<Completion> {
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
    let under_cursor = written.text();
    let missing = names.into_iter().filter(|name| *name == under_cursor || !is_written(name));
    missing.map(|name| Completion::new(CompletionKind::Key, name)).collect()
}

fn item_snippet(graph: &Graph, member: &Member, cursor: Cursor<'_>) -> Option<Completion> {
    let is_blank = |line: &str| line.starts_with('#') || ["", "---", cursor.word()].contains(&line);
    cursor.text.lines().map(str::trim).all(is_blank).then(|| {
        let uid = Some(&*member.item.uid).filter(|uid| is_uid(uid));
        let text = Draft::new(graph, &member.register, uid).snippet();
        snippet("item", "a whole new item", &text, cursor)
    })
}

fn link_snippet(cursor: Cursor<'_>, typed: &str) -> Option<Completion> {
    // The editor adds the line's own indentation.
    let dash = cursor.before().strip_suffix(typed)?.trim_start();
    let text = format!("target: $1\n{}type: $2", " ".repeat(dash.len()));
    let is_new = ["target", "type"].iter().all(|key| link_field(cursor, key).is_none());
    is_new.then(|| snippet("link", "a target and its type", &text, cursor))
}

fn snippet(label: &str, about: &str, text: &str, cursor: Cursor<'_>) -> Completion {
    let snippet = Completion::new(CompletionKind::Snippet, label).with_detail(about);
    snippet.inserting(with_line_ending(text, cursor.text))
}
