//! Works out an agent's behaviours: the composition's, overridden by its role's, then by its own.

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::composition::{Agent, Behavior, Composition};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Level {
    Composition,
    Role,
    Agent,
}

impl Level {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Composition => "composition",
            Self::Role => "role",
            Self::Agent => "agent",
        }
    }
}

/// The agents that a list of behaviours applies to.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Target {
    pub(super) level: Level,
    /// The key of the role or of the agent's id. Empty at the composition level.
    pub(super) name: SmolStr,
}

/// A behaviour that is in effect for an agent.
#[derive(Debug)]
pub(crate) struct EffectiveBehavior<'a> {
    pub(crate) behavior: &'a Behavior,
    pub(crate) level: Level,
    /// The behaviours that it replaced, the widest first.
    pub(crate) overrode: Vec<(&'a Behavior, Level)>,
}

/// The behaviours that were written for each target.
pub(super) struct BehaviorLists<'a> {
    pub(super) by_target: FxHashMap<Target, Vec<&'a Behavior>>,
}

impl<'a> BehaviorLists<'a> {
    pub(super) fn of(composition: &'a Composition) -> Self {
        let mut lists: FxHashMap<Target, Vec<_>> = FxHashMap::default();
        lists.insert(everyone(), composition.behaviors.iter().collect());
        let levels = [
            (Level::Role, &composition.role_behaviors),
            (Level::Agent, &composition.agent_behaviors),
        ];
        for (level, targets) in levels {
            for (name, behaviors) in targets {
                lists.entry(Target { level, name: name.key() }).or_default().extend(behaviors);
            }
        }
        Self { by_target: lists }
    }

    /// The behaviours in effect for an agent, the widest level first.
    pub(super) fn effective_behaviors(&self, agent: &Agent) -> Vec<EffectiveBehavior<'a>> {
        // An overridden behaviour leaves `None` behind, so that the positions stay valid.
        let mut stack = Vec::<Option<EffectiveBehavior>>::new();
        let mut position_of_topic = FxHashMap::<&str, usize>::default();
        for target in targets(agent) {
            for &behavior in self.by_target.get(&target).into_iter().flatten() {
                let mut overrode = Vec::new();
                if let Some(&position) = position_of_topic.get(behavior.topic.as_str()) {
                    let differs = |earlier: &mut EffectiveBehavior| {
                        earlier.behavior.stance != behavior.stance
                    };
                    let Some(earlier) = stack[position].take_if(differs) else { continue };
                    overrode = earlier.overrode;
                    overrode.push((earlier.behavior, earlier.level));
                }
                position_of_topic.insert(&behavior.topic, stack.len());
                stack.push(Some(EffectiveBehavior { behavior, level: target.level, overrode }));
            }
        }
        stack.into_iter().flatten().collect()
    }
}

pub(super) fn everyone() -> Target {
    Target { level: Level::Composition, name: SmolStr::default() }
}

pub(super) fn only(agent: &Agent) -> Target {
    Target { level: Level::Agent, name: agent.id.key() }
}

/// The targets that apply to an agent, the widest first.
pub(super) fn targets(agent: &Agent) -> Vec<Target> {
    let role = agent.role.as_ref().map(|role| Target { level: Level::Role, name: role.key() });
    [Some(everyone()), role, Some(only(agent))].into_iter().flatten().collect()
}

/// For each topic in one list, the behaviour that wins. A later stance replaces an earlier one.
pub(super) fn winners<'a>(
    list: impl IntoIterator<Item = &'a Behavior>,
) -> FxHashMap<&'a str, &'a Behavior> {
    let mut by_topic = FxHashMap::default();
    for behavior in list {
        let winner = by_topic.entry(behavior.topic.as_str()).or_insert(behavior);
        if winner.stance != behavior.stance {
            *winner = behavior;
        }
    }
    by_topic
}
