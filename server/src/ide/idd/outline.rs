//! The outline of a composition in YAML or JSON: its parts and its agents.

use std::path::Path;

use crate::idd::{Form, IddFile};
use crate::ide::SymbolInfo;
use crate::model::{Location, SymbolKind};

/// Editors outline Markdown by its headings, so that form has none here.
pub(super) fn outline(document: &IddFile, path: &Path) -> Vec<SymbolInfo> {
    let mut symbols = Vec::new();
    let mut add = |kind, name: &str, container: &str, span| {
        if !name.trim().is_empty() {
            let (name, detail) = (name.to_owned(), container.to_owned());
            symbols.push(SymbolInfo { name, kind, detail, location: Location::new(path, span) });
        }
    };
    for resolved in document.compositions.iter().filter(|_| document.form != Form::Markdown) {
        let composition = &resolved.composition;
        let name = composition.name.as_ref().map_or("", |name| &name.text);
        add(SymbolKind::Namespace, name, "", composition.head.cover(composition.tree.span));
        for part in
            composition.tree.entries().iter().filter(|entry| entry.key.as_str() != Some("name"))
        {
            add(SymbolKind::Section, part.name(), name, part.span());
        }
        for agent in resolved.agents() {
            add(SymbolKind::Agent, &agent.id.text, "agents", agent.id.span);
        }
    }
    symbols.sort_by_key(|symbol| symbol.location.span.start());
    symbols
}
