//! Where a cursor stands in TOML, going by the text before it alone.

use std::sync::LazyLock;

use regex::Regex;

use super::Cursor;
use crate::ide::slot::{Quote, Scalar, Syntax};

/// What is being written at the cursor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Slot<'a> {
    /// A table's name, after one bracket or two.
    Header {
        is_array: bool,
    },
    Key,
    Value,
    /// A string value, and its text so far.
    Text(&'a str),
    /// A comment, or the space after something that is complete.
    Nothing,
}

pub(super) struct Place<'a> {
    /// The keys that lead here from the top of the file, less the word that is being typed.
    pub(super) path: Vec<&'a str>,
    pub(super) slot: Slot<'a>,
    /// Where the string or the word that is being typed starts.
    start: usize,
    /// How many of those keys the last header gave.
    table_depth: usize,
    /// Each bracket that is open, with the length of the path there.
    open: Vec<(&'a str, usize)>,
}

static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"(?xR)
        """ (?<open1>(?s:[^"]|"[^"]|""[^"])*) \z | """ (?s:.*?) """
      | ''' (?<open2>(?s:[^']|'[^']|''[^'])*) \z | ''' (?s:.*?) '''
      | " (?<open3>(?:[^"\\\r\n]|\\.)*) \z | " (?:[^"\\\r\n]|\\.)* "?
      | ' (?<open4>[^'\r\n]*) \z | ' [^'\r\n]* '?
      | \#.* | (?<word>[\w-]+) \z | [\w-]+ | [^\ \t]"#;
    Regex::new(pattern).expect("the pattern is valid")
});

impl<'a> Place<'a> {
    pub(super) fn after(text: &'a str) -> Self {
        let mut place = Self {
            path: Vec::new(),
            slot: Slot::Key,
            start: text.len(),
            table_depth: 0,
            open: Vec::new(),
        };
        for found in TOKEN.captures_iter(text) {
            let token = found.get_match();
            let unclosed = ["open1", "open2", "open3", "open4"].iter().find_map(|n| found.name(n));
            if let Some(string) = unclosed {
                place.start = token.start();
                place.slot = match place.slot {
                    Slot::Value => Slot::Text(string.as_str()),
                    Slot::Key => Slot::Key,
                    _ => Slot::Nothing,
                };
            } else if token.as_str().starts_with('#') {
                if token.end() == text.len() {
                    place.slot = Slot::Nothing;
                }
            } else if token.as_str() == "[" && text[..token.start()].ends_with(['\r', '\n']) {
                // A header, even if a line above has left an array open.
                place.begin_header();
            } else if found.name("word").is_some() {
                place.start = token.start();
            } else {
                place.advance(token.as_str());
            }
        }
        // After a whole key comes a dot or `=`, not another key.
        let before = text[..place.start].trim_end_matches([' ', '\t']);
        let may_start_key = before.is_empty() || before.ends_with(['\r', '\n', '{', '[', ',', '.']);
        if matches!(place.slot, Slot::Key | Slot::Header { .. }) && !may_start_key {
            place.slot = Slot::Nothing;
        }
        place
    }

    /// The key or value under the cursor, which is where this place is.
    pub(super) fn scalar(&self, cursor: Cursor<'_>) -> Option<Scalar> {
        let bracket = self.open.last().map(|(bracket, _)| *bracket);
        let scalar =
            Scalar::new(Syntax::Toml, cursor.text, self.start, cursor.offset, bracket.is_some())?;
        Some(if bracket == Some("[") { scalar.before_next_entry(cursor.text) } else { scalar })
    }

    /// The quote of the string that the cursor is in, on whichever line that starts.
    pub(super) fn quote(&self, cursor: Cursor<'_>) -> Option<Quote> {
        let quote = Quote::opening(Quote::TOML, &cursor.text[self.start..])?;
        (self.start + quote.mark.len() <= cursor.offset).then_some(quote)
    }

    fn begin_header(&mut self) {
        self.path.clear();
        self.open.clear();
        self.slot = Slot::Header { is_array: false };
    }

    fn advance(&mut self, token: &'a str) {
        match (token, self.slot) {
            ("\r" | "\n", _) if self.open.iter().any(|(bracket, _)| *bracket == "[") => {}
            ("\r" | "\n", _) => {
                self.open.clear();
                self.path.truncate(self.table_depth);
                self.slot = Slot::Key;
            }
            ("[", Slot::Key) => self.begin_header(),
            ("[", Slot::Header { .. }) => self.slot = Slot::Header { is_array: true },
            ("]", Slot::Header { .. }) => {
                self.table_depth = self.path.len();
                self.slot = Slot::Nothing;
            }
            ("[" | "{", Slot::Value) => {
                self.open.push((token, self.path.len()));
                self.next_entry();
            }
            (",", _) => self.next_entry(),
            ("]" | "}", _) => {
                self.open.pop();
                self.slot = Slot::Nothing;
            }
            ("=", Slot::Key) => self.slot = Slot::Value,
            (".", _) => {}
            (_, Slot::Key | Slot::Header { .. }) => self.path.push(token.trim_matches(['"', '\''])),
            _ => self.slot = Slot::Nothing,
        }
    }

    fn next_entry(&mut self) {
        if let Some(&(bracket, depth)) = self.open.last() {
            self.path.truncate(depth);
            self.slot = if bracket == "{" { Slot::Key } else { Slot::Value };
        }
    }
}
