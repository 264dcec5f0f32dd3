//! What is wrong in a file, and how to mend it.

use std::path::{Path, PathBuf};

use smol_str::SmolStr;

use super::{Rule, Severity, codes};
use crate::syntax::SyntaxError;
use crate::syntax::yaml::Repeat;
use crate::text::{Span, TextEdit, did_you_mean, nearest};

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

/// A finding does not name its file: it is always asked for, or filed under, a path.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Finding {
    pub(crate) rule: &'static Rule,
    pub(crate) severity: Severity,
    pub(crate) span: Span,
    pub(crate) message: String,
    /// What it is about: a UID, a duty id, a generated file.
    pub(crate) subject: SmolStr,
    /// beadloom's `role`, on duty findings.
    pub(crate) role: Option<SmolStr>,
    pub(crate) related: Vec<(Location, String)>,
    /// The likeliest first.
    pub(crate) fixes: Vec<Fix>,
}

impl Finding {
    pub(crate) fn new(rule: &'static Rule, span: Span, message: impl Into<String>) -> Self {
        Self {
            rule,
            severity: rule.severity,
            span,
            message: message.into(),
            subject: SmolStr::default(),
            role: None,
            related: Vec::new(),
            fixes: Vec::new(),
        }
    }

    pub(crate) fn about(mut self, subject: impl Into<SmolStr>) -> Self {
        self.subject = subject.into();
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

    /// Offers the known name nearest to the underlined one, in the message and as a fix.
    ///
    /// The fix is safe if no other name is near.
    pub(crate) fn suggesting<S: AsRef<str>>(
        mut self,
        path: &Path,
        typed: &str,
        known: impl IntoIterator<Item = S>,
    ) -> Self {
        let mut known: Vec<S> = known.into_iter().collect();
        let Some(name) = nearest(typed, &known).map(|name| name.as_ref().to_owned()) else {
            return self;
        };
        self.message += &did_you_mean(Some(&name));
        let fix = Fix::change_to(path, self.span, &name);
        known.retain(|other| other.as_ref() != name);
        let has_rival = nearest(typed, &known).is_some();
        self.with_fix(if has_rival { fix } else { fix.safe() })
    }
}

impl From<&SyntaxError> for Finding {
    fn from(error: &SyntaxError) -> Self {
        let rule = if error.is_limit { codes::TOO_LARGE } else { codes::SYNTAX };
        Self::new(rule, error.span, &error.message)
    }
}

impl Finding {
    pub(crate) fn repeated_key(path: &Path, repeat: &Repeat) -> Self {
        let key = &repeat.key.value;
        let message = format!("`{key}` is written twice, so its earlier value is lost");
        Self::new(codes::REPEATED_KEY, repeat.key.span, message)
            .with_related(Location::new(path, repeat.earlier), "the value that is lost")
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Fix {
    pub(crate) title: String,
    pub(crate) applicability: Applicability,
    pub(crate) changes: Vec<Change>,
}

/// Whether a fix may be applied without a person looking at it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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

    pub(crate) fn judgement(self) -> Self {
        Self { applicability: Applicability::Judgement, ..self }
    }

    pub(crate) fn edit(title: impl Into<String>, path: &Path, edit: TextEdit) -> Self {
        Self::new(title, vec![Change::Edit { path: path.to_owned(), edit }])
    }

    pub(crate) fn change_to(path: &Path, span: Span, text: &str) -> Self {
        Self::edit(format!("Change to `{text}`"), path, TextEdit::replace(span, text))
    }
}

impl Change {
    /// The file that this change writes to or takes away.
    pub(crate) fn path(&self) -> &Path {
        match self {
            Self::Edit { path, .. } | Self::Create { path, .. } | Self::Move { from: path, .. } => {
                path
            }
        }
    }
}
