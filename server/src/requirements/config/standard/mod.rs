//! Standards declared as items: the registers, attributes and links that a project must have.
//!
//! `read` makes a declaration of each such item, `in_force` picks those that apply to the project,
//! and `schema` adds what they say to its configuration. `rules::declared` judges by them.

mod condition;
mod in_force;
mod read;
mod schema;
mod value_type;

use std::sync::Arc;

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

pub(crate) use condition::Condition;
pub(crate) use read::attribute_names;
pub(super) use schema::apply;
pub(crate) use value_type::ValueType;

use crate::model::Location;
use crate::requirements::item::Item;
use crate::text::Span;

/// The item types that declare something, in any project.
pub(crate) const DECLARATION_TYPES: [&str; 7] =
    ["base", "type", "enum", "register", "attribute", "link_type", "link"];

#[derive(Debug, Default)]
pub(crate) struct Standard {
    /// What the project is judged by.
    pub(crate) in_force: Declarations,
    /// What its followers are judged by.
    offered: Declarations,
    /// Its own declarations by UID, and those up its chain of schema sources as `ns:UID`.
    by_reference: FxHashMap<SmolStr, Declaration>,
    /// tl reports the first fault only, and then nothing is in force.
    pub(crate) fault: Option<Fault>,
    /// A declaration could not be read, so that what is in force is not known.
    is_unknown: bool,
}

#[derive(Debug)]
pub(crate) struct Fault {
    /// Nothing if the fault is placed in the configuration.
    pub(crate) item: Option<Arc<Item>>,
    pub(crate) span: Span,
    pub(crate) message: String,
}

#[derive(Clone, Debug)]
enum Declaration {
    Base(ValueType),
    Type(ValueType),
    Register(DeclaredRegister),
    Attribute(Box<DeclaredAttribute>),
    LinkType(DeclaredLinkType),
    Link(DeclaredLink),
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Declarations {
    pub(crate) registers: Vec<DeclaredRegister>,
    attributes: Vec<DeclaredAttribute>,
    pub(crate) link_types: Vec<DeclaredLinkType>,
    pub(crate) links: Vec<DeclaredLink>,
}

/// The item that makes a declaration.
#[derive(Clone, Debug)]
pub(crate) struct Declarer {
    /// How the project cites it.
    pub(crate) label: SmolStr,
    item: Arc<Item>,
    is_for_followers: bool,
    /// The prefix or name that this declaration is an alias for, and takes the place of.
    replaces: Option<SmolStr>,
}

#[derive(Clone, Debug)]
pub(crate) struct DeclaredRegister {
    pub(crate) by: Declarer,
    pub(crate) prefix: SmolStr,
    pub(crate) folder: SmolStr,
    pub(crate) item_type: SmolStr,
    pub(crate) is_required: bool,
    pub(crate) has_exactly_one: bool,
    is_normative: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct DeclaredAttribute {
    pub(crate) by: Declarer,
    prefix: SmolStr,
    pub(crate) name: SmolStr,
    pub(crate) value_type: ValueType,
    pub(crate) is_list: bool,
    pub(crate) is_required: bool,
    pub(crate) required_when: Option<Condition>,
    pub(crate) absent_when: Option<Condition>,
    is_normative: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct DeclaredLinkType {
    pub(crate) by: Declarer,
    pub(crate) name: SmolStr,
    grounds: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct DeclaredLink {
    pub(crate) by: Declarer,
    pub(crate) from: SmolStr,
    /// Empty if the link runs to the items of sources other than the schema source.
    pub(crate) to: Vec<SmolStr>,
    pub(crate) link_type: SmolStr,
    pub(crate) min: Option<i64>,
    pub(crate) max: Option<i64>,
    pub(crate) per_target_min: Option<i64>,
    pub(crate) when: Option<Condition>,
    pub(crate) from_when: Option<Condition>,
}

/// The prefix by which declarations know an item, or the target of a link.
pub(crate) fn prefix_of(reference: &str) -> &str {
    let uid = reference.rsplit_once(':').map_or(reference, |(_, uid)| uid);
    uid.rsplit_once('-').map_or(uid, |(prefix, _)| prefix)
}

impl Declarations {
    pub(crate) fn is_empty(&self) -> bool {
        self.registers.is_empty()
            && self.attributes.is_empty()
            && self.link_types.is_empty()
            && self.links.is_empty()
    }

    pub(crate) fn register(&self, prefix: &str) -> Option<&DeclaredRegister> {
        self.registers.iter().find(|register| register.prefix == prefix)
    }

    pub(crate) fn attributes<'a>(
        &'a self,
        prefix: &str,
    ) -> impl Iterator<Item = &'a DeclaredAttribute> + Clone {
        self.attributes.iter().filter(move |attribute| attribute.prefix == prefix)
    }

    pub(crate) fn attribute(&self, prefix: &str, name: &str) -> Option<&DeclaredAttribute> {
        self.attributes(prefix).find(|attribute| attribute.name == name)
    }

    pub(crate) fn link_type(&self, name: &str) -> Option<&DeclaredLinkType> {
        self.link_types.iter().find(|link_type| link_type.name == name)
    }

    /// Whether an item's findings depend on the attributes of the items that link to it.
    pub(crate) fn counts_incoming_links(&self) -> bool {
        self.links.iter().any(|link| link.per_target_min.is_some())
    }
}

impl Declarer {
    pub(crate) fn location(&self) -> Location {
        Location::new(&*self.item.path, self.item.uid_span)
    }
}

impl Fault {
    fn in_item(item: &Arc<Item>, span: Span, message: String) -> Self {
        Self { item: Some(item.clone()), span, message }
    }

    /// At the value of an attribute, or at the item's type if it has no such attribute.
    fn at_attribute(item: &Arc<Item>, key: &str, message: String) -> Self {
        let entry = item.field("attrs").entry(key);
        Self::in_item(item, entry.map_or(item.span_of("type"), |entry| entry.value_span()), message)
    }
}
