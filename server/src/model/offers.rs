//! Hovers, completions, lenses and actions, independent of any protocol.

use super::{Change, Fix};
use crate::text::Span;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Hover {
    pub(crate) span: Span,
    /// Text from users' files must have gone through `text::escape`.
    pub(crate) markdown: String,
}

/// Candidates that have been matched and ranked already, the best first.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Completions {
    /// What a candidate replaces. It lies on the cursor's line and holds the cursor.
    pub(crate) span: Span,
    /// Whether the part after the cursor may stay, for a user who prefers inserting. The rest of a
    /// value may not, since that would give another value.
    pub(crate) is_rest_optional: bool,
    pub(crate) items: Vec<Completion>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Completion {
    pub(crate) label: String,
    pub(crate) kind: CompletionKind,
    /// What to insert, if not the label. A snippet's text is in snippet syntax.
    pub(crate) text: Option<String>,
    /// Plain text beside the label.
    pub(crate) detail: String,
    /// Markdown.
    pub(crate) documentation: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum CompletionKind {
    Reference,
    Namespace,
    Key,
    Value,
    /// A value that is never quoted, such as a number.
    Literal,
    Snippet,
}

impl Completion {
    pub(crate) fn new(kind: CompletionKind, label: impl Into<String>) -> Self {
        Self {
            label: label.into(),
            kind,
            text: None,
            detail: String::new(),
            documentation: String::new(),
        }
    }

    pub(crate) fn inserting(mut self, text: impl Into<String>) -> Self {
        self.text = Some(text.into());
        self
    }

    pub(crate) fn with_detail(mut self, detail: impl Into<String>) -> Self {
        self.detail = detail.into();
        self
    }

    /// What it inserts.
    pub(crate) fn text(&self) -> &str {
        self.text.as_ref().unwrap_or(&self.label)
    }

    /// Keeps the candidates whose label contains `typed`. Labels that start with it come first.
    pub(crate) fn matching(typed: &str, candidates: impl IntoIterator<Item = Self>) -> Vec<Self> {
        let typed = typed.to_lowercase();
        let found_at = |item: &Self| item.label.to_lowercase().find(&typed);
        let mut items: Vec<_> = candidates.into_iter().filter(|c| found_at(c).is_some()).collect();
        items.sort_by_key(|item| found_at(item) != Some(0));
        items
    }
}

/// One of the server's commands, with its arguments.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Command {
    pub(crate) title: String,
    pub(crate) name: &'static str,
    pub(crate) arguments: Vec<serde_json::Value>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Lens {
    pub(crate) span: Span,
    pub(crate) command: Command,
}

/// A code action: either edits, or a command for the server to run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Action {
    Fix(Fix),
    Run(Command),
}

/// The changes that give something another name.
#[derive(Debug)]
pub(crate) struct Renaming {
    pub(crate) changes: Vec<Change>,
    /// What the person should agree to first.
    pub(crate) warning: Option<String>,
}
