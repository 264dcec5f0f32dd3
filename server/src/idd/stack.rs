//! Behaviour stacking: the composition's, then the role's, then the agent's own.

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

/// A level, and the role or the agent's id that it applies to.
pub(super) type Target = (Level, SmolStr);

/// A behaviour that is in effect for an agent.
#[derive(Debug)]
pub(crate) struct Stacked<'a> {
    pub(crate) behavior: &'a Behavior,
    pub(crate) level: Level,
    /// What it took the place of, the widest first.
    pub(crate) overrode: Vec<(&'a Behavior, Level)>,
}

/// The behaviours that were written for each target.
pub(super) struct Layers<'a> {
    pub(super) lists: FxHashMap<Target, Vec<&'a Behavior>>,
}

impl<'a> Layers<'a> {
    pub(super) fn of(composition: &'a Composition) -> Self {
        let mut lists: FxHashMap<Target, Vec<_>> = FxHashMap::default();
        lists.insert(everyone(), composition.behaviors.iter().collect());
        let levels = [
            (Level::Role, &composition.role_behaviors),
            (Level::Agent, &composition.agent_behaviors),
        ];
        for (level, targets) in levels {
            for (name, behaviors) in targets {
                lists.entry((level, name.key())).or_default().extend(behaviors);
            }
        }
        Self { lists }
    }

    /// An agent's effective set, the widest level first.
    pub(super) fn stacked(&self, agent: &Agent) -> Vec<Stacked<'a>> {
        let (mut stack, mut places) = (Vec::<Option<Stacked>>::new(), FxHashMap::default());
        for target in targets(agent) {
            for &behavior in self.lists.get(&target).into_iter().flatten() {
                let mut overrode = Vec::new();
                if let Some(held) = places.get(&behavior.topic).map(|&at: &usize| &mut stack[at]) {
                    let is_overridden =
                        |held: &mut Stacked| held.behavior.stance != behavior.stance;
                    let Some(lost) = held.take_if(is_overridden) else { continue };
                    overrode = lost.overrode;
                    overrode.push((lost.behavior, lost.level));
                }
                places.insert(&behavior.topic, stack.len());
                stack.push(Some(Stacked { behavior, level: target.0, overrode }));
            }
        }
        stack.into_iter().flatten().collect()
    }
}

pub(super) fn everyone() -> Target {
    (Level::Composition, SmolStr::default())
}

/// The targets that apply to an agent, the widest first.
pub(super) fn targets(agent: &Agent) -> Vec<Target> {
    let role = agent.role.as_ref().map(|role| (Level::Role, role.key()));
    [Some(everyone()), role, Some((Level::Agent, agent.id.key()))].into_iter().flatten().collect()
}

/// The entry of each topic that holds at the end of one list.
pub(super) fn winners<'a>(
    list: impl IntoIterator<Item = &'a Behavior>,
) -> FxHashMap<&'a str, &'a Behavior> {
    let mut held = FxHashMap::default();
    for behavior in list {
        let winner = held.entry(behavior.topic.as_str()).or_insert(behavior);
        if winner.stance != behavior.stance {
            *winner = behavior;
        }
    }
    held
}
