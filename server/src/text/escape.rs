//! Keeps text from users' files as text in Markdown, Mermaid and terminals.

use std::borrow::Cow;
use std::fmt::Write;

/// One line of Markdown that shows `text` literally.
///
/// Neovim shows the backslashes, so a character is escaped only where it could mean something.
pub(crate) fn markdown(text: &str) -> String {
    let line = one_line(text);
    let mut escaped = String::with_capacity(line.len());
    for (at, c) in line.char_indices() {
        let (before, after) = (&line[..at], &line[at + c.len_utf8()..]);
        let is_markup = match c {
            '\\' | '`' | '*' | '[' | ']' | '<' | '|' | '~' | '$' => true,
            '_' => {
                !(before.ends_with(char::is_alphanumeric)
                    && after.starts_with(char::is_alphanumeric))
            }
            '&' => !after.starts_with(' '),
            // These would start a block, or make a link of a bare address.
            '#' | '>' | '+' | '-' | '=' => before.is_empty(),
            '.' | ')' => {
                before.ends_with("www")
                    || (1..10).contains(&at) && before.bytes().all(|b| b.is_ascii_digit())
            }
            ':' => after.starts_with("//"),
            '@' => before.ends_with(char::is_alphanumeric),
            _ => false,
        };
        if is_markup {
            escaped.push('\\');
        }
        escaped.push(c);
    }
    escaped
}

/// A Markdown code span that `text` cannot break out of.
pub(crate) fn code(text: &str) -> String {
    let text = one_line(text);
    let ticks = "`".repeat(longest_backtick_run(&text) + 1);
    let pad = if text.is_empty() || text.contains('`') { " " } else { "" };
    format!("{ticks}{pad}{text}{pad}{ticks}")
}

/// A fenced Markdown block that `text` cannot break out of.
pub(crate) fn fenced(language: &str, text: &str) -> String {
    let fence = "`".repeat(longest_backtick_run(text).max(2) + 1);
    format!("{fence}{language}\n{}\n{fence}", terminal(&super::with_lf(text)).trim_end())
}

/// The inside of a quoted Mermaid label.
pub(crate) fn mermaid(text: &str) -> String {
    let line = one_line(text);
    if line.trim().is_empty() {
        // Mermaid refuses a whole diagram for one empty label, so this is a no-break space.
        return "#160;".to_owned();
    }
    line.chars().fold(String::new(), |mut label, c| {
        if c.is_ascii_punctuation() && !".,-_:'/?".contains(c) {
            let _ = write!(label, "#{};", c as u32);
        } else {
            label.push(c);
        }
        label
    })
}

/// Replaces control and bidirectional characters with U+FFFD. Line feeds and tabs stay.
pub(crate) fn terminal(text: &str) -> Cow<'_, str> {
    let is_control_code = |c: char| {
        c.is_control() && !matches!(c, '\n' | '\t')
            || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    if text.contains(is_control_code) {
        text.replace(is_control_code, "\u{fffd}").into()
    } else {
        text.into()
    }
}

/// Joins the words of `text` with single spaces, fit for a terminal.
pub(crate) fn one_line(text: &str) -> String {
    terminal(&text.split_whitespace().collect::<Vec<_>>().join(" ")).into_owned()
}

fn longest_backtick_run(text: &str) -> usize {
    text.split(|c| c != '`').map(str::len).max().unwrap_or(0)
}

/// A cell of CSV that a spreadsheet does not run as a formula.
pub(crate) fn spreadsheet(text: &str) -> String {
    let text = one_line(text);
    if text.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{text}") } else { text }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markup_stays_text() {
        assert_eq!(markdown("# [a](b)\n<i> http://c _d_"), r"\# \[a\](b) \<i> http\://c \_d\_");
        assert_eq!(markdown("source_ref (a-b), 1.2"), "source_ref (a-b), 1.2");
        assert_eq!(code("a`b"), "`` a`b ``");
        assert_eq!(fenced("", "```\nx"), "````\n```\nx\n````");
        assert_eq!(mermaid("a\"] --> <b>"), "a#34;#93; --#62; #60;b#62;");
        assert_eq!([mermaid(""), mermaid(" \n")], ["#160;"; 2]);
        assert_eq!(terminal("\x1b[2J\n"), "\u{fffd}[2J\n");
    }
}
