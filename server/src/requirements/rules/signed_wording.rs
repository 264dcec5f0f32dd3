//! How an item differs from what a stale signature covers.

use crate::requirements::Project;
use crate::requirements::fingerprint::{Fingerprint, cleaned};
use crate::requirements::graph::Member;
use crate::requirements::item::Item;
use crate::requirements::signatures::{Signature, Signed};
use crate::syntax::{Node, Value};
use crate::text::{DiffKind, Span, abridged, shortened, word_diff};

const LONGEST_LINE: usize = 600;

/// The fields that a fingerprint covers, beside some attributes.
const SIGNED_FIELDS: [&str; 4] = ["text", "type", "normative", "derived"];

/// One value that is not as it was signed.
pub(super) struct Difference {
    pub(super) span: Span,
    /// Such as `text: It [-may-] {+shall+} log.`
    pub(super) line: String,
}

/// The signed wording is in the signature, or else may be that of the committed file.
pub(super) fn of_content(
    project: &Project,
    member: &Member,
    signed: Signed<'_>,
    entry: Signature<'_>,
) -> Vec<Difference> {
    let Signed { item, own, .. } = signed;
    let Some(stamp) = entry.field("fingerprint").filter(|_| !entry.is_for_deletion()) else {
        return Vec::new();
    };
    let recorded = entry.0.get("content").filter(|content| {
        Fingerprint::of_record(&item.uid, content).is_some_and(|print| print.matches(stamp))
    });
    let committed = project.committed(member).map(|record| &*record.item);
    let committed = committed.filter(|earlier| Fingerprint::of(earlier, own).matches(stamp));
    let then = |key| match recorded {
        Some(content) => content.get(key).map(|node| &node.value),
        None => committed.map(|earlier| earlier.field(key)),
    };
    let mut found = Vec::new();
    for key in SIGNED_FIELDS {
        let Some(old) = then(key) else { return Vec::new() };
        found.extend(difference(key, Some(old), Some(item.field(key)), item.span_of(key)));
    }
    for name in own.item_type(&item.kind).iter().flat_map(|kind| &kind.normative_attributes) {
        let [old, new] = [then("attrs").and_then(|all| all.get(name)), item.attribute(name)];
        let span = new.map_or(item.key_span("attrs"), Node::outer_span);
        found.extend(difference(name, old.map(|it| &it.value), new.map(|it| &it.value), span));
    }
    found
}

fn difference(
    name: &str,
    old: Option<&Value>,
    new: Option<&Value>,
    at: Span,
) -> Option<Difference> {
    let [old, new] = [old, new].map(|value| value.map(cleaned).unwrap_or_default());
    (old != new).then(|| {
        let runs = abridged(word_diff(&old, &new));
        let marked: Vec<_> = runs.iter().map(|(kind, words)| kind.mark(words)).collect();
        Difference {
            span: at,
            line: shortened(&format!("{name}: {}", marked.join(" ")), LONGEST_LINE),
        }
    })
}

/// The signed links that went, and those that came.
pub(super) fn of_links(signed: Signed<'_>, entry: Signature<'_>) -> Vec<Difference> {
    let item: &Item = signed.item;
    let is_signed = |kind: &str| signed.own.signed_link_types.contains(kind);
    let mut recorded = entry.links().unwrap_or_default();
    recorded.retain(|(kind, _)| is_signed(kind));
    let line = |change: DiffKind, kind: &str, target: &str| {
        format!("links: {}", change.mark(&format!("{kind} {target}")))
    };
    let (mut found, mut lost) = (Vec::new(), recorded.clone());
    for link in item.written_links().filter(|link| is_signed(&link.kind)) {
        lost.remove(&(&*link.kind, &*link.target));
        if !recorded.contains(&(&*link.kind, &*link.target)) {
            let line = line(DiffKind::Added, &link.kind, &link.target);
            found.push(Difference { span: link.target_span, line });
        }
    }
    found.extend(lost.into_iter().map(|(kind, target)| Difference {
        span: item.key_span("links"),
        line: line(DiffKind::Removed, kind, target),
    }));
    found
}
