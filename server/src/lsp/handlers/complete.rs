//! Completion, from the index or from an origin's tags.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::*;

use crate::lsp::convert::{Converter, markdown};
use crate::lsp::engine::Engine;
use crate::lsp::session::Session;
use crate::model::{Completion, CompletionKind};
use crate::text::Span;
use crate::{app, ide};

const MOST_COMPLETIONS: usize = 100;

/// The text that a completion replaces.
struct ReplacedText {
    range: Range,
    /// The part of it before the cursor, by which the client filters.
    typed: String,
}

enum Answer {
    Ready(Option<CompletionResponse>),
    /// The tags of this url, which must not be waited for on the engine's thread.
    Tags(String, ReplacedText),
}

pub(in crate::lsp) async fn completion(
    engine: &Engine<Session>,
    params: CompletionParams,
) -> Result<Option<CompletionResponse>> {
    let asked = engine.ask(move |session| {
        let answer = match origin_to_ask(session, &params) {
            Some((url, replaced)) => Answer::Tags(url, replaced),
            None => Answer::Ready(from_index(session, params)),
        };
        (answer, session.peer.clone())
    });
    match asked.await? {
        (Answer::Ready(list), _) => Ok(list),
        (Answer::Tags(url, replaced), peer) => {
            let tags = tokio::task::spawn_blocking(move || app::source::tags(&url));
            let tags = tags.await.map_err(|_| Error::internal_error())?;
            let tags = tags.inspect_err(|why| peer.show(MessageType::WARNING, why.to_string()));
            let ranked = tags.into_iter().flatten().enumerate();
            let items = ranked.map(|(rank, tag)| replaced.tag_item(rank, tag));
            Ok(Some(CompletionResponse::Array(items.collect())))
        }
    }
}

/// Tags are asked of an origin only when the person asks for completion, never as they type.
fn origin_to_ask(session: &Session, params: &CompletionParams) -> Option<(String, ReplacedText)> {
    let settings = session.world.settings();
    let is_invoked = |how: &CompletionContext| how.trigger_kind == CompletionTriggerKind::INVOKED;
    let is_requested = params.context.as_ref().is_none_or(is_invoked);
    if !is_requested || settings.is_offline || settings.is_untrusted {
        return None;
    }
    let mut converter = session.converter();
    let (path, offset) = converter.cursor(&params.text_document_position)?;
    let (url, span) = ide::ref_at(&session.world, &path, offset)?;
    Some((url, ReplacedText::new(&mut converter, &path, span, offset)))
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
    let replaced = ReplacedText::new(&mut converter, &path, found.span, offset);
    let has_snippets = session.peer.features.snippets;
    let ranked = found.items.into_iter().take(MOST_COMPLETIONS).enumerate();
    let items = ranked.map(|(rank, offer)| replaced.item(rank, offer, has_snippets)).collect();
    Some(CompletionList { is_incomplete: true, items }.into())
}

impl ReplacedText {
    fn new(converter: &mut Converter<'_>, path: &Path, span: Span, offset: usize) -> Self {
        let typed = Span::new(span.start(), offset).of(converter.lines(path).text()).to_owned();
        Self { range: converter.range(path, span), typed }
    }

    fn tag_item(&self, rank: usize, tag: String) -> CompletionItem {
        // The ref that is there now must not filter the others out.
        let filter_text = Some(format!("{}{tag}", self.typed));
        let item = self.item(rank, Completion::new(CompletionKind::Value, tag), false);
        CompletionItem { filter_text, ..item }
    }

    fn item(&self, rank: usize, offer: Completion, has_snippets: bool) -> CompletionItem {
        let Completion { label, kind, text, detail, documentation } = offer;
        let is_snippet = kind == CompletionKind::Snippet;
        let text = text.unwrap_or_else(|| label.clone());
        let text = if is_snippet && !has_snippets { as_plain_text(&text) } else { text };
        let detail = Some(detail).filter(|detail| !detail.is_empty());
        let documentation = Some(documentation).filter(|text| !text.is_empty());
        CompletionItem {
            kind: Some(item_kind(kind)),
            insert_text_format: (is_snippet && has_snippets).then_some(InsertTextFormat::SNIPPET),
            text_edit: Some(TextEdit::new(self.range, text).into()),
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
        CompletionKind::Value => CompletionItemKind::ENUM_MEMBER,
        CompletionKind::Snippet => CompletionItemKind::SNIPPET,
    }
}

/// A snippet without its escapes, and with each placeholder's default in its place.
fn as_plain_text(snippet: &str) -> String {
    static SYNTAX: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"\\([\\$}])|\$\{\d+:([^}]*)\}|\$\d+").expect("the pattern is valid")
    });
    SYNTAX.replace_all(snippet, "$1$2").into_owned()
}
