//! What is shown beside the text: inlay hints and code lenses.

use serde_json::json;
use tower_lsp::lsp_types::*;

use crate::ide;
use crate::lsp::commands::SHOW_REFERENCES;
use crate::lsp::convert;
use crate::lsp::session::Session;
use crate::text::Span;
use crate::text::escape::one_line;

/// A lens carries its places with it, and each place costs reading a file.
const MOST_LENS_PLACES: usize = 200;

pub(in crate::lsp) fn inlay_hints(
    session: &Session,
    params: InlayHintParams,
) -> Option<Vec<InlayHint>> {
    let mut converter = session.converter();
    let path = session.documents.path(&params.text_document.uri)?;
    let hints = ide::inlay_hints(&session.world, &path, converter.span(&path, params.range));
    let convert = |(offset, label): (usize, String)| InlayHint {
        position: converter.range(&path, Span::empty(offset)).start,
        label: label.into(),
        padding_left: Some(true),
        kind: None,
        text_edits: None,
        tooltip: None,
        padding_right: None,
        data: None,
    };
    Some(hints.into_iter().map(convert).collect())
}

pub(in crate::lsp) fn code_lenses(
    session: &Session,
    params: CodeLensParams,
) -> Option<Vec<CodeLens>> {
    let mut converter = session.converter();
    let uri = params.text_document.uri;
    let path = session.documents.path(&uri)?;
    let mut lenses = Vec::new();
    for lens in ide::lenses(&session.world, &path) {
        lenses.push(CodeLens {
            range: converter.range(&path, lens.span),
            command: Some(convert::command(lens.command)),
            data: None,
        });
    }
    let Some((span, by_type)) = ide::incoming_counts(&session.world, &path) else {
        return Some(lenses);
    };
    let range = converter.range(&path, span);
    for (kind, places) in by_type {
        let shown: Vec<_> = places
            .iter()
            .take(MOST_LENS_PLACES)
            .filter_map(|place| converter.location(place))
            .collect();
        let arguments = vec![json!(uri), json!(range.start), json!(shown)];
        let command = Command::new(
            format!("{} {}", places.len(), one_line(&kind)),
            SHOW_REFERENCES.to_owned(),
            Some(arguments),
        );
        lenses.push(CodeLens { range, command: Some(command), data: None });
    }
    Some(lenses)
}
