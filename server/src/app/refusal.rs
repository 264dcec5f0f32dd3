//! The refusals that make a result incomplete.
//!
//! A refusal is an error at which the reference tool would stop, such as a file that does not
//! parse. An answer that comes from the rest of the graph carries it, so that no front end can
//! present that answer as whole.

use std::fmt;
use std::path::Path;

use serde::Serialize;

use crate::model::{Finding, RuleKind, Severity};
use crate::requirements::graph::{Graph, LOCAL};
use crate::text::{LineIndex, Span};
use crate::world::World;

/// Something that could not be read, and is therefore missing from a result.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct Refusal {
    pub(crate) file: String,
    /// Counted from one.
    pub(crate) line: u32,
    pub(crate) code: &'static str,
    pub(crate) message: String,
}

impl Refusal {
    pub(super) fn new(world: &World, path: &Path, finding: &Finding) -> Self {
        Self {
            file: path.display().to_string(),
            line: LineIndex::new(world.text(path).body).line_number(finding.span.start()),
            code: finding.rule.code,
            message: finding.message.clone(),
        }
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}: {}", self.file, self.line, self.message)
    }
}

pub(super) fn is_refusal(finding: &Finding) -> bool {
    finding.rule.kind == RuleKind::Refusal && finding.severity == Severity::Error
}

/// What kept part of a graph from being read.
///
/// `exclude` does not apply: it hides a file's findings, but the graph still lacks that file.
pub(super) fn of_graph(world: &World, graph: &Graph) -> Vec<Refusal> {
    let config = &graph.config.path;
    let root = config.parent().unwrap_or(config);
    let gaps = graph.gaps().iter().map(|gap| gap.finding(root, Span::default()));
    let mut refusals = of_findings(world, graph);
    refusals.extend(gaps.map(|finding| Refusal::new(world, config, &finding)));
    refusals
}

/// The same without the graph's gaps, which tl passes over and `check` only notes.
pub(super) fn of_findings(world: &World, graph: &Graph) -> Vec<Refusal> {
    let broken = graph.members().filter(|member| member.item.is_broken);
    let manifests = graph.scopes[LOCAL].all_registers().map(|register| &*register.manifest);
    let paths =
        broken.map(|member| &*member.item.path).chain(manifests).chain([&*graph.config.path]);
    let mut refusals = Vec::new();
    for path in paths {
        let mut findings = world.unfiltered_findings(path);
        findings.retain(|(_, finding)| is_refusal(finding));
        findings.sort_by_key(|(_, finding)| finding.span);
        refusals.extend(findings.iter().map(|(_, finding)| Refusal::new(world, path, finding)));
    }
    refusals
}
