//! Bead ids and `probe:` tags in any text, and what is wrong with a tag.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;
use smol_str::SmolStr;

use super::codes;
use super::export::Export;
use crate::model::Finding;
use crate::text::{Span, counted, line_at};

/// How many ids may be compared with one file's unknown ids, in search of near ones.
const SUGGESTION_BUDGET: usize = 200_000;

/// What stands before the id in a tag.
static LEAD: LazyLock<Regex> = LazyLock::new(|| {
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
        let leads = LEAD.find_iter(text).filter(|lead| starts_token(text, lead.start()));
        let ids = leads.map(|lead| token_at(text, lead.end()));
        let ids = ids.filter(|id| self.has(id.of(text)) || self.looks_like_id(id.of(text)));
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

    /// Each whole token of a text that is one id. This is quick enough for the export itself.
    pub(crate) fn mentions_of<'a>(id: &'a str, text: &'a str) -> impl Iterator<Item = Span> {
        let starts = memchr::memmem::find_iter(text.as_bytes(), id.as_bytes());
        let tokens = starts.filter(|&at| starts_token(text, at)).map(|at| token_at(text, at));
        tokens.filter(|token| token.len() == id.len())
    }

    pub(crate) fn judge(&self, path: &Path, text: &str) -> Vec<Finding> {
        let mut budget = SUGGESTION_BUDGET;
        self.tags(text).iter().flat_map(|tag| self.judge_tag(path, tag, &mut budget)).collect()
    }

    fn judge_tag(&self, path: &Path, tag: &Tag, budget: &mut usize) -> Vec<Finding> {
        let Tag { span, id } = tag;
        let Some(bead) = self.bead(id) else {
            let message = format!("the export, which may be stale, has no bead `{id}`");
            let searched = if self.ids().len() <= *budget { self.ids().len() } else { 0 };
            *budget -= searched;
            let finding = Finding::new(codes::UNKNOWN_BEAD, *span, message);
            return vec![finding.guessing(path, id, self.ids().take(searched)).about(id.clone())];
        };
        let mut findings = Vec::new();
        if !bead.is_coordinator {
            let message =
                format!("`{id}` is not a coordinator: its `metadata.coordinator` is not true");
            findings.push(Finding::new(codes::NOT_COORDINATOR, *span, message));
        }
        if bead.dependencies.len() < 2 {
            let awaited = counted(bead.dependencies.len(), "bead");
            let message =
                format!("`{id}` depends on {awaited}, and a composition takes two or more");
            findings.push(Finding::new(codes::FEW_DEPENDENCIES, *span, message));
        }
        findings.into_iter().map(|finding| finding.about(id.clone())).collect()
    }
}

/// The id, perhaps still empty, of the tag that a cursor is in.
pub(crate) fn tag_being_typed(text: &str, offset: usize) -> Option<Span> {
    let start = text.get(..offset)?.trim_end_matches(is_token_part).len();
    let line = line_at(text, start).start();
    let lead = LEAD.find_iter(&text[line..start]).last()?;
    let is_in_tag = line + lead.end() == start && starts_token(text, line + lead.start());
    is_in_tag.then(|| token_at(text, start).cover(Span::empty(offset)))
}

fn is_token_part(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '-' | '_' | '.')
}

/// The token that starts at an offset, less any final full stop.
fn token_at(text: &str, start: usize) -> Span {
    let rest = &text[start..];
    let token = &rest[..rest.find(|c| !is_token_part(c)).unwrap_or(rest.len())];
    Span::at(start, token.trim_end_matches('.').len())
}

/// Whether the letter at an offset is that of `\n`, `\r` or `\t`, as JSON writes white space.
fn is_escape(text: &str, offset: usize) -> bool {
    text[..offset].ends_with('\\') && text[offset..].starts_with(['n', 'r', 't'])
}

fn starts_token(text: &str, offset: usize) -> bool {
    let before = text[..offset].chars().next_back();
    before.is_none_or(|c| !is_token_part(c) || is_escape(text, offset - c.len_utf8()))
}
