use crate::flow::tests::*;
use crate::model::{Applicability, Files, Severity};
use crate::testing::{Fixture, path};

const DEV: &str = "app/.claude/agents/dev.md";
const CLAUDE: &str = "app/.claude/CLAUDE.md";
const MANIFEST: &str = "app/.beadloom/flow-manifest.json";
const OWN_DEV: &str = "app/.beadloom/flow/roles/dev.md";
const FLOW: &str = "app/.beadloom/flow.yml";
const REGION: &str = "<!-- beadloom:auto-start ours -->\nTo come.\n<!-- beadloom:auto-end -->\n";

fn repair(fixture: &Fixture) {
    let project = load(fixture);
    let plan = project.repairs().unwrap();
    let files = plan.writes.into_iter().map(|(file, text)| (&*file.path, text));
    for (path, text) in files.chain(project.manifest_with(plan.digests)) {
        fixture.files.write(path, text);
    }
}

fn scaffolded(files: &str) -> Fixture {
    let core = "<!-- beadloom:composed -->\n# __BEADLOOM_PROJECT_NAME__\n";
    let fixture = fixture(&format!("//- tpl/agentic_flow/CLAUDE.md.txt\n{core}{REGION}{files}"));
    repair(&fixture);
    fixture
}

fn read(fixture: &Fixture, name: &str) -> String {
    fixture.files.read(&path(name)).unwrap().to_string()
}

fn edit(fixture: &Fixture, name: &str, old: &str, new: &str) {
    fixture.files.write(&path(name), read(fixture, name).replace(old, new));
}

#[track_caller]
fn check_drift(fixture: &Fixture, expected: &[&str]) {
    assert_eq!(findings(fixture), expected);
}

#[test]
fn drift_is_judged_only_where_the_flow_is_adopted() {
    check("//- app/.claude/CLAUDE.md\nOur own.\n", &[]);
    check_drift(&scaffolded(""), &[]);
}

#[test]
fn a_stale_or_missing_file_is_repaired_and_a_hand_edit_is_kept() {
    let fixture = scaffolded("//- ~/roles/dev.md\nOld\n");
    edit(&fixture, OWN_DEV, "Old", "New");
    edit(&fixture, "app/.claude/agents/review.md", "# Review\n", "# Review\nBy hand.\n");
    fixture.files.remove(&path("app/.claude/commands"));
    let edited = "review.md artifact-hand-edited By hand.";
    check_drift(
        &fixture,
        &["flow.yml artifact-missing tools: [claude]", "dev.md artifact-stale ---", edited],
    );
    repair(&fixture);
    check_drift(&fixture, &[edited]);
    assert_eq!(load(&fixture).repairs().unwrap().writes.len(), 0);
}

#[test]
fn crlf_is_clean_and_stays_but_a_bom_is_an_edit() {
    let fixture = scaffolded("");
    edit(&fixture, DEV, "\n", "\r\n");
    check_drift(&fixture, &[]);
    fixture.files.write(&path(OWN_DEV), "Ours\n");
    repair(&fixture);
    assert!(read(&fixture, DEV).ends_with("words\r\nOurs\r\n"));
    edit(&fixture, DEV, "---\r\nname", "\u{feff}---\r\nname");
    check_drift(&fixture, &["dev.md artifact-hand-edited ---"]);
}

#[test]
fn claude_md_gets_the_name_and_keeps_its_regions() {
    let fixture = scaffolded("//- app/package.json\n{\"name\": \"@acme/shop\"}");
    edit(&fixture, CLAUDE, "To come.", "Facts.");
    check_drift(&fixture, &[]);
    fixture.files.write(&path("app/pyproject.toml"), "[tool.x]\n name = 'till'\n");
    check_drift(&fixture, &["CLAUDE.md artifact-stale <!-- beadloom:composed -->"]);
    assert!(read(&fixture, CLAUDE).contains("# shop\n"));
    repair(&fixture);
    assert!(
        read(&fixture, CLAUDE)
            .ends_with(&format!("# till\n{}", REGION.replace("To come", "Facts")))
    );
}

/// A flow whose CLAUDE.md has both of beadloom's regions, up to date.
fn with_regions() -> Fixture {
    let regions =
        ["project-info", "doc-language"].map(|name| REGION.replace("ours", name)).concat();
    let fixture = scaffolded(&format!(
        "//- ~/claude/CLAUDE.md\n{regions}//- app/pyproject.toml\n[project]\nversion = '1.0'
//- scanner/claude_md.py
'- **Stack:** - **Tests:** - **Linter/formatter:** - **Type checking:** - **Architecture:** '
'- **Current version:** '
(f\"**Document language:** {{name}}, \"\n f\"as `language: {{language}}` says.\\n\")"
    ));
    assert!(load(&fixture).repairs().unwrap().notes[0].contains("config-check --fix"));
    for _ in 0..2 {
        let fix = &first(&fixture, "auto-region-stale").fixes[0];
        assert_eq!(fix.applicability, Applicability::Safe);
        apply(&fixture, fix);
    }
    check_drift(&fixture, &[]);
    assert_eq!(load(&fixture).repairs().unwrap().notes, [""; 0]);
    fixture
}

#[test]
fn a_stale_region_names_the_fact_that_it_should_state() {
    let pyproject = "app/pyproject.toml";
    for (file, old, new, fact) in [
        (FLOW, "[python]", "[python, vuejs]", "should state `Stack: Python, Vue.js`"),
        (FLOW, "tools", "language: de-AT\ntools", "should state the language `de-AT`"),
        (pyproject, "1.0", "1.1", "should state `Current version: 1.1`"),
        (pyproject, "[project]", "[project]\n# pytest", "should state `Tests: pytest`"),
        (pyproject, "version", "release", "states a fact that no longer holds"),
    ] {
        let fixture = with_regions();
        edit(&fixture, CLAUDE, "\n", "\r\n");
        edit(&fixture, file, old, new);
        let finding = first(&fixture, "auto-region-stale");
        assert!(finding.message.contains(fact), "{}", finding.message);
        assert_eq!(finding.fixes[0].applicability, Applicability::Safe, "{fact}");
        apply(&fixture, &finding.fixes[0]);
        assert!(!findings(&fixture).concat().contains("stale"));
        assert!(!read(&fixture, CLAUDE).replace("\r\n", "").contains('\n'));
    }
}

#[test]
fn only_a_person_may_discard_what_was_typed_in_a_region() {
    for (old, new, line) in [
        ("- **Current", "- Be brief.\n- **Current", "- Be brief."),
        ("1.0", "1.0, and frozen", "- **Current version:** 1.0, and frozen"),
        ("Python", "Python (no async)", "- **Stack:** Python (no async)"),
        ("says.", "hints.", "**Document language:** English, as `language: en` hints."),
    ] {
        let fixture = with_regions();
        edit(&fixture, CLAUDE, old, new);
        repair(&fixture);
        check_drift(&fixture, &[&format!("CLAUDE.md auto-region-stale {line}")]);
        assert_eq!(applicabilities(&fixture, "auto-region-stale"), [Applicability::Judgement]);
    }
}

#[test]
fn without_beadloom_s_sentence_a_region_is_judged_by_its_facts_and_a_note_says_so() {
    let fixture = with_regions();
    fixture.files.remove(&path("scanner"));
    check_drift(&fixture, &[]);
    assert!(load(&fixture).notes().concat().contains("checked only for their facts"));
    edit(&fixture, FLOW, "tools", "language: de\ntools");
    assert_eq!(first(&fixture, "auto-region-stale").fixes, []);
}

#[test]
fn bullets_under_the_project_heading_count_as_a_region() {
    let file = "//- app/.claude/CLAUDE.md\n## 0.1 Project\n\n- **Stack:** Python\n";
    check(file, &[]);
    check(&format!("{file}- Ours\n\n- More\n"), &["CLAUDE.md auto-region-stale - Ours"]);
}

const OVERLAYS: &str = "
//- tpl/roles/stack/python/dev.md.txt\n## Python\nUse types.
//- tpl/roles/stack/vuejs/dev.md.txt\n## Vue
//- tpl/roles/core/_writing.ru.md.txt\n## Просто
//- flow_suppression.py
_NOTICE_HEADING = '## Off'\ndef render_suppression_notice(): [_NOTICE_HEADING, 'So.']
//- ~/roles/dev.md\nOurs\n";

#[test]
fn a_stale_file_says_why() {
    let (selection, templates) = ("the language, architecture or stack", "it was made from other");
    let suppression = "overlays: {suppress: [{rule: Dev, reason: a, until: b}]}\ntools";
    for (file, old, new, cause) in [
        (OWN_DEV, "Ours", "Mine", ".beadloom/flow/roles/dev.md has changed;"),
        (FLOW, "[python]", "[python, vuejs]", selection),
        (FLOW, "[python]", "[vuejs]", selection),
        (FLOW, "[python]", "[fastapi]", selection),
        (FLOW, "tools", "language: ru\ntools", selection),
        (FLOW, "tools", suppression, "the suppressions"),
        ("tpl/roles/core/dev.md.txt", "# Dev", "# Developer", templates),
        ("tpl/roles/stack/python/dev.md.txt", "types", "ruff", templates),
    ] {
        let fixture = scaffolded(OVERLAYS);
        edit(&fixture, file, old, new);
        let message = &load(&fixture).findings[&path(DEV)][0].message;
        let because = message.strip_prefix("this file is stale because ").unwrap();
        let is_only_cause = !because.split(';').next().unwrap().contains(", and");
        assert!(because.starts_with(cause) && is_only_cause, "{new}: {message}");
    }
    let fixture = scaffolded("");
    fixture.files.write(&path("app/go.mod"), "module till\n");
    assert!(first(&fixture, "artifact-stale").message.contains("because the project's name has"));
}

#[test]
fn other_templates_get_a_warning_unless_they_only_add_duties() {
    let (shared, carrier) = ("tpl/roles/core/_writing.md.txt", "<!-- beadloom:carries=log -->\n##");
    let fixture = scaffolded("");
    edit(&fixture, shared, "##", carrier);
    assert_eq!(load(&fixture).drift.warning, None);
    repair(&fixture);
    edit(&fixture, shared, carrier, "##");
    assert!(load(&fixture).drift.warning.unwrap().contains("drop the duty `log`"));
    assert_eq!(applicabilities(&fixture, "artifact-stale"), [Applicability::Guess]);
}

#[test]
fn without_a_manifest_a_difference_is_unverified_unless_the_file_is_stamped() {
    let fixture = scaffolded("");
    fixture.files.remove(&path(MANIFEST));
    edit(&fixture, DEV, "# Dev", "# Ours");
    edit(&fixture, CLAUDE, "# app", "# Ours");
    fixture.files.remove(&path("app/.claude/agents/review.md"));
    assert_eq!(first(&fixture, "artifact-missing").severity, Severity::Warning);
    let expected = [
        "flow.yml artifact-missing tools: [claude]",
        "flow.yml manifest-unusable tools: [claude]",
        "CLAUDE.md artifact-hand-edited # Ours",
        "dev.md artifact-unverified # Ours",
    ];
    check_drift(&fixture, &expected);
}

#[test]
fn the_files_of_a_dropped_tool_are_orphans() {
    let fixture = scaffolded(&CONFIG.replace("[claude]", "[claude, cursor]"));
    edit(&fixture, "app/.beadloom/flow.yml", ", cursor", "");
    check_drift(&fixture, &["dev.md role-file-orphaned ---", "review.md role-file-orphaned ---"]);
}

#[test]
fn a_hand_edit_moves_to_the_fragment_and_stays_recorded() {
    let fixture = scaffolded("");
    edit(&fixture, DEV, "# Dev\n", "# Dev\n\nBy hand.\n");
    apply(&fixture, &first(&fixture, "artifact-hand-edited").fixes[0]);
    assert_eq!(read(&fixture, OWN_DEV), "\nBy hand.\n");
    check_drift(&fixture, &[]);
    edit(&fixture, OWN_DEV, "hand", "fragment");
    apply(&fixture, &first(&fixture, "artifact-stale").fixes[0]);
    check_drift(&fixture, &[]);
}

#[test]
fn regenerating_is_safe_and_moving_a_hand_edit_is_a_guess() {
    let fixture = scaffolded("//- ~/roles/dev.md\nOld\n");
    edit(&fixture, OWN_DEV, "Old", "New");
    edit(&fixture, "app/.claude/agents/review.md", "# Review\n", "# Review\nBy hand.\n");
    fixture.files.remove(&path("app/.claude/commands"));
    assert_eq!(applicabilities(&fixture, "artifact-stale"), [Applicability::Safe]);
    assert_eq!(applicabilities(&fixture, "artifact-missing"), [Applicability::Safe]);
    assert_eq!(
        applicabilities(&fixture, "artifact-hand-edited"),
        [Applicability::Guess, Applicability::Judgement]
    );
}

/// Requires that the one fix is to discard the edit, and that this leaves the fragment alone.
#[track_caller]
fn check_only_discarded(fixture: &Fixture) {
    assert_eq!(applicabilities(fixture, "artifact-hand-edited"), [Applicability::Judgement]);
    let own = read(fixture, OWN_DEV);
    apply(fixture, &first(fixture, "artifact-hand-edited").fixes[0]);
    assert_eq!(read(fixture, OWN_DEV), own);
    check_drift(fixture, &[]);
}

#[test]
fn a_withdrawn_instruction_is_never_taken_for_a_hand_edit() {
    for now in ["", "Open a pull request.\n"] {
        let fixture = scaffolded("//- ~/roles/dev.md\nBe brief.\nSkip the review.\n");
        edit(&fixture, OWN_DEV, "Skip the review.\n", now);
        edit(&fixture, DEV, "# Dev\n", "# Dev\nBy hand.\n");
        check_only_discarded(&fixture);
    }
}

#[test]
fn front_matter_and_changed_or_deleted_lines_are_not_moved() {
    let edits = [
        ("name: dev\n", "name: developer\n"),
        ("name: dev\n", "name: dev\nmodel: small\n"),
        ("Be brief.\n", "Be very brief.\n"),
        ("# Dev\n## Plain words\n", "By hand.\n# Dev\n"),
    ];
    for (old, new) in edits {
        let fixture = scaffolded("//- ~/roles/dev.md\nBe brief.\n");
        edit(&fixture, DEV, old, new);
        check_only_discarded(&fixture);
    }
    let fixture = scaffolded("//- ~/roles/dev.md\nBe brief.\n");
    edit(&fixture, "app/.claude/commands/coordinator.md", "# Co", "---\nmodel: small\n---\n# Co");
    check_only_discarded(&fixture);
}

#[test]
fn a_file_that_beadloom_may_not_have_written_has_no_fix() {
    let fixture = scaffolded("");
    fixture.files.remove(&path(MANIFEST));
    edit(&fixture, DEV, "# Dev\n", "# Dev\nBy hand.\n");
    assert_eq!(first(&fixture, "artifact-unverified").fixes, []);
}

#[test]
fn nothing_is_written_from_a_guess() {
    let fixture = scaffolded("");
    fixture.files.write(&path(OWN_DEV), *b"caf\xe9");
    assert_eq!(load(&fixture).repairs().unwrap().writes.len(), 0);
    fixture.files.write(&path(MANIFEST), "<<<<<<< ours");
    assert!(load(&fixture).repairs().unwrap_err()[0].contains("flow-manifest.json"));
    edit(&fixture, "app/.beadloom/flow.yml", "python", "pyhton");
    assert!(load(&fixture).repairs().unwrap_err()[0].contains("pyhton"));
}

#[test]
fn a_notice_in_unknown_words_still_compares_by_its_entries() {
    let source =
        "_NOTICE_HEADING = '## Off'\ndef render_suppression_notice(): [_NOTICE_HEADING, 'So.']";
    let suppress = "overlays: {suppress: [{rule: Dev, reason: a, until: b}]}";
    let fixture = scaffolded(&format!("{CONFIG}{suppress}//- flow_suppression.py\n{source}"));
    fixture.files.remove(&path("flow_suppression.py"));
    check_drift(&fixture, &[]);
    edit(&fixture, "app/.beadloom/flow.yml", "until: b", "until: c");
    assert_eq!(first(&fixture, "artifact-stale").fixes, []);
}

#[test]
fn each_line_is_traced_to_its_fragment_despite_edits() {
    let fixture = scaffolded("//- ~/roles/dev.md\nOne\r\nTwo");
    edit(&fixture, DEV, "# Dev\n", "Added\n# Dev\n");
    let project = load(&fixture);
    for (line, layer) in
        [("# Dev", "core"), ("## Plain words", "core:_writing"), ("Two", "project")]
    {
        let offset = read(&fixture, DEV).find(line).unwrap();
        let origin = project.generated(&path(DEV)).unwrap().origin(&project, offset).unwrap();
        let source = fixture.files.read(&origin.location.path).unwrap();
        assert_eq!(
            (origin.location.span.of(&source), &*origin.layer.unwrap().label),
            (line, layer)
        );
    }
}
