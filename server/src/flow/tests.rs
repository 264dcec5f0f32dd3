//! Composition, configuration and duty findings, over a small template folder.

use super::*;
use crate::model::{Applicability, Change, Fix};
use crate::testing::{Fixture, path};
use crate::text::TextEdit;

pub(crate) const BASE: &str = "
//- tpl/roles/core/dev.md.txt
---
name: dev
---
# Dev
//- tpl/roles/core/review.md.txt
---
name: review
---
# Review
//- tpl/roles/core/_writing.md.txt
## Plain words
//- tpl/agentic_flow/commands/coordinator.md.txt
# Coordinator
//- tpl/agentic_flow/CLAUDE.md.txt
# __BEADLOOM_PROJECT_NAME__
//- app/.beadloom/flow.yml
tools: [claude]
architecture: ddd
stack: [python]
";

pub(crate) const CONFIG: &str =
    "//- app/.beadloom/flow.yml\ntools: [claude]\narchitecture: ddd\nstack: [python]\n";

/// A sound flow in `app/` with these files added. `~/` stands for its folder of fragments.
pub(crate) fn fixture(files: &str) -> Fixture {
    Fixture::new(&format!("{BASE}{}", files.trim_start().replace("- ~/", "- app/.beadloom/flow/")))
}

pub(crate) fn load(fixture: &Fixture) -> Project {
    let mut settings = Settings { templates: Some(path("tpl")), ..Settings::default() };
    settings.environment.today = jiff::civil::date(2030, 6, 15);
    Project::load(&fixture.files, &settings, &Preferences::default(), &path("app"))
}

/// Each finding as its file's name, its code and the text that it underlines.
pub(crate) fn findings(fixture: &Fixture) -> Vec<String> {
    let mut shown = Vec::new();
    for (file, mut findings) in load(fixture).findings {
        let text = fixture.files.read(&file).unwrap_or_else(|error| error.salvage());
        let name = file.file_name().unwrap().to_string_lossy();
        findings.sort_by_key(|finding| (finding.span, finding.rule.code));
        shown.extend(
            findings.iter().map(|f| format!("{name} {} {}", f.rule.code, f.span.of(&text))),
        );
    }
    shown
}

#[track_caller]
pub(crate) fn check(files: &str, expected: &[&str]) {
    assert_eq!(findings(&fixture(files)), expected);
}

#[track_caller]
fn check_text(files: &str, label: &str, expected: &str) {
    assert_eq!(load(&fixture(files)).artifact(label).unwrap().text(), expected);
}

#[test]
fn layers_are_joined_in_order_with_nothing_between() {
    let files = "
//- app/.beadloom/flow.yml
{tools: claude, architecture: fsd, stack: [vuejs, python, vuejs]}
//- tpl/roles/stack/vuejs/dev.md.txt
vue //- tpl/roles/stack/python/dev.md.txt
python //- tpl/roles/architecture/fsd/dev.md.txt
fsd //- tpl/roles/architecture/ddd/dev.md.txt
ddd //- ~/roles/dev.md
\u{feff}a\r\nb\rc";
    let expected = "---\nname: dev\n---\n# Dev\n## Plain words\nfsd python vue \u{feff}a\nb\nc";
    check_text(files, "roles/dev", expected);
}

#[test]
fn each_layer_falls_back_to_english_on_its_own() {
    let files = format!("{CONFIG}language: ru\n//- tpl/roles/core/_writing.ru.md.txt\nПросто\n");
    let project = load(&fixture(&files));
    let dev = project.role("dev").unwrap();
    assert!(dev.text().ends_with("# Dev\nПросто\n"));
    assert_eq!(dev.layers.iter().map(|layer| layer.fell_back).collect::<Vec<_>>(), [true, false]);
}

#[test]
fn the_notice_takes_its_words_from_the_install_and_its_values_from_python() {
    let files = format!(
        "{CONFIG}overlays:\n  suppress:\n  - {{rule: ' Dev ', reason: yes, until: 1.10}}
//- flow_suppression.py
_NOTICE_HEADING = \"## Off\"
def render_suppression_notice():
    lines = [_NOTICE_HEADING, \"\", \"One \"\n \"two.\", \"\"]
//- tpl/docs/core/feature.md.txt
Feature"
    );
    let expected = "# Coordinator\n\n---\n\n## Off\n\nOne two.\n\n- Dev: True (until 1.1)\n";
    check_text(&files, "commands/coordinator", expected);
    check_text(&files, "docs/feature", "Feature");
}

#[test]
fn roles_commands_and_shared_fragments_come_from_the_install() {
    let project = load(&fixture(
        "
//- composer.py
SHARED_ROLE_FRAGMENTS = ('_new', '_writing')
//- agentic_flow_setup.py
COMMAND_FILES = ('ship', 'coordinator')
//- tpl/agentic_flow/commands/ship.md.txt
//- tpl/roles/core/_new.md.txt
//- tpl/roles/core/ops.md.txt
---
name: ops
---
//- tpl/roles/core/quoted.md.txt
---
name: 'quoted'
---
",
    ));
    let labels: Vec<_> = project.artifacts.iter().map(Artifact::reader).collect();
    assert_eq!(
        labels,
        ["dev", "ops", "review", "commands/ship", "commands/coordinator", "claude/CLAUDE"]
    );
    let layers = project.role("ops").unwrap().layers.iter().map(|layer| &layer.label);
    assert_eq!(layers.collect::<Vec<_>>(), ["core", "core:_new", "core:_writing"]);
}

#[test]
fn without_flow_yml_the_stack_is_detected_from_any_name() {
    let fixture =
        fixture("//- ~/roles/dev.md\n//- app/node_modules/a.js/b.tsx\n//- app/.x/c.vue\n");
    fixture.files.remove(&path("app/.beadloom/flow.yml"));
    assert_eq!(load(&fixture).config.stack, ["javascript", "vuejs"]);
}

#[test]
fn the_four_findings_stand_on_their_tokens() {
    check(
        "
//- ~/claude/CLAUDE.md
<!-- beadloom:duty=log roles=review,dev,qa,review -->
<!-- beadloom:duty=bare -->
//- ~/roles/dev.md
<!-- beadloom:carries=log --> Keep a log.
<!-- beadloom:carries=bare --> Be bare.
",
        &[
            "CLAUDE.md duty-undelivered review",
            "CLAUDE.md duty-unknown-role qa",
            "CLAUDE.md duty-malformed bare",
            "dev.md duty-undeclared bare",
        ],
    );
}

#[test]
fn a_shared_fragment_counts_once_for_each_role_and_is_marked_once() {
    let files = "//- tpl/roles/core/_writing.md.txt\n<!-- beadloom:duty=log roles=dev -->\n";
    assert_eq!(load(&fixture(files)).verdicts.len(), 2);
    check(files, &["_writing.md.txt duty-undelivered dev"]);
}

#[test]
fn every_fault_of_flow_yml_is_marked_at_once() {
    check(
        "
//- app/.beadloom/flow.yml
tools: [Claude, 3]
architecture: [ddd, ddd]
stack:
language: no
overlays:
  add: x
  suppress:
  - text
  - {rule: Dev, reason: 0}
  - {rule: Dev, reason: b, untill: c}
",
        &["Claude", "3", "ddd", "stack", "no", "add", "text", "rule", "0", "untill"]
            .map(|text| &*format!("flow.yml invalid-config {text}").leak()),
    );
}

#[test]
fn a_flow_yml_that_does_not_parse_hides_no_duty_and_adds_no_echo() {
    check(
        "
//- app/.beadloom/flow.yml
tools: claude
architecture: ddd
stack: python: x
//- tpl/roles/stack/python/dev.md.txt
<!-- beadloom:carries=types --> Use types.
//- ~/claude/CLAUDE.md
<!-- beadloom:duty=types roles=dev,qa -->
",
        &["CLAUDE.md duty-unknown-role qa", "flow.yml syntax : x"],
    );
}

#[test]
fn a_fragment_that_is_not_utf8_still_delivers_its_duty() {
    let fixture = fixture("//- ~/claude/CLAUDE.md\n<!-- beadloom:duty=log roles=dev -->\n");
    let dev = path("app/.beadloom/flow/roles/dev.md");
    fixture.files.write(&dev, *b"<!-- beadloom:carries=log -->\ncaf\xe9\n");
    assert_eq!(findings(&fixture), ["dev.md syntax \u{fffd}"]);
}

#[test]
fn a_fragment_whose_markers_cannot_be_read_is_the_only_finding() {
    let fixture = fixture("//- ~/claude/CLAUDE.md\n<!-- beadloom:duty=log roles=dev -->\n");
    let utf16 = "\u{feff}<!-- beadloom:carries=log -->".encode_utf16().flat_map(u16::to_le_bytes);
    fixture.files.write(&path("app/.beadloom/flow/roles/dev.md"), utf16.collect::<Vec<_>>());
    assert_eq!(findings(&fixture), ["dev.md syntax \u{fffd}"]);
}

#[test]
fn without_templates_duties_are_not_judged() {
    let fixture = fixture("//- ~/roles/dev.md\n<!-- beadloom:carries=log -->\n");
    fixture.files.remove(&path("tpl"));
    assert_eq!(findings(&fixture), ["flow.yml templates-not-found tools: [claude]"]);
}

#[test]
fn a_marker_introduces_the_prose_up_to_the_next_topic() {
    let project = load(&fixture(
        "
//- ~/roles/dev.md
<!-- beadloom:carries=a -->
<!-- beadloom:carries=b -->
## Title
```sh
# no heading
```
## Next
Do it <!-- beadloom:carries=c --> now.
",
    ));
    let prose = |id: &str| project.duties[id].carriers["dev"].prose();
    assert_eq!(prose("a"), "## Title\n```sh\n# no heading\n```");
    assert_eq!(prose("b"), prose("a"));
    assert_eq!(prose("c"), "Do it now.");
}

/// Makes the changes of a fix to the fixture's files.
pub(crate) fn apply(fixture: &Fixture, fix: &Fix) {
    for change in &fix.changes {
        let old = || fixture.files.read(change.path()).unwrap();
        match change {
            Change::Create { path, text } => fixture.files.write(path, text.as_str()),
            Change::Edit { path, edit } => {
                let new = TextEdit::apply(std::slice::from_ref(edit), &old());
                fixture.files.write(path, [old().bom(), &new].concat());
            }
            Change::Move { from, to } => {
                fixture.files.write(to, &*old());
                fixture.files.remove(from);
            }
        }
    }
}

pub(crate) fn first(fixture: &Fixture, code: &str) -> Finding {
    let found = load(fixture).findings.into_values().flatten().find(|f| f.rule.code == code);
    found.unwrap_or_else(|| panic!("no {code} among {:?}", findings(fixture)))
}

pub(crate) fn own_text(fixture: &Fixture, name: &str) -> String {
    fixture.files.read(&path("app/.beadloom/flow").join(name)).unwrap().to_string()
}

/// Applies the first fix of `code`, and expects `file` to read so and nothing to be left.
#[track_caller]
pub(crate) fn check_fix(files: &str, code: &str, file: &str, expected: &str) {
    let fixture = fixture(files);
    apply(&fixture, &first(&fixture, code).fixes[0]);
    assert_eq!(own_text(&fixture, file), expected);
    assert_eq!(findings(&fixture), [""; 0]);
}

/// The applicability of each fix of the first finding with this code.
pub(crate) fn applicabilities(fixture: &Fixture, code: &str) -> Vec<Applicability> {
    first(fixture, code).fixes.iter().map(|fix| fix.applicability).collect()
}

const DECLARED: &str =
    "//- ~/claude/CLAUDE.md\n<!-- beadloom:duty=log roles=dev -->\nKeep a log.\n\nOther matters.\n";
const CARRIED: &str = "//- ~/roles/dev.md\n<!-- beadloom:carries=log -->\nLog it.\n";

#[test]
fn an_undelivered_duty_is_added_to_the_roles_fragment_with_its_text() {
    let added = "\n<!-- beadloom:carries=log -->\nKeep a log.\n";
    check_fix(DECLARED, "duty-undelivered", "roles/dev.md", added);
    let files = format!("{DECLARED}//- ~/roles/dev.md\nA\r\nB");
    let expected = format!("A\nB\n{added}").replace('\n', "\r\n");
    check_fix(&files, "duty-undelivered", "roles/dev.md", &expected);
}

#[test]
fn a_fence_that_was_left_open_is_closed_before_a_duty_is_added() {
    let added = "\n<!-- beadloom:carries=log -->\nKeep a log.\n";
    for (own, closing) in [
        ("Run:\n```sh\nmake\n", "```\n"),
        ("# Run\n~~~~\nmake", "\n~~~~\n"),
        ("```\nmake\n```\n", ""),
        ("- Run:\n  ```\n  make\n", ""),
    ] {
        let files = format!("{DECLARED}//- ~/roles/dev.md\n{own}");
        check_fix(&files, "duty-undelivered", "roles/dev.md", &format!("{own}{closing}{added}"));
    }
}

#[test]
fn a_duty_is_copied_with_what_its_first_paragraph_introduces() {
    for text in ["Keep a log:\n\nof each run.", "Log.\n\n```\nlog\n```", "Log.\n\n1. Open it."] {
        let files = DECLARED.replace("Keep a log.\n\nOther matters.", text);
        let added = format!("\n<!-- beadloom:carries=log -->\n{text}\n");
        check_fix(&files, "duty-undelivered", "roles/dev.md", &added);
    }
}

#[test]
fn one_fix_tells_every_role_that_owes_a_duty() {
    let declared = DECLARED.replace("=dev", "=dev,review");
    let fixture = fixture(&format!("{declared}{}", CARRIED.replace("=log", "=lgo")));
    apply(&fixture, first(&fixture, "duty-undelivered").fixes.last().unwrap());
    assert_eq!(own_text(&fixture, "roles/dev.md"), "<!-- beadloom:carries=log -->\nLog it.\n");
    assert!(own_text(&fixture, "roles/review.md").ends_with("=log -->\nKeep a log.\n"));
    assert_eq!(findings(&fixture), [""; 0]);
}

#[test]
fn the_notes_speak_of_duties_only_if_one_is_declared() {
    let notes = |files: &str| load(&fixture(files)).notes().join("\n");
    assert!(!notes("").contains("dut"));
    let declared = format!("{DECLARED}{CARRIED}{}", CARRIED.replace("dev.md", "qa.md"));
    for part in ["launch prompt", "roles/qa.md` were not inspected", "no role file yet: `log`"] {
        assert!(notes(&declared).contains(part), "{part}");
    }
    let written = CARRIED.replace("~/roles", "app/.claude/agents");
    assert!(!notes(&format!("{declared}{written}")).contains("no role file"));
}

#[test]
fn a_mistyped_id_is_mended_from_either_end() {
    let files = format!("{DECLARED}{}", CARRIED.replace("=log", "=lgo"));
    for code in ["duty-undelivered", "duty-undeclared"] {
        check_fix(&files, code, "roles/dev.md", "<!-- beadloom:carries=log -->\nLog it.\n");
    }
}

#[test]
fn a_carried_duty_is_declared_for_those_who_carry_it() {
    let expected = "\n<!-- beadloom:duty=log roles=dev -->\n";
    check_fix(CARRIED, "duty-undeclared", "claude/CLAUDE.md", expected);
}

#[test]
fn a_missing_list_or_a_wrong_role_is_mended() {
    for (tail, code) in [("", "duty-malformed"), (" roles=developer", "duty-unknown-role")] {
        let files = format!("{CARRIED}//- ~/claude/CLAUDE.md\n<!-- beadloom:duty=log{tail} -->");
        check_fix(&files, code, "claude/CLAUDE.md", "<!-- beadloom:duty=log roles=dev -->");
    }
}

#[test]
fn a_fix_that_decides_who_owes_or_is_told_a_duty_is_a_guess() {
    use Applicability::Guess;
    let mistyped = fixture(&format!("{DECLARED}{}", CARRIED.replace("=log", "=lgo")));
    assert_eq!(applicabilities(&mistyped, "duty-undelivered"), [Guess, Guess]);
    assert_eq!(applicabilities(&mistyped, "duty-undeclared"), [Guess, Guess]);
    let without_list = fixture(&DECLARED.replace(" roles=dev", ""));
    assert_eq!(applicabilities(&without_list, "duty-malformed"), [Guess]);
}

#[test]
fn a_misspelt_role_has_a_safe_fix_and_a_longer_name_only_a_guess() {
    for (role, expected) in [("reveiw", Applicability::Safe), ("devops", Applicability::Guess)] {
        let fixture = fixture(&DECLARED.replace("=dev", &format!("={role}")));
        assert_eq!(applicabilities(&fixture, "duty-unknown-role"), [expected], "{role}");
    }
}

#[test]
fn a_misspelt_setting_has_a_safe_fix_unless_it_would_repeat_a_key() {
    use Applicability::{Guess, Safe};
    let suppress =
        |keys: &str| format!("{CONFIG}overlays: {{suppress: [{{rule: Dev, reason: a, {keys}}}]}}");
    for (files, code, expected) in [
        (CONFIG.replace("python", "pyhton"), "invalid-config", Safe),
        (format!("{CONFIG}langauge: en"), "ignored-key", Safe),
        (format!("{CONFIG}stacks: [vuejs]"), "ignored-key", Guess),
        (suppress("untill: b"), "invalid-config", Safe),
        (suppress("untill: b, until: c"), "invalid-config", Guess),
    ] {
        assert_eq!(applicabilities(&fixture(&files), code), [expected], "{files}");
    }
}

#[test]
fn no_fix_edits_an_installed_template() {
    let files = "//- tpl/agentic_flow/CLAUDE.md.txt\n<!-- beadloom:duty=log roles=Dev,review -->\n";
    assert_eq!(first(&fixture(files), "duty-unknown-role").fixes, []);
    assert_eq!(first(&fixture(files), "duty-undelivered").fixes.len(), 1);
}
