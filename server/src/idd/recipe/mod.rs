//! Recipes, which compositions compile to: steps that run in order and pass variables on.
//!
//! Only what a recipe refers to is judged: its agents, its variables and its steps.

mod read;
mod rules;

use std::ops::Range;

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::names::SpannedText;
use crate::syntax::Node;
use crate::text::Span;
pub(super) use read::read;
pub(super) use rules::check;

/// The variables that the runner sets, each with what it holds.
pub(crate) const RESERVED: [(&str, &str); 8] = [
    ("recipe", "the recipe's name, version and description"),
    ("session", "the session's id, start and project"),
    ("stage", "the name and index of the current stage"),
    ("step", "the id and index of the current step"),
    ("_approval_message", "what the person wrote who approved the last stage"),
    ("_loop_index", "the turn of a `while_condition` loop, from 0"),
    ("_loop_iteration", "the turn of a `while_condition` loop, from 1"),
    ("_skipped_steps", "the ids of the steps that were skipped"),
];

/// A point in a run. The count goes up when a step begins, has its result, and ends.
pub(crate) type Moment = usize;

#[derive(Debug, Default)]
pub(crate) struct Recipe {
    pub(crate) tree: Node,
    /// In the order in which they begin, so the steps of a loop follow the step that holds them.
    pub(crate) steps: Vec<Step>,
    /// In the order in which they are set. A name may be set several times.
    pub(crate) variables: Vec<Variable>,
    /// The indexes of the variables that have each name, ascending.
    by_name: FxHashMap<SmolStr, Vec<usize>>,
    pub(crate) uses: Vec<VariableUse>,
}

#[derive(Debug)]
pub(crate) struct Step {
    pub(crate) span: Span,
    pub(crate) id: Option<SpannedText>,
    pub(crate) stage: Option<SmolStr>,
    pub(crate) agent: Option<SpannedText>,
    /// `bash`, `recipe` or `loop`, for a step that has no agent.
    pub(crate) kind: Option<SmolStr>,
    pub(crate) depends_on: Vec<SpannedText>,
    pub(crate) begins: Moment,
    pub(crate) has_result: Moment,
    /// When another step may depend on it: from its end to that of the loop that it is in.
    pub(crate) is_done: Range<Moment>,
}

#[derive(Debug)]
pub(crate) struct Variable {
    /// Its span is empty if the name is implied, as a loop's `item` is.
    pub(crate) name: SpannedText,
    pub(crate) origin: Origin,
    is_set: Range<Moment>,
}

/// What sets a variable. Steps are given by their index.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Origin {
    /// The entry of `context` with this index.
    Context(usize),
    Output(usize),
    Loop(usize),
}

/// `{{name}}` or `{{name.field.field}}`.
#[derive(Debug)]
pub(crate) struct VariableUse {
    pub(crate) name: SpannedText,
    fields: Vec<SpannedText>,
    pub(crate) moment: Moment,
    /// The index of the step that it is in. An approval's prompt is in none.
    pub(crate) step: Option<usize>,
}

impl Recipe {
    /// The latest setting of a name that holds at a moment.
    pub(crate) fn variable(&self, name: &str, moment: Moment) -> Option<&Variable> {
        let indexes = self.by_name.get(name)?;
        let begun = indexes.partition_point(|&index| self.variables[index].is_set.start <= moment);
        let mut latest_first = indexes[..begun].iter().rev().map(|&index| &self.variables[index]);
        latest_first.find(|variable| variable.is_set.contains(&moment))
    }

    pub(crate) fn variables_at(&self, moment: Moment) -> impl Iterator<Item = &Variable> {
        self.variables.iter().filter(move |variable| variable.is_set.contains(&moment))
    }

    /// The ids that a step may depend on.
    pub(crate) fn ids_before(&self, step: &Step) -> impl Iterator<Item = &str> {
        let done = self.steps.iter().filter(|other| other.is_done.contains(&step.begins));
        done.filter_map(|other| Some(other.id.as_ref()?.text.as_str()))
    }

    /// The value that `context` gives a variable, unless the caller passes another.
    pub(crate) fn default_of(&self, variable: &Variable) -> Option<&Node> {
        let Origin::Context(index) = variable.origin else { return None };
        Some(&self.tree.get("context")?.entries().get(index)?.value)
    }

    /// A step's id, or its number if it has none.
    pub(crate) fn name_of(&self, step: usize) -> String {
        let id = self.steps[step].id.as_ref();
        id.map_or_else(|| format!("step {}", step + 1), |id| id.text.to_string())
    }
}
