//! A diff in the order and the words in which a reviewer reads it, whatever shows it.

use super::fields::ValueChange;
use super::flows::ArtifactDiff;
use super::items::{ItemDiff, Neighbour};
use super::{CitationDiff, Diff, SettingsDiff};
use crate::app::source::Change;
use crate::model::Location;
use crate::text::{DiffKind, abridged, word_diff};

const SUCCESSORS_SHOWN: usize = 3;

pub(crate) struct Section {
    pub(crate) heading: &'static str,
    pub(crate) entries: Vec<Entry>,
}

/// One thing that changed.
pub(crate) struct Entry {
    pub(crate) subject: Named,
    pub(crate) details: Vec<Detail>,
}

/// An item, a place in code or a duty, with a few words on it.
#[derive(Default)]
pub(crate) struct Named {
    pub(crate) name: String,
    pub(crate) caption: String,
    pub(crate) location: Option<Location>,
}

pub(crate) enum Detail {
    /// A value, word by word.
    Words {
        label: String,
        runs: Vec<(DiffKind, String)>,
    },
    Remark(String),
    List {
        label: &'static str,
        members: Vec<Named>,
    },
    /// A unified diff.
    Patch(String),
}

impl Diff {
    /// What needs a person comes first. It is empty if nothing changed in meaning.
    pub(crate) fn outline(&self) -> Vec<Section> {
        let (urgent_items, items): (Vec<_>, Vec<_>) =
            self.items.iter().partition(|item| item.needs_a_person());
        let (urgent_artifacts, artifacts): (Vec<_>, Vec<_>) =
            self.artifacts.iter().partition(|artifact| !artifact.duties_untold.is_empty());
        let citations = self.citations.iter().filter(|one| one.impact.change != Change::Same);
        let urgent = urgent_items.into_iter().map(item).chain(citations.map(citation));
        let sections: [(_, Vec<_>); 4] = [
            ("Needs a person", urgent.chain(urgent_artifacts.into_iter().map(artifact)).collect()),
            ("Items", items.into_iter().map(item).collect()),
            ("What agents are told", artifacts.into_iter().map(artifact).collect()),
            ("Settings", self.settings.iter().map(settings).collect()),
        ];
        let filled = sections.into_iter().filter(|(_, entries)| !entries.is_empty());
        filled.map(|(heading, entries)| Section { heading, entries }).collect()
    }
}

fn item(item: &ItemDiff) -> Entry {
    let code = item.code.iter().map(|place| Named {
        name: place.place(),
        caption: place.link.clone(),
        location: Some(place.location.clone()),
    });
    let unstamped = item.affects.iter().filter(|one| item.stale_stamps.binary_search(one).is_err());
    let label = if item.stale_stamps.is_empty() { "Linked from" } else { "Also linked from" };
    let values = item.values.iter().map(words);
    let details = values.chain(item.awaits.iter().map(|what| Detail::Remark(sentence(what))));
    let lists = [
        list("Stamps gone stale in", item.stale_stamps.iter().map(neighbour)),
        list(label, unstamped.map(neighbour)),
        list("In code", code),
    ];
    let title = if item.title.is_empty() { String::new() } else { format!(": {}", item.title) };
    let caption = format!("{}{}{title}", within(&item.project), item.change.name());
    let subject = Named { name: item.uid.clone(), caption, location: item.location.clone() };
    Entry { subject, details: details.chain(lists.into_iter().flatten()).collect() }
}

fn citation(CitationDiff { project, impact, citers }: &CitationDiff) -> Entry {
    let best = impact.candidates.first().filter(|_| !impact.is_probably_removed);
    let is_reworded = best.is_some_and(|best| best.uid() == impact.target);
    let mut details = Vec::new();
    let what = match (&impact.old, &impact.new) {
        (Some(old), Some(new)) if is_reworded => {
            details.push(words(&ValueChange::new("text", [old, new].map(|it| it.text.clone()))));
            format!("is reworded in its source: {}", new.caption)
        }
        (old, new) => {
            for (label, wording) in [("Was", old), ("Is now", new)] {
                details.extend(
                    wording.iter().map(|it| Detail::Remark(format!("{label} {}", it.caption))),
                );
            }
            if new.is_some() { "means something else" } else { "is gone from its source" }
                .to_owned()
        }
    };
    let places = impact.mentioned_in.iter().map(|place| Named {
        name: place.to_string(),
        location: Some(place.location.clone()),
        ..Named::default()
    });
    details.extend(list("Cited by", citers.iter().map(neighbour)));
    details.extend(list("Mentioned in", places));
    if impact.is_probably_removed {
        details
            .push(Detail::Remark("It was probably removed: no item is much like it.".to_owned()));
    } else if !is_reworded {
        let successors = impact.candidates.iter().take(SUCCESSORS_SHOWN).map(|one| Named {
            name: one.uid().to_owned(),
            caption: one.wording.caption.clone(),
            location: None,
        });
        details.extend(list("Likeliest successors", successors));
    }
    let (name, caption) = (impact.target.clone(), within(project) + &what);
    Entry { subject: Named { name, caption, location: None }, details }
}

fn artifact(artifact: &ArtifactDiff) -> Entry {
    let duties = |label, ids: &[String]| {
        list(label, ids.iter().map(|id| Named { name: id.clone(), ..Named::default() }))
    };
    let details = [
        duties("Owes, and is not told of", &artifact.duties_untold),
        duties("Duties gained", &artifact.duties_gained),
        duties("Duties lost", &artifact.duties_lost),
        (!artifact.diff.is_empty()).then(|| Detail::Patch(artifact.diff.clone())),
    ];
    let (name, caption) = (artifact.label.clone(), within(&artifact.project));
    let subject = Named { name, caption, location: artifact.location.clone() };
    Entry { subject, details: details.into_iter().flatten().collect() }
}

fn settings(SettingsDiff { project, file, values }: &SettingsDiff) -> Entry {
    let subject = Named { name: (*file).to_owned(), caption: within(project), location: None };
    Entry { subject, details: values.iter().map(words).collect() }
}

fn words(ValueChange { field, old, new }: &ValueChange) -> Detail {
    let runs = word_diff(old, new);
    if runs.iter().all(|(kind, _)| *kind == DiffKind::Kept) {
        return Detail::Remark(format!("{field}: only its spacing or its type differs"));
    }
    Detail::Words { label: field.clone(), runs: abridged(runs) }
}

fn list(label: &'static str, members: impl Iterator<Item = Named>) -> Option<Detail> {
    let members: Vec<_> = members.collect();
    (!members.is_empty()).then_some(Detail::List { label, members })
}

fn neighbour(Neighbour { uid, caption, location }: &Neighbour) -> Named {
    Named { name: uid.clone(), caption: caption.clone(), location: location.clone() }
}

fn within(project: &str) -> String {
    if project == "." { String::new() } else { format!("in {project} ") }
}

/// A finding's message, as a sentence of its own.
fn sentence(message: &str) -> String {
    let mut letters = message.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).chain(['.']).collect()
}
