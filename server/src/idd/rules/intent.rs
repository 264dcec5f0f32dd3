//! Checks the intent with its scope and values, the triggers, and each confidence.

use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;

use super::Checker;
use crate::idd::composition::{Flow, Intent, Part, Primitive};
use crate::idd::names::{SpannedText, name_key};
use crate::idd::{codes, graph};
use crate::text::Span;

const LOW_BELOW: f64 = 0.7;
const MEDIUM_BELOW: f64 = 0.9;

impl Checker<'_> {
    pub(super) fn check_intent(&mut self) {
        let composition = self.composition;
        let label = composition.intent_label.unwrap_or(composition.head);
        let Some(intent) = &composition.intent else {
            let is_referred_to =
                composition.references.iter().any(|(to, _)| *to == Primitive::Intent);
            if !is_referred_to && !composition.is_unreadable(Part::Intent) {
                let message = "this composition has no intent; say what it is for";
                self.report(codes::MISSING_INTENT, label, message);
            }
            return;
        };
        if intent.goal.is_none() && !composition.is_unreadable(Part::Goal) {
            self.report(codes::MISSING_INTENT, label, "this intent has no goal");
        }
        if intent.success_criteria.is_empty() && !composition.is_unreadable(Part::SuccessCriteria) {
            let message = "this intent has no success criteria, so nobody can tell when it is met";
            self.report(codes::MISSING_SUCCESS_CRITERIA, label, message);
        }
        if !composition.is_unreadable(Part::Scope) {
            self.check_missing_scope(intent, label);
            self.check_scope(intent);
        }
        self.check_values(&intent.values);
    }

    fn check_missing_scope(&mut self, intent: &Intent, label: Span) {
        let lacking = match (intent.scope_in.is_empty(), intent.scope_out.is_empty()) {
            (false, false) => return,
            (true, false) => "what is in scope (`scope_in`)",
            (false, true) => "what is out of scope (`scope_out`)",
            (true, true) => "what is in scope (`scope_in`) or out of it (`scope_out`)",
        };
        self.report(codes::MISSING_SCOPE, label, format!("this intent does not say {lacking}"));
    }

    fn check_scope(&mut self, intent: &Intent) {
        let by_key = |list: &[SpannedText]| -> FxHashMap<_, _> {
            list.iter().rev().map(|entry| (entry.key(), entry.span)).collect()
        };
        let (inside, outside) = (by_key(&intent.scope_in), by_key(&intent.scope_out));
        for entry in &intent.scope_out {
            if let Some(&other) = inside.get(&entry.key()) {
                let message = format!("`{entry}` is both in scope and out of scope");
                self.report_with_earlier(entry.finding(codes::SCOPE_OVERLAP, message), other);
            }
        }
        let resolved = self.resolved;
        let agent_scopes = || resolved.agents().flat_map(|agent| &agent.scope);
        let ends = self.composition.flows.iter().flat_map(Flow::ends);
        for entry in agent_scopes().chain(ends.filter_map(|end| end.port.as_ref())) {
            if let Some(&excluded) = outside.get(&entry.key()) {
                let message = format!("`{entry}` is out of this intent's scope");
                self.report_with_earlier(entry.finding(codes::OUT_OF_SCOPE, message), excluded);
            }
        }
        for entry in agent_scopes() {
            let key = entry.key();
            if !inside.contains_key(&key) && !outside.contains_key(&key) {
                let message = format!("`{entry}` is in neither `scope_in` nor `scope_out`");
                self.report_text(codes::SCOPE_UNLISTED, entry, message);
            }
        }
    }

    fn check_values(&mut self, values: &[SpannedText]) {
        // A graph with a node for each term, and an edge from each term to the next lower one.
        let (mut numbers, mut seen) = (FxHashMap::default(), FxHashSet::default());
        let (mut edges, mut written_in) = (Vec::new(), Vec::new());
        for value in values {
            let Some(ranking) = ranking(&value.text) else {
                let message = format!(
                    "`{value}` does not rank one thing above another; write it as `A over B`"
                );
                self.report_text(codes::VALUE_NOT_ORDERING, value, message);
                continue;
            };
            let number = |name| {
                let next = numbers.len();
                *numbers.entry(name).or_insert(next)
            };
            let ranking: Vec<_> = ranking.into_iter().map(number).collect();
            for edge in ranking.windows(2).map(|pair| (pair[0], pair[1])) {
                if seen.insert(edge) {
                    edges.push(edge);
                    written_in.push(value);
                }
            }
        }
        let component = graph::strong_components(numbers.len(), &edges);
        let mut reported = FxHashSet::default();
        for (&(higher, lower), value) in edges.iter().zip(written_in).rev() {
            if component[higher] == component[lower] && reported.insert(component[higher]) {
                let message =
                    format!("`{value}` completes a cycle of values, so none of them comes first");
                self.report_text(codes::VALUE_CYCLE, value, message);
            }
        }
    }

    pub(super) fn check_triggers(&mut self) {
        let composition = self.composition;
        if composition.triggers.is_empty() && !composition.is_unreadable(Part::Triggers) {
            let message = "this composition has no trigger; say when it runs, even if that is now";
            self.report(codes::MISSING_TRIGGER, composition.head, message);
        }
        for trigger in composition.triggers.iter().filter(|trigger| trigger.activation.is_none()) {
            self.report(codes::MISSING_TRIGGER, trigger.span, "this trigger has no activation");
        }
    }

    pub(super) fn check_confidences(&mut self) {
        for confidence in &self.composition.confidences {
            let valid = confidence.value.filter(|value| (0.0..=1.0).contains(value));
            let (rule, message) = match valid {
                None => (codes::CONFIDENCE_INVALID, "a confidence is a number from 0 to 1".into()),
                Some(value) if value < LOW_BELOW => (
                    codes::CONFIDENCE_LOW,
                    format!("this confidence is below {LOW_BELOW}; clarify before running"),
                ),
                Some(value) if value < MEDIUM_BELOW => (
                    codes::CONFIDENCE_MEDIUM,
                    format!("this confidence is below {MEDIUM_BELOW}; the reading may be wrong"),
                ),
                Some(_) => continue,
            };
            self.report(rule, confidence.span, message);
        }
    }
}

/// The terms of `A over B over C`, the highest first.
fn ranking(value: &str) -> Option<Vec<SmolStr>> {
    let words: Vec<_> = value.split_whitespace().collect();
    let terms = words.split(|word| word.eq_ignore_ascii_case("over"));
    let terms: Vec<_> = terms.map(|term| name_key(&term.join(" "))).collect();
    (terms.len() >= 2 && terms.iter().all(|term| !term.is_empty())).then_some(terms)
}
