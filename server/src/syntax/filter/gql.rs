//! From the concrete syntax tree of a GQL filter to an `Expr`.
//!
//! tl finds every fault of a GQL filter while parsing, so nothing here is left for later.

use smol_str::SmolStr;
use tree_sitter::{Node, Tree};

use super::expr::{Collection, Comparator, Expr, ExprKind, Field, Function, Pattern, Variable};
use super::names::{FUNCTIONS, KEYWORDS, fields};
use super::tree::{children, first_error, span, too_deep};
use super::{Dialect, python_literal};
use crate::syntax::{MAX_DEPTH, SyntaxError, Value, grammars};
use crate::text::{Span, did_you_mean, listed, nearest, shortened};

type Lowered<T = Expr> = Result<T, SyntaxError>;

pub(super) fn filter(tree: &Tree, text: &str) -> Lowered {
    let root = children(tree.root_node()).first().copied();
    match (first_error(tree), root) {
        (None, Some(root)) => Lowering { text, far_end: None }.expression(root, 0),
        _ => Err(explain(tree, text)),
    }
}

/// Words an error of the parser for the person who wrote the filter.
///
/// The parser's error may span sound text, so the usual slips are sought among the tokens first.
fn explain(tree: &Tree, text: &str) -> SyntaxError {
    if let Some(start) = unclosed_quote(text) {
        return SyntaxError::new(Span::new(start, text.len()), "this quote is never closed");
    }
    let leaves = grammars::nodes(tree).filter(|node| node.child_count() == 0);
    let tokens: Vec<_> = leaves.map(span).filter(|token| !token.is_empty()).collect();
    let lacks_only_a_value = grammars::parse(&grammars::gql(), &format!("{text} NULL"))
        .is_some_and(|longer| first_error(&longer).is_none());
    if let Some(&last) = tokens.last().filter(|_| lacks_only_a_value) {
        let message = format!("this filter is not finished: more must follow `{}`", last.of(text));
        return SyntaxError::new(last, message);
    }
    let place = stray_token(&tokens, text).or_else(|| first_error(tree).map(span));
    let Some(place) = place.filter(|place| !place.is_empty()) else {
        let whole = Span::new(0, text.len()).trimmed(text);
        return SyntaxError::new(whole, "this filter is not finished");
    };
    let written = place.of(text);
    let advice = if written.eq_ignore_ascii_case("LIKE") {
        "; match text with `CONTAINS`, `STARTS WITH` or `ENDS WITH`"
    } else if text.to_ascii_uppercase().contains("EXISTS") {
        "; a pattern is one link, as in `EXISTS { (item)-[:implements]->() }`"
    } else {
        ""
    };
    SyntaxError::new(place, format!("GQL cannot have `{}` here{advice}", shortened(written, 30)))
}

/// The offset of the quote that opens a string with no end.
fn unclosed_quote(text: &str) -> Option<usize> {
    let (mut letters, mut open) = (text.char_indices().peekable(), None);
    while let Some((at, letter)) = letters.next() {
        match open {
            None if matches!(letter, '\'' | '"') => open = Some((at, letter)),
            Some(_) if letter == '\\' => _ = letters.next(),
            Some((_, quote)) if letter == quote => {
                let is_doubled = letters.next_if(|&(_, next)| next == quote).is_some();
                open = open.filter(|_| is_doubled);
            }
            _ => {}
        }
    }
    open.map(|(at, _)| at)
}

/// The first word or literal that stands where an operator belongs.
fn stray_token(tokens: &[Span], text: &str) -> Option<Span> {
    let is_word_or_literal = |token: &str| {
        !is_keyword(token) && token.starts_with(|c: char| c.is_alphanumeric() || "'\"".contains(c))
    };
    let is_stray = |pair: &&[Span]| {
        let (before, token) = (pair[0].of(text), pair[1].of(text));
        let is_adjacent = Span::new(pair[0].end(), pair[1].start()).of(text).trim().is_empty();
        let ends_value = is_word_or_literal(before) || matches!(before, ")" | "]" | "}");
        let is_not_like = before.eq_ignore_ascii_case("NOT") && token.eq_ignore_ascii_case("LIKE");
        is_not_like || is_adjacent && ends_value && is_word_or_literal(token)
    };
    tokens.windows(2).find(is_stray).map(|pair| pair[1])
}

struct Lowering<'a> {
    text: &'a str,
    /// The name that the enclosing pattern gave to the far end of its link.
    far_end: Option<&'a str>,
}

fn refuse<T>(place: Span, why: impl Into<String>) -> Lowered<T> {
    Err(SyntaxError::new(place, why))
}

fn is_keyword(word: &str) -> bool {
    KEYWORDS.iter().any(|keyword| keyword.eq_ignore_ascii_case(word))
}

impl<'a> Lowering<'a> {
    fn written(&self, node: Node<'_>) -> &'a str {
        span(node).of(self.text)
    }

    fn expression(&mut self, node: Node<'_>, depth: usize) -> Lowered {
        if depth > MAX_DEPTH {
            return Err(too_deep(self.text));
        }
        let depth = depth + 1;
        let kind = match (node.kind(), children(node).as_slice()) {
            ("group", &[inner]) => return self.expression(inner, depth),
            ("disjunction", parts) => ExprKind::Any(self.all(parts, depth)?),
            ("conjunction", parts) => ExprKind::All(self.all(parts, depth)?),
            ("negation", &[operand]) => ExprKind::Not(self.expression(operand, depth)?.into()),
            ("null_test", &[operand]) => ExprKind::IsNull {
                is_negated: node.child_by_field_name("negated").is_some(),
                operand: self.expression(operand, depth)?.into(),
            },
            ("comparison", &[left, sign, right]) => self.comparison([left, sign, right], depth)?,
            ("exists", &[start, edge, end]) => self.pattern([start, edge, end], depth)?,
            ("call", &[callee, ref arguments @ ..]) => self.call(callee, arguments, depth)?,
            ("property", &[variable, ref members @ ..]) => self.property(variable, members)?,
            ("list", members) => {
                let literals = members.iter().map(|&member| self.literal(member));
                ExprKind::Collection(Collection::List, literals.collect::<Lowered<_>>()?)
            }
            ("name", _) => return refuse(span(node), self.why_no_value(self.written(node))),
            _ => return self.literal(node),
        };
        Ok(Expr { kind, span: span(node) })
    }

    fn all(&mut self, nodes: &[Node<'_>], depth: usize) -> Lowered<Vec<Expr>> {
        nodes.iter().map(|&node| self.expression(node, depth)).collect()
    }

    fn why_no_value(&self, name: &str) -> String {
        if name == "item" || Some(name) == self.far_end {
            format!("`{name}` alone is no value; name a property, as in `{name}.type`")
        } else if is_keyword(name) {
            format!("a value must come before `{name}`")
        } else {
            format!("GQL has no bare names; write `item.{name}`, or `'{name}'` for text")
        }
    }

    fn literal(&self, node: Node<'_>) -> Lowered {
        let written = self.written(node);
        let value = match node.kind() {
            "string" => string(written, span(node))?,
            "number" => match number(written) {
                Some(value) => value,
                None => return refuse(span(node), "a number is digits, with at most one `.`"),
            },
            "constant" if written.eq_ignore_ascii_case("null") => Value::Null,
            "constant" => Value::Bool(written.eq_ignore_ascii_case("true")),
            _ => {
                let why = "a list holds only strings, numbers, `TRUE`, `FALSE` and `NULL`";
                return refuse(span(node), why);
            }
        };
        Ok(Expr { kind: ExprKind::Literal(value), span: span(node) })
    }

    fn comparison(
        &mut self,
        [left, sign, right]: [Node<'_>; 3],
        depth: usize,
    ) -> Lowered<ExprKind> {
        let first_word = sign.child(0).map_or("", |word| word.kind());
        let comparator = match first_word {
            "==" => return refuse(span(sign), "GQL compares with `=`, not `==`"),
            "!=" => return refuse(span(sign), "GQL writes `<>`, not `!=`"),
            "=" => Comparator::Equal,
            "<>" => Comparator::NotEqual,
            "<" => Comparator::Less,
            "<=" => Comparator::AtMost,
            ">" => Comparator::Greater,
            ">=" => Comparator::AtLeast,
            "IN" => Comparator::In,
            "NOT" => Comparator::NotIn,
            "CONTAINS" => Comparator::Contains,
            "STARTS" => Comparator::StartsWith,
            _ => Comparator::EndsWith,
        };
        let (left, right) = (self.expression(left, depth)?, self.expression(right, depth)?);
        let may_be_list = matches!(
            right.kind,
            ExprKind::Collection(..)
                | ExprKind::Field(..)
                | ExprKind::Attribute(..)
                | ExprKind::Function(..)
        );
        if matches!(comparator, Comparator::In | Comparator::NotIn) && !may_be_list {
            return refuse(
                right.span,
                "`IN` needs a list in square brackets, such as `['a', 'b']`",
            );
        }
        Ok(ExprKind::Compare(left.into(), vec![(comparator, right)]))
    }

    fn pattern(&mut self, [start, edge, end]: [Node<'_>; 3], depth: usize) -> Lowered<ExprKind> {
        if self.written(start) != "item" {
            return refuse(span(start), "a pattern starts at `(item)`");
        }
        let link_type = children(edge).first().map(|&label| self.name(label)).transpose()?;
        let parts = children(end);
        let variable = parts.first().map(|&variable| self.name(variable)).transpose()?;
        if variable == Some("item") {
            return refuse(span(parts[0]), "the far end of a link needs a name other than `item`");
        }
        let mut condition = None;
        if let Some(&written) = parts.get(1) {
            self.far_end = variable;
            condition = Some(self.expression(written, depth)?);
            // tl does not go back to the name of an enclosing pattern either.
            self.far_end = None;
        }
        Ok(ExprKind::Exists(Box::new(Pattern {
            is_incoming: edge.kind() == "incoming",
            link_type: link_type.map(SmolStr::from),
            condition,
        })))
    }

    fn name(&self, node: Node<'_>) -> Lowered<&'a str> {
        match self.written(node) {
            word if is_keyword(word) => {
                refuse(span(node), format!("`{word}` is a keyword, so it cannot be a name"))
            }
            name => Ok(name),
        }
    }

    fn call(
        &mut self,
        callee: Node<'_>,
        arguments: &[Node<'_>],
        depth: usize,
    ) -> Lowered<ExprKind> {
        let (written, names) = (self.written(callee), FUNCTIONS.map(|(name, _)| name));
        let known = FUNCTIONS.iter().find(|(name, _)| name.eq_ignore_ascii_case(written));
        let Some(&(name, function)) = known else {
            let fault = match callee.kind() {
                "property" => "GQL has no methods".to_owned(),
                _ => format!("GQL has no function `{written}`"),
            };
            return refuse(span(callee), format!("{fault}; its functions are {}", listed(names)));
        };
        let arguments = self.all(arguments, depth)?;
        match (function, arguments.as_slice()) {
            (Function::Size, [argument]) if is_always_text(argument) => {
                refuse(argument.span, "`SIZE` counts the members of a list, and this is text")
            }
            (_, [_]) | (Function::Coalesce, [_, ..]) => Ok(ExprKind::Function(function, arguments)),
            (Function::Coalesce, []) => refuse(span(callee), "`COALESCE` needs an argument"),
            _ => refuse(span(callee), format!("`{name}` takes one argument")),
        }
    }

    fn property(&self, variable: Node<'_>, members: &[Node<'_>]) -> Lowered<ExprKind> {
        let of = match self.written(variable) {
            "item" => Variable::Item,
            name if Some(name) == self.far_end => Variable::FarEnd,
            name => {
                let hint = did_you_mean(nearest(name, ["item"].into_iter().chain(self.far_end)));
                return refuse(span(variable), format!("nothing is called `{name}` here{hint}"));
            }
        };
        let word = |node: Node<'_>| match self.written(node) {
            keyword if is_keyword(keyword) => SmolStr::from(keyword.to_ascii_lowercase()),
            other => other.into(),
        };
        match *members {
            [only] if self.written(only) == "attrs" => {
                refuse(span(only), "name an attribute after this, as in `item.attrs.priority`")
            }
            [only] => Ok(match fields(Dialect::Gql).find(|known| known.name == word(only)) {
                Some(known) => ExprKind::Field(of, known.field),
                None => ExprKind::Attribute(of, word(only)),
            }),
            [first, name] if self.written(first) == "attrs" => {
                Ok(ExprKind::Attribute(of, word(name)))
            }
            _ => refuse(
                span(members.last().copied().unwrap_or(variable)),
                "a property has no properties of its own",
            ),
        }
    }
}

fn is_always_text(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Literal(value) => value.as_str().is_some(),
        ExprKind::Function(function, _) => {
            matches!(function, Function::Lower | Function::Upper | Function::Trim)
        }
        ExprKind::Field(_, field) => matches!(
            field,
            Field::Uid
                | Field::Type
                | Field::Status
                | Field::Register
                | Field::Title
                | Field::Text
                | Field::Rationale
        ),
        _ => false,
    }
}

/// White space may follow the minus sign, and zeros may lead.
fn number(written: &str) -> Option<Value> {
    let digits = written.trim_start_matches(|c: char| !c.is_ascii_digit());
    if !digits.chars().all(|c| c.is_ascii_digit() || c == '.') {
        return None;
    }
    let sign = if written.starts_with('-') { "-" } else { "" };
    let signed = format!("{sign}{digits}");
    if digits.contains('.') {
        signed.parse().ok().map(Value::Float)
    } else {
        python_literal::integer(&signed, 10)
    }
}

/// `written` has its quotes, and stands at `place`.
fn string(written: &str, place: Span) -> Lowered<Value> {
    let quote = if written.starts_with('"') { '"' } else { '\'' };
    let mut rest = written.get(1..written.len().saturating_sub(1)).unwrap_or_default();
    let mut value = String::new();
    while let Some(at) = rest.find(['\\', quote]) {
        value.push_str(&rest[..at]);
        rest = &rest[at..];
        let Some((letter, len)) = unescaped(rest, quote) else {
            let len = rest.chars().take(2).map(char::len_utf8).sum();
            let why = "GQL has no such escape; write `\\\\` for a backslash, `\\u` with 4 \
                       hexadecimal digits, or `\\U` with 6";
            return refuse(Span::at(place.end() - 1 - rest.len(), len), why);
        };
        value.push(letter);
        rest = &rest[len..];
    }
    Ok(Value::string(&(value + rest)))
}

/// The character meant by the escape or doubled quote that starts `text`, and its written length.
fn unescaped(text: &str, quote: char) -> Option<(char, usize)> {
    let coded = |len: usize| {
        let digits =
            text.get(2..2 + len).filter(|part| part.bytes().all(|b| b.is_ascii_hexdigit()));
        let code = u32::from_str_radix(digits?, 16).ok().filter(|&code| code <= 0x10_FFFF)?;
        // Python can hold half of a surrogate pair, which equals no text of ours.
        Some((char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER), 2 + len))
    };
    let letter = match text.chars().nth(1)? {
        _ if text.starts_with(quote) => quote,
        'u' => return coded(4),
        'U' => return coded(6),
        't' => '\t',
        'b' => '\u{8}',
        'n' => '\n',
        'r' => '\r',
        'f' => '\u{c}',
        itself @ ('\\' | '\'' | '"' | '`') => itself,
        _ => return None,
    };
    Some((letter, 2))
}

#[cfg(test)]
mod tests {
    use super::super::parse;
    use super::*;

    #[test]
    fn an_error_is_placed_on_its_token() {
        for (filter, token) in [
            ("item.type == 'a'", "=="),
            ("item.type != 'a'", "!="),
            ("item.derived OR status = 'a'", "status"),
            ("item IS NULL", "item"),
            ("item.attrs IS NULL", "attrs"),
            ("item.title.first = 'a'", "first"),
            ("item.title.lower() = 'a'", "item.title.lower"),
            ("LENGTH(item.tags) = 1", "LENGTH"),
            ("LOWER(item.title, item.text) = 'a'", "LOWER"),
            ("SIZE(item.text) > 1", "item.text"),
            ("SIZE(trim(item.tags)) > 1", "trim(item.tags)"),
            ("item.type IN ('a')", "'a'"),
            ("'a' IN [item.type]", "item.type"),
            ("item.size > 2e3", "2e3"),
            (r"item.text = 'é\d'", r"\d"),
            (r"item.text = '\U110000'", r"\U"),
            ("EXISTS { (it)-->() }", "it"),
            ("EXISTS { (item)-->(item) }", "item"),
            ("EXISTS { (item)-[:contains]->() }", "contains"),
            ("EXISTS { (item)-->(a) } AND a.built", "a"),
            (
                "EXISTS { (item)-->(a WHERE EXISTS { (item)-->(b WHERE b.built) } AND a.built) }",
                "a",
            ),
        ] {
            let error = parse(filter, Dialect::Gql).expect_err(filter);
            assert_eq!(error.span.of(filter), token, "{filter}: {}", error.message);
        }
    }

    #[test]
    fn a_syntax_error_spares_the_sound_text_around_it() {
        for (filter, token, words) in [
            ("item.type = 'test", "'test", "never closed"),
            (r#"item.text = "'" OR item.text = 'it''s\'"#, r"'it''s\'", "never closed"),
            ("item.type = 'test' AND", "AND", "not finished"),
            ("item.type = ", "=", "not finished"),
            ("item.title LIKE 'G%'", "LIKE", "`STARTS WITH`"),
            ("item.title not like 'G%'", "like", "`STARTS WITH`"),
            ("item.cost = 1 item.built", "item", "cannot have"),
        ] {
            let error = parse(filter, Dialect::Gql).expect_err(filter);
            assert_eq!(error.span.of(filter), token, "{filter}: {}", error.message);
            assert!(error.message.contains(words), "{filter}: {}", error.message);
        }
    }

    #[test]
    fn literals_have_their_values() {
        for (written, value) in [
            ("'it''s'", Value::string("it's")),
            (r#""a''""b""#, Value::string("a''\"b")),
            ("'a\nb'", Value::string("a\nb")),
            (r"'\t\`\u00e9\U01F600'", Value::string("\t`é😀")),
            ("- 007", Value::Int(-7)),
            ("1.50", Value::Float(1.5)),
            ("nUll", Value::Null),
        ] {
            assert_eq!(parse(written, Dialect::Gql).unwrap().kind, ExprKind::Literal(value));
        }
    }

    #[test]
    fn a_property_may_be_named_like_a_keyword() {
        let kind = parse("item.Contains", Dialect::Gql).unwrap().kind;
        assert_eq!(kind, ExprKind::Attribute(Variable::Item, "contains".into()));
    }

    #[test]
    fn nesting_is_limited() {
        let nested = "NOT ".repeat(5000) + "TRUE";
        assert!(parse(&nested, Dialect::Gql).unwrap_err().is_limit);
    }
}
