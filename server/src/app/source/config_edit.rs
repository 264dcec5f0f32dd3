//! The text edits to `throughline.toml` that declare, change or remove a source.

use crate::app::error::{Error, Result};
use crate::app::refusal;
use crate::requirements::Pin;
use crate::requirements::config::{Config, SourceEntry};
use crate::requirements::graph::Graph;
use crate::syntax::{Entry, Node, Style, toml};
use crate::text::{Span, TextEdit, did_you_mean, line_at, lines, nearest, with_line_ending};
use crate::world::World;

/// The keys of a `[[sources]]` table.
pub(crate) struct NewSource {
    pub(crate) namespace: String,
    pub(crate) url: Option<String>,
    pub(crate) revision: Option<String>,
    pub(crate) path: Option<String>,
    pub(crate) subdir: Option<String>,
}

impl NewSource {
    fn pairs(&self) -> Vec<String> {
        let fields = [
            ("namespace", Some(&self.namespace)),
            ("url", self.url.as_ref()),
            ("ref", self.revision.as_ref()),
            ("path", self.path.as_ref()),
            ("subdir", self.subdir.as_ref()),
        ];
        let pair =
            |(key, value): (_, Option<&String>)| Some(format!("{key} = {}", toml::quoted(value?)));
        fields.into_iter().filter_map(pair).collect()
    }
}

/// The table that declares a source.
pub(super) fn declaration(source: &NewSource) -> String {
    format!("[[sources]]\n{}\n", source.pairs().join("\n"))
}

/// Adds to an inline list of sources if there is one, and else appends a table.
pub(super) fn add_source(config: &Config, text: &str, source: &NewSource) -> TextEdit {
    if let Some(list) = config.file.root.get("sources").filter(|list| list.style == Style::Flow) {
        let table = format!("{{ {} }}", source.pairs().join(", "));
        return match list.items().last() {
            Some(last) => TextEdit::insert(last.span.end(), format!(", {table}")),
            None => TextEdit::insert(list.span.start() + 1, table),
        };
    }
    let gap = if text.is_empty() || text.ends_with(['\n', '\r']) { "\n" } else { "\n\n" };
    let table = format!("{gap}{}", declaration(source));
    TextEdit::insert(text.len(), with_line_ending(&table, text))
}

/// Removes a source's declaration. Comments on lines of their own stay.
pub(super) fn remove_source(
    config: &Config,
    text: &str,
    source: &SourceEntry,
) -> Result<Vec<TextEdit>> {
    let before = &config.file.root;
    let spans = match source.table.style {
        Style::Flow => vec![inline_table_with_comma(text, source.table.span)],
        _ => lines_of_table(text, &source.table),
    };
    let edits: Vec<_> = spans.into_iter().map(|span| TextEdit::replace(span, "")).collect();
    let after = toml::parse(&TextEdit::apply(&edits, text));
    let is_other = |entry: &&Entry| entry.name() != "sources";
    let [old, new] =
        [before, &after.root].map(|root| root.get("sources").map_or(&[][..], |list| list.items()));
    let is_sound = after.error.is_none()
        && before.entries().iter().filter(is_other).eq(after
            .root
            .entries()
            .iter()
            .filter(is_other))
        && old.iter().filter(|table| table.span != source.table.span).eq(new);
    let why = "cannot be removed without changing something else; edit the file by hand";
    is_sound.then_some(edits).ok_or_else(|| Error::Usage(format!("`{}` {why}", source.namespace)))
}

/// A table in a list, and the comma after it if there is one.
fn inline_table_with_comma(text: &str, table: Span) -> Span {
    let rest = Span::new(table.end(), text.len()).of(text);
    let after_comma = rest.trim_start().strip_prefix(',').map(|rest| rest.trim_start_matches(' '));
    Span::new(table.start(), text.len() - after_comma.unwrap_or(rest).len())
}

/// The lines of a table under a header and of its own tables, and one blank line before them.
fn lines_of_table(text: &str, table: &Node) -> Vec<Span> {
    let own_tables = table.entries().iter().map(|entry| &entry.value);
    let own_tables = own_tables.filter(|value| value.as_map().is_some());
    let whole_lines = |span: Span| line_at(text, span.start()).cover(line_at(text, span.end()));
    let parts: Vec<_> =
        [table].into_iter().chain(own_tables).map(|node| whole_lines(node.span)).collect();
    let all: Vec<_> = lines(text).collect();
    let is_within = |line: &Span| parts.iter().any(|part| part.range().contains(&line.start()));
    let mut removed = Vec::new();
    for (index, line) in all.iter().enumerate() {
        let (written, next) = (line.of(text).trim(), all.get(index + 1));
        let is_gap_before = written.is_empty() && next.is_some_and(is_within);
        if is_gap_before || is_within(line) && !written.starts_with('#') {
            removed.push(Span::new(line.start(), next.map_or(text.len(), |next| next.start())));
        }
    }
    removed
}

/// Sets a key that the source has already.
pub(super) fn set_value(text: &str, source: &SourceEntry, key: &str, value: &str) -> TextEdit {
    let span = source.span_of(key);
    let quoted = toml::quoted(value);
    // The quotes stay as they are, unless the new value needs escapes or holds a quote.
    if quoted.len() == value.len() + 2 && !value.contains('\'') {
        return TextEdit::replace(span, value);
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
    let source = find_source(world, graph, namespace)?;
    match source.pin() {
        Some(pin) => Ok((source, pin)),
        None => Err(Error::Usage(format!("`{namespace}` has no `url` and `ref` to move"))),
    }
}

/// One of the sources that the project declares itself.
pub(super) fn find_source<'a>(
    world: &World,
    graph: &'a Graph,
    namespace: &str,
) -> Result<&'a SourceEntry> {
    let sources = &graph.config.sources;
    let Some(source) = sources.iter().find(|source| source.namespace == namespace) else {
        if let Some(carrier) = graph.bindings.source(namespace).and_then(|it| it.via.first()) {
            let message = format!("`{namespace}` comes with `{carrier}`, and is declared there");
            return Err(Error::Usage(message));
        }
        let hint = did_you_mean(nearest(namespace, sources.iter().map(|source| &source.namespace)));
        let message = format!("this project declares no source `{namespace}`{hint}");
        return Err(Error::NotFound { message, refusals: refusal::of_graph(world, graph) });
    };
    Ok(source)
}
