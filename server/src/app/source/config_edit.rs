//! The text edits to `throughline.toml` that declare a source or change its ref.

use crate::app::error::{Error, Result};
use crate::app::refusal;
use crate::requirements::Pin;
use crate::requirements::config::{Config, SourceEntry};
use crate::requirements::graph::Graph;
use crate::syntax::{Style, toml};
use crate::text::{Span, TextEdit, did_you_mean, nearest, with_line_ending};
use crate::world::World;

/// The keys of a `[[sources]]` table.
pub(crate) struct NewSource {
    pub(crate) namespace: String,
    pub(crate) url: Option<String>,
    pub(crate) revision: Option<String>,
    pub(crate) path: Option<String>,
    pub(crate) subdir: Option<String>,
}

/// Adds to an inline list of sources if there is one, and else appends a table.
pub(super) fn add_source(config: &Config, text: &str, source: &NewSource) -> TextEdit {
    let fields = [
        ("namespace", Some(&source.namespace)),
        ("url", source.url.as_ref()),
        ("ref", source.revision.as_ref()),
        ("path", source.path.as_ref()),
        ("subdir", source.subdir.as_ref()),
    ];
    let pairs: Vec<_> = fields
        .into_iter()
        .filter_map(|(key, value)| Some(format!("{key} = {}", toml::quoted(value?))))
        .collect();
    if let Some(list) = config.file.root.get("sources").filter(|list| list.style == Style::Flow) {
        let table = format!("{{ {} }}", pairs.join(", "));
        return match list.items().last() {
            Some(last) => TextEdit::insert(last.span.end(), format!(", {table}")),
            None => TextEdit::insert(list.span.start() + 1, table),
        };
    }
    let gap = if text.is_empty() || text.ends_with(['\n', '\r']) { "\n" } else { "\n\n" };
    let table = format!("{gap}[[sources]]\n{}\n", pairs.join("\n"));
    TextEdit::insert(text.len(), with_line_ending(&table, text))
}

pub(super) fn set_revision(text: &str, source: &SourceEntry, revision: &str) -> TextEdit {
    let span = source.span_of("ref");
    let quoted = toml::quoted(revision);
    // The quotes stay as they are, unless the new ref needs escapes or holds a quote.
    if quoted.len() == revision.len() + 2 && !revision.contains('\'') {
        return TextEdit::replace(span, revision);
    }
    let after = Span::new(span.end(), text.len()).of(text);
    let quotes = after.chars().take_while(|c| matches!(c, '"' | '\'')).count();
    TextEdit::replace(Span::new(span.start() - quotes, span.end() + quotes), quoted)
}

/// One of the url sources that the project declares itself.
pub(super) fn find_url_source<'a>(
    world: &World,
    graph: &'a Graph,
    namespace: &str,
) -> Result<(&'a SourceEntry, &'a Pin)> {
    let sources = &graph.config.sources;
    let Some(source) = sources.iter().find(|source| source.namespace == namespace) else {
        if let Some(carrier) = graph.bindings.source(namespace).and_then(|it| it.via.first()) {
            let message = format!("`{namespace}` comes with `{carrier}`, and is pinned there");
            return Err(Error::Usage(message));
        }
        let hint = did_you_mean(nearest(namespace, sources.iter().map(|source| &source.namespace)));
        let message = format!("this project declares no source `{namespace}`{hint}");
        return Err(Error::NotFound { message, refusals: refusal::of_graph(world, graph) });
    };
    match source.pin() {
        Some(pin) => Ok((source, pin)),
        None => Err(Error::Usage(format!("`{namespace}` has no `url` and `ref` to move"))),
    }
}
