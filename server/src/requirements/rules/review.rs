//! What people have confirmed: reviews, flags and signatures. Nothing here offers a fix, since
//! each is a person's judgement.

use super::{Report, signed_wording};
use crate::model::codes::{IGNORED_KEY, TOO_LARGE};
use crate::model::{Behaviour, Finding, Location, Severity};
use crate::requirements::behaviour::LATER_RELEASES_ADVICE;
use crate::requirements::codes::{
    AMBIGUOUS, AWAITING_ACCEPTANCE, AWAITING_SIGNATURES, INVALID_ITEM, RATIFIED_CONTENT_MISMATCH,
    RATIFIED_STALE, UNRATIFIED, UNREVIEWED,
};
use crate::requirements::config::Config;
use crate::requirements::fingerprint::Fingerprint;
use crate::requirements::graph::{Content, Graph, Member};
use crate::requirements::item::Item;
use crate::requirements::signatures::{Signature, Signed};
use crate::requirements::{Project, built};

/// How many of the changes since a signature its finding shows.
const DIFFERENCES_SHOWN: usize = 8;

pub(super) fn judge(project: &Project, member: &Member, report: &mut Report<'_>) {
    let (graph, item) = (&project.graph, &member.item);
    if !member.is_tombstone {
        ambiguity(item, report);
    }
    review(graph, member, report);
    if !member.is_tombstone && !graph.config.is_dead(&item.status) {
        acceptance(graph, member, report);
    }
    if !item.ratifications.is_empty() || member.is_tombstone {
        signatures(project, member, report);
    }
}

fn ambiguity(item: &Item, report: &mut Report<'_>) {
    let Some(flag) = item.field("attrs").entry("ambiguous") else { return };
    let is_flagged = match report.config.behaviour {
        Behaviour::V4 => flag.value.is_truthy(),
        Behaviour::V5 => flag.value.as_bool() == Some(true),
    };
    if is_flagged {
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

fn is_signed(item: &Item) -> bool {
    item.ratifications.iter().any(|entry| Signature(entry).is_signed())
}

/// Reports a live item that no person has signed, or that was built before anyone could.
fn acceptance(graph: &Graph, member: &Member, report: &mut Report<'_>) {
    let (config, item) = (&graph.config, &member.item);
    let is_unmet = || graph.signed(member).shortfall().is_some();
    match built::is_adopted(config, item) {
        Ok(true) if is_unmet() => {
            let message = "this was built before the graph was adopted, and awaits a person's \
                           acceptance with `tl ratify`";
            report.say(AWAITING_ACCEPTANCE, item.span_of("status"), message);
        }
        Err(fault) if is_unmet() => report.say(INVALID_ITEM, fault.span, fault.to_string()),
        _ if !is_signed(item) => unsigned(config, item, report),
        _ => {}
    }
}

fn unsigned(config: &Config, item: &Item, report: &mut Report<'_>) {
    let has_role = |role| config.status_for(role) == Some(&item.status);
    let is_draft = || has_role("initial") && !has_role("proposed");
    if let Some(origin) = item.attribute("origin")
        && origin.as_str().is_some_and(|name| config.ai_origins.contains(name))
    {
        let message =
            format!("this item's origin is `{}`, and no person has ratified it", origin.value);
        report.say(UNRATIFIED, origin.span, message);
    } else if config.behaviour == Behaviour::V5 && !is_draft() && report.wants(UNRATIFIED) {
        let message = format!("this item is `{}`, and no person has ratified it", item.status);
        report.say(UNRATIFIED, item.span_of("status"), message);
    }
}

fn signatures(project: &Project, member: &Member, report: &mut Report<'_>) {
    let signed = project.graph.signed(member);
    let (config, item) = (signed.consumer, signed.item);
    if !config.signing_roles.is_empty()
        && let Some(role) = signed
            .applicable()
            .find_map(|entry| entry.0.get("role").filter(|role| role.is_collection()))
    {
        let message = format!("`role` must be one word, and this is {}", role.kind());
        return report.say(INVALID_ITEM, role.span, message);
    }
    let is_any_stale = signed.has_stale_signature();
    let is_awaiting = match signed.applicable().next() {
        None if signed.is_tombstone() => {
            report.say(
                UNRATIFIED,
                item.span_of("status"),
                "this deletion is only proposed: no person has ratified it",
            );
            false
        }
        _ if signed.is_tombstone() => !is_any_stale,
        _ => {
            let is_any_valid = signed.valid().next().is_some();
            !config.is_dead(&item.status) && is_signed(item) && (!is_any_stale || is_any_valid)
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
        for entry in signed.entries() {
            if let Some(finding) = stale_signature(project, member, entry) {
                report.add(finding);
            }
            signed_files(signed, entry, report);
            signed_record(signed, entry, report);
        }
    }
}

fn signed_files<'a>(signed: Signed<'a>, entry: Signature<'a>, report: &mut Report<'_>) {
    let Some(files) = entry.0.entry("files") else { return };
    if signed.consumer.behaviour == Behaviour::V4 {
        let message = format!("tl 4.2.0 ignores the `files` of a signature{LATER_RELEASES_ADVICE}");
        let finding = Finding::new(IGNORED_KEY, files.key.span, message);
        return report.add(finding.with_severity(Severity::Information));
    }
    for name in signed.moved_files(entry) {
        let span = files.value.entry(name).unwrap_or(files).key.span;
        let (signer, mut named) = (entry.signer(), signed.named_files.iter());
        let message = if named.any(|file| file.name == name && file.content == Content::Missing) {
            format!(
                "the file `{name}` is missing, and {signer} ratified this with it; restore it, or \
                 ratify this again with `tl ratify`"
            )
        } else {
            format!(
                "the file `{name}` changed since {signer} ratified this; ratify it again with \
                 `tl ratify`, or undo the change"
            )
        };
        report.say(RATIFIED_STALE, span, message);
    }
    for file in signed.named_files {
        if let Content::Refused(why) = &file.content {
            report.say(TOO_LARGE, file.span, format!("this signed file was not compared: {why}"));
        }
    }
}

/// The finding stands on what changed, if the signed wording is known, and else on the signature.
fn stale_signature(project: &Project, member: &Member, entry: Signature<'_>) -> Option<Finding> {
    let (signed, item) = (project.graph.signed(member), &member.item);
    let of_content = || signed_wording::of_content(project, member, signed, entry);
    let of_links = || signed_wording::of_links(signed, entry);
    let (what, differences) =
        match (signed.has_content_moved(entry), signed.have_links_moved(entry)) {
            (true, true) => (
                "content and signed links have",
                of_content().into_iter().chain(of_links()).collect(),
            ),
            (true, false) => ("content has", of_content()),
            (false, true) => ("signed links have", of_links()),
            (false, false) => return None,
        };
    let mut message = format!(
        "the {what} changed since {} ratified this; ratify it again with `tl ratify`, or undo the \
         change",
        entry.signer()
    );
    for difference in differences.iter().take(DIFFERENCES_SHOWN) {
        message += &format!(";\n{}", difference.line);
    }
    let signature = entry.span_of("fingerprint");
    Some(match differences.first() {
        Some(first) => Finding::new(RATIFIED_STALE, first.span, message)
            .with_related(Location::new(&*item.path, signature), "the signature"),
        None => Finding::new(RATIFIED_STALE, signature, message)
            .with_related(item.location_of("text"), "as it is now"),
    })
}

/// Reports a signature whose record of what was signed is misshapen, or has been edited.
fn signed_record<'a>(signed: Signed<'a>, entry: Signature<'a>, report: &mut Report<'_>) {
    let (item, signer) = (signed.item, entry.signer());
    if signed.is_stamped(entry) && entry.links().is_none() {
        let message = format!(
            "the links that {signer} signed are not recorded as a list of `type` and `target`"
        );
        report.say(RATIFIED_CONTENT_MISMATCH, entry.span_of("links"), message);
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
        report.say(RATIFIED_CONTENT_MISMATCH, entry.span_of("content"), message);
    }
}
