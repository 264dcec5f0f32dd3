//! Finds duty markers exactly as beadloom does: in the raw text, ignoring Markdown.

pub(crate) mod attempt;

use std::sync::LazyLock;

use regex::Regex;

use super::python::is_space;
use crate::text::Span;

pub(crate) const OPEN: &str = "<!--";
pub(crate) const CLOSE: &str = "-->";
pub(crate) const ROLES: &str = "roles=";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Verb {
    Duty,
    Carries,
}

impl Verb {
    pub(crate) fn keyword(self) -> &'static str {
        match self {
            Self::Duty => "beadloom:duty",
            Self::Carries => "beadloom:carries",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Marker {
    /// From `<!--` through `-->`.
    pub(crate) span: Span,
    pub(crate) verb: Verb,
    pub(crate) id: Span,
    /// What follows a duty's `roles=`, if that can be read.
    pub(crate) list: Option<Span>,
}

impl Marker {
    /// The listed names in written order, repeats included.
    pub(crate) fn roles<'a>(&self, text: &'a str) -> impl Iterator<Item = Span> + use<'a> {
        let list = self.list.unwrap_or_default();
        let spans = list.of(text).split(',').scan(list.start(), |start, name| {
            let span = Span::at(*start, name.len());
            *start = span.end() + 1;
            Some(span)
        });
        spans.filter(|span| !span.is_empty())
    }

    pub(crate) fn keyword(&self) -> Span {
        let end = self.id.start() - "=".len();
        Span::new(end - self.verb.keyword().len(), end)
    }

    /// Whether it declares a duty. A `duty` marker without a list of roles does not.
    pub(crate) fn declares(&self) -> bool {
        self.list.is_some()
    }
}

/// Every marker that beadloom sees, from left to right.
pub(crate) fn scan(text: &str) -> Vec<Marker> {
    let mut markers = Vec::new();
    let mut start = 0;
    // A marker's only `>` is its last character, so at most one marker lies between two of them.
    for end in memchr::memchr_iter(b'>', text.as_bytes()).map(|at| at + 1) {
        if let Some(inside) = text[start..end].strip_suffix(CLOSE) {
            let mut opens = inside.match_indices(OPEN);
            markers.extend(opens.find_map(|(at, _)| read(text, Span::new(start + at, end))));
        }
        start = end;
    }
    markers
}

fn read(text: &str, span: Span) -> Option<Marker> {
    let end = span.end() - CLOSE.len();
    let inside = text[span.start() + OPEN.len()..end].trim_start_matches(is_space);
    let after = |verb: Verb| Some((verb, inside.strip_prefix(verb.keyword())?.strip_prefix('=')?));
    let (verb, rest) = after(Verb::Duty).or_else(|| after(Verb::Carries))?;
    let id = Span::at(end - rest.len(), id_prefix(rest)?.len());
    let list = (verb == Verb::Duty).then(|| role_list(text, Span::new(id.end(), end))).flatten();
    Some(Marker { span, verb, id, list })
}

fn role_list(text: &str, tail: Span) -> Option<Span> {
    let written = tail.of(text);
    written.match_indices(ROLES).find_map(|(at, _)| {
        let rest = &written[at + ROLES.len()..];
        let len = rest.find(|c| !is_listable(c)).unwrap_or(rest.len());
        (len > 0 && !written[..at].ends_with(is_word))
            .then(|| Span::at(tail.start() + at + ROLES.len(), len))
    })
}

/// Whether a character can be part of a `roles=` list.
pub(crate) fn is_listable(c: char) -> bool {
    c.is_ascii_alphanumeric() || "_,.-".contains(c)
}

/// Whether an offset lies between the characters of a `-->`.
pub(crate) fn is_within_close(text: &str, offset: usize) -> bool {
    (1..CLOSE.len()).any(|at| {
        text[..offset].ends_with(&CLOSE[..at]) && text[offset..].starts_with(&CLOSE[at..])
    })
}

/// The start of `text` that beadloom would read as an id.
pub(crate) fn id_prefix(text: &str) -> Option<&str> {
    let len = text.find(|c| !is_word(c) && c != '.' && c != '-').unwrap_or(text.len());
    text.starts_with(|c: char| c.is_ascii_alphanumeric()).then(|| &text[..len])
}

/// Python's `\w`, which leaves out the combining marks that Rust counts as alphabetic.
pub(crate) fn is_word(c: char) -> bool {
    static WORD: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"[\p{L}\p{N}]").unwrap());
    if c.is_ascii() {
        return c.is_ascii_alphanumeric() || c == '_';
    }
    WORD.is_match(c.encode_utf8(&mut [0; 4]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(text: &str, expected: &[&str]) {
        let show = |marker: &Marker| {
            let roles = marker.roles(text).map(|role| format!(" {}", role.of(text)));
            format!("{:?} {}{}", marker.verb, marker.id.of(text), roles.collect::<String>())
        };
        assert_eq!(scan(text).iter().map(show).collect::<Vec<_>>(), expected);
    }

    #[test]
    fn a_marker_may_be_tight_or_span_lines() {
        check("<!--beadloom:duty=a roles=dev,,test-->", &["Duty a dev test"]);
        check("<!--\u{1f}\nbeadloom:duty=a\r\n roles=dev -->", &["Duty a dev"]);
    }

    #[test]
    fn an_id_gives_back_only_the_closing_dashes() {
        check(
            "<!-- beadloom:carries=x--> <!-- beadloom:carries=x--->",
            &["Carries x", "Carries x-"],
        );
    }

    #[test]
    fn an_id_has_python_word_characters() {
        check("<!-- beadloom:carries=naïve² -->", &["Carries naïve²"]);
        check("<!-- beadloom:carries=nai\u{308}ve -->", &["Carries nai"]);
        check("<!-- beadloom:carries=été --><!-- beadloom:carries=_a -->", &[]);
    }

    #[test]
    fn the_first_angle_bracket_must_close_the_marker() {
        check("<!-- beadloom:carries=a b > c -->", &[]);
        check("<!-- beadloom:duty=a\n<!-- beadloom:duty=b roles=dev -->", &["Duty a dev"]);
        check("<!-- note <!-- beadloom:carries=a --> -->", &["Carries a"]);
    }

    #[test]
    fn the_list_is_the_first_readable_one_at_a_word_boundary() {
        check("<!-- beadloom:duty=a myroles=x roles= not-roles=dev, test -->", &["Duty a dev"]);
        check("<!-- beadloom:carries=a roles=dev -->", &["Carries a"]);
    }

    #[test]
    fn random_text_is_read_as_the_documented_pattern_reads_it() {
        let pattern =
            r"<!--[\s\x1c-\x1f]*beadloom:(?:duty|carries)=([A-Za-z0-9][\p{L}\p{N}_.-]*)[^>]*?-->";
        let pattern = Regex::new(pattern).unwrap();
        let pieces =
            "<!--|<!-- beadloom:duty=|beadloom:carries=|-->|-->|-|>| |\n|a|é|\u{301}|roles=|,";
        let pieces: Vec<_> = pieces.split('|').collect();
        let mut random = fastrand::Rng::with_seed(7);
        for _ in 0..3000 {
            let text: String = (0..14).map(|_| pieces[random.usize(..pieces.len())]).collect();
            let spans = |found: regex::Captures| [0, 1].map(|n| found.get(n).unwrap().range());
            let expected: Vec<_> = pattern.captures_iter(&text).map(spans).collect();
            let found: Vec<_> =
                scan(&text).iter().map(|m| [m.span.range(), m.id.range()]).collect();
            assert_eq!(found, expected, "in {text:?}");
        }
    }
}
