//! `flowline trace`: what an item links to, and what links to it.

use std::collections::{BTreeMap, BTreeSet};
use std::process::ExitCode;

use anyhow::{Result, anyhow};
use serde_json::{Value, json};
use smol_str::SmolStr;

use super::graph::{Opened, complain_of_refusals, item_json};
use super::output::PictureFormat as Format;
use super::output::{BOLD, DIM};
use super::{Invocation, output};
use crate::requirements::graph::{Graph, LOCAL, Member, Target};
use crate::requirements::trace::{Direction, Step};
use crate::text::escape::{mermaid, one_line};
use crate::text::{did_you_mean, nearest, shortened};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// An item, as the project would cite it
    uid: String,
    /// Follow links out of the item, into it, or both
    #[arg(long, value_enum, default_value = "both")]
    direction: Way,
    /// Follow at most this many links in a row
    #[arg(long, value_name = "N")]
    depth: Option<std::num::NonZeroUsize>,
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Way {
    Out,
    In,
    Both,
}

struct Trace<'a> {
    graph: &'a Graph,
    start: &'a Member,
    sides: Vec<(Direction, Vec<Step<'a>>)>,
}

pub(super) fn run(invocation: Invocation, arguments: &Arguments) -> Result<ExitCode> {
    let opened = Opened::new(invocation)?;
    let (graph, uid) = (opened.graph(), &arguments.uid);
    let is_incomplete = complain_of_refusals(&opened.world, graph);
    let unknown = || {
        anyhow!(
            "there is no item `{uid}`{}",
            did_you_mean(nearest(uid, graph.items().map(|member| graph.label(member))))
        )
    };
    let start = graph.find(LOCAL, uid).ok_or_else(unknown)?;
    let directions: &[Direction] = match arguments.direction {
        Way::Out => &[Direction::Outgoing],
        Way::In => &[Direction::Incoming],
        Way::Both => &[Direction::Outgoing, Direction::Incoming],
    };
    let deepest = arguments.depth.map(usize::from);
    let follow = |&direction| (direction, graph.trace(start, direction, deepest).collect());
    let sides = directions.iter().map(follow).collect();
    let trace = Trace { graph, start, sides };
    match arguments.format {
        Format::Text => output::print(&trace.tree()),
        Format::Json => output::print_json(&trace.json()),
        Format::Mermaid => output::print(&trace.flowchart()),
    }?;
    Ok(output::exit_code(is_incomplete))
}

impl<'a> Trace<'a> {
    fn name(&self, step: &Step<'_>) -> SmolStr {
        step.reached
            .map_or_else(|| self.graph.target_label(step.edge), |member| self.graph.label(member))
    }

    fn tree(&self) -> String {
        let title = |member: &Member| {
            format!(
                "{} {DIM}[{}]{DIM:#}",
                one_line(&member.item.prose("title")),
                one_line(&member.item.status)
            )
        };
        let mut out = format!(
            "{BOLD}{}{BOLD:#} {}\n",
            one_line(&self.graph.label(self.start)),
            title(self.start)
        );
        for (direction, steps) in self.sides.iter().filter(|(_, steps)| !steps.is_empty()) {
            let line = |step: &Step<'_>| {
                let about = match (step.reached, step.edge.target) {
                    _ if step.is_repeat => "(shown above)".to_owned(),
                    (Some(member), _) => title(member),
                    (None, Target::External) => "(external)".to_owned(),
                    (None, Target::Unknown) => "(its source is not loaded)".to_owned(),
                    (None, _) => "(missing)".to_owned(),
                };
                let (kind, name) = (one_line(&step.edge.link.kind), one_line(&self.name(step)));
                (step.depth, format!("{DIM}{kind}{DIM:#} {BOLD}{name}{BOLD:#} {about}"))
            };
            out += if *direction == Direction::Outgoing {
                "\nLinks to:\n"
            } else {
                "\nLinked from:\n"
            };
            out += &output::tree(&steps.iter().map(line).collect::<Vec<_>>());
        }
        out
    }

    /// Each item and each name of nothing that was reached, by name.
    fn nodes(&self) -> BTreeMap<SmolStr, Option<&'a Member>> {
        let reached = self
            .sides
            .iter()
            .flat_map(|(_, steps)| steps)
            .map(|step| (self.name(step), step.reached));
        reached.chain([(self.graph.label(self.start), Some(self.start))]).collect()
    }

    /// Each link once, as its two ends and its type.
    fn links(&self) -> BTreeSet<[SmolStr; 3]> {
        let edges = self.sides.iter().flat_map(|(_, steps)| steps).map(|step| step.edge);
        edges
            .map(|edge| {
                [self.graph.label(edge.from), self.graph.target_label(edge), edge.link.kind.clone()]
            })
            .collect()
    }

    fn json(&self) -> Value {
        let items: Value = self
            .nodes()
            .into_values()
            .flatten()
            .map(|member| item_json(self.graph, member))
            .collect();
        let links: Value = self
            .links()
            .iter()
            .map(|[from, to, kind]| json!({"from": **from, "to": **to, "type": **kind}))
            .collect();
        json!({"uid": *self.graph.label(self.start), "items": items, "links": links})
    }

    fn flowchart(&self) -> String {
        let nodes = self.nodes();
        let numbers: BTreeMap<_, _> = nodes.keys().zip(0..).collect();
        let mut out = "flowchart BT\n".to_owned();
        for (name, member) in &nodes {
            let title =
                member.map(|member| shortened(&member.item.prose("title"), 60)).unwrap_or_default();
            out +=
                &format!("    n{}[\"{}\"]\n", numbers[name], mermaid(&format!("{name} {title}")));
        }
        for [from, to, kind] in &self.links() {
            if let Some((from, to)) = numbers.get(from).zip(numbers.get(to)) {
                out += &format!("    n{from} -->|\"{}\"| n{to}\n", mermaid(kind));
            }
        }
        out + &format!("    style n{} stroke-width:3px\n", numbers[&self.graph.label(self.start)])
    }
}
