//! Finds the file that a reference means, and the agent that fills a role.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use super::bundles::{VisibleBundles, is_bundle_file};
use super::codes;
use super::composition::{Agent, Behavior, Primitive};
use super::config::Config;
use super::forms::Header;
use super::names::{Reference, SpannedText, name_key, needs_no_quotes};
use super::profile::AgentProfile;
use crate::model::{FileKind, Files, Finding, Fix, Location, normalized, slashed};
use crate::text::{Span, did_you_mean, listed, nearest};

/// What a reference may leave out of a file's name. An agent's file has the first.
const ENDINGS: [&str; 4] = [".md", ".yaml", ".yml", ""];

/// An agent that a composition could refer to.
#[derive(Debug)]
pub(crate) struct KnownAgent {
    pub(crate) reference: String,
    /// The reference by its namespace, if its bundle has one.
    pub(crate) qualified: Option<String>,
    pub(crate) name: String,
    pub(crate) path: PathBuf,
}

/// Finds agents for the compositions that share a bundle and the folders above them.
pub(super) struct Resolver<'a> {
    files: &'a dyn Files,
    pub(super) config: Arc<Config>,
    pub(super) visible: VisibleBundles,
    /// Where `@agents/x` is looked for, in order.
    bases: Vec<PathBuf>,
    /// Sorted by path.
    pub(super) known_agents: Arc<[KnownAgent]>,
    profiles: FxHashMap<PathBuf, Arc<AgentProfile>>,
}

#[derive(Default)]
pub(super) struct Resolution {
    pub(super) profile: Option<Arc<AgentProfile>>,
    pub(super) finding: Option<Finding>,
}

/// The composition-level behaviours that are in effect, by topic.
type SharedBehaviors<'a> = FxHashMap<&'a str, &'a Behavior>;

impl<'a> Resolver<'a> {
    pub(super) fn new(
        files: &'a dyn Files,
        config: Arc<Config>,
        visible: VisibleBundles,
        above: &[PathBuf],
    ) -> Self {
        let own = visible.own.iter().flat_map(|own| [own.root.clone(), own.folder.clone()]);
        let bases = Vec::from_iter(own.chain(above.iter().cloned()).collect::<IndexSet<_>>());
        let known_agents = known_agents(files, &bases, &visible).into();
        Self { files, config, visible, bases, known_agents, profiles: FxHashMap::default() }
    }

    pub(super) fn resolve(
        &mut self,
        path: &Path,
        agent: &Agent,
        shared: &SharedBehaviors,
    ) -> Resolution {
        match (&agent.reference, &agent.role) {
            (Some(reference), _) if reference.key() == "self" => Resolution::default(),
            (Some(reference), _) => self.by_reference(path, agent, reference, shared),
            (None, Some(role)) if agent.needs.is_empty() => self.by_role(path, agent, role, shared),
            (None, Some(role)) => self.by_needs(agent, role, shared),
            (None, None) => Resolution::default(),
        }
    }

    /// The agent that is named after a role, or else one that has the role among its capabilities.
    fn by_role(
        &mut self,
        path: &Path,
        agent: &Agent,
        role: &SpannedText,
        shared: &SharedBehaviors,
    ) -> Resolution {
        let named = self.by_reference(path, agent, role, shared);
        if named.profile.is_some() {
            return named;
        }
        let capable =
            self.by_needs(&Agent { needs: vec![role.clone()], ..Agent::default() }, role, shared);
        if capable.profile.is_some() { capable } else { named }
    }

    fn by_reference(
        &mut self,
        path: &Path,
        agent: &Agent,
        written: &SpannedText,
        shared: &SharedBehaviors,
    ) -> Resolution {
        let reference = Reference::parse(&written.text);
        let Some(file) = self.file(Primitive::Agent, reference) else {
            return Resolution {
                profile: None,
                finding: Some(self.not_found(Primitive::Agent, path, written)),
            };
        };
        let profile = self.profile(&file);
        let finding = profile.why_unsuitable(agent, shared, &self.config).map(|reason| {
            unresolvable(written.span, &format!("`{written}` {reason}"))
                .with_related(Location::new(file, Span::default()), "the agent's file")
        });
        Resolution { profile: Some(profile), finding }
    }

    fn by_needs(
        &mut self,
        agent: &Agent,
        role: &SpannedText,
        shared: &SharedBehaviors,
    ) -> Resolution {
        let mut nearest_miss = None;
        for known in self.known_agents.clone().iter() {
            let profile = self.profile(&known.path);
            let Some(capabilities) = &profile.capabilities else { continue };
            let Some(reason) = profile.why_unsuitable(agent, shared, &self.config) else {
                return Resolution { profile: Some(profile), finding: None };
            };
            if agent.needs.iter().all(|need| capabilities.contains(&need.key())) {
                nearest_miss.get_or_insert(format!("`{}` {reason}", known.reference));
            }
        }
        let why = nearest_miss
            .unwrap_or_else(|| format!("none declares the capabilities {}", listed(&agent.needs)));
        let finding =
            unresolvable(role.span, &format!("no agent can fill the role `{role}`: {why}"));
        Resolution { profile: None, finding: Some(finding) }
    }

    pub(super) fn profile(&mut self, path: &Path) -> Arc<AgentProfile> {
        let read = || Arc::new(AgentProfile::read(self.files, path));
        self.profiles.entry(path.to_owned()).or_insert_with(read).clone()
    }

    /// The bundle and agent files that were needed but are too large.
    pub(super) fn refusals(&self) -> impl Iterator<Item = (&PathBuf, &Finding)> {
        let bundles = self.visible.own.iter().chain(&self.visible.included);
        let bundles = bundles.map(|bundle| (&bundle.file, &bundle.refusal));
        let agents = self.profiles.iter().map(|(path, profile)| (path, &profile.refusal));
        bundles.chain(agents).filter_map(|(path, refusal)| Some((path, refusal.as_ref()?)))
    }

    /// The folders in which to look for a reference. `None` if its namespace is unknown.
    fn roots(&self, reference: Reference) -> Option<Vec<&Path>> {
        if let Some(namespace) = reference.namespace {
            return Some(vec![&self.visible.namespaces.get(&name_key(namespace))?.root]);
        }
        let mut roots: Vec<&Path> = self.bases.iter().map(AsRef::as_ref).collect();
        if reference.is_bare() {
            roots.extend(self.visible.included.iter().rev().map(|bundle| bundle.root.as_path()));
        }
        Some(roots)
    }

    pub(super) fn file(&self, primitive: Primitive, reference: Reference) -> Option<PathBuf> {
        let folder = primitive.folder();
        let mut stems = vec![format!("{folder}/{}", reference.inner_path(primitive))];
        if reference.is_bare() {
            stems.insert(0, format!("{folder}/{}", name_key(reference.name)));
        } else if reference.path != reference.name {
            stems.push(reference.path.to_owned());
        }
        let endings = if primitive == Primitive::Agent { &ENDINGS[..1] } else { &ENDINGS };
        let spellings = |stem| endings.iter().map(move |ending| format!("{stem}{ending}"));
        self.first_file(reference, &stems.iter().flat_map(spellings).collect::<Vec<_>>())
    }

    pub(super) fn header(&self, path: &Path) -> Header {
        Header::read(self.files, path)
    }

    /// The file that a behaviour such as `behaviors/x` names, if there is one.
    pub(super) fn behavior_file(&self, text: &str) -> Option<PathBuf> {
        let reference = Reference::parse(text);
        if reference.is_bare() || text.contains(char::is_whitespace) {
            return None;
        }
        let names = ENDINGS.map(|ending| format!("{}{ending}", reference.path));
        self.first_file(reference, &names)
    }

    fn first_file(&self, reference: Reference, names: &[String]) -> Option<PathBuf> {
        let roots = self.roots(reference)?.into_iter();
        let mut paths =
            roots.flat_map(|root| names.iter().map(|name| normalized(&root.join(name))));
        paths.find(|path| self.files.is_file(path))
    }

    /// The finding for a reference that leads to no file.
    pub(super) fn not_found(
        &self,
        primitive: Primitive,
        path: &Path,
        written: &SpannedText,
    ) -> Finding {
        let reference = Reference::parse(&written.text);
        let Some(roots) = self.roots(reference) else {
            let namespace = written.part(reference.namespace.unwrap_or_default());
            let meant = nearest(&namespace.text, self.visible.namespaces.keys());
            let why = format!("the bundle `{namespace}` is not on disk or in `idd.bundles`");
            return unverified(written, &(why + &did_you_mean(meant)));
        };
        let is_bare = reference.is_bare();
        let name =
            if is_bare { name_key(reference.name) } else { reference.inner_path(primitive).into() };
        let top = self.bases.last().map_or(path, AsRef::as_ref);
        let under = listed(roots.iter().map(|root| slashed(root, top)));
        let why = format!("there is no `{}/{name}.md` under {under}", primitive.folder());
        let mut finding = match primitive {
            Primitive::Agent if is_bare && self.visible.has_missing_include => {
                unverified(written, "it may live in an included bundle that is not on disk")
            }
            Primitive::Agent => unresolvable(written.span, &why),
            // A plain word is as likely to be a value of the wrong type.
            _ if is_bare => {
                let message = format!("this must be a mapping or a reference, and {why}");
                return written.finding(codes::INVALID_FIELD, message);
            }
            Primitive::Intent => return written.finding(codes::MISSING_INTENT, why),
            Primitive::Trigger => return written.finding(codes::MISSING_TRIGGER, why),
        };
        let has_escapes = written.text.len() != written.span.len();
        if has_escapes {
            return finding;
        }
        let is_visible = |agent: &&KnownAgent| {
            roots.iter().any(|root| agent.path.starts_with(root.join("agents")))
        };
        let names = self.known_agents.iter().filter(is_visible).map(|agent| &agent.name);
        let name = written.part(reference.name);
        if let Some(meant) = nearest(&name.text, names.filter(|name| needs_no_quotes(name))) {
            finding.message += &did_you_mean(Some(meant));
            // Only a guess: the name may be right, and its file not written yet.
            finding.fixes.push(Fix::change_to(path, name.span, meant));
        }
        finding
    }
}

pub(super) fn unverified(written: &SpannedText, why: &str) -> Finding {
    written.finding(codes::AGENT_UNVERIFIED, format!("`{written}` was not checked: {why}"))
}

fn unresolvable(span: Span, why: &str) -> Finding {
    Finding::new(codes::UNRESOLVABLE_AGENT, span, format!("unresolvable_agent: {why}"))
}

fn known_agents(files: &dyn Files, bases: &[PathBuf], visible: &VisibleBundles) -> Vec<KnownAgent> {
    let mut namespaces: Vec<_> = visible.namespaces.iter().collect();
    // A behaviour has a name too, but agents go by that of its bundle.
    namespaces.sort_by_key(|(namespace, bundle)| (!is_bundle_file(&bundle.file), *namespace));
    let local = bases.iter().map(|base| ("@agents/".to_owned(), base));
    let named = namespaces.into_iter().map(|(name, bundle)| (format!("{name}:"), &bundle.root));
    let included = visible.included.iter().map(|bundle| (String::new(), &bundle.root));
    let mut known = BTreeMap::new();
    for (prefix, root) in local.chain(named).chain(included) {
        let folder = root.join("agents");
        // These are only suggestions, so a folder that cannot be listed just gives none.
        for entry in files.list(&folder).into_iter().flat_map(|listing| listing.0) {
            let name = entry.name.to_str().and_then(|name| name.strip_suffix(".md"));
            if let Some(name) = name.filter(|_| entry.kind == FileKind::File) {
                let agent =
                    known.entry(folder.join(&entry.name)).or_insert_with_key(|path| KnownAgent {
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
