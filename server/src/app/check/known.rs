//! The findings of an earlier run, by which the new ones of a later run are picked out.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::{CheckReport, Entry, ReportedFile};

#[derive(Default, Serialize, Deserialize)]
pub(in crate::app) struct Known {
    fingerprints: BTreeSet<String>,
    /// A hash of the lines around each finding, which tells it from a twin in the same file.
    surroundings: BTreeSet<String>,
}

impl Known {
    pub(in crate::app) fn of(report: &CheckReport) -> Self {
        let surroundings = report.entries().map(|(file, entry)| surroundings(file, entry));
        Self { fingerprints: report.fingerprints(), surroundings: surroundings.collect() }
    }

    pub(in crate::app) fn extend(&mut self, other: Self) {
        self.fingerprints.extend(other.fingerprints);
        self.surroundings.extend(other.surroundings);
    }

    /// Takes the known findings out of a report, and gives them.
    ///
    /// Twins differ only in their count. As many are known as before: first those that stand among
    /// the same lines as one did.
    pub(in crate::app) fn remove_from(&self, report: &mut CheckReport) -> Vec<Entry> {
        let mut twins = FxHashMap::<_, Vec<_>>::default();
        for (file, entry) in report.entries() {
            twins.entry(without_count(entry)).or_default().push((file, entry));
        }
        let mut old = BTreeSet::new();
        for mut twins in twins.into_values() {
            let known =
                twins.iter().filter(|(_, one)| self.fingerprints.contains(&one.fingerprint));
            let count = known.count();
            if (1..twins.len()).contains(&count) {
                twins.sort_by_cached_key(|(file, one)| {
                    !self.surroundings.contains(&surroundings(file, one))
                });
            }
            old.extend(twins[..count].iter().map(|(_, one)| one.fingerprint.clone()));
        }
        report.retain(|entry| !old.contains(&entry.fingerprint))
    }
}

fn without_count(entry: &Entry) -> &str {
    entry.fingerprint.split(':').next().unwrap_or_default()
}

/// Of the finding's line and the one before it.
fn surroundings(file: &ReportedFile, entry: &Entry) -> String {
    const LONGEST: usize = 200;
    let line = entry.range.start.line;
    let hash = [line.saturating_sub(1), line].into_iter().fold(Sha256::new(), |hash, line| {
        let text = file.lines.line(line).of(file.lines.text()).trim().as_bytes();
        hash.chain_update(&text[..text.len().min(LONGEST)])
    });
    hex::encode(&hash.chain_update(without_count(entry)).finalize()[..8])
}
