//! The code that belongs with some graphs: their repository, or else the folder that was opened.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use globset::{Glob, GlobSet};

use crate::model::{CodeSettings, Files, ReadError};
use crate::requirements::graph::LOCAL;
use crate::requirements::{CONFIG_FILE, Project};

pub(crate) const IGNORE_FILE: &str = ".reconcileignore";

pub(crate) struct Codebase {
    pub(crate) root: Arc<Path>,
    /// All of it is in view, so that what is not cited there is not cited at all.
    pub(crate) is_whole: bool,
    /// By the root of each graph.
    pub(in crate::requirements) graphs: BTreeMap<Arc<Path>, CodeSettings>,
    /// The files and folders of the graphs themselves.
    graph_paths: BTreeSet<PathBuf>,
    ignored: GlobSet,
    /// Why the file of ignored paths could not be read.
    pub(in crate::requirements) ignore_error: Option<ReadError>,
}

impl Codebase {
    pub(in crate::requirements) fn new(files: &dyn Files, root: Arc<Path>, is_whole: bool) -> Self {
        let read = files.read(&root.join(IGNORE_FILE));
        let ignored = ignored_paths(&read.clone().unwrap_or_else(|error| error.salvage()));
        let ignore_error = read.err().filter(|error| *error != ReadError::Missing);
        let (graphs, graph_paths) = Default::default();
        Self { root, is_whole, graphs, graph_paths, ignored, ignore_error }
    }

    pub(in crate::requirements) fn add(&mut self, project: &Project, settings: CodeSettings) {
        self.graphs.insert(project.root.clone(), settings);
        if project.root != self.root {
            self.graph_paths.insert(project.root.to_path_buf());
            return;
        }
        self.graph_paths.insert(self.root.join(CONFIG_FILE));
        for register in project.graph.scopes[LOCAL].all_registers() {
            self.graph_paths.extend(register.manifest.parent().map(Path::to_owned));
        }
    }

    pub(in crate::requirements) fn holds_code_at(&self, path: &Path) -> bool {
        let is_left_out = |path: &Path| {
            let relative = path.strip_prefix(&self.root).unwrap_or(path);
            self.graph_paths.contains(path) || self.ignored.is_match(relative)
        };
        !path.ancestors().take_while(|above| *above != &*self.root).any(is_left_out)
    }

    /// Whether the same files are code in both.
    pub(in crate::requirements) fn is_laid_out_like(&self, other: &Self) -> bool {
        self.root == other.root && self.graph_paths == other.graph_paths
    }
}

/// One glob a line, in which `*` also matches `/`. What is no glob is taken letter for letter.
fn ignored_paths(text: &str) -> GlobSet {
    let lines = text.lines().map(str::trim);
    let patterns = lines.filter(|line| !line.is_empty() && !line.starts_with('#'));
    let globs =
        patterns.map(|pattern| pattern.trim_start_matches("./").trim_matches('/')).filter_map(
            |pattern| Glob::new(pattern).or_else(|_| Glob::new(&globset::escape(pattern))).ok(),
        );
    GlobSet::new(globs).unwrap_or_default()
}
