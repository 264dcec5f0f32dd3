//! One item file, lowered to facts. An item knows nothing of its project.

mod lower;
mod shapes;
mod slips;

use std::borrow::Cow;
use std::path::Path;
use std::sync::Arc;

use smol_str::SmolStr;

use super::blob::BlobId;
use crate::model::{Behaviour, Finding, Location};
use crate::syntax::{Entry, Node, Style, Value};
use crate::text::{Span, shortened};

const ITEM_KEYS: [&str; 17] = [
    "uid",
    "type",
    "status",
    "title",
    "text",
    "rationale",
    "normative",
    "derived",
    "order",
    "links",
    "attrs",
    "ratifications",
    "withdrawals",
    "reviewed",
    "created",
    "modified",
    "deleted",
];
/// The keys that came after 4.2.0.
pub(crate) const LATER_ITEM_KEYS: [&str; 2] = ["key", "implementations"];
pub(crate) const LINK_KEYS: [&str; 3] = ["target", "type", "stamp"];

/// The attributes that throughline itself reads.
pub(crate) const TOOL_ATTRIBUTES: [&str; 4] =
    ["origin", "ambiguous", "suspect_reasons", "source_ref"];

pub(crate) fn item_keys(behaviour: Behaviour) -> impl Iterator<Item = &'static str> + Clone {
    let later = LATER_ITEM_KEYS.into_iter().filter(move |_| behaviour == Behaviour::V5);
    ITEM_KEYS.into_iter().chain(later)
}

#[derive(Debug)]
pub(crate) struct Item {
    pub(crate) path: Arc<Path>,
    /// What git would call the file's bytes, so that an equal committed file need not be read.
    pub(crate) blob: BlobId,
    /// If the file has CRLF, its name where `core.autocrlf` has stored it with LF.
    pub(crate) blob_with_lf: Option<Box<BlobId>>,
    pub(crate) uid: SmolStr,
    pub(crate) uid_span: Span,
    pub(crate) kind: SmolStr,
    pub(crate) status: SmolStr,
    /// The file's mapping. Its links and signatures have been moved to the fields below.
    pub(crate) fields: Node,
    pub(crate) links: Box<[Link]>,
    pub(crate) ratifications: Box<[Node]>,
    /// The words of its prose that look like references.
    pub(crate) mentions: Box<[Mention]>,
    /// The file is refused, and these facts are only what could be salvaged from it.
    pub(crate) is_broken: bool,
    /// What the file alone shows to be wrong.
    pub(crate) findings: Box<[Finding]>,
}

#[derive(Debug)]
pub(crate) struct Link {
    /// That of its whole mapping.
    pub(crate) span: Span,
    pub(crate) target: SmolStr,
    pub(crate) target_span: Span,
    pub(crate) kind: SmolStr,
    /// The target's span, if no type is written.
    pub(crate) kind_span: Span,
    pub(crate) kind_style: Style,
    /// `type:` has no value, which tl 4.2.0 reads as the word `None`.
    pub(crate) has_blank_kind: bool,
    pub(crate) stamp: Option<Node>,
    /// Only a word in a broken file. It may be a link of any type, and so spares its target blame.
    pub(crate) is_guess: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Mention {
    pub(crate) reference: SmolStr,
    pub(crate) span: Span,
}

impl Mention {
    /// The mentions within a span of a file's text.
    pub(crate) fn find(text: &str, within: Span) -> impl Iterator<Item = Self> {
        super::uid::mentions(within.of(text)).map(move |span| {
            let span = span.shifted(within.start());
            Self { reference: span.of(text).into(), span }
        })
    }
}

impl Link {
    /// The span of the first `len` bytes of the target.
    pub(crate) fn target_prefix(&self, len: usize) -> Span {
        let is_verbatim = self.target_span.len() == self.target.len();
        if is_verbatim { Span::at(self.target_span.start(), len) } else { self.target_span }
    }
}

impl Item {
    /// A field's value, or what tl assumes when the key is absent.
    pub(crate) fn field(&self, key: &str) -> &Value {
        static EMPTY: Value = Value::Str(SmolStr::new_static(""));
        static DRAFT: Value = Value::Str(SmolStr::new_static("draft"));
        match (self.fields.get(key), key) {
            (Some(written), _) => written,
            (None, "title" | "text" | "rationale") => &EMPTY,
            (None, "status") => &DRAFT,
            (None, "normative") => &Value::Bool(true),
            (None, "derived") => &Value::Bool(false),
            (None, _) => &Value::Null,
        }
    }

    /// The title, text or rationale, with null as empty.
    pub(crate) fn prose(&self, key: &str) -> Cow<'_, str> {
        Some(self.field(key)).filter(|value| value.is_truthy()).map(Value::text).unwrap_or_default()
    }

    pub(crate) fn attributes(&self) -> &[Entry] {
        self.field("attrs").entries()
    }

    pub(crate) fn attribute(&self, name: &str) -> Option<&Node> {
        self.field("attrs").get(name)
    }

    /// An attribute as text, unless it is absent or null.
    pub(crate) fn attribute_text(&self, name: &str) -> Option<Cow<'_, str>> {
        self.attribute(name).filter(|value| !value.is_null()).map(|value| value.text())
    }

    /// The clause number and title, on one short line. Editors cut such a line at its end, so a
    /// `source_ref` that is more than a number goes after the title.
    pub(crate) fn caption(&self) -> String {
        const LONGEST_NUMBER: usize = 20;
        let title = Some(self.prose("title"))
            .filter(|title| !title.is_empty())
            .unwrap_or_else(|| self.prose("text"));
        let is_in_title = |clause: &str| {
            title.get(..clause.len()).is_some_and(|start| start.eq_ignore_ascii_case(clause))
        };
        let clause = self.clause().filter(|clause| !is_in_title(clause)).unwrap_or_default();
        let (clause, title) = (shortened(&clause, 30), shortened(&title, 70));
        let is_number = clause.chars().count() <= LONGEST_NUMBER
            && clause.contains(|c: char| c.is_ascii_digit());
        if !is_number && !clause.is_empty() && !title.is_empty() {
            return format!("{title} · {clause}");
        }
        format!("{clause} {title}").trim().to_owned()
    }

    /// The number that the standard itself gives this clause.
    pub(crate) fn clause(&self) -> Option<Cow<'_, str>> {
        self.attribute("source_ref").filter(|clause| clause.is_truthy()).map(|clause| clause.text())
    }

    /// A field's value if it is written, else the UID.
    pub(crate) fn span_of(&self, key: &str) -> Span {
        self.fields.entry(key).map_or(self.uid_span, Entry::value_span)
    }

    /// How a field's value is written.
    pub(crate) fn style_of(&self, key: &str) -> Style {
        self.fields.get(key).map(|value| value.style).unwrap_or_default()
    }

    pub(crate) fn location_of(&self, key: &str) -> Location {
        Location::new(&*self.path, self.span_of(key))
    }

    pub(crate) fn key_span(&self, key: &str) -> Span {
        self.fields.entry(key).map_or(self.uid_span, |entry| entry.key.span)
    }

    pub(crate) fn written_links(&self) -> impl Iterator<Item = &Link> {
        self.links.iter().filter(|link| !link.is_guess)
    }
}
