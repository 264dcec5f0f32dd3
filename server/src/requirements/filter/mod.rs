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
use crate::syntax::filter::Expr;

impl Graph {
    /// The items that a filter selects, sorted by UID. `docs` sees no tombstones, `query` no retired ones.
    pub(crate) fn select(&self, filter: &Expr, view: View) -> Result<Vec<&Member>, FilterFailure> {
        let is_seen = |member: &&Member| match view {
            View::Local => member.scope == LOCAL && !member.is_tombstone,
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
