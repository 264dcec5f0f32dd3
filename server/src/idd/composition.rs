//! A composition as written, whichever of the three forms it was written in.

use std::borrow::Cow;

use smol_str::SmolStr;

use super::word::{Word, norm};
use crate::syntax::Node;
use crate::text::Span;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Form {
    #[default]
    Yaml,
    Markdown,
    Json,
}

#[derive(Debug, Default)]
pub(crate) struct Composition {
    pub(crate) form: Form,
    /// The `composition` key, the first heading or the opening brace.
    pub(crate) head: Span,
    pub(crate) name: Option<Word>,
    pub(crate) intent: Option<Intent>,
    pub(crate) triggers: Vec<Trigger>,
    /// Every entry, repeats included. `Roster` says which of them count.
    pub(crate) agents: Vec<Agent>,
    pub(crate) flows: Vec<Flow>,
    /// The composition level.
    pub(crate) behaviors: Vec<Behavior>,
    pub(crate) role_behaviors: Vec<(Word, Vec<Behavior>)>,
    pub(crate) agent_behaviors: Vec<(Word, Vec<Behavior>)>,
    pub(crate) sequence: Vec<Ordering>,
    /// The label of an order that is given in prose.
    pub(crate) sequence_prose: Option<Span>,
    pub(super) scores: Vec<Score>,
    /// The key or heading of the intent, even of an empty one.
    pub(super) intent_label: Option<Span>,
    pub(super) agents_label: Option<Span>,
    /// What was written but could not be read. That is reported once, and not also as missing.
    pub(super) unread: Vec<Part>,
    /// The YAML mapping, which fixes edit.
    pub(super) tree: Node,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Part {
    Intent,
    Goal,
    SuccessCriteria,
    Scope,
    Triggers,
    Agents,
    Flows,
    Sequence,
}

#[derive(Debug, Default)]
pub(crate) struct Intent {
    pub(crate) name: Option<Word>,
    pub(crate) goal: Option<Word>,
    pub(crate) success_criteria: Vec<Word>,
    pub(crate) scope_in: Vec<Word>,
    pub(crate) scope_out: Vec<Word>,
    pub(crate) values: Vec<Word>,
}

#[derive(Debug, Default)]
pub(crate) struct Trigger {
    pub(crate) span: Span,
    pub(crate) activation: Option<Word>,
    pub(crate) conditions: Vec<Word>,
    pub(crate) confirmation: Option<Word>,
}

#[derive(Debug, Default)]
pub(crate) struct Agent {
    /// The `as`, the last segment of the reference, or the role.
    pub(crate) id: Word,
    pub(crate) reference: Option<Word>,
    pub(crate) role: Option<Word>,
    pub(crate) instruction: Option<Word>,
    pub(crate) needs: Vec<Word>,
    pub(crate) scope: Vec<Word>,
    pub(crate) inputs: Option<Vec<Word>>,
    pub(crate) outputs: Option<Vec<Word>>,
}

#[derive(Debug)]
pub(crate) struct Flow {
    pub(crate) span: Span,
    /// A malformed end is left out.
    pub(crate) from: Option<End>,
    pub(crate) to: Option<End>,
}

#[derive(Debug)]
pub(crate) struct End {
    pub(crate) agent: Word,
    /// Markdown names no ports.
    pub(crate) port: Option<Word>,
}

#[derive(Debug)]
pub(crate) enum Ordering {
    Parallel(Vec<Word>),
    After {
        first: Vec<Word>,
        then: Vec<Word>,
    },
    /// One of Markdown's numbered steps.
    Step(Vec<Word>),
}

#[derive(Debug)]
pub(super) struct Score {
    pub(super) span: Span,
    /// Nothing if it is not a number.
    pub(super) value: Option<f64>,
}

#[derive(Clone, Debug)]
pub(crate) struct Behavior {
    pub(crate) written: Word,
    pub(super) topic: SmolStr,
    pub(super) stance: SmolStr,
}

impl Composition {
    pub(super) fn is_unread(&self, part: Part) -> bool {
        self.unread.contains(&part)
    }

    pub(super) fn mark_unread(&mut self, part: Part) {
        if !self.is_unread(part) {
            self.unread.push(part);
        }
    }

    /// Each use of an agent's id in a flow, in the sequence or as an `agent_specific` key.
    pub(super) fn mentions(&self) -> impl Iterator<Item = &Word> {
        let ends = self.flows.iter().flat_map(Flow::ends).map(|end| &end.agent);
        let keys = self.agent_behaviors.iter().map(|(key, _)| key);
        ends.chain(self.sequence.iter().flat_map(Ordering::names)).chain(keys)
    }
}

impl Agent {
    pub(super) fn referring_to(reference: Word) -> Self {
        let id = reference.last_segment();
        Self { id, reference: Some(reference), ..Self::default() }
    }

    /// Whether the id is a part of the reference, so that one cannot change without the other.
    pub(super) fn is_named_by_reference(&self) -> bool {
        self.reference.as_ref().is_some_and(|reference| reference.span.meets(self.id.span))
    }

    /// What to underline for a fault of the agent as a whole.
    pub(super) fn span(&self) -> Span {
        self.reference.as_ref().filter(|_| self.is_named_by_reference()).unwrap_or(&self.id).span
    }

    /// The id for reports. Outside YAML it is written as a title, such as `Zen Architect`.
    pub(crate) fn shown_id(&self, form: Form) -> Cow<'_, str> {
        match form {
            Form::Yaml => self.id.text.as_str().into(),
            Form::Markdown | Form::Json => self.id.key().to_string().into(),
        }
    }
}

impl Flow {
    pub(super) fn ends(&self) -> impl Iterator<Item = &End> {
        self.from.iter().chain(&self.to)
    }
}

impl Ordering {
    pub(super) fn names(&self) -> impl Iterator<Item = &Word> {
        let (first, then): (&[Word], &[Word]) = match self {
            Self::Parallel(names) | Self::Step(names) => (names, &[]),
            Self::After { first, then } => (first, then),
        };
        first.iter().chain(then)
    }
}

impl Behavior {
    /// From a sentence, which turns its topic on or off.
    pub(super) fn from_text(written: Word) -> Self {
        let key = written.key();
        let off = ["never-", "do-not-", "don-t-", "no-"].iter().find_map(|no| key.strip_prefix(no));
        let (topic, stance) = match off {
            Some(topic) => (topic, "off"),
            None => (key.strip_prefix("always-").unwrap_or(&key), "on"),
        };
        Self { topic: topic.into(), stance: stance.into(), written }
    }

    /// From `topic: value`. YAML has many spellings of its booleans, and all mean on or off.
    pub(super) fn from_pair(topic: &Word, value: &Word, node: &Node, span: Span) -> Self {
        let stance = match node.as_bool() {
            Some(is_on) => if is_on { "on" } else { "off" }.into(),
            None => norm(&value.text),
        };
        let written = Word { text: format!("{}: {}", topic.text, value.text).into(), span };
        Self { written, topic: topic.key(), stance }
    }
}
