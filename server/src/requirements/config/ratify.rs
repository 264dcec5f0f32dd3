//! `[ratify]`: which links are signed, and who must sign.

use std::sync::LazyLock;

use regex::Regex;

use super::reader::{Reader, find};
use super::{Config, Requirement, known_keys};
use crate::syntax::Entry;

static IDENTIFIER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^[a-z][a-z0-9+.-]*:\S.*$").expect("the pattern is valid"));

pub(super) fn read(reader: &mut Reader<'_>, config: &mut Config) {
    let ratify = reader.section("ratify");
    for entry in ratify {
        reader.one_of(&entry.key, "a key of `[ratify]`", known_keys(&["ratify"], config.behaviour));
    }
    if let Some(flag) = find(ratify, "moves_status") {
        reader.flag(flag);
    }
    if let Some(entry) = find(ratify, "signed_links") {
        let names = reader.strings(entry, "a list of link types");
        names.iter().for_each(|name| reader.declared(name, "links", &config.link_types));
        config.signed_link_types = names.iter().map(|name| name.text()).collect();
    }
    let roles = reader.strict_table(find(ratify, "roles"));
    roles.iter().for_each(|role| check_holders(reader, role));
    config.signing_roles = roles.iter().map(Entry::name).collect();
    for entry in reader.strict_table(find(ratify, "requires")) {
        let requirement = read_requirement(reader, entry, config);
        config.requirements.push((entry.name().into(), requirement));
    }
}

fn check_holders<'a>(reader: &mut Reader<'a>, role: &'a Entry) {
    const EXPECTED: &str = "a list of identifiers such as \"email:ada@example.com\"";
    if role.value.as_list().is_some_and(<[_]>::is_empty) {
        reader.expected(role, EXPECTED);
    }
    let holders = reader.strings(role, EXPECTED);
    for (index, holder) in holders.iter().enumerate() {
        let identifier = holder.text().trim().to_owned();
        if !IDENTIFIER.is_match(&identifier) {
            let message =
                format!("`{identifier}` must start with its scheme, such as `email:` or `github:`");
            reader.refuse(holder.span, message);
        } else if holders[..index].iter().any(|earlier| earlier.text().trim() == identifier) {
            reader.refuse(holder.span, format!("`{identifier}` holds this role already"));
        }
    }
}

fn read_requirement<'a>(reader: &mut Reader<'a>, entry: &'a Entry, config: &Config) -> Requirement {
    let mut requirement = Requirement { roles: Default::default(), signatures: 1 };
    if reader.damaged.contains(&"ratify") && reader.damaged.contains(&"types") {
        // The roles and types that it names may be in a schema source that is not there.
        return requirement;
    }
    if config.signing_roles.is_empty() {
        reader.refuse(
            entry.key.span,
            "a requirement needs roles; declare `[ratify.roles]`".to_owned(),
        );
        return requirement;
    }
    if !config.types.is_empty() {
        reader.one_of(
            &entry.key,
            "a declared type",
            config.types.iter().map(|kind| kind.name.as_str()),
        );
    }
    for field in reader.strict_table(Some(entry)) {
        reader.one_of(&field.key, "a key of a requirement", ["roles", "signatures"].into_iter());
        match (field.name(), field.value.as_int()) {
            ("roles", _) => {
                let mut roles = reader.strings(field, "a list of roles").to_vec();
                roles.retain(|role| {
                    reader.one_of(role, "a declared role", config.signing_roles.iter())
                });
                requirement.roles = roles.iter().map(|role| role.text()).collect();
            }
            ("signatures", Some(count @ 1..)) => requirement.signatures = count as usize,
            ("signatures", _) => reader.expected(field, "a whole number of at least 1"),
            _ => {}
        }
    }
    requirement
}
