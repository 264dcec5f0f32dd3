//! The five primitives in the YAML and JSON forms.

use super::fields::{Field, Reader, Unread};
use super::{behaviors_in, written};
use crate::idd::codes;
use crate::idd::composition::{Agent, Behavior, Composition, Form, Intent, Part, Score, Trigger};
use crate::idd::word::Word;
use crate::model::Finding;
use crate::syntax::Node;
use crate::text::Span;

pub(crate) const CONFIRMATIONS: [&str; 3] = ["auto", "human", "none"];

/// The keys that define an agent, and so belong in its own file.
const DEFINING: [&str; 5] = ["capabilities", "constraints", "tools", "model", "system_prompt"];

/// The usual keys of the mappings under a key, for suggestions and completion.
pub(crate) fn keys_under(parent: &str, form: Form) -> &'static [&'static str] {
    match (parent, form) {
        ("composition", Form::Json) => {
            &["intent", "trigger", "agents", "context", "behaviors", "raw_input", "confidence"]
        }
        ("composition", _) => &[
            "name",
            "version",
            "intent",
            "triggers",
            "agents",
            "context",
            "context_flows",
            "behaviors",
            "sequence",
            "confidence",
        ],
        ("intent", _) => {
            &["name", "goal", "success_criteria", "scope_in", "scope_out", "values", "confidence"]
        }
        ("trigger" | "triggers", _) => {
            &["activation", "condition", "pre_conditions", "confirmation", "confidence"]
        }
        ("agents", Form::Json) => &["name", "role", "instruction"],
        ("agents", _) => &[
            "ref",
            "as",
            "role",
            "instruction",
            "needs",
            "scope",
            "inputs",
            "outputs",
            "confidence",
        ],
        ("context", _) => &["auto_detected", "provided", "to_discover"],
        ("context_flows", _) => &["from", "to"],
        ("behaviors", Form::Json) => &["name"],
        ("behaviors", _) => &["composition", "role_specific", "agent_specific"],
        ("sequence", _) => &["parallel", "after"],
        _ => &[],
    }
}

impl Composition {
    /// The value, or an empty one and a note that `part` could not be read.
    pub(super) fn or_unread<T: Default>(&mut self, part: Part, read: Result<T, Unread>) -> T {
        read.inspect_err(|_| self.mark_unread(part)).unwrap_or_default()
    }
}

impl<'a> Reader<'a> {
    /// Reads a YAML document that has a `composition` key.
    pub(super) fn wrapped(&mut self, root: &'a Node) -> Option<Composition> {
        let mut composition = None;
        for field in self.fields(root) {
            match field.name {
                "composition" => composition = Some(self.composition(field.key, field.value)),
                _ => self.unknown(field, "the top level of a composition file", &[]),
            }
        }
        composition
    }

    pub(super) fn composition(&mut self, head: Span, node: &'a Node) -> Composition {
        let mut into = Composition { form: self.form, head, ..Composition::default() };
        let Ok(fields) = self.mapping("a composition", node) else {
            return Composition {
                unread: vec![Part::Intent, Part::Triggers, Part::Agents],
                ..into
            };
        };
        for field in fields {
            match (field.name, self.form) {
                ("name", _) => into.name = self.text(field).unwrap_or_default(),
                ("version", _) if !field.value.is_collection() => {}
                ("version", _) | ("raw_input", Form::Json) => drop(self.text(field)),
                ("confidence", _) => score(field, &mut into),
                ("intent", _) => self.intents(field, &mut into),
                ("trigger" | "triggers", _) => self.triggers(field, &mut into),
                ("agents", _) => self.agents(field, &mut into),
                ("context", _) => self.context(field),
                ("behaviors", _) => self.behavior_levels(field, &mut into),
                ("context_flows", Form::Yaml) => self.flows(field, &mut into),
                ("sequence", Form::Yaml) => self.sequence(field, &mut into),
                _ => self.unknown(field, "a composition", keys_under("composition", self.form)),
            }
        }
        Composition { tree: node.clone(), ..into }
    }

    fn intents(&mut self, field: Field<'a>, into: &mut Composition) {
        into.intent_label = Some(field.key);
        let intents = into.or_unread(Part::Intent, self.one_or_more(field));
        let Some((first, others)) = intents.split_first() else { return };
        others.iter().for_each(|other| self.second_intent(other.span, first.span));
        let fields = into.or_unread(Part::Intent, self.mapping("an intent", first));
        if !fields.is_empty() {
            into.intent = Some(self.intent(fields, into));
        }
    }

    fn intent(&mut self, fields: Vec<Field<'a>>, into: &mut Composition) -> Intent {
        let (mut intent, mut goal_key) = (Intent::default(), None);
        for field in fields {
            match (field.name, goal_key) {
                ("goal" | "objective", Some(first)) => self.second_intent(field.key, first),
                ("goal" | "objective", None) => {
                    goal_key = Some(field.key);
                    intent.goal = into.or_unread(Part::Goal, self.prose(field));
                }
                ("name", _) => intent.name = self.text(field).unwrap_or_default(),
                ("success_criteria", _) => {
                    intent.success_criteria =
                        into.or_unread(Part::SuccessCriteria, self.words(field));
                }
                ("scope_in", _) => intent.scope_in = into.or_unread(Part::Scope, self.words(field)),
                ("scope_out", _) => {
                    intent.scope_out = into.or_unread(Part::Scope, self.words(field))
                }
                ("values", _) => intent.values = self.words(field).unwrap_or_default(),
                ("confidence", _) => score(field, into),
                _ => self.foreign(field, "an intent", keys_under("intent", self.form)),
            }
        }
        intent
    }

    fn triggers(&mut self, field: Field<'a>, into: &mut Composition) {
        for node in into.or_unread(Part::Triggers, self.one_or_more(field)) {
            let trigger = self.trigger(node, into).map(Some);
            let trigger = into.or_unread(Part::Triggers, trigger);
            into.triggers.extend(trigger);
        }
    }

    fn trigger(&mut self, node: &'a Node, into: &mut Composition) -> Result<Trigger, Unread> {
        let mut trigger = Trigger { span: node.span, ..Trigger::default() };
        let mut activation = Ok(None);
        for field in self.mapping("a trigger", node)? {
            match field.name {
                "activation" => activation = self.text(field),
                "condition" => trigger.conditions.extend(self.text(field).unwrap_or_default()),
                "pre_conditions" => {
                    trigger.conditions.extend(self.words(field).unwrap_or_default())
                }
                "confirmation" => trigger.confirmation = self.confirmation(field),
                "confidence" => score(field, into),
                _ => self.foreign(field, "a trigger", keys_under("trigger", self.form)),
            }
        }
        Ok(Trigger { activation: activation?, ..trigger })
    }

    fn confirmation(&mut self, field: Field) -> Option<Word> {
        let word = self.text(field).ok()??;
        if !CONFIRMATIONS.contains(&word.key().as_str()) {
            let message =
                format!("`{word}` is not `auto`, `human` or `none`, so it acts as `human`");
            let finding = Finding::new(codes::UNKNOWN_CONFIRMATION, word.span, message);
            self.findings.push(finding.suggesting(self.path, &word.text, CONFIRMATIONS));
        }
        Some(word)
    }

    fn agents(&mut self, field: Field<'a>, into: &mut Composition) {
        into.agents_label = Some(field.key);
        for node in into.or_unread(Part::Agents, self.list(field)) {
            let agent = if node.as_map().is_some() {
                self.agent(node, into)
            } else if node.as_str().is_some_and(|text| !text.trim().is_empty()) {
                Some(Agent::referring_to(written(node, self.text)))
            } else {
                let message = "an agent must be a reference or a mapping";
                self.report(codes::INVALID_FIELD, node.outer_span(), message);
                None
            };
            match agent {
                Some(agent) => into.agents.push(agent),
                None => into.mark_unread(Part::Agents),
            }
        }
    }

    /// Gives nothing for an entry that has no id.
    fn agent(&mut self, node: &'a Node, into: &mut Composition) -> Option<Agent> {
        let mut agent = Agent::default();
        let (mut reference, mut needs) = (Ok(None), Ok(Vec::new()));
        let (mut alias, mut inline_name, mut defining) = (None, None, None);
        let has_ref = node.get("ref").is_some();
        for field in self.fields(node) {
            match (field.name, self.form) {
                ("ref", Form::Yaml) | ("name", Form::Json) => reference = self.text(field),
                ("role", _) => agent.role = self.text(field).unwrap_or_default(),
                ("instruction", _) => agent.instruction = self.prose(field).unwrap_or_default(),
                ("confidence", _) => score(field, into),
                ("as", Form::Yaml) => alias = self.text(field).unwrap_or_default(),
                ("needs", Form::Yaml) => needs = self.words(field),
                ("scope", Form::Yaml) => agent.scope = self.words(field).unwrap_or_default(),
                ("inputs", Form::Yaml) => agent.inputs = self.ports(field),
                ("outputs", Form::Yaml) => agent.outputs = self.ports(field),
                // These come with an inline definition, which is reported as a whole.
                ("name", Form::Yaml) if !has_ref => {
                    inline_name = self.text(field).unwrap_or_default()
                }
                ("description", Form::Yaml) if !has_ref => {}
                (key, _) if DEFINING.contains(&key) => defining = defining.or(Some(field)),
                _ => self.foreign(field, "an agent", keys_under("agents", self.form)),
            }
        }
        let asks_for_match = agent.role.is_some() && !needs.as_ref().is_ok_and(Vec::is_empty);
        if let Some(Field { name, key, .. }) = defining {
            let message =
                format!("`{name}` defines the agent here; move it to the agent's own file");
            self.report(codes::INLINE_AGENT, key, message);
        } else if matches!(reference, Ok(None)) && self.form == Form::Json {
            self.report(codes::INVALID_FIELD, node.span, "an agent needs a `name`");
        } else if matches!(reference, Ok(None)) && !asks_for_match {
            let message = "this entry loads no agent; give it a `ref`, or a `role` with `needs`";
            self.report(codes::INLINE_AGENT, node.span, message);
        }
        let is_unreadable = reference.is_err();
        let referred = reference.unwrap_or_default().map(Agent::referring_to);
        let (referred_id, reference) = referred.map_or((None, None), |a| (Some(a.id), a.reference));
        let role = agent.role.clone().filter(|_| !is_unreadable);
        let id = alias.or(referred_id).or(inline_name).or(role)?;
        Some(Agent { id, reference, needs: needs.unwrap_or_default(), ..agent })
    }

    fn ports(&mut self, field: Field<'a>) -> Option<Vec<Word>> {
        self.words(field).ok().filter(|_| !field.value.is_null())
    }

    fn context(&mut self, field: Field<'a>) {
        let known = keys_under("context", self.form);
        for field in self.mapping("`context`", field.value).unwrap_or_default() {
            if known.contains(&field.name) {
                drop(self.words(field));
            } else {
                self.unknown(field, "`context`", known);
            }
        }
    }

    fn behavior_levels(&mut self, field: Field<'a>, into: &mut Composition) {
        if self.form == Form::Json || field.value.as_map().is_none() {
            into.behaviors = self.behaviors(field);
            return;
        }
        for level in self.fields(field.value) {
            match level.name {
                "composition" => into.behaviors = self.behaviors(level),
                "role_specific" => into.role_behaviors = self.targeted_behaviors(level),
                "agent_specific" => into.agent_behaviors = self.targeted_behaviors(level),
                _ => self.unknown(level, "`behaviors`", keys_under("behaviors", self.form)),
            }
        }
    }

    fn targeted_behaviors(&mut self, level: Field<'a>) -> Vec<(Word, Vec<Behavior>)> {
        let targets = self.mapping(&format!("`{}`", level.name), level.value).unwrap_or_default();
        let lists = targets.into_iter().map(|target| {
            (Word { text: target.name.into(), span: target.key }, self.behaviors(target))
        });
        lists.collect()
    }

    fn behaviors(&mut self, field: Field<'a>) -> Vec<Behavior> {
        let mut behaviors = Vec::new();
        for item in self.list(field).unwrap_or_default() {
            if item.as_list().is_some() {
                self.refuse("a behaviour", item, "text or a mapping");
            } else if self.form == Form::Json && item.as_map().is_some() {
                behaviors.extend(self.named_behavior(item));
            } else {
                for pair in self.fields(item).into_iter().filter(|pair| pair.value.is_collection())
                {
                    self.refuse(&format!("`{}`", pair.name), pair.value, "a single value");
                }
                behaviors.extend(behaviors_in(item, self.text));
            }
        }
        behaviors
    }

    fn named_behavior(&mut self, item: &'a Node) -> Option<Behavior> {
        let mut name = None;
        for field in self.fields(item) {
            match field.name {
                "name" => name = self.text(field).unwrap_or_default(),
                _ => self.unknown(field, "a behaviour", &["name"]),
            }
        }
        name.map(Behavior::from_text)
    }
}

fn score(field: Field, into: &mut Composition) {
    let node = field.value;
    if !node.is_null() {
        let value = node.as_number().filter(|_| node.as_bool().is_none());
        let span = if node.span.is_empty() { node.outer_span() } else { node.span };
        into.scores.push(Score { span, value });
    }
}
