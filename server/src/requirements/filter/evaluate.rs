//! Walks a filter's expression for one item.
//!
//! Both languages share this walk. They differ in their logic and their comparisons: Python's are
//! in `operand`, and GQL's, which have a third value for "unknown", in `gql`.

use smol_str::SmolStr;

use super::operand::Operand;
use super::view::View;
use super::{fields, gql};
use crate::requirements::graph::{Edge, Graph, LOCAL, Member};
use crate::syntax::filter::{Dialect, Expr, ExprKind, Field, Pattern, Variable};
use crate::text::Span;

/// Why a filter has no answer for some item.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct FilterFailure {
    /// Counted from the start of the filter.
    pub(crate) span: Span,
    pub(crate) why: String,
}

/// The item being tested.
#[derive(Clone, Copy)]
struct Subject<'a> {
    graph: &'a Graph,
    member: &'a Member,
    view: View,
    /// The other end of the link that a GQL pattern is trying. SlotSummary a pattern, nothing reads it.
    far_end: End<'a>,
}

#[derive(Clone, Copy)]
enum End<'a> {
    Item(&'a Member),
    /// The link is external or dangling, or leads where this view cannot see.
    NoItem(Edge<'a>),
}

impl Graph {
    pub(crate) fn matches(
        &self,
        filter: &Expr,
        member: &Member,
        view: View,
    ) -> Result<bool, FilterFailure> {
        let subject = Subject { graph: self, member, view, far_end: End::Item(member) };
        let answer = subject.evaluate(filter)?;
        Ok(if subject.is_gql() { gql::truth(&answer) == Some(true) } else { answer.is_truthy() })
    }
}

impl<'a> Subject<'a> {
    fn is_gql(self) -> bool {
        self.graph.config.dialect == Dialect::Gql
    }

    fn evaluate(self, expr: &'a Expr) -> Result<Operand<'a>, FilterFailure> {
        let fail = |why: String| FilterFailure { span: expr.span, why };
        let all = |parts: &'a [Expr]| {
            parts.iter().map(|part| self.evaluate(part)).collect::<Result<Vec<_>, _>>()
        };
        match &expr.kind {
            ExprKind::Literal(value) => Ok(value.into()),
            ExprKind::Field(variable, field) => match self.end(*variable) {
                End::Item(member) => {
                    fields::read(self.graph, member, self.view, *field).map_err(fail)
                }
                End::NoItem(edge) if *field == Field::Target => {
                    Ok(Operand::text(self.target_name(edge)))
                }
                End::NoItem(_) => Ok(Operand::NULL),
            },
            ExprKind::Attribute(variable, name) => Ok(match self.end(*variable) {
                End::Item(member) => fields::attribute(member, name),
                End::NoItem(_) => Operand::NULL,
            }),
            ExprKind::Collection(kind, parts) => {
                Operand::collection(*kind, all(parts)?).map_err(fail)
            }
            ExprKind::Any(parts) => self.connective(parts, true),
            ExprKind::All(parts) => self.connective(parts, false),
            ExprKind::Not(operand) if self.is_gql() => {
                Ok(gql::truth(&self.evaluate(operand)?).map(|holds| !holds).into())
            }
            ExprKind::Not(operand) => Ok((!self.evaluate(operand)?.is_truthy()).into()),
            ExprKind::Sign { is_minus, operand } => {
                self.evaluate(operand)?.signed(*is_minus).map_err(fail)
            }
            ExprKind::Compare(first, rest) => {
                let mut left = self.evaluate(first)?;
                for (comparator, operand) in rest {
                    let right = self.evaluate(operand)?;
                    if self.is_gql() {
                        // GQL does not chain comparisons, so this is the only one.
                        return Ok(gql::compare(&left, *comparator, &right).into());
                    } else if !left.compare(*comparator, &right).map_err(fail)? {
                        return Ok(false.into());
                    }
                    left = right;
                }
                Ok(true.into())
            }
            ExprKind::Index(value, index) => {
                self.evaluate(value)?.index(&self.evaluate(index)?).map_err(fail)
            }
            ExprKind::Call { receiver, method, arguments } => match self.evaluate(receiver)? {
                Operand::Links => {
                    self.call_on_links(method, &all(arguments)?).map(Operand::from).map_err(fail)
                }
                receiver => receiver.call(method, all(arguments)?).map_err(fail),
            },
            ExprKind::IsNull { is_negated, operand } => {
                Ok((self.evaluate(operand)?.is_none() != *is_negated).into())
            }
            ExprKind::Function(function, arguments) => Ok(gql::call(*function, all(arguments)?)),
            ExprKind::Exists(pattern) => self.has_link(pattern).map(Operand::from),
            ExprKind::Refused(why) => Err(fail(why.clone())),
        }
    }

    fn end(self, variable: Variable) -> End<'a> {
        match variable {
            Variable::Item => End::Item(self.member),
            Variable::FarEnd => self.far_end,
        }
    }

    /// `or`, which the first true part decides, or `and`, which the first false one does.
    fn connective(self, parts: &'a [Expr], decisive: bool) -> Result<Operand<'a>, FilterFailure> {
        let mut undecided = Operand::from(!decisive);
        for part in parts {
            let value = self.evaluate(part)?;
            let truth = if self.is_gql() { gql::truth(&value) } else { Some(value.is_truthy()) };
            match truth {
                Some(truth) if truth == decisive => return Ok(value),
                Some(_) if self.is_gql() => {}
                // Python gives the last part itself.
                Some(_) => undecided = value,
                None => undecided = Operand::NULL,
            }
        }
        Ok(undecided)
    }

    fn has_link(self, pattern: &'a Pattern) -> Result<bool, FilterFailure> {
        let is_seen = |member: &&Member| self.view != View::Local || member.scope == LOCAL;
        let has_type =
            |edge: &Edge<'_>| pattern.link_type.as_ref().is_none_or(|kind| edge.may_be(kind));
        if pattern.is_incoming {
            let referrers =
                self.graph.incoming(self.member.slot).filter(has_type).map(|edge| edge.from);
            return self.any_end_fits(pattern, referrers.filter(is_seen).map(End::Item));
        }
        let far_end = |edge: Edge<'a>| {
            let target = edge.slot().and_then(|slot| self.graph.target(slot));
            target.filter(is_seen).map_or(End::NoItem(edge), End::Item)
        };
        self.any_end_fits(pattern, self.member.edges().filter(has_type).map(far_end))
    }

    /// A failure counts only if no end fits, so that the order of the links decides nothing.
    fn any_end_fits(
        self,
        pattern: &'a Pattern,
        mut ends: impl Iterator<Item = End<'a>>,
    ) -> Result<bool, FilterFailure> {
        let Some(condition) = &pattern.condition else { return Ok(ends.next().is_some()) };
        let mut failures = Vec::new();
        for far_end in ends {
            match (Self { far_end, ..self }).evaluate(condition) {
                Ok(answer) if gql::truth(&answer) == Some(true) => return Ok(true),
                Ok(_) => {}
                Err(failure) => failures.push(failure),
            }
        }
        failures.into_iter().min().map_or(Ok(false), Err)
    }

    fn call_on_links(self, method: &str, arguments: &[Operand<'_>]) -> Result<bool, String> {
        let kind = arguments.first().filter(|kind| !kind.is_none());
        let has_kind = |edge: Edge<'_>| {
            kind.is_none_or(|kind| kind.as_str().is_some_and(|kind| edge.may_be(kind)))
        };
        match (method, arguments) {
            ("to", [target]) => {
                Ok(self.member.edges().any(|edge| target.as_str() == Some(&self.target_name(edge))))
            }
            ("outgoing", [] | [_]) => Ok(self.member.edges().any(has_kind)),
            ("incoming", [] | [_]) => Ok(self.graph.incoming(self.member.slot).any(has_kind)),
            _ => Err("`links` has `to(uid)`, `outgoing(type)` and `incoming(type)`".to_owned()),
        }
    }

    fn target_name(self, edge: Edge<'_>) -> SmolStr {
        match (edge.slot(), self.view) {
            (Some(slot), View::Mangled) => self.graph.name(slot).clone(),
            (Some(slot), View::Qualified) => self.graph.qualified(slot),
            _ => edge.link.target.clone(),
        }
    }
}
