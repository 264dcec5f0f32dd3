//! Prints values as Python does. Fingerprints and composed artifacts depend on these exact bytes.

use std::borrow::Cow;
use std::fmt::{self, Display, Formatter, Write};
use std::sync::LazyLock;

use regex::Regex;

use super::{Timestamp, Value};

/// Python's `str.isspace`, which counts four separators that Unicode does not.
pub(crate) fn is_space(c: char) -> bool {
    c.is_whitespace() || ('\u{1c}'..='\u{1f}').contains(&c)
}

/// Python's `str.strip`.
pub(crate) fn strip(text: &str) -> &str {
    text.trim_matches(is_space)
}

impl Value {
    /// Python's `str`.
    pub(crate) fn text(&self) -> Cow<'_, str> {
        self.as_str().map_or_else(|| self.to_string().into(), Cow::from)
    }
}

/// Python's `str`.
impl Display for Value {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Str(text) => f.write_str(text),
            Self::Date(date) => write!(f, "{date}"),
            Self::Timestamp(time) => write_timestamp(f, time),
            other => Repr(other).fmt(f),
        }
    }
}

/// Python's `repr`.
pub(crate) struct Repr<'a>(pub(crate) &'a Value);

impl Display for Repr<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let comma = |index| if index == 0 { "" } else { ", " };
        match self.0 {
            Value::Null => f.write_str("None"),
            Value::Bool(flag) => f.write_str(if *flag { "True" } else { "False" }),
            Value::Int(number) => write!(f, "{number}"),
            Value::BigInt(digits) => f.write_str(digits),
            Value::Float(number) => write_float(f, *number),
            Value::Str(text) => write_quoted(f, text, is_printable),
            Value::Bytes(bytes) => {
                f.write_char('b')?;
                let text: String = bytes.iter().copied().map(char::from).collect();
                write_quoted(f, &text, |c| c.is_ascii() && is_printable(c))
            }
            Value::Date(d) => write!(f, "datetime.date({}, {}, {})", d.year(), d.month(), d.day()),
            Value::Timestamp(time) => write_timestamp_repr(f, time),
            Value::List(items) => {
                f.write_char('[')?;
                for (index, item) in items.iter().enumerate() {
                    write!(f, "{}{}", comma(index), Repr(item))?;
                }
                f.write_char(']')
            }
            Value::Map(entries) => {
                f.write_char('{')?;
                for (index, entry) in entries.iter().enumerate() {
                    write!(f, "{}{}: {}", comma(index), Repr(&entry.key), Repr(&entry.value))?;
                }
                f.write_char('}')
            }
        }
    }
}

fn write_float(f: &mut Formatter<'_>, number: f64) -> fmt::Result {
    if number.is_nan() {
        return f.write_str("nan");
    }
    // Rust switches to an exponent where Python does, but writes it without sign or padding.
    let shortest = format!("{number:?}");
    match shortest.split_once('e').and_then(|(digits, e)| Some((digits, e.parse::<i32>().ok()?))) {
        Some((digits, exponent)) => write!(f, "{digits}e{exponent:+03}"),
        None => f.write_str(&shortest),
    }
}

fn is_printable(c: char) -> bool {
    static HIDDEN: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"[\p{C}\p{Z}]").unwrap());
    if c.is_ascii() { !c.is_control() } else { !HIDDEN.is_match(c.encode_utf8(&mut [0; 4])) }
}

fn write_quoted(f: &mut Formatter<'_>, text: &str, is_shown: fn(char) -> bool) -> fmt::Result {
    let quote = if text.contains('\'') && !text.contains('"') { '"' } else { '\'' };
    f.write_char(quote)?;
    for c in text.chars() {
        match c {
            '\n' => f.write_str("\\n"),
            '\r' => f.write_str("\\r"),
            '\t' => f.write_str("\\t"),
            c if c == quote || c == '\\' => write!(f, "\\{c}"),
            c if is_shown(c) => f.write_char(c),
            '\0'..='\u{ff}' => write!(f, "\\x{:02x}", c as u32),
            '\u{100}'..='\u{ffff}' => write!(f, "\\u{:04x}", c as u32),
            _ => write!(f, "\\U{:08x}", c as u32),
        }?;
    }
    f.write_char(quote)
}

fn write_timestamp(f: &mut Formatter<'_>, &Timestamp { local, zone }: &Timestamp) -> fmt::Result {
    write!(f, "{} {:02}:{:02}:{:02}", local.date(), local.hour(), local.minute(), local.second())?;
    if local.subsec_nanosecond() != 0 {
        write!(f, ".{:06}", local.subsec_nanosecond() / 1000)?;
    }
    let Some(minutes) = zone else { return Ok(()) };
    let sign = if minutes < 0 { '-' } else { '+' };
    write!(f, "{sign}{:02}:{:02}", minutes.abs() / 60, minutes.abs() % 60)
}

fn write_timestamp_repr(f: &mut Formatter<'_>, time: &Timestamp) -> fmt::Result {
    let (t, micros) = (time.local, time.local.subsec_nanosecond() / 1000);
    write!(f, "datetime.datetime({}, {}, {}, ", t.year(), t.month(), t.day())?;
    write!(f, "{}, {}", t.hour(), t.minute())?;
    if t.second() != 0 || micros != 0 {
        write!(f, ", {}", t.second())?;
    }
    if micros != 0 {
        write!(f, ", {micros}")?;
    }
    match time.zone.map(|minutes| minutes * 60) {
        None => f.write_char(')'),
        Some(0) => f.write_str(", tzinfo=datetime.timezone.utc)"),
        Some(seconds) => {
            let days = if seconds < 0 { "days=-1, " } else { "" };
            let seconds = seconds.rem_euclid(86_400);
            write!(f, ", tzinfo=datetime.timezone(datetime.timedelta({days}seconds={seconds})))")
        }
    }
}
