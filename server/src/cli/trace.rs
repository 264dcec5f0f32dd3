//! `flowline trace`: what an item links to, and what links to it.

use std::collections::BTreeMap;
use std::process::ExitCode;

use anyhow::Result;

use super::invocation::Invocation;
use super::output::{self, BOLD, DIM, PictureFormat as Format, TreeLine};
use crate::app::views::CodePlace;
use crate::app::views::{self, Direction, ItemView, NodeKind, Trace, TraceLimit, TraceLink};
use crate::app::views::{TraceNode, TraceStep};
use crate::app::{Needs, Selection};
use crate::text::escape::{mermaid, one_line};
use crate::text::shortened;

/// The default of its `maxEdges`, which a diagram cannot raise.
const MOST_MERMAID_LINKS: usize = 500;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// A UID, ns:UID, or a clause number such as asvs:V2.1.7
    #[arg(value_name = "REF")]
    uid: String,
    /// Follow links out of the item, into it, or both
    #[arg(long, value_enum, default_value = "both")]
    direction: Follow,
    /// Follow at most this many links in a row
    #[arg(long, value_name = "N")]
    depth: Option<std::num::NonZeroUsize>,
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Follow {
    Out,
    In,
    Both,
}

pub(super) fn run(invocation: &Invocation, arguments: &Arguments) -> Result<ExitCode> {
    let directions: &[Direction] = match arguments.direction {
        Follow::Out => &[Direction::Outgoing],
        Follow::In => &[Direction::Incoming],
        Follow::Both => &[Direction::Outgoing, Direction::Incoming],
    };
    let limit = arguments.depth.map_or(TraceLimit::None, |depth| TraceLimit::Depth(depth.get()));
    let world = invocation.open(Selection::ProjectAndCode(&invocation.folder), Needs::Sources)?;
    let trace = views::trace(&world, &invocation.folder, &arguments.uid, directions, limit)?;
    output::errors(&trace.refusals);
    match arguments.format {
        Format::Text => output::print(&tree(&trace))?,
        Format::Json => output::print_json(&trace.to_json())?,
        Format::Mermaid => {
            output::print(&flowchart(&trace))?;
            if trace.links().len() > MOST_MERMAID_LINKS {
                output::notes(&[format!(
                    "Mermaid may refuse more than {MOST_MERMAID_LINKS} links; `--depth` gives fewer"
                )]);
            }
        }
    }
    Ok(output::exit_code(!trace.refusals.is_empty()))
}

fn tree(trace: &Trace) -> String {
    let mut out = format!("{BOLD}{}{BOLD:#} {}\n", one_line(&trace.focus.uid), title(&trace.focus));
    for steps in trace.steps.chunk_by(|a, b| a.direction == b.direction) {
        out += match steps[0].direction {
            Direction::Outgoing => "\nLinks to:\n",
            Direction::Incoming => "\nLinked from:\n",
        };
        out += &output::tree(&steps.iter().map(tree_line).collect::<Vec<_>>());
    }
    if !trace.code.is_empty() {
        let line = |place: &CodePlace| TreeLine { depth: 1, text: one_line(&place.to_string()) };
        out += "\nIn code:\n";
        out += &output::tree(&trace.code.iter().map(line).collect::<Vec<_>>());
    }
    out
}

fn tree_line(step: &TraceStep) -> TreeLine {
    let description = match step.node.kind {
        _ if step.is_repeat => "(shown above)".to_owned(),
        NodeKind::Item => step.node.item.as_deref().map(title).unwrap_or_default(),
        NodeKind::External => "(external)".to_owned(),
        NodeKind::NotLoaded => "(its source is not loaded)".to_owned(),
        NodeKind::Missing => "(missing)".to_owned(),
    };
    let kind = one_line(&step.link.kind);
    let uid = one_line(&step.node.uid);
    let text = format!("{DIM}{kind}{DIM:#} {BOLD}{uid}{BOLD:#} {description}");
    TreeLine { depth: step.depth, text }
}

fn title(item: &ItemView) -> String {
    format!("{} {DIM}[{}]{DIM:#}", one_line(&item.caption()), one_line(&item.status))
}

/// Nodes are named by number, so that no text from a file becomes Mermaid's syntax.
fn flowchart(trace: &Trace) -> String {
    let nodes = trace.sorted_nodes();
    let numbers: BTreeMap<_, _> = nodes.iter().map(|node| &node.uid).zip(0..).collect();
    let mut out = "flowchart BT\n".to_owned();
    for (number, TraceNode { uid, item, .. }) in nodes.iter().enumerate() {
        let title = item.as_ref().map(|item| shortened(&item.title, 60)).unwrap_or_default();
        out += &format!("    n{number}[\"{}\"]\n", mermaid(&format!("{uid} {title}")));
    }
    for TraceLink { from, to, kind } in &trace.sorted_links() {
        if let Some((from, to)) = numbers.get(from).zip(numbers.get(to)) {
            out += &format!("    n{from} -->|\"{}\"| n{to}\n", mermaid(kind));
        }
    }
    out + &format!("    style n{} stroke-width:3px\n", numbers[&trace.focus.uid])
}
