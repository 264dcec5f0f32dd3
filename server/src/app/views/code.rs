//! The places in code that cite an item.

use std::path::Path;

use serde::Serialize;

use crate::model::{Location, slashed};
use crate::requirements::code::CodeLink;
pub(crate) use crate::requirements::code::Purpose;
use crate::requirements::graph::{Graph, Member};
use crate::world::World;

#[derive(Clone, Debug, Serialize)]
pub(crate) struct CodePlace {
    /// From the root of its repository.
    pub(crate) file: String,
    /// Counted from one.
    pub(crate) line: usize,
    pub(crate) link: String,
    /// The item has changed since the citation was stamped, so this counts for nothing.
    #[serde(rename = "stale")]
    pub(crate) is_stale: bool,
    #[serde(skip)]
    pub(crate) location: Location,
    /// What it counts for.
    #[serde(skip)]
    pub(crate) coverage: Purpose,
}

impl CodePlace {
    pub(in crate::app) fn new(world: &World, CodeLink { path, cited }: &CodeLink<'_>) -> Self {
        let root = world.requirements().codebase_of(path).map_or(Path::new(""), |it| &it.root);
        Self {
            file: slashed(path, root),
            line: cited.citation.line,
            link: cited.citation.link_type.text.to_string(),
            is_stale: cited.is_stale(),
            location: Location::new(&***path, cited.reference.span),
            coverage: if cited.counts() { cited.purpose() } else { Purpose::Other },
        }
    }

    pub(in crate::app) fn all(world: &World, graph: &Graph, member: &Member) -> Vec<Self> {
        let links = world.requirements().code_links(graph, member);
        links.iter().map(|link| Self::new(world, link)).collect()
    }

    /// `FILE:LINE`, with a word if it is stale.
    pub(crate) fn place(&self) -> String {
        format!("{}:{}{}", self.file, self.line, if self.is_stale { " (stale)" } else { "" })
    }
}

impl std::fmt::Display for CodePlace {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} {}", self.link, self.place())
    }
}
