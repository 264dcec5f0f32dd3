//! `flowline compose`: prints one artifact of an agent flow, or writes all its generated files.

use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use anyhow::Result;

use super::invocation::Invocation;
use super::output::{self, Format};
use crate::app::flow::{self, ArtifactKind, Composition, WritePreview, WriteReport};
use crate::text::{counted, escape};

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("files").args(["write", "diff"]).multiple(true))]
pub(super) struct Arguments {
    #[arg(value_parser = ArtifactKind::ALL.map(ArtifactKind::name), required_unless_present = "files")]
    kind: Option<String>,
    /// A role, a command, CLAUDE or a document
    #[arg(required_unless_present = "files")]
    name: Option<String>,
    /// Rewrite stale and missing generated files; never one that was edited by hand
    #[arg(long, conflicts_with_all = ["kind", "name"])]
    write: bool,
    /// Print what --write would change as a unified diff, and write nothing
    #[arg(long, conflicts_with_all = ["kind", "name"])]
    diff: bool,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub(super) fn run(invocation: &Invocation, arguments: &Arguments) -> Result<ExitCode> {
    let mut world = invocation.open_flows()?;
    if let (Some(kind), Some(name)) = (&arguments.kind, &arguments.name) {
        let composition = flow::compose(&world, &invocation.folder, kind, name)?;
        print_composition(&composition, arguments.format)?;
        return Ok(ExitCode::SUCCESS);
    }
    if arguments.diff {
        let preview = flow::preview_writes(&world, &invocation.folder)?;
        print_preview(&preview, arguments.format)?;
        return Ok(output::exit_code(!preview.files.is_empty() || !preview.errors.is_empty()));
    }
    if let Some(warning) = flow::write_warning(&world, &invocation.folder)? {
        output::remark(&format!("warning: {warning}"));
        if !may_go_on()? {
            output::remark("Nothing was written.");
            return Ok(ExitCode::FAILURE);
        }
    }
    let report = flow::write_artifacts(&mut world, &invocation.folder)?;
    print_written(&report, arguments.format)?;
    Ok(output::exit_code(!report.errors.is_empty()))
}

/// Asks a person at a terminal. A script has been warned, and goes on.
fn may_go_on() -> Result<bool> {
    if !io::stdin().is_terminal() || !io::stderr().is_terminal() {
        return Ok(true);
    }
    write!(io::stderr(), "Write anyway? [y/N] ")?;
    let mut answer = String::new();
    io::stdin().read_line(&mut answer)?;
    Ok(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"))
}

fn print_composition(composition: &Composition, format: Format) -> Result<()> {
    if format == Format::Json {
        return output::print_json(composition);
    }
    output::print_users_text(&composition.text)?;
    output::notes(&composition.notes);
    Ok(())
}

fn print_preview(preview: &WritePreview, format: Format) -> Result<()> {
    if format == Format::Json {
        return output::print_json(preview);
    }
    output::print_users_text(&preview.diff)?;
    if let Some(warning) = &preview.warning {
        output::remark(&format!("warning: {warning}"));
    }
    output::errors(&preview.errors);
    output::notes(&preview.notes);
    output::remark(&format!("Would write {}.", counted(preview.files.len(), "file")));
    Ok(())
}

fn print_written(report: &WriteReport, format: Format) -> Result<()> {
    if format == Format::Json {
        return output::print_json(report);
    }
    let files: String = report.written.iter().map(|name| format!("wrote {name}\n")).collect();
    output::print(&escape::terminal(&files))?;
    output::errors(&report.errors);
    output::notes(&report.notes);
    output::print(&format!("{}\n", report.summary()))
}
