//! Binds namespaces to editions in tl's order, through transitive sources, aliases and folds.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use smol_str::SmolStr;

use super::aliases::{alias_fix, unused_aliases};
use super::{Bindings, Fetch, Fold, Source, Store};
use crate::model::codes::TOO_LARGE;
use crate::model::{FileKind, Files, Finding, Location, Rule, Severity, normalized, slashed};
use crate::requirements::codes::{EDITION_CONFLICT, INVALID_SOURCE, SOURCE_UNAVAILABLE};
use crate::requirements::config::{CONFIG_FILE, Config, Origin, Pin, SourceEntry};

pub(super) const MAX_LEVELS: usize = 64;

impl Bindings {
    /// Forms the schema of the project at `root`, and binds its sources.
    pub(in crate::requirements) fn of_project(
        files: &dyn Files,
        store: &mut Store,
        root: &Arc<Path>,
    ) -> Self {
        let mut binder = Binder::new(files, store);
        let config = binder.form(root, false);
        binder.bind(&config)
    }

    /// Binds the sources of a configuration that no tree has, such as a committed one.
    pub(in crate::requirements) fn of_config(
        files: &dyn Files,
        store: &mut Store,
        config: &Config,
    ) -> Self {
        Binder::new(files, store).bind(config)
    }
}

pub(super) struct Binder<'a> {
    pub(super) files: &'a dyn Files,
    pub(super) store: &'a mut Store,
    pub(super) bindings: Bindings,
    /// The labels that reached the alias of the direct source being walked.
    labels_met: Vec<SmolStr>,
}

impl<'a> Binder<'a> {
    pub(super) fn new(files: &'a dyn Files, store: &'a mut Store) -> Self {
        Self { files, store, bindings: Bindings::default(), labels_met: Vec::new() }
    }

    fn bind(mut self, config: &Config) -> Bindings {
        self.bindings.is_partial = config.is_damaged("sources");
        // Direct sources are all bound first, and never folded.
        for declaration in &config.sources {
            let mut source = Source::direct(config, declaration);
            source.root = self.load(&source);
            self.bindings.sources.push(source);
        }
        let mut unused = Vec::new();
        for (index, declaration) in config.sources.iter().enumerate() {
            self.descend(index, std::slice::from_ref(declaration));
            unused.extend(unused_aliases(
                config,
                declaration,
                &std::mem::take(&mut self.labels_met),
            ));
        }
        if !self.bindings.is_partial {
            self.bindings.findings.append(&mut unused);
        }
        self.bindings
    }

    /// Binds the sources of a source. `aliases` are the declarations above them, outermost first.
    fn descend(&mut self, index: usize, aliases: &[SourceEntry]) {
        let parent = self.bindings.sources[index].clone();
        let Some(root) = &parent.root else { return };
        let config = self.store.tree(self.files, root).config.clone();
        self.bindings.is_partial |= config.is_damaged("sources");
        let refusals =
            config.refusals().map(|refusal| parent.carry_file(&config.path, refusal.clone()));
        self.bindings.findings.extend(refusals);
        for declaration in &config.sources {
            let inner = aliases[1..]
                .iter()
                .rev()
                .fold(&*declaration.namespace, |name, above| above.renamed(name));
            self.labels_met.push(inner.into());
            let source = Source {
                name: aliases[0].renamed(inner).into(),
                root: None,
                declaration: declaration.clone(),
                declared_in: config.path.clone(),
                via: [&parent.via[..], std::slice::from_ref(&parent.name)].concat(),
                labels: BTreeMap::new(),
                carrier: parent.carrier,
            };
            let bound = self.bind_transitive(source, &parent, aliases, inner);
            let inherited = bound.as_ref().and_then(|name| self.bindings.source(name));
            let inherited = inherited.map(|source| source.labels.clone()).unwrap_or_default();
            let labels = &mut self.bindings.sources[index].labels;
            labels.insert(declaration.namespace.clone(), bound);
            for (label, name) in inherited {
                labels.entry(declaration.renamed(&label).into()).or_insert(name);
            }
        }
    }

    /// Gives the name that the source ends up under.
    fn bind_transitive(
        &mut self,
        mut source: Source,
        parent: &Source,
        aliases: &[SourceEntry],
        label: &str,
    ) -> Option<SmolStr> {
        if source.via.len() >= MAX_LEVELS {
            self.refuse(
                &source,
                TOO_LARGE,
                "",
                format!("sources nest more than {MAX_LEVELS} levels deep"),
            );
        } else if parent.declaration.pin().is_some()
            && matches!(source.declaration.origin, Some(Origin::Path(_)))
        {
            let message =
                format!("`{}` is fetched by url, so it cannot have a `path` source", parent.name);
            self.refuse(&source, INVALID_SOURCE, "path", message);
        } else {
            source.root = self.load(&source);
        }
        let name = source.name.clone();
        let holder = source.root.as_ref().and_then(|root| self.holder_of(root));
        match (holder, self.bindings.source(&name)) {
            (Some(holder), _) if holder == name => {}
            (Some(holder), _) => {
                self.bindings.folds.push(Fold {
                    label: name,
                    into: holder.clone(),
                    via: source.via,
                });
                return Some(holder);
            }
            (None, Some(bound)) => {
                if bound.root.is_some() && source.root.is_some() {
                    let finding =
                        conflict(self.files, bound, &source, &self.bindings.sources, label);
                    self.bindings.findings.push(finding);
                    self.bindings.is_partial = true;
                }
                return None;
            }
            (None, None) => {
                let aliases = [aliases, std::slice::from_ref(&source.declaration)].concat();
                self.bindings.sources.push(source);
                self.descend(self.bindings.sources.len() - 1, &aliases);
            }
        }
        Some(name)
    }

    /// The first name bound to the edition in this folder.
    fn holder_of(&mut self, root: &Path) -> Option<SmolStr> {
        let (files, store) = (self.files, &mut *self.store);
        let mut is_same = |other: &Path| {
            other == root
                || store.tree(files, other).identity() == store.tree(files, root).identity()
        };
        let holder = self
            .bindings
            .sources
            .iter()
            .find(|bound| bound.root.as_deref().is_some_and(&mut is_same));
        holder.map(|holder| holder.name.clone())
    }

    fn load(&mut self, source: &Source) -> Option<Arc<Path>> {
        let root = self.locate(source)?;
        self.form(&root, source.declaration.pin().is_some());
        Some(root)
    }

    /// Finds a source's folder and reads it, or says why not.
    pub(super) fn locate(&mut self, source: &Source) -> Option<Arc<Path>> {
        let declaration = &source.declaration;
        let (base, key) = match &declaration.origin {
            Some(Origin::Path(path)) => {
                (Some(source.declared_in.with_file_name("").join(&**path)), "path")
            }
            Some(Origin::Git(pin)) => (self.fetched(source, pin), "url"),
            None => (None, ""),
        };
        let Some(written) = base else {
            self.bindings.is_partial = true;
            return None;
        };
        let base = self.files.resolve(&written);
        self.consult_links(&normalized(&written), &base);
        let root: Arc<Path> =
            self.files.resolve(&base.join(declaration.subdir.as_deref().unwrap_or("."))).into();
        self.bindings.consulted.push(root.clone());
        let (rule, key, why) = if !root.starts_with(&base) {
            (INVALID_SOURCE, "subdir", "leads out of its source")
        } else if self.files.is_file(&root.join(CONFIG_FILE)) {
            let tree = self.store.tree(self.files, &root);
            // A stranger's repository must not have this machine's files read and shown.
            let link = declaration.pin().and_then(|_| tree.link_out_of(&base));
            let Some(link) = link else { return Some(root) };
            let why = format!("has a link that leads out of it, {}", slashed(link, &base));
            self.refuse(source, INVALID_SOURCE, key, format!("{} {why}", declaration.location()));
            return None;
        } else if self.files.kind(&root.join(CONFIG_FILE)) == Some(FileKind::Unknown) {
            (SOURCE_UNAVAILABLE, key, "cannot be read")
        } else if !self.files.is_folder(&base) {
            (SOURCE_UNAVAILABLE, key, "does not exist")
        } else {
            let key = if declaration.subdir.is_some() { "subdir" } else { key };
            (SOURCE_UNAVAILABLE, key, "has no throughline.toml")
        };
        self.refuse(source, rule, key, format!("{} {why}", declaration.location()));
        None
    }

    /// A link on the way to a source may come to point at another edition.
    fn consult_links(&mut self, written: &Path, real: &Path) {
        let unshared = written.ancestors().take_while(|above| !real.starts_with(above));
        let links = unshared.filter(|above| self.files.link_target(above).is_some());
        self.bindings.consulted.extend(links.map(Arc::from));
    }

    fn fetched(&mut self, source: &Source, pin: &Pin) -> Option<PathBuf> {
        self.bindings.pins.push((pin.clone(), source.declared_in.clone()));
        let (severity, message, folder) = match self.store.fetches.get(pin).cloned() {
            Some(Fetch::Ready { folder, doubt: None }) => return Some(folder),
            Some(Fetch::Ready { folder, doubt: Some(why) }) => (
                Severity::Warning,
                format!("the cached edition is used, and may be out of date: {why}"),
                Some(folder),
            ),
            Some(Fetch::Failed(why)) => (Severity::Error, why, None),
            Some(Fetch::Waiting(why)) => {
                (Severity::Information, format!("{why}; its citations are not checked yet"), None)
            }
            None => (
                Severity::Information,
                format!("fetching {pin}; its citations are not checked yet"),
                None,
            ),
        };
        self.bindings.is_loading |= severity == Severity::Information;
        self.bindings.findings.push(
            on_declaration(source, SOURCE_UNAVAILABLE, "url", message).with_severity(severity),
        );
        folder
    }

    fn refuse(&mut self, source: &Source, rule: &'static Rule, key: &str, message: String) {
        self.bindings.is_partial = true;
        self.bindings.findings.push(on_declaration(source, rule, key, message));
    }
}

fn on_declaration(source: &Source, rule: &'static Rule, key: &str, message: String) -> Finding {
    let span = source.declaration.span_of(key);
    if source.via.is_empty() {
        return Finding::new(rule, span, format!("source `{}`: {message}", source.name))
            .about(source.name.clone());
    }
    Finding::new(
        rule,
        source.carrier,
        format!("source `{}`, {}: {message}", source.name, source.route()),
    )
    .about(source.name.clone())
    .with_related(Location::new(&*source.declared_in, span), "declared here")
}

/// `label` is the name that reaches the alias of the project's own declaration.
fn conflict(
    files: &dyn Files,
    bound: &Source,
    late: &Source,
    sources: &[Source],
    label: &str,
) -> Finding {
    let message = format!(
        "this is {}, but the name is bound to another edition, {} ({}); alias one of them, or \
         align their refs",
        late.declaration.location(),
        bound.declaration.location(),
        bound.route(),
    );
    let other = Location::new(&*bound.declared_in, bound.declaration.span_of("namespace"));
    let mut finding = on_declaration(late, EDITION_CONFLICT, "", message)
        .with_related(other, "the other edition");
    let carrier = sources.iter().find(|source| late.via.first() == Some(&source.name));
    finding.fixes.extend(carrier.and_then(|carrier| alias_fix(files, carrier, label)));
    finding
}
