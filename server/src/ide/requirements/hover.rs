//! Hover on a UID or a namespace.

use std::path::Path;

use crate::ide::navigate::occurrences_at;
use crate::model::{Hover, Symbol, SymbolKind};
use crate::requirements::Source;
use crate::requirements::graph::{Graph, Member};
use crate::text::escape::{code, markdown};
use crate::text::{counted, shortened};
use crate::world::World;

/// Hovers stay small enough to read, whatever a file holds.
const LONGEST_TEXT: usize = 4000;
const MOST_ATTRIBUTES: usize = 24;

pub(in crate::ide) fn hover(world: &World, path: &Path, offset: usize) -> Option<Hover> {
    occurrences_at(world, path, offset).into_iter().find_map(|occurrence| {
        let markdown = match occurrence.symbol.kind {
            SymbolKind::Item => {
                let (graph, member) = world.requirements().member_for(&occurrence.symbol, path)?;
                describe_item(graph, member)
            }
            SymbolKind::Namespace => describe_namespace(world, &occurrence.symbol, path)?,
            _ => return None,
        };
        Some(Hover { span: occurrence.span, markdown })
    })
}

pub(super) fn describe_item(graph: &Graph, member: &Member) -> String {
    let item = &member.item;
    let mut heading = code(&graph.label(member));
    for part in [item.clause().unwrap_or_default(), item.prose("title")]
        .iter()
        .filter(|part| !part.trim().is_empty())
    {
        heading += &format!(" · **{}**", markdown(&shortened(part, 300)));
    }
    let mut blocks = vec![heading];
    let text = item.prose("text");
    let text = &text[..text.floor_char_boundary(LONGEST_TEXT)];
    blocks.extend(text.split("\n\n").map(markdown).filter(|paragraph| !paragraph.is_empty()));
    let own = [("type", &item.kind), ("status", &item.status)]
        .map(|(key, value)| (key.into(), value.as_str().into()));
    let attributes = item
        .attributes()
        .iter()
        .take(MOST_ATTRIBUTES)
        .map(|entry| (entry.key.text(), entry.value.text()));
    let facts = own.into_iter().chain(attributes).map(|(key, value)| {
        format!("{} {}", markdown(&shortened(&key, 60)), code(&shortened(&value, 120)))
    });
    blocks.push(facts.collect::<Vec<_>>().join(" · "));
    blocks.extend(
        graph.source(member.scope).map(|source| format!("From {}", describe_source(source))),
    );
    blocks.join("\n\n")
}

fn describe_source(source: &Source) -> String {
    format!(
        "{}: {}, {}",
        code(&source.name),
        code(&source.declaration.location()),
        markdown(&source.route())
    )
}

fn describe_namespace(world: &World, symbol: &Symbol, viewer: &Path) -> Option<String> {
    let own = world.requirements().view_of(viewer).map(|(project, _)| &project.root);
    let views = world.requirements().views_of(&symbol.scope);
    let (project, declaring) = views.min_by_key(|(project, _)| Some(&project.root) != own)?;
    let graph = &project.graph;
    let scope = graph.scope_of_label(declaring, &symbol.name).ok()??;
    let state = match &graph.scopes[scope].root {
        Some(root) => {
            let (count, edition) =
                (counted(graph.scopes[scope].item_count(), "item"), graph.edition(scope).short());
            format!("{count}, edition {}, in {}", code(&edition), code(&root.to_string_lossy()))
        }
        None => "Not loaded, so its citations are not checked.".to_owned(),
    };
    Some(format!("Source {}\n\n{state}", describe_source(graph.source(scope)?)))
}
