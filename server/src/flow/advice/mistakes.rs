//! Compares a comment's tokens with the marker that was meant, and says how to repair each mistake.

use unicode_normalization::UnicodeNormalization;

use crate::flow::Project;
use crate::syntax::marker::attempt::{Token, TokenKind as Kind};
use crate::syntax::marker::{CLOSE, Marker, OPEN, ROLES, Verb, id_prefix, is_listable};
use crate::text::{Span, TextEdit, line_at, nearest, shortened};

pub(super) struct Mistake {
    pub(super) span: Span,
    pub(super) message: String,
    pub(super) repair: Repair,
}

pub(super) enum Repair {
    /// The edits give the marker that was plainly meant.
    Safe(Vec<TextEdit>),
    /// The edits give a valid marker, but something else may have been meant.
    Guess(Vec<TextEdit>),
    Unknown,
}

/// The mistakes in one comment, from left to right. `recognised` is the marker that beadloom reads
/// there, if any.
pub(super) fn find(
    project: &Project,
    text: &str,
    tokens: &[Token],
    recognised: Option<&Marker>,
) -> Vec<Mistake> {
    let mut reader = Reader { project, text, mistakes: Vec::new() };
    let (body, ending) = split_off_ending(tokens);
    let mut parts = body.chunk_by(|_, next| !is_keyword(next));
    let Some([open, preamble @ ..]) = parts.next() else { return Vec::new() };
    reader.expect(open.span, OPEN, format!("a marker opens with exactly `{OPEN}`"));
    let mut end = open.span.end();
    for (index, clause) in parts.enumerate() {
        if index > 0 || !preamble.is_empty() {
            reader.start_new_comment(clause[0].span, index);
        }
        end = reader.clause(clause);
        for arrow in clause.iter().filter(|token| token.kind == Kind::Arrow && ending.is_some()) {
            let edit = TextEdit::replace(Span::at(arrow.span.end() - 1, 1), "&gt;");
            reader.mistake(
                arrow.span,
                "a marker cannot contain `>` before its `-->`",
                Repair::Safe(vec![edit]),
            );
        }
    }
    match ending {
        Some(close) if close.kind == Kind::Close => reader.stray_list(body, recognised),
        Some(arrow) => reader.expect(arrow.span, CLOSE, format!("a marker closes with `{CLOSE}`")),
        None => reader.unclosed(Span::new(open.span.start(), end), body),
    }
    reader.mistakes
}

fn is_keyword(token: &Token) -> bool {
    matches!(token.kind, Kind::Keyword(_))
}

/// Splits the tokens at what was meant to close the comment: `-->`, or else the first arrow after
/// the last keyword.
fn split_off_ending(tokens: &[Token]) -> (&[Token], Option<&Token>) {
    if let Some((last, body)) = tokens.split_last()
        && last.kind == Kind::Close
    {
        return (body, Some(last));
    }
    let last_keyword = tokens.iter().rposition(is_keyword).unwrap_or(tokens.len());
    match (last_keyword..tokens.len()).find(|&at| tokens[at].kind == Kind::Arrow) {
        Some(arrow) => (&tokens[..arrow], Some(&tokens[arrow])),
        None => (tokens, None),
    }
}

struct Reader<'a> {
    project: &'a Project,
    text: &'a str,
    mistakes: Vec<Mistake>,
}

/// A list of roles as it was meant.
struct List {
    key: Span,
    names: Vec<Span>,
    /// From the key through the last name and any quote that closes it.
    span: Span,
}

impl Reader<'_> {
    fn mistake(&mut self, span: Span, message: impl Into<String>, repair: Repair) {
        self.mistakes.push(Mistake { span, message: message.into(), repair });
    }

    fn expect(&mut self, span: Span, wanted: &str, message: String) {
        if span.of(self.text) != wanted {
            self.mistake(span, message, Repair::Safe(vec![TextEdit::replace(span, wanted)]));
        }
    }

    /// Reports a keyword that does not open its comment. `index` counts the keywords before it.
    fn start_new_comment(&mut self, keyword: Span, index: usize) {
        let edits = vec![TextEdit::insert(keyword.start(), format!("{CLOSE} {OPEN} "))];
        if index == 0 {
            // The words before it may be there to switch the marker off.
            self.mistake(
                keyword,
                "`beadloom:` must come first in its comment",
                Repair::Guess(edits),
            );
        } else {
            self.mistake(keyword, "a comment can hold only one marker", Repair::Safe(edits));
        }
    }

    /// Checks one keyword and what follows it. Returns the offset where its id or list ends.
    fn clause(&mut self, tokens: &[Token]) -> usize {
        let Token { kind: Kind::Keyword(verb), span: keyword } = tokens[0] else { return 0 };
        let head = format!("{}=", verb.keyword());
        let Some(at) = tokens.iter().position(|token| token.kind == Kind::Id) else {
            self.mistake(keyword, format!("a duty's id must follow `{head}`"), Repair::Unknown);
            return tokens.get(1).map_or(keyword, |next| next.span).end();
        };
        let written = Span::new(keyword.start(), tokens[at].span.start());
        if written.of(self.text) != head {
            let is_quoted = tokens[at - 1].kind == Kind::Quote;
            let closing = tokens.get(at + 1).filter(|next| is_quoted && next.kind == Kind::Quote);
            let mut edits = vec![TextEdit::replace(written, &head)];
            edits.extend(closing.map(|quote| TextEdit::replace(quote.span, "")));
            let message = format!("this must be exactly `{head}`, with the id straight after it");
            self.mistake(written.trimmed(self.text), message, Repair::Safe(edits));
        }
        let ids = self.ids(verb, &tokens[at..]);
        let lists = self.lists(&tokens[at..]);
        match (verb, lists.first()) {
            (_, None) => {}
            (Verb::Duty, Some(_)) => self.roles(&lists),
            (Verb::Carries, Some(list)) => {
                self.mistake(list.key, "only a `duty` marker takes `roles=`", Repair::Unknown);
            }
        }
        lists.last().map_or(ids, |list| list.span).end()
    }

    /// Checks the id. Returns its span, which covers several ids if several were written.
    fn ids(&mut self, verb: Verb, tokens: &[Token]) -> Span {
        let is_duty = |token: &Token| self.project.duties.contains_key(token.span.of(self.text));
        let (mut ids, mut rest) = (vec![tokens[0]], &tokens[1..]);
        while let [separator, id, later @ ..] = rest
            && matches!(separator.kind, Kind::Separator | Kind::Operator)
            && id.kind == Kind::Word
            && (separator.span.meets(id.span) || is_duty(id))
        {
            ids.push(*id);
            rest = later;
        }
        let span = ids[0].span.cover(ids[ids.len() - 1].span);
        let written = span.of(self.text);
        if ids.len() > 1 {
            let names: Vec<_> = ids.iter().map(|id| id.span.of(self.text)).collect();
            let separator = format!(" {CLOSE} {OPEN} {}=", verb.keyword());
            let edits = vec![TextEdit::replace(span, names.join(&separator))];
            let repair = match verb {
                Verb::Carries if names.iter().all(|id| self.is_declared(id)) => Repair::Safe(edits),
                Verb::Carries if ids.iter().all(is_duty) || written.contains([',', ';']) => {
                    Repair::Guess(edits)
                }
                _ => Repair::Unknown,
            };
            self.mistake(span, "a marker can name only one duty", repair);
        } else if id_prefix(written) != Some(written) {
            let id: String = written.trim_start_matches(['_', '.']).nfc().collect();
            let message = "an id must start with an ASCII letter or digit, and may then have \
                letters, digits, `_`, `.` and `-`, but no combining accent";
            let repair = if id_prefix(&id) == Some(&id) {
                Repair::Guess(vec![TextEdit::replace(span, id)])
            } else {
                Repair::Unknown
            };
            self.mistake(span, message, repair);
        }
        span
    }

    fn is_declared(&self, id: &str) -> bool {
        self.project.duties.get(id).is_some_and(|duty| !duty.declarations.is_empty())
    }

    fn lists(&self, tokens: &[Token]) -> Vec<List> {
        let keys = (0..tokens.len()).filter(|&at| tokens[at].kind == Kind::RolesKey);
        keys.map(|at| self.list(tokens[at].span, &tokens[at + 1..])).collect()
    }

    /// Reads the list after a `roles=` key. After a separator any word is a name; after only a
    /// space, just a known role is.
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
        let Some(&first_name) = names.first() else {
            return self.mistake(first.key, "this list names no role", Repair::Unknown);
        };
        // beadloom reads the list up to the first character that cannot be in one.
        let rest = first.span.of(text).strip_prefix(ROLES).unwrap_or_default();
        let read_to = first.key.end() + rest.find(|c| !is_listable(c)).unwrap_or(rest.len());
        let Some(&dropped) = names.iter().find(|name| name.end() > read_to) else { return };
        let name = shortened(dropped.of(text), 40);
        let (span, message) = if dropped.start() > first.span.end() {
            (lists[1].span, format!("only the first `{ROLES}` counts, so `{name}` is dropped"))
        } else if !name.chars().all(is_listable) && name != "*" {
            (dropped, format!("`{name}` has a character that no role's name may have"))
        } else if dropped == first_name {
            let example =
                "write the list as `roles=dev,review`, with no quotes, brackets or spaces";
            (first.span, example.to_owned())
        } else {
            (
                dropped,
                format!("roles must be separated by a comma and no space, so `{name}` is dropped"),
            )
        };
        let repair = self.repair_lists(lists, &names);
        self.mistake(span, message, repair);
    }

    /// Replaces the first list with a valid list of all `names`, and removes the later lists.
    fn repair_lists(&self, lists: &[List], names: &[Span]) -> Repair {
        let Some(roles) = self.meant_roles(names) else { return Repair::Unknown };
        let mut edits =
            vec![TextEdit::replace(lists[0].span, format!("{ROLES}{}", roles.join(",")))];
        for later in &lists[1..] {
            let start = self.text[..later.span.start()].trim_end_matches(' ').len();
            edits.push(TextEdit::replace(Span::new(start, later.span.end()), ""));
        }
        // A word that is not a role may be prose, as in `roles=dev, for now`.
        let are_all_roles = roles.iter().all(|name| self.project.role(name).is_some());
        if are_all_roles { Repair::Safe(edits) } else { Repair::Guess(edits) }
    }

    /// The distinct roles that the written names stand for.
    fn meant_roles(&self, names: &[Span]) -> Option<Vec<&str>> {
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
        Some(meant)
    }

    /// The roles in a word that has an invalid character: several with an unusual separator, or one
    /// that is misspelt.
    fn roles_in<'a>(&'a self, word: &'a str) -> Option<Vec<&'a str>> {
        let pieces = word.split(|c: char| !is_listable(c) && !c.is_alphanumeric());
        let pieces: Vec<_> = pieces.filter(|piece| !piece.is_empty()).collect();
        if !pieces.is_empty() && pieces.iter().all(|piece| self.project.role(piece).is_some()) {
            return Some(pieces);
        }
        let roles = self.project.roles().map(|role| role.name.as_str());
        nearest(word, roles).map(|role| vec![role])
    }

    /// Reports a word such as `not-roles=`, which beadloom reads as `roles=`.
    fn stray_list(&mut self, tokens: &[Token], recognised: Option<&Marker>) {
        let Some(list) = recognised.and_then(|marker| marker.list) else { return };
        let key = tokens.iter().find(|token| token.span.touches(list.start() - 2));
        if let Some(key) = key.filter(|key| key.kind == Kind::Word) {
            let message =
                format!("`{}=` is read as `{ROLES}`", shortened(key.span.of(self.text), 40));
            self.mistake(key.span, message, Repair::Unknown);
        }
    }

    fn unclosed(&mut self, marker: Span, tokens: &[Token]) {
        let line = Span::new(marker.end(), line_at(self.text, marker.end()).end());
        let next = tokens.iter().find(|token| token.span.start() >= marker.end());
        let dashes = next.filter(|next| next.kind == Kind::Punctuation && line.meets(next.span));
        let replaced = Span::new(marker.end(), dashes.map_or(marker, |dashes| dashes.span).end());
        let edit = TextEdit::replace(replaced, format!(" {CLOSE}"));
        self.mistake(
            marker,
            format!("this marker is not closed with `{CLOSE}`"),
            Repair::Safe(vec![edit]),
        );
    }
}
