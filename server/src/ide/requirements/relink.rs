//! Rewrites an item's links in their own style: stamps, retargets, splits or removes them.

use smol_str::SmolStr;

use crate::model::{Change, Fix};
use crate::requirements::Fingerprint;
use crate::requirements::graph::{Edge, Graph, Member};
use crate::syntax::{Entry, Node, Style, yaml};
use crate::text::{Span, TextEdit, line_at, line_ending};

/// Where a link is to lead, and the wording that a person has confirmed there.
#[derive(Clone, PartialEq)]
pub(crate) struct NewTarget {
    pub(crate) name: SmolStr,
    pub(crate) fingerprint: Fingerprint,
}

/// A link becomes one link for each target. With none, it is removed.
pub(crate) struct Relink {
    /// The span of the link's whole mapping.
    pub(crate) link: Span,
    pub(crate) targets: Vec<NewTarget>,
}

impl NewTarget {
    pub(crate) fn of(graph: &Graph, member: &Member) -> Self {
        Self { name: graph.label(member), fingerprint: graph.fingerprint(member) }
    }
}

pub(super) fn fix(
    title: String,
    edge: Edge<'_>,
    targets: Vec<NewTarget>,
    text: &str,
) -> Option<Fix> {
    let edits = relink(text, &[Relink { link: edge.link.span, targets }])?;
    let change = |edit| Change::Edit { path: edge.from.item.path.to_path_buf(), edit };
    Some(Fix::new(title, edits.into_iter().map(change).collect()).judgement())
}

/// The edits to an item's text. `None` if they would change anything else, as through an anchor.
pub(crate) fn relink(text: &str, changes: &[Relink]) -> Option<Vec<TextEdit>> {
    // An item keeps the facts of its links, and an edit needs their layout too.
    let before = yaml::parse(text).root;
    let list = before.get("links")?;
    let removed = changes.iter().filter(|change| change.targets.is_empty());
    let removed: Vec<_> = removed.map(|change| change.link).collect();
    let mut edits = yaml::removals(text, &before, &removed)?;
    for Relink { link, targets } in changes.iter().filter(|change| !change.targets.is_empty()) {
        let link = list.items().iter().find(|written| written.span == *link)?;
        edits.extend(rewrite(text, list, link, targets)?);
    }
    let after = yaml::parse(&TextEdit::apply(&edits, text));
    (after.error.is_none() && differs_by(&before, &after.root, changes)).then_some(edits)
}

pub(super) fn links(document: &Node) -> &[Node] {
    document.get("links").map_or(&[], |links| links.items())
}

/// Points a link at the first target, and adds a copy of it for each further one.
fn rewrite(text: &str, list: &Node, link: &Node, targets: &[NewTarget]) -> Option<Vec<TextEdit>> {
    let (first, further) = targets.split_first()?;
    let mut edits = point(text, link, first)?;
    let (end, separator) = match list.style {
        Style::Flow => (link.span.end(), ", ".to_owned()),
        _ => {
            let before = &text[line_at(text, link.span.start()).start()..link.span.start()];
            (line_at(text, link.span.end()).end(), format!("{}{before}", line_ending(text)))
        }
    };
    let mut copies = String::new();
    for target in further {
        let copy = TextEdit::apply(&point(text, link, target)?, text.get(..end)?);
        copies += &separator;
        copies += copy.get(link.span.start()..)?;
    }
    match edits.last_mut().filter(|stamp| stamp.span.end() == end) {
        Some(stamp) => stamp.text += &copies,
        None => edits.extend((!copies.is_empty()).then(|| TextEdit::insert(end, copies))),
    }
    Some(edits)
}

/// The edits that give a link a target and a stamp, in the order of their places.
fn point(text: &str, link: &Node, target: &NewTarget) -> Option<Vec<TextEdit>> {
    let written = link.get("target")?;
    let mut edits = vec![stamp(text, link, &target.fingerprint.to_string())?];
    if written.as_str() != Some(&target.name) {
        edits.push(TextEdit::replace(written.span, &*target.name));
    }
    edits.sort_by_key(|edit| edit.span);
    Some(edits)
}

fn stamp(text: &str, link: &Node, stamp: &str) -> Option<TextEdit> {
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

/// The entries of a mapping, but for some keys.
fn without<'a>(node: &'a Node, keys: &'a [&str]) -> impl Iterator<Item = &'a Entry> {
    node.entries().iter().filter(|entry| !keys.contains(&entry.name()))
}

/// Whether the wanted changes are all that has changed.
fn differs_by(before: &Node, after: &Node, changes: &[Relink]) -> bool {
    const REWRITTEN: &[&str] = &["target", "stamp"];
    let mut written = links(after).iter();
    let is_as_wanted = |old: &Node| {
        let Some(change) = changes.iter().find(|change| change.link == old.span) else {
            return written.next() == Some(old);
        };
        change.targets.iter().all(|target| {
            written.next().is_some_and(|new| {
                new.get("target").and_then(|name| name.as_str()) == Some(&target.name)
                    && new.get("stamp").is_some_and(|stamp| target.fingerprint.matches(stamp))
                    && without(old, REWRITTEN).eq(without(new, REWRITTEN))
            })
        })
    };
    // An alias has the span of its anchor, and is a link of its own all the same.
    let is_written_once =
        |change: &Relink| links(before).iter().filter(|link| link.span == change.link).count() == 1;
    changes.iter().all(is_written_once)
        && links(before).iter().all(is_as_wanted)
        && written.next().is_none()
        && without(before, &["links"]).eq(without(after, &["links"]))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Behaviour;
    use crate::requirements::config::{Config, ConfigFile};
    use crate::requirements::item::Item;
    use crate::testing::path;
    use crate::text::Text;

    /// Gives each link of `text` the targets at its position. `S` stands for the stamp.
    fn relinked(text: &str, targets: &[&[&str]]) -> Option<String> {
        let file = ConfigFile::parse(&path("throughline.toml"), &Ok(Text::default()));
        let item = Item::read(path("A-1.yml").into(), Ok(Text::new(text)), Behaviour::V4);
        let fingerprint = Fingerprint::of(&item, &Config::unformed(file, Behaviour::V4));
        let change = |(link, names): (&Node, &&[&str])| Relink {
            link: link.span,
            targets: names
                .iter()
                .map(|&name| NewTarget { name: name.into(), fingerprint })
                .collect(),
        };
        let changes: Vec<_> =
            links(&yaml::parse(text).root).iter().zip(targets).map(change).collect();
        let edited = TextEdit::apply(&relink(text, &changes)?, text);
        Some(edited.replace(&fingerprint.to_string(), "S"))
    }

    #[test]
    fn links_are_split_and_dropped_in_the_style_that_they_have() {
        for (before, after) in [
            (
                "links:\n- target: a # why\n  type: t\n- target: b\n",
                "links:\n- target: x # why\n  type: t\n  stamp: S\n- target: z # why\n  type: t\n  stamp: S\n",
            ),
            (
                "links:\r\n  - stamp: old\r\n    target: 'a'\r\n  - target: b",
                "links:\r\n  - stamp: S\r\n    target: 'x'\r\n  - stamp: S\r\n    target: 'z'\r\n",
            ),
            (
                "links:\n- {target: a}\n- {target: b}\n",
                "links:\n- {target: x, stamp: S}\n- {target: z, stamp: S}\n",
            ),
            (
                "links: [{target: a}, {target: b}]\n",
                "links: [{target: x, stamp: S}, {target: z, stamp: S}]\n",
            ),
        ] {
            assert_eq!(relinked(before, &[&["x", "z"], &[]]).as_deref(), Some(after));
        }
    }

    #[test]
    fn an_edit_that_would_reach_further_is_refused() {
        assert_eq!(relinked("links:\n- target: &t a\ntitle: *t\n", &[&["x"]]), None);
        assert_eq!(relinked("links:\n- &l {target: a}\n- *l\n", &[&["x"]]), None);
    }
}
