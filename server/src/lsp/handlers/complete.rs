//! Completion, from the index or from an origin's tags.

use std::path::Path;

use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::*;

use crate::ide::Scalar;
use crate::lsp::convert::{Converter, markdown};
use crate::lsp::engine::Engine;
use crate::lsp::features::{CompletionFeatures, Kinds};
use crate::lsp::session::Session;
use crate::lsp::tags::Tags;
use crate::model::{Completion, CompletionKind};
use crate::text::{Span, expanded_snippet, line_at, without_markdown};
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
    tags: Tags,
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
        (Answer::Tags(TagRequest { url, tags, written, replaced }), peer) => {
            let features = peer.features.completion;
            let ask = move || {
                let warn = |why: &app::Error| peer.show(MessageType::WARNING, why.to_string());
                app::source::tags(&url).inspect_err(warn).unwrap_or_default()
            };
            let tags = tokio::task::spawn_blocking(move || tags.get_or_init(ask).clone());
            let ranked = tags.await.map_err(|_| Error::internal_error())?.into_iter().enumerate();
            let items = ranked.filter_map(|(rank, tag)| {
                let tag = Completion::new(CompletionKind::Value, tag);
                let text = written.between_quotes(&tag)?;
                Some(replaced.tag_item(rank, tag.inserting(text), features))
            });
            Ok(Some(CompletionResponse::Array(items.collect())))
        }
    }
}

/// A trigger character, such as a quote, is no request for tags.
fn origin_to_ask(session: &mut Session, params: &CompletionParams) -> Option<TagRequest> {
    let settings = session.world.settings();
    let is_invoked = |how: &CompletionContext| how.trigger_kind == CompletionTriggerKind::INVOKED;
    let is_requested = params.context.as_ref().is_none_or(is_invoked);
    let is_offline = settings.is_offline || session.background.is_network_paused;
    if !is_requested || is_offline || settings.is_untrusted {
        return None;
    }
    let mut converter = session.converter();
    let (path, offset) = converter.cursor(&params.text_document_position)?;
    let (url, written) = ide::ref_at(&session.world, &path, offset)?;
    let replaced = ReplacedText::new(&mut converter, &path, written.inner(), offset);
    Some(TagRequest { tags: session.tags.of(&url), url, written, replaced })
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
    let features = session.peer.features.completion;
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

    fn tag_item(
        &self,
        rank: usize,
        tag: Completion,
        features: CompletionFeatures,
    ) -> CompletionItem {
        // The ref that is there now must not filter the others out.
        let filter_text = Some(format!("{}{}", self.typed, tag.label));
        CompletionItem { filter_text, ..self.item(rank, tag, features) }
    }

    fn edit(&self, new_text: String, features: CompletionFeatures) -> CompletionTextEdit {
        if features.insert_or_replace {
            InsertReplaceEdit { new_text, insert: self.insert_range, replace: self.range }.into()
        } else {
            TextEdit::new(self.range, new_text).into()
        }
    }

    fn item(&self, rank: usize, offer: Completion, features: CompletionFeatures) -> CompletionItem {
        let (text, format, mode) = match offer.kind {
            CompletionKind::Snippet if features.snippets => {
                let mode =
                    features.adjust_indentation.then_some(InsertTextMode::ADJUST_INDENTATION);
                (offer.text().to_owned(), Some(InsertTextFormat::SNIPPET), mode)
            }
            CompletionKind::Snippet => {
                let client_indents = features.indents_by_default && !features.as_is;
                let line = if client_indents { "" } else { &self.line_start };
                let mode = features.as_is.then_some(InsertTextMode::AS_IS);
                (expanded_snippet(offer.text(), line), None, mode)
            }
            _ => (offer.text().to_owned(), None, None),
        };
        let Completion { label, kind, detail, documentation, .. } = offer;
        let detail = Some(detail).filter(|detail| !detail.is_empty());
        let documentation = Some(documentation).filter(|text| !text.is_empty());
        CompletionItem {
            kind: Some(item_kind(kind, features.kinds)),
            insert_text_format: format,
            insert_text_mode: mode,
            text_edit: Some(self.edit(text, features)),
            filter_text: Some(if self.typed.is_empty() { &label } else { &self.typed }.clone()),
            sort_text: Some(format!("{rank:05}")),
            label_details: (features.label_details && detail.is_some())
                .then(|| CompletionItemLabelDetails { detail: None, description: detail.clone() }),
            documentation: documentation.map(|text| match features.markdown {
                true => Documentation::MarkupContent(markdown(text)),
                false => Documentation::String(without_markdown(&text)),
            }),
            detail,
            label,
            ..CompletionItem::default()
        }
    }
}

fn item_kind(kind: CompletionKind, known: Kinds) -> CompletionItemKind {
    match kind {
        CompletionKind::Reference => CompletionItemKind::REFERENCE,
        CompletionKind::Namespace => CompletionItemKind::MODULE,
        CompletionKind::Key => CompletionItemKind::PROPERTY,
        CompletionKind::Value | CompletionKind::Literal => {
            known.choose(CompletionItemKind::ENUM_MEMBER, CompletionItemKind::VALUE)
        }
        CompletionKind::Snippet => CompletionItemKind::SNIPPET,
    }
}
