//! The place that a completion fills: how much text it replaces, and how it is written there.
//!
//! The domains say what may be written. This module sees to it that nothing else changes. It reads
//! the text around the cursor, since a file seldom parses while it is being typed.

mod quote;
mod scalar;
mod word;
mod yaml;

pub(super) use quote::Quote;
pub(crate) use scalar::Scalar;
pub(super) use scalar::Syntax;
pub(super) use word::Word;
pub(super) use yaml::{Role, YamlPlace};
