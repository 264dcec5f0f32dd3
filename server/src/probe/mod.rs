//! The composition probe: beads, tags, the prompt, and the verdict on a test's runs.
//!
//! Nothing here starts a process or writes a file. `load::probe` does.

mod bead;
pub(crate) mod codes;
mod config;
mod export;
mod prompt;
mod records;
mod report;
mod run;
mod runner;
mod subject;
mod tags;
#[cfg(test)]
mod tests;
mod tracker;

pub(crate) use bead::{Bead, ShowOutput};
pub(crate) use config::Config;
pub(crate) use export::{EXPORT_FILE, Export, MAX_EXPORT_BYTES, age};
pub(crate) use prompt::{PromptInputs, test_in_reply};
pub(crate) use report::{ProbeReport, Verdict};
pub(crate) use run::{Ending, Run};
pub(crate) use runner::{Runner, RunnerInputs, java_package, java_types, slug, test_ending};
pub(crate) use subject::{Dependency, Subject};
pub(crate) use tags::tag_being_typed;
pub(crate) use tracker::Tracker;
