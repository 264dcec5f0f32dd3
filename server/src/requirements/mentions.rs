//! The findings on references in running text: an item's prose, Markdown and comments in code.

use std::cell::LazyCell;
use std::path::Path;

use super::codes::{DANGLING_MENTION, RETIRED_MENTION};
use super::graph::{Graph, LOCAL};
use super::item::Mention;
use super::{Project, Workspace};
use crate::model::{Files, Finding, Part, is_markdown};
use crate::syntax::markdown::fenced_blocks;

/// A bare UID that names nothing may be another project's, so only `ns:UID` can dangle.
pub(super) fn judge(graph: &Graph, Mention { reference, span }: &Mention) -> Option<Finding> {
    let finding = match graph.find(LOCAL, reference) {
        Some(member) if graph.is_dead(member) => {
            let message = format!("`{reference}` is `{}`", member.item.status);
            Finding::new(RETIRED_MENTION, *span, message)
        }
        None if reference.contains(':') && graph.is_missing(LOCAL, reference) => {
            Finding::new(DANGLING_MENTION, *span, format!("`{reference}` does not exist"))
                .on(Part::Mention(reference.clone()))
        }
        _ => return None,
    };
    Some(finding.about(reference.clone()))
}

impl Workspace {
    /// The projects that a mention in a file may be meant for: its own, or else any around it.
    pub(crate) fn readers_of<'a>(&'a self, path: &Path) -> Vec<&'a Project> {
        match self.project_of(path) {
            Some(own) => vec![own],
            None => self.graphs_around(path).collect(),
        }
    }

    /// A mention is sound if it is sound in any graph that it may be meant for.
    pub(super) fn judge_mentions(
        &self,
        files: &dyn Files,
        path: &Path,
    ) -> Vec<(&Project, Finding)> {
        let mentions = self.texts.mentions(path);
        if mentions.is_empty() {
            return Vec::new();
        }
        let readers = self.readers_of(path);
        let judge_anywhere = |mention: &Mention| {
            let is_live = |graph: &Graph| {
                graph.find(LOCAL, &mention.reference).is_some_and(|one| !graph.is_dead(one))
            };
            let mut faults = readers.iter().map(|&one| Some((one, judge(&one.graph, mention)?)));
            faults
                .find_map(|fault| fault)
                .filter(|_| !readers.iter().any(|one| is_live(&one.graph)))
        };
        // A generated region only repeats the links that it shows.
        let document = readers.iter().find_map(|project| project.documents.by_path.get(path));
        let is_generated = |span| document.is_some_and(|it| it.regions.holding(span).is_some());
        // An example in a code block may cite what does not exist.
        let examples = LazyCell::new(|| match is_markdown(path) {
            true => fenced_blocks(&files.read(path).unwrap_or_else(|error| error.salvage())),
            false => Vec::new(),
        });
        let is_prose = |(_, Finding { span, .. }): &(&Project, Finding)| {
            !is_generated(*span)
                && !self.is_in_citation(path, *span)
                && !examples.iter().any(|block| block.range().contains(&span.start()))
        };
        mentions.iter().filter_map(judge_anywhere).filter(is_prose).collect()
    }
}
