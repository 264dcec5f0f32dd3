//! Citations of requirements in code: `# tl: implements shop/SR-0032@3f9a1c0d4e2b`.
//!
//! No programming language is parsed. This finds the lines that have the form of a citation.
//! Whether one is a citation also depends on its link type, which only a graph can tell.

use std::sync::LazyLock;

use regex::Regex;
use smol_str::SmolStr;

use crate::text::{Span, lines};

const OPENERS: [&str; 8] = ["<!--", "/*", "//", "--", "#", ";", "%", "*"];
const CLOSERS: [&str; 2] = ["*/", "-->"];
pub(crate) const SHORTEST_STAMP: usize = 8;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Word {
    pub(crate) text: SmolStr,
    pub(crate) span: Span,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Citation {
    /// Counted from one.
    pub(crate) line: usize,
    pub(crate) lead: Lead,
    /// The span of `tl:`.
    pub(crate) keyword: Span,
    /// Empty in a bare `tl:`.
    pub(crate) link_type: Word,
    /// Or else the first part that is no reference.
    pub(crate) references: Result<Vec<Reference>, Word>,
}

/// How a line leads up to its link type. Only the first two make a citation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Lead {
    /// Only blanks, as in a docstring.
    Blank,
    Opener,
    /// `TL:` or `Tl:`.
    Capitals,
    /// More than one opener, as in `///`.
    Openers(Span),
    /// Code, and then this opener.
    Code(Span),
}

/// `[GRAPH/][ns:]UID[@STAMP]`
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Reference {
    pub(crate) span: Span,
    pub(crate) graph: Option<Word>,
    /// The UID, with its namespace.
    pub(crate) target: Word,
    pub(crate) stamp: Option<Word>,
}

impl Word {
    fn new(text: &str, span: Span) -> Self {
        Self { text: span.of(text).into(), span }
    }
}

impl Citation {
    /// In `<!-- tl:item SR-1 -->`, no space follows the colon.
    fn is_directive(&self) -> bool {
        self.keyword.end() == self.link_type.span.start()
    }
}

impl Lead {
    /// Nothing if `tl:` stands in code or in the middle of a sentence.
    pub(crate) fn read(text: &str, before: Span) -> Option<Self> {
        let before = before.trimmed(text);
        let lead = before.of(text);
        let is_mark = |c: char| c == ' ' || OPENERS.iter().any(|opener| opener.contains(c));
        if lead.is_empty() {
            Some(Self::Blank)
        } else if OPENERS.contains(&lead) {
            Some(Self::Opener)
        } else if lead.chars().all(is_mark) && OPENERS.iter().any(|one| lead.starts_with(one)) {
            Some(Self::Openers(before))
        } else {
            let opener = OPENERS.iter().find(|opener| lead.ends_with(*opener))?;
            Some(Self::Code(Span::new(before.end() - opener.len(), before.end())))
        }
    }

    pub(crate) fn is_valid(self) -> bool {
        matches!(self, Self::Blank | Self::Opener)
    }
}

/// Each line that has the form of a citation, or nearly.
pub(crate) fn scan(text: &str) -> Vec<Citation> {
    static KEYWORD: LazyLock<Regex> =
        LazyLock::new(|| Regex::new("[tT][lL]:").expect("the pattern is valid"));
    let mut found = Vec::new();
    let (mut numbered, mut position) = (lines(text).zip(1..), 0);
    while let Some(first) = KEYWORD.find_at(text, position) {
        let keyword = Span::new(first.start(), first.end());
        let Some((line, number)) = numbered.find(|(line, _)| line.end() >= keyword.end()) else {
            break;
        };
        found.extend(read(text, line, keyword, number));
        position = line.end();
    }
    found
}

/// Whether any line of a text cites something, if its link type is one that a graph has.
pub(crate) fn is_in(text: &str) -> bool {
    scan(text)
        .iter()
        .any(|line| line.lead.is_valid() && line.references.is_ok() && !line.is_directive())
}

fn read(text: &str, line: Span, keyword: Span, line_number: usize) -> Option<Citation> {
    let mut lead = Lead::read(text, Span::new(line.start(), keyword.start()))?;
    if lead.is_valid() && keyword.of(text) != "tl:" {
        lead = Lead::Capitals;
    }
    let rest = Span::new(keyword.end(), line.end()).trimmed(text);
    let closer = CLOSERS.iter().find(|closer| rest.of(text).ends_with(*closer));
    let rest = Span::new(rest.start(), rest.end() - closer.map_or(0, |closer| closer.len()));
    let type_length = rest.of(text).find(char::is_whitespace).unwrap_or(rest.len());
    let link_type = Word::new(text, Span::at(rest.start(), type_length));
    let mut start = link_type.span.end();
    let references = text[start..rest.end()].split(',').map(|part| {
        let span = Span::at(start, part.len()).trimmed(text);
        start += part.len() + ",".len();
        reference(text, span)
    });
    let references: Result<Vec<_>, _> = references.collect();
    (lead.is_valid() || references.is_ok()).then_some(Citation {
        line: line_number,
        lead,
        keyword,
        link_type,
        references,
    })
}

pub(crate) fn reference(text: &str, span: Span) -> Result<Reference, Word> {
    static FORM: LazyLock<Regex> = LazyLock::new(|| {
        let graph = "(?:([A-Za-z0-9_.-]+)/)?";
        let target = "((?:[a-z][a-z0-9_-]*:)?[A-Z][A-Z0-9]*-[0-9]+)";
        Regex::new(&format!("^{graph}{target}(?:@([0-9a-fA-F]*))?$")).expect("the pattern is valid")
    });
    let parts = FORM.captures(span.of(text)).ok_or_else(|| Word::new(text, span))?;
    let [graph, target, stamp] = [1, 2, 3].map(|group| {
        let part = parts.get(group)?;
        Some(Word::new(text, Span::new(part.start(), part.end()).shifted(span.start())))
    });
    match (target, stamp) {
        (Some(target), stamp) if stamp.iter().all(|it| it.text.len() >= SHORTEST_STAMP) => {
            Ok(Reference { span, graph, target, stamp })
        }
        _ => Err(Word::new(text, span)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reference_has_a_graph_a_target_and_a_stamp() {
        let text = "é\r\r\n /* tl:verifies a.b/std:SR-1@ABCDEF01 ,SR-2*/\r\n";
        let [citation] = &scan(text)[..] else { panic!("one line cites") };
        assert_eq!((citation.line, &*citation.link_type.text), (3, "verifies"));
        let [first, second] = &citation.references.as_ref().unwrap()[..] else { panic!() };
        let parts = [first.graph.as_ref(), Some(&first.target), first.stamp.as_ref()];
        assert_eq!(parts.map(|part| part.unwrap().span.of(text)), ["a.b", "std:SR-1", "ABCDEF01"]);
        assert_eq!(second.span.of(text), "SR-2");
    }

    #[test]
    fn a_line_that_only_holds_the_letters_is_passed_over() {
        for text in
            ["ttl: 30", "x = \"# tl: implements SR-1\"", "see tl: implements SR-1", "TL: no"]
        {
            assert_eq!(scan(text), [], "{text}");
        }
    }
}
