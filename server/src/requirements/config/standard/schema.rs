//! Adds what a standard declares to a configuration, so that every other rule reads it there.

use std::sync::Arc;

use smol_str::SmolStr;

use super::in_force::Inputs;
use super::{Declarations, DeclaredAttribute, Standard};
use crate::model::{Finding, Location, codes::INVALID_CONFIG};
use crate::requirements::config::draft::Draft;
use crate::requirements::config::{AttributeKind, ConfigFile, SchemaSource};
use crate::requirements::item::Item;
use crate::syntax::{Entry, Node, Value};
use crate::text::Span;

/// The top-level tables that declarations add to.
const DECLARED_TABLES: [&str; 3] = ["types", "links", "grounding"];

/// Forms a project's standard from its declaration items, and extends the draft's link types.
///
/// Followers inherit those, but derive item types afresh, so `declare_types` is a step of its own.
pub(in crate::requirements::config) fn apply(
    draft: &mut Draft,
    file: &ConfigFile,
    items: &[Arc<Item>],
    followed: Option<(&str, &SchemaSource)>,
) -> Standard {
    let parent = match followed {
        None => None,
        Some((namespace, SchemaSource::Formed(parent))) => Some((namespace, &**parent)),
        Some(_) => return unknown(draft),
    };
    if let Some((namespace, parent)) = parent {
        let inherited = &parent.standard;
        if let Some(fault) = &inherited.fault {
            let message = format!("a declaration of `{namespace}` is faulty: {}", fault.message);
            let path = fault.item.as_ref().map_or(&parent.path, |item| &item.path);
            let finding = Finding::new(INVALID_CONFIG, draft.anchor, message);
            draft
                .findings
                .push(finding.with_related(Location::new(&**path, fault.span), "in the source"));
        }
        if inherited.fault.is_some() || inherited.is_unknown {
            return unknown(draft);
        }
        if items.is_empty() && inherited.offered.is_empty() {
            return Standard {
                by_reference: inherited.by_reference.clone(),
                ..Standard::default()
            };
        }
    } else if items.is_empty() {
        return Standard::default();
    }
    if items.iter().any(|item| item.is_broken) {
        return unknown(draft);
    }
    let is_live = |item: &&Arc<Item>| {
        let has_role = |role| {
            let status = draft.document.at(&["status", "roles", role]);
            status.is_some_and(|status| status.as_str() == Some(&item.status))
        };
        !has_role("invalidated") && !has_role("tombstone") && item.field("deleted").is_null()
    };
    let live = items.iter().filter(is_live).collect();
    match (Inputs { items: live, file: &file.root, parent, anchor: draft.anchor }).standard() {
        Ok(standard) => {
            standard.declare_link_types(draft);
            standard
        }
        // tl loads a project whose own items are at fault, so that they can be put right.
        Err(fault) if !items.is_empty() => Standard { fault: Some(fault), ..Standard::default() },
        Err(fault) => {
            draft.findings.push(Finding::new(INVALID_CONFIG, fault.span, fault.message));
            unknown(draft)
        }
    }
}

fn unknown(draft: &mut Draft) -> Standard {
    draft.damaged.extend(DECLARED_TABLES);
    Standard { is_unknown: true, ..Standard::default() }
}

impl Standard {
    fn declare_link_types(&self, draft: &mut Draft) {
        let (in_force, offered) = (&self.in_force.link_types, &self.offered.link_types);
        if !in_force.is_empty() || !offered.is_empty() {
            let names = in_force.iter().chain(offered).map(|one| one.name.as_str());
            draft.append(&["links", "types"], names);
        }
        if !in_force.is_empty() {
            let names = in_force.iter().filter(|one| one.grounds).map(|one| one.name.as_str());
            draft.append(&["grounding", "ground_link_types"], names);
        }
    }
}

impl Declarations {
    pub(in crate::requirements::config) fn declare_types(&self, draft: &mut Draft) {
        let origins = ["human", "ai", "hybrid"].map(SmolStr::from);
        let origin = table([("type", Value::string("enum")), ("values", list(&origins))]);
        for register in &self.registers {
            let kind = register.item_type.as_str();
            if !register.is_normative {
                draft.set(&["types", kind, "normative"], draft.node(&Value::Bool(false)));
            }
            draft.set(&["types", kind, "attrs", "origin"], draft.node(&origin));
            for attribute in self.attributes(&register.prefix) {
                let keys = ["types", kind, "attrs", &attribute.name];
                draft.set(&keys, draft.node(&attribute_table(attribute)));
            }
        }
    }
}

/// The attribute as `throughline.toml` would declare it.
fn attribute_table(attribute: &DeclaredAttribute) -> Value {
    let value_type = &attribute.value_type;
    let mut entries = vec![
        ("required", Value::Bool(attribute.is_required)),
        ("normative", Value::Bool(attribute.is_normative)),
        ("file", Value::Bool(value_type.is_file)),
    ];
    if !attribute.is_list {
        entries.push(("type", Value::string(value_type.kind.name())));
        if value_type.kind == AttributeKind::Enum {
            entries.push(("values", list(&value_type.values)));
        }
    }
    table(entries)
}

fn node(value: Value) -> Node {
    Node::new(value, Span::default())
}

fn list(names: &[SmolStr]) -> Value {
    Value::List(names.iter().map(|name| node(Value::string(name))).collect())
}

fn table<'a>(entries: impl IntoIterator<Item = (&'a str, Value)>) -> Value {
    let entry = |(key, value)| Entry { key: node(Value::string(key)), value: node(value) };
    Value::Map(entries.into_iter().map(entry).collect())
}
