//! Describes what a new edition does to each item that the project cites.

use crate::app::source::{Candidate, Change, Impact, Wording};
use crate::cli::output::{BOLD, DIM, GREEN, RED};
use crate::text::escape::one_line;
use crate::text::{DiffKind, counted, word_diff};

/// How much is shown of each likely successor.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Detail {
    Caption,
    /// For a reader who is about to pick one.
    FullText,
}

pub(super) fn report(impacts: &[Impact]) -> String {
    let each = impacts.iter().map(|impact| describe(impact, Detail::Caption) + "\n");
    each.chain([total(impacts)]).collect()
}

pub(super) fn total(impacts: &[Impact]) -> String {
    let count = |change| impacts.iter().filter(|impact| impact.change == change).count();
    let [same, changed, removed] = [Change::Same, Change::Changed, Change::Removed].map(count);
    let all = counted(impacts.len(), "cited item");
    format!("{all}: {same} unchanged, {changed} changed, {removed} removed.\n")
}

pub(super) fn describe(impact: &Impact, detail: Detail) -> String {
    let change = match impact.change {
        Change::Same => "unchanged",
        Change::Changed => "changed",
        Change::Removed => "removed",
    };
    let target = one_line(&impact.target);
    let cited_by = one_line(&impact.cited_by.join(", "));
    let mut out = format!("{BOLD}{target}{BOLD:#} {change}, cited by {cited_by}\n");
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
    if !impact.candidates.is_empty() {
        out += "  likeliest successors:\n";
    }
    for (Candidate { uid, wording, percent_alike, .. }, number) in impact.candidates.iter().zip(1..)
    {
        let alike = format!("{DIM}({percent_alike}% alike){DIM:#}");
        out +=
            &format!("    {number}. {BOLD}{}{BOLD:#} {} {alike}\n", one_line(uid), wording.caption);
        if detail == Detail::FullText {
            out += &format!("       {}\n", one_line(&wording.text));
        }
    }
    out
}

/// The two texts, marked as `git diff --word-diff` marks them.
fn diff(old: Option<&Wording>, new: Option<&Wording>) -> String {
    let [old, new] = [old, new].map(|wording| wording.map_or("", |wording| &wording.text));
    let mark = |(kind, words): (DiffKind, String)| match kind {
        DiffKind::Kept => one_line(&words),
        DiffKind::Removed => format!("{RED}[-{}-]{RED:#}", one_line(&words)),
        DiffKind::Added => format!("{GREEN}{{+{}+}}{GREEN:#}", one_line(&words)),
    };
    word_diff(old, new).into_iter().map(mark).collect::<Vec<_>>().join(" ")
}
