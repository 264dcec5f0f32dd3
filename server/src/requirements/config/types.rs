//! `[types]`: the item types and their attributes.

use smol_str::SmolStr;

use super::reader::{Reader, find};
use crate::model::Behaviour;
use crate::syntax::{Entry, Value};

#[derive(Debug, Default)]
pub(crate) struct ItemType {
    pub(crate) name: SmolStr,
    pub(crate) normative: Option<bool>,
    pub(crate) attributes: Vec<Attribute>,
    /// The attributes that are fingerprinted, sorted.
    pub(crate) normative_attributes: Vec<SmolStr>,
}

#[derive(Debug, Default)]
pub(crate) struct Attribute {
    pub(crate) name: SmolStr,
    pub(crate) kind: Option<AttributeKind>,
    pub(crate) is_required: bool,
    /// Its values are paths, and signatures cover those files.
    pub(crate) is_file: bool,
    /// Empty unless it is an enum.
    pub(crate) choices: Vec<Value>,
    /// What a new item starts with. It plays no part in a verdict.
    pub(crate) default: Option<Value>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum AttributeKind {
    Enum,
    String,
    Text,
    Int,
    Float,
    Bool,
    Date,
}

impl AttributeKind {
    const ALL: [Self; 7] =
        [Self::Enum, Self::String, Self::Text, Self::Int, Self::Float, Self::Bool, Self::Date];

    pub(crate) fn names() -> impl Iterator<Item = &'static str> + Clone {
        Self::ALL.into_iter().map(Self::name)
    }

    pub(crate) fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|kind| kind.name() == name)
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Enum => "enum",
            Self::String => "string",
            Self::Text => "text",
            Self::Int => "int",
            Self::Float => "float",
            Self::Bool => "bool",
            Self::Date => "date",
        }
    }

    /// What a value of this kind is, for a message.
    pub(crate) fn description(self) -> &'static str {
        match self {
            Self::Enum => "one of its values",
            Self::String | Self::Text => "text",
            Self::Int => "a whole number",
            Self::Float => "a number",
            Self::Bool => "true or false",
            Self::Date => "a date such as 2026-02-01, without a time",
        }
    }

    /// An enum accepts anything here, since its values are checked by a rule of their own.
    pub(crate) fn accepts(self, value: &Value) -> bool {
        match self {
            Self::Enum => true,
            Self::String | Self::Text => value.as_str().is_some(),
            Self::Int => matches!(value, Value::Int(_) | Value::BigInt(_)),
            Self::Float => matches!(value, Value::Int(_) | Value::BigInt(_) | Value::Float(_)),
            Self::Bool => value.as_bool().is_some(),
            Self::Date => crate::requirements::time::date(value).is_some(),
        }
    }
}

pub(super) fn read_type<'a>(reader: &mut Reader<'a>, entry: &'a Entry) -> ItemType {
    let body = reader.table(Some(entry));
    let normative = find(body, "normative").and_then(|flag| reader.flag(flag));
    let attributes = reader.table(find(body, "attrs"));
    let mut normative_attributes: Vec<SmolStr> = attributes
        .iter()
        .filter(|attribute| is_set(attribute, "normative"))
        .map(|attribute| attribute.name().into())
        .collect();
    normative_attributes.sort();
    let attributes = attributes.iter().map(|entry| read_attribute(reader, entry)).collect();
    ItemType { name: entry.name().into(), normative, attributes, normative_attributes }
}

fn is_set(attribute: &Entry, key: &str) -> bool {
    attribute.value.get(key).is_some_and(|flag| flag.is_truthy())
}

fn read_attribute(reader: &mut Reader<'_>, entry: &Entry) -> Attribute {
    let (name, body) = (entry.name(), &entry.value);
    let written_kind = body
        .get("type")
        .filter(|kind| reader.one_of(kind, "a kind of attribute", AttributeKind::names()));
    let mut attribute = Attribute {
        name: name.into(),
        kind: written_kind.and_then(|kind| AttributeKind::named(kind.as_str()?)),
        is_required: is_set(entry, "required"),
        default: body.get("default").map(|default| default.value.clone()),
        ..Attribute::default()
    };
    let mut values = body.entry("values");
    if reader.behaviour == Behaviour::V5 {
        attribute.is_file = body.get("file").is_some_and(|flag| flag.as_bool() == Some(true));
        for flag in ["required", "normative", "list"].iter().filter_map(|key| body.entry(key)) {
            reader.flag(flag);
        }
        if let Some(misshapen) = values.take_if(|values| !values.value.is_list_of_scalars()) {
            reader.expected(misshapen, "a list of single values");
            return attribute;
        }
    }
    if let Some(kind) = written_kind.filter(|_| attribute.kind == Some(AttributeKind::Enum)) {
        match values.filter(|values| values.value.is_truthy()) {
            Some(values) => {
                attribute.choices = reader.members(values).into_iter().map(|n| n.value).collect();
            }
            None => reader.refuse(kind.span, format!("the enum `{name}` needs `values`")),
        }
    }
    attribute
}
