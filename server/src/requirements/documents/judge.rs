//! Whether each region of a document still shows what the graph says.

use std::path::Path;
use std::sync::{Arc, MutexGuard, PoisonError};
use std::time::Instant;

use rustc_hash::FxHashMap;

use super::render::render;
use super::{Directive, Document, Documents, Kind};
use crate::model::{Behaviour, Finding, Fix};
use crate::requirements::codes::{
    IDLE_DIRECTIVE, IGNORED_DIRECTIVE, INVALID_DIRECTIVE, STALE_REGION,
};
use crate::requirements::filter::View;
use crate::requirements::filter::advice::BORROWED_UNSEEN;
use crate::requirements::graph::{Graph, LOCAL, Member};
use crate::syntax::directive::Regions;
use crate::syntax::filter::{Expr, ExprKind, Field};
use crate::text::{Span, TextEdit, with_lf, with_line_ending};

/// Typing in a directive makes a new body with each key, and only the last is of use. This many are
/// kept beside those of the regions.
const MOST_OUTDATED: usize = 1024;

/// What a directive gives.
#[derive(Clone)]
pub(super) struct Rendering {
    body: Arc<str>,
    advice: Option<(Span, String)>,
}

impl Documents {
    /// Each `stale-region` carries the edit that refreshes it.
    pub(crate) fn judge(&self, graph: &Graph, path: &Path) -> Vec<Finding> {
        let Some(document) = self.by_path.get(path) else { return Vec::new() };
        let (text, regions) = (&document.text, &document.regions);
        let mut findings = Vec::from_iter(document.error.as_ref().map(|error| error.finding()));
        findings.extend(stray_markers(path, text, regions, graph.config.behaviour));
        // A source that is missing, or an item that is half typed, would make any body look stale.
        let can_compare = !regions.regions.is_empty() && regions.is_balanced() && graph.is_whole();
        for directive in document.directives() {
            let region = directive.region;
            let Rendering { body, advice } = match self.rendering(graph, path, directive) {
                Ok(rendering) => rendering,
                Err(fault) => {
                    findings.push(*fault);
                    continue;
                }
            };
            if can_compare && with_lf(region.body.of(text)) != with_lf(&body) {
                let edit = TextEdit::replace(region.body, with_line_ending(&body, text));
                let message = "this region no longer matches the items";
                let finding = Finding::new(STALE_REGION, region.opener, message);
                findings
                    .push(finding.with_fix(Fix::edit("Refresh this region", path, edit).safe()));
            }
            if let Some((span, message)) = advice.filter(|_| can_compare) {
                findings.push(Finding::new(IDLE_DIRECTIVE, directive.place(span), message));
            }
        }
        findings
    }

    /// Renders a document's regions for a while, so that judging it is quick. Says whether all are.
    pub(in crate::requirements) fn render_until(
        &self,
        graph: &Graph,
        path: &Path,
        deadline: Instant,
    ) -> bool {
        for directive in self.by_path.get(path).into_iter().flat_map(Document::directives) {
            if !self.cache().contains_key(directive.region.opener.of(directive.text)) {
                _ = self.rendering(graph, path, directive);
                if Instant::now() >= deadline {
                    return false;
                }
            }
        }
        true
    }

    fn rendering(
        &self,
        graph: &Graph,
        path: &Path,
        directive: Directive<'_>,
    ) -> Result<Rendering, Box<Finding>> {
        let opener = directive.region.opener.of(directive.text);
        if let Some(Some(rendering)) = self.cache().get(opener) {
            return Ok(rendering.clone());
        }
        let rendering = render(graph, self, path, directive)
            .map(|body| Rendering { body: body.into(), advice: advice(graph, directive) });
        // A fault has a place in its document, and `unused` depends on the other directives too.
        let reusable = rendering.as_ref().ok().filter(|_| directive.kind() != Some(Kind::Unused));
        self.cache().insert(opener.to_owned(), reusable.cloned());
        rendering
    }

    fn cache(&self) -> MutexGuard<'_, FxHashMap<String, Option<Rendering>>> {
        self.renderings.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// To be called whenever a document changes.
    pub(super) fn forget_outdated_renderings(&mut self) {
        let regions: usize = self.by_path.values().map(|one| one.regions.regions.len()).sum();
        if self.cache().len() > regions + MOST_OUTDATED {
            self.renderings = Default::default();
        }
    }

    /// To be called whenever an item changes.
    pub(in crate::requirements) fn forget_renderings(&mut self) {
        self.renderings = Default::default();
        self.has_mistaken_items.take();
    }
}

/// Why a directive's filter cannot select what it seems to ask for, and where in the filter.
fn advice(graph: &Graph, directive: Directive<'_>) -> Option<(Span, String)> {
    directive.kind().filter(|&kind| kind != Kind::Item)?;
    let filter = directive.filter(graph.config.dialect).ok()?;
    let mut advice = graph.filter_advice(&filter, View::Local).into_iter();
    if let Some(mistake) = advice.find(|one| one.is_evident) {
        return Some((mistake.span, mistake.message));
    }
    let selects = |member: &Member, view| {
        !member.is_tombstone && graph.matches(&filter, member, view).unwrap_or(false)
    };
    // A list of the project's own gaps is meant to be empty, whatever gaps its sources have.
    let asks_about_links =
        |expr: &Expr| matches!(expr.kind, ExprKind::Field(_, Field::Links) | ExprKind::Exists(_));
    let is_about_borrowed = !graph.bindings.sources.is_empty()
        && !graph
            .candidates(&filter)
            .any(|member| member.scope == LOCAL && selects(member, View::Local))
        && graph.items().any(|member| member.scope != LOCAL && selects(member, View::Qualified))
        && !filter.walk().any(asks_about_links);
    is_about_borrowed
        .then(|| (filter.span, format!("this matches only borrowed items, and {BORROWED_UNSEEN}")))
}

/// tl only counts the markers, so strays that even out are passed over rather than refused.
fn stray_markers(path: &Path, text: &str, regions: &Regions, behaviour: Behaviour) -> Vec<Finding> {
    let rule = if regions.is_balanced() { IGNORED_DIRECTIVE } else { INVALID_DIRECTIVE };
    let opener = |&span: &Span| {
        if text[span.end()..].starts_with("-->") {
            let rule = if behaviour == Behaviour::V5 { INVALID_DIRECTIVE } else { rule };
            let fix = Fix::edit("Add the space", path, TextEdit::insert(span.end(), " ")).safe();
            let message = "tl sees no directive here without a space before `-->`";
            return Finding::new(rule, span, message).with_fix(fix);
        }
        let why = "each directive needs a `<!-- tl:end -->` before the next";
        Finding::new(rule, span, format!("this opens no region: {why}"))
    };
    let closers = regions.stray_closers.iter().filter(|_| !regions.is_balanced());
    let closers = closers.map(|&span| Finding::new(rule, span, "this closes no region"));
    regions.stray_openers.iter().map(opener).chain(closers).collect()
}
