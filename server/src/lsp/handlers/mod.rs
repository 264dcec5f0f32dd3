//! Requests, each translated to a call into `ide` and back.

mod edit;
mod navigate;

pub(super) use edit::code_actions;
pub(super) use navigate::{definition, hover};
