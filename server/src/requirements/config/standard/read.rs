//! From declaration items to declarations, each kind after those that it may link to.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::value_type::{Ordered, Pattern};
use super::{Condition, Declaration, Declarer, Fault, ValueType};
use super::{DeclaredAttribute, DeclaredLink, DeclaredLinkType, DeclaredRegister};
use crate::requirements::config::AttributeKind;
use crate::requirements::item::{Item, Link};
use crate::syntax::Node;
use crate::text::listed;

type Known = FxHashMap<SmolStr, Declaration>;

/// A declaration links only to those of earlier stages.
const STAGES: [&[&str]; 4] =
    [&["base"], &["type", "enum"], &["register", "link_type"], &["attribute", "link"]];

/// The attributes that are read from an item of this type, if it is a declaration.
pub(crate) fn attribute_names(item_type: &str) -> &'static [&'static str] {
    match item_type {
        "base" => &["name"],
        "type" => &["min", "max", "pattern"],
        "enum" => &["values"],
        "register" => &["prefix", "dir", "holds", "required", "exactly_one", "normative", "scope"],
        "attribute" => {
            &["name", "required", "required_when", "absent_when", "list", "normative", "scope"]
        }
        "link_type" => &["name", "grounds", "scope"],
        "link" => &["min", "max", "per_target_min", "when", "from_when", "outside", "scope"],
        _ => &[],
    }
}

/// Adds the declarations that these live items make, by their UIDs.
pub(super) fn read_all(items: &[&Arc<Item>], known: &mut Known) -> Result<(), Fault> {
    for stage in STAGES {
        for &item in items.iter().filter(|item| stage.contains(&item.kind.as_str())) {
            let declaration = Reader { item, known }.read()?;
            known.insert(item.uid.clone(), declaration);
        }
    }
    let may_alias = ["register", "attribute", "link_type"];
    for &item in items.iter().filter(|item| may_alias.contains(&item.kind.as_str())) {
        for link in item.written_links().filter(|link| link.kind == "aliases") {
            let alias = Reader { item, known }.alias(link)?;
            known.insert(item.uid.clone(), alias);
        }
    }
    Ok(())
}

#[derive(Clone, Copy)]
struct Reader<'a> {
    item: &'a Arc<Item>,
    known: &'a Known,
}

impl<'a> Reader<'a> {
    fn read(self) -> Result<Declaration, Fault> {
        Ok(match self.item.kind.as_str() {
            "base" => Declaration::Base(self.base()?),
            "type" => Declaration::Type(self.value_type()?),
            "enum" => Declaration::Type(self.enumeration()?),
            "register" => Declaration::Register(self.register()?),
            "link_type" => Declaration::LinkType(DeclaredLinkType {
                name: self.text("name")?,
                grounds: self.flag("grounds", false)?,
                by: self.declarer(true)?,
            }),
            "attribute" => Declaration::Attribute(self.attribute()?.into()),
            _ => Declaration::Link(self.link()?),
        })
    }

    fn base(self) -> Result<ValueType, Fault> {
        ValueType::of_base(&self.text("name")?).ok_or_else(|| {
            let bases = listed(AttributeKind::names().chain(["file"]));
            self.fault("name", format!("a base is one of {bases}"))
        })
    }

    fn linked_base(self) -> Result<ValueType, Fault> {
        match self.resolve(self.only_link("has_type")?)? {
            (_, Declaration::Base(base)) => Ok(base.clone()),
            (link, _) => Err(self.wrong_target(link, "a `base`")),
        }
    }

    fn value_type(self) -> Result<ValueType, Fault> {
        let mut declared = self.linked_base()?;
        (declared.min, declared.max) =
            (self.bound("min", &declared)?, self.bound("max", &declared)?);
        if let Some(pattern) = self.given("pattern") {
            let is_string = declared.kind == AttributeKind::String && !declared.is_file;
            let read = match is_string {
                true => Pattern::new(&pattern.text()),
                false => Err("only a type with the base `string` has a `pattern`".to_owned()),
            };
            declared.pattern = Some(read.map_err(|message| self.fault("pattern", message))?);
        }
        Ok(declared)
    }

    fn bound(self, key: &str, base: &ValueType) -> Result<Option<Ordered>, Fault> {
        let Some(bound) = self.given(key) else { return Ok(None) };
        if !base.is_ordered() {
            return Err(self.fault(key, format!("only a number or a date has a `{key}`")));
        }
        let wrong = || self.fault(key, format!("`{key}` must be {}", base.kind.description()));
        base.read_ordered(bound).ok_or_else(wrong).map(Some)
    }

    fn enumeration(self) -> Result<ValueType, Fault> {
        let mut declared = self.linked_base()?;
        if declared.kind != AttributeKind::Enum {
            return Err(self.wrong_target(self.only_link("has_type")?, "the base `enum`"));
        }
        let written = self.given("values").filter(|values| values.is_truthy());
        let values: Vec<SmolStr> = match written {
            Some(list) if list.is_list_of_strings() => {
                list.items().iter().map(|value| value.text().trim().into()).collect()
            }
            Some(text) if text.as_list().is_none() => {
                text.text().split(',').map(|value| value.trim().into()).collect()
            }
            _ => Vec::new(),
        };
        declared.values = values.into_iter().filter(|value| !value.is_empty()).collect();
        if declared.values.is_empty() {
            return Err(
                self.fault("values", "an `enum` needs `values`, a list of texts".to_owned())
            );
        }
        Ok(declared)
    }

    fn register(self) -> Result<DeclaredRegister, Fault> {
        Ok(DeclaredRegister {
            prefix: self.text("prefix")?,
            folder: self.text("dir")?,
            item_type: self.text("holds")?,
            is_required: self.flag("required", true)?,
            has_exactly_one: self.flag("exactly_one", false)?,
            by: self.declarer(true)?,
            is_normative: self.flag("normative", true)?,
        })
    }

    fn attribute(self) -> Result<DeclaredAttribute, Fault> {
        let name = self.text("name")?;
        let register = self.linked_register(self.only_link("belongs_to")?)?;
        let value_type = match self.resolve(self.only_link("has_type")?)? {
            (_, Declaration::Type(value_type)) => value_type.clone(),
            (link, _) => return Err(self.wrong_target(link, "a `type` or an `enum`")),
        };
        Ok(DeclaredAttribute {
            prefix: register.prefix.clone(),
            name,
            value_type,
            required_when: self.condition("required_when")?,
            absent_when: self.condition("absent_when")?,
            is_required: self.flag("required", false)?,
            is_list: self.flag("list", false)?,
            by: self.declarer(register.by.is_for_followers)?,
            is_normative: self.flag("normative", false)?,
        })
    }

    fn link(self) -> Result<DeclaredLink, Fault> {
        let from = self.linked_register(self.only_link("from")?)?;
        let prefix = |link| Ok(self.linked_register(link)?.prefix.clone());
        let to = self.links("to").map(prefix).collect::<Result<Vec<_>, Fault>>()?;
        let per_target_min = self.count("per_target_min")?;
        match self.flag("outside", false)? {
            true if !to.is_empty() || per_target_min.is_some() => {
                let message = "a link that runs `outside` has neither `to` nor `per_target_min`";
                return Err(self.fault("outside", message.to_owned()));
            }
            false if to.is_empty() => return Err(self.missing_link("at least one `to`")),
            _ => {}
        }
        let link_type = match self.resolve(self.only_link("via")?)? {
            (_, Declaration::LinkType(link_type)) => link_type.name.clone(),
            (link, _) => return Err(self.wrong_target(link, "a `link_type`")),
        };
        Ok(DeclaredLink {
            from: from.prefix.clone(),
            to,
            link_type,
            when: self.condition("when")?,
            from_when: self.condition("from_when")?,
            min: self.count("min")?,
            max: self.count("max")?,
            per_target_min,
            by: self.declarer(from.by.is_for_followers)?,
        })
    }

    /// The target's definition, under this item's name.
    fn alias(self, link: &'a Link) -> Result<Declaration, Fault> {
        let mut alias = self.resolve(link)?.1.clone();
        let (by, name, new_name) = match (&mut alias, self.known.get(&self.item.uid)) {
            (Declaration::Register(alias), Some(Declaration::Register(own))) => {
                alias.folder = own.folder.clone();
                (&mut alias.by, &mut alias.prefix, &own.prefix)
            }
            (Declaration::Attribute(alias), Some(Declaration::Attribute(own))) => {
                (&mut alias.by, &mut alias.name, &own.name)
            }
            (Declaration::LinkType(alias), Some(Declaration::LinkType(own))) => {
                (&mut alias.by, &mut alias.name, &own.name)
            }
            _ => return Err(self.wrong_target(link, &format!("another `{}`", self.item.kind))),
        };
        by.label = link.target.clone();
        by.is_for_followers = false;
        by.replaces = Some(std::mem::replace(name, new_name.clone()));
        by.item = self.item.clone();
        Ok(alias)
    }

    fn declarer(self, is_for_followers_by_default: bool) -> Result<Declarer, Fault> {
        let is_for_followers = match self.item.attribute("scope").map(|scope| scope.as_str()) {
            None => is_for_followers_by_default,
            Some(Some("followers")) => true,
            Some(Some("this-graph")) => false,
            Some(_) => {
                let message = "`scope` must be `followers` or `this-graph`";
                return Err(self.fault("scope", message.to_owned()));
            }
        };
        let (label, item) = (self.item.uid.clone(), self.item.clone());
        Ok(Declarer { label, item, is_for_followers, replaces: None })
    }

    fn given(self, key: &str) -> Option<&'a Node> {
        self.item.attribute(key).filter(|value| !value.is_null())
    }

    fn text(self, key: &str) -> Result<SmolStr, Fault> {
        let value = self.given(key).filter(|value| value.is_truthy());
        value.map(|value| value.text().into()).ok_or_else(|| {
            let kind = &self.item.kind;
            self.fault(
                key,
                format!(
                    "an item of type `{kind}` is a declaration, and needs the attribute `{key}`"
                ),
            )
        })
    }

    fn flag(self, key: &str, default: bool) -> Result<bool, Fault> {
        let flag = self.item.attribute(key).map_or(Some(default), |flag| flag.as_bool());
        flag.ok_or_else(|| self.fault(key, format!("`{key}` must be true or false")))
    }

    fn count(self, key: &str) -> Result<Option<i64>, Fault> {
        let wrong = || self.fault(key, format!("`{key}` must be a whole number"));
        self.given(key).map(|count| count.as_int().ok_or_else(wrong)).transpose()
    }

    fn condition(self, key: &str) -> Result<Option<Condition>, Fault> {
        let written = self.given(key).filter(|condition| condition.is_truthy());
        let parsed = written.map(|condition| Condition::parse(&condition.text()));
        parsed.transpose().map_err(|message| self.fault(key, message))
    }

    fn links(self, kind: &'a str) -> impl Iterator<Item = &'a Link> {
        self.item.written_links().filter(move |link| link.kind == kind)
    }

    fn only_link(self, kind: &'a str) -> Result<&'a Link, Fault> {
        let mut links = self.links(kind);
        let first = links.next().ok_or_else(|| self.missing_link(&format!("one `{kind}`")))?;
        let Some(second) = links.next() else { return Ok(first) };
        let message = format!("this declaration has a `{kind}` link already");
        Err(Fault::in_item(self.item, second.kind_span, message))
    }

    fn resolve(self, link: &'a Link) -> Result<(&'a Link, &'a Declaration), Fault> {
        let declaration = self.known.get(&link.target).ok_or_else(|| {
            let message = format!(
                "`{}` is not a declaration that a `{}` link can name",
                link.target, link.kind
            );
            Fault::in_item(self.item, link.target_span, message)
        })?;
        Ok((link, declaration))
    }

    fn linked_register(self, link: &'a Link) -> Result<&'a DeclaredRegister, Fault> {
        match self.resolve(link)? {
            (_, Declaration::Register(register)) => Ok(register),
            _ => Err(self.wrong_target(link, "a `register`")),
        }
    }

    fn fault(self, key: &str, message: String) -> Fault {
        Fault::at_attribute(self.item, key, message)
    }

    fn missing_link(self, what: &str) -> Fault {
        let message =
            format!("an item of type `{}` is a declaration, and needs {what} link", self.item.kind);
        Fault::in_item(self.item, self.item.span_of("type"), message)
    }

    fn wrong_target(self, link: &Link, what: &str) -> Fault {
        let message = format!("this `{}` link must lead to {what}", link.kind);
        Fault::in_item(self.item, link.target_span, message)
    }
}
