//! Plain text, for clients that do not render Markdown.

use std::sync::LazyLock;

use regex::Regex;

/// What a renderer would show of the Markdown that hovers use: the output of [`super::escape`], and
/// bold text. It is no parser of users' Markdown.
pub(crate) fn without_markdown(markdown: &str) -> String {
    let mut lines = Vec::new();
    let mut open_fence = None;
    for line in markdown.lines() {
        let language = line.trim_start_matches('`');
        let ticks = &line[..line.len() - language.len()];
        match open_fence {
            Some(fence) if line == fence => open_fence = None,
            Some(_) => lines.push(line.to_owned()),
            None if ticks.len() >= 3 && !language.contains('`') => open_fence = Some(ticks),
            None => lines.push(without_inline_markup(line)),
        }
    }
    lines.join("\n")
}

fn without_inline_markup(mut rest: &str) -> String {
    static MARKUP: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\\[[:punct:]]|\*\*|`+").expect("the pattern is valid"));
    let mut plain = String::new();
    while let Some(found) = MARKUP.find(rest) {
        let markup = found.as_str();
        plain += &rest[..found.start()];
        rest = &rest[found.end()..];
        if let Some(escaped) = markup.strip_prefix('\\') {
            plain += escaped;
        } else if markup.starts_with('`')
            && let Some((code, after)) = rest.split_once(markup)
        {
            plain += code.trim();
            rest = after;
        }
    }
    plain + rest
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::escape::{code, fenced, markdown};

    #[test]
    fn users_text_comes_back_as_it_was_written() {
        for text in ["# [a](b) **c** _d_", r"a\*b `c` ``d", "```", "1. http://a <b> &amp;"] {
            let marked = format!("**{}** {}\n{}", markdown(text), code(text), fenced("yaml", text));
            assert_eq!(without_markdown(&marked), format!("{text} {text}\n{text}"));
        }
    }
}
