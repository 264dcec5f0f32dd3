//! Reads typed values from a YAML or JSON tree, and reports keys and values that do not fit.

use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};

use super::keys::usual_spelling;
use super::lowered::second_intent;
use super::values::as_written;
use crate::idd::codes;
use crate::idd::composition::{Composition, Form, Part};
use crate::idd::names::SpannedText;
use crate::model::{Applicability, Finding, Location, Rule};
use crate::syntax::yaml::RepeatedKey;
use crate::syntax::{Entry, Node, Value};
use crate::text::{Span, nearest};

/// Keys that are valid in only one place, each with that place.
const HOME_OF_KEY: [(&str, &str); 7] = [
    ("goal", "the intent"),
    ("objective", "the intent"),
    ("success_criteria", "the intent"),
    ("activation", "a trigger"),
    ("confirmation", "a trigger"),
    ("behaviors", "the composition"),
    ("agents", "the composition"),
];

/// The unknown keys that plainly stand for a known one, each by its span.
pub(crate) type MisspeltKeys = FxHashMap<Span, &'static str>;

/// One key and its value. Unlike an `Entry`, it may be the earlier copy of a repeated key.
#[derive(Clone, Copy)]
pub(super) struct Field<'a> {
    pub(super) name: &'a str,
    pub(super) key: Span,
    pub(super) value: &'a Node,
    /// The mapping that the key is in.
    parent: &'a Node,
}

impl Field<'_> {
    /// A finding that underlines the key and has it as its subject.
    pub(super) fn finding(&self, rule: &'static Rule, message: String) -> Finding {
        Finding::new(rule, self.key, message).about(self.name)
    }
}

/// The error for a value of the wrong type. It has already been reported.
pub(super) struct WrongType;

pub(super) struct Reader<'a> {
    pub(super) path: &'a Path,
    pub(super) text: &'a str,
    pub(super) form: Form,
    /// The `after` values that need quotes to be valid YAML, in order.
    pub(super) unquoted_afters: Vec<Span>,
    /// The repeated keys, by the span of the later copy.
    repeats: FxHashMap<Span, &'a RepeatedKey>,
    corrected: &'a MisspeltKeys,
    pub(super) misspelt_keys: MisspeltKeys,
    pub(super) findings: Vec<Finding>,
}

impl<'a> Reader<'a> {
    pub(super) fn new(
        path: &'a Path,
        text: &'a str,
        form: Form,
        unquoted_afters: Vec<Span>,
        corrected: &'a MisspeltKeys,
    ) -> Self {
        Self {
            path,
            text,
            form,
            unquoted_afters,
            repeats: FxHashMap::default(),
            corrected,
            misspelt_keys: MisspeltKeys::default(),
            findings: Vec::new(),
        }
    }

    pub(super) fn add_repeated_keys(&mut self, repeats: impl Iterator<Item = &'a RepeatedKey>) {
        self.repeats.extend(repeats.map(|repeat| (repeat.key.span, repeat)));
    }

    pub(super) fn report(&mut self, rule: &'static Rule, span: Span, message: impl Into<String>) {
        self.findings.push(Finding::new(rule, span, message));
    }

    /// A mapping's fields. If a key is repeated, the first copy counts and the others are reported.
    pub(super) fn fields(&mut self, map: &'a Node) -> Vec<Field<'a>> {
        let all: Vec<_> = map.entries().iter().flat_map(|entry| self.copies(map, entry)).collect();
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
                let finding = field.finding(codes::INVALID_FIELD, message);
                self.findings
                    .push(finding.with_related(Location::new(self.path, first), "the first"));
            }
        }
        fields
    }

    /// Every copy of an entry's key in its mapping, in the order of the file.
    fn copies(&self, parent: &'a Node, entry: &'a Entry) -> Vec<Field<'a>> {
        let name = entry.key.as_str().unwrap_or(entry.key.span.of(self.text));
        let name = self.corrected.get(&entry.key.span).copied().unwrap_or(name);
        let mut found = vec![Field { name, key: entry.key.span, value: &entry.value, parent }];
        // Aliases can give two keys one span.
        let mut seen = FxHashSet::default();
        while let Some(repeat) = found.last().and_then(|last| self.repeats.get(&last.key))
            && seen.insert(repeat.earlier)
        {
            found.push(Field { name, key: repeat.earlier, value: &repeat.lost, parent });
        }
        found.reverse();
        found
    }

    pub(super) fn second_intent(&mut self, span: Span, first: Span) {
        self.findings.push(second_intent(self.path, span, first));
    }

    pub(super) fn unknown(&mut self, field: Field, owner: &str, known: &[&'static str]) {
        if !field.name.starts_with("x-") {
            let message = format!("{owner} has no field `{}`", field.name);
            let finding = field.finding(codes::UNKNOWN_FIELD, message);
            let siblings = field.parent.keys().flat_map(|key| [key, usual_spelling(key)]);
            let finding = finding.suggesting_key(self.path, field.name, known, siblings);
            if finding.fixes.iter().any(|fix| fix.applicability == Applicability::Safe) {
                let meant = nearest(field.name, known.iter().copied());
                self.misspelt_keys.extend(meant.map(|meant| (field.key, meant)));
            }
            self.findings.push(finding);
        }
    }

    /// Reports a key that an intent, a trigger or an agent does not have.
    pub(super) fn unknown_or_misplaced(
        &mut self,
        field: Field,
        primitive: &str,
        known: &[&'static str],
    ) {
        match HOME_OF_KEY.iter().find(|(key, _)| *key == field.name) {
            Some((key, owner)) => {
                let message = format!("`{key}` belongs to {owner}, not to {primitive}");
                self.findings.push(field.finding(codes::MISPLACED_FIELD, message));
            }
            None => self.unknown(field, primitive, known),
        }
    }

    pub(super) fn refuse(&mut self, what: &str, node: &Node, expected: &str) -> WrongType {
        self.findings.push(wrong_type(what, node, expected));
        WrongType
    }

    pub(super) fn refuse_field(&mut self, field: Field, expected: &str) -> WrongType {
        let finding = wrong_type(&format!("`{}`", field.name), field.value, expected);
        self.findings.push(finding.about(field.name));
        WrongType
    }

    /// The value as text, or `None` if it is blank. A date or a value such as `no` counts as text.
    pub(super) fn text(&mut self, field: Field) -> Result<Option<SpannedText>, WrongType> {
        let value = as_written(field.value, self.text);
        match field.value.value {
            Value::Null => Ok(None),
            Value::Bool(_) if !matches!(value.key().as_str(), "true" | "false") => Ok(Some(value)),
            Value::Str(_) | Value::Date(_) | Value::Timestamp(_) => {
                Ok(Some(value).filter(|value| !value.text.is_empty()))
            }
            _ => Err(self.refuse_field(field, "text")),
        }
    }

    /// Like `text`, but with the file's own line breaks, so that every part of it has a span.
    pub(super) fn prose(&mut self, field: Field) -> Result<Option<SpannedText>, WrongType> {
        Ok(self.text(field)?.map(|value| self.verbatim(value)))
    }

    /// The text as it is in the file, if that differs from the parsed value only in white space.
    pub(super) fn verbatim(&self, value: SpannedText) -> SpannedText {
        let source = value.span.of(self.text);
        let is_literal = source.split_whitespace().eq(value.text.split_whitespace());
        if is_literal { SpannedText::within(self.text, source) } else { value }
    }

    pub(super) fn list(&mut self, field: Field<'a>) -> Result<&'a [Node], WrongType> {
        match &field.value.value {
            Value::Null => Ok(&[]),
            Value::List(items) => Ok(items),
            Value::Str(_) if self.form == Form::Json => Ok(std::slice::from_ref(field.value)),
            _ => Err(self.refuse_field(field, "a list")),
        }
    }

    /// The reference that stands for an intent or a trigger: a word, or a mapping with only `ref`.
    pub(super) fn reference(&self, node: &Node) -> Option<SpannedText> {
        let node = node.get("ref").filter(|_| node.entries().len() == 1).unwrap_or(node);
        let is_word = node.as_str().is_some_and(|text| text.split_whitespace().count() == 1);
        (is_word && self.form == Form::Yaml).then(|| as_written(node, self.text))
    }

    /// A list of mappings or references. A single one is read as a list of one.
    pub(super) fn one_or_more(&mut self, field: Field<'a>) -> Result<&'a [Node], WrongType> {
        match &field.value.value {
            Value::Null => Ok(&[]),
            Value::List(items) => Ok(items),
            Value::Map(_) => Ok(std::slice::from_ref(field.value)),
            _ if self.reference(field.value).is_some() => Ok(std::slice::from_ref(field.value)),
            _ => Err(self.refuse_field(field, "a mapping or a list of mappings")),
        }
    }

    pub(super) fn mapping(
        &mut self,
        what: &str,
        node: &'a Node,
    ) -> Result<Vec<Field<'a>>, WrongType> {
        match node.value {
            Value::Null | Value::Map(_) => Ok(self.fields(node)),
            _ => Err(self.refuse(what, node, "a mapping")),
        }
    }

    /// The items of a list of text, without the blank ones.
    pub(super) fn texts(&mut self, field: Field<'a>) -> Result<Vec<SpannedText>, WrongType> {
        let (mut values, mut error) = (Vec::new(), None);
        for item in self.list(field)?.iter().filter(|item| !item.is_null()) {
            if item.is_collection() {
                error = Some(self.refuse(&format!("an entry of `{}`", field.name), item, "text"));
            } else {
                values.push(as_written(item, self.text));
            }
        }
        values.retain(|value| !value.text.is_empty());
        match error {
            Some(error) if values.is_empty() => Err(error),
            _ => Ok(values),
        }
    }
}

fn wrong_type(what: &str, node: &Node, expected: &str) -> Finding {
    let message = format!("{what} must be {expected}, but it is {}", node.kind());
    Finding::new(codes::INVALID_FIELD, node.span, message)
}

impl Composition {
    /// The value that was read. If there is none, marks `part` as unreadable and returns a default.
    pub(super) fn or_mark_unreadable<T: Default>(
        &mut self,
        part: Part,
        read: Result<T, WrongType>,
    ) -> T {
        read.inspect_err(|_| self.mark_unreadable(part)).unwrap_or_default()
    }
}
