//! What the server says beyond LSP: the results of `app`, with URIs and lines added.
//!
//! `editors/vscode/src/protocol.ts` is generated from these types.

#[cfg(test)]
mod tests;

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use tower_lsp::lsp_types::notification::Notification;

use crate::app::Refusal;
use crate::app::views::{
    Branch, BranchRequest, ItemView, NodeKind, ProjectView, SourceView, TraceLink,
};

/// What the server is doing, for a status bar. It is sent only to clients that ask for it.
pub(super) enum StatusNotification {}

impl Notification for StatusNotification {
    type Params = Status;
    const METHOD: &'static str = "flowline/status";
}

/// Answers `flowline/whenIdle`, with the same parameters.
///
/// It is no response, because a response could overtake the diagnostics that were sent before it.
pub(super) enum IdleNotification {}

impl Notification for IdleNotification {
    type Params = serde_json::Value;
    const METHOD: &'static str = "flowline/idle";
}

/// The `flowline/status` notification.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(super) struct Status {
    pub(super) state: ServerState,
    pub(super) projects: usize,
    /// Which kinds of thing the workspace has, so that a view with nothing to show can be hidden.
    pub(super) has_requirements: bool,
    pub(super) has_sources: bool,
    pub(super) has_flows: bool,
    pub(super) errors: usize,
    pub(super) warnings: usize,
    /// How many files have findings that are not shown.
    pub(super) held_back: usize,
    pub(super) offline: bool,
    pub(super) trusted: bool,
    pub(super) failed_sources: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub(super) enum ServerState {
    Indexing,
    Fetching,
    Ready,
}

/// A row of the tree that `flowline.changes` answers with.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct ChangeRow {
    pub(super) kind: ChangeKind,
    pub(super) label: String,
    pub(super) description: String,
    /// A word diff, with the words around each change.
    pub(super) markdown: Option<String>,
    pub(super) place: Option<Place>,
    pub(super) children: Vec<ChangeRow>,
}

#[derive(Clone, Copy, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub(super) enum ChangeKind {
    Section,
    Entry,
    Group,
    Reference,
    Remark,
    Added,
    Removed,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct Place {
    pub(super) uri: String,
    /// Counted from zero.
    pub(super) line: u32,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct Overview {
    /// The folder of fetched sources.
    pub(super) cache: String,
    pub(super) projects: Vec<Project>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct Project {
    #[serde(flatten)]
    pub(super) project: ProjectView,
    /// The URI of its `throughline.toml`.
    pub(super) config: String,
    pub(super) sources: Vec<Source>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct Source {
    #[serde(flatten)]
    pub(super) source: SourceView,
    #[serde(flatten)]
    pub(super) declared_at: Place,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(super) struct Item {
    #[serde(flatten)]
    pub(super) item: ItemView,
    pub(super) is_borrowed: bool,
    #[serde(flatten)]
    pub(super) place: Place,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(super) struct Trace {
    pub(super) focus: String,
    pub(super) is_truncated: bool,
    pub(super) nodes: Vec<TraceNode>,
    pub(super) edges: Vec<TraceLink>,
    /// The code that cites the focus.
    pub(super) code: Vec<Citation>,
    pub(super) refusals: Vec<Refusal>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct Citation {
    /// Its link type, file and line, and whether it is stale.
    pub(super) label: String,
    pub(super) place: Place,
}

/// A node that is no item has the link's target as its `uid`, and its other item fields are empty.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(super) struct TraceNode {
    pub(super) kind: NodeKind,
    #[serde(flatten)]
    pub(super) item: ItemView,
    pub(super) is_borrowed: bool,
    /// Null for a node that is no item.
    pub(super) uri: Option<String>,
    /// Counted from zero.
    pub(super) line: u32,
    /// Negative towards the roots, and zero for the focus.
    pub(super) level: isize,
}

/// Names an item by its project, which stays right while files are edited.
#[derive(Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct ItemId {
    pub(super) root: PathBuf,
    pub(super) uid: String,
}

/// The argument of `flowline.outline`.
#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct OutlineRequest {
    pub(super) focus: ItemId,
    /// Words that the items which link to the focus must fit.
    #[serde(default)]
    pub(super) filter: String,
    #[serde(default)]
    pub(super) branches: Vec<BranchRequest>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct Outline {
    pub(super) focus: LinkEnd,
    /// The items on the way to the roots, whose outgoing branches come unasked.
    pub(super) ancestors: Vec<String>,
    pub(super) branches: Vec<Branch<LinkEnd>>,
    /// The code that cites the focus.
    pub(super) code: Vec<Citation>,
    pub(super) refusals: Vec<Refusal>,
}

/// An end that is no item has the link's target as its `uid`, and its other item fields are empty.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(super) struct LinkEnd {
    pub(super) kind: NodeKind,
    #[serde(flatten)]
    pub(super) item: ItemView,
    pub(super) is_dead: bool,
    /// How many links lead on from it in the same direction.
    pub(super) onward: usize,
    pub(super) place: Option<Place>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(super) struct SearchResult {
    /// The best first.
    pub(super) items: Vec<FoundItem>,
    pub(super) is_truncated: bool,
    /// The sources that could not be searched.
    pub(super) failed_sources: Vec<String>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(super) struct FoundItem {
    #[serde(flatten)]
    pub(super) item: Item,
    pub(super) is_dead: bool,
    /// The part of its text where the words are.
    pub(super) excerpt: String,
}
