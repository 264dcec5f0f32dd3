//! Advice on aliases, and the fix that adds one.

use smol_str::SmolStr;

use super::Source;
use crate::model::{Files, Finding, Fix};
use crate::requirements::codes::UNUSED_ALIAS;
use crate::requirements::config::{Config, SourceEntry};
use crate::syntax::{Entry, Node, Style};
use crate::text::{TextEdit, line_at, line_ending};

/// A longer namespace could push its mangled prefixes past their limit.
const LONGEST_NAME: usize = 10;

/// Renames the label that `carrier`, one of the project's own sources, brings in.
pub(super) fn alias_fix(files: &dyn Files, carrier: &Source, label: &str) -> Option<Fix> {
    let (text, table) = (files.read(&carrier.declared_in).ok()?, &carrier.declaration.table);
    let name = Some(format!("{}-{label}", carrier.name)).filter(|name| name.len() <= LONGEST_NAME);
    let name = name.unwrap_or_else(|| format!("{label}2"));
    let pair = format!("{label} = \"{name}\"");
    let is_dotted = |aliases: &Entry| text[aliases.key.outer_span().end()..].starts_with('.');
    let edit = match table.entry("alias") {
        None => add_entry(&text, table, &format!("alias = {{ {pair} }}")),
        Some(aliases) => match aliases.value.get(label) {
            Some(written) => TextEdit::replace(written.span, &name),
            None if is_dotted(aliases) => add_entry(&text, table, &format!("alias.{pair}")),
            None => add_entry(&text, &aliases.value, &pair),
        },
    };
    Some(Fix::edit(format!("Bind this edition as `{name}`"), &carrier.declared_in, edit))
}

fn add_entry(text: &str, table: &Node, entry: &str) -> TextEdit {
    let end = table.entries().iter().map(|entry| entry.value.outer_span().end()).max();
    match (table.style, end) {
        (Style::Flow, Some(end)) => TextEdit::insert(end, format!(", {entry}")),
        (Style::Flow, None) => TextEdit::replace(table.span, format!("{{ {entry} }}")),
        _ => TextEdit::insert(
            line_at(text, end.unwrap_or(table.span.end())).end(),
            format!("{}{entry}", line_ending(text)),
        ),
    }
}

/// `met` are the labels that reached the declaration's aliases.
pub(super) fn unused_aliases(
    config: &Config,
    declaration: &SourceEntry,
    met: &[SmolStr],
) -> Vec<Finding> {
    let unused =
        declaration.aliases.iter().filter(|alias| !met.iter().any(|label| label == alias.name()));
    let advise = |alias: &Entry| {
        let message = format!(
            "`{}` brings no source labelled `{}`, so this renames nothing",
            declaration.namespace,
            alias.name()
        );
        let unaliased = met.iter().filter(|label| declaration.renamed(label) == *label);
        Finding::new(UNUSED_ALIAS, alias.key.span, message).suggesting(
            &config.path,
            alias.name(),
            unaliased,
        )
    };
    unused.map(advise).collect()
}
