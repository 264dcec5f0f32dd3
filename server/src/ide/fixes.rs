//! The fixes of a finding, and many fixes taken together.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::model::{Applicability, Change, Finding, Fix};
use crate::requirements::codes::STALE_REGION;
use crate::text::{Text, TextEdit};
use crate::world::World;

/// Every fix of a finding in a file, the likeliest first.
pub(crate) fn fixes(world: &World, path: &Path, finding: &Finding) -> Vec<Fix> {
    with_searched(world, path, finding, super::requirements::fixes(world, path, finding))
}

/// The fixes that a finding carries, and then some that were searched for.
fn with_searched(world: &World, path: &Path, finding: &Finding, searched: Vec<Fix>) -> Vec<Fix> {
    let all = finding.fixes.iter().cloned().chain(searched);
    let mut fixes: Vec<_> = all.filter_map(|fix| vetted(world, fix)).collect();
    if finding.rule == STALE_REGION {
        // The region may be right and the items wrong, and a refresh would then drop rows.
        let projects = world.requirements().projects();
        for project in projects.filter(|project| project.documents.by_path.contains_key(path)) {
            if !project.graph.gaps().is_empty() {
                fixes.clear();
            } else if project.may_publish_mistakes() {
                for fix in &mut fixes {
                    fix.title.push_str(", although some items have errors");
                    fix.applicability = Applicability::Guess;
                }
            }
        }
    }
    fixes
}

pub(super) fn vetted(world: &World, fix: Fix) -> Option<Fix> {
    Some(Fix { changes: super::changes::vetted(world, fix.changes).ok()?, ..fix })
}

/// The safe fixes of a file's findings, as one.
pub(crate) fn fix_all(world: &World, path: &Path) -> Option<Fix> {
    // This may run on saving, when an edit to some other file would be a surprise.
    let mut bulk = BulkFix { only: Some(world.files().resolve(path)), ..BulkFix::default() };
    for (_, finding) in world.findings(path) {
        bulk.add(world, path, &finding, Applicability::Safe);
    }
    let (_, edits) = bulk.files.into_values().next()?;
    let changes = edits.into_iter().map(|edit| Change::Edit { path: path.to_owned(), edit });
    Some(Fix::new("Apply all of flowline's safe fixes", changes.collect()).safe())
}

/// Fixes that move no file, and of which no two touch the same place.
#[derive(Default)]
pub(crate) struct BulkFix {
    /// By resolved path: the file's text if it exists, and the edits to it in order.
    pub(crate) files: BTreeMap<PathBuf, (Option<Text>, Vec<TextEdit>)>,
    pub(crate) count: usize,
    /// Edits to other files than this are left out.
    only: Option<PathBuf>,
}

impl BulkFix {
    /// Takes a finding's first fix that is at least as sure as `least_sure`, if it fits.
    ///
    /// A judgement is never taken, and nothing after one, which would only be second best.
    pub(crate) fn add(
        &mut self,
        world: &World,
        path: &Path,
        finding: &Finding,
        least_sure: Applicability,
    ) {
        let searched = match least_sure {
            Applicability::Safe => {
                Vec::from_iter(super::requirements::safe_fix(world, path, finding))
            }
            _ => super::requirements::fixes(world, path, finding),
        };
        let all = with_searched(world, path, finding, searched).into_iter();
        let mut usable = all.take_while(|fix| fix.applicability != Applicability::Judgement);
        let Some(fix) = usable.find(|fix| fix.applicability <= least_sure) else { return };
        let edits = fix.changes.into_iter().map(|change| match change {
            Change::Edit { path, edit } => {
                self.place(world, &path, Some(world.files().read(&path).ok()?), edit)
            }
            // A new item is a person's to write, but a fragment has all its text from the fix.
            Change::Create { path, text } if is_fragment(world, &path) => {
                self.place(world, &path, None, TextEdit::insert(0, text))
            }
            Change::Create { .. } | Change::Move { .. } => None,
        });
        let Some(edits) = edits.collect::<Option<Vec<_>>>() else { return };
        self.count += 1;
        for (real, text, edit) in edits {
            let (_, taken) = self.files.entry(real).or_insert((text, Vec::new()));
            taken.insert(taken.partition_point(|other| other.span < edit.span), edit);
        }
    }

    /// The file that an edit is really to, with its text; nothing if the edit does not fit.
    fn place(
        &self,
        world: &World,
        path: &Path,
        text: Option<Text>,
        edit: TextEdit,
    ) -> Option<(PathBuf, Option<Text>, TextEdit)> {
        let real = world.files().resolve(path);
        if self.only.as_ref().is_some_and(|only| *only != real) {
            return None;
        }
        if let Some((known, taken)) = self.files.get(&real) {
            let next = taken.partition_point(|other| other.span.end() < edit.span.start());
            if *known != text
                || taken.get(next).is_some_and(|other| other.span.start() <= edit.span.end())
            {
                return None;
            }
        }
        Some((real, text, edit))
    }
}

fn is_fragment(world: &World, path: &Path) -> bool {
    let mut artifacts = world.flows().flat_map(|flow| &flow.artifacts);
    artifacts.any(|artifact| artifact.project_fragment_path == path)
}
