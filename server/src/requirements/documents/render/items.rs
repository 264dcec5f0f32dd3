//! Items in full: `item`, `catalog` and `sourced`.

use std::collections::BTreeMap;

use super::{Rendered, Renderer, capitalized, collapsed, fault};
use crate::model::{Finding, Part};
use crate::requirements::codes::INVALID_DIRECTIVE;
use crate::requirements::graph::{Edge, LOCAL, Member};
use crate::requirements::signatures::Signature;
use crate::requirements::uid::Reference;
use crate::syntax::python;

impl Renderer<'_> {
    pub(super) fn item(self) -> Rendered {
        let (uid, region) = (self.directive.argument(), self.directive.region);
        let span = if uid.is_empty() { region.kind } else { region.argument };
        let message = match self.graph.find(LOCAL, uid) {
            Some(member) if member.scope != LOCAL => {
                format!("`{uid}` is borrowed; `tl:sourced` shows such items")
            }
            Some(member) if member.is_tombstone => format!("`{uid}` has been deleted"),
            Some(member) => return Ok(self.block(member)),
            None => format!("this project has no item `{uid}`"),
        };
        let mut finding = Finding::new(INVALID_DIRECTIVE, span, message);
        finding.part = (!uid.is_empty()).then(|| Part::ItemArgument(uid.into()));
        Err(finding.into())
    }

    pub(super) fn catalog(self) -> Rendered {
        Ok(self.blocks(self.matches()?, "_(no matching items)_"))
    }

    pub(super) fn sourced(self) -> Rendered {
        let is_qualified = |edge: &Edge<'_>| {
            matches!(Reference::classify(&edge.link.target), Reference::Qualified { .. })
        };
        let edges = self
            .matches()?
            .into_iter()
            .flat_map(Member::edges)
            .filter(|edge| !edge.link.is_guess)
            .filter(is_qualified);
        let cited: BTreeMap<&str, Edge<'_>> =
            edges.map(|edge| (&*edge.link.target, edge)).collect();
        let mut members = Vec::new();
        for (target, edge) in cited {
            match self.target(edge).filter(|member| !member.is_tombstone) {
                Some(member) => members.push(member),
                None if edge.slot().is_none() && self.graph.bindings.is_partial => {}
                None => {
                    let citer = &edge.from.item.uid;
                    let message =
                        format!("`{citer}` cites `{target}`, which is missing or deleted");
                    return fault(self.directive.region.kind, message);
                }
            }
        }
        Ok(self.blocks(members, "_(the items this filter selects reference no external clause)_"))
    }

    fn blocks(self, members: Vec<&Member>, if_none: &str) -> String {
        let blocks: Vec<_> = members.into_iter().map(|member| self.block(member)).collect();
        if blocks.is_empty() { if_none.to_owned() } else { blocks.join("\n\n") }
    }

    fn block(self, member: &Member) -> String {
        let item = &member.item;
        let name = if member.scope == LOCAL {
            item.uid.to_string()
        } else {
            with_clause(&self.graph.label(member), Some(member))
        };
        let title = Some(item.prose("title"))
            .filter(|title| !title.is_empty())
            .unwrap_or("(untitled)".into());
        let quote = |line: &str| if line.is_empty() { ">".to_owned() } else { format!("> {line}") };
        let attributes = item.attributes().iter().map(|entry| {
            let members = entry.value.as_list().filter(|_| self.is_later_release());
            let members = members.unwrap_or(std::slice::from_ref(&entry.value));
            let texts: Vec<_> = members.iter().map(|member| member.text()).collect();
            format!("**{}**: {}", entry.key.value, texts.join(", "))
        });
        let signers: Vec<_> =
            item.ratifications.iter().map(|entry| signer(Signature(entry))).collect();
        let (text, rationale) = (item.prose("text").replace("\r\n", "\n"), item.prose("rationale"));
        let mut parts = vec![
            format!("**{name} — {title}** — `{}`, status `{}`", item.kind, item.status),
            python_lines(&text).map(quote).collect::<Vec<_>>().join("\n"),
        ];
        if !rationale.is_empty() {
            parts.push(format!("*Rationale:* {}", collapsed(&rationale)));
        }
        parts.extend([self.link_lines(member), attributes.collect::<Vec<_>>().join(" · ")]);
        if !signers.is_empty() {
            parts.push(format!("*Ratified by:* {}", signers.join(", ")));
        }
        parts.retain(|part| !part.is_empty());
        parts.join("\n\n").trim_end_matches(python::is_space).to_owned()
    }

    /// A line for each link type, in the order in which the types first appear.
    fn link_lines(self, member: &Member) -> String {
        let mut groups: Vec<(&str, Vec<String>)> = Vec::new();
        for edge in member.edges().filter(|edge| !edge.link.is_guess) {
            match groups.iter_mut().find(|(kind, _)| edge.link.kind == *kind) {
                Some((_, targets)) => targets.push(self.shown_target(edge)),
                None => groups.push((&edge.link.kind, vec![self.shown_target(edge)])),
            }
        }
        let line = |(kind, targets): (&str, Vec<String>)| {
            format!("*{}:* {}", capitalized(&kind.replace('_', " ")), targets.join(", "))
        };
        groups.into_iter().map(line).collect::<Vec<_>>().join("\n")
    }

    /// A clause number is shown where a link enters a source, or stays within one.
    fn shown_target(self, edge: Edge<'_>) -> String {
        let target = &edge.link.target;
        match (Reference::classify(target), self.graph.source(edge.from.scope)) {
            (Reference::Qualified { .. }, None) => with_clause(target, self.target(edge)),
            (_, None) => target.to_string(),
            (Reference::Qualified { .. }, Some(_)) => self.graph.target_label(edge).into(),
            (_, Some(source)) => {
                with_clause(&format!("{}:{target}", source.name), self.target(edge))
            }
        }
    }
}

fn with_clause(name: &str, member: Option<&Member>) -> String {
    let clause = member
        .and_then(|member| member.item.attribute_text("source_ref"))
        .filter(|clause| !clause.is_empty());
    clause.map_or_else(|| name.to_owned(), |clause| format!("{name} ({clause})"))
}

fn signer(entry: Signature<'_>) -> String {
    let name = entry.field("by").map_or("a human".into(), |name| name.text());
    let role = entry.field("role").map(|role| format!("as {}", role.value));
    let details: Vec<_> =
        entry.field("id").map(|id| id.to_string()).into_iter().chain(role).collect();
    if details.is_empty() { name.into() } else { format!("{name} ({})", details.join(", ")) }
}

/// Python's `str.splitlines`, given a text without CRLF.
fn python_lines(text: &str) -> impl Iterator<Item = &str> {
    text.split_terminator([
        '\n', '\r', '\u{b}', '\u{c}', '\u{1c}', '\u{1d}', '\u{1e}', '\u{85}', '\u{2028}',
        '\u{2029}',
    ])
}
