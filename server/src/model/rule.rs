//! What a diagnostic code is. `explain`, SARIF, `[severity]` and the docs all read these.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Severity {
    Error,
    Warning,
    Information,
    Hint,
}

impl Severity {
    pub(crate) const ALL: [Self; 4] = [Self::Error, Self::Warning, Self::Information, Self::Hint];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Information => "information",
            Self::Hint => "hint",
        }
    }

    /// Turns a warning into an error under `--strict`.
    pub(crate) fn raised_if(self, strict: bool) -> Self {
        if strict && self == Self::Warning { Self::Error } else { self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum RuleKind {
    /// A reference tool or specification reports it. Its domain applies `--strict`.
    Verdict,
    /// A reference tool would stop or crash.
    Refusal,
    /// Only flowline says it. `--strict` leaves it alone, and `[severity]` may change it.
    Advice,
}

#[derive(Debug)]
pub(crate) struct Rule {
    pub(crate) code: &'static str,
    pub(crate) kind: RuleKind,
    pub(crate) severity: Severity,
    /// The Markdown page in `docs/rules`.
    pub(crate) page: &'static str,
}

impl Rule {
    /// The first paragraph of its page, on one line.
    pub(crate) fn summary(&self) -> String {
        let page = crate::text::with_lf(self.page);
        let after_title = page.split("\n\n").nth(1).unwrap_or_default();
        crate::text::escape::one_line(after_title)
    }
}

impl PartialEq for Rule {
    fn eq(&self, other: &Self) -> bool {
        self.code == other.code
    }
}

/// Declares rules as statics, and `ALL` as their list. A rule without a page does not compile.
macro_rules! rules {
    ($($name:ident = $code:literal, $kind:ident, $severity:ident;)*) => {
        $(pub(crate) static $name: &$crate::model::Rule = &$crate::model::Rule {
            code: $code,
            kind: $crate::model::RuleKind::$kind,
            severity: $crate::model::Severity::$severity,
            page: include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/rules/", $code, ".md")),
        };)*
        pub(crate) static ALL: &[&$crate::model::Rule] = &[$($name),*];
    };
}
pub(crate) use rules;
