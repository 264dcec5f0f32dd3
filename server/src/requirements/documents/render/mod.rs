//! The body of each `tl:` region, to the byte as `tl docs` writes it.
//!
//! Directives see only the project's own items. Borrowed ones appear as the targets of links.

mod diagrams;
mod items;
mod statistics;
mod tables;

use std::path::Path;

use super::{DIRECTIVES, Directive, Documents, Kind};
use crate::model::{Behaviour, Finding, Fix};
use crate::requirements::codes::INVALID_DIRECTIVE;
use crate::requirements::filter::View;
use crate::requirements::graph::{Edge, Graph, LOCAL, Member};
use crate::text::{Span, listed};

/// Why a region has no body, placed in its document.
type Rendered<T = String> = Result<T, Box<Finding>>;

fn fault<T>(span: Span, message: impl Into<String>) -> Rendered<T> {
    Err(Finding::new(INVALID_DIRECTIVE, span, message).into())
}

#[derive(Clone, Copy)]
struct Renderer<'a> {
    graph: &'a Graph,
    directive: Directive<'a>,
}

/// All that stands between the two markers, with LF line endings.
pub(super) fn render(
    graph: &Graph,
    documents: &Documents,
    path: &Path,
    directive: Directive<'_>,
) -> Rendered {
    let (region, text, renderer) =
        (directive.region, directive.text, Renderer { graph, directive });
    let is_known = |modifier: &Span| modifier.of(text).eq_ignore_ascii_case("inline");
    if let Some(span) = region.modifier.filter(|modifier| !is_known(modifier)) {
        let message = format!("there is no modifier `{}`; the only one is `inline`", span.of(text));
        let fix = Fix::change_to(path, span, "inline").safe();
        return Err(Finding::new(INVALID_DIRECTIVE, span, message).with_fix(fix).into());
    }
    let Some(kind) = directive.kind() else {
        let (written, names) = (region.kind.of(text), DIRECTIVES.map(|(name, ..)| name));
        let message = format!("there is no directive `{written}`, only {}", listed(names));
        return Err(Finding::new(INVALID_DIRECTIVE, region.kind, message)
            .suggesting(path, written, names)
            .into());
    };
    let body = match kind {
        Kind::Item => renderer.item(),
        Kind::Catalog => renderer.catalog(),
        Kind::Sourced => renderer.sourced(),
        Kind::Table => renderer.table(),
        Kind::Unused => renderer.unused(documents),
        Kind::Matrix => renderer.matrix(),
        Kind::Count => renderer.live_matches().map(|live| live.len().to_string()),
        Kind::Graph => renderer.flowchart(),
        Kind::Chart => renderer.chart(),
        Kind::Stats => renderer.statistics(),
    }?;
    Ok(if region.modifier.is_some() { body } else { format!("\n{body}\n") })
}

impl<'a> Renderer<'a> {
    fn matches(self) -> Rendered<Vec<&'a Member>> {
        let filter = self
            .directive
            .filter(self.graph.config.dialect)
            .or_else(|error| fault(error.span, error.message))?;
        self.graph
            .select(&filter, View::Local)
            .or_else(|failure| fault(self.directive.place(failure.span), failure.why))
    }

    fn is_later_release(self) -> bool {
        self.graph.config.behaviour == Behaviour::V5
    }

    fn live_matches(self) -> Rendered<Vec<&'a Member>> {
        Ok(self.matches()?.into_iter().filter(|member| self.is_live(member)).collect())
    }

    fn is_live(self, member: &Member) -> bool {
        !self.graph.is_dead(member)
    }

    fn target(self, edge: Edge<'_>) -> Option<&'a Member> {
        self.graph.target(edge.slot()?)
    }

    fn own_target(self, edge: Edge<'_>) -> Option<&'a Member> {
        self.target(edge).filter(|target| target.scope == LOCAL)
    }

    fn degree(self, member: &Member) -> usize {
        self.graph.outgoing(member.slot).count() + self.graph.incoming(member.slot).count()
    }
}

/// Python's `str.capitalize`.
fn capitalized(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).collect::<String>()
        + &letters.as_str().to_lowercase()
}

/// The words of a text, with single spaces between them.
fn collapsed(text: &str) -> String {
    text.split(crate::syntax::python::is_space)
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join(" ")
}
