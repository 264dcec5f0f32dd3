//! Reaches a verdict from a test's runs, and reports it as text or JSON.

use std::fmt::{self, Display, Formatter};

use serde_json::{Value, json};

use super::run::{Outcome, Run};
use super::runner::Runner;
use super::subject::{Dependency, Subject};
use crate::text::{counted, escape};

/// How often a test is run to tell a failure from a flaky test.
const MAX_RUNS: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Verdict {
    Pass,
    /// Every run failed, and blamed the same dependency.
    Fail,
    /// Every run failed, but they do not agree on one dependency.
    FailUnattributed,
    /// Some runs passed and some failed.
    Flaky,
    /// There was no test, or it could not run.
    Advisory,
}

impl Verdict {
    pub(crate) fn exit_code(self, is_strict: bool) -> u8 {
        match self {
            Self::Fail | Self::FailUnattributed => 1,
            Self::Flaky | Self::Advisory if is_strict => 3,
            Self::Pass | Self::Flaky | Self::Advisory => 0,
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct ProbeReport {
    pub(crate) subject: Subject,
    /// `bd` or `jsonl`.
    pub(crate) source: &'static str,
    pub(crate) runner: Runner,
    pub(crate) runs: Vec<Run>,
    /// Why there was no test to run.
    pub(crate) generator_failure: Option<String>,
    pub(crate) seconds: f64,
    pub(crate) warnings: Vec<String>,
    /// The path of the test's copy, if `--keep` was given.
    pub(crate) kept: Option<String>,
}

impl ProbeReport {
    /// A first pass is enough unless a repeat was asked for, and a void run ends the series.
    pub(crate) fn wants_another_run(&self, is_repeated: bool) -> bool {
        match &self.runs[..] {
            [.., last] if last.result == Outcome::Void => false,
            [only] if only.result == Outcome::Pass => is_repeated,
            runs => runs.len() < MAX_RUNS,
        }
    }

    pub(crate) fn add(&mut self, run: Run) {
        if run.unparsable > 0 {
            let (lines, number) =
                (counted(run.unparsable, "unparsable record"), self.runs.len() + 1);
            self.warnings.push(format!("ignored {lines} in the report of run {number}"));
        }
        self.runs.push(run);
    }

    fn count(&self, outcome: Outcome) -> usize {
        self.runs.iter().filter(|run| run.result == outcome).count()
    }

    pub(crate) fn verdict(&self) -> Verdict {
        if self.runs.is_empty() || self.count(Outcome::Void) > 0 {
            Verdict::Advisory
        } else if self.count(Outcome::Fail) == 0 {
            Verdict::Pass
        } else if self.count(Outcome::Pass) > 0 {
            Verdict::Flaky
        } else if self.blamed().is_some() {
            Verdict::Fail
        } else {
            Verdict::FailUnattributed
        }
    }

    /// The dependency that every run blames.
    fn blamed(&self) -> Option<&Dependency> {
        let id = self.runs.first()?.blamed_id()?;
        let agrees = |run: &Run| run.result == Outcome::Fail && run.blamed_id() == Some(id);
        self.subject.dependency(id).filter(|_| self.runs.iter().all(agrees))
    }

    fn reason(&self) -> Option<&str> {
        self.generator_failure.as_deref().or_else(|| self.runs.last()?.void_reason.as_deref())
    }

    pub(crate) fn json(&self) -> Value {
        let dependencies: Vec<_> =
            self.subject.dependencies.iter().map(|d| d.id.as_str()).collect();
        json!({
            "bead": self.subject.bead.id.as_str(),
            "verdict": self.verdict(),
            "source": self.source,
            "runner": self.runner,
            "dependencies": dependencies,
            "blamed": self.blamed().map(|dependency| dependency.id.as_str()),
            "checks": self.runs.first().map_or(0, Run::checks),
            "seconds": (self.seconds * 100.0).round() / 100.0,
            "runs": self.runs,
            "warnings": self.warnings,
            "reason": self.reason(),
            "kept": self.kept,
        })
    }

    /// The verdict in one line.
    pub(crate) fn headline(&self) -> String {
        let id = &self.subject.bead.id;
        escape::one_line(&match (self.verdict(), self.blamed(), self.runs.first()) {
            (Verdict::Pass, _, Some(run)) => {
                let checks =
                    counted(run.checks(), if run.records.is_empty() { "test" } else { "check" });
                format!("PASS {id}: {checks}, {:.1} s", self.seconds)
            }
            (Verdict::Fail, Some(Dependency { id: culprit, bead }), _) => {
                let title =
                    bead.as_ref().map(|bead| format!(" ({})", bead.title)).unwrap_or_default();
                format!("FAIL {id}: {culprit}{title} broke its promise")
            }
            (Verdict::FailUnattributed, ..) => {
                format!("FAIL {id}, unattributed: the runs do not point at one dependency")
            }
            (Verdict::Flaky, ..) => {
                let (passes, all) = (self.count(Outcome::Pass), self.runs.len());
                format!("FLAKY {id}: {passes} of {all} runs passed")
            }
            _ => {
                let why = self.reason().and_then(|why| why.lines().next()).unwrap_or("nothing ran");
                format!("ADVISORY {id}: {why}")
            }
        })
    }

    fn write_blame(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for record in self.runs.iter().take(1).flat_map(Run::failures) {
            write_failure(f, record)?;
        }
        if let Some(Dependency { bead: Some(bead), .. }) = self.blamed()
            && bead.is_closed()
        {
            writeln!(f, "\nSuggested: bd reopen {}", escape::one_line(&bead.id))?;
        }
        Ok(())
    }

    fn write_runs(&self, f: &mut Formatter<'_>, advice: &str) -> fmt::Result {
        for (index, run) in self.runs.iter().enumerate() {
            let result = match run.result {
                Outcome::Pass => "passed",
                Outcome::Fail => "failed",
                Outcome::Void => "was void",
            };
            let at = run
                .at
                .as_ref()
                .map(|at| format!(" at {}", escape::one_line(at)))
                .unwrap_or_default();
            writeln!(f, "\n--- run {} {result}{at} ---", index + 1)?;
            let output = crate::text::with_lf(run.output.trim_end());
            writeln!(f, "{}", escape::terminal(&output))?;
        }
        writeln!(f, "\n{advice}")
    }
}

/// Writes one failed check. A null is shown only as an expected or actual value.
fn write_failure(f: &mut Formatter<'_>, record: &Value) -> fmt::Result {
    writeln!(f)?;
    for key in ["check", "at", "expected", "actual"] {
        let value = match record.get(key) {
            None => continue,
            Some(Value::Null) if matches!(key, "check" | "at") => continue,
            Some(Value::String(text)) => text.clone(),
            Some(other) => other.to_string(),
        };
        writeln!(f, "  {:9} {}", format!("{key}:"), escape::one_line(&value))?;
    }
    Ok(())
}

/// The report as text that is safe to print in a terminal. It leaves out the warnings.
impl Display for ProbeReport {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.headline())?;
        for line in self.reason().into_iter().flat_map(|why| why.lines().skip(1)) {
            writeln!(f, "  {}", escape::terminal(line))?;
        }
        match self.verdict() {
            Verdict::Pass => Ok(()),
            Verdict::Fail => self.write_blame(f),
            Verdict::FailUnattributed => {
                self.write_runs(f, "Investigate by hand before later beads build on this one.")
            }
            Verdict::Flaky => self.write_runs(
                f,
                "Warning: the runs disagree. This does not block, but find out why.",
            ),
            Verdict::Advisory => self.write_runs(
                f,
                "The probe has no verdict and does not block. Check the composition by hand.",
            ),
        }
    }
}
