//! Decides links by a publisher's mapping from the items of one edition to those of the next.

use std::collections::BTreeMap;
use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};

use super::retarget::Decision;
use super::update::{CitingLink, SourceUpdate};
use crate::app::error::{Error, Result};
use crate::model::Files;
use crate::requirements::graph::{Graph, LOCAL, Member};
use crate::text::listed;

/// From an old UID or clause number to the new ones.
pub(crate) struct Mapping(BTreeMap<String, Vec<String>>);

/// The live items of a graph's sources, by `ns:UID` and by `ns:CLAUSE`, in lower case.
struct Names<'a> {
    graph: &'a Graph,
    members: FxHashMap<String, Vec<&'a Member>>,
}

impl Mapping {
    pub(crate) fn read(files: &dyn Files, path: &Path) -> Result<Self> {
        let fault = |why: String| Error::Usage(format!("the map {} {why}", path.display()));
        let text = files.read(path).map_err(|error| fault(error.to_string()))?;
        let form = "must be a JSON object from old UIDs or clause numbers to lists of new ones";
        serde_json::from_str(&text).map(Self).map_err(|error| fault(format!("{form}: {error}")))
    }
}

impl SourceUpdate<'_> {
    /// Decides each link that the mapping names. It fails if one of those cannot be followed.
    pub(crate) fn follow(&mut self, mapping: &Mapping) -> Result<()> {
        let mut entries = FxHashMap::<_, Vec<_>>::default();
        for (old, new) in &mapping.0 {
            let key =
                if old.contains(':') { old.clone() } else { format!("{}:{old}", self.namespace) };
            entries.entry(key.to_lowercase()).or_default().push(new);
        }
        let (names, moved) = (Names::new(self.graph()), self.context.moved);
        let mut faults = Vec::new();
        for link in &mut self.links {
            let old = match moved.edition(link.namespace()) {
                Some(_) => moved.earlier(link.target()),
                None => names.graph.find(LOCAL, link.target()).map(|member| &*member.item),
            };
            let clause = old.and_then(|old| old.clause()).map(|clause| link.qualify(&clause));
            let keys = clause.into_iter().chain([link.target().to_owned()]);
            let named = keys.filter_map(|key| entries.get(&key.to_lowercase())).flatten();
            match names.decide(link, named.copied()) {
                Ok(decision) => link.decision = decision,
                Err(why) => faults.push(format!("the map cannot move `{}`: {why}", link.target())),
            }
        }
        faults.dedup();
        self.notes.extend(self.unknown_keys(mapping));
        if faults.is_empty() {
            Ok(())
        } else {
            Err(Error::refused(&faults, Some("Nothing was written.")))
        }
    }

    /// A note on the keys that name no item of the old edition, as when they are spelt otherwise.
    fn unknown_keys(&self, mapping: &Mapping) -> Option<String> {
        let edition =
            self.context.moved.edition(self.namespace).filter(|it| it.source.root.is_some())?;
        let names = edition.items().flat_map(|item| {
            [Some(item.uid.to_lowercase()), item.clause().map(|it| it.to_lowercase())]
        });
        let known: FxHashSet<_> = names.flatten().collect();
        let own_prefix = format!("{}:", self.namespace);
        let keys = mapping.0.keys().map(|key| key.strip_prefix(&own_prefix).unwrap_or(key));
        let unknown: Vec<_> =
            keys.filter(|key| !key.contains(':') && !known.contains(&key.to_lowercase())).collect();
        (!unknown.is_empty()).then(|| {
            format!("these keys of the map name no item of the old edition: {}", listed(unknown))
        })
    }
}

impl<'a> Names<'a> {
    fn new(graph: &'a Graph) -> Self {
        let mut members = FxHashMap::<_, Vec<_>>::default();
        for member in graph.items().filter(|one| one.scope != LOCAL && !graph.is_dead(one)) {
            let (namespace, item) = (&graph.scopes[member.scope].name, &member.item);
            let clause = item.clause().filter(|clause| !clause.eq_ignore_ascii_case(&item.uid));
            for name in clause.as_deref().into_iter().chain([&*item.uid]) {
                members
                    .entry(format!("{namespace}:{name}").to_lowercase())
                    .or_default()
                    .push(member);
            }
        }
        Self { graph, members }
    }

    /// `entries` are those that name a link's target, by its UID or by its clause number.
    fn decide<'m>(
        &self,
        link: &CitingLink<'_>,
        entries: impl Iterator<Item = &'m Vec<String>>,
    ) -> Result<Option<Decision>, String> {
        let uids = |decision: &Decision| {
            decision.iter().map(|one| one.uid().to_owned()).collect::<Vec<_>>()
        };
        let mut found: Option<Decision> = None;
        for names in entries {
            let successors = names
                .iter()
                .map(|name| link.candidate(self.graph, self.find(&link.qualify(name))?));
            let decision: Decision = successors.collect::<Result<_, _>>()?;
            if found.as_ref().is_some_and(|other| uids(other) != uids(&decision)) {
                return Err("it names that item twice, with other successors".to_owned());
            }
            found = Some(decision);
        }
        // A link that neither moves nor changes its meaning needs no stamp.
        Ok(found.filter(|decision| link.has_changed || uids(decision) != [link.target()]))
    }

    fn find(&self, name: &str) -> Result<&'a Member, String> {
        match self.members.get(&name.to_lowercase()).map_or(&[][..], Vec::as_slice) {
            [only] => Ok(only),
            [] => Err(format!("the new edition has no live item `{name}`")),
            several => {
                let labels = listed(several.iter().map(|member| self.graph.label(member)));
                Err(format!("`{name}` is the clause number of several items: {labels}"))
            }
        }
    }
}
