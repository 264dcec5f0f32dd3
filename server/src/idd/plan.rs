//! Plans a run of some compositions or recipes: their waves of agents, flows and effective behaviours.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::FxHashSet;
use serde::Serialize;

use super::catalogue::Catalogue;
use super::composition::{Flow, FlowEnd, Primitive};
use super::file_name::stem;
use super::merge::{MergeInput, Merged, trigger_key};
use super::names::SpannedText;
use super::order::Order;
use super::recipe::{Origin, Recipe};
use super::resolved::ResolvedComposition;
use super::stack::Level;
use crate::model::Finding;

/// A finding, and the root of its file's project.
type ProjectFinding = (Arc<Path>, Finding);

pub(crate) struct Plan {
    pub(crate) compositions: Vec<PlannedComposition>,
    /// Each file's own findings and those of this merge.
    pub(crate) findings: Vec<(PathBuf, Vec<ProjectFinding>)>,
}

#[derive(Debug, Serialize)]
pub(crate) struct PlannedComposition {
    /// In a recipe, the entries of `waves` and `agents` are its steps.
    #[serde(rename = "recipe")]
    pub(crate) is_recipe: bool,
    pub(crate) name: String,
    pub(crate) goal: Option<String>,
    pub(crate) values: Vec<String>,
    pub(crate) triggers: Vec<PlannedTrigger>,
    /// False if the file gives no order that can be read, so that all agents are in one wave.
    pub(crate) ordered: bool,
    pub(crate) waves: Vec<Vec<String>>,
    pub(crate) flows: Vec<PlannedFlow>,
    #[serde(serialize_with = "by_id")]
    pub(crate) agents: Vec<PlannedAgent>,
}

#[derive(Debug, Serialize)]
pub(crate) struct PlannedTrigger {
    pub(crate) activation: String,
    pub(crate) conditions: Vec<String>,
    pub(crate) confirmation: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub(crate) struct PlannedFlow {
    pub(crate) from: String,
    pub(crate) output: Option<String>,
    pub(crate) to: String,
    pub(crate) input: Option<String>,
}

#[derive(Debug, Serialize)]
pub(crate) struct PlannedAgent {
    #[serde(skip)]
    pub(crate) id: String,
    #[serde(rename = "ref")]
    pub(crate) reference: Option<String>,
    pub(crate) role: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) stage: Option<String>,
    pub(crate) behaviors: Vec<PlannedBehavior>,
}

#[derive(Debug, Serialize)]
pub(crate) struct PlannedBehavior {
    pub(crate) behavior: String,
    pub(crate) level: Level,
}

fn by_id<S: serde::Serializer>(agents: &[PlannedAgent], to: S) -> Result<S::Ok, S::Error> {
    to.collect_map(agents.iter().map(|agent| (&agent.id, agent)))
}

impl Catalogue {
    /// Merges the files in the order given, whatever their bundles.
    pub(crate) fn plan(&self, paths: &[PathBuf]) -> Plan {
        let documents =
            || paths.iter().filter_map(|path| Some((path.as_path(), self.document(path)?)));
        let loaded = documents()
            .enumerate()
            .flat_map(|(at, (path, document))| document.merge_inputs(at, path));
        let merged = Merged::of(&loaded.collect::<Vec<_>>());
        let mut findings = Vec::new();
        for (path, document) in documents() {
            let in_file = merged.findings.iter().filter(|(file, _)| *file == path);
            let of_merge = in_file.map(|(_, finding)| finding);
            let reported = self.reported(document.own_findings.iter().chain(of_merge));
            let project: Arc<Path> = document.project.as_path().into();
            let with_project = reported.into_iter().map(|finding| (project.clone(), finding));
            findings.push((path.to_owned(), with_project.collect()));
        }
        let parsed = documents().filter(|(_, document)| !document.is_refused);
        let recipes = parsed
            .filter_map(|(path, document)| Some(planned_recipe(path, document.recipe.as_ref()?)));
        let compositions = merged.kept.iter().map(|&kept| planned(kept, &merged));
        Plan { compositions: compositions.chain(recipes).collect(), findings }
    }
}

fn text(value: &SpannedText) -> String {
    value.text.to_string()
}

fn planned<'a>(loaded: MergeInput<'a>, merged: &Merged<'a>) -> PlannedComposition {
    let ResolvedComposition { composition, roster, referenced, .. } = loaded.resolved;
    let intent = merged.intent_of(composition);
    let waves = Order::of(composition, roster).waves().into_iter();
    let referred_goal = || {
        let file = referenced.iter().find(|file| file.primitive == Primitive::Intent)?;
        Some(file.summary.clone().unwrap_or_else(|| text(&file.written)))
    };
    let mut seen = FxHashSet::default();
    let flows = composition.flows.iter().filter_map(|flow| planned_flow(flow, loaded.resolved));
    PlannedComposition {
        is_recipe: false,
        name: composition.name.as_ref().map_or_else(|| stem(loaded.path), text),
        goal: intent.and_then(|intent| intent.goal.as_ref()).map(text).or_else(referred_goal),
        values: intent.iter().flat_map(|intent| &intent.values).map(text).collect(),
        triggers: planned_triggers(loaded, merged),
        ordered: roster.len() < 2 || !composition.sequence.is_empty(),
        waves: waves
            .map(|wave| wave.iter().map(|&index| roster.id(index).into()).collect())
            .collect(),
        flows: flows.filter(|flow| seen.insert(flow.clone())).collect(),
        agents: planned_agents(loaded, merged),
    }
}

fn planned_triggers<'a>(loaded: MergeInput<'a>, merged: &Merged<'a>) -> Vec<PlannedTrigger> {
    let mut seen = FxHashSet::default();
    let latest_first = loaded.resolved.composition.triggers.iter().rev();
    let distinct = latest_first.filter(|trigger| seen.insert(trigger_key(trigger)));
    let mut triggers: Vec<_> = distinct
        .filter_map(|trigger| {
            Some(PlannedTrigger {
                activation: text(trigger.activation.as_ref()?),
                conditions: trigger.conditions.iter().map(text).collect(),
                confirmation: merged.confirmation_of(loaded, trigger).map(text),
            })
        })
        .collect();
    triggers.reverse();
    triggers
}

fn planned_flow(flow: &Flow, resolved: &ResolvedComposition) -> Option<PlannedFlow> {
    let id_and_port = |end: &Option<FlowEnd>| {
        let end = end.as_ref()?;
        let index = resolved.roster.find(&end.agent)?;
        Some((resolved.roster.id(index).to_owned(), end.port.as_ref().map(text)))
    };
    let (from, output) = id_and_port(&flow.from)?;
    let (to, input) = id_and_port(&flow.to)?;
    Some(PlannedFlow { from, output, to, input })
}

fn planned_agents<'a>(loaded: MergeInput<'a>, merged: &Merged<'a>) -> Vec<PlannedAgent> {
    let lists = merged.behaviors_of(loaded);
    let agents = loaded.resolved.agents().enumerate().map(|(index, agent)| {
        let effective = lists.effective_behaviors(agent).into_iter();
        PlannedAgent {
            id: loaded.resolved.roster.id(index).to_owned(),
            reference: agent.reference.as_ref().map(text),
            role: agent.role.as_ref().map(text),
            stage: None,
            behaviors: effective
                .map(|s| PlannedBehavior { behavior: text(&s.behavior.written), level: s.level })
                .collect(),
        }
    });
    agents.collect()
}

/// The runner takes one step at a time, whatever `depends_on` says, so each is a wave of its own.
fn planned_recipe(path: &Path, recipe: &Recipe) -> PlannedComposition {
    let mut taken = FxHashSet::default();
    let distinct_id = |index| match recipe.name_of(index) {
        name if taken.insert(name.clone()) => name,
        name => format!("{name} (step {})", index + 1),
    };
    let ids: Vec<_> = (0..recipe.steps.len()).map(distinct_id).collect();
    let flows = recipe.uses.iter().filter_map(|used| {
        let Origin::Output(from) = recipe.variable(&used.name.text, used.moment)?.origin else {
            return None;
        };
        let (to, name) = (used.step.filter(|&to| to != from)?, Some(text(&used.name)));
        Some(PlannedFlow {
            from: ids[from].clone(),
            output: name.clone(),
            to: ids[to].clone(),
            input: name,
        })
    });
    let agents = recipe.steps.iter().zip(&ids).map(|(step, id)| PlannedAgent {
        id: id.clone(),
        reference: step.agent.as_ref().map(text),
        role: step.kind.as_deref().map(str::to_owned),
        stage: step.stage.as_deref().map(str::to_owned),
        behaviors: Vec::new(),
    });
    let field = |key| Some(recipe.tree.get(key)?.as_str()?.trim().to_owned());
    PlannedComposition {
        is_recipe: true,
        name: field("name").unwrap_or_else(|| stem(path)),
        goal: field("description"),
        values: Vec::new(),
        triggers: Vec::new(),
        ordered: true,
        waves: ids.iter().map(|id| vec![id.clone()]).collect(),
        flows: flows.collect::<IndexSet<_>>().into_iter().collect(),
        agents: agents.collect(),
    }
}
