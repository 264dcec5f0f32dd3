//! The ways in which YAML, TOML and JSON quote a string.

use crate::syntax::toml;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::ide) struct Quote {
    pub(in crate::ide) mark: &'static str,
    escapes: Escapes,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Escapes {
    Backslash,
    /// YAML writes a single quote twice.
    Doubling,
    /// TOML's literal strings have none.
    None,
}

impl Quote {
    pub(super) const DOUBLE: Self = Self { mark: "\"", escapes: Escapes::Backslash };
    pub(super) const YAML: &[Self] =
        &[Self::DOUBLE, Self { mark: "'", escapes: Escapes::Doubling }];
    pub(in crate::ide) const TOML: &[Self] = &[
        Self { mark: "\"\"\"", escapes: Escapes::Backslash },
        Self { mark: "'''", escapes: Escapes::None },
        Self::DOUBLE,
        Self { mark: "'", escapes: Escapes::None },
    ];

    /// The one of `quotes` that a text starts with.
    pub(in crate::ide) fn opening(quotes: &[Self], text: &str) -> Option<Self> {
        quotes.iter().copied().find(|quote| text.starts_with(quote.mark))
    }

    /// Where the string is closed in `inside`, the text after its opening mark.
    pub(super) fn closing(self, inside: &str) -> Option<usize> {
        let mut letters = inside.char_indices();
        while let Some((at, letter)) = letters.next() {
            let is_escape = match self.escapes {
                Escapes::Backslash => letter == '\\',
                Escapes::Doubling => inside[at..].starts_with("''"),
                Escapes::None => false,
            };
            if is_escape {
                letters.next();
            } else if inside[at..].starts_with(self.mark) {
                return Some(at);
            }
        }
        None
    }

    /// How a value is written between these quotes, if it can be.
    pub(in crate::ide) fn escape(self, value: &str) -> Option<String> {
        match self.escapes {
            Escapes::Backslash => {
                // The escapes that this uses mean the same in all three languages.
                let quoted = toml::quoted(value);
                Some(quoted[1..quoted.len() - 1].to_owned())
            }
            _ if value.contains(char::is_control) => None,
            Escapes::Doubling => Some(value.replace('\'', "''")),
            Escapes::None => (!value.contains(self.mark)).then(|| value.to_owned()),
        }
    }

    /// Undoes the common escapes, which is enough to match what has been typed.
    pub(super) fn unescape(self, written: &str) -> String {
        match self.escapes {
            Escapes::Backslash => written.replace("\\\"", "\"").replace("\\\\", "\\"),
            Escapes::Doubling => written.replace("''", "'"),
            Escapes::None => written.to_owned(),
        }
    }
}
