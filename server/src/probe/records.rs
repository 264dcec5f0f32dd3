//! The JSON lines in which a test records its checks.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde_json::Value;

/// Returns the records, which are objects with a boolean `ok`, and the number of lines that are not.
pub(super) fn parse(report: &str) -> (Vec<Value>, usize) {
    // Some writers start each appended piece with a byte order mark.
    let lines = report.lines().map(|line| line.trim_start_matches('\u{feff}').trim());
    let (mut records, mut unparsable) = (Vec::new(), 0);
    for line in lines.filter(|line| !line.is_empty()) {
        match serde_json::from_str::<Value>(&with_quoted_non_numbers(line)) {
            Ok(record) if record["ok"].is_boolean() => records.push(record),
            _ => unparsable += 1,
        }
    }
    (records, unparsable)
}

/// Quotes a bare `NaN` or `Infinity`, as Python and Java write them. They are not valid JSON, but
/// the record should count: such a value is often the very failure.
fn with_quoted_non_numbers(line: &str) -> Cow<'_, str> {
    static STRING_OR_NON_NUMBER: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#""(?:[^"\\]|\\.)*"|(NaN|-?Infinity)"#).unwrap());
    STRING_OR_NON_NUMBER.replace_all(line, |found: &Captures| match found.get(1) {
        Some(word) => format!("\"{}\"", word.as_str()),
        None => found[0].to_owned(),
    })
}
