//! The open projects and their findings. The server and every command work on one `World`.
//!
//! Changes are noted first and applied together by `settle`, which says which files' findings may
//! have changed. The world runs no process: what it needs from git is handed to it.

mod cached;
mod context;
mod flow;
mod idd;
mod overlay;
mod probe;
mod requirements;
mod survey;
#[cfg(test)]
mod tests;
mod tracked;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

pub(crate) use context::Context;
use rustc_hash::FxHashSet;

use self::flow::Flows;
use self::idd::Idd;
use self::overlay::Overlay;
use self::probe::Probes;
use self::requirements::Requirements;
use self::survey::Survey;
use crate::model::{Files, Finding, Occurrence, Rule, Settings, Stale, Symbol};
use crate::requirements::{Fetch, History, Pin};
use crate::text::Text;

/// Every rule, by domain.
pub(crate) fn rules() -> Vec<&'static Rule> {
    let domains = [
        crate::model::codes::ALL,
        crate::requirements::codes::ALL,
        crate::flow::codes::ALL,
        crate::idd::codes::ALL,
        crate::probe::codes::ALL,
    ];
    domains.concat()
}

/// The root of the project that made a finding, and the finding.
pub(crate) type Judged = (Arc<Path>, Finding);

/// The projects of one domain. The domains know nothing of this; each has an adapter here.
trait Projects: Sync {
    /// Takes in changed paths, and marks each file whose findings may have changed.
    ///
    /// A path may be a folder that came or went. Files that enter or leave the survey are among
    /// the paths, so the first update names them all.
    fn update(&mut self, context: &Context, changed: &[PathBuf], stale: &mut Stale);

    fn roots(&self) -> Vec<Arc<Path>>;

    /// Every file that may have findings.
    fn files(&self) -> Vec<Arc<Path>>;

    fn findings(&self, context: &Context, path: &Path, out: &mut Vec<Judged>);

    /// What each project did not check, and why.
    fn notes(&self) -> Vec<(Arc<Path>, String)>;

    fn occurrences(&self, context: &Context, path: &Path) -> Vec<Occurrence>;

    /// Every occurrence of a symbol; none if it is another domain's.
    fn places(&self, context: &Context, symbol: &Symbol) -> Vec<(PathBuf, Occurrence)>;

    /// The definitions that a search for symbols goes through. Items have a search of their own.
    fn symbols(&self) -> Vec<(PathBuf, Occurrence)> {
        Vec::new()
    }

    fn definitions(&self, context: &Context, symbol: &Symbol) -> Vec<(PathBuf, Occurrence)> {
        self.places(context, symbol).into_iter().filter(|(_, place)| place.is_definition).collect()
    }
}

struct Domains {
    requirements: Requirements,
    flows: Flows,
    idd: Idd,
    probes: Probes,
}

impl Domains {
    fn new(settings: &Settings) -> Self {
        Self {
            requirements: Requirements::new(settings),
            flows: Flows::default(),
            idd: Idd::default(),
            probes: Probes::default(),
        }
    }

    fn all(&self) -> impl Iterator<Item = &dyn Projects> {
        let all: [&dyn Projects; _] = [&self.requirements, &self.flows, &self.idd, &self.probes];
        all.into_iter()
    }

    fn all_mut(&mut self) -> impl Iterator<Item = &mut dyn Projects> {
        let all: [&mut dyn Projects; _] =
            [&mut self.requirements, &mut self.flows, &mut self.idd, &mut self.probes];
        all.into_iter()
    }
}

pub(crate) struct World {
    context: Context,
    domains: Domains,
    changed: Vec<PathBuf>,
    stale: Stale,
}

impl World {
    pub(crate) fn new(disk: Arc<dyn Files + Send>, settings: Settings) -> Self {
        let domains = Domains::new(&settings);
        let context = Context::new(Overlay::new(disk), settings);
        Self { context, domains, changed: Vec::new(), stale: Stale::default() }
    }

    pub(crate) fn files(&self) -> &dyn Files {
        self.context.files()
    }

    pub(crate) fn settings(&self) -> &Settings {
        &self.context.settings
    }

    pub(crate) fn context(&self) -> &Context {
        &self.context
    }

    pub(crate) fn requirements(&self) -> &crate::requirements::Workspace {
        &self.domains.requirements.workspace
    }

    /// A flow comes before any that it lies within.
    pub(crate) fn flows(&self) -> impl Iterator<Item = &crate::flow::Project> {
        self.domains.flows.projects().rev()
    }

    /// A file's text as its findings' spans count it; empty if it cannot be read.
    pub(crate) fn text(&self, path: &Path) -> Text {
        // A bead export may be larger than any other file.
        if let Some(tracker) = self.trackers().find(|tracker| tracker.path == path) {
            return Text { body: tracker.export.text.clone(), has_bom: false };
        }
        self.files().read(path).unwrap_or_else(|error| error.salvage())
    }

    /// Sets the folders that are searched for projects.
    pub(crate) fn set_folders(&mut self, folders: Vec<PathBuf>) {
        self.context.survey.set_folders(folders);
    }

    /// Adds the projects that enclose a file or folder.
    pub(crate) fn discover_enclosing(&mut self, path: &Path) {
        self.context.survey.set_anchor(path, true);
        if self.files().is_file(path) {
            self.changed.push(path.to_owned());
        }
    }

    /// Lays an editor's text over a file, or takes it away again.
    pub(crate) fn set_buffer(&mut self, path: &Path, text: Option<Arc<str>>) {
        self.context.survey.set_anchor(path, text.is_some());
        self.context.overlay.set(path, text);
        self.changed.push(path.to_owned());
    }

    /// Whether any file is read from an editor's text and not from the disk.
    pub(crate) fn has_buffers(&self) -> bool {
        self.context.overlay.has_buffers()
    }

    pub(crate) fn is_open(&self, path: &Path) -> bool {
        self.context.overlay.is_open(path)
    }

    /// Whether an open file differs from what is saved.
    pub(crate) fn is_edited(&self, path: &Path) -> bool {
        self.context.overlay.is_edited(path)
    }

    /// What an open file holds on disk.
    pub(crate) fn saved_text(&self, path: &Path) -> Option<Text> {
        self.context.overlay.saved(path).cloned()
    }

    /// Notes that a file or folder came, went or changed on disk.
    pub(crate) fn touch(&mut self, path: PathBuf) {
        self.context.overlay.refresh(&path);
        self.changed.push(path);
    }

    /// Starts again with other settings, or after changes were missed. Buffers stay.
    pub(crate) fn reset(&mut self, settings: Settings) {
        let before = std::mem::replace(&mut self.domains, Domains::new(&settings));
        self.domains.probes.verdicts = before.probes.verdicts;
        self.changed = self.context.reset(settings);
    }

    /// A flow's suppressions expire with the date.
    pub(crate) fn set_today(&mut self, today: jiff::civil::Date) {
        if std::mem::replace(&mut self.context.settings.environment.today, today) != today {
            self.changed.extend(self.domains.flows.projects().map(|flow| flow.config_path()));
        }
    }

    pub(crate) fn set_fetch(&mut self, pin: Pin, fetch: Fetch) {
        self.settle();
        self.domains.requirements.workspace.set_fetch(
            self.context.files(),
            pin,
            fetch,
            &mut self.stale,
        );
    }

    pub(crate) fn set_history(&mut self, root: &Path, history: History) {
        self.settle();
        self.domains.requirements.workspace.set_history(
            self.context.files(),
            root,
            history,
            &mut self.stale,
        );
    }

    /// Applies the changes that were noted.
    pub(crate) fn settle(&mut self) {
        if self.changed.is_empty() && !self.context.survey.is_outdated() {
            return;
        }
        let mut changed = std::mem::take(&mut self.changed);
        self.context.update(&mut changed, &mut self.stale);
        for domain in self.domains.all_mut() {
            domain.update(&self.context, &changed, &mut self.stale);
        }
    }

    /// The files whose findings may have changed since this was last asked: at first, all of them.
    pub(crate) fn take_stale(&mut self) -> Stale {
        self.settle();
        std::mem::take(&mut self.stale)
    }

    pub(crate) fn roots(&self) -> BTreeSet<Arc<Path>> {
        self.domains.all().flat_map(Projects::roots).collect()
    }

    /// Every file that may have findings, once, in the order that is quickest to judge.
    pub(crate) fn files_to_check(&self) -> Vec<Arc<Path>> {
        let mut all: Vec<_> = self.domains.all().flat_map(Projects::files).collect();
        all.extend(self.context.all_preferences().map(|file| file.path.as_path().into()));
        let mut seen = FxHashSet::with_capacity_and_hasher(all.len(), Default::default());
        all.iter().filter(|path| seen.insert(path.as_os_str())).cloned().collect()
    }

    /// Does some of the slow work behind a file's findings. Says whether none is left.
    pub(crate) fn prepare_findings(&self, path: &Path, deadline: Instant) -> bool {
        self.requirements().prepare_findings(path, deadline)
    }

    /// A file's findings before `exclude` and `[severity]` apply.
    pub(crate) fn unfiltered_findings(&self, path: &Path) -> Vec<Judged> {
        let mut found = self.context.own_findings(path);
        for domain in self.domains.all() {
            domain.findings(&self.context, path, &mut found);
        }
        found
    }

    /// A file's findings, in the order of their places and codes.
    pub(crate) fn findings(&self, path: &Path) -> Vec<Judged> {
        let found = self.unfiltered_findings(path);
        if found.is_empty() || self.context.is_excluded(path) {
            return Vec::new();
        }
        let preferences = self.context.preferences(path);
        let adjust = |(root, finding): Judged| Some((root, preferences.adjust(finding)?));
        let mut found: Vec<_> = found.into_iter().filter_map(adjust).collect();
        found.sort_by_key(|(_, finding)| (finding.span.start(), finding.rule.code));
        found
    }

    /// The folders in view that could not be listed.
    pub(crate) fn unsearched_folders(&self) -> Vec<PathBuf> {
        self.context.survey.unreadable().map(|folder| folder.path).collect()
    }

    /// What was not checked and why, each with the folder that it is about.
    pub(crate) fn notes(&self) -> Vec<(Arc<Path>, String)> {
        self.domains.all().flat_map(Projects::notes).chain(self.context.notes()).collect()
    }

    pub(crate) fn occurrences(&self, path: &Path) -> Vec<Occurrence> {
        let mut found: Vec<_> =
            self.domains.all().flat_map(|domain| domain.occurrences(&self.context, path)).collect();
        found.sort_by_key(|occurrence| occurrence.span);
        found.dedup();
        found
    }

    /// Every occurrence of a symbol, by file and place.
    pub(crate) fn places(&self, symbol: &Symbol) -> Vec<(PathBuf, Occurrence)> {
        let mut places: Vec<_> =
            self.domains.all().flat_map(|domain| domain.places(&self.context, symbol)).collect();
        places.sort_by(|(a, first), (b, second)| (a, first.span).cmp(&(b, second.span)));
        places.dedup();
        places
    }

    pub(crate) fn definitions(&self, symbol: &Symbol) -> Vec<(PathBuf, Occurrence)> {
        self.domains.all().flat_map(|domain| domain.definitions(&self.context, symbol)).collect()
    }

    pub(crate) fn symbols(&self) -> Vec<(PathBuf, Occurrence)> {
        self.domains.all().flat_map(Projects::symbols).collect()
    }

    /// Cached sources and installed packages belong to other tools, and are never edited.
    pub(crate) fn is_read_only(&self, path: &Path) -> bool {
        let is_installed =
            path.iter().any(|part| part == "site-packages" || part == "dist-packages");
        // An editable install lies anywhere, and is the user's own only within its own flow.
        let mut users = self.flows().filter(|flow| flow.fragments.contains_key(path)).peekable();
        let is_borrowed = users.peek().is_some() && users.all(|flow| flow.is_installed(path));
        is_installed || is_borrowed || self.context.is_cached(path)
    }

    /// A cached source or an installed template. Editors open these read-only.
    pub(crate) fn is_borrowed(&self, path: &Path) -> bool {
        self.context.is_cached(path)
            || self.is_read_only(path) && self.flows().any(|flow| flow.is_installed(path))
    }
}
