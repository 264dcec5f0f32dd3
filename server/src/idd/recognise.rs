//! Decides which files are compositions. It runs on every file of a workspace, so cheap tests come
//! first.

use std::path::Path;

use super::composition::Form;
use super::file_name::{form_of, is_named_as_composition};
use super::forms;
use crate::model::Files;
use crate::syntax::json;
use crate::text::lines;

/// The keys that mark a `composition` mapping as IDD's and not some other tool's.
const IDD_KEYS: [&str; 3] = ["intent", "triggers", "context_flows"];

/// The form of a file that is a composition by its name or by its text.
pub(super) fn recognise(path: &Path, text: &str) -> Option<Form> {
    let form = form_of(path)?;
    let has_idd_content = || match form {
        Form::Yaml => text.contains("composition:") && has_composition_block(text),
        Form::Markdown => forms::markdown::looks_like_composition(text),
        Form::Json => is_decomposition(text),
    };
    (is_named_as_composition(path) || has_idd_content()).then_some(form)
}

/// Whether a file is a composition. One that cannot be read may still be one by its name.
pub(crate) fn is_composition(files: &dyn Files, path: &Path) -> bool {
    let text = || files.read(path).unwrap_or_else(|error| error.salvage());
    form_of(path).is_some() && files.is_file(path) && recognise(path, &text()).is_some()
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
