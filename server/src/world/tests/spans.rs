//! What the fuzzers require of every span that reaches an editor.

use std::collections::BTreeMap;
use std::path::Path;

use super::Client;
use crate::ide;
use crate::model::{Action, Change, Fix, Location};
use crate::text::{Span, line_at};
use crate::world::World;

/// The span lies in the text, and splits no character.
#[track_caller]
pub(super) fn check_span(text: &str, span: Span) {
    assert!(text.get(span.range()).is_some(), "{span:?} is not in {text:?}");
}

#[track_caller]
fn check_location(world: &World, location: &Location) {
    check_span(&world.text(&location.path), location.span);
}

pub(super) fn check_findings(client: &Client) {
    let world = &client.world;
    for (file, findings) in &client.held {
        for (_, finding) in findings {
            check_span(&world.text(file), finding.span);
            for (location, _) in &finding.related {
                check_location(world, location);
            }
            for fix in &finding.fixes {
                check_fix(world, fix);
            }
        }
    }
}

/// Asks for each editor feature at an offset, and for those of the whole file.
pub(super) fn check_features(world: &World, file: &Path, offset: usize) {
    let text = world.text(file);
    for occurrence in world.occurrences(file) {
        check_span(&text, occurrence.span);
    }
    for token in ide::tokens(world, file) {
        check_span(&text, token.span);
    }
    for lens in ide::lenses(world, file) {
        check_span(&text, lens.span);
    }
    if let Some(hover) = ide::hover(world, file, offset) {
        check_span(&text, hover.span);
    }
    if let Some((span, targets)) = ide::definition(world, file, offset) {
        check_span(&text, span);
        for target in &targets {
            check_location(world, target);
        }
    }
    if let Some(completions) = ide::complete(world, file, offset) {
        check_completion_span(&text, completions.span, offset);
    }
    for asked in [Span::new(0, text.len()), Span::new(offset, offset)] {
        for (action, _) in ide::actions(world, file, asked) {
            if let Action::Fix(fix) = action {
                check_fix(world, &fix);
            }
        }
    }
}

/// LSP requires that what a completion replaces is on one line and holds the cursor.
fn check_completion_span(text: &str, span: Span, cursor: usize) {
    check_span(text, span);
    let line = line_at(text, cursor);
    let bounds = [line.start(), span.start(), cursor, span.end(), line.end()];
    assert!(bounds.is_sorted(), "a completion at {cursor} replaces {span:?}");
}

/// An editor rejects a fix whose edits overlap.
fn check_fix(world: &World, fix: &Fix) {
    let mut spans_by_file = BTreeMap::<_, Vec<Span>>::new();
    for change in &fix.changes {
        if let Change::Edit { path, edit } = change {
            check_span(&world.text(path), edit.span);
            spans_by_file.entry(path).or_default().push(edit.span);
        }
    }
    for spans in spans_by_file.values_mut() {
        spans.sort();
        let are_apart = spans.is_sorted_by(|earlier, later| earlier.end() <= later.start());
        assert!(are_apart, "the edits of `{}` overlap: {spans:?}", fix.title);
    }
}
