//! Checks for behaviours that repeat, contradict each other, or should be inherited.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Checker;
use crate::idd::codes;
use crate::idd::composition::Behavior;
use crate::idd::stack::{BehaviorLists, Level, Target, everyone, only, targets, winners};
use crate::model::Fix;

/// Building a fix visits every behaviour, so only this many findings of a composition get one.
const MAX_FINDINGS_WITH_FIXES: usize = 200;

/// For each target and topic, the behaviour that wins in that target's list.
type Winners<'a> = FxHashMap<&'a Target, FxHashMap<&'a str, &'a Behavior>>;

impl Checker<'_> {
    pub(super) fn check_behaviors(&mut self) {
        let lists = BehaviorLists::of(self.composition);
        let winners: Winners = lists
            .by_target
            .iter()
            .map(|(target, list)| (target, winners(list.iter().copied())))
            .collect();
        for (target, list) in &lists.by_target {
            self.check_behavior_list(list, &self.wider_than(target), &winners);
        }
        if self.roster.len() >= 2 && self.knows_every_agent() {
            self.check_copies(&winners);
        }
    }

    /// The targets that a list inherits from, the widest first.
    fn wider_than(&self, target: &Target) -> Vec<Target> {
        match (target.level, self.roster.find_key(&target.name)) {
            (Level::Composition, _) => Vec::new(),
            (Level::Role, _) | (Level::Agent, None) => vec![everyone()],
            (Level::Agent, Some(index)) => {
                let mut wider = targets(self.agent(index));
                wider.retain(|target| target.level != Level::Agent);
                wider
            }
        }
    }

    fn check_behavior_list(&mut self, list: &[&Behavior], wider: &[Target], winners: &Winners) {
        let mut latest_by_topic = FxHashMap::<&str, &Behavior>::default();
        for &behavior in list {
            let written = &behavior.written;
            let is_same = |other: &&Behavior| other.stance == behavior.stance;
            match latest_by_topic.insert(&behavior.topic, behavior) {
                Some(earlier) if is_same(&earlier) => {
                    let message = format!("`{written}` is in this list already");
                    // An alias elsewhere may need an anchor on the item that is removed.
                    let is_safe = !self.editor().may_have_anchors_in_behaviors();
                    let fix = self.remove_fix(behavior).map(|fix| fix.safe_if(is_safe));
                    self.report_duplicate(behavior, earlier, message, fix);
                }
                Some(earlier) => {
                    let message =
                        format!("`{written}` conflicts with `{}`, and wins", earlier.written);
                    let finding = written.finding(codes::BEHAVIOR_CONFLICT, message);
                    self.report_with_earlier(finding, earlier.written.span);
                }
                None => {
                    if let Some(inherited) = narrowest(behavior, wider, winners).filter(is_same) {
                        let message = format!("`{written}` is inherited already");
                        // Only a guess: the repeat may guard against a change at the wider level.
                        let fix = self.remove_fix(behavior);
                        self.report_duplicate(behavior, inherited, message, fix);
                    }
                }
            }
        }
    }

    fn remove_fix(&self, behavior: &Behavior) -> Option<Fix> {
        if self.findings.len() >= MAX_FINDINGS_WITH_FIXES {
            return None;
        }
        self.editor().remove_behavior(behavior)
    }

    fn report_duplicate(
        &mut self,
        repeat: &Behavior,
        first: &Behavior,
        message: String,
        fix: Option<Fix>,
    ) {
        let finding = repeat.written.finding(codes::DUPLICATE_BEHAVIOR, message);
        self.report_with_earlier(finding, first.written.span).fixes.extend(fix);
    }

    /// Reports a behaviour that every agent declares for itself.
    fn check_copies(&mut self, winners: &Winners) {
        let agents: Vec<_> = self.resolved.agents().map(only).collect();
        let wider: Vec<_> = agents.iter().map(|agent| self.wider_than(agent)).collect();
        let declared = self.composition.agent_behaviors.iter().flat_map(|(_, list)| list);
        let mut seen = FxHashSet::default();
        for behavior in declared {
            if !seen.insert((&behavior.topic, &behavior.stance)) {
                continue;
            }
            let is_same = |other: &&Behavior| other.stance == behavior.stance;
            let copy_of = |agent| winner(behavior, agent, winners).filter(is_same);
            let Some(copies) = agents.iter().map(copy_of).collect::<Option<Vec<_>>>() else {
                continue;
            };
            let overridden: Vec<_> =
                wider.iter().filter_map(|targets| narrowest(behavior, targets, winners)).collect();
            if overridden.iter().any(is_same) {
                continue;
            }
            // A role's own stance would win over the hoisted one, which changes the meaning.
            let shared = winner(behavior, &everyone(), winners);
            let is_shared =
                |other: &&Behavior| shared.is_some_and(|shared| std::ptr::eq(shared, *other));
            let can_hoist = overridden.iter().all(is_shared)
                && self.findings.len() + copies.len() < MAX_FINDINGS_WITH_FIXES;
            // Only a guess: an agent that is added later would inherit the behaviour too.
            let fix = if can_hoist { self.editor().hoist(&copies, shared) } else { None };
            for Behavior { written, .. } in copies {
                let message =
                    format!("every agent has `{written}`; declare it once, for the composition");
                let finding = self.report_text(codes::BEHAVIOR_NOT_INHERITED, written, message);
                finding.fixes.extend(fix.clone());
            }
        }
    }
}

/// The behaviour that wins on the same topic in one target's list.
fn winner<'a>(behavior: &Behavior, target: &Target, winners: &Winners<'a>) -> Option<&'a Behavior> {
    winners.get(target)?.get(behavior.topic.as_str()).copied()
}

/// The behaviour on the same topic from the narrowest of `targets` that has one.
fn narrowest<'a>(
    behavior: &Behavior,
    targets: &[Target],
    winners: &Winners<'a>,
) -> Option<&'a Behavior> {
    targets.iter().rev().find_map(|target| winner(behavior, target, winners))
}
