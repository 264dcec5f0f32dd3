//! A name in running text: in prose, a filter, a directive or a marker.

use crate::model::{Completion, Completions};
use crate::text::{Span, line_at};

/// How many characters after the cursor may belong to the name.
const MAX_REST: usize = 100;

#[derive(Clone, Copy)]
pub(in crate::ide) struct Word<'a> {
    text: &'a str,
    offset: usize,
    /// The start of the name, up to the cursor.
    typed: &'a str,
}

impl<'a> Word<'a> {
    pub(in crate::ide) fn new(text: &'a str, offset: usize, typed: &'a str) -> Self {
        Self { text, offset, typed }
    }

    /// Offers the candidates that match. Text after the cursor is replaced only if it is the rest of
    /// one of their names.
    pub(in crate::ide) fn offer(self, candidates: Vec<Completion>) -> Completions {
        // With nothing typed, the cursor is before the next word, unless a sign introduces a name.
        let is_begun =
            !self.typed.is_empty() || self.text[..self.offset].ends_with(['.', ':', '@']);
        let span = self.span(|name| {
            is_begun && candidates.iter().any(|known| known.label.ends_with(name.of(self.text)))
        });
        self.fill(span, Completion::matching(self.typed, candidates))
    }

    /// What has been typed, and the longest text after the cursor that makes it a name.
    pub(in crate::ide) fn span(self, is_name: impl Fn(Span) -> bool) -> Span {
        let typed = Span::new(self.offset - self.typed.len(), self.offset);
        let rest = &self.text[self.offset..line_at(self.text, self.offset).end()];
        let letters = rest.char_indices().take(MAX_REST).filter(|(_, c)| c.is_alphanumeric());
        // Chinese and Japanese have no spaces, so a name may end before any of their characters.
        let ends = letters
            .map(|(at, letter)| at + letter.len_utf8())
            .filter(|&end| !rest[end..].starts_with(|c: char| c.is_ascii_alphanumeric()));
        let names = ends.map(|end| Span::new(typed.start(), self.offset + end));
        names.filter(|&name| is_name(name)).last().unwrap_or(typed)
    }

    /// Offers items in place of `span`, with a space where one would run into the next word.
    pub(in crate::ide) fn fill(self, span: Span, mut items: Vec<Completion>) -> Completions {
        if self.text[span.end()..].starts_with(char::is_alphanumeric) {
            for item in &mut items {
                if item.text().ends_with(char::is_alphanumeric) {
                    item.text = Some(format!("{} ", item.text()));
                }
            }
        }
        Completions { span, is_rest_optional: true, items }
    }
}
