//! From a parsed file to a `Config`: the order of reading, the vocabularies and grounding.

use std::sync::Arc;

use smol_str::SmolStr;

use super::draft::Draft;
use super::reader::{Reader, find};
use super::{CURRENT_FORMAT, Config, ConfigFile, LinkRule, Names, SchemaSource};
use super::{advice, inherit, known_keys, project, ratify, rules, sources, standard, types};
use crate::model::{Behaviour, Finding, RuleKind};
use crate::requirements::item::Item;
use crate::syntax::filter::Dialect;
use crate::syntax::{Entry, Node};
use crate::text::{Span, listed};

/// Each role, with the status that `tl migrate` binds to it.
const STATUS_ROLES: [(&str, &str); 6] = [
    ("initial", "draft"),
    ("proposed", "proposed"),
    ("ratified", "ratified"),
    ("invalidated", "rejected"),
    ("suspect", "suspect"),
    ("tombstone", "deleted"),
];

const ROOT_TYPES: [&str; 5] = ["intent", "business_need", "risk", "constraint", "assumption"];
const GROUND_LINK_TYPES: [&str; 4] = ["derives_from", "mitigates", "implements", "verifies"];

pub(super) const GROUNDING_DEFAULTS: [(&str, &[&str]); 5] = [
    ("root_types", &ROOT_TYPES),
    ("delivery_roots", &["intent", "business_need", "risk", "constraint"]),
    ("ground_link_types", &GROUND_LINK_TYPES),
    ("suspect_link_types", &[]),
    ("ai_origins", &["ai", "hybrid"]),
];

/// What a configuration rests on besides its own file.
pub(in crate::requirements) struct Surroundings {
    pub(in crate::requirements) behaviour: Behaviour,
    /// What the folder's manifests suggest, for a file that names no format.
    pub(in crate::requirements) implied_format: i64,
    /// Ignored unless the file has a schema source.
    pub(in crate::requirements) schema_source: SchemaSource,
    /// The project's items that declare a standard, in tl's order.
    pub(in crate::requirements) declarations: Vec<Arc<Item>>,
}

impl Config {
    /// Reads a file by itself, as if any schema source were not there yet.
    pub(crate) fn unformed(file: ConfigFile, behaviour: Behaviour) -> Self {
        let schema_source = SchemaSource::Unavailable;
        let around = Surroundings {
            behaviour,
            implied_format: CURRENT_FORMAT,
            schema_source,
            declarations: Vec::new(),
        };
        Self::form(Arc::new(file), around)
    }

    pub(in crate::requirements) fn form(file: Arc<ConfigFile>, around: Surroundings) -> Self {
        let Surroundings { behaviour, implied_format, schema_source, declarations } = around;
        let followed = sources::followed(&file.root).filter(|_| behaviour == Behaviour::V5);
        let anchor = followed.map(|(_, anchor)| anchor);
        let mut draft = Draft::new(&file, anchor.unwrap_or_default());
        // While a `schema` flag is refused, nobody can say what the project inherits.
        let unavailable = SchemaSource::Unavailable;
        let undecided =
            sources::perhaps_followed(&file.root).filter(|_| behaviour == Behaviour::V5);
        let followed = followed
            .map(|(namespace, _)| (namespace, &schema_source))
            .or(undecided.map(|namespace| (namespace, &unavailable)));
        if let Some((namespace, source)) = followed {
            inherit::inherit(&mut draft, source, namespace);
        }
        let standard = standard::apply(&mut draft, &file, &declarations, followed);
        let inheritable = draft.document.clone();
        standard.in_force.declare_types(&mut draft);

        let mut reader = Reader::new(&file.path, behaviour, &draft.document);
        reader.damaged = draft.damaged;
        let mut config = Self::read(&mut reader, &file, &draft.document, implied_format);
        config.schema_source = anchor.map(|_| schema_source);
        config.inheritable = inheritable;
        config.standard = standard;
        if let Some(anchor) = anchor {
            let is_blamed = !draft.findings.is_empty();
            config.sift_inherited_findings(&mut reader.findings, anchor, is_blamed);
        }
        config.findings.extend(file.fault.clone());
        if file.is_salvaged {
            // What is missing from a salvaged file may just be on the line that was dropped.
            config.own_findings.clear();
        } else {
            config.findings.extend(draft.findings.into_iter().chain(reader.findings));
            config.findings.extend(advice::ignored_keys(&file, behaviour));
        }
        reader.damaged.sort_unstable();
        reader.damaged.dedup();
        config.damaged = reader.damaged.into_iter().collect();
        config
    }

    /// A fault in an inherited value is this project's only if nothing else accounts for it.
    fn sift_inherited_findings(
        &mut self,
        findings: &mut Vec<Finding>,
        anchor: Span,
        is_blamed: bool,
    ) {
        let is_blamed = is_blamed || self.chain().any(|above| above.refusals().next().is_some());
        for finding in findings.iter_mut().filter(|one| anchor.cover(one.span) == anchor) {
            finding.span = anchor;
            finding.message.insert_str(0, "in the inherited schema, ");
            finding.fixes.clear();
        }
        findings.retain(|finding| {
            finding.span != anchor || finding.rule.kind == RuleKind::Refusal && !is_blamed
        });
        self.coverage.iter_mut().for_each(|rule| rule.is_inherited = rule.written.span == anchor);
    }

    fn read(
        reader: &mut Reader<'_>,
        file: &Arc<ConfigFile>,
        document: &Node,
        implied_format: i64,
    ) -> Self {
        let format = project::read_format(reader, implied_format);
        let types =
            reader.section("types").iter().map(|entry| types::read_type(reader, entry)).collect();
        let links = reader.section("links");
        let link_types = reader.names(find(links, "types")).unwrap_or_default();
        let status = reader.section("status");
        let statuses = reader.names(find(status, "values")).unwrap_or_default();
        let (status_roles, built_statuses) = read_status_roles(reader, status, &statuses, format);
        let mut config = Self {
            path: file.path.clone(),
            file: file.clone(),
            behaviour: reader.behaviour,
            schema_source: None,
            document: document.clone(),
            inheritable: Node::default(),
            standard: standard::Standard::default(),
            format,
            dialect: Dialect::Python4,
            adopted: None,
            types,
            status_roles,
            built_statuses,
            transitions: read_transitions(reader, &statuses),
            link_rules: read_link_rules(reader, &link_types),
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
        if config.behaviour == Behaviour::V5 {
            project::read_later_keys(reader, &mut config);
        }
        read_grounding(reader, &mut config);
        rules::read(reader, &mut config);
        ratify::read(reader, &mut config);
        sources::read(reader, &mut config);
        let paths = rules::document_paths(reader);
        let shared = reader.findings.len();
        rules::read_consumer_tables(reader, paths, &mut config);
        config.own_findings.extend(reader.findings.drain(shared..));
        config
    }

    /// The faults for which tl would refuse this project as a source.
    pub(crate) fn refusals(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| finding.rule.kind == RuleKind::Refusal)
    }
}

/// Gives the status of each role that has one, and the statuses of the `built` role.
fn read_status_roles<'a>(
    reader: &mut Reader<'a>,
    status: &'a [Entry],
    statuses: &Names,
    format: i64,
) -> (Vec<(SmolStr, SmolStr)>, Names) {
    let written = find(status, "roles");
    let (mut roles, mut built) = (Vec::new(), Names::default());
    if written.is_none() && format < CURRENT_FORMAT {
        let migrated = STATUS_ROLES.into_iter().filter(|(_, status)| statuses.allows(status));
        roles.extend(migrated.map(|(role, status)| (role.into(), status.into())));
    }
    let is_later = reader.behaviour == Behaviour::V5;
    for entry in reader.strict_table(written) {
        let known = known_keys(&["status", "roles"], reader.behaviour);
        if !reader.one_of(&entry.key, "a status role", known) {
            continue;
        } else if is_later && entry.name() == "built" {
            built = reader.declared_names(entry, "status", statuses);
        } else if is_later && entry.value.is_collection() {
            reader.expected(entry, "one status");
        } else {
            reader.declared(&entry.value, "status", statuses);
            roles.push((entry.name().into(), entry.value.text().into()));
        }
    }
    (roles, built)
}

fn read_transitions(reader: &mut Reader<'_>, statuses: &Names) -> Vec<(SmolStr, Names)> {
    let rows = reader.section("transitions");
    let read = |row: &Entry| {
        reader.declared(&row.key, "status", statuses);
        let is_read = row.value.is_truthy() || reader.behaviour == Behaviour::V5;
        let next = is_read.then(|| reader.declared_names(row, "status", statuses));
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
    let mut or_default = |key| {
        let default = GROUNDING_DEFAULTS.iter().filter(|(name, _)| *name == key);
        let default = || default.flat_map(|(_, names)| names.iter().copied()).collect();
        reader.names(find(grounding, key)).unwrap_or_else(default)
    };
    config.root_types = or_default("root_types");
    config.delivery_roots = or_default("delivery_roots");
    config.ai_origins = or_default("ai_origins");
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
    if !missing.is_empty() && !reader.damaged.contains(&"links") {
        let message = format!(
            "the default grounding link types include {}; declare them here, or set \
             `ground_link_types` in `[grounding]`",
            listed(missing)
        );
        reader.refuse(config.span_of(&["links", "types"]), message);
    }
}
