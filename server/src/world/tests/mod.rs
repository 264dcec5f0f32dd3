//! Tests of whole workspaces in memory, seen as a client sees them.

mod bad_input;
mod code;
mod edits;
mod failed_reads;
mod fuzz;
mod fuzz_demo;
mod generate;
mod incremental;
mod index;
mod later;
mod navigation;
mod restyle;
mod sources;
mod spans;
mod survey;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Judged, World};
use crate::model::{Files, Settings, slashed};
use crate::requirements::{Fetch, Pin};
use crate::testing::{Fixture, Memory, ROOT, path};

/// A configuration without findings, in which `intent` is the root and `implements` grounds.
const CONFIG: &str = r#"[project]
format_version = 4
[grounding]
root_types = ["intent"]
delivery_roots = ["intent"]
ground_link_types = ["implements"]
[links]
types = ["implements", "refines", "relates"]
[status]
values = ["draft", "approved", "deleted"]
roles = { tombstone = "deleted" }
"#;

/// A fixture for a sound project in `folder`, whose `SR-1` implements `INT-1` and cites `cited`.
///
/// `more` ends its configuration. Projects in different folders are different editions.
fn project(folder: &str, more: &str, cited: &[&str]) -> String {
    let links: String = cited.iter().map(|target| format!("- target: {target}\n")).collect();
    format!(
        "//- {folder}/throughline.toml\n{CONFIG}{more}\n\
         //- {folder}/int/.register.yml\nprefix: INT\n\
         //- {folder}/int/INT-1.yml\nuid: INT-1\ntype: intent\ntext: The aim of {folder}.\n\
         //- {folder}/sr/.register.yml\nprefix: SR\n\
         //- {folder}/sr/SR-1.yml\n{}{links}",
        item("SR-1", "INT-1"),
    )
}

fn item(uid: &str, parent: &str) -> String {
    format!("uid: {uid}\ntype: req\nlinks:\n- {{target: {parent}, type: implements}}\n")
}

/// The declaration of the project in a neighbouring folder.
fn source(namespace: &str, folder: &str) -> String {
    format!("[[sources]]\nnamespace = \"{namespace}\"\npath = \"../{folder}\"\n")
}

fn url_source(namespace: &str) -> String {
    format!("[[sources]]\nnamespace = \"{namespace}\"\nurl = \"origin\"\nref = \"v1\"\n")
}

fn pin() -> Pin {
    Pin { url: "origin".into(), revision: "v1".into(), subdir: None }
}

fn fetched(folder: &str) -> Fetch {
    Fetch::Ready { folder: path(folder), doubt: None }
}

/// Holds what it was told, and asks again only about the files that the world calls stale.
struct Client {
    disk: Memory,
    world: World,
    held: BTreeMap<PathBuf, Vec<Judged>>,
}

impl Client {
    /// Opens the folder `app` of a fixture.
    fn new(parts: &[String]) -> Self {
        Self::over(Fixture::new(&parts.concat()).files, &["app"])
    }

    fn over(disk: Memory, folders: &[&str]) -> Self {
        let mut client = Self::unsettled(disk, folders);
        client.refresh();
        client
    }

    fn unsettled(disk: Memory, folders: &[&str]) -> Self {
        let settings = Settings { cache: path(".cache"), ..Settings::default() };
        let mut world = World::new(Arc::new(disk.clone()), settings);
        world.set_folders(
            folders.iter().map(|folder| path(folder).components().collect()).collect(),
        );
        Self { disk, world, held: BTreeMap::new() }
    }

    /// Gives the names of the files that were stale.
    fn refresh(&mut self) -> BTreeSet<String> {
        let stale = self.world.take_stale();
        let files: BTreeSet<_> =
            stale.now.iter().chain(&stale.deferred).map(|file| file.to_path_buf()).collect();
        self.held.extend(files.iter().map(|file| (file.clone(), self.world.findings(file))));
        self.held.retain(|_, findings| !findings.is_empty());
        files.iter().map(|file| name(file)).collect()
    }

    /// Requires exactly these findings, each as: file severity code `underlined text`.
    #[track_caller]
    fn expect(&mut self, expected: &[&str]) {
        self.refresh();
        let mut shown = Vec::new();
        for (file, findings) in &self.held {
            let text = self.world.text(file);
            shown.extend(findings.iter().map(|(_, finding)| {
                let (severity, code) = (finding.severity.name(), finding.rule.code);
                format!("{} {severity} {code} `{}`", name(file), finding.span.of(&text))
            }));
        }
        assert_eq!(shown, expected);
    }

    /// The message of the first finding.
    fn message(&self) -> &str {
        &self.held.values().next().unwrap()[0].1.message
    }

    /// A watcher reports the topmost of the folders that this makes, or else the file.
    fn write(&mut self, name: &str, bytes: impl Into<Vec<u8>>) {
        self.world.touch(self.topmost_missing(&path(name)));
        self.disk.write(&path(name), bytes);
    }

    /// Lays out a fixture at once, of which a watcher reports only the topmost folder.
    fn add_folder(&mut self, folder: &str, fixture: &str) {
        let files = Fixture::new(fixture).files;
        for file in files.below(Path::new(ROOT)) {
            self.disk.write(&file, files.read(&file).unwrap().as_bytes());
        }
        self.world.touch(path(folder));
    }

    fn remove(&mut self, name: &str) {
        self.disk.remove(&path(name));
        self.world.touch(self.topmost_missing(&path(name)));
    }

    fn topmost_missing(&self, path: &Path) -> PathBuf {
        let missing = path.ancestors().take_while(|above| self.disk.kind(above).is_none());
        missing.last().unwrap_or(path).to_owned()
    }

    /// Types `new` over the first `old`, without saving.
    #[track_caller]
    fn edit(&mut self, name: &str, old: &str, new: &str) {
        let text = self.world.text(&path(name));
        assert!(text.contains(old), "{name} does not hold {old:?}");
        self.world.set_buffer(&path(name), Some(text.replacen(old, new, 1).into()));
    }

    fn open(&mut self, name: &str) {
        self.edit(name, "", "");
    }

    fn close(&mut self, name: &str) {
        self.world.set_buffer(&path(name), None);
    }

    fn roots(&mut self) -> Vec<String> {
        self.refresh();
        self.world.roots().iter().map(|root| name(root)).collect()
    }
}

fn name(path: &Path) -> String {
    slashed(path, Path::new(ROOT))
}

/// Requires the findings of a fixture's folder `app`.
#[track_caller]
fn check(parts: &[String], expected: &[&str]) -> Client {
    let mut client = Client::new(parts);
    client.expect(expected);
    client
}
