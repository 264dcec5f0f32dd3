//! Requests, each translated to a call into `ide` and back.

mod annotate;
mod complete;
mod edit;
mod navigate;
mod rename;
mod symbols;

pub(super) use annotate::{code_lenses, inlay_hints};
pub(super) use complete::completion;
pub(super) use edit::{FIX_ALL, code_actions};
pub(super) use navigate::{definition, highlights, hover, references};
pub(super) use rename::{prepare_rename, rename};
pub(super) use symbols::*;
