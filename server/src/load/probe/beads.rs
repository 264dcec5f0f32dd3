//! Reads the probed bead and its dependencies, from `bd` or from its export.
//!
//! `bd` is only ever asked to `export` and to `show`, both read-only.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::error::ProbeError;
use super::program::{Finished, Program};
use crate::load::process::{Cancel, Group};
use crate::model::Files;
use crate::probe::{Bead, EXPORT_FILE, Ending, Export, MAX_EXPORT_BYTES, ShowOutput, Subject};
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
    pub(crate) source: &'static str,
    pub(super) warnings: Vec<String>,
}

/// A project's beads, read once for any number of probes.
pub(crate) struct Beads {
    pub(crate) export: Export,
    /// The project's root, if the beads came from `bd`. It can be asked for more.
    bd_root: Option<PathBuf>,
    /// Why the file was read in place of `bd`, and how old it is.
    fallback: Option<String>,
}

impl Beads {
    pub(crate) fn read(
        files: &dyn Files,
        root: &Path,
        source: BeadSource,
        cancel: &Cancel,
    ) -> Result<Self, ProbeError> {
        let failure = match source {
            BeadSource::Jsonl => None,
            BeadSource::Auto | BeadSource::Bd => match (Bd { root, cancel }).export() {
                Ok(export) => {
                    return Ok(Self { export, bd_root: Some(root.to_owned()), fallback: None });
                }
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
        let export = Export::parse(text.body);
        let age = export.age(files.modified(&path)).map(|age| format!(", which is {age} old"));
        let fallback =
            failure.map(|why| format!("{why}; reading {EXPORT_FILE}{}", age.unwrap_or_default()));
        Ok(Self { export, bd_root: None, fallback })
    }

    pub(crate) fn find(&self, id: &str, cancel: &Cancel) -> Result<ProbedBead, ProbeError> {
        let mut found = match &self.bd_root {
            Some(root) => Bd { root, cancel }.find(&self.export, id)?,
            None => ProbedBead::in_export(&self.export, id)?,
        };
        found.warnings = self.warnings();
        Ok(found)
    }

    pub(crate) fn warnings(&self) -> Vec<String> {
        let source = if self.bd_root.is_some() { "`bd export`" } else { EXPORT_FILE };
        self.fallback.iter().cloned().chain(self.export.warning(source)).collect()
    }
}

impl ProbedBead {
    pub(crate) fn in_export(export: &Export, id: &str) -> Result<Self, ProbeError> {
        let bead = only_match(export, id)?.ok_or_else(|| {
            let skipped = export.warning("it").map(|why| format!("; {why}")).unwrap_or_default();
            ProbeError::Usage(format!(
                "{EXPORT_FILE}, which may be stale, has no bead `{id}`{skipped}"
            ))
        })?;
        let warnings = export.warning(EXPORT_FILE).into_iter().collect();
        Ok(Self { subject: Subject::new(bead, export), source: "jsonl", warnings })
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
        let mut subject = Subject::new(bead, export);
        for dependency in subject.dependencies.iter_mut().filter(|it| it.bead.is_none()) {
            let is_it = |bead: &Bead| bead.id == dependency.id;
            dependency.bead = match embedded.iter().find(|bead| is_it(bead)) {
                Some(bead) => Some(bead.clone()),
                None => self.show(&dependency.id)?.beads.into_iter().find(is_it),
            };
        }
        Ok(ProbedBead { subject, source: "bd", warnings: Vec::new() })
    }
}

fn explanation(messages: &str) -> String {
    if messages.trim().is_empty() {
        String::new()
    } else {
        format!(": {}", shortened(messages, 300))
    }
}
