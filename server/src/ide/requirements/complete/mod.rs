//! Completion. It reads the text around the cursor, since the file seldom parses at that moment.

mod citation;
mod config;
mod directive;
mod filter;
mod item;
mod target;
#[cfg(test)]
mod tests;
mod toml_place;

use std::collections::BTreeSet;
use std::path::Path;

use rustc_hash::FxHashSet;

use crate::ide::slot::{Scalar, Word};
use crate::model::{Completion, CompletionKind, Completions};
use crate::requirements::graph::{Graph, LOCAL, Member};
use crate::text::line_at;
use crate::world::World;

pub(in crate::ide) fn complete(world: &World, path: &Path, offset: usize) -> Option<Completions> {
    let text = world.text(path);
    let cursor = Cursor { text: &text, offset: text.floor_char_boundary(offset) };
    if let Some(completions) = citation::complete(world, path, cursor) {
        return Some(completions);
    }
    let (project, scope) = world.requirements().view_of(path)?;
    let graph = &project.graph;
    let is_published = project.documents.by_path.contains_key(path);
    if let Some(member) = graph.member_at(scope, path) {
        item::complete(graph, member, cursor)
    } else if scope == LOCAL && *graph.config.path == *path {
        config::complete(graph, cursor)
    } else if is_published || path.extension().is_some_and(|kind| kind == "md") {
        // Elsewhere than in a published document, a comment is seldom meant to be a directive.
        match directive::typed_at(cursor).filter(|typed| is_published || typed.contains(':')) {
            Some(typed) => directive::complete(graph, cursor, typed),
            None => target::mention(graph, scope, cursor),
        }
    } else {
        None
    }
}

/// The url whose tags would complete the `ref` under the cursor, and that `ref`.
///
/// Only a url that has been saved is given, since asking it means using the network.
pub(crate) fn ref_at(world: &World, path: &Path, offset: usize) -> Option<(String, Scalar)> {
    let config = Some(&world.requirements().project_of(path)?.graph.config)
        .filter(|config| *config.path == *path)?;
    let source = config
        .sources
        .iter()
        .find(|source| source.table.get("ref").is_some_and(|value| value.span.touches(offset)))?;
    let url = source.table.get("url")?.as_str().filter(|url| !url.starts_with('-'))?;
    let saved = crate::syntax::toml::parse(&world.saved_text(path)?).root;
    let is_saved = saved
        .get("sources")?
        .items()
        .iter()
        .any(|saved| saved.get("url").and_then(|url| url.as_str()) == Some(url));
    let text = world.text(path);
    let cursor = Cursor { text: &text, offset: text.floor_char_boundary(offset) };
    let written = toml_place::Place::after(cursor.above()).scalar(cursor)?;
    is_saved.then(|| (url.to_owned(), written))
}

#[derive(Clone, Copy)]
struct Cursor<'a> {
    text: &'a str,
    offset: usize,
}

impl<'a> Cursor<'a> {
    /// The file up to the cursor.
    fn above(self) -> &'a str {
        &self.text[..self.offset]
    }

    /// The file from the cursor on.
    fn below(self) -> &'a str {
        &self.text[self.offset..]
    }

    /// The line up to the cursor.
    fn before(self) -> &'a str {
        &self.text[line_at(self.text, self.offset).start()..self.offset]
    }

    /// The part of a word that has been typed.
    fn word(self) -> &'a str {
        let before = self.before();
        &before[before.trim_end_matches(is_word).len()..]
    }

    /// The name in running text that starts with `typed`, which ends at the cursor.
    fn name(self, typed: &'a str) -> Word<'a> {
        Word::new(self.text, self.offset, typed)
    }

    fn offer(self, typed: &'a str, candidates: Vec<Completion>) -> Option<Completions> {
        Some(self.name(typed).offer(candidates))
    }
}

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '-')
}

fn values<S: Into<String>>(names: impl IntoIterator<Item = S>) -> Vec<Completion> {
    names.into_iter().map(|name| Completion::new(CompletionKind::Value, name)).collect()
}

fn booleans() -> Vec<Completion> {
    ["true", "false"].map(|flag| Completion::new(CompletionKind::Literal, flag)).into()
}

/// The types that are declared, held by a register, or in use by an item other than `edited`.
fn item_types(graph: &Graph, edited: Option<&Member>) -> BTreeSet<String> {
    let config = &graph.config;
    let others = graph.items().filter(|member| edited.is_none_or(|edited| edited.id != member.id));
    let used: FxHashSet<&str> = others.map(|member| member.item.kind.as_str()).collect();
    let declared = config.types.iter().map(|kind| kind.name.as_str());
    let named = declared.chain(config.root_types.iter()).chain(used);
    let registers = graph.scopes[LOCAL].registers.iter();
    let held = registers.filter_map(|register| register.item_type(false)).map(String::from);
    named.filter(|name| !name.is_empty()).map(String::from).chain(held).collect()
}
