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
    let from = if old.is_some() { format!("a/{name}") } else { "/dev/null".to_owned() };
    let diff = TextDiff::configure().timeout(DIFF_TIME).diff_lines(old.unwrap_or_default(), new);
    diff.unified_diff().header(&from, &format!("b/{name}")).to_string()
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
