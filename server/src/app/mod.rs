//! The use cases: each thing that a user can ask for is one function here, with a typed result.
//!
//! A front end parses a request, calls one of these, and words the answer. Nothing here prints,
//! prompts, or knows clap or a protocol. `docs/contributing.md` shows how to add a use case.

pub(crate) mod background;
pub(crate) mod check;
pub(crate) mod citations;
pub(crate) mod conversation;
pub(crate) mod demo;
pub(crate) mod diff;
pub(crate) mod docs;
mod edit;
mod error;
mod fetch;
pub(crate) mod flow;
pub(crate) mod guard;
pub(crate) mod hover;
mod open;
pub(crate) mod plan;
pub(crate) mod probe;
mod refusal;
pub(crate) mod rename;
pub(crate) mod rules;
pub(crate) mod source;
pub(crate) mod views;

pub(crate) use edit::create_file;
pub(crate) use error::{Error, Result};
pub(crate) use open::{Needs, Selection, open, open_tracked};
pub(crate) use refusal::Refusal;
