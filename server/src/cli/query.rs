//! `flowline query`: the items of the composed graph that a filter selects.

use std::process::ExitCode;

use anyhow::Result;

use super::invocation::Invocation;
use super::output::{self, Format};
use crate::app::views;
use crate::text::counted;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// A filter, such as "type == 'test' and not links.outgoing('verifies')"
    #[arg(default_value = "", hide_default_value = true)]
    filter: String,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub(super) fn run(invocation: &Invocation, arguments: &Arguments) -> Result<ExitCode> {
    let world = invocation.open_project()?;
    let matches = views::query(&world, &invocation.folder, &arguments.filter)?;
    match arguments.format {
        Format::Json => output::print_json(&matches.details())?,
        Format::Text => {
            let rows = matches.items().map(|item| [item.uid, item.kind, item.status, item.title]);
            output::print(&output::table(["UID", "TYPE", "STATUS", "TITLE"], rows))?;
            output::remark(&counted(matches.items().len(), "item"));
        }
    }
    matches.notes.iter().for_each(|note| output::remark(&format!("note: {note}")));
    output::errors(&matches.refusals);
    Ok(output::exit_code(!matches.refusals.is_empty()))
}
