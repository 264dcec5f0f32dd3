//! What both filter languages ask of a concrete syntax tree.

use tree_sitter::{Node, Tree};

use crate::syntax::{MAX_DEPTH, SyntaxError, grammars};
use crate::text::Span;

pub(super) fn span(node: Node<'_>) -> Span {
    node.byte_range().into()
}

/// The named children, without comments.
pub(super) fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.named_children(&mut node.walk()).filter(|child| !child.is_extra()).collect()
}

pub(super) fn first_error(tree: &Tree) -> Option<Node<'_>> {
    grammars::nodes(tree).find(|node| node.is_error() || node.is_missing())
}

pub(super) fn too_deep(text: &str) -> SyntaxError {
    let message = format!("this filter is nested more than {MAX_DEPTH} levels deep");
    SyntaxError::limit(Span::new(0, text.len()), message)
}
