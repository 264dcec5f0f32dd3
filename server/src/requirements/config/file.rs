//! `throughline.toml` as it is written, before any release gives it a meaning.

use std::path::Path;
use std::sync::Arc;

use super::advice::TABLES;
use crate::model::{Finding, ReadError};
use crate::syntax::{Node, toml};
use crate::text::{Span, Text, lines};

#[derive(Debug)]
pub(crate) struct ConfigFile {
    pub(crate) path: Arc<Path>,
    pub(crate) root: Node,
    /// Why the file could not be read or parsed whole.
    pub(super) fault: Option<Finding>,
    /// Lines were dropped to get past a syntax error.
    pub(in crate::requirements) is_salvaged: bool,
    /// The top-level tables that may have lost something.
    pub(super) damaged: Vec<&'static str>,
}

impl ConfigFile {
    pub(crate) fn parse(path: &Path, text: &Result<Text, ReadError>) -> Self {
        let body = text.clone().unwrap_or_else(|error| error.salvage());
        let parsed = toml::parse(&body);
        let mut damaged: Vec<_> =
            parsed.dropped.iter().flat_map(|&line| tables_hit(&body, line)).collect();
        if text.is_err() && body.is_empty() {
            damaged.extend(TABLES);
        }
        let fault = match text {
            Ok(_) => parsed.error.as_ref().map(Finding::from),
            Err(error) => Some(error.finding()),
        };
        let is_salvaged = parsed.error.is_some();
        Self { path: path.into(), root: parsed.root, fault, is_salvaged, damaged }
    }

    /// Whether two sound files differ at most in their comments and their layout.
    pub(in crate::requirements) fn has_values_of(&self, other: &Self) -> bool {
        // Unlike equality, the printed form tells `1` from `true`, and has the keys in order.
        self.fault.is_none()
            && other.fault.is_none()
            && self.root.to_string() == other.root.to_string()
    }
}

/// The top-level tables that a dropped line may have belonged to.
fn tables_hit(text: &str, dropped: Span) -> impl Iterator<Item = &'static str> {
    let above = lines(text).take_while(|line| line.start() < dropped.start());
    let header = above.filter_map(|line| line.of(text).trim_start().strip_prefix('[')).last();
    let header =
        header.filter(|_| !dropped.of(text).trim_start().starts_with('[') && dropped.start() > 0);
    let name = header
        .and_then(|header| header.trim_start_matches(['[', ' ']).split(['.', ']', ' ']).next());
    TABLES.into_iter().filter(move |&table| name.is_none_or(|name| name == table))
}
