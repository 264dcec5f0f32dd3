use std::path::Path;
use std::time::Duration;

use serde_json::{Value, json};

use super::run::Outcome;
use super::*;
use crate::model::Applicability;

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
    Subject::new(export.bead("mill-b3").unwrap(), |id| export.bead(id))
}

fn described(description: &str) -> Bead {
    Bead::from_json(&json!({"id": "a-1", "title": "The title", "description": description}))
        .unwrap()
}

#[test]
fn only_blocking_edges_are_dependencies() {
    assert_eq!(subject().bead.dependencies, ["mill-w1", "mill-g2.1"]);
    assert_eq!(subject().warnings(), ["the dependency mill-g2.1 is still open"]);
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
        assert_eq!(shown.find("a-3").unwrap().dependencies, ["a-1"]);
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
    assert_eq!(test_in_reply("a\n```\none\n```\n````py\n```\ntwo\n````\nb").unwrap(), "```\ntwo\n");
    assert_eq!(test_in_reply("x = 1\n").unwrap(), "x = 1\n");
    assert_eq!(test_in_reply(" \n").or(test_in_reply("text\n```\n```")), None);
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
        (Pytest, 2, "E   ModuleNotFoundError: No module named 'pytest_mock'", Fail),
        (Pytest, 1, "No tests found", Fail),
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
