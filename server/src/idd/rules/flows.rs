//! Checks the flows between agents against the ports that they declare and mention.

use std::collections::hash_map::Entry;

use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;

use super::Checker;
use crate::idd::codes;
use crate::idd::composition::{Agent, FlowEnd, Form, Part};
use crate::idd::names::{SpannedText, name_key, outputs_in};
use crate::idd::roster::AgentIndex;
use crate::model::Finding;
use crate::text::{Span, listed};

/// A flow between two listed agents.
pub(super) struct ResolvedFlow {
    pub(super) from: AgentIndex,
    pub(super) to: AgentIndex,
    /// Where the flow names `to`.
    pub(super) consumer_span: Span,
}

/// One input or output of a listed agent.
#[derive(PartialEq, Eq, Hash)]
struct Port {
    agent: AgentIndex,
    /// Empty in Markdown, which names no ports.
    key: SmolStr,
}

/// The inputs of all agents, or their outputs.
struct Ports {
    /// "input" or "output".
    noun: &'static str,
    list_of: fn(&Agent) -> &Option<Vec<SpannedText>>,
    declared: FxHashSet<Port>,
}

impl Checker<'_> {
    /// Returns each distinct flow whose two agents are known.
    pub(super) fn check_flows(&mut self) -> Vec<ResolvedFlow> {
        let outputs = self.ports("output", |agent| &agent.outputs);
        let inputs = self.ports("input", |agent| &agent.inputs);
        let (mut resolved, mut seen) = (Vec::new(), FxHashMap::default());
        let mut are_all_valid = !self.composition.is_unreadable(Part::Flows);
        for flow in &self.composition.flows {
            are_all_valid &= self.check_end(flow.from.as_ref(), &outputs);
            are_all_valid &= self.check_end(flow.to.as_ref(), &inputs);
            let (Some(from), Some(to)) = (&flow.from, &flow.to) else { continue };
            let (Some(source), Some(target)) = (self.port(from), self.port(to)) else { continue };
            let found =
                ResolvedFlow { from: source.agent, to: target.agent, consumer_span: to.agent.span };
            match seen.entry((source, target)) {
                Entry::Occupied(first) => {
                    let message = "this flow is declared already";
                    let finding = Finding::new(codes::DUPLICATE_FLOW, flow.span, message)
                        .about(self.roster.id(found.to));
                    self.report_with_earlier(finding, *first.get());
                }
                Entry::Vacant(entry) => {
                    entry.insert(flow.span);
                    resolved.push(found);
                }
            }
        }
        if are_all_valid && self.composition.form == Form::Yaml {
            let fed = seen.keys().map(|(_, target)| target).collect();
            self.check_inputs(&fed);
            let delivered = seen.keys().map(|(source, target)| (source, target.agent)).collect();
            self.check_instructions(&delivered);
        }
        resolved
    }

    fn ports(&self, noun: &'static str, list_of: fn(&Agent) -> &Option<Vec<SpannedText>>) -> Ports {
        let mut declared = FxHashSet::default();
        for (index, agent) in self.resolved.agents().enumerate() {
            let names = list_of(agent).iter().flatten();
            declared.extend(names.map(|name| Port { agent: index, key: name.key() }));
        }
        Ports { noun, list_of, declared }
    }

    fn port(&self, end: &FlowEnd) -> Option<Port> {
        let key = end.port.as_ref().map(SpannedText::key).unwrap_or_default();
        Some(Port { agent: self.roster.find(&end.agent)?, key })
    }

    /// Reports a port that its agent does not declare. Returns whether agent and port are both known.
    fn check_end(&mut self, end: Option<&FlowEnd>, ports: &Ports) -> bool {
        let Some(end) = end else { return false };
        let Some(port) = self.port(end) else { return false };
        let agent = self.agent(port.agent);
        let (Some(name), Some(list)) = (&end.port, (ports.list_of)(agent)) else { return true };
        if ports.declared.contains(&port) {
            return true;
        }
        let (id, noun) = (&agent.id, ports.noun);
        let message = format!("`{id}` has no {noun} `{name}` (its {noun}s: {})", listed(list));
        let known = list.iter().map(|port| &port.text);
        let finding =
            Finding::new(codes::UNKNOWN_PORT, name.span, message).about(self.roster.id(port.agent));
        self.findings.push(self.with_suggestion(finding, name, known, []));
        false
    }

    /// Reports each declared input that no flow feeds.
    fn check_inputs(&mut self, fed: &FxHashSet<&Port>) {
        let resolved = self.resolved;
        for (index, agent) in resolved.agents().enumerate() {
            for input in agent.inputs.iter().flatten() {
                if !fed.contains(&Port { agent: index, key: input.key() }) {
                    let message = format!("no flow feeds `{}.input.{input}`", agent.id);
                    self.report_agent(codes::UNDECLARED_FLOW, index, input.span, message);
                }
            }
        }
    }

    /// Reports an instruction that mentions another agent's output, if no flow delivers it.
    /// `delivered` pairs each output with an agent that receives it.
    fn check_instructions(&mut self, delivered: &FxHashSet<(&Port, AgentIndex)>) {
        let resolved = self.resolved;
        for (index, agent) in resolved.agents().enumerate() {
            let Some(instruction) = &agent.instruction else { continue };
            for mention in outputs_in(&instruction.text) {
                let Some(producer) = self.roster.find_key(&name_key(mention.agent)) else {
                    continue;
                };
                let output = Port { agent: producer, key: name_key(mention.port) };
                if producer != index && !delivered.contains(&(&output, index)) {
                    let mention = instruction.part(mention.whole);
                    let message = format!("no flow brings `{mention}` to `{}`", agent.id);
                    self.report_agent(codes::UNDECLARED_FLOW, index, mention.span, message);
                }
            }
        }
    }
}
