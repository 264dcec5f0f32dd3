//! Completion in `flow.yml`. It works on lines, because a half-typed file rarely parses.

use std::collections::BTreeSet;

use crate::flow::{KEYS, Project, SUPPRESSION_KEYS};
use crate::model::{Completion, CompletionKind, Completions};
use crate::syntax::yaml::quoted_if_needed;
use crate::text::{Span, line_at, lines};

pub(crate) fn in_config(project: &Project, offset: usize) -> Option<Completions> {
    let text = &**project.config.text.as_ref()?;
    let line = line_at(text, offset);
    let before = text.get(line.start()..offset).filter(|before| !is_commented(before))?;
    let written = before.trim_start_matches([' ', '-']);
    let section = top_key(&text[..offset]);
    let (candidates, typed) = match (section, written.split_once(':')) {
        ("overlays", Some(_)) => return rule(project, text, line, offset),
        (_, Some((_, ""))) => return None,
        (key, Some((_, value))) => (values(project, key), last_item(value)),
        (_, None) if written == before => (top_keys(text), written),
        ("overlays", None) => (overlay_keys(&text[..line.start()]), last_item(written)),
        (key, None) => (values(project, key), last_item(written)),
    };
    let rest = &text[offset..line.end()];
    let mut end = rest.find(|c: char| !c.is_alphanumeric() && c != '-').unwrap_or(rest.len());
    if candidates.first().is_some_and(|first| first.kind == CompletionKind::Key) {
        // A key's completion brings its own colon, so it replaces one that is there.
        let colon = [": ", ":"].into_iter().find(|colon| rest[end..].starts_with(colon));
        end += colon.map_or(0, str::len);
    }
    Some(Completions::matching(Span::new(offset - typed.len(), offset + end), typed, candidates))
}

fn is_commented(line: &str) -> bool {
    line.starts_with('#') || line.contains(" #")
}

/// The last key at the left margin.
fn top_key(text: &str) -> &str {
    let keys =
        lines(text).map(|line| line.of(text)).filter(|line| line.starts_with(char::is_alphabetic));
    keys.last().and_then(|line| line.split(':').next()).unwrap_or_default()
}

fn last_item(value: &str) -> &str {
    value.rsplit([' ', ',', '[', '{', '"', '\'']).next().unwrap_or_default()
}

fn key(name: &str) -> Completion {
    Completion::new(CompletionKind::Key, name).inserting(format!("{name}: "))
}

fn top_keys(text: &str) -> Vec<Completion> {
    let written: BTreeSet<_> =
        lines(text).filter_map(|line| line.of(text).split_once(':')).map(|(key, _)| key).collect();
    KEYS.into_iter().filter(|name| !written.contains(name)).map(key).collect()
}

fn overlay_keys(above: &str) -> Vec<Completion> {
    match above.contains("suppress:") {
        true => SUPPRESSION_KEYS.map(key).into(),
        false => vec![key("suppress")],
    }
}

fn values(project: &Project, key: &str) -> Vec<Completion> {
    let package = &project.package;
    let names = match key {
        "tools" => &package.tools,
        "architecture" => &package.architectures,
        "stack" => &package.stacks,
        "quality" => &package.qualities,
        "language" => &languages(project),
        _ => return Vec::new(),
    };
    let completion = |name: &String| {
        Completion::new(CompletionKind::Value, name).inserting(quoted_if_needed(name))
    };
    names.iter().map(completion).collect()
}

/// English, and each language that some template is translated into.
fn languages(project: &Project) -> Vec<String> {
    let tags = project.fragments.keys().filter_map(|path| {
        Some(path.file_name()?.to_str()?.strip_suffix(".md.txt")?.split_once('.')?.1)
    });
    tags.chain(["en"]).map(str::to_owned).collect::<BTreeSet<_>>().into_iter().collect()
}

/// The headings that a suppression's `rule` can name.
fn rule(project: &Project, text: &str, line: Span, offset: usize) -> Option<Completions> {
    let (opening, value) = text[line.start()..offset].split_once("rule: ")?;
    let is_inline = opening.contains('{');
    let value = value.trim_start();
    let quote = value.chars().next().filter(|c| matches!(c, '"' | '\''));
    let is_past_value = match quote {
        Some(quote) => value[1..].contains(quote),
        None => is_inline && value.contains(','),
    };
    if is_past_value {
        return None;
    }
    let typed = &value[quote.map_or(0, char::len_utf8)..];
    let typed = typed.rsplit('/').next().unwrap_or_default().trim_start();
    let is_whole = typed == value;
    let rest = &text[offset..line.end()];
    let is_end =
        |c: char| quote.map_or(c == '#' || is_inline && ",}".contains(c), |quote| c == quote);
    let end = offset + rest[..rest.find(is_end).unwrap_or(rest.len())].trim_end().len();
    let completion = |heading: String| {
        // Within a longer value nothing can be quoted, and beadloom compares only the words.
        let words: Vec<_> = heading
            .split(|c: char| !c.is_alphanumeric() && c != '-')
            .filter(|w| !w.is_empty())
            .collect();
        let text = if is_whole { quoted_if_needed(&heading) } else { words.join(" ") };
        Completion::new(CompletionKind::Value, &heading).inserting(text)
    };
    let titles = project
        .headings()
        .into_iter()
        .filter(|heading| !heading.is_in_code)
        .map(|heading| heading.title);
    // beadloom compares only ASCII letters and digits.
    let matchable = titles.filter(|title| title.contains(|c: char| c.is_ascii_alphanumeric()));
    let span = Span::new(offset - typed.len(), end);
    Some(Completions::matching(span, typed, matchable.map(completion)))
}
