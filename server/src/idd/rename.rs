//! Renames an agent wherever it is named, with its file if the name is the file's.

use std::path::Path;

use super::catalogue::Catalogue;
use super::composition::Form;
use super::names::name_key;
use crate::model::{Change, Files, Occurrence, Symbol};
use crate::syntax::yaml::quoted_if_needed;
use crate::text::{Span, TextEdit};

impl Catalogue {
    /// The error says why the agent cannot have that name.
    pub(crate) fn rename(
        &self,
        files: &dyn Files,
        symbol: &Symbol,
        new: &str,
    ) -> Result<Vec<Change>, String> {
        let is_part = |c: char| c.is_alphanumeric() || matches!(c, '-' | '_');
        if !new.starts_with(char::is_alphabetic)
            || !new.chars().all(is_part)
            || name_key(new) == "self"
        {
            return Err(format!(
                "`{new}` cannot name an agent: use letters, digits and `-`, and not `self`"
            ));
        }
        if quoted_if_needed(new) != new {
            return Err(format!("`{new}` cannot name an agent: YAML does not read it as text"));
        }
        if symbol.name == "self" {
            return Err("`self` is not a name that can change; give the entry an `as`".to_owned());
        }
        let mut changes = Vec::new();
        for (path, all) in self.occurrences() {
            let is_named = |found: &&Occurrence| found.symbol == *symbol && !found.span.is_empty();
            let spans: Vec<_> = all.iter().filter(is_named).map(|found| found.span).collect();
            if !spans.is_empty() {
                let text =
                    files.read(path).map_err(|error| format!("{} {error}", path.display()))?;
                let edits = self.renamed_in(path, &text, &spans, symbol, new)?;
                changes.extend(
                    edits.into_iter().map(|edit| Change::Edit { path: path.clone(), edit }),
                );
            }
        }
        if files.is_file(&symbol.scope) && new != symbol.name {
            let to = symbol.scope.with_file_name(format!("{new}.md"));
            if files.kind(&to).is_some() {
                return Err(format!("there is an agent file {} already", to.display()));
            }
            changes.push(Change::Move { from: symbol.scope.to_path_buf(), to });
        }
        Ok(changes)
    }

    fn renamed_in(
        &self,
        path: &Path,
        text: &str,
        spans: &[Span],
        symbol: &Symbol,
        new: &str,
    ) -> Result<Vec<TextEdit>, String> {
        let document = self.document(path);
        if document.is_some_and(|document| document.is_refused) {
            return Err(format!(
                "{} names this agent but does not parse; fix that first",
                path.display()
            ));
        }
        let is_markdown = document.is_some_and(|document| document.form == Form::Markdown);
        let edit = |&span: &Span| {
            let resolved = document.and_then(|document| document.composition_at(span.start()));
            let is_taken = resolved.is_some_and(|resolved| resolved.roster.has_key(&name_key(new)));
            if is_taken && name_key(new) != name_key(&symbol.name) {
                return Err(format!("{} lists an agent `{new}` already", path.display()));
            }
            if !name_key(&symbol.name).ends_with(name_key(span.of(text)).as_str()) {
                return Err(format!(
                    "{} writes this name with escapes; edit it by hand",
                    path.display()
                ));
            }
            let is_prose = is_markdown && !text[..span.start()].ends_with(['`', '/', ':', '@']);
            Ok(TextEdit::replace(
                span,
                if is_prose { in_prose(new, span.of(text)) } else { new.into() },
            ))
        };
        spans.iter().map(edit).collect()
    }
}

/// How to write `new` in a sentence, where only capitals or hyphens show where a name ends.
fn in_prose(new: &str, old: &str) -> String {
    let stays_an_id = new.contains('-') && !old.starts_with(char::is_uppercase);
    if stays_an_id || !new.split('-').all(|word| word.starts_with(char::is_alphabetic)) {
        return new.to_owned();
    }
    let capitalised = |word: &str| {
        let mut letters = word.chars();
        letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect::<String>()
    };
    new.split('-').map(capitalised).collect::<Vec<_>>().join(" ")
}
