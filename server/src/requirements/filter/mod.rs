//! Evaluates filters on items.

pub(super) mod advice;
mod evaluate;
mod fields;
mod gql;
mod operand;
mod selection;
mod view;

pub(crate) use self::evaluate::FilterFailure;
pub(super) use self::selection::Selection;
pub(crate) use self::view::View;
use super::graph::{Graph, LOCAL, Member};
use crate::syntax::filter::{Comparator, Expr, ExprKind, Field, Variable};

/// The UIDs that a filter names, if it is no more than `uid == 'A'` or `uid in ['A', 'B']`.
fn named_uids(filter: &Expr) -> Option<Vec<&str>> {
    let ExprKind::Compare(subject, tests) = &filter.kind else { return None };
    let values = match (&subject.kind, &tests[..]) {
        (ExprKind::Field(Variable::Item, Field::Uid), [(comparator, operand)]) => {
            match (comparator, &operand.kind) {
                (Comparator::Equal, _) => std::slice::from_ref(operand),
                (Comparator::In, ExprKind::Collection(_, values)) => values,
                _ => return None,
            }
        }
        _ => return None,
    };
    let uids = values.iter().map(|value| match &value.kind {
        ExprKind::Literal(literal) => literal.as_str(),
        _ => None,
    });
    uids.collect()
}

impl Graph {
    /// The items that a filter can select, where it sees mangled names. A document with a table for
    /// each item would else cost the square of their number.
    pub(super) fn candidates(&self, filter: &Expr) -> Box<dyn Iterator<Item = &Member> + '_> {
        let Some(mut uids) = named_uids(filter) else { return Box::new(self.items()) };
        uids.sort_unstable();
        uids.dedup();
        let named: Vec<_> = uids.into_iter().flat_map(|uid| self.with_name(uid)).collect();
        Box::new(named.into_iter())
    }

    /// The items that a filter selects, sorted by UID. `docs` sees no tombstones, `query` no retired ones.
    pub(crate) fn select(&self, filter: &Expr, view: View) -> Result<Vec<&Member>, FilterFailure> {
        let is_seen = |member: &&Member| match view {
            View::Local => member.scope == LOCAL && !member.is_tombstone,
            _ => !self.is_retired(member),
        };
        let (mut selected, mut first_failure) = (Vec::new(), None::<(&Member, FilterFailure)>);
        let candidates: Vec<_> = match view {
            View::Qualified => self.items().collect(),
            View::Local | View::Mangled => self.candidates(filter).collect(),
        };
        for member in candidates.into_iter().filter(is_seen) {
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
