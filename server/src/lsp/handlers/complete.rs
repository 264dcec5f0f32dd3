//! Completion, from the index or from an origin's tags.

use std::path::Path;

use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::*;

use crate::ide::Scalar;
use crate::lsp::convert::{Converter, markdown};
use crate::lsp::engine::Engine;
use crate::lsp::features::ClientFeatures;
use crate::lsp::session::Session;
use crate::model::{Completion, CompletionKind};
use crate::text::{Span, expanded_snippet, line_at};
use crate::{app, ide};

const MOST_COMPLETIONS: usize = 100;

/// The text that a completion replaces.
struct ReplacedText {
    range: Range,
    /// The part of it before the cursor, by which the client filters.
    typed: String,
    /// The part of the range that is replaced even for a user who prefers inserting.
    insert_range: Range,
    /// The line before the range, whose indentation the later lines of a snippet get.
    line_start: String,
}

struct TagRequest {
    url: String,
    /// The `ref` that a tag replaces.
    written: Scalar,
    replaced: ReplacedText,
}

enum Answer {
    Ready(Option<CompletionResponse>),
    /// The tags of a url, which must not be waited for on the engine's thread.
    Tags(TagRequest),
}

pub(in crate::lsp) async fn completion(
    engine: &Engine<Session>,
    params: CompletionParams,
) -> Result<Option<CompletionResponse>> {
    let asked = engine.ask(move |session| {
        let answer = match origin_to_ask(session, &params) {
            Some(request) => Answer::Tags(request),
            None => Answer::Ready(from_index(session, params)),
        };
        (answer, session.peer.clone())
    });
    match asked.await? {
        (Answer::Ready(list), _) => Ok(list),
        (Answer::Tags(TagRequest { url, written, replaced }), peer) => {
            let tags = tokio::task::spawn_blocking(move || app::source::tags(&url));
            let tags = tags.await.map_err(|_| Error::internal_error())?;
            let tags = tags.inspect_err(|why| peer.show(MessageType::WARNING, why.to_string()));
            let ranked = tags.into_iter().flatten().enumerate();
            let items = ranked.filter_map(|(rank, tag)| {
                let tag = Completion::new(CompletionKind::Value, tag);
                let text = written.between_quotes(&tag)?;
                Some(replaced.tag_item(rank, tag.inserting(text), peer.features))
            });
            Ok(Some(CompletionResponse::Array(items.collect())))
        }
    }
}

/// Tags are asked of an origin only when the person asks for completion, never as they type.
fn origin_to_ask(session: &Session, params: &CompletionParams) -> Option<TagRequest> {
    let settings = session.world.settings();
    let is_invoked = |how: &CompletionContext| how.trigger_kind == CompletionTriggerKind::INVOKED;
    let is_requested = params.context.as_ref().is_none_or(is_invoked);
    if !is_requested || settings.is_offline || settings.is_untrusted {
        return None;
    }
    let mut converter = session.converter();
    let (path, offset) = converter.cursor(&params.text_document_position)?;
    let (url, written) = ide::ref_at(&session.world, &path, offset)?;
    let replaced = ReplacedText::new(&mut converter, &path, written.inner(), offset);
    Some(TagRequest { url, written, replaced })
}

/// We match and rank the entries ourselves. So each passes the client's filter, and the list is
/// marked incomplete, which makes the client ask again at the next key.
fn from_index(session: &Session, params: CompletionParams) -> Option<CompletionResponse> {
    let mut converter = session.converter();
    let (path, offset) = converter.cursor(&params.text_document_position)?;
    let mut found = ide::complete(&session.world, &path, offset)?;
    // A space leads to a value; while indenting, a list of keys would only be in the way.
    if params.context.and_then(|context| context.trigger_character).as_deref() == Some(" ") {
        let is_key = |kind| matches!(kind, CompletionKind::Key | CompletionKind::Snippet);
        found.items.retain(|item| !is_key(item.kind));
    }
    let mut replaced = ReplacedText::new(&mut converter, &path, found.span, offset);
    if found.is_rest_optional {
        replaced.insert_range = converter.range(&path, Span::new(found.span.start(), offset));
    }
    let features = session.peer.features;
    let ranked = found.items.into_iter().take(MOST_COMPLETIONS).enumerate();
    let items = ranked.map(|(rank, offer)| replaced.item(rank, offer, features)).collect();
    Some(CompletionList { is_incomplete: true, items }.into())
}

impl ReplacedText {
    fn new(converter: &mut Converter<'_>, path: &Path, span: Span, offset: usize) -> Self {
        let text = converter.lines(path).text();
        let typed = Span::new(span.start(), offset).of(text).to_owned();
        let line_start = Span::new(line_at(text, offset).start(), span.start()).of(text).to_owned();
        let range = converter.range(path, span);
        Self { range, typed, insert_range: range, line_start }
    }

    fn tag_item(&self, rank: usize, tag: Completion, features: ClientFeatures) -> CompletionItem {
        // The ref that is there now must not filter the others out.
        let filter_text = Some(format!("{}{}", self.typed, tag.label));
        CompletionItem { filter_text, ..self.item(rank, tag, features) }
    }

    fn edit(&self, new_text: String, features: ClientFeatures) -> CompletionTextEdit {
        if features.insert_or_replace {
            InsertReplaceEdit { new_text, insert: self.insert_range, replace: self.range }.into()
        } else {
            TextEdit::new(self.range, new_text).into()
        }
    }

    fn item(&self, rank: usize, offer: Completion, features: ClientFeatures) -> CompletionItem {
        let (text, format, mode) = match (offer.kind, features.snippets) {
            (CompletionKind::Snippet, true) => (
                offer.text().to_owned(),
                Some(InsertTextFormat::SNIPPET),
                Some(InsertTextMode::ADJUST_INDENTATION),
            ),
            (CompletionKind::Snippet, false) => (
                expanded_snippet(offer.text(), &self.line_start),
                None,
                Some(InsertTextMode::AS_IS),
            ),
            _ => (offer.text().to_owned(), None, None),
        };
        let Completion { label, kind, detail, documentation, .. } = offer;
        let detail = Some(detail).filter(|detail| !detail.is_empty());
        let documentation = Some(documentation).filter(|text| !text.is_empty());
        CompletionItem {
            kind: Some(item_kind(kind)),
            insert_text_format: format,
            insert_text_mode: mode,
            text_edit: Some(self.edit(text, features)),
            filter_text: Some(if self.typed.is_empty() { &label } else { &self.typed }.clone()),
            sort_text: Some(format!("{rank:05}")),
            label_details: detail
                .is_some()
                .then(|| CompletionItemLabelDetails { detail: None, description: detail.clone() }),
            documentation: documentation.map(|text| Documentation::MarkupContent(markdown(text))),
            detail,
            label,
            ..CompletionItem::default()
        }
    }
}

fn item_kind(kind: CompletionKind) -> CompletionItemKind {
    match kind {
        CompletionKind::Reference => CompletionItemKind::REFERENCE,
        CompletionKind::Namespace => CompletionItemKind::MODULE,
        CompletionKind::Key => CompletionItemKind::PROPERTY,
        CompletionKind::Value | CompletionKind::Literal => CompletionItemKind::ENUM_MEMBER,
        CompletionKind::Snippet => CompletionItemKind::SNIPPET,
    }
}
