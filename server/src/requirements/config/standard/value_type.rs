//! The values that a `type` or an `enum` declaration accepts.

use std::sync::LazyLock;

use jiff::civil::Date;
use regex::{Captures, Regex};
use smol_str::SmolStr;

use crate::requirements::config::AttributeKind;
use crate::requirements::time;
use crate::syntax::Value;
use crate::text::listed;

#[derive(Clone, Debug)]
pub(crate) struct ValueType {
    pub(super) kind: AttributeKind,
    /// Its base is `file`: a string that names a file of the project.
    pub(crate) is_file: bool,
    pub(super) min: Option<Ordered>,
    pub(super) max: Option<Ordered>,
    pub(super) pattern: Option<Pattern>,
    pub(super) values: Vec<SmolStr>,
}

/// A value of a kind that has an order.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(super) enum Ordered {
    Number(f64),
    Date(Date),
}

#[derive(Clone, Debug)]
pub(super) struct Pattern {
    written: SmolStr,
    whole: Regex,
}

impl ValueType {
    pub(super) fn of_base(name: &str) -> Option<Self> {
        let is_file = name == "file";
        let kind = if is_file { AttributeKind::String } else { AttributeKind::named(name)? };
        Some(Self { kind, is_file, min: None, max: None, pattern: None, values: Vec::new() })
    }

    pub(super) fn is_ordered(&self) -> bool {
        matches!(self.kind, AttributeKind::Int | AttributeKind::Float | AttributeKind::Date)
    }

    pub(super) fn ordered(&self, value: &Value) -> Option<Ordered> {
        match self.kind {
            AttributeKind::Date => time::date(value).map(Ordered::Date),
            _ => value.as_number().map(Ordered::Number),
        }
    }

    /// Reads a bound, or the operand of a condition. A number may be written as text.
    pub(super) fn read_ordered(&self, value: &Value) -> Option<Ordered> {
        let number = match (self.kind, value.as_str().map(str::trim)) {
            (AttributeKind::Int, Some(text)) => Value::Int(text.parse().ok()?),
            (AttributeKind::Float, Some(text)) => Value::Float(text.parse().ok()?),
            _ => return self.ordered(value).filter(|_| self.kind.accepts(value)),
        };
        self.ordered(&number)
    }

    /// What a value would have to be, in words; nothing if it is accepted.
    pub(crate) fn expectation(
        &self,
        value: &Value,
        is_file: impl Fn(&str) -> bool,
    ) -> Option<String> {
        let text = value.as_str().unwrap_or_default();
        let (fits, expected) = match self.kind {
            _ if self.is_file => (is_file(text), "the path of a file, from the project's root"),
            AttributeKind::Enum
                if !self.values.iter().any(|known| value.as_str() == Some(known)) =>
            {
                return Some(format!("one of {}", listed(&self.values)));
            }
            AttributeKind::String => (!text.is_empty() && !text.contains('\n'), "one line of text"),
            AttributeKind::Text => (!text.is_empty(), "text"),
            kind => (kind.accepts(value), kind.description()),
        };
        if !fits {
            return Some(expected.to_owned());
        }
        if let Some(pattern) = self.pattern.as_ref().filter(|pattern| !pattern.whole.is_match(text))
        {
            return Some(format!("text that matches `{}`", pattern.written));
        }
        let value = self.ordered(value)?;
        let too_low = self.min.filter(|&min| value < min).map(|min| format!("at least {min}"));
        too_low.or_else(|| self.max.filter(|&max| value > max).map(|max| format!("at most {max}")))
    }
}

impl std::fmt::Display for Ordered {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Number(number) => number.fmt(f),
            Self::Date(date) => date.fmt(f),
        }
    }
}

fn compiled(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is valid")
}

/// What tl refuses, because Python and JavaScript read it differently.
static NOT_PORTABLE: LazyLock<Regex> =
    LazyLock::new(|| compiled(r"\\[dDwWsSbBAZzG1-9]|\(\?[=!<a-zA-Z]"));

/// An escape, a character class, a count or a stray brace: where Python and `regex` may differ.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    compiled(r"(?s)\\.|\[(?<class>\^?\]?(?:\\.|[^\]\\])*)\]|\{(?<count>[0-9]+|[0-9]*,[0-9]*)\}|\{")
});

/// An escape, or a character that only `regex` gives a meaning inside a class.
static IN_CLASS: LazyLock<Regex> = LazyLock::new(|| compiled(r"(?s)\\.|[\[&~]"));

impl Pattern {
    pub(super) fn new(written: &str) -> Result<Self, String> {
        if let Some(found) = NOT_PORTABLE.find(written) {
            return Err(format!(
                "a pattern may not have `{}`, which Python and JavaScript read differently",
                found.as_str()
            ));
        }
        let translated = TOKEN.replace_all(written, |token: &Captures<'_>| {
            match (token.name("class"), token.name("count")) {
                (Some(class), _) => {
                    let plain = |found: &Captures<'_>| translate_character(&found[0]);
                    format!("[{}]", IN_CLASS.replace_all(class.as_str(), plain))
                }
                (_, Some(count)) => format!("{{0{}}}", count.as_str()),
                _ => translate_character(&token[0]),
            }
        });
        // Alone first, since the wrapping would balance a pattern such as `a)(b`.
        match Regex::new(&translated).and_then(|_| Regex::new(&format!("^(?:{translated})$"))) {
            Ok(whole) => Ok(Self { written: written.into(), whole }),
            Err(_) => Err(format!("`{written}` is not a regular expression")),
        }
    }
}

/// One character, escaped or not, as `regex` must be given it.
fn translate_character(token: &str) -> String {
    match token.strip_prefix('\\') {
        // Python has no Unicode classes, so this is made an escape that `regex` refuses too.
        Some("p" | "P") => r"\q".to_owned(),
        Some(letter) if letter.starts_with(|c: char| c.is_ascii_alphanumeric()) => token.to_owned(),
        escaped => regex::escape(escaped.unwrap_or(token)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_means_what_it_means_to_python() {
        for (pattern, accepted, refused) in [
            ("[a-z]+|[0-9]{2}", "42", "a42"),
            ("a{,2}", "aa", "aaa"),
            ("a{b}", "a{b}", "ab"),
            ("[[a&&b]+", "[&a", "c"),
            (r"\<\/x\>", "</x>", "/x"),
            (r"[^]\\]", "a", "]"),
        ] {
            let whole = Pattern::new(pattern).unwrap().whole;
            assert!(whole.is_match(accepted) && !whole.is_match(refused), "{pattern}");
        }
        for pattern in [r"\d+", "(?i)a", "(?=a)a", r"(a)\1", r"\p{L}", "a)(b", "[a"] {
            assert!(Pattern::new(pattern).is_err(), "{pattern}");
        }
    }
}
