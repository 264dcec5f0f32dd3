//! One run of a test: whether it passed, and which dependency it blames.

use std::time::Duration;

use serde::Serialize;
use serde_json::Value;

use super::output::{
    failed_line, has_started, has_syntax_error, only_lacks_coverage, passed_in_summary,
    passed_in_xml,
};
use super::records;
use super::runner::Runner;
use crate::text::shortened;

/// How a process ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Ending {
    /// The code is `None` if a signal ended the process.
    Exited(Option<i32>),
    TimedOut(Duration),
    NotStarted(String),
}

/// Completes a sentence that starts with the process's name.
impl std::fmt::Display for Ending {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Exited(Some(code)) => write!(f, "failed with exit code {code}"),
            Self::Exited(None) => write!(f, "was ended by a signal"),
            Self::TimedOut(limit) => write!(f, "timed out after {} s", limit.as_secs_f64()),
            Self::NotStarted(why) => write!(f, "could not start: {why}"),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Outcome {
    Pass,
    Fail,
    /// The test did not run to its end, so the run says nothing about the code under test.
    Void,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Run {
    pub(crate) result: Outcome,
    pub(super) exit: Option<i32>,
    /// The objects that the test wrote to its report, each with a boolean `ok`.
    pub(super) records: Vec<Value>,
    pub(super) output: String,
    /// The test's file and the line at which it failed, if the output shows that.
    pub(super) at: Option<String>,
    #[serde(skip)]
    pub(super) void_reason: Option<String>,
    #[serde(skip)]
    pub(super) passed_tests: usize,
    /// How many lines of the report were not records.
    #[serde(skip)]
    pub(super) unparsable: usize,
}

impl Run {
    /// `report` is what the test wrote, and `xml` the runner's own report of this run, if any.
    pub(crate) fn judge(
        runner: Runner,
        ending: &Ending,
        output: &str,
        report: &str,
        xml: &str,
    ) -> Self {
        let output = anstream::adapter::strip_str(output).to_string();
        let (records, unparsable) = records::parse(report);
        let mut run = Self {
            result: Outcome::Fail,
            exit: if let Ending::Exited(code) = ending { *code } else { None },
            unparsable,
            records,
            passed_tests: passed_in_xml(xml).max(passed_in_summary(&output)),
            output,
            at: None,
            void_reason: None,
        };
        if run.exit == Some(0) && run.failures().next().is_none() && run.checks() > 0 {
            run.result = Outcome::Pass;
        } else if let Some(why) = run.why_void(runner, ending, xml) {
            (run.result, run.void_reason) = (Outcome::Void, Some(why));
        }
        run
    }

    /// Nobody has read a generated test, so it must prove itself. `name` is that of its file.
    pub(crate) fn doubt_generated_test(&mut self, name: &str, source: &str) {
        let why = match self.result {
            _ if !self.records.is_empty() => return,
            Outcome::Pass => "the generated test passed without recording a check",
            Outcome::Fail if has_syntax_error(&self.output, name) => {
                "the generated test is not valid code"
            }
            Outcome::Fail
                if has_started(&self.output) && !source.to_lowercase().contains("test") =>
            {
                "the generator printed code, but no test"
            }
            Outcome::Fail | Outcome::Void => return,
        };
        (self.result, self.void_reason) = (Outcome::Void, Some(why.to_owned()));
    }

    /// Whether it passed with no sign, in its records or its `source`, that it checks anything.
    pub(crate) fn may_check_nothing(&self, source: &str) -> bool {
        const SIGNS: [&str; 6] = ["assert", "expect", "raise", "throw", "verify", "should"];
        let source = source.to_lowercase();
        self.result == Outcome::Pass
            && self.records.is_empty()
            && !SIGNS.iter().any(|sign| source.contains(sign))
    }

    /// Finds where the test failed. `name` is that of the file that ran, and `shown` is how the
    /// user knows it.
    pub(crate) fn locate_failure(&mut self, runner: Runner, name: &str, shown: &str) {
        let line = failed_line(runner, &self.output, name).filter(|_| self.result == Outcome::Fail);
        self.at = line.map(|line| format!("{shown}:{line}"));
        // The output tells of one failure, which must be the check that ended the run.
        let is_only = self.failures().count() == 1;
        if let (Some(at), Some(last)) = (&self.at, self.records.last_mut())
            && is_only
            && last["ok"] == false
            && last["at"].is_null()
        {
            last["at"] = at.as_str().into();
        }
    }

    fn why_void(&self, runner: Runner, ending: &Ending, xml: &str) -> Option<String> {
        if !matches!(ending, Ending::Exited(_)) {
            return Some(format!("the test run {ending}"));
        }
        if self.failures().next().is_some() {
            return None;
        }
        let has_run = !self.records.is_empty() || !xml.is_empty() || has_started(&self.output);
        if !has_run && let Some(line) = runner.start_failure(&self.output) {
            return Some(format!("the test run could not start: {}", shortened(line, 300)));
        }
        if only_lacks_coverage(&self.output) {
            let why = "one test cannot reach the project's threshold of coverage; turn that off in `probe.command`";
            return Some(why.to_owned());
        }
        if runner.found_no_tests(self.exit, &self.output) {
            return Some(format!("{} found no tests to run", runner.name()));
        }
        (self.exit == Some(0))
            .then(|| "the test run exited 0, but nothing shows that a test ran".into())
    }

    /// The number of records, or of passed tests if there are none.
    pub(super) fn checks(&self) -> usize {
        if self.records.is_empty() { self.passed_tests } else { self.records.len() }
    }

    pub(super) fn failures(&self) -> impl Iterator<Item = &Value> {
        self.records.iter().filter(|record| record["ok"] == false)
    }

    /// The dependency that every failed check names. The run's output is never searched for one.
    pub(super) fn blamed_id(&self) -> Option<&str> {
        let first = self.failures().next()?["dep"].as_str()?;
        self.failures().all(|record| record["dep"] == first).then_some(first)
    }
}
