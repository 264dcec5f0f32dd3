//! Tokenises comments that look like attempts at a duty marker, using a lenient grammar.

use std::sync::LazyLock;

use regex::Regex;

use super::{CLOSE, Verb};
use crate::syntax::grammars;
use crate::syntax::python::is_space;
use crate::text::{Span, lines};

/// A longer comment is not treated as an attempt at a marker.
const MAX_BYTES: usize = 2000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TokenKind {
    Open,
    Keyword(Verb),
    /// `=` or `:`.
    Operator,
    Id,
    /// `roles=`, however it is spelt.
    RolesKey,
    Word,
    Separator,
    /// A quote or a bracket.
    Quote,
    /// A `>` that does not close the comment, with any dashes before it.
    Arrow,
    Punctuation,
    Close,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Token {
    pub(crate) kind: TokenKind,
    pub(crate) span: Span,
}

/// Each comment that mentions beadloom. One that is never closed ends with its paragraph.
pub(crate) fn candidates(text: &str) -> impl Iterator<Item = Span> {
    static OPEN: LazyLock<Regex> = LazyLock::new(|| Regex::new("<(![-–—]+|--+)").unwrap());
    static BEAD: LazyLock<Regex> = LazyLock::new(|| Regex::new("(?i-u)bead").unwrap());
    let mut opens = OPEN.find_iter(text).map(|open| open.start()).peekable();
    let comments = std::iter::from_fn(move || {
        let start = opens.next()?;
        let limit = text.floor_char_boundary(start + MAX_BYTES);
        let rest = &text[start..opens.peek().map_or(limit, |&next| next.min(limit))];
        let blank = lines(rest).find(|line| line.of(rest).trim().is_empty());
        let paragraph = blank.map_or(rest.len(), Span::start);
        // A `-->` in a later paragraph counts only if beadloom would accept it: with no `>` before it.
        let close = rest.find(CLOSE).filter(|&at| at < paragraph || !rest[..at].contains('>'));
        Some(Span::at(start, close.map_or(paragraph, |at| at + CLOSE.len())))
    });
    comments.filter(|span| BEAD.is_match(span.of(text)))
}

/// The tokens of a candidate. Returns `None` if it has no marker keyword, or only mentions one in
/// prose.
pub(crate) fn tokens(text: &str, candidate: Span) -> Option<Vec<Token>> {
    let tree = grammars::parse(&grammars::marker(), &with_plain_spaces(candidate.of(text)))?;
    let marker = tree.root_node().child(0).filter(|node| node.kind() == "marker")?;
    let (mut tokens, mut waiting) = (Vec::new(), vec![marker]);
    while let Some(node) = waiting.pop() {
        let span = Span::from(node.byte_range()).shifted(candidate.start());
        tokens.extend(kind(node.kind()).map(|kind| Token { kind, span }));
        let children: Vec<_> = node.children(&mut node.walk()).collect();
        waiting.extend(children.into_iter().rev());
    }
    let keyword = tokens.iter().position(|token| matches!(token.kind, TokenKind::Keyword(_)))?;
    let is_assigned = tokens.get(keyword + 1).is_some_and(|next| next.kind == TokenKind::Operator);
    let opens_comment = keyword == 1 && tokens[keyword].span.of(text).contains(':');
    (is_assigned || opens_comment).then_some(tokens)
}

/// Replaces the white space that beadloom accepts but the grammar does not. Each byte becomes a
/// space, so that offsets stay valid.
fn with_plain_spaces(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    for c in text.chars() {
        if is_space(c) && !c.is_ascii_whitespace() {
            plain.extend(std::iter::repeat_n(' ', c.len_utf8()));
        } else {
            plain.push(c);
        }
    }
    plain
}

fn kind(name: &str) -> Option<TokenKind> {
    Some(match name {
        "open" => TokenKind::Open,
        "duty_keyword" => TokenKind::Keyword(Verb::Duty),
        "carries_keyword" => TokenKind::Keyword(Verb::Carries),
        "operator" => TokenKind::Operator,
        "id" => TokenKind::Id,
        "roles_key" => TokenKind::RolesKey,
        "word" | "role" => TokenKind::Word,
        "separator" => TokenKind::Separator,
        "quote" => TokenKind::Quote,
        "arrow" => TokenKind::Arrow,
        "punctuation" => TokenKind::Punctuation,
        "close" => TokenKind::Close,
        _ => return None,
    })
}
