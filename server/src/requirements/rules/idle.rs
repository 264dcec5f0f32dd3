//! Advice on a coverage rule that matches none of the project's own items, with the likely reason.

use std::collections::BTreeSet;

use super::Report;
use crate::model::{Finding, Severity};
use crate::requirements::codes::{COVERAGE, IDLE_COVERAGE};
use crate::requirements::config::Coverage;
use crate::requirements::filter::Selection;
use crate::requirements::graph::Graph;
use crate::requirements::uid::mangled;
use crate::syntax::Value;
use crate::syntax::filter::{Expr, ExprKind, Field};
use crate::text::{Span, did_you_mean, nearest};

const IDLE: &str = "this rule matches no item";

pub(super) fn advise(
    graph: &Graph,
    rule: &Coverage,
    selection: &Selection,
    report: &mut Report<'_>,
) {
    let whole = rule.written.span_of(Span::new(0, rule.written.text().len()));
    if selection.borrowed_matches > 0 {
        if !graph.config.report_on_borrowed.contains(COVERAGE.code) {
            let message = "this matches only borrowed items, whose gaps are reported only with \
                           `report_on_borrowed = [\"coverage\"]` in `[seam]`";
            report.say(IDLE_COVERAGE, whole, message);
        }
    } else if let Some((span, why)) = slip(graph, &rule.filter) {
        report.say(IDLE_COVERAGE, rule.written.span_of(span), format!("{IDLE}: {why}"));
    } else {
        // A project may simply have no such item yet, so only an evident slip is a warning.
        report.add(Finding::new(IDLE_COVERAGE, whole, IDLE).with_severity(Severity::Information));
    }
}

/// A literal in the filter that can never equal what it is compared with, and why.
fn slip(graph: &Graph, filter: &Expr) -> Option<(Span, String)> {
    filter.walk().flat_map(compared).find_map(|(subject, other)| {
        other.walk().find_map(|part| match &part.kind {
            ExprKind::Literal(value) => Some((part.span, why_never(graph, subject, value)?)),
            _ => None,
        })
    })
}

/// The pairs of operands that an expression compares.
fn compared(expr: &Expr) -> Vec<(&Expr, &Expr)> {
    match &expr.kind {
        ExprKind::Compare(subject, rest) => {
            rest.iter().map(|(_, other)| (&**subject, other)).collect()
        }
        ExprKind::Call { receiver, method: "startswith", arguments } => {
            arguments.iter().map(|other| (&**receiver, other)).collect()
        }
        _ => Vec::new(),
    }
}

fn why_never(graph: &Graph, subject: &Expr, literal: &Value) -> Option<String> {
    let (config, text) = (&graph.config, literal.text());
    match &subject.kind {
        ExprKind::Field(_, Field::Type) => {
            let declared = config.types.iter().map(|kind| kind.name.as_str());
            let held = graph.items().map(|member| member.item.kind.as_str());
            let known: BTreeSet<_> = declared.chain(config.root_types.iter()).chain(held).collect();
            misspelt(&text, known.iter().copied())
        }
        ExprKind::Field(_, Field::Status) => misspelt(&text, config.statuses.iter()),
        ExprKind::Field(_, Field::Uid | Field::Register) => {
            let (namespace, rest) = text.split_once(':')?;
            let seen = mangled(namespace, rest);
            Some(format!("coverage filters see a borrowed name without its colon; write `{seen}`"))
        }
        _ => {
            let attributes = graph.items().flat_map(|member| member.item.attributes());
            let mut values = attributes.map(|entry| &entry.value.value);
            let held = values.find(|value| *value != literal && value.text() == text)?;
            Some(format!("this is {}, and items hold `{text}` as {}", literal.kind(), held.kind()))
        }
    }
}

fn misspelt<'a>(text: &str, known: impl Iterator<Item = &'a str> + Clone) -> Option<String> {
    if known.clone().any(|name| name == text) {
        return None;
    }
    let meant = nearest(text, known)?;
    Some(format!("no item has `{text}`{}", did_you_mean(Some(meant))))
}
