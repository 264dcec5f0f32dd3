//! An item, as every result shows it.

use std::path::PathBuf;

use serde::Serialize;

use crate::requirements::graph::{Graph, Member};
use crate::text::Span;

#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct ItemView {
    /// As the project would cite it.
    pub(crate) uid: String,
    #[serde(rename = "type")]
    pub(crate) kind: String,
    pub(crate) status: String,
    pub(crate) title: String,
    pub(crate) text: String,
    /// The namespace that it is borrowed from.
    pub(crate) source: Option<String>,
    pub(crate) file: String,
    /// The file's exact name, which need not be UTF-8.
    #[serde(skip)]
    pub(crate) path: PathBuf,
    #[serde(skip)]
    pub(crate) uid_span: Span,
}

impl ItemView {
    pub(super) fn new(graph: &Graph, member: &Member) -> Self {
        let item = &member.item;
        Self {
            uid: graph.label(member).into(),
            kind: item.kind.to_string(),
            status: item.status.to_string(),
            title: item.prose("title").into_owned(),
            text: item.prose("text").into_owned(),
            source: graph.source(member.scope).map(|source| source.name.to_string()),
            file: item.path.to_string_lossy().into_owned(),
            path: item.path.to_path_buf(),
            uid_span: item.uid_span,
        }
    }
}
