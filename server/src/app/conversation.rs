//! What an agent has broken since its conversation began, and what it has been told of that.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::check::{Check, CheckReport, Entry, Known};
use super::error::{Error, Result};
use super::open::{Needs, Selection, open};
use crate::load::conversations::RecordFile;
use crate::load::snapshot::repository_of;
use crate::model::{Rule, Settings, Severity, slashed};
use crate::requirements::codes::*;

/// An agent that had to clear these would be pushed to forge a signature, a review or a stamp.
static FOR_A_PERSON: [&Rule; 10] = [
    AMBIGUOUS,
    AWAITING_ACCEPTANCE,
    AWAITING_SIGNATURES,
    CITATION_CHANGED,
    CODE_STALE,
    RATIFIED_CONTENT_MISMATCH,
    RATIFIED_STALE,
    SUSPECT_LINK,
    UNRATIFIED,
    UNREVIEWED,
];

/// An answer has room for this many findings, however long they are.
pub(crate) const SURELY_SHOWN: usize = 12;

const UNCHECKED_SOURCE: &str = "a source is not in the cache or cannot be found, so citations of it \
                                are not checked; `flowline source fetch` brings it or says why not";

pub(crate) struct Conversation<'a> {
    pub(crate) settings: &'a Settings,
    pub(crate) id: &'a str,
    /// The agent's working directory, resolved.
    pub(crate) folder: &'a Path,
}

#[derive(Default, Serialize, Deserialize)]
struct Record {
    /// The findings that were there when the conversation began.
    known: Known,
    /// A source was missing then, so that the findings on its citations are not among them.
    lacked_a_source: bool,
    /// The folders of the projects that were last seen.
    projects: BTreeSet<String>,
    /// The fingerprints of the other findings that are still there, and that the agent was shown.
    told: BTreeSet<String>,
    /// Those for which an answer may have had no room. They are told when the others are mended.
    waiting: BTreeSet<String>,
}

impl Record {
    /// Leaves in the report what the agent should hear now.
    fn tell(&mut self, report: &mut CheckReport) {
        // One that is mended and then made again is told again.
        let present = report.fingerprints();
        self.told.retain(|fingerprint| present.contains(fingerprint));
        self.waiting.retain(|fingerprint| !self.told.is_empty() && present.contains(fingerprint));
        report.retain(|entry| {
            !self.told.contains(&entry.fingerprint) && !self.waiting.contains(&entry.fingerprint)
        });
        let mut entries: Vec<_> = report.entries().map(|(_, entry)| entry).collect();
        entries.sort_by_key(|entry| entry.finding.severity != Severity::Error);
        let mut fingerprints = entries.into_iter().map(|entry| entry.fingerprint.clone());
        self.told.extend(fingerprints.by_ref().take(SURELY_SHOWN));
        self.waiting.extend(fingerprints);
    }
}

#[derive(PartialEq)]
enum Moment {
    Start,
    AfterTool,
    Stop,
}

pub(crate) fn needs_a_person(entry: &Entry) -> bool {
    FOR_A_PERSON.contains(&entry.finding.rule)
}

pub(crate) fn needs_a_source(entry: &Entry) -> bool {
    entry.finding.rule == SOURCE_UNAVAILABLE
}

impl Conversation<'_> {
    /// The repository that holds the working directory, or else that directory.
    pub(crate) fn scope(&self) -> &Path {
        repository_of(self.folder).unwrap_or(self.folder)
    }

    /// Takes the present findings as known, unless the conversation is only being resumed.
    ///
    /// The report has only notes, on the sources that no hook can check without a fetch.
    pub(crate) fn start(&self) -> Result<CheckReport> {
        let mut report = self.new_findings(&Moment::Start)?;
        report.retain(|_| false);
        Ok(report)
    }

    /// The errors and warnings that are neither known nor told. They count as told from now on.
    pub(crate) fn untold_findings(&self) -> Result<CheckReport> {
        self.new_findings(&Moment::AfterTool)
    }

    /// The errors that are not known, and that the agent itself can mend.
    pub(crate) fn unmended_errors(&self) -> Result<CheckReport> {
        let mut report = self.new_findings(&Moment::Stop)?;
        report.retain(|entry| entry.finding.severity == Severity::Error && !needs_a_person(entry));
        Ok(report)
    }

    fn new_findings(&self, moment: &Moment) -> Result<CheckReport> {
        let paths: [PathBuf; 1] = [self.scope().to_owned()];
        let settings = Settings { is_offline: true, ..self.settings.clone() };
        let world = open(settings, Selection::Paths(&paths), Needs::History, &|_| Box::new(()))?;
        let check = Check::new(&paths, self.scope());
        let mut report = check.everything(&world);
        let environment = &self.settings.environment;
        if world.roots().is_empty()
            && *moment != Moment::Start
            && !RecordFile::exists(environment, self.id, self.scope())
        {
            return Ok(report);
        }

        let failed =
            |error| Error::Usage(format!("cannot keep this conversation's record: {error}"));
        let mut file = RecordFile::open(environment, self.id, self.scope()).map_err(failed)?;
        let stored = serde_json::from_slice(&file.read().map_err(failed)?).ok();
        // Without a commit, nothing is old.
        let committed = || check.found_at_base(&world, &|_| Box::new(())).unwrap_or_default();
        let lacks_a_source = report.entries().any(|(_, entry)| needs_a_source(entry));
        let mut record: Record = stored.unwrap_or_else(|| {
            if lacks_a_source && *moment != Moment::Stop {
                report.notes.push(UNCHECKED_SOURCE.to_owned());
            }
            let known = if *moment == Moment::Start { Known::of(&report) } else { committed() };
            Record { known, lacked_a_source: lacks_a_source, ..Record::default() }
        });
        if record.lacked_a_source && !lacks_a_source {
            record.lacked_a_source = false;
            record.known.extend(committed());
        }
        record.known.remove_from(&mut report);
        report
            .retain(|entry| matches!(entry.finding.severity, Severity::Error | Severity::Warning));
        if *moment != Moment::Stop {
            let projects = world.roots().iter().map(|root| slashed(root, self.scope())).collect();
            let before = std::mem::replace(&mut record.projects, projects);
            let gone = before.difference(&record.projects);
            report.notes.extend(gone.map(|folder| format!("the project in {folder} is gone")));
        }
        if *moment == Moment::AfterTool {
            record.tell(&mut report);
        }
        file.write(&serde_json::to_vec(&record).unwrap_or_default()).map_err(failed)?;
        // Freeing a large index takes a tenth of the run, and a hook's process ends at once.
        std::mem::forget(world);
        Ok(report)
    }
}
