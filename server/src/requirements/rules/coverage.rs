//! The rules that rest on filters: coverage and publication.

use super::Report;
use crate::model::{Finding, Location};
use crate::requirements::Project;
use crate::requirements::codes::{COVERAGE, IDLE_COVERAGE, RULE_FILTER, UNPUBLISHED};
use crate::requirements::config::Coverage;
use crate::requirements::filter::{Selection, View};
use crate::requirements::graph::{Edge, Graph, Member};
use crate::syntax::filter::{Expr, ExprKind, Field};
use crate::text::{Span, did_you_mean, nearest};

fn rules(project: &Project) -> impl Iterator<Item = (&Coverage, &Selection)> {
    project.graph.config.coverage.iter().zip(&project.coverage)
}

pub(super) fn judge(project: &Project, member: &Member, report: &mut Report<'_>) {
    let graph = &project.graph;
    for (rule, selection) in rules(project).filter(|(_, selection)| selection.holds(member)) {
        let is_wanted = |edge: Edge<'_>| edge.may_be(&rule.link_type);
        let (is_covered, direction) = match rule.is_incoming {
            true => (graph.incoming(member.slot).any(is_wanted), "an incoming"),
            false => (graph.outgoing(member.slot).any(is_wanted), "an outgoing"),
        };
        // tl gives a rule up at the first item that its filter fails on.
        let is_reached = || {
            selection.first_failing(graph).is_none_or(|failing| member.order() < failing.order())
        };
        if !is_covered && report.wants(COVERAGE) && is_reached() {
            let finding = Finding::new(
                COVERAGE,
                member.item.uid_span,
                format!("this item needs {direction} `{}` link", rule.link_type),
            );
            let asked = Location::new(&*graph.config.path, rule.written.span);
            report.add(
                finding
                    .with_severity(rule.severity)
                    .with_related(asked, "the rule that asks for it"),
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
        } else if selection.local_matches == 0 && !graph.bindings.is_partial && !graph.is_empty() {
            let idle =
                |(span, message)| Finding::new(IDLE_COVERAGE, rule.written.span_of(span), message);
            let whole = Span::new(0, rule.written.text().len());
            if selection.borrowed_matches == 0 {
                // A project may simply have no such item yet, so only an evident slip is a warning.
                let unexplained = || {
                    idle((whole, "this rule matches no item".into()))
                        .with_severity(crate::model::Severity::Information)
                };
                report.add(slip(graph, &rule.filter).map_or_else(unexplained, idle));
            } else if !graph.config.report_on_borrowed.contains(COVERAGE.code) {
                let message = "this matches only borrowed items, whose gaps are reported only with `report_on_borrowed = [\"coverage\"]` in `[seam]`";
                report.add(idle((whole, message.into())));
            }
        }
    }
}

/// A literal in the filter that can never equal what it is compared with.
fn slip(graph: &Graph, filter: &Expr) -> Option<(Span, String)> {
    let config = &graph.config;
    let never = |subject: &Expr, literal: &Expr| {
        let ExprKind::Literal(value) = &literal.kind else { return None };
        let text = value.text();
        let known: Vec<&str> = match &subject.kind {
            ExprKind::Field(Field::Type) => {
                let declared = config
                    .types
                    .iter()
                    .map(|kind| kind.name.as_str())
                    .chain(config.root_types.iter());
                declared
                    .chain(graph.items().map(|member| member.item.kind.as_str()))
                    .collect::<std::collections::BTreeSet<_>>()
                    .into_iter()
                    .collect()
            }
            ExprKind::Field(Field::Status) => config.statuses.iter().collect(),
            ExprKind::Field(Field::Uid | Field::Register) => {
                let (namespace, rest) = text.split_once(':')?;
                let mangled = crate::requirements::uid::mangled(namespace, rest);
                return Some(format!(
                    "coverage filters see a borrowed name without its colon; write `{mangled}`"
                ));
            }
            _ => {
                let is_lookalike = |entry: &crate::syntax::Entry| {
                    entry.value.value != *value && entry.value.text() == text
                };
                let other = graph
                    .items()
                    .flat_map(|member| member.item.attributes())
                    .find(|entry| is_lookalike(entry))?;
                return Some(format!(
                    "this is {}, and items hold `{text}` as {}",
                    value.kind(),
                    other.value.kind()
                ));
            }
        };
        let meant = nearest(&text, known.iter().copied()).filter(|_| !known.contains(&&*text))?;
        Some(format!("no item has `{text}`{}", did_you_mean(Some(meant))))
    };
    let compared = filter.walk().flat_map(|part| match &part.kind {
        ExprKind::Compare(subject, rest) => {
            rest.iter().map(|(_, other)| (&**subject, other)).collect()
        }
        ExprKind::Call { receiver, method: "startswith", arguments } => {
            arguments.iter().map(|other| (&**receiver, other)).collect()
        }
        _ => Vec::new(),
    });
    let mut literals =
        compared.flat_map(|(subject, other)| other.walk().map(move |literal| (subject, literal)));
    literals.find_map(|(subject, literal)| {
        Some((literal.span, format!("this rule matches no item: {}", never(subject, literal)?)))
    })
}
