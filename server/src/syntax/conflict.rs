//! The markers that git leaves in a file where a merge has a conflict.

use super::SyntaxError;
use crate::text::{Span, line_at, lines};

/// Each conflict, from its `<<<<<<<` line to its `>>>>>>>` line.
pub(crate) fn hunks(text: &str) -> impl Iterator<Item = Span> {
    let mut start = None;
    lines(text).filter_map(move |line| {
        if line.of(text).starts_with("<<<<<<<") {
            start = Some(line);
        }
        line.of(text).starts_with(">>>>>>>").then(|| Some(start.take()?.cover(line)))?
    })
}

/// A parser's error says little about a conflict, so that is reported in its place.
pub(super) fn or(text: &str, error: SyntaxError) -> SyntaxError {
    let Some(first) = hunks(text).next() else { return error };
    let message = "this is a merge conflict; keep one side and remove the markers";
    SyntaxError::new(line_at(text, first.start()), message)
}

#[cfg(test)]
mod tests {
    use crate::syntax::{json, toml, yaml};

    #[test]
    fn every_parser_calls_a_conflict_one() {
        let conflict = |a: &str, b: &str| {
            format!("<<<<<<< HEAD\r\n{a}\r\n=======\r\n{b}\r\n>>>>>>> topic\r\n")
        };
        let (in_yaml, in_toml) = (conflict("a: 1", "a: 2"), conflict("a = 1", "a = 2"));
        let errors = [
            yaml::parse(&in_yaml).error,
            toml::parse(&in_toml).error,
            json::parse(&conflict("1", "2")).error,
        ];
        for error in errors.map(Option::unwrap) {
            assert!(error.message.contains("merge conflict"), "{}", error.message);
            assert_eq!(error.span.of(&in_yaml), "<<<<<<< HEAD");
        }
    }
}
