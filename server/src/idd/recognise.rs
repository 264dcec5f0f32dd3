//! Decides which files are compositions, recipes and lists of a bundle's agents. It runs on every
//! file of a workspace, so cheap tests come first.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use super::bundles::is_bundle_file;
use super::composition::Form;
use super::file_name::{form_of, is_named_as_composition};
use super::forms::{self, header_text};
use crate::model::Files;
use crate::syntax::json;
use crate::text::lines;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Composition,
    Recipe,
    /// A bundle's or a behaviour's own file, which may list agents under `agents.include`.
    AgentList,
}

/// The keys that mark a `composition` mapping as IDD's and not some other tool's.
const IDD_KEYS: [&str; 3] = ["intent", "triggers", "context_flows"];

/// What a file is by its name or by its text. Only a composition counts outside a bundle, which
/// the caller must see to.
pub(super) fn recognise(path: &Path, text: &str) -> Option<Kind> {
    let form = form_of(path)?;
    let has_composition = || match form {
        Form::Yaml => text.contains("composition:") && has_composition_block(text),
        Form::Markdown => forms::markdown::looks_like_composition(text),
        Form::Json => is_decomposition(text),
    };
    if is_named_as_composition(path) || has_composition() {
        Some(Kind::Composition)
    } else if form == Form::Yaml && is_recipe(path, text) {
        Some(Kind::Recipe)
    } else if form != Form::Json && lists_agents(path, header_text(path, text)) {
        Some(Kind::AgentList)
    } else {
        None
    }
}

/// What a file is. One that cannot be read may still be known by its name or its folder.
pub(crate) fn kind_of(files: &dyn Files, path: &Path) -> Option<Kind> {
    if form_of(path).is_none() || !files.is_file(path) {
        return None;
    }
    match files.read(path) {
        Ok(text) => recognise(path, &text),
        Err(error) => recognise(path, &error.salvage())
            .or((form_of(path) == Some(Form::Yaml) && is_among_recipes(path))
                .then_some(Kind::Recipe)),
    }
}

/// Several CI systems also have a `name` and `steps`, so a step must have a key of a recipe's.
///
/// Among other recipes one of the two keys will do, so that a slip in the other hides nothing.
fn is_recipe(path: &Path, text: &str) -> bool {
    static STEP_KEY: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"[ {,]["']?(?:id|agent|prompt)["']? *:"#).unwrap());
    static AGENT_STEP: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?m)^ *- id:(?s:.*)^ +agent:").unwrap());
    let has_steps = has_top_key(text, "steps") || has_top_key(text, "stages");
    match (has_steps, has_top_key(text, "name")) {
        (true, true) => STEP_KEY.is_match(text),
        (false, false) => false,
        _ => is_among_recipes(path) && AGENT_STEP.is_match(text),
    }
}

fn is_among_recipes(path: &Path) -> bool {
    path.parent().is_some_and(|folder| folder.ends_with("recipes"))
}

fn lists_agents(path: &Path, header: &str) -> bool {
    let is_behavior = path.parent().is_some_and(|folder| folder.ends_with("behaviors"));
    has_top_key(header, "agents")
        && (is_bundle_file(path) || is_behavior || has_top_key(header, "bundle"))
}

/// Whether a line of YAML starts with a key.
fn has_top_key(text: &str, key: &str) -> bool {
    text.match_indices(key).any(|(at, _)| {
        let before = text[..at].strip_suffix(['"', '\'']).unwrap_or(&text[..at]);
        let after = text[at + key.len()..].trim_start_matches([' ', '"', '\'']);
        (before.is_empty() || before.ends_with(['\n', '\r'])) && after.starts_with(':')
    })
}

/// Works on lines, so that a syntax error does not hide the file.
fn has_composition_block(text: &str) -> bool {
    // Inside a `composition` block, the least indentation seen so far.
    let mut direct_indent = None;
    for span in lines(text) {
        let line = span.of(text);
        let content = line.trim_start();
        if content.is_empty() || content.starts_with('#') {
            continue;
        }
        let indent = line.len() - content.len();
        if let Some(rest) = line.strip_prefix("composition:") {
            if has_idd_key_in_braces(rest) {
                return true;
            }
            direct_indent = Some(usize::MAX);
        } else if indent == 0 {
            direct_indent = None;
        } else if direct_indent.is_some_and(|direct| indent <= direct) {
            if starts_with_idd_key(content) || has_idd_key_in_braces(content) {
                return true;
            }
            direct_indent = Some(indent);
        }
    }
    false
}

fn starts_with_idd_key(text: &str) -> bool {
    let text = text.trim_start_matches([' ', '"', '\'']);
    let mut rests = IDD_KEYS.iter().filter_map(|key| text.strip_prefix(key));
    rests.any(|rest| rest.trim_start_matches([' ', '"', '\'']).starts_with(':'))
}

/// Whether `text` is a mapping in braces that has an IDD key at its top level.
fn has_idd_key_in_braces(text: &str) -> bool {
    if !text.trim_start().starts_with('{') {
        return false;
    }
    let mut depth = 0;
    text.match_indices(['{', '[', ',', ']', '}']).any(|(at, sign)| {
        match sign {
            "{" | "[" => depth += 1,
            "}" | "]" => depth -= 1,
            _ => {}
        }
        depth == 1 && starts_with_idd_key(&text[at + 1..])
    })
}

/// Whether `text` is the JSON that IDD's own tool emits.
fn is_decomposition(text: &str) -> bool {
    if !(text.contains("\"intent\"") && text.contains("\"agents\"")) {
        return false;
    }
    let root = json::parse(text).root;
    [Some(&root), root.get("decomposition")].into_iter().flatten().any(|object| {
        object.get("intent").is_some_and(|intent| intent.as_map().is_some())
            && object.get("agents").is_some_and(|agents| agents.as_list().is_some())
            && object.get("trigger").or(object.get("confidence")).is_some()
    })
}
