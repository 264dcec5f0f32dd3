//! Text with its span, the comparison of names, and the parts of a reference to an agent.

use std::ops::Range;
use std::path::Path;
use std::sync::LazyLock;

use indexmap::IndexMap;
use regex::Regex;
use smol_str::SmolStr;

use super::composition::Primitive;
use crate::model::{Finding, Location, Rule};
use crate::text::Span;

/// The form in which names and list entries are compared: lower-case words joined by `-`.
pub(crate) fn name_key(text: &str) -> SmolStr {
    let lowered = text.to_lowercase();
    let words: Vec<_> = words(&lowered).collect();
    // Text made only of punctuation would otherwise equal all other such text.
    if words.is_empty() { text.trim().into() } else { words.join("-").into() }
}

/// Whether a name can be put anywhere in a composition without quotes or escapes.
pub(super) fn needs_no_quotes(name: &str) -> bool {
    name.starts_with(char::is_alphanumeric)
        && name.chars().all(|c| c.is_alphanumeric() || "-_. ".contains(c))
}

/// The runs of letters and digits.
pub(super) fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
}

/// `AGENT.output.PORT`, written in prose.
pub(super) struct OutputMention<'a> {
    pub(super) whole: &'a str,
    pub(super) agent: &'a str,
    pub(super) port: &'a str,
}

pub(super) fn outputs_in(text: &str) -> impl Iterator<Item = OutputMention<'_>> {
    static OUTPUT: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(\w[\w-]*)\.output\.([\w-]*\w)").unwrap());
    OUTPUT.captures_iter(text).map(|found| {
        let (whole, [agent, port]) = found.extract();
        OutputMention { whole, agent, port }
    })
}

/// Where `part`, which was sliced from `whole`, lies in it.
pub(super) fn range_in(whole: &str, part: &str) -> Range<usize> {
    let start = (part.as_ptr() as usize).saturating_sub(whole.as_ptr() as usize).min(whole.len());
    start..start + part.len()
}

/// Some text and where it was written.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct SpannedText {
    pub(crate) text: SmolStr,
    pub(crate) span: Span,
}

impl SpannedText {
    /// Wraps `part`, which must be a slice of the file's text `source`.
    pub(super) fn within(source: &str, part: &str) -> Self {
        Self { text: part.into(), span: range_in(source, part).into() }
    }

    /// A finding that underlines this text and has it as its subject.
    pub(super) fn finding(&self, rule: &'static Rule, message: impl Into<String>) -> Finding {
        Finding::new(rule, self.span, message).about(self.text.clone())
    }

    /// Wraps a slice of this text. If the text was written with escapes, the slice gets its whole span.
    pub(super) fn part(&self, part: &str) -> Self {
        let exact = Span::from(range_in(&self.text, part)).shifted(self.span.start());
        let span = if self.text.len() == self.span.len() { exact } else { self.span };
        Self { text: part.into(), span }
    }

    /// Whether the span holds exactly this text, so that an edit of the span changes nothing else.
    pub(super) fn is_verbatim(&self, source: &str) -> bool {
        self.span.of(source) == self.text
    }

    /// The agent's name at the end of a reference.
    pub(crate) fn last_segment(&self) -> Self {
        self.part(Reference::parse(&self.text).name)
    }

    pub(crate) fn key(&self) -> SmolStr {
        name_key(&self.text)
    }
}

impl std::fmt::Display for SpannedText {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&crate::text::shortened(&self.text, 80))
    }
}

/// Keeps one finding for each subject, and makes the later places its related ones. A name that is
/// misspelt where it is defined is then one mistake, however often it is used.
pub(super) fn once_per_subject(
    path: &Path,
    findings: impl IntoIterator<Item = Finding>,
) -> Vec<Finding> {
    let mut first = IndexMap::<_, Finding>::new();
    for finding in findings {
        let again = (Location::new(path, finding.span), "also here".to_owned());
        let entry = first.entry((finding.rule.code, finding.subject.clone()));
        entry.and_modify(|first| first.related.push(again)).or_insert(finding);
    }
    first.into_values().collect()
}

/// A reference to a primitive's file, taken apart. Every field is a slice of what was written.
#[derive(Clone, Copy, Debug)]
pub(super) struct Reference<'a> {
    pub(super) namespace: Option<&'a str>,
    /// What follows the namespace, without `.md`.
    pub(super) path: &'a str,
    /// The last segment of the path.
    pub(super) name: &'a str,
}

impl<'a> Reference<'a> {
    pub(super) fn parse(text: &'a str) -> Self {
        let text = text.trim().trim_start_matches('@');
        let text = text.strip_suffix(".md").unwrap_or(text);
        let (namespace, path) = text.split_once(':').map_or((None, text), |(a, b)| (Some(a), b));
        Self { namespace, path, name: path.rsplit(['/', ':']).next().unwrap_or(path) }
    }

    /// Whether it is only a name, with no namespace or folder.
    pub(super) fn is_bare(&self) -> bool {
        self.namespace.is_none() && self.path == self.name
    }

    /// The path below the folder that holds such primitives.
    pub(super) fn inner_path(&self, primitive: Primitive) -> &'a str {
        let below = self.path.strip_prefix(primitive.folder());
        below.and_then(|below| below.strip_prefix('/')).unwrap_or(self.path)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn case_and_punctuation_do_not_count() {
        assert_eq!(name_key("  Don't  SKIP_Études! "), "don-t-skip-études");
        assert_ne!(name_key("+"), name_key("*"));
    }
}
