//! The expression tree that filters of both languages are lowered to.

use smol_str::SmolStr;

use crate::syntax::{SyntaxError, Value};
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
    Field(Variable, Field),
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

    // Only GQL has the rest.
    Attribute(Variable, SmolStr),
    IsNull {
        is_negated: bool,
        operand: Box<Expr>,
    },
    Function(Function, Vec<Expr>),
    Exists(Box<Pattern>),
}

/// Whose field or attribute is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Variable {
    /// The item being tested.
    Item,
    /// The other end of the link that the enclosing pattern is trying.
    FarEnd,
}

/// One link of the item, as in `(item)-[:implements]->(parent WHERE parent.signed)`.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Pattern {
    pub(crate) is_incoming: bool,
    pub(crate) link_type: Option<SmolStr>,
    pub(crate) condition: Option<Expr>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Function {
    Lower,
    Upper,
    Trim,
    Size,
    Coalesce,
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
    Signed,
    Stale,
    Retired,
    Reviewed,
    Signers,
    SignedAt,
    Built,
    BuiltAt,
    Adopted,
    Target,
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
    Contains,
    StartsWith,
    EndsWith,
}

impl Expr {
    /// This expression and all inside it, in the order written.
    pub(crate) fn walk(&self) -> impl Iterator<Item = &Self> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let next = pending.pop()?;
            let first_child = pending.len();
            match &next.kind {
                ExprKind::Literal(_)
                | ExprKind::Field(..)
                | ExprKind::Attribute(..)
                | ExprKind::Refused(_) => {}
                ExprKind::Collection(_, parts)
                | ExprKind::Any(parts)
                | ExprKind::All(parts)
                | ExprKind::Function(_, parts) => {
                    pending.extend(parts);
                }
                ExprKind::Not(operand)
                | ExprKind::Sign { operand, .. }
                | ExprKind::IsNull { operand, .. } => pending.push(operand),
                ExprKind::Exists(pattern) => pending.extend(&pattern.condition),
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

    /// Whether its answer for an item can change when only a linked item does.
    pub(crate) fn reads_linked_items(&self) -> bool {
        self.walk().any(|part| {
            matches!(
                part.kind,
                ExprKind::Field(Variable::FarEnd, _) | ExprKind::Attribute(Variable::FarEnd, _)
            )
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
