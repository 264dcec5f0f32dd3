//! What each key of a composition or a recipe is for: its hover, and its text in completion.

use crate::idd::{IddFile, Kind};
use crate::model::Hover;
use crate::syntax::Node;
use crate::text::escape::code;

pub(super) fn hover(document: &IddFile, offset: usize) -> Option<Hover> {
    let composition = || Some(&document.composition_at(offset)?.composition.tree);
    let tree = document.recipe.as_ref().map(|recipe| &recipe.tree).or_else(composition)?;
    let (parent, key) = key_at(tree, "", offset)?;
    let name = key.as_str()?;
    let about = describe(document.kind, parent, name)?;
    Some(Hover { span: key.span, markdown: format!("{}\n\n{about}", code(name)) })
}

/// The key at an offset, after the key that its mapping is under.
fn key_at<'a>(node: &'a Node, parent: &'a str, offset: usize) -> Option<(&'a str, &'a Node)> {
    let in_entries = node.entries().iter().find_map(|entry| match entry.key.span.touches(offset) {
        true => Some((parent, &entry.key)),
        false => key_at(&entry.value, entry.name(), offset),
    });
    in_entries.or_else(|| node.items().iter().find_map(|item| key_at(item, parent, offset)))
}

/// Markdown. `parent` is the key above, which is empty at the top.
pub(super) fn describe(kind: Kind, parent: &str, key: &str) -> Option<&'static str> {
    match (kind, parent) {
        (Kind::Composition, "composition" | "decomposition") => in_composition("", key),
        (Kind::Composition, "trigger") => in_composition("triggers", key),
        (Kind::Composition, _) => in_composition(parent, key),
        (Kind::Recipe, "while_steps") => in_recipe("steps", key),
        (Kind::Recipe, _) => in_recipe(parent, key),
        (Kind::AgentList, _) => None,
    }
}

fn in_composition(parent: &str, key: &str) -> Option<&'static str> {
    Some(match (parent, key) {
        ("", "name") => "Names the composition. A later one of the same name replaces it.",
        ("", "version") => "The composition's own version. No rule reads it.",
        ("", "intent") => "Why the work is done. There is exactly one, written out or referred to.",
        ("", "trigger" | "triggers") => "When the work starts. There is at least one.",
        ("", "agents") => {
            "Who does the work. Agents are referred to here, and defined in their files."
        }
        ("", "context") => "What the agents are given, and what they must find out.",
        ("", "context_flows") => "What agents pass on: `ID.output.PORT -> ID.input.PORT`.",
        ("", "behaviors") => "How the agents work. On one topic, the narrowest level wins.",
        ("", "sequence") => "Which agents run side by side, and which wait for others.",
        ("", "raw_input") => "The request that was decomposed, in its own words.",
        ("" | "intent" | "triggers" | "agents", "confidence") => {
            "How sure the reading is, from 0 to 1. Below 0.7, clarify before running."
        }
        ("intent", "name") => "Names the intent. A later one of the same name replaces it.",
        ("intent", "goal" | "objective") => "What is to be achieved, without saying by whom.",
        ("intent", "success_criteria") => "How to tell that the goal is met.",
        ("intent", "scope_in") => "What the agents may work on.",
        ("intent", "scope_out") => "What the agents must leave alone.",
        ("intent", "values") => "What wins in a trade-off, each as `A over B`.",
        ("triggers", "activation") => "The event or request that starts the work.",
        ("triggers", "condition" | "pre_conditions") => "What must hold for the work to start.",
        ("triggers", "confirmation") => "Who agrees before it starts: `auto`, `human` or `none`.",
        ("agents", "ref" | "name") => "The agent's file, as `@agents/x` or `bundle:x`, or `self`.",
        ("agents", "as") => "The agent's id here, in place of the last segment of `ref`.",
        ("agents", "role") => "The part that it plays. Without a `ref`, this finds the agent.",
        ("agents", "instruction") => "What this agent is told to do.",
        ("agents", "context") => "Material for this agent alone.",
        ("agents", "needs") => "The capabilities that the agent's file must declare.",
        ("agents", "scope") => "The entries of `scope_in` that this agent works on.",
        ("agents", "inputs") => "The ports that it reads. A flow must feed each.",
        ("agents", "outputs") => "The ports that flows may take from it.",
        ("context", "auto_detected") => "What was found without asking.",
        ("context", "provided") => "What the person supplied.",
        ("context", "to_discover") => "What the agents must find out.",
        ("context_flows", "from") => "The source, as `ID.output.PORT`. It must run first.",
        ("context_flows", "to") => "The target, as `ID.input.PORT`.",
        ("behaviors", "name") => "A behaviour of every agent.",
        ("behaviors", "composition") => "The behaviours of every agent.",
        ("behaviors", "role_specific") => "Behaviours by role. They override the composition's.",
        ("behaviors", "agent_specific") => "Behaviours by agent id. They override all others.",
        ("sequence", "parallel") => "Agents that run side by side.",
        ("sequence", "after") => "An order, as `\"[a, b] -> c\"`: `c` waits for `a` and `b`.",
        _ => return None,
    })
}

fn in_recipe(parent: &str, key: &str) -> Option<&'static str> {
    Some(match (parent, key) {
        ("", "context") => "The variables that the recipe starts with. A caller may set them.",
        ("", "stages") => "Groups of steps, each of which may end with a person's approval.",
        ("" | "stages", "steps") => "The steps, which run one after another.",
        ("steps", "steps" | "while_steps") => "The steps that run in each turn of this loop.",
        ("steps", "id") => "Names the step, for `depends_on`.",
        ("steps", "agent") => "The agent that gets the prompt, as `bundle:x`, or `self`.",
        ("steps", "prompt") => "What the agent is told. Each `{{name}}` is filled in.",
        ("steps", "depends_on") => "The earlier steps that this one needs. It changes no order.",
        ("steps", "output") => "The variable that gets the step's result.",
        ("steps", "condition") => "The step is skipped unless this holds.",
        ("steps", "foreach") => "A list. The step runs once for each of its entries.",
        ("steps", "as") => "The variable that holds the entry of `foreach`, in place of `item`.",
        ("steps", "collect") => "The variable that gets the results of all turns of the loop.",
        _ => return None,
    })
}
