//! Where a cursor stands in YAML or JSON, going by the text before it.

use super::{Quote, Scalar, Syntax};
use crate::text::{Span, line_at, lines};

/// What is being written at the cursor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::ide) enum Role {
    Key,
    /// An item of a list, or the first key of one.
    Item,
    /// The value of the innermost key.
    Value,
    /// A later line of a value that has several.
    Continuation,
    /// A comment, or the space after something that is complete.
    Nothing,
}

pub(in crate::ide) struct YamlPlace<'a> {
    syntax: Syntax,
    text: &'a str,
    offset: usize,
    pub(in crate::ide) role: Role,
    keys: Vec<OpenKey<'a>>,
    /// The brackets that are open.
    brackets: Vec<char>,
    /// Where the key or value that is being read starts.
    start: Option<usize>,
    /// A line that is indented further than this continues the value above.
    value_column: Option<usize>,
}

struct OpenKey<'a> {
    name: &'a str,
    column: usize,
    /// How many brackets it is inside.
    depth: usize,
}

impl<'a> YamlPlace<'a> {
    pub(in crate::ide) fn new(syntax: Syntax, text: &'a str, offset: usize) -> Self {
        let (keys, brackets, start, value_column) = Default::default();
        let role = Role::Key;
        let mut place = Self { syntax, text, offset, role, keys, brackets, start, value_column };
        for line in lines(&text[..offset]) {
            if line.end() == offset || !is_blank(line.of(text)) {
                place.read_line(line);
            }
        }
        place
    }

    /// The keys whose values hold the cursor, the outermost first.
    pub(in crate::ide) fn keys(&self) -> Vec<&'a str> {
        self.keys.iter().map(|key| key.name).collect()
    }

    pub(in crate::ide) fn is_in_brackets(&self) -> bool {
        !self.brackets.is_empty()
    }

    /// The key or value under the cursor, if a completion may take its place.
    pub(in crate::ide) fn scalar(&self) -> Option<Scalar> {
        let start = self.start.unwrap_or(self.offset);
        let scalar =
            || Scalar::new(self.syntax, self.text, start, self.offset, self.is_in_brackets());
        match self.role {
            Role::Continuation | Role::Nothing => None,
            // This is the dash of an item, still without its space.
            _ if &self.text[start..self.offset] == "-" && self.role != Role::Value => None,
            Role::Key | Role::Item if self.is_before_other_text() => None,
            Role::Value if self.is_value_below() => None,
            Role::Item if self.is_in_brackets() => Some(scalar()?.before_next_entry(self.text)),
            Role::Key | Role::Item | Role::Value => scalar(),
        }
    }

    /// Whether the cursor only stands in the indentation of a line, or before its comment.
    fn is_before_other_text(&self) -> bool {
        let line = line_at(self.text, self.offset);
        let is_indentation = self.text[line.start()..self.offset].trim().is_empty();
        is_indentation && !self.text[self.offset..line.end()].trim().is_empty()
    }

    /// Whether the lines below hold the innermost key's value, or the rest of it.
    fn is_value_below(&self) -> bool {
        let below = &self.text[line_at(self.text, self.offset).end()..];
        let next = lines(below).map(|line| line.of(below)).find(|line| !is_blank(line));
        let key = self.keys.last().filter(|_| !self.is_in_brackets());
        key.zip(next).is_some_and(|(key, next)| nesting(next) > key.column)
    }

    fn read_line(&mut self, line: Span) {
        let written = line.of(self.text);
        let mut at = line.end() - written.trim_start().len();
        if self.value_column.is_some_and(|column| at - line.start() > column) {
            self.role = Role::Continuation;
            return;
        }
        self.begin_line(written);
        while let Some(letter) = self.text[at..line.end()].chars().next() {
            let Some(len) = self.read(letter, at, line) else { break };
            at += len;
        }
    }

    fn begin_line(&mut self, line: &str) {
        // Nothing follows a document that is all in brackets, except another document.
        let is_over = self.role == Role::Nothing && self.keys.is_empty() && !self.is_in_brackets();
        if is_over && !line.starts_with("---") {
            return;
        }
        // A bracket that was left open ends with its key.
        let owner = self.keys.iter().rfind(|key| key.depth == 0);
        if owner.is_some_and(|key| nesting(line) <= key.column) {
            self.brackets.clear();
            self.keys.retain(|key| key.depth == 0);
        }
        if !self.is_in_brackets() {
            while self.keys.pop_if(|key| key.column >= nesting(line)).is_some() {}
            self.role = Role::Key;
        } else if self.start.is_some() {
            self.role = Role::Nothing;
        }
        (self.start, self.value_column) = (None, None);
    }

    /// Returns how many bytes it took, or `None` if the rest of the line means nothing.
    fn read(&mut self, letter: char, at: usize, line: Span) -> Option<usize> {
        let (before, rest) = (&self.text[line.start()..at], &self.text[at..line.end()]);
        let is_cursor_line = line.end() == self.offset;
        let next = rest[letter.len_utf8()..].chars().next();
        let stands_alone = next.map_or(!is_cursor_line, char::is_whitespace);
        let is_at_start = self.start.is_none();
        match letter {
            _ if letter.is_whitespace() => {}
            '#' if before.is_empty() || before.ends_with([' ', '\t']) => {
                self.role = if is_cursor_line { Role::Nothing } else { self.role };
                return None;
            }
            '-' if is_at_start && stands_alone && self.role != Role::Value => {
                self.role = Role::Item
            }
            '&' | '!' if is_at_start && rest.contains(' ') => return rest.find(' '),
            '&' | '!' if is_at_start && !is_cursor_line => return None,
            '[' | '{' if is_at_start => {
                self.brackets.push(letter);
                self.next_entry();
            }
            ',' if self.is_in_brackets() => self.next_entry(),
            ']' | '}' if self.is_in_brackets() => {
                self.next_entry();
                self.brackets.pop();
                self.role = Role::Nothing;
            }
            ':' if !is_at_start && self.role != Role::Value => {
                let follows_string = self.is_in_brackets() && before.ends_with('"');
                if stands_alone || follows_string {
                    self.begin_value(at, line);
                }
            }
            _ if is_at_start => return self.begin_scalar(letter, at, line),
            _ => {}
        }
        Some(letter.len_utf8())
    }

    fn begin_scalar(&mut self, letter: char, at: usize, line: Span) -> Option<usize> {
        self.start = Some(at);
        if !self.is_in_brackets() && (self.role == Role::Value || "|>".contains(letter)) {
            self.value_column = self.keys.last().map(|key| match self.role {
                Role::Value => key.column,
                _ => nesting(line.of(self.text)).saturating_sub(1),
            });
        }
        let rest = &self.text[at..line.end()];
        match Quote::opening(self.syntax.quotes(), rest) {
            Some(quote) => Some(quote.closing(&rest[quote.mark.len()..])? + 2 * quote.mark.len()),
            None => Some(letter.len_utf8()),
        }
    }

    fn begin_value(&mut self, colon: usize, line: Span) {
        let start = self.start.take().unwrap_or(colon);
        let name = self.text[start..colon].trim_end().trim_matches(['"', '\'']);
        self.keys.push(OpenKey { name, column: start - line.start(), depth: self.brackets.len() });
        self.role = Role::Value;
    }

    fn next_entry(&mut self) {
        let depth = self.brackets.len();
        while self.keys.pop_if(|key| key.depth >= depth).is_some() {}
        self.role = if self.brackets.last() == Some(&'[') { Role::Item } else { Role::Key };
        self.start = None;
    }
}

fn is_blank(line: &str) -> bool {
    line.trim_start().chars().next().is_none_or(|first| first == '#')
}

/// A line's indentation. A dash counts too, since a list may start in the same column as its key.
fn nesting(line: &str) -> usize {
    let content = line.trim_start();
    let is_item = content.starts_with('-') && !content.starts_with("---");
    line.len() - content.len() + usize::from(is_item)
}
