//! Builds each artifact from its layers, byte for byte as beadloom does.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use regex::Regex;

use super::FRAGMENTS_FOLDER;
use super::config::{Config, ENGLISH};
use super::fragment::{Fragment, files_below, identify};
use super::package::Package;
use crate::model::{Audit, slashed};
use crate::text::with_lf;

const TEMPLATE_SUFFIX: &str = ".md.txt";
const PROJECT_LAYER: &str = "project";
pub(super) const NOTICE_RULE: &str = "\n---\n\n";

/// What an artifact is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Roles,
    Commands,
    Claude,
    Docs,
}

impl Kind {
    pub(crate) const ALL: [Self; 4] = [Self::Roles, Self::Commands, Self::Claude, Self::Docs];

    /// The kind's name, which is also the folder of its overlays and of its project fragments.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Roles => "roles",
            Self::Commands => "commands",
            Self::Claude => "claude",
            Self::Docs => "docs",
        }
    }

    fn core_folder(self) -> &'static str {
        match self {
            Self::Roles => "roles/core",
            Self::Commands => "agentic_flow/commands",
            Self::Claude => "agentic_flow",
            Self::Docs => "docs/core",
        }
    }
}

/// One composed text: a role, a command, CLAUDE.md or a document skeleton.
#[derive(Debug)]
pub(crate) struct Artifact {
    pub(crate) kind: Kind,
    pub(crate) name: String,
    /// `roles/dev`.
    pub(crate) label: String,
    pub(crate) layers: Vec<Layer>,
    /// The suppression notice that follows the layers.
    pub(crate) notice: Arc<str>,
    /// The path of the project's fragment, whether or not that file exists.
    pub(crate) project_fragment_path: PathBuf,
}

#[derive(Debug)]
pub(crate) struct Layer {
    /// `core`, `core:_writing`, `architecture:ddd`, `stack:python` or `project`.
    pub(crate) label: String,
    pub(crate) fragment: Arc<Fragment>,
    /// The template has no translation into the flow's language, so the English one is used.
    pub(crate) fell_back: bool,
}

impl Layer {
    /// The fragment as Python reads it: with LF line ends, and with any byte order mark.
    pub(crate) fn text(&self) -> String {
        self.fragment.text.as_python_reads_it()
    }

    pub(crate) fn is_project_layer(&self) -> bool {
        self.label == PROJECT_LAYER
    }
}

impl Artifact {
    pub(crate) fn text(&self) -> String {
        self.layers.iter().map(Layer::text).collect::<String>() + &self.notice
    }

    pub(crate) fn project_layer(&self) -> Option<&Layer> {
        self.layers.last().filter(|layer| layer.is_project_layer())
    }

    /// Whether beadloom checks its duties. Document skeletons get no check and no notice.
    pub(crate) fn is_inspected(&self) -> bool {
        self.kind != Kind::Docs
    }

    /// The name that beadloom's findings use for it: a role's name, or else the label.
    pub(crate) fn reader(&self) -> &str {
        if self.kind == Kind::Roles { &self.name } else { &self.label }
    }
}

pub(crate) type Fragments = BTreeMap<PathBuf, Arc<Fragment>>;

/// Reads each fragment once, however many artifacts share it.
pub(super) struct Composer<'a> {
    pub(super) files: &'a Audit<'a>,
    pub(super) root: &'a Path,
    pub(super) templates: &'a Path,
    pub(super) package: &'a Package,
    pub(super) config: &'a Config,
    pub(super) fragments: Fragments,
    pub(super) earlier: &'a Fragments,
}

impl Composer<'_> {
    /// Every artifact that has a core, in the order in which beadloom scans them.
    pub(super) fn artifacts(&mut self) -> Vec<Artifact> {
        let notice: Arc<str> = self.notice().into();
        let mut artifacts = Vec::new();
        for kind in Kind::ALL {
            let notice = if kind == Kind::Docs { Arc::default() } else { notice.clone() };
            for name in self.names(kind) {
                artifacts.extend(self.artifact(kind, name, notice.clone()));
            }
        }
        artifacts
    }

    /// Reads the fragments that no artifact has asked for.
    pub(super) fn read_unused_fragments(&mut self) {
        let own = self.root.join(FRAGMENTS_FOLDER);
        for (folder, suffix) in [(self.templates, TEMPLATE_SUFFIX), (&own, ".md")] {
            for path in files_below(self.files, folder) {
                if path.to_string_lossy().ends_with(suffix) {
                    self.fragment(&path);
                }
            }
        }
    }

    fn names(&mut self, kind: Kind) -> Vec<String> {
        let core = self.templates.join(kind.core_folder());
        let files = self.files;
        let stems = || {
            files.entries(&core).into_iter().filter_map(|entry| {
                let stem = entry.name.to_str()?.strip_suffix(TEMPLATE_SUFFIX)?;
                (!stem.starts_with(".#")).then(|| stem.to_owned())
            })
        };
        match kind {
            Kind::Roles => stems().filter(|stem| self.is_role(&core, stem)).collect(),
            Kind::Commands => self.package.commands.clone(),
            Kind::Claude => vec!["CLAUDE".to_owned()],
            Kind::Docs => stems().filter(|stem| !stem.contains('.')).collect(),
        }
    }

    /// Whether a core template is a role's. It is if its front matter has a `name` equal to `stem`.
    fn is_role(&mut self, core: &Path, stem: &str) -> bool {
        static FRONT: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"(?s)\A\s*---\n(.*?)\n---\s*(?:\n|\z)").unwrap());
        static NAME: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"(?m)^name:\s*(\S+)\s*$").unwrap());
        let Some(fragment) = self.fragment(&core.join(format!("{stem}{TEMPLATE_SUFFIX}"))) else {
            return false;
        };
        // Assume that an unreadable template is a role. Then the file is reported once, instead of
        // every duty that names the role.
        if fragment.may_hide_markers() {
            return !stem.starts_with('_') && !stem.contains('.');
        }
        let text = with_lf(&fragment.text);
        let Some(front_matter) = FRONT.captures(&text) else { return false };
        // To beadloom, a byte order mark hides the front matter.
        !fragment.text.has_bom
            && NAME.captures(&front_matter[1]).is_some_and(|name| name[1] == *stem)
    }

    fn artifact(&mut self, kind: Kind, name: String, notice: Arc<str>) -> Option<Artifact> {
        let (config, package) = (self.config, self.package);
        let core = self.templates.join(kind.core_folder());
        let mut layers = vec![self.template_layer("core".to_owned(), &core, &name)?];
        if kind == Kind::Roles {
            for shared in &package.shared {
                layers.extend(self.template_layer(format!("core:{shared}"), &core, shared));
            }
        }
        let architecture = config.architecture.iter().map(|choice| ("architecture", choice));
        let stacks = config.stack.iter().map(|choice| ("stack", choice));
        for (axis, choice) in architecture.chain(stacks) {
            let folder = self.templates.join(kind.name()).join(axis).join(choice);
            layers.extend(self.template_layer(format!("{axis}:{choice}"), &folder, &name));
        }
        let own_folder = self.root.join(FRAGMENTS_FOLDER).join(kind.name());
        let project_fragment_path = own_folder.join(format!("{name}.md"));
        if let Some(fragment) = self.fragment(&project_fragment_path) {
            layers.push(Layer { label: PROJECT_LAYER.to_owned(), fragment, fell_back: false });
        }
        let label = format!("{}/{name}", kind.name());
        Some(Artifact { kind, name, label, layers, notice, project_fragment_path })
    }

    /// A layer from beadloom's templates, in the flow's language if it is translated.
    fn template_layer(&mut self, label: String, folder: &Path, name: &str) -> Option<Layer> {
        let language = &self.config.language;
        let wants_translation = language != ENGLISH;
        let translation = folder.join(format!("{name}.{language}{TEMPLATE_SUFFIX}"));
        if wants_translation && let Some(fragment) = self.fragment(&translation) {
            return Some(Layer { label, fragment, fell_back: false });
        }
        let fragment = self.fragment(&folder.join(format!("{name}{TEMPLATE_SUFFIX}")))?;
        Some(Layer { label, fragment, fell_back: wants_translation })
    }

    fn fragment(&mut self, path: &Path) -> Option<Arc<Fragment>> {
        let target = self.files.has_file(path).then(|| identify(self.files, path))?;
        let fragment = self.fragments.entry(target).or_insert_with_key(|target| {
            let package = self.templates.parent().unwrap_or(self.templates);
            let base = if path.starts_with(self.root) { self.root } else { package };
            Fragment::read(self.files, target, slashed(path, base), self.earlier.get(target))
        });
        Some(fragment.clone())
    }

    fn notice(&self) -> String {
        if self.config.suppressions.is_empty() {
            return String::new();
        }
        let (heading, paragraph) = match &self.package.notice {
            Some((heading, paragraph)) => (heading.as_str(), paragraph.as_str()),
            None => ("## Suppressed rules", "This project has set the following rules aside."),
        };
        let entries = self.config.suppressions.iter().map(|entry| {
            format!("- {}: {} (until {})\n", entry.rule.text, entry.reason.text, entry.until.text)
        });
        format!("{NOTICE_RULE}{heading}\n\n{paragraph}\n\n{}", entries.collect::<String>())
    }
}
