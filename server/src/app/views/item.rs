//! An item, as every result shows it.

use std::path::PathBuf;

use serde::Serialize;

use crate::app::error::{Error, Result};
use crate::app::refusal;
use crate::requirements::graph::{Graph, LOCAL, Member};
use crate::text::{Span, did_you_mean, listed, nearest};
use crate::world::World;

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
    /// The number that its standard gives it.
    pub(crate) clause: Option<String>,
    /// The namespace that it is borrowed from.
    pub(crate) source: Option<String>,
    pub(crate) file: String,
    /// The file's exact name, which need not be UTF-8.
    #[serde(skip)]
    pub(crate) path: PathBuf,
    #[serde(skip)]
    pub(crate) uid_span: Span,
}

/// The item that a UID, an `ns:UID` or a clause number such as `asvs:V2.1.7` names.
pub(in crate::app) fn resolve<'a>(
    world: &World,
    graph: &'a Graph,
    reference: &str,
) -> Result<&'a Member> {
    if let Some(member) = graph.find(LOCAL, reference) {
        return Ok(member);
    }
    let message = match graph.with_clause(reference)[..] {
        [only] => return Ok(only),
        [] if graph.is_unknown(reference) => {
            let consequence = Some("The item may be in what could not be read.");
            return Err(Error::refused(&refusal::of_graph(world, graph), consequence));
        }
        [] => {
            let hint = did_you_mean(nearest(reference, graph.items().map(|one| graph.label(one))));
            format!("there is no item `{reference}`{hint}")
        }
        ref several => {
            let labels = listed(several.iter().map(|member| graph.label(member)));
            format!("`{reference}` is the clause number of several items; choose one of {labels}")
        }
    };
    Err(Error::NotFound { message, refusals: refusal::of_graph(world, graph) })
}

impl ItemView {
    /// Its clause number and title.
    pub(crate) fn caption(&self) -> String {
        let clause = self.clause.as_ref().filter(|clause| !self.title.starts_with(*clause));
        clause.map_or(self.title.clone(), |clause| format!("{clause} {}", self.title))
    }

    pub(super) fn new(graph: &Graph, member: &Member) -> Self {
        let item = &member.item;
        Self {
            uid: graph.label(member).into(),
            kind: item.kind.to_string(),
            status: item.status.to_string(),
            title: item.prose("title").into_owned(),
            text: item.prose("text").into_owned(),
            clause: item.clause().map(String::from),
            source: graph.source(member.scope).map(|source| source.name.to_string()),
            file: item.path.to_string_lossy().into_owned(),
            path: item.path.to_path_buf(),
            uid_span: item.uid_span,
        }
    }
}
