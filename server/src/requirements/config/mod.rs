//! `throughline.toml`: the schema that a graph is judged by.

mod advice;
mod draft;
mod file;
mod inherit;
mod project;
mod ratify;
mod read;
mod reader;
mod rules;
mod sources;
pub(crate) mod standard;
mod types;

use std::path::Path;
use std::sync::Arc;

use smol_str::SmolStr;

pub(crate) use advice::known_keys;
pub(crate) use file::ConfigFile;
pub(crate) use inherit::SchemaSource;
pub(crate) use project::FILTER_LANGUAGES;
pub(super) use read::Surroundings;
pub(crate) use rules::SEVERITIES;
pub(crate) use sources::{Origin, Pin, SourceEntry};
pub(crate) use types::{Attribute, AttributeKind, ItemType};

use super::time::Utc;
use crate::model::{Behaviour, Finding, Severity};
use crate::syntax::filter::{self, Dialect, Expr};
use crate::syntax::{Node, SyntaxError};
use crate::text::Span;

pub(crate) const CONFIG_FILE: &str = "throughline.toml";
/// The format that `tl migrate` brings an older project to.
pub(crate) const CURRENT_FORMAT: i64 = 4;

/// A handful of names in the order written.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Names(Vec<SmolStr>);

/// The item types that a link type may join. A missing side is free.
#[derive(Debug, Default)]
pub(crate) struct LinkRule {
    pub(crate) from: Option<Names>,
    pub(crate) to: Option<Names>,
}

#[derive(Debug)]
pub(crate) struct Coverage {
    pub(crate) filter: Expr,
    /// The filter's string, or the rule's `needs` if it has none.
    pub(crate) written: Node,
    /// It comes from the schema source, so `written` points at `schema = true`.
    pub(crate) is_inherited: bool,
    pub(crate) is_incoming: bool,
    pub(crate) link_type: SmolStr,
    pub(crate) severity: Severity,
}

/// What `[rules]` says of one rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Override {
    Off,
    To(Severity),
    /// A word that throughline passes through, so that the rule never fails a check.
    Unknown,
}

/// The signatures that an item type needs, where roles are declared.
#[derive(Debug)]
pub(crate) struct Requirement {
    pub(crate) roles: Names,
    pub(crate) signatures: usize,
}

#[derive(Debug)]
pub(crate) struct Config {
    pub(crate) path: Arc<Path>,
    pub(crate) file: Arc<ConfigFile>,
    pub(crate) behaviour: Behaviour,
    /// Nothing unless a source has `schema = true`.
    pub(super) schema_source: Option<SchemaSource>,
    /// The file's tree with all that it inherits. The fields below are read from this.
    document: Node,
    /// What followers inherit.
    inheritable: Node,
    pub(crate) standard: standard::Standard,
    pub(crate) format: i64,
    pub(crate) dialect: Dialect,
    pub(super) adopted: Option<Utc>,
    pub(crate) types: Vec<ItemType>,
    /// An empty vocabulary allows everything.
    pub(crate) link_types: Names,
    pub(crate) statuses: Names,
    pub(crate) link_rules: Vec<(SmolStr, LinkRule)>,
    status_roles: Vec<(SmolStr, SmolStr)>,
    pub(crate) built_statuses: Names,
    pub(crate) transitions: Vec<(SmolStr, Names)>,
    pub(crate) root_types: Names,
    pub(crate) delivery_roots: Names,
    pub(crate) ground_link_types: Names,
    pub(crate) ai_origins: Names,
    pub(crate) overrides: Vec<(SmolStr, Override)>,
    pub(crate) coverage: Vec<Coverage>,
    pub(crate) document_globs: Names,
    pub(crate) signed_link_types: Names,
    pub(crate) signing_roles: Names,
    pub(crate) requirements: Vec<(SmolStr, Requirement)>,
    pub(crate) sources: Vec<SourceEntry>,
    pub(crate) report_on_borrowed: Names,
    /// Refusals and advice.
    pub(crate) findings: Vec<Finding>,
    /// Refusals that apply only when this project is the one being checked, not a source.
    pub(crate) own_findings: Vec<Finding>,
    /// The top-level tables that could not be read whole. Rules that rest on one are not judged.
    damaged: Names,
}

impl Names {
    pub(crate) fn contains(&self, name: &str) -> bool {
        self.0.iter().any(|known| known == name)
    }

    /// As a vocabulary.
    pub(crate) fn allows(&self, name: &str) -> bool {
        self.is_empty() || self.contains(name)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &str> + Clone {
        self.0.iter().map(SmolStr::as_str)
    }
}

impl<S: Into<SmolStr>> FromIterator<S> for Names {
    fn from_iter<I: IntoIterator<Item = S>>(names: I) -> Self {
        Self(names.into_iter().map(Into::into).collect())
    }
}

/// The value of a name in a short list of pairs.
pub(crate) fn lookup<'a, T>(pairs: &'a [(SmolStr, T)], name: &str) -> Option<&'a T> {
    pairs.iter().find(|(key, _)| key == name).map(|(_, value)| value)
}

impl Config {
    /// An older project is judged as it would be after `tl migrate`.
    pub(crate) fn is_outdated(&self) -> bool {
        self.format < CURRENT_FORMAT
    }

    /// Parses a filter in the project's filter language.
    pub(crate) fn parse_filter(&self, text: &str) -> Result<Expr, SyntaxError> {
        filter::parse(text, self.dialect)
    }

    /// What `[project]` calls the project.
    pub(crate) fn name(&self) -> Option<&Node> {
        self.document.at(&["project", "name"])
    }

    /// The source that has `schema = true`.
    pub(crate) fn followed(&self) -> Option<&SourceEntry> {
        self.sources.iter().find(|source| source.is_schema_source)
    }

    pub(crate) fn is_damaged(&self, table: &str) -> bool {
        self.damaged.contains(table)
    }

    pub(crate) fn damaged_tables(&self) -> &Names {
        &self.damaged
    }

    pub(crate) fn item_type(&self, name: &str) -> Option<&ItemType> {
        self.types.iter().find(|declared| declared.name == name)
    }

    pub(crate) fn attributes(&self, item_type: &str) -> &[Attribute] {
        self.item_type(item_type).map_or(&[], |declared| &declared.attributes)
    }

    /// The status that plays a role such as `suspect`.
    pub(crate) fn status_for(&self, role: &str) -> Option<&str> {
        lookup(&self.status_roles, role).map(SmolStr::as_str)
    }

    /// Whether an item of this project with this status is a tombstone.
    pub(crate) fn is_tombstone(&self, status: &str) -> bool {
        if self.behaviour == Behaviour::V4 || self.status_roles.is_empty() {
            return status == "deleted";
        }
        self.status_for("tombstone") == Some(status)
    }

    pub(crate) fn is_dead(&self, status: &str) -> bool {
        ["invalidated", "tombstone"].iter().any(|role| self.status_for(role) == Some(status))
    }

    /// Whether a link type may join items of these types. An end that is not known fits.
    pub(crate) fn allows_link(&self, kind: &str, from: Option<&str>, to: Option<&str>) -> bool {
        let fits = |side: &Option<Names>, end: Option<&str>| {
            side.as_ref().zip(end).is_none_or(|(side, end)| side.contains(end))
        };
        lookup(&self.link_rules, kind)
            .is_none_or(|rule| fits(&rule.from, from) && fits(&rule.to, to))
    }

    pub(crate) fn allows_transition(&self, from: &str, to: &str) -> bool {
        let is_added_by_migration =
            self.is_outdated() && self.status_for("suspect") == Some(to) && !self.is_dead(from);
        self.transitions.is_empty()
            || from == to
            || is_added_by_migration
            || lookup(&self.transitions, from).is_some_and(|next| next.contains(to))
    }

    /// The deepest of these keys that is written, else the start of the file.
    pub(crate) fn span_of(&self, keys: &[&str]) -> Span {
        let mut found = (&self.document, Span::default());
        for key in keys {
            let Some(entry) = found.0.entry(key) else { break };
            found = (&entry.value, entry.key.span);
        }
        found.1
    }

    pub(crate) fn declares(&self, table: &str, key: &str) -> bool {
        self.document.get(table).is_some_and(|table| table.get(key).is_some())
    }
}
