//! Evaluates filters on items, with Python's meaning.

mod operand;
mod selection;

use std::borrow::Cow;

use smol_str::SmolStr;

use self::operand::Operand;
pub(super) use self::selection::Selection;
use super::graph::{Edge, Graph, LOCAL, Member};
use crate::syntax::Value;
use crate::syntax::filter::{Expr, ExprKind, Field};
use crate::text::Span;

/// tl shows borrowed items to filters under different names in different commands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum View {
    /// In `check`: `ASVSSR-0003`.
    Mangled,
    /// In `query`: `asvs:SR-0003`.
    Qualified,
    /// In `docs`, where only the project's own items are seen, with their links as written.
    Local,
}

/// Why a filter has no answer for some item.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct FilterFailure {
    /// Counted from the start of the filter.
    pub(crate) span: Span,
    pub(crate) why: String,
}

#[derive(Clone, Copy)]
struct Subject<'a> {
    graph: &'a Graph,
    member: &'a Member,
    view: View,
}

impl Graph {
    pub(crate) fn matches(
        &self,
        filter: &Expr,
        member: &Member,
        view: View,
    ) -> Result<bool, FilterFailure> {
        Ok(Subject { graph: self, member, view }.evaluate(filter)?.is_truthy())
    }

    /// The items that a filter selects, sorted by UID. `docs` sees no tombstones, `query` no retired ones.
    pub(crate) fn select(&self, filter: &Expr, view: View) -> Result<Vec<&Member>, FilterFailure> {
        let is_seen = |member: &&Member| match view {
            View::Local => member.scope == LOCAL && !member.item.is_tombstone(),
            _ => !self.is_retired(member),
        };
        let (mut selected, mut first_failure) = (Vec::new(), None::<(&Member, FilterFailure)>);
        for member in self.items().filter(is_seen) {
            match self.matches(filter, member, view) {
                Ok(true) => selected.push(member),
                Err(failure)
                    if !member.item.is_broken
                        && first_failure
                            .as_ref()
                            .is_none_or(|(first, _)| member.order() < first.order()) =>
                {
                    first_failure = Some((member, failure));
                }
                _ => {}
            }
        }
        if let Some((member, FilterFailure { span, why })) = first_failure {
            return Err(FilterFailure {
                span,
                why: format!("the filter fails on `{}`: {why}", self.label(member)),
            });
        }
        selected.sort_by_cached_key(|member| (self.label(member), member.order()));
        Ok(selected)
    }
}

impl<'a> Subject<'a> {
    fn evaluate(self, expr: &'a Expr) -> Result<Operand<'a>, FilterFailure> {
        let fail = |why: String| FilterFailure { span: expr.span, why };
        let all = |parts: &'a [Expr]| {
            parts.iter().map(|part| self.evaluate(part)).collect::<Result<Vec<_>, _>>()
        };
        match &expr.kind {
            ExprKind::Literal(value) => Ok(value.into()),
            ExprKind::Field(field) => Ok(self.field(*field)),
            ExprKind::Collection(kind, parts) => {
                Operand::collection(*kind, all(parts)?).map_err(fail)
            }
            ExprKind::Any(parts) | ExprKind::All(parts) => {
                let (stops_at, mut last) = (matches!(expr.kind, ExprKind::Any(_)), false.into());
                for part in parts {
                    last = self.evaluate(part)?;
                    if Operand::is_truthy(&last) == stops_at {
                        break;
                    }
                }
                Ok(last)
            }
            ExprKind::Not(operand) => Ok((!self.evaluate(operand)?.is_truthy()).into()),
            ExprKind::Sign { is_minus, operand } => {
                self.evaluate(operand)?.signed(*is_minus).map_err(fail)
            }
            ExprKind::Compare(first, rest) => {
                let mut left = self.evaluate(first)?;
                for (comparator, operand) in rest {
                    let right = self.evaluate(operand)?;
                    if !left.compare(*comparator, &right).map_err(fail)? {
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
            ExprKind::Refused(why) => Err(fail(why.clone())),
        }
    }

    fn field(self, field: Field) -> Operand<'a> {
        let Self { graph, member, view } = self;
        let text = |text: SmolStr| Operand::Value(Cow::Owned(Value::Str(text)));
        let written = |key| Operand::from(member.item.field(key));
        match field {
            Field::Uid if view == View::Mangled => text(graph.name(member.slot).clone()),
            Field::Uid => text(graph.label(member)),
            // While a manifest is broken, the UID is the best guess at its prefix.
            Field::Register if member.scope == LOCAL && !member.register.has_prefix() => {
                text(member.item.uid.split('-').next().unwrap_or_default().into())
            }
            Field::Register if view == View::Mangled || member.scope == LOCAL => {
                text(graph.register_prefix(member).into())
            }
            Field::Register => {
                text(graph.label(member).rsplit_once('-').unwrap_or_default().0.into())
            }
            Field::Normative => graph.normative(member).into(),
            Field::Attrs if member.item.attributes().is_empty() => {
                Operand::Value(Cow::Owned(Value::Map([].into())))
            }
            Field::Attrs => written("attrs"),
            Field::Links => Operand::Links,
            Field::Type => written("type"),
            Field::Status => written("status"),
            Field::Derived => written("derived"),
            Field::Title => written("title"),
            Field::Text => written("text"),
            Field::Rationale => written("rationale"),
        }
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
