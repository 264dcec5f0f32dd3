//! From an agent's reference, or its role and needs, to its file.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::bundles::Reach;
use super::codes;
use super::composition::{Agent, Behavior};
use super::config::Config;
use super::profile::Profile;
use super::word::{Reference, Word, is_plain, norm};
use crate::model::{FileKind, Files, Finding, Location, normalized, slashed};
use crate::text::{Span, listed};

/// An agent that a composition could refer to.
#[derive(Debug)]
pub(crate) struct Known {
    pub(crate) reference: String,
    /// The reference by its namespace, if its bundle has one.
    pub(crate) qualified: Option<String>,
    pub(crate) name: String,
    pub(crate) path: PathBuf,
}

/// Finds agents for the compositions of one bundle, or of one workspace folder outside any.
pub(super) struct Resolver<'a> {
    files: &'a dyn Files,
    pub(super) config: Arc<Config>,
    pub(super) reach: Reach,
    /// Where `@agents/x` is looked for, in order.
    bases: Vec<PathBuf>,
    /// Sorted by path.
    pub(super) known: Arc<[Known]>,
    profiles: FxHashMap<PathBuf, Arc<Profile>>,
}

#[derive(Default)]
pub(super) struct Resolution {
    pub(super) profile: Option<Arc<Profile>>,
    pub(super) finding: Option<Finding>,
}

type Shared<'a> = FxHashMap<&'a str, &'a Behavior>;

impl<'a> Resolver<'a> {
    pub(super) fn new(
        files: &'a dyn Files,
        config: Arc<Config>,
        reach: Reach,
        workspace: &Path,
    ) -> Self {
        let own = reach.own.iter().flat_map(|own| [own.root.clone(), own.folder.clone()]);
        let mut bases: Vec<_> = own.chain([workspace.to_owned()]).collect();
        bases.dedup();
        let known = known_agents(files, &bases, &reach).into();
        Self { files, config, reach, bases, known, profiles: FxHashMap::default() }
    }

    /// `shared` is the composition-level behaviours in effect, by topic.
    pub(super) fn resolve(&mut self, path: &Path, agent: &Agent, shared: &Shared) -> Resolution {
        match (&agent.reference, &agent.role) {
            (Some(reference), _) if reference.key() == "self" => Resolution::default(),
            (Some(reference), _) => self.by_reference(path, agent, reference, shared),
            (None, Some(role)) if !agent.needs.is_empty() => self.by_needs(agent, role, shared),
            (None, _) => Resolution::default(),
        }
    }

    fn by_reference(
        &mut self,
        path: &Path,
        agent: &Agent,
        word: &Word,
        shared: &Shared,
    ) -> Resolution {
        let reference = Reference::parse(&word.text);
        let Some(file) = self.agent_file(reference) else {
            return Resolution {
                profile: None,
                finding: Some(self.not_found(path, word, reference)),
            };
        };
        let profile = self.profile(&file);
        let finding = profile.shortfall(agent, shared, &self.config).map(|shortfall| {
            unresolvable(word.span, &format!("`{word}` {shortfall}"))
                .with_related(Location::new(file, Span::default()), "the agent's file")
        });
        Resolution { profile: Some(profile), finding }
    }

    fn by_needs(&mut self, agent: &Agent, role: &Word, shared: &Shared) -> Resolution {
        let mut nearest_miss = None;
        for known in self.known.clone().iter() {
            let profile = self.profile(&known.path);
            let Some(capabilities) = &profile.capabilities else { continue };
            let Some(shortfall) = profile.shortfall(agent, shared, &self.config) else {
                return Resolution { profile: Some(profile), finding: None };
            };
            if agent.needs.iter().all(|need| capabilities.contains(&need.key())) {
                nearest_miss.get_or_insert(format!("`{}` {shortfall}", known.reference));
            }
        }
        let why = nearest_miss
            .unwrap_or_else(|| format!("none declares the capabilities {}", listed(&agent.needs)));
        let finding =
            unresolvable(role.span, &format!("no agent can fill the role `{role}`: {why}"));
        Resolution { profile: None, finding: Some(finding) }
    }

    pub(super) fn profile(&mut self, path: &Path) -> Arc<Profile> {
        let read = || Arc::new(Profile::read(self.files, path));
        self.profiles.entry(path.to_owned()).or_insert_with(read).clone()
    }

    /// The files that were looked into and are past a limit.
    pub(super) fn refusals(&self) -> impl Iterator<Item = (&PathBuf, &Finding)> {
        let bundles = self.reach.own.iter().chain(&self.reach.included);
        let bundles = bundles.map(|bundle| (&bundle.file, &bundle.refusal));
        let agents = self.profiles.iter().map(|(path, profile)| (path, &profile.refusal));
        bundles.chain(agents).filter_map(|(path, refusal)| Some((path, refusal.as_ref()?)))
    }

    /// The folders that a reference is read against. Nothing if its namespace is unknown.
    fn roots(&self, reference: Reference) -> Option<Vec<&Path>> {
        if let Some(namespace) = reference.namespace {
            return Some(vec![&self.reach.namespaces.get(&norm(namespace))?.root]);
        }
        let included = self.reach.included.iter().rev().filter(|_| reference.is_bare());
        Some(
            self.bases
                .iter()
                .chain(included.map(|bundle| &bundle.root))
                .map(AsRef::as_ref)
                .collect(),
        )
    }

    pub(super) fn agent_file(&self, reference: Reference) -> Option<PathBuf> {
        let mut names = vec![format!("agents/{}.md", reference.inner_path())];
        if reference.is_bare() {
            names.insert(0, format!("agents/{}.md", norm(reference.name)));
        } else if reference.path != reference.name {
            names.push(format!("{}.md", reference.path));
        }
        self.first_file(reference, &names)
    }

    /// The file that a behaviour such as `behaviors/x` names, if there is one.
    pub(super) fn behavior_file(&self, text: &str) -> Option<PathBuf> {
        let reference = Reference::parse(text);
        if reference.is_bare() || text.contains(char::is_whitespace) {
            return None;
        }
        let names =
            [".md", ".yaml", ".yml", ""].map(|ending| format!("{}{ending}", reference.path));
        self.first_file(reference, &names)
    }

    fn first_file(&self, reference: Reference, names: &[String]) -> Option<PathBuf> {
        let roots = self.roots(reference)?.into_iter();
        let mut paths =
            roots.flat_map(|root| names.iter().map(|name| normalized(&root.join(name))));
        paths.find(|path| self.files.is_file(path))
    }

    fn not_found(&self, path: &Path, word: &Word, reference: Reference) -> Finding {
        let unverified = |why: String| {
            let message = format!("`{word}` was not checked: {why}");
            Finding::new(codes::AGENT_UNVERIFIED, word.span, message)
        };
        let Some(roots) = self.roots(reference) else {
            let namespace = word.part(reference.namespace.unwrap_or_default());
            return unverified(format!(
                "the bundle `{namespace}` is not on disk or in `idd.bundles`"
            ));
        };
        let is_bare = reference.is_bare();
        let finding = if is_bare && self.reach.is_partial {
            unverified("it may live in an included bundle that is not on disk".to_owned())
        } else {
            let name = if is_bare { norm(reference.name) } else { reference.inner_path().into() };
            let workspace = self.bases.last().map_or(path, AsRef::as_ref);
            let under = listed(roots.iter().map(|root| slashed(root, workspace)));
            unresolvable(word.span, &format!("there is no `agents/{name}.md` under {under}"))
        };
        let is_in_reach =
            |known: &&Known| roots.iter().any(|r| known.path.starts_with(r.join("agents")));
        let names = self
            .known
            .iter()
            .filter(is_in_reach)
            .map(|known| &known.name)
            .filter(|name| is_plain(name));
        let (span, name) = (finding.span, word.part(reference.name));
        if word.text.len() != span.len() {
            return finding;
        }
        // The fix changes the name alone, while the finding marks the whole reference.
        Finding {
            span,
            ..Finding { span: name.span, ..finding }.suggesting(path, &name.text, names)
        }
    }
}

fn unresolvable(span: Span, why: &str) -> Finding {
    Finding::new(codes::UNRESOLVABLE_AGENT, span, format!("unresolvable_agent: {why}"))
}

fn known_agents(files: &dyn Files, bases: &[PathBuf], reach: &Reach) -> Vec<Known> {
    let mut namespaces: Vec<_> = reach.namespaces.iter().collect();
    namespaces.sort_by_key(|(namespace, _)| *namespace);
    let local = bases.iter().map(|base| ("@agents/".to_owned(), base));
    let named = namespaces.into_iter().map(|(name, bundle)| (format!("{name}:"), &bundle.root));
    let included = reach.included.iter().map(|bundle| (String::new(), &bundle.root));
    let mut known = BTreeMap::new();
    for (prefix, root) in local.chain(named).chain(included) {
        let folder = root.join("agents");
        for entry in files.list(&folder).unwrap_or_default() {
            let name = entry.name.to_str().and_then(|name| name.strip_suffix(".md"));
            if let Some(name) = name.filter(|_| entry.kind == FileKind::File) {
                let agent =
                    known.entry(folder.join(&entry.name)).or_insert_with_key(|path| Known {
                        reference: format!("{prefix}{name}"),
                        name: name.to_owned(),
                        path: path.clone(),
                        qualified: None,
                    });
                if prefix.ends_with(':') {
                    agent.qualified.get_or_insert(format!("{prefix}{name}"));
                }
            }
        }
    }
    known.into_values().collect()
}
