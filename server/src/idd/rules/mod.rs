//! The checks of one composition. Each mistake is reported once: a check is skipped when what it
//! reads was already found to be missing or malformed.

mod agents;
mod behaviors;
mod flows;
mod intent;
mod sequence;

use std::path::Path;

use super::composition::{Agent, Composition, Part};
use super::edit::Editor;
use super::names::{SpannedText, needs_no_quotes};
use super::resolve::Resolver;
use super::resolved::ResolvedComposition;
use super::roster::{AgentIndex, Roster};
use crate::model::{Finding, Location, Rule};
use crate::text::Span;

/// How many names are searched for one that is near a misspelt name.
const MAX_CANDIDATES: usize = 500;

struct Checker<'a> {
    path: &'a Path,
    text: &'a str,
    resolved: &'a ResolvedComposition,
    composition: &'a Composition,
    roster: &'a Roster,
    resolver: &'a Resolver<'a>,
    findings: Vec<Finding>,
}

pub(super) fn check(
    path: &Path,
    text: &str,
    resolved: &ResolvedComposition,
    resolver: &Resolver,
) -> Vec<Finding> {
    let ResolvedComposition { composition, roster, .. } = resolved;
    let mut checker =
        Checker { path, text, resolved, composition, roster, resolver, findings: Vec::new() };
    checker.check_intent();
    checker.check_triggers();
    checker.check_confidences();
    checker.check_agents();
    checker.check_behaviors();
    if roster.len() > 0 {
        let flows = checker.check_flows();
        checker.check_sequence(&flows);
    }
    checker.findings
}

impl<'a> Checker<'a> {
    /// Reports a fault of the composition as a whole. Its subject is the composition's name.
    fn report(&mut self, rule: &'static Rule, span: Span, message: impl Into<String>) {
        self.findings.push(Finding::new(rule, span, message).about(self.composition.subject()));
    }

    /// Reports a name or a list entry, which is both underlined and the subject.
    fn report_text(
        &mut self,
        rule: &'static Rule,
        text: &SpannedText,
        message: String,
    ) -> &mut Finding {
        self.findings.push_mut(text.finding(rule, message))
    }

    /// Reports a fault of a listed agent at `span`. Its subject is the agent's id.
    fn report_agent(
        &mut self,
        rule: &'static Rule,
        agent: AgentIndex,
        span: Span,
        message: String,
    ) -> &mut Finding {
        self.findings.push_mut(Finding::new(rule, span, message).about(self.roster.id(agent)))
    }

    /// Reports something that repeats or contradicts an earlier place in the file.
    fn report_with_earlier(&mut self, finding: Finding, earlier: Span) -> &mut Finding {
        let earlier = Location::new(self.path, earlier);
        self.findings.push_mut(finding.with_related(earlier, "the earlier one"))
    }

    /// Suggests the nearest known name. `sibling_keys` are the keys that the fix must not repeat.
    fn with_suggestion<'k>(
        &self,
        finding: Finding,
        typed: &SpannedText,
        known: impl Iterator<Item: AsRef<str>>,
        sibling_keys: impl IntoIterator<Item = &'k str>,
    ) -> Finding {
        let known = known.filter(|name| needs_no_quotes(name.as_ref())).take(MAX_CANDIDATES);
        if typed.is_verbatim(self.text) {
            finding.suggesting_key(self.path, &typed.text, known, sibling_keys)
        } else {
            // With escapes, the span covers more than the name, and a fix would replace it all.
            Finding { fixes: Vec::new(), ..finding.guessing(self.path, &typed.text, known) }
        }
    }

    fn agent(&self, index: AgentIndex) -> &'a Agent {
        self.resolved.agent(index)
    }

    /// Whether the list of agents was read in full, so that any other name is certainly unknown.
    fn knows_every_agent(&self) -> bool {
        self.roster.len() > 0 && !self.composition.is_unreadable(Part::Agents)
    }

    fn editor(&self) -> Editor<'a> {
        Editor::new(self.path, self.text, &self.composition.tree)
    }
}
