//! Compares the generated files on disk with their compositions, and classifies them as beadloom
//! does.

mod auto_regions;
mod cause;
mod claude_md;
mod findings;
mod manifest;
mod origin;
mod repair;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

pub(super) use claude_md::{Region, regions};
pub(super) use findings::findings;
use manifest::{Manifest, digest};

use super::compose::{Layer, NOTICE_RULE};
use super::fragment::identify;
use super::{Artifact, Kind, Project};
use crate::model::{Audit, Files, ReadError};
use crate::text::Text;

#[derive(Debug, Default)]
pub(crate) struct Drift {
    /// Whether beadloom would check the role and command files under `.claude`.
    pub(super) is_adopted: bool,
    pub(crate) generated: Vec<Generated>,
    /// The Markdown files in each declared tool's `agents` folder, generated or not.
    pub(super) role_files: Vec<String>,
    manifest: Manifest,
    project_name: String,
    /// What CLAUDE.md's auto-regions should state, or why that is not known.
    regions: Option<Result<auto_regions::Expected, String>>,
    /// Why writing may be a step back.
    pub(crate) warning: Option<String>,
}

/// A file that an artifact is written to, whether or not it exists.
#[derive(Debug)]
pub(crate) struct Generated {
    pub(crate) path: PathBuf,
    /// The path from the project's root, which is its key in the manifest.
    pub(crate) name: String,
    /// An index into the project's artifacts.
    artifact: usize,
    pub(crate) read: Result<Text, ReadError>,
    pub(crate) state: State,
    /// Why it is stale, if it is.
    causes: BTreeSet<cause::Cause>,
    /// A tool in `flow.yml` reads it.
    pub(super) is_for_declared_tool: bool,
    /// beadloom reports on it.
    is_checked: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum State {
    /// It equals its composition.
    Clean,
    /// It is as it was generated, but its composition has changed.
    Stale,
    HandEdited,
    Missing,
    /// It differs, and nothing records whether beadloom wrote it.
    Unverified,
    /// The file or its composition could not be read in full.
    Unknown,
}

impl Drift {
    pub(super) fn read(files: &Audit<'_>, project: &Project) -> Self {
        let mut drift = Self {
            manifest: Manifest::read(files, &project.root),
            project_name: claude_md::project_name(files, &project.root),
            role_files: role_files(files, project),
            generated: generated_files(files, project),
            ..Self::default()
        };
        drift.is_adopted = drift.has_been_adopted(project);
        for index in 0..drift.generated.len() {
            drift.generated[index].state = drift.classify(project, &drift.generated[index]);
            drift.generated[index].is_checked = drift.is_checked(project, &drift.generated[index]);
        }
        drift
    }

    fn claude_md(&self, project: &Project) -> Option<&Generated> {
        self.generated.iter().find(|file| file.artifact(project).kind == Kind::Claude)
    }

    /// Fills in the project's name, which only CLAUDE.md gets.
    pub(super) fn with_project_name(&self, artifact: &Artifact, text: String) -> String {
        match artifact.kind {
            Kind::Claude => text.replace(claude_md::NAME_PLACEHOLDER, &self.project_name),
            _ => text,
        }
    }

    fn recorded(&self, file: &Generated) -> Option<&String> {
        self.manifest.written.get(&file.name)
    }

    fn has_been_adopted(&self, project: &Project) -> bool {
        let scaffold = || self.generated.iter().filter(|file| file.is_scaffold(project));
        scaffold().any(Generated::exists)
            && (project.config.text.is_some()
                || scaffold().any(|file| self.recorded(file).is_some())
                || scaffold().all(Generated::exists))
    }

    fn is_checked(&self, project: &Project, file: &Generated) -> bool {
        let is_recorded = self.recorded(file).is_some();
        match (file.artifact(project).kind, file.exists()) {
            (Kind::Claude, true) => is_recorded || file.is_stamped() || self.is_adopted,
            (Kind::Claude, false) => is_recorded,
            (Kind::Roles, true) if project.config.text.is_some() => file.is_for_declared_tool,
            _ => self.is_adopted && file.is_scaffold(project),
        }
    }

    fn classify(&self, project: &Project, file: &Generated) -> State {
        let artifact = file.artifact(project);
        let is_composition_known = !project.config.is_uncertain
            && artifact.layers.iter().all(|layer| layer.fragment.error.is_none());
        let on_disk = match file.text() {
            Some(text) if is_composition_known => comparable(artifact, text),
            _ if file.exists() => return State::Unknown,
            _ => return State::Missing,
        };
        let is_claude = artifact.kind == Kind::Claude;
        // Whether there is a way to know that beadloom wrote the file.
        let is_traceable = if is_claude { file.is_stamped() } else { self.manifest.is_usable };
        let templates_only = match artifact.layers.split_last() {
            Some((last, rest)) if last.is_project_layer() => rest,
            _ => &artifact.layers,
        };
        let is_made_of = |layers| self.is_composed_of(project, artifact, layers, &on_disk);
        match self.recorded(file) {
            None if is_claude && !is_traceable => State::Unverified,
            _ if is_made_of(&artifact.layers) => State::Clean,
            _ if is_made_of(templates_only) => State::Stale,
            None if !is_traceable => State::Unverified,
            Some(recorded) if *recorded == digest(&on_disk) => State::Stale,
            _ => State::HandEdited,
        }
    }

    fn is_composed_of(
        &self,
        project: &Project,
        artifact: &Artifact,
        layers: &[Layer],
        text: &str,
    ) -> bool {
        let body = self.with_project_name(artifact, layers.iter().map(Layer::text).collect());
        let notice = self.with_project_name(artifact, artifact.notice.to_string());
        if !project.has_fallback_notice() {
            return text == comparable(artifact, body + &notice);
        }
        // beadloom's heading and paragraph are unknown, so only the notice's entries are compared.
        fn entries(notice: &str) -> Option<&str> {
            notice.strip_prefix(NOTICE_RULE)?.splitn(5, '\n').nth(4)
        }
        text.strip_prefix(&comparable(artifact, body)).and_then(entries) == entries(&notice)
    }
}

impl Generated {
    pub(crate) fn artifact<'a>(&self, project: &'a Project) -> &'a Artifact {
        &project.artifacts[self.artifact]
    }

    pub(super) fn exists(&self) -> bool {
        self.read != Err(ReadError::Missing)
    }

    /// As Python reads it.
    fn text(&self) -> Option<String> {
        self.read.as_ref().ok().map(Text::as_python_reads_it)
    }

    fn is_stamped(&self) -> bool {
        self.read.as_ref().is_ok_and(|text| text.contains(claude_md::STAMP))
    }

    /// A role or command under `.claude`. These show that a project has adopted the flow.
    fn is_scaffold(&self, project: &Project) -> bool {
        self.name.starts_with(".claude/") && self.artifact(project).kind != Kind::Claude
    }
}

impl Project {
    /// Works out why each stale file is stale, and what the auto-regions should state.
    pub(super) fn explain_drift(&mut self, files: &dyn Files) {
        for index in 0..self.drift.generated.len() {
            let file = &self.drift.generated[index];
            if file.state == State::Stale {
                self.drift.generated[index].causes = cause::causes(self, file);
            }
        }
        self.drift.warning = cause::downgrade_warning(self);
        self.drift.regions = Some(auto_regions::Expected::read(files, self));
    }

    /// The generated file at this path. `None` if beadloom would treat the file as the user's own.
    pub(crate) fn generated(&self, path: &Path) -> Option<&Generated> {
        self.drift.generated.iter().find(|file| file.path == path && file.is_checked)
    }
}

/// A quick test on the path alone, so that other files need no flow to be loaded.
pub(crate) fn may_be_generated(path: &Path) -> bool {
    path.ends_with("CLAUDE.md")
        || path
            .parent()
            .is_some_and(|folder| folder.ends_with("agents") || folder.ends_with("commands"))
}

/// The form in which a generated file is compared and hashed.
fn comparable(artifact: &Artifact, text: String) -> String {
    if artifact.kind == Kind::Claude { claude_md::with_blank_regions(&text) } else { text }
}

fn agents_folder(tool: &str) -> String {
    format!(".{tool}/agents")
}

fn generated_files(files: &Audit<'_>, project: &Project) -> Vec<Generated> {
    let tools = &project.config.tools;
    let mut found = Vec::new();
    for (index, artifact) in project.artifacts.iter().enumerate() {
        let mut add = |folder: &str, is_for_declared_tool| {
            let name = format!("{folder}/{}.md", artifact.name);
            let path = identify(files, &project.root.join(&name));
            let read = if files.has_file(&path) {
                files.read_through_link(&path)
            } else {
                Err(ReadError::Missing)
            };
            found.push(Generated {
                path,
                name,
                artifact: index,
                read,
                state: State::Unknown,
                causes: BTreeSet::new(),
                is_for_declared_tool,
                is_checked: false,
            });
        };
        match artifact.kind {
            Kind::Roles => {
                // beadloom expects Claude's role files even if only Cursor is declared.
                add(&agents_folder("claude"), tools.iter().any(|tool| tool == "claude"));
                for tool in tools.iter().filter(|tool| *tool != "claude") {
                    add(&agents_folder(tool), true);
                }
            }
            Kind::Commands => add(".claude/commands", true),
            Kind::Claude => add(".claude", true),
            Kind::Docs => {}
        }
    }
    found
}

fn role_files(files: &Audit<'_>, project: &Project) -> Vec<String> {
    let mut found = Vec::new();
    for folder in project.config.tools.iter().map(|tool| agents_folder(tool)) {
        for entry in files.entries(&project.root.join(&folder)) {
            if Path::new(&entry.name).extension().is_some_and(|extension| extension == "md") {
                found.push(format!("{folder}/{}", entry.name.to_string_lossy()));
            }
        }
    }
    found
}
