//! The sources whose pins have moved, each with its earlier edition.
//!
//! A UID may mean something else in each edition, and tl passes an unstamped link either way.

mod pairing;

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use self::pairing::{Named, has_moved, predecessors};
use super::binding::{Bindings, Source, Store};
use super::codes::CITATION_CHANGED;
use super::config::{Config, ConfigFile, SourceEntry};
use super::fingerprint::Fingerprint;
use super::graph::{Graph, LOCAL, Member};
use super::item::Item;
use super::successors::{Successor, Successors};
use super::uid::without_namespace;
use crate::model::{Files, Finding};
use crate::syntax::Node;
use crate::text::{Span, Text, shortened};

/// How much of an item's text a finding quotes.
const LONGEST_QUOTE: usize = 240;

#[derive(Default)]
pub(crate) struct MovedSources {
    /// Those of the earlier configuration. The editions that they name are fetched too.
    pub(super) bindings: Bindings,
    /// By the namespace that each has now.
    by_name: BTreeMap<SmolStr, EarlierEdition>,
    /// Says that a source came while another went, which may be one that moved and was renamed.
    doubt: Option<String>,
}

pub(crate) struct EarlierEdition {
    pub(crate) source: Source,
    /// By UID. It is empty if the edition cannot be had.
    items: FxHashMap<SmolStr, (Arc<Item>, Fingerprint)>,
    successors: OnceLock<Successors>,
}

/// What a citation records of the wording that was read.
#[derive(Clone, Copy)]
pub(crate) enum Stamp<'a> {
    /// That of a link.
    Whole(&'a Node),
    /// The first digits, as code has them.
    Digits(&'a str),
}

impl Stamp<'_> {
    pub(crate) fn confirms(self, graph: &Graph, target: &Member) -> bool {
        match self {
            Self::Whole(stamp) => graph.fingerprint(target).matches(stamp),
            Self::Digits(digits) => graph.fingerprint(target).starts_with(digits),
        }
    }
}

impl Config {
    /// The same configuration with another text, such as its committed one.
    pub(crate) fn with_text(&self, text: &Text) -> Self {
        Self::unformed(ConfigFile::parse(&self.path, &Ok(text.clone())), self.behaviour)
    }

    /// Each source that continues one of an earlier configuration, after that one.
    pub(crate) fn sources_since<'a>(
        &'a self,
        earlier: &'a Self,
    ) -> impl Iterator<Item = (&'a SourceEntry, &'a SourceEntry)> {
        let [old, new] = [earlier, self].map(|config| {
            config.sources.iter().map(|one| (&*one.namespace, one)).collect::<Vec<_>>()
        });
        let pairs = predecessors(&old, &new).into_iter().zip(&self.sources);
        pairs.filter_map(|(old, new)| Some((&earlier.sources[old?], new)))
    }
}

impl Bindings {
    /// Each source that continues an earlier one, after that one.
    fn sources_since<'a>(
        &'a self,
        earlier: &'a Self,
    ) -> impl Iterator<Item = (&'a Source, &'a Source)> {
        let [old, new] = [earlier, self].map(|bindings| {
            let named = |one: &'a Source| -> Named<'a> { (&one.name, &one.declaration) };
            bindings.sources.iter().map(named).collect::<Vec<_>>()
        });
        let pairs = predecessors(&old, &new).into_iter().zip(&self.sources);
        pairs.filter_map(|(old, new)| Some((&earlier.sources[old?], new)))
    }
}

impl MovedSources {
    /// Compares a graph's pins with those in an earlier text of its configuration.
    pub(super) fn since(
        files: &dyn Files,
        store: &mut Store,
        graph: &Graph,
        earlier: Option<&Text>,
    ) -> Self {
        let Some(config) = earlier.map(|text| graph.config.with_text(text)) else {
            return Self::default();
        };
        let doubt = replacement_note(&config, &graph.config);
        if !graph.config.sources_since(&config).any(|(old, new)| has_moved(old, new)) {
            return Self { doubt, ..Self::default() };
        }
        let bindings = Bindings::of_config(files, store, &config);
        let mut by_name = BTreeMap::new();
        for (old, new) in graph.bindings.sources_since(&bindings) {
            if has_moved(&old.declaration, &new.declaration) {
                let tree = old.root.as_ref().and_then(|root| store.trees.get(root));
                let items = tree.into_iter().flat_map(|tree| {
                    tree.items().map(|item| (item, Fingerprint::of(item, &tree.config)))
                });
                by_name.insert(new.name.clone(), EarlierEdition::new(old, items));
            }
        }
        Self { bindings, by_name, doubt }
    }

    /// Compares two revisions of a project. A path source counts, since its files may differ.
    pub(crate) fn between(old: &Graph, new: &Graph) -> Self {
        let mut by_name = BTreeMap::new();
        for (then, now) in new.bindings.sources_since(&old.bindings) {
            if then.declaration.pin().is_none() || has_moved(&then.declaration, &now.declaration) {
                let scope = old.scope_named(&then.name);
                let members = old.items().filter(|member| Some(member.scope) == scope);
                let items = members.map(|member| (&member.item, old.fingerprint(member)));
                by_name.insert(now.name.clone(), EarlierEdition::new(then, items));
            }
        }
        Self { by_name, ..Self::default() }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.by_name.is_empty()
    }

    pub(crate) fn edition(&self, namespace: &str) -> Option<&EarlierEdition> {
        self.by_name.get(namespace)
    }

    /// One for each earlier edition that is not at hand.
    pub(crate) fn notes(&self) -> impl Iterator<Item = String> {
        let absent = self.by_name.iter().filter(|(_, edition)| edition.source.root.is_none());
        let absent = absent.map(|(name, edition)| {
            let from = edition.source.declaration.location();
            format!("citations of `{name}` were not compared with {from}, which cannot be had here")
        });
        absent.chain(self.doubt.clone())
    }

    /// What an `ns:UID` named before its source moved.
    pub(crate) fn earlier(&self, reference: &str) -> Option<&Item> {
        self.earlier_entry(reference).map(|(item, _)| &**item)
    }

    fn earlier_entry(&self, reference: &str) -> Option<&(Arc<Item>, Fingerprint)> {
        let (namespace, uid) = reference.split_once(':')?;
        self.edition(namespace)?.items.get(uid)
    }

    /// What a citation meant before, if it means something else now and no stamp confirms that.
    pub(crate) fn changed(
        &self,
        graph: &Graph,
        reference: &str,
        stamp: Option<Stamp<'_>>,
    ) -> Option<&Item> {
        let (old, fingerprint) = self.earlier_entry(reference)?;
        let has_changed = match graph.find(LOCAL, reference) {
            Some(now) if stamp.is_some_and(|stamp| stamp.confirms(graph, now)) => false,
            Some(now) if graph.is_dead(now) && now.item.status != old.status => true,
            Some(now) => graph.fingerprint(now) != *fingerprint,
            None => graph.is_missing(LOCAL, reference),
        };
        has_changed.then_some(old)
    }

    /// The finding on a link, a mention or a citation in code whose meaning has changed.
    pub(super) fn judge(
        &self,
        graph: &Graph,
        reference: &str,
        span: Span,
        stamp: Option<Stamp<'_>>,
    ) -> Option<Finding> {
        let old = self.changed(graph, reference, stamp)?;
        let quoted = |item: &Item| {
            let text = shortened(&item.prose("text"), LONGEST_QUOTE);
            if item.caption() == text {
                format!("“{text}”")
            } else {
                format!("{}: “{text}”", item.caption())
            }
        };
        let now =
            graph.find(LOCAL, reference).map_or("nothing".to_owned(), |new| quoted(&new.item));
        let message = format!(
            "the new pin changes what `{reference}` means.\nIt was {}\nIt is now {now}",
            quoted(old)
        );
        let finding = Finding::new(CITATION_CHANGED, span, message).about(reference);
        Some(finding.with_related(old.location_of("text"), "at the earlier pin"))
    }

    /// The items that are likeliest to say now what an `ns:UID` said before, the best first.
    pub(crate) fn successors<'a>(
        &self,
        graph: &'a Graph,
        reference: &str,
    ) -> Vec<(&'a Member, &Successor)> {
        let namespace = reference.split(':').next().unwrap_or_default();
        let (Some(edition), Some(scope)) = (self.edition(namespace), graph.scope_named(namespace))
        else {
            return Vec::new();
        };
        let successors = edition.successors.get_or_init(|| {
            let live = graph.items().filter(|one| one.scope == scope && !graph.is_dead(one));
            Successors::between(edition.items().collect(), live.map(|one| &*one.item).collect())
        });
        let ranked = successors.of(without_namespace(reference)).iter();
        ranked.filter_map(|one| Some((graph.find(scope, &one.uid)?, one))).collect()
    }
}

fn replacement_note(old: &Config, new: &Config) -> Option<String> {
    let (continued, continuing): (Vec<_>, Vec<_>) = new.sources_since(old).unzip();
    let unpaired = |config: &Config, paired: &[&SourceEntry]| {
        let mut pinned = config.sources.iter().filter(|source| source.pin().is_some());
        let found = pinned.find(|source| paired.iter().all(|it| it.namespace != source.namespace));
        found.map(|source| source.namespace.clone())
    };
    let (went, came) = (unpaired(old, &continued)?, unpaired(new, &continuing)?);
    Some(format!(
        "`{came}` is taken for a new source; if it is `{went}` under another name and url, its \
         citations were not compared with the earlier pin"
    ))
}

impl EarlierEdition {
    fn new<'a>(source: &Source, items: impl Iterator<Item = (&'a Arc<Item>, Fingerprint)>) -> Self {
        let entry = |(item, print): (&Arc<Item>, _)| (item.uid.clone(), (item.clone(), print));
        Self {
            source: source.clone(),
            items: items.map(entry).collect(),
            successors: OnceLock::new(),
        }
    }

    pub(crate) fn items(&self) -> impl Iterator<Item = &Item> {
        self.items.values().map(|(item, _)| &**item)
    }
}
