//! Diffs a generated file against its composition, to find each line's fragment and any hand edits.

use std::time::Duration;

use similar::{Algorithm, DiffOp, DiffTag, TextDiff, capture_diff_slices};

use super::{Generated, claude_md};
use crate::flow::compose::Layer;
use crate::flow::{Kind, Project};
use crate::model::Location;
use crate::text::{Span, line_at, lines, with_lf};

/// Comparing takes quadratic time at worst. Real artifacts have under a thousand lines.
const MAX_LINES: usize = 5000;
/// After this long, the diff that is shown is still right but no longer the shortest.
const DIFF_TIMEOUT: Duration = Duration::from_secs(1);

pub(super) struct HandEdits {
    /// The first line that differs from the composition.
    pub(super) first: Span,
    /// What was typed into the file, if that is provably all that sets it apart.
    pub(super) added: Option<String>,
}

struct Alignment {
    /// The file's lines.
    lines: Vec<Span>,
    /// The diff from the composition's lines to the file's.
    steps: Vec<DiffOp>,
}

fn align(composed: &str, text: &str) -> Option<Alignment> {
    let spans: Vec<_> = lines(text).collect();
    let old: Vec<_> = composed.split('\n').collect();
    let new: Vec<_> = spans.iter().map(|line| line.of(text)).collect();
    let is_small = old.len().max(new.len()) <= MAX_LINES;
    let steps = is_small.then(|| capture_diff_slices(Algorithm::Myers, &old, &new))?;
    Some(Alignment { lines: spans, steps })
}

pub(super) fn hand_edits(project: &Project, file: &Generated) -> Option<HandEdits> {
    let text = file.read.as_ref().ok()?;
    let composed = project.drift.rendered(project, file, file.artifact(project).text());
    let Alignment { lines, steps } = align(&composed, text)?;
    let changes: Vec<_> = steps.iter().filter(|step| step.tag() != DiffTag::Equal).collect();
    let new_lines = |step: &DiffOp| lines[step.new_range()].iter().copied();
    let paragraph = |step: &&DiffOp| {
        let span = new_lines(step).reduce(Span::cover)?;
        let added = with_lf(span.of(text)).trim_matches('\n').to_owned();
        (!added.trim().is_empty()).then_some(added)
    };
    let first_added = changes.iter().flat_map(|step| new_lines(step)).find(|line| !line.is_empty());
    let first_changed = changes.first().and_then(|step| lines.get(step.new_range().start).copied());
    let old: Vec<_> = composed.split('\n').collect();
    let removes = |step: &&DiffOp| old[step.old_range()].iter().any(|line| !line.is_empty());
    // Once the composition has moved on, a line that only the file has may be a withdrawn one.
    let is_addition = project.drift.is_composed_as_recorded(project, file)
        && !changes.iter().any(removes)
        && front_matter(&composed) == front_matter(&with_lf(text));
    let added = changes.iter().filter_map(paragraph).collect::<Vec<_>>().join("\n\n");
    Some(HandEdits {
        first: first_added.or(first_changed).unwrap_or(line_at(text, 0)),
        added: (is_addition && !added.is_empty()).then_some(added),
    })
}

/// The settings at the top of a file, which mean nothing anywhere else.
fn front_matter(text: &str) -> Option<&str> {
    Some(text.trim_start().strip_prefix("---\n")?.split_once("\n---")?.0)
}

/// Where a line of a generated file came from.
pub(crate) struct Origin<'a> {
    /// `None` for the suppression notice, which comes from `flow.yml`.
    pub(crate) layer: Option<&'a Layer>,
    pub(crate) location: Location,
}

impl Generated {
    /// A unified diff from the composition to the file. `None` if the file cannot be read.
    pub(crate) fn difference(&self, project: &Project) -> Option<String> {
        let composed = project.drift.rendered(project, self, self.artifact(project).text());
        let text = self.text()?;
        let diff = TextDiff::configure().timeout(DIFF_TIMEOUT).diff_lines(&composed, &text);
        let composition = format!("{}, as composed now", self.artifact(project).label);
        Some(diff.unified_diff().header(&composition, &self.name).to_string())
    }

    /// Where the line at `offset` came from. A line added by hand gets the origin of the line
    /// above.
    pub(crate) fn origin<'a>(&self, project: &'a Project, offset: usize) -> Option<Origin<'a>> {
        let artifact = self.artifact(project);
        let composed = project.drift.with_project_name(artifact, artifact.text());
        let Alignment { lines, steps } = align(&composed, self.read.as_ref().ok()?)?;
        let line = lines.partition_point(|line| line.start() <= offset) - 1;
        let (_, old, new) = steps.iter().find(|s| s.new_range().contains(&line))?.as_tag_tuple();
        // The line's number in the composition, and then within each layer in turn.
        let mut number = (old.start + line - new.start).min(old.end.saturating_sub(1));
        for layer in &artifact.layers {
            let text = &*layer.fragment.text;
            let layer_lines: Vec<_> = crate::text::lines(text).collect();
            // A layer's unended last line runs on into the next layer.
            let breaks = layer_lines.len() - 1;
            if number < breaks || number == breaks && !layer_lines[breaks].is_empty() {
                let location = layer.fragment.location(layer_lines[number]);
                return Some(Origin { layer: Some(layer), location });
            }
            number -= breaks;
        }
        let rule = project.config.suppressions.first()?.rule.span;
        Some(Origin { layer: None, location: Location::new(project.config_path(), rule) })
    }

    /// Whether beadloom fills this place from facts about the project.
    pub(crate) fn is_in_auto_region(&self, project: &Project, offset: usize) -> bool {
        let contains_offset = |text: &str| {
            claude_md::regions(text)
                .iter()
                .any(|region| region.is_regenerated() && region.span.range().contains(&offset))
        };
        self.artifact(project).kind == Kind::Claude
            && self.read.as_ref().is_ok_and(|text| contains_offset(text))
    }
}
