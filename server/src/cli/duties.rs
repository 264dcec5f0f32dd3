//! `flowline duties`: who owes each duty and who is told it, with what was not inspected.

use std::process::ExitCode;

use anyhow::Result;

use super::invocation::Invocation;
use super::output::{self, Format};
use crate::app;
use crate::text::escape;

#[derive(clap::Args)]
pub(super) struct Arguments {
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub(super) fn run(invocation: &Invocation, arguments: &Arguments) -> Result<ExitCode> {
    let world = invocation.open_flows()?;
    let report = app::flow::duties(&world, &invocation.folder)?;
    match arguments.format {
        Format::Text => output::print(&escape::terminal(&report.to_string()))?,
        Format::Json => output::print_json(&report)?,
    }
    Ok(output::exit_code(!report.findings.is_empty() || !report.refusals.is_empty()))
}
