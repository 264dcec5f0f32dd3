//! Lines and columns as editors count them: LF, CRLF and CR end a line, and nothing else does.

use std::sync::Arc;

use super::Span;

/// The unit in which columns are counted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Encoding {
    Utf8,
    Utf16,
}

/// The length of the start of a line, in two units.
pub(super) struct Length {
    pub(super) chars: usize,
    pub(super) bytes: usize,
}

impl Encoding {
    /// Measures the part of a line that comes before `column`.
    pub(super) fn advance(self, line: impl Iterator<Item = char>, column: u32) -> Length {
        let (mut chars, mut bytes, mut units) = (0, 0, 0);
        for c in line.take_while(|c| !matches!(c, '\r' | '\n')) {
            units += if self == Self::Utf8 { c.len_utf8() } else { c.len_utf16() };
            if units > column as usize {
                break;
            }
            chars += 1;
            bytes += c.len_utf8();
        }
        Length { chars, bytes }
    }
}

/// A zero-based line and column.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
pub(crate) struct Position {
    pub(crate) line: u32,
    pub(crate) character: u32,
}

/// Converts between offsets and positions. A position past the end of a line or of the text is
/// clamped.
#[derive(Debug)]
pub(crate) struct LineIndex {
    text: Arc<str>,
    starts: Vec<usize>,
    /// For each non-ASCII character: the offset of its end, and by how much bytes outnumber UTF-16
    /// units up to there. This gives a column without scanning a very long line.
    wide: Vec<(usize, usize)>,
}

impl LineIndex {
    pub(crate) fn new(text: Arc<str>) -> Self {
        let starts = lines(&text).map(Span::start).collect();
        let (mut wide, mut surplus) = (Vec::new(), 0);
        if !text.is_ascii() {
            for (at, c) in text.char_indices().filter(|(_, c)| !c.is_ascii()) {
                surplus += c.len_utf8() - c.len_utf16();
                wide.push((at + c.len_utf8(), surplus));
            }
        }
        Self { text, starts, wide }
    }

    /// A line without its ending.
    pub(crate) fn line(&self, line: u32) -> Span {
        let start_of = |line| self.starts.get(line).copied().unwrap_or(self.text.len());
        let (start, next) = (start_of(line as usize), start_of(line as usize + 1));
        Span::at(start, self.text[start..next].trim_end_matches(['\r', '\n']).len())
    }

    pub(crate) fn text(&self) -> &str {
        &self.text
    }

    pub(crate) fn position(&self, offset: usize, encoding: Encoding) -> Position {
        let offset = self.text.floor_char_boundary(offset);
        let line = self.starts.partition_point(|&start| start <= offset) - 1;
        let column =
            self.units_before(offset, encoding) - self.units_before(self.starts[line], encoding);
        Position { line: line as u32, character: column as u32 }
    }

    /// The number of the line that holds `offset`, counted from one.
    pub(crate) fn line_number(&self, offset: usize) -> u32 {
        self.position(offset, Encoding::Utf8).line + 1
    }

    fn units_before(&self, offset: usize, encoding: Encoding) -> usize {
        let passed = &self.wide[..self.wide.partition_point(|&(end, _)| end <= offset)];
        match (encoding, passed.last()) {
            (Encoding::Utf16, Some((_, surplus))) => offset - surplus,
            _ => offset,
        }
    }

    pub(crate) fn offset(&self, position: Position, encoding: Encoding) -> usize {
        match self.starts.get(position.line as usize) {
            Some(&start) => {
                start + encoding.advance(self.text[start..].chars(), position.character).bytes
            }
            None => self.text.len(),
        }
    }
}

/// Each line without its ending. A final line break is followed by an empty line.
pub(crate) fn lines(text: &str) -> impl Iterator<Item = Span> {
    let mut next = Some(0);
    std::iter::from_fn(move || {
        let start = next?;
        let end = memchr::memchr2(b'\r', b'\n', &text.as_bytes()[start..]).map(|at| start + at);
        next = end.map(|end| end + if text[end..].starts_with("\r\n") { 2 } else { 1 });
        Some(Span::new(start, end.unwrap_or(text.len())))
    })
}

/// The line that holds `offset`, without its ending.
pub(crate) fn line_at(text: &str, offset: usize) -> Span {
    let (before, after) = text.as_bytes().split_at(offset.min(text.len()));
    let start = memchr::memrchr2(b'\r', b'\n', before).map_or(0, |at| at + 1);
    let end = memchr::memchr2(b'\r', b'\n', after).map_or(text.len(), |at| before.len() + at);
    Span::new(start, end)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_follow_the_encoding() {
        let index = LineIndex::new("é\r\n😀é|\rb".into());
        assert_eq!([1, 2, 3].map(|line| index.line(line).of(index.text())), ["😀é|", "b", ""]);
        let bar = index.text().find('|').unwrap();
        for (encoding, character) in [(Encoding::Utf8, 6), (Encoding::Utf16, 3)] {
            let position = Position { line: 1, character };
            assert_eq!(index.position(bar, encoding), position);
            assert_eq!(index.offset(position, encoding), bar);
        }
        assert_eq!(index.position(999, Encoding::Utf16), Position { line: 2, character: 1 });
    }

    #[test]
    fn a_column_past_the_line_stops_before_its_ending() {
        let index = LineIndex::new("ab\r\ncd".into());
        assert_eq!(index.offset(Position { line: 0, character: 9 }, Encoding::Utf16), 2);
        assert_eq!(index.offset(Position { line: 9, character: 0 }, Encoding::Utf16), 6);
    }
}
