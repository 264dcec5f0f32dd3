//! Lowers the three forms to one `Composition`, and reports what has the wrong shape.

mod fields;
pub(super) mod markdown;
mod structured;
mod wiring;

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use super::codes;
use super::composition::{Composition, Form};
use super::recognise::is_named_as_composition;
use crate::model::Files;
use crate::model::Finding;
use crate::model::codes::TOO_LARGE;
use crate::syntax::{Node, SyntaxError, json, yaml};
use crate::text::Text;
use crate::text::{Span, lines};
use fields::Reader;
pub(crate) use structured::{CONFIRMATIONS, keys_under};

#[derive(Default)]
pub(super) struct Lowered {
    pub(super) compositions: Vec<Composition>,
    pub(super) findings: Vec<Finding>,
    /// Why the text does not parse. What was salvaged then serves only the editor.
    pub(super) refusal: Option<Finding>,
}

pub(super) fn lower(path: &Path, text: &str, form: Form) -> Lowered {
    match form {
        Form::Yaml => lower_yaml(path, text),
        Form::Markdown => markdown::lower(path, text),
        Form::Json => lower_json(path, text),
    }
}

fn lower_yaml(path: &Path, text: &str) -> Lowered {
    let (repaired, unquoted) = mask_unquoted_afters(text);
    let documents = yaml::parse_all(&repaired);
    let nothing = Node::default();
    let mut reader = Reader::new(path, text, Form::Yaml, unquoted);
    reader.remember(documents.iter().flat_map(|document| &document.repeats));
    let mut compositions = Vec::new();
    for root in documents.iter().map(|document| &document.root) {
        if root.entry("composition").is_some() {
            compositions.extend(reader.wrapped(root));
        } else if !root.is_null() && is_named_as_composition(path) {
            let head = root.entries().first().map_or(root.span, |entry| entry.key.span);
            compositions.push(reader.composition(head, root));
        }
    }
    if compositions.is_empty() {
        compositions.push(reader.composition(Span::default(), &nothing));
    }
    let error = documents.iter().find_map(|document| document.error.as_ref());
    Lowered {
        compositions,
        findings: reader.findings,
        refusal: error.map(|error| refusal(error, text)),
    }
}

fn lower_json(path: &Path, text: &str) -> Lowered {
    let document = json::parse(text);
    let root = &document.root;
    let object = root.get("decomposition").filter(|_| root.get("intent").is_none()).unwrap_or(root);
    let head = if object.is_collection() { Span::at(object.span.start(), 1) } else { object.span };
    let mut reader = Reader::new(path, text, Form::Json, Vec::new());
    let compositions = vec![reader.composition(head, object)];
    Lowered {
        compositions,
        findings: reader.findings,
        refusal: document.error.as_ref().map(|error| refusal(error, text)),
    }
}

fn refusal(error: &SyntaxError, text: &str) -> Finding {
    if error.is_limit {
        return error.into();
    }
    let is_reference = error.span.of(text).starts_with('@');
    let remedy = if is_reference { "; put a reference that starts with `@` in quotes" } else { "" };
    Finding::new(codes::IDD_SYNTAX, error.span, format!("{}{remedy}", error.message))
}

/// Overwrites each `[a, b] -> c` after `after:` with letters, which YAML accepts.
///
/// Offsets stay valid, and the value is later read from the file's own text.
fn mask_unquoted_afters(text: &str) -> (String, Vec<Span>) {
    static UNQUOTED: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?:^[\s-]*|\{\s*)after:\s+(\[[^\]#]*\]\s*(?:->|→)[^#}]*)").unwrap()
    });
    let (mut masked, mut spans) = (text.to_owned(), Vec::new());
    for line in lines(text) {
        let found = UNQUOTED.captures_iter(line.of(text));
        // Braces that stand inside quoted text are left alone.
        let mut found = found.filter_map(|all| all.get(1)).peekable();
        let before = found.peek().map_or("", |first| &line.of(text)[..first.start()]);
        if ['"', '\''].iter().any(|&quote| before.matches(quote).count() % 2 == 1) {
            continue;
        }
        for value in found {
            let span = Span::from(value.range()).shifted(line.start()).trimmed(text);
            masked.replace_range(span.range(), &"x".repeat(span.len()));
            spans.push(span);
        }
    }
    (masked, spans)
}

/// The YAML between a Markdown file's opening `---` lines, and where the body starts.
pub(super) fn front_matter(text: &str) -> Option<(Span, usize)> {
    let mut lines = lines(text);
    let open = lines.next().filter(|line| line.of(text).trim_end() == "---")?;
    let close = lines.find(|line| matches!(line.of(text).trim_end(), "---" | "..."))?;
    Some((Span::new(open.end(), close.start()), close.end()))
}

/// The front matter as a tree whose spans are the file's. Null if there is none.
pub(super) fn parse_front_matter(text: &str) -> Node {
    front_matter(text).map(|(span, _)| yaml::parse(&text[..span.end()]).root).unwrap_or_default()
}

/// What a bundle's or an agent's file declares: its YAML, or a Markdown file's front matter.
pub(super) struct Header {
    pub(super) text: Text,
    pub(super) root: Node,
    /// The file is past a limit. Its other faults are for its own tool to report.
    pub(super) refusal: Option<Finding>,
}

impl Header {
    pub(super) fn read(files: &dyn Files, path: &Path) -> Self {
        let read = files.read(path);
        let text = read.clone().unwrap_or_else(|error| error.salvage());
        let end = match path.extension().is_some_and(|ending| ending == "md") {
            true => front_matter(&text).map_or(0, |(span, _)| span.end()),
            false => text.len(),
        };
        let document = yaml::parse(&text[..end]);
        let fault =
            read.err().map(|error| error.finding()).or(document.error.as_ref().map(Finding::from));
        Self { text, root: document.root, refusal: fault.filter(|fault| fault.rule == TOO_LARGE) }
    }
}

/// A scalar as its author wrote it: `1.10` and `off` are not turned into `1.1` and `False`.
pub(super) fn written(node: &Node, source: &str) -> super::Word {
    let text = node.as_str().unwrap_or(node.span.of(source)).trim();
    super::Word { text: text.into(), span: node.span.trimmed(source) }
}

/// The behaviours in one entry of a list: a sentence, or each `topic: value` of a mapping.
pub(super) fn behaviors_in(item: &Node, source: &str) -> Vec<super::Behavior> {
    use super::Behavior;
    if !item.is_collection() {
        let sentence = Some(written(item, source)).filter(|word| !word.text.is_empty());
        return sentence.filter(|_| !item.is_null()).map(Behavior::from_text).into_iter().collect();
    }
    let pairs = item.entries().iter().filter(|entry| !entry.value.is_collection());
    let behaviors = pairs.map(|entry| {
        let (topic, value) = (written(&entry.key, source), written(&entry.value, source));
        if value.text.is_empty() {
            return Behavior::from_text(topic);
        }
        let span = Span::new(entry.key.outer_span().start(), entry.value.outer_span().end());
        Behavior::from_pair(&topic, &value, &entry.value, span.cover(topic.span))
    });
    behaviors.collect()
}
