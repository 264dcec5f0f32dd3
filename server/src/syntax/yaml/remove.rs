//! Edits that remove items from lists, and keep the layout and the comments around them.

use crate::syntax::{Entry, Node, Style};
use crate::text::{Span, TextEdit, line_at, lines};

/// An item of a list, or an entry of a mapping.
struct Child {
    span: Span,
    is_removed: bool,
}

/// Removes list items anywhere below `node`, and the keys that would be left empty.
pub(crate) fn removals(text: &str, node: &Node, items: &[Span]) -> Option<Vec<TextEdit>> {
    let (mut edits, mut children) = (Vec::new(), Vec::new());
    for span in node.items().iter().map(Node::outer_span) {
        children.push(Child { span, is_removed: items.contains(&span) });
    }
    for entry in node.entries() {
        let is_removed = can_remove_whole(text, entry, items);
        if !is_removed && items.iter().any(|item| item.meets(entry.value.span)) {
            edits.extend(removals(text, &entry.value, items)?);
        }
        children.push(Child { span: entry.span(), is_removed });
    }
    // Children that come from an alias are out of order, or outside their parent.
    let is_in_order = children.windows(2).all(|pair| pair[0].span.end() <= pair[1].span.start());
    let last_kept = children.iter().rposition(|child| !child.is_removed);
    for (at, &Child { span, .. }) in children.iter().enumerate().filter(|(_, c)| c.is_removed) {
        let removed = match node.style {
            _ if !is_in_order || !node.span.meets(span) => return None,
            // At the end of the brackets it takes the comma before it, and elsewhere the one after.
            Style::Flow if last_kept.is_some_and(|kept| kept < at) => {
                Span::new(children[at - 1].span.end(), span.end())
            }
            Style::Flow => {
                let closing_bracket = node.span.end() - 1;
                let next = children.get(at + 1).map(|next| next.span.start());
                Span::new(span.start(), next.unwrap_or(closing_bracket))
            }
            _ => lines_to_remove(text, span)?,
        };
        if node.style == Style::Flow && removed.of(text).contains('#') {
            return None;
        }
        edits.push(TextEdit::replace(removed, ""));
    }
    Some(edits)
}

/// What to delete to remove a member of a block. A comment after it stays, on a line of its own.
fn lines_to_remove(text: &str, member: Span) -> Option<Span> {
    let (first, last) = (line_at(text, member.start()), line_at(text, member.end()));
    let before = text[first.start()..member.start()].trim_start();
    let after = text[member.end()..last.end()].trim_start();
    if !matches!(before.trim_end(), "" | "-") {
        return None;
    }
    if !after.is_empty() {
        return Some(Span::new(member.start() - before.len(), last.end() - after.len()));
    }
    let next = lines(&text[last.end()..]).nth(1).map_or(0, Span::start);
    Some(Span::new(first.start(), last.end() + next))
}

/// Whether an entry has no comment, and nothing in it but the list items `removed`.
pub(crate) fn can_remove_whole(text: &str, entry: &Entry, removed: &[Span]) -> bool {
    has_only(&entry.value, removed) && !entry.span().of(text).contains('#')
}

/// Whether `node` has some of the list items `wanted` below it, and nothing else.
fn has_only(node: &Node, wanted: &[Span]) -> bool {
    let (items, entries) = (node.items(), node.entries());
    (!items.is_empty() || !entries.is_empty())
        && items.iter().all(|item| wanted.contains(&item.outer_span()))
        && entries.iter().all(|entry| has_only(&entry.value, wanted))
}
