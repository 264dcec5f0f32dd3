//! `flowline show`: one item whole, with its links both ways and its findings.

use std::process::ExitCode;

use anyhow::Result;

use super::invocation::Invocation;
use super::output::{self, BOLD, DIM, Format};
use crate::app::views::{self, ShownItem};
use crate::app::{Needs, Selection};
use crate::model::slashed;
use crate::text::escape::{one_line, terminal};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// A UID, ns:UID, or a clause number such as asvs:V2.1.7
    #[arg(value_name = "REF")]
    reference: String,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub(super) fn run(invocation: &Invocation, arguments: &Arguments) -> Result<ExitCode> {
    let world = invocation.open(Selection::ProjectAndCode(&invocation.folder), Needs::History)?;
    let shown = views::show(&world, &invocation.folder, &arguments.reference)?;
    match arguments.format {
        Format::Json => output::print_json(&shown)?,
        Format::Text => output::print(&describe(
            &shown,
            &slashed(&shown.details.item.path, &invocation.folder),
        ))?,
    }
    output::errors(&shown.refusals);
    Ok(output::exit_code(!shown.refusals.is_empty()))
}

fn describe(shown: &ShownItem, file: &str) -> String {
    let (details, item) = (&shown.details, &shown.details.item);
    let facts = one_line(&format!("{}, {}, in {file}", item.kind, item.status));
    let mut out = format!(
        "{BOLD}{}{BOLD:#} {}\n{DIM}{facts}{DIM:#}\n",
        one_line(&item.uid),
        one_line(&item.caption())
    );
    let mut section = |heading: &str, lines: Vec<String>| {
        if !lines.is_empty() {
            out += &format!("\n{BOLD}{heading}{BOLD:#}\n");
            out.extend(lines.iter().map(|line| format!("  {}\n", one_line(line))));
        }
    };
    let paragraphs = |text: &str| terminal(text).lines().map(str::to_owned).collect();
    section("Text", paragraphs(&item.text));
    section("Rationale", paragraphs(&shown.rationale));
    let attributes = details.attrs.iter().map(|(name, value)| match value.as_str() {
        Some(text) => format!("{name}: {text}"),
        None => format!("{name}: {value}"),
    });
    section("Attributes", attributes.collect());
    let links = details.links.iter().map(|link| {
        format!("{} {} {}", link.kind, link.target, link.title.as_deref().unwrap_or_default())
    });
    section("Links to", links.collect());
    let incoming =
        shown.incoming.iter().map(|link| format!("{} {} {}", link.kind, link.from, link.title));
    section("Linked from", incoming.collect());
    section("In code", shown.code.iter().map(ToString::to_string).collect());
    section(
        "Findings",
        shown.findings.entries().map(|(file, entry)| file.short_line(entry)).collect(),
    );
    out
}
