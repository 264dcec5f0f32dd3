//! Reads a recipe in the order in which it runs, and notes where each variable is set and used.

use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::FxHashSet;
use smol_str::SmolStr;

use super::{Moment, Origin, Recipe, Step, Variable, VariableUse};
use crate::idd::codes;
use crate::idd::forms::{as_written, texts_in};
use crate::idd::names::SpannedText;
use crate::model::Finding;
use crate::syntax::{Node, Style};
use crate::text::{Span, line_at};

/// The keys whose text the runner fills in before a step's work.
const TEMPLATES: [&str; 10] = [
    "condition",
    "foreach",
    "while_condition",
    "agent",
    "prompt",
    "command",
    "cwd",
    "env",
    "recipe",
    "context",
];

/// Also returns a finding for each part that is not a list or a mapping where it must be one.
pub(in crate::idd) fn read(tree: Node, text: &str) -> (Recipe, Vec<Finding>) {
    let mut reader = Reader { text, ..Reader::default() };
    let context = tree.get("context").map(|context| context.entries()).unwrap_or_default();
    for (index, entry) in context.iter().enumerate() {
        reader.set(as_written(&entry.key, text), Origin::Context(index));
    }
    if let Some(name) = tree.entry("name")
        && tree.entry("steps").or(tree.entry("stages")).is_none()
    {
        let message = "this recipe has neither `steps` nor `stages`, so it was not checked";
        reader.findings.push(Finding::new(codes::INVALID_FIELD, name.key.span, message));
    }
    reader.steps(&tree, "steps");
    for stage in reader.mappings(&tree, "stages") {
        reader.stage = reader.text_of(stage, "name").map(|name| name.text);
        reader.steps(stage, "steps");
        if let Some(prompt) = stage.at(&["approval", "prompt"]) {
            reader.find_uses(prompt, None);
        }
    }
    (Recipe { tree, ..reader.recipe }, reader.findings)
}

#[derive(Default)]
struct Reader<'a> {
    text: &'a str,
    recipe: Recipe,
    findings: Vec<Finding>,
    now: Moment,
    stage: Option<SmolStr>,
    /// The texts that were searched for variables. Aliases may repeat one very often.
    searched: FxHashSet<Span>,
}

impl Reader<'_> {
    fn text_of(&self, map: &Node, key: &str) -> Option<SpannedText> {
        texts_in(map.get(key).filter(|value| !value.is_collection())?, self.text).pop()
    }

    fn mappings<'n>(&mut self, parent: &'n Node, key: &str) -> Vec<&'n Node> {
        let Some(entry) = parent.entry(key).filter(|entry| !entry.value.is_null()) else {
            return Vec::new();
        };
        let items = entry.value.items().iter().filter(|item| !item.is_null());
        let (mappings, others): (Vec<_>, Vec<_>) = items.partition(|item| item.as_map().is_some());
        let whole = entry.value.as_list().is_none().then(|| entry.value_span());
        for span in others.iter().map(|item| item.span).chain(whole) {
            let message = format!("`{key}` must be a list of mappings, so this was not checked");
            self.findings.push(Finding::new(codes::INVALID_FIELD, span, message).about(key));
        }
        mappings
    }

    /// Returns the indexes of the steps in a list.
    fn steps(&mut self, parent: &Node, key: &str) -> Vec<usize> {
        self.mappings(parent, key).into_iter().map(|node| self.step(node)).collect()
    }

    fn step(&mut self, node: &Node) -> usize {
        self.now += 1;
        let index = self.recipe.steps.len();
        let has_body = node.get("steps").or(node.get("while_steps")).is_some();
        let kind = self.text_of(node, "type").map(|kind| kind.text);
        let depends_on = self.depends_on(node);
        self.recipe.steps.push(Step {
            span: node.span,
            // IDD's compiler gives a step a `name` where the runner wants an `id`.
            id: self.text_of(node, "id").or_else(|| self.text_of(node, "name")),
            stage: self.stage.clone(),
            agent: self.text_of(node, "agent"),
            kind: if has_body { Some("loop".into()) } else { kind.filter(|kind| kind != "agent") },
            depends_on,
            begins: self.now,
            has_result: self.now,
            is_done: 0..0,
        });
        let local = self.set_local_variables(node, index);
        for template in TEMPLATES.iter().filter_map(|key| node.get(key)) {
            self.find_uses(template, Some(index));
        }
        let body = [self.steps(node, "steps"), self.steps(node, "while_steps")].concat();
        self.result(node, index);

        self.now += 1;
        for variable in local {
            self.recipe.variables[variable].is_set.end = self.now;
        }
        for step in body {
            self.recipe.steps[step].is_done.end = self.now;
        }
        self.recipe.steps[index].is_done = self.now..Moment::MAX;
        index
    }

    fn depends_on(&mut self, step: &Node) -> Vec<SpannedText> {
        let Some(entry) = step.entry("depends_on") else { return Vec::new() };
        if !entry.value.is_null() && !entry.value.is_list_of_scalars() {
            // The runner takes each letter of a text for an id.
            let message = "`depends_on` must be a list of ids, even if there is only one";
            self.findings.push(Finding::new(codes::INVALID_FIELD, entry.value_span(), message));
        }
        texts_in(&entry.value, self.text)
    }

    /// Returns the indexes of the variables that end with the step.
    fn set_local_variables(&mut self, node: &Node, step: usize) -> Vec<usize> {
        let implied =
            |name: &str| SpannedText { text: name.into(), span: Span::at(node.span.start(), 0) };
        let item = node
            .get("foreach")
            .map(|_| self.text_of(node, "as").unwrap_or_else(|| implied("item")));
        // IDD's compiler passes results on as `{{steps.NAME.result}}`.
        let results = node.get("instruction").map(|_| implied("steps"));
        item.into_iter().chain(results).map(|name| self.set(name, Origin::Loop(step))).collect()
    }

    /// Reads what a step sets, and what a loop does at the end of each turn.
    fn result(&mut self, node: &Node, step: usize) {
        self.now += 1;
        self.recipe.steps[step].has_result = self.now;
        for key in ["output", "output_exit_code", "collect"] {
            if let Some(name) = self.text_of(node, key) {
                self.set(name, Origin::Output(step));
            }
        }
        for update in node.get("update_context").map(|map| map.entries()).unwrap_or_default() {
            self.find_uses(&update.value, Some(step));
            self.now += 1;
            self.set(as_written(&update.key, self.text), Origin::Output(step));
        }
        if let Some(condition) = node.get("break_when") {
            self.find_uses(condition, Some(step));
        }
    }

    fn set(&mut self, name: SpannedText, origin: Origin) -> usize {
        let index = self.recipe.variables.len();
        self.recipe.by_name.entry(name.text.clone()).or_default().push(index);
        self.recipe.variables.push(Variable { name, origin, is_set: self.now..Moment::MAX });
        index
    }

    /// Searches the file's own text, so that each name has its exact place.
    fn find_uses(&mut self, node: &Node, step: Option<usize>) {
        static USE: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"\{\{(\w+(?:\.\w+)*)\}\}").unwrap());
        let values = node.entries().iter().map(|entry| &entry.value);
        node.items().iter().chain(values).for_each(|inner| self.find_uses(inner, step));
        if node.as_str().is_none() || !self.searched.insert(node.span) {
            return;
        }
        let mut source = node.span.of(self.text);
        if node.style == Style::Block && source.starts_with(['|', '>']) {
            // The line of the `|` may end in a comment.
            source = &source[line_at(source, 0).end()..];
        }
        for found in USE.captures_iter(source) {
            let (_, [dotted]) = found.extract();
            let mut fields: Vec<_> =
                dotted.split('.').map(|part| SpannedText::within(self.text, part)).collect();
            let name = fields.remove(0);
            self.recipe.uses.push(VariableUse { name, fields, moment: self.now, step });
        }
    }
}
