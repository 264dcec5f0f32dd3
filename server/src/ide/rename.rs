//! Rename, written once over occurrences. Each kind of name only says whether it may be renamed.

use std::path::{Path, PathBuf};

use super::changes::{not_ours, vetted};
use super::cursor::occurrences_at;
use super::navigate::places_from;
use crate::model::{Change, Occurrence, Renaming, SymbolKind};
use crate::text::TextEdit;
use crate::world::World;

const UID_IS_PERMANENT: &str = "A UID is permanent: stamps, signatures and other projects rely \
    on it. Retire the item and create another instead.";
const NOT_RENAMABLE: &str = "Only a namespace, an alias, a duty or an agent can be renamed.";

/// The name under the cursor that can be renamed, or why there is none.
pub(crate) fn prepare_rename(
    world: &World,
    path: &Path,
    offset: usize,
) -> Result<Occurrence, String> {
    let found = occurrences_at(world, path, offset);
    let is_renamable = |one: &&Occurrence| {
        matches!(one.symbol.kind, SymbolKind::Namespace | SymbolKind::Duty | SymbolKind::Agent)
    };
    let Some(occurrence) = found.iter().find(is_renamable) else {
        let is_item = found.first().is_some_and(|one| one.symbol.kind == SymbolKind::Item);
        return Err(if is_item { UID_IS_PERMANENT } else { NOT_RENAMABLE }.to_owned());
    };
    let definitions = world.definitions(&occurrence.symbol);
    match definitions.iter().find(|(path, _)| world.is_read_only(path)) {
        Some(_) if occurrence.symbol.kind == SymbolKind::Namespace => {
            Err("A fetched source chose this name. Give it an `alias` instead.".to_owned())
        }
        Some((path, _)) => Err(not_ours(path)),
        None => Ok(occurrence.clone()),
    }
}

pub(crate) fn rename(
    world: &World,
    path: &Path,
    offset: usize,
    name: &str,
) -> Result<Renaming, String> {
    let symbol = prepare_rename(world, path, offset)?.symbol;
    if symbol.name == name {
        return Ok(Renaming { changes: Vec::new(), warning: None });
    }
    let places = places_from(world, path, &symbol);
    if let Some((path, _)) = places.iter().find(|(path, _)| world.is_read_only(path)) {
        return Err(not_ours(path));
    }
    let edit = |(path, place): &(PathBuf, Occurrence)| Change::Edit {
        path: path.clone(),
        edit: TextEdit::replace(place.span, name),
    };
    let edits = || places.iter().map(edit).collect();
    let (changes, warning) = match symbol.kind {
        SymbolKind::Namespace => {
            (edits(), super::requirements::check_namespace(world, &symbol, name, &places)?)
        }
        SymbolKind::Duty => (edits(), super::flow::check_duty(world, &symbol, name)?),
        _ => (super::idd::rename(world, &symbol, name)?, None),
    };
    let warnings = [super::unread::warning(world, &symbol, &places), warning];
    let warning =
        warnings.into_iter().flatten().reduce(|first, second| format!("{first} {second}"));
    Ok(Renaming { changes: vetted(world, changes)?, warning })
}
