//! Markdown's block structure, from tree-sitter-md.
//!
//! The inline grammar is left out: it takes seconds on some short texts.

use tree_sitter::Tree;

use crate::text::Span;

/// The block tree of a document. Use its byte offsets only, since its rows miss a lone CR.
pub(crate) struct Blocks(Tree);

impl Blocks {
    /// Returns `None` if parsing takes too long.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        // The grammar needs the last line to be ended.
        super::grammars::parse(&tree_sitter_md::LANGUAGE.into(), &format!("{text}\n")).map(Self)
    }

    /// Every node in document order, without recursion. An end may lie one past the text's.
    pub(crate) fn nodes(&self) -> impl Iterator<Item = tree_sitter::Node<'_>> {
        super::grammars::nodes(&self.0)
    }

    /// The fenced and indented code blocks.
    pub(crate) fn code(&self) -> impl Iterator<Item = Span> {
        self.nodes()
            .filter(|node| matches!(node.kind(), "fenced_code_block" | "indented_code_block"))
            .map(|node| node.byte_range().into())
    }

    /// The marks of a fence that is never closed, and so would hold any text added to the end.
    pub(crate) fn open_fence(&self) -> Option<Span> {
        let block = self.nodes().filter(|node| node.kind() == "fenced_code_block").last()?;
        let mut cursor = block.walk();
        let mut fences =
            block.children(&mut cursor).filter(|it| it.kind() == "fenced_code_block_delimiter");
        // One in a list or a quotation ends with that.
        let is_nested = block.parent()?.kind() != "section";
        let opening = fences.next()?;
        (!is_nested && fences.next().is_none()).then(|| opening.byte_range().into())
    }

    pub(crate) fn paragraphs(&self) -> impl Iterator<Item = Span> {
        self.nodes().filter(|node| node.kind() == "paragraph").map(|node| node.byte_range().into())
    }

    /// The headings and thematic breaks, which end one topic and start the next.
    pub(crate) fn dividers(&self) -> impl Iterator<Item = Span> {
        self.nodes()
            .filter(|node| {
                matches!(node.kind(), "atx_heading" | "setext_heading" | "thematic_break")
            })
            .map(|node| node.byte_range().into())
    }
}

/// The fenced code blocks of a document; none if it takes too long to parse.
pub(crate) fn fenced_blocks(text: &str) -> Vec<Span> {
    let has_fence = text.contains("```") || text.contains("~~~");
    let Some(blocks) = has_fence.then(|| Blocks::parse(text)).flatten() else { return Vec::new() };
    let fenced = blocks.nodes().filter(|node| node.kind() == "fenced_code_block");
    fenced.map(|node| Span::from(node.byte_range())).collect()
}

/// Whether the point between `before` and `after`, the two parts of a paragraph, is inside a code
/// span.
pub(crate) fn is_in_code_span(before: &str, after: &str) -> bool {
    fn runs(text: &str) -> impl Iterator<Item = usize> {
        text.split(|c| c != '`').map(str::len).filter(|&len| len > 0)
    }
    let open = runs(before).fold(None, |open, run| match open {
        None => Some(run),
        Some(_) => open.filter(|&len| len != run),
    });
    open.is_some_and(|len| runs(after).any(|run| run == len))
}
