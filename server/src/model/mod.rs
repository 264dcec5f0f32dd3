//! The data types that all domains share. This module knows no domain and does no IO.

mod audit;
mod code_settings;
pub(crate) mod codes;
mod files;
mod finding;
mod occurrence;
mod offers;
mod preferences;
mod rule;
mod settings;
mod stale;

pub(crate) use audit::Audit;
pub(crate) use code_settings::CodeSettings;
pub(crate) use files::{
    DirEntry, FileKind, Files, Found, Listing, MAX_FILE_BYTES, ReadError, Search, Unreadable,
    is_markdown, normalized, slashed,
};
pub(crate) use finding::{Applicability, Change, Finding, Fix, Location, Part};
pub(crate) use occurrence::{Occurrence, Symbol, SymbolKind};
pub(crate) use offers::{
    Action, Command, Completion, CompletionKind, Completions, Hover, Lens, Renaming,
};
pub(crate) use preferences::{PREFERENCES_FILE, Preferences};
pub(crate) use rule::{Rule, RuleKind, Severity, rules};
pub(crate) use settings::{Behaviour, Environment, Settings};
pub(crate) use stale::{PathSet, Stale};
