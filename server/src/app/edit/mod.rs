//! The only way that a change reaches a user's files.
//!
//! A [`ChangeSet`] collects changes, each with the text that it was made against, and then writes
//! them all or none:
//!
//! - Edits that overlap are refused.
//! - Nothing is written if a file has changed since it was read.
//! - A file that has two names, through a link, is edited once. The link stays a link.
//! - No file is made larger than flowline reads.
//! - Permissions stay, and so does the owner where the system allows. An edit also keeps the byte
//!   order mark and the line endings.
//! - A file with hard links is refused.
//! - Temporary files that a killed run left in the same folders are removed.

#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};
use std::{fmt, io};

use indexmap::IndexMap;

use super::error::Error;
use crate::load::Disk;
use crate::load::write::{CommitError, Staging};
use crate::model::{Files, MAX_FILE_BYTES, ReadError};
use crate::text::{Text, TextEdit, line_ending, with_lf};

#[derive(Default)]
pub(super) struct ChangeSet {
    /// By resolved path, in the order in which they are put in place.
    files: IndexMap<PathBuf, FileChange>,
}

struct FileChange {
    /// `None` for a file that did not exist.
    read: Option<Text>,
    content: Content,
}

enum Content {
    Edits(Vec<TextEdit>),
    Whole(String),
}

#[derive(Debug)]
pub(super) struct EditError {
    pub(super) path: PathBuf,
    pub(super) reason: Reason,
}

#[derive(Debug)]
pub(super) enum Reason {
    /// Two changes touch the same text.
    Overlap,
    /// The file is no longer as it was read.
    Changed,
    /// flowline would refuse to read the result.
    TooLarge,
    Io(io::Error),
}

/// Writes a file that must not exist yet.
pub(crate) fn create_file(path: &Path, text: &str) -> Result<(), Error> {
    let mut changes = ChangeSet::default();
    changes.replace(path, None, text)?;
    Ok(changes.write()?)
}

impl ChangeSet {
    /// Adds edits that were made against `read`. An edit that is given twice is made once.
    pub(super) fn edit(
        &mut self,
        path: &Path,
        read: &Text,
        edits: impl IntoIterator<Item = TextEdit>,
    ) -> Result<(), EditError> {
        let change = self.file(path, Some(read), || Content::Edits(Vec::new()))?;
        let Content::Edits(known) = &mut change.content else {
            return Err(EditError::new(path, Reason::Overlap));
        };
        let ending = line_ending(read);
        for TextEdit { span, text } in edits {
            known.push(TextEdit::replace(span, with_lf(&text).replace('\n', ending)));
        }
        Ok(())
    }

    /// Gives a file exactly this text. `read` is `None` for a file that must not exist yet.
    pub(super) fn replace(
        &mut self,
        path: &Path,
        read: Option<&Text>,
        text: &str,
    ) -> Result<(), EditError> {
        match &self.file(path, read, || Content::Whole(text.to_owned()))?.content {
            Content::Whole(known) if known == text => Ok(()),
            _ => Err(EditError::new(path, Reason::Overlap)),
        }
    }

    fn file(
        &mut self,
        path: &Path,
        read: Option<&Text>,
        content: impl FnOnce() -> Content,
    ) -> Result<&mut FileChange, EditError> {
        let entry = self.files.entry(Disk::default().resolve(path));
        let change =
            entry.or_insert_with(|| FileChange { read: read.cloned(), content: content() });
        if change.read.as_ref() != read {
            return Err(EditError::new(path, Reason::Changed));
        }
        Ok(change)
    }

    pub(super) fn write(self) -> Result<(), EditError> {
        let mut staging = Staging::new();
        let mut staged = Vec::new();
        for (path, FileChange { read, content }) in self.files {
            let text = content.applied_to(read.as_ref());
            let text = text.map_err(|reason| EditError::new(&path, reason))?;
            if text.len() as u64 > MAX_FILE_BYTES {
                return Err(EditError::new(&path, Reason::TooLarge));
            }
            staging.add(&path, &text).map_err(|error| EditError::new(&path, Reason::Io(error)))?;
            staged.push((path, read, text));
        }
        // Staging is the slow part, so the files are compared after it, just before the renames.
        for (path, read, text) in &staged {
            if !is_safe_to_replace(path, read.as_ref(), text) {
                return Err(EditError::new(path, Reason::Changed));
            }
        }
        staging
            .commit()
            .map_err(|CommitError { path, error }| EditError { path, reason: Reason::Io(error) })
    }
}

impl Content {
    fn applied_to(self, read: Option<&Text>) -> Result<String, Reason> {
        let mut edits = match self {
            Self::Whole(text) => return Ok(text),
            Self::Edits(edits) => edits,
        };
        let read = read.cloned().unwrap_or_default();
        edits.sort_by_key(|edit| edit.span);
        edits.dedup();
        if edits.iter().any(|edit| read.get(edit.span.range()).is_none()) {
            return Err(Reason::Changed);
        }
        // Two insertions at one offset count too, since either order could be the wrong one.
        let overlap = |pair: &[TextEdit]| {
            pair[0].span.end() > pair[1].span.start() || pair[0].span == pair[1].span
        };
        if edits.windows(2).any(overlap) {
            return Err(Reason::Overlap);
        }
        Ok(read.bom().to_owned() + &TextEdit::apply(&edits, &read))
    }
}

/// Whether a file is as it was read, or holds the new text already, as after a write under its
/// other name.
fn is_safe_to_replace(path: &Path, read: Option<&Text>, new: &str) -> bool {
    match Disk::default().read(path) {
        Ok(now) => Some(&now) == read || now == Text::new(new),
        Err(ReadError::Missing) => read.is_none(),
        Err(_) => false,
    }
}

impl EditError {
    fn new(path: &Path, reason: Reason) -> Self {
        Self { path: path.to_owned(), reason }
    }
}

/// Completes a sentence that starts with the file's name.
impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Overlap => write!(f, "would get two changes that overlap; nothing was written"),
            Self::Changed => write!(f, "was changed meanwhile; nothing was written"),
            Self::TooLarge => write!(
                f,
                "would pass the limit of {} MB; nothing was written",
                MAX_FILE_BYTES >> 20
            ),
            Self::Io(error) => write!(f, "cannot be written: {error}"),
        }
    }
}

impl From<EditError> for Error {
    fn from(EditError { path, reason }: EditError) -> Self {
        Self::Usage(format!("{} {reason}", path.display()))
    }
}
