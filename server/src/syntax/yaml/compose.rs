//! Builds nodes from parser events: aliases, merges, repeated keys and the limits.

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::events::{Event, Failure, Kind, Parser};
use super::{MAX_NODES, ParsedYaml, RepeatedKey, scalar};
use crate::syntax::python::Repr;
use crate::syntax::{Entry, MAX_DEPTH, Node, Style, SyntaxError, Value, error_span};
use crate::text::{Span, line_at, shortened};

const STANDARD_TAG_PREFIX: &str = "tag:yaml.org,2002:";

/// Aliases share their strings in memory, but printing or hashing the value expands them all.
const MAX_EXPANDED_BYTES: usize = 16 << 20;

/// The size of a node once its aliases are expanded.
#[derive(Clone, Copy, Default)]
struct Size {
    nodes: usize,
    bytes: usize,
}

struct Anchored {
    node: Node,
    size: Size,
    height: usize,
}

pub(super) struct Composer<'text> {
    text: &'text str,
    parser: Parser<'text>,
    anchors: FxHashMap<SmolStr, Anchored>,
    size: Size,
    /// The greatest depth reached inside the node being built.
    deepest: usize,
    document: ParsedYaml,
}

/// Builds each document. An error that leaves the structure intact is stored in its document, and
/// parsing goes on.
pub(super) fn compose(text: &str) -> Result<Vec<ParsedYaml>, SyntaxError> {
    let mut composer = Composer {
        text,
        parser: Parser::new(text),
        anchors: FxHashMap::default(),
        size: Size::default(),
        deepest: 0,
        document: ParsedYaml::default(),
    };
    let mut documents = Vec::with_capacity(1);
    loop {
        let event = composer.next()?;
        match event.kind {
            Kind::StreamEnd => return Ok(documents),
            Kind::DocumentStart => {
                composer.anchors.clear();
                let first = composer.next()?;
                let root = composer.value(first, 0)?;
                let found = std::mem::take(&mut composer.document);
                documents.push(ParsedYaml { root, start: event.span, ..found });
            }
            _ => {}
        }
    }
}

impl Composer<'_> {
    fn next(&mut self) -> Result<Event, SyntaxError> {
        self.parser.next().map_err(|failure| syntax_error(&failure, self.text))
    }

    fn report(&mut self, span: Span, message: String) {
        self.document.error.get_or_insert(SyntaxError::new(span, message));
    }

    /// Counts a node towards the limits, and fails if one is passed.
    fn add_size(&mut self, more: Size, depth: usize, span: Span) -> Result<(), SyntaxError> {
        self.size.nodes += more.nodes;
        self.size.bytes += more.bytes;
        self.deepest = self.deepest.max(depth);
        let excess = if depth > MAX_DEPTH {
            format!("is nested more than {MAX_DEPTH} levels deep")
        } else if self.size.nodes > MAX_NODES {
            format!("has more than {MAX_NODES} values once its aliases are expanded")
        } else if self.size.bytes > MAX_EXPANDED_BYTES {
            "has more than 16 MB of text once its aliases are expanded".to_owned()
        } else {
            return Ok(());
        };
        Err(SyntaxError::limit(span, format!("this YAML {excess}")))
    }

    /// Builds a node that is not a key. There, a bare `=` or `<<` is an error.
    fn value(&mut self, event: Event, depth: usize) -> Result<Node, SyntaxError> {
        let is_reserved = is_plain(&event, "=") || is_plain(&event, "<<");
        let node = self.node(event, depth)?;
        if is_reserved {
            self.report(
                node.span,
                format!("YAML reserves a bare `{}`; put it in quotes", node.value),
            );
        }
        Ok(node)
    }

    fn node(&mut self, event: Event, depth: usize) -> Result<Node, SyntaxError> {
        let Event { kind, span, anchor, tag } = event;
        let tag = tag.filter(|tag| tag != "!");
        let standard_tag =
            tag.as_ref().map(|tag| tag.strip_prefix(STANDARD_TAG_PREFIX).unwrap_or("unknown"));
        let (before, deepest_before) = (self.size, std::mem::replace(&mut self.deepest, depth));
        let one = Size { nodes: 1, bytes: 0 };
        let (node, fits_tag) = match kind {
            Kind::Scalar { text, style, is_implicit } => {
                self.add_size(Size { bytes: text.len(), ..one }, depth, span)?;
                let span = self.scalar_span(span, style, anchor.is_some() || tag.is_some());
                let value = match standard_tag {
                    Some(tag) => scalar::tagged(tag, &text),
                    None if is_implicit => Some(self.implicit(&text, span)),
                    None => Some(Value::Str(text.clone())),
                };
                let fits_tag = value.is_some();
                (Node { value: value.unwrap_or(Value::Str(text)), span, style }, fits_tag)
            }
            Kind::ListStart(style) => {
                self.add_size(one, depth + 1, span)?;
                let fits_tag = matches!(standard_tag, None | Some("seq" | "omap" | "pairs"));
                (self.list(span, style, depth + 1)?, fits_tag)
            }
            Kind::MapStart(style) => {
                self.add_size(one, depth + 1, span)?;
                (
                    self.map(span, style, depth + 1)?,
                    matches!(standard_tag, None | Some("map" | "set")),
                )
            }
            _ => {
                self.deepest = deepest_before;
                return self.alias(&anchor.unwrap_or_default(), span, depth);
            }
        };
        if !fits_tag {
            let tag = tag.unwrap_or_default().replace(STANDARD_TAG_PREFIX, "!!");
            let span = error_span(self.text, span.start());
            self.report(
                span,
                format!("the tag `{tag}` cannot be read here; quote text that starts with `!`"),
            );
        }
        if let Some(name) = anchor {
            let Size { nodes, bytes } = self.size;
            let size = Size { nodes: nodes - before.nodes, bytes: bytes - before.bytes };
            let anchored = Anchored { node: node.clone(), size, height: self.deepest - depth };
            if self.anchors.insert(name.clone(), anchored).is_some() {
                let span = Span::at(span.start(), name.len() + 1);
                self.report(span, format!("the anchor `&{name}` is defined twice"));
            }
        }
        self.deepest = self.deepest.max(deepest_before);
        Ok(node)
    }

    fn implicit(&mut self, text: &SmolStr, span: Span) -> Value {
        scalar::resolve(text.clone()).unwrap_or_else(|kind| {
            let shown = shortened(text, 40);
            self.report(
                span,
                format!("`{shown}` looks like {kind} but is not a valid one; put it in quotes"),
            );
            Value::Str(text.clone())
        })
    }

    fn alias(&mut self, name: &str, span: Span, depth: usize) -> Result<Node, SyntaxError> {
        let Some(&Anchored { size, height, .. }) = self.anchors.get(name) else {
            let advice = "quote text that starts with `*`";
            self.report(span, format!("no anchor `&{name}` comes before this alias; {advice}"));
            return Ok(Node::new(Value::Null, span));
        };
        self.add_size(size, depth + height, span)?;
        Ok(self.anchors[name].node.clone())
    }

    /// Narrows an event's span to the scalar's own text.
    fn scalar_span(&self, mut span: Span, style: Style, has_properties: bool) -> Span {
        while has_properties && span.of(self.text).starts_with(['!', '&']) {
            let property = span.of(self.text).find(char::is_whitespace).unwrap_or(span.len());
            span = Span::new(span.start() + property, span.end()).trimmed(self.text);
        }
        match style {
            Style::Quoted => Span::new(span.start() + 1, span.end().saturating_sub(1)),
            Style::Block => {
                Span::new(line_at(self.text, span.start()).end(), span.end()).trimmed(self.text)
            }
            Style::Plain | Style::Flow => span,
        }
    }

    fn list(&mut self, mut span: Span, style: Style, depth: usize) -> Result<Node, SyntaxError> {
        let mut items = Vec::new();
        loop {
            let event = self.next()?;
            if matches!(event.kind, Kind::End | Kind::StreamEnd) {
                let span = if style == Style::Flow { span.cover(event.span) } else { span };
                return Ok(Node { value: Value::List(items.into()), span, style });
            }
            let written = event.span;
            let item = self.value(event, depth)?;
            span = extend_span(span, written, &item);
            items.push(item);
        }
    }

    fn map(&mut self, mut span: Span, style: Style, depth: usize) -> Result<Node, SyntaxError> {
        let (mut merged, mut written) = (Vec::new(), Vec::with_capacity(8));
        loop {
            let event = self.next()?;
            if matches!(event.kind, Kind::End | Kind::StreamEnd) {
                let span = if style == Style::Flow { span.cover(event.span) } else { span };
                let mut entries = without_repeats(written, &mut self.document.repeats);
                if !merged.is_empty() {
                    merged.append(&mut entries);
                    entries = without_repeats(merged, &mut Vec::new());
                }
                return Ok(Node { value: Value::Map(entries.into()), span, style });
            }
            let is_merge = is_plain(&event, "<<");
            let key = self.node(event, depth)?;
            let event = self.next()?;
            let place = event.span;
            let value = self.value(event, depth)?;
            span = extend_span(span, place, &value);
            if is_merge {
                self.merge(&value, &mut merged);
            } else if key.is_collection() {
                let message = format!("{} cannot be a key; quote text with brackets", key.kind());
                self.report(key.span, message);
            } else {
                written.push(Entry { key, value });
            }
        }
    }

    fn merge(&mut self, value: &Node, merged: &mut Vec<Entry>) {
        // Later entries win, and an earlier map must beat a later one.
        for map in value.as_list().unwrap_or(std::slice::from_ref(value)).iter().rev() {
            match map.as_map() {
                Some(entries) => merged.extend_from_slice(entries),
                None => self.report(map.span, format!("`<<` merges mappings, not {}", map.kind())),
            }
        }
    }
}

/// Extends a collection's span over one more member. An alias's node has the span of its anchor, so
/// the alias's own event is used instead.
fn extend_span(span: Span, first_event: Span, member: &Node) -> Span {
    Span::new(span.start(), member.outer_span().end().max(first_event.start()).max(span.end()))
}

fn is_plain(event: &Event, word: &str) -> bool {
    matches!(&event.kind, Kind::Scalar { text, is_implicit: true, .. } if text == word)
}

/// A repeated key keeps its first position and takes its last value.
fn without_repeats(entries: Vec<Entry>, repeats: &mut Vec<RepeatedKey>) -> Vec<Entry> {
    // Most mappings are small and have no repeats, and need no hash table.
    let is_new = |(at, entry): (usize, &Entry)| entries[..at].iter().all(|e| e.key != entry.key);
    if entries.len() <= 24 && entries.iter().enumerate().all(is_new) {
        return entries;
    }
    let mut kept: Vec<Entry> = Vec::with_capacity(entries.len());
    let mut positions = FxHashMap::default();
    for entry in entries {
        // `1`, `1.0` and `true` are one key.
        let identity =
            entry.key.as_number().map_or(Repr(&entry.key).to_string(), |n| n.to_string());
        let position = *positions.entry(identity).or_insert(kept.len());
        match kept.get_mut(position) {
            Some(earlier) => {
                let lost = std::mem::replace(&mut earlier.value, entry.value);
                repeats.push(RepeatedKey {
                    key: entry.key.clone(),
                    earlier: earlier.key.span,
                    lost,
                });
                earlier.key.span = entry.key.span;
            }
            None => kept.push(entry),
        }
    }
    kept
}

/// Words a libyaml failure. An unclosed construct is marked where it began, since the parser may
/// notice it many lines later.
fn syntax_error(failure: &Failure, text: &str) -> SyntaxError {
    let began = failure.context.as_ref().filter(|(context, _)| {
        context.contains("flow") && !context.contains("node")
            || context.contains("simple key")
            || context.contains("quoted") && failure.problem.contains("unexpected")
    });
    let why = match failure.problem.as_str() {
        "mapping values are not allowed in this context" => {
            "a second `: ` on one line, or a line indented too far; quote text that holds a colon"
        }
        "found unexpected end of stream" => "this quote is never closed",
        "could not find expected ':'" => "this line has no `:` after its key",
        other => other,
    };
    let span = error_span(text, began.map_or(failure.offset, |&(_, offset)| offset));
    SyntaxError::new(span, format!("this is not valid YAML: {why}"))
}
