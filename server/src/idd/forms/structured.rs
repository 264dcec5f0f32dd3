//! Reads the intent, triggers, agents, context and behaviours of the YAML and JSON forms.

use super::fields::{Field, Reader, WrongType};
use super::keys::{CONFIRMATIONS, keys_under};
use super::lowered::default_subjects;
use super::values::{as_written, behaviors_in};
use crate::idd::codes;
use crate::idd::composition::{
    Agent, Behavior, Composition, Confidence, Form, IdSource, Intent, Ordering, Part, Primitive,
    Trigger,
};
use crate::idd::names::SpannedText;
use crate::syntax::Node;
use crate::text::{Span, nearest};

/// The keys that define an agent, and so belong in its own file.
const DEFINITION_KEYS: [&str; 5] =
    ["capabilities", "constraints", "tools", "model", "system_prompt"];

impl<'a> Reader<'a> {
    /// Reads a YAML document that has a `composition` key.
    pub(super) fn under_composition_key(&mut self, root: &'a Node) -> Option<Composition> {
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
        let first_finding = self.findings.len();
        let composition = self.primitives(head, node);
        default_subjects(&mut self.findings[first_finding..], &composition);
        composition
    }

    fn primitives(&mut self, head: Span, node: &'a Node) -> Composition {
        let mut into = Composition { form: self.form, head, ..Composition::default() };
        let Ok(fields) = self.mapping("a composition", node) else {
            return Composition {
                unreadable: vec![Part::Intent, Part::Triggers, Part::Agents],
                ..into
            };
        };
        for field in fields {
            match (field.name, self.form) {
                ("name", _) => into.name = self.text(field).unwrap_or_default(),
                ("version", _) if !field.value.is_collection() => {}
                ("version", _) | ("raw_input", Form::Json) => drop(self.text(field)),
                ("confidence", _) => add_confidence(field, &mut into),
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
        let intents = into.or_mark_unreadable(Part::Intent, self.one_or_more(field));
        let Some((first, others)) = intents.split_first() else { return };
        others.iter().for_each(|other| self.second_intent(other.span, first.span));
        if let Some(reference) = self.reference(first) {
            return into.references.push((Primitive::Intent, reference));
        }
        let fields = into.or_mark_unreadable(Part::Intent, self.mapping("an intent", first));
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
                    intent.goal = into.or_mark_unreadable(Part::Goal, self.prose(field));
                }
                ("name", _) => intent.name = self.text(field).unwrap_or_default(),
                ("success_criteria", _) => {
                    intent.success_criteria =
                        into.or_mark_unreadable(Part::SuccessCriteria, self.texts(field));
                }
                ("scope_in", _) => {
                    intent.scope_in = into.or_mark_unreadable(Part::Scope, self.texts(field))
                }
                ("scope_out", _) => {
                    intent.scope_out = into.or_mark_unreadable(Part::Scope, self.texts(field))
                }
                ("values", _) => intent.values = self.texts(field).unwrap_or_default(),
                ("confidence", _) => add_confidence(field, into),
                _ => self.unknown_or_misplaced(field, "an intent", keys_under("intent", self.form)),
            }
        }
        intent
    }

    fn triggers(&mut self, field: Field<'a>, into: &mut Composition) {
        for node in into.or_mark_unreadable(Part::Triggers, self.one_or_more(field)) {
            match self.trigger(node, into) {
                Ok(trigger) => into.triggers.push(trigger),
                Err(WrongType) => into.mark_unreadable(Part::Triggers),
            }
        }
    }

    fn trigger(&mut self, node: &'a Node, into: &mut Composition) -> Result<Trigger, WrongType> {
        let mut trigger = Trigger { span: node.span, ..Trigger::default() };
        if let Some(reference) = self.reference(node) {
            into.references.push((Primitive::Trigger, reference.clone()));
            return Ok(Trigger { activation: Some(reference), ..trigger });
        }
        let mut activation = Ok(None);
        for field in self.mapping("a trigger", node)? {
            match field.name {
                "activation" => activation = self.text(field),
                "condition" => trigger.conditions.extend(self.text(field).unwrap_or_default()),
                "pre_conditions" => {
                    trigger.conditions.extend(self.texts(field).unwrap_or_default())
                }
                "confirmation" => trigger.confirmation = self.confirmation(field),
                "confidence" => add_confidence(field, into),
                _ => {
                    self.unknown_or_misplaced(field, "a trigger", keys_under("trigger", self.form))
                }
            }
        }
        Ok(Trigger { activation: activation?, ..trigger })
    }

    fn confirmation(&mut self, field: Field) -> Option<SpannedText> {
        let Ok(Some(value)) = self.text(field) else { return None };
        if !CONFIRMATIONS.contains(&value.key().as_str()) {
            let message =
                format!("`{value}` is not `auto`, `human` or `none`, so it acts as `human`");
            let finding = value.finding(codes::UNKNOWN_CONFIRMATION, message);
            // A change to `auto` or `none` takes a person out of the loop, so it is never safe.
            self.findings.push(match nearest(&value.text, CONFIRMATIONS) {
                Some("human") => finding.suggesting(self.path, &value.text, CONFIRMATIONS),
                _ => finding.guessing(self.path, &value.text, CONFIRMATIONS),
            });
        }
        Some(value)
    }

    fn agents(&mut self, field: Field<'a>, into: &mut Composition) {
        into.agents_label = Some(field.key);
        for node in into.or_mark_unreadable(Part::Agents, self.list(field)) {
            let agent = if node.as_map().is_some() {
                self.agent(node, into)
            } else if node.as_str().is_some_and(|text| !text.trim().is_empty()) {
                Some(Agent::referring_to(as_written(node, self.text)))
            } else {
                let message = "an agent must be a reference or a mapping";
                self.report(codes::INVALID_FIELD, node.outer_span(), message);
                None
            };
            match agent {
                Some(agent) => into.agents.push(agent),
                None => into.mark_unreadable(Part::Agents),
            }
        }
        if self.form == Form::Json {
            // IDD's compiler makes each agent's step depend on the one before it.
            into.sequence
                .extend(into.agents.iter().map(|agent| Ordering::Step(vec![agent.id.clone()])));
        }
    }

    /// Returns `None` for an entry that has no id.
    fn agent(&mut self, node: &'a Node, into: &mut Composition) -> Option<Agent> {
        let mut agent = Agent::default();
        let mut reference = Ok(None);
        let (mut alias, mut inline_name, mut definition_field) = (None, None, None);
        let has_ref = node.get("ref").is_some();
        for field in self.fields(node) {
            match (field.name, self.form) {
                ("ref", Form::Yaml) | ("name", Form::Json) => reference = self.text(field),
                ("role", _) => agent.role = self.text(field).unwrap_or_default(),
                ("instruction", _) => agent.instruction = self.prose(field).unwrap_or_default(),
                ("confidence", _) => add_confidence(field, into),
                ("as", Form::Yaml) => alias = self.text(field).unwrap_or_default(),
                ("needs", Form::Yaml) => agent.needs = self.texts(field).unwrap_or_default(),
                ("scope", Form::Yaml) => agent.scope = self.texts(field).unwrap_or_default(),
                ("inputs", Form::Yaml) => agent.inputs = self.ports(field),
                ("outputs", Form::Yaml) => agent.outputs = self.ports(field),
                // It is material for the agent, in any shape, and no rule reads it.
                ("context", _) => {}
                // These come with an inline definition, which is reported as a whole.
                ("name", Form::Yaml) if !has_ref => {
                    inline_name = self.text(field).unwrap_or_default()
                }
                ("description", Form::Yaml) if !has_ref => {}
                (key, _) if DEFINITION_KEYS.contains(&key) => {
                    definition_field = definition_field.or(Some(field))
                }
                _ => self.unknown_or_misplaced(field, "an agent", keys_under("agents", self.form)),
            }
        }
        if let Some(field) = definition_field {
            let name = field.name;
            let message =
                format!("`{name}` defines the agent here; move it to the agent's own file");
            self.findings.push(field.finding(codes::INLINE_AGENT, message));
        } else if matches!(reference, Ok(None)) && self.form == Form::Json {
            self.report(codes::INVALID_FIELD, node.span, "an agent needs a `name`");
            return None;
        } else if matches!(reference, Ok(None)) && agent.role.is_none() {
            let message = "this entry loads no agent; give it a `ref` or a `role`";
            self.report(codes::INLINE_AGENT, node.span, message);
        }
        let (id, id_source) = match (alias, &reference, inline_name) {
            (Some(alias), _, _) => (alias, IdSource::Alias),
            (_, Ok(Some(reference)), _) => (reference.last_segment(), IdSource::Reference),
            (_, _, Some(name)) => (name, IdSource::Alias),
            (_, Ok(None), None) => (agent.role.clone()?, IdSource::Role),
            (_, Err(WrongType), None) => return None,
        };
        Some(Agent { id, id_source, reference: reference.unwrap_or_default(), ..agent })
    }

    fn ports(&mut self, field: Field<'a>) -> Option<Vec<SpannedText>> {
        self.texts(field).ok().filter(|_| !field.value.is_null())
    }

    fn context(&mut self, field: Field<'a>) {
        let known = keys_under("context", self.form);
        for field in self.mapping("`context`", field.value).unwrap_or_default() {
            if known.contains(&field.name) {
                drop(self.texts(field));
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

    fn targeted_behaviors(&mut self, level: Field<'a>) -> Vec<(SpannedText, Vec<Behavior>)> {
        let targets = self.mapping(&format!("`{}`", level.name), level.value).unwrap_or_default();
        let lists = targets.into_iter().map(|target| {
            (SpannedText { text: target.name.into(), span: target.key }, self.behaviors(target))
        });
        lists.collect()
    }

    fn behaviors(&mut self, field: Field<'a>) -> Vec<Behavior> {
        let mut behaviors = Vec::new();
        for item in self.list(field).unwrap_or_default() {
            let list_item = (item.entries().len() <= 1).then(|| item.outer_span());
            let found = self.behaviors_of_item(item).into_iter();
            behaviors.extend(found.map(|behavior| Behavior { list_item, ..behavior }));
        }
        behaviors
    }

    fn behaviors_of_item(&mut self, item: &'a Node) -> Vec<Behavior> {
        if item.as_list().is_some() {
            self.refuse("a behaviour", item, "text or a mapping");
            return Vec::new();
        }
        if self.form == Form::Json && item.as_map().is_some() {
            return Vec::from_iter(self.named_behavior(item));
        }
        for pair in self.fields(item).into_iter().filter(|pair| pair.value.is_collection()) {
            self.refuse_field(pair, "a single value");
        }
        behaviors_in(item, self.text)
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

fn add_confidence(field: Field, into: &mut Composition) {
    let node = field.value;
    if !node.is_null() {
        let value = node.as_number().filter(|_| node.as_bool().is_none());
        let span = if node.span.is_empty() { node.outer_span() } else { node.span };
        into.confidences.push(Confidence { span, value });
    }
}
