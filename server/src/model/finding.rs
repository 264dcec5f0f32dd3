//! Findings, which say what is wrong in a file, and the fixes that correct it.

use std::path::{Path, PathBuf};

use smol_str::SmolStr;

use super::{Rule, Severity, codes};
use crate::syntax::yaml::{self, RepeatedKey};
use crate::syntax::{Style, SyntaxError, toml};
use crate::text::{Span, TextEdit, did_you_mean, has_one_near_name, nearest};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Location {
    pub(crate) path: PathBuf,
    pub(crate) span: Span,
}

impl Location {
    pub(crate) fn new(path: impl Into<PathBuf>, span: Span) -> Self {
        Self { path: path.into(), span }
    }
}

/// One problem in a file. It holds no path, because findings are always stored and requested by
/// path.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Finding {
    pub(crate) rule: &'static Rule,
    pub(crate) severity: Severity,
    pub(crate) span: Span,
    pub(crate) message: String,
    /// What it is about: a UID, a duty id, a generated file.
    pub(crate) subject: SmolStr,
    /// The part of its subject that it is on, for the fixes that are worked out only when asked for.
    pub(crate) part: Option<Part>,
    /// beadloom's `role`, on duty findings.
    pub(crate) role: Option<SmolStr>,
    /// Other places that explain it, each with a label.
    pub(crate) related: Vec<(Location, String)>,
    /// The most likely fix comes first.
    pub(crate) fixes: Vec<Fix>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Part {
    /// The link at this position among an item's.
    Link(usize),
    /// A reference in prose.
    Mention(SmolStr),
    /// The UID that a `tl:item` directive names.
    ItemArgument(SmolStr),
}

impl Finding {
    pub(crate) fn new(rule: &'static Rule, span: Span, message: impl Into<String>) -> Self {
        Self {
            rule,
            severity: rule.severity,
            span,
            message: message.into(),
            subject: SmolStr::default(),
            part: None,
            role: None,
            related: Vec::new(),
            fixes: Vec::new(),
        }
    }

    pub(crate) fn about(mut self, subject: impl Into<SmolStr>) -> Self {
        self.subject = subject.into();
        self
    }

    pub(crate) fn on(mut self, part: Part) -> Self {
        self.part = Some(part);
        self
    }

    pub(crate) fn with_severity(mut self, severity: Severity) -> Self {
        self.severity = severity;
        self
    }

    pub(crate) fn with_related(mut self, location: Location, label: impl Into<String>) -> Self {
        self.related.push((location, label.into()));
        self
    }

    pub(crate) fn with_fix(mut self, fix: Fix) -> Self {
        self.fixes.push(fix);
        self
    }

    /// Suggests the known name that is nearest to the underlined one, in the message and as a fix.
    ///
    /// The fix is safe if no other name is near.
    pub(crate) fn suggesting<S: AsRef<str>>(
        self,
        path: &Path,
        typed: &str,
        known: impl IntoIterator<Item = S>,
    ) -> Self {
        self.suggest(path, typed, None, known, |_| true)
    }

    /// Like [`Self::suggesting`], for a whole value that is written in this style, where a name
    /// that the project chose may need other quotes.
    pub(crate) fn suggesting_value<S: AsRef<str>>(
        self,
        path: &Path,
        typed: &str,
        style: Style,
        known: impl IntoIterator<Item = S>,
    ) -> Self {
        self.suggest(path, typed, Some(style), known, |_| true)
    }

    /// Like [`Self::suggesting`], for a key whose mapping has the keys `written`.
    ///
    /// A fix that would write a key twice is only a guess, since one of the values would be lost.
    pub(crate) fn suggesting_key<'a, S: AsRef<str>>(
        self,
        path: &Path,
        typed: &str,
        known: impl IntoIterator<Item = S>,
        written: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        self.suggest(path, typed, None, known, |name| written.into_iter().all(|key| key != name))
    }

    /// Like [`Self::suggesting`], but the fix is always a guess. This suits ids, where the typed
    /// one may be right and its definition missing.
    pub(crate) fn guessing<S: AsRef<str>>(
        self,
        path: &Path,
        typed: &str,
        known: impl IntoIterator<Item = S>,
    ) -> Self {
        self.suggest(path, typed, None, known, |_| false)
    }

    fn suggest<S: AsRef<str>>(
        mut self,
        path: &Path,
        typed: &str,
        style: Option<Style>,
        known: impl IntoIterator<Item = S>,
        may_be_safe: impl FnOnce(&str) -> bool,
    ) -> Self {
        let known: Vec<S> = known.into_iter().collect();
        let Some(name) = nearest(typed, &known).map(AsRef::as_ref) else { return self };
        self.message += &did_you_mean(Some(name));
        let is_safe = may_be_safe(name) && has_one_near_name(typed, &known);
        let fix = match style {
            Some(style) => Fix::change_value(path, self.span, style, name),
            None => Fix::change_to(path, self.span, name),
        };
        self.with_fix(fix.safe_if(is_safe))
    }

    pub(crate) fn repeated_key(path: &Path, repeat: &RepeatedKey) -> Self {
        let key = &repeat.key.value;
        let message = format!("`{key}` is written twice, so its earlier value is lost");
        Self::new(codes::REPEATED_KEY, repeat.key.span, message)
            .with_related(Location::new(path, repeat.earlier), "the value that is lost")
    }
}

impl From<&SyntaxError> for Finding {
    fn from(error: &SyntaxError) -> Self {
        let rule = if error.is_limit { codes::TOO_LARGE } else { codes::SYNTAX };
        Self::new(rule, error.span, &error.message)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Fix {
    pub(crate) title: String,
    pub(crate) applicability: Applicability,
    pub(crate) changes: Vec<Change>,
}

/// Whether a fix may be applied without a person looking at it. The surest comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Applicability {
    /// One reading is plainly meant.
    Safe,
    /// Something else may be meant.
    Guess,
    /// It records that a person looked, so it is never applied in bulk.
    Judgement,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Change {
    /// New text must already have the file's line ending.
    Edit {
        path: PathBuf,
        edit: TextEdit,
    },
    Create {
        path: PathBuf,
        text: String,
    },
    Move {
        from: PathBuf,
        to: PathBuf,
    },
}

impl Fix {
    /// A fix is a guess until it is marked otherwise.
    pub(crate) fn new(title: impl Into<String>, changes: Vec<Change>) -> Self {
        Self { title: title.into(), applicability: Applicability::Guess, changes }
    }

    pub(crate) fn safe(self) -> Self {
        Self { applicability: Applicability::Safe, ..self }
    }

    pub(crate) fn safe_if(self, is_safe: bool) -> Self {
        if is_safe { self.safe() } else { self }
    }

    pub(crate) fn judgement(self) -> Self {
        Self { applicability: Applicability::Judgement, ..self }
    }

    pub(crate) fn edit(title: impl Into<String>, path: &Path, edit: TextEdit) -> Self {
        Self::new(title, vec![Change::Edit { path: path.to_owned(), edit }])
    }

    pub(crate) fn change_to(path: &Path, span: Span, text: &str) -> Self {
        Self::edit(format!("Change to `{text}`"), path, TextEdit::replace(span, text))
    }

    /// Changes a scalar of YAML or TOML to a string, with the quotes that it needs. `span` leaves
    /// out the quotes that it has.
    pub(crate) fn change_value(path: &Path, span: Span, style: Style, value: &str) -> Self {
        let is_word = value.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c));
        let edit = match style {
            Style::Plain if !is_word || yaml::quoted_if_needed(value) != value => {
                TextEdit::replace(span, toml::quoted(value))
            }
            Style::Quoted if value.contains(['"', '\'', '\\']) => {
                let with_quotes = Span::new(span.start().saturating_sub(1), span.end() + 1);
                TextEdit::replace(with_quotes, toml::quoted(value))
            }
            _ => TextEdit::replace(span, value),
        };
        Self::edit(format!("Change to `{value}`"), path, edit)
    }
}

impl Change {
    /// The file that this change edits, creates or moves away.
    pub(crate) fn path(&self) -> &Path {
        match self {
            Self::Edit { path, .. } | Self::Create { path, .. } | Self::Move { from: path, .. } => {
                path
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn misspelt() -> Finding {
        Finding::new(codes::IGNORED_KEY, Span::at(0, 4), "")
    }

    #[test]
    fn a_suggestion_is_safe_only_without_a_rival_or_a_clash() {
        let path = Path::new("/a.yml");
        let applicabilities = [
            misspelt().suggesting(path, "tols", ["tools", "stack"]),
            misspelt().suggesting(path, "tols", ["tools", "tolls"]),
            misspelt().suggesting_key(path, "tols", ["tools"], ["tols"]),
            misspelt().suggesting_key(path, "tols", ["tools"], ["tols", "tools"]),
            misspelt().guessing(path, "tols", ["tools"]),
        ]
        .map(|finding| finding.fixes[0].applicability);
        let (safe, guess) = (Applicability::Safe, Applicability::Guess);
        assert_eq!(applicabilities, [safe, guess, safe, guess, guess]);
    }
}
