//! `flowline query` and `flowline search`: the items that a filter selects, or that fit some words.

use std::process::ExitCode;

use anyhow::Result;

use super::invocation::Invocation;
use super::output::{self, Format};
use crate::app::views::{self, Matches};
use crate::text::counted;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// A filter, such as "type == 'test' and not links.outgoing('verifies')"; or, where the
    /// project's filter language is GQL, "item.type = 'test' AND NOT item.signed"
    #[arg(default_value = "", hide_default_value = true)]
    filter: String,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

#[derive(clap::Args)]
pub(super) struct SearchArguments {
    /// Words of an item's title or text, a UID or a clause number; start with NS: for one source
    #[arg(required = true)]
    words: Vec<String>,
    /// List at most this many
    #[arg(long, default_value_t = 20, value_name = "N")]
    limit: usize,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub(super) fn search(invocation: &Invocation, arguments: &SearchArguments) -> Result<ExitCode> {
    let (world, words) = (invocation.open_project()?, arguments.words.join(" "));
    print(&views::search(&world, &invocation.folder, &words, arguments.limit)?, arguments.format)
}

pub(super) fn run(invocation: &Invocation, arguments: &Arguments) -> Result<ExitCode> {
    let world = invocation.open_project()?;
    print(&views::query(&world, &invocation.folder, &arguments.filter)?, arguments.format)
}

fn print(matches: &Matches<'_>, format: Format) -> Result<ExitCode> {
    match format {
        Format::Json => output::print_json(&matches.details())?,
        Format::Text => {
            let rows = matches.items().map(|item| {
                let caption = item.caption();
                [item.uid, item.kind, item.status, caption]
            });
            output::print(&output::table(["UID", "TYPE", "STATUS", "TITLE"], rows))?;
            output::remark(&counted(matches.items().len(), "item"));
        }
    }
    output::notes(&matches.notes);
    output::errors(&matches.refusals);
    Ok(output::exit_code(!matches.refusals.is_empty()))
}
