//! The times that signatures, implementations and `[project] adopted` record.

use jiff::Timestamp;
use jiff::civil::{Date, DateTime};
use jiff::tz::Offset;

use crate::syntax::{Node, Value, python};
use crate::text::{Span, shortened};

/// A time in UTC, to the second. It prints as tl writes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Utc(DateTime);

/// A value that stands where a time should, at which tl stops.
#[derive(Clone, Debug)]
pub(super) struct NoTime {
    pub(super) span: Span,
    written: String,
}

impl Utc {
    /// Reads a date, a date with a time, or either as ISO 8601 text. No zone means UTC.
    ///
    /// Null and empty text are no time, and no fault.
    pub(super) fn read(value: &Node) -> Result<Option<Self>, NoTime> {
        let text = value.text();
        if value.is_null() || text.is_empty() {
            return Ok(None);
        }
        let text = python::strip(&text);
        let zoned = text.parse::<Timestamp>().map(|time| Offset::UTC.to_datetime(time));
        let time = zoned.or_else(|_| text.parse::<DateTime>());
        match time.and_then(|time| time.with().subsec_nanosecond(0).build()) {
            // Python does not read a zone's name in brackets.
            Ok(time) if !text.contains('[') => Ok(Some(Self(time))),
            _ => Err(NoTime { span: value.span, written: shortened(text, 40) }),
        }
    }
}

/// A date without a time: one of YAML's, or text of the form `YYYY-MM-DD`.
pub(super) fn date(value: &Value) -> Option<Date> {
    match value {
        Value::Date(date) => Some(*date),
        Value::Str(text) => text.parse().ok().filter(|date: &Date| date.to_string() == *text),
        _ => None,
    }
    .filter(|date| date.year() > 0)
}

impl std::fmt::Display for Utc {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}Z", self.0)
    }
}

impl std::fmt::Display for NoTime {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "`{}` is not a time such as `2026-02-01` or `2026-02-01T09:30:00Z`", self.written)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::yaml;

    fn read(yaml: &str) -> Result<Option<String>, NoTime> {
        Ok(Utc::read(&yaml::parse(yaml).root)?.map(|time| time.to_string()))
    }

    #[test]
    fn every_form_of_a_time_becomes_utc() {
        for (written, utc) in [
            ("2026-02-01", "2026-02-01T00:00:00Z"),
            ("' 2026-02-01 '", "2026-02-01T00:00:00Z"),
            ("2026-02-01 09:30:00.75", "2026-02-01T09:30:00Z"),
            ("2026-02-01T00:30:00+01:00", "2026-01-31T23:30:00Z"),
            ("'2026-02-01T09:30Z'", "2026-02-01T09:30:00Z"),
        ] {
            assert_eq!(read(written).unwrap().as_deref(), Some(utc));
        }
        assert_eq!(read("''").unwrap(), None);
        assert!(["last week", "'2026-02-30'", "true"].iter().all(|text| read(text).is_err()));
    }
}
