//! Completion, and what is shown beside the text.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::json;
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::*;

use crate::ide;
use crate::load::cache;
use crate::lsp::convert::{self, Converter, markdown};
use crate::lsp::engine::Engine;
use crate::lsp::session::Session;
use crate::model::{Completion, CompletionKind, Completions};
use crate::text::Span;
use crate::text::escape::one_line;

const MOST_COMPLETIONS: usize = 100;

/// A lens carries its places with it, and each place costs reading a file.
const MOST_LENS_PLACES: usize = 200;

/// Tags are asked of an origin only when the person asks for completion, never as they type.
pub(in crate::lsp) async fn completion(
    engine: &Engine,
    params: CompletionParams,
) -> Result<Option<CompletionResponse>> {
    let answer = engine.ask(move |session| {
        let (mut converter, settings) = (Converter::new(session), session.world.settings());
        let is_requested = params
            .context
            .as_ref()
            .is_none_or(|context| context.trigger_kind == CompletionTriggerKind::INVOKED);
        let cursor = converter
            .cursor(&params.text_document_position)
            .filter(|_| is_requested && !settings.is_offline && !settings.is_untrusted);
        let origin = cursor.and_then(|(path, offset)| {
            let (url, span) = ide::ref_at(&session.world, &path, offset)?;
            Some((
                url,
                converter.range(&path, span),
                Span::new(span.start(), offset).of(&session.world.text(&path)).to_owned(),
            ))
        });
        (from_index(session, params), origin, session.peer.clone())
    });
    let (list, origin, peer) = answer.await?;
    let Some((url, range, typed)) = origin else { return Ok(list) };
    let tags = tokio::task::spawn_blocking(move || cache::tags(&url))
        .await
        .map_err(|_| Error::internal_error())?;
    let offer = |(rank, label): (usize, String)| CompletionItem {
        kind: Some(CompletionItemKind::VALUE),
        text_edit: Some(TextEdit::new(range, label.clone()).into()),
        // The ref that is there now must not filter the others out.
        filter_text: Some(format!("{typed}{label}")),
        sort_text: Some(format!("{rank:05}")),
        label,
        ..CompletionItem::default()
    };
    let tags = tags.inspect_err(|why| peer.show(MessageType::WARNING, why)).unwrap_or_default();
    Ok(Some(CompletionResponse::Array(tags.into_iter().enumerate().map(offer).collect())))
}

fn from_index(session: &Session, params: CompletionParams) -> Option<CompletionResponse> {
    let (path, offset) = Converter::new(session).cursor(&params.text_document_position)?;
    let mut found = ide::complete(&session.world, &path, offset)?;
    // A space leads to a value; while indenting, a list of keys would only be in the way.
    if params.context.and_then(|context| context.trigger_character).as_deref() == Some(" ") {
        found
            .items
            .retain(|item| !matches!(item.kind, CompletionKind::Key | CompletionKind::Snippet));
    }
    Some(completion_list(session, &path, offset, found))
}

/// The matching is ours, so the list is always incomplete, and each entry passes the client's filter.
fn completion_list(
    session: &Session,
    path: &std::path::Path,
    offset: usize,
    found: Completions,
) -> CompletionResponse {
    static PLACEHOLDER: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\$\{\d+:([^}]*)\}|\$\d+").expect("the pattern is valid"));
    let mut converter = Converter::new(session);
    let range = converter.range(path, found.span);
    let typed = Span::new(found.span.start(), offset).of(converter.lines(path).text());
    let able = session
        .peer
        .capabilities
        .text_document
        .as_ref()
        .and_then(|able| able.completion.as_ref()?.completion_item.as_ref());
    let has_snippets = able.and_then(|able| able.snippet_support) == Some(true);
    let convert =
        |(rank, Completion { label, kind, text, detail, documentation }): (usize, Completion)| {
            let mut new_text = text.unwrap_or_else(|| label.clone());
            if kind == CompletionKind::Snippet && !has_snippets {
                new_text = PLACEHOLDER.replace_all(&new_text, "$1").into_owned();
            }
            let detail = Some(detail).filter(|detail| !detail.is_empty());
            CompletionItem {
                kind: Some(match kind {
                    CompletionKind::Reference => CompletionItemKind::REFERENCE,
                    CompletionKind::Namespace => CompletionItemKind::MODULE,
                    CompletionKind::Key => CompletionItemKind::PROPERTY,
                    CompletionKind::Value => CompletionItemKind::ENUM_MEMBER,
                    CompletionKind::Snippet => CompletionItemKind::SNIPPET,
                }),
                insert_text_format: (kind == CompletionKind::Snippet && has_snippets)
                    .then_some(InsertTextFormat::SNIPPET),
                text_edit: Some(TextEdit { range, new_text }.into()),
                filter_text: Some(if typed.is_empty() { label.clone() } else { typed.to_owned() }),
                sort_text: Some(format!("{rank:03}")),
                label_details: detail.clone().map(|description| CompletionItemLabelDetails {
                    detail: None,
                    description: Some(description),
                }),
                documentation: (!documentation.is_empty())
                    .then(|| Documentation::MarkupContent(markdown(documentation))),
                detail,
                label,
                ..CompletionItem::default()
            }
        };
    let items = found.items.into_iter().take(MOST_COMPLETIONS).enumerate().map(convert).collect();
    CompletionList { is_incomplete: true, items }.into()
}

pub(in crate::lsp) fn inlay_hints(
    session: &Session,
    params: InlayHintParams,
) -> Option<Vec<InlayHint>> {
    let mut converter = Converter::new(session);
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
    let (mut converter, uri) = (Converter::new(session), params.text_document.uri);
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
            "flowline.showReferences".to_owned(),
            Some(arguments),
        );
        lenses.push(CodeLens { range, command: Some(command), data: None });
    }
    Some(lenses)
}
