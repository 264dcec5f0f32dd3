//! Reads `.beadloom/flow.yml`. beadloom stops at the first error; this module reports them all.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use super::package::Package;
use crate::model::codes::INVALID_CONFIG;
use crate::model::{Files, Finding};
use crate::syntax::{Entry, Node, python, yaml};
use crate::text::{Span, Text, line_at, listed, shortened};

pub(super) const ENGLISH: &str = "en";
pub(crate) const KEYS: [&str; 7] =
    ["tools", "architecture", "stack", "quality", "language", "overlays", "guards"];
pub(crate) const SUPPRESSION_KEYS: [&str; 3] = ["rule", "reason", "until"];
pub(crate) const GUARD_KEYS: [&str; 3] = ["strictness", "exclusions", "options"];
pub(crate) const EXCLUSION_KEYS: [&str; 3] = ["path", "reason", "until"];
pub(crate) const STRICTNESS_VALUES: [&str; 3] = ["off", "warn", "block"];

/// The settings of `flow.yml`, without the invalid ones.
#[derive(Debug, Default)]
pub(crate) struct Config {
    pub(crate) tools: Vec<String>,
    pub(crate) architecture: Option<String>,
    pub(crate) stack: Vec<String>,
    pub(crate) language: String,
    pub(crate) suppressions: Vec<Suppression>,
    /// Why beadloom would refuse the file.
    pub(crate) refusals: Vec<Finding>,
    /// Other layers may have been meant, because the file has errors or the stack was not fully
    /// detected.
    pub(crate) is_uncertain: bool,
    /// `None` if there is no such file.
    pub(crate) text: Option<Text>,
    pub(super) document: yaml::ParsedYaml,
}

#[derive(Debug)]
pub(crate) struct Suppression {
    pub(crate) rule: Field,
    pub(crate) reason: Field,
    pub(crate) until: Field,
}

/// A value as Python prints it, trimmed.
#[derive(Debug)]
pub(crate) struct Field {
    pub(crate) text: String,
    pub(crate) span: Span,
}

impl Config {
    pub(super) fn read(files: &dyn Files, path: &Path, package: &Package) -> Self {
        let read = files.read_through_link(path);
        let text = read.clone().unwrap_or_else(|error| error.salvage());
        let document = yaml::parse(&text);
        let mut reader = Reader {
            path,
            text: &text,
            root: &document.root,
            invalid: Vec::new(),
            missing: Vec::new(),
        };
        let mut config = reader.config(package);
        let read_error = read.err().map(|error| error.finding());
        match read_error.or(document.error.as_ref().map(Finding::from)) {
            Some(error) => config.refusals.push(error),
            // After a syntax error, a key that seems missing may be on a line that was skipped.
            None => config.refusals.extend(reader.missing),
        }
        config.refusals.extend(reader.invalid);
        Self { is_uncertain: !config.refusals.is_empty(), text: Some(text), document, ..config }
    }

    /// What beadloom assumes where there is no file.
    pub(super) fn assumed(stack: Vec<String>, is_uncertain: bool) -> Self {
        let (tools, architecture) = (vec!["claude".to_owned()], Some("ddd".to_owned()));
        let language = ENGLISH.to_owned();
        Self { tools, architecture, stack, language, is_uncertain, ..Self::default() }
    }
}

struct Reader<'a> {
    path: &'a Path,
    text: &'a str,
    root: &'a Node,
    /// Findings on what is written.
    invalid: Vec<Finding>,
    /// Findings on what is required but not written.
    missing: Vec<Finding>,
}

impl<'a> Reader<'a> {
    fn config(&mut self, package: &Package) -> Config {
        if self.root.as_map().is_none() {
            let message = "flow.yml must be a mapping with `tools`, `architecture` and `stack`";
            self.refuse_missing(self.first_line(), message);
            return Config { language: ENGLISH.to_owned(), ..Config::default() };
        }
        self.choices("quality", &package.qualities);
        Config {
            tools: self.required("tools", &package.tools),
            architecture: self.architecture(&package.architectures),
            stack: self.required("stack", &package.stacks),
            language: self.language().unwrap_or(ENGLISH).to_owned(),
            suppressions: self.suppressions(),
            ..Config::default()
        }
    }

    fn refuse(&mut self, span: Span, message: impl Into<String>) {
        self.invalid.push(Finding::new(INVALID_CONFIG, span, message));
    }

    fn refuse_missing(&mut self, span: Span, message: impl Into<String>) {
        self.missing.push(Finding::new(INVALID_CONFIG, span, message));
    }

    /// Reports a value or key that is not in `known`. `keys` are those written beside a key.
    fn refuse_name(&mut self, node: &Node, what: &str, known: &[impl AsRef<str>], keys: &[&str]) {
        let name = shortened(&node.text(), 60);
        let known: Vec<&str> = known.iter().map(AsRef::as_ref).collect();
        let message = format!("`{name}` is not {what}, which takes {}", listed(&known));
        let finding = Finding::new(INVALID_CONFIG, node.span, message);
        self.invalid.push(finding.suggesting_key(self.path, &name, known, keys.iter().copied()));
    }

    fn first_line(&self) -> Span {
        line_at(self.text, self.root.span.start())
    }

    /// The values of a key that takes one name or a list of them.
    fn written(&self, key: &str) -> &'a [Node] {
        let node = self.root.get(key).filter(|node| !node.is_null());
        node.map_or(&[], |node| node.as_list().unwrap_or(std::slice::from_ref(node)))
    }

    fn choices(&mut self, key: &str, known: &[String]) -> Vec<String> {
        let mut chosen = Vec::new();
        for node in self.written(key) {
            match known.iter().find(|name| node.as_str() == Some(name)) {
                Some(name) => chosen.push(name.clone()),
                None => self.refuse_name(node, &format!("a value of `{key}`"), known, &[]),
            }
        }
        chosen.sort();
        chosen.dedup();
        chosen
    }

    fn required(&mut self, key: &str, known: &[String]) -> Vec<String> {
        if self.written(key).is_empty() {
            let span = self.root.entry(key).map_or(self.first_line(), Entry::value_span);
            self.refuse_missing(span, format!("`{key}` is required, and takes {}", listed(known)));
        }
        self.choices(key, known)
    }

    fn architecture(&mut self, known: &[String]) -> Option<String> {
        if let Some(second) = self.written("architecture").get(1) {
            self.refuse(
                second.span,
                "`architecture` takes exactly one name, but a second is given",
            );
        }
        self.required("architecture", known).into_iter().next()
    }

    fn language(&mut self) -> Option<&'a str> {
        static TAG: LazyLock<Regex> =
            LazyLock::new(|| Regex::new("^[a-z]{2,3}(-[A-Za-z0-9]{2,8})*$").unwrap());
        let entry = self.root.entry("language").filter(|entry| !entry.value.is_null())?;
        let tag = entry.value.as_str().map(python::strip).filter(|tag| TAG.is_match(tag));
        if entry.value.as_bool().is_some() {
            self.refuse(entry.value_span(), "YAML reads this as a boolean; put the tag in quotes");
        } else if tag.is_none() {
            self.refuse(entry.value_span(), "`language` must be a tag such as `ru` or `pt-BR`");
        }
        tag
    }

    fn suppressions(&mut self) -> Vec<Suppression> {
        let is_set = |entry: &&Entry| !entry.value.is_null();
        let Some(overlays) = self.root.entry("overlays").filter(is_set) else { return Vec::new() };
        if overlays.value.as_map().is_none() {
            self.refuse(overlays.value_span(), "`overlays` must be a mapping with `suppress`");
        }
        self.refuse_other_keys(&overlays.value, "`overlays`", &["suppress"]);
        let Some(list) = overlays.value.entry("suppress").filter(is_set) else { return Vec::new() };
        if list.value.as_list().is_none() {
            self.refuse(list.value_span(), "`suppress` must be a list; start each entry with `- `");
        }
        list.value.items().iter().filter_map(|item| self.suppression(item)).collect()
    }

    fn suppression(&mut self, item: &Node) -> Option<Suppression> {
        let first = item.entries().first().map_or(item.span, |entry| entry.key.span);
        if item.as_map().is_none() {
            self.refuse(first, "a suppression must be a mapping of `rule`, `reason` and `until`");
            return None;
        }
        let has_other_keys = self.refuse_other_keys(item, "a suppression", &SUPPRESSION_KEYS);
        let [rule, reason, until] = SUPPRESSION_KEYS.map(|key| match item.entry(key) {
            Some(entry) => self.field(entry),
            // The unknown key is probably this one misspelt, and it is already reported.
            None if has_other_keys => None,
            None => {
                self.refuse_missing(first, format!("this suppression needs `{key}`"));
                None
            }
        });
        Some(Suppression { rule: rule?, reason: reason?, until: until? })
    }

    fn field(&mut self, entry: &Entry) -> Option<Field> {
        let (text, span) = (python::strip(&entry.value.text()).to_owned(), entry.value_span());
        if text.is_empty() || !entry.value.is_truthy() {
            self.refuse(span, format!("`{}` must not be blank, false or zero", entry.name()));
            return None;
        }
        Some(Field { text, span })
    }

    /// Reports each key that is not in `known`, and returns whether there was one.
    fn refuse_other_keys(&mut self, map: &Node, owner: &str, known: &[&str]) -> bool {
        let written: Vec<_> = map.keys().collect();
        for entry in map.entries().iter().filter(|entry| !known.contains(&entry.name())) {
            self.refuse_name(&entry.key, &format!("a key of {owner}"), known, &written);
        }
        written.iter().any(|key| !known.contains(key))
    }
}
