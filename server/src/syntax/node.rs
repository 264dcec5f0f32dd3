//! The tree that YAML, TOML and JSON are all lowered to.

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use crate::text::Span;

/// A value and its span. Two nodes are equal when Python would call their values equal.
#[derive(Clone, Debug, Default)]
pub(crate) struct Node {
    pub(crate) value: Value,
    /// For a scalar, its text without quotes, tag or anchor.
    pub(crate) span: Span,
    pub(crate) style: Style,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Style {
    #[default]
    Plain,
    Quoted,
    /// A `|` or `>` scalar, or a collection laid out by indentation or under a header.
    Block,
    /// A collection in brackets.
    Flow,
}

/// A value as Python holds it, since both reference tools compare and print Python values.
#[derive(Clone, Debug, Default)]
pub(crate) enum Value {
    #[default]
    Null,
    Bool(bool),
    Int(i64),
    /// The decimal digits of an integer that does not fit `Int`. A second `SmolStr` would make
    /// every value a third larger.
    BigInt(Box<str>),
    Float(f64),
    Str(SmolStr),
    Bytes(Box<[u8]>),
    Date(jiff::civil::Date),
    Timestamp(Box<Timestamp>),
    List(Box<[Node]>),
    Map(Box<[Entry]>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Timestamp {
    pub(crate) local: jiff::civil::DateTime,
    /// Minutes east of UTC, if a zone was written.
    pub(crate) zone: Option<i32>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Entry {
    pub(crate) key: Node,
    pub(crate) value: Node,
}

impl Node {
    pub(crate) fn new(value: Value, span: Span) -> Self {
        Self { value, span, style: Style::Plain }
    }

    /// Converts a span within a string value to a span in the file. If escapes or folding changed
    /// the offsets, returns the span of the whole value.
    pub(crate) fn span_of(&self, part: Span) -> Span {
        match self.as_str() {
            Some(text) if text.len() == self.span.len() => part.shifted(self.span.start()),
            _ => self.span,
        }
    }

    /// The value that these keys lead to, through nested maps.
    pub(crate) fn at(&self, keys: &[&str]) -> Option<&Self> {
        keys.iter().try_fold(self, |node, key| node.get(key))
    }

    /// The span with any quotes.
    pub(crate) fn outer_span(&self) -> Span {
        match self.style {
            Style::Quoted => Span::new(self.span.start().saturating_sub(1), self.span.end() + 1),
            _ => self.span,
        }
    }
}

impl std::ops::Deref for Node {
    type Target = Value;

    fn deref(&self) -> &Value {
        &self.value
    }
}

impl PartialEq for Node {
    fn eq(&self, other: &Self) -> bool {
        self.value == other.value
    }
}

impl Entry {
    /// The key, or an empty string if the key is not a string.
    pub(crate) fn name(&self) -> &str {
        self.key.as_str().unwrap_or_default()
    }

    /// The key and the value, with any quotes.
    pub(crate) fn span(&self) -> Span {
        let key = self.key.outer_span();
        Span::new(key.start(), self.value.outer_span().end().max(key.end()))
    }

    /// What to underline when the value is wrong. That is the key if the value is empty or a whole
    /// block.
    pub(crate) fn value_span(&self) -> Span {
        let is_block = self.value.style == Style::Block && self.value.as_str().is_none();
        if is_block || self.value.span.is_empty() { self.key.span } else { self.value.span }
    }
}

impl Value {
    pub(crate) fn string(text: &str) -> Self {
        Self::Str(text.into())
    }

    pub(crate) fn is_null(&self) -> bool {
        matches!(self, Self::Null)
    }

    pub(crate) fn as_str(&self) -> Option<&str> {
        if let Self::Str(text) = self { Some(text) } else { None }
    }

    pub(crate) fn as_bool(&self) -> Option<bool> {
        if let Self::Bool(flag) = self { Some(*flag) } else { None }
    }

    pub(crate) fn as_int(&self) -> Option<i64> {
        if let Self::Int(number) = self { Some(*number) } else { None }
    }

    /// Python counts a boolean as a number.
    pub(crate) fn as_number(&self) -> Option<f64> {
        match self {
            Self::Bool(flag) => Some(f64::from(*flag)),
            Self::Int(number) => Some(*number as f64),
            Self::BigInt(digits) => digits.parse().ok(),
            Self::Float(number) => Some(*number),
            _ => None,
        }
    }

    pub(crate) fn as_list(&self) -> Option<&[Node]> {
        if let Self::List(items) = self { Some(items) } else { None }
    }

    pub(crate) fn as_map(&self) -> Option<&[Entry]> {
        if let Self::Map(entries) = self { Some(entries) } else { None }
    }

    /// The items of a list; none for anything else.
    pub(crate) fn items(&self) -> &[Node] {
        self.as_list().unwrap_or_default()
    }

    /// The entries of a map; none for anything else.
    pub(crate) fn entries(&self) -> &[Entry] {
        self.as_map().unwrap_or_default()
    }

    /// The keys of a map, as [`Entry::name`] gives them.
    pub(crate) fn keys(&self) -> impl Iterator<Item = &str> {
        self.entries().iter().map(Entry::name)
    }

    pub(crate) fn entry(&self, key: &str) -> Option<&Entry> {
        self.entries().iter().find(|entry| entry.key.as_str() == Some(key))
    }

    pub(crate) fn get(&self, key: &str) -> Option<&Node> {
        self.entry(key).map(|entry| &entry.value)
    }

    pub(crate) fn is_collection(&self) -> bool {
        matches!(self, Self::List(_) | Self::Map(_))
    }

    pub(crate) fn is_list_of_scalars(&self) -> bool {
        self.as_list().is_some_and(|items| !items.iter().any(|item| item.is_collection()))
    }

    pub(crate) fn is_list_of_strings(&self) -> bool {
        self.as_list().is_some_and(|items| items.iter().all(|item| item.as_str().is_some()))
    }

    pub(crate) fn is_truthy(&self) -> bool {
        match self {
            Self::Null => false,
            Self::Str(text) => !text.is_empty(),
            Self::Bytes(bytes) => !bytes.is_empty(),
            Self::List(items) => !items.is_empty(),
            Self::Map(entries) => !entries.is_empty(),
            other => other.as_number() != Some(0.0),
        }
    }

    /// What kind of value this is, for a message: "a list".
    pub(crate) fn kind(&self) -> &'static str {
        match self {
            Self::Null => "empty",
            Self::Bool(_) => "a boolean",
            Self::Int(_) | Self::BigInt(_) | Self::Float(_) => "a number",
            Self::Str(_) => "text",
            Self::Bytes(_) => "binary data",
            Self::Date(_) | Self::Timestamp(_) => "a date",
            Self::List(_) => "a list",
            Self::Map(_) => "a mapping",
        }
    }
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Null, Self::Null) => true,
            (Self::Str(a), Self::Str(b)) => a == b,
            (Self::BigInt(a), Self::BigInt(b)) => a == b,
            (Self::Int(a), Self::Int(b)) => a == b,
            (Self::Bytes(a), Self::Bytes(b)) => a == b,
            (Self::Date(a), Self::Date(b)) => a == b,
            (Self::Timestamp(a), Self::Timestamp(b)) => a == b,
            (Self::List(a), Self::List(b)) => a == b,
            (Self::Map(a), Self::Map(b)) => a.len() == b.len() && has_all(b, a),
            (a, b) => a.as_number().is_some_and(|number| b.as_number() == Some(number)),
        }
    }
}

/// Whether a mapping has each of these entries, in any order.
fn has_all(map: &[Entry], entries: &[Entry]) -> bool {
    const MOST_SEARCHED: usize = 16;
    if map.len() <= MOST_SEARCHED {
        return entries.iter().all(|entry| map.contains(entry));
    }
    // `1`, `1.0` and `true` are one key.
    let name = |entry: &Entry| match entry.key.as_number() {
        Some(number) => number.to_string(),
        None => super::python::Repr(&entry.key).to_string(),
    };
    let by_key: FxHashMap<_, _> = map.iter().map(|entry| (name(entry), entry)).collect();
    entries.iter().all(|entry| by_key.get(&name(entry)) == Some(&entry))
}

/// A value that JSON has no type for, such as a date, becomes a string.
impl From<&Value> for serde_json::Value {
    fn from(value: &Value) -> Self {
        match value {
            Value::Null => Self::Null,
            Value::Bool(flag) => (*flag).into(),
            Value::Int(number) => (*number).into(),
            Value::Float(number) if number.is_finite() => (*number).into(),
            Value::List(items) => items.iter().map(|item| Self::from(&item.value)).collect(),
            Value::Map(entries) => entries
                .iter()
                .map(|entry| (entry.key.text(), Self::from(&entry.value.value)))
                .collect(),
            other => other.text().into(),
        }
    }
}
