//! Finds bead ids and `probe:` tags in any text, and checks the tags.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;
use smol_str::SmolStr;

use super::codes;
use super::export::Export;
use crate::model::Finding;
use crate::text::{Span, counted, joins_words, line_at};

/// How many comparisons of ids may be spent on suggestions in one file.
const MAX_COMPARISONS: usize = 200_000;

/// The part of a tag before its id.
static TAG_START: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?:[Pp]robe(?:\*\*|`)?:|/(?:nx|conexus):composition-probe[` \t])[`* \t]*").unwrap()
});

/// `probe: ID` or `/nx:composition-probe ID`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Tag {
    /// The id alone.
    pub(crate) span: Span,
    pub(crate) id: SmolStr,
}

impl Export {
    pub(crate) fn tags(&self, text: &str) -> Vec<Tag> {
        let ids = tagged_words(text)
            .filter(|id| self.has(id.of(text)) || self.looks_like_id(id.of(text)));
        ids.map(|span| Tag { span, id: span.of(text).into() }).collect()
    }

    /// Each whole token of a text that is a known id.
    pub(crate) fn mentions<'a>(&self, text: &'a str) -> impl Iterator<Item = Span> + use<'_, 'a> {
        let mut next = 0;
        let tokens = std::iter::from_fn(move || {
            let mut start = next + text[next..].find(char::is_alphanumeric)?;
            start += usize::from(is_escape(text, start));
            let token = token_at(text, start);
            next = token.end();
            Some(token)
        });
        tokens.filter(move |token| self.has(token.of(text)) && starts_token(text, token.start()))
    }

    /// Each place where one id is a whole token. This is fast enough to search the export itself.
    pub(crate) fn mentions_of<'a>(id: &'a str, text: &'a str) -> impl Iterator<Item = Span> {
        let starts = memchr::memmem::find_iter(text.as_bytes(), id.as_bytes());
        let tokens = starts.filter(|&at| starts_token(text, at)).map(|at| token_at(text, at));
        tokens.filter(|token| token.len() == id.len())
    }

    pub(crate) fn judge(&self, path: &Path, text: &str) -> Vec<Finding> {
        let mut budget = MAX_COMPARISONS;
        self.tags(text).iter().flat_map(|tag| self.judge_tag(path, tag, &mut budget)).collect()
    }

    fn judge_tag(&self, path: &Path, tag: &Tag, budget: &mut usize) -> Vec<Finding> {
        let Tag { span, id } = tag;
        let Some(bead) = self.bead(id) else {
            let message = format!("there is no bead `{id}` in the export, which may be stale");
            let searched = if self.ids().len() <= *budget { self.ids().len() } else { 0 };
            *budget -= searched;
            let finding = Finding::new(codes::UNKNOWN_BEAD, *span, message);
            let candidates = self.ids().take(searched);
            return vec![finding.about(id.clone()).guessing(path, id, candidates)];
        };
        let mut findings = Vec::new();
        if !bead.is_coordinator {
            let message =
                format!("`{id}` is not a coordinator: its `metadata.coordinator` is not true");
            findings.push(Finding::new(codes::NOT_COORDINATOR, *span, message));
        }
        if let count @ (0 | 1) = self.dependencies(&bead).len() {
            let count = counted(count, "bead");
            let message =
                format!("`{id}` depends on {count}, but a probe is meant for two or more");
            findings.push(Finding::new(codes::FEW_DEPENDENCIES, *span, message));
        }
        findings.into_iter().map(|finding| finding.about(id.clone())).collect()
    }
}

fn tagged_words(text: &str) -> impl Iterator<Item = Span> {
    let starts =
        TAG_START.find_iter(text).filter(|tag_start| starts_token(text, tag_start.start()));
    starts.map(|tag_start| token_at(text, tag_start.end()))
}

/// What may be the ids of tags, when no beads are known: each has a prefix.
pub(crate) fn possible_tags(text: &str) -> impl Iterator<Item = Span> {
    tagged_words(text).filter(|word| word.of(text).trim_matches('-').contains('-'))
}

/// The id of the tag at the cursor, up to the cursor. It is empty if nothing has been typed yet.
pub(crate) fn id_being_typed(text: &str, offset: usize) -> Option<&str> {
    let start = text.get(..offset)?.trim_end_matches(is_token_part).len();
    let line = line_at(text, start).start();
    let tag_start = TAG_START.find_iter(&text[line..start]).last()?;
    let is_in_tag = line + tag_start.end() == start && starts_token(text, line + tag_start.start());
    is_in_tag.then(|| &text[start..offset])
}

fn is_token_part(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '-' | '_' | '.')
}

/// The token that starts at an offset, without any final full stop.
fn token_at(text: &str, start: usize) -> Span {
    let rest = &text[start..];
    let token = &rest[..rest.find(|c| !is_token_part(c)).unwrap_or(rest.len())];
    // A prefix may be in any script, but Chinese or Japanese after it is the next word.
    let dash = token.find('-').unwrap_or(token.len());
    let prose = token[dash..].find(|c: char| c.is_alphabetic() && !joins_words(c));
    let token = prose.map_or(token, |at| &token[..dash + at]);
    Span::at(start, token.trim_end_matches('.').len())
}

/// Whether the letter at an offset belongs to a JSON escape: `\n`, `\r` or `\t`.
fn is_escape(text: &str, offset: usize) -> bool {
    text[..offset].ends_with('\\') && text[offset..].starts_with(['n', 'r', 't'])
}

fn starts_token(text: &str, offset: usize) -> bool {
    let before = text[..offset].chars().next_back();
    before.is_none_or(|c| !is_token_part(c) || is_escape(text, offset - c.len_utf8()))
}
