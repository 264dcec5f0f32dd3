//! The last look at the changes of a fix or a rename, before an editor gets them.

use std::mem::discriminant;
use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::model::{Change, ReadError};
use crate::world::World;

/// The changes with each file under one name, or the reason why they would do harm.
pub(super) fn vetted(world: &World, changes: Vec<Change>) -> Result<Vec<Change>, String> {
    for same_file in
        changes.chunk_by(|a, b| discriminant(a) == discriminant(b) && a.path() == b.path())
    {
        check(world, &same_file[0])?;
    }
    let names = chosen_names(world, &changes)?;
    let mut made = FxHashSet::default();
    let once = |change| match change {
        Change::Edit { path, edit } => {
            let path = names.get(&path)?.clone();
            made.insert((path.clone(), edit.clone())).then_some(Change::Edit { path, edit })
        }
        other => Some(other),
    };
    Ok(changes.into_iter().filter_map(once).collect())
}

/// No change touches another tool's file, or takes the place of a file that exists.
fn check(world: &World, change: &Change) -> Result<(), String> {
    match change {
        _ if world.is_read_only(change.path()) => Err(not_ours(change.path())),
        // An editor reads such a file in its own way, and may save it with other bytes.
        Change::Edit { path, .. }
            if matches!(world.files().read(path), Err(ReadError::Misencoded(_))) =>
        {
            Err(format!("{} is not UTF-8. Save it as UTF-8 first.", path.display()))
        }
        Change::Create { path, .. } | Change::Move { to: path, .. }
            if world.files().kind(path).is_some() =>
        {
            Err(format!("{} exists already.", path.display()))
        }
        _ => Ok(()),
    }
}

/// For each edited path, the name under which its file is edited. A path is left out if its text
/// is behind the unsaved text of that name.
///
/// An editor may keep one buffer for a link and its target, and would then apply an edit twice.
fn chosen_names(world: &World, changes: &[Change]) -> Result<FxHashMap<PathBuf, PathBuf>, String> {
    let mut by_file = FxHashMap::<PathBuf, Vec<&Path>>::default();
    let mut seen = FxHashSet::default();
    for change in changes {
        if let Change::Edit { path, .. } = change
            && seen.insert(path)
        {
            by_file.entry(world.files().resolve(path)).or_default().push(path);
        }
    }
    let mut chosen = FxHashMap::default();
    for (file, names) in by_file {
        if world.is_read_only(&file) {
            return Err(not_ours(&file));
        }
        // Unsaved text is what the person sees, and is what will be saved over the other names.
        let rank = |name: &&Path| (world.is_edited(name), world.is_open(name), **name == *file);
        let best = names.iter().copied().max_by_key(rank).unwrap_or(&file);
        let fits = |name: &Path| name == best || *world.text(name) == *world.text(best);
        if world.is_edited(&file) && !fits(&file) {
            return Err(format!(
                "{} has unsaved edits, and a second name. Save it first.",
                file.display()
            ));
        }
        let fitting = names.iter().filter(|name| fits(name));
        chosen.extend(fitting.map(|name| (name.to_path_buf(), best.to_owned())));
    }
    Ok(chosen)
}

pub(super) fn not_ours(path: &Path) -> String {
    format!(
        "This name also stands in {}, which belongs to another tool and is never edited.",
        path.display()
    )
}
