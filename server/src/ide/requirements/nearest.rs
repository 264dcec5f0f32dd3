//! The items that a reference to nothing may have meant.

use crate::requirements::graph::{Edge, Graph, LOCAL, Member, ScopeId};
use crate::requirements::item::Item;
use crate::requirements::search::best;
use crate::requirements::uid;

pub(super) const MOST_SUGGESTIONS: usize = 3;

/// How a reference came to miss an item, the likeliest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Mistake {
    /// It gives the clause number, or the UID in other case or with other zeros.
    Spelling,
    SwappedDigits,
    /// The UID is right for another namespace, and none was written.
    NoNamespace,
    OneTypo,
    OtherNamespace,
    ShuffledDigits,
    TwoTypos,
}

/// A reference, read leniently.
struct LooseReference {
    /// Nothing if the namespace is not bound.
    scope: Option<ScopeId>,
    name: String,
}

/// The likeliest first: another spelling of the reference, then the items that `link` may end at.
pub(super) fn nearest_items<'a>(
    graph: &'a Graph,
    written: &str,
    link: Option<Edge<'_>>,
    is_wanted: impl Fn(&Member) -> bool,
) -> Vec<&'a Member> {
    let reference = LooseReference::read(graph, written);
    let distance = |member: &'a Member| {
        let (mistake, item) =
            (reference.mistake(member).filter(|_| is_wanted(member))?, &member.item);
        let is_barred = link
            .is_some_and(|edge| !graph.config.allows_link(&edge.link.kind, None, Some(&item.kind)));
        let is_elsewhere = reference.scope != Some(member.scope);
        let rank = (
            mistake != Mistake::Spelling,
            is_barred,
            mistake,
            is_elsewhere,
            member.scope,
            &item.uid,
        );
        Some((rank, member))
    };
    let found = graph.items().filter(|member| !graph.is_retired(member)).filter_map(distance);
    best(found, MOST_SUGGESTIONS)
}

/// The one item whose clause number or UID a reference gives, in the right namespace. It is not the
/// item that holds the reference.
pub(super) fn other_spelling<'a>(
    graph: &'a Graph,
    written: &str,
    holder: Option<&Member>,
) -> Option<&'a Member> {
    let reference = LooseReference::read(graph, written);
    let mut meant = graph.spelt_like(&reference.name).filter(|member| {
        reference.scope == Some(member.scope)
            && reference.mistake(member) == Some(Mistake::Spelling)
            && holder.is_none_or(|holder| holder.id != member.id)
            && !graph.is_retired(member)
    });
    meant.next().filter(|_| meant.next().is_none())
}

impl LooseReference {
    /// People also write `ASVS V2.1.7` and `asvs-SR-0003`.
    fn read(graph: &Graph, written: &str) -> Self {
        let scope_of = |label: &str| graph.scope_named(&label.trim().to_lowercase());
        let separators = written.match_indices([' ', '-', '.']).map(|(at, _)| at);
        let mut loose = separators.filter(|_| !uid::is_uid(written));
        let (scope, name) = match written
            .find(':')
            .or_else(|| loose.find(|&at| scope_of(&written[..at]).is_some()))
        {
            Some(at) => (scope_of(&written[..at]), &written[at + 1..]),
            None => (Some(LOCAL), written),
        };
        Self { scope, name: name.trim().to_uppercase() }
    }

    fn mistake(&self, member: &Member) -> Option<Mistake> {
        let (item, is_here) = (&member.item, self.scope == Some(member.scope));
        if self.is_clause_of(item) {
            return Some(Mistake::Spelling);
        } else if unpadded(&self.name).is_some_and(|wanted| unpadded(&item.uid) == Some(wanted)) {
            return Some(match self.scope {
                _ if is_here => Mistake::Spelling,
                Some(LOCAL) => Mistake::NoNamespace,
                _ => Mistake::OtherNamespace,
            });
        } else if !is_here || item.uid.len().abs_diff(self.name.len()) > 2 {
            return None;
        }
        let is_as_often = |c| self.name.matches(c).count() == item.uid.matches(c).count();
        let is_anagram = || self.name.len() == item.uid.len() && self.name.chars().all(is_as_often);
        match strsim::osa_distance(&item.uid, &self.name) {
            0 => Some(Mistake::Spelling),
            1 if is_anagram() => Some(Mistake::SwappedDigits),
            1 => Some(Mistake::OneTypo),
            2 if is_anagram() => Some(Mistake::ShuffledDigits),
            2 => Some(Mistake::TwoTypos),
            _ => None,
        }
    }

    fn is_clause_of(&self, item: &Item) -> bool {
        item.clause().is_some_and(|clause| {
            clause.eq_ignore_ascii_case(&self.name)
                || !self.name.is_empty()
                    && clause.trim_start_matches(char::is_alphabetic) == self.name
        })
    }
}

/// A UID's prefix, and its number without leading zeros.
fn unpadded(uid: &str) -> Option<(&str, &str)> {
    uid::split(uid).map(|(prefix, number)| (prefix, number.trim_start_matches('0')))
}
