//! What the opener of a `tl:` region asks for.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::syntax::SyntaxError;
use crate::syntax::directive::Region;
use crate::syntax::filter::{self, Dialect, Expr};
use crate::text::{Span, with_lf};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Kind {
    Item,
    Catalog,
    Table,
    Matrix,
    Count,
    Unused,
    Graph,
    Chart,
    Stats,
    Sourced,
}

/// Each directive's name, and what it shows.
pub(crate) const DIRECTIVES: [(&str, Kind, &str); 10] = [
    ("item", Kind::Item, "one item in full"),
    ("catalog", Kind::Catalog, "each matching item in full"),
    ("table", Kind::Table, "a table of the matching items"),
    ("matrix", Kind::Matrix, "a trace table"),
    ("count", Kind::Count, "the number of live matches"),
    ("unused", Kind::Unused, "matches that only a catalog publishes"),
    ("graph", Kind::Graph, "a Mermaid flowchart"),
    ("chart", Kind::Chart, "a Mermaid bar chart, by a key"),
    ("stats", Kind::Stats, "a summary of the matches"),
    ("sourced", Kind::Sourced, "the borrowed items that the matches cite"),
];

/// The option of `graph` that draws each source as one node.
pub(crate) const COLLAPSE_EXTERNAL: &str = "collapse-external";

impl Kind {
    pub(crate) fn named(written: &str) -> Option<Self> {
        let found = DIRECTIVES.iter().find(|(name, ..)| name.eq_ignore_ascii_case(written));
        found.map(|&(_, kind, _)| kind)
    }
}

static MATRIX: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(incoming|outgoing):(\w+)(?:@(\w+)(?:\((\w+)\))?)?")
        .expect("the pattern is valid")
});

#[derive(Clone, Copy)]
pub(crate) struct Directive<'a> {
    /// The whole document.
    pub(crate) text: &'a str,
    pub(crate) region: Region,
}

impl<'a> Directive<'a> {
    pub(crate) fn kind(self) -> Option<Kind> {
        Kind::named(self.region.kind.of(self.text))
    }

    pub(crate) fn argument(self) -> &'a str {
        self.region.argument.of(self.text)
    }

    /// A matrix's direction, link type, and the two attributes that stand for a linked item.
    pub(super) fn relation(self) -> Option<Captures<'a>> {
        MATRIX.captures(self.argument())
    }

    /// What stands before the filter: a matrix's relation, a graph's option or a chart's key.
    pub(super) fn option(self) -> &'a str {
        let argument = self.argument();
        let is_word = |c: char| c.is_alphanumeric() || c == '_';
        match self.kind() {
            Some(Kind::Matrix) => self.relation().map_or("", |found| found.get_match().as_str()),
            Some(Kind::Chart) => argument.split_whitespace().next().unwrap_or_default(),
            Some(Kind::Graph) => match argument.strip_prefix(COLLAPSE_EXTERNAL) {
                Some(rest) if !rest.starts_with(is_word) => COLLAPSE_EXTERNAL,
                _ => "",
            },
            _ => "",
        }
    }

    /// The filter, with any error placed in the document.
    pub(crate) fn filter(self, dialect: Dialect) -> Result<Expr, SyntaxError> {
        let span = self.filter_span();
        filter::parse(&with_lf(span.of(self.text)), dialect).map_err(|mut error| {
            error.span = self.place(error.span);
            if dialect == Dialect::Gql && self.text[span.end()..].starts_with("-->(") {
                error.span = Span::at(span.end(), "-->".len());
                error.message = "this `-->` ends the comment; write the arrow as `-[]->`".into();
            }
            error
        })
    }

    /// Where a part of the filter stands in the document.
    pub(super) fn place(self, part: Span) -> Span {
        let span = self.filter_span();
        if span.of(self.text).contains('\r') { span } else { part.shifted(span.start()) }
    }

    pub(crate) fn filter_span(self) -> Span {
        let argument = self.region.argument;
        Span::new(argument.start() + self.option().len(), argument.end()).trimmed(self.text)
    }
}
