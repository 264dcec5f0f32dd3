//! Tables: `table`, `unused` and `matrix`.

use rustc_hash::FxHashSet;

use super::{Rendered, Renderer, capitalized, fault};
use crate::requirements::documents::Documents;
use crate::requirements::filter::View;
use crate::requirements::graph::Member;
use crate::syntax::python;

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

impl<'a> Renderer<'a> {
    pub(super) fn table(self) -> Rendered {
        Ok(item_table(self.matches()?, NO_MATCH))
    }

    pub(super) fn unused(self, documents: &Documents) -> Rendered {
        let published = documents.published(false);
        let selections = published.filters.iter().filter_map(|text| {
            self.graph.select(&self.graph.config.parse_filter(text).ok()?, View::Local).ok()
        });
        let used: FxHashSet<_> =
            selections.flatten().map(|member| &member.item.uid).chain(&published.uids).collect();
        let unused = self.matches()?.into_iter().filter(|member| !used.contains(&member.item.uid));
        Ok(item_table(unused.collect(), "_(every matching item is referenced)_"))
    }

    pub(super) fn matrix(self) -> Rendered {
        let Some(relation) = self.directive.relation() else { return self.trace_matrix() };
        let (direction, kind) = (&relation[1], &relation[2]);
        let [main, aside] = [3, 4].map(|group| relation.get(group).map(|name| name.as_str()));
        let part = |other: &Member, name: &str| match name {
            "uid" => self.graph.label(other).into(),
            _ => other.item.attribute_text(name).unwrap_or_default().into_owned(),
        };
        let shown = |other: &Member| {
            let head = part(other, main.unwrap_or("uid"));
            match aside.map(|name| part(other, name)).filter(|tail| !tail.is_empty()) {
                Some(tail) => format!("{head} ({tail})"),
                None => head,
            }
        };
        let row = |member: &Member| {
            let mut others = match direction {
                "incoming" => self.linking_to(member, kind),
                _ => self.linked_from(member, kind),
            };
            others.retain(|other| self.is_live(other));
            let related = list_cell(others.into_iter().map(shown));
            vec![member.item.uid.to_string(), title_cell(member), related]
        };
        let heading = format!("{} ({direction})", capitalized(kind));
        let rows = self.matches()?.into_iter().map(row).collect();
        Ok(table(&["UID", "Title", &heading], rows, NO_MATCH))
    }

    /// The matrix of a directive that names no relation.
    fn trace_matrix(self) -> Rendered {
        let argument = self.directive.argument();
        let rest = argument.trim_start_matches(|c: char| c.is_alphanumeric() || c == '_');
        let word = &argument[..argument.len() - rest.len()];
        if self.is_later_release()
            && (rest.starts_with(':') || matches!(word, "incoming" | "outgoing"))
        {
            let message = "a matrix's relation is `incoming:` or `outgoing:`, then a link type";
            return fault(self.directive.region.argument, message);
        }
        let row = |member: &Member| {
            let grounds = self.graph.outgoing(member.slot).filter(|edge| edge.grounds);
            let tests = self.linking_to(member, "verifies");
            vec![
                member.item.uid.to_string(),
                title_cell(member),
                list_cell(grounds.map(|edge| &edge.link.target)),
                list_cell(tests.iter().map(|test| &test.item.uid)),
            ]
        };
        let rows = self.matches()?.into_iter().map(row).collect();
        Ok(table(&["UID", "Title", "Traces to", "Verified by"], rows, NO_MATCH))
    }

    fn linking_to(self, member: &Member, kind: &str) -> Vec<&'a Member> {
        let edges = self.graph.incoming_in_order(member.slot).into_iter();
        edges.filter(|edge| edge.link.kind == kind).map(|edge| edge.from).collect()
    }

    fn linked_from(self, member: &Member, kind: &str) -> Vec<&'a Member> {
        let edges = self.graph.outgoing(member.slot).filter(|edge| edge.link.kind == kind);
        edges.filter_map(|edge| self.target(edge)).collect()
    }
}
