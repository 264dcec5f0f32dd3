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

const GQL_ADVICE: &str =
    "for GQL, set `filter_language = \"gql\"` under `[project]`, at format 5 or later";

/// A blank filter matches everything.
pub(crate) fn parse(text: &str, dialect: Dialect) -> Result<Expr, SyntaxError> {
    let whole = Span::new(0, text.len());
    if super::python::strip(text).is_empty() {
        return Ok(Expr { kind: ExprKind::Literal(Value::Bool(true)), span: whole });
    }
    let language = if dialect == Dialect::Gql { grammars::gql() } else { grammars::filter() };
    match grammars::parse(&language, text) {
        Some(tree) if dialect == Dialect::Gql => gql::filter(&tree, text),
        Some(tree) => python::filter(&tree, text, dialect).map_err(|error| {
            if !is_gql(text) {
                return error;
            }
            let message =
                format!("this is GQL, and the project's filters are Python; {GQL_ADVICE}");
            SyntaxError::new(whole.trimmed(text), message)
        }),
        None => Err(SyntaxError::limit(whole, "this filter is too intricate to read")),
    }
}

/// Whether the text is a sound GQL filter that asks something of the item.
fn is_gql(text: &str) -> bool {
    let reads_item = |part: &Expr| {
        matches!(part.kind, ExprKind::Field(..) | ExprKind::Attribute(..) | ExprKind::Exists(_))
    };
    text.contains("item")
        && parse(text, Dialect::Gql).is_ok_and(|filter| filter.walk().any(reads_item))
}
