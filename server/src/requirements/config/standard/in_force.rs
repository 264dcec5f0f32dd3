//! Which declarations a project is judged by, and which it offers to its followers.

use std::sync::Arc;

use smol_str::{SmolStr, format_smolstr};

use super::{Condition, Declaration, Declarations, Declarer, Fault, Standard, read};
use crate::requirements::config::{Config, lookup};
use crate::requirements::item::Item;
use crate::syntax::{Node, Value};
use crate::text::Span;

/// What a project's standard is made from.
pub(super) struct Inputs<'a> {
    /// Its live declaration items.
    pub(super) items: Vec<&'a Arc<Item>>,
    /// Its own `throughline.toml`.
    pub(super) file: &'a Node,
    /// Its schema source, with the namespace that it has here.
    pub(super) parent: Option<(&'a str, &'a Config)>,
    /// Where in the file a fault in an inherited declaration is placed.
    pub(super) anchor: Span,
}

impl Inputs<'_> {
    pub(super) fn standard(&self) -> Result<Standard, Fault> {
        let mut standard = Standard::default();
        if let Some((namespace, parent)) = self.parent {
            for (reference, declaration) in &parent.standard.by_reference {
                let reference = qualified(namespace, reference);
                standard.by_reference.insert(reference, declaration.clone());
            }
        }
        read::read_all(&self.items, &mut standard.by_reference)?;
        let own = || self.items.iter().filter_map(|item| standard.by_reference.get(&item.uid));
        let is_offered = |declaration: &&Declaration| {
            declaration.declarer().is_some_and(|by| by.is_for_followers)
        };
        let offered = self.collect(own().filter(is_offered).cloned())?;
        let mut in_force = match self.parent {
            None => self.check_version().and_then(|()| self.collect(own().cloned()))?,
            Some((namespace, parent)) => {
                self.check_declared_once(&offered, parent)?;
                let inherited = parent.standard.offered.cited_as(namespace);
                let added = own().filter(|declaration| !is_offered(declaration)).cloned();
                self.collect(inherited.chain(added))?
            }
        };
        for above in self.parent.iter().flat_map(|(_, parent)| parent.chain()) {
            for link_type in &above.standard.offered.link_types {
                if in_force.link_type(&link_type.name).is_none() {
                    in_force.link_types.push(link_type.clone());
                }
            }
        }
        in_force.apply_aliases();
        self.check_conditions(&in_force)?;
        Ok(Standard { in_force, offered, ..standard })
    }

    fn collect(&self, all: impl Iterator<Item = Declaration>) -> Result<Declarations, Fault> {
        let mut collected = Declarations::default();
        for declaration in all {
            if let Some((key, earlier)) = collected.clash(&declaration)
                && let Some(by) = declaration.declarer()
            {
                let message = format!(
                    "`{}` declares this `{key}` too; choose another, or link to it with `aliases`",
                    earlier.label
                );
                return Err(self.fault(by, key, message));
            }
            match declaration {
                Declaration::Register(register) => collected.registers.push(register),
                Declaration::Attribute(attribute) => collected.attributes.push(*attribute),
                Declaration::LinkType(link_type) => collected.link_types.push(link_type),
                Declaration::Link(link) => collected.links.push(link),
                Declaration::Base(_) | Declaration::Type(_) => {}
            }
        }
        Ok(collected)
    }

    fn check_version(&self) -> Result<(), Fault> {
        match self.file.at(&["project", "meta_standard"]) {
            Some(version) if version.value != Value::Int(1) => {
                Err(in_file(version.span, "tl reads only `meta_standard = 1`".to_owned()))
            }
            _ => Ok(()),
        }
    }

    /// A follower's own file may not repeat what items declare.
    fn check_declared_once(&self, offered: &Declarations, parent: &Config) -> Result<(), Fault> {
        let twice = |span, name: &str, by: &Declarer| {
            Err(in_file(
                span,
                format!("`{name}` is declared by `{}` too; remove it here", by.label),
            ))
        };
        let written_type = |name| self.file.get("types")?.entry(name);
        for register in &offered.registers {
            if let Some(written) = written_type(&register.item_type) {
                return twice(written.key.span, &register.item_type, &register.by);
            }
        }
        let lists = [["links", "types"], ["grounding", "ground_link_types"]];
        for name in lists.iter().filter_map(|list| self.file.at(list)).flat_map(|list| list.items())
        {
            if let Some(declared) = offered.link_type(&name.text()) {
                return twice(name.span, &declared.name, &declared.by);
            }
        }
        for register in &parent.standard.offered.registers {
            let attrs =
                written_type(&register.item_type).and_then(|kind| kind.value.entry("attrs"));
            if let Some(attrs) = attrs.filter(|attrs| attrs.value.is_truthy()) {
                let message = format!(
                    "the schema source declares `{}` by items, so add an attribute with an \
                     `attribute` item that has `scope: this-graph`",
                    register.item_type
                );
                return Err(in_file(attrs.key.span, message));
            }
        }
        Ok(())
    }

    fn check_conditions(&self, declared: &Declarations) -> Result<(), Fault> {
        let check = |by, key, condition: &Option<Condition>, own: Option<&str>| {
            let checked = condition.iter().try_for_each(|condition| condition.check(declared, own));
            checked.map_err(|message| self.fault(by, key, message))
        };
        for attribute in &declared.attributes {
            let (by, own) = (&attribute.by, Some(attribute.prefix.as_str()));
            check(by, "required_when", &attribute.required_when, own)?;
            check(by, "absent_when", &attribute.absent_when, own)?;
        }
        for link in &declared.links {
            check(&link.by, "when", &link.when, None)?;
            check(&link.by, "from_when", &link.from_when, Some(&link.from))?;
        }
        Ok(())
    }

    fn fault(&self, by: &Declarer, key: &str, message: String) -> Fault {
        if self.items.iter().any(|own| Arc::ptr_eq(own, &by.item)) {
            Fault::at_attribute(&by.item, key, message)
        } else {
            in_file(self.anchor, format!("in `{}`: {message}", by.label))
        }
    }
}

fn in_file(span: Span, message: String) -> Fault {
    Fault { item: None, span, message }
}

/// A reference that has a namespace keeps it, since sources' own sources are bound by their names.
fn qualified(namespace: &str, reference: &SmolStr) -> SmolStr {
    if reference.contains(':') {
        reference.clone()
    } else {
        format_smolstr!("{namespace}:{reference}")
    }
}

impl Declaration {
    /// Nothing for a base or a type, which apply only through attributes.
    fn declarer(&self) -> Option<&Declarer> {
        match self {
            Self::Base(_) | Self::Type(_) => None,
            Self::Register(register) => Some(&register.by),
            Self::Attribute(attribute) => Some(&attribute.by),
            Self::LinkType(link_type) => Some(&link_type.by),
            Self::Link(link) => Some(&link.by),
        }
    }
}

impl Declarations {
    /// These declarations as a follower sees them.
    fn cited_as(&self, namespace: &str) -> impl Iterator<Item = Declaration> + use<> {
        let Self { mut registers, mut attributes, mut link_types, mut links } = self.clone();
        let declarers = (registers.iter_mut().map(|one| &mut one.by))
            .chain(attributes.iter_mut().map(|one| &mut one.by))
            .chain(link_types.iter_mut().map(|one| &mut one.by))
            .chain(links.iter_mut().map(|one| &mut one.by));
        declarers.for_each(|by| by.label = qualified(namespace, &by.label));
        (registers.into_iter().map(Declaration::Register))
            .chain(attributes.into_iter().map(|one| Declaration::Attribute(one.into())))
            .chain(links.into_iter().map(Declaration::Link))
            .chain(link_types.into_iter().map(Declaration::LinkType))
    }

    /// The attribute in which a declaration repeats an earlier one, and that one.
    fn clash(&self, new: &Declaration) -> Option<(&'static str, &Declarer)> {
        match new {
            Declaration::Register(new) => {
                let same_prefix = self.register(&new.prefix).map(|old| ("prefix", &old.by));
                let same_folder = self.registers.iter().find(|old| old.folder == new.folder);
                same_prefix.or(same_folder.map(|old| ("dir", &old.by)))
            }
            Declaration::Attribute(new) => {
                Some(("name", &self.attribute(&new.prefix, &new.name)?.by))
            }
            Declaration::LinkType(new) => Some(("name", &self.link_type(&new.name)?.by)),
            _ => None,
        }
    }

    /// Drops what the aliases replace, and has all that named it name them.
    fn apply_aliases(&mut self) {
        let renaming = |by: &Declarer, name: &SmolStr| Some((by.replaces.clone()?, name.clone()));
        let prefixes: Vec<_> =
            self.registers.iter().filter_map(|one| renaming(&one.by, &one.prefix)).collect();
        let link_types: Vec<_> =
            self.link_types.iter().filter_map(|one| renaming(&one.by, &one.name)).collect();
        let attributes: Vec<_> =
            self.attributes.iter().filter_map(|one| renaming(&one.by, &one.prefix)).collect();
        self.registers.retain(|one| lookup(&prefixes, &one.prefix).is_none());
        self.link_types.retain(|one| lookup(&link_types, &one.name).is_none());
        self.attributes.retain(|one| !attributes.contains(&(one.name.clone(), one.prefix.clone())));

        let rename = |name: &mut SmolStr, renamings: &[(SmolStr, SmolStr)]| {
            *name = lookup(renamings, name).unwrap_or(name).clone();
        };
        self.attributes.iter_mut().for_each(|attribute| rename(&mut attribute.prefix, &prefixes));
        for link in &mut self.links {
            link.to.iter_mut().chain([&mut link.from]).for_each(|end| rename(end, &prefixes));
            rename(&mut link.link_type, &link_types);
        }
    }
}
