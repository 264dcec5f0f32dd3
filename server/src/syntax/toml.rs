//! TOML 1.0, lowered to spanned nodes.

use toml_edit::{ImDocument, Item, Key, TableLike};

use super::{Entry, Node, SALVAGE_ATTEMPTS, Style, SyntaxError, Value};
use crate::text::{Span, line_at};

#[derive(Debug, Default)]
pub(crate) struct ParsedToml {
    /// A map. The span of a table under a header covers the header and its values.
    pub(crate) root: Node,
    pub(crate) error: Option<SyntaxError>,
    /// The lines that were left out to make the rest parse.
    pub(crate) dropped: Vec<Span>,
}

pub(crate) fn parse(text: &str) -> ParsedToml {
    let mut document = ParsedToml::default();
    let mut salvaged = without_lone_returns(text);
    for _ in 0..SALVAGE_ATTEMPTS {
        let error = match ImDocument::parse(salvaged.as_str()) {
            Ok(parsed) => {
                document.root = lower_table(parsed.as_table(), Span::default(), Style::Block, text);
                return document;
            }
            Err(error) => error,
        };
        let offset = error.span().map_or(0, |span| span.start);
        document.error.get_or_insert_with(|| {
            let span = super::error_span(text, offset);
            match error.message().trim().replace('\n', ": ") {
                why if why.contains("recursion") => {
                    SyntaxError::limit(span, "this TOML is nested too deeply")
                }
                why => {
                    let message = format!("this is not valid TOML 1.0: {why}");
                    super::conflict::or(text, SyntaxError::new(span, message))
                }
            }
        });
        let line = line_at_fault(&salvaged, offset, error.message());
        document.dropped.push(line);
        super::blank(&mut salvaged, line);
    }
    document.dropped.push(Span::new(0, text.len()));
    document
}

/// Replaces each lone CR with LF, as Python does before it parses. Offsets do not change.
fn without_lone_returns(text: &str) -> String {
    let stretches: Vec<_> = text.split("\r\n").map(|part| part.replace('\r', "\n")).collect();
    stretches.join("\r\n")
}

/// The line to drop after an error. The parser notices an unclosed array only on a later line, so
/// for that error this is the line that opened the array.
fn line_at_fault(text: &str, offset: usize, message: &str) -> Span {
    let line = super::nonblank_line_at(text, offset);
    if !message.starts_with("invalid array") {
        return line;
    }
    let opens =
        |span: &Span| span.of(text).matches('[').count() > span.of(text).matches(']').count();
    let opening = crate::text::lines(&text[..line.end()]).filter(opens).last();
    opening.map_or(line, |opening| line_at(text, opening.start()))
}

fn lower_table(table: &dyn TableLike, span: Span, style: Style, text: &str) -> Node {
    let entries = table.iter().map(|(name, item)| {
        let key = string(name, table.key(name).and_then(Key::span).map_or(span, Span::from), text);
        Entry { value: lower_item(item, key.span, text), key }
    });
    Node { value: Value::Map(entries.collect()), span, style }
}

fn lower_item(item: &Item, key: Span, text: &str) -> Node {
    let table = |table: &toml_edit::Table| {
        lower_table(table, table.span().map_or(key, Span::from), Style::Block, text)
    };
    match item {
        Item::None => Node::new(Value::Null, key),
        Item::Value(value) => lower_value(value, key, text),
        Item::Table(one) => table(one),
        Item::ArrayOfTables(many) => Node {
            value: Value::List(many.iter().map(table).collect()),
            span: key,
            style: Style::Block,
        },
    }
}

fn lower_value(value: &toml_edit::Value, key: Span, text: &str) -> Node {
    use toml_edit::Value as Toml;
    let span = value.span().map_or(key, Span::from);
    match value {
        Toml::String(written) => string(written.value(), span, text),
        Toml::Integer(number) => Node::new(Value::Int(*number.value()), span),
        Toml::Float(number) => Node::new(Value::Float(*number.value()), span),
        Toml::Boolean(flag) => Node::new(Value::Bool(*flag.value()), span),
        Toml::Datetime(time) => {
            let written = time.value().to_string();
            Node::new(super::yaml::timestamp(&written).unwrap_or(Value::string(&written)), span)
        }
        Toml::Array(items) => {
            let items = items.iter().map(|item| lower_value(item, span, text)).collect();
            Node { value: Value::List(items), span, style: Style::Flow }
        }
        Toml::InlineTable(table) => lower_table(table, span, Style::Flow, text),
    }
}

fn string(value: &str, span: Span, text: &str) -> Node {
    let written = span.of(text);
    let (quotes, style) = match written.as_bytes() {
        [b'"', b'"', b'"', _, ..] | [b'\'', b'\'', b'\'', _, ..] => (3, Style::Block),
        [b'"' | b'\'', _, ..] => (1, Style::Quoted),
        _ => (0, Style::Plain),
    };
    // A line break right after triple quotes is not part of the value.
    let skipped = ["\r\n", "\n"].iter().find(|end| quotes == 3 && written[3..].starts_with(**end));
    let start = span.start() + quotes + skipped.map_or(0, |end| end.len());
    Node { value: Value::string(value), span: Span::new(start, span.end() - quotes), style }
}

/// A TOML string with this value.
pub(crate) fn quoted(value: &str) -> String {
    // Every JSON escape is a TOML escape too.
    serde_json::Value::from(value).to_string().replace('\u{7f}', "\\u007f")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spans_leave_out_the_quotes() {
        let text = "[[sources]]\n'name space' = \"asvs\"\n";
        let root = parse(text).root;
        let entry = &root.get("sources").unwrap().items()[0].entries()[0];
        assert_eq!((entry.key.span.of(text), entry.value.span.of(text)), ("name space", "asvs"));
    }

    #[test]
    fn a_bad_line_is_one_error_and_the_rest_is_kept() {
        for bad in ["b = ", "b = \"open", "b = [\"x\",", "b = { c = 1, }"] {
            let document = parse(&format!("a = 1\n{bad}\nc = 3\n[t]\nd = 4\n"));
            assert!(document.error.is_some(), "{bad}");
            assert_eq!(document.root.to_string(), "{'a': 1, 'c': 3, 't': {'d': 4}}", "{bad}");
        }
    }

    #[test]
    fn lines_may_end_in_any_way() {
        let document = parse("a = 1\rb = 2\r\r\nc = 3\n");
        assert!(document.error.is_none());
        assert_eq!(document.root.to_string(), "{'a': 1, 'b': 2, 'c': 3}");
    }

    #[test]
    fn deep_nesting_is_past_a_limit() {
        let nested = |depth| parse(&format!("a = {}{}", "[".repeat(depth), "]".repeat(depth)));
        assert_eq!([79, 80].map(|depth| nested(depth).error.is_some()), [false, true]);
        assert!(nested(100_000).error.unwrap().is_limit);
    }
}
