//! Writes the prompt for the command that generates a test, and extracts the test from its reply.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::subject::{Dependency, Subject};

const DEFAULT_TEMPLATE: &str = include_str!("prompt.txt");

/// The values of the prompt's placeholders.
pub(crate) struct PromptInputs<'a> {
    pub(crate) subject: &'a Subject,
    pub(crate) language: &'a str,
    pub(crate) path: &'a str,
    pub(crate) command: &'a [String],
}

impl PromptInputs<'_> {
    pub(crate) fn prompt(&self, template: Option<&str>) -> String {
        let Subject { bead, entry_point, dependencies } = self.subject;
        let entry_point = entry_point.as_deref().unwrap_or("the code that the bead describes");
        let dependencies: Vec<_> = dependencies.iter().map(describe_dependency).collect();
        let command: Vec<_> = self.command.iter().map(|word| quoted_if_spaced(word)).collect();
        let values = [
            ("language", self.language),
            ("path", self.path),
            ("command", &command.join(" ")),
            ("entry_point", entry_point),
            ("id", &bead.id),
            ("description", &bead.text()),
            ("dependencies", &dependencies.join("\n")),
        ];
        fill_placeholders(template.unwrap_or(DEFAULT_TEMPLATE), &values)
    }
}

fn describe_dependency(Dependency { id, bead }: &Dependency) -> String {
    let Some(bead) = bead else { return format!("- {id}: this bead could not be read") };
    let promise = match bead.stated_output() {
        Some(output) => format!("{output}\n{}", bead.details),
        None => bead.text(),
    };
    format!("- {id} ({}): {}", bead.title, promise.trim_end().replace('\n', "\n  "))
}

fn quoted_if_spaced(word: &str) -> String {
    if word.contains(char::is_whitespace) { format!("{word:?}") } else { word.to_owned() }
}

/// Replaces each known `{name}` in one pass, so that a value is never taken for a placeholder.
pub(super) fn fill_placeholders(template: &str, values: &[(&str, &str)]) -> String {
    static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\{([a-z_]+)\}").unwrap());
    let value = |found: &Captures| {
        let known = values.iter().find(|(name, _)| *name == &found[1]);
        known.map_or(&found[0], |(_, value)| value).to_owned()
    };
    PLACEHOLDER.replace_all(template, value).into_owned()
}

/// The last fenced block of a reply that is code, or all of it if it has no block and is code.
pub(crate) fn test_in_reply(reply: &str) -> Option<String> {
    let mut blocks = Vec::<String>::new();
    // The marks and the indentation of the fence that is open.
    let mut open = None::<(&str, usize)>;
    for line in reply.split_inclusive('\n') {
        let indent = line.len() - line.trim_start_matches(' ').len();
        let fence = fence(line.trim()).filter(|_| indent < 4);
        match (open, fence) {
            (None, Some((marks, _))) => {
                open = Some((marks, indent));
                blocks.push(String::new());
            }
            (None, None) => {}
            (Some((opening, _)), Some((marks, ""))) if marks.starts_with(opening) => open = None,
            (Some((_, fence_indent)), _) => {
                blocks.last_mut()?.push_str(&line[fence_indent.min(indent)..]);
            }
        }
    }
    if blocks.is_empty() {
        blocks.push(reply.to_owned());
    }
    blocks.into_iter().rfind(|block| has_code(block))
}

/// Whether some line is one that sentences do not have: a call, a brace, an assignment or an import.
fn has_code(text: &str) -> bool {
    static CODE: LazyLock<Regex> = LazyLock::new(|| {
        let shapes = [
            r"\w\(.*[):,]\s*$",
            r"[{};]\s*$",
            r"^\s*[\w.]+ = ",
            r"^(?:from \S+ )?import \S+$",
            r"\$[A-Z_!]",
        ];
        Regex::new(&format!("(?mR){}", shapes.join("|"))).unwrap()
    });
    CODE.is_match(text)
}

/// A fence's marks and the text after them.
fn fence(line: &str) -> Option<(&str, &str)> {
    let sign = line.chars().next().filter(|sign| matches!(sign, '`' | '~'))?;
    let (marks, info) = line.split_at(line.len() - line.trim_start_matches(sign).len());
    (marks.len() >= 3 && !info.contains('`')).then_some((marks, info))
}
