//! Reads YAML, Markdown and JSON into the same [`Composition`](super::composition::Composition),
//! and reports values that have the wrong shape.

mod fields;
mod flows_and_sequence;
mod header;
mod keys;
mod lowered;
pub(super) mod markdown;
mod structured;
mod values;

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use super::codes;
use super::composition::Form;
use super::file_name::is_named_as_composition;
use crate::model::Finding;
use crate::syntax::{Node, SyntaxError, json, yaml};
use crate::text::{Span, lines};
pub(super) use fields::MisspeltKeys;
use fields::Reader;
pub(super) use header::{Header, header_text};
pub(crate) use keys::{CONFIRMATIONS, keys_under};
pub(super) use lowered::Lowered;
pub(super) use values::{as_written, behaviors_in, one_or_more, texts_in};

/// The keys in `corrected` are read as if they were spelt right.
pub(super) fn lower(path: &Path, text: &str, form: Form, corrected: &MisspeltKeys) -> Lowered {
    match form {
        Form::Yaml => lower_yaml(path, text, corrected),
        Form::Markdown => markdown::lower(path, text),
        Form::Json => lower_json(path, text, corrected),
    }
}

fn lower_yaml(path: &Path, text: &str, corrected: &MisspeltKeys) -> Lowered {
    let (masked, unquoted_afters) = mask_unquoted_afters(text);
    let documents = yaml::parse_all(&masked);
    let nothing = Node::default();
    let mut reader = Reader::new(path, text, Form::Yaml, unquoted_afters, corrected);
    reader.add_repeated_keys(documents.iter().flat_map(|document| &document.repeats));
    let mut compositions = Vec::new();
    for root in documents.iter().map(|document| &document.root) {
        if root.entry("composition").is_some() {
            compositions.extend(reader.under_composition_key(root));
        } else if !root.is_null() && is_named_as_composition(path) {
            let head = root.entries().first().map_or(root.span, |entry| entry.key.span);
            compositions.push(reader.composition(head, root));
        }
    }
    if compositions.is_empty() {
        compositions.push(reader.composition(Span::default(), &nothing));
    }
    let error = documents.iter().find_map(|document| document.error.as_ref());
    Lowered {
        compositions,
        findings: reader.findings,
        misspelt_keys: reader.misspelt_keys,
        refusal: error.map(|error| refusal(error, text)),
    }
}

fn lower_json(path: &Path, text: &str, corrected: &MisspeltKeys) -> Lowered {
    let document = json::parse(text);
    let root = &document.root;
    let object = root.get("decomposition").filter(|_| root.get("intent").is_none()).unwrap_or(root);
    let head = if object.is_collection() { Span::at(object.span.start(), 1) } else { object.span };
    let mut reader = Reader::new(path, text, Form::Json, Vec::new(), corrected);
    let compositions = vec![reader.composition(head, object)];
    Lowered {
        compositions,
        findings: reader.findings,
        misspelt_keys: reader.misspelt_keys,
        refusal: document.error.as_ref().map(|error| refusal(error, text)),
    }
}

pub(super) fn refusal(error: &SyntaxError, text: &str) -> Finding {
    if error.is_limit {
        return error.into();
    }
    let is_reference = error.span.of(text).starts_with('@');
    let remedy = if is_reference { "; put a reference that starts with `@` in quotes" } else { "" };
    Finding::new(codes::IDD_SYNTAX, error.span, format!("{}{remedy}", error.message))
}

/// Overwrites each `[a, b] -> c` after `after:` with letters, which YAML accepts.
///
/// Offsets stay valid, and the value is later read from the file's own text.
fn mask_unquoted_afters(text: &str) -> (String, Vec<Span>) {
    static UNQUOTED: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?:^[\s-]*|\{\s*)after:\s+(\[[^\]#]*\]\s*(?:->|→)[^#}]*)").unwrap()
    });
    let (mut masked, mut spans) = (text.to_owned(), Vec::new());
    for line in lines(text) {
        let content = line.of(text);
        let values: Vec<_> = UNQUOTED.captures_iter(content).filter_map(|all| all.get(1)).collect();
        let before = values.first().map_or("", |first| &content[..first.start()]);
        let is_in_quotes = ['"', '\''].iter().any(|&quote| before.matches(quote).count() % 2 == 1);
        if is_in_quotes {
            continue;
        }
        for value in values {
            let span = Span::from(value.range()).shifted(line.start()).trimmed(text);
            masked.replace_range(span.range(), &"x".repeat(span.len()));
            spans.push(span);
        }
    }
    (masked, spans)
}
