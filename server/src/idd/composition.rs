//! A composition as written, whichever of the three forms it was written in.

use std::borrow::Cow;

use smol_str::SmolStr;

use super::names::{SpannedText, name_key};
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
    pub(crate) name: Option<SpannedText>,
    pub(crate) intent: Option<Intent>,
    /// One that is only referred to has the reference as its activation.
    pub(crate) triggers: Vec<Trigger>,
    /// The intent and the triggers that are not written out.
    pub(super) references: Vec<(Primitive, SpannedText)>,
    /// Every entry, repeats included. `Roster` says which of them count.
    pub(crate) agents: Vec<Agent>,
    pub(crate) flows: Vec<Flow>,
    /// The behaviours that apply to every agent.
    pub(crate) behaviors: Vec<Behavior>,
    pub(crate) role_behaviors: Vec<(SpannedText, Vec<Behavior>)>,
    pub(crate) agent_behaviors: Vec<(SpannedText, Vec<Behavior>)>,
    pub(crate) sequence: Vec<Ordering>,
    /// The heading or label of a sequence that is written as prose, which cannot be checked.
    pub(crate) sequence_prose: Option<Span>,
    pub(super) confidences: Vec<Confidence>,
    /// The key or heading of the intent, even of an empty one.
    pub(super) intent_label: Option<Span>,
    pub(super) agents_label: Option<Span>,
    /// The parts that are malformed. They are already reported, so no rule calls them missing.
    pub(super) unreadable: Vec<Part>,
    /// The mapping in YAML or JSON.
    pub(crate) tree: Node,
}

/// What may have a file of its own, which compositions refer to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Primitive {
    Agent,
    Intent,
    Trigger,
}

impl Primitive {
    /// The folder that holds such files.
    pub(super) fn folder(self) -> &'static str {
        match self {
            Self::Agent => "agents",
            Self::Intent => "intents",
            Self::Trigger => "triggers",
        }
    }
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
    pub(crate) name: Option<SpannedText>,
    pub(crate) goal: Option<SpannedText>,
    pub(crate) success_criteria: Vec<SpannedText>,
    pub(crate) scope_in: Vec<SpannedText>,
    pub(crate) scope_out: Vec<SpannedText>,
    pub(crate) values: Vec<SpannedText>,
}

#[derive(Debug, Default)]
pub(crate) struct Trigger {
    pub(crate) span: Span,
    pub(crate) activation: Option<SpannedText>,
    pub(crate) conditions: Vec<SpannedText>,
    pub(crate) confirmation: Option<SpannedText>,
}

#[derive(Debug, Default)]
pub(crate) struct Agent {
    pub(crate) id: SpannedText,
    pub(crate) id_source: IdSource,
    pub(crate) reference: Option<SpannedText>,
    pub(crate) role: Option<SpannedText>,
    pub(crate) instruction: Option<SpannedText>,
    pub(crate) needs: Vec<SpannedText>,
    pub(crate) scope: Vec<SpannedText>,
    pub(crate) inputs: Option<Vec<SpannedText>>,
    pub(crate) outputs: Option<Vec<SpannedText>>,
}

/// Where an agent's id comes from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum IdSource {
    /// Its `as`, or the `name` of an agent that is defined inline.
    Alias,
    /// The last segment of its reference.
    #[default]
    Reference,
    Role,
}

/// One agent's output, passed to another agent's input.
#[derive(Debug)]
pub(crate) struct Flow {
    pub(crate) span: Span,
    /// A malformed end is left out.
    pub(crate) from: Option<FlowEnd>,
    pub(crate) to: Option<FlowEnd>,
}

#[derive(Debug)]
pub(crate) struct FlowEnd {
    pub(crate) agent: SpannedText,
    /// Markdown names no ports.
    pub(crate) port: Option<SpannedText>,
}

/// One entry of the sequence.
#[derive(Debug)]
pub(crate) enum Ordering {
    Parallel {
        members: Vec<SpannedText>,
        /// Which item of the `sequence` list it is.
        list_index: usize,
    },
    After {
        first: Vec<SpannedText>,
        then: Vec<SpannedText>,
    },
    /// One of Markdown's numbered steps, or an agent of a decomposition.
    Step(Vec<SpannedText>),
}

/// The value of a `confidence` key.
#[derive(Debug)]
pub(super) struct Confidence {
    pub(super) span: Span,
    /// `None` if it is not a number.
    pub(super) value: Option<f64>,
}

/// How an agent should work. `tone: plain` has the topic `tone` and the stance `plain`.
#[derive(Clone, Debug)]
pub(crate) struct Behavior {
    pub(crate) written: SpannedText,
    pub(super) topic: SmolStr,
    pub(super) stance: SmolStr,
    /// The YAML or JSON list item that holds this behaviour and no other, which a fix may remove.
    pub(super) list_item: Option<Span>,
}

impl Composition {
    /// The subject of a finding about the whole composition: its name, if it has one.
    pub(super) fn subject(&self) -> SmolStr {
        self.name.as_ref().map(|name| name.text.clone()).unwrap_or_default()
    }

    pub(super) fn is_unreadable(&self, part: Part) -> bool {
        self.unreadable.contains(&part)
    }

    pub(super) fn mark_unreadable(&mut self, part: Part) {
        if !self.is_unreadable(part) {
            self.unreadable.push(part);
        }
    }

    /// Each use of an agent's id in a flow, in the sequence or as an `agent_specific` key.
    pub(super) fn mentions(&self) -> impl Iterator<Item = &SpannedText> {
        let ends = self.flows.iter().flat_map(Flow::ends).map(|end| &end.agent);
        let keys = self.agent_behaviors.iter().map(|(key, _)| key);
        ends.chain(self.sequence.iter().flat_map(Ordering::names)).chain(keys)
    }
}

impl Agent {
    pub(super) fn referring_to(reference: SpannedText) -> Self {
        let id = reference.last_segment();
        Self { id, id_source: IdSource::Reference, reference: Some(reference), ..Self::default() }
    }

    /// What to underline for a finding on the agent as a whole.
    pub(super) fn span(&self) -> Span {
        match (&self.reference, self.id_source) {
            (Some(reference), IdSource::Reference) => reference.span,
            _ => self.id.span,
        }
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
    pub(super) fn ends(&self) -> impl Iterator<Item = &FlowEnd> {
        self.from.iter().chain(&self.to)
    }
}

impl Ordering {
    pub(super) fn names(&self) -> impl Iterator<Item = &SpannedText> {
        let (first, then): (&[SpannedText], &[SpannedText]) = match self {
            Self::Parallel { members: names, .. } | Self::Step(names) => (names, &[]),
            Self::After { first, then } => (first, then),
        };
        first.iter().chain(then)
    }
}

impl Behavior {
    /// From a sentence, which turns its topic on or off.
    pub(super) fn from_text(written: SpannedText) -> Self {
        let key = written.key();
        let off = ["never-", "do-not-", "don-t-", "no-"].iter().find_map(|no| key.strip_prefix(no));
        let (topic, stance) = match off {
            Some(topic) => (topic, "off"),
            None => (key.strip_prefix("always-").unwrap_or(&key), "on"),
        };
        Self { topic: topic.into(), stance: stance.into(), written, list_item: None }
    }

    /// From `topic: value`. YAML has many spellings of its booleans, and all mean on or off.
    pub(super) fn from_pair(
        topic: &SpannedText,
        value: &SpannedText,
        node: &Node,
        span: Span,
    ) -> Self {
        let stance = match node.as_bool() {
            Some(true) => "on".into(),
            Some(false) => "off".into(),
            None => name_key(&value.text),
        };
        let written = SpannedText { text: format!("{}: {}", topic.text, value.text).into(), span };
        Self { written, topic: topic.key(), stance, list_item: None }
    }
}
