//! Applies fixes in bulk. They are tried in memory, round after round, and then written at once.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::{Check, CheckReport};
use crate::app::edit::ChangeSet;
use crate::app::error::{Error, Result};
use crate::ide::{self, BulkFix};
use crate::model::{Applicability, Change, slashed};
use crate::text::{Text, TextEdit, unified_diff};
use crate::world::World;

/// One fix may bring another to light, but no real chain is this long.
const MOST_ROUNDS: usize = 20;

/// The new text of each file that fixes would change. The world holds those texts too.
#[derive(Default)]
pub(crate) struct Mending {
    /// By resolved path, so that a file with two names is changed once.
    files: BTreeMap<PathBuf, MendedFile>,
    /// Each name whose text is held in memory, and the file that it leads to.
    pinned: BTreeMap<PathBuf, PathBuf>,
    pub(crate) fix_count: usize,
}

struct MendedFile {
    /// Nothing for a file that did not exist.
    read: Option<Text>,
    text: Text,
}

/// Takes each finding's first fix that is at least as sure as `least_sure`, until none is left.
pub(crate) fn mend(
    world: &mut World,
    check: &Check<'_>,
    least_sure: Applicability,
) -> Result<Mending> {
    let (mut mending, mut rounds) = (Mending::default(), Vec::new());
    for _ in 0..MOST_ROUNDS {
        let mut report = check.report(world)?;
        // A file may have been saved since it was judged. From here on its text stays as it is.
        if mending.pin_texts(world, &report) {
            report = check.report(world)?;
        }
        rounds.push(messages(&report));
        if is_circular(&rounds) {
            let why = "the fixes undo one another, so none was applied; `--select` picks some";
            return Err(Error::Usage(why.to_owned()));
        }
        let mut bulk = BulkFix::default();
        for (_, entry) in report.entries() {
            bulk.add(world, &entry.path, &entry.finding, least_sure);
        }
        let has_edits = bulk.count > 0;
        mending.apply(world, bulk);
        // Generated files come last, since the other fixes change what belongs in them.
        let stale =
            report.entries().filter(|(_, entry)| ide::flow::is_mended_by_rewriting(&entry.finding));
        let mut roots: Vec<_> = stale.map(|(_, entry)| &*entry.root).collect();
        roots.sort_unstable();
        roots.dedup();
        if !has_edits && !mending.regenerate(world, &roots) {
            break;
        }
    }
    mending.files.retain(|_, file| file.read.as_ref() != Some(&file.text));
    Ok(mending)
}

fn messages(report: &CheckReport) -> Vec<String> {
    report.entries().map(|(_, entry)| entry.finding.message.clone()).collect()
}

/// Whether the findings, having changed, are again those of an earlier round.
fn is_circular<T: PartialEq>(rounds: &[T]) -> bool {
    matches!(rounds, [earlier @ .., previous, last] if previous != last && earlier.contains(last))
}

impl Mending {
    /// Holds each file with findings, and each that their fixes edit, in memory. Says if any is new.
    fn pin_texts(&mut self, world: &mut World, report: &CheckReport) -> bool {
        let before = self.pinned.len();
        for (_, entry) in report.entries() {
            let edited = entry.finding.fixes.iter().flat_map(|fix| &fix.changes).map(Change::path);
            for path in edited.chain([&*entry.path]) {
                if !self.pinned.contains_key(path)
                    && let Ok(text) = world.files().read(path)
                {
                    let real = world.files().resolve(path);
                    let text = self.files.get(&real).map_or(text, |file| file.text.clone());
                    self.pinned.insert(path.to_owned(), real);
                    world.set_buffer(path, Some(text.body));
                }
            }
        }
        world.settle();
        self.pinned.len() > before
    }

    fn apply(&mut self, world: &mut World, bulk: BulkFix) {
        self.fix_count += bulk.count;
        for (real, (read, edits)) in bulk.files {
            let old = read.clone().unwrap_or_default();
            let text = Text { body: TextEdit::apply(&edits, &old).into(), has_bom: old.has_bom };
            self.set(world, &real, read, text);
        }
        for (name, real) in self.pinned.iter().filter(|(name, real)| name != real) {
            if let Some(file) = self.files.get(real) {
                world.set_buffer(name, Some(file.text.body.clone()));
            }
        }
        world.settle();
    }

    /// Rewrites the stale and missing generated files of these flows. Says whether there were any.
    fn regenerate(&mut self, world: &mut World, roots: &[&Path]) -> bool {
        let mut texts = Vec::new();
        // Writing from templates that may be older is left to `compose --write`, which warns first.
        let flows = world.flows().filter(|flow| flow.drift.warning.is_none());
        for flow in flows.filter(|flow| roots.contains(&&*flow.root)) {
            let Some(plan) = flow.repairs().ok().filter(|plan| !plan.writes.is_empty()) else {
                continue;
            };
            self.fix_count += plan.writes.len();
            texts.extend(
                plan.writes
                    .into_iter()
                    .map(|(file, text)| (file.path.clone(), file.read.clone().ok(), text)),
            );
            let manifest = flow.manifest_with(plan.digests);
            texts.extend(
                manifest.map(|(path, text)| (path.to_owned(), flow.manifest_text().cloned(), text)),
            );
        }
        for (path, read, text) in &texts {
            let text = Text::new(text);
            world.set_buffer(path, Some(text.body.clone()));
            self.set(world, &world.files().resolve(path), read.clone(), text);
        }
        world.settle();
        !texts.is_empty()
    }

    fn set(&mut self, world: &mut World, real: &Path, read: Option<Text>, text: Text) {
        world.set_buffer(real, Some(text.body.clone()));
        let read = self.files.remove(real).map_or(read, |file| file.read);
        self.files.insert(real.to_owned(), MendedFile { read, text });
    }

    /// The files that change, named from `base`.
    pub(crate) fn names(&self, base: &Path) -> Vec<String> {
        self.files.keys().map(|path| slashed(path, base)).collect()
    }

    pub(crate) fn diff(&self, base: &Path) -> String {
        let of_file = |(path, file): (&PathBuf, &MendedFile)| {
            let old = file.read.as_ref().map(Text::with_bom);
            unified_diff(&slashed(path, base), old.as_deref(), &file.text.with_bom())
        };
        self.files.iter().map(of_file).collect()
    }

    /// Writes all the files, or none.
    pub(crate) fn write(&self) -> Result<()> {
        let mut changes = ChangeSet::default();
        for (path, file) in &self.files {
            changes.replace(path, file.read.as_ref(), &file.text.with_bom())?;
        }
        Ok(changes.write()?)
    }
}

#[cfg(test)]
mod tests {
    use super::is_circular;

    #[test]
    fn findings_that_come_back_are_a_circle_and_findings_that_stay_are_not() {
        assert!(is_circular(&["a", "b", "a"]) && is_circular(&["a", "b", "c", "d", "b"]));
        assert!(!is_circular(&["a", "a", "a"]) && !is_circular(&["a", "b", "c"]));
    }
}
