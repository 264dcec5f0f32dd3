//! All the compositions of a workspace, checked and merged.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::bundles::{Bundles, nearest_root};
use super::composition::{Agent, Composition, Form};
use super::config::Config;
use super::merge::{Loaded, Merged};
use super::occurrences::Occurrences;
use super::profile::Profile;
use super::recognise::{form_of, is_composition};
use super::resolve::{Known, Resolver};
use super::roster::Roster;
use super::stack::{Layers, Stacked, winners};
use super::{forms, rules};
use crate::model::{Files, Finding, Occurrence, Settings};
use crate::text::Text;

/// A file to analyse, and its surroundings.
#[derive(Clone, Debug)]
pub(crate) struct Source {
    pub(crate) path: PathBuf,
    /// The workspace folder that it lies in.
    pub(crate) workspace: PathBuf,
    pub(crate) config: Arc<Config>,
}

#[derive(Debug, Default)]
pub(crate) struct Catalogue {
    documents: BTreeMap<PathBuf, Document>,
    /// The bundle and agent files that are past a limit, each with the project that needed it.
    pub(crate) refusals: BTreeMap<PathBuf, (PathBuf, Finding)>,
    occurrences: Occurrences,
    is_strict: bool,
}

/// One file of compositions.
#[derive(Debug)]
pub(crate) struct Document {
    /// The nearest bundle root, or else the workspace folder.
    pub(crate) project: PathBuf,
    pub(crate) form: Form,
    pub(crate) text: Text,
    pub(crate) compositions: Vec<Checked>,
    /// The agents that it could refer to.
    pub(crate) known: Arc<[Known]>,
    /// It does not parse, so its compositions are only what could be salvaged.
    pub(super) is_refused: bool,
    pub(super) own_findings: Vec<Finding>,
    merge_findings: Vec<Finding>,
}

/// A composition whose agents have been looked up.
#[derive(Debug)]
pub(crate) struct Checked {
    pub(crate) composition: Composition,
    pub(crate) roster: Roster,
    /// For each seat, the file that was found.
    pub(crate) profiles: Vec<Option<Arc<Profile>>>,
}

impl Catalogue {
    /// `sources` are the recognised compositions and `bundle_files` the bundles, as far as they were
    /// found by searching the `searched` folders.
    pub(crate) fn load(
        files: &dyn Files,
        settings: &Settings,
        sources: &[Source],
        bundle_files: &[PathBuf],
        searched: &[PathBuf],
    ) -> Self {
        let mut loader = Loader {
            files,
            bundles: Bundles::new(files, bundle_files),
            resolvers: FxHashMap::default(),
            members: BTreeMap::new(),
            catalogue: Self { is_strict: settings.is_strict, ..Self::default() },
        };
        sources.iter().for_each(|source| loader.add(source));
        for ((root, workspace, _), resolver) in &mut loader.resolvers {
            loader.catalogue.occurrences.add_bundles(resolver);
            let project = root.as_ref().unwrap_or(workspace);
            for (path, refusal) in resolver.refusals() {
                loader.catalogue.refusals.insert(path.clone(), (project.clone(), refusal.clone()));
            }
        }
        loader.catalogue.occurrences.tidy();
        loader.merge(sources, searched);
        loader.catalogue
    }

    pub(crate) fn document(&self, path: &Path) -> Option<&Document> {
        self.documents.get(path)
    }

    pub(crate) fn documents(&self) -> impl Iterator<Item = (&Path, &Document)> {
        self.documents.iter().map(|(path, document)| (path.as_path(), document))
    }

    /// In the order of the text.
    pub(crate) fn findings(&self, path: &Path) -> Vec<Finding> {
        let Some(document) = self.document(path) else { return Vec::new() };
        self.reported(document.own_findings.iter().chain(&document.merge_findings))
    }

    pub(super) fn reported<'a>(&self, all: impl Iterator<Item = &'a Finding>) -> Vec<Finding> {
        let raised =
            |one: &Finding| one.clone().with_severity(one.severity.raised_if(self.is_strict));
        let mut findings: Vec<_> = all.map(raised).collect();
        findings.sort_by_key(|finding| (finding.span, finding.rule.code));
        findings
    }

    /// Each file that names an agent or defines one that is named.
    pub(crate) fn occurrences(&self) -> &BTreeMap<PathBuf, Vec<Occurrence>> {
        &self.occurrences.by_file
    }
}

impl Document {
    fn read(files: &dyn Files, source: &Source, project: PathBuf, resolver: &mut Resolver) -> Self {
        let path = &source.path;
        let form = form_of(path).unwrap_or_default();
        let (text, mut lowered) = match files.read(path) {
            Ok(text) => (text.clone(), forms::lower(path, &text, form)),
            Err(error) => (
                error.salvage(),
                forms::Lowered { refusal: Some(error.finding()), ..Default::default() },
            ),
        };
        let mut compositions = Vec::new();
        for composition in lowered.compositions {
            let checked = Checked::resolve(path, composition, resolver, &mut lowered.findings);
            lowered.findings.extend(rules::judge(path, &text, &checked, resolver));
            compositions.push(checked);
        }
        Self {
            project,
            form,
            text,
            compositions,
            known: resolver.known.clone(),
            is_refused: lowered.refusal.is_some(),
            own_findings: lowered
                .refusal
                .map_or_else(|| distinct(lowered.findings), |one| vec![one]),
            merge_findings: Vec::new(),
        }
    }

    /// Its compositions, as those of one source in a merge.
    pub(super) fn loaded<'a>(
        &'a self,
        source: usize,
        path: &'a Path,
    ) -> impl Iterator<Item = Loaded<'a>> {
        let sound = self.compositions.iter().filter(|_| !self.is_refused);
        sound.map(move |checked| Loaded { source, path, checked })
    }

    /// The composition that an offset lies in.
    pub(crate) fn composition_at(&self, offset: usize) -> Option<&Checked> {
        let begun = self.compositions.iter().rfind(|c| c.composition.head.start() <= offset);
        begun.or(self.compositions.first())
    }
}

/// An alias makes one piece of text count several times, and so does being included twice.
fn distinct(mut findings: Vec<Finding>) -> Vec<Finding> {
    findings
        .sort_by(|a, b| (a.span, a.rule.code, &a.message).cmp(&(b.span, b.rule.code, &b.message)));
    findings.dedup();
    findings
}

impl Checked {
    fn resolve(
        path: &Path,
        composition: Composition,
        resolver: &mut Resolver,
        findings: &mut Vec<Finding>,
    ) -> Self {
        let (roster, shared) = (Roster::of(&composition), winners(&composition.behaviors));
        let mut profiles = Vec::new();
        for &entry in &roster.entries {
            let resolution = resolver.resolve(path, &composition.agents[entry], &shared);
            findings.extend(resolution.finding);
            profiles.push(resolution.profile);
        }
        Self { composition, roster, profiles }
    }

    pub(crate) fn agent(&self, seat: usize) -> &Agent {
        &self.composition.agents[self.roster.entries[seat]]
    }

    /// The distinct agents, by seat.
    pub(crate) fn agents(&self) -> impl Iterator<Item = &Agent> {
        (0..self.roster.len()).map(|seat| self.agent(seat))
    }

    /// The behaviours that are in effect for an agent.
    pub(crate) fn stacked(&self, seat: usize) -> Vec<Stacked<'_>> {
        Layers::of(&self.composition).stacked(self.agent(seat))
    }
}

struct Loader<'a> {
    files: &'a dyn Files,
    bundles: Bundles<'a>,
    /// By bundle root, workspace folder and configuration.
    resolvers: FxHashMap<(Option<PathBuf>, PathBuf, *const Config), Resolver<'a>>,
    /// The files of each bundle root.
    members: BTreeMap<PathBuf, BTreeSet<PathBuf>>,
    catalogue: Catalogue,
}

impl Loader<'_> {
    fn add(&mut self, source: &Source) {
        let Source { path, workspace, config } = source;
        let root = path.parent().and_then(|folder| nearest_root(self.files, folder));
        let key = (root.clone(), workspace.clone(), Arc::as_ptr(config));
        let resolver = self.resolvers.entry(key).or_insert_with(|| {
            let reach = self.bundles.reach(root.as_deref(), config);
            Resolver::new(self.files, config.clone(), reach, workspace)
        });
        let project = root.clone().unwrap_or_else(|| workspace.clone());
        let document = Document::read(self.files, source, project, resolver);
        for (index, checked) in document.compositions.iter().enumerate() {
            self.catalogue.occurrences.add(path, index, checked, resolver);
        }
        // A file outside any bundle is merged with nothing but itself.
        self.members.entry(root.unwrap_or_else(|| path.clone())).or_default().insert(path.clone());
        self.catalogue.documents.insert(path.clone(), document);
    }

    fn merge(&mut self, sources: &[Source], searched: &[PathBuf]) {
        let orders = self.load_orders(sources);
        let (own, occurrences) =
            (self.catalogue.documents.keys().cloned(), &mut self.catalogue.occurrences);
        let (own, occurrences) = (own.collect::<BTreeSet<_>>(), std::mem::take(occurrences));
        self.add_outsiders(&orders, searched);
        let documents = &self.catalogue.documents;
        let mut found: BTreeMap<PathBuf, Vec<Finding>> = BTreeMap::new();
        for (order, _) in &orders {
            let bundles = order.iter().filter_map(|root| self.members.get(root)).enumerate();
            let files = bundles.flat_map(|(at, paths)| paths.iter().map(move |path| (at, path)));
            let loaded: Vec<_> =
                files.flat_map(|(at, path)| documents[path].loaded(at, path)).collect();
            for (path, finding) in Merged::of(&loaded).findings {
                found.entry(path.to_owned()).or_default().push(finding);
            }
        }
        self.catalogue.occurrences = occurrences;
        self.catalogue.documents.retain(|path, document| {
            document.merge_findings = distinct(found.remove(path).unwrap_or_default());
            own.contains(path)
        });
    }

    /// For each bundle, the bundle roots that it loads, and a source whose settings apply to it.
    fn load_orders<'s>(&mut self, sources: &'s [Source]) -> Vec<(Vec<PathBuf>, &'s Source)> {
        let roots: BTreeSet<_> =
            self.members.keys().chain(&self.bundles.surveyed).cloned().collect();
        let by_path: BTreeMap<_, _> = sources.iter().map(|source| (&source.path, source)).collect();
        let order = |root: PathBuf| {
            if let Some(&loose) = by_path.get(&root) {
                return Some((vec![root], loose));
            }
            let member = self.members.get(&root).and_then(|paths| by_path.get(paths.first()?));
            let source = member.copied().or(sources.first())?;
            let reach = self.bundles.reach(Some(&root), &source.config);
            Some((reach.load_order().into_iter().map(Path::to_owned).collect(), source))
        };
        roots.into_iter().filter_map(order).collect()
    }

    /// Reads the bundles that lie outside the searched folders, only to merge with them.
    fn add_outsiders(&mut self, orders: &[(Vec<PathBuf>, &Source)], searched: &[PathBuf]) {
        let mut seen = BTreeSet::new();
        for (order, near) in orders {
            let is_outside =
                |root: &&PathBuf| !searched.iter().any(|folder| root.starts_with(folder));
            for root in order.iter().filter(is_outside).filter(|root| seen.insert(*root)) {
                for (path, _) in self.files.survey(root, true) {
                    if !self.catalogue.documents.contains_key(&path)
                        && is_composition(self.files, &path)
                    {
                        self.add(&Source { path, ..Source::clone(near) });
                    }
                }
            }
        }
    }
}
