//! `flowline plan`: merged IDD compositions, as waves with their flows and behaviours.

use std::fmt::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use indexmap::IndexSet;
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::json;

use super::invocation::Invocation;
use super::output::{self, BOLD, DIM, PictureFormat as Format};
use super::report;
use crate::app::plan::{MergedPlan, PlannedAgent, PlannedComposition, PlannedFlow};
use crate::app::{self, Needs, Selection};
use crate::text::escape::{mermaid, one_line};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// Compositions or recipes, in load order: a later one overrides an earlier one
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
}

pub(super) fn run(invocation: &Invocation, arguments: &Arguments) -> Result<ExitCode> {
    let paths = arguments.files.iter().map(|file| invocation.existing(file));
    let paths = Vec::from_iter(paths.collect::<Result<IndexSet<_>>>()?);
    let world = invocation.open(Selection::Paths(&paths), Needs::Files)?;
    let MergedPlan { compositions, report } = app::plan::plan(&world, &paths, &invocation.folder)?;
    match arguments.format {
        Format::Json => {
            let plan = json!({"compositions": compositions, "findings": report.findings()});
            output::print_json(&plan)?;
        }
        Format::Text => {
            let texts = compositions.iter().map(text).collect::<Result<Vec<_>>>()?;
            output::print(&texts.join("\n"))?;
            report::print_as_remarks(&report);
        }
        Format::Mermaid => {
            output::print(&diagram(&compositions)?)?;
            report::print_as_remarks(&report);
        }
    }
    Ok(output::exit_code(report.has_errors()))
}

fn text(composition: &PlannedComposition) -> Result<String> {
    let mut out = format!("{BOLD}{}{BOLD:#}\n", one_line(&composition.name));
    if let Some(goal) = &composition.goal {
        writeln!(out, "  goal     {}", one_line(goal))?;
    }
    for value in &composition.values {
        writeln!(out, "  value    {}", one_line(value))?;
    }
    for trigger in &composition.triggers {
        let conditions = trigger.conditions.iter().map(|condition| format!(", if {condition}"));
        let confirmation = trigger.confirmation.iter().map(|by| format!(" (confirmation: {by})"));
        let rest: String = conditions.chain(confirmation).collect();
        writeln!(out, "  trigger  {}", one_line(&format!("{}{rest}", trigger.activation)))?;
    }
    for Group { title, agents } in groups(composition) {
        writeln!(out, "\n  {BOLD}{title}{BOLD:#}")?;
        for (_, agent) in agents {
            write_agent(&mut out, agent, composition)?;
        }
    }
    Ok(out)
}

fn write_agent(
    out: &mut String,
    agent: &PlannedAgent,
    composition: &PlannedComposition,
) -> Result<()> {
    let step_agent = agent.reference.as_ref().filter(|_| composition.is_recipe);
    let role =
        step_agent.or(agent.role.as_ref()).map(|role| format!(" ({role})")).unwrap_or_default();
    writeln!(out, "    {}", one_line(&format!("{}{role}", agent.id)))?;
    let incoming = composition.flows.iter().filter(|flow| flow.to == agent.id);
    for PlannedFlow { from, output, to, input } in incoming {
        let flow = match output.as_ref().zip(input.as_ref()) {
            Some((variable, _)) if composition.is_recipe => format!("{variable}, from {from}"),
            Some((output, input)) => format!("{from}.output.{output} -> {to}.input.{input}"),
            None => format!("{from} -> {to}"),
        };
        writeln!(out, "      flow       {}", one_line(&flow))?;
    }
    for stacked in &agent.behaviors {
        let (behavior, level) = (one_line(&stacked.behavior), stacked.level.name());
        writeln!(out, "      behaviour  {behavior} {DIM}({level}){DIM:#}")?;
    }
    Ok(())
}

/// A wave, or the agents that are in no wave.
struct Group<'a> {
    title: String,
    /// Each with its position in the composition.
    agents: Vec<(usize, &'a PlannedAgent)>,
}

fn groups(composition: &PlannedComposition) -> Vec<Group<'_>> {
    let numbered = || composition.agents.iter().enumerate();
    let by_id: FxHashMap<_, _> = numbered().map(|entry| (&entry.1.id, entry)).collect();
    let note = if composition.ordered { "" } else { " (unordered)" };
    let mut groups = Vec::new();
    for (wave, number) in composition.waves.iter().zip(1..) {
        let agents: Vec<_> = wave.iter().map(|id| by_id[id]).collect();
        let stage = agents.first().and_then(|(_, agent)| agent.stage.as_deref());
        let stage = stage.map(|name| format!(", stage {}", one_line(name))).unwrap_or_default();
        groups.push(Group { title: format!("Wave {number}{stage}{note}"), agents });
    }
    let placed: FxHashSet<_> = composition.waves.iter().flatten().collect();
    let agents: Vec<_> = numbered().filter(|(_, agent)| !placed.contains(&agent.id)).collect();
    if !agents.is_empty() {
        groups.push(Group { title: "In no wave".to_owned(), agents });
    }
    groups
}

/// An agent's box in the diagram.
struct AgentNode {
    wave: usize,
    id: String,
}

/// Nodes are named by number, so that no text from a file becomes Mermaid's syntax.
fn diagram(compositions: &[PlannedComposition]) -> Result<String> {
    let mut out = "flowchart LR\n".to_owned();
    for (number, composition) in compositions.iter().enumerate() {
        write_subgraph(&mut out, &format!("c{number}"), composition)?;
    }
    Ok(out)
}

fn write_subgraph(out: &mut String, id: &str, composition: &PlannedComposition) -> Result<()> {
    writeln!(out, "  subgraph {id}[\"{}\"]", mermaid(&composition.name))?;
    // In Markdown an agent may be in several waves.
    let mut nodes = FxHashMap::<&str, Vec<AgentNode>>::default();
    for (wave, Group { title, agents }) in groups(composition).into_iter().enumerate() {
        writeln!(out, "    subgraph {id}w{wave}[\"{}\"]", mermaid(&title))?;
        for (position, agent) in agents {
            let node = AgentNode { wave, id: format!("{id}w{wave}a{position}") };
            writeln!(out, "      {}[\"{}\"]", node.id, mermaid(&agent.id))?;
            nodes.entry(&agent.id).or_default().push(node);
        }
        writeln!(out, "    end")?;
    }
    for wave in 1..composition.waves.len() {
        writeln!(out, "    {id}w{} -.-> {id}w{wave}", wave - 1)?;
    }
    for flow in &composition.flows {
        let from = &nodes[flow.from.as_str()][0];
        let targets = &nodes[flow.to.as_str()];
        let to = targets.iter().find(|node| node.wave > from.wave).unwrap_or(&targets[0]);
        let label = match flow.output.as_ref().zip(flow.input.as_ref()) {
            Some((output, input)) if output == input => format!("|\"{}\"|", mermaid(output)),
            Some((output, input)) => format!("|\"{} → {}\"|", mermaid(output), mermaid(input)),
            None => String::new(),
        };
        writeln!(out, "    {} -->{label} {}", from.id, to.id)?;
    }
    writeln!(out, "  end")?;
    Ok(())
}
