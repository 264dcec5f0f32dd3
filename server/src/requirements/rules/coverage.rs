//! The rules that rest on filters: coverage and publication.

use super::{Report, idle};
use crate::model::Finding;
use crate::requirements::Project;
use crate::requirements::codes::{COVERAGE, RULE_FILTER, UNPUBLISHED};
use crate::requirements::config::Coverage;
use crate::requirements::filter::{Selection, View};
use crate::requirements::graph::{Edge, Member, MemberId};

fn rules(project: &Project) -> impl Iterator<Item = (&Coverage, &Selection)> {
    project.graph.config.coverage.iter().zip(&project.coverage)
}

/// The rules that ask for a link which an item lacks.
fn unmet<'a>(
    project: &'a Project,
    member: &'a Member,
) -> impl Iterator<Item = (&'a Coverage, &'a Selection)> {
    let has_link = |rule: &Coverage| {
        let is_wanted = |edge: Edge<'_>| edge.may_be(&rule.link_type);
        match rule.is_incoming {
            true => project.graph.incoming(member.slot).any(is_wanted),
            false => project.graph.outgoing(member.slot).any(is_wanted),
        }
    };
    rules(project).filter(move |(rule, selection)| selection.holds(member) && !has_link(rule))
}

/// The items whose findings may point at a rule in the configuration.
pub(in crate::requirements) fn uncovered(project: &Project) -> Vec<MemberId> {
    if project.coverage.is_empty() {
        return Vec::new();
    }
    let members = project.graph.members();
    members.filter(|member| unmet(project, member).next().is_some()).map(|it| it.id).collect()
}

pub(super) fn judge(project: &Project, member: &Member, report: &mut Report<'_>) {
    let graph = &project.graph;
    for (rule, selection) in unmet(project, member) {
        let direction = if rule.is_incoming { "an incoming" } else { "an outgoing" };
        // tl gives a rule up at the first item that its filter fails on.
        let is_reached = || {
            selection.first_failing(graph).is_none_or(|failing| member.order() < failing.order())
        };
        if report.wants(COVERAGE) && is_reached() {
            let finding = Finding::new(
                COVERAGE,
                member.item.uid_span,
                format!("this item needs {direction} `{}` link", rule.link_type),
            );
            let label = match rule.is_inherited {
                true => "the inherited rule that asks for it",
                false => "the rule that asks for it",
            };
            report.add(
                finding
                    .with_severity(rule.severity)
                    .with_related(graph.config.origin_of_rule(rule), label),
            );
        }
    }
}

pub(super) fn publication(project: &Project, member: &Member, report: &mut Report<'_>) {
    let graph = &project.graph;
    if graph.config.document_globs.is_empty()
        || project.published.is_unknown
        || !report.wants(UNPUBLISHED)
    {
        return;
    }
    let publishes =
        |selection: &Selection| selection.holds(member) && selection.first_failing(graph).is_none();
    let is_published = || {
        project.published.uids.contains(graph.name(member.slot))
            || project.publishing.iter().any(publishes)
    };
    if graph.normative(member).is_truthy()
        && !graph.config.is_dead(&member.item.status)
        && !is_published()
    {
        report.say(
            UNPUBLISHED,
            member.item.uid_span,
            "this item is normative, and no published document shows it",
        );
    }
}

/// The findings on the coverage rules themselves.
pub(super) fn judge_rules(project: &Project, report: &mut Report<'_>) {
    let graph = &project.graph;
    for (rule, selection) in rules(project) {
        if let Some(failing) = selection.first_failing(graph) {
            let Err(failure) = graph.matches(&rule.filter, failing, View::Mangled) else {
                continue;
            };
            let message = format!(
                "this fails on `{}`, and the rule stops there: {}",
                graph.label(failing),
                failure.why
            );
            report.add(Finding::new(RULE_FILTER, rule.written.span_of(failure.span), message));
        } else if selection.local_matches == 0
            && !rule.is_inherited
            && !graph.bindings.is_partial
            && !graph.is_empty()
        {
            idle::advise(graph, rule, selection, report);
        }
    }
}
