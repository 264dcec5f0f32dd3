//! Hover and completion in a recipe, and in the list of agents that a bundle includes.

use indexmap::IndexMap;

use crate::idd::recipe::{Origin, RESERVED, Recipe, Step, Variable};
use crate::idd::{IddFile, Kind};
use crate::ide::slot::{Syntax, Word, YamlPlace};
use crate::model::{Completion, CompletionKind, Completions, Hover, slashed};
use crate::text::escape::{code, markdown};
use crate::text::{line_at, shortened};

pub(super) fn variable_hover(document: &IddFile, offset: usize) -> Option<Hover> {
    let recipe = document.recipe.as_ref()?;
    let used = recipe.uses.iter().find(|used| used.name.span.touches(offset))?;
    let name = &used.name.text;
    let about = match RESERVED.iter().find(|(reserved, _)| reserved == name) {
        Some((_, holds)) => format!("Set by the runner: {holds}."),
        None => {
            let variable = recipe.variable(name, used.moment)?;
            let default =
                recipe.default_of(variable).map(|value| value.outer_span().of(&document.text));
            let default = default.filter(|text| !text.is_empty());
            let default =
                default.map(|text| format!(" Its default is {}.", code(&shortened(text, 200))));
            format!("From {}.{}", markdown(&origin(recipe, variable)), default.unwrap_or_default())
        }
    };
    Some(Hover { span: used.name.span, markdown: format!("Variable {}\n\n{about}", code(name)) })
}

fn origin(recipe: &Recipe, variable: &Variable) -> String {
    match variable.origin {
        Origin::Context(_) => "the context".to_owned(),
        Origin::Output(step) => format!("the step {}", recipe.name_of(step)),
        Origin::Loop(step) => format!("the loop {}", recipe.name_of(step)),
    }
}

pub(super) fn complete(document: &IddFile, offset: usize) -> Option<Completions> {
    let text: &str = &document.text;
    let before = text.get(..offset)?;
    let place = YamlPlace::new(Syntax::Yaml, text, offset);
    let keys = place.keys();
    let step = document.recipe.as_ref().and_then(|recipe| {
        Some((recipe, recipe.steps.iter().rfind(|step| step.span.start() <= offset)?))
    });
    let before_name = before.trim_end_matches(|c: char| c.is_alphanumeric() || c == '_');
    if before_name.ends_with("{{") {
        let (recipe, step) = step?;
        let word = Word::new(text, offset, &before[before_name.len()..]);
        return Some(word.offer(variables(recipe, step, &keys)));
    }
    let line = line_at(text, offset).of(text);
    let agents = || agents(document, if line.contains(":agents/") { ":agents/" } else { ":" });
    let candidates = match (document.kind, &keys[..]) {
        (Kind::AgentList, ["agents", "include"]) => agents().collect(),
        (Kind::Recipe, [.., "steps" | "while_steps", "agent"]) => {
            agents().chain([Completion::new(CompletionKind::Reference, "self")]).collect()
        }
        (Kind::Recipe, [.., "steps" | "while_steps", "depends_on"]) => {
            let (recipe, step) = step?;
            recipe
                .ids_before(step)
                .map(|id| Completion::new(CompletionKind::Reference, id))
                .collect()
        }
        _ => return None,
    };
    Some(place.scalar()?.offer(candidates))
}

/// The runner knows an agent by its namespace. `separator` stands between that and its name.
fn agents(document: &IddFile, separator: &str) -> impl Iterator<Item = Completion> {
    document.known_agents.iter().map(move |known| {
        let reference = known.qualified.as_ref().unwrap_or(&known.name);
        Completion::new(CompletionKind::Reference, reference.replacen(':', separator, 1))
            .with_detail(slashed(&known.path, &document.project))
    })
}

fn variables(recipe: &Recipe, step: &Step, keys: &[&str]) -> Vec<Completion> {
    let is_after =
        keys.iter().any(|key| matches!(*key, "update_context" | "break_when" | "approval"));
    let own = recipe.variables_at(if is_after { step.has_result } else { step.begins });
    let own = own.map(|variable| (variable.name.text.as_str(), origin(recipe, variable)));
    let reserved = RESERVED.iter().map(|&(name, holds)| (name, holds.to_owned()));
    let distinct: IndexMap<_, _> = own.chain(reserved).collect();
    let usable = distinct
        .into_iter()
        .filter(|(name, _)| name.chars().all(|c| c.is_alphanumeric() || c == '_'));
    usable
        .map(|(name, from)| Completion::new(CompletionKind::Value, name).with_detail(from))
        .collect()
}
