//! A whole key or value of YAML, TOML or JSON. Taking a choice gives exactly that key or value.

use super::Quote;
use crate::model::{Completion, CompletionKind, Completions};
use crate::syntax::yaml;
use crate::text::{Span, line_at, lines, nearest};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::ide) enum Syntax {
    Yaml,
    Json,
    Toml,
}

#[derive(Clone, Debug)]
pub(crate) struct Scalar {
    syntax: Syntax,
    /// The text that is there now, with its quotes.
    outer: Span,
    /// That text without its quotes. It is `outer` if the cursor is not between them.
    inner: Span,
    /// The quote that the cursor is in.
    quote: Option<Quote>,
    /// The text up to the cursor and the text after it, without escapes.
    typed: String,
    rest: String,
    /// A `:` or `=` follows, so this is a key that has its value already.
    is_assigned: bool,
    /// What must come between a new value and the text after it.
    separator: &'static str,
    /// Nothing is typed, and the line holds other text.
    is_between_texts: bool,
}

impl Syntax {
    pub(super) fn quotes(self) -> &'static [Quote] {
        if self == Self::Toml { Quote::TOML } else { Quote::YAML }
    }

    /// Whether a text starts with what comes between a key and its value.
    fn starts_assignment(self, text: &str) -> bool {
        match self {
            Self::Toml => text.starts_with(['=', '.']),
            Self::Yaml | Self::Json => text.starts_with(':'),
        }
    }

    /// The length of the unquoted key or value that a line starts with.
    fn plain_len(self, line: &str, is_in_brackets: bool) -> usize {
        let is_end = |&(at, c): &(usize, char)| match (self, c) {
            (Self::Yaml, '#') => at == 0 || line[..at].ends_with([' ', '\t']),
            (Self::Yaml, ':') => line[at + 1..].chars().next().is_none_or(char::is_whitespace),
            (Self::Yaml, _) => is_in_brackets && ",]}".contains(c),
            (Self::Toml | Self::Json, _) => !c.is_alphanumeric() && !"_-".contains(c),
        };
        let end = line.char_indices().find(is_end).map_or(line.len(), |(at, _)| at);
        line[..end].trim_end().len()
    }
}

impl Scalar {
    /// The scalar that starts at `start`, with any opening quote, and holds the cursor. `None` if
    /// there is more than a scalar on one line.
    pub(in crate::ide) fn new(
        syntax: Syntax,
        text: &str,
        start: usize,
        offset: usize,
        is_in_brackets: bool,
    ) -> Option<Self> {
        let line = line_at(text, offset);
        let written = text.get(start..offset).filter(|_| start >= line.start())?;
        let quote = Quote::opening(syntax.quotes(), written);
        let inner_start = start + quote.map_or(0, |quote| quote.mark.len());
        // With nothing typed, the value that is there may start after more spaces.
        let ahead = text[offset..line.end()].trim_start();
        let first =
            if written.is_empty() && !ahead.is_empty() { line.end() - ahead.len() } else { start };
        let quoted_end = closed_string(syntax, text, first, line);
        let is_structure = ahead.starts_with(['[', '{', '&', '!', '|', '>', '"', '\'']);
        if written.is_empty() && quoted_end.is_none() && is_structure {
            return None;
        }
        let plain_end = || {
            let from = first.max(offset);
            match syntax.plain_len(&text[from..line.end()], is_in_brackets) {
                0 => offset,
                len => from + len,
            }
        };
        let end = quoted_end.unwrap_or_else(plain_end);
        let closing = quote.filter(|_| quoted_end.is_some()).map_or(0, |quote| quote.mark.len());
        let (outer, inner) = (Span::new(start, end), Span::new(inner_start, end - closing));
        if !inner.touches(offset) {
            return None;
        }
        let read = |part: &str| quote.map_or_else(|| part.to_owned(), |quote| quote.unescape(part));
        Some(Self {
            syntax,
            outer,
            inner,
            quote,
            typed: read(&text[inner_start..offset]),
            rest: read(&text[offset..inner.end()]),
            is_assigned: syntax.starts_assignment(text[end..line.end()].trim_start()),
            separator: separator(&text[end..], is_in_brackets),
            is_between_texts: written.is_empty() && !line.of(text).trim().is_empty(),
        })
    }

    /// In brackets, a cursor that stands before an entry adds to the list and keeps that entry.
    pub(in crate::ide) fn before_next_entry(self, text: &str) -> Self {
        if !self.typed.is_empty() || self.quote.is_some() {
            return self;
        }
        let span = Span::empty(self.outer.start());
        let separator = separator(&text[span.end()..], true);
        Self {
            outer: span,
            inner: span,
            rest: String::new(),
            is_assigned: false,
            separator,
            ..self
        }
    }

    pub(in crate::ide) fn typed(&self) -> &str {
        &self.typed
    }

    /// The whole text, on both sides of the cursor.
    pub(in crate::ide) fn text(&self) -> String {
        format!("{}{}", self.typed, self.rest)
    }

    pub(in crate::ide) fn quote(&self) -> Option<Quote> {
        self.quote
    }

    /// What [`Self::between_quotes`] replaces.
    pub(crate) fn inner(&self) -> Span {
        self.inner
    }

    /// Offers the candidates that match what has been typed.
    pub(in crate::ide) fn offer(&self, candidates: Vec<Completion>) -> Completions {
        self.fill(Completion::matching(&self.typed, candidates))
    }

    /// Offers keys and values, whose texts are not quoted yet.
    pub(in crate::ide) fn fill(&self, mut items: Vec<Completion>) -> Completions {
        items.retain(|item| self.may_become(item));
        // The quotes stay out of the range if they can, so that the cursor stays between them.
        let keeps_quotes = items.iter().all(|item| self.between_quotes(item).is_some());
        let write = |item: Completion| {
            let inside = self.between_quotes(&item).filter(|_| keeps_quotes);
            let text = inside.unwrap_or_else(|| self.with_quotes(&item));
            item.inserting(text)
        };
        let span = if keeps_quotes { self.inner } else { self.outer };
        Completions { span, is_rest_optional: false, items: items.into_iter().map(write).collect() }
    }

    /// A key takes the place only of its own start or misspelling, and a value never of a key.
    fn may_become(&self, item: &Completion) -> bool {
        match item.kind {
            // The value that the user types next would run into the text after it.
            CompletionKind::Key if self.is_between_texts && !self.separator.is_empty() => false,
            CompletionKind::Key => {
                item.label.ends_with(&self.rest)
                    || !self.typed.is_empty() && nearest(&self.text(), [&item.label]).is_some()
            }
            CompletionKind::Snippet => {
                self.rest.is_empty() && self.quote.is_none() && !self.is_assigned
            }
            _ => !self.is_assigned,
        }
    }

    /// The text for an item, unless it needs other quotes or more text after them.
    pub(crate) fn between_quotes(&self, item: &Completion) -> Option<String> {
        let Some(quote) = self.quote else { return Some(self.with_quotes(item)) };
        let inside = quote.escape(item.text()).filter(|_| item.kind != CompletionKind::Literal)?;
        let is_closed = self.inner.end() < self.outer.end();
        match item.kind {
            CompletionKind::Namespace => Some(inside),
            _ if is_closed => self.ending(item).is_empty().then_some(inside),
            _ => Some(format!("{inside}{}{}", quote.mark, self.ending(item))),
        }
    }

    fn with_quotes(&self, item: &Completion) -> String {
        let value = item.text();
        let in_quotes = |quote: Quote| Some(format!("{0}{1}{0}", quote.mark, quote.escape(value)?));
        let double_quoted = || in_quotes(Quote::DOUBLE).unwrap_or_default();
        let is_bare_key = || value.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c));
        let written = match (item.kind, self.quote, self.syntax) {
            (CompletionKind::Snippet, ..) => return value.to_owned(),
            (CompletionKind::Literal, ..) => value.to_owned(),
            (_, Some(quote), _) => in_quotes(quote).unwrap_or_else(double_quoted),
            // A namespace alone is only the start of a value.
            (CompletionKind::Namespace, ..) if value.ends_with(':') => value.to_owned(),
            (_, None, Syntax::Yaml) => yaml::quoted_if_needed(value),
            (CompletionKind::Key, None, Syntax::Toml) if is_bare_key() => value.to_owned(),
            (_, None, Syntax::Toml | Syntax::Json) => double_quoted(),
        };
        written + self.ending(item)
    }

    fn ending(&self, item: &Completion) -> &'static str {
        match (item.kind, self.syntax) {
            (CompletionKind::Key, _) if self.is_assigned => "",
            (CompletionKind::Key, Syntax::Toml) => " = ",
            (CompletionKind::Key, _) => ": ",
            _ => self.separator,
        }
    }
}

/// The end of the quoted string at `start`, if it is closed on its line. A quote with more text
/// right after it opens a later string.
fn closed_string(syntax: Syntax, text: &str, start: usize, line: Span) -> Option<usize> {
    let quote = Quote::opening(syntax.quotes(), &text[start..line.end()])?;
    let inside = start + quote.mark.len();
    let end = inside + quote.closing(&text[inside..line.end()])? + quote.mark.len();
    let next = text[end..line.end()].trim_start().chars().next();
    next.is_none_or(|next| ",]}#:=.".contains(next)).then_some(end)
}

fn separator(after: &str, is_in_brackets: bool) -> &'static str {
    let mut rest = lines(after).map(|line| line.of(after).trim_start());
    let next = rest.find(|line| !line.is_empty() && !line.starts_with('#'));
    let needs_comma = is_in_brackets && next.is_some_and(|next| !next.starts_with([',', ']', '}']));
    let needs_space = after.starts_with(|c: char| c == '#' || needs_comma && !c.is_whitespace());
    match (needs_comma, needs_space) {
        (true, true) => ", ",
        (true, false) => ",",
        (false, true) => " ",
        (false, false) => "",
    }
}
