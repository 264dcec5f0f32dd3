//! Ratifications: which signatures bear on an item, which are stale, and whether they suffice.

use std::collections::BTreeSet;

use super::config::{Config, lookup};
use super::fingerprint::Fingerprint;
use super::graph::{Graph, Member};
use super::item::Item;
use crate::syntax::{Node, Value};
use crate::text::counted;

/// An item, with the configurations that its signatures are read under.
#[derive(Clone, Copy)]
pub(super) struct Signed<'a> {
    pub(super) item: &'a Item,
    /// That of the project being checked, which says who must sign.
    pub(super) consumer: &'a Config,
    /// That of the item's own project, which says which links are signed.
    pub(super) own: &'a Config,
    pub(super) fingerprint: Fingerprint,
    /// `tl migrate` would stamp each signature that has no fingerprint with the current one.
    pub(super) is_backfilled: bool,
}

/// One entry of `ratifications`.
#[derive(Clone, Copy)]
pub(super) struct Signature<'a>(pub(super) &'a Node);

type Links<'a> = BTreeSet<(&'a str, &'a str)>;

impl<'a> Signature<'a> {
    pub(super) fn field(self, key: &str) -> Option<&'a Node> {
        self.0.get(key).filter(|value| value.is_truthy())
    }

    pub(super) fn is_signed(self) -> bool {
        self.field("by").is_some()
    }

    pub(super) fn is_for_deletion(self) -> bool {
        self.0.get("content").is_some_and(|content| content.get("deleted").is_some())
    }

    /// The type and target of each link that was signed; nothing if the record is misshapen.
    pub(super) fn links(self) -> Option<Links<'a>> {
        let Some(links) = self.0.get("links").filter(|links| !links.is_null()) else {
            return Some(Links::new());
        };
        let pair = |link: &'a Node| {
            let text = |key| link.get(key)?.as_str().filter(|text| !text.is_empty());
            (link.entries().len() == 2).then_some((text("type")?, text("target")?))
        };
        links.as_list()?.iter().map(pair).collect()
    }

    pub(super) fn signer(self) -> String {
        self.field("by").map_or("someone".into(), |name| name.text().into_owned())
    }
}

impl<'a> Signed<'a> {
    pub(super) fn entries(self) -> impl Iterator<Item = Signature<'a>> {
        self.item.ratifications.iter().map(Signature)
    }

    /// Signatures of a deletion bear on a tombstone, and the others on any other item.
    pub(super) fn bearing(self) -> impl Iterator<Item = Signature<'a>> {
        self.entries().filter(move |entry| {
            entry.is_signed() && entry.is_for_deletion() == self.item.is_tombstone()
        })
    }

    pub(super) fn is_stamped(self, entry: Signature<'_>) -> bool {
        entry.field("fingerprint").is_some() || self.is_backfilled && entry.is_signed()
    }

    pub(super) fn has_content_moved(self, entry: Signature<'_>) -> bool {
        let Some(stamp) = entry.field("fingerprint") else { return false };
        if entry.is_for_deletion() {
            !Fingerprint::of_deletion(&self.item.uid, self.item.field("deleted").entries())
                .matches(stamp)
        } else {
            !self.item.is_tombstone() && !self.fingerprint.matches(stamp)
        }
    }

    pub(super) fn have_links_moved(self, entry: Signature<'_>) -> bool {
        let is_signed = |(kind, _): &(&str, &str)| self.own.signed_link_types.contains(kind);
        let current =
            || self.item.written_links().map(|link| (&*link.kind, &*link.target)).filter(is_signed);
        let recorded = entry.links().filter(|_| self.is_stamped(entry));
        recorded.is_some_and(|links| {
            !links.into_iter().filter(is_signed).eq(current().collect::<Links<'_>>())
        })
    }

    pub(super) fn is_stale(self, entry: Signature<'_>) -> bool {
        self.has_content_moved(entry) || !entry.is_for_deletion() && self.have_links_moved(entry)
    }

    /// The signatures that count towards the requirement.
    pub(super) fn standing(self) -> impl Iterator<Item = Signature<'a>> {
        let roles = &self.consumer.signing_roles;
        let has_role = |entry: &Signature<'_>| {
            roles.is_empty()
                || entry
                    .field("role")
                    .and_then(|role| role.as_str())
                    .is_some_and(|role| roles.contains(role))
        };
        self.bearing().filter(move |&entry| !self.is_stale(entry)).filter(has_role)
    }

    /// What is still needed, in words; nothing once the requirement is met.
    pub(super) fn shortfall(self) -> Option<String> {
        let requirement = lookup(&self.consumer.requirements, &self.item.kind);
        let is_held = |role: &&str| {
            self.standing().any(|entry| {
                entry.field("role").is_some_and(|held| held.value == Value::string(role))
            })
        };
        let unheld: Vec<_> = requirement
            .iter()
            .flat_map(|needs| needs.roles.iter())
            .filter(|role| !is_held(role))
            .collect();
        let lacking =
            requirement.map_or(1, |needs| needs.signatures).saturating_sub(self.standing().count());
        match (unheld.is_empty(), lacking) {
            (true, 0) => None,
            (true, _) => Some(format!("{} in a declared role", counted(lacking, "more signature"))),
            (false, _) => Some(format!("a signature as {}", crate::text::listed(unheld))),
        }
    }
}

/// Whether an item is a tombstone whose deletion is settled, not merely proposed.
pub(super) fn is_retired(item: &Item, consumer: &Config) -> bool {
    let is_outright = || item.field("deleted").get("outright").is_some_and(|flag| flag.is_truthy());
    let signed = || Signed {
        item,
        consumer,
        own: consumer,
        fingerprint: Fingerprint::of(item, consumer),
        is_backfilled: false,
    };
    item.is_tombstone() && !item.is_broken && (is_outright() || signed().shortfall().is_none())
}

impl Graph {
    /// Migration signs each tombstone from the history, so those of an older project all count.
    pub(crate) fn is_retired(&self, member: &Member) -> bool {
        let item = &member.item;
        item.is_tombstone()
            && !item.is_broken
            && (self.migrates(member) || is_retired(item, &self.config))
    }

    /// A deletion that is settled in its source, whose signatures this project's roles do not accept.
    pub(super) fn is_retired_only_at_home(&self, member: &Member) -> bool {
        is_retired(&member.item, &self.scopes[member.scope].config) && !self.is_retired(member)
    }

    pub(super) fn signed<'a>(&'a self, member: &'a Member) -> Signed<'a> {
        let is_flagged = || member.item.attribute("ambiguous").is_some_and(|flag| flag.is_truthy());
        Signed {
            item: &member.item,
            consumer: &self.config,
            own: &self.scopes[member.scope].config,
            fingerprint: self.fingerprint(member),
            is_backfilled: self.migrates(member) && self.is_grounded(member.slot) && !is_flagged(),
        }
    }
}
