//! Citations of items in code, in the notation of throughline's `reconcile` script.
//!
//! A `Codebase` says which files are code and which graphs they may cite. `resolve` finds the item
//! behind each reference, `coverage` sums that up for each graph, and `rules` judges both ends.

mod codebase;
mod coverage;
mod resolve;
mod rules;

pub(crate) use codebase::{Codebase, IGNORE_FILE};
pub(super) use coverage::Coverage;
pub(super) use resolve::stamp_of;
pub(crate) use resolve::{Cited, CodeLink, Purpose};
