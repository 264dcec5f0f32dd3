//! Merges compositions in load order. It never changes a composition's own checks.

use std::collections::BTreeSet;
use std::hash::Hash;
use std::path::Path;

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::codes;
use super::composition::{Behavior, Composition, Intent, Trigger};
use super::names::SpannedText;
use super::resolved::ResolvedComposition;
use super::stack::{BehaviorLists, Target, winners};
use crate::model::{Finding, Location, Rule};

/// A composition, with the number of the bundle or `plan` argument that brought it.
#[derive(Clone, Copy)]
pub(super) struct MergeInput<'a> {
    pub(super) source: usize,
    pub(super) path: &'a Path,
    pub(super) resolved: &'a ResolvedComposition,
}

#[derive(Default)]
pub(super) struct Merged<'a> {
    /// The compositions that no later one replaced, in load order.
    pub(super) kept: Vec<MergeInput<'a>>,
    intents: FxHashMap<IntentKey, (usize, &'a Intent)>,
    triggers: LatestSettings<'a, TriggerKey, ()>,
    behaviors: LatestSettings<'a, (Target, SmolStr), &'a Behavior>,
    pub(super) findings: Vec<(&'a Path, Finding)>,
}

/// Two intents with equal keys are the same intent.
#[derive(PartialEq, Eq, Hash)]
enum IntentKey {
    Name(SmolStr),
    /// For an intent without a name.
    Goal(SmolStr),
}

/// Two triggers with equal keys are the same trigger.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct TriggerKey {
    activation: SmolStr,
    conditions: BTreeSet<SmolStr>,
}

/// A confirmation or a behaviour, as one composition sets it.
#[derive(Clone)]
struct Setting<'a, T> {
    from: MergeInput<'a>,
    /// Two settings with the same key conflict if this differs.
    stance: SmolStr,
    written: &'a SpannedText,
    item: T,
}

/// For each key, the settings of the last source that has any. Those of one source may differ.
type LatestSettings<'a, K, T> = FxHashMap<K, Vec<Setting<'a, T>>>;

impl<'a> Merged<'a> {
    pub(super) fn of(loaded: &[MergeInput<'a>]) -> Self {
        let mut this = Self::default();
        this.replace_by_name(loaded);
        for source in this.kept.clone().chunk_by(|a, b| a.source == b.source) {
            for (new, old) in apply(&mut this.triggers, source.iter().flat_map(confirmations)) {
                let message = format!(
                    "an equal trigger has the confirmation `{}`; `{}` wins",
                    old.written, new.written
                );
                this.report_conflict(codes::TRIGGER_CONFLICT, &new, &old, message);
            }
            for (new, old) in apply(&mut this.behaviors, source.iter().flat_map(behaviors)) {
                let message = format!(
                    "`{}` conflicts with `{}`, loaded earlier, and wins",
                    new.written, old.written
                );
                this.report_conflict(codes::BEHAVIOR_CONFLICT, &new, &old, message);
            }
        }
        this
    }

    /// Lets later compositions and intents replace earlier ones of the same name.
    fn replace_by_name(&mut self, loaded: &[MergeInput<'a>]) {
        let (mut names, mut is_replaced) = (FxHashMap::default(), vec![false; loaded.len()]);
        for (at, &later) in loaded.iter().enumerate() {
            let composition = &later.resolved.composition;
            if let Some(name) = &composition.name
                && let Some((earlier, old)) = names.insert(name.key(), (at, name))
            {
                is_replaced[earlier] = true;
                let message = format!("this replaces an earlier composition named `{old}`");
                let lost = Location::new(loaded[earlier].path, old.span);
                self.report(codes::COMPOSITION_OVERRIDDEN, later, name, message, lost);
            }
            let Some(intent) = &composition.intent else { continue };
            let Some((key, new)) = intent_key(intent) else { continue };
            if let Some((earlier, earlier_intent)) = self.intents.insert(key, (at, intent))
                && !is_replaced[earlier]
                && let Some((_, old)) = intent_key(earlier_intent)
            {
                let message = format!("this replaces the earlier intent `{old}`");
                let lost = Location::new(loaded[earlier].path, old.span);
                self.report(codes::INTENT_OVERRIDDEN, later, new, message, lost);
            }
        }
        self.kept = (0..loaded.len()).filter(|&at| !is_replaced[at]).map(|at| loaded[at]).collect();
    }

    fn report_conflict<T>(
        &mut self,
        rule: &'static Rule,
        winner: &Setting<'a, T>,
        loser: &Setting<'a, T>,
        message: String,
    ) {
        let lost = Location::new(loser.from.path, loser.written.span);
        self.report(rule, winner.from, winner.written, message, lost);
    }

    fn report(
        &mut self,
        rule: &'static Rule,
        file: MergeInput<'a>,
        winner: &SpannedText,
        message: String,
        lost: Location,
    ) {
        let finding = winner.finding(rule, message).with_related(lost, "the one that lost");
        self.findings.push((file.path, finding));
    }

    pub(super) fn intent_of(&self, composition: &'a Composition) -> Option<&'a Intent> {
        let own = composition.intent.as_ref()?;
        let winner = intent_key(own).and_then(|(key, _)| self.intents.get(&key));
        Some(winner.map_or(own, |(_, intent)| intent))
    }

    pub(super) fn confirmation_of(
        &self,
        from: MergeInput,
        trigger: &'a Trigger,
    ) -> Option<&'a SpannedText> {
        let own = trigger.confirmation.as_ref();
        let settings = trigger_key(trigger).and_then(|key| self.triggers.get(&key));
        let stance = own.map(SpannedText::key).unwrap_or_default();
        overriding(settings, from, &stance).map(|setting| setting.written).or(own)
    }

    /// A composition's behaviours, with each that lost a conflict replaced by the winner.
    pub(super) fn behaviors_of(&self, from: MergeInput<'a>) -> BehaviorLists<'a> {
        let mut lists = BehaviorLists::of(&from.resolved.composition);
        for (target, list) in &mut lists.by_target {
            for behavior in list {
                let settings = self.behaviors.get(&(target.clone(), behavior.topic.clone()));
                if let Some(winner) = overriding(settings, from, &behavior.stance) {
                    *behavior = winner.item;
                }
            }
        }
        lists
    }
}

/// An intent's key, and the name or goal that it is made from.
fn intent_key(intent: &Intent) -> Option<(IntentKey, &SpannedText)> {
    match &intent.name {
        Some(name) => Some((IntentKey::Name(name.key()), name)),
        None => intent.goal.as_ref().map(|goal| (IntentKey::Goal(goal.key()), goal)),
    }
}

pub(super) fn trigger_key(trigger: &Trigger) -> Option<TriggerKey> {
    Some(TriggerKey {
        activation: trigger.activation.as_ref()?.key(),
        conditions: trigger.conditions.iter().map(SpannedText::key).collect(),
    })
}

fn confirmations<'a>(&from: &MergeInput<'a>) -> Vec<(TriggerKey, Setting<'a, ()>)> {
    let setting = |trigger: &'a Trigger| {
        let written = trigger.confirmation.as_ref()?;
        Some((trigger_key(trigger)?, Setting { from, stance: written.key(), written, item: () }))
    };
    from.resolved.composition.triggers.iter().filter_map(setting).collect()
}

fn behaviors<'a>(&from: &MergeInput<'a>) -> Vec<((Target, SmolStr), Setting<'a, &'a Behavior>)> {
    let mut settings = Vec::new();
    for (target, list) in BehaviorLists::of(&from.resolved.composition).by_target {
        for item in winners(list).into_values() {
            let setting =
                Setting { from, stance: item.stance.clone(), written: &item.written, item };
            settings.push(((target.clone(), item.topic.clone()), setting));
        }
    }
    settings
}

/// Applies one source's settings. Returns each that contradicts an earlier source, paired with the
/// setting that it overrides.
fn apply<'a, K: Eq + Hash, T: Clone>(
    latest: &mut LatestSettings<'a, K, T>,
    settings: impl Iterator<Item = (K, Setting<'a, T>)>,
) -> Vec<(Setting<'a, T>, Setting<'a, T>)> {
    let (mut added, mut conflicts) = (LatestSettings::default(), Vec::new());
    for (key, setting) in settings {
        let mut earlier = latest.get(&key).into_iter().flatten();
        if let Some(lost) = earlier.rfind(|earlier| earlier.stance != setting.stance) {
            conflicts.push((setting.clone(), lost.clone()));
        }
        added.entry(key).or_insert_with(Vec::new).push(setting);
    }
    latest.extend(added);
    conflicts
}

/// The setting of a later source that overrides `stance`, if there is one.
fn overriding<'c, 'a, T>(
    settings: Option<&'c Vec<Setting<'a, T>>>,
    from: MergeInput,
    stance: &str,
) -> Option<&'c Setting<'a, T>> {
    settings?.last().filter(|last| last.from.source > from.source && last.stance != stance)
}
