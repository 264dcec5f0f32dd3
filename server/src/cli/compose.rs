//! `flowline compose`: one artifact of an agent flow, as beadloom composes it, or all to disk.

use std::io::IsTerminal;
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context as _, Result, bail};

use super::output::Format;
use super::{Invocation, output};
use crate::flow::{Artifact, Kind, Project};
use crate::ide::flow::Composition;
use crate::load;
use crate::model::slashed;
use crate::text::{did_you_mean, escape, listed, nearest};
use crate::world::World;

#[derive(clap::Args)]
pub(super) struct Arguments {
    #[arg(value_parser = Kind::ALL.map(Kind::name), required_unless_present = "write")]
    kind: Option<String>,
    /// A role, a command, CLAUDE or a document
    #[arg(required_unless_present = "write")]
    name: Option<String>,
    /// Rewrite stale and missing generated files; never one that was edited by hand
    #[arg(long, conflicts_with_all = ["kind", "name"])]
    write: bool,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub(super) fn run(invocation: &Invocation, arguments: &Arguments) -> Result<ExitCode> {
    let world = open(invocation);
    let project = the_flow(&world, &invocation.folder)?;
    match arguments.kind.as_ref().zip(arguments.name.as_ref()) {
        Some((kind, name)) => print(project, kind, name, arguments.format),
        None => write(project, arguments.format),
    }
}

fn write(project: &Project, format: Format) -> Result<ExitCode> {
    let outcome = load::write_artifacts(project);
    if format == Format::Json {
        output::print_json(&outcome)?;
    } else {
        let files: String = outcome.written.iter().map(|name| format!("wrote {name}\n")).collect();
        output::print(&escape::terminal(&files))?;
        outcome.errors.iter().for_each(|error| output::complain(&escape::terminal(error)));
        outcome.notes.iter().for_each(|note| output::remark(&format!("note: {note}")));
        output::print(&format!("{}\n", outcome.summary()))?;
    }
    Ok(output::exit_code(!outcome.errors.is_empty()))
}

/// Another kind of project below the folder must not hide a flow above it.
pub(super) fn open(Invocation { folder, settings }: &Invocation) -> World {
    let mut world = load::open(settings.clone(), std::slice::from_ref(folder));
    world.look_above(folder);
    world.settle();
    world
}

/// The flow in or above the folder, or else the only one below it.
pub(super) fn the_flow<'a>(world: &'a World, folder: &Path) -> Result<&'a Project> {
    let around = world.flows().find(|project| folder.starts_with(&project.root));
    match (around, &world.flows().collect::<Vec<_>>()[..]) {
        (Some(project), _) | (None, &[project]) => Ok(project),
        (None, []) => bail!(
            "there is no .beadloom/flow.yml or .beadloom/flow/ at, below or above this folder"
        ),
        (None, many) => {
            let roots = many.iter().map(|project| slashed(&project.root, folder));
            bail!("there are several flows here; choose one of {} with -C", listed(roots))
        }
    }
}

fn print(project: &Project, kind: &str, name: &str, format: Format) -> Result<ExitCode> {
    let artifact = project.templates.is_ok().then(|| find(project, kind, name)).transpose()?;
    let obstacles = project.obstacles(artifact);
    obstacles.iter().for_each(|obstacle| output::complain(&escape::terminal(obstacle)));
    let Some(artifact) = artifact.filter(|_| obstacles.is_empty()) else {
        return Ok(ExitCode::FAILURE);
    };
    let composition = Composition::new(project, artifact);
    if format == Format::Json {
        output::print_json(&composition)?;
        return Ok(ExitCode::SUCCESS);
    }
    match std::io::stdout().is_terminal() {
        true => output::print(&escape::terminal(&composition.text))?,
        false => output::print_exactly(composition.text.as_bytes())?,
    }
    composition.notes.iter().for_each(|note| output::remark(&format!("note: {note}")));
    Ok(ExitCode::SUCCESS)
}

fn find<'a>(project: &'a Project, kind: &str, name: &str) -> Result<&'a Artifact> {
    project.artifact(&format!("{kind}/{name}")).with_context(|| {
        let of_kind = project.artifacts.iter().filter(|artifact| artifact.kind.name() == kind);
        let names: Vec<_> = of_kind.map(|artifact| &artifact.name).collect();
        let hint = did_you_mean(nearest(name, &names));
        format!(
            "there is no `{name}` among the {kind} templates, which are {}{hint}",
            listed(names)
        )
    })
}
