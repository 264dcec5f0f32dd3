//! Changes to text, and line endings.

use std::borrow::Cow;

use super::Span;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct TextEdit {
    pub(crate) span: Span,
    pub(crate) text: String,
}

impl TextEdit {
    pub(crate) fn replace(span: Span, text: impl Into<String>) -> Self {
        Self { span, text: text.into() }
    }

    pub(crate) fn insert(offset: usize, text: impl Into<String>) -> Self {
        Self::replace(Span::empty(offset), text)
    }

    /// Rewrites an edit that appends lines, so that it inserts before the file's last line break.
    /// The result is the same text, but Neovim would add a blank line for the original edit.
    pub(crate) fn before_final_break(&self, text: &str) -> Self {
        let ending = if text.ends_with("\r\n") { "\r\n" } else { "\n" };
        match (text.strip_suffix(ending), self.text.strip_suffix(ending)) {
            (Some(body), Some(added)) if self.span.start() == text.len() => {
                Self::insert(body.len(), format!("{ending}{added}"))
            }
            _ => self.clone(),
        }
    }

    /// Applies edits that do not overlap and that were all made against `text`.
    pub(crate) fn apply(edits: &[Self], text: &str) -> String {
        let mut ordered: Vec<&Self> = edits.iter().collect();
        ordered.sort_by_key(|edit| edit.span);
        let (mut result, mut copied) = (String::with_capacity(text.len()), 0);
        for edit in ordered {
            result.push_str(Span::new(copied, edit.span.start()).of(text));
            result.push_str(&edit.text);
            copied = edit.span.end();
        }
        result + Span::new(copied, text.len()).of(text)
    }
}

/// The ending of the first line, which new lines in that file should have too.
pub(crate) fn line_ending(text: &str) -> &'static str {
    match text.find(['\r', '\n']).map(|at| &text.as_bytes()[at..]) {
        Some([b'\r', b'\n', ..]) => "\r\n",
        Some([b'\r', ..]) => "\r",
        _ => "\n",
    }
}

/// Turns CRLF and CR into LF, as Python does when it reads a file.
pub(crate) fn with_lf(text: &str) -> Cow<'_, str> {
    if text.contains('\r') {
        text.replace("\r\n", "\n").replace('\r', "\n").into()
    } else {
        text.into()
    }
}

/// Gives `new` the line ending of the file that it goes into.
pub(crate) fn with_line_ending(new: &str, file: &str) -> String {
    with_lf(new).replace('\n', line_ending(file))
}
