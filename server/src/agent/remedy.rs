//! Tells an agent which command mends the findings that it was shown.

use crate::app::check::CheckReport;
use crate::app::conversation::{needs_a_person, needs_a_source};
use crate::model::Applicability;

/// Whole sentences, each followed by a space.
pub(super) fn of(report: &CheckReport) -> String {
    let entries = || report.entries().map(|(_, entry)| entry);
    let is_safe = entries()
        .flat_map(|entry| &entry.finding.fixes)
        .any(|fix| fix.applicability == Applicability::Safe);
    let sentences = [
        (is_safe, "`flowline check --fix` mends the plain mistakes among these. "),
        (
            !entries().all(needs_a_person),
            "`flowline check --show-fixes` lists likely fixes, `--fix --unsafe-fixes` applies the \
             first of each, and `flowline explain CODE` gives the remedy for a code. ",
        ),
        (entries().any(needs_a_source), "`flowline source fetch` brings a source into the cache. "),
        (
            entries().any(needs_a_person),
            "Findings on signatures, reviews and stamps are for a person to settle, and never hold \
             up an agent. ",
        ),
    ];
    sentences.into_iter().filter(|(applies, _)| *applies).map(|(_, sentence)| sentence).collect()
}
