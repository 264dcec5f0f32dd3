//! The conditions of declarations, such as `EP.kind in (pilot, special) and SER.year >= 2020`.

use std::cmp::Ordering;
use std::sync::LazyLock;

use regex::Regex;
use smol_str::SmolStr;

use super::{Declarations, ValueType};
use crate::requirements::config::AttributeKind;
use crate::syntax::Value;
use crate::text::listed;

static OR: LazyLock<Regex> = LazyLock::new(|| compiled(r"\s+or\s+"));
static AND: LazyLock<Regex> = LazyLock::new(|| compiled(r"\s+and\s+"));
static TERM: LazyLock<Regex> = LazyLock::new(|| {
    compiled(concat!(
        r"^\s*([A-Z][A-Z0-9]*)\.([a-z][a-z0-9_]*)",
        r"\s*([=!<>]=|[<>]|not\s+in|in)\s*",
        r"(\([^)]*\)|[^\s()]+)\s*$",
    ))
});

fn compiled(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is valid")
}

#[derive(Clone, Debug)]
pub(crate) struct Condition {
    pub(crate) written: SmolStr,
    /// It holds if every term of some alternative does.
    alternatives: Vec<Vec<Term>>,
}

#[derive(Clone, Debug)]
struct Term {
    prefix: SmolStr,
    attribute: SmolStr,
    operator: Operator,
    /// One, unless the operator is `in` or `not in`.
    operands: Vec<SmolStr>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Operator {
    Equal,
    NotEqual,
    Less,
    AtMost,
    Greater,
    AtLeast,
    In,
    NotIn,
}

impl Condition {
    pub(super) fn parse(text: &str) -> Result<Self, String> {
        let all_of = |text| AND.split(text).map(Term::parse).collect();
        let alternatives = OR.split(text.trim()).map(all_of).collect::<Result<_, _>>()?;
        Ok(Self { written: text.into(), alternatives })
    }

    /// `own` is the prefix of the items that the condition is asked of, if it is asked of any.
    pub(super) fn check(&self, declared: &Declarations, own: Option<&str>) -> Result<(), String> {
        self.alternatives.iter().flatten().try_for_each(|term| term.check(declared, own))
    }

    /// `attributes` gives those of the item that a prefix stands for.
    pub(crate) fn holds<'a>(
        &self,
        declared: &Declarations,
        attributes: impl Fn(&str) -> Option<&'a Value>,
    ) -> bool {
        let holds = |term: &Term| {
            let value = attributes(&term.prefix).and_then(|all| all.get(&term.attribute));
            let attribute = declared.attribute(&term.prefix, &term.attribute);
            value.zip(attribute).is_some_and(|(value, of)| term.holds(value, &of.value_type))
        };
        self.alternatives.iter().any(|terms| terms.iter().all(holds))
    }
}

impl Term {
    fn parse(text: &str) -> Result<Self, String> {
        let Some((_, [prefix, attribute, operator, operand])) =
            TERM.captures(text).map(|parts| parts.extract())
        else {
            return Err(format!(
                "`{}` is not a comparison such as `SR.priority == must`",
                text.trim()
            ));
        };
        let operator = match operator {
            "==" => Operator::Equal,
            "!=" => Operator::NotEqual,
            "<" => Operator::Less,
            "<=" => Operator::AtMost,
            ">" => Operator::Greater,
            ">=" => Operator::AtLeast,
            "in" => Operator::In,
            _ => Operator::NotIn,
        };
        let operands = if matches!(operator, Operator::In | Operator::NotIn) {
            let list = operand.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
            let members = list.ok_or("`in` takes a list in parentheses")?.split(',').map(str::trim);
            members.filter(|member| !member.is_empty()).map(SmolStr::from).collect()
        } else {
            vec![operand.into()]
        };
        Ok(Self { prefix: prefix.into(), attribute: attribute.into(), operator, operands })
    }

    fn check(&self, declared: &Declarations, own: Option<&str>) -> Result<(), String> {
        let Self { prefix, attribute, operator, operands } = self;
        let is_single = declared.register(prefix).is_some_and(|register| register.has_exactly_one);
        if !is_single && own != Some(prefix) {
            return Err(format!(
                "this condition cannot read `{prefix}`, which is not declared `exactly_one`"
            ));
        }
        let name = format!("`{prefix}.{attribute}`");
        let declaration = declared.attribute(prefix, attribute);
        let value_type = &declaration.ok_or_else(|| format!("{name} is not declared"))?.value_type;
        let is_membership = matches!(operator, Operator::In | Operator::NotIn);
        if value_type.kind == AttributeKind::Enum {
            if !is_membership && !matches!(operator, Operator::Equal | Operator::NotEqual) {
                return Err(format!("{name} is an enum, whose values have no order"));
            }
            if let Some(other) = operands.iter().find(|word| !value_type.values.contains(word)) {
                return Err(format!(
                    "{name} is one of {}, never `{other}`",
                    listed(&value_type.values)
                ));
            }
        } else if !value_type.is_ordered() {
            return Err(format!(
                "{name} is not an enum, a number or a date, so it cannot be compared"
            ));
        } else if is_membership {
            return Err(format!("{name} is not an enum, so it cannot be used with `in`"));
        } else if value_type.read_ordered(&Value::string(&operands[0])).is_none() {
            return Err(format!("`{}` is not {}", operands[0], value_type.kind.description()));
        }
        Ok(())
    }

    fn holds(&self, value: &Value, value_type: &ValueType) -> bool {
        if !value_type.is_ordered() {
            let is_listed = self.operands.iter().any(|operand| **operand == *value.text());
            return is_listed == matches!(self.operator, Operator::Equal | Operator::In);
        }
        let left = value_type.ordered(value);
        let right = value_type.read_ordered(&Value::string(&self.operands[0]));
        let order = left.zip(right).and_then(|(left, right)| left.partial_cmp(&right));
        match self.operator {
            Operator::Equal | Operator::In => order.is_some_and(Ordering::is_eq),
            Operator::NotEqual | Operator::NotIn => {
                order != Some(Ordering::Equal)
                    && (left.is_some() || value_type.kind != AttributeKind::Date)
            }
            Operator::Less => order.is_some_and(Ordering::is_lt),
            Operator::AtMost => order.is_some_and(Ordering::is_le),
            Operator::Greater => order.is_some_and(Ordering::is_gt),
            Operator::AtLeast => order.is_some_and(Ordering::is_ge),
        }
    }
}
