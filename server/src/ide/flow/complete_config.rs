//! Completion in `flow.yml`.

use std::collections::BTreeSet;

use crate::flow::{EXCLUSION_KEYS, GUARD_KEYS, KEYS, Project, STRICTNESS_VALUES, SUPPRESSION_KEYS};
use crate::ide::slot::{Role, Scalar, Syntax, YamlPlace};
use crate::model::{Completion, CompletionKind, Completions};
use crate::text::lines;

pub(crate) fn in_config(project: &Project, offset: usize) -> Option<Completions> {
    let text = &**project.config.text.as_ref()?;
    let place = YamlPlace::new(Syntax::Yaml, text, text.floor_char_boundary(offset));
    let scalar = place.scalar()?;
    let candidates = match (place.role, &place.keys()[..]) {
        (Role::Key, []) => top_keys(text),
        (Role::Key, ["overlays"]) => vec![key("suppress")],
        (Role::Item, ["overlays", "suppress"]) if place.is_in_brackets() => return None,
        (Role::Key | Role::Item, ["overlays", "suppress"]) => SUPPRESSION_KEYS.map(key).into(),
        (Role::Value, ["overlays", "suppress", "rule"]) => return Some(rule(project, &scalar)),
        (_, ["guards", keys @ ..]) => in_guards(project, &place, keys),
        (_, [key]) => values(project, key),
        _ => return None,
    };
    Some(scalar.offer(candidates))
}

fn key(name: &str) -> Completion {
    Completion::new(CompletionKind::Key, name)
}

/// `keys` lead from `guards` to the cursor.
fn in_guards(project: &Project, place: &YamlPlace, keys: &[&str]) -> Vec<Completion> {
    let guards = project.package.guards.iter();
    match (place.role, keys) {
        (Role::Key, []) => guards.map(|guard| key(&guard.name)).collect(),
        (Role::Key, [_]) => GUARD_KEYS.map(key).into(),
        (Role::Key, [_, "strictness"]) => vec![key("default")],
        // beadloom takes a bare `off`, although YAML reads it as a boolean.
        (Role::Value, [_, "strictness", _]) => {
            STRICTNESS_VALUES.map(|level| Completion::new(CompletionKind::Literal, level)).into()
        }
        (Role::Key, [name, "options"]) => {
            let options =
                guards.filter(|guard| guard.name == *name).flat_map(|guard| &guard.options);
            options.map(|option| key(option)).collect()
        }
        (Role::Item, [_, "exclusions"]) if place.is_in_brackets() => Vec::new(),
        (Role::Key | Role::Item, [_, "exclusions"]) => EXCLUSION_KEYS.map(key).into(),
        _ => Vec::new(),
    }
}

fn top_keys(text: &str) -> Vec<Completion> {
    let written: BTreeSet<_> =
        lines(text).filter_map(|line| line.of(text).split_once(':')).map(|(key, _)| key).collect();
    KEYS.into_iter().filter(|name| !written.contains(name)).map(key).collect()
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
    names.iter().map(|name| Completion::new(CompletionKind::Value, name)).collect()
}

/// English, and each language that some template is translated into.
fn languages(project: &Project) -> Vec<String> {
    let tags = project.fragments.keys().filter_map(|path| {
        Some(path.file_name()?.to_str()?.strip_suffix(".md.txt")?.split_once('.')?.1)
    });
    tags.chain(["en"]).map(str::to_owned).collect::<BTreeSet<_>>().into_iter().collect()
}

/// The headings that a suppression's `rule` can name. In a path of several, such as `Dev / Tests`,
/// a heading takes the place of the one under the cursor.
fn rule(project: &Project, written: &Scalar) -> Completions {
    let (whole, typed) = (written.text(), written.typed());
    let heading_start = typed.rsplit('/').next().unwrap_or_default().trim_start();
    let before = &typed[..typed.len() - heading_start.len()];
    let rest = &whole[typed.len()..];
    let after = rest.find('/').map_or("", |slash| &rest[rest[..slash].trim_end().len()..]);
    let completion = |heading: String| {
        // A slash would start another heading, and beadloom compares only the words.
        let is_path = !before.is_empty() || !after.is_empty();
        let name = if is_path { heading.replace('/', " ") } else { heading.clone() };
        Completion::new(CompletionKind::Value, heading).inserting(format!("{before}{name}{after}"))
    };
    let titles = project
        .headings()
        .into_iter()
        .filter(|heading| !heading.is_in_code)
        .map(|heading| heading.title);
    // beadloom compares only ASCII letters and digits.
    let matchable = titles.filter(|title| title.contains(|c: char| c.is_ascii_alphanumeric()));
    written.fill(Completion::matching(heading_start, matchable.map(completion)))
}
