//! Moves a source to another edition, and retargets the links whose items changed.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use serde::Serialize;

use super::config_edit::{NewSource, declaration, find_url_source, set_value};
use super::impact::{Candidate, Impact, MOST_CANDIDATES, Move, Wording, namespace_of, own_links};
use super::retarget::{Decision, Retargeted, edits_of_item};
use super::trial::Trial;
use crate::app::error::{Error, Result};
use crate::app::fetch::Progress;
use crate::app::open::{include_repository, the_project};
use crate::app::refusal::{self, Refusal};
use crate::app::views;
use crate::model::slashed;
use crate::requirements::config::SourceEntry;
use crate::requirements::graph::{Edge, Graph, LOCAL, Member};
use crate::requirements::item::Item;
use crate::requirements::search::{Fit, Search};
use crate::requirements::{Baseline, History, Project, Stamp};
use crate::text::Text;
use crate::world::World;

pub(super) const NOT_ALL_READ: &str = "Not every citation could be read. Nothing was written.";

/// Comparing two editions takes a moment if they have more items than this.
const MANY_ITEMS: usize = 2000;

/// Where a source is to move. What is not given stays as it is.
pub(crate) struct Destination<'a> {
    pub(crate) namespace: &'a str,
    pub(crate) url: Option<&'a str>,
    pub(crate) revision: Option<&'a str>,
    /// The ref to compare with, in place of the committed one.
    pub(crate) from: Option<&'a str>,
}

/// A move that has been tried in memory, and may now be written.
#[derive(Serialize)]
pub(crate) struct SourceUpdate<'a> {
    /// The two editions, in words.
    pub(crate) from: String,
    pub(crate) to: String,
    pub(crate) citations: Vec<Impact>,
    pub(crate) notes: Vec<String>,
    /// The ref of the earlier edition.
    #[serde(skip)]
    pub(crate) earlier_ref: String,
    refusals: Vec<Refusal>,
    #[serde(skip)]
    pub(super) namespace: &'a str,
    /// The links into the source that have no stamp of the new edition, by target and then by item.
    #[serde(skip)]
    pub(crate) links: Vec<CitingLink<'a>>,
    #[serde(skip)]
    pub(super) context: Move<'a>,
    #[serde(skip)]
    trial: Trial,
    /// They are read with the trial, since a person may edit a file while choosing successors.
    #[serde(skip)]
    texts: BTreeMap<&'a Path, Text>,
}

pub(crate) struct CitingLink<'a> {
    pub(super) edge: Edge<'a>,
    /// Its target means something else in the new edition.
    pub(crate) has_changed: bool,
    pub(crate) decision: Option<Decision>,
}

/// What writing a move did, or would do.
#[derive(Default, Serialize)]
pub(crate) struct Outcome {
    pub(crate) retargeted: Vec<Retargeted>,
    /// How many links still mean something else.
    pub(crate) remaining: usize,
    /// The files that had to be left as they are, and why.
    pub(crate) skipped: Vec<String>,
}

impl<'a> SourceUpdate<'a> {
    /// Moves the source in the world alone. `path` picks the project, whose history must be read.
    pub(crate) fn try_out(
        world: &'a mut World,
        path: &Path,
        destination: &Destination<'a>,
        progress: Progress<'_>,
    ) -> Result<Self> {
        let Destination { namespace, url, revision, from } = *destination;
        let project = the_project(world, path)?;
        let (root, text) = (project.root.clone(), world.text(&project.graph.config.path));
        let (source, _) = find_url_source(world, &project.graph, namespace)?;
        let values = [("url", url), ("ref", revision)].into_iter();
        let edits = values.filter_map(|(key, value)| Some(set_value(&text, source, key, value?)));
        let edits = edits.collect();
        // The earlier edition is bound as a committed one is, whichever it is.
        let earlier = earlier_source(project, source, from);
        let (earlier_ref, earlier) =
            (earlier.revision.clone().unwrap_or_default(), Text::new(&declaration(&earlier)));
        let earlier_location =
            project.graph.config.with_text(&earlier).sources.first().map(SourceEntry::location);
        world.set_history(&root, History::Read(Arc::new(Baseline::new(Vec::new(), Some(earlier)))));
        let trial = Trial::begin(world, &root, text, edits, progress)?;
        include_repository(world, &root);

        let world = &*world;
        let project = the_project(world, &root)?;
        let (graph, context) = (&project.graph, Move { world, project, moved: &project.moved });
        let from_location = earlier_location.unwrap_or_default();
        if from.is_some()
            && project.moved.edition(namespace).is_some_and(|it| it.source.root.is_none())
        {
            return Err(Error::Usage(format!(
                "{from_location} cannot be had; nothing was written"
            )));
        }
        let comes_with_source = |label: &str| {
            let source = graph.bindings.source(label);
            source.is_some_and(|source| source.via.first().unwrap_or(&source.name) == namespace)
        };
        let is_large = graph.members().filter(|member| member.scope != LOCAL).count() > MANY_ITEMS;
        let _shown = is_large.then(|| progress(format!("Comparing the editions of `{namespace}`")));
        let links = unconfirmed_links(context, comes_with_source);
        let paths = links.iter().map(|link| &*link.edge.from.item.path);
        Ok(Self {
            from: from_location,
            earlier_ref,
            to: find_url_source(world, graph, namespace)?.0.location(),
            citations: context.impacts(comes_with_source),
            notes: project.moved.notes().collect(),
            refusals: refusal::of_graph(world, graph),
            texts: paths.map(|path| (path, world.text(path))).collect(),
            namespace,
            links,
            context,
            trial,
        })
    }

    pub(super) fn graph(&self) -> &'a Graph {
        &self.context.project.graph
    }

    /// Fails if the move must not be written.
    pub(crate) fn check(&self) -> Result<()> {
        if !self.refusals.is_empty() {
            return Err(Error::refused(&self.refusals, Some(NOT_ALL_READ)));
        }
        self.trial.check()
    }

    pub(crate) fn impact_on(&self, link: &CitingLink<'_>) -> Option<&Impact> {
        let found = self.citations.binary_search_by(|one| one.target.as_str().cmp(link.target()));
        self.citations.get(found.ok()?)
    }

    /// The live item that a UID or a clause number names, in the source that a link leads into.
    pub(crate) fn look_up(&self, link: &CitingLink<'_>, typed: &str) -> Result<Candidate> {
        let (graph, reference) = (self.graph(), link.qualify(typed));
        // This finds a UID in any case, and a clause number without its letter.
        let exact = Search::new(graph, LOCAL, &reference)
            .best(2, |fit, _| (fit == Fit::Exact).then_some(()));
        let member = match exact[..] {
            [((), only)] => only,
            _ => views::resolve(self.context.world, graph, &reference)?,
        };
        link.candidate(graph, member).map_err(Error::Usage)
    }

    /// The live items of that source that fit some words best.
    pub(crate) fn search(&self, link: &CitingLink<'_>, words: &str) -> Vec<Candidate> {
        let graph = self.graph();
        let query = format!("{}:{words}", link.namespace());
        let found = Search::new(graph, LOCAL, &query).best(2 * MOST_CANDIDATES, |fit, member| {
            link.objection(graph, member).is_none().then_some((fit, &member.item.uid))
        });
        found.into_iter().map(|(_, member)| Candidate::of(graph, member)).collect()
    }

    /// Writes the new pin, and the links that have a decision. Each of those is stamped.
    ///
    /// A file that cannot be edited is passed over, so that the other decisions are not lost.
    pub(crate) fn write(self, is_dry_run: bool) -> Result<Outcome> {
        self.check()?;
        let (graph, Move { world, project, .. }) = (self.graph(), self.context);
        let mut changes = self.trial.into_changes()?;
        let mut outcome = Outcome::default();
        let mut by_file = BTreeMap::<&Path, Vec<_>>::new();
        for link in &self.links {
            outcome.remaining += usize::from(link.has_changed);
            by_file.entry(&link.edge.from.item.path).or_default().push(link);
        }
        by_file.retain(|_, links| links.iter().any(|link| link.decision.is_some()));
        for (path, links) in by_file {
            let (read, name) = (&self.texts[path], slashed(path, &project.root));
            if world.text(path) != *read {
                outcome.skipped.push(format!("{name} was changed meanwhile"));
            } else if let Some(edits) = edits_of_item(graph, read, &links) {
                changes.edit(path, read, edits)?;
                let decided = links.iter().filter(|link| link.decision.is_some());
                outcome.remaining -= decided.filter(|link| link.has_changed).count();
                outcome.retargeted.extend(links.into_iter().filter_map(Retargeted::of));
            } else {
                let why = "its links cannot be rewritten without changing something else";
                outcome.skipped.push(format!("{name} must be edited by hand: {why}"));
            }
        }
        if !is_dry_run {
            changes.write()?;
        }
        Ok(outcome)
    }
}

/// The edition that a move is compared with: the given ref, else the committed pin, else the file's.
fn earlier_source(project: &Project, source: &SourceEntry, from: Option<&str>) -> NewSource {
    let config = &project.graph.config;
    let committed = project.baseline().and_then(|it| Some(config.with_text(it.config.as_ref()?)));
    let mut pairs = committed.iter().flat_map(|committed| config.sources_since(committed));
    let continued =
        pairs.find(|(old, new)| new.namespace == source.namespace && old.pin().is_some());
    let earlier = continued.map_or(source, |(old, _)| old);
    NewSource {
        namespace: source.namespace.to_string(),
        url: earlier.pin().map(|pin| pin.url.to_string()),
        revision: from.or(earlier.pin().map(|pin| &*pin.revision)).map(str::to_owned),
        path: None,
        subdir: earlier.subdir.as_deref().map(str::to_owned),
    }
}

fn unconfirmed_links(context: Move<'_>, is_wanted: impl Fn(&str) -> bool) -> Vec<CitingLink<'_>> {
    let graph = &context.project.graph;
    let mut links = Vec::new();
    for edge in own_links(graph) {
        let (target, stamp) = (&edge.link.target, edge.link.stamp.as_ref().map(Stamp::Whole));
        let now = graph.find(LOCAL, target);
        let is_confirmed = now.zip(stamp).is_some_and(|(now, stamp)| stamp.confirms(graph, now));
        if namespace_of(target).is_some_and(&is_wanted) && !is_confirmed {
            let has_changed = context.has_changed(target, stamp);
            links.push(CitingLink { edge, has_changed, decision: None });
        }
    }
    links.sort_by_key(|link| (&link.edge.link.target, &link.edge.from.item.uid, link.edge.index));
    links
}

impl<'a> CitingLink<'a> {
    pub(crate) fn target(&self) -> &'a str {
        &self.edge.link.target
    }

    pub(crate) fn kind(&self) -> &'a str {
        &self.edge.link.kind
    }

    /// The UID of the item that holds it.
    pub(crate) fn holder(&self) -> &'a str {
        &self.edge.from.item.uid
    }

    pub(crate) fn holders_wording(&self) -> Wording {
        Wording::of(&self.edge.from.item)
    }

    pub(super) fn candidate(&self, graph: &Graph, member: &Member) -> Result<Candidate, String> {
        self.objection(graph, member).map_or_else(|| Ok(Candidate::of(graph, member)), Err)
    }

    /// Why the link may not lead to an item.
    fn objection(&self, graph: &Graph, member: &Member) -> Option<String> {
        let (Item { status, kind, .. }, link_type) = (&*member.item, self.kind());
        if graph.is_dead(member) {
            return Some(format!("`{}` is `{status}`", graph.label(member)));
        }
        let is_allowed = graph.config.allows_link(link_type, None, Some(kind));
        let label = || graph.label(member);
        (!is_allowed).then(|| {
            format!("`{}` has the type `{kind}`, to which no `{link_type}` link may lead", label())
        })
    }

    pub(super) fn namespace(&self) -> &'a str {
        namespace_of(self.target()).unwrap_or_default()
    }

    /// Puts the link's namespace before a UID or a clause number that has none.
    pub(super) fn qualify(&self, name: &str) -> String {
        if name.contains(':') { name.to_owned() } else { format!("{}:{name}", self.namespace()) }
    }
}
