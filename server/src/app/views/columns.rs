//! The columns of a table of items: fields and attributes, by name.

use std::collections::BTreeSet;

use serde_json::Value;

use super::item::ItemView;
use crate::app::error::{Error, Result};
use crate::model::slashed;
use crate::requirements::graph::{Graph, LOCAL, Member};
use crate::requirements::item::{TOOL_ATTRIBUTES, item_keys};
use crate::text::{did_you_mean, nearest};

/// The columns that are worked out, and not written in an item.
const DERIVED: [&str; 5] = ["clause", "source", "register", "file", "incoming"];

pub(super) enum Column {
    Field(String),
    Attribute(String),
}

impl Column {
    /// A field hides an attribute of the same name, which is then `attrs.NAME`.
    pub(super) fn named(graph: &Graph, name: &str) -> Result<Self> {
        let fields = || item_keys(graph.config.behaviour).chain(DERIVED);
        if fields().any(|field| field == name) {
            return Ok(Self::Field(name.to_owned()));
        }
        let mut attributes = BTreeSet::from(TOOL_ATTRIBUTES);
        for Member { item, scope, .. } in graph.items() {
            attributes.extend(item.attributes().iter().map(|entry| entry.name()));
            let declared = graph.scopes[*scope].config.attributes(&item.kind);
            attributes.extend(declared.iter().map(|attribute| attribute.name.as_str()));
        }
        let attribute = name.strip_prefix("attrs.").unwrap_or(name);
        if attributes.contains(attribute) {
            return Ok(Self::Attribute(attribute.to_owned()));
        }
        attributes.extend(fields().collect::<Vec<_>>());
        let hint = did_you_mean(nearest(attribute, attributes));
        Err(Error::Usage(format!("no item has a field or an attribute `{attribute}`{hint}")))
    }

    pub(super) fn value(&self, graph: &Graph, member: &Member) -> Value {
        let item = &member.item;
        let name = match self {
            Self::Attribute(name) => {
                return item.attribute(name).map_or(Value::Null, |it| Value::from(&it.value));
            }
            Self::Field(name) => name.as_str(),
        };
        let view = || ItemView::new(graph, member);
        match name {
            "uid" => graph.label(member).as_str().into(),
            "clause" => view().clause.into(),
            "source" => view().source.into(),
            "register" if member.scope == LOCAL => member.register.prefix.as_str().into(),
            "register" => {
                format!("{}:{}", graph.scopes[member.scope].name, member.register.prefix).into()
            }
            "file" => graph.scopes[member.scope]
                .root
                .as_ref()
                .map(|root| slashed(&item.path, root))
                .into(),
            "links" => {
                let written = member.edges().filter(|edge| !edge.link.is_guess);
                written
                    .map(|edge| format!("{} {}", edge.link.kind, graph.target_label(edge)))
                    .collect()
            }
            "incoming" => {
                let edges = graph.incoming_in_order(member.slot).into_iter();
                edges.map(|edge| format!("{} {}", graph.label(edge.from), edge.link.kind)).collect()
            }
            "ratifications" => {
                item.ratifications.iter().map(|entry| Value::from(&entry.value)).collect()
            }
            field => Value::from(item.field(field)),
        }
    }
}
