//! The report as a SARIF 2.1.0 log, for code scanning services.

use std::path::Path;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::{Entry, Range, Report, ReportedFile};
use crate::model::{Rule, Severity};

const SCHEMA: &str = "https://json.schemastore.org/sarif-2.1.0.json";

/// What is escaped in the path of a URI.
const RESERVED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');

pub(super) fn render(report: &Report) -> Value {
    let mut rules: Vec<&Rule> = report.entries().map(|(_, entry)| entry.finding.rule).collect();
    rules.sort_by_key(|rule| rule.code);
    rules.dedup();
    let results = report.entries().map(|(file, entry)| result(file, entry, &rules));
    let notes = report.notes.iter().map(|note| json!({"level": "note", "message": message(note)}));
    json!({
        "$schema": SCHEMA,
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {
                "name": "flowline",
                "version": env!("CARGO_PKG_VERSION"),
                "rules": Value::from_iter(rules.iter().map(|rule| descriptor(rule))),
            }},
            "invocations": [{
                "executionSuccessful": true,
                "toolExecutionNotifications": Value::from_iter(notes),
            }],
            "columnKind": "utf16CodeUnits",
            "results": Value::from_iter(results),
        }],
    })
}

fn descriptor(rule: &Rule) -> Value {
    let page = without_placeholders(rule.page);
    json!({
        "id": rule.code,
        "shortDescription": message(&rule.summary()),
        "fullDescription": message(&rule.summary()),
        "help": {"text": page, "markdown": page},
        "defaultConfiguration": {"level": level(rule.severity)},
    })
}

fn result(
    file: &ReportedFile,
    Entry { finding, range, related, .. }: &Entry,
    rules: &[&Rule],
) -> Value {
    // The ids keep the list free of equal members, which the schema forbids.
    let related = related.iter().enumerate().map(|(id, other)| {
        json!({"id": id, "physicalLocation": place(&other.file, other.range), "message": message(&other.message)})
    });
    json!({
        "ruleId": finding.rule.code,
        "ruleIndex": rules.iter().position(|rule| *rule == finding.rule),
        "level": level(finding.severity),
        "message": message(&finding.message),
        "locations": [{"physicalLocation": place(&file.name, *range)}],
        "relatedLocations": Value::from_iter(related),
    })
}

fn place(file: &str, Range { start, end }: Range) -> Value {
    let path = utf8_percent_encode(file, RESERVED).to_string();
    let artifact = match Path::new(file).is_absolute() {
        // The colon after a drive's letter stays.
        true => {
            json!({"uri": format!("file:///{}", path.trim_start_matches('/').replace("%3A", ":"))})
        }
        false => json!({"uri": path, "uriBaseId": "%SRCROOT%"}),
    };
    json!({
        "artifactLocation": artifact,
        "region": {
            "startLine": start.line + 1,
            "startColumn": start.character + 1,
            "endLine": end.line + 1,
            "endColumn": end.character + 1,
        },
    })
}

fn level(severity: Severity) -> &'static str {
    match severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Information | Severity::Hint => "note",
    }
}

/// Even in SARIF's plain text, square brackets make a link.
fn message(text: &str) -> Value {
    let text = without_placeholders(text).replace('\\', r"\\");
    json!({"text": text.replace('[', r"\[").replace(']', r"\]")})
}

fn without_placeholders(text: &str) -> String {
    text.replace('{', "{{").replace('}', "}}")
}
