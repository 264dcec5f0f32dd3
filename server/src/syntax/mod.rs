//! File formats, lowered to values with byte spans. Knows nothing of what the values mean.
//!
//! Parsing never fails: it returns what it could read beside the first error.

pub(crate) mod citation;
pub(crate) mod conflict;
pub(crate) mod directive;
pub(crate) mod filter;
mod grammars;
pub(crate) mod json;
pub(crate) mod markdown;
pub(crate) mod marker;
mod node;
pub(crate) mod python;
pub(crate) mod toml;
pub(crate) mod yaml;

pub(crate) use node::{Entry, Node, Style, Timestamp, Value};

use crate::text::Span;

/// How deep YAML, JSON and filters may nest.
pub(crate) const MAX_DEPTH: usize = 128;

/// How many bad lines are blanked in search of a text that parses.
const SALVAGE_ATTEMPTS: usize = 12;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct SyntaxError {
    pub(crate) span: Span,
    pub(crate) message: String,
    /// The text may be well formed, but it is past one of our limits.
    pub(crate) is_limit: bool,
}

impl SyntaxError {
    pub(crate) fn new(span: Span, message: impl Into<String>) -> Self {
        Self { span, message: message.into(), is_limit: false }
    }

    pub(crate) fn limit(span: Span, message: impl Into<String>) -> Self {
        Self { is_limit: true, ..Self::new(span, message) }
    }
}

/// Overwrites a span with spaces, so that every offset stays valid.
pub(crate) fn blank(text: &mut String, span: Span) {
    let spaces: String = span
        .of(text)
        .bytes()
        .map(|b| if matches!(b, b'\r' | b'\n') { b as char } else { ' ' })
        .collect();
    if !spaces.is_empty() {
        text.replace_range(span.range(), &spaces);
    }
}

/// The line at `offset`, or the nearest line above it if it is blank.
fn nonblank_line_at(text: &str, offset: usize) -> Span {
    let line = crate::text::line_at(text, offset);
    crate::text::line_at(text, text[..line.end()].trim_end().len())
}

/// What to underline for an error at `offset`: the rest of its line, or the last line before it.
fn error_span(text: &str, offset: usize) -> Span {
    let offset = text.floor_char_boundary(offset);
    let rest = Span::new(offset, crate::text::line_at(text, offset).end()).trimmed(text);
    if rest.is_empty() { nonblank_line_at(text, offset).trimmed(text) } else { rest }
}
