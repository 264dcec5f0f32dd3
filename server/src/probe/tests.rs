use std::path::Path;
use std::time::Duration;

use serde_json::{Value, json};

use super::pytest::SYSTEM_PYTHON;
use super::run::Outcome;
use super::*;
use crate::model::Applicability;
use crate::testing::{Fixture, ROOT, path};

fn edge(from: &str, to: &str, kind: &str) -> Value {
    json!({"issue_id": from, "depends_on_id": to, "type": kind})
}

fn export_of(lines: &[Value]) -> Export {
    Export::parse(lines.iter().map(|line| format!("{line}\n")).collect::<String>().into())
}

fn mill() -> Export {
    let edges = [("mill-w1", "blocks"), ("mill-g2.1", "waits-for"), ("mill-e9", "parent-child")];
    export_of(&[
        json!({"id": "mill-w1", "title": "Weigh", "status": "closed", "description": "Output: grams"}),
        json!({"id": "mill-g2.1", "title": "Grind", "status": "open"}),
        json!({"id": "mill-e9", "title": "Epic"}),
        json!({"id": "mill-b3", "title": "Bake", "metadata": {"coordinator": true},
               "description": "Bakes.\nEntry point: mill:bake",
               "dependencies": edges.map(|(to, kind)| edge("mill-b3", to, kind))}),
    ])
}

fn subject() -> Subject {
    let export = mill();
    Subject::new(export.bead("mill-b3").unwrap(), &export)
}

fn described(description: &str) -> Bead {
    Bead::from_json(&json!({"id": "a-1", "title": "The title", "description": description}))
        .unwrap()
}

#[test]
fn only_blocking_edges_are_dependencies() {
    assert_eq!(ids(&subject()), ["mill-w1", "mill-g2.1"]);
    assert_eq!(subject().warnings(true), ["the dependency mill-g2.1 is still open"]);
}

fn ids(subject: &Subject) -> Vec<&str> {
    subject.dependencies.iter().map(|dependency| dependency.id.as_str()).collect()
}

#[test]
fn a_gate_depends_on_the_children_that_it_waits_for_but_not_on_itself() {
    let child = |id| json!({"id": id, "dependencies": [edge(id, "a-e", "parent-child")]});
    let edges = [("a-2", "blocks"), ("a-e", "waits-for"), ("a-e", "parent-child")];
    let gate = json!({"id": "a-g", "metadata": {"coordinator": true},
                      "dependencies": edges.map(|(to, kind)| edge("a-g", to, kind))});
    let export = export_of(&[child("a-2"), child("a-1"), child("a-3"), json!({"id": "a-3"}), gate]);
    assert_eq!(ids(&Subject::new(export.bead("a-g").unwrap(), &export)), ["a-2", "a-1"]);
}

#[test]
fn an_export_is_as_old_as_its_newest_record() {
    let ago =
        |hours| (jiff::Timestamp::now() - jiff::SignedDuration::from_hours(hours)).to_string();
    let export = export_of(&[
        json!({"id": "a-1", "created_at": ago(900), "updated_at": ago(80)}),
        json!({"id": "a-2", "created_at": ago(200)}),
        json!({"id": "a-3", "updated_at": 7}),
    ]);
    assert_eq!(export.age(Some(std::time::SystemTime::now())).unwrap(), "3 days");
}

#[test]
fn design_and_acceptance_text_reach_the_prompt() {
    let export = export_of(&[
        json!({"id": "a-1", "title": "One", "description": "Output: grams", "design": "An int."}),
        json!({"id": "a-2", "title": "Two", "acceptance_criteria": "Never empty."}),
        json!({"id": "a-3", "description": "Bakes.", "design": "Entry point: bake",
               "dependencies": [edge("a-3", "a-1", "blocks"), edge("a-3", "a-2", "blocks")]}),
    ]);
    let subject = Subject::new(export.bead("a-3").unwrap(), &export);
    let inputs = PromptInputs { subject: &subject, language: "Java", path: "P", command: &[] };
    assert_eq!(
        inputs.prompt(Some("{entry_point}|{description}|{dependencies}")),
        "bake|Bakes.\n\nDesign:\nEntry point: bake|- a-1 (One): grams\n  Design:\n  An int.\n\
         - a-2 (Two): Acceptance criteria:\n  Never empty."
    );
}

#[test]
fn the_last_line_wins_and_other_records_are_skipped() {
    let export = export_of(&[
        json!({"id": "a-1", "title": "old"}),
        json!({"_type": "memory", "key": "k"}),
        json!({"_type": "memory", "id": "a-2"}),
        json!({"id": "a-3", "status": "tombstone"}),
        json!({"_type": "issue", "id": "a-1", "title": "new"}),
    ]);
    assert_eq!(export.ids().collect::<Vec<_>>(), ["a-1"]);
    assert_eq!((export.bead("a-1").unwrap().title.as_str(), export.warning("x")), ("new", None));
    assert_eq!(export.definition("a-1").unwrap().start(), export.text.rfind("a-1").unwrap());
}

#[test]
fn a_broken_line_is_skipped_with_a_warning() {
    let export = Export::parse("{\"id\": \"a-1\"}\r\n\r\n{\"id\": \n[\"a-2\", 1, 2, 3]\n".into());
    assert_eq!(export.ids().len(), 1);
    let warning = "line 3 of x is not a valid bead and was skipped, along with 1 later line";
    assert_eq!(export.warning("x").unwrap(), warning);
}

#[test]
fn an_id_may_leave_out_its_prefix() {
    let export = export_of(&["my-app-k1", "my-app-k1.3", "other-k1.3"].map(|id| json!({"id": id})));
    assert_eq!(export.matching("k1"), ["my-app-k1"]);
    assert_eq!(export.matching("k1.3"), ["my-app-k1.3", "other-k1.3"]);
    assert!(export.matching("1").is_empty() && export.matching("my-app-k").is_empty());
}

#[test]
fn show_may_print_an_array_an_object_or_an_envelope() {
    let bead = json!({"id": "a-3", "dependencies": [
        {"id": "a-1", "dependency_type": "blocks"}, {"id": "a-2", "dependency_type": "related"}]});
    for printed in [json!([bead]), bead.clone(), json!({"schema_version": 1, "data": [bead]})] {
        let shown = ShowOutput::parse(&printed.to_string());
        let subject = Subject::new(shown.find("a-3").unwrap().clone(), &Export::default());
        assert_eq!(ids(&subject), ["a-1"]);
        assert!(shown.find("a-").is_none());
    }
    assert_eq!(ShowOutput::parse(r#"{"error": "no database"}"#).error.unwrap(), "no database");
}

#[test]
fn labels_ignore_case_bullets_and_bold() {
    for line in [
        "ENTRY POINT: a:b",
        "- **Entry point:** `a:b`",
        "1. **entry point**: a:b",
        r"x\nEntry point: a:b",
    ] {
        assert_eq!(described(line).entry_point().unwrap(), "a:b", "{line}");
    }
    assert_eq!(described("The entry point: unknown").entry_point(), None);
}

#[test]
fn an_output_comes_from_the_most_exact_source() {
    assert_eq!(described("Adds.\nReturns: a sum\n* Produces: a log").output(), "a sum; a log");
    assert_eq!(described("Outputs:\n- net\n- tax\nLater.").output(), "net; tax");
    assert_eq!(described("Adds.").output(), "Adds.");
    assert_eq!(described("").output(), "The title");
    let declared = json!({"id": "a-1", "description": "Output: x", "metadata": {"output": "y"}});
    assert_eq!(Bead::from_json(&declared).unwrap().output(), "y");
}

#[test]
fn a_tag_needs_a_known_prefix() {
    let text = "probe: mill-b3. `probe: mill-zz` probe: `mill-g2.1` /conexus:composition-probe mill-w1\n\
                probe: true, probe: other-b3, reprobe: mill-b3, /x:composition-probe mill-b3, probe: mill-";
    let ids: Vec<_> = mill().tags(text).into_iter().map(|tag| tag.span.of(text)).collect();
    assert_eq!(ids, ["mill-b3", "mill-zz", "mill-g2.1", "mill-w1"]);
}

#[test]
fn a_mention_is_a_whole_token() {
    let text = r"mill-b3. (mill-g2.1) mill-b3x x-mill-b3 mill-b3.2 émill-b3 a\nmill-b3 \n";
    let found: Vec<_> = mill().mentions(text).map(|span| span.of(text)).collect();
    assert_eq!(found, ["mill-b3", "mill-g2.1", "mill-b3"]);
    assert_eq!(Export::mentions_of("mill-b3", text).count(), 2);
}

#[test]
fn a_tag_is_judged_by_its_bead() {
    let codes = |text| -> Vec<_> {
        let findings = mill().judge(Path::new("/a.md"), text);
        findings.iter().map(|finding| finding.rule.code).collect()
    };
    assert!(codes("probe: mill-b3").is_empty());
    assert_eq!(codes("probe: mill-b4"), ["probe-unknown-bead"]);
    assert_eq!(codes("probe: mill-w1"), ["probe-not-coordinator", "probe-few-dependencies"]);
}

#[test]
fn the_nearest_bead_is_only_a_guess_because_the_export_may_be_stale() {
    let findings = mill().judge(Path::new("/a.md"), "probe: mill-b33");
    let [fix] = &findings[0].fixes[..] else { panic!("{findings:?}") };
    assert_eq!((&*fix.title, fix.applicability), ("Change to `mill-b3`", Applicability::Guess));
}

#[test]
fn placeholders_are_filled_in_one_pass() {
    let mut subject = subject();
    subject.bead.description = "see {id} and $1".into();
    let inputs = PromptInputs { subject: &subject, language: "Java", path: "P", command: &[] };
    assert_eq!(
        inputs.prompt(Some("{description} {other} {entry_point}\n{dependencies}")),
        "see {id} and $1 {other} mill:bake\n- mill-w1 (Weigh): grams\n- mill-g2.1 (Grind): Grind"
    );
}

#[test]
fn the_test_is_the_last_fenced_block() {
    assert_eq!(
        test_in_reply("a\n```\none()\n```\n````py\n```\ntwo()\n````\nb").unwrap(),
        "```\ntwo()\n"
    );
    assert_eq!(test_in_reply("```\none()\n```\nRun:\n```\npytest a.py\n```").unwrap(), "one()\n");
    assert_eq!(test_in_reply("x = 1\n").unwrap(), "x = 1\n");
    assert_eq!(test_in_reply(" \n").or(test_in_reply("text\n```\n```")), None);
}

#[test]
fn prose_is_no_test() {
    for prose in [
        "I cannot find `mill.bake()`, so I wrote no test.",
        "Run this:\n```\npip install mill\n```",
    ] {
        assert_eq!(test_in_reply(prose), None);
    }
}

#[test]
fn a_generated_test_must_record_a_check_and_be_valid_code() {
    let doubted = |exit, output, report| {
        let mut run = run(Runner::Pytest, exit, output, report);
        run.doubt_generated_test("probe_a.py", "def test(): bake()");
        run.result
    };
    let in_code = "E     File \"/src/mill.py\", line 1\nE       a b\nE         ^\nE   SyntaxError: invalid syntax";
    assert_eq!(doubted(0, "1 passed in 1s", ""), Outcome::Void);
    assert_eq!(doubted(0, "1 passed in 1s", r#"{"ok": true}"#), Outcome::Pass);
    assert_eq!(doubted(2, in_code, ""), Outcome::Fail);
    assert_eq!(doubted(2, &in_code.replace("mill.py", "probe_a.py"), ""), Outcome::Void);
    let mut no_test = run(Runner::Pytest, 2, "1 error in 1s", "");
    no_test.doubt_generated_test("probe_a.py", "mill.bake(flour)");
    assert_eq!(no_test.result, Outcome::Void);
}

#[test]
fn a_written_test_without_a_record_or_an_assertion_is_doubted() {
    let passed = |report| run(Runner::Pytest, 0, "1 passed in 1s", report);
    assert!(passed("").may_check_nothing("def test(): pass"));
    assert!(!passed("").may_check_nothing("def test(): assert bake()"));
    assert!(!passed(r#"{"ok": true}"#).may_check_nothing("def test(): check(bake())"));
}

#[test]
fn pytest_gets_the_projects_environment_and_the_settings_that_it_would_choose() {
    let command = |fixture: &str, test: &str, has_uv| {
        let files = Fixture::new(&format!("//- pyproject.toml\n[tool.ruff]\n{fixture}")).files;
        let setup = PytestSetup::find(&files, ROOT.as_ref(), ROOT.as_ref(), &path(test), has_uv);
        let words =
            setup.command("T", "X").join(" ").replace(ROOT, "").replace(" -m pytest T -x -s", "");
        let words = words.split(" --rootdir").next().unwrap();
        words.replace('\\', "/")
    };
    let locked = "//- uv.lock\n//- .venv/bin/python\n";
    let system = |arguments| format!("{SYSTEM_PYTHON} {arguments}");
    assert_eq!(command("", "t.py", true), system("-c pyproject.toml"));
    assert_eq!(command(locked, "t.py", true), "uv run python -c pyproject.toml");
    assert_eq!(command(locked, "t.py", false), "/.venv/bin/python -c pyproject.toml");
    let others =
        "//- tox.ini\n[tox]\n//- setup.cfg\n[tool:pytest]\n//- a/pytest.ini\n//- conftest.py\n";
    assert_eq!(command(others, "t.py", false), system("-c setup.cfg"));
    assert_eq!(command(others, "a/t.py", false), system("-c a/pytest.ini"));
    assert_eq!(command(others, "/elsewhere/t.py", false), system("-c setup.cfg -p conftest"));
}

fn record(is_ok: bool, dep: impl Into<Value>) -> String {
    format!("{}\n", json!({"ok": is_ok, "dep": dep.into(), "check": "it weighs", "actual": 3}))
}

fn run(runner: Runner, exit: i32, output: &str, report: &str) -> Run {
    Run::judge(runner, &Ending::Exited(Some(exit)), output, report, "")
}

#[test]
fn a_run_passes_only_if_something_ran() {
    use Outcome::{Fail, Pass, Void};
    use Runner::{Mvn, Npm, Pytest};
    let cases = [
        (Pytest, 0, "=== 2 passed, 1 warning in 0.01s ===", Pass),
        (Pytest, 0, "=== 1 skipped in 0.01s ===", Void),
        (Pytest, 5, "", Void),
        (Pytest, 1, "/usr/bin/python3: No module named pytest", Void),
        (Pytest, 9009, "Python was not found; run without arguments to install", Void),
        (Pytest, 2, "E   ModuleNotFoundError: No module named 'pytest_mock'", Fail),
        (Pytest, 1, "No tests found", Fail),
        (Pytest, 1, "  × No solution found when resolving dependencies:", Void),
        (Pytest, 2, "error: Failed to fetch: `https://example.invalid/simple/a/`", Void),
        (Pytest, 1, "error: the mill is jammed\n1 failed in 0.1s", Fail),
        (Pytest, 4, "__main__.py: error: unrecognized arguments: --cov", Void),
        (Pytest, 1, "FAIL Required test coverage of 90% not reached.\n1 passed in 1s", Void),
        (Pytest, 1, "FAIL Required test coverage of 90% not reached.\n1 failed in 1s", Fail),
        (
            Mvn,
            1,
            "[ERROR] Failed to execute goal on project a: Could not resolve dependencies",
            Void,
        ),
        (Mvn, 1, "[FATAL] Non-resolvable parent POM for a:b:1", Void),
        (
            Mvn,
            1,
            "[ERROR] Tests run: 1, Failures: 1\n[ERROR] A.b:3 Could not resolve the host",
            Fail,
        ),
        (Mvn, 0, "[INFO] Tests run: 2, Failures: 0, Errors: 0, Skipped: 1", Pass),
        (Mvn, 0, "[WARNING] Tests run: 1, Failures: 0, Errors: 0, Skipped: 1", Void),
        (Mvn, 1, "[ERROR] Failed to execute goal x: No tests were executed!", Void),
        (Mvn, 1, "[ERROR] COMPILATION ERROR :", Fail),
        (Npm, 0, "Test Suites: 1 passed, 1 total\nTests:       1 skipped, 1 total", Void),
        (Npm, 0, "Tests:       1 skipped, 1 passed, 2 total", Pass),
        (Npm, 0, "      Tests  \x1b[32m1 passed\x1b[39m (1)", Pass),
        (Npm, 0, "# pass 1", Pass),
        (Npm, 1, "No test files found, exiting with code 1", Void),
        (Npm, 127, "sh: 1: jest: not found", Void),
        (Npm, 1, " Test Files  1 failed (1)\n      Tests  no tests", Fail),
    ];
    for (runner, exit, output, expected) in cases {
        assert_eq!(run(runner, exit, output, "").result, expected, "{output}");
    }
    assert_eq!(run(Pytest, 0, "", r#"{"ok": true}"#).result, Pass);
    assert_eq!(run(Pytest, 0, "1 passed in 1s", &record(false, ())).result, Fail);
    assert_eq!(run(Pytest, 5, "", &record(false, ())).result, Fail);
}

#[test]
fn only_the_elements_of_a_junit_report_count() {
    let passed = |xml| Run::judge(Runner::Pytest, &Ending::Exited(Some(0)), "", "", xml).checks();
    let xml = r#"<testsuite>
        <testcase name="a"><system-out><![CDATA[<error> <testcase name="x"/>]]></system-out></testcase>
        <testcase name="b"><skipped/></testcase>
        <!-- <testcase name="c"/> -->
        <testcase name="d"/>
    </testsuite>"#;
    assert_eq!(passed(xml), 2);
    assert_eq!(passed(r#"<testsuite><testcase name="cut short">"#), 0);
}

#[test]
fn escape_sequences_are_stripped_from_the_output() {
    let output = "\x1b[1;32mé\x1b[0m\t\x1b]8;;file:///a\x1b\\link\x1b]8;;\x1b\\\r\n";
    assert_eq!(run(Runner::Npm, 1, output, "").output, "é\tlink\r\n");
}

/// Feeds runs to a report for as long as it asks for them.
fn series(runs: &[Run], is_repeated: bool) -> ProbeReport {
    let mut report = ProbeReport {
        subject: subject(),
        source: "jsonl",
        runner: Runner::Pytest,
        runs: Vec::new(),
        generator_failure: None,
        seconds: 1.0,
        warnings: Vec::new(),
        kept: None,
    };
    while report.wants_another_run(is_repeated) {
        report.add(runs[report.runs.len().min(runs.len() - 1)].clone());
    }
    report
}

fn failing(records: &[String]) -> Run {
    run(Runner::Pytest, 1, "KeyError: mill-w1", &records.concat())
}

#[test]
fn a_verdict_follows_from_the_series() {
    let pass = run(Runner::Pytest, 0, "", &record(true, "mill-w1"));
    let void = Run::judge(
        Runner::Pytest,
        &Ending::TimedOut(Duration::ZERO),
        "",
        &record(false, "mill-w1"),
        "",
    );
    let (weigh, grind) = (record(false, "mill-w1"), record(false, "mill-g2.1"));
    let blaming = failing(&[record(true, "mill-g2.1"), weigh.clone()]);
    let check = |runs: &[Run], is_repeated, verdict, count| {
        let report = series(runs, is_repeated);
        assert_eq!((report.verdict(), report.runs.len()), (verdict, count));
        assert_eq!(report.json()["blamed"] == "mill-w1", verdict == Verdict::Fail);
    };
    check(&[pass.clone(), blaming.clone()], false, Verdict::Pass, 1);
    check(&[pass.clone(), blaming.clone()], true, Verdict::Flaky, 3);
    check(&[blaming.clone(), blaming.clone(), pass], false, Verdict::Flaky, 3);
    check(&[blaming.clone(), void], false, Verdict::Advisory, 2);
    check(
        &[blaming.clone(), failing(std::slice::from_ref(&grind))],
        false,
        Verdict::FailUnattributed,
        3,
    );
    check(&[blaming], false, Verdict::Fail, 3);
    for records in [
        vec![],
        vec![weigh.clone(), grind],
        vec![weigh, record(false, ())],
        vec![record(false, "mill-e9")],
    ] {
        check(&[failing(&records)], false, Verdict::FailUnattributed, 3);
    }
}

#[test]
fn only_a_closed_bead_is_suggested_for_reopening() {
    let told = |dep| series(&[failing(&[record(false, dep)])], false).to_string();
    assert_eq!(
        told("mill-w1"),
        "FAIL mill-b3: mill-w1 (Weigh) broke its promise\n\n  check:    it weighs\n  actual:   3\n\n\
         Suggested: bd reopen mill-w1\n"
    );
    assert!(!told("mill-g2.1").contains("reopen") && !told("mill-e9").contains("reopen"));
}

#[test]
fn an_unparsable_record_is_ignored_with_a_warning() {
    let report =
        series(&[run(Runner::Npm, 0, "", "{\"ok\": \"no\"}\noops\n{\"ok\": true}")], false);
    assert_eq!(report.verdict(), Verdict::Pass);
    assert_eq!(report.warnings, ["ignored 2 unparsable records in the report of run 1"]);
}

#[test]
fn a_value_that_json_lacks_still_blames_and_a_null_is_shown() {
    for (written, shown) in [("NaN", "NaN"), ("[-Infinity]", "[\"-Infinity\"]"), ("null", "null")] {
        let fields = r#""ok": false, "dep": "mill-w1", "check": "no \"NaN\"", "at": null"#;
        let line = format!("\u{feff}{{{fields}, \"actual\": {written}}}\r\n");
        let told = series(&[failing(&[line])], false).to_string();
        let expected = format!("its promise\n\n  check:    no \"NaN\"\n  actual:   {shown}\n");
        assert!(told.contains(&expected), "{told}");
    }
}

#[test]
fn files_are_named_as_their_runners_need() {
    assert_eq!(slug("my-app-k1.3"), "my_app_k1_3");
    assert_eq!(
        ["a.b.spec.tsx", "api.spec.yaml", "test.js"].map(test_ending),
        [Some(".spec.tsx"), None, None]
    );
    assert_eq!(java_package("// package no;\npackage a.b ;\nclass T {}"), ["a", "b"]);
}
