//! `flowline query`: the items of the composed graph that a filter selects.

use std::process::ExitCode;

use anyhow::{Result, anyhow};
use serde_json::{Value, json};

use super::graph::{Opened, complain_of_refusals, item_json};
use super::{Invocation, output};
use crate::requirements::View;
use crate::requirements::graph::{Graph, Member};
use crate::text::{Span, counted};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// A filter, such as "type == 'test' and not links.outgoing('verifies')"
    #[arg(default_value = "", hide_default_value = true)]
    filter: String,
    #[arg(long, value_enum, default_value_t)]
    format: output::Format,
}

pub(super) fn run(invocation: Invocation, arguments: &Arguments) -> Result<ExitCode> {
    let text = &arguments.filter;
    let bad_filter = |span: Span, why: String| {
        let [indent, width] =
            [Span::new(0, span.start()), span].map(|part| part.of(text).chars().count());
        anyhow!(
            "{why}\n  {}\n  {}{}",
            text.replace('\n', " "),
            " ".repeat(indent),
            "^".repeat(width.max(1))
        )
    };
    let opened = Opened::new(invocation)?;
    let graph = opened.graph();
    let filter =
        graph.config.parse_filter(text).map_err(|error| bad_filter(error.span, error.message))?;
    let members = graph
        .select(&filter, View::Qualified)
        .map_err(|failure| bad_filter(failure.span, failure.why))?;
    if arguments.format == output::Format::Json {
        output::print_json(
            &members.iter().map(|member| describe(graph, member)).collect::<Value>(),
        )?;
    } else {
        let row = |member: &&Member| {
            let item = &member.item;
            vec![
                graph.label(member).into(),
                item.kind.to_string(),
                item.status.to_string(),
                item.prose("title").into(),
            ]
        };
        output::print(&output::table(
            &["UID", "TYPE", "STATUS", "TITLE"],
            members.iter().map(row).collect(),
        ))?;
        output::remark(&counted(members.len(), "item"));
    }
    Ok(output::exit_code(complain_of_refusals(&opened.world, graph)))
}

fn describe(graph: &Graph, member: &Member) -> Value {
    let links = member.edges().filter(|edge| !edge.link.is_guess);
    let mut object = item_json(graph, member);
    object["links"] = links
        .map(|edge| json!({"target": *graph.target_label(edge), "type": *edge.link.kind}))
        .collect();
    object["attrs"] = member
        .item
        .attributes()
        .iter()
        .map(|entry| (entry.key.text(), Value::from(&entry.value.value)))
        .collect();
    object
}
