//! Completion in a fragment: duty ids, roles, and whole markers.

use std::path::Path;

use crate::flow::{Duty, Project};
use crate::ide::slot::Word;
use crate::model::{Completion, CompletionKind, Completions};
use crate::syntax::marker::{CLOSE, OPEN, ROLES, Verb, is_listable, is_within_close, is_word};
use crate::text::{Span, escape, line_at, shortened, with_lf, with_line_ending};

const MAX_DUTIES: usize = 200;

pub(crate) fn in_fragment(project: &Project, path: &Path, offset: usize) -> Option<Completions> {
    let text = &*project.fragments.get(path)?.text;
    let before = text.get(..offset).filter(|_| !is_within_close(text, offset))?;
    let comment = before.rfind(OPEN).map(|at| &before[at + OPEN.len()..]);
    // An unclosed marker is taken to end with its paragraph.
    let is_open = |inside: &&str| !inside.contains('>') && !with_lf(inside).contains("\n\n");
    let inside = comment.filter(is_open).map(str::trim_start);
    let after = |verb: Verb| Some((verb, inside?.strip_prefix(verb.keyword())?.strip_prefix('=')?));
    let Some((verb, written)) = after(Verb::Duty).or_else(|| after(Verb::Carries)) else {
        // A marker cannot stand in another comment.
        let is_nested = inside.is_some() && !line_at(text, offset).of(text).contains(OPEN);
        return markers(project, text, offset).filter(|_| !is_nested);
    };
    let typed = &written[written.trim_end_matches(is_in_id).len()..];
    let before_word = &written[..written.len() - typed.len()];
    let word = Word::new(text, offset, typed);
    let rest_of_marker = text[offset..].split(['<', '>']).next().unwrap_or_default();
    let (span, candidates) = match (verb, before_word.rsplit_once(ROLES)) {
        _ if before_word.is_empty() => {
            let is_declared =
                |id| project.duties.get(id).is_some_and(|duty| !duty.declarations.is_empty());
            let is_id = |id: Span| is_declared(id.of(text)) || fills_field(text, id);
            (word.span(is_id), duties(project, path, verb, typed))
        }
        (Verb::Duty, Some((_, listed))) if listed.chars().all(is_listable) => {
            let is_role =
                |role: Span| project.role(role.of(text)).is_some() || fills_field(text, role);
            let span = word.span(|role| !typed.is_empty() && is_role(role));
            let later = text[span.end()..].split(|c| !is_listable(c)).next().unwrap_or_default();
            let later = later.trim_end_matches('-');
            let offered = roles(project, written, &format!("{listed},{later}"));
            // A role that is typed before another joins the list.
            let comma = if later.starts_with(char::is_alphanumeric) { "," } else { "" };
            let joined = |role: Completion| role.clone().inserting(role.label + comma);
            (span, offered.into_iter().map(joined).collect())
        }
        (Verb::Duty, None) if !format!("{typed}{rest_of_marker}").contains(ROLES) => {
            (word.span(|_| false), vec![Completion::new(CompletionKind::Key, ROLES)])
        }
        _ => return None,
    };
    Some(word.fill(span, Completion::matching(typed, candidates)))
}

fn is_in_id(c: char) -> bool {
    is_word(c) || c == '.' || c == '-'
}

/// Whether a name is all that stands before the next part of its marker.
fn fills_field(text: &str, name: Span) -> bool {
    let after = &text[name.end()..];
    name.of(text).chars().all(is_in_id)
        && (after.starts_with(',')
            || [CLOSE, ROLES].iter().any(|next| after.trim_start().starts_with(next)))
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
    if !(rest.is_empty() || [">", CLOSE].contains(&rest) && written.starts_with('<')) {
        return None;
    }
    let typed =
        if OPEN.starts_with(written) { "" } else { written.trim_start_matches(OPEN).trim_start() };
    let role = project.roles().next().map_or("dev", |role| role.reader());
    let snippet = |verb: Verb, tail: &str, detail: &str| {
        let marker = format!("{OPEN} {}=${{1:id}}{tail} {CLOSE}\n$0", verb.keyword());
        Completion::new(CompletionKind::Snippet, verb.keyword())
            .inserting(with_line_ending(&marker, text))
            .with_detail(detail)
    };
    let snippets = [
        snippet(Verb::Carries, "", "tell this file's readers a duty"),
        snippet(Verb::Duty, &format!(" {ROLES}${{2:{role}}}"), "declare which roles owe a duty"),
    ];
    let (span, items) =
        (Span::new(offset - written.len(), line.end()), Completion::matching(typed, snippets));
    (!items.is_empty()).then_some(Completions { span, is_rest_optional: false, items })
}
