//! Looks up rules and their pages.

use super::error::{Error, Result};
use crate::model::Rule;
use crate::text::{did_you_mean, nearest};

/// Every rule, sorted by code.
pub(crate) fn all() -> Vec<&'static Rule> {
    let mut rules = crate::world::rules();
    rules.sort_by_key(|rule| rule.code);
    rules
}

pub(crate) fn find(code: &str) -> Result<&'static Rule> {
    let rules = all();
    rules.iter().copied().find(|rule| rule.code == code).ok_or_else(|| {
        let hint = did_you_mean(nearest(code, rules.iter().map(|rule| rule.code)));
        Error::Usage(format!("there is no rule `{code}`{hint}"))
    })
}
