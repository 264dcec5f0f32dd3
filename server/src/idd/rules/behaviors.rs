//! How: behaviours that repeat, contradict each other, or should be inherited.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Judge;
use crate::idd::codes;
use crate::idd::composition::Behavior;
use crate::idd::stack::{Layers, Level, Target, everyone, targets, winners};

/// A fix goes through all the behaviours, so only this many findings of a composition get one.
const MOST_MENDED: usize = 200;

/// For each target, its list's last word on each topic.
type Held<'a> = FxHashMap<&'a Target, FxHashMap<&'a str, &'a Behavior>>;

impl Judge<'_> {
    pub(super) fn behaviors(&mut self) {
        let layers = Layers::of(self.composition);
        let held: Held = layers
            .lists
            .iter()
            .map(|(target, list)| (target, winners(list.iter().copied())))
            .collect();
        for (target, list) in &layers.lists {
            self.list(list, &self.wider_than(target), &held);
        }
        if self.roster.len() >= 2 && self.knows_every_agent() {
            self.copies(&held);
        }
    }

    /// The targets that a list inherits from, the widest first.
    fn wider_than(&self, (level, name): &Target) -> Vec<Target> {
        match (level, self.roster.find_key(name)) {
            (Level::Composition, _) => Vec::new(),
            (Level::Role, _) | (Level::Agent, None) => vec![everyone()],
            (Level::Agent, Some(seat)) => {
                targets(self.agent(seat)).into_iter().filter(|(own, _)| own != level).collect()
            }
        }
    }

    fn list(&mut self, list: &[&Behavior], wider: &[Target], held: &Held) {
        let mut own = FxHashMap::<&str, &Behavior>::default();
        for &behavior in list {
            let earlier = own.get(behavior.topic.as_str()).copied();
            let (written, span) = (&behavior.written, behavior.written.span);
            match earlier.or_else(|| inherited(behavior, wider, held)) {
                Some(other) if other.stance == behavior.stance => {
                    let how = if earlier.is_some() { "in this list" } else { "inherited" };
                    let message = format!("`{written}` is {how} already");
                    let fix = (self.findings.len() < MOST_MENDED)
                        .then(|| self.editor().remove_behavior(span));
                    self.report_against(
                        codes::DUPLICATE_BEHAVIOR,
                        (span, other.written.span),
                        message,
                    )
                    .fixes
                    .extend(fix.flatten());
                }
                Some(other) if earlier.is_some() => {
                    let message =
                        format!("`{written}` conflicts with `{}`, and wins", other.written);
                    self.report_against(
                        codes::BEHAVIOR_CONFLICT,
                        (span, other.written.span),
                        message,
                    );
                }
                _ => {}
            }
            own.insert(&behavior.topic, behavior);
        }
    }

    /// Reports what every agent has for itself.
    fn copies(&mut self, held: &Held) {
        let owners: Vec<_> = self.checked.agents().map(|a| (Level::Agent, a.id.key())).collect();
        let wider: Vec<_> = owners.iter().map(|owner| self.wider_than(owner)).collect();
        let first = self.composition.agent_behaviors.iter().flat_map(|(_, list)| list);
        let mut seen = FxHashSet::default();
        for behavior in first.filter(|b| seen.insert((&b.topic, &b.stance))) {
            let is_same = |other: &&Behavior| other.stance == behavior.stance;
            let copy =
                |owner| inherited(behavior, std::slice::from_ref(owner), held).filter(is_same);
            let Some(copies) = owners.iter().map(copy).collect::<Option<Vec<_>>>() else {
                continue;
            };
            let overridden: Vec<_> =
                wider.iter().filter_map(|w| inherited(behavior, w, held)).collect();
            if overridden.iter().any(is_same) {
                continue;
            }
            // A role's own stance would win over the hoisted one, which changes the meaning.
            let shared = inherited(behavior, &[everyone()], held).map(|shared| shared.written.span);
            let is_safe = overridden.iter().all(|other| Some(other.written.span) == shared);
            let spans: Vec<_> = copies.iter().map(|copy| copy.written.span).collect();
            let fix = (is_safe && self.findings.len() + spans.len() < MOST_MENDED)
                .then(|| self.editor().hoist(&spans, shared));
            for copy in copies {
                let message = format!(
                    "every agent has `{}`; declare it once, for the composition",
                    copy.written
                );
                let finding =
                    self.report(codes::BEHAVIOR_NOT_INHERITED, copy.written.span, message);
                finding.fixes.extend(fix.clone().flatten());
            }
        }
    }
}

/// What the narrowest of the targets says on a behaviour's topic.
fn inherited<'a>(behavior: &Behavior, targets: &[Target], held: &Held<'a>) -> Option<&'a Behavior> {
    targets.iter().rev().find_map(|target| held.get(target)?.get(behavior.topic.as_str()).copied())
}
