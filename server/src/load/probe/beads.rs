//! Reads the probed bead and its dependencies, from `bd` or from its export.
//!
//! `bd` is only ever asked to `export` and to `show`, both read-only.

use std::path::Path;
use std::time::Duration;

use super::error::ProbeError;
use super::program::{Finished, Program};
use crate::load::process::{Cancel, Group};
use crate::model::Files;
use crate::probe::{Bead, EXPORT_FILE, Ending, Export, MAX_EXPORT_BYTES, ShowOutput, Subject, age};
use crate::text::{listed, shortened};

const BD_TIMEOUT: Duration = Duration::from_secs(20);

/// Where beads are read from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BeadSource {
    /// `bd`, or the export if that fails.
    Auto,
    Bd,
    Jsonl,
}

/// A bead that can be probed, and where it came from.
#[derive(Clone, Debug)]
pub(crate) struct ProbedBead {
    pub(crate) subject: Subject,
    pub(super) source: &'static str,
    pub(super) warnings: Vec<String>,
}

impl ProbedBead {
    pub(crate) fn read(
        files: &dyn Files,
        root: &Path,
        id: &str,
        source: BeadSource,
        cancel: &Cancel,
    ) -> Result<Self, ProbeError> {
        let bd = Bd { root, cancel };
        let failure = match source {
            BeadSource::Jsonl => None,
            BeadSource::Auto | BeadSource::Bd => match bd.export() {
                Ok(export) => return bd.find(&export, id),
                Err(ProbeError::Usage(why)) if source == BeadSource::Auto => Some(why),
                Err(error) => return Err(error),
            },
        };
        let path = root.join(EXPORT_FILE);
        let text = match files.read_up_to(&path, MAX_EXPORT_BYTES) {
            Ok(text) => text,
            // A stray byte spoils one line at most.
            Err(error) if !error.salvage().is_empty() => error.salvage(),
            Err(error) => {
                let first = failure.map(|why| format!("{why}, and ")).unwrap_or_default();
                return Err(ProbeError::Usage(format!(
                    "no beads to read: {first}{EXPORT_FILE} {error}"
                )));
            }
        };
        let mut found = Self::in_export(&Export::parse(text.body), id)?;
        let elapsed = files.modified(&path).map(|time| time.elapsed().unwrap_or_default());
        let old =
            elapsed.map(|elapsed| format!(", which is {} old", age(elapsed))).unwrap_or_default();
        found.warnings.splice(..0, failure.map(|why| format!("{why}; reading {EXPORT_FILE}{old}")));
        Ok(found)
    }

    pub(crate) fn in_export(export: &Export, id: &str) -> Result<Self, ProbeError> {
        let bead = only_match(export, id)?.ok_or_else(|| {
            let skipped = export.warning("it").map(|why| format!("; {why}")).unwrap_or_default();
            ProbeError::Usage(format!(
                "{EXPORT_FILE}, which may be stale, has no bead `{id}`{skipped}"
            ))
        })?;
        let warnings = export.warning(EXPORT_FILE).into_iter().collect();
        Ok(Self { subject: Subject::new(bead, |id| export.bead(id)), source: "jsonl", warnings })
    }
}

fn only_match(export: &Export, asked: &str) -> Result<Option<Bead>, ProbeError> {
    match export.matching(asked)[..] {
        [] => Ok(None),
        [id] => Ok(export.bead(id)),
        ref several => {
            Err(ProbeError::Usage(format!("`{asked}` is ambiguous: it fits {}", listed(several))))
        }
    }
}

struct Bd<'a> {
    root: &'a Path,
    cancel: &'a Cancel,
}

impl Bd<'_> {
    fn run(&self, arguments: &[&str]) -> Result<Finished, ProbeError> {
        let words = ["bd", "--readonly", "--sandbox"].iter().chain(arguments);
        let program = Program {
            command: &words.map(|word| (*word).to_owned()).collect::<Vec<_>>(),
            folder: self.root,
            variables: &[],
            input: None,
            timeout: BD_TIMEOUT,
            reply_limit: usize::try_from(MAX_EXPORT_BYTES).ok(),
            // It may start its own database server, which other users of `bd` then rely on.
            group: Group::OwnWithDaemon,
        };
        Ok(program.run(self.cancel)?)
    }

    fn export(&self) -> Result<Export, ProbeError> {
        let Finished { ending, reply, messages } = self.run(&["export"])?;
        let failure = |how: &str| Err(ProbeError::Usage(format!("`bd export` {how}")));
        if ending != Ending::Exited(Some(0)) {
            return failure(&format!("{ending}{}", explanation(&messages)));
        }
        let Some(reply) = reply else { return failure("printed too much") };
        let export = Export::parse(reply.into());
        if export.is_unreadable() {
            return failure("printed something other than beads");
        }
        Ok(export)
    }

    /// `show` has a side effect even when read-only, so it is used only for what the export lacks.
    fn show(&self, id: &str) -> Result<ShowOutput, ProbeError> {
        let Finished { ending, reply, messages } =
            self.run(&["show", "--json", &format!("--id={id}")])?;
        let mut shown = ShowOutput::parse(&reply.unwrap_or_default());
        if ending != Ending::Exited(Some(0)) {
            let said = format!("{messages} {}", shown.error.unwrap_or_default());
            shown.error = Some(format!("`bd show` {ending}{}", explanation(&said)));
        }
        Ok(shown)
    }

    fn find(&self, export: &Export, id: &str) -> Result<ProbedBead, ProbeError> {
        let (bead, embedded) = match only_match(export, id)? {
            Some(bead) => (bead, Vec::new()),
            None => {
                let shown = self.show(id)?;
                let Some(bead) = shown.find(id).cloned() else {
                    let why = shown.error.map(|why| format!(" ({why})")).unwrap_or_default();
                    return Err(ProbeError::Usage(format!("`bd` gave no bead `{id}`{why}")));
                };
                (bead, shown.dependencies)
            }
        };
        let subject = Subject::new(bead, |id| {
            let is_it = |bead: &Bead| bead.id == id;
            let known =
                export.bead(id).or_else(|| embedded.iter().find(|bead| is_it(bead)).cloned());
            known.or_else(|| self.show(id).ok()?.beads.into_iter().find(is_it))
        });
        self.cancel.check()?;
        Ok(ProbedBead {
            subject,
            source: "bd",
            warnings: export.warning("`bd export`").into_iter().collect(),
        })
    }
}

fn explanation(messages: &str) -> String {
    if messages.trim().is_empty() {
        String::new()
    } else {
        format!(": {}", shortened(messages, 300))
    }
}
