//! Editor features for beads and probe tags. None of them runs anything.

#[cfg(test)]
mod tests;

use std::path::Path;

use rustc_hash::FxHashSet;

use super::slot::Word;
use crate::model::{Command, Completion, CompletionKind, Completions, Hover, Lens};
use crate::probe::{Bead, Dependency, Subject, Tracker, id_being_typed, possible_tags};
use crate::text::escape::{code, markdown};
use crate::text::{Span, line_at, shortened};
use crate::world::World;

/// Both commands take a bead's id and its project's root.
pub(crate) const RUN_PROBE: &str = "flowline.probe";
pub(crate) const SHOW_PROMPT: &str = "flowline.probePrompt";
/// It takes a project's root.
pub(crate) const READ_BEADS: &str = "flowline.readBeads";

const MAX_COMPLETIONS: usize = 200;

pub(super) fn hover(world: &World, path: &Path, offset: usize) -> Option<Hover> {
    let tracker = world.tracker(path)?;
    let text = tracker.text(world.files(), path);
    let line = line_at(&text, offset);
    let mut mentions =
        tracker.export.mentions(line.of(&text)).map(|span| span.shifted(line.start()));
    let span = mentions.find(|span| span.touches(offset))?;
    let bead = tracker.export.bead(span.of(&text))?;
    let subject = Subject::new(bead, &tracker.export);
    let mut paragraphs = paragraphs_on(&subject);
    paragraphs.extend(match tracker.has_file() {
        true => tracker.export.age(tracker.written).map(|age| format!("The export is {age} old.")),
        false => Some("As `bd` gave it when the beads were last read.".to_owned()),
    });
    let verdict = world.last_verdict(&tracker.root, &subject.bead.id);
    paragraphs.extend(verdict.map(|verdict| format!("Last verdict: {}", code(verdict))));
    Some(Hover { span, markdown: paragraphs.join("\n\n") })
}

fn paragraphs_on(Subject { bead, entry_point, dependencies }: &Subject) -> Vec<String> {
    let kind = if bead.is_coordinator { "Coordinator" } else { "Not a coordinator" };
    let mut paragraphs = vec![summary_line(bead), kind.to_owned()];
    paragraphs.extend(entry_point.iter().map(|entry| format!("Entry point: {}", code(entry))));
    paragraphs.extend(bead.test.iter().map(|test| format!("Test: {}", code(test))));
    let item = |Dependency { id, bead }: &Dependency| match bead {
        Some(bead) => format!(
            "\n- {}  \n  Output: {}",
            summary_line(bead),
            markdown(&shortened(&bead.output(), 400))
        ),
        None => format!("\n- {} is not in the export", code(id)),
    };
    let list: String = dependencies.iter().map(item).collect();
    paragraphs.extend((!list.is_empty()).then(|| format!("**Dependencies**\n{list}")));
    paragraphs
}

fn summary_line(bead: &Bead) -> String {
    let status = if bead.status.is_empty() {
        String::new()
    } else {
        format!(" ({})", markdown(&bead.status))
    };
    format!("{} {}{status}", code(&bead.id), markdown(&bead.title))
}

pub(super) fn lenses(world: &World, path: &Path) -> Vec<Lens> {
    let Some(tracker) = world.tracker(path) else { return Vec::new() };
    let text = tracker.text(world.files(), path);
    let coordinators =
        if path == tracker.path { tracker.export.coordinators() } else { Vec::new() };
    let tags = tracker.export.tags(&text).into_iter();
    // A coordinator's description often holds its own tag, so each id gets lenses once per line.
    let mut seen = FxHashSet::default();
    let spans = coordinators.into_iter().chain(tags.map(|tag| tag.span));
    let distinct = spans.filter(|span| seen.insert((line_at(&text, span.start()), span.of(&text))));
    let of_tags = distinct.flat_map(|span| {
        commands_for(tracker, span.of(&text)).map(|command| Lens { span, command })
    });
    of_tags.chain(offers_to_read(world, tracker, path)).collect()
}

/// `bd` writes an export only on request, so without one each tag offers to ask `bd` itself.
fn offers_to_read(world: &World, tracker: &Tracker, path: &Path) -> Vec<Lens> {
    if tracker.has_file() {
        return Vec::new();
    }
    let title =
        if tracker.export.ids().len() == 0 { "Read beads with bd" } else { "Read beads again" };
    let arguments = vec![tracker.root.to_string_lossy().into()];
    let command = Command { title: title.to_owned(), name: READ_BEADS, arguments };
    possible_tags(&world.text(path)).map(|span| Lens { span, command: command.clone() }).collect()
}

fn commands_for(tracker: &Tracker, id: &str) -> [Command; 2] {
    [("Run probe", RUN_PROBE), ("Show prompt", SHOW_PROMPT)].map(|(title, name)| Command {
        title: title.to_owned(),
        name,
        arguments: vec![id.into(), tracker.root.to_string_lossy().into()],
    })
}

/// The lenses' commands at a place, for editors that show code actions but no lenses.
pub(super) fn commands_at(world: &World, path: &Path, span: Span) -> Vec<Command> {
    let lenses = lenses(world, path).into_iter();
    lenses.filter(|lens| lens.span.meets(span)).map(|lens| lens.command).collect()
}

pub(super) fn complete(world: &World, path: &Path, offset: usize) -> Option<Completions> {
    let tracker = world.tracker(path)?;
    let (export, text) = (&tracker.export, tracker.text(world.files(), path));
    let typed = id_being_typed(&text, offset)?;
    let word = Word::new(&text, offset, typed);
    let span = word.span(|id| {
        let id = id.of(&text);
        export.has(id)
            || id.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
                && export.looks_like_id(id)
    });
    let mut others: Vec<_> =
        export.ids().map(|id| id.as_str()).filter(|id| id.contains(typed)).collect();
    others.sort_unstable();
    let coordinators = export.coordinators().into_iter().map(|span| span.of(&export.text));
    let mut seen = FxHashSet::default();
    let ids =
        coordinators.filter(|id| id.contains(typed)).chain(others).filter(|id| seen.insert(*id));
    let items = ids.take(MAX_COMPLETIONS).filter_map(|id| {
        let title = shortened(&export.bead(id)?.title, 80);
        Some(Completion::new(CompletionKind::Reference, id).with_detail(title))
    });
    Some(word.fill(span, items.collect()))
}
