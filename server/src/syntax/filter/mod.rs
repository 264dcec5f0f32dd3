//! throughline's filter language, lowered from our tree-sitter grammar to an expression tree.

mod literal;
mod lower;

use super::{SyntaxError, Value, grammars};
use crate::text::Span;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Expr {
    pub(crate) kind: ExprKind,
    /// Counted from the start of the filter.
    pub(crate) span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum ExprKind {
    Literal(Value),
    Field(Field),
    Collection(Collection, Vec<Expr>),
    Any(Vec<Expr>),
    All(Vec<Expr>),
    Not(Box<Expr>),
    Sign {
        is_minus: bool,
        operand: Box<Expr>,
    },
    Compare(Box<Expr>, Vec<(Comparator, Expr)>),
    Index(Box<Expr>, Box<Expr>),
    Call {
        receiver: Box<Expr>,
        method: &'static str,
        arguments: Vec<Expr>,
    },
    /// A form that parses but that filters may not use. Like tl, we fail only on reaching it.
    Refused(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Field {
    Type,
    Status,
    Register,
    Uid,
    Derived,
    Normative,
    Title,
    Text,
    Rationale,
    Attrs,
    Links,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Collection {
    List,
    Tuple,
    Set,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Comparator {
    Equal,
    NotEqual,
    Less,
    AtMost,
    Greater,
    AtLeast,
    In,
    NotIn,
}

pub(crate) const FIELDS: [(&str, Field); 11] = [
    ("type", Field::Type),
    ("status", Field::Status),
    ("register", Field::Register),
    ("uid", Field::Uid),
    ("derived", Field::Derived),
    ("normative", Field::Normative),
    ("title", Field::Title),
    ("text", Field::Text),
    ("rationale", Field::Rationale),
    ("attrs", Field::Attrs),
    ("links", Field::Links),
];

pub(crate) const METHODS: [&str; 12] = [
    "get",
    "keys",
    "values",
    "items",
    "startswith",
    "endswith",
    "lower",
    "upper",
    "strip",
    "to",
    "outgoing",
    "incoming",
];

/// A blank filter matches everything.
pub(crate) fn parse(text: &str) -> Result<Expr, SyntaxError> {
    let whole = Span::new(0, text.len());
    if super::python::strip(text).is_empty() {
        return Ok(Expr { kind: ExprKind::Literal(Value::Bool(true)), span: whole });
    }
    match grammars::parse(&grammars::filter(), text) {
        Some(tree) => lower::filter(&tree, text),
        None => Err(SyntaxError::limit(whole, "this filter is too intricate to read")),
    }
}

impl Expr {
    /// This expression and all inside it, in the order written.
    pub(crate) fn walk(&self) -> impl Iterator<Item = &Self> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let next = pending.pop()?;
            let first_child = pending.len();
            match &next.kind {
                ExprKind::Literal(_) | ExprKind::Field(_) | ExprKind::Refused(_) => {}
                ExprKind::Collection(_, parts) | ExprKind::Any(parts) | ExprKind::All(parts) => {
                    pending.extend(parts);
                }
                ExprKind::Not(operand) | ExprKind::Sign { operand, .. } => pending.push(operand),
                ExprKind::Compare(first, rest) => {
                    pending.push(first);
                    pending.extend(rest.iter().map(|(_, operand)| operand));
                }
                ExprKind::Index(value, index) => pending.extend([&**value, index]),
                ExprKind::Call { receiver, arguments, .. } => {
                    pending.push(receiver);
                    pending.extend(arguments);
                }
            }
            pending[first_child..].reverse();
            Some(next)
        })
    }

    /// The expression, unless some branch of it is refused.
    pub(crate) fn checked(self) -> Result<Self, SyntaxError> {
        let refusal = self.walk().find_map(|part| match &part.kind {
            ExprKind::Refused(why) => Some(SyntaxError::new(part.span, why)),
            _ => None,
        });
        refusal.map_or(Ok(self), Err)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fault(text: &str) -> &str {
        parse(text).and_then(Expr::checked).expect_err(text).span.of(text)
    }

    #[test]
    fn an_error_is_placed_on_its_token() {
        assert_eq!(fault("type == 'a' and staus == 'b'"), "staus");
        assert_eq!(fault("title is None"), "is");
        assert_eq!(fault("attrs.level == 1"), "level");
        assert_eq!(fault("len(links) > 1"), "len");
        assert_eq!(fault("text.split()"), "split");
        assert_eq!(fault("attrs['a'] + 1"), "+");
        assert_eq!(fault("attrs['a'] == 012"), "012");
        assert_eq!(fault(" derived"), "derived");
        assert_eq!(fault("derived\nor normative"), "or");
    }

    #[test]
    fn line_breaks_are_fine_where_python_allows_them() {
        for text in ["\n(derived\n  or normative)\n", "derived \\\n or normative # why\n"] {
            assert!(parse(text).is_ok(), "{text:?}");
        }
    }

    #[test]
    fn nesting_is_limited() {
        let nested = |depth: usize| "(".repeat(depth) + "uid" + &")".repeat(depth);
        assert!(parse(&nested(128)).is_ok());
        assert!(parse(&nested(5000)).unwrap_err().is_limit);
        assert!(parse(&["derived"; 2000].join(" or ")).is_ok());
    }
}
