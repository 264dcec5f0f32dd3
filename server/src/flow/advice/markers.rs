//! Markers that beadloom does not see, reads otherwise than meant, or counts though it should not.

use std::sync::Arc;

use super::Advice;
use super::slips::{self, Slip};
use crate::flow::{Fragment, Kind, Project, Site, codes, drift};
use crate::model::{Change, Finding, Fix};
use crate::syntax::marker::{self, CLOSE, Marker, OPEN, Verb, attempt};
use crate::text::{Span, TextEdit, listed, shortened};

/// How many comments in one file are looked at closely.
const MAX_COMMENTS: usize = 1000;
const MAX_NEAR_MISSES: usize = 100;

pub(super) fn advise(project: &Project, fragment: &Arc<Fragment>, advice: &mut Advice) {
    let path = &fragment.path;
    let mut give = |finding| advice.give(path, finding);
    let mut candidates = attempt::candidates(&fragment.text);
    let sites = || Site::all_in(fragment).take(MAX_COMMENTS);
    if project.inspects(path) {
        let comments = candidates.by_ref().take(MAX_COMMENTS);
        let near_misses = comments.filter_map(|span| near_miss(project, fragment, span));
        near_misses.take(MAX_NEAR_MISSES).for_each(&mut give);
        let mut previous = 0;
        for site in sites() {
            let finding = quoted(&site, previous).or_else(|| carrier(project, &site));
            finding.into_iter().for_each(&mut give);
            previous = site.marker().span.end();
        }
        in_auto_regions(project, fragment).into_iter().for_each(&mut give);
        if candidates.next().is_some() || fragment.lacks_structure() {
            advice.skimmed.push(fragment.label.clone());
        }
    } else if project.reached_by(path).next().is_some() {
        let message =
            "beadloom looks for no markers in document skeletons, so this one counts for nothing";
        sites().for_each(|site| {
            give(Finding::new(codes::MARKER_IGNORED, site.marker().span, message))
        });
    }
}

fn near_miss(project: &Project, fragment: &Fragment, candidate: Span) -> Option<Finding> {
    let text = &*fragment.text;
    let before = fragment.markers.partition_point(|m| m.span.start() <= candidate.start());
    let around = fragment.markers[..before].last().filter(|m| m.span.end() > candidate.start());
    let live = around.filter(|marker| marker.span.start() == candidate.start());
    let slips = slips::find(project, text, &attempt::tokens(text, candidate)?, live);
    let first = slips.first()?;
    // In code, what beadloom does not see is an example, and is rightly not seen.
    if live.is_none() && fragment.is_in_code(candidate.start()) {
        return None;
    }
    let (rule, outcome) = match live {
        None => (codes::MARKER_IGNORED, "beadloom sees no marker here".to_owned()),
        Some(marker) if marker.span.end() > candidate.end() => {
            let line = fragment.line_number(marker.span.end());
            let reading = reading(marker, text);
            let outcome =
                format!("beadloom swallows all up to the `{CLOSE}` on line {line}, and {reading}");
            (codes::MARKER_MISREAD, outcome)
        }
        Some(marker) => (codes::MARKER_MISREAD, format!("beadloom {}", reading(marker, text))),
    };
    let finding = Finding::new(rule, first.span, format!("{}; {outcome}", first.fault));
    Some(Finding { fixes: mend(fragment, candidate, &slips).into_iter().collect(), ..finding })
}

/// What beadloom makes of a marker.
fn reading(marker: &Marker, text: &str) -> String {
    let id = shortened(marker.id.of(text), 60);
    let roles: Vec<_> = marker.roles(text).map(|role| role.of(text)).collect();
    match marker.verb {
        Verb::Carries => format!("reads this as carrying just `{id}`"),
        Verb::Duty if !marker.declares() => format!("reads this as a malformed duty `{id}`"),
        Verb::Duty if roles.is_empty() => format!("declares `{id}` for nobody, and checks no role"),
        Verb::Duty => format!("declares `{id}` for {} only", listed(roles)),
    }
}

/// One fix for every slip, offered only if beadloom would see the result.
fn mend(fragment: &Fragment, candidate: Span, slips: &[Slip]) -> Option<Fix> {
    let edits = slips.iter().map(|slip| slip.edits.clone()).collect::<Option<Vec<_>>>()?.concat();
    let within = |edit: &TextEdit| {
        let start = edit.span.start() - candidate.start();
        TextEdit::replace(Span::at(start, edit.span.len()), &edit.text)
    };
    let inside: Vec<_> = edits.iter().map(within).collect();
    let mended = TextEdit::apply(&inside, candidate.of(&fragment.text));
    let markers = marker::scan(&mended);
    let shown = markers.first()?.span.cover(markers.last()?.span).of(&mended);
    // One edit, since clients order edits that meet in different ways.
    let changed = edits.iter().map(|edit| edit.span).reduce(Span::cover)?;
    let kept_end = candidate.end() - changed.end();
    let text = mended.get(changed.start() - candidate.start()..mended.len() - kept_end)?;
    let change =
        Change::Edit { path: fragment.path.clone(), edit: TextEdit::replace(changed, text) };
    Some(Fix::new(format!("Change to `{}`", shortened(shown, 100)), vec![change]))
}

/// A marker that is shown as an example, or commented out. `previous` is where the last one ended.
fn quoted(site: &Site, previous: usize) -> Option<Finding> {
    let (fragment, span) = (&site.fragment, site.marker().span);
    let gap = &fragment.text[previous..span.start()];
    let outer = gap.rfind(OPEN).filter(|&at| !gap[at..].contains(CLOSE));
    let is_comment = |at: usize| {
        !fragment.is_in_code(previous + at)
            && !gap[at + OPEN.len()..].trim_start().starts_with("beadloom:")
    };
    let place = match fragment.is_in_code(span.start()) {
        true => "code",
        false => outer.filter(|&at| is_comment(at)).map(|_| "another comment")?,
    };
    let message = format!(
        "this marker is inside {place}, but beadloom knows no Markdown and still counts it"
    );
    let sign = Span::empty(site.marker().keyword().end());
    let fix = Fix::edit(
        "Put a space before `=`, so that it does not count",
        &fragment.path,
        TextEdit::replace(sign, " "),
    );
    let finding = Finding::new(codes::MARKER_QUOTED, span, message).about(site.id());
    Some(if place == "code" { finding.with_fix(fix) } else { finding })
}

fn carrier(project: &Project, site: &Site) -> Option<Finding> {
    let (marker, id) = (site.marker(), site.id());
    let duty = project.duties.get(id).filter(|_| marker.verb == Verb::Carries)?;
    if duty.declarations.is_empty() {
        return None;
    }
    let reached: Vec<_> = project.reached_by(&site.fragment.path).collect();
    // A shared fragment is told to all, whoever owes the duty.
    if let [role] = reached[..]
        && role.kind == Kind::Roles
        && !duty.owed_by.contains(role.name.as_str())
    {
        let message = format!(
            "`{}` is told `{id}`, which is declared for {}; beadloom accepts that",
            role.name,
            if duty.owed_by.is_empty() { "nobody".to_owned() } else { listed(&duty.owed_by) },
        );
        let mut finding = Finding::new(codes::CARRIER_UNASKED, marker.id, message).about(id);
        let declaration = &duty.declarations[0];
        if let Some(list) = declaration.marker().list
            && !project.is_installed(&declaration.fragment.path)
        {
            let comma = if list.of(&declaration.fragment.text).ends_with(',') { "" } else { "," };
            let edit = TextEdit::insert(list.end(), format!("{comma}{}", role.name));
            let title = format!("Add `{}` to the roles that owe `{id}`", role.name);
            finding = finding.with_fix(Fix::edit(title, &declaration.fragment.path, edit));
        }
        return Some(finding.with_related(declaration.location(), "the declaration"));
    }
    site.prose().is_empty().then(|| {
        let message = format!("no text follows this marker, yet beadloom counts `{id}` as told");
        Finding::new(codes::CARRIER_EMPTY, marker.span, message).about(id)
    })
}

fn in_auto_regions(project: &Project, fragment: &Fragment) -> Vec<Finding> {
    if !project.reached_by(&fragment.path).any(|artifact| artifact.kind == Kind::Claude) {
        return Vec::new();
    }
    let mut regions = drift::regions(&fragment.text);
    regions.retain(drift::Region::is_regenerated);
    let is_inside = |marker: &&Marker| regions.iter().any(|r| r.span.touches(marker.id.start()));
    let message = "beadloom counts this marker, but rewrites the auto-region that holds it, so no \
                   agent reads it";
    let inside = fragment.markers.iter().take(MAX_COMMENTS).filter(is_inside);
    inside.map(|marker| Finding::new(codes::MARKER_MISREAD, marker.span, message)).collect()
}
