//! throughline's filter languages, lowered from our tree-sitter grammars to one expression tree.

mod expr;
mod gql;
mod names;
mod python;
mod python_literal;
mod tree;

pub(crate) use expr::{Collection, Comparator, Expr, ExprKind, Field, Function, Pattern, Variable};
pub(crate) use names::{FUNCTIONS, KEYWORDS, fields};

use super::{SyntaxError, Value, grammars};
use crate::text::Span;

/// The language of a project's filters.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Dialect {
    /// Python expressions, as throughline 4.2.0 reads them.
    #[default]
    Python4,
    /// Python expressions, as later releases read them: with more names, and fewer literals.
    Python5,
    Gql,
}

/// A blank filter matches everything.
pub(crate) fn parse(text: &str, dialect: Dialect) -> Result<Expr, SyntaxError> {
    let whole = Span::new(0, text.len());
    if super::python::strip(text).is_empty() {
        return Ok(Expr { kind: ExprKind::Literal(Value::Bool(true)), span: whole });
    }
    let language = if dialect == Dialect::Gql { grammars::gql() } else { grammars::filter() };
    match grammars::parse(&language, text) {
        Some(tree) if dialect == Dialect::Gql => gql::filter(&tree, text),
        Some(tree) => python::filter(&tree, text, dialect),
        None => Err(SyntaxError::limit(whole, "this filter is too intricate to read")),
    }
}
