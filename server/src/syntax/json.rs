//! JSON, lowered to spanned nodes. A key that is written twice is kept twice.
//!
//! serde_json reads each scalar. This module adds the spans, which serde_json does not give.

use super::{Entry, MAX_DEPTH, Node, Style, SyntaxError, Value, error_span};
use crate::text::Span;

#[derive(Debug)]
pub(crate) struct ParsedJson {
    /// Everything before the first error.
    pub(crate) root: Node,
    pub(crate) error: Option<SyntaxError>,
}

pub(crate) fn parse(text: &str) -> ParsedJson {
    let mut parser = Parser { text, offset: 0, error: None };
    let root = parser.value(1);
    if parser.peek().is_some() {
        parser.expected("the end of the file");
    }
    ParsedJson { root, error: parser.error.map(|error| super::conflict::or(text, error)) }
}

struct Parser<'text> {
    text: &'text str,
    offset: usize,
    error: Option<SyntaxError>,
}

impl Parser<'_> {
    /// The next byte that is not white space. After an error there is none.
    fn peek(&mut self) -> Option<u8> {
        let rest = self.text[self.offset..].trim_start_matches([' ', '\t', '\r', '\n']);
        self.offset = self.text.len() - rest.len();
        rest.bytes().next().filter(|_| self.error.is_none())
    }

    fn eat(&mut self, sign: u8) -> bool {
        let is_next = self.peek() == Some(sign);
        self.offset += usize::from(is_next);
        is_next
    }

    fn expected(&mut self, what: &str) {
        let (text, offset) = (self.text, self.offset);
        self.error.get_or_insert_with(|| {
            let message = format!("this is not valid JSON: expected {what}");
            SyntaxError::new(error_span(text, offset), message)
        });
    }

    fn value(&mut self, depth: usize) -> Node {
        let (first, start) = (self.peek(), self.offset);
        let value = match first {
            Some(b'[' | b'{') if depth > MAX_DEPTH => {
                let message = format!("this JSON is nested more than {MAX_DEPTH} levels deep");
                self.error = Some(SyntaxError::limit(Span::at(start, 1), message));
                Value::Null
            }
            Some(b'[') => Value::List(self.members(b']', |this| this.value(depth + 1))),
            Some(b'{') => Value::Map(self.members(b'}', |this| this.entry(depth + 1))),
            Some(b'"') => return self.string(),
            _ => return self.literal(),
        };
        Node { value, span: Span::new(start, self.offset), style: Style::Flow }
    }

    fn members<T>(&mut self, close: u8, read: impl Fn(&mut Self) -> T) -> Box<[T]> {
        self.offset += 1;
        let mut members = Vec::new();
        while self.error.is_none() && !self.eat(close) {
            if !members.is_empty() && !self.eat(b',') {
                self.expected(&format!("`,` or `{}`", char::from(close)));
                break;
            }
            members.push(read(self));
        }
        members.into()
    }

    fn entry(&mut self, depth: usize) -> Entry {
        if self.peek() != Some(b'"') {
            self.expected("a key in double quotes");
            return Entry { key: Node::default(), value: Node::default() };
        }
        let key = self.string();
        if !self.eat(b':') {
            self.expected("`:`");
        }
        Entry { key, value: self.value(depth) }
    }

    fn string(&mut self) -> Node {
        let start = self.offset;
        let mut stream = serde_json::Deserializer::from_str(&self.text[start..]).into_iter();
        let Some(Ok::<String, _>(text)) = stream.next() else {
            self.expected("text with valid escapes and a closing quote on its line");
            return Node::new(Value::Null, Span::empty(start));
        };
        self.offset += stream.byte_offset();
        let span = Span::new(start + 1, self.offset - 1);
        Node { value: Value::string(&text), span, style: Style::Quoted }
    }

    fn literal(&mut self) -> Node {
        let is_part = |byte: &u8| byte.is_ascii_alphanumeric() || b"+-.".contains(byte);
        let span =
            Span::at(self.offset, self.text[self.offset..].bytes().take_while(is_part).count());
        let value = match serde_json::from_str(span.of(self.text)) {
            Ok(serde_json::Value::Null) => Value::Null,
            Ok(serde_json::Value::Bool(flag)) => Value::Bool(flag),
            Ok(serde_json::Value::Number(number)) => match number.as_i64() {
                Some(whole) => Value::Int(whole),
                None => Value::Float(number.as_f64().unwrap_or(f64::NAN)),
            },
            _ => {
                self.expected("a value");
                Value::Null
            }
        };
        self.offset = span.end();
        Node::new(value, span)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_have_spans_without_quotes() {
        let text = r#"{"a": ["\u00e9", 1.5, null], "a": true}"#;
        let root = parse(text).root;
        assert_eq!(root.to_string(), "{'a': ['é', 1.5, None], 'a': True}");
        assert_eq!(root.get("a").unwrap().items()[0].span.of(text), r"\u00e9");
    }

    #[test]
    fn it_refuses_what_serde_json_refuses() {
        for text in
            ["", "[1,]", "{\"a\":1,}", "[01]", "{a:1}", "[1 2]", "\"a\nb\"", "{} x", "[", "[é]"]
        {
            assert!(serde_json::from_str::<serde_json::Value>(text).is_err(), "{text}");
            assert!(parse(text).error.is_some(), "{text}");
        }
    }

    #[test]
    fn what_comes_before_an_error_is_kept() {
        let text = "{\"a\": 1\n\"b\": 2}";
        let document = parse(text);
        assert_eq!(document.root.to_string(), "{'a': 1}");
        assert_eq!(document.error.unwrap().span.of(text), "\"b\": 2}");
    }

    #[test]
    fn deep_nesting_is_past_a_limit() {
        assert!(parse(&"[".repeat(100_000)).error.unwrap().is_limit);
        assert!(parse(&("[".repeat(MAX_DEPTH) + &"]".repeat(MAX_DEPTH))).error.is_none());
    }
}
