//! Fixes that search the graph, and so are worked out only when asked for.

use std::path::Path;

use super::nearest::{MOST_SUGGESTIONS, nearest_items, other_spelling};
use super::{code, create, relink, renumber, retarget, stamp};
use crate::model::{Finding, Fix, Part};
use crate::requirements::codes::{
    CITATION_CHANGED, CODE_STALE, DANGLING_LINK, DELETED_LINK_TARGET, STALE_REGION, SUSPECT_LINK,
    UID_TAKEN, UNCHECKED_LINK, UNSERVED_ROOT,
};
use crate::requirements::graph::{Edge, Graph, LOCAL, Member};
use crate::requirements::{Project, Successors};
use crate::text::{Span, TextEdit, line_at};
use crate::world::World;

pub(in crate::ide) fn fixes(world: &World, path: &Path, finding: &Finding) -> Vec<Fix> {
    if finding.rule == CODE_STALE {
        return Vec::from_iter(code::stamp_fix(world, path, finding.span));
    }
    let Some(project) = reader(world, path, finding) else { return Vec::new() };
    let (graph, text) = (&project.graph, world.text(path));
    let member = graph.member_at(LOCAL, path);
    let file = File { project, graph, path, text: &text, member };
    match (&finding.part, member) {
        (Some(Part::Link(index)), Some(member)) => {
            let edge = member.edges().nth(*index);
            edge.map(|edge| file.link_fixes(finding, edge)).unwrap_or_default()
        }
        (Some(Part::Mention(written)), _) if finding.rule == CITATION_CHANGED => {
            retarget::text_fixes(world, project, path, finding.span, written)
        }
        (Some(Part::Mention(written)), _) => file.dangling_fixes(written, finding.span, None),
        (Some(Part::ItemArgument(written)), _) => {
            let is_shown = |other: &Member| other.scope == LOCAL && !other.is_tombstone;
            let nearest = nearest_items(graph, written, None, is_shown);
            nearest.into_iter().map(|other| file.retarget(finding.span, other)).collect()
        }
        (None, None) if finding.rule == STALE_REGION => Vec::from_iter(file.refresh_all()),
        (None, Some(member)) if finding.rule == UNSERVED_ROOT => {
            create::children(graph, member, &text)
        }
        (None, Some(member)) if finding.rule == UID_TAKEN => {
            Vec::from_iter(renumber::fix(world, project, member))
        }
        _ => Vec::new(),
    }
}

/// The one among [`fixes`] that is safe, found without a search of the graph.
pub(in crate::ide) fn safe_fix(world: &World, path: &Path, finding: &Finding) -> Option<Fix> {
    let graph = &reader(world, path, finding)?.graph;
    let member = graph.member_at(LOCAL, path);
    let (written, span) = match finding.part.as_ref()? {
        Part::Link(index) if finding.rule == DANGLING_LINK => {
            let link = member?.item.links.get(*index)?;
            (&link.target, link.target_span)
        }
        Part::Mention(written) if finding.rule != CITATION_CHANGED => (written, finding.span),
        _ => return None,
    };
    Some(retarget_fix(graph, path, span, other_spelling(graph, written, member)?).safe())
}

/// The title shows what the new target says, so that nobody picks a number unseen.
fn retarget_fix(graph: &Graph, path: &Path, span: Span, target: &Member) -> Fix {
    let label = graph.label(target);
    let title = format!("Change to `{label}` ({})", target.item.caption());
    Fix::edit(title, path, TextEdit::replace(span, &*label))
}

/// The project in which a finding's references are read, unless the file is a source's.
fn reader<'a>(world: &'a World, path: &Path, finding: &Finding) -> Option<&'a Project> {
    let workspace = world.requirements();
    match (workspace.cited_project(path, finding.span), workspace.view_of(path)) {
        (Some(cited), _) => Some(cited),
        (None, Some((project, scope))) => (scope == LOCAL).then_some(project),
        (None, None) => {
            let (label, _) = finding.subject.split_once(':')?;
            workspace.graphs_around(path).find(|one| one.graph.scope_named(label).is_some())
        }
    }
}

/// What can be done where nothing is wrong.
pub(in crate::ide) fn actions(world: &World, path: &Path, span: Span) -> Vec<Fix> {
    let Some((graph, member)) = world.requirements().item_at(path) else {
        return Vec::from_iter(code::stamp_fix(world, path, span));
    };
    if member.scope != LOCAL || member.item.is_broken {
        return Vec::new();
    }
    let text = world.text(path);
    let mut fixes = Vec::from_iter(
        stamp::link_at(member, span, &text).and_then(|edge| stamp::fix(graph, edge, &text)),
    );
    if line_at(&text, member.item.uid_span.start()).meets(span) && !member.is_tombstone {
        fixes.extend(create::children(graph, member, &text));
    }
    fixes
}

/// One of the project's own files.
#[derive(Clone, Copy)]
struct File<'a> {
    project: &'a Project,
    graph: &'a Graph,
    path: &'a Path,
    text: &'a str,
    member: Option<&'a Member>,
}

impl<'a> File<'a> {
    fn link_fixes(self, finding: &Finding, edge: Edge<'_>) -> Vec<Fix> {
        if finding.rule == DANGLING_LINK {
            self.dangling_fixes(&edge.link.target, edge.link.target_span, Some(edge))
        } else if [DELETED_LINK_TARGET, UNCHECKED_LINK].contains(&finding.rule) {
            let retarget = |other| self.retarget(edge.link.target_span, other).judgement();
            let replacements = self.replacements(edge).into_iter().map(retarget);
            let title = format!("Remove the link to `{}`", edge.link.target);
            replacements.chain(relink::fix(title, edge, Vec::new(), self.text)).collect()
        } else if finding.rule == SUSPECT_LINK {
            Vec::from_iter(stamp::fix(self.graph, edge, self.text))
        } else if finding.rule == CITATION_CHANGED {
            retarget::link_fixes(self.project, edge, self.text)
        } else {
            Vec::new()
        }
    }

    fn dangling_fixes(self, written: &str, span: Span, link: Option<Edge<'_>>) -> Vec<Fix> {
        let is_other = |other: &Member| self.member.is_none_or(|own| own.id != other.id);
        let nearest = nearest_items(self.graph, written, link, is_other);
        let meant = other_spelling(self.graph, written, self.member).map(|meant| meant.id);
        let retarget = |other: &Member| self.retarget(span, other).safe_if(Some(other.id) == meant);
        let created = create::missing_item(self.graph, written, self.text);
        nearest.into_iter().map(retarget).chain(created).collect()
    }

    /// The live items that read most like a link's deleted target, and then those with a near UID.
    fn replacements(self, edge: Edge<'_>) -> Vec<&'a Member> {
        let Some(deleted) = stamp::target(self.graph, edge) else { return Vec::new() };
        let is_wanted = |other: &Member| {
            other.id != edge.from.id
                && !other.is_tombstone
                && self.graph.config.allows_link(&edge.link.kind, None, Some(&other.item.kind))
        };
        let wanted = self.graph.items().filter(|one| one.scope == deleted.scope && is_wanted(one));
        let alike =
            Successors::between(vec![&deleted.item], wanted.map(|one| &*one.item).collect());
        let alike = alike.of(&deleted.item.uid).iter();
        let mut found: Vec<_> =
            alike.filter_map(|other| self.graph.find(deleted.scope, &other.uid)).collect();
        let is_new = |other: &Member| is_wanted(other) && found.iter().all(|it| it.id != other.id);
        found.extend(nearest_items(self.graph, &edge.link.target, Some(edge), is_new));
        found.truncate(MOST_SUGGESTIONS);
        found
    }

    fn refresh_all(self) -> Option<Fix> {
        let findings = self.project.findings(self.path).into_iter();
        let stale = findings.filter(|finding| finding.rule == STALE_REGION);
        let changes: Vec<_> =
            stale.flat_map(|finding| finding.fixes).flat_map(|fix| fix.changes).collect();
        (changes.len() > 1).then(|| Fix::new("Refresh every region of this document", changes))
    }

    fn retarget(self, span: Span, target: &Member) -> Fix {
        retarget_fix(self.graph, self.path, span, target)
    }
}
