//! Advice on markers that beadloom misses, misreads, or counts although they are examples.

use std::sync::Arc;

use super::Advice;
use super::mistakes::{self, Mistake, Repair};
use crate::flow::{Fragment, Kind, MarkerSite, Project, codes, drift};
use crate::model::{Finding, Fix};
use crate::syntax::marker::{self, CLOSE, Marker, OPEN, Verb, attempt};
use crate::text::{Span, TextEdit, listed, shortened};

/// How many comments in one file are looked at closely.
const MAX_COMMENTS: usize = 1000;
const MAX_NEAR_MISSES: usize = 100;

pub(super) fn advise(project: &Project, fragment: &Arc<Fragment>, advice: &mut Advice) {
    let path = &fragment.path;
    let mut add = |finding| advice.add(path, finding);
    let mut candidates = attempt::candidates(&fragment.text);
    let sites = || MarkerSite::all_in(fragment).take(MAX_COMMENTS);
    if project.inspects(path) {
        let comments = candidates.by_ref().take(MAX_COMMENTS);
        let near_misses = comments.filter_map(|span| near_miss(project, fragment, span));
        near_misses.take(MAX_NEAR_MISSES).for_each(&mut add);
        let mut previous = 0;
        for site in sites() {
            let finding = quoted(&site, previous).or_else(|| carrier(project, &site));
            finding.into_iter().for_each(&mut add);
            previous = site.marker().span.end();
        }
        in_auto_regions(project, fragment).into_iter().for_each(&mut add);
        if candidates.next().is_some() || fragment.failed_to_parse() {
            advice.partly_checked.push(fragment.label.clone());
        }
    } else if project.artifacts_using(path).next().is_some() {
        let message = "beadloom ignores markers in document skeletons";
        for site in sites() {
            add(Finding::new(codes::MARKER_IGNORED, site.marker().span, message));
        }
    }
}

fn near_miss(project: &Project, fragment: &Fragment, candidate: Span) -> Option<Finding> {
    let text = &*fragment.text;
    // The marker that beadloom reads in this comment, if it reads one.
    let index =
        fragment.markers.binary_search_by_key(&candidate.start(), |marker| marker.span.start());
    let recognised = index.ok().map(|index| &fragment.markers[index]);
    let mistakes = mistakes::find(project, text, &attempt::tokens(text, candidate)?, recognised);
    let first = mistakes.first()?;
    // In code, a comment that beadloom misses is an example, and was meant to be missed.
    if recognised.is_none() && fragment.is_in_code(candidate.start()) {
        return None;
    }
    let (rule, outcome) = match recognised {
        None => (codes::MARKER_IGNORED, "beadloom sees no marker here".to_owned()),
        Some(marker) if marker.span.end() > candidate.end() => {
            let line = fragment.line_number(marker.span.end());
            let reading = how_beadloom_reads(marker, text);
            let outcome =
                format!("beadloom reads on to the `{CLOSE}` on line {line}, and {reading}");
            (codes::MARKER_MISREAD, outcome)
        }
        Some(marker) => {
            (codes::MARKER_MISREAD, format!("beadloom {}", how_beadloom_reads(marker, text)))
        }
    };
    let finding = Finding::new(rule, first.span, format!("{}; {outcome}", first.message));
    Some(Finding {
        fixes: fix_for(fragment, candidate, &mistakes).into_iter().collect(),
        ..finding
    })
}

/// What beadloom makes of a marker.
fn how_beadloom_reads(marker: &Marker, text: &str) -> String {
    let id = shortened(marker.id.of(text), 60);
    let roles: Vec<_> = marker.roles(text).map(|role| role.of(text)).collect();
    match marker.verb {
        Verb::Carries => format!("reads this as carrying only `{id}`"),
        Verb::Duty if !marker.declares() => format!("reads this as a malformed duty `{id}`"),
        Verb::Duty if roles.is_empty() => format!("declares `{id}` for nobody, and checks no role"),
        Verb::Duty => format!("declares `{id}` for {} only", listed(roles)),
    }
}

/// One fix for all the mistakes in a comment. There is none unless beadloom would see the result.
fn fix_for(fragment: &Fragment, comment: Span, mistakes: &[Mistake]) -> Option<Fix> {
    let (mut edits, mut is_safe) = (Vec::new(), true);
    for mistake in mistakes {
        match &mistake.repair {
            Repair::Safe(more) => edits.extend(more),
            Repair::Guess(more) => {
                edits.extend(more);
                is_safe = false;
            }
            Repair::Unknown => return None,
        }
    }
    let relative_to_comment = |edit: &&TextEdit| {
        let start = edit.span.start() - comment.start();
        TextEdit::replace(Span::at(start, edit.span.len()), &edit.text)
    };
    let relative: Vec<_> = edits.iter().map(relative_to_comment).collect();
    let fixed = TextEdit::apply(&relative, comment.of(&fragment.text));
    let markers = marker::scan(&fixed);
    let shown = markers.first()?.span.cover(markers.last()?.span).of(&fixed);
    // The edits are merged into one, because clients disagree on the order of adjacent edits.
    let changed = edits.iter().map(|edit| edit.span).reduce(Span::cover)?;
    let (kept_before, kept_after) =
        (changed.start() - comment.start(), comment.end() - changed.end());
    let edit = TextEdit::replace(changed, fixed.get(kept_before..fixed.len() - kept_after)?);
    let title = format!("Change to `{}`", shortened(shown, 100));
    Some(Fix::edit(title, &fragment.path, edit).safe_if(is_safe))
}

/// Reports a marker that is in code or commented out. The previous marker ends at `previous_end`.
fn quoted(site: &MarkerSite, previous_end: usize) -> Option<Finding> {
    let (fragment, marker) = (&site.fragment, site.marker());
    let finding = |place: &str| {
        let message =
            format!("this marker is inside {place}, but beadloom ignores Markdown and counts it");
        Finding::new(codes::MARKER_QUOTED, marker.span, message).about(site.id())
    };
    if fragment.is_in_code(marker.span.start()) {
        let title = "Put a space before `=`, so that it does not count";
        let edit = TextEdit::insert(marker.keyword().end(), " ");
        return Some(finding("code").with_fix(Fix::edit(title, &fragment.path, edit)));
    }
    let gap = &fragment.text[previous_end..marker.span.start()];
    let open = gap.rfind(OPEN).filter(|&at| !gap[at..].contains(CLOSE))?;
    let is_unclosed_marker = gap[open + OPEN.len()..].trim_start().starts_with("beadloom:");
    let is_comment = !fragment.is_in_code(previous_end + open) && !is_unclosed_marker;
    is_comment.then(|| finding("another comment"))
}

/// Reports a `carries` marker that has no text, or whose role does not owe the duty.
fn carrier(project: &Project, site: &MarkerSite) -> Option<Finding> {
    let (marker, id) = (site.marker(), site.id());
    let duty = project.duties.get(id).filter(|_| marker.verb == Verb::Carries)?;
    if duty.declarations.is_empty() {
        return None;
    }
    let reached: Vec<_> = project.artifacts_using(&site.fragment.path).collect();
    // A shared fragment reaches every role, whoever owes the duty, so it gets no such advice.
    if let [role] = reached[..]
        && role.kind == Kind::Roles
        && !duty.owed_by.contains(role.name.as_str())
    {
        let message = format!(
            "`{}` is told duty `{id}` but does not owe it; it is declared for {}",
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
        let message =
            format!("no text follows this marker, so the role learns nothing about `{id}`");
        Finding::new(codes::CARRIER_EMPTY, marker.span, message).about(id)
    })
}

fn in_auto_regions(project: &Project, fragment: &Fragment) -> Vec<Finding> {
    if !project.artifacts_using(&fragment.path).any(|artifact| artifact.kind == Kind::Claude) {
        return Vec::new();
    }
    let mut regions = drift::regions(&fragment.text);
    regions.retain(drift::Region::is_regenerated);
    let is_inside =
        |marker: &&Marker| regions.iter().any(|region| region.span.touches(marker.id.start()));
    let message = "beadloom counts this marker, but rewrites the auto-region that holds it, so no \
                   agent reads it";
    let inside = fragment.markers.iter().take(MAX_COMMENTS).filter(is_inside);
    inside.map(|marker| Finding::new(codes::MARKER_MISREAD, marker.span, message)).collect()
}
