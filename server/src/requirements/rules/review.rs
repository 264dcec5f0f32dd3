//! What people have confirmed: reviews, flags and signatures. Nothing here offers a fix, since
//! each is a person's judgement.

use super::Report;
use crate::model::{Finding, Location};
use crate::requirements::codes::{
    AMBIGUOUS, AWAITING_SIGNATURES, INVALID_ITEM, RATIFIED_CONTENT_MISMATCH, RATIFIED_STALE,
    UNRATIFIED, UNREVIEWED,
};
use crate::requirements::config::Config;
use crate::requirements::fingerprint::Fingerprint;
use crate::requirements::graph::{Graph, Member};
use crate::requirements::item::Item;
use crate::requirements::signatures::{Signature, Signed};
use crate::syntax::Entry;

pub(super) fn judge(graph: &Graph, member: &Member, report: &mut Report<'_>) {
    let item = &member.item;
    ambiguity(item, report);
    review(graph, member, report);
    machine_origin(&graph.config, item, report);
    if !item.ratifications.is_empty() || item.is_tombstone() {
        signatures(graph.signed(member), report);
    }
}

fn ambiguity(item: &Item, report: &mut Report<'_>) {
    let Some(flag) = item.field("attrs").entry("ambiguous") else { return };
    if flag.value.is_truthy() && !item.is_tombstone() {
        let reasons = item.attribute("suspect_reasons").into_iter().flat_map(|list| list.items());
        let reasons: String = reasons.map(|reason| format!("; {}", reason.value)).collect();
        report.say(AMBIGUOUS, flag.key.span, format!("this item is flagged as ambiguous{reasons}"));
    }
}

fn review(graph: &Graph, member: &Member, report: &mut Report<'_>) {
    let reviewed = member.item.field("reviewed");
    if !reviewed.is_null() && !graph.fingerprint(member).matches(reviewed) {
        let message = "this item has changed since it was last reviewed";
        report.say(UNREVIEWED, member.item.span_of("reviewed"), message);
    }
}

fn is_alive(config: &Config, item: &Item) -> bool {
    !item.is_tombstone() && !config.is_dead(&item.status)
}

fn is_signed(item: &Item) -> bool {
    item.ratifications.iter().any(|entry| Signature(entry).is_signed())
}

fn machine_origin(config: &Config, item: &Item, report: &mut Report<'_>) {
    let Some(origin) = item.attribute("origin") else { return };
    let is_machine = origin.as_str().is_some_and(|name| config.ai_origins.contains(name));
    if is_machine && is_alive(config, item) && !is_signed(item) {
        let message =
            format!("this item's origin is `{}`, and no person has ratified it", origin.value);
        report.say(UNRATIFIED, origin.span, message);
    }
}

fn signatures(signed: Signed<'_>, report: &mut Report<'_>) {
    let (config, item) = (signed.consumer, signed.item);
    if !config.signing_roles.is_empty()
        && let Some(role) = signed
            .bearing()
            .find_map(|entry| entry.0.get("role").filter(|role| role.is_collection()))
    {
        let message = format!("`role` must be one word, and this is {}", role.kind());
        return report.say(INVALID_ITEM, role.span, message);
    }
    let is_any_stale = signed.bearing().any(|entry| signed.is_stale(entry));
    let is_awaiting = match signed.bearing().next() {
        None if item.is_tombstone() => {
            report.say(
                UNRATIFIED,
                item.span_of("status"),
                "this deletion is only proposed: no person has ratified it",
            );
            false
        }
        _ if item.is_tombstone() => !is_any_stale,
        _ => {
            let is_any_standing = signed.standing().next().is_some();
            is_alive(config, item) && is_signed(item) && (!is_any_stale || is_any_standing)
        }
    };
    if let Some(needed) = signed.shortfall().filter(|_| is_awaiting) {
        report.say(
            AWAITING_SIGNATURES,
            item.key_span("ratifications"),
            format!("this is signed, but still needs {needed}"),
        );
    }
    if !signed.own.is_damaged("types") && !signed.own.is_damaged("ratify") {
        signed.entries().for_each(|entry| judge_signature(signed, entry, report));
    }
}

fn judge_signature(signed: Signed<'_>, entry: Signature<'_>, report: &mut Report<'_>) {
    let (item, signer) = (signed.item, entry.signer());
    let span_of = |key| {
        entry.0.entry(key).or(entry.0.entries().first()).map_or(entry.0.span, Entry::value_span)
    };
    let moved = match (signed.has_content_moved(entry), signed.have_links_moved(entry)) {
        (true, true) => Some(("content and signed links have", "text")),
        (true, false) => Some(("content has", "text")),
        (false, true) => Some(("signed links have", "links")),
        (false, false) => None,
    };
    if let Some((what, key)) = moved {
        let message = format!(
            "the {what} changed since {signer} ratified this; ratify it again with `tl ratify`, \
             or undo the change"
        );
        let finding = Finding::new(RATIFIED_STALE, span_of("fingerprint"), message);
        report.add(
            finding.with_related(Location::new(&*item.path, item.span_of(key)), "as it is now"),
        );
    }
    if signed.is_stamped(entry) && entry.links().is_none() {
        let message = format!(
            "the links that {signer} signed are not recorded as a list of `type` and `target`"
        );
        report.say(RATIFIED_CONTENT_MISMATCH, span_of("links"), message);
    }
    let Some(content) = entry.0.get("content").filter(|content| !content.is_null()) else { return };
    let is_reproduced = match entry.field("fingerprint") {
        Some(stamp) => Fingerprint::of_record(&item.uid, content)
            .is_some_and(|recorded| recorded.matches(stamp)),
        None => signed.is_stamped(entry),
    };
    if !is_reproduced {
        let message = format!(
            "this record does not give the fingerprint that {signer} signed; restore it from \
             version control"
        );
        report.say(RATIFIED_CONTENT_MISMATCH, span_of("content"), message);
    }
}
