//! Small helpers for wording messages.

use std::fmt::Display;

/// The candidate that `typed` is likeliest to be a slip for, if any is close enough.
///
/// Ties go to the first in alphabetical order, so that the candidates' order does not matter.
pub(crate) fn nearest<S: AsRef<str>>(
    typed: &str,
    candidates: impl IntoIterator<Item = S>,
) -> Option<S> {
    let lowered = typed.to_lowercase();
    let allowed = (typed.chars().count() / 3).clamp(1, 3);
    candidates
        .into_iter()
        .filter(|name| name.as_ref() != typed && name.as_ref().len().abs_diff(typed.len()) <= 6)
        .map(|name| (strsim::osa_distance(&lowered, &name.as_ref().to_lowercase()), name))
        .filter(|(distance, _)| *distance <= allowed)
        .min_by(|(a, first), (b, second)| (a, first.as_ref()).cmp(&(b, second.as_ref())))
        .map(|(_, name)| name)
}

/// The end of a message that offers a name, or nothing.
pub(crate) fn did_you_mean(name: Option<impl Display>) -> String {
    name.map(|name| format!("; did you mean `{name}`?")).unwrap_or_default()
}

/// Names in backticks, with commas between them.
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
}
