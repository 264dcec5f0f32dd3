//! The keys that throughline reads, and advice on those that it passes over in silence.

use super::ConfigFile;
use crate::model::codes::IGNORED_KEY;
use crate::model::{Behaviour, Finding, Severity};
use crate::requirements::behaviour::LATER_RELEASES_ADVICE;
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
pub(crate) fn known_keys(
    table: &[&str],
    behaviour: Behaviour,
) -> impl Iterator<Item = &'static str> + Clone + use<> {
    let later = if behaviour == Behaviour::V5 { later_keys(table) } else { &[] };
    common_keys(table).iter().chain(later).copied()
}

fn later_keys(table: &[&str]) -> &'static [&'static str] {
    match table {
        ["project"] => &["filter_language", "adopted", "suggested_namespace", "meta_standard"],
        ["types", _, "attrs", _] => &["list", "file"],
        ["status", "roles"] => &["built"],
        ["rules", "coverage"] => &["name"],
        ["sources"] => &["schema"],
        _ => &[],
    }
}

fn common_keys(table: &[&str]) -> &'static [&'static str] {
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

pub(super) fn ignored_keys(file: &ConfigFile, behaviour: Behaviour) -> Vec<Finding> {
    let mut search = Search { file, behaviour, table: Vec::new(), findings: Vec::new() };
    search.visit(&file.root);
    search.findings
}

struct Search<'a> {
    file: &'a ConfigFile,
    behaviour: Behaviour,
    /// The keys that lead to the table being visited.
    table: Vec<&'a str>,
    findings: Vec<Finding>,
}

impl<'a> Search<'a> {
    fn visit(&mut self, node: &'a Node) {
        // Unknown keys in these are refusals.
        if matches!(self.table[..], ["ratify" | "seam"] | ["status", "roles"]) {
            return;
        }
        node.items().iter().for_each(|item| self.visit(item));
        let known: Vec<_> = known_keys(&self.table, self.behaviour).collect();
        for entry in node.entries() {
            let key = entry.name();
            if known.is_empty() || known.contains(&key) {
                self.table.push(key);
                self.visit(&entry.value);
                self.table.pop();
                continue;
            }
            let message = match (self.table.as_slice(), key) {
                (["sources"], "reexport") => continue,
                (["sources"], "schema") => {
                    format!("tl 4.2.0 ignores `schema`{LATER_RELEASES_ADVICE}")
                }
                _ => format!("tl does not read `{key}` here"),
            };
            let is_unused = |name: &&&str| self.table.is_empty() || node.get(name).is_none();
            let finding = Finding::new(IGNORED_KEY, entry.key.span, message).suggesting_key(
                &self.file.path,
                key,
                known.iter().filter(is_unused),
                node.keys(),
            );
            // A key that resembles none of tl's may be a note, or another tool's.
            if !finding.fixes.is_empty() {
                self.findings.push(finding);
            } else if let [
                "sources" | "rules" | "grounding" | "link_rules" | "docs" | "links",
                ..,
            ] = self.table[..]
            {
                self.findings.push(finding.with_severity(Severity::Information));
            }
        }
    }
}
