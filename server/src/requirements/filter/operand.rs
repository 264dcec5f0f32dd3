//! The values that filters compute with, and Python's operations on them.

use std::borrow::Cow;
use std::cmp::Ordering;

use smol_str::SmolStr;

use crate::syntax::filter::{Collection, Comparator};
use crate::syntax::python::{self, Repr};
use crate::syntax::{Entry, Value};

#[derive(Clone, Debug)]
pub(super) enum Operand<'a> {
    /// Never a list.
    Value(Cow<'a, Value>),
    Many(Collection, Vec<Operand<'a>>),
    Links,
}

impl<'a> From<&'a Value> for Operand<'a> {
    fn from(value: &'a Value) -> Self {
        match value {
            Value::List(items) => Self::Many(
                Collection::List,
                items.iter().map(|item| (&item.value).into()).collect(),
            ),
            other => Self::Value(Cow::Borrowed(other)),
        }
    }
}

impl From<bool> for Operand<'_> {
    fn from(flag: bool) -> Self {
        Operand::owned(Value::Bool(flag))
    }
}

/// GQL's "unknown" is null.
impl From<Option<bool>> for Operand<'_> {
    fn from(truth: Option<bool>) -> Self {
        truth.map_or(Self::NULL, Self::from)
    }
}

impl PartialEq for Operand<'_> {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Value(a), Self::Value(b)) => a == b,
            (Self::Many(Collection::Set, a), Self::Many(Collection::Set, b)) => {
                is_subset(a, b) && is_subset(b, a)
            }
            (Self::Many(kind, a), Self::Many(other_kind, b)) => kind == other_kind && a == b,
            (a, b) => matches!((a, b), (Self::Links, Self::Links)),
        }
    }
}

fn is_subset<'a>(part: &[Operand<'a>], whole: &[Operand<'a>]) -> bool {
    part.iter().all(|member| whole.contains(member))
}

impl<'a> Operand<'a> {
    pub(super) const NULL: Self = Self::Value(Cow::Owned(Value::Null));

    pub(super) fn owned(value: Value) -> Self {
        Self::Value(Cow::Owned(value))
    }

    pub(super) fn text(text: impl Into<SmolStr>) -> Self {
        Self::owned(Value::Str(text.into()))
    }

    pub(super) fn collection(kind: Collection, members: Vec<Self>) -> Result<Self, String> {
        if kind == Collection::Set {
            members.iter().try_for_each(Self::as_key)?;
        }
        Ok(Self::Many(kind, members))
    }

    pub(super) fn value(&self) -> Option<&Value> {
        if let Self::Value(value) = self { Some(value) } else { None }
    }

    pub(super) fn as_str(&self) -> Option<&str> {
        self.value()?.as_str()
    }

    pub(super) fn is_none(&self) -> bool {
        self.value().is_some_and(Value::is_null)
    }

    /// The entries of a mapping. The only one that we make ourselves is empty.
    fn as_map(&self) -> Option<&'a [Entry]> {
        match self {
            Self::Value(Cow::Borrowed(value)) => value.as_map(),
            other => other.value()?.as_map().map(|_| &[][..]),
        }
    }

    pub(super) fn is_truthy(&self) -> bool {
        match self {
            Self::Value(value) => value.is_truthy(),
            Self::Many(_, members) => !members.is_empty(),
            Self::Links => true,
        }
    }

    fn described(&self) -> String {
        match self {
            Self::Value(value) if !value.is_collection() => {
                format!("`{}`", crate::text::shortened(&Repr(value).to_string(), 30))
            }
            Self::Value(_) => "a mapping".to_owned(),
            Self::Many(..) => "a list".to_owned(),
            Self::Links => "`links`".to_owned(),
        }
    }

    /// Python looks up only what it can hash.
    fn as_key(&self) -> Result<(), String> {
        match self {
            Self::Many(Collection::Tuple, members) => members.iter().try_for_each(Self::as_key),
            Self::Value(value) if !value.is_collection() => Ok(()),
            Self::Links => Ok(()),
            other => Err(format!("{} cannot be a key, or a member of a set", other.described())),
        }
    }

    fn look_up(&self, entries: &'a [Entry]) -> Result<Option<Self>, String> {
        self.as_key()?;
        let entry = entries.iter().find(|entry| self.value() == Some(&entry.key.value));
        Ok(entry.map(|entry| (&entry.value.value).into()))
    }

    pub(super) fn signed(&self, is_minus: bool) -> Result<Self, String> {
        match (self.value().and_then(Value::as_int), self.value().and_then(Value::as_number)) {
            (Some(whole), _) => Ok(Operand::owned(Value::Int(if is_minus {
                whole.saturating_neg()
            } else {
                whole
            }))),
            (_, Some(number)) => {
                Ok(Operand::owned(Value::Float(if is_minus { -number } else { number })))
            }
            _ => Err(format!("{} is not a number", self.described())),
        }
    }

    pub(super) fn compare(&self, comparator: Comparator, other: &Self) -> Result<bool, String> {
        let is = |test: fn(Ordering) -> bool| Ok(self.order(other)?.is_some_and(test));
        match comparator {
            Comparator::Equal => Ok(self == other),
            Comparator::NotEqual => Ok(self != other),
            Comparator::Less => is(Ordering::is_lt),
            Comparator::AtMost => is(Ordering::is_le),
            Comparator::Greater => is(Ordering::is_gt),
            Comparator::AtLeast => is(Ordering::is_ge),
            Comparator::In => other.holds(self),
            Comparator::NotIn => Ok(!other.holds(self)?),
            Comparator::Contains | Comparator::StartsWith | Comparator::EndsWith => {
                Err("only GQL has this comparison".to_owned())
            }
        }
    }

    fn order(&self, other: &Self) -> Result<Option<Ordering>, String> {
        let unordered =
            || format!("{} and {} cannot be put in order", self.described(), other.described());
        match (self, other) {
            (Self::Many(Collection::Set, a), Self::Many(Collection::Set, b)) => {
                let (within, around) = (is_subset(a, b), is_subset(b, a));
                Ok((within || around).then(|| around.cmp(&within)))
            }
            (Self::Many(kind, a), Self::Many(other_kind, b)) if kind == other_kind => {
                let difference = a.iter().zip(b).find(|(a, b)| a != b);
                difference.map_or(Ok(Some(a.len().cmp(&b.len()))), |(a, b)| a.order(b))
            }
            (Self::Value(a), Self::Value(b)) => match (&**a, &**b) {
                (Value::Str(a), Value::Str(b)) => Ok(Some(a.cmp(b))),
                (Value::Bytes(a), Value::Bytes(b)) => Ok(Some(a.cmp(b))),
                (Value::Date(a), Value::Date(b)) => Ok(Some(a.cmp(b))),
                (Value::Timestamp(a), Value::Timestamp(b))
                    if a.zone.is_some() == b.zone.is_some() =>
                {
                    let zones = i64::from(a.zone.unwrap_or(0) - b.zone.unwrap_or(0));
                    Ok(Some(
                        a.local
                            .duration_since(b.local)
                            .cmp(&jiff::SignedDuration::from_mins(zones)),
                    ))
                }
                (a, b) => a
                    .as_number()
                    .zip(b.as_number())
                    .map(|(a, b)| a.partial_cmp(&b))
                    .ok_or_else(unordered),
            },
            _ => Err(unordered()),
        }
    }

    fn holds(&self, member: &Self) -> Result<bool, String> {
        if let (Self::Value(whole), Self::Value(part)) = (self, member)
            && let (Value::Bytes(whole), Value::Bytes(part)) = (&**whole, &**part)
        {
            return Ok(memchr::memmem::find(whole, part).is_some());
        }
        match (self, self.as_map(), self.as_str().zip(member.as_str())) {
            (Self::Many(Collection::Set, members), ..) => {
                member.as_key().map(|()| members.contains(member))
            }
            (Self::Many(_, members), ..) => Ok(members.contains(member)),
            (_, Some(entries), _) => Ok(member.look_up(entries)?.is_some()),
            (_, _, Some((text, part))) => Ok(text.contains(part)),
            _ => Err(format!("{} cannot be sought in {}", member.described(), self.described())),
        }
    }

    pub(super) fn index(self, index: &Self) -> Result<Self, String> {
        if let Some(entries) = self.as_map() {
            let missing = || format!("there is no {}; `get` allows for that", index.described());
            return index.look_up(entries)?.ok_or_else(missing);
        }
        let members = match (&self, self.as_str()) {
            (Self::Many(Collection::List | Collection::Tuple, members), _) => members.clone(),
            (_, Some(text)) => text
                .chars()
                .map(|c| Operand::owned(Value::string(c.encode_utf8(&mut [0; 4]))))
                .collect(),
            _ => Vec::new(),
        };
        let position =
            index.value().and_then(|index| index.as_int().or(index.as_bool().map(i64::from)));
        let position = position.and_then(|at| {
            usize::try_from(if at < 0 { at + members.len() as i64 } else { at }).ok()
        });
        let missing = || format!("{} has no element {}", self.described(), index.described());
        position.and_then(|at| members.into_iter().nth(at)).ok_or_else(missing)
    }

    pub(super) fn call(self, method: &str, arguments: Vec<Self>) -> Result<Self, String> {
        let result = match (self.as_map(), self.as_str()) {
            (Some(entries), _) => call_on_map(entries, method, &arguments)?,
            (_, Some(text)) => call_on_text(text, method, &arguments),
            _ => None,
        };
        result.ok_or_else(|| {
            format!("{} has no method `{method}` that takes these arguments", self.described())
        })
    }
}

fn call_on_map<'a>(
    entries: &'a [Entry],
    method: &str,
    arguments: &[Operand<'a>],
) -> Result<Option<Operand<'a>>, String> {
    let each = |kind, part: fn(&'a Entry) -> Operand<'a>| {
        Some(Operand::Many(kind, entries.iter().map(part).collect()))
    };
    let pair = |entry: &'a Entry| {
        Operand::Many(
            Collection::Tuple,
            vec![(&entry.key.value).into(), (&entry.value.value).into()],
        )
    };
    Ok(match (method, arguments) {
        ("get", [key]) => key.look_up(entries)?.or(Some(Operand::NULL)),
        ("get", [key, default]) => key.look_up(entries)?.or(Some(default.clone())),
        ("keys", []) => each(Collection::Set, |entry| (&entry.key.value).into()),
        ("values", []) => each(Collection::List, |entry| (&entry.value.value).into()),
        ("items", []) => each(Collection::Set, pair),
        _ => None,
    })
}

fn call_on_text<'a>(text: &str, method: &str, arguments: &[Operand<'a>]) -> Option<Operand<'a>> {
    let string = |text: &str| Some(Operand::owned(Value::string(text)));
    match (method, arguments) {
        ("lower", []) => string(&text.to_lowercase()),
        ("upper", []) => string(&text.to_uppercase()),
        ("strip", []) => string(python::strip(text)),
        ("strip", [none]) if none.is_none() => string(python::strip(text)),
        ("strip", [letters]) => {
            letters.as_str().and_then(|letters| string(text.trim_matches(|c| letters.contains(c))))
        }
        ("startswith" | "endswith", [affixes, bounds @ ..]) if bounds.len() <= 2 => {
            let text = sliced(text, bounds)?;
            let fits = |affix: &str| {
                if method == "startswith" { text.starts_with(affix) } else { text.ends_with(affix) }
            };
            let affixes = match affixes {
                Operand::Many(Collection::Tuple, several) => several.as_slice(),
                one => std::slice::from_ref(one),
            };
            let first = affixes.iter().find(|affix| affix.as_str().is_none_or(fits));
            first.map_or(Some(false), |affix| affix.as_str().map(|_| true)).map(Operand::from)
        }
        _ => None,
    }
}

/// Python's `text[start:end]`.
fn sliced<'t>(text: &'t str, bounds: &[Operand<'_>]) -> Option<&'t str> {
    let offset = |index: usize, default: usize| {
        let Some(bound) = bounds.get(index).filter(|bound| !bound.is_none()) else {
            return Some(default);
        };
        let at = bound.value()?.as_int()?;
        let at = if at < 0 { (at + text.chars().count() as i64).max(0) } else { at };
        Some(text.char_indices().nth(at as usize).map_or(text.len(), |(offset, _)| offset))
    };
    Some(text.get(offset(0, 0)?..offset(1, text.len())?).unwrap_or_default())
}
