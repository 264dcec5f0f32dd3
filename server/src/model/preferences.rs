//! `flowline.toml`. Its `[idd]` and `[probe]` tables are left for their domains to read.

use std::path::{Path, PathBuf};

use globset::{GlobBuilder, GlobMatcher};
use smol_str::SmolStr;

use super::{Behaviour, CodeSettings, Files, Finding, Rule, RuleKind, Severity, codes, normalized};
use crate::syntax::{Entry, Node, toml};
use crate::text::listed;

pub(crate) const PREFERENCES_FILE: &str = "flowline.toml";

const KEYS: [&str; 7] = ["templates", "throughline", "exclude", "severity", "code", "idd", "probe"];

#[derive(Debug, Default)]
pub(crate) struct Preferences {
    /// Empty if there is no such file.
    pub(crate) path: PathBuf,
    /// It may start with `~`, which stands for the home folder.
    pub(crate) templates: Option<PathBuf>,
    pub(crate) throughline: Option<Behaviour>,
    pub(crate) code: CodeSettings,
    exclude: Vec<GlobMatcher>,
    /// The `[severity]` table. `None` turns the advice off.
    severities: Vec<(SmolStr, Option<Severity>)>,
    document: Node,
    pub(crate) findings: Vec<Finding>,
}

impl Preferences {
    pub(crate) fn read(files: &dyn Files, path: &Path, rules: &[&Rule]) -> Self {
        let mut this = Self { path: path.to_owned(), ..Self::default() };
        let document = match files.read(path) {
            Ok(text) => toml::parse(&text),
            Err(error) => return Self { findings: vec![error.finding()], ..this },
        };
        this.findings.extend(document.error.iter().map(Finding::from));
        for entry in document.root.entries() {
            match (entry.name(), entry.value.as_str()) {
                ("templates", Some(to)) if Path::new(to).starts_with("~") => {
                    this.templates = Some(to.into())
                }
                ("templates", Some(to)) => {
                    this.templates = Some(normalized(&this.folder().join(to)))
                }
                ("templates", None) => this.refuse(entry, "the path of a folder"),
                ("throughline", name) => {
                    this.throughline = name.and_then(|name| name.parse().ok());
                    if this.throughline.is_none() {
                        this.refuse(entry, "\"4.2\" or \"5\", in quotes");
                    }
                }
                ("exclude", _) => this.read_exclude(entry),
                ("severity" | "code" | "idd" | "probe", _) if entry.value.as_map().is_none() => {
                    this.refuse(entry, "a table");
                }
                ("severity", _) => {
                    for row in entry.value.entries() {
                        this.read_severity(row, &entry.value, rules);
                    }
                }
                ("code", _) => {
                    entry.value.entries().iter().for_each(|row| this.read_code(row, &entry.value));
                }
                ("idd" | "probe", _) => {}
                (key, _) => {
                    let message = format!("flowline has no setting `{key}`");
                    let finding = Finding::new(codes::IGNORED_KEY, entry.key.span, message);
                    this.findings.push(finding.suggesting_key(
                        path,
                        key,
                        KEYS,
                        document.root.keys(),
                    ));
                }
            }
        }
        Self { document: document.root, ..this }
    }

    /// The folder that its paths are relative to.
    pub(crate) fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }

    /// The entries of `[idd]` or `[probe]`.
    pub(crate) fn table(&self, name: &str) -> &[Entry] {
        self.document.get(name).map(|table| table.entries()).unwrap_or_default()
    }

    /// The finding for a key of `[idd]` or `[probe]` that is not among `known`.
    pub(crate) fn unknown_key(&self, table: &str, entry: &Entry, known: &[&str]) -> Finding {
        let key = entry.name();
        let message = format!("`[{table}]` has no setting `{key}`");
        let written = self.table(table).iter().map(Entry::name);
        Finding::new(codes::IGNORED_KEY, entry.key.span, message)
            .suggesting_key(&self.path, key, known, written)
    }

    /// The globs of `exclude`, as written.
    pub(crate) fn excluded(&self) -> impl ExactSizeIterator<Item = &str> {
        self.exclude.iter().map(|matcher| matcher.glob().glob())
    }

    pub(crate) fn excludes(&self, path: &Path) -> bool {
        let Ok(relative) = path.strip_prefix(self.folder()) else { return false };
        self.exclude.iter().any(|glob| relative.ancestors().any(|part| glob.is_match(part)))
    }

    /// Applies `[severity]` to a finding. Returns `None` if its rule is turned off.
    pub(crate) fn adjust(&self, finding: Finding) -> Option<Finding> {
        match self.severities.iter().find(|(code, _)| code == finding.rule.code) {
            Some(&(_, severity)) => Some(finding.with_severity(severity?)),
            None => Some(finding),
        }
    }

    fn refuse(&mut self, entry: &Entry, expected: &str) {
        let message = format!("`{}` must be {expected}", entry.name());
        self.findings.push(Finding::new(codes::INVALID_CONFIG, entry.value_span(), message));
    }

    fn read_exclude(&mut self, entry: &Entry) {
        if entry.value.as_list().is_none() {
            self.refuse(entry, "a list of globs");
        }
        for item in entry.value.items() {
            let pattern = item.as_str().ok_or_else(|| format!("it is {}", item.kind()));
            let glob = pattern.and_then(|pattern| {
                let pattern = pattern.trim_start_matches("./").trim_matches('/');
                let built = GlobBuilder::new(pattern).literal_separator(true).build();
                built.map_err(|error| error.kind().to_string())
            });
            match glob {
                Ok(glob) => self.exclude.push(glob.compile_matcher()),
                Err(why) => {
                    let message = format!("this is not a glob: {why}");
                    self.findings.push(Finding::new(codes::INVALID_CONFIG, item.span, message));
                }
            }
        }
    }

    fn read_code(&mut self, row: &Entry, table: &Node) {
        let name = |item: &Node| item.as_str().map(SmolStr::from);
        let names = row.value.as_list().and_then(|list| list.iter().map(name).collect());
        match (row.name(), names, name(&row.value)) {
            ("types", Some(names), _) => self.code.types = names,
            ("accepted", Some(names), _) => self.code.accepted = names,
            ("claimed", Some(names), _) => self.code.claimed = Some(names),
            ("test_type", _, Some(name)) => self.code.test_type = name,
            ("types" | "accepted" | "claimed", ..) => self.refuse(row, "a list of names"),
            ("test_type", ..) => self.refuse(row, "the name of an item type"),
            (key, ..) => {
                let message = format!("`[code]` has no setting `{key}`");
                let finding = Finding::new(codes::IGNORED_KEY, row.key.span, message);
                let known = CodeSettings::KEYS;
                self.findings.push(finding.suggesting_key(&self.path, key, known, table.keys()));
            }
        }
    }

    fn read_severity(&mut self, row: &Entry, table: &Node, rules: &[&Rule]) {
        let code = row.name();
        let advice = rules.iter().filter(|rule| rule.kind == RuleKind::Advice).map(|r| r.code);
        if !advice.clone().any(|known| known == code) {
            let message = if rules.iter().any(|rule| rule.code == code) {
                format!("`{code}` is not advice, and `[severity]` changes only advice")
            } else {
                format!("there is no rule `{code}`")
            };
            let finding = Finding::new(codes::INVALID_CONFIG, row.key.span, message);
            self.findings.push(finding.suggesting_key(&self.path, code, advice, table.keys()));
            return;
        }
        let written = row.value.as_str();
        let severity = Severity::ALL.into_iter().find(|severity| Some(severity.name()) == written);
        if severity.is_some() || written == Some("off") {
            self.severities.push((code.into(), severity));
        } else {
            let names = listed(Severity::ALL.map(Severity::name));
            self.refuse(row, &format!("one of {names} or `off`"));
        }
    }
}
