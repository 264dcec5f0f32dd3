//! The keys that throughline reads, and advice on those that it passes over in silence.

use std::path::Path;

use crate::model::codes::IGNORED_KEY;
use crate::model::{Finding, Severity};
use crate::syntax::Node;

pub(super) const TABLES: [&str; 12] = [
    "project",
    "types",
    "links",
    "link_rules",
    "status",
    "transitions",
    "grounding",
    "rules",
    "docs",
    "ratify",
    "sources",
    "seam",
];

/// The keys of the table at this path. Empty where the project names them itself.
pub(crate) fn known_keys(table: &[&str]) -> &'static [&'static str] {
    match table {
        [] => &TABLES,
        ["project"] => &["name", "format_version"],
        ["types", _] => &["normative", "attrs"],
        ["types", _, "attrs", _] => &["type", "values", "required", "normative", "default"],
        ["links"] => &["types"],
        ["link_rules", _] => &["from", "to"],
        ["status"] => &["values", "roles"],
        ["status", "roles"] => {
            &["initial", "proposed", "ratified", "invalidated", "suspect", "tombstone"]
        }
        ["grounding"] => &[
            "root_types",
            "delivery_roots",
            "ground_link_types",
            "suspect_link_types",
            "ai_origins",
        ],
        ["rules", "coverage"] => &["filter", "needs", "severity"],
        ["docs"] => &["paths"],
        ["ratify"] => &["moves_status", "signed_links", "roles", "requires"],
        ["ratify", "requires", _] => &["roles", "signatures"],
        ["sources"] => &["namespace", "path", "url", "ref", "subdir", "alias"],
        ["seam"] => &["report_on_borrowed"],
        _ => &[],
    }
}

pub(super) fn ignored_keys(path: &Path, root: &Node) -> Vec<Finding> {
    let mut findings = Vec::new();
    visit(path, root, &mut Vec::new(), &mut findings);
    findings
}

fn visit<'a>(path: &Path, node: &'a Node, table: &mut Vec<&'a str>, findings: &mut Vec<Finding>) {
    // Unknown keys in these are refusals.
    if matches!(table[..], ["ratify" | "seam"] | ["status", "roles"]) {
        return;
    }
    node.items().iter().for_each(|item| visit(path, item, table, findings));
    let known = known_keys(table);
    for entry in node.entries() {
        let key = entry.name();
        if known.is_empty() || known.contains(&key) {
            table.push(key);
            visit(path, &entry.value, table, findings);
            table.pop();
            continue;
        }
        let message = match (table.as_slice(), key) {
            (["sources"], "reexport") => continue,
            (["sources"], "schema") => {
                "`schema` is not applied: tl 4.2.0 judges by this project's schema alone".into()
            }
            _ => format!("tl does not read `{key}` here"),
        };
        let unused = known.iter().filter(|name| table.is_empty() || node.get(name).is_none());
        let finding =
            Finding::new(IGNORED_KEY, entry.key.span, message).suggesting(path, key, unused);
        // A key that resembles none of tl's may be a note, or another tool's.
        match (finding.fixes.is_empty(), table.as_slice()) {
            (false, _) => findings.push(finding),
            (true, ["sources" | "rules" | "grounding" | "link_rules" | "docs" | "links", ..]) => {
                findings.push(finding.with_severity(Severity::Information));
            }
            (true, _) => {}
        }
    }
}
