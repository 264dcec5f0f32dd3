//! Hover on a UID, a namespace or a filter.

use std::path::Path;

use super::code::cited_at;
use crate::ide::cursor::occurrences_at;
use crate::model::{Hover, Occurrence, Symbol, SymbolKind};
use crate::requirements::documents::{Directive, Kind};
use crate::requirements::graph::{Graph, Member, ScopeId};
use crate::requirements::{Source, View};
use crate::syntax::directive::{Region, scan};
use crate::syntax::filter::Expr;
use crate::text::escape::{code, markdown};
use crate::text::{Span, counted, shortened};
use crate::world::World;

/// Hovers stay small enough to read, whatever a file holds.
const LONGEST_TEXT: usize = 4000;
const MOST_ATTRIBUTES: usize = 24;
const MOST_MATCHES: usize = 10;

pub(in crate::ide) fn hover(world: &World, path: &Path, offset: usize) -> Option<Hover> {
    [on_name, on_citation, on_filter].iter().find_map(|hover| hover(world, path, offset))
}

/// On the graph or the stamp of a citation in code.
fn on_citation(world: &World, path: &Path, offset: usize) -> Option<Hover> {
    let cited = cited_at(world, path, Span::empty(offset))?;
    Some(Hover { span: cited.reference.span, markdown: describe_item(cited.graph, cited.member) })
}

/// How many items a coverage rule's or a directive's filter selects.
fn on_filter(world: &World, path: &Path, offset: usize) -> Option<Hover> {
    let project = world.requirements().project_of(path)?;
    let graph = &project.graph;
    if *graph.config.path == *path {
        let mut own = graph.config.coverage.iter().filter(|rule| !rule.is_inherited);
        let rule = own.find(|rule| rule.written.span.touches(offset))?;
        let markdown = describe_matches(graph, &rule.filter, View::Mangled);
        return Some(Hover { span: rule.written.span, markdown });
    }
    let text = world.text(path);
    // A blank filter selects everything, and has only its directive's name to point at.
    let span_of =
        |region: &Region| if region.argument.is_empty() { region.kind } else { region.argument };
    let region = scan(&text).regions.into_iter().find(|region| span_of(region).touches(offset))?;
    let directive = Directive { text: &text, region };
    directive.kind().filter(|&kind| kind != Kind::Item)?;
    let markdown =
        describe_matches(graph, &directive.filter(graph.config.dialect).ok()?, View::Local);
    Some(Hover { span: span_of(&region), markdown })
}

fn describe_matches(graph: &Graph, filter: &Expr, view: View) -> String {
    let selected = match graph.select(filter, view) {
        Ok(selected) => selected,
        Err(failure) => return markdown(&failure.why),
    };
    let mut summary = format!("Matches {}", counted(selected.len(), "item"));
    let borrowed = selected.iter().filter(|member| graph.is_borrowed(member)).count();
    if borrowed > 0 {
        summary += &format!(", {borrowed} of them borrowed");
    }
    for member in selected.iter().take(MOST_MATCHES) {
        let (label, caption) = (graph.label(member), member.item.caption());
        summary += &format!("\n- {} {}", code(&label), markdown(&caption));
    }
    summary + if selected.len() > MOST_MATCHES { "\n- …" } else { "" }
}

fn on_name(world: &World, path: &Path, offset: usize) -> Option<Hover> {
    let found = occurrences_at(world, path, offset);
    found.iter().find_map(|occurrence| {
        let markdown = match occurrence.symbol.kind {
            SymbolKind::Item => {
                let (graph, member) = world.requirements().member_for(&occurrence.symbol, path)?;
                let is_on_namespace = |one: &&Occurrence| one.symbol.kind == SymbolKind::Namespace;
                let edition = found
                    .iter()
                    .find(is_on_namespace)
                    .map(|_| format!("; {}", describe_edition(graph, member.scope)));
                describe_item(graph, member) + &edition.unwrap_or_default()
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
    Some(format!(
        "Source {}\n\n{}",
        describe_source(graph.source(scope)?),
        describe_edition(graph, scope)
    ))
}

fn describe_edition(graph: &Graph, scope: ScopeId) -> String {
    let Some(root) = &graph.scopes[scope].root else {
        return "Not loaded, so its citations are not checked.".to_owned();
    };
    let (count, edition) =
        (counted(graph.scopes[scope].item_count(), "item"), graph.edition(scope).short());
    format!("{count}, edition {}, in {}", code(&edition), code(&root.to_string_lossy()))
}
