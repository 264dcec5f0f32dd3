//! The composition probe, which tests that separately built parts of a program fit together.
//!
//! A *bead* is an issue in the `bd` tracker, and the *export* is the tracker's JSONL file. A
//! *coordinator* is a bead that joins the outputs of the beads it depends on. A *probe* is a test of
//! a coordinator, and a *tag* such as `probe: ID` asks for one.
//!
//! This module reads beads, writes the prompt for a test, and judges the test's runs. It starts no
//! process and writes no file.

mod bead;
pub(crate) mod codes;
mod config;
mod export;
mod output;
mod prompt;
mod pytest;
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
pub(crate) use export::{EXPORT_FILE, Export, MAX_EXPORT_BYTES};
pub(crate) use prompt::{PromptInputs, test_in_reply};
pub(crate) use pytest::PytestSetup;
pub(crate) use report::{ProbeReport, Verdict};
pub(crate) use run::{Ending, Run};
pub(crate) use runner::{Runner, RunnerInputs, java_package, java_types, slug, test_ending};
pub(crate) use subject::{Dependency, Subject};
pub(crate) use tags::{id_being_typed, possible_tags};
pub(crate) use tracker::{Tracker, is_project};
