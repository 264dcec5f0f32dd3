//! The `[idd]` table of `flowline.toml`.

use std::path::PathBuf;

use rustc_hash::FxHashSet;
use smol_str::SmolStr;

use super::names::name_key;
use crate::model::{Finding, Preferences, codes, normalized};
use crate::syntax::Entry;
use crate::text::Span;

const KEYS: [&str; 3] = ["bundles", "tools", "manner_words"];

/// Words that say how an agent works, and so do not belong in its name.
const MANNER_WORDS: &str = "careful cautious thorough meticulous diligent strict pedantic \
                            paranoid polite friendly aggressive lazy hasty";

#[derive(Debug)]
pub(crate) struct Config {
    /// Namespaces and their folders.
    pub(super) bundles: Vec<(SmolStr, PathBuf)>,
    /// The tools that the runtime has, if they are known.
    pub(super) tools: Option<FxHashSet<SmolStr>>,
    pub(super) manner_words: FxHashSet<SmolStr>,
    /// Errors in the table. Their spans are in `flowline.toml`.
    pub(crate) findings: Vec<Finding>,
}

impl Config {
    pub(crate) fn read(preferences: &Preferences) -> Self {
        let manner_words = MANNER_WORDS.split(' ').map(SmolStr::from).collect();
        let mut this =
            Self { bundles: Vec::new(), tools: None, manner_words, findings: Vec::new() };
        for entry in preferences.table("idd") {
            match entry.name() {
                "bundles" => this.read_bundles(entry, preferences),
                "tools" => this.tools = this.names(entry),
                "manner_words" => {
                    if let Some(words) = this.names(entry) {
                        this.manner_words = words;
                    }
                }
                _ => this.findings.push(preferences.unknown_key("idd", entry, &KEYS)),
            }
        }
        this
    }

    fn refuse(&mut self, span: Span, message: String) {
        self.findings.push(Finding::new(codes::INVALID_CONFIG, span, message));
    }

    fn names(&mut self, entry: &Entry) -> Option<FxHashSet<SmolStr>> {
        let non_text = entry.value.items().iter().find(|item| item.as_str().is_none());
        if entry.value.as_list().is_none() || non_text.is_some() {
            let span = non_text.map_or(entry.value_span(), |item| item.span);
            self.refuse(span, format!("`idd.{}` must be a list of names", entry.name()));
            return None;
        }
        Some(entry.value.items().iter().map(|item| name_key(&item.text())).collect())
    }

    fn read_bundles(&mut self, entry: &Entry, preferences: &Preferences) {
        if entry.value.as_map().is_none() {
            let message = "`idd.bundles` must be a table of namespaces and their folders";
            self.refuse(entry.value_span(), message.to_owned());
        }
        for row in entry.value.entries() {
            match row.value.as_str() {
                Some(folder) => {
                    let folder = normalized(&preferences.folder().join(folder));
                    self.bundles.push((name_key(row.name()), folder));
                }
                None => self.refuse(
                    row.value_span(),
                    format!("`idd.bundles.{}` must be the path of a folder", row.name()),
                ),
            }
        }
    }
}
