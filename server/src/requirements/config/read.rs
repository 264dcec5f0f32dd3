//! From text to a `Config`: the format, types, vocabularies and grounding.

use std::path::Path;

use smol_str::SmolStr;

use super::reader::{Reader, find};
use super::{Attribute, CURRENT_FORMAT, Config, ItemType, LinkRule, Names};
use super::{advice, ratify, rules, sources};
use crate::model::{Finding, ReadError, RuleKind};
use crate::syntax::{Entry, toml};
use crate::text::{Span, Text, lines, listed};

pub(crate) const ATTRIBUTE_KINDS: [&str; 7] =
    ["enum", "string", "text", "int", "float", "bool", "date"];

/// Each role, with the status that `tl migrate` binds to it.
pub(super) const STATUS_ROLES: [(&str, &str); 6] = [
    ("initial", "draft"),
    ("proposed", "proposed"),
    ("ratified", "ratified"),
    ("invalidated", "rejected"),
    ("suspect", "suspect"),
    ("tombstone", "deleted"),
];

const ROOT_TYPES: [&str; 5] = ["intent", "business_need", "risk", "constraint", "assumption"];
const GROUND_LINK_TYPES: [&str; 4] = ["derives_from", "mitigates", "implements", "verifies"];

impl Config {
    /// `implied_format` is what the folder's manifests suggest, for a file that names no format.
    pub(crate) fn read(path: &Path, text: &Result<Text, ReadError>, implied_format: i64) -> Self {
        let body = text.clone().unwrap_or_else(|error| error.salvage());
        let document = toml::parse(&body);
        let mut reader = Reader::new(path, &document.root);
        match text {
            Ok(_) => reader.findings.extend(document.error.iter().map(Finding::from)),
            Err(error) => reader.findings.push(error.finding()),
        }
        if text.is_err() && body.is_empty() {
            reader.damaged.extend(advice::TABLES);
        }
        reader.damaged.extend(document.dropped.iter().flat_map(|&line| tables_hit(&body, line)));

        let format = read_format(&mut reader, implied_format);
        let types =
            reader.section("types").iter().map(|entry| read_type(&mut reader, entry)).collect();
        let links = reader.section("links");
        let link_types = reader.names(find(links, "types")).unwrap_or_default();
        let status = reader.section("status");
        let statuses = reader.names(find(status, "values")).unwrap_or_default();
        let mut config = Self {
            path: path.into(),
            document: document.root.clone(),
            format,
            types,
            status_roles: read_status_roles(&mut reader, status, &statuses, format),
            transitions: read_transitions(&mut reader, &statuses),
            link_rules: read_link_rules(&mut reader, &link_types),
            link_types,
            statuses,
            root_types: Names::default(),
            delivery_roots: Names::default(),
            ground_link_types: Names::default(),
            ai_origins: Names::default(),
            overrides: Vec::new(),
            coverage: Vec::new(),
            document_globs: Names::default(),
            signed_link_types: Names::default(),
            signing_roles: Names::default(),
            requirements: Vec::new(),
            sources: Vec::new(),
            report_on_borrowed: Names::default(),
            findings: Vec::new(),
            own_findings: Vec::new(),
            damaged: Names::default(),
        };
        read_grounding(&mut reader, &mut config);
        rules::read(&mut reader, &mut config);
        ratify::read(&mut reader, &mut config);
        sources::read(&mut reader, &mut config);
        let paths = rules::document_paths(&mut reader);
        let shared = reader.findings.len();
        rules::read_consumer_tables(&mut reader, paths, &mut config);
        config.own_findings.extend(reader.findings.drain(shared..));
        config.findings = reader.findings;
        config.findings.extend(advice::ignored_keys(path, &document.root));
        if document.error.is_some() {
            // What is missing from a salvaged file may just be on the line that was dropped.
            config.findings.truncate(1);
            config.own_findings.clear();
        }
        reader.damaged.sort_unstable();
        reader.damaged.dedup();
        config.damaged = reader.damaged.into_iter().collect();
        config
    }

    /// The faults for which tl would refuse this project as a source.
    pub(crate) fn refusals(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| finding.rule.kind == RuleKind::Refusal)
    }
}

/// The top-level tables that a dropped line may have belonged to.
fn tables_hit(text: &str, dropped: Span) -> impl Iterator<Item = &'static str> {
    let above = lines(text).take_while(|line| line.start() < dropped.start());
    let header = above.filter_map(|line| line.of(text).trim_start().strip_prefix('[')).last();
    let header =
        header.filter(|_| !dropped.of(text).trim_start().starts_with('[') && dropped.start() > 0);
    let name = header
        .and_then(|header| header.trim_start_matches(['[', ' ']).split(['.', ']', ' ']).next());
    advice::TABLES.into_iter().filter(move |&table| name.is_none_or(|name| name == table))
}

fn read_format(reader: &mut Reader<'_>, implied: i64) -> i64 {
    let Some(entry) = find(reader.section("project"), "format_version") else {
        return if reader.damaged.contains(&"project") { CURRENT_FORMAT } else { implied };
    };
    match entry.value.as_int() {
        Some(format) if format <= CURRENT_FORMAT => return format,
        Some(format) => {
            let message = format!(
                "format {format} is newer than {CURRENT_FORMAT}, the last that flowline reads"
            );
            reader.refuse(entry.value.span, message);
        }
        None => reader.expected(entry, "a whole number"),
    }
    CURRENT_FORMAT
}

fn read_type<'a>(reader: &mut Reader<'a>, entry: &'a Entry) -> ItemType {
    let body = reader.table(Some(entry));
    let mut declared = ItemType { name: entry.name().into(), ..ItemType::default() };
    if let Some(flag) = find(body, "normative") {
        declared.normative = flag.value.as_bool();
        if declared.normative.is_none() {
            reader.expected(flag, "true or false");
        }
    }
    for attribute in reader.table(find(body, "attrs")) {
        let is_set = |key| attribute.value.get(key).is_some_and(|flag| flag.is_truthy());
        let mut choices = Vec::new();
        if let Some(kind) = attribute.value.get("type")
            && reader.one_of(kind, "a kind of attribute", ATTRIBUTE_KINDS.into_iter())
            && kind.as_str() == Some("enum")
        {
            match attribute.value.entry("values").filter(|values| values.value.is_truthy()) {
                Some(values) => {
                    choices.extend(reader.members(values).into_iter().map(|node| node.value))
                }
                None => reader
                    .refuse(kind.span, format!("the enum `{}` needs `values`", attribute.name())),
            }
        }
        if is_set("normative") {
            declared.normative_attributes.push(attribute.name().into());
        }
        let name = attribute.name().into();
        let default = attribute.value.get("default").map(|default| default.value.clone());
        declared.attributes.push(Attribute {
            name,
            is_required: is_set("required"),
            is_flag: attribute.value.get("type").and_then(|kind| kind.as_str()) == Some("bool"),
            choices,
            default,
        });
    }
    declared.normative_attributes.sort();
    declared
}

fn read_status_roles<'a>(
    reader: &mut Reader<'a>,
    status: &'a [Entry],
    statuses: &Names,
    format: i64,
) -> Vec<(SmolStr, SmolStr)> {
    let written = find(status, "roles");
    if written.is_none() && format < CURRENT_FORMAT {
        let migrated = STATUS_ROLES.into_iter().filter(|(_, status)| statuses.allows(status));
        return migrated.map(|(role, status)| (role.into(), status.into())).collect();
    }
    let read = |entry: &Entry| {
        reader.one_of(&entry.key, "a status role", STATUS_ROLES.iter().map(|(role, _)| *role));
        reader.declared(&entry.value, "status", statuses);
        (entry.name().into(), entry.value.text().into())
    };
    let roles =
        written.map(|entry| entry.value.entries()).unwrap_or_default().iter().map(read).collect();
    if let Some(entry) = written.filter(|entry| entry.value.as_map().is_none()) {
        reader.expected(entry, "a table");
    }
    roles
}

fn read_transitions(reader: &mut Reader<'_>, statuses: &Names) -> Vec<(SmolStr, Names)> {
    let rows = reader.section("transitions");
    let read = |row: &Entry| {
        reader.declared(&row.key, "status", statuses);
        let next = row.value.is_truthy().then(|| reader.declared_names(row, "status", statuses));
        (row.name().into(), next.unwrap_or_default())
    };
    rows.iter().map(read).collect()
}

fn read_link_rules<'a>(reader: &mut Reader<'a>, link_types: &Names) -> Vec<(SmolStr, LinkRule)> {
    let rows = reader.section("link_rules");
    let read = |row: &'a Entry| {
        reader.declared(&row.key, "links", link_types);
        let sides = reader.table(Some(row));
        let [from, to] = ["from", "to"].map(|side| reader.names(find(sides, side)));
        (row.name().into(), LinkRule { from, to })
    };
    rows.iter().map(read).collect()
}

fn read_grounding(reader: &mut Reader<'_>, config: &mut Config) {
    let grounding = reader.section("grounding");
    let mut or_default = |key, default: &[&str]| {
        reader.names(find(grounding, key)).unwrap_or_else(|| default.iter().copied().collect())
    };
    config.root_types = or_default("root_types", &ROOT_TYPES);
    config.delivery_roots = or_default("delivery_roots", &ROOT_TYPES[..4]);
    config.ai_origins = or_default("ai_origins", &["ai", "hybrid"]);
    if let Some(entry) = find(grounding, "suspect_link_types") {
        reader.declared_names(entry, "links", &config.link_types);
    }
    if let Some(entry) = find(grounding, "ground_link_types") {
        config.ground_link_types = reader.declared_names(entry, "links", &config.link_types);
        return;
    }
    config.ground_link_types = GROUND_LINK_TYPES.into_iter().collect();
    let missing: Vec<_> =
        GROUND_LINK_TYPES.iter().filter(|kind| !config.link_types.allows(kind)).collect();
    if !missing.is_empty() {
        let message = format!(
            "the default grounding link types include {}; declare them here, or set \
             `ground_link_types` in `[grounding]`",
            listed(missing)
        );
        reader.refuse(config.span_of(&["links", "types"]), message);
    }
}
