//! What an agent has broken since its conversation began, and what it has been told of that.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::check::{Check, CheckReport, Entry};
use super::error::{Error, Result};
use super::open::{Needs, Selection, open};
use crate::flow::codes::TEMPLATES_NOT_FOUND;
use crate::load::conversations::RecordFile;
use crate::load::snapshot::repository_of;
use crate::model::{Rule, Settings, Severity};
use crate::requirements::codes::*;

/// An agent that had to clear these would be pushed to forge a signature, a review or a stamp.
static FOR_A_PERSON: [&Rule; 9] = [
    AMBIGUOUS,
    AWAITING_ACCEPTANCE,
    AWAITING_SIGNATURES,
    CITATION_CHANGED,
    RATIFIED_CONTENT_MISMATCH,
    RATIFIED_STALE,
    SUSPECT_LINK,
    UNRATIFIED,
    UNREVIEWED,
];

/// These may be about this machine and not the project, since a hook fetches and installs nothing.
static ABOUT_THE_MACHINE: [&Rule; 2] = [SOURCE_UNAVAILABLE, TEMPLATES_NOT_FOUND];

pub(crate) struct Conversation<'a> {
    pub(crate) settings: &'a Settings,
    pub(crate) id: &'a str,
    /// The agent's working directory, resolved.
    pub(crate) folder: &'a Path,
}

/// The fingerprints of findings.
#[derive(Default, Serialize, Deserialize)]
struct Record {
    /// Those that were there when the conversation began.
    known: BTreeSet<String>,
    /// The others that are still there, and that the agent has heard of.
    told: BTreeSet<String>,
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

impl Conversation<'_> {
    /// The repository that holds the working directory, or else that directory.
    pub(crate) fn scope(&self) -> &Path {
        repository_of(self.folder).unwrap_or(self.folder)
    }

    /// Takes the present findings as known, unless the conversation is only being resumed.
    pub(crate) fn start(&self) -> Result<()> {
        self.new_findings(&Moment::Start).map(drop)
    }

    /// The errors and warnings that are neither known nor told. They count as told from now on.
    pub(crate) fn untold_findings(&self) -> Result<CheckReport> {
        self.new_findings(&Moment::AfterTool)
    }

    /// The errors that are not known, and that the agent itself can mend.
    pub(crate) fn unmended_errors(&self) -> Result<CheckReport> {
        let mut report = self.new_findings(&Moment::Stop)?;
        report.retain(|entry| {
            entry.finding.severity == Severity::Error
                && !needs_a_person(entry)
                && !ABOUT_THE_MACHINE.contains(&entry.finding.rule)
        });
        Ok(report)
    }

    fn new_findings(&self, moment: &Moment) -> Result<CheckReport> {
        let paths: [PathBuf; 1] = [self.scope().to_owned()];
        let settings = Settings { is_offline: true, ..self.settings.clone() };
        let world = open(settings, Selection::Paths(&paths), Needs::History, &|_| Box::new(()))?;
        let check = Check::new(&paths, self.scope());
        let mut report = check.everything(&world);
        if world.roots().is_empty() && *moment != Moment::Start {
            return Ok(report);
        }

        let failed =
            |error| Error::Usage(format!("cannot keep this conversation's record: {error}"));
        let mut file =
            RecordFile::open(&self.settings.environment, self.id, self.scope()).map_err(failed)?;
        let stored = serde_json::from_slice(&file.read().map_err(failed)?).ok();
        let mut record: Record = stored.unwrap_or_else(|| {
            let known = match moment {
                Moment::Start => report.fingerprints(),
                // Without a commit, nothing is old.
                _ => check.found_at_base(&world, &|_| Box::new(())).unwrap_or_default(),
            };
            Record { known, ..Record::default() }
        });
        report.retain(|entry| {
            matches!(entry.finding.severity, Severity::Error | Severity::Warning)
                && !record.known.contains(&entry.fingerprint)
        });
        if *moment == Moment::AfterTool {
            // One that is mended and then made again is told again.
            let told = std::mem::replace(&mut record.told, report.fingerprints());
            report.retain(|entry| !told.contains(&entry.fingerprint));
        }
        file.write(&serde_json::to_vec(&record).unwrap_or_default()).map_err(failed)?;
        // Freeing a large index takes a tenth of the run, and a hook's process ends at once.
        std::mem::forget(world);
        Ok(report)
    }
}
