//! Ratifications: which signatures apply to an item, which are stale, and whether they suffice.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::config::{Config, lookup};
use super::fingerprint::Fingerprint;
use super::graph::{Content, Graph, Member, NamedFile};
use super::item::Item;
use super::time::{NoTime, Utc};
use crate::model::Behaviour;
use crate::syntax::{Entry, Node, Value};
use crate::text::{Span, counted};

/// An item, with the configurations that its signatures are read under.
#[derive(Clone, Copy)]
pub(super) struct Signed<'a> {
    pub(super) item: &'a Item,
    /// That of the project being checked, which says who must sign.
    pub(super) consumer: &'a Config,
    /// That of the item's own project, which says which links are signed.
    pub(super) own: &'a Config,
    pub(super) fingerprint: Fingerprint,
    pub(super) named_files: &'a [NamedFile],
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

    /// A key's value if it is written, else the first value.
    pub(super) fn span_of(self, key: &str) -> Span {
        self.0.entry(key).or(self.0.entries().first()).map_or(self.0.span, Entry::value_span)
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
    pub(super) fn is_tombstone(self) -> bool {
        self.own.is_tombstone(&self.item.status)
    }

    pub(super) fn entries(self) -> impl Iterator<Item = Signature<'a>> {
        self.item.ratifications.iter().map(Signature)
    }

    /// Signatures of a deletion apply to a tombstone, and the others to any other item.
    pub(super) fn applicable(self) -> impl Iterator<Item = Signature<'a>> {
        self.entries().filter(move |entry| {
            entry.is_signed() && entry.is_for_deletion() == self.is_tombstone()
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
            !self.is_tombstone() && !self.fingerprint.matches(stamp)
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

    /// The files whose digests are not the signed ones, in order. One may be absent on either side.
    pub(super) fn moved_files(self, entry: Signature<'a>) -> BTreeSet<&'a str> {
        let covers_files = self.consumer.behaviour == Behaviour::V5
            && !self.is_tombstone()
            && !entry.is_for_deletion()
            && entry.field("fingerprint").is_some();
        let recorded =
            entry.0.get("files").filter(|files| covers_files && files.as_map().is_some());
        let Some(recorded) = recorded else { return BTreeSet::new() };
        let signed = self.named_files.iter().filter(|file| file.is_signed);
        let now: FxHashMap<_, _> = signed.map(|file| (file.name.as_str(), &file.content)).collect();
        let has_moved = |name: &&str| {
            let signed = recorded.get(name).filter(|digest| !digest.is_null());
            match now.get(name) {
                Some(Content::Digest(now)) => signed.and_then(|then| then.as_str()) != Some(now),
                Some(Content::Refused(_)) => false,
                _ => signed.is_some(),
            }
        };
        recorded.keys().chain(now.keys().copied()).filter(has_moved).collect()
    }

    pub(super) fn is_stale(self, entry: Signature<'a>) -> bool {
        self.has_content_moved(entry)
            || !entry.is_for_deletion() && self.have_links_moved(entry)
            || !self.moved_files(entry).is_empty()
    }

    pub(super) fn has_stale_signature(self) -> bool {
        self.applicable().any(|entry| self.is_stale(entry))
    }

    /// The name and the identifier of each signer, once, whether or not the signature is stale.
    pub(super) fn signers(self) -> Vec<SmolStr> {
        let names = self.applicable().flat_map(|entry| [entry.field("by"), entry.field("id")]);
        let mut seen = BTreeSet::new();
        let names = names.flatten().map(|name| SmolStr::from(name.text()));
        names.filter(|name| seen.insert(name.clone())).collect()
    }

    pub(super) fn latest_time(self) -> Result<Option<Utc>, NoTime> {
        let mut times = self.applicable().filter_map(|entry| entry.field("at"));
        times.try_fold(None, |latest, time| Ok(latest.max(Utc::read(time)?)))
    }

    /// The signatures that count towards the requirement.
    pub(super) fn valid(self) -> impl Iterator<Item = Signature<'a>> {
        let roles = &self.consumer.signing_roles;
        let has_role = |entry: &Signature<'_>| {
            roles.is_empty()
                || entry
                    .field("role")
                    .and_then(|role| role.as_str())
                    .is_some_and(|role| roles.contains(role))
        };
        self.applicable().filter(move |&entry| !self.is_stale(entry)).filter(has_role)
    }

    /// What is still needed, in words; nothing once the requirement is met.
    pub(super) fn shortfall(self) -> Option<String> {
        let requirement = lookup(&self.consumer.requirements, &self.item.kind);
        let is_held = |role: &&str| {
            self.valid().any(|entry| {
                entry.field("role").is_some_and(|held| held.value == Value::string(role))
            })
        };
        let unheld: Vec<_> = requirement
            .iter()
            .flat_map(|needs| needs.roles.iter())
            .filter(|role| !is_held(role))
            .collect();
        let lacking =
            requirement.map_or(1, |needs| needs.signatures).saturating_sub(self.valid().count());
        match (unheld.is_empty(), lacking) {
            (true, 0) => None,
            (true, _) => Some(format!("{} in a declared role", counted(lacking, "more signature"))),
            (false, _) => Some(format!("a signature as {}", crate::text::listed(unheld))),
        }
    }
}

/// Whether an item is a tombstone whose deletion is settled, not merely proposed.
pub(super) fn is_retired(item: &Item, own: &Config, consumer: &Config) -> bool {
    let is_outright = || item.field("deleted").get("outright").is_some_and(|flag| flag.is_truthy());
    let signed = || Signed {
        item,
        consumer,
        own,
        fingerprint: Fingerprint::of(item, consumer),
        named_files: &[],
        is_backfilled: false,
    };
    own.is_tombstone(&item.status)
        && !item.is_broken
        && (is_outright() || signed().shortfall().is_none())
}

impl Graph {
    /// Migration signs each tombstone from the history, so those of an older project all count.
    pub(crate) fn is_retired(&self, member: &Member) -> bool {
        let (item, own) = (&member.item, &self.scopes[member.scope].config);
        member.is_tombstone
            && !item.is_broken
            && (self.migrates(member) || is_retired(item, own, &self.config))
    }

    /// A deletion that is settled in its source, whose signatures this project's roles do not accept.
    pub(super) fn is_retired_only_in_source(&self, member: &Member) -> bool {
        let own = &self.scopes[member.scope].config;
        is_retired(&member.item, own, own) && !self.is_retired(member)
    }

    /// The fingerprint of each signature whose wording has changed since.
    pub(crate) fn outdated_fingerprints<'a>(
        &'a self,
        member: &'a Member,
    ) -> impl Iterator<Item = &'a Node> {
        let signed = self.signed(member);
        let outdated = signed.applicable().filter(move |&entry| signed.has_content_moved(entry));
        outdated.filter_map(|entry| entry.field("fingerprint"))
    }

    pub(crate) fn has_stale_signature(&self, member: &Member) -> bool {
        self.signed(member).has_stale_signature()
    }

    pub(super) fn signed<'a>(&'a self, member: &'a Member) -> Signed<'a> {
        let is_flagged = || member.item.attribute("ambiguous").is_some_and(|flag| flag.is_truthy());
        Signed {
            item: &member.item,
            consumer: &self.config,
            own: &self.scopes[member.scope].config,
            fingerprint: self.fingerprint(member),
            named_files: &member.named_files,
            is_backfilled: self.migrates(member) && self.is_grounded(member) && !is_flagged(),
        }
    }
}
