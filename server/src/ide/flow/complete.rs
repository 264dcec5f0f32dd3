//! Completion in a fragment: duty ids, roles, and whole markers.

use std::path::Path;

use crate::flow::{Duty, Project};
use crate::model::{Completion, CompletionKind, Completions};
use crate::syntax::marker::{CLOSE, OPEN, ROLES, Verb, is_listable, is_word};
use crate::text::{Span, escape, line_at, shortened, with_lf};

const MAX_DUTIES: usize = 200;

pub(crate) fn in_fragment(project: &Project, path: &Path, offset: usize) -> Option<Completions> {
    let text = &*project.fragments.get(path)?.text;
    let before = text.get(..offset)?;
    let comment = before.rfind(OPEN).map(|at| &before[at + OPEN.len()..]);
    // An unclosed marker is taken to end with its paragraph.
    let is_open = |inside: &&str| !inside.contains('>') && !with_lf(inside).contains("\n\n");
    let inside = comment.filter(is_open).map(str::trim_start);
    let after = |verb: Verb| Some((verb, inside?.strip_prefix(verb.keyword())?.strip_prefix('=')?));
    let Some((verb, written)) = after(Verb::Duty).or_else(|| after(Verb::Carries)) else {
        return markers(project, text, offset);
    };
    let word = word_at(text, offset);
    let typed = &text[word.start()..offset];
    let before_word = &written[..written.len() - typed.len()];
    let candidates = match (verb, before_word.rsplit_once(ROLES)) {
        _ if before_word.is_empty() => duties(project, path, verb, typed),
        (Verb::Duty, Some((_, listed))) if listed.chars().all(is_listable) => {
            let rest = text[word.end()..].split(|c| !is_listable(c)).next().unwrap_or_default();
            roles(project, written, &format!("{listed}{rest}"))
        }
        (Verb::Duty, None) => vec![Completion::new(CompletionKind::Key, ROLES)],
        _ => return None,
    };
    Some(Completions::matching(word, typed, candidates))
}

/// The id or role that holds the cursor, without the dashes of a `-->` that follows it.
fn word_at(text: &str, offset: usize) -> Span {
    let is_part = |c: char| is_word(c) || c == '.' || c == '-';
    let rest = &text[offset..];
    let len = rest.find(|c| !is_part(c)).unwrap_or(rest.len());
    let dashes = if rest[len..].starts_with('>') && rest[..len].ends_with("--") { 2 } else { 0 };
    Span::new(text[..offset].trim_end_matches(is_part).len(), offset + len - dashes)
}

/// The ids to offer. For `carries`, the declared duties, starting with those that this file's role
/// still lacks. For `duty`, those that are carried but not declared.
fn duties(project: &Project, path: &Path, verb: Verb, typed: &str) -> Vec<Completion> {
    let readers: Vec<_> = project.artifacts_using(path).map(|artifact| artifact.reader()).collect();
    let is_undelivered_here = |duty: &Duty| {
        readers.iter().any(|&role| duty.owed_by.contains(role) && !duty.carriers.contains_key(role))
    };
    let typed = typed.to_lowercase();
    let mut found: Vec<_> = project.duties.iter().collect();
    found.retain(|(id, duty)| match verb {
        _ if !id.to_lowercase().contains(&typed) => false,
        Verb::Carries => !duty.declarations.is_empty(),
        Verb::Duty => duty.declarations.is_empty() && !duty.carriers.is_empty(),
    });
    found.sort_by_key(|(_, duty)| !is_undelivered_here(duty));
    let completion = |(id, duty): (&smol_str::SmolStr, &Duty)| {
        let (relation, names): (_, Vec<_>) = match verb {
            Verb::Carries => ("owed by", duty.owed_by.iter().map(|name| name.as_str()).collect()),
            Verb::Duty => ("told to", duty.carriers.keys().map(|name| name.as_str()).collect()),
        };
        let prose =
            duty.carriers.values().chain(&duty.declarations).next().map(|site| site.prose());
        Completion {
            documentation: escape::markdown(&shortened(&prose.unwrap_or_default(), 300)),
            ..Completion::new(CompletionKind::Reference, id.as_str())
                .with_detail(shortened(&format!("{relation} {}", names.join(", ")), 80))
        }
    };
    found.into_iter().take(MAX_DUTIES).map(completion).collect()
}

/// The roles that are not listed yet, those that are told the duty first.
fn roles(project: &Project, written: &str, listed: &str) -> Vec<Completion> {
    let duty = written.split_whitespace().next().and_then(|id| project.duties.get(id));
    let is_told = |role: &str| duty.is_some_and(|duty| duty.carriers.contains_key(role));
    let mut roles: Vec<_> = project.roles().map(|role| role.reader()).collect();
    roles.retain(|role| !listed.split(',').any(|name| name == *role));
    roles.sort_by_key(|role| !is_told(role));
    let completion = |role| {
        let detail = if is_told(role) { "is told this duty" } else { "is not told this duty yet" };
        Completion::new(CompletionKind::Value, role).with_detail(detail)
    };
    roles.into_iter().map(completion).collect()
}

/// Snippets for whole markers, offered on a line that has at most the start of one.
fn markers(project: &Project, text: &str, offset: usize) -> Option<Completions> {
    let line = line_at(text, offset);
    let written = text[line.start()..offset].trim_start();
    let rest = Span::new(offset, line.end()).of(text).trim();
    if !["", ">", CLOSE].contains(&rest) {
        return None;
    }
    let typed =
        if OPEN.starts_with(written) { "" } else { written.trim_start_matches(OPEN).trim_start() };
    let role = project.roles().next().map_or("dev", |role| role.reader());
    let snippet = |verb: Verb, tail: &str, detail: &str| {
        let text = format!("{OPEN} {}=${{1:id}}{tail} {CLOSE}\n$0", verb.keyword());
        Completion::new(CompletionKind::Snippet, verb.keyword()).inserting(text).with_detail(detail)
    };
    let snippets = [
        snippet(Verb::Carries, "", "tell this file's readers a duty"),
        snippet(Verb::Duty, &format!(" {ROLES}${{2:{role}}}"), "declare which roles owe a duty"),
    ];
    let found =
        Completions::matching(Span::new(offset - written.len(), line.end()), typed, snippets);
    (!found.items.is_empty()).then_some(found)
}
