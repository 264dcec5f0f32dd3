//! Removes one link from an item.

use super::stamp::{links, without};
use crate::model::{Change, Fix};
use crate::requirements::graph::Edge;
use crate::syntax::yaml;
use crate::text::TextEdit;

/// `None` where the link cannot go without changing something else, as through an anchor.
pub(super) fn fix(edge: Edge<'_>, text: &str) -> Option<Fix> {
    let before = yaml::parse(text).root;
    let edits = yaml::removals(text, &before, &[edge.link.span])?;
    let after = yaml::parse(&TextEdit::apply(&edits, text));
    let kept = links(&before).iter().filter(|link| link.span != edge.link.span);
    let is_sound = after.error.is_none()
        && links(&after.root).len() + 1 == links(&before).len()
        && links(&after.root).iter().eq(kept)
        && without(&before, "links").eq(without(&after.root, "links"));
    let change = |edit| Change::Edit { path: edge.from.item.path.to_path_buf(), edit };
    let title = format!("Remove the link to `{}`", edge.link.target);
    is_sound.then(|| Fix::new(title, edits.into_iter().map(change).collect()).judgement())
}
