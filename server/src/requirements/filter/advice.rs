//! Finds the words in a filter that no item can have, which make it select nothing, or everything.

use std::collections::BTreeSet;

use super::View;
use crate::requirements::graph::Graph;
use crate::requirements::uid::mangled;
use crate::syntax::Value;
use crate::syntax::filter::{Comparator, Dialect, Expr, ExprKind, Field, fields};
use crate::text::{Span, did_you_mean, listed, nearest};

pub(crate) struct FilterAdvice {
    /// Within the filter.
    pub(crate) span: Span,
    pub(crate) message: String,
    /// It is a mistake, not just a name that the project has no use for yet.
    pub(crate) is_evident: bool,
}

impl Graph {
    pub(crate) fn filter_advice(&self, filter: &Expr, view: View) -> Vec<FilterAdvice> {
        let mut found = Vec::new();
        for expr in filter.walk() {
            let link_type =
                link_type(expr).and_then(|(span, name)| self.unknown_link_type(span, name));
            found.extend(link_type);
            if let ExprKind::Attribute(_, name) = &expr.kind {
                found.extend(self.unknown_attribute(expr.span, name));
            }
            for (field, span, literal) in compared_literals(expr) {
                found.extend(self.impossible_value(field, span, &literal.text(), view));
            }
        }
        found
    }

    /// A literal that items hold only as another kind of value, as `'1'` where they have `1`.
    pub(in crate::requirements) fn mistyped_literal(&self, filter: &Expr) -> Option<FilterAdvice> {
        let mut literals = filter.walk().flat_map(compared_literals);
        literals.find_map(|(field, span, literal)| {
            let text = field.is_none().then(|| literal.text())?;
            let attributes = self.items().flat_map(|member| member.item.attributes());
            let mut values = attributes.map(|entry| &entry.value.value);
            let held = values.find(|value| *value != literal && value.text() == text)?;
            let message =
                format!("this is {}, and items hold `{text}` as {}", literal.kind(), held.kind());
            Some(FilterAdvice { span, message, is_evident: true })
        })
    }

    /// GQL takes any word that is no property for an attribute, so a misspelt one is just null.
    fn unknown_attribute(&self, span: Span, name: &str) -> Option<FilterAdvice> {
        let attributes = || {
            let declared = self.config.types.iter().flat_map(|kind| &kind.attributes);
            let held = self.items().flat_map(|member| member.item.attributes());
            declared.map(|attribute| attribute.name.as_str()).chain(held.map(|entry| entry.name()))
        };
        if attributes().any(|known| known == name) {
            return None;
        }
        let mut known: BTreeSet<_> = attributes().collect();
        known.extend(fields(Dialect::Gql).map(|field| field.name).filter(|field| *field != name));
        let meant = nearest(name, known);
        let message = format!("no item has the attribute `{name}`{}", did_you_mean(meant));
        Some(FilterAdvice { span, message, is_evident: meant.is_some() })
    }

    fn unknown_link_type(&self, span: Span, name: &str) -> Option<FilterAdvice> {
        let declared = self.config.link_types.iter();
        if self.config.link_types.contains(name) {
            return None;
        }
        let links = self.items().flat_map(|member| member.item.written_links());
        unknown(
            span,
            "link type",
            name,
            declared.chain(links.map(|link| link.kind.as_str())).collect(),
        )
    }

    fn impossible_value(
        &self,
        field: Option<Field>,
        span: Span,
        text: &str,
        view: View,
    ) -> Option<FilterAdvice> {
        let (config, items) = (&self.config, || self.items().map(|member| &member.item));
        match field? {
            Field::Type if config.item_type(text).is_none() => {
                let declared = config.types.iter().map(|kind| kind.name.as_str());
                let held = items().map(|item| item.kind.as_str());
                unknown(
                    span,
                    "type",
                    text,
                    declared.chain(config.root_types.iter()).chain(held).collect(),
                )
            }
            Field::Status if !config.statuses.contains(text) => {
                let held = items().map(|item| item.status.as_str());
                unknown(span, "status", text, config.statuses.iter().chain(held).collect())
            }
            Field::Uid | Field::Register => {
                let (namespace, rest) = text.split_once(':')?;
                let message = match view {
                    View::Mangled => format!(
                        "coverage filters see a borrowed name without its colon; write `{}`",
                        mangled(namespace, rest)
                    ),
                    View::Local => BORROWED_UNSEEN.to_owned(),
                    View::Qualified if self.scope_named(namespace).is_some() => return None,
                    View::Qualified => {
                        return unknown(
                            span,
                            "namespace",
                            namespace,
                            self.bindings.names().collect(),
                        );
                    }
                };
                Some(FilterAdvice { span, message, is_evident: true })
            }
            _ => None,
        }
    }
}

pub(in crate::requirements) const BORROWED_UNSEEN: &str =
    "a directive sees only the project's own items; `flowline query` lists borrowed ones too";

fn unknown(span: Span, what: &str, name: &str, known: BTreeSet<&str>) -> Option<FilterAdvice> {
    if known.contains(name) {
        return None;
    }
    let meant = nearest(name, known.iter().copied());
    let hint = match meant {
        Some(_) => did_you_mean(meant),
        None => format!(", only {}", listed(&known)),
    };
    let message = format!("there is no {what} `{name}`{hint}");
    Some(FilterAdvice { span, message, is_evident: meant.is_some() })
}

/// The link type that an expression asks about.
fn link_type(expr: &Expr) -> Option<(Span, &str)> {
    match &expr.kind {
        ExprKind::Exists(pattern) => Some((expr.span, pattern.link_type.as_deref()?)),
        ExprKind::Call { method: "incoming" | "outgoing", arguments, .. } => {
            match arguments.first()? {
                Expr { kind: ExprKind::Literal(name), span } => Some((*span, name.as_str()?)),
                _ => None,
            }
        }
        _ => None,
    }
}

/// Each literal that an expression tests for, with the field that is tested, if it is one.
fn compared_literals(expr: &Expr) -> Vec<(Option<Field>, Span, &Value)> {
    use Comparator::{Equal, In, NotEqual, NotIn, StartsWith};
    let is_name =
        |subject: &Expr| matches!(subject.kind, ExprKind::Field(_, Field::Uid | Field::Register));
    let (subject, others): (&Expr, Vec<&Expr>) = match &expr.kind {
        ExprKind::Compare(subject, rest) => {
            let is_whole = |comparator: &Comparator| {
                matches!(comparator, Equal | NotEqual | In | NotIn)
                    || *comparator == StartsWith && is_name(subject)
            };
            (
                subject,
                rest.iter().filter(|(how, _)| is_whole(how)).map(|(_, other)| other).collect(),
            )
        }
        ExprKind::Call { receiver, method: "startswith", arguments } if is_name(receiver) => {
            (receiver, arguments.iter().collect())
        }
        _ => return Vec::new(),
    };
    let field = if let ExprKind::Field(_, field) = subject.kind { Some(field) } else { None };
    let operands = others.into_iter().flat_map(|other| match &other.kind {
        ExprKind::Collection(_, members) => members,
        _ => std::slice::from_ref(other),
    });
    let literals = operands.filter_map(|operand| match &operand.kind {
        ExprKind::Literal(value) => Some((field, operand.span, value)),
        _ => None,
    });
    literals.collect()
}
