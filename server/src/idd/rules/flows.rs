//! What: flows of context, against the ports that agents declare and mention.

use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;

use super::{Judge, MOST_SUGGESTED};
use crate::idd::codes;
use crate::idd::composition::{Agent, End, Form, Part};
use crate::idd::word::{Word, is_plain, norm, outputs_in};
use crate::model::Finding;
use crate::text::{Span, listed};

/// A flow between two listed agents, by their seats.
pub(super) struct Wire {
    pub(super) from: usize,
    pub(super) to: usize,
    /// The consumer's name in the flow.
    pub(super) consumer: Span,
}

/// An agent's seat, and the key of one of its ports.
type Socket = (usize, SmolStr);

/// One side of every agent: its inputs or its outputs.
struct Ports {
    noun: &'static str,
    list: fn(&Agent) -> &Option<Vec<Word>>,
    declared: FxHashSet<Socket>,
}

impl Judge<'_> {
    /// Gives each distinct flow whose two agents are known.
    pub(super) fn flows(&mut self) -> Vec<Wire> {
        let outputs = self.ports("output", |agent| &agent.outputs);
        let inputs = self.ports("input", |agent| &agent.inputs);
        let (mut wires, mut seen) = (Vec::new(), FxHashMap::default());
        let mut are_all_sound = !self.composition.is_unread(Part::Flows);
        for flow in &self.composition.flows {
            are_all_sound &= self.is_sound(flow.from.as_ref(), &outputs);
            are_all_sound &= self.is_sound(flow.to.as_ref(), &inputs);
            let (Some(from), Some(to)) = (&flow.from, &flow.to) else { continue };
            let (Some(source), Some(target)) = (self.socket(from), self.socket(to)) else {
                continue;
            };
            let wire = Wire { from: source.0, to: target.0, consumer: to.agent.span };
            match seen.get(&(source.clone(), target.clone())) {
                Some(&first) => {
                    let message = "this flow is declared already".to_owned();
                    self.report_against(codes::DUPLICATE_FLOW, (flow.span, first), message);
                }
                None => {
                    seen.insert((source, target), flow.span);
                    wires.push(wire);
                }
            }
        }
        if are_all_sound && self.composition.form == Form::Yaml {
            self.unfed_inputs(&seen.keys().map(|(_, target)| target).collect());
            self.unfed_mentions(&seen.keys().map(|(source, target)| (source, target.0)).collect());
        }
        wires
    }

    fn ports(&self, noun: &'static str, list: fn(&Agent) -> &Option<Vec<Word>>) -> Ports {
        let agents = self.checked.agents().enumerate();
        let declared =
            agents.flat_map(|(seat, a)| list(a).iter().flatten().map(move |p| (seat, p.key())));
        Ports { noun, list, declared: declared.collect() }
    }

    fn socket(&self, end: &End) -> Option<Socket> {
        Some((self.roster.find(&end.agent)?, end.port.as_ref().map(Word::key).unwrap_or_default()))
    }

    /// Whether an end names a known agent and port. Reports a port that is not known.
    fn is_sound(&mut self, end: Option<&End>, ports: &Ports) -> bool {
        let Some((end, socket)) = end.and_then(|end| Some((end, self.socket(end)?))) else {
            return false;
        };
        let agent = self.agent(socket.0);
        let (Some(port), Some(list)) = (&end.port, (ports.list)(agent)) else { return true };
        if ports.declared.contains(&socket) {
            return true;
        }
        let (id, noun) = (&agent.id, ports.noun);
        let message = format!("`{id}` has no {noun} `{port}` (its {noun}s: {})", listed(list));
        let names =
            list.iter().map(|port| &port.text).filter(|port| is_plain(port)).take(MOST_SUGGESTED);
        let finding = Finding::new(codes::UNKNOWN_PORT, port.span, message);
        self.findings.push(finding.suggesting(self.path, &port.text, names));
        false
    }

    fn unfed_inputs(&mut self, fed: &FxHashSet<&Socket>) {
        let checked = self.checked;
        for (seat, agent) in checked.agents().enumerate() {
            for input in agent.inputs.iter().flatten().filter(|p| !fed.contains(&(seat, p.key()))) {
                let message = format!("no flow feeds `{}.input.{input}`", agent.id);
                self.report(codes::UNDECLARED_FLOW, input.span, message);
            }
        }
    }

    /// An agent may speak of its own outputs: no flow could bring it those.
    fn unfed_mentions(&mut self, brought: &FxHashSet<(&Socket, usize)>) {
        let checked = self.checked;
        for (seat, agent) in checked.agents().enumerate() {
            let Some(instruction) = &agent.instruction else { continue };
            for (all, [id, port]) in outputs_in(&instruction.text) {
                let producer = self.roster.find_key(&norm(id)).filter(|&producer| producer != seat);
                if producer.is_some_and(|from| !brought.contains(&(&(from, norm(port)), seat))) {
                    let mention = instruction.part(all);
                    let message = format!("no flow brings `{mention}` to `{}`", agent.id);
                    self.report(codes::UNDECLARED_FLOW, mention.span, message);
                }
            }
        }
    }
}
