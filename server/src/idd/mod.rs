//! Intent-Driven Design compositions: recognising, checking, merging and planning them.
//!
//! A *composition* describes a piece of work for agents in five *primitives*: an intent, triggers,
//! agents, context and behaviours. Its *form* is YAML, Markdown or JSON. A *bundle* is a folder of
//! compositions and agents, which may include other bundles. A *recipe* is what a composition
//! compiles to, and what most bundles hold.
//!
//! `forms` reads a file, `resolve` finds its agents, `rules` checks it, and `merge` combines it with
//! the rest of its bundle. `catalogue` runs those steps. A workspace has tens of compositions, so all
//! of them are read again when one changes.

mod bases;
mod bundles;
mod catalogue;
pub(crate) mod codes;
mod composition;
mod config;
mod edit;
mod file_name;
mod forms;
mod graph;
mod merge;
mod names;
mod occurrences;
mod order;
pub(crate) mod plan;
mod profile;
pub(crate) mod recipe;
mod recognise;
mod rename;
mod resolve;
mod resolved;
mod roster;
mod rules;
mod stack;
#[cfg(test)]
mod tests;

pub(crate) use bases::neighbouring_bundles;
pub(crate) use bundles::is_bundle_file;
pub(crate) use catalogue::{Catalogue, IddFile, Source};
pub(crate) use composition::Form;
pub(crate) use config::Config;
pub(crate) use file_name::form_of;
pub(crate) use forms::markdown::{Section, sections_at};
pub(crate) use forms::{CONFIRMATIONS, keys_under};
pub(crate) use names::{SpannedText, name_key};
pub(crate) use profile::AgentProfile;
pub(crate) use recognise::{Kind, kind_of};
pub(crate) use resolved::ResolvedComposition;
pub(crate) use roster::AgentIndex;
