//! `schema = true`: a project takes its schema source's schema, and may only add to it.

use std::sync::Arc;

use super::draft::Draft;
use super::read::GROUNDING_DEFAULTS;
use super::{Config, Coverage};
use crate::model::{Finding, Location, codes::INVALID_CONFIG};
use crate::requirements::codes::INVALID_SOURCE;
use crate::syntax::filter::Dialect;
use crate::syntax::{Entry, Node, Value};
use crate::text::Span;

/// The top-level tables that a schema source has a say in.
const INHERITED_TABLES: [&str; 8] =
    ["types", "links", "link_rules", "status", "transitions", "grounding", "rules", "ratify"];

/// The tables that take new keys, and whose inherited keys keep their values.
const KEYED_TABLES: [&[&str]; 4] =
    [&["link_rules"], &["status", "roles"], &["transitions"], &["ratify", "roles"]];

const COVERAGE: &[&str] = &["rules", "coverage"];

/// What became of a project's schema source.
#[derive(Clone, Debug)]
pub(crate) enum SchemaSource {
    /// It is loading, or cannot be had, which is reported where sources are bound.
    Unavailable,
    /// The chain of schema sources leads back to this project.
    Cycle,
    Formed(Arc<Config>),
}

impl PartialEq for SchemaSource {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Formed(a), Self::Formed(b)) => Arc::ptr_eq(a, b),
            _ => std::mem::discriminant(self) == std::mem::discriminant(other),
        }
    }
}

impl Config {
    /// The formed configuration of the schema source.
    pub(crate) fn parent(&self) -> Option<&Config> {
        match &self.schema_source {
            Some(SchemaSource::Formed(parent)) => Some(parent),
            _ => None,
        }
    }

    /// This configuration, and then each one up its chain of schema sources.
    pub(crate) fn chain(&self) -> impl Iterator<Item = &Config> {
        std::iter::successors(Some(self), |config| config.parent())
    }

    /// Where a key is first written, going down the chain of schema sources.
    pub(crate) fn origin_of(&self, keys: &[&str]) -> Option<Location> {
        let (key, table) = keys.split_last()?;
        let written = |config: &Config| {
            let entry = config.file.root.at(table)?.entry(key)?;
            Some(Location::new(&*config.path, entry.key.span))
        };
        self.chain().filter_map(written).last()
    }

    /// Where a coverage rule is written, which for an inherited one is in a schema source.
    pub(crate) fn origin_of_rule(&self, rule: &Coverage) -> Location {
        let is_original = |other: &&Coverage| {
            !other.is_inherited
                && other.written.value == rule.written.value
                && (other.is_incoming, &other.link_type, other.severity)
                    == (rule.is_incoming, &rule.link_type, rule.severity)
        };
        let written = |config: &Config| {
            let original = config.coverage.iter().find(is_original)?;
            Some(Location::new(&*config.path, original.written.span))
        };
        let inherited = self.parent().filter(|_| rule.is_inherited);
        let original = inherited.and_then(|parent| parent.chain().find_map(written));
        original.unwrap_or_else(|| Location::new(&*self.path, rule.written.span))
    }

    /// Where a member of a list is first written, going down the chain of schema sources.
    pub(crate) fn origin_of_member(&self, list: &[&str], name: &str) -> Option<Location> {
        let written = |config: &Config| {
            let mut members = config.file.root.at(list)?.items().iter();
            Some(Location::new(&*config.path, members.find(|one| one.as_str() == Some(name))?.span))
        };
        self.chain().filter_map(written).last()
    }
}

pub(super) fn inherit(draft: &mut Draft, source: &SchemaSource, namespace: &str) {
    if let SchemaSource::Formed(parent) = source {
        draft.damaged.extend(INHERITED_TABLES.into_iter().filter(|table| parent.is_damaged(table)));
        return Merge { draft, parent, namespace }.all();
    }
    draft.damaged.extend(INHERITED_TABLES);
    if *source == SchemaSource::Cycle {
        let message =
            format!("the chain of schema sources leads through `{namespace}` and back here");
        draft.findings.push(Finding::new(INVALID_SOURCE, draft.anchor, message));
    }
}

struct Merge<'a> {
    draft: &'a mut Draft,
    parent: &'a Config,
    namespace: &'a str,
}

impl<'a> Merge<'a> {
    fn all(&mut self) {
        self.check_filter_language();
        self.types();
        KEYED_TABLES.into_iter().for_each(|table| self.keyed_table(table));
        for list in [&["links", "types"], &["status", "values"], COVERAGE] {
            if let Some(members) = self.inherited(list).and_then(|list| list.as_list()) {
                self.draft.prepend(list, members);
            }
        }
        for (key, default) in GROUNDING_DEFAULTS {
            let list = &["grounding", key];
            if let Some(members) = self.inherited(list).and_then(|list| list.as_list()) {
                self.draft.prepend(list, members);
            } else if self.draft.document.at(list).is_some() {
                let member = |name: &&str| self.draft.node(&Value::string(name));
                self.draft.prepend(list, &default.iter().map(member).collect::<Vec<_>>());
            }
        }
    }

    fn inherited(&self, keys: &[&str]) -> Option<&'a Node> {
        self.parent.inheritable.at(keys)
    }

    fn own_entries(&self, table: &[&str]) -> Vec<Entry> {
        self.draft.document.at(table).map(|own| own.entries().to_vec()).unwrap_or_default()
    }

    /// An inherited rule is read in the follower's language, so the two must agree.
    fn check_filter_language(&mut self) {
        let language = self.draft.document.at(&["project", "filter_language"]);
        let is_gql = language.is_some_and(|language| language.as_str() == Some("gql"));
        let has_rules = self.inherited(COVERAGE).is_some_and(|rules| rules.is_truthy());
        if has_rules && is_gql != (self.parent.dialect == Dialect::Gql) {
            let message = format!(
                "the coverage rules of `{}` need `filter_language = \"{}\"` here too",
                self.namespace,
                if is_gql { "python" } else { "gql" },
            );
            let span = language.map_or(self.draft.anchor, |language| language.span);
            self.draft.findings.push(Finding::new(INVALID_CONFIG, span, message));
            self.draft.damaged.push("rules");
        }
    }

    fn types(&mut self) {
        for inherited in self.inherited(&["types"]).map(|types| types.entries()).unwrap_or_default()
        {
            let name = inherited.name();
            if self.draft.document.at(&["types", name]).is_none() {
                self.draft.set(&["types", name], self.draft.node(&inherited.value));
                continue;
            }
            for own in self.own_entries(&["types", name]) {
                if own.name() != "attrs" && inherited.value.get(own.name()) != Some(&own.value) {
                    let what =
                        format!("declares the type `{name}`, so only attributes may be added");
                    self.refuse(own.key.span, &["types", name], &what);
                }
            }
            for stated in inherited.value.entries().iter().filter(|entry| entry.name() != "attrs") {
                self.draft.set(&["types", name, stated.name()], self.draft.node(&stated.value));
            }
            self.keyed_table(&["types", name, "attrs"]);
        }
    }

    fn keyed_table(&mut self, table: &[&str]) {
        let Some(inherited) = self.inherited(table) else { return };
        if self.draft.document.at(table).is_none() {
            return self.draft.set(table, self.draft.node(inherited));
        }
        let own = self.own_entries(table);
        for entry in inherited.entries() {
            let keys = [table, &[entry.name()]].concat();
            let written = own.iter().find(|own| own.name() == entry.name());
            if let Some(written) = written.filter(|written| written.value != entry.value) {
                let what = format!("gives `{}` another value", keys.join("."));
                self.refuse(written.key.span, &keys, &what);
            }
            self.draft.set(&keys, self.draft.node(&entry.value));
        }
    }

    fn refuse(&mut self, span: Span, keys: &[&str], what: &str) {
        let message = format!(
            "the schema source `{}` {what}; change it there, or remove this",
            self.namespace
        );
        let mut finding = Finding::new(INVALID_CONFIG, span, message);
        let origin = self.parent.origin_of(keys);
        finding.related.extend(origin.map(|origin| (origin, "the inherited one".to_owned())));
        self.draft.findings.push(finding);
    }
}
