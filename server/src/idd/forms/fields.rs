//! Reads typed values from a YAML or JSON tree, and reports keys and values that do not fit.

use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};

use super::written;
use crate::idd::codes;
use crate::idd::composition::Form;
use crate::idd::word::Word;
use crate::model::{Finding, Location, Rule};
use crate::syntax::yaml::RepeatedKey;
use crate::syntax::{Entry, Node, Value};
use crate::text::Span;

/// Keys that belong to one primitive, and whom they belong to.
const OWNED: [(&str, &str); 7] = [
    ("goal", "the intent"),
    ("objective", "the intent"),
    ("success_criteria", "the intent"),
    ("activation", "a trigger"),
    ("confirmation", "a trigger"),
    ("behaviors", "the composition"),
    ("agents", "the composition"),
];

/// One key and its value. Unlike an `Entry`, it may stand for a value that YAML would drop.
#[derive(Clone, Copy)]
pub(super) struct Field<'a> {
    pub(super) name: &'a str,
    pub(super) key: Span,
    pub(super) value: &'a Node,
}

/// A value of the wrong type, which has been reported.
pub(super) struct Unread;

pub(super) struct Reader<'a> {
    pub(super) path: &'a Path,
    pub(super) text: &'a str,
    pub(super) form: Form,
    /// The `after` values that were masked, in order.
    pub(super) unquoted: Vec<Span>,
    /// By the span of the later key.
    repeats: FxHashMap<Span, &'a RepeatedKey>,
    pub(super) findings: Vec<Finding>,
}

impl<'a> Reader<'a> {
    pub(super) fn new(path: &'a Path, text: &'a str, form: Form, unquoted: Vec<Span>) -> Self {
        Self { path, text, form, unquoted, repeats: FxHashMap::default(), findings: Vec::new() }
    }

    pub(super) fn remember(&mut self, repeats: impl Iterator<Item = &'a RepeatedKey>) {
        self.repeats.extend(repeats.map(|repeat| (repeat.key.span, repeat)));
    }

    pub(super) fn report(&mut self, rule: &'static Rule, span: Span, message: impl Into<String>) {
        self.findings.push(Finding::new(rule, span, message));
    }

    /// A mapping's fields. Of a key that is written again, the first counts.
    pub(super) fn fields(&mut self, map: &'a Node) -> Vec<Field<'a>> {
        let all: Vec<_> = map.entries().iter().flat_map(|entry| self.writings(entry)).collect();
        let (mut fields, mut first_keys) = (Vec::new(), FxHashMap::default());
        for field in all {
            let Some(&first) = first_keys.get(field.name) else {
                first_keys.insert(field.name, field.key);
                fields.push(field);
                continue;
            };
            if matches!(field.name, "intent" | "goal" | "objective") {
                self.second_intent(field.key, first);
            } else if !field.name.starts_with("x-") {
                let message = format!("`{}` is written twice; the first counts", field.name);
                let finding = Finding::new(codes::INVALID_FIELD, field.key, message);
                self.findings
                    .push(finding.with_related(Location::new(self.path, first), "the first"));
            }
        }
        fields
    }

    /// Each time that an entry's key was written, in order.
    fn writings(&self, entry: &'a Entry) -> Vec<Field<'a>> {
        let name = entry.key.as_str().unwrap_or(entry.key.span.of(self.text));
        let mut found = vec![Field { name, key: entry.key.span, value: &entry.value }];
        // Aliases can give two keys one span.
        let mut seen = FxHashSet::default();
        while let Some(repeat) = found.last().and_then(|last| self.repeats.get(&last.key))
            && seen.insert(repeat.earlier)
        {
            found.push(Field { name, key: repeat.earlier, value: &repeat.lost });
        }
        found.reverse();
        found
    }

    pub(super) fn second_intent(&mut self, span: Span, first: Span) {
        self.findings.push(second_intent(self.path, span, first));
    }

    pub(super) fn unknown(&mut self, field: Field, owner: &str, known: &[&str]) {
        if !field.name.starts_with("x-") {
            let message = format!("{owner} has no field `{}`", field.name);
            let finding = Finding::new(codes::UNKNOWN_FIELD, field.key, message);
            self.findings.push(finding.suggesting(self.path, field.name, known));
        }
    }

    /// For a key that an intent, a trigger or an agent does not have.
    pub(super) fn foreign(&mut self, field: Field, primitive: &str, known: &[&str]) {
        match OWNED.iter().find(|(key, _)| *key == field.name) {
            Some((key, owner)) => {
                let message = format!("`{key}` belongs to {owner}, not to {primitive}");
                self.report(codes::MISPLACED_FIELD, field.key, message);
            }
            None => self.unknown(field, primitive, known),
        }
    }

    pub(super) fn refuse(&mut self, what: &str, node: &Node, expected: &str) -> Unread {
        let message = format!("{what} must be {expected}, but it is {}", node.kind());
        self.report(codes::INVALID_FIELD, node.span, message);
        Unread
    }

    fn refuse_field(&mut self, field: Field, expected: &str) -> Unread {
        self.refuse(&format!("`{}`", field.name), field.value, expected)
    }

    /// Text that is not blank. A date or a word such as `no` is text to whoever wrote it.
    pub(super) fn text(&mut self, field: Field) -> Result<Option<Word>, Unread> {
        let word = written(field.value, self.text);
        match field.value.value {
            Value::Null => Ok(None),
            Value::Bool(_) if !matches!(word.key().as_str(), "true" | "false") => Ok(Some(word)),
            Value::Str(_) | Value::Date(_) | Value::Timestamp(_) => {
                Ok(Some(word).filter(|word| !word.text.is_empty()))
            }
            _ => Err(self.refuse_field(field, "text")),
        }
    }

    /// Like `text`, but with the file's own line breaks, so that every part of it has a span.
    pub(super) fn prose(&mut self, field: Field) -> Result<Option<Word>, Unread> {
        Ok(self.text(field)?.map(|word| self.verbatim(word)))
    }

    pub(super) fn verbatim(&self, word: Word) -> Word {
        let source = word.span.of(self.text);
        let is_literal = source.split_whitespace().eq(word.text.split_whitespace());
        if is_literal { Word::within(self.text, source) } else { word }
    }

    pub(super) fn list(&mut self, field: Field<'a>) -> Result<&'a [Node], Unread> {
        match &field.value.value {
            Value::Null => Ok(&[]),
            Value::List(items) => Ok(items),
            Value::Str(_) if self.form == Form::Json => Ok(std::slice::from_ref(field.value)),
            _ => Err(self.refuse_field(field, "a list")),
        }
    }

    /// A list of mappings, where one mapping stands for a list of one.
    pub(super) fn one_or_more(&mut self, field: Field<'a>) -> Result<&'a [Node], Unread> {
        match &field.value.value {
            Value::Null => Ok(&[]),
            Value::List(items) => Ok(items),
            Value::Map(_) => Ok(std::slice::from_ref(field.value)),
            _ => Err(self.refuse_field(field, "a mapping or a list of mappings")),
        }
    }

    pub(super) fn mapping(&mut self, what: &str, node: &'a Node) -> Result<Vec<Field<'a>>, Unread> {
        match node.value {
            Value::Null | Value::Map(_) => Ok(self.fields(node)),
            _ => Err(self.refuse(what, node, "a mapping")),
        }
    }

    /// The entries of a list of text that are not blank.
    pub(super) fn words(&mut self, field: Field<'a>) -> Result<Vec<Word>, Unread> {
        let (mut words, mut fault) = (Vec::new(), None);
        for item in self.list(field)?.iter().filter(|item| !item.is_null()) {
            if item.is_collection() {
                fault = Some(self.refuse(&format!("an entry of `{}`", field.name), item, "text"));
            } else {
                words.push(written(item, self.text));
            }
        }
        words.retain(|word| !word.text.is_empty());
        match fault {
            Some(fault) if words.is_empty() => Err(fault),
            _ => Ok(words),
        }
    }
}

pub(super) fn second_intent(path: &Path, span: Span, first: Span) -> Finding {
    let message =
        "a composition has one intent with one goal; move this to a composition of its own";
    Finding::new(codes::MULTIPLE_INTENTS, span, message)
        .with_related(Location::new(path, first), "the first")
}
