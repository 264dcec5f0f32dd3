//! Requirement graphs, judged as throughline judges them.
//!
//! Files are lowered to `Item`s and kept in a `Tree` per folder. A `Project` binds its sources and
//! joins their trees into a `Graph`, which the rules read. This is the only incremental domain.
//!
//! Where releases of throughline differ, the code consults the project's `Behaviour`.

mod baseline;
mod behaviour;
mod binding;
mod blob;
mod built;
pub(crate) mod code;
pub(crate) mod codes;
pub(crate) mod config;
pub(crate) mod documents;
mod filter;
mod fingerprint;
pub(crate) mod graph;
pub(crate) mod item;
mod mentions;
mod moved;
mod occurrences;
mod project;
mod register;
mod rules;
pub(crate) mod search;
mod signatures;
mod singles;
mod successors;
mod text_index;
mod texts;
mod time;
pub(crate) mod trace;
mod tree;
pub(crate) mod uid;
mod unreadable;
mod workspace;

pub(crate) use baseline::{Baseline, Fork, Record};
pub(crate) use binding::{Fetch, Source};
pub(crate) use blob::BlobId;
pub(crate) use config::{CONFIG_FILE, Pin};
pub(crate) use filter::View;
pub(crate) use fingerprint::Fingerprint;
pub(crate) use moved::{MovedSources, Stamp};
pub(crate) use project::{History, Project};
pub(crate) use register::{MANIFEST, Register};
pub(crate) use successors::Successors;
pub(crate) use texts::Surveyed;
pub(crate) use workspace::Workspace;
