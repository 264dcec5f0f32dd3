//! The report as one JSON object. Scripts rely on these fields.

use serde::Serialize;

use super::{Range, Related, Report};
use crate::model::Severity;

#[derive(Serialize)]
pub(super) struct Document<'a> {
    findings: Vec<Row<'a>>,
    notes: &'a [String],
}

#[derive(Serialize)]
struct Row<'a> {
    project: &'a str,
    file: &'a str,
    code: &'a str,
    severity: Severity,
    subject: &'a str,
    /// Present on duty findings alone, where it may be null.
    #[serde(skip_serializing_if = "Option::is_none")]
    role: Option<Option<&'a str>>,
    message: &'a str,
    range: Range,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    related: &'a [Related],
}

pub(super) fn render(report: &Report) -> Document<'_> {
    let rows = report.entries().map(|(file, entry)| Row {
        project: &entry.project,
        file: &file.name,
        code: entry.finding.rule.code,
        severity: entry.finding.severity,
        subject: &entry.finding.subject,
        role: entry.finding.rule.code.starts_with("duty-").then_some(entry.finding.role.as_deref()),
        message: &entry.finding.message,
        range: entry.range,
        related: &entry.related,
    });
    Document { findings: rows.collect(), notes: &report.notes }
}
