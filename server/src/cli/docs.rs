//! `flowline docs`: refreshes the `tl:` regions of published documents.

use std::process::ExitCode;

use anyhow::Result;

use super::invocation::Invocation;
use super::output::{self, Format};
use crate::app::docs::{self, DocsReport, DocumentState, Mode};
use crate::app::{Needs, Selection};
use crate::text::counted;
use crate::text::escape::one_line;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// Only compare, and fail if a document is stale
    #[arg(long)]
    check: bool,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub(super) fn run(invocation: &Invocation, arguments: &Arguments) -> Result<ExitCode> {
    let folder = &invocation.folder;
    let world = invocation.open(Selection::Paths(std::slice::from_ref(folder)), Needs::Sources)?;
    let mode = if arguments.check { Mode::CompareOnly } else { Mode::Write };
    let report = docs::refresh(&world, folder, mode)?;
    output::errors(&report.refusals);
    output::notes(&report.notes);
    match arguments.format {
        Format::Json => output::print_json(&report)?,
        Format::Text => output::print(&describe(&report))?,
    }
    Ok(output::exit_code(report.has_failed()))
}

fn describe(report: &DocsReport) -> String {
    if report.documents.is_empty() {
        return "No document is published: `paths` under `[docs]` matches no file.\n".to_owned();
    }
    let mut out = String::new();
    for document in &report.documents {
        out.extend(document.problems.iter().map(|problem| one_line(problem) + "\n"));
        let state = match document.state {
            DocumentState::Fresh => continue,
            DocumentState::Stale => "stale",
            DocumentState::Refreshed => "refreshed",
            DocumentState::Broken => "left as it is",
        };
        out += &format!("{state}: {}\n", one_line(&document.file));
    }
    let all = counted(report.documents.len(), "document");
    out + &format!("{} of {all} up to date.\n", report.count_up_to_date())
}
