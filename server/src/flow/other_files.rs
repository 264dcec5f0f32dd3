//! Checks the files outside the flow on which `beadloom config-check` fails too, as far as that
//! needs no architecture graph.

use std::path::PathBuf;

use super::{Project, codes};
use crate::model::codes::INVALID_CONFIG;
use crate::model::{Files, Finding, ReadError};
use crate::syntax::{Node, yaml};
use crate::text::{Span, Text, line_at, lines, listed, with_lf};

const AGENTS_FILE: &str = ".beadloom/AGENTS.md";
const GRAPH_RULES_FILE: &str = ".beadloom/_graph/rules.yml";
const SETTINGS_FILE: &str = ".beadloom/config.yml";
/// The blocks of `config.yml` whose values `config-check` judges.
const JUDGED_BLOCKS: [&str; 3] = ["site", "activity", "imports"];
/// The files that send other editors' agents to `AGENTS.md`.
const RULES_FILES: [&str; 3] = [".cursorrules", ".windsurfrules", ".clinerules"];
const CUSTOM_START: &str = "<!-- beadloom:custom-start -->";
const CUSTOM_END: &str = "<!-- beadloom:custom-end -->";

#[derive(Default)]
pub(super) struct OtherFiles {
    pub(super) findings: Vec<(PathBuf, Finding)>,
    /// What was not checked in them.
    pub(super) notes: Vec<String>,
}

pub(super) fn check(project: &Project, files: &dyn Files) -> OtherFiles {
    let mut checked = OtherFiles::default();
    let mut check_file = |name: &str, judge: &dyn Fn(Result<Text, ReadError>) -> Outcome| {
        let path = project.root.join(name);
        if files.is_file(&path) {
            let Outcome { finding, note } = judge(files.read_through_link(&path));
            checked.findings.extend(finding.map(|finding| (path, finding.about(name))));
            checked.notes.extend(note);
        }
    };
    check_file(AGENTS_FILE, &|read| agents_md(project, files, read));
    for name in RULES_FILES {
        check_file(name, &|read| rules_file(project, name, read));
    }
    if project.package.checks_settings {
        check_file(SETTINGS_FILE, &settings);
    }
    check_file("pyproject.toml", &encoding);
    if project.package.reads_gitignore && files.find_above(&project.root, ".git").is_some() {
        check_file(".gitignore", &encoding);
    }
    checked
}

#[derive(Default)]
struct Outcome {
    finding: Option<Finding>,
    note: Option<String>,
}

/// For a file on which beadloom stops if it is not UTF-8.
fn encoding(read: Result<Text, ReadError>) -> Outcome {
    let misencoded = read.err().filter(|error| matches!(error, ReadError::Misencoded(_)));
    Outcome { finding: misencoded.map(|error| error.finding()), note: None }
}

fn agents_md(project: &Project, files: &dyn Files, read: Result<Text, ReadError>) -> Outcome {
    let template = project.package.agents_template.as_deref();
    let lists = read.as_ref().ok().and_then(|text| tools_and_rules(project, files, text));
    let unchecked = match lists {
        Some(_) => "the kinds of the architecture rules",
        None => "the tools and the architecture rules",
    };
    let note = Some(match template {
        Some(_) => format!(
            "{unchecked} in {AGENTS_FILE} were not checked; `beadloom config-check` compares them \
             with its graph"
        ),
        None => format!("{AGENTS_FILE} was not checked; `beadloom config-check` does that"),
    });
    let finding = match read {
        Err(error) => Some(error.finding()),
        Ok(text) => template.and_then(|it| changed_line(&text, it, lists.as_deref())).map(|span| {
            let message = format!(
                "this differs from the text that beadloom writes here; keep what is yours after \
                 `{CUSTOM_START}`, and run `beadloom config-check --fix`"
            );
            Finding::new(codes::BOILERPLATE_STALE, span, message)
        }),
    };
    Outcome { finding, note }
}

/// The generated parts of `AGENTS.md`. Each rule's kind is taken from the `written` text.
fn tools_and_rules(project: &Project, files: &dyn Files, written: &str) -> Option<String> {
    let tools = project.package.tool_table.as_ref()?;
    let graph = match files.read_through_link(&project.root.join(GRAPH_RULES_FILE)) {
        Ok(text) => Some(yaml::parse(&text)).filter(|parsed| parsed.error.is_none())?.root,
        Err(ReadError::Missing) => Node::default(),
        Err(_) => return None,
    };
    let listed = written.lines().filter_map(|line| line.strip_prefix("- **")?.split_once("** ("));
    let mut kinds = listed.filter_map(|(_, rest)| rest.split(')').next());
    let mut rules = String::new();
    for rule in graph.get("rules").map(|rules| rules.items()).unwrap_or_default() {
        let (name, kind) = (rule.get("name")?.as_str()?, kinds.next().unwrap_or_default());
        rules += &match rule.get("description").filter(|text| text.is_truthy()) {
            Some(description) => format!("- **{name}** ({kind}): {}\n", description.as_str()?),
            None => format!("- **{name}** ({kind})\n"),
        };
    }
    Some(match rules.is_empty() {
        true => tools.clone(),
        false => format!("{tools}## Architecture Rules\n\n{rules}\n"),
    })
}

/// The first line of `AGENTS.md` that differs outside its custom part. Without the `lists` that
/// fill the template, those are left out too.
fn changed_line(text: &Text, template: &str, lists: Option<&str>) -> Option<Span> {
    let (head, tail) = (template.split_once('{')?.0, template.rsplit_once('}')?.1);
    let (before_custom, after_custom) =
        (tail.split_once(CUSTOM_START)?.0, tail.split_once(CUSTOM_END)?.1);
    let head = lists.map_or(head.to_owned(), |lists| format!("{head}{lists}{before_custom}"));
    let in_head = first_difference(text, 0, head.strip_suffix('\n')?, false);
    if let Some(line) = in_head.or(text.has_bom.then(|| line_at(text, 0))) {
        return Some(line);
    }
    let markers = text.find(CUSTOM_START).zip(text.find(CUSTOM_END));
    let Some((start, end)) = markers.filter(|(start, end)| start < end) else {
        return Some(line_at(text, text.trim_end().len()));
    };
    if !with_lf(&text[..start]).ends_with(before_custom) {
        return Some(line_at(text, text[..start].trim_end().len()));
    }
    first_difference(text, end + CUSTOM_END.len(), after_custom, true)
}

/// The first line from `start` on that differs from `expected`, which may have to reach the end.
fn first_difference(text: &str, start: usize, expected: &str, is_to_end: bool) -> Option<Span> {
    let mut written = lines(&text[start..]).map(|line| line.shifted(start));
    let last_line = || line_at(text, text.trim_end().len());
    for wanted in expected.split('\n') {
        match written.next() {
            Some(line) if line.of(text) == wanted => {}
            line => return Some(line.unwrap_or_else(last_line)),
        }
    }
    let extra = written.next().filter(|_| is_to_end)?;
    let mut rest = std::iter::once(extra).chain(written);
    Some(rest.find(|line| !line.is_empty()).unwrap_or_else(last_line))
}

/// beadloom takes any such file that has the word "beadloom" for its own.
fn rules_file(project: &Project, name: &str, read: Result<Text, ReadError>) -> Outcome {
    let Some(text) = read.ok().filter(|text| text.to_lowercase().contains("beadloom")) else {
        return Outcome::default();
    };
    let Some(template) = &project.package.rules_template else {
        let note = format!("{name} was not checked; `beadloom config-check` does that");
        return Outcome { finding: None, note: Some(note) };
    };
    let message = "beadloom takes this file for its own, because it has the word `beadloom`, and \
        requires its own text in it; keep what is yours elsewhere, and run `beadloom config-check --fix`";
    let line =
        first_difference(&text, 0, template, true).or(text.has_bom.then(|| line_at(&text, 0)));
    Outcome {
        finding: line.map(|span| Finding::new(codes::BOILERPLATE_STALE, span, message)),
        note: None,
    }
}

fn settings(read: Result<Text, ReadError>) -> Outcome {
    let text = match read {
        Ok(text) => text,
        Err(error) => return Outcome { finding: Some(error.finding()), note: None },
    };
    let yaml::ParsedYaml { root, error, .. } = yaml::parse(&text);
    let no_mapping = (!root.is_null() && root.as_map().is_none()).then(|| {
        let line = line_at(&text, root.span.start());
        Finding::new(INVALID_CONFIG, line, "config.yml must be a mapping")
    });
    let blocks: Vec<_> = root.keys().filter(|key| JUDGED_BLOCKS.contains(key)).collect();
    let note = (!blocks.is_empty()).then(|| {
        format!(
            "{SETTINGS_FILE} was not checked under {}; `beadloom config-check` does that",
            listed(blocks)
        )
    });
    Outcome { finding: error.as_ref().map(Finding::from).or(no_mapping), note }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::flow::tests::{check, fixture, load};

    fn install() -> String {
        format!(
            "//- scanner/agents_md.py\n_RULES_ADAPTER_TEMPLATE = \"\"\"\\\nAsk beadloom.\n\"\"\"
_AGENTS_MD_TEMPLATE_V2 = \"\"\"\\\n# Agents\n{{tools}}\n{{rules}}## Ours\n{CUSTOM_START}\n{CUSTOM_END}\n\"\"\"\n"
        )
    }

    #[test]
    fn agents_md_may_differ_only_in_its_generated_and_custom_parts() {
        let sound = format!("# Agents\n| tool |\n## Ours\n{CUSTOM_START}\nMine.\n{CUSTOM_END}\n");
        let files = |text: &str| format!("{}//- app/{AGENTS_FILE}\n{text}", install());
        check(&files(&sound.replace('\n', "\r\n")), &[]);
        for (text, line) in [
            (sound.replace("# Agents", "# Helpers"), "# Helpers"),
            (sound.replace("## Ours\n", "## Ours\nAbove.\n"), "Above."),
            (format!("{sound}\nBelow.\n"), "Below."),
            (sound.replace(CUSTOM_END, ""), "Mine."),
        ] {
            check(&files(&text), &[&format!("AGENTS.md boilerplate-stale {line}")]);
        }
    }

    #[test]
    fn agents_md_lists_the_installed_tools_and_the_graphs_rules() {
        let sound = format!(
            "# Agents\n| Tool | Description |\n|------|-------------|\n| `why` | Says why |
## Architecture Rules\n\n- **a** (deny): One\ntwo\n- **b** (require)\n\n## Ours\n{CUSTOM_START}\n{CUSTOM_END}\n"
        );
        let files = |text: &str| {
            let tools = "//- /infrastructure/mcp_tools.py\nclass McpToolDoc(A):\n    McpToolDoc(\"why\", \"Says why\"),\n";
            let rules = "rules: [{name: a, description: \"One\\ntwo\"}, {name: b}]";
            format!(
                "{}{tools}//- app/{GRAPH_RULES_FILE}\n{rules}\n//- app/{AGENTS_FILE}\n{text}",
                install()
            )
        };
        check(&files(&sound.replace('\n', "\r\n")), &[]);
        for (old, new, line) in [
            ("Says why", "Asks why", "| `why` | Asks why |"),
            ("**b**", "**c**", "- **c** (require)"),
            ("## Ours", "Be kind.\n\n## Ours", "Be kind."),
        ] {
            check(
                &files(&sound.replace(old, new)),
                &[&format!("AGENTS.md boilerplate-stale {line}")],
            );
        }
    }

    #[test]
    fn agents_md_is_named_in_a_note_only_if_it_exists() {
        let is_named = |files: &str| load(&fixture(files)).notes().concat().contains("AGENTS.md");
        assert!(is_named(&format!("//- app/{AGENTS_FILE}\n")) && !is_named(""));
    }

    #[test]
    fn a_rules_file_is_compared_only_if_it_names_beadloom() {
        let files = |text: &str| format!("{}//- app/.cursorrules\n{text}", install());
        check(&files("Ask beadloom.\n"), &[]);
        check(&files("Be brief.\n"), &[]);
        check(&files("Ask beadloom.\nBe brief.\n"), &[".cursorrules boilerplate-stale Be brief."]);
    }

    #[test]
    fn config_yml_must_be_a_mapping() {
        let outcome = |text| settings(Ok(Text::new(text)));
        assert_eq!(outcome("- a").finding.unwrap().rule.code, "invalid-config");
        assert_eq!(outcome("a: [").finding.unwrap().rule.code, "syntax");
        assert!(outcome("").finding.is_none() && outcome("a: 1").note.is_none());
        assert!(outcome("site: {}").note.unwrap().contains("`site`"));
    }
}
