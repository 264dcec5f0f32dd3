//! From an item file's text to an `Item`, whatever state the text is in.

use std::path::Path;
use std::sync::Arc;

use smol_str::SmolStr;

use super::{Item, Link, Mention, shapes, slips};
use crate::model::{Behaviour, Finding, ReadError};
use crate::requirements::blob::BlobId;
use crate::requirements::codes::MALFORMED_LINK;
use crate::requirements::uid::is_uid;
use crate::syntax::{Entry, Node, Style, SyntaxError, Value, conflict, yaml};
use crate::text::{Span, Text};

const LINK_SHAPE: &str = "; write each link as `- {target: SR-0001, type: implements}`";

/// Formats before 4 kept one signature in `attrs`, each key after `ratified_`.
const OLD_SIGNATURE_KEYS: [&str; 8] =
    ["by", "id", "fingerprint", "content", "links", "supersedes", "backfilled", "revision"];
const OLD_WITHDRAWAL_KEYS: [&str; 4] =
    ["withdrawn_by", "withdrawn_id", "withdrawn_reason", "withdrawn_ratifier"];

impl Item {
    pub(crate) fn read(
        path: Arc<Path>,
        read: Result<Text, ReadError>,
        behaviour: Behaviour,
    ) -> Self {
        let unreadable = read.as_ref().err().map(ReadError::finding);
        let text = read.unwrap_or_else(|error| error.salvage());
        let yaml::ParsedYaml { root: mut fields, error, repeats, .. } = yaml::parse(&text);
        let refusal = unreadable
            .or_else(|| error.as_ref().map(|error| syntax_finding(&text, error)))
            .or_else(|| shapes::first_fault(&text, &fields, behaviour));

        let mut findings = Vec::new();
        findings.extend(slips::misread_numbers(&path, &text, &fields));
        let mut status = fields.get("status").map(|status| SmolStr::from(status.text()));
        if behaviour == Behaviour::V5 {
            read_later_fields(&mut fields, &mut findings);
            status.take_if(|text| {
                text.is_empty() || fields.get("status").is_some_and(|s| s.is_null())
            });
        }
        let mut links = read_links(&path, &mut fields, behaviour, &mut findings);
        let ratifications = read_signatures(&mut fields, &mut findings);
        let prose = ["title", "text", "rationale"].iter().filter_map(|key| fields.get(key));
        let mentions = prose.flat_map(|prose| Mention::find(&text, prose.span)).collect();
        findings.extend(repeats.iter().map(|repeat| Finding::repeated_key(&path, repeat)));
        findings.extend(slips::truncated_prose(&path, &text, &fields));

        let written = fields.get("uid");
        let mut uid = written.map(|uid| uid.text()).unwrap_or_default();
        let is_broken = refusal.is_some();
        if let Some(refusal) = refusal {
            findings = vec![refusal];
            let stem = path.file_stem().unwrap_or_default().to_string_lossy();
            if is_uid(&stem) || uid.is_empty() {
                uid = stem;
            }
            links.retain(|link| !link.target.contains(char::is_whitespace));
            links.extend(guessed_links(&text, &uid));
        }
        Self {
            blob: BlobId::of(&text),
            blob_with_lf: BlobId::with_lf(&text).map(Box::new),
            uid: uid.into(),
            uid_span: fields.entry("uid").map(Entry::value_span).unwrap_or_default(),
            kind: fields.get("type").map(|kind| kind.text().into()).unwrap_or_default(),
            status: status.unwrap_or("draft".into()),
            links: links.into(),
            ratifications,
            mentions,
            is_broken,
            findings: findings.into(),
            fields,
            path,
        }
    }
}

/// Two branches that each add an item give both the same UID, and so conflict in its wording.
fn syntax_finding(text: &str, error: &SyntaxError) -> Finding {
    let mut finding = Finding::from(error);
    let is_wording = |line: &str| {
        ["uid:", "key:", "created:", "title:", "text:"].iter().any(|key| line.starts_with(key))
    };
    if conflict::hunks(text).any(|hunk| hunk.of(text).lines().any(is_wording)) {
        finding.message += "; if each side added an item with this UID, `tl resolve` keeps both";
    }
    finding
}

/// Releases after 4.2.0 make text of any single value where text belongs, and survive more faults.
fn read_later_fields(fields: &mut Node, findings: &mut Vec<Finding>) {
    for key in ["title", "text", "rationale", "key"] {
        let Some(Entry { value: node, .. }) = field_mut(fields, key) else { continue };
        match &node.value {
            Value::Str(_) | Value::List(_) | Value::Map(_) => {}
            Value::Null if key == "key" => {}
            Value::Null => node.value = Value::string(""),
            scalar => node.value = Value::string(&scalar.text()),
        }
    }
    if let Some(attrs) = fields.entry("attrs")
        && attrs.value.is_truthy()
        && attrs.value.as_map().is_none()
    {
        let message = format!("`attrs` must be a mapping, and this is {}", attrs.value.kind());
        findings.push(Finding::new(MALFORMED_LINK, attrs.value_span(), message));
    }
    if let Some(entry) = field_mut(fields, "implementations") {
        entry.value.value = Value::List(take_records(entry, findings).into());
    }
}

fn field_mut<'a>(fields: &'a mut Node, key: &str) -> Option<&'a mut Entry> {
    let Value::Map(entries) = &mut fields.value else { return None };
    entries.iter_mut().find(|entry| entry.name() == key)
}

/// Takes the mappings out of a list, and reports whatever else stands there.
fn take_records(entry: &mut Entry, findings: &mut Vec<Finding>) -> Vec<Node> {
    let mut malformed = |span, message| findings.push(Finding::new(MALFORMED_LINK, span, message));
    let (key, span) = (entry.key.clone(), entry.value_span());
    let key = &key.value;
    let shape = if key.as_str() == Some("links") { LINK_SHAPE } else { "" };
    match std::mem::take(&mut entry.value.value) {
        Value::List(records) => {
            let mut records = records.into_vec();
            for other in records.extract_if(.., |record| record.as_map().is_none()) {
                let span = if other.span.is_empty() { span } else { other.span };
                malformed(
                    span,
                    format!(
                        "an entry of `{key}` is a mapping, and this is {}{shape}",
                        other.kind()
                    ),
                );
            }
            return records;
        }
        Value::Null => {}
        other if key.as_str() == Some("links") && !other.is_truthy() => {}
        other => {
            malformed(span, format!("`{key}` must be a list, and this is {}{shape}", other.kind()))
        }
    }
    Vec::new()
}

fn read_links(
    path: &Path,
    fields: &mut Node,
    behaviour: Behaviour,
    findings: &mut Vec<Finding>,
) -> Vec<Link> {
    let Some(entry) = field_mut(fields, "links") else { return Vec::new() };
    let records = take_records(entry, findings);
    let mut links = Vec::with_capacity(records.len());
    for record in &records {
        findings.extend(slips::ignored_link_keys(path, record));
        let Some(Node { value: Value::Str(target), span, .. }) =
            record.get("target").filter(|target| target.is_truthy())
        else {
            let first_line = record.entries().first().filter(|_| record.style == Style::Block);
            let span =
                first_line.map_or(record.span, |first| first.key.span.cover(first.value_span()));
            findings.push(Finding::new(
                MALFORMED_LINK,
                span,
                format!("this link has no `target` text, so it is dropped{LINK_SHAPE}"),
            ));
            continue;
        };
        let kind = record.entry("type");
        let is_blank = |kind: &&Entry| kind.value.is_null() || kind.value.as_str() == Some("");
        if let Some(blank) = kind.filter(is_blank).filter(|_| behaviour == Behaviour::V5) {
            let message = format!("this link's `type` is empty, so it is dropped{LINK_SHAPE}");
            findings.push(Finding::new(MALFORMED_LINK, blank.value_span(), message));
            continue;
        }
        links.push(Link {
            span: record.span,
            target: target.clone(),
            target_span: *span,
            kind: kind.map_or("relates".into(), |kind| kind.value.text().into()),
            kind_span: kind.map_or(*span, Entry::value_span),
            kind_style: kind.map(|kind| kind.value.style).unwrap_or_default(),
            has_blank_kind: kind.is_some_and(|kind| is_blank(&kind)),
            stamp: record.get("stamp").filter(|stamp| !stamp.is_null()).cloned(),
            is_guess: false,
        });
    }
    links
}

fn guessed_links(text: &str, own_uid: &str) -> impl Iterator<Item = Link> {
    let words = Mention::find(text, Span::new(0, text.len()));
    words.filter(move |word| word.reference != own_uid).take(1000).map(|word| Link {
        span: word.span,
        target: word.reference,
        target_span: word.span,
        kind: Default::default(),
        kind_span: word.span,
        kind_style: Style::Plain,
        has_blank_kind: false,
        stamp: None,
        is_guess: true,
    })
}

fn read_signatures(fields: &mut Node, findings: &mut Vec<Finding>) -> Box<[Node]> {
    let lifted =
        field_mut(fields, "attrs").and_then(|attrs| lift_old_signature(&mut attrs.value.value));
    let mut take =
        |key| field_mut(fields, key).map(|entry| take_records(entry, findings)).unwrap_or_default();
    let written = take("ratifications");
    take("withdrawals");
    lifted.into_iter().chain(written).collect()
}

fn lift_old_signature(attrs: &mut Value) -> Option<Node> {
    let new_key = |entry: &Entry| {
        let key = entry.name().strip_prefix("ratified_")?;
        OLD_SIGNATURE_KEYS.into_iter().find(|&known| known == key)
    };
    let is_old =
        |entry: &Entry| new_key(entry).is_some() || OLD_WITHDRAWAL_KEYS.contains(&entry.name());
    if !attrs.entries().iter().any(is_old) {
        return None;
    }
    let (old, kept): (Vec<_>, Vec<_>) = attrs.entries().iter().cloned().partition(is_old);
    *attrs = Value::Map(kept.into());
    let rename = |entry: Entry| {
        Some(Entry {
            key: Node::new(Value::string(new_key(&entry)?), entry.key.span),
            value: entry.value,
        })
    };
    let signature: Box<[Entry]> = old.into_iter().filter_map(rename).collect();
    let span = signature.first()?.key.span;
    Some(Node::new(Value::Map(signature), span))
}
