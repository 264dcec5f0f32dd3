//! An item's UID, file name and keys.

use std::path::Path;
use std::sync::Arc;

use super::{Report, file_name as name_of};
use crate::model::{Behaviour, Change, Finding, Fix, Location, slashed};
use crate::requirements::Project;
use crate::requirements::behaviour::LATER_RELEASES_ADVICE;
use crate::requirements::codes::{
    HIDDEN_ITEM, INVALID_ITEM, INVALID_SOURCE, KEY_COLLISION, UID_COLLISION, UID_FILENAME,
    UID_GRAMMAR, UID_TAKEN, UNKNOWN_KEY,
};
use crate::requirements::graph::{Graph, LOCAL, Member, ScopeId};
use crate::requirements::item::{Item, LATER_ITEM_KEYS, item_keys};
use crate::requirements::uid::{self, MAX_PREFIX, is_uid};

/// How many of the other copies a collision points at.
const COPIES_SHOWN: usize = 8;

/// Marks each copy of a UID. Where tl lets one copy replace another unseen, that is advice.
pub(super) fn collisions(graph: &Graph, member: &Member, report: &mut Report<'_>) {
    let others = || graph.copies(member.slot).filter(|other| other.id != member.id);
    let collides = |other: &Member| {
        let is_same_register =
            member.scope == other.scope && Arc::ptr_eq(&member.register, &other.register);
        is_same_register || graph.register_prefix(member) != graph.register_prefix(other)
    };
    let Some(first) = others().next() else { return };
    let (uid, span) = (&member.item.uid, member.item.uid_span);
    let finding = match others().find(|other| collides(other)) {
        Some(other) => Finding::new(
            UID_COLLISION,
            span,
            format!("`{uid}` is also the UID of {}", with_folder(&other.item.path)),
        ),
        // Two sources under one name are refused on their declarations.
        None if member.is_shadowed && [LOCAL, first.scope].contains(&member.scope) => {
            let message = format!(
                "tl files `{}` under the same name, and drops this item unseen",
                graph.label(first)
            );
            Finding::new(HIDDEN_ITEM, span, message)
        }
        None => return,
    };
    let relate = |finding: Finding, other: &Member| {
        finding.with_related(Location::new(&*other.item.path, other.item.uid_span), "another copy")
    };
    report.add(others().take(COPIES_SHOWN).fold(finding, relate));
}

/// Two branches that each add an item give both the next free UID.
pub(super) fn taken_in_base(project: &Project, member: &Member, report: &mut Report<'_>) {
    let (item, baseline) = (&member.item, project.baseline().filter(|_| member.scope == LOCAL));
    let Some(other) = baseline.and_then(|baseline| baseline.fork.items()?.get(&item.uid)) else {
        return;
    };
    // The same item can reach both branches, as by a cherry-pick.
    if ["title", "text"].iter().any(|key| other.field(key) != item.field(key)) {
        let message = format!(
            "the base has given `{}` to another item, “{}”; give this one a free UID before the \
             merge",
            item.uid,
            other.caption()
        );
        report.say(UID_TAKEN, item.uid_span, message);
    }
}

/// A `key` names the request that created an item, so two items with one key were created twice.
pub(super) fn key_collisions(graph: &Graph, member: &Member, report: &mut Report<'_>) {
    let others = graph.key_holders(member).filter(|other| other.id != member.id);
    let Some(first) = others.min_by_key(|other| other.order()) else { return };
    let message = format!("`{}` has the same `key`", graph.label(first));
    let other = first.item.location_of("key");
    let finding = Finding::new(KEY_COLLISION, member.item.span_of("key"), message);
    report.add(finding.with_related(other, "the other item"));
}

/// Copies in two registers have one file name, so the folder tells them apart.
fn with_folder(path: &Path) -> String {
    slashed(path, path.ancestors().nth(2).unwrap_or(path))
}

/// tl stops at a borrowed UID that it cannot mangle into a name of its own.
pub(super) fn borrowed_name(member: &Member, report: &mut Report<'_>) {
    let item = &member.item;
    if member.scope != LOCAL && !item.is_broken && !is_uid(&item.uid) {
        report.say(
            INVALID_ITEM,
            item.uid_span,
            format!("`{}` is not a UID, so it cannot be borrowed", item.uid),
        );
    }
}

/// The faults of a source's prefix once it is mangled. `prefix` is as the source writes it.
pub(super) fn mangled_prefix(
    graph: &Graph,
    scope: ScopeId,
    prefix: &str,
) -> Option<(&'static crate::model::Rule, String)> {
    let (name, mangled) =
        (&graph.scopes[scope].name, uid::mangled(&graph.scopes[scope].name, prefix));
    let (owner, owned) = graph.owner_of(&mangled)?;
    let joined = format!("tl joins `{name}` and the prefix `{prefix}` into `{mangled}`");
    if mangled.len() > MAX_PREFIX {
        Some((
            INVALID_SOURCE,
            format!(
                "{joined}, which is longer than {MAX_PREFIX} characters; choose a shorter namespace"
            ),
        ))
    } else if (owner, owned) != (scope, prefix) {
        Some((
            INVALID_SOURCE,
            format!(
                "{joined}, as it does `{}` and `{owned}`; rename one namespace",
                graph.scopes[owner].name
            ),
        ))
    } else if graph.scopes[LOCAL].registers.iter().any(|register| register.prefix == mangled) {
        let (rule, outcome) = match graph.config.behaviour {
            Behaviour::V4 => {
                (HIDDEN_ITEM, ", and then takes that register's items for borrowed ones")
            }
            Behaviour::V5 => (INVALID_SOURCE, "; choose another namespace"),
        };
        Some((rule, format!("{joined}, the prefix of a register here{outcome}")))
    } else {
        None
    }
}

pub(super) fn file_name(member: &Member, report: &mut Report<'_>) {
    let item = &member.item;
    let name = name_of(&item.path);
    if name.strip_suffix(".yml") == Some(&item.uid) || item.is_broken {
        return;
    }
    let wanted = format!("{}.yml", item.uid);
    let mut finding = Finding::new(
        UID_FILENAME,
        item.uid_span,
        format!("this file is `{name}`, and its UID asks for `{wanted}`"),
    );
    if is_uid(&item.uid) {
        let change =
            Change::Move { from: item.path.to_path_buf(), to: item.path.with_file_name(&wanted) };
        finding.fixes.push(Fix::new(format!("Rename the file to `{wanted}`"), vec![change]));
    }
    report.add(finding);
}

pub(super) fn grammar_and_keys(item: &Item, report: &mut Report<'_>) {
    if !is_uid(&item.uid) {
        let message = format!(
            "`{}` is not a UID: 2 to 16 capitals or digits, a hyphen and a number",
            item.uid
        );
        report.say(UID_GRAMMAR, item.uid_span, message);
    }
    let known = item_keys(report.config.behaviour);
    for entry in item.fields.entries() {
        let key = entry.name();
        if known.clone().any(|known| known == key) {
            continue;
        }
        let message = if LATER_ITEM_KEYS.contains(&key) {
            format!("tl 4.2.0 has no field `{key}`{LATER_RELEASES_ADVICE}")
        } else {
            format!(
                "`{}` is not a field of an item, and attributes go under `attrs`",
                entry.key.value
            )
        };
        let absent = known.clone().filter(|key| item.fields.get(key).is_none());
        let finding = Finding::new(UNKNOWN_KEY, entry.key.span, message);
        report.add(finding.suggesting(&item.path, key, absent));
    }
}
