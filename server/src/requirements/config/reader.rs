//! Reads typed values out of the TOML tree, as leniently as throughline does, and keeps the faults.

use std::path::Path;

use super::Names;
use crate::model::{Behaviour, Finding, Fix, codes::INVALID_CONFIG};
use crate::requirements::codes::MISREAD_VALUE;
use crate::syntax::{Entry, Node, Style, Value, toml};
use crate::text::{Span, TextEdit, listed};

pub(super) struct Reader<'a> {
    pub(super) path: &'a Path,
    pub(super) behaviour: Behaviour,
    root: &'a Node,
    pub(super) findings: Vec<Finding>,
    pub(super) damaged: Vec<&'static str>,
    /// The top-level table being read.
    section: &'static str,
}

impl<'a> Reader<'a> {
    pub(super) fn new(path: &'a Path, behaviour: Behaviour, root: &'a Node) -> Self {
        Self { path, behaviour, root, findings: Vec::new(), damaged: Vec::new(), section: "" }
    }

    /// Starts on a top-level table, and gives its entries.
    pub(super) fn section(&mut self, name: &'static str) -> &'a [Entry] {
        self.section = name;
        self.table(self.root.entry(name))
    }

    /// To 4.2.0, anything falsy is an empty table. Later releases keep that for `[ratify]` alone.
    pub(super) fn table(&mut self, entry: Option<&'a Entry>) -> &'a [Entry] {
        let is_strict = self.behaviour == Behaviour::V5 && self.section != "ratify";
        self.strict_table(entry.filter(|entry| is_strict || entry.value.is_truthy()))
    }

    pub(super) fn flag(&mut self, entry: &Entry) -> Option<bool> {
        let flag = entry.value.as_bool();
        if flag.is_none() {
            self.expected(entry, "true or false");
        }
        flag
    }

    /// For the tables in whose place tl takes nothing else, not even something falsy.
    pub(super) fn strict_table(&mut self, entry: Option<&'a Entry>) -> &'a [Entry] {
        let Some(entry) = entry else { return &[] };
        if entry.value.as_map().is_none() {
            self.expected(entry, "a table");
        }
        entry.value.entries()
    }

    /// Starts on a top-level table that must be one, and gives its entries.
    pub(super) fn strict_section(&mut self, name: &'static str) -> &'a [Entry] {
        self.section = name;
        self.strict_table(self.root.entry(name))
    }

    /// A value that cannot be used, which leaves its section unfit to judge by.
    pub(super) fn expected(&mut self, entry: &Entry, what: &str) {
        self.damaged.push(self.section);
        let message = format!("`{}` must be {what}, not `{}`", entry.name(), shown(&entry.value));
        self.refuse(entry.value_span(), message);
    }

    pub(super) fn refuse(&mut self, span: Span, message: String) {
        self.findings.push(Finding::new(INVALID_CONFIG, span, message));
    }

    /// Refuses a name that is not among the known ones. `what` is such as "a status role".
    pub(super) fn one_of<'k>(
        &mut self,
        name: &Node,
        what: &str,
        known: impl Iterator<Item = &'k str> + Clone,
    ) -> bool {
        let typed = name.text();
        let is_known = name.as_str().is_some() && known.clone().any(|known| known == typed);
        if !is_known {
            let message = format!("`{typed}` is not {what}: those are {}", listed(known.clone()));
            let finding = Finding::new(INVALID_CONFIG, name.span, message);
            self.findings.push(finding.suggesting_value(self.path, &typed, name.style, known));
        }
        is_known
    }

    /// Refuses a name outside a vocabulary that is declared and whole.
    pub(super) fn declared(&mut self, name: &Node, table: &str, vocabulary: &Names) {
        if !vocabulary.is_empty() && !self.damaged.contains(&table) {
            let what = if table == "links" { "a declared link type" } else { "a declared status" };
            self.one_of(name, what, vocabulary.iter());
        }
    }

    /// The members of a list. Python also iterates over a table's keys and a string's letters.
    pub(super) fn members(&mut self, entry: &Entry) -> Vec<Node> {
        match &entry.value.value {
            Value::List(items) if entry.value.is_list_of_scalars() => items.to_vec(),
            Value::Map(entries) => entries.iter().map(|entry| entry.key.clone()).collect(),
            Value::Str(text) => {
                let message =
                    format!("`{}` is not a list, so tl reads it letter by letter", entry.name());
                // The span of a string in triple quotes does not say where those stand.
                let list = (entry.value.style != Style::Block).then(|| {
                    TextEdit::replace(entry.value.outer_span(), format!("[{}]", toml::quoted(text)))
                });
                let mut finding = Finding::new(MISREAD_VALUE, entry.value.span, message);
                finding
                    .fixes
                    .extend(list.map(|list| Fix::edit("Make it a list", self.path, list).safe()));
                self.findings.push(finding);
                let letter = |c: char| Node::new(Value::string(&c.to_string()), entry.value.span);
                text.chars().map(letter).collect()
            }
            _ => {
                self.expected(entry, "a list of names");
                Vec::new()
            }
        }
    }

    /// The members of a list of names, in whose place releases after 4.2.0 take nothing else.
    fn name_nodes(&mut self, entry: &Entry) -> Vec<Node> {
        if self.behaviour == Behaviour::V5 && !entry.value.is_list_of_strings() {
            self.expected(entry, "a list of names in quotes");
            return Vec::new();
        }
        self.members(entry)
    }

    pub(super) fn names(&mut self, entry: Option<&Entry>) -> Option<Names> {
        Some(self.name_nodes(entry?).iter().map(|name| name.text()).collect())
    }

    /// Names that must be in the vocabulary that `table` declares.
    pub(super) fn declared_names(
        &mut self,
        entry: &Entry,
        table: &str,
        vocabulary: &Names,
    ) -> Names {
        let mut members = self.name_nodes(entry);
        let names = members.iter().map(|name| name.text()).collect();
        if entry.value.as_str().is_some() {
            // Its letters all stand in one place.
            members.truncate(1);
        }
        members.iter().for_each(|member| self.declared(member, table, vocabulary));
        names
    }

    /// The members of a value that must be a list of strings that are not blank.
    pub(super) fn strings(&mut self, entry: &'a Entry, what: &str) -> &'a [Node] {
        let is_word = |item: &Node| item.as_str().is_some_and(|text| !text.trim().is_empty());
        let list = entry.value.as_list().filter(|items| items.iter().all(is_word));
        list.unwrap_or_else(|| {
            self.expected(entry, what);
            &[]
        })
    }
}

pub(super) fn find<'a>(entries: &'a [Entry], key: &str) -> Option<&'a Entry> {
    entries.iter().find(|entry| entry.name() == key)
}

fn shown(value: &Node) -> String {
    crate::text::shortened(&value.text(), 40)
}
