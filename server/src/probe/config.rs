//! The `[probe]` table of `flowline.toml`.

use std::path::PathBuf;

use crate::model::{Finding, Preferences, codes, normalized};
use crate::syntax::Entry;
use crate::text::Span;

const KEYS: [&str; 4] = ["generator", "command", "dir", "prompt"];

#[derive(Clone, Debug, Default)]
pub(crate) struct Config {
    /// The program and arguments that write a test.
    pub(crate) generator: Option<Vec<String>>,
    /// The program and arguments that run a test, instead of the runner's own command.
    pub(crate) command: Option<Vec<String>>,
    /// The folder that a test is put in.
    pub(crate) dir: Option<PathBuf>,
    /// The file that replaces the prompt.
    pub(crate) prompt: Option<PathBuf>,
    /// Errors in the table. Their spans are in `flowline.toml`.
    pub(crate) findings: Vec<Finding>,
}

impl Config {
    pub(crate) fn read(preferences: &Preferences) -> Self {
        let mut this = Self::default();
        for entry in preferences.table("probe") {
            match entry.name() {
                "generator" => this.generator = this.arguments(entry),
                "command" => this.command = this.arguments(entry),
                "dir" => this.dir = this.path(entry, "folder", preferences),
                "prompt" => this.prompt = this.path(entry, "file", preferences),
                _ => this.findings.push(preferences.unknown_key("probe", entry, &KEYS)),
            }
        }
        this
    }

    fn refuse<T>(&mut self, entry: &Entry, span: Span, expected: &str) -> Option<T> {
        let message = format!("`probe.{}` must be {expected}", entry.name());
        self.findings.push(Finding::new(codes::INVALID_CONFIG, span, message));
        None
    }

    fn arguments(&mut self, entry: &Entry) -> Option<Vec<String>> {
        let items = entry.value.items();
        if let Some(non_text) = items.iter().find(|item| item.as_str().is_none()) {
            return self.refuse(entry, non_text.span, "a list of text; put this in quotes");
        }
        if items.first().is_none_or(|program| program.text().is_empty()) {
            let expected = "a list of a program and its arguments; no shell is used";
            return self.refuse(entry, entry.value_span(), expected);
        }
        Some(items.iter().map(|item| item.text().into_owned()).collect())
    }

    fn path(&mut self, entry: &Entry, kind: &str, preferences: &Preferences) -> Option<PathBuf> {
        match entry.value.as_str() {
            Some(path) => Some(normalized(&preferences.folder().join(path))),
            None => self.refuse(entry, entry.value_span(), &format!("the path of a {kind}")),
        }
    }
}
