//! From the concrete syntax tree of a Python filter to an `Expr`.

use tree_sitter::{Node, Tree};

use super::expr::{Collection, Comparator, Expr, ExprKind, Variable};
use super::names::{METHODS, fields};
use super::tree::{children, first_error, span, too_deep};
use super::{Dialect, GQL_ADVICE, python_literal as literal};
use crate::syntax::{MAX_DEPTH, SyntaxError, Value, grammars};
use crate::text::{Span, did_you_mean, listed, nearest, shortened};

pub(super) fn filter(tree: &Tree, text: &str, dialect: Dialect) -> Result<Expr, SyntaxError> {
    let whole = Span::new(0, text.len()).trimmed(text);
    if let Some(bad) = first_error(tree) {
        let span = Some(span(bad)).filter(|span| !span.is_empty()).unwrap_or(whole);
        let why = match span.of(text) {
            _ if bad.is_missing() => "this filter is not finished".to_owned(),
            "==" => "this filter is not finished".to_owned(),
            written if written.starts_with('=') => "compare with `==`, not `=`".to_owned(),
            written => format!("a filter cannot have `{}` here", shortened(written, 30)),
        };
        return Err(SyntaxError::new(span, why));
    }
    check_layout(tree, text, dialect)?;
    match children(tree.root_node()).first() {
        Some(&root) => expression(root, text, dialect, 0),
        None => Err(SyntaxError::new(whole, "this filter holds only a comment")),
    }
}

/// Python ends an expression at a line break outside brackets, and refuses an indent.
///
/// Releases after 4.2.0 first drop the white space around the filter.
fn check_layout(tree: &Tree, text: &str, dialect: Dialect) -> Result<(), SyntaxError> {
    let keeps_margins = dialect == Dialect::Python4;
    let (mut brackets, mut previous_end) = (0_usize, None);
    for token in grammars::nodes(tree).filter(|node| node.child_count() == 0 && !node.is_extra()) {
        let gap = &text[previous_end.unwrap_or(0)..token.start_byte()];
        let why = match previous_end {
            None if keeps_margins && gap.ends_with([' ', '\t']) => {
                "a filter may not start with white space"
            }
            Some(_) if brackets == 0 && gap.replace("\\\n", "").contains('\n') => {
                "a filter may break its line only inside brackets"
            }
            _ => "",
        };
        if !why.is_empty() {
            return Err(SyntaxError::new(span(token), why));
        }
        match token.kind() {
            "(" | "[" | "{" => brackets += 1,
            ")" | "]" | "}" => brackets = brackets.saturating_sub(1),
            _ => {}
        }
        previous_end = Some(token.end_byte());
    }
    match text.rsplit_once('\n') {
        Some((_, last)) if keeps_margins && !last.is_empty() && last.trim().is_empty() => {
            let span = Span::new(0, text.len()).trimmed(text);
            Err(SyntaxError::new(span, "a filter may not end in an indented empty line"))
        }
        _ => Ok(()),
    }
}

fn expression(
    node: Node<'_>,
    text: &str,
    dialect: Dialect,
    depth: usize,
) -> Result<Expr, SyntaxError> {
    if depth > MAX_DEPTH {
        return Err(too_deep(text));
    }
    let written = span(node).of(text);
    let lower = |child: &Node<'_>| expression(*child, text, dialect, depth + 1);
    let all = |nodes: &[Node<'_>]| nodes.iter().map(lower).collect::<Result<Vec<_>, _>>();
    let malformed = || SyntaxError::new(span(node), "Python cannot read this value");
    let kind = match (node.kind(), children(node).as_slice()) {
        ("group", [inner]) => return lower(inner),
        ("name", _) => name(written, dialect),
        ("number", _) if dialect == Dialect::Python5 && !literal::is_plain_number(written) => {
            return Err(SyntaxError::new(span(node), "write this number in plain decimal digits"));
        }
        ("strings", parts)
            if dialect == Dialect::Python5
                && (parts.len() > 1 || !literal::is_plain_string(written)) =>
        {
            let why = "write this as one string, in one pair of quotes and with no prefix";
            return Err(SyntaxError::new(span(node), why));
        }
        ("number", _) => ExprKind::Literal(literal::number(written).ok_or_else(malformed)?),
        ("strings", parts) => {
            let literals = parts.iter().map(|&part| span(part).of(text));
            ExprKind::Literal(literal::strings(literals).ok_or_else(malformed)?)
        }
        ("list", parts) => ExprKind::Collection(Collection::List, all(parts)?),
        ("tuple", parts) => ExprKind::Collection(Collection::Tuple, all(parts)?),
        ("set", parts) => ExprKind::Collection(Collection::Set, all(parts)?),
        ("disjunction", parts) => ExprKind::Any(all(parts)?),
        ("conjunction", parts) => ExprKind::All(all(parts)?),
        ("negation", [operand]) => ExprKind::Not(lower(operand)?.into()),
        ("sign", [operand]) => {
            ExprKind::Sign { is_minus: written.starts_with('-'), operand: lower(operand)?.into() }
        }
        ("subscript", [value, index]) => {
            ExprKind::Index(lower(value)?.into(), lower(index)?.into())
        }
        ("comparison", [first, rest @ ..]) => {
            let mut steps = Vec::new();
            for [sign, operand] in rest.as_chunks().0 {
                let Some(comparator) = comparator(span(*sign).of(text)) else {
                    return Ok(refused(*sign, "filters have no `is`; compare with `==` or `!=`"));
                };
                steps.push((comparator, lower(operand)?));
            }
            ExprKind::Compare(lower(first)?.into(), steps)
        }
        ("call", [callee, arguments @ ..]) => {
            let ("attribute", &[receiver, name]) = (callee.kind(), children(*callee).as_slice())
            else {
                return Ok(refused(
                    *callee,
                    "filters have no functions, only methods such as `attrs.get`",
                ));
            };
            let Some(&method) = METHODS.iter().find(|&&known| known == span(name).of(text)) else {
                return Ok(refused(
                    name,
                    format!("the methods of filters are {}", listed(METHODS)),
                ));
            };
            ExprKind::Call {
                receiver: lower(&receiver)?.into(),
                method,
                arguments: all(arguments)?,
            }
        }
        ("attribute", &[owner, name]) if span(owner).of(text) == "item" => {
            return Ok(refused(node, without_item(span(name).of(text), dialect)));
        }
        ("attribute", &[_, name]) => {
            let advice = format!("read an attribute as `attrs.get('{}')`", span(name).of(text));
            return Ok(refused(name, format!("only a method call may follow a dot; {advice}")));
        }
        ("arithmetic", &[_, operator, ..]) => {
            return Ok(refused(
                operator,
                "filters have no arithmetic; join tests with `and` or `or`",
            ));
        }
        _ => return Err(malformed()),
    };
    Ok(Expr { kind, span: span(node) })
}

/// How to write GQL's `item.NAME` in Python.
fn without_item(name: &str, dialect: Dialect) -> String {
    let is_field_of = |dialect| fields(dialect).any(|known| known.name == name);
    let advice = if is_field_of(dialect) {
        format!("write just `{name}`")
    } else if is_field_of(Dialect::Python5) {
        format!("only releases after 4.2.0 know `{name}`")
    } else {
        format!("write `attrs.get('{name}')`")
    };
    format!("Python filters have no `item`: {advice}; {GQL_ADVICE}")
}

fn refused(node: Node<'_>, why: impl Into<String>) -> Expr {
    Expr { kind: ExprKind::Refused(why.into()), span: span(node) }
}

fn name(written: &str, dialect: Dialect) -> ExprKind {
    match (written, fields(dialect).find(|known| known.name == written)) {
        (_, Some(known)) => ExprKind::Field(Variable::Item, known.field),
        ("true" | "True", _) => ExprKind::Literal(Value::Bool(true)),
        ("false" | "False", _) => ExprKind::Literal(Value::Bool(false)),
        ("none" | "None", _) => ExprKind::Literal(Value::Null),
        _ => {
            let hint = did_you_mean(nearest(written, fields(dialect).map(|known| known.name)));
            ExprKind::Refused(format!("filters know no name `{written}`{hint}"))
        }
    }
}

fn comparator(written: &str) -> Option<Comparator> {
    Some(match written {
        "==" => Comparator::Equal,
        "!=" => Comparator::NotEqual,
        "<" => Comparator::Less,
        "<=" => Comparator::AtMost,
        ">" => Comparator::Greater,
        ">=" => Comparator::AtLeast,
        "in" => Comparator::In,
        _ if written.starts_with("not") => Comparator::NotIn,
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Result<Expr, SyntaxError> {
        super::super::parse(text, Dialect::Python4)
    }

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
    fn gql_is_told_how_to_write_it_in_python_or_to_switch_language() {
        let message = |text, dialect| {
            super::super::parse(text, dialect).and_then(Expr::checked).expect_err(text).message
        };
        for (text, dialect, advice) in [
            ("item.built AND NOT item.signed", Dialect::Python5, "this is GQL"),
            ("EXISTS { (item)-[]->() }", Dialect::Python4, "this is GQL"),
            ("item.signed", Dialect::Python5, "write just `signed`"),
            ("item.signed", Dialect::Python4, "only releases after 4.2.0"),
            ("item.rank == 1", Dialect::Python4, "write `attrs.get('rank')`"),
        ] {
            let message = message(text, dialect);
            assert!(message.contains(advice) && message.ends_with(GQL_ADVICE), "{message}");
        }
        assert!(!message("type = 'item'", Dialect::Python5).contains("GQL"));
    }

    #[test]
    fn line_breaks_are_fine_where_python_allows_them() {
        for text in ["\n(derived\n  or normative)\n", "derived \\\n or normative # why\n"] {
            assert!(parse(text).is_ok(), "{text:?}");
        }
    }

    #[test]
    fn later_releases_drop_margins_know_more_names_and_refuse_exotic_literals() {
        let is_read =
            |text, dialect| super::super::parse(text, dialect).and_then(Expr::checked).is_ok();
        for text in ["  derived\n ", "signed and 'Ada' in signers"] {
            assert!(!is_read(text, Dialect::Python4) && is_read(text, Dialect::Python5), "{text}");
        }
        for text in ["b'a'", "r'a'", "'''a'''", "'a' 'b'", "0x1f", "0o7", "0b1", "1_000", "1e3"] {
            assert!(is_read(text, Dialect::Python4) && !is_read(text, Dialect::Python5), "{text}");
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
