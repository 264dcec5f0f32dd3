//! Stamps. Each records a person's judgement of one link, so no action sets more than one.

use std::path::Path;
use std::sync::Arc;

use crate::model::Fix;
use crate::requirements::config::Config;
use crate::requirements::graph::{Edge, Graph, Member};
use crate::requirements::item::Item;
use crate::requirements::{Fingerprint, Pin};
use crate::syntax::{Node, Style, yaml};
use crate::text::escape::{code, markdown};
use crate::text::{Run, Span, TextEdit, line_at, line_ending, word_diff};
use crate::world::World;

fn target<'a>(graph: &'a Graph, edge: Edge<'_>) -> Option<&'a Member> {
    graph.target(edge.slot()?).filter(|target| !target.item.is_broken)
}

pub(super) fn confirm(graph: &Graph, member: &Member, at: Span, text: &str) -> Option<Fix> {
    let edge = member
        .edges()
        .find(|edge| edge.link.stamp.as_ref().is_some_and(|stamp| stamp.span.meets(at)))?;
    let (stamp, fingerprint) = (edge.link.stamp.as_ref()?, graph.fingerprint(target(graph, edge)?));
    if fingerprint.matches(stamp) || stamp.span.of(text).lines().nth(1).is_some() {
        return None;
    }
    let title = format!("Confirm the link to `{}` as that now reads", edge.link.target);
    Some(Fix::edit(
        title,
        &member.item.path,
        TextEdit::replace(stamp.span, fingerprint.to_string()),
    ))
}

/// Stamps the unstamped link at a span.
pub(super) fn add(graph: &Graph, member: &Member, at: Span, text: &str) -> Option<Fix> {
    let document = yaml::parse(text);
    let lines = |link: &Node| line_at(text, link.span.start()).cover(link.span);
    let links = document.root.get("links")?.items();
    let link = links
        .iter()
        .find(|link| link.span.meets(at))
        .or_else(|| links.iter().find(|link| lines(link).meets(at)))?;
    let edge = member.edges().find(|edge| {
        link.get("target").is_some_and(|target| target.span == edge.link.target_span)
    })?;
    let stamp = graph.fingerprint(target(graph, edge).filter(|_| edge.link.stamp.is_none())?);
    let edit = match (link.get("stamp"), link.style) {
        (Some(null), _) => TextEdit::replace(
            null.span,
            format!("{}{stamp}", if null.span.is_empty() { " " } else { "" }),
        ),
        (None, Style::Flow) => TextEdit::insert(
            link.entries().last()?.value.outer_span().end(),
            format!(", stamp: {stamp}"),
        ),
        (None, _) => {
            let first_key = link.entries().first()?.key.outer_span().start();
            let indent = " ".repeat(first_key - line_at(text, first_key).start());
            TextEdit::insert(
                line_at(text, link.span.end()).end(),
                format!("{}{indent}stamp: {stamp}", line_ending(text)),
            )
        }
    };
    Some(Fix::edit(format!("Stamp the link to `{}`", edge.link.target), &member.item.path, edit))
}

/// A link whose stamp is of some earlier text, and where that text may be found.
pub(crate) struct SuspectLink {
    pub(crate) span: Span,
    pub(crate) target: Arc<Item>,
    /// That of its source, if the target was fetched by url.
    pub(crate) pin: Option<Pin>,
    config: Arc<Config>,
    stamp: Node,
}

/// The suspect link whose stamp or target is under the cursor.
pub(crate) fn suspect_link(world: &World, path: &Path, offset: usize) -> Option<SuspectLink> {
    let (graph, member) = world.requirements().item_at(path)?;
    member.edges().find_map(|edge| {
        let stamp = edge.link.stamp.as_ref()?;
        let span =
            [stamp.span, edge.link.target_span].into_iter().find(|span| span.touches(offset))?;
        let target =
            target(graph, edge).filter(|target| !graph.fingerprint(target).matches(stamp))?;
        let (scope, pin) = (
            &graph.scopes[target.scope],
            graph.source(target.scope).and_then(|source| source.declaration.pin()),
        );
        Some(SuspectLink {
            span,
            target: target.item.clone(),
            pin: pin.cloned(),
            config: scope.config.clone(),
            stamp: stamp.clone(),
        })
    })
}

impl SuspectLink {
    /// Markdown on what changed. `versions` are earlier states of the target, each with its place.
    pub(crate) fn explain(&self, mut versions: impl Iterator<Item = (String, Item)>) -> String {
        let Some((place, stamped)) =
            versions.find(|(_, item)| Fingerprint::of(item, &self.config).matches(&self.stamp))
        else {
            return "**Changed since it was stamped.** The stamped text is not in git or in a cached edition.".to_owned();
        };
        let mut blocks = vec![format!("**Changed since it was stamped** in {}:", markdown(&place))];
        let (old, new) = (stamped.prose("text"), self.target.prose("text"));
        blocks.extend((old != new).then(|| markdown_diff(&old, &new)));
        let fields = ["type", "normative", "derived"]
            .map(|key| (key, stamped.field(key).text(), self.target.field(key).text()));
        let names = self
            .config
            .item_type(&self.target.kind)
            .into_iter()
            .flat_map(|kind| &kind.normative_attributes);
        let attributes = names.map(|name| {
            let [old, new] = [&stamped, &*self.target]
                .map(|item| item.attribute(name).map(|value| value.text()).unwrap_or_default());
            (name.as_str(), old, new)
        });
        let changed = fields.into_iter().chain(attributes).filter(|(_, old, new)| old != new);
        blocks.extend(
            changed.map(|(key, old, new)| {
                format!("{}: {} → {}", markdown(key), code(&old), code(&new))
            }),
        );
        blocks.join("\n\n")
    }
}

fn markdown_diff(old: &str, new: &str) -> String {
    let mark = |(run, words): (Run, String)| match run {
        Run::Kept => markdown(&words),
        Run::Removed => format!("~~{}~~", markdown(&words)),
        Run::Added => format!("**{}**", markdown(&words)),
    };
    word_diff(old, new).into_iter().map(mark).collect::<Vec<_>>().join(" ")
}
