//! Advice on a coverage rule that matches none of the project's own items, with the likely reason.

use super::Report;
use crate::model::{Finding, Severity};
use crate::requirements::codes::{COVERAGE, IDLE_COVERAGE};
use crate::requirements::config::Coverage;
use crate::requirements::filter::{Selection, View};
use crate::requirements::graph::Graph;
use crate::text::Span;

const IDLE: &str = "this rule matches no item";

pub(super) fn advise(
    graph: &Graph,
    rule: &Coverage,
    selection: &Selection,
    report: &mut Report<'_>,
) {
    let whole = rule.written.span_of(Span::new(0, rule.written.text().len()));
    let mistake = || {
        let mut advice = graph.filter_advice(&rule.filter, View::Mangled).into_iter();
        advice.find(|one| one.is_evident).or_else(|| graph.mistyped_literal(&rule.filter))
    };
    if selection.borrowed_matches > 0 {
        if !graph.config.report_on_borrowed.contains(COVERAGE.code) {
            let message = "this matches only borrowed items, whose gaps are reported only with \
                           `report_on_borrowed = [\"coverage\"]` in `[seam]`";
            report.say(IDLE_COVERAGE, whole, message);
        }
    } else if let Some(mistake) = mistake() {
        let message = format!("{IDLE}: {}", mistake.message);
        report.say(IDLE_COVERAGE, rule.written.span_of(mistake.span), message);
    } else {
        // A project may simply have no such item yet, so only an evident slip is a warning.
        report.add(Finding::new(IDLE_COVERAGE, whole, IDLE).with_severity(Severity::Information));
    }
}
