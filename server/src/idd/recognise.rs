//! Which files are compositions. This sees every file of a workspace, so it rejects early.

use std::path::Path;

use super::composition::Form;
use super::forms;
use crate::model::Files;
use crate::syntax::json;
use crate::text::lines;

/// The keys that mark a `composition` mapping as IDD's and not some other tool's.
const TELLING_KEYS: [&str; 3] = ["intent", "triggers", "context_flows"];

/// The form of a file that is a composition by its name or by its text.
pub(super) fn recognise(path: &Path, text: &str) -> Option<Form> {
    let form = form_of(path)?;
    let qualifies = || match form {
        Form::Yaml => text.contains("composition:") && has_composition_block(text),
        Form::Markdown => forms::markdown::qualifies(text),
        Form::Json => is_decomposition(text),
    };
    (is_named_as_composition(path) || qualifies()).then_some(form)
}

/// Whether a file is a composition. One that cannot be read may still be one by its name.
pub(crate) fn is_composition(files: &dyn Files, path: &Path) -> bool {
    let text = || files.read(path).unwrap_or_else(|error| error.salvage());
    form_of(path).is_some() && files.is_file(path) && recognise(path, &text()).is_some()
}

/// The form that a file would have if it were a composition.
pub(crate) fn form_of(path: &Path) -> Option<Form> {
    match path.extension()?.to_str()? {
        "yaml" | "yml" => Some(Form::Yaml),
        "md" => Some(Form::Markdown),
        "json" => Some(Form::Json),
        _ => None,
    }
}

pub(super) fn is_named_as_composition(path: &Path) -> bool {
    let stem = path.file_stem().unwrap_or_default();
    form_of(path).is_some() && stem.as_encoded_bytes().ends_with(b".idd")
}

/// The file's name without `.idd` and its extension.
pub(super) fn stem(path: &Path) -> String {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    stem.strip_suffix(".idd").unwrap_or(&stem).to_owned()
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
            if has_telling_key_in_braces(rest) {
                return true;
            }
            direct_indent = Some(usize::MAX);
        } else if indent == 0 {
            direct_indent = None;
        } else if direct_indent.is_some_and(|direct| indent <= direct) {
            if starts_with_telling_key(content) || has_telling_key_in_braces(content) {
                return true;
            }
            direct_indent = Some(indent);
        }
    }
    false
}

fn starts_with_telling_key(text: &str) -> bool {
    let text = text.trim_start_matches([' ', '"', '\'']);
    let mut rests = TELLING_KEYS.iter().filter_map(|key| text.strip_prefix(key));
    rests.any(|rest| rest.trim_start_matches([' ', '"', '\'']).starts_with(':'))
}

fn has_telling_key_in_braces(text: &str) -> bool {
    let mut depth = 0;
    text.trim_start().starts_with('{')
        && text.match_indices(['{', '[', ',', ']', '}']).any(|(at, sign)| {
            depth += i32::from(matches!(sign, "{" | "[")) - i32::from(matches!(sign, "}" | "]"));
            depth == 1 && starts_with_telling_key(&text[at + 1..])
        })
}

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
