//! Mermaid diagrams: `graph` and `chart`.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashSet;

use super::{Rendered, Renderer, collapsed, fault};
use crate::requirements::graph::{LOCAL, Member};
use crate::requirements::uid::Reference;
use crate::syntax::{self, Entry, Value};
use crate::text::Span;

/// Fill, stroke and text colour for each type in turn.
const COLOURS: [[&str; 3]; 7] = [
    ["dbeafe", "2563eb", "1e3a8a"],
    ["dcfce7", "16a34a", "14532d"],
    ["fef9c3", "ca8a04", "713f12"],
    ["fae8ff", "c026d3", "701a75"],
    ["ffe4e6", "e11d48", "881337"],
    ["e0e7ff", "4f46e5", "312e81"],
    ["ccfbf1", "0d9488", "134e4a"],
];
const EXTERNAL: &str = "external";
const EXTERNAL_STYLE: &str = "fill:#f3f4f6,stroke:#6b7280,color:#374151,stroke-dasharray:4 3";
const LONGEST_TITLE: usize = 44;

struct Node<'a> {
    key: String,
    label: String,
    class: &'a str,
}

impl<'a> Node<'a> {
    fn of(member: &'a Member) -> Self {
        let item = &member.item;
        let tame = |c| match c {
            '"' => '\'',
            '[' | '<' => '(',
            ']' | '>' => ')',
            '|' => '/',
            other => other,
        };
        let mut title: String = collapsed(&item.prose("title")).chars().map(tame).collect();
        if title.chars().count() > LONGEST_TITLE {
            title = title.chars().take(LONGEST_TITLE - 1).collect::<String>().trim_end().to_owned()
                + "…";
        }
        let label = if title.is_empty() {
            item.uid.to_string()
        } else {
            format!("{} — {title}", item.uid)
        };
        Self { key: item.uid.to_string(), label, class: &item.kind }
    }

    fn line(&self) -> String {
        format!("{}[\"{}\"]:::{}", identifier(&self.key), self.label, identifier(self.class))
    }

    fn outside(target: &str, is_collapsed: bool) -> Self {
        let group = match Reference::classify(target) {
            Reference::Qualified { namespace, .. } => namespace,
            _ => target,
        };
        let (key, label) = if is_collapsed {
            (format!("@ns:{group}"), group.to_uppercase())
        } else {
            (target.into(), target.into())
        };
        Self { key, label, class: EXTERNAL }
    }
}

fn identifier(name: &str) -> String {
    if name.is_empty() {
        "cls".to_owned()
    } else {
        name.replace(|c: char| !c.is_ascii_alphanumeric(), "_")
    }
}

fn fenced(kind: &str, lines: impl IntoIterator<Item = String>) -> String {
    format!(
        "```mermaid\n{kind}\n{}```",
        lines.into_iter().map(|line| format!("    {line}\n")).collect::<String>()
    )
}

impl Renderer<'_> {
    pub(super) fn flowchart(self) -> Rendered {
        let (members, is_collapsed) = (self.matches()?, !self.directive.option().is_empty());
        if members.is_empty() {
            return Ok("_(no matching items to graph)_".to_owned());
        }
        let mut nodes: Vec<_> = members.iter().map(|member| Node::of(member)).collect();
        let mut arrows = Vec::new();
        for edge in members.iter().flat_map(|member| self.graph.outgoing(member.slot)) {
            let inside = self.own_target(edge).filter(|target| !target.is_tombstone);
            let node =
                inside.map_or_else(|| Node::outside(&edge.link.target, is_collapsed), Node::of);
            arrows.push((&edge.from.item.uid, &edge.link.kind, node.key.clone()));
            nodes.push(node);
        }
        let (mut seen_nodes, mut seen_arrows) = (FxHashSet::default(), FxHashSet::default());
        let boxes = nodes.iter().filter(|node| seen_nodes.insert(&node.key));
        let mut lines: Vec<_> = boxes.map(Node::line).collect();
        let arrows = arrows.iter().filter(|&arrow| seen_arrows.insert(arrow));
        lines.extend(arrows.map(|(from, kind, to)| {
            format!("{} -->|{kind}| {}", identifier(from), identifier(to))
        }));
        let mut classes: BTreeSet<&str> = nodes.iter().map(|node| node.class).collect();
        let has_external = classes.remove(EXTERNAL);
        for (class, [fill, stroke, text]) in classes.into_iter().zip(COLOURS.into_iter().cycle()) {
            lines.push(format!(
                "classDef {} fill:#{fill},stroke:#{stroke},color:#{text}",
                identifier(class)
            ));
        }
        lines.extend(has_external.then(|| format!("classDef {EXTERNAL} {EXTERNAL_STYLE}")));
        Ok(fenced("flowchart TD", lines))
    }

    pub(super) fn chart(self) -> Rendered {
        let key = self.directive.option();
        if key.is_empty() {
            return fault(
                self.directive.region.kind,
                "a chart needs a key to group by, such as `status`",
            );
        }
        if self.is_later_release() && !self.is_chart_key(key) {
            let span = Span::at(self.directive.region.argument.start(), key.len());
            return fault(
                span,
                format!("no type declares the attribute `{key}`, and no item has it"),
            );
        }
        // Degrees sort as numbers, and all else as text.
        let group = |member: &Member| match key {
            "degree" => Some((self.degree(member), self.degree(member).to_string())),
            "status" if self.is_later_release() => Some((0, member.item.status.to_string())),
            "type" | "status" => Some(member.item.field(key))
                .filter(|value| !value.is_null())
                .map(|value| (0, value.to_string())),
            _ if self.is_later_release() => {
                let value = member.item.attribute(key).filter(|value| !value.is_null())?;
                Some((0, value.as_list().map_or_else(|| chart_label(value), chart_labels)))
            }
            _ => member.item.attribute_text(key).map(|value| (0, value.into_owned())),
        };
        let mut counts = BTreeMap::<_, usize>::new();
        for group in self.live_matches()?.into_iter().filter_map(group) {
            *counts.entry(group).or_default() += 1;
        }
        if counts.is_empty() {
            return Ok(format!("_(no data to chart for '{key}')_"));
        }
        let labels: Vec<_> = counts.keys().map(|(_, label)| format!("\"{label}\"")).collect();
        let heights: Vec<_> = counts.values().map(usize::to_string).collect();
        let lines = [
            format!("title \"{} by {key}\"", if key == "degree" { "Nodes" } else { "Items" }),
            format!("x-axis [{}]", labels.join(", ")),
            "y-axis \"count\"".to_owned(),
            format!("bar [{}]", heights.join(", ")),
        ];
        Ok(fenced("xychart-beta", lines))
    }

    fn is_chart_key(self, key: &str) -> bool {
        let types = &self.graph.config.types;
        let mut own = self.graph.items().filter(|member| member.scope == LOCAL);
        matches!(key, "type" | "status" | "degree")
            || types.is_empty()
            || types.iter().flat_map(|kind| &kind.attributes).any(|declared| declared.name == key)
            || own.any(|member| member.item.attribute(key).is_some())
    }
}

/// A value as YAML writes it, which is how releases after 4.2.0 label a bar.
fn chart_label(value: &Value) -> String {
    match value {
        Value::Null => "null".to_owned(),
        Value::Bool(flag) => flag.to_string(),
        Value::Float(number) if number.is_nan() => ".nan".to_owned(),
        Value::Float(number) if number.is_infinite() => number.to_string().replace("inf", ".inf"),
        Value::List(members) => format!("[{}]", chart_labels(members)),
        Value::Map(entries) => {
            let pair = |entry: &Entry| {
                format!("{}: {}", chart_label(&entry.key), chart_label(&entry.value))
            };
            format!("{{{}}}", entries.iter().map(pair).collect::<Vec<_>>().join(", "))
        }
        other => other.to_string(),
    }
}

fn chart_labels(members: &[syntax::Node]) -> String {
    members.iter().map(|member| chart_label(member)).collect::<Vec<_>>().join(", ")
}
