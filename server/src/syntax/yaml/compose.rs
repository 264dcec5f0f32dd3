//! Builds nodes from parser events: aliases, merges, repeated keys and the limits.

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::events::{Event, Failure, Kind, Parser};
use super::{MAX_NODES, ParsedYaml, Repeat, scalar};
use crate::syntax::python::Repr;
use crate::syntax::{Entry, MAX_DEPTH, Node, Style, SyntaxError, Value, error_span};
use crate::text::{Span, line_at, shortened};

const OWN_TAGS: &str = "tag:yaml.org,2002:";

/// Aliases share their strings, but printing or hashing the value does not.
const MAX_EXPANDED_BYTES: usize = 16 << 20;

/// How much a node weighs once its aliases are expanded.
#[derive(Clone, Copy, Default)]
struct Weight {
    nodes: usize,
    bytes: usize,
}

struct Anchored {
    node: Node,
    weight: Weight,
    height: usize,
}

pub(super) struct Composer<'text> {
    text: &'text str,
    parser: Parser<'text>,
    anchors: FxHashMap<SmolStr, Anchored>,
    weight: Weight,
    /// The greatest depth reached inside the node being built.
    deepest: usize,
    document: ParsedYaml,
}

/// Composes each document. A fault that leaves the structure intact is noted in its document.
pub(super) fn compose(text: &str) -> Result<Vec<ParsedYaml>, SyntaxError> {
    let mut composer = Composer {
        text,
        parser: Parser::new(text),
        anchors: FxHashMap::default(),
        weight: Weight::default(),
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
        self.parser.next().map_err(|failure| describe(&failure, self.text))
    }

    fn fault(&mut self, span: Span, message: String) {
        self.document.error.get_or_insert(SyntaxError::new(span, message));
    }

    fn weigh(&mut self, more: Weight, depth: usize, span: Span) -> Result<(), SyntaxError> {
        self.weight.nodes += more.nodes;
        self.weight.bytes += more.bytes;
        self.deepest = self.deepest.max(depth);
        let excess = if depth > MAX_DEPTH {
            format!("is nested more than {MAX_DEPTH} levels deep")
        } else if self.weight.nodes > MAX_NODES {
            format!("has more than {MAX_NODES} values once its aliases are expanded")
        } else if self.weight.bytes > MAX_EXPANDED_BYTES {
            "has more than 16 MB of text once its aliases are expanded".to_owned()
        } else {
            return Ok(());
        };
        Err(SyntaxError::limit(span, format!("this YAML {excess}")))
    }

    /// A node that is not a key, where `=` and `<<` have no meaning.
    fn value(&mut self, event: Event, depth: usize) -> Result<Node, SyntaxError> {
        let is_sign = is_plain(&event, "=") || is_plain(&event, "<<");
        let node = self.node(event, depth)?;
        if is_sign {
            self.fault(
                node.span,
                format!("YAML reserves a bare `{}`; put it in quotes", node.value),
            );
        }
        Ok(node)
    }

    fn node(&mut self, event: Event, depth: usize) -> Result<Node, SyntaxError> {
        let Event { kind, span, anchor, tag } = event;
        let tag = tag.filter(|tag| tag != "!");
        let own_tag = tag.as_ref().map(|tag| tag.strip_prefix(OWN_TAGS).unwrap_or("unknown"));
        let (before, deepest_before) = (self.weight, std::mem::replace(&mut self.deepest, depth));
        let one = Weight { nodes: 1, bytes: 0 };
        let (node, fits_tag) = match kind {
            Kind::Scalar { text, style, is_implicit } => {
                self.weigh(Weight { bytes: text.len(), ..one }, depth, span)?;
                let span = self.scalar_span(span, style, anchor.is_some() || tag.is_some());
                let value = match own_tag {
                    Some(tag) => scalar::tagged(tag, &text),
                    None if is_implicit => Some(self.implicit(&text, span)),
                    None => Some(Value::Str(text.clone())),
                };
                let fits_tag = value.is_some();
                (Node { value: value.unwrap_or(Value::Str(text)), span, style }, fits_tag)
            }
            Kind::ListStart(style) => {
                self.weigh(one, depth + 1, span)?;
                let fits_tag = matches!(own_tag, None | Some("seq" | "omap" | "pairs"));
                (self.list(span, style, depth + 1)?, fits_tag)
            }
            Kind::MapStart(style) => {
                self.weigh(one, depth + 1, span)?;
                (self.map(span, style, depth + 1)?, matches!(own_tag, None | Some("map" | "set")))
            }
            _ => {
                self.deepest = deepest_before;
                return self.alias(&anchor.unwrap_or_default(), span, depth);
            }
        };
        if !fits_tag {
            let tag = tag.unwrap_or_default().replace(OWN_TAGS, "!!");
            let span = error_span(self.text, span.start());
            self.fault(
                span,
                format!("the tag `{tag}` cannot be read here; quote text that starts with `!`"),
            );
        }
        if let Some(name) = anchor {
            let Weight { nodes, bytes } = self.weight;
            let weight = Weight { nodes: nodes - before.nodes, bytes: bytes - before.bytes };
            let anchored = Anchored { node: node.clone(), weight, height: self.deepest - depth };
            if self.anchors.insert(name.clone(), anchored).is_some() {
                let span = Span::at(span.start(), name.len() + 1);
                self.fault(span, format!("the anchor `&{name}` is defined twice"));
            }
        }
        self.deepest = self.deepest.max(deepest_before);
        Ok(node)
    }

    fn implicit(&mut self, text: &SmolStr, span: Span) -> Value {
        scalar::resolve(text.clone()).unwrap_or_else(|kind| {
            let shown = shortened(text, 40);
            self.fault(
                span,
                format!("`{shown}` is written like {kind} but is none; put it in quotes"),
            );
            Value::Str(text.clone())
        })
    }

    fn alias(&mut self, name: &str, span: Span, depth: usize) -> Result<Node, SyntaxError> {
        let Some(&Anchored { weight, height, .. }) = self.anchors.get(name) else {
            let advice = "quote text that starts with `*`";
            self.fault(span, format!("no anchor `&{name}` comes before this alias; {advice}"));
            return Ok(Node::new(Value::Null, span));
        };
        self.weigh(weight, depth + height, span)?;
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
            span = extended(span, written, &item);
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
            span = extended(span, place, &value);
            if is_merge {
                self.merge(&value, &mut merged);
            } else if key.is_collection() {
                let message = format!("{} cannot be a key; quote text with brackets", key.kind());
                self.fault(key.span, message);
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
                None => self.fault(map.span, format!("`<<` merges mappings, not {}", map.kind())),
            }
        }
    }
}

/// A collection's span with one more member. An alias's node stands elsewhere, so it is left out.
fn extended(span: Span, first_event: Span, member: &Node) -> Span {
    Span::new(span.start(), member.outer_span().end().max(first_event.start()).max(span.end()))
}

fn is_plain(event: &Event, word: &str) -> bool {
    matches!(&event.kind, Kind::Scalar { text, is_implicit: true, .. } if text == word)
}

/// A repeated key keeps its first position and takes its last value.
fn without_repeats(entries: Vec<Entry>, repeats: &mut Vec<Repeat>) -> Vec<Entry> {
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
                repeats.push(Repeat { key: entry.key.clone(), earlier: earlier.key.span, lost });
                earlier.key.span = entry.key.span;
            }
            None => kept.push(entry),
        }
    }
    kept
}

/// Places an error where the unfinished thing began, since its end may be many lines later.
fn describe(failure: &Failure, text: &str) -> SyntaxError {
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
