//! The text of a file that is open in an editor.

use std::sync::Arc;

use ropey::Rope;

use super::{Encoding, Position};

#[derive(Debug)]
pub(crate) struct Buffer(Rope);

impl Buffer {
    pub(crate) fn new(text: &str) -> Self {
        Self(Rope::from_str(text))
    }

    /// Replaces a range. Positions that lie outside the text are clamped, as the protocol asks.
    pub(crate) fn replace(&mut self, range: [Position; 2], text: &str, encoding: Encoding) {
        let [start, end] = range.map(|position| self.char_at(position, encoding));
        self.0.remove(start..end.max(start));
        self.0.insert(start, text);
    }

    pub(crate) fn text(&self) -> Arc<str> {
        String::from(&self.0).into()
    }

    fn char_at(&self, position: Position, encoding: Encoding) -> usize {
        let line = position.line as usize;
        let Some(text) = self.0.get_line(line) else { return self.0.len_chars() };
        self.0.line_to_char(line) + encoding.advance(text.chars(), position.character).chars
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::LineIndex;

    /// This also guards ropey's feature flags: by default it breaks lines at U+2028 and U+0085.
    #[test]
    fn random_edits_equal_the_same_edits_on_a_string() {
        let pieces = ["a", "é", "😀", "\n", "\r\n", "\r", "\u{2028}", "\u{85}", ""];
        let mut rng = fastrand::Rng::with_seed(1);
        for encoding in [Encoding::Utf8, Encoding::Utf16] {
            let (mut buffer, mut plain) = (Buffer::new(""), String::new());
            for _ in 0..3000 {
                let start = Position { line: rng.u32(..12), character: rng.u32(..12) };
                let end = Position { line: start.line + rng.u32(..8) / 7, character: rng.u32(..9) };
                let typed: String = (0..3).map(|_| rng.choice(pieces).unwrap()).collect();
                let index = LineIndex::new(plain.as_str().into());
                let [from, to] = [start, end].map(|at| index.offset(at, encoding));
                plain.replace_range(from..to.max(from), &typed);
                buffer.replace([start, end], &typed, encoding);
                assert_eq!(*buffer.text(), plain);
            }
        }
    }
}
