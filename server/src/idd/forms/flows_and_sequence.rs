//! Reads `context_flows` and `sequence`, which only the YAML form has.

use super::fields::{Field, Reader};
use super::keys::keys_under;
use super::values::as_written;
use crate::idd::codes;
use crate::idd::composition::{Composition, Flow, FlowEnd, Ordering, Part};
use crate::idd::names::SpannedText;
use crate::model::{Finding, Fix};
use crate::syntax::Node;
use crate::text::TextEdit;

impl<'a> Reader<'a> {
    pub(super) fn flows(&mut self, field: Field<'a>, into: &mut Composition) {
        for node in into.or_mark_unreadable(Part::Flows, self.list(field)) {
            let sides = self.sides(node);
            if sides.is_none() {
                let message = "a flow is `ID.output.PORT -> ID.input.PORT`, or has `from` and `to`";
                self.report(codes::MALFORMED_FLOW, node.span, message);
            }
            let (from, to) = sides.unzip();
            let from = from.and_then(|side| self.end(&side, "output"));
            let to = to.and_then(|side| self.end(&side, "input"));
            if from.is_none() || to.is_none() {
                into.mark_unreadable(Part::Flows);
            }
            into.flows.push(Flow { span: node.span, from, to });
        }
    }

    /// The text of a flow's source and of its target.
    fn sides(&mut self, node: &'a Node) -> Option<(SpannedText, SpannedText)> {
        if node.as_map().is_none() {
            let flow = self.verbatim(as_written(node, self.text));
            let (from, to) = split_at_arrow(&flow.text).filter(|_| !node.is_collection())?;
            return Some((flow.part(from), flow.part(to)));
        }
        let (mut from, mut to) = (None, None);
        for field in self.fields(node) {
            let side =
                Some(as_written(field.value, self.text)).filter(|side| !side.text.is_empty());
            match field.name {
                "from" => from = side,
                "to" => to = side,
                _ => self.unknown(field, "a flow", keys_under("context_flows", self.form)),
            }
        }
        from.zip(to)
    }

    fn end(&mut self, side: &SpannedText, direction: &str) -> Option<FlowEnd> {
        let is_name = |name: &str| !name.trim().is_empty() && !name.contains(['[', '{', ',']);
        let parts = side.text.split_once(&format!(".{direction}."));
        let parts = parts.filter(|(id, port)| is_name(id) && is_name(port) && !port.contains('.'));
        let Some((id, port)) = parts else {
            let end = if direction == "output" { "source" } else { "target" };
            let message = format!("a flow's {end} is written `ID.{direction}.PORT`");
            self.report(codes::MALFORMED_FLOW, side.span, message);
            return None;
        };
        Some(FlowEnd { agent: side.part(id), port: Some(side.part(port)) })
    }

    pub(super) fn sequence(&mut self, field: Field<'a>, into: &mut Composition) {
        let known = keys_under("sequence", self.form);
        let items = into.or_mark_unreadable(Part::Sequence, self.list(field));
        for (list_index, node) in items.iter().enumerate() {
            let (ordering_fields, other_fields): (Vec<_>, Vec<_>) =
                self.fields(node).into_iter().partition(|field| known.contains(&field.name));
            let orderings: Vec<_> =
                ordering_fields.iter().map(|&field| self.ordering(field, list_index)).collect();
            if orderings.is_empty() || orderings.iter().any(Option::is_none) {
                let message = "a sequence entry is `parallel: [a, b]` or `after: \"a -> b\"`";
                self.report(codes::MALFORMED_SEQUENCE, node.span, message);
                into.mark_unreadable(Part::Sequence);
            } else {
                other_fields
                    .into_iter()
                    .for_each(|other| self.unknown(other, "a sequence entry", known));
                into.sequence.extend(orderings.into_iter().flatten());
            }
        }
    }

    fn ordering(&mut self, field: Field, list_index: usize) -> Option<Ordering> {
        if field.name == "parallel" {
            let name = |item: &Node| {
                let name = as_written(item, self.text);
                (!item.is_collection() && !name.text.is_empty()).then_some(name)
            };
            let members = field.value.as_list()?.iter().map(name).collect::<Option<_>>()?;
            return Some(Ordering::Parallel { members, list_index });
        }
        let after = self.after(field.value)?;
        let (first, then) = split_at_arrow(&after.text)?;
        Some(Ordering::After { first: names(&after, first)?, then: names(&after, then)? })
    }

    fn after(&mut self, node: &Node) -> Option<SpannedText> {
        node.as_str()?;
        if self.unquoted_afters.binary_search(&node.span).is_err() {
            return Some(self.verbatim(as_written(node, self.text)));
        }
        let value = node.span.of(self.text);
        let quoted = TextEdit::replace(node.span, serde_json::Value::from(value).to_string());
        let message = "YAML parsers reject text after a closing bracket; put this value in quotes";
        let finding = Finding::new(codes::AFTER_NOT_YAML, node.span, message);
        self.findings.push(finding.with_fix(Fix::edit("Add quotes", self.path, quoted).safe()));
        Some(SpannedText::within(self.text, value))
    }
}

/// The two sides of a text that has exactly one arrow, if neither is empty.
fn split_at_arrow(text: &str) -> Option<(&str, &str)> {
    let mut sides = text.split("->").flat_map(|part| part.split('→')).map(str::trim);
    let (left, right) = (sides.next()?, sides.next()?);
    (sides.next().is_none() && !left.is_empty() && !right.is_empty()).then_some((left, right))
}

/// One side of an `after`: an id or a comma list, with or without brackets.
fn names(after: &SpannedText, side: &str) -> Option<Vec<SpannedText>> {
    let list = side.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).unwrap_or(side);
    let names = list.trim_end().trim_end_matches(',').split(',').map(|name| {
        let name = name.trim().trim_matches(['"', '\'']);
        (!name.is_empty() && !name.contains(['[', ']'])).then(|| after.part(name))
    });
    names.collect()
}
