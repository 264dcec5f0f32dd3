//! The report as a SARIF 2.1.0 log, for code scanning services.

use std::path::Path;

use serde_json::{Value, json};
use url::Url;

use crate::app::check::{CheckReport, Entry, FixView, Range, ReportedFile};
use crate::app::rules;
use crate::model::{Applicability, Rule, Severity};

const SCHEMA: &str = "https://json.schemastore.org/sarif-2.1.0.json";

/// GitHub's code scanning keeps this many results of a run.
const MOST_KEPT: usize = 5000;
/// It rejects a run that has more results than this.
const MOST_ACCEPTED: usize = 25_000;

pub(super) fn limit_warning(report: &CheckReport) -> Option<String> {
    let count = report.entries().count();
    let outcome = match count {
        ..=MOST_KEPT => return None,
        _ if count > MOST_ACCEPTED => format!("rejects a log with more than {MOST_ACCEPTED}"),
        _ => format!("shows only {MOST_KEPT}"),
    };
    Some(format!(
        "there are {count} results, and GitHub {outcome}; narrow them with `--select` or `--new`"
    ))
}

pub(super) fn render(report: &CheckReport, root: Option<&Path>) -> Value {
    let mut rules: Vec<&Rule> = report.entries().map(|(_, entry)| entry.finding.rule).collect();
    rules.sort_by_key(|rule| rule.code);
    rules.dedup();
    let results = report.entries().map(|(file, entry)| result(file, entry, &rules));
    let notification = |level, text: &str| json!({"level": level, "message": message(text)});
    let warning = limit_warning(report).map(|warning| notification("warning", &warning));
    let notes = report.notes.iter().map(|note| notification("note", note)).chain(warning);
    let mut log = json!({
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
    });
    if let Some(root) = root.and_then(|root| Url::from_directory_path(root).ok()) {
        log["runs"][0]["originalUriBaseIds"] =
            json!({"%SRCROOT%": {"uri": strict_uri(root.as_str())}});
    }
    log
}

fn descriptor(rule: &Rule) -> Value {
    // A page's links lead to files beside it, which a reader of the log does not have.
    let page = without_placeholders(&rules::without_links(rule.page, ""));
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
    Entry { finding, range, related, fingerprint, fixes, .. }: &Entry,
    rules: &[&Rule],
) -> Value {
    // The ids keep the list free of equal members, which the schema forbids.
    let related = related.iter().enumerate().map(|(id, other)| {
        json!({"id": id, "physicalLocation": place(&other.file, other.range), "message": message(&other.message)})
    });
    let mut result = json!({
        "ruleId": finding.rule.code,
        "ruleIndex": rules.iter().position(|rule| *rule == finding.rule),
        "level": level(finding.severity),
        "message": message(&finding.message),
        "locations": [{"physicalLocation": place(&file.name, *range)}],
        "relatedLocations": Value::from_iter(related),
        "partialFingerprints": {"flowlineFinding/v1": fingerprint},
    });
    let fixes: Vec<_> = fixes.iter().flatten().filter_map(fix).collect();
    if !fixes.is_empty() {
        result["fixes"] = fixes.into();
    }
    result
}

/// Nothing for a fix that only a person may make, or that makes or moves a file.
fn fix(fix: &FixView) -> Option<Value> {
    let only_edits = fix.moves.is_empty() && fix.edits.iter().all(|edit| !edit.creates);
    let changes = fix.edits.chunk_by(|a, b| a.file == b.file).map(|edits| {
        let replacements = edits.iter().map(|edit| {
            json!({"deletedRegion": place(&edit.file, edit.range)["region"], "insertedContent": {"text": edit.text}})
        });
        let artifact = &place(&edits[0].file, edits[0].range)["artifactLocation"];
        json!({"artifactLocation": artifact, "replacements": Value::from_iter(replacements)})
    });
    (only_edits && fix.applicability != Applicability::Judgement).then(|| {
        json!({
            "description": message(&fix.title),
            "artifactChanges": Value::from_iter(changes),
            "properties": {"applicability": fix.applicability},
        })
    })
}

fn place(file: &str, Range { start, end }: Range) -> Value {
    let artifact = match Url::from_file_path(file) {
        Ok(absolute) => json!({"uri": strict_uri(absolute.as_str())}),
        Err(()) => json!({"uri": relative_uri(file), "uriBaseId": "%SRCROOT%"}),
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

fn relative_uri(file: &str) -> String {
    let mut url = Url::parse("file://root").expect("the URL is valid");
    url.path_segments_mut().expect("a file URL has a path").extend(file.split('/'));
    // A colon in the first segment would read as the end of a scheme.
    strict_uri(url.path().trim_start_matches('/')).replace(':', "%3A")
}

/// SARIF follows RFC 3986, which forbids a few characters that a URL's path may hold.
fn strict_uri(url: &str) -> String {
    url.replace('[', "%5B").replace(']', "%5D").replace('^', "%5E").replace('|', "%7C")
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

/// SARIF reads `{0}` as a placeholder, unless the braces are doubled.
fn without_placeholders(text: &str) -> String {
    text.replace('{', "{{").replace('}', "}}")
}
