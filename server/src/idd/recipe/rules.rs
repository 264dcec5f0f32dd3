//! Checks that each step and variable that a recipe names is there by the time it is needed.

use std::path::Path;

use rustc_hash::FxHashMap;

use super::{Origin, RESERVED, Recipe, Step, Variable, VariableUse};
use crate::idd::codes;
use crate::idd::names::{SpannedText, needs_no_quotes, once_per_subject};
use crate::model::{Finding, Location, Severity};

/// How many findings get a suggestion, which takes a search of all names.
const MAX_SUGGESTIONS: usize = 100;

pub(in crate::idd) fn check(path: &Path, text: &str, recipe: &Recipe) -> Vec<Finding> {
    let mut checker = Checker { path, text, recipe, findings: Vec::new() };
    checker.check_dependencies();
    recipe.uses.iter().for_each(|used| checker.check_use(used));
    checker.findings.sort_by_key(|finding| finding.span);
    once_per_subject(path, checker.findings)
}

struct Checker<'a> {
    path: &'a Path,
    text: &'a str,
    recipe: &'a Recipe,
    findings: Vec<Finding>,
}

impl Checker<'_> {
    fn check_dependencies(&mut self) {
        let recipe = self.recipe;
        let mut by_id = FxHashMap::<&str, Vec<&Step>>::default();
        for step in &recipe.steps {
            step.id.iter().for_each(|id| by_id.entry(&id.text).or_default().push(step));
        }
        for step in &recipe.steps {
            for id in &step.depends_on {
                let Some(namesakes) = by_id.get(id.text.as_str()) else {
                    let message = format!("this recipe has no step `{id}`");
                    self.report(
                        id.finding(codes::UNKNOWN_STEP, message),
                        id,
                        recipe.ids_before(step),
                    );
                    continue;
                };
                if !namesakes.iter().any(|other| other.is_done.contains(&step.begins)) {
                    self.report_unfinished(id, namesakes[0], step);
                }
            }
        }
    }

    fn report_unfinished(&mut self, id: &SpannedText, awaited: &Step, step: &Step) {
        let why = if awaited.begins == step.begins {
            "is this step itself"
        } else if awaited.is_done.start > step.begins {
            "has not run when this step begins"
        } else {
            "is inside a loop"
        };
        let message = format!("`{id}` {why}; a step can depend only on an earlier one");
        let place =
            Location::new(self.path, awaited.id.as_ref().map_or(awaited.span, |id| id.span));
        self.findings
            .push(id.finding(codes::UNKNOWN_STEP, message).with_related(place, "that step"));
    }

    fn check_use(&mut self, used: &VariableUse) {
        let (recipe, name) = (self.recipe, &used.name);
        let reserved = RESERVED.map(|(name, _)| name);
        if reserved.contains(&name.text.as_str()) {
            return;
        }
        if let Some(variable) = recipe.variable(&name.text, used.moment) {
            return self.check_fields(used, variable);
        }
        if used.step.is_none() && name.text == "else" {
            // The runner's validator passes this, and one of its own examples has it.
            let message = "the runner has no `{{#if}}`, and will take `else` for a variable";
            let finding = name.finding(codes::UNKNOWN_VARIABLE, message);
            return self.findings.push(finding.with_severity(Severity::Information));
        }
        let Some(indexes) = recipe.by_name.get(&name.text) else {
            let message = format!("`{name}` is neither in `context` nor an earlier step's output");
            let known =
                recipe.variables_at(used.moment).map(|variable| variable.name.text.as_str());
            return self.report(
                name.finding(codes::UNKNOWN_VARIABLE, message),
                name,
                known.chain(reserved),
            );
        };
        let variable = &recipe.variables[indexes[0]];
        let message = match variable.origin {
            Origin::Loop(step) => format!("`{name}` is set only inside `{}`", recipe.name_of(step)),
            _ => format!("`{name}` is not set yet when this is read"),
        };
        let place = Location::new(self.path, variable.name.span);
        self.findings.push(
            name.finding(codes::UNKNOWN_VARIABLE, message).with_related(place, "it is set here"),
        );
    }

    /// Follows `{{a.b.c}}` for as long as `context` spells out the keys.
    fn check_fields(&mut self, used: &VariableUse, variable: &Variable) {
        let Some(mut value) = self.recipe.default_of(variable) else { return };
        let mut parent = &used.name;
        for field in &used.fields {
            if value.entries().is_empty() {
                return;
            }
            let Some(inner) = value.get(&field.text) else {
                let message = format!("`{parent}` has no key `{field}` in `context`");
                let finding = field.finding(codes::UNKNOWN_VARIABLE, message);
                return self.report(
                    finding.about(format!("{parent}.{field}")),
                    field,
                    value.keys(),
                );
            };
            (value, parent) = (inner, field);
        }
    }

    fn report<'k>(
        &mut self,
        finding: Finding,
        typed: &SpannedText,
        known: impl Iterator<Item = &'k str>,
    ) {
        let may_suggest = self.findings.len() < MAX_SUGGESTIONS && typed.is_verbatim(self.text);
        self.findings.push(match may_suggest {
            true => {
                finding.guessing(self.path, &typed.text, known.filter(|name| needs_no_quotes(name)))
            }
            false => finding,
        });
    }
}
