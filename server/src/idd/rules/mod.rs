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
use super::names::SpannedText;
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
    fn report(
        &mut self,
        rule: &'static Rule,
        span: Span,
        message: impl Into<String>,
    ) -> &mut Finding {
        self.findings.push_mut(Finding::new(rule, span, message))
    }

    /// Reports something that repeats or contradicts an earlier place in the file.
    fn report_with_earlier(
        &mut self,
        rule: &'static Rule,
        span: Span,
        earlier: Span,
        message: String,
    ) -> &mut Finding {
        let related = (Location::new(self.path, earlier), "the earlier one".to_owned());
        let finding = self.report(rule, span, message);
        finding.related.push(related);
        finding
    }

    /// Suggests the nearest known name. `sibling_keys` are the keys that the fix must not repeat.
    fn with_suggestion<'k>(
        &self,
        finding: Finding,
        typed: &SpannedText,
        known: impl Iterator<Item: AsRef<str>>,
        sibling_keys: impl IntoIterator<Item = &'k str>,
    ) -> Finding {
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
