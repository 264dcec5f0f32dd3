//! The checks of one composition. Each mistake is reported once: a check is skipped when what it
//! reads was already found to be missing or malformed.

mod agents;
mod behaviors;
mod flows;
mod intent;
mod sequence;

use std::path::Path;

use super::Checked;
use super::composition::{Agent, Composition, Part};
use super::edit::Editor;
use super::resolve::Resolver;
use super::roster::Roster;
use crate::model::{Finding, Location, Rule};
use crate::text::Span;

/// How many names are searched for one that is near a misspelt name.
const MOST_SUGGESTED: usize = 500;

struct Judge<'a> {
    path: &'a Path,
    text: &'a str,
    checked: &'a Checked,
    composition: &'a Composition,
    roster: &'a Roster,
    resolver: &'a Resolver<'a>,
    findings: Vec<Finding>,
}

pub(super) fn judge(
    path: &Path,
    text: &str,
    checked: &Checked,
    resolver: &Resolver,
) -> Vec<Finding> {
    let Checked { composition, roster, .. } = checked;
    let mut judge =
        Judge { path, text, checked, composition, roster, resolver, findings: Vec::new() };
    judge.intent();
    judge.triggers();
    judge.scores();
    judge.agents();
    judge.behaviors();
    if roster.len() > 0 {
        let flows = judge.flows();
        judge.sequence(&flows);
    }
    judge.findings
}

impl<'a> Judge<'a> {
    fn report(
        &mut self,
        rule: &'static Rule,
        span: Span,
        message: impl Into<String>,
    ) -> &mut Finding {
        self.findings.push_mut(Finding::new(rule, span, message))
    }

    /// Reports something that repeats or contradicts an earlier place in the file.
    fn report_against(
        &mut self,
        rule: &'static Rule,
        (span, earlier): (Span, Span),
        message: String,
    ) -> &mut Finding {
        let related = (Location::new(self.path, earlier), "the earlier one".to_owned());
        let finding = self.report(rule, span, message);
        finding.related.push(related);
        finding
    }

    fn agent(&self, seat: usize) -> &'a Agent {
        self.checked.agent(seat)
    }

    /// Whether a name that is not on the roster is surely not an agent of the composition.
    fn knows_every_agent(&self) -> bool {
        self.roster.len() > 0 && !self.composition.is_unread(Part::Agents)
    }

    fn editor(&self) -> Editor<'a> {
        Editor::new(self.path, self.text, &self.composition.tree)
    }
}
