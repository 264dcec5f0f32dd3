//! What a file's name alone says about it.

use std::path::Path;

use super::composition::Form;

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
