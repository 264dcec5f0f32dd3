//! Reads the constants that beadloom keeps in the Python files beside its templates.

use std::path::Path;

use crate::model::Files;
use crate::text::with_lf;

/// Each list comes from the installed beadloom's source. If that cannot be read, it has the values
/// of beadloom 4.0 to 9.0.
#[derive(Debug)]
pub(crate) struct Package {
    pub(crate) version: Option<String>,
    pub(super) commands: Vec<String>,
    /// The templates that every role includes.
    pub(super) shared: Vec<String>,
    pub(crate) tools: Vec<String>,
    pub(crate) architectures: Vec<String>,
    pub(crate) stacks: Vec<String>,
    pub(crate) qualities: Vec<String>,
    /// The heading and the paragraph of the suppression notice.
    pub(super) notice: Option<(String, String)>,
}

impl Package {
    pub(super) fn read(files: &dyn Files, templates: Option<&Path>) -> Self {
        let source = |up: usize, name: &str| {
            let folder = templates.and_then(|templates| templates.ancestors().nth(up));
            let text = folder.and_then(|folder| files.read(&folder.join(name)).ok());
            text.map(|text| with_lf(&text).into_owned()).unwrap_or_default()
        };
        let list = |source: &str, name: &str, known: &str| {
            assigned(source, name).unwrap_or_else(|| known.split(' ').map(str::to_owned).collect())
        };
        let (setup, config) = (source(1, "agentic_flow_setup.py"), source(1, "flow_config.py"));
        let composer = source(1, "composer.py");
        Self {
            version: assigned(&source(2, "__init__.py"), "__version__").map(|parts| parts.concat()),
            commands: list(&setup, "COMMAND_FILES", "coordinator task-init checkpoint templates"),
            shared: list(&composer, "SHARED_ROLE_FRAGMENTS", "_writing _rooms _landing _tracker"),
            tools: list(&config, "SUPPORTED_TOOLS", "claude cursor"),
            architectures: list(&config, "SUPPORTED_ARCHITECTURES", "ddd fsd"),
            stacks: list(&config, "SUPPORTED_STACKS", "python fastapi javascript typescript vuejs"),
            qualities: list(&config, "SUPPORTED_QUALITY", "clean-code tdd"),
            notice: notice(&source(1, "flow_suppression.py")),
        }
    }
}

fn notice(source: &str) -> Option<(String, String)> {
    let heading = assigned(source, "_NOTICE_HEADING")?.concat();
    let (_, body) = source.split_once("def render_suppression_notice")?;
    let (_, after_heading) = body.split_once("_NOTICE_HEADING,")?;
    Some((heading, literals(after_heading, ']')?.concat()))
}

/// The string, or the tuple of strings, that a module assigns to `name`.
fn assigned(source: &str, name: &str) -> Option<Vec<String>> {
    let mut starts = source.match_indices(name).map(|(at, _)| source.split_at(at));
    let (_, statement) = starts.find(|(before, statement)| {
        (before.is_empty() || before.ends_with('\n'))
            && statement[name.len()..].trim_start_matches(' ').starts_with([':', '='])
    })?;
    let value = statement.split_once('=')?.1.trim_start();
    value.strip_prefix('(').map_or_else(|| literals(value, '\n'), |items| literals(items, ')'))
}

/// The string literals before `end`. Returns `None` if there is anything else, which only Python
/// could evaluate.
fn literals(source: &str, end: char) -> Option<Vec<String>> {
    let (mut found, mut rest) = (Vec::new(), source);
    while let Some(c) = rest.chars().next().filter(|&c| c != end) {
        rest = &rest[c.len_utf8()..];
        match c {
            '#' => rest = &rest[rest.find('\n').unwrap_or(rest.len())..],
            '"' | '\'' => {
                let (text, after) = rest.split_once(c).filter(|(text, _)| !text.contains('\\'))?;
                found.push(text.to_owned());
                rest = after;
            }
            ',' | ' ' | '\t' | '\n' => {}
            _ => return None,
        }
    }
    Some(found)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tuple_may_have_a_type_and_comments() {
        let source =
            "# A = ('no')\nAB = ()\nA: tuple[str, ...] = (\n  \"x\",  # it's (first)\n  'y',\n)\n";
        assert_eq!(assigned(source, "A").unwrap(), ["x", "y"]);
    }

    #[test]
    fn what_needs_evaluating_is_not_guessed() {
        assert_eq!(assigned("A = (*B, 'x')\n", "A"), None);
        assert_eq!(assigned("A = 'a\\n'\n", "A"), None);
    }
}
