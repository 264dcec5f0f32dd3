//! Describes what a new edition does to each item that the project cites.

use crate::app::source::{Candidate, Change, Impact, Retargeted, SourceUpdate, Wording};
use crate::cli::output::{self, BOLD, DIM};
use crate::text::escape::one_line;
use crate::text::{counted, word_diff};

pub(super) const PROBABLY_REMOVED: &str =
    "probably removed: no item of the new edition is much like it";

pub(super) fn report(update: &SourceUpdate<'_>) -> String {
    let each = update.citations.iter().map(|impact| describe(impact) + "\n");
    each.chain([total(update)]).collect()
}

pub(super) fn total(SourceUpdate { citations, from, .. }: &SourceUpdate<'_>) -> String {
    let count = |change| citations.iter().filter(|impact| impact.change == change).count();
    let [same, changed, removed] = [Change::Same, Change::Changed, Change::Removed].map(count);
    let (all, from) = (counted(citations.len(), "cited item"), one_line(from));
    format!(
        "Compared with {from}.\n{all}: {same} unchanged, {changed} changed, {removed} removed.\n"
    )
}

fn describe(impact: &Impact) -> String {
    let change = match impact.change {
        Change::Same => "unchanged",
        Change::Changed => "changed",
        Change::Removed => "removed",
    };
    let mut out = format!("{BOLD}{}{BOLD:#} {change}", one_line(&impact.target));
    let places: Vec<_> = impact.mentioned_in.iter().map(ToString::to_string).collect();
    for (how, names) in [("cited by", &impact.cited_by), ("mentioned in", &places)] {
        if !names.is_empty() {
            out += &format!(", {how} {}", one_line(&names.join(", ")));
        }
    }
    out.push('\n');
    if impact.change == Change::Same {
        return out;
    }
    match &impact.old {
        Some(old) => out += &format!("  was: {}\n", old.caption),
        None => out += "  was: (not in the old edition, or that cannot be had)\n",
    }
    if let Some(new) = &impact.new {
        out += &format!("  now: {}\n", new.caption);
    }
    out += &format!("  {}\n", diff(impact.old.as_ref(), impact.new.as_ref()));
    if impact.is_probably_removed {
        out += &format!("  {PROBABLY_REMOVED}\n");
    } else if !impact.candidates.is_empty() {
        out += "  likeliest successors:\n";
    }
    for (index, candidate) in impact.candidates.iter().enumerate() {
        let name = numbered(index, candidate);
        out += &format!("    {name} {} {}\n", candidate.wording.caption, score(impact, index));
    }
    out
}

/// A candidate's number in its list, and its UID.
pub(super) fn numbered(index: usize, candidate: &Candidate) -> String {
    format!("{}. {BOLD}{}{BOLD:#}", index + 1, one_line(candidate.uid()))
}

pub(super) fn score(impact: &Impact, index: usize) -> String {
    format!("{DIM}({:.0}%){DIM:#}", 100.0 * impact.scores[index])
}

pub(super) fn retargeted(Retargeted { item, from, to }: &Retargeted) -> String {
    let to: Vec<_> = to.iter().map(Candidate::uid).collect();
    one_line(&match to[..] {
        [] => format!("{item}: {from} dropped"),
        [same] if same == from => format!("{item}: {from} kept"),
        _ => format!("{item}: {from} → {}", to.join(", ")),
    }) + "\n"
}

fn diff(old: Option<&Wording>, new: Option<&Wording>) -> String {
    let [old, new] = [old, new].map(|wording| wording.map_or("", |wording| &wording.text));
    output::marked_words(&word_diff(old, new))
}
