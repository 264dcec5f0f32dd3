//! Decodes a file's bytes as UTF-8. No other encoding is tried.

use std::sync::Arc;

use super::Span;

const BOM: &str = "\u{feff}";

/// A file's text. Editors hide a byte order mark, so offsets start after it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Text {
    pub(crate) body: Arc<str>,
    pub(crate) has_bom: bool,
}

/// Bytes that are not UTF-8.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Misencoded {
    /// The first invalid byte.
    pub(crate) byte: u8,
    /// The text with U+FFFD in place of each invalid sequence.
    pub(crate) lossy: Text,
    /// Where the first invalid byte is in `lossy`.
    pub(crate) span: Span,
}

impl Text {
    pub(crate) fn new(text: &str) -> Self {
        let body = text.strip_prefix(BOM);
        Self { body: body.unwrap_or(text).into(), has_bom: body.is_some() }
    }

    pub(crate) fn decode(bytes: &[u8]) -> Result<Self, Misencoded> {
        str::from_utf8(bytes).map(Self::new).map_err(|error| {
            let lossy = Self::new(&String::from_utf8_lossy(bytes));
            let start = error.valid_up_to() - lossy.bom().len();
            let span = Span::at(start, char::REPLACEMENT_CHARACTER.len_utf8());
            Misencoded { byte: bytes[error.valid_up_to()], lossy, span }
        })
    }

    /// The text as it is saved.
    pub(crate) fn with_bom(&self) -> String {
        [self.bom(), &self.body].concat()
    }

    /// The text with LF line ends, and with its byte order mark kept.
    pub(crate) fn as_python_reads_it(&self) -> String {
        [self.bom(), &super::with_lf(self)].concat()
    }

    /// The byte order mark that the file starts with, or an empty string.
    pub(crate) fn bom(&self) -> &'static str {
        if self.has_bom { BOM } else { "" }
    }
}

impl Misencoded {
    /// The same error for an editor's copy of the file, which the editor decoded in its own way.
    ///
    /// The span moves to the start if the text before the invalid byte has been edited.
    pub(crate) fn in_buffer(&self, buffer: Text) -> Self {
        let start = self.span.start();
        let character = buffer.strip_prefix(&self.lossy[..start]).and_then(|s| s.chars().next());
        let span = character.map(|c| Span::at(start, c.len_utf8())).unwrap_or_default();
        Self { byte: self.byte, lossy: buffer, span }
    }
}

impl std::ops::Deref for Text {
    type Target = str;

    fn deref(&self) -> &str {
        &self.body
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_invalid_byte_is_located_and_the_rest_is_kept() {
        for bytes in [&b"caf\xe9: \xff"[..], b"\xef\xbb\xbfcaf\xe9: \xff"] {
            let Misencoded { byte, lossy, span } = Text::decode(bytes).unwrap_err();
            assert_eq!((byte, span), (0xe9, Span::at(3, 3)));
            assert_eq!(&*lossy, "caf\u{fffd}: \u{fffd}");
        }
    }

    #[test]
    fn an_open_file_is_marked_where_the_editor_shows_the_invalid_byte() {
        let error = Text::decode(b"caf\xe9: 1").unwrap_err();
        assert_eq!(error.in_buffer(Text::new("café: 2")).span, Span::at(3, 2));
        assert_eq!(error.in_buffer(Text::new("a café: 1")).span, Span::default());
    }
}
