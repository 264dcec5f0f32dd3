//! From bytes to text.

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
    /// The encoding that the bytes seem to have.
    pub(crate) encoding: &'static str,
    /// The text under that guess, to salvage facts from and to count lines in.
    pub(crate) guess: Text,
    /// The first character that is not UTF-8.
    pub(crate) span: Span,
}

impl Text {
    pub(crate) fn new(text: &str) -> Self {
        let body = text.strip_prefix(BOM);
        Self { body: body.unwrap_or(text).into(), has_bom: body.is_some() }
    }

    pub(crate) fn decode(bytes: &[u8]) -> Result<Self, Misencoded> {
        let utf16 = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
            let units: Vec<u16> = bytes.as_chunks().0.iter().copied().map(unit).collect();
            let guess = Self::new(&String::from_utf16_lossy(&units));
            Err(Misencoded { encoding: "UTF-16", guess, span: Span::default() })
        };
        match (bytes, str::from_utf8(bytes)) {
            ([0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..], _) => Err(Misencoded {
                encoding: "UTF-32",
                guess: Self::default(),
                span: Span::default(),
            }),
            ([0xff, 0xfe, ..] | [1..=127, 0, 1..=127, 0, ..], _) => {
                utf16(bytes, u16::from_le_bytes)
            }
            ([0xfe, 0xff, ..] | [0, 1..=127, 0, 1..=127, ..], _) => {
                utf16(bytes, u16::from_be_bytes)
            }
            (_, Ok(text)) => Ok(Self::new(text)),
            (_, Err(error)) => {
                let guess = Self::new(&String::from_utf8_lossy(bytes));
                let start = error.valid_up_to() - if guess.has_bom { BOM.len() } else { 0 };
                let span = Span::at(start, char::REPLACEMENT_CHARACTER.len_utf8());
                Err(Misencoded { encoding: "Latin-1 or Windows-1252", guess, span })
            }
        }
    }

    /// The byte order mark as it stands in the file: empty if there is none.
    pub(crate) fn bom(&self) -> &'static str {
        if self.has_bom { BOM } else { "" }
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
    fn other_encodings_are_named_and_still_read() {
        let latin = Text::decode(b"caf\xe9: 1").unwrap_err();
        assert_eq!((latin.encoding, latin.span.start()), ("Latin-1 or Windows-1252", 3));
        let wide = Text::decode(b"\xff\xfea\0:\0").unwrap_err();
        assert_eq!((wide.encoding, &*wide.guess), ("UTF-16", "a:"));
    }
}
