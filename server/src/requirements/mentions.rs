//! The findings on references in running text: an item's prose, Markdown and comments in code.

use std::cell::LazyCell;
use std::path::Path;

use super::code::stamp_of;
use super::codes::{DANGLING_MENTION, RETIRED_MENTION};
use super::graph::{Graph, LOCAL};
use super::item::Mention;
use super::{Project, Stamp, Workspace};
use crate::model::{Files, Finding, Part, is_markdown};
use crate::syntax::markdown::fenced_blocks;
use crate::text::Span;

/// A reference that is no link: a mention, or a citation in code.
pub(crate) struct Naming<'a> {
    pub(crate) path: &'a Path,
    pub(crate) span: Span,
    pub(crate) reference: &'a str,
    pub(crate) stamp: Option<Stamp<'a>>,
}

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

/// Reports a mention whose meaning a moved pin has changed.
pub(super) fn judge_move(project: &Project, mention: &Mention) -> Option<Finding> {
    let Mention { reference, span } = mention;
    let mut finding = project.moved.judge(&project.graph, reference, *span, None)?;
    finding.message += "\nA mention has no stamp, so even one that is right stays marked until the base has \
         this pin.";
    Some(finding.on(Part::Mention(reference.clone())))
}

impl Workspace {
    /// The projects that a mention in a file may be meant for: its own, or else any around it.
    fn readers_of<'a>(&'a self, path: &Path) -> Vec<&'a Project> {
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
            if readers.iter().any(|one| is_live(&one.graph)) {
                return None;
            }
            readers.iter().find_map(|&one| Some((one, judge(&one.graph, mention)?)))
        };
        let judge_moves = |mention| {
            readers.iter().find_map(|&project| Some((project, judge_move(project, mention)?)))
        };
        let found = mentions.iter().flat_map(|one| [judge_anywhere(one), judge_moves(one)]);
        let is_prose = self.prose_test(files, path);
        found.flatten().filter(|(_, finding)| is_prose(finding.span)).collect()
    }

    /// Tells whether a span of a file is running text, in which a reference is meant as written.
    fn prose_test(&self, files: &dyn Files, path: &Path) -> impl Fn(Span) -> bool {
        // A generated region only repeats the links that it shows.
        let mut readers = self.readers_of(path).into_iter();
        let document = readers.find_map(|project| project.documents.by_path.get(path));
        // An example in a code block may cite what does not exist.
        let examples = LazyCell::new(move || match is_markdown(path) {
            true => fenced_blocks(&files.read(path).unwrap_or_else(|error| error.salvage())),
            false => Vec::new(),
        });
        move |span| {
            document.is_none_or(|it| it.regions.holding(span).is_none())
                && !self.is_in_citation(path, span)
                && !examples.iter().any(|block| block.range().contains(&span.start()))
        }
    }

    /// Every reference to a project's graph in its items' prose, in Markdown and in code.
    pub(crate) fn namings<'a>(
        &'a self,
        files: &dyn Files,
        project: &'a Project,
    ) -> Vec<Naming<'a>> {
        let naming = |path: &'a Path, Mention { reference, span }: &'a Mention| Naming {
            path,
            span: *span,
            reference,
            stamp: None,
        };
        let is_meant = |other: &Project| other.root == project.root;
        let graph = &project.graph;
        let mut found = Vec::new();
        for member in graph.items().filter(|one| one.scope == LOCAL && !graph.is_retired(one)) {
            found.extend(member.item.mentions.iter().map(|one| naming(&member.item.path, one)));
        }
        for path in self.texts.paths() {
            if self.readers_of(path).into_iter().any(is_meant) {
                let is_prose = self.prose_test(files, path);
                let mentions = self.texts.mentions(path).iter().filter(|one| is_prose(one.span));
                found.extend(mentions.map(|one| naming(path, one)));
            }
            for (_, cited) in self.references(path) {
                if self.graph_of(path, cited).is_ok_and(is_meant) {
                    let (span, reference) = (cited.target.span, &cited.target.text);
                    found.push(Naming { path, span, reference, stamp: stamp_of(cited) });
                }
            }
        }
        found.sort_by_key(|one| (one.path, one.span));
        found
    }
}
