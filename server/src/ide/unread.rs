//! The files that may hold a name which a rename cannot find in them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::model::{Occurrence, ReadError, RuleKind, Symbol, SymbolKind, slashed};
use crate::text::listed;
use crate::world::World;

/// A warning that names those files, if there are any. `places` are where the name was found.
pub(super) fn warning(
    world: &World,
    symbol: &Symbol,
    places: &[(PathBuf, Occurrence)],
) -> Option<String> {
    let may_hide_name = |path: &PathBuf| match world.files().read(path) {
        Ok(text) => {
            let found = places.iter().filter(|(file, _)| file == path).count();
            text.matches(&*symbol.name).count() > found
        }
        Err(ReadError::Missing) => world.files().kind(path).is_some(),
        Err(_) => true,
    };
    let unread: BTreeSet<_> = refused(world, symbol).into_iter().filter(may_hide_name).collect();
    let base = if symbol.kind == SymbolKind::Agent { Path::new("") } else { &symbol.scope };
    let names = listed(unread.iter().map(|path| slashed(path, base)));
    (!unread.is_empty()).then(|| {
        format!("{names} could not be read in full, and may keep the name `{}`.", symbol.name)
    })
}

/// The files and folders within a symbol's reach that could not be read, or that do not parse.
fn refused(world: &World, symbol: &Symbol) -> Vec<PathBuf> {
    match symbol.kind {
        SymbolKind::Namespace => in_requirements(world, symbol),
        SymbolKind::Duty => {
            let flows = world.flows().filter(|flow| flow.root == symbol.scope);
            flows.flat_map(|flow| flow.unread()).map(Path::to_owned).collect()
        }
        // An id that comes from `as` means something in its own composition only.
        SymbolKind::Agent if world.files().is_file(&symbol.scope) => world.unread_compositions(),
        _ => Vec::new(),
    }
}

fn in_requirements(world: &World, symbol: &Symbol) -> Vec<PathBuf> {
    let workspace = world.requirements();
    let mut found = world.unsearched_folders();
    found.extend(
        workspace
            .texts
            .unread
            .keys()
            .chain(workspace.oversized_code())
            .map(|path| path.to_path_buf()),
    );
    // A project whose configuration is refused may be a borrower without showing it.
    let configs = workspace.projects().map(|project| &project.graph.config.path);
    let is_refused = |path: &Path| {
        let findings = world.unfiltered_findings(path);
        findings.iter().any(|(_, finding)| finding.rule.kind == RuleKind::Refusal)
    };
    found.extend(configs.filter(|path| is_refused(path)).map(|path| path.to_path_buf()));
    for (project, _) in workspace.views_of(&symbol.scope) {
        let broken = project.graph.members().filter(|member| member.item.is_broken);
        found.extend(broken.map(|member| member.item.path.to_path_buf()));
        let scopes = project.graph.scopes.iter().filter(|(_, scope)| !scope.is_whole());
        found.extend(scopes.filter_map(|(_, scope)| Some(scope.root.as_ref()?.to_path_buf())));
    }
    // What belongs to another tool cannot use a name that the user chose.
    found.retain(|path| !world.is_read_only(path));
    found
}
