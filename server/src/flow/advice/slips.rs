//! How a comment's tokens differ from the marker that was meant, and the edits that mend each.

use unicode_normalization::UnicodeNormalization;

use crate::flow::Project;
use crate::syntax::marker::attempt::{Token, TokenKind as Kind};
use crate::syntax::marker::{CLOSE, Marker, OPEN, ROLES, Verb, id_prefix, is_listable};
use crate::text::{Span, TextEdit, line_at, nearest, shortened};

pub(super) struct Slip {
    pub(super) span: Span,
    pub(super) fault: String,
    /// Nothing where the intent is not plain.
    pub(super) edits: Option<Vec<TextEdit>>,
}

/// The slips in one comment, from left to right. `live` is what beadloom reads there.
pub(super) fn find(
    project: &Project,
    text: &str,
    tokens: &[Token],
    live: Option<&Marker>,
) -> Vec<Slip> {
    let mut reader = Reader { project, text, slips: Vec::new() };
    let is_keyword = |token: &Token| matches!(token.kind, Kind::Keyword(_));
    let (body, ending) = match tokens.split_last() {
        Some((last, body)) if last.kind == Kind::Close => (body, Some(last)),
        _ => {
            let arrow = tokens
                .iter()
                .rposition(is_keyword)
                .and_then(|last| (last..tokens.len()).find(|&at| tokens[at].kind == Kind::Arrow));
            arrow.map_or((tokens, None), |at| (&tokens[..at], Some(&tokens[at])))
        }
    };
    let mut parts = body.chunk_by(|_, next| !is_keyword(next));
    let Some([open, preamble @ ..]) = parts.next() else { return Vec::new() };
    reader.expect(open.span, OPEN, format!("a marker opens with exactly `{OPEN}`"));
    let mut end = open.span.end();
    for (index, clause) in parts.enumerate() {
        if index > 0 || !preamble.is_empty() {
            reader.separate(clause[0].span, index);
        }
        end = reader.clause(clause);
        for arrow in clause.iter().filter(|token| token.kind == Kind::Arrow && ending.is_some()) {
            let edit = TextEdit::replace(Span::at(arrow.span.end() - 1, 1), "&gt;");
            reader.slip(arrow.span, "a marker must hold no `>` before its `-->`", Some(vec![edit]));
        }
    }
    match ending {
        Some(close) if close.kind == Kind::Close => reader.stray_list(body, live),
        Some(arrow) => reader.expect(arrow.span, CLOSE, format!("a marker closes with `{CLOSE}`")),
        None => reader.unclosed(Span::new(open.span.start(), end), body),
    }
    reader.slips
}

struct Reader<'a> {
    project: &'a Project,
    text: &'a str,
    slips: Vec<Slip>,
}

/// A list of roles as it was meant.
struct List {
    key: Span,
    names: Vec<Span>,
    /// From the key through the last name and any quote that closes it.
    span: Span,
}

impl Reader<'_> {
    fn slip(&mut self, span: Span, fault: impl Into<String>, edits: Option<Vec<TextEdit>>) {
        self.slips.push(Slip { span, fault: fault.into(), edits });
    }

    fn expect(&mut self, span: Span, wanted: &str, fault: String) {
        if span.of(self.text) != wanted {
            self.slip(span, fault, Some(vec![TextEdit::replace(span, wanted)]));
        }
    }

    fn separate(&mut self, keyword: Span, index: usize) {
        let fault = match index {
            0 => "`beadloom:` must come first in its comment",
            _ => "a comment holds only one marker",
        };
        let edit = TextEdit::insert(keyword.start(), format!("{CLOSE} {OPEN} "));
        self.slip(keyword, fault, Some(vec![edit]));
    }

    /// Checks one keyword with what follows it, and says where its id or list ends.
    fn clause(&mut self, tokens: &[Token]) -> usize {
        let Token { kind: Kind::Keyword(verb), span: keyword } = tokens[0] else { return 0 };
        let head = format!("{}=", verb.keyword());
        let Some(at) = tokens.iter().position(|token| token.kind == Kind::Id) else {
            self.slip(keyword, format!("a duty's id must follow `{head}`"), None);
            return tokens.get(1).map_or(keyword, |next| next.span).end();
        };
        let written = Span::new(keyword.start(), tokens[at].span.start());
        if written.of(self.text) != head {
            let is_quoted = tokens[at - 1].kind == Kind::Quote;
            let closing = tokens.get(at + 1).filter(|next| is_quoted && next.kind == Kind::Quote);
            let mut edits = vec![TextEdit::replace(written, &head)];
            edits.extend(closing.map(|quote| TextEdit::replace(quote.span, "")));
            let fault = format!("this must be exactly `{head}`, with the id straight after it");
            self.slip(written.trimmed(self.text), fault, Some(edits));
        }
        let ids = self.ids(verb, &tokens[at..]);
        let lists = self.lists(&tokens[at..]);
        match (verb, lists.first()) {
            (_, None) => {}
            (Verb::Duty, Some(_)) => self.roles(&lists),
            (Verb::Carries, Some(list)) => {
                self.slip(list.key, "only a `duty` marker takes `roles=`", None);
            }
        }
        lists.last().map_or(ids, |list| list.span).end()
    }

    /// Checks the id, and gives the span of all that was meant as ids.
    fn ids(&mut self, verb: Verb, tokens: &[Token]) -> Span {
        let is_duty = |token: &Token| self.project.duties.contains_key(token.span.of(self.text));
        let (mut ids, mut rest) = (vec![tokens[0]], &tokens[1..]);
        while let [joint, id, later @ ..] = rest
            && matches!(joint.kind, Kind::Separator | Kind::Operator)
            && id.kind == Kind::Word
            && (joint.span.meets(id.span) || is_duty(id))
        {
            ids.push(*id);
            rest = later;
        }
        let span = ids[0].span.cover(ids[ids.len() - 1].span);
        let written = span.of(self.text);
        if ids.len() > 1 {
            let is_plain = written.contains([',', ';']) || ids.iter().all(is_duty);
            let names: Vec<_> = ids.iter().map(|id| id.span.of(self.text)).collect();
            let joint = format!(" {CLOSE} {OPEN} {}=", verb.keyword());
            let edits = vec![TextEdit::replace(span, names.join(&joint))];
            let edits = (is_plain && verb == Verb::Carries).then_some(edits);
            self.slip(span, "a marker names only one duty", edits);
        } else if id_prefix(written) != Some(written) {
            let mended: String = written.trim_start_matches(['_', '.']).nfc().collect();
            let is_plain = id_prefix(&mended) == Some(&mended);
            let fault = "an id starts with an ASCII letter or digit, and goes on with letters, \
                digits, `_`, `.` or `-`, with no combining accent";
            self.slip(span, fault, is_plain.then(|| vec![TextEdit::replace(span, mended)]));
        }
        span
    }

    fn lists(&self, tokens: &[Token]) -> Vec<List> {
        let keys = (0..tokens.len()).filter(|&at| tokens[at].kind == Kind::RolesKey);
        keys.map(|at| self.list(tokens[at].span, &tokens[at + 1..])).collect()
    }

    /// After a separator any word is a name. After a mere space, only a known role is.
    fn list(&self, key: Span, tokens: &[Token]) -> List {
        let is_role = |token: &Token| self.project.role(token.span.of(self.text)).is_some();
        let is_conjunction = |token: &Token| matches!(token.span.of(self.text), "and" | "or");
        let mut list = List { key, names: Vec::new(), span: key };
        let (mut expects_name, mut is_quoted) = (true, false);
        for (at, token) in tokens.iter().enumerate() {
            let next = tokens.get(at + 1);
            match token.kind {
                Kind::Separator => expects_name = true,
                Kind::Quote if expects_name => is_quoted = true,
                Kind::Quote if is_quoted && token.span.start() <= list.span.end() + 1 => {
                    list.span = list.span.cover(token.span);
                }
                Kind::Word if next.is_some_and(|next| next.span.of(self.text) == "=") => break,
                Kind::Word if is_conjunction(token) && next.is_some_and(is_role) => {}
                Kind::Word if expects_name || is_role(token) => {
                    list.names.push(token.span);
                    list.span = list.span.cover(token.span);
                    expects_name = false;
                }
                _ => break,
            }
        }
        list
    }

    fn roles(&mut self, lists: &[List]) {
        let (first, text) = (&lists[0], self.text);
        let names: Vec<Span> = lists.iter().flat_map(|list| list.names.clone()).collect();
        let Some(&leader) = names.first() else {
            return self.slip(first.key, "this list names no role", None);
        };
        let rest = first.span.of(text).strip_prefix(ROLES).unwrap_or_default();
        let read_to = first.key.end() + rest.find(|c| !is_listable(c)).unwrap_or(rest.len());
        let Some(&lost) = names.iter().find(|name| name.end() > read_to) else { return };
        let name = shortened(lost.of(text), 40);
        let (span, fault) = if lost.start() > first.span.end() {
            (lists[1].span, format!("only the first `{ROLES}` counts, so `{name}` is dropped"))
        } else if !name.chars().all(is_listable) && name != "*" {
            (lost, format!("`{name}` has a character that no role's name may have"))
        } else if lost == leader {
            (
                first.span,
                "a list names each role, as in `roles=dev,review`, with no quotes, \
                brackets or spaces"
                    .to_owned(),
            )
        } else {
            (lost, format!("only a bare comma continues the list, so `{name}` is dropped"))
        };
        let edits = self.meant(&names).map(|meant| {
            let later = lists[1..].iter().map(|list| {
                let start = text[..list.span.start()].trim_end_matches(' ').len();
                TextEdit::replace(Span::new(start, list.span.end()), "")
            });
            later.chain([TextEdit::replace(first.span, format!("{ROLES}{meant}"))]).collect()
        });
        self.slip(span, fault, edits);
    }

    fn meant(&self, names: &[Span]) -> Option<String> {
        let mut meant = Vec::new();
        for name in names.iter().map(|name| name.of(self.text)) {
            match name {
                "*" => meant.extend(self.project.roles().map(|role| role.name.as_str())),
                _ if name.chars().all(is_listable) => meant.push(name),
                _ => meant.extend(self.roles_in(name)?),
            }
        }
        let mut seen = std::collections::BTreeSet::new();
        meant.retain(|name| seen.insert(*name));
        Some(meant.join(","))
    }

    /// The roles in a word that a list cannot hold: those that odd signs part, or the one misspelt.
    fn roles_in<'a>(&'a self, word: &'a str) -> Option<Vec<&'a str>> {
        let pieces = word.split(|c: char| !is_listable(c) && !c.is_alphanumeric());
        let pieces: Vec<_> = pieces.filter(|piece| !piece.is_empty()).collect();
        if !pieces.is_empty() && pieces.iter().all(|piece| self.project.role(piece).is_some()) {
            return Some(pieces);
        }
        let roles = self.project.roles().map(|role| role.name.as_str());
        nearest(word, roles).map(|role| vec![role])
    }

    /// `not-roles=dev` is a list to beadloom.
    fn stray_list(&mut self, tokens: &[Token], live: Option<&Marker>) {
        let Some(list) = live.and_then(|marker| marker.list) else { return };
        let key = tokens.iter().find(|token| token.span.touches(list.start() - 2));
        if let Some(key) = key.filter(|key| key.kind == Kind::Word) {
            let fault =
                format!("`{}=` is taken for `{ROLES}`", shortened(key.span.of(self.text), 40));
            self.slip(key.span, fault, None);
        }
    }

    fn unclosed(&mut self, marker: Span, tokens: &[Token]) {
        let line = Span::new(marker.end(), line_at(self.text, marker.end()).end());
        let next = tokens.iter().find(|token| token.span.start() >= marker.end());
        let dashes = next.filter(|next| next.kind == Kind::Punctuation && line.meets(next.span));
        let replaced = Span::new(marker.end(), dashes.map_or(marker, |dashes| dashes.span).end());
        let edit = TextEdit::replace(replaced, format!(" {CLOSE}"));
        self.slip(marker, format!("this marker is not closed with `{CLOSE}`"), Some(vec![edit]));
    }
}
