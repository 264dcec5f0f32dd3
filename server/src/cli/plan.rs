//! `flowline plan`: merged IDD compositions, as waves with their flows and behaviours.

use std::fmt::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, bail};
use serde_json::json;

use super::Invocation;
use super::output::PictureFormat as Format;
use super::output::{self, BOLD, DIM};
use super::report::Report;
use crate::idd::Catalogue;
use crate::idd::plan::{PlannedAgent, PlannedComposition, PlannedFlow};
use crate::model::slashed;
use crate::text::escape::{mermaid, one_line};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// Compositions, in load order: a later one overrides an earlier one
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
}

pub(super) fn run(invocation: Invocation, arguments: &Arguments) -> Result<ExitCode> {
    let mut paths = Vec::new();
    for file in &arguments.files {
        let path = invocation.existing(file)?;
        paths.extend((!paths.contains(&path)).then_some(path));
    }
    let Invocation { folder, settings } = invocation;
    let nothing = Catalogue::default();
    let world = crate::load::open(settings, &paths);
    let catalogue = world.compositions().unwrap_or(&nothing);
    if let Some(stranger) = paths.iter().find(|path| catalogue.document(path).is_none()) {
        let name = slashed(stranger, &folder);
        bail!("{name} is not a file with an IDD composition, or flowline.toml excludes it");
    }
    let plan = catalogue.plan(&paths);
    let report = Report::of(&world, plan.findings, &folder);
    match arguments.format {
        Format::Json => {
            output::print_json(
                &json!({"compositions": plan.compositions, "findings": report.findings_json()?}),
            )?;
        }
        Format::Text => output::print(
            &plan.compositions.iter().map(text).collect::<Result<Vec<_>>>()?.join("\n"),
        )?,
        Format::Mermaid => output::print(&diagram(&plan.compositions)?)?,
    }
    if !matches!(arguments.format, Format::Json) {
        report.remark();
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
    for (title, agents) in groups(composition) {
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
    let role = agent.role.iter().map(|role| format!(" ({role})")).collect::<String>();
    writeln!(out, "    {}", one_line(&format!("{}{role}", agent.id)))?;
    for PlannedFlow { from, output, to, input } in
        composition.flows.iter().filter(|f| f.to == agent.id)
    {
        let flow = match output.as_ref().zip(input.as_ref()) {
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

/// Each wave's title and its agents with their numbers, and then the agents that are in none.
fn groups(composition: &PlannedComposition) -> Vec<(String, Vec<(usize, &PlannedAgent)>)> {
    let numbered = || composition.agents.iter().enumerate();
    let by_id: rustc_hash::FxHashMap<_, _> =
        numbered().map(|(at, agent)| (&agent.id, (at, agent))).collect();
    let waves = composition.waves.iter().enumerate().map(|(index, wave)| {
        let note = if composition.ordered { "" } else { " (unordered)" };
        (format!("Wave {}{note}", index + 1), wave.iter().map(|id| by_id[id]).collect())
    });
    let placed: rustc_hash::FxHashSet<_> = composition.waves.iter().flatten().collect();
    let rest: Vec<_> = numbered().filter(|(_, agent)| !placed.contains(&agent.id)).collect();
    waves.chain((!rest.is_empty()).then(|| ("In no wave".to_owned(), rest))).collect()
}

/// Nodes are named by number, so that no text from a file becomes Mermaid's syntax.
fn diagram(compositions: &[PlannedComposition]) -> Result<String> {
    let mut out = "flowchart LR\n".to_owned();
    for (c, composition) in compositions.iter().enumerate() {
        writeln!(out, "  subgraph c{c}[\"{}\"]", mermaid(&composition.name))?;
        // In Markdown an agent may be in several waves.
        let mut waves_of = rustc_hash::FxHashMap::<&str, Vec<(usize, usize)>>::default();
        for (w, (title, agents)) in groups(composition).into_iter().enumerate() {
            writeln!(out, "    subgraph c{c}w{w}[\"{}\"]", mermaid(&title))?;
            for (a, agent) in agents {
                writeln!(out, "      c{c}w{w}a{a}[\"{}\"]", mermaid(&agent.id))?;
                waves_of.entry(&agent.id).or_default().push((w, a));
            }
            writeln!(out, "    end")?;
        }
        for w in 1..composition.waves.len() {
            writeln!(out, "    c{c}w{} -.-> c{c}w{w}", w - 1)?;
        }
        for flow in &composition.flows {
            let (from, targets) = (waves_of[flow.from.as_str()][0], &waves_of[flow.to.as_str()]);
            let to = targets.iter().find(|(w, _)| *w > from.0).unwrap_or(&targets[0]);
            let label = match flow.output.as_ref().zip(flow.input.as_ref()) {
                Some((output, input)) if output == input => format!("|\"{}\"|", mermaid(output)),
                Some((output, input)) => format!("|\"{} → {}\"|", mermaid(output), mermaid(input)),
                None => String::new(),
            };
            writeln!(out, "    c{c}w{}a{} -->{label} c{c}w{}a{}", from.0, from.1, to.0, to.1)?;
        }
        writeln!(out, "  end")?;
    }
    Ok(out)
}
