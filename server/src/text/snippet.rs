//! Snippets, for editors that cannot expand them.

use std::sync::LazyLock;

use regex::Regex;

use super::line_ending;

/// The text that an editor would make of a snippet on `line`: each placeholder has its default, and
/// each later line is indented as that line is.
pub(crate) fn expanded_snippet(snippet: &str, line: &str) -> String {
    static SYNTAX: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"\\([\\$}])|\$\{\d+:([^}]*)\}|\$\d+").expect("the pattern is valid")
    });
    let (ending, indent) = (line_ending(snippet), &line[..line.len() - line.trim_start().len()]);
    SYNTAX.replace_all(snippet, "$1$2").replace(ending, &format!("{ending}{indent}"))
}
