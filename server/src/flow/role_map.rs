//! Checks that CLAUDE.md names each role of the flow, and no other.
//!
//! A *designation*, such as `subagent_type: dev` or `agents/{dev,test}.md`, says that its names are
//! roles. A *roster* is any list with two or more roles, and must have them all. A roster in prose
//! may be about something else, so it only gets a warning.

use std::path::PathBuf;
use std::sync::LazyLock;

use regex::Regex;

use super::{Fragment, Kind, Project, codes};
use crate::model::{Audit, Finding, Fix, Severity};
use crate::text::{Span, TextEdit, listed, shortened};

const NAME: &str = "[a-z][a-z0-9-]*";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    /// `subagent_type: dev|test`
    Launch,
    /// `agents/{dev,test}.md` or `agents/dev.md`
    File,
    /// Names with `·` between them, or names in backticks with `,` or `|`.
    Prose,
}

struct Mention<'a> {
    fragment: &'a Fragment,
    form: Form,
    /// The list of names, with any quotes.
    span: Span,
    names: Vec<Span>,
}

pub(super) fn findings(project: &Project, files: &Audit<'_>) -> Vec<(PathBuf, Finding)> {
    let config = &project.config;
    let is_judged = config.text.is_some()
        && !config.is_uncertain
        && config.tools.iter().any(|tool| tool == "claude");
    let claude_md = project.artifacts.iter().find(|artifact| artifact.kind == Kind::Claude);
    let Some(claude_md) = claude_md.filter(|_| is_judged) else { return Vec::new() };
    let roles: Vec<_> = project.roles().map(|role| role.name.as_str()).collect();
    let mut mentions: Vec<_> = claude_md.layers.iter().flat_map(|l| scan(&l.fragment)).collect();
    mentions.retain(|mention| mention.form != Form::Prose || mention.is_roster(&roles));
    // Templates without beadloom's code beside them have a role map if anything designates a role.
    let has_designation = || mentions.iter().any(|mention| mention.form != Form::Prose);
    if !project.package.checks_role_map.unwrap_or_else(has_designation) {
        return Vec::new();
    }

    let mut found = Vec::new();
    let mut unnamed = roles.clone();
    unnamed.retain(|role| !mentions.iter().any(|mention| mention.has(role)));
    for mention in &mentions {
        let mut own = mention.invented(project, &roles);
        own.extend(mention.omitted(&roles, &unnamed));
        for mut finding in own {
            if project.is_installed(&mention.fragment.path) {
                finding.fixes.clear();
            }
            found.push((mention.fragment.path.clone(), finding));
        }
    }
    let is_all_read = claude_md.layers.iter().all(|layer| layer.fragment.error.is_none());
    if is_all_read && !mentions.iter().any(|mention| mention.is_roster(&roles)) {
        let (path, span) = project.flow_location(files);
        let fragment = project.relative(&claude_md.project_fragment_path);
        for role in unnamed {
            let message = format!(
                "CLAUDE.md names the role `{role}` nowhere, so no agent learns of it; write \
                 `agents/{role}.md` in {fragment}"
            );
            let finding = Finding::new(codes::ROLE_UNMAPPED, span, message);
            found.push((path.clone(), finding.about(role)));
        }
    }
    found
}

fn scan(fragment: &Fragment) -> Vec<Mention<'_>> {
    static NAMES: LazyLock<Regex> = LazyLock::new(|| Regex::new(NAME).unwrap());
    static FORMS: LazyLock<[(Form, Regex); 5]> = LazyLock::new(|| {
        let forms = [
            (Form::Launch, r#"subagent_type\s*[:=]\s*(["']?NAME["']?(?:\s*\|\s*["']?NAME["']?)*)"#),
            (Form::File, r"agents/\{(NAME(?:\s*,\s*NAME)*)\}"),
            (Form::File, r"agents/(NAME)\.md"),
            (Form::Prose, r"(`?NAME`?(?:\s*·\s*`?NAME`?)+)"),
            (Form::Prose, r"(`NAME`(?:\s*[,|]\s*`NAME`)+)"),
        ];
        // beadloom reads line by line, so these are the spaces at which Python ends no line.
        let expand =
            |pattern: &str| pattern.replace("NAME", NAME).replace(r"\s", r"[\t\x1f\p{Zs}]");
        forms.map(|(form, pattern)| (form, Regex::new(&expand(pattern)).unwrap()))
    });
    let mut mentions = Vec::new();
    for (form, pattern) in &*FORMS {
        for list in pattern.captures_iter(&fragment.text).filter_map(|found| found.get(1)) {
            let names = NAMES.find_iter(list.as_str());
            let names = names.map(|name| Span::from(name.range()).shifted(list.start())).collect();
            mentions.push(Mention { fragment, form: *form, span: list.range().into(), names });
        }
    }
    mentions
}

impl Mention<'_> {
    fn has(&self, role: &str) -> bool {
        self.names.iter().any(|name| name.of(&self.fragment.text) == role)
    }

    fn is_roster(&self, roles: &[&str]) -> bool {
        roles.iter().filter(|role| self.has(role)).count() >= 2
    }

    /// A finding for each name that is designated as a role, and is none.
    fn invented(&self, project: &Project, roles: &[&str]) -> Vec<Finding> {
        let (text, path) = (&*self.fragment.text, &self.fragment.path);
        let invented = |&span: &Span| {
            let name = span.of(text);
            let file = format!(".claude/agents/{name}.md");
            let is_own_agent = project.drift.role_files.contains(&file);
            let why = match is_own_agent {
                true => format!("beadloom does not count {file}, only the roles that it ships:"),
                false => "the roles are".to_owned(),
            };
            let message = format!(
                "`{}` is no role of this flow; {why} {}",
                shortened(name, 60),
                listed(roles)
            );
            let finding = Finding::new(codes::ROLE_INVENTED, span, message).about(name);
            match self.form {
                _ if is_own_agent => finding,
                Form::Launch => finding.suggesting(path, name, roles),
                // The path may lead into some other folder that is called `agents`.
                _ => finding.guessing(path, name, roles),
            }
        };
        let is_invented =
            |name: &&Span| self.form != Form::Prose && !roles.contains(&name.of(text));
        self.names.iter().filter(is_invented).map(invented).collect()
    }

    /// A finding for each role that a roster lacks. `unnamed` are those that CLAUDE.md never names.
    fn omitted(&self, roles: &[&str], unnamed: &[&str]) -> Vec<Finding> {
        if !self.is_roster(roles) {
            return Vec::new();
        }
        let lacking: Vec<_> = roles.iter().copied().filter(|role| !self.has(role)).collect();
        let omitted = |role: &&str| {
            let (why, severity) = match self.form {
                _ if unnamed.contains(role) => ("which CLAUDE.md names nowhere", Severity::Error),
                Form::Prose => ("and beadloom takes it for a list of all roles", Severity::Warning),
                _ => ("and a list of two or more roles must have them all", Severity::Error),
            };
            let message = format!("this list lacks the role `{role}`, {why}");
            let finding = Finding::new(codes::ROLE_UNMAPPED, self.span, message);
            finding.about(*role).with_severity(severity).with_fix(self.adding(&lacking))
        };
        lacking.iter().map(omitted).collect()
    }

    /// Adds names to a roster. What stands between its last two names, quotes included, is repeated.
    fn adding(&self, roles: &[&str]) -> Fix {
        let (before, last) = (self.names[self.names.len() - 2], self.names[self.names.len() - 1]);
        let separator = Span::new(before.end(), last.start()).of(&self.fragment.text);
        let added: String = roles.iter().flat_map(|role| [separator, role]).collect();
        let edit = TextEdit::insert(last.end(), added);
        let fix =
            Fix::edit(format!("Add {} to the list", listed(roles)), &self.fragment.path, edit);
        // A sentence may name only some roles on purpose, such as those that may do something.
        if self.form == Form::Prose { fix.judgement() } else { fix }
    }
}

#[cfg(test)]
mod tests {
    use crate::flow::tests::*;
    use crate::model::{Applicability, Severity};

    const MAP: &str = "//- role_map.py\n//- composer.py\nSHARED_ROLE_FRAGMENTS = ()
//- tpl/roles/core/ops.md.txt\n---\nname: ops\n---
//- tpl/agentic_flow/CLAUDE.md.txt\nSee agents/{dev,ops,review}.md.\n//- ~/claude/CLAUDE.md\n";

    #[test]
    fn a_designated_name_must_be_a_role() {
        let text = "`subagent_type=\"qa\", run=True`, agents/<role>.md and agents/dev.md\r\n\
                    subagent_type:\r\nnone, `dev`, `staging` and agents/docs.md";
        let expected = ["CLAUDE.md role-invented qa", "CLAUDE.md role-invented docs"];
        check(&format!("{MAP}{text}"), &expected);
    }

    #[test]
    fn a_misspelt_role_is_corrected_unless_the_project_has_such_an_agent() {
        let files = format!("{MAP}subagent_type: reviews\n");
        assert_eq!(applicabilities(&fixture(&files), "role-invented"), [Applicability::Safe]);
        let own = fixture(&format!("{files}//- app/.claude/agents/reviews.md\n"));
        assert_eq!(applicabilities(&own, "role-invented"), []);
    }

    #[test]
    fn a_short_roster_is_completed_in_its_own_style() {
        for (roster, completed, severity) in [
            ("agents/{dev, ops}.md", "agents/{dev, ops, review}.md", Severity::Error),
            ("subagent_type='dev'|'ops'", "subagent_type='dev'|'ops'|'review'", Severity::Error),
            ("`dev`, `ops`.", "`dev`, `ops`, `review`.", Severity::Warning),
            ("dev · ops", "dev · ops · review", Severity::Warning),
        ] {
            let files = format!("{MAP}{roster}");
            assert_eq!(first(&fixture(&files), "role-unmapped").severity, severity, "{roster}");
            check_fix(&files, "role-unmapped", "claude/CLAUDE.md", completed);
            let needs_a_person =
                applicabilities(&fixture(&files), "role-unmapped") == [Applicability::Judgement];
            assert_eq!(needs_a_person, severity == Severity::Warning, "{roster}");
        }
    }

    #[test]
    fn a_role_that_is_named_nowhere_is_an_error() {
        let map = MAP.replace("{dev,ops,review}.md", "dev.md and agents/ops.md");
        check(&map, &["flow.yml role-unmapped tools: [claude]"]);
        let in_prose = fixture(&format!("{map}`dev`, `ops`"));
        assert_eq!(findings(&in_prose), ["CLAUDE.md role-unmapped `dev`, `ops`"]);
        assert_eq!(first(&in_prose, "role-unmapped").severity, Severity::Error);
    }

    #[test]
    fn there_is_no_map_without_claude_or_in_a_beadloom_that_checks_none() {
        let files = format!("{MAP}subagent_type: qa\n");
        check(&format!("{files}{}", CONFIG.replace("claude", "cursor")), &[]);
        check(&files.replace("//- role_map.py\n", ""), &[]);
    }
}
