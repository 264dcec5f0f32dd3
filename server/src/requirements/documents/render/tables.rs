//! Tables: `table`, `unused` and `matrix`.

use rustc_hash::FxHashSet;

use super::{Rendered, Renderer, capitalized};
use crate::requirements::documents::Documents;
use crate::requirements::filter::View;
use crate::requirements::graph::Member;
use crate::syntax::{filter, python};

const NO_MATCH: &str = "_(no matching items)_";

fn table(header: &[&str], rows: Vec<Vec<String>>, if_none: &str) -> String {
    let line = |cells: &[&str]| format!("| {} |", cells.join(" | "));
    let mut lines = vec![line(header), format!("|{}", "---|".repeat(header.len()))];
    lines.extend(rows.iter().map(|row| line(&row.iter().map(String::as_str).collect::<Vec<_>>())));
    if rows.is_empty() {
        lines.push(format!("| {if_none} |{}", "  |".repeat(header.len() - 1)));
    }
    lines.join("\n")
}

fn title_cell(member: &Member) -> String {
    python::strip(&member.item.prose("title").replace('|', "\\|").replace('\n', " ")).to_owned()
}

fn list_cell<S: AsRef<str>>(names: impl Iterator<Item = S>) -> String {
    let cell = names.map(|name| name.as_ref().to_owned()).collect::<Vec<_>>().join(", ");
    if cell.is_empty() { "—".to_owned() } else { cell }
}

fn item_table(members: Vec<&Member>, if_none: &str) -> String {
    let row = |member: &Member| {
        let item = &member.item;
        vec![
            item.uid.to_string(),
            item.kind.to_string(),
            item.status.to_string(),
            title_cell(member),
        ]
    };
    table(&["UID", "Type", "Status", "Title"], members.into_iter().map(row).collect(), if_none)
}

impl Renderer<'_> {
    pub(super) fn table(self) -> Rendered {
        Ok(item_table(self.matches()?, NO_MATCH))
    }

    pub(super) fn unused(self, documents: &Documents) -> Rendered {
        let published = documents.published(false);
        let selections = published
            .filters
            .iter()
            .filter_map(|text| self.graph.select(&filter::parse(text).ok()?, View::Local).ok());
        let used: FxHashSet<_> =
            selections.flatten().map(|member| &member.item.uid).chain(&published.uids).collect();
        let unused = self.matches()?.into_iter().filter(|member| !used.contains(&member.item.uid));
        Ok(item_table(unused.collect(), "_(every matching item is referenced)_"))
    }

    pub(super) fn matrix(self) -> Rendered {
        let (graph, members) = (self.graph, self.matches()?.into_iter());
        let row = |member: &Member, cells: Vec<String>| {
            [vec![member.item.uid.to_string(), title_cell(member)], cells].concat()
        };
        let incoming = |member: &Member, kind: &str| {
            let mut edges = graph.incoming_in_order(member.slot);
            edges.retain(|edge| edge.link.kind == kind);
            edges.into_iter().map(|edge| edge.from)
        };
        let Some(relation) = self.directive.relation() else {
            let traced = |member: &Member| {
                let grounds = graph
                    .outgoing(member.slot)
                    .filter(|edge| edge.grounds)
                    .map(|edge| &edge.link.target);
                row(
                    member,
                    vec![
                        list_cell(grounds),
                        list_cell(incoming(member, "verifies").map(|test| &test.item.uid)),
                    ],
                )
            };
            return Ok(table(
                &["UID", "Title", "Traces to", "Verified by"],
                members.map(traced).collect(),
                NO_MATCH,
            ));
        };
        let (direction, kind) = (&relation[1], &relation[2]);
        let part = |other: &Member, name: &str| match name {
            "uid" => graph.label(other).into(),
            _ => other.item.attribute_text(name).unwrap_or_default().into_owned(),
        };
        let shown = |other: &Member| {
            let head = part(other, relation.get(3).map_or("uid", |name| name.as_str()));
            let tail = relation
                .get(4)
                .map(|name| part(other, name.as_str()))
                .filter(|tail| !tail.is_empty());
            tail.map_or(head.clone(), |tail| format!("{head} ({tail})"))
        };
        let related = |member: &Member| {
            let others: Vec<_> = match direction {
                "incoming" => incoming(member, kind).collect(),
                _ => graph
                    .outgoing(member.slot)
                    .filter(|edge| edge.link.kind == kind)
                    .filter_map(|edge| self.target(edge))
                    .collect(),
            };
            row(
                member,
                vec![list_cell(others.into_iter().filter(|other| self.is_live(other)).map(shown))],
            )
        };
        let heading = format!("{} ({direction})", capitalized(kind));
        Ok(table(&["UID", "Title", &heading], members.map(related).collect(), NO_MATCH))
    }
}
