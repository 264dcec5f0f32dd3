//! The rules. Each reads the index and reports on one file; none keeps any state.

mod coverage;
mod declared;
mod identity;
mod idle;
mod links;
mod project;
mod review;
mod schema;
mod signed_wording;

use std::path::Path;

pub(super) use coverage::uncovered;
pub(super) use project::{judge_config, judge_manifest};

use super::Project;
use super::codes::*;
use super::config::{Config, Override, lookup};
use super::graph::{LOCAL, Member};
use crate::model::{Finding, Rule, RuleKind, Severity};
use crate::text::Span;

/// The rules whose findings on borrowed items are always reported.
static AT_THE_SEAM: [&Rule; 7] = [
    DANGLING_LINK,
    DELETED_LINK_TARGET,
    MALFORMED_LINK,
    NAMESPACE_UNRESOLVED,
    PREFIX_COLLISION,
    UID_COLLISION,
    RATIFIED_STALE,
];

/// The rules that report what no item does, and so need every item.
static ABOUT_ABSENCE: [&Rule; 7] = [
    COVERAGE,
    EMPTY_GRAPH,
    EMPTY_REGISTERS,
    LINK_DECLARED,
    REGISTER_DECLARED,
    TOMBSTONE_DELETED,
    UNSERVED_ROOT,
];

/// The rules that find a wrong value in an item, for which a directive may leave the item out.
pub(super) static ABOUT_VALUES: [&Rule; 14] = [
    ATTRIBUTE_DECLARED,
    ATTRIBUTE_KIND,
    BAD_LINK_SHAPE,
    BAD_LINK_TARGET,
    BAD_STATUS,
    DANGLING_LINK,
    MALFORMED_LINK,
    NAMESPACE_UNRESOLVED,
    ORPHAN,
    SCHEMA,
    UID_COLLISION,
    UID_FILENAME,
    UNDECLARED,
    UNKNOWN_KEY,
];

/// Collects findings, and applies to each the project's severities, `--strict` and the seam.
pub(super) struct Report<'a> {
    config: &'a Config,
    is_strict: bool,
    is_borrowed: bool,
    may_lack_items: bool,
    findings: Vec<Finding>,
}

impl<'a> Report<'a> {
    fn new(project: &'a Project, is_borrowed: bool) -> Self {
        Self {
            config: &project.graph.config,
            is_strict: project.is_strict,
            is_borrowed,
            may_lack_items: project.graph.scopes[LOCAL].unreadable.hides_anything(),
            findings: Vec::new(),
        }
    }

    /// Whether findings of a rule would be kept, which spares working them out.
    fn wants(&self, rule: &Rule) -> bool {
        let crosses_seam = || match rule.kind {
            RuleKind::Verdict => {
                AT_THE_SEAM.contains(&rule) || self.config.report_on_borrowed.contains(rule.code)
            }
            RuleKind::Refusal => true,
            RuleKind::Advice => rule == HIDDEN_ITEM,
        };
        let is_off = || lookup(&self.config.overrides, rule.code) == Some(&Override::Off);
        let is_sound = || {
            self.config.damaged_tables().is_empty()
                || !tables_behind(rule).iter().any(|table| self.config.is_damaged(table))
        };
        (!self.is_borrowed || crosses_seam())
            && !is_off()
            && is_sound()
            && !(self.may_lack_items && ABOUT_ABSENCE.contains(&rule))
    }

    fn say(&mut self, rule: &'static Rule, span: Span, message: impl Into<String>) {
        self.add(Finding::new(rule, span, message));
    }

    fn add(&mut self, finding: Finding) {
        if !self.wants(finding.rule) {
            return;
        }
        // Adopted work is known to be unsigned, so it must not fail a strict gate.
        let is_strict = self.is_strict && finding.rule != AWAITING_ACCEPTANCE;
        let severity = match lookup(&self.config.overrides, finding.rule.code) {
            _ if finding.rule.kind != RuleKind::Verdict => finding.severity,
            Some(Override::To(severity)) => severity.raised_if(is_strict),
            Some(_) => Severity::Warning,
            None => finding.severity.raised_if(is_strict),
        };
        self.findings.push(finding.with_severity(severity));
    }

    /// Adds a finding at which tl stops, whatever `[rules]` says of its code.
    fn refuse(&mut self, finding: Finding) {
        self.findings.push(finding);
    }
}

/// The tables of `throughline.toml` without which a rule could report what is not so.
fn tables_behind(rule: &Rule) -> &'static [&'static str] {
    match rule.code {
        "orphan" | "unserved-root" | "grounding-cycle" => &["grounding"],
        "bad-status" | "no-status-roles" => &["status"],
        "bad-transition" | "suspect-unreachable" => &["status", "transitions"],
        "bad-link-target" => &["links"],
        "undeclared-vocabulary" => &["status", "links"],
        "bad-link-shape" => &["link_rules"],
        "schema" | "attribute-kind" | "normative-mismatch" | "suspect-link" | "unreviewed" => {
            &["types"]
        }
        "unratified" | "awaiting-acceptance" | "awaiting-signatures" | "ratified-stale" => {
            &["types", "status", "ratify"]
        }
        "deleted-link-target" => &["ratify"],
        "unpublished" => &["docs", "status"],
        "coverage" | "rule-filter" | "idle-coverage" => &["rules"],
        _ => &[],
    }
}

/// The findings on one item, as they stand in its own file.
pub(super) fn judge_item(project: &Project, member: &Member) -> Vec<Finding> {
    let (graph, item) = (&project.graph, &member.item);
    let report = &mut Report::new(project, graph.is_borrowed(member));
    item.findings.iter().for_each(|finding| report.add(finding.clone()));
    identity::collisions(graph, member, report);
    identity::borrowed_name(member, report);
    if !member.is_shadowed {
        identity::file_name(member, report);
        links::namespaces(graph, member, report);
        links::cycles(graph, member, report);
    }
    if !member.is_shadowed && !graph.is_retired(member) {
        links::targets(graph, member, report);
        // What a broken file lacks may be on the very line that is being typed.
        if !item.is_broken {
            identity::grammar_and_keys(item, report);
            identity::taken_in_base(project, member, report);
            identity::key_collisions(graph, member, report);
            schema::status(project, member, report);
            schema::attributes(graph, item, report);
            schema::type_defaults(graph, member, report);
            links::shapes(graph, member, report);
            links::stamps(graph, member, report);
            links::moved_pins(project, member, report);
            links::grounding(graph, member, report);
            links::prose_and_paths(graph, member, report);
            review::judge(project, member, report);
            coverage::judge(project, member, report);
            coverage::publication(project, member, report);
            declared::item(project, member, report);
        }
    }
    report.findings.iter_mut().for_each(|finding| finding.subject = graph.qualified(member.slot));
    if member.scope == LOCAL {
        // To tl this is a finding on the project, with no subject.
        declared::fault(project, Some(item), report);
    }
    std::mem::take(&mut report.findings)
}

fn file_name(path: &Path) -> std::borrow::Cow<'_, str> {
    path.file_name().unwrap_or_default().to_string_lossy()
}
