//! GQL's comparisons and functions. `None` is its third truth value, "unknown".

use std::cmp::Ordering;

use super::operand::Operand;
use crate::syntax::Value;
use crate::syntax::filter::{Comparator, Function};

/// Whatever is not a boolean is unknown.
pub(super) fn truth(operand: &Operand<'_>) -> Option<bool> {
    operand.value()?.as_bool()
}

pub(super) fn compare<'a>(
    left: &Operand<'a>,
    comparator: Comparator,
    right: &Operand<'a>,
) -> Option<bool> {
    let texts = || left.as_str().zip(right.as_str());
    match comparator {
        Comparator::Equal => equals(left, right),
        Comparator::NotEqual => equals(left, right).map(|is_equal| !is_equal),
        Comparator::Less => order(left, right).map(|order| order.is_some_and(Ordering::is_lt)),
        Comparator::AtMost => order(left, right).map(|order| order.is_some_and(Ordering::is_le)),
        Comparator::Greater => order(left, right).map(|order| order.is_some_and(Ordering::is_gt)),
        Comparator::AtLeast => order(left, right).map(|order| order.is_some_and(Ordering::is_ge)),
        Comparator::In => is_member(left, right),
        Comparator::NotIn => is_member(left, right).map(|is_member| !is_member),
        Comparator::Contains => texts().map(|(text, part)| text.contains(part)),
        Comparator::StartsWith => texts().map(|(text, part)| text.starts_with(part)),
        Comparator::EndsWith => texts().map(|(text, part)| text.ends_with(part)),
    }
}

/// As in Python, except that null is unknown and a boolean is no number.
fn equals<'a>(left: &Operand<'a>, right: &Operand<'a>) -> Option<bool> {
    if left.is_none() || right.is_none() {
        return None;
    }
    Some(truth(left).is_some() == truth(right).is_some() && left == right)
}

/// Unknown unless both are strings or both are numbers. NaN is a number that has no order.
fn order(left: &Operand<'_>, right: &Operand<'_>) -> Option<Option<Ordering>> {
    match (left.value()?, right.value()?) {
        (Value::Str(left), Value::Str(right)) => Some(Some(left.cmp(right))),
        (Value::Int(left), Value::Int(right)) => Some(Some(left.cmp(right))),
        (Value::Bool(_), _) | (_, Value::Bool(_)) => None,
        (left, right) => Some(left.as_number()?.partial_cmp(&right.as_number()?)),
    }
}

fn is_member<'a>(sought: &Operand<'a>, list: &Operand<'a>) -> Option<bool> {
    let Operand::Many(_, members) = list else { return None };
    if members.iter().any(|member| equals(sought, member) == Some(true)) {
        Some(true)
    } else if sought.is_none() || members.iter().any(Operand::is_none) {
        None
    } else {
        Some(false)
    }
}

/// Gives null for an argument of the wrong kind.
pub(super) fn call(function: Function, arguments: Vec<Operand<'_>>) -> Operand<'_> {
    let Some(first) = arguments.into_iter().find(|argument| !argument.is_none()) else {
        return Operand::NULL;
    };
    match (function, &first, first.as_str()) {
        (Function::Coalesce, ..) => first,
        (Function::Lower, _, Some(text)) => Operand::text(text.to_lowercase()),
        (Function::Upper, _, Some(text)) => Operand::text(text.to_uppercase()),
        (Function::Trim, _, Some(text)) => Operand::text(text.trim_matches(' ')),
        (Function::Size, Operand::Many(_, members), _) => {
            Operand::owned(Value::Int(members.len() as i64))
        }
        _ => Operand::NULL,
    }
}
