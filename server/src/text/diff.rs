//! What changed between two texts, word by word.

use std::time::Duration;

use similar::{Algorithm, DiffTag, TextDiff};

/// After this, a diff of lines is still right, but may be longer than it need be.
const DIFF_TIME: Duration = Duration::from_secs(2);

/// Diffing is quadratic, so longer texts are shown as replaced whole.
const MAX_WORDS: usize = 2000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum DiffKind {
    Kept,
    Removed,
    Added,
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
        for step in similar::capture_diff_slices(Algorithm::Patience, &old, &new) {
            let (tag, before, after) = step.as_tag_tuple();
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

#[cfg(test)]
mod tests {
    use super::*;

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
