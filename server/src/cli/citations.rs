//! `flowline citations`: where each item is built and tested, as a table for an auditor.

use std::process::ExitCode;

use anyhow::Result;
use indexmap::IndexSet;

use super::invocation::Invocation;
use super::output::{self, TreeLine};
use crate::app::citations::{self, Citations, CitedItem};
use crate::app::views::Purpose;
use crate::app::{Needs, Selection};
use crate::text::counted;
use crate::text::escape::{markdown, one_line};

const COLUMNS: [&str; 9] = [
    "Graph",
    "UID",
    "Clause",
    "Title",
    "Status",
    "Satisfied by",
    "Built in",
    "Tested in",
    "Other citations",
];

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// Exit with 1 if there is any code- finding, or a mistake in flowline.toml
    #[arg(long)]
    gate: bool,
    /// Confirm the citations of one item, or those on one line, against the present wording
    #[arg(long, value_name = "REF|FILE:LINE", conflicts_with_all = ["gate", "format"])]
    restamp: Option<String>,
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    Markdown,
    Csv,
}

pub(super) fn run(invocation: &Invocation, arguments: &Arguments) -> Result<ExitCode> {
    let folder = &invocation.folder;
    let mut world = invocation.open(Selection::Repository(folder), Needs::Sources)?;
    if let Some(wanted) = &arguments.restamp {
        let stamped = citations::restamp(&mut world, folder, wanted)?;
        output::print(&stamped.iter().map(|line| one_line(line) + "\n").collect::<String>())?;
        output::remark(&format!("Stamped {}.", counted(stamped.len(), "citation")));
        return Ok(ExitCode::SUCCESS);
    }
    let found = citations::citations(&world, folder)?;
    let Citations { items, report, refusals } = &found;
    match arguments.format {
        Format::Json => output::print_json(&found)?,
        Format::Text => output::print(&items.iter().map(describe).collect::<String>())?,
        Format::Markdown => output::print(&markdown_table(items))?,
        Format::Csv => output::print_csv(&COLUMNS, items.iter().map(|item| cells(item).into()))?,
    }
    if arguments.format != Format::Json {
        report.entries().for_each(|(file, entry)| output::remark(&file.short_line(entry)));
        output::notes(&report.notes);
    }
    output::errors(refusals);
    let fails_gate = arguments.gate && report.entries().next().is_some();
    Ok(output::exit_code(fails_gate || !refusals.is_empty()))
}

fn describe(item: &CitedItem) -> String {
    let CitedItem { graph, uid, status, title, .. } = item;
    let clause = item.clause.as_ref().map(|clause| format!("{clause} ")).unwrap_or_default();
    let mut lines = Vec::new();
    let mut add = |depth, text: String| lines.push(TreeLine { depth, text: one_line(&text) });
    item.code.iter().for_each(|place| add(1, place.to_string()));
    if !item.satisfied_by.is_empty() {
        add(1, format!("satisfied by {}", item.satisfied_by.join(", ")));
        item.their_code.iter().for_each(|place| add(2, place.to_string()));
    } else if item.code.is_empty() {
        add(1, "no code".to_owned());
    }
    one_line(&format!("{graph}/{uid} [{status}] {clause}{title}")) + "\n" + &output::tree(&lines)
}

/// One for each of [`COLUMNS`]. A stale citation stands among the others, since it covers nothing.
fn cells(item: &CitedItem) -> [String; 9] {
    let [mut built, mut tested, mut others] = <[IndexSet<String>; 3]>::default();
    for place in item.code.iter().chain(&item.their_code) {
        match place.coverage {
            Purpose::Builds => built.insert(place.place()),
            Purpose::Tests => tested.insert(place.place()),
            Purpose::Other => others.insert(place.to_string()),
        };
    }
    let [built, tested, others] = [built, tested, others].map(|all| Vec::from_iter(all).join(", "));
    [
        item.graph.clone(),
        item.uid.clone(),
        item.clause.clone().unwrap_or_default(),
        item.title.clone(),
        item.status.clone(),
        item.satisfied_by.join(", "),
        built,
        tested,
        others,
    ]
}

fn markdown_table(items: &[CitedItem]) -> String {
    let rows =
        items.iter().map(|item| cells(item).map(|cell| markdown(&one_line(&cell))).join(" | "));
    let head = [COLUMNS.join(" | "), COLUMNS.map(|_| "---").join(" | ")];
    head.into_iter().chain(rows).map(|row| format!("| {row} |\n")).collect()
}
