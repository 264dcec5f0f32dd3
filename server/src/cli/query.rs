//! `flowline query` and `flowline search`: the items that a filter selects, or that fit some words.

use std::process::ExitCode;

use anyhow::Result;
use serde_json::{Map, Value};

use super::invocation::Invocation;
use super::output;
use crate::app::views::{self, Matches};
use crate::text::counted;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// A filter, such as "type == 'test' and not links.outgoing('verifies')"; or, where the
    /// project's filter language is GQL, "item.type = 'test' AND NOT item.signed"
    #[arg(default_value = "", hide_default_value = true)]
    filter: String,
    #[command(flatten)]
    layout: Layout,
}

#[derive(clap::Args)]
pub(super) struct SearchArguments {
    /// Words of an item's title or text, a UID or a clause number; start with NS: for one source
    #[arg(required = true)]
    words: Vec<String>,
    /// List at most this many
    #[arg(long, default_value_t = 20, value_name = "N")]
    limit: usize,
    #[command(flatten)]
    layout: Layout,
}

#[derive(clap::Args)]
struct Layout {
    /// Fields and attributes to show, such as uid,clause,level,title
    #[arg(long, value_delimiter = ',', value_name = "NAME,...")]
    columns: Vec<String>,
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    Csv,
}

const CSV_COLUMNS: [&str; 5] = ["uid", "clause", "type", "status", "title"];

pub(super) fn search(invocation: &Invocation, arguments: &SearchArguments) -> Result<ExitCode> {
    let (world, words) = (invocation.open_project()?, arguments.words.join(" "));
    print(&views::search(&world, &invocation.folder, &words, arguments.limit)?, &arguments.layout)
}

pub(super) fn run(invocation: &Invocation, arguments: &Arguments) -> Result<ExitCode> {
    let world = invocation.open_project()?;
    print(&views::query(&world, &invocation.folder, &arguments.filter)?, &arguments.layout)
}

fn print(matches: &Matches<'_>, Layout { columns, format }: &Layout) -> Result<ExitCode> {
    let mut columns: Vec<_> = columns.iter().map(|name| name.trim().to_owned()).collect();
    let as_text = |row: Vec<Value>| row.iter().map(cell).collect();
    match format {
        Format::Json if columns.is_empty() => output::print_json(&matches.details())?,
        Format::Json => {
            let object = |row: Vec<Value>| columns.iter().cloned().zip(row).collect::<Map<_, _>>();
            output::print_json(&Vec::from_iter(matches.rows(&columns)?.into_iter().map(object)))?;
        }
        Format::Csv => {
            if columns.is_empty() {
                columns = CSV_COLUMNS.map(str::to_owned).into();
            }
            output::print_csv(&columns, matches.rows(&columns)?.into_iter().map(as_text))?;
        }
        Format::Text => {
            let table = if columns.is_empty() {
                let rows = matches.items().map(|item| {
                    let caption = item.caption();
                    vec![item.uid, item.kind, item.status, caption]
                });
                output::table(&["UID", "TYPE", "STATUS", "TITLE"], rows)
            } else {
                let header: Vec<_> = columns.iter().map(|name| name.to_uppercase()).collect();
                output::table(&header, matches.rows(&columns)?.into_iter().map(as_text))
            };
            output::print(&table)?;
            output::remark(&counted(matches.items().len(), "item"));
        }
    }
    output::notes(&matches.notes);
    output::errors(&matches.refusals);
    Ok(output::exit_code(!matches.refusals.is_empty()))
}

fn cell(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(values) => values.iter().map(cell).collect::<Vec<_>>().join(", "),
        other => other.to_string(),
    }
}
