//! Stamps. Each records a person's judgement of one link, so no action sets more than one.

use crate::model::Fix;
use crate::requirements::graph::{Edge, Graph, Member};
use crate::syntax::{Entry, Node, Style, yaml};
use crate::text::{Span, TextEdit, line_at, line_ending};

/// The item that a link reaches, unless its file is too broken to have a fingerprint.
pub(super) fn target<'a>(graph: &'a Graph, edge: Edge<'_>) -> Option<&'a Member> {
    graph.target(edge.slot()?).filter(|target| !target.item.is_broken)
}

/// The link that is written at a span, or else on its lines.
pub(super) fn link_at<'a>(member: &'a Member, at: Span, text: &str) -> Option<Edge<'a>> {
    let document = yaml::parse(text).root;
    let lines = |link: &Node| line_at(text, link.span.start()).cover(link.span);
    let within = links(&document).iter().find(|link| link.span.meets(at));
    let link = within.or_else(|| links(&document).iter().find(|link| lines(link).meets(at)))?;
    member.edges().find(|edge| edge.link.span == link.span)
}

/// Stamps a link if it has no stamp, or confirms it if it is suspect. Nobody can vouch for a link to
/// a deleted item.
pub(super) fn fix(graph: &Graph, edge: Edge<'_>, text: &str) -> Option<Fix> {
    let target = target(graph, edge).filter(|target| !target.is_tombstone)?;
    // An item keeps the facts of its links, and an edit needs their layout too.
    let document = yaml::parse(text).root;
    let mut written = links(&document).iter().enumerate();
    let (index, link) = written.find(|(_, link)| link.span == edge.link.span)?;
    let (name, fingerprint) = (&edge.link.target, graph.fingerprint(target));
    let title = match link.get("stamp").filter(|stamp| !stamp.is_null()) {
        Some(stamp) if fingerprint.matches(stamp) => return None,
        Some(_) => format!("Confirm the link to `{name}` as that now reads"),
        None => format!("Stamp the link to `{name}`"),
    };
    let stamp = fingerprint.to_string();
    let edit = write(link, &stamp, text)?;
    // Through an anchor or a merge, an edit can reach further than its own link.
    let edited = yaml::parse(&TextEdit::apply(std::slice::from_ref(&edit), text));
    let is_sound = edited.error.is_none() && differs_by(&document, &edited.root, index, &stamp);
    is_sound.then(|| Fix::edit(title, &edge.from.item.path, edit).judgement())
}

/// The entries of a mapping, but for one key.
pub(super) fn without<'a>(node: &'a Node, key: &'a str) -> impl Iterator<Item = &'a Entry> {
    node.entries().iter().filter(move |entry| entry.name() != key)
}

pub(super) fn links(document: &Node) -> &[Node] {
    document.get("links").map_or(&[], |links| links.items())
}

/// The edit that gives a link a stamp, in the link's own style.
fn write(link: &Node, stamp: &str, text: &str) -> Option<TextEdit> {
    if let Some(written) = link.get("stamp") {
        let gap = if written.outer_span().is_empty() { " " } else { "" };
        return Some(TextEdit::replace(written.span, format!("{gap}{stamp}")));
    }
    let last = link.entries().last()?;
    let entry = match last.key.style {
        Style::Quoted => format!("\"stamp\": \"{stamp}\""),
        _ => format!("stamp: {stamp}"),
    };
    if link.style == Style::Flow {
        return Some(TextEdit::insert(last.value.outer_span().end(), format!(", {entry}")));
    }
    let key_start = last.key.outer_span().start();
    let indent = " ".repeat(key_start - line_at(text, key_start).start());
    let line_end = line_at(text, link.span.end()).end();
    Some(TextEdit::insert(line_end, format!("{}{indent}{entry}", line_ending(text))))
}

/// Whether all that changed is that the link at `index` now has this stamp.
fn differs_by(before: &Node, after: &Node, index: usize, stamp: &str) -> bool {
    let is_as_wanted = |(position, (old, new)): (usize, (&Node, &Node))| {
        if position != index {
            return old == new;
        }
        new.get("stamp").and_then(|written| written.as_str()) == Some(stamp)
            && without(old, "stamp").eq(without(new, "stamp"))
    };
    without(before, "links").eq(without(after, "links"))
        && links(before).len() == links(after).len()
        && links(before).iter().zip(links(after)).enumerate().all(is_as_wanted)
}
