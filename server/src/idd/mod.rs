//! Intent-Driven Design compositions: recognising, checking, merging and planning them.
//!
//! Each form is lowered to one `Composition`, and every rule reads only that. A workspace has tens
//! of compositions, so all of them are read again when one changes.

mod bundles;
mod catalogue;
pub(crate) mod codes;
mod composition;
mod config;
mod edit;
mod forms;
mod graph;
mod merge;
mod occurrences;
mod order;
pub(crate) mod plan;
mod profile;
mod recognise;
mod rename;
mod resolve;
mod roster;
mod rules;
mod stack;
#[cfg(test)]
mod tests;
mod word;

pub(crate) use bundles::is_bundle_file;
pub(crate) use catalogue::{Catalogue, Checked, CompositionFile, Source};
pub(crate) use composition::{Behavior, Form};
pub(crate) use config::Config;
pub(crate) use forms::markdown::{Section, sections_at};
pub(crate) use forms::{CONFIRMATIONS, keys_under};
pub(crate) use profile::Profile;
pub(crate) use recognise::{form_of, is_composition};
pub(crate) use word::{Word, norm};
