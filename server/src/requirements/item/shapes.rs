//! The shapes that an item's values must have for tl to load it at all.

use super::item_keys;
use crate::model::{Behaviour, Finding};
use crate::requirements::codes::INVALID_ITEM;
use crate::syntax::{Entry, Node, Value};
use crate::text::Span;

const SINGLE_FIELDS: [&str; 11] = [
    "status",
    "title",
    "text",
    "rationale",
    "key",
    "normative",
    "derived",
    "order",
    "reviewed",
    "created",
    "modified",
];
const DELETION_KEYS: [&str; 5] = ["date", "reason", "fingerprint", "by", "outright"];
const SIGNATURE_KEYS: [&str; 9] =
    ["by", "id", "role", "at", "fingerprint", "revision", "supersedes", "of", "reason"];

/// Each list of records, and the keys of a record that hold single values.
const RECORDS: [(&str, &[&str]); 4] = [
    ("links", &["type", "stamp"]),
    ("implementations", &["at", "by", "revision", "withdrawn", "adopted", "backfilled"]),
    ("ratifications", &SIGNATURE_KEYS),
    ("withdrawals", &SIGNATURE_KEYS),
];

type Checked = Result<(), (Span, String)>;

pub(super) fn first_fault(text: &str, fields: &Node, behaviour: Behaviour) -> Option<Finding> {
    let checked = has_uid_and_type(text, fields).and_then(|()| match behaviour {
        Behaviour::V4 => does_not_crash_4_2(fields),
        Behaviour::V5 => has_later_shapes(fields),
    });
    let (span, message) = checked.and_then(|()| keys_are_words(fields, behaviour)).err()?;
    Some(Finding::new(INVALID_ITEM, span, message))
}

fn expect(entry: Option<&Entry>, expected: &str, fits: impl Fn(&Value) -> bool) -> Checked {
    let Some(entry) = entry.filter(|entry| !fits(&entry.value)) else { return Ok(()) };
    let (key, kind) = (entry.name(), entry.value.kind());
    Err((entry.value_span(), format!("`{key}` must be {expected}, and this is {kind}")))
}

fn is_scalar(value: &Value) -> bool {
    !value.is_collection()
}

fn has_uid_and_type(text: &str, fields: &Node) -> Checked {
    let Some(entries) = fields.as_map() else {
        let message = format!(
            "an item is a mapping with a `uid` and a `type`, and this is {}",
            fields.kind()
        );
        let first = fields.span.of(text).chars().next().map_or(0, char::len_utf8);
        return Err((Span::at(fields.span.start(), first), message));
    };
    if let Some(key) = ["uid", "type"].into_iter().find(|key| fields.get(key).is_none()) {
        let span = entries.first().map_or(fields.span, |first| first.key.span);
        return Err((span, format!("this item has no `{key}`")));
    }
    expect(fields.entry("uid"), "text such as `SR-0001`", |uid| uid.as_str().is_some())
}

/// 4.2.0 checks no shapes, so only those count that crash it on the way to a verdict.
fn does_not_crash_4_2(fields: &Node) -> Checked {
    let is_map = |value: &Value| !value.is_truthy() || value.as_map().is_some();
    expect(fields.entry("type"), "one word", is_scalar)?;
    expect(fields.entry("status"), "one word", is_scalar)?;
    expect(fields.entry("attrs"), "a mapping", is_map)?;
    if fields.get("status").is_some_and(|status| status.as_str() == Some("deleted")) {
        expect(fields.entry("deleted"), "a mapping", is_map)?;
    } else if let Some(attrs) = fields.get("attrs") {
        expect(attrs.entry("origin"), "one word", is_scalar)?;
        let is_flagged = attrs.get("ambiguous").is_some_and(|flag| flag.is_truthy());
        expect(attrs.entry("suspect_reasons").filter(|_| is_flagged), "a list of texts", |list| {
            list.is_list_of_strings() || list.as_map().is_some() || list.as_str().is_some()
        })?;
    }
    let mut links = fields.get("links").into_iter().flat_map(|links| links.items());
    links.try_for_each(|link| expect(link.entry("type"), "one word", is_scalar))
}

fn has_later_shapes(fields: &Node) -> Checked {
    let are_single = |map: &Node, keys: &[&str]| {
        let mut entries = map.entries().iter().filter(|entry| keys.contains(&entry.name()));
        entries.try_for_each(|entry| expect(Some(entry), "a single value", is_scalar))
    };
    for key in ["uid", "type"] {
        expect(fields.entry(key), "a word", |word| word.as_str().is_some() && word.is_truthy())?;
    }
    are_single(fields, &SINGLE_FIELDS)?;
    expect(fields.entry("deleted"), "a mapping", |map| map.is_null() || map.as_map().is_some())?;
    fields.get("deleted").map_or(Ok(()), |record| are_single(record, &DELETION_KEYS))?;
    for (list, keys) in RECORDS {
        let mut records = fields.get(list).into_iter().flat_map(|list| list.items());
        records.try_for_each(|record| are_single(record, keys))?;
    }
    let Some(attrs) = fields.get("attrs") else { return Ok(()) };
    if let Some(Entry { key, .. }) = attrs.entries().iter().find(|e| e.key.as_str().is_none()) {
        return Err((key.span, format!("YAML reads this name as {}; quote it", key.kind())));
    }
    are_single(attrs, &["origin"])?;
    expect(attrs.entry("suspect_reasons"), "a list of texts", |list| {
        list.is_null() || list.is_list_of_strings()
    })
}

/// tl sorts the unknown keys, which it cannot do if some are text and some are not.
fn keys_are_words(fields: &Node, behaviour: Behaviour) -> Checked {
    let mut words = fields.entries().iter().filter_map(|entry| entry.key.as_str());
    match fields.entries().iter().find(|entry| entry.key.as_str().is_none()) {
        Some(Entry { key, .. })
            if words.any(|word| item_keys(behaviour).all(|key| key != word)) =>
        {
            Err((key.span, format!("this key is {}, and an item's keys are words", key.kind())))
        }
        _ => Ok(()),
    }
}
