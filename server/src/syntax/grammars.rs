//! Bindings to our own tree-sitter grammars, and a parse that gives up on hopeless input.
#![allow(unsafe_code)]

use std::ops::ControlFlow;

use tree_sitter::{Language, Node, ParseOptions, ParseState, Parser, Tree};
use tree_sitter_language::LanguageFn;

unsafe extern "C" {
    fn tree_sitter_flowline_filter() -> *const ();
    fn tree_sitter_flowline_gql() -> *const ();
    fn tree_sitter_flowline_marker() -> *const ();
}

pub(super) fn marker() -> Language {
    // SAFETY: tree-sitter generated this function.
    unsafe { LanguageFn::from_raw(tree_sitter_flowline_marker) }.into()
}

pub(super) fn filter() -> Language {
    // SAFETY: tree-sitter generated this function.
    unsafe { LanguageFn::from_raw(tree_sitter_flowline_filter) }.into()
}

pub(super) fn gql() -> Language {
    // SAFETY: tree-sitter generated this function.
    unsafe { LanguageFn::from_raw(tree_sitter_flowline_gql) }.into()
}

/// Parses `text`, or gives up once that takes far more steps than such a text should need.
///
/// Steps are counted rather than timed, so that a busy machine cannot change a result.
pub(super) fn parse(language: &Language, text: &str) -> Option<Tree> {
    let mut parser = Parser::new();
    parser.set_language(language).ok()?;
    let mut budget = (200 + text.len() / 8).min(20_000);
    let mut on_progress = |_: &ParseState| {
        budget = budget.saturating_sub(1);
        if budget == 0 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    let options = ParseOptions::new().progress_callback(&mut on_progress);
    let mut read = |offset: usize, _| text.as_bytes().get(offset..).unwrap_or_default();
    parser.parse_with_options(&mut read, None, Some(options))
}

/// Every node in document order, without recursion.
pub(super) fn nodes(tree: &Tree) -> impl Iterator<Item = Node<'_>> {
    let mut cursor = Some(tree.walk());
    std::iter::from_fn(move || {
        let walk = cursor.as_mut()?;
        let node = walk.node();
        if !walk.goto_first_child() {
            while !walk.goto_next_sibling() {
                if !walk.goto_parent() {
                    cursor = None;
                    break;
                }
            }
        }
        Some(node)
    })
}
