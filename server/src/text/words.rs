//! Small helpers for wording messages.

use std::fmt::Display;

/// The candidate that `typed` is most likely a misspelling of, if any is close enough.
///
/// Ties go to the first in alphabetical order, so that the candidates' order does not matter.
pub(crate) fn nearest<S: AsRef<str>>(
    typed: &str,
    candidates: impl IntoIterator<Item = S>,
) -> Option<S> {
    near_names(typed, candidates)
        .min_by(|(a, first), (b, second)| (a, first.as_ref()).cmp(&(b, second.as_ref())))
        .map(|(_, name)| name)
}

/// Whether exactly one name is close to `typed`, so that it is plainly the one that was meant.
pub(crate) fn has_one_near_name<S: AsRef<str>>(
    typed: &str,
    candidates: impl IntoIterator<Item = S>,
) -> bool {
    let mut names = near_names(typed, candidates).map(|(_, name)| name);
    let Some(first) = names.next() else { return false };
    names.all(|other| other.as_ref() == first.as_ref())
}

/// The candidates that are close to `typed`, each after its edit distance.
fn near_names<S: AsRef<str>>(
    typed: &str,
    candidates: impl IntoIterator<Item = S>,
) -> impl Iterator<Item = (usize, S)> {
    let lowered = typed.to_lowercase();
    let max_distance = (typed.chars().count() / 3).clamp(1, 3);
    candidates
        .into_iter()
        .filter(move |name| {
            name.as_ref() != typed && name.as_ref().len().abs_diff(typed.len()) <= 6
        })
        .map(move |name| (strsim::osa_distance(&lowered, &name.as_ref().to_lowercase()), name))
        .filter(move |(distance, _)| *distance <= max_distance)
}

/// The "; did you mean" ending of a message. Empty if there is no name.
pub(crate) fn did_you_mean(name: Option<impl Display>) -> String {
    name.map(|name| format!("; did you mean `{name}`?")).unwrap_or_default()
}

/// Names in backticks, separated by commas. A long list ends in "and N more".
pub(crate) fn listed(names: impl IntoIterator<Item = impl Display>) -> String {
    const SHOWN: usize = 12;
    let mut names = names.into_iter();
    let shown: Vec<_> = names.by_ref().take(SHOWN).map(|name| format!("`{name}`")).collect();
    match names.count() {
        0 if shown.is_empty() => "none".to_owned(),
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// Whether a character goes on with the word before it.
///
/// Chinese, Japanese and other scripts without case put no space around a foreign word.
pub(crate) fn joins_words(c: char) -> bool {
    c.is_ascii_digit() || c.is_lowercase() || c.is_uppercase()
}

/// "1 item", "2 items".
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The first `limit` characters on one line, with an ellipsis if there were more.
pub(crate) fn shortened(text: &str, limit: usize) -> String {
    let line = super::escape::one_line(text);
    match line.char_indices().nth(limit) {
        Some((cut, _)) => format!("{}…", &line[..cut]),
        None => line,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_close_name_is_offered() {
        assert_eq!(nearest("hosue", ["base", "house"]), Some("house"));
        assert_eq!(nearest("ASVS", ["asvs"]), Some("asvs"));
        assert_eq!(nearest("guards", ["tools", "stack"]), None);
    }

    #[test]
    fn a_name_that_is_listed_twice_is_still_one_name() {
        assert!(has_one_near_name("tset", ["test", "dev", "test"]));
        assert!(!has_one_near_name("tes", ["test", "tea"]));
        assert!(!has_one_near_name("qa", ["test"]));
    }
}
