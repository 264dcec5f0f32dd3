//! The types that YAML 1.1, as PyYAML reads it, gives to scalars.

use std::sync::LazyLock;

use num_bigint::BigInt;
use regex::Regex;
use smol_str::SmolStr;

use crate::syntax::{Timestamp, Value};

/// Python refuses to convert longer runs of digits, and the work grows with their square.
const MAX_DIGITS: usize = 4300;

static INT: LazyLock<Regex> = LazyLock::new(|| {
    anchored_regex("[-+]?(?:0b[01_]+|0[0-7_]*|0x[0-9a-fA-F_]+|[1-9][0-9_]*(?::[0-5]?[0-9])*)")
});
static FLOAT: LazyLock<Regex> = LazyLock::new(|| {
    anchored_regex(concat!(
        r"(?:[-+]?[0-9][0-9_]*\.[0-9_]*|\.[0-9][0-9_]*)(?:[eE][-+][0-9]+)?",
        r"|[-+]?[0-9][0-9_]*(?::[0-5]?[0-9])+\.[0-9_]*|[-+]?\.(?:inf|Inf|INF)|\.(?:nan|NaN|NAN)",
    ))
});
static TIME: LazyLock<Regex> = LazyLock::new(|| {
    anchored_regex(concat!(
        r"([0-9]{4})-([0-9]{1,2})-([0-9]{1,2})",
        r"(?:(?:[Tt]|[ \t]+)([0-9]{1,2}):([0-9]{2}):([0-9]{2})(?:\.([0-9]*))?",
        r"(?:[ \t]*(Z|([-+])([0-9]{1,2})(?::([0-9]{2}))?))?)?",
    ))
});

fn anchored_regex(pattern: &str) -> Regex {
    Regex::new(&format!("^(?:{pattern})$")).expect("the pattern is valid")
}

/// The value of a plain scalar. The error names the type that it resembles, such as "a date".
pub(super) fn resolve(text: SmolStr) -> Result<Value, &'static str> {
    if !matches!(text.as_bytes(), [b'0'..=b'9' | b'-' | b'+' | b'.', ..]) {
        return Ok(match text.as_str() {
            "" | "~" | "null" | "Null" | "NULL" => Value::Null,
            "yes" | "Yes" | "YES" | "true" | "True" | "TRUE" | "on" | "On" | "ON" => {
                Value::Bool(true)
            }
            "no" | "No" | "NO" | "false" | "False" | "FALSE" | "off" | "Off" | "OFF" => {
                Value::Bool(false)
            }
            _ => Value::Str(text),
        });
    }
    // The commonest number needs no pattern. One with a leading zero is octal.
    if text.starts_with(|c| matches!(c, '1'..='9'))
        && let Ok(number) = text.parse()
    {
        return Ok(Value::Int(number));
    }
    let is_loose_date = text.len() < 10; // `2024-1-2` is text, unless a time follows it.
    if INT.is_match(&text) {
        integer(&text).ok_or("a number")
    } else if FLOAT.is_match(&text) {
        float(&text).ok_or("a number")
    } else if !is_loose_date && TIME.is_match(&text) {
        timestamp(&text).ok_or("a date")
    } else {
        Ok(Value::Str(text))
    }
}

/// The value of a scalar with one of YAML's own tags, such as `int` for `!!int`.
pub(super) fn tagged(tag: &str, text: &SmolStr) -> Option<Value> {
    match tag {
        "str" => Some(Value::Str(text.clone())),
        "null" => Some(Value::Null),
        "bool" => resolve(text.to_lowercase().into()).ok().filter(|v| v.as_bool().is_some()),
        "int" => integer(text),
        "float" => float(text),
        "timestamp" => timestamp(text),
        "binary" => Some(Value::Bytes(base64(text))),
        _ => None,
    }
}

fn integer(text: &str) -> Option<Value> {
    let text = Some(text.replace('_', "")).filter(|text| text.len() <= MAX_DIGITS)?;
    let digits = text.trim_start_matches(['+', '-']);
    let parse = |digits: &str, radix| BigInt::parse_bytes(digits.as_bytes(), radix);
    let magnitude = match digits.as_bytes() {
        [b'0', b'b', ..] => parse(&digits[2..], 2),
        [b'0', b'x', ..] => parse(&digits[2..], 16),
        [b'0', ..] => parse(digits, 8),
        _ => {
            digits.split(':').try_fold(BigInt::ZERO, |sum, part| Some(sum * 60 + parse(part, 10)?))
        }
    }?;
    let number = if text.starts_with('-') { -magnitude } else { magnitude };
    Some(
        i64::try_from(&number)
            .map_or_else(|_| Value::BigInt(number.to_string().into()), Value::Int),
    )
}

fn float(text: &str) -> Option<Value> {
    let text = text.replace('_', "").to_lowercase();
    let magnitude = match text.trim_start_matches(['+', '-']) {
        ".inf" => f64::INFINITY,
        ".nan" => f64::NAN,
        // Summed from the right, as PyYAML does, so that it rounds alike.
        digits => digits.rsplit(':').zip(0..).try_fold(0.0, |sum, (part, place)| {
            Some(sum + part.parse::<f64>().ok()? * 60_f64.powi(place))
        })?,
    };
    Some(Value::Float(if text.starts_with('-') { -magnitude } else { magnitude }))
}

pub(in crate::syntax) fn timestamp(text: &str) -> Option<Value> {
    let parts = TIME.captures(text)?;
    let part = |index| parts.get(index).map_or("", |part| part.as_str());
    let small = |index| part(index).parse::<i8>().unwrap_or(0);
    let year = part(1).parse().ok().filter(|&year| year > 0)?;
    let date = jiff::civil::Date::new(year, small(2), small(3)).ok()?;
    if part(4).is_empty() {
        return Some(Value::Date(date));
    }
    let micros: i32 = format!("{:0<6.6}", part(7)).parse().ok()?;
    let time = jiff::civil::Time::new(small(4), small(5), small(6), micros * 1000).ok()?;
    let minutes = i32::from(small(10)) * 60 + i32::from(small(11));
    let zone = (!part(8).is_empty()).then_some(if part(9) == "-" { -minutes } else { minutes });
    let local = date.to_datetime(time);
    (minutes < 24 * 60).then(|| Value::Timestamp(Box::new(Timestamp { local, zone })))
}

/// Decodes base64, skipping other characters as Python's decoder does.
fn base64(text: &str) -> Box<[u8]> {
    const DIGITS: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    let sextets: Vec<usize> = text.chars().filter_map(|c| DIGITS.find(c)).collect();
    let bytes = |group: &[usize]| {
        let bits =
            group.iter().fold(0, |bits, sextet| bits << 6 | sextet) << (6 * (4 - group.len()));
        (1..group.len()).map(move |index| (bits >> (24 - 8 * index)) as u8)
    };
    sextets.chunks(4).flat_map(bytes).collect()
}
