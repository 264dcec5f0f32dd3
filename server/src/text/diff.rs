//! What changed between two texts, word by word.

use similar::{Algorithm, DiffTag};

/// Diffing is quadratic, so longer texts are shown as replaced whole.
const MAX_WORDS: usize = 2000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum DiffKind {
    Kept,
    Removed,
    Added,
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
