//! Compares the auto-regions of CLAUDE.md with the facts that beadloom would state in them.

use std::sync::LazyLock;

use regex::Regex;

use super::claude_md::{self, DOC_LANGUAGE, PROJECT_INFO};
use super::{Generated, Kind};
use crate::flow::config::Config;
use crate::flow::facts::Facts;
use crate::flow::package::Package;
use crate::flow::{Project, codes};
use crate::model::{Files, Finding, Fix};
use crate::syntax::python::is_space;
use crate::text::{Span, TextEdit, line_at, lines, listed, shortened, with_lf, with_line_ending};

pub(super) const FIX_COMMAND: &str = "`beadloom config-check --fix`";

/// The labels of the bullets in `project-info`, in their order.
const LABELS: [&str; 6] =
    ["Stack", "Tests", "Linter/formatter", "Type checking", "Architecture", "Current version"];
const STACK_NAMES: &str = "python=Python typescript=TypeScript javascript=JavaScript vuejs=Vue.js";
const LANGUAGE_NAMES: &str = "en=English ru=Russian de=German fr=French es=Spanish pt=Portuguese \
    it=Italian pl=Polish uk=Ukrainian tr=Turkish zh=Chinese ja=Japanese ko=Korean";

/// The lines that each region should have.
#[derive(Debug)]
pub(super) struct Expected {
    project_info: Vec<Statement>,
    doc_language: [Statement; 1],
}

#[derive(Debug)]
struct Statement {
    /// The fact, as a message words it.
    fact: String,
    /// The whole line. If beadloom's sentence could not be read, only a phrase that it must have.
    text: String,
    is_whole: bool,
}

impl Expected {
    /// The error says why the regions cannot be judged.
    pub(super) fn read(files: &dyn Files, project: &Project) -> Result<Self, String> {
        let (config, package) = (&project.config, &project.package);
        if !config.refusals.is_empty() {
            return Err("flow.yml has errors".to_owned());
        }
        if !LABELS.iter().all(|label| package.writes_bullet(label)) {
            return Err("this version of beadloom fills them in another way".to_owned());
        }
        let facts = Facts::read(files, &project.root).map_err(|why| why.describe(&project.root))?;
        let mut project_info = bullets(config, &facts);
        if project_info.is_empty() {
            let fact = "that no facts were found".to_owned();
            let sentence = package.region_sentence("- _No project facts", &[]);
            project_info.push(Statement::sentence(fact, sentence, "No project facts"));
        }
        Ok(Self { project_info, doc_language: [language(&config.language, package)] })
    }

    fn of(&self, region: &str) -> Option<&[Statement]> {
        match region {
            PROJECT_INFO => Some(&self.project_info),
            DOC_LANGUAGE => Some(&self.doc_language),
            _ => None,
        }
    }

    /// The regions of a CLAUDE.md that differ from what beadloom would write.
    fn stale<'a>(&'a self, text: &'a str) -> impl Iterator<Item = StaleRegion<'a>> {
        let marked = claude_md::regions(text).into_iter().filter_map(|region| {
            let statements = self.of(region.name)?;
            Some(StaleRegion { name: region.name, body: region.body, statements, is_marked: true })
        });
        let unmarked = unmarked_bullets(text).map(|body| StaleRegion {
            name: PROJECT_INFO,
            body,
            statements: &self.project_info,
            is_marked: false,
        });
        marked.chain(unmarked).filter(|region| !is_current(region.body.of(text), region.statements))
    }
}

impl Statement {
    fn sentence(fact: String, sentence: Option<String>, phrase: &str) -> Self {
        Self { fact, is_whole: sentence.is_some(), text: sentence.unwrap_or(phrase.to_owned()) }
    }

    fn is_made_by(&self, line: &str) -> bool {
        if self.is_whole { line == self.text } else { line.contains(&self.text) }
    }
}

fn display_name<'a>(names: &'a str, tag: &str) -> Option<&'a str> {
    names.split(' ').find_map(|pair| pair.strip_prefix(tag)?.strip_prefix('='))
}

fn language(tag: &str, package: &Package) -> Statement {
    let name = display_name(LANGUAGE_NAMES, tag.split('-').next().unwrap_or(tag)).unwrap_or(tag);
    let values = [("{name}", name), ("{language}", tag)];
    let sentence = package.region_sentence("**Document language:**", &values);
    Statement::sentence(format!("the language `{tag}`"), sentence, &format!("`language: {tag}`"))
}

fn bullets(config: &Config, facts: &Facts) -> Vec<Statement> {
    // A stack or an architecture that is only assumed is not stated.
    let declared = config.text.is_some().then_some(config);
    let if_mentioned = |tool, value: &str| facts.mentions(tool).then(|| value.to_owned());
    let values = [
        declared.map(|config| stack(config, facts)),
        if_mentioned("pytest-cov", "pytest + pytest-cov").or(if_mentioned("pytest", "pytest")),
        if_mentioned("ruff", "ruff (lint + format)"),
        if_mentioned("mypy", "mypy --strict"),
        architecture(declared.and_then(|config| config.architecture.as_deref()), facts),
        facts.version.clone(),
    ];
    let bullet = |(label, value): (&str, Option<String>)| {
        let value = value?;
        let fact = format!("`{label}: {}`", shortened(&value.replace('`', ""), 100));
        Some(Statement { fact, text: format!("- **{label}:** {value}"), is_whole: true })
    };
    LABELS.into_iter().zip(values).filter_map(bullet).collect()
}

fn stack(config: &Config, facts: &Facts) -> String {
    let name = |tag: &String| match (display_name(STACK_NAMES, tag), &facts.python_range) {
        (Some("Python"), Some(range)) => format!("Python ({range})"),
        (name, _) => name.unwrap_or(tag).to_owned(),
    };
    let names = config.stack.iter().map(name).collect::<Vec<_>>().join(", ");
    if facts.dependencies.is_empty() {
        return names;
    }
    format!("{names} — {}", facts.dependencies.join(", "))
}

fn architecture(name: Option<&str>, facts: &Facts) -> Option<String> {
    let units = match name {
        Some("ddd") => "DDD packages",
        Some("fsd") => "FSD slices",
        _ => "packages",
    };
    let folders: Vec<_> = facts.packages.iter().map(|name| format!("`{name}/`")).collect();
    (!folders.is_empty()).then(|| format!("{units} -- {}", folders.join(", ")))
}

/// In a file without markers, beadloom takes the bullets under a heading `## 0.1` for a region.
fn unmarked_bullets(text: &str) -> Option<Span> {
    static HEADING: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?m)^##\s+0\.1\s").unwrap());
    let heading = HEADING.find(text).filter(|_| !claude_md::has_start_marker(text))?;
    let end = line_at(text, heading.start()).end();
    let below = lines(&text[end..]).map(|line| line.shifted(end));
    let bullets = below
        .skip_while(|line| line.is_empty())
        .take_while(|line| line.of(text).trim_start().starts_with('-'));
    bullets.reduce(Span::cover).filter(|bullets| bullets.of(text).starts_with('-'))
}

fn is_current(body: &str, statements: &[Statement]) -> bool {
    let body = with_lf(body);
    let body = body.strip_prefix('\n').unwrap_or(&body).trim_end_matches(is_space);
    if let [only] = statements
        && !only.is_whole
    {
        return only.is_made_by(body) && !body.contains('\n');
    }
    body == joined(statements).trim_end_matches(is_space)
}

fn joined(statements: &[Statement]) -> String {
    statements.iter().map(|statement| format!("{}\n", statement.text)).collect()
}

struct StaleRegion<'a> {
    name: &'a str,
    body: Span,
    statements: &'a [Statement],
    is_marked: bool,
}

impl StaleRegion<'_> {
    fn finding(&self, project: &Project, file: &Generated, text: &str) -> Finding {
        let written = lines(self.body.of(text)).map(|line| line.shifted(self.body.start()));
        let written: Vec<_> = written.filter(|line| !line.of(text).trim().is_empty()).collect();
        let states = |statement: &Statement, line: &Span| statement.is_made_by(line.of(text));
        let unstated = self.statements.iter().filter(|s| !written.iter().any(|l| states(s, l)));
        let facts: Vec<_> = unstated.map(|statement| &*statement.fact).collect();
        let wrong = written.iter().filter(|l| !self.statements.iter().any(|s| states(s, l)));
        let template = file.artifact(project).text();
        let typed = wrong.clone().find(|line| !is_generated(line.of(text), &template, project));

        let mut faults = Vec::new();
        if !facts.is_empty() {
            faults.push(format!("should state {}", facts.join(" and ")));
        }
        if typed.is_some() {
            let fragment = project.relative(&file.artifact(project).project_fragment_path);
            faults.push(format!("has text that beadloom replaces, and that belongs in {fragment}"));
        } else if facts.is_empty() && wrong.clone().next().is_some() {
            faults.push("states a fact that no longer holds".to_owned());
        } else if facts.is_empty() {
            faults.push("is not laid out as beadloom writes it".to_owned());
        }
        let message = format!(
            "the auto-region `{}` {}; {FIX_COMMAND} rewrites it",
            self.name,
            faults.join(", and ")
        );
        let span = typed.or(wrong.clone().next()).copied();
        let span = span.unwrap_or(line_at(text, self.body.start()));
        let fixes = self.fix(file, text, typed.is_some()).into_iter().collect();
        Finding { fixes, ..Finding::new(codes::AUTO_REGION_STALE, span, message).about(self.name) }
    }

    fn fix(&self, file: &Generated, text: &str, has_typed_text: bool) -> Option<Fix> {
        if !self.is_marked || !self.statements.iter().all(|statement| statement.is_whole) {
            return None;
        }
        let body = with_line_ending(&format!("\n{}", joined(self.statements)), text);
        let fix = |title: String| Fix::edit(title, &file.path, TextEdit::replace(self.body, body));
        Some(if has_typed_text {
            fix(format!("Discard the hand edit and update `{}`", self.name)).judgement()
        } else {
            fix(format!("Update `{}`", self.name)).safe()
        })
    }
}

/// Whether beadloom could have written a line for other facts, so that it holds nobody's words.
fn is_generated(line: &str, template: &str, project: &Project) -> bool {
    static BULLET: LazyLock<Regex> = LazyLock::new(|| {
        let stack = r"[[:alnum:].]+( \([ -@^~]+\))?";
        let values = [
            &format!(r"{stack}(, {stack})*( — [!-~]+(, [!-~]+)*)?"),
            r"pytest( \+ pytest-cov)?",
            r"ruff \(lint \+ format\)",
            "mypy --strict",
            "(DDD packages|FSD slices|packages) -- `[^`]+`(, `[^`]+`)*",
            "[!-~]+",
        ];
        let bullets =
            LABELS.iter().zip(values).map(|(label, value)| format!(r"{label}:\*\* {value}"));
        Regex::new(&format!(r"^- \*\*({})$", bullets.collect::<Vec<_>>().join("|"))).unwrap()
    });
    let tag = line.split_once("`language: ").and_then(|(_, rest)| rest.split('`').next());
    let is_in_template = || {
        let regions = claude_md::regions(template);
        regions.iter().any(|region| region.body.of(template).lines().any(|other| other == line))
    };
    BULLET.is_match(line)
        || tag.is_some_and(|tag| language(tag, &project.package).is_made_by(line))
        || is_in_template()
}

/// beadloom judges the regions of any `.claude/CLAUDE.md`, even one that it did not write.
pub(super) fn findings(project: &Project, file: &Generated) -> Vec<Finding> {
    const MAX_FINDINGS: usize = 20;
    let (Some(Ok(expected)), Ok(text)) = (&project.drift.regions, &file.read) else {
        return Vec::new();
    };
    let stale = expected.stale(text).take(MAX_FINDINGS);
    stale.map(|region| region.finding(project, file, text)).collect()
}

/// What remains to be done after `compose --write` has given CLAUDE.md this text.
pub(super) fn reminder(project: &Project, file: &Generated, text: &str) -> Option<String> {
    let is_claude = file.artifact(project).kind == Kind::Claude;
    let expected = project.drift.regions.as_ref().filter(|_| is_claude)?.as_ref().ok()?;
    let stale: Vec<_> = expected.stale(text).map(|region| region.name).collect();
    (!stale.is_empty()).then(|| {
        format!(
            "the auto-regions of {} are stale ({}); run {FIX_COMMAND}",
            file.name,
            listed(stale)
        )
    })
}

impl Project {
    /// What was not checked in the auto-regions that CLAUDE.md has.
    pub(in crate::flow) fn regions_note(&self) -> Option<String> {
        let file = self.drift.claude_md(self)?;
        let regions = claude_md::regions(file.read.as_ref().ok()?);
        regions.iter().find(|region| region.is_regenerated())?;
        match self.drift.regions.as_ref()? {
            Err(why) => Some(format!("the auto-regions of {} were not checked: {why}", file.name)),
            Ok(expected) => {
                let mut statements = regions.iter().filter_map(|r| expected.of(r.name)).flatten();
                statements.any(|statement| !statement.is_whole).then(|| {
                    format!(
                        "the sentences in the auto-regions of {} were checked only for their facts, \
                         since beadloom's claude_md.py could not be read beside the templates",
                        file.name
                    )
                })
            }
        }
    }
}
