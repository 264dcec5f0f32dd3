//! Completes a citation in code: its link type, and then an item with its stamp.

use std::collections::BTreeSet;
use std::path::Path;

use super::target::{self, TargetRank};
use super::{Cursor, values};
use crate::model::{Completion, CompletionKind, Completions};
use crate::requirements::Project;
use crate::requirements::graph::LOCAL;
use crate::syntax::citation::{self, Lead};
use crate::text::{Span, line_at};
use crate::world::World;

pub(super) fn complete(world: &World, path: &Path, cursor: Cursor<'_>) -> Option<Completions> {
    let (lead, rest) = cursor.before().split_once("tl:")?;
    let line = line_at(cursor.text, cursor.offset);
    Lead::read(cursor.text, Span::at(line.start(), lead.len())).filter(|lead| lead.is_valid())?;
    let workspace = world.requirements();
    let projects = workspace.is_code(path).then(|| workspace.graphs_around(path))?;
    let types = projects.clone().flat_map(|project| project.graph.config.link_types.iter());
    let types: BTreeSet<_> = types.collect();
    let Some((kind, references)) = rest.trim_start().split_once(char::is_whitespace) else {
        // Without a space, `<!-- tl:` starts a directive.
        return cursor.offer(rest.strip_prefix(' ')?.trim_start(), values(types));
    };
    types.get(kind)?;
    let typed = references.rsplit(',').next()?.trim_start();
    let (name, words) = typed.split_once('/').map_or((None, typed), |(it, rest)| (Some(it), rest));
    let is_qualified = name.is_some() || projects.clone().nth(1).is_some();
    let meant = projects.filter(|project| name.is_none() || project.code_name() == name);
    let items = meant.flat_map(|project| stamped_items(project, words, is_qualified)).collect();
    let word = cursor.name(typed);
    let span =
        word.span(|name| citation::reference(cursor.text, name).is_ok() && !typed.is_empty());
    Some(word.fill(span, items))
}

fn stamped_items(project: &Project, words: &str, is_qualified: bool) -> Vec<Completion> {
    let graph = &project.graph;
    let prefix = match project.code_name() {
        _ if !is_qualified => String::new(),
        Some(name) => format!("{name}/"),
        None => return Vec::new(),
    };
    let rank =
        |member: &_| if graph.is_dead(member) { TargetRank::Hidden } else { TargetRank::Allowed };
    let stamp = |item: Completion| {
        let member =
            graph.find(LOCAL, &item.label).filter(|_| item.kind == CompletionKind::Reference)?;
        let label = format!("{prefix}{}", item.label);
        let text = format!("{label}@{}", graph.fingerprint(member).short());
        Some(Completion { label, text: Some(text), ..item })
    };
    target::candidates(graph, LOCAL, words, words, rank).into_iter().filter_map(stamp).collect()
}
