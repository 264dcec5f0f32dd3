//! Merges compositions in load order. It never changes a composition's own checks.

use std::collections::BTreeSet;
use std::hash::Hash;
use std::path::Path;

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::composition::{Behavior, Composition, Intent, Trigger};
use super::stack::{Layers, Target, winners};
use super::word::Word;
use super::{Checked, codes};
use crate::model::{Finding, Location, Rule};

/// A composition, with the number of the bundle or `plan` argument that brought it.
#[derive(Clone, Copy)]
pub(super) struct Loaded<'a> {
    pub(super) source: usize,
    pub(super) path: &'a Path,
    pub(super) checked: &'a Checked,
}

#[derive(Default)]
pub(super) struct Merged<'a> {
    /// The compositions that no later one replaced, in load order.
    pub(super) kept: Vec<Loaded<'a>>,
    intents: FxHashMap<IntentKey, (usize, &'a Intent)>,
    triggers: Contest<'a, TriggerKey, ()>,
    behaviors: Contest<'a, (Target, SmolStr), &'a Behavior>,
    pub(super) findings: Vec<(&'a Path, Finding)>,
}

/// Whether the intent has a name, and that name or else its goal.
type IntentKey = (bool, SmolStr);

/// The activation and the conditions.
pub(super) type TriggerKey = (SmolStr, BTreeSet<SmolStr>);

/// One composition's stance on something.
#[derive(Clone)]
struct Claim<'a, T> {
    from: Loaded<'a>,
    stance: SmolStr,
    written: &'a Word,
    item: T,
}

/// For each key, the claims of the last source that has any. Those of one source may differ.
type Contest<'a, K, T> = FxHashMap<K, Vec<Claim<'a, T>>>;

impl<'a> Merged<'a> {
    pub(super) fn of(loaded: &[Loaded<'a>]) -> Self {
        let mut this = Self::default();
        this.replace(loaded);
        for source in this.kept.clone().chunk_by(|a, b| a.source == b.source) {
            for (later, lost) in settle(&mut this.triggers, source.iter().flat_map(confirmations)) {
                let (new, old) = (later.written, lost.written);
                let message =
                    format!("an equal trigger has the confirmation `{old}`; `{new}` wins");
                this.warn(codes::TRIGGER_CONFLICT, (later.from, new), (lost.from, old), message);
            }
            for (later, lost) in settle(&mut this.behaviors, source.iter().flat_map(stances)) {
                let (new, old) = (later.written, lost.written);
                let message = format!("`{new}` conflicts with `{old}`, loaded earlier, and wins");
                this.warn(codes::BEHAVIOR_CONFLICT, (later.from, new), (lost.from, old), message);
            }
        }
        this
    }

    /// Lets later compositions and intents take the place of earlier ones of the same name.
    fn replace(&mut self, loaded: &[Loaded<'a>]) {
        let (mut names, mut is_replaced) = (FxHashMap::default(), vec![false; loaded.len()]);
        for (at, &later) in loaded.iter().enumerate() {
            let composition = &later.checked.composition;
            if let Some(name) = &composition.name
                && let Some((earlier, old)) = names.insert(name.key(), (at, name))
            {
                is_replaced[earlier] = true;
                let message = format!("this replaces an earlier composition named `{old}`");
                self.warn(
                    codes::COMPOSITION_OVERRIDDEN,
                    (later, name),
                    (loaded[earlier], old),
                    message,
                );
            }
            if let Some((intent, (key, new))) =
                composition.intent.as_ref().zip(identity(composition))
                && let Some((earlier, _)) = self.intents.insert(key, (at, intent))
                && !is_replaced[earlier]
                && let Some((_, old)) = identity(&loaded[earlier].checked.composition)
            {
                let message = format!("this replaces the earlier intent `{old}`");
                self.warn(codes::INTENT_OVERRIDDEN, (later, new), (loaded[earlier], old), message);
            }
        }
        self.kept = loaded.iter().zip(is_replaced).filter(|(_, is)| !is).map(|(l, _)| *l).collect();
    }

    fn warn(
        &mut self,
        rule: &'static Rule,
        (later, new): (Loaded<'a>, &Word),
        (lost, old): (Loaded, &Word),
        message: String,
    ) {
        let finding = Finding::new(rule, new.span, message)
            .with_related(Location::new(lost.path, old.span), "the one that lost");
        self.findings.push((later.path, finding));
    }

    pub(super) fn intent_of(&self, composition: &'a Composition) -> Option<&'a Intent> {
        let winner = identity(composition).and_then(|(key, _)| self.intents.get(&key));
        winner.map(|(_, intent)| *intent).or(composition.intent.as_ref())
    }

    pub(super) fn confirmation_of(&self, from: Loaded, trigger: &'a Trigger) -> Option<&'a Word> {
        let own = trigger.confirmation.as_ref();
        let claims = trigger_key(trigger).and_then(|key| self.triggers.get(&key));
        let stance = own.map(Word::key).unwrap_or_default();
        overruling(claims, from, &stance).map(|claim| claim.written).or(own)
    }

    /// A composition's behaviours, with each that lost a conflict replaced by the winner.
    pub(super) fn layers_of(&self, from: Loaded<'a>) -> Layers<'a> {
        let mut layers = Layers::of(&from.checked.composition);
        for (target, list) in &mut layers.lists {
            for behavior in list {
                let claims = self.behaviors.get(&(target.clone(), behavior.topic.clone()));
                if let Some(winner) = overruling(claims, from, &behavior.stance) {
                    *behavior = winner.item;
                }
            }
        }
        layers
    }
}

fn identity(composition: &Composition) -> Option<(IntentKey, &Word)> {
    let intent = composition.intent.as_ref()?;
    let word = intent.name.as_ref().or(intent.goal.as_ref())?;
    Some(((intent.name.is_some(), word.key()), word))
}

pub(super) fn trigger_key(trigger: &Trigger) -> Option<TriggerKey> {
    Some((trigger.activation.as_ref()?.key(), trigger.conditions.iter().map(Word::key).collect()))
}

fn confirmations<'a>(&from: &Loaded<'a>) -> Vec<(TriggerKey, Claim<'a, ()>)> {
    let claim = |trigger: &'a Trigger| {
        let written = trigger.confirmation.as_ref()?;
        Some((trigger_key(trigger)?, Claim { from, stance: written.key(), written, item: () }))
    };
    from.checked.composition.triggers.iter().filter_map(claim).collect()
}

fn stances<'a>(&from: &Loaded<'a>) -> Vec<((Target, SmolStr), Claim<'a, &'a Behavior>)> {
    let mut claims = Vec::new();
    for (target, list) in Layers::of(&from.checked.composition).lists {
        for item in winners(list).into_values() {
            let claim = Claim { from, stance: item.stance.clone(), written: &item.written, item };
            claims.push(((target.clone(), item.topic.clone()), claim));
        }
    }
    claims
}

/// Enters one source's claims, and gives each that contradicts an earlier source's, with that one.
fn settle<'a, K: Eq + Hash, T: Clone>(
    contest: &mut Contest<'a, K, T>,
    claims: impl Iterator<Item = (K, Claim<'a, T>)>,
) -> Vec<(Claim<'a, T>, Claim<'a, T>)> {
    let (mut entered, mut conflicts) = (Contest::default(), Vec::new());
    for (key, claim) in claims {
        let mut earlier = contest.get(&key).into_iter().flatten();
        if let Some(lost) = earlier.rfind(|earlier| earlier.stance != claim.stance) {
            conflicts.push((claim.clone(), lost.clone()));
        }
        entered.entry(key).or_insert_with(Vec::new).push(claim);
    }
    contest.extend(entered);
    conflicts
}

/// The claim of a later source that takes the place of a stance.
fn overruling<'c, 'a, T>(
    claims: Option<&'c Vec<Claim<'a, T>>>,
    from: Loaded,
    stance: &str,
) -> Option<&'c Claim<'a, T>> {
    claims?.last().filter(|last| last.from.source > from.source && last.stance != stance)
}
