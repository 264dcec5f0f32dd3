//! What changed between two texts, word by word.

use std::ops::Range;
use std::time::Duration;

use similar::{Algorithm, DiffOp, DiffTag, TextDiff};

use super::escape::markdown;

/// After this, a diff of lines is still right, but may be longer than it need be.
const DIFF_TIME: Duration = Duration::from_secs(2);

/// Diffing is quadratic, so longer texts are shown as replaced whole.
const MAX_WORDS: usize = 2000;

/// How many unchanged words an abridged diff keeps on each side of a change.
const CONTEXT_WORDS: usize = 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum DiffKind {
    Kept,
    Removed,
    Added,
}

impl DiffKind {
    /// Marks a run of words as `git diff --word-diff` does.
    pub(crate) fn mark(self, words: &str) -> String {
        match self {
            Self::Kept => words.to_owned(),
            Self::Removed => format!("[-{words}-]"),
            Self::Added => format!("{{+{words}+}}"),
        }
    }
}

/// What `git apply` takes to turn a file's old text into the new. `old` is nothing for a new file.
pub(crate) fn unified_diff(name: &str, old: Option<&str>, new: &str) -> String {
    let from = if old.is_some() { header_name("a", name) } else { "/dev/null".to_owned() };
    let diff = TextDiff::configure().timeout(DIFF_TIME).diff_lines(old.unwrap_or_default(), new);
    diff.unified_diff().header(&from, &header_name("b", name)).to_string()
}

/// As in git, a name with a space ends in a tab, and one with stranger characters is quoted.
fn header_name(side: &str, name: &str) -> String {
    let escape = |c: char| match c {
        '"' | '\\' => format!("\\{c}"),
        _ if c.is_ascii_control() => format!("\\{:03o}", u32::from(c)),
        _ => c.to_string(),
    };
    let escaped: String = name.chars().map(escape).collect();
    let quote = if escaped == name { "" } else { "\"" };
    let end = if name.contains(' ') { "\t" } else { "" };
    format!("{quote}{side}/{escaped}{quote}{end}")
}

/// The runs of kept, removed and added words, in order. Single spaces join the words of a run.
pub(crate) fn word_diff(old: &str, new: &str) -> Vec<(DiffKind, String)> {
    let [old, new] = [old, new].map(|text| text.split_whitespace().collect::<Vec<_>>());
    let mut runs = Vec::new();
    if old.len().max(new.len()) > MAX_WORDS {
        runs.extend([(DiffKind::Removed, old.join(" ")), (DiffKind::Added, new.join(" "))]);
    } else {
        for step in joined(similar::capture_diff_slices(Algorithm::Patience, &old, &new)) {
            let (tag, before, after) = step;
            if tag == DiffTag::Equal {
                runs.push((DiffKind::Kept, old[before].join(" ")));
            } else {
                runs.extend([
                    (DiffKind::Removed, old[before].join(" ")),
                    (DiffKind::Added, new[after].join(" ")),
                ]);
            }
        }
    }
    runs.retain(|(_, words)| !words.is_empty());
    runs
}

/// A kind of step, with the words that it covers in the old text and in the new.
type Step = (DiffTag, Range<usize>, Range<usize>);

/// Joins changes that only a word or two keep apart. A rewritten sentence shares such words by
/// chance, and is unreadable when it is cut up at each.
fn joined(operations: Vec<DiffOp>) -> Vec<Step> {
    const MOST_SHARED_BY_CHANCE: usize = 2;
    let size = |(_, old, new): &Step| old.len().max(new.len());
    let mut steps: Vec<Step> = Vec::new();
    for mut step in operations.iter().map(DiffOp::as_tag_tuple) {
        if let [.., before, kept @ (DiffTag::Equal, ..)] = &steps[..]
            && size(kept) <= MOST_SHARED_BY_CHANCE
            && size(kept) <= size(before).min(size(&step))
            && size(kept) < size(before).max(size(&step))
        {
            step = (DiffTag::Replace, before.1.start..step.1.end, before.2.start..step.2.end);
            steps.truncate(steps.len() - 2);
        }
        steps.push(step);
    }
    steps
}

/// A word diff as Markdown for an editor: removed words are struck through, and added ones bold.
pub(crate) fn markdown_diff(runs: &[(DiffKind, String)]) -> String {
    let mark = |(kind, words): &(DiffKind, String)| match kind {
        DiffKind::Kept => markdown(words),
        DiffKind::Removed => format!("~~{}~~", markdown(words)),
        DiffKind::Added => format!("**{}**", markdown(words)),
    };
    runs.iter().map(mark).collect::<Vec<_>>().join(" ")
}

/// Leaves out the unchanged words that are far from any change.
pub(crate) fn abridged(mut runs: Vec<(DiffKind, String)>) -> Vec<(DiffKind, String)> {
    let last = runs.len().saturating_sub(1);
    for (index, (kind, run)) in runs.iter_mut().enumerate() {
        let words: Vec<_> = run.split(' ').collect();
        let head = if index == 0 && last > 0 { 0 } else { CONTEXT_WORDS };
        let tail = if index == last { 0 } else { CONTEXT_WORDS };
        if *kind == DiffKind::Kept && words.len() > head + tail + CONTEXT_WORDS / 2 {
            *run = [&words[..head], &["…"], &words[words.len() - tail..]].concat().join(" ");
        }
    }
    runs
}

#[cfg(test)]
mod tests {
    use super::*;

    fn marked(old: &str, new: &str) -> String {
        let runs = abridged(word_diff(old, new));
        runs.iter().map(|(kind, words)| kind.mark(words)).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn a_rewritten_phrase_is_not_cut_up_at_a_word_that_it_shares() {
        assert_eq!(
            marked("It logs every use of keys", "It refuses any of them"),
            "It [-logs every use of keys-] {+refuses any of them+}"
        );
        assert_eq!(marked("a b c", "x b y"), "[-a-] {+x+} b [-c-] {+y+}");
    }

    #[test]
    fn only_the_words_near_a_change_are_kept() {
        let [far, near] = ["far ".repeat(20), "near ".repeat(CONTEXT_WORDS)];
        let [old, new] = ["may", "shall"].map(|verb| format!("{far}{near}{verb} {near}{far}"));
        assert_eq!(marked(&old, &new), format!("… {near}[-may-] {{+shall+}} {near}…"));
    }

    #[test]
    fn a_header_shows_where_an_odd_name_ends() {
        for (name, headers) in [
            ("a.md", "--- a/a.md\n+++ b/a.md\n"),
            ("a b.md", "--- a/a b.md\t\n+++ b/a b.md\t\n"),
            ("a\t\".md", "--- \"a/a\\011\\\".md\"\n+++ \"b/a\\011\\\".md\"\n"),
        ] {
            let diff = unified_diff(name, Some("1\n"), "2\n");
            assert_eq!(diff, format!("{headers}@@ -1 +1 @@\n-1\n+2\n"));
        }
    }
}
