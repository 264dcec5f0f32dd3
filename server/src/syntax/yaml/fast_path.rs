//! A fast parser for the simple layout in which tools write YAML. libyaml would be half the cost of
//! indexing.
//!
//! It reads indented mappings and lists of plain or quoted scalars, with LF or CRLF. On anything
//! else, and on any error, it gives up and libyaml parses the text. A seeded test requires the same
//! nodes from both.

use smol_str::SmolStr;

use super::scalar;
use crate::syntax::{Entry, Node, Style, Value};
use crate::text::Span;

// A text within these bounds cannot reach a limit of flowline or of libyaml.
const MAX_BYTES: usize = 64 << 10;
const MAX_COLUMN: usize = 32;
const MAX_KEY_BYTES: usize = 128;
const MAX_KEYS: usize = 64;

/// The characters that have a special meaning at the start of a scalar.
const INDICATORS: &[u8] = b"-?:,[]{}#&*!|>%@`=< ";

/// Parses a top-level mapping. Returns `None` if the text needs libyaml.
pub(super) fn read(text: &str) -> Option<Node> {
    if text.len() > MAX_BYTES || !text.ends_with('\n') || has_special_characters(text) {
        return None;
    }
    let mut reader =
        Reader { text, line: 0, entries: Vec::with_capacity(16), folded: String::new() };
    let root = reader.map(0)?;
    (reader.line == text.len()).then_some(root)
}

/// Tabs, line breaks other than LF and CRLF, and what YAML forbids.
fn has_special_characters(text: &str) -> bool {
    let bytes = text.as_bytes();
    // Without an early exit, this loop is vectorised. The last byte is known to be a line feed.
    let is_control = |(&b, &next): (&u8, &u8)| {
        b.is_ascii_control() & (b != b'\n') & !((b == b'\r') & (next == b'\n'))
    };
    let has_controls =
        bytes.iter().zip(&bytes[1..]).fold(false, |has, pair| has | is_control(pair));
    let is_special = |c| {
        matches!(
            c,
            '\u{80}'..='\u{9f}' | '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}'
        )
    };
    has_controls || !text.is_ascii() && text.contains(is_special)
}

struct Reader<'text> {
    text: &'text str,
    /// Where the line that is being read starts.
    line: usize,
    /// The entries of all open mappings. Sharing one stack lets each mapping be allocated once, at
    /// its final size.
    entries: Vec<Entry>,
    /// Room in which the lines of a scalar are joined.
    folded: String,
}

impl<'text> Reader<'text> {
    /// The indentation of the current line, or `None` at the end of the text.
    fn indent(&self) -> Option<usize> {
        self.text[self.line..].bytes().position(|b| b != b' ')
    }

    fn is_at_dash(&self, column: usize) -> bool {
        self.indent() == Some(column) && self.text[self.line + column..].starts_with("- ")
    }

    /// Gives the current line from `start` on, and moves to the next.
    fn rest_of_line(&mut self, start: usize) -> Option<&'text str> {
        let rest = &self.text[start..];
        let rest = &rest[..memchr::memchr(b'\n', rest.as_bytes())?];
        self.line = start + rest.len() + 1;
        let rest = rest.strip_suffix('\r').unwrap_or(rest);
        (!rest.is_empty() && !rest.ends_with(' ')).then_some(rest)
    }

    /// The word at a column of the current line, if a colon follows that makes it a key.
    fn key(&self, column: usize) -> Option<Span> {
        let rest = &self.text.as_bytes()[self.line + column..];
        let len = rest.iter().position(|&b| !b.is_ascii_alphanumeric() && b != b'_')?;
        let is_key = matches!(rest[len..], [b':', b' ' | b'\r' | b'\n', ..]);
        (is_key && (1..=MAX_KEY_BYTES).contains(&len)).then(|| Span::at(self.line + column, len))
    }

    fn map(&mut self, column: usize) -> Option<Node> {
        let (start, first) = (self.line + column, self.entries.len());
        loop {
            let span = self.key(column)?;
            let key = Node::new(scalar::resolve(span.of(self.text).into()).ok()?, span);
            let earlier = &self.entries[first..];
            if earlier.len() == MAX_KEYS || earlier.iter().any(|entry| entry.key == key) {
                return None;
            }
            let value = self.value(column, span.end() + 1)?;
            let span = Span::new(start, value.outer_span().end());
            self.entries.push(Entry { key, value });
            if self.indent() != Some(column) {
                let value = Value::Map(self.entries.drain(first..).collect());
                return Some(Node { value, span, style: Style::Block });
            }
        }
    }

    /// The value of a key at `column`, whose colon ends at `after`.
    fn value(&mut self, column: usize, after: usize) -> Option<Node> {
        if self.text[after..].starts_with(' ') {
            return self.scalar(column, after + 1);
        }
        self.line = after + if self.text[after..].starts_with('\r') { 2 } else { 1 };
        match self.indent() {
            Some(below) if below > MAX_COLUMN => None,
            Some(below) if below >= column && self.is_at_dash(below) => self.list(below),
            Some(below) if below > column => self.map(below),
            _ => Some(Node::new(Value::Null, Span::at(after, 0))),
        }
    }

    fn list(&mut self, column: usize) -> Option<Node> {
        let (start, mut items) = (self.line + column, Vec::new());
        while self.is_at_dash(column) {
            items.push(match self.key(column + 2) {
                Some(_) => self.map(column + 2)?,
                None => self.scalar(column, self.line + column + 2)?,
            });
        }
        let span = Span::new(start, items.last()?.outer_span().end());
        Some(Node { value: Value::List(items.into()), span, style: Style::Block })
    }

    /// Reads a scalar, which continues over the lines that are indented further than `column`.
    fn scalar(&mut self, column: usize, start: usize) -> Option<Node> {
        let mut text = self.rest_of_line(start)?;
        let mut end = start + text.len();
        if self.indent().is_some_and(|indent| indent > column) {
            self.folded.clear();
            self.folded.reserve(self.text.len() - start);
            self.folded.push_str(text);
            while let Some(indent) = self.indent().filter(|&indent| indent > column) {
                let next = self.line + indent;
                let line = self.rest_of_line(next)?;
                self.folded.extend([" ", line]);
                end = next + line.len();
            }
            text = &self.folded;
        }
        let (value, span, style) = match text {
            "[]" => (Value::List(Box::default()), Span::new(start, end), Style::Flow),
            "{}" => (Value::Map(Box::default()), Span::new(start, end), Style::Flow),
            _ if text.starts_with(['\'', '"']) => {
                (Value::Str(unquoted(text)?), Span::new(start + 1, end - 1), Style::Quoted)
            }
            _ if is_plain(text.as_bytes()) => {
                (scalar::resolve(text.into()).ok()?, Span::new(start, end), Style::Plain)
            }
            _ => return None,
        };
        Some(Node { value, span, style })
    }
}

/// Whether all of it is one plain scalar, with no key or comment in it.
fn is_plain(text: &[u8]) -> bool {
    let is_text = |at: usize| match text[at] {
        b':' => text.get(at + 1).is_some_and(|&next| next != b' '),
        _ => text[at - 1] != b' ',
    };
    !INDICATORS.contains(&text[0]) && memchr::memchr2_iter(b':', b'#', text).all(is_text)
}

/// What stands between the quotes, unless it has a backslash escape or ends early.
fn unquoted(text: &str) -> Option<SmolStr> {
    let between = |quote| text.strip_prefix(quote)?.strip_suffix(quote);
    match between('\'') {
        Some(inner) if !inner.contains('\'') => Some(inner.into()),
        Some(inner) if inner.split("''").any(|part| part.contains('\'')) => None,
        Some(inner) => Some(inner.replace("''", "'").into()),
        None => between('"')
            .filter(|inner| memchr::memchr2(b'"', b'\\', inner.as_bytes()).is_none())
            .map(SmolStr::from),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::yaml::compose::compose;
    use crate::testing::for_each_seed;

    const WRITTEN_BY_A_TOOL: &str = "\
uid: SR-1
title: 'It''s: quoted, and
  folded'
text: Café a:b#c, folded
  - over three
  lines
rationale:
on: 2024-01-02
links:
- target: \"std:SR-2\"
  type: relates
- word
attrs:
  level: 1.50
  tags:
    - a:
      - ''
      b:
    - no
    - []
implementations: {}
";

    /// Says whether the shortcut was taken.
    fn check(text: &str) -> bool {
        let Some(root) = read(text) else { return false };
        // `Debug` shows the spans and styles, which equality leaves out.
        let expected = format!("{:?}", compose(text));
        let document = crate::syntax::yaml::ParsedYaml { root, ..Default::default() };
        assert_eq!(format!("{:?}", Ok::<_, ()>([document])), expected, "{text:?}");
        true
    }

    #[test]
    fn what_a_tool_writes_takes_the_shortcut() {
        assert!(check(WRITTEN_BY_A_TOOL));
        assert!(check(&WRITTEN_BY_A_TOOL.replace('\n', "\r\n")));
    }

    #[test]
    fn the_shortcut_gives_libyamls_nodes_or_nothing() {
        let pieces = "\n|\n|\n |\n  |\n    |\n- |\n  - |\nk: |\n  k:| | |  |:|: |-|- |?|,|#| #|'|''|\"|\\|[|]|{|}\
            |&a|*a|!|>|%|@|`|=|<<|~|.|---|...|0|yes|uid|é|\u{a0}|😀|\t|\r|\r\n|\r\n  |[]|{}|\u{85}|\u{2028}|\u{feff}|\u{7f}";
        let pieces: Vec<_> = pieces.split('|').chain(["|"]).collect();
        for_each_seed(10, |mut rng| {
            let original = WRITTEN_BY_A_TOOL.replace('\n', if rng.bool() { "\r\n" } else { "\n" });
            let (mut text, mut taken) = (original.clone(), 0);
            for round in 0..2000 {
                let start = text.floor_char_boundary(rng.usize(..=text.len()));
                let end = text.floor_char_boundary(start + rng.usize(..8) * rng.usize(..2));
                let piece = rng.choice(&pieces).filter(|_| rng.u8(..4) > 0).unwrap_or(&"");
                let edited = [&text[..start], piece, &text[end..]].concat();
                // Edits build on one another, so that the text drifts to the fast path's limits.
                if check(&edited) {
                    (text, taken) = (edited, taken + 1);
                }
                if round % 200 == 0 {
                    text.clone_from(&original);
                }
            }
            assert!(taken > 200, "only {taken} texts were compared");
        });
    }
}
