//! `flowline duties`: who owes each duty and who is told it, with what was not inspected.

use std::process::ExitCode;

use anyhow::Result;

use super::compose::{open, the_flow};
use super::output::Format;
use super::{Invocation, output};
use crate::text::escape;

#[derive(clap::Args)]
pub(super) struct Arguments {
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub(super) fn run(invocation: &Invocation, arguments: &Arguments) -> Result<ExitCode> {
    let world = open(invocation);
    let report = match the_flow(&world, &invocation.folder)?.duty_report() {
        Ok(report) => report,
        Err(why) => {
            output::complain(&escape::terminal(&why));
            return Ok(ExitCode::FAILURE);
        }
    };
    match arguments.format {
        Format::Text => output::print(&escape::terminal(&report.to_string()))?,
        Format::Json => output::print_json(&report)?,
    }
    Ok(output::exit_code(!report.findings.is_empty() || !report.refusals.is_empty()))
}
