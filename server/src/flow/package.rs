//! Reads the constants that beadloom keeps in the Python files beside its templates.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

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
    pub(crate) guards: Vec<Guard>,
    /// `None` if there are only templates, with no code beside them.
    pub(super) checks_role_map: Option<bool>,
    /// Whether `config-check` reads `.beadloom/config.yml`.
    pub(super) checks_settings: bool,
    /// The text of `.beadloom/AGENTS.md`, with `{names}` for its generated parts.
    pub(super) agents_template: Option<String>,
    /// The table of MCP tools in that file.
    pub(super) tool_table: Option<String>,
    /// Whether `config-check` reads the project's `.gitignore`.
    pub(super) reads_gitignore: bool,
    /// The text of `.cursorrules` and its like.
    pub(super) rules_template: Option<String>,
    /// The source of the module that fills the auto-regions. Empty if it cannot be read.
    regions_source: String,
}

/// A check that beadloom makes before an agent edits a file.
#[derive(Debug)]
pub(crate) struct Guard {
    pub(crate) name: String,
    /// The keys that it reads from `options`.
    pub(crate) options: Vec<String>,
}

impl Package {
    pub(super) fn read(files: &dyn Files, templates: Option<&Path>) -> Self {
        let folder = |up: usize| templates.and_then(|templates| templates.ancestors().nth(up));
        let source = |up: usize, name: &str| {
            let text = folder(up).and_then(|folder| files.read(&folder.join(name)).ok());
            text.map(|text| with_lf(&text).into_owned()).unwrap_or_default()
        };
        let list = |source: &str, name: &str, known: &str| {
            assigned(source, name).unwrap_or_else(|| known.split(' ').map(str::to_owned).collect())
        };
        let (setup, config) = (source(1, "agentic_flow_setup.py"), source(1, "flow_config.py"));
        let composer = source(1, "composer.py");
        let has = |up: usize, name: &str| folder(up).is_some_and(|f| files.is_file(&f.join(name)));
        let agents = source(1, "scanner/agents_md.py");
        Self {
            guards: folder(2)
                .and_then(|package| guards(files, package))
                .unwrap_or_else(known_guards),
            checks_role_map: (!composer.is_empty()).then(|| has(1, "role_map.py")),
            checks_settings: has(2, "application/site/site_config.py"),
            agents_template: long_string(&agents, "_AGENTS_MD_TEMPLATE_V2"),
            tool_table: tool_table(&source(2, "infrastructure/mcp_tools.py")),
            reads_gitignore: source(1, "ignore_block.py").contains("def ignore_block_findings"),
            rules_template: long_string(&agents, "_RULES_ADAPTER_TEMPLATE"),
            regions_source: source(1, "scanner/claude_md.py"),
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

    /// Whether the auto-regions have a bullet with this label. Without the source, that is assumed.
    pub(super) fn writes_bullet(&self, label: &str) -> bool {
        self.regions_source.is_empty() || self.regions_source.contains(&format!("- **{label}:** "))
    }

    /// The sentence of an auto-region that starts so, with its placeholders filled.
    pub(super) fn region_sentence(&self, start: &str, values: &[(&str, &str)]) -> Option<String> {
        let mut rest = &self.regions_source[self.regions_source.find(&format!("\"{start}"))?..];
        let mut sentence = String::new();
        while let Some(literal) = rest.trim_start().trim_start_matches('f').strip_prefix('"') {
            let (text, after) = literal.split_once('"')?;
            sentence += text.trim_end_matches("\\n");
            rest = after;
        }
        let filled = values.iter().fold(sentence, |text, (name, value)| text.replace(name, value));
        (!filled.contains(['{', '\\'])).then_some(filled)
    }
}

/// Each module in the folder of checks defines one guard.
fn guards(files: &dyn Files, package: &Path) -> Option<Vec<Guard>> {
    static NAME: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"\nGUARD = Guard\([ \r\n]*name="([^"]+)""#).unwrap());
    let folder = package.join("application/guards/checks");
    let mut found = Vec::new();
    for entry in files.list(&folder).ok()?.0 {
        let name = entry.name.to_string_lossy();
        if name.ends_with(".py") && !name.starts_with(['_', '.']) {
            let source = files.read(&folder.join(&entry.name)).ok()?;
            let options =
                source.split("options.get(\"").skip(1).filter_map(|s| s.split('"').next());
            let options = options.map(str::to_owned).collect();
            found
                .extend(NAME.captures(&source).map(|name| Guard { name: name[1].into(), options }));
        }
    }
    (!found.is_empty()).then_some(found)
}

fn known_guards() -> Vec<Guard> {
    vec![
        Guard { name: "bead-claimed".into(), options: Vec::new() },
        Guard { name: "working-branch".into(), options: vec!["trunk".into()] },
    ]
}

fn tool_table(source: &str) -> Option<String> {
    let mut rows = String::new();
    for arguments in source.split("\n    McpToolDoc(").skip(1) {
        let [name, summary] = literals(arguments, ')')?.try_into().ok()?;
        rows += &format!("| `{name}` | {summary} |\n");
    }
    (!rows.is_empty()).then(|| format!("| Tool | Description |\n|------|-------------|\n{rows}"))
}

/// The text in triple quotes that a module assigns to `name`.
fn long_string(source: &str, name: &str) -> Option<String> {
    let (_, rest) = source.split_once(&format!("{name} = \"\"\"\\\n"))?;
    let (text, _) = rest.split_once("\"\"\"")?;
    (!text.contains('\\')).then(|| text.to_owned())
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
