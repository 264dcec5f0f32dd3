//! Whether each region of a document still shows what the graph says.

use std::path::Path;
use std::sync::{Arc, PoisonError};

use super::render::render;
use super::{Directive, Documents, Kind};
use crate::model::{Behaviour, Finding, Fix};
use crate::requirements::codes::{IGNORED_DIRECTIVE, INVALID_DIRECTIVE, STALE_REGION};
use crate::requirements::graph::Graph;
use crate::syntax::directive::Regions;
use crate::text::{Span, TextEdit, with_lf, with_line_ending};

/// Typing in a directive makes a new body with each key, and only the last is of use.
const MOST_REMEMBERED: usize = 1024;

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
            match self.body(graph, path, directive) {
                Err(fault) => findings.push(*fault),
                Ok(body) if can_compare && with_lf(region.body.of(text)) != with_lf(&body) => {
                    let edit = TextEdit::replace(region.body, with_line_ending(&body, text));
                    let message = "this region no longer matches the items";
                    let finding = Finding::new(STALE_REGION, region.opener, message);
                    findings.push(
                        finding.with_fix(Fix::edit("Refresh this region", path, edit).safe()),
                    );
                }
                Ok(_) => {}
            }
        }
        findings
    }

    fn body(
        &self,
        graph: &Graph,
        path: &Path,
        directive: Directive<'_>,
    ) -> Result<Arc<str>, Box<Finding>> {
        let opener = directive.region.opener.of(directive.text);
        let remembered = || self.bodies.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(body) = remembered().get(opener) {
            return Ok(body.clone());
        }
        let body: Arc<str> = render(graph, self, path, directive)?.into();
        // `unused` depends on the other directives too.
        if directive.kind() != Some(Kind::Unused) {
            let mut bodies = remembered();
            if bodies.len() >= MOST_REMEMBERED {
                bodies.clear();
            }
            bodies.insert(opener.to_owned(), body.clone());
        }
        Ok(body)
    }

    /// To be called whenever an item changes.
    pub(in crate::requirements) fn forget_bodies(&mut self) {
        self.bodies = Default::default();
    }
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
