//! `flowline probe`, with shell scripts for `bd`, the generator and the runners.
//!
//! `tests/compat/probe_runs.py` does the same with the real runners.

use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::support::{Run, Sandbox, pages};

pub const PASS: &str = r#"echo '{"ok": true}' >> "$FLOWLINE_PROBE_REPORT""#;
const BLAME: &str = r#"echo '{"ok": false, "dep": "mill-w1"}' >> "$FLOWLINE_PROBE_REPORT"; exit 1"#;

/// Starts a child, says which process that is, and waits for it.
pub const HANG: &str = "sleep 600 & echo $! > ../child.tmp; mv ../child.tmp ../child; wait";

/// A project in `mill`, whose `npm test` runs the probe as a shell script.
pub fn project() -> Sandbox {
    let mut sandbox = Sandbox::new("//- tmp/.keep\n//- mill/package.json\n{}\n");
    pages::lay_out(&pages::folder().join("examples/probe.md"), &sandbox);
    for name in [".beads", "plan.md"] {
        std::fs::rename(sandbox.path(name), sandbox.path("mill").join(name)).unwrap();
    }
    install(&sandbox, "npm", r#"exec sh "$3""#);
    // The stand-in comes first on the path, so that no test reaches a real `bd`.
    install(&sandbox, "bd", "echo 'no database' >&2; exit 1");
    sandbox.variables.push(("PATH", format!("{}:/usr/bin:/bin", sandbox.path("bin").display())));
    sandbox.variables.push(("TMPDIR", sandbox.path("tmp").display().to_string()));
    sandbox
}

pub fn install(sandbox: &Sandbox, name: &str, script: &str) {
    let file = format!("bin/{name}");
    sandbox.write(&file, format!("#!/bin/sh\necho {name} \"$@\" >> ../calls\n{script}\n"));
    std::fs::set_permissions(sandbox.path(&file), PermissionsExt::from_mode(0o755)).unwrap();
}

pub fn generating(sandbox: &Sandbox, script: &str) {
    sandbox.write(
        "mill/flowline.toml",
        format!("[probe]\ngenerator = {}\n", json!(["sh", "-c", script])),
    );
}

fn probe(sandbox: &Sandbox, arguments: &[&str]) -> Run {
    sandbox.run(&[&["-C", "mill", "probe"], arguments].concat())
}

fn report(sandbox: &Sandbox, test: &str, flags: &[&str]) -> (i32, Value) {
    sandbox.write("Outside.java", test);
    let run =
        probe(sandbox, &[&["b3", "--test", "../Outside.java", "--format", "json"], flags].concat());
    (run.code, run.json())
}

fn listing(sandbox: &Sandbox, folder: &str) -> String {
    let found =
        Run::from(sandbox.command("find").args([folder, "-mindepth", "1"]).output().unwrap())
            .stdout;
    let mut lines: Vec<_> = found.lines().collect();
    lines.sort_unstable();
    lines.join(" ")
}

pub fn eventually(what: &str, is_so: impl Fn() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(60);
    while !is_so() {
        assert!(Instant::now() < deadline, "waited in vain for {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// Waits for the child of `HANG` to be gone, and requires the probe's files to be gone too.
pub fn require_clean(sandbox: &Sandbox) {
    let child = sandbox.read("child");
    eventually("the child to end", || {
        let state =
            sandbox.command("ps").args(["-o", "stat=", "-p", child.trim()]).output().unwrap();
        state.stdout.trim_ascii().first().is_none_or(|state| *state == b'Z')
    });
    eventually("the files to go", || listing(sandbox, "tmp") == "tmp/.keep");
    assert!(!sandbox.path("mill/probe_mill_b3.test.js").exists());
}

#[test]
fn each_verdict_has_its_exit_code() {
    let flaky = format!("[ -e seen ] || {{ touch seen; exit 1; }}; {PASS}");
    let cases = [
        (PASS, "pass", 1, [0, 0]),
        (BLAME, "fail", 3, [1, 1]),
        ("echo mill-w1; exit 1", "fail-unattributed", 3, [1, 1]),
        (&flaky, "flaky", 3, [0, 3]),
        ("true", "advisory", 1, [0, 3]),
    ];
    for (test, verdict, runs, codes) in cases {
        for (flags, code) in [&[][..], &["--strict"]].into_iter().zip(codes) {
            let (exit, report) = report(&project(), test, flags);
            assert_eq!((exit, &report["verdict"]), (code, &json!(verdict)));
            assert_eq!(report["runs"].as_array().unwrap().len(), runs);
        }
    }
}

#[test]
fn a_test_runs_in_the_root_with_a_fresh_report_and_no_input() {
    let test = format!(
        r#"[ "$CI" = true -a -e package.json -a ! -s "$FLOWLINE_PROBE_REPORT" ] && ! read x && {PASS}"#
    );
    let (_, report) = report(&project(), &test, &["--repeat"]);
    assert_eq!(
        (&report["verdict"], &report["runs"][2]["records"]),
        (&json!("pass"), &json!([{"ok": true}]))
    );
}

#[test]
fn bd_is_asked_to_show_only_what_its_export_lacks() {
    let sandbox = project();
    let shown = json!([{"id": "mill-g2", "status": "in_progress"}]);
    install(
        &sandbox,
        "bd",
        &format!("[ $3 = export ] && grep -v Grind .beads/issues.jsonl || echo '{shown}'"),
    );
    let (_, report) = report(&sandbox, PASS, &["--entry", "bake"]);
    assert_eq!(report["source"], "bd");
    assert_eq!(report["warnings"], json!(["the dependency mill-g2 is still open (in_progress)"]));
    let calls = "bd --readonly --sandbox export\nbd --readonly --sandbox show --json --id=mill-g2\n\
                 npm test -- probe_mill_b3.test.js\n";
    assert_eq!(sandbox.read("calls"), calls);
    let partial = probe(&sandbox, &["mill-g", "--print-prompt"]);
    assert!(partial.code == 2 && partial.stderr.contains("no bead `mill-g`"), "{partial:?}");
}

#[test]
fn a_failing_bd_gives_way_to_the_export_unless_it_was_asked_for() {
    let sandbox = project();
    let (_, report) = report(&sandbox, PASS, &[]);
    let warning = report["warnings"][0].as_str().unwrap();
    assert!(
        report["source"] == "jsonl" && warning.contains("no database") && warning.ends_with(" old")
    );
    assert_eq!(probe(&sandbox, &["b3", "--source", "bd", "--print-prompt"]).code, 2);
}

#[test]
fn wrong_usage_exits_2_and_says_why() {
    let sandbox = project();
    let refused = |arguments: &[&str], why: &str| {
        let run = probe(&sandbox, arguments);
        assert!(run.code == 2 && run.stdout.is_empty() && run.stderr.contains(why), "{run:?}");
    };
    refused(&["mill-zz"], "no bead `mill-zz`");
    refused(&["mill-w1"], "dependencies");
    refused(&["b3"], "`--test FILE`, or set `probe.generator`");
    sandbox.add("//- own.js\n//- mill/probe_mill_b3.test.js\nmine");
    refused(&["b3", "--test", "../own.js"], "never overwritten");
    assert_eq!(sandbox.read("mill/probe_mill_b3.test.js"), "mine");
    sandbox.remove("mill/package.json");
    refused(&["b3"], "no test runner");
    sandbox.remove("mill/.beads/issues.jsonl");
    refused(&["b3"], "no beads to read");
    sandbox.write("mill/.beads/metadata.json", "{}");
    refused(&["b3"], "no database, and .beads/issues.jsonl does not exist");
    sandbox.write("mill/flowline.toml", "[probe]\ngenerator = 'sh gen'\n");
    refused(&["b3"], "flowline.toml:2: `probe.generator` must be a list");
}

#[test]
fn the_generator_reads_the_prompt_and_its_last_block_is_the_test() {
    let sandbox = project();
    sandbox.write("reply", format!("```\nexit 1\n```\nOr better:\n```js\n{PASS}\n```\n"));
    generating(&sandbox, "cat > ../prompt; cat ../reply");
    let run = probe(&sandbox, &["b3", "--entry", "mill.bake"]);
    assert!(
        run.stdout.starts_with("PASS mill-b3: 1 check, ") && run.stdout.lines().count() == 1,
        "{run:?}"
    );
    let prompt = sandbox.read("prompt");
    assert!(
        prompt.contains("entered through mill.bake.")
            && prompt.contains("- mill-w1 (Weigh the grain): grams")
    );
    assert_eq!(probe(&sandbox, &["b3", "--entry", "mill.bake", "--print-prompt"]).stdout, prompt);
}

#[test]
fn a_generator_that_gives_no_test_is_an_advisory() {
    for (script, why) in [
        ("exit 4", "exit code 4"),
        ("echo", "printed nothing"),
        ("echo Sorry.", "no test\n  Sorry."),
        ("sleep 600", "timed out"),
    ] {
        let sandbox = project();
        generating(&sandbox, script);
        let limit = if why == "timed out" { "0.1" } else { "60" };
        let run = probe(&sandbox, &["b3", "--timeout", limit]);
        assert!(
            run.code == 0 && run.stdout.starts_with("ADVISORY") && run.stdout.contains(why),
            "{run:?}"
        );
    }
}

#[test]
fn a_script_probe_imitates_the_first_test_and_stays_only_if_kept() {
    let sandbox = project();
    sandbox.add("//- mill/node_modules/a.test.js\n//- mill/spec/a.spec.ts\n//- mill/z.test.js\n");
    let before = listing(&sandbox, "mill");
    report(&sandbox, PASS, &[]);
    assert_eq!(listing(&sandbox, "mill"), before);
    assert_eq!(report(&sandbox, PASS, &["--keep"]).1["kept"], "spec/probe_mill_b3.spec.ts");
    assert_eq!(probe(&sandbox, &["b3", "--test", "spec/probe_mill_b3.spec.ts"]).code, 0);
    assert_eq!(sandbox.read("mill/spec/probe_mill_b3.spec.ts"), PASS);
}

#[test]
fn a_java_probe_goes_to_its_package_and_takes_its_classes_with_it() {
    let sandbox = project();
    sandbox.add("//- mill/pom.xml\n//- mill/target/test-classes/OutsideTest.class\n");
    install(
        &sandbox,
        "mvn",
        "test -e src/test/java/a/b/Outside.java || exit 1; cd target; mkdir -p test-classes/a/b surefire-reports
         touch test-classes/a/b/Outside.class test-classes/a/b/Outside\\$1.class surefire-reports/a.b.Outside.txt
         echo '<testcase name=\"x\"/>' > surefire-reports/TEST-a.b.Outside.xml",
    );
    let before = listing(&sandbox, "mill");
    assert_eq!(report(&sandbox, "package a.b;", &[]).1["verdict"], "pass");
    assert!(sandbox.read("calls").ends_with("mvn -B --no-transfer-progress test -Dtest=Outside\n"));
    assert_eq!(listing(&sandbox, "mill"), before);
}

#[test]
fn pytest_is_given_the_projects_settings_only_if_there_are_any() {
    let sandbox = project();
    install(&sandbox, "python3", "echo '1 passed in 0.1s'");
    report(&sandbox, "", &["--runner", "pytest"]);
    sandbox.write("mill/pyproject.toml", "");
    assert_eq!(report(&sandbox, "", &[]).1["verdict"], "pass");
    let calls = sandbox.read("calls");
    assert!(calls.contains("/probe_mill_b3.py -x -s --rootdir . -o cache_dir="), "{calls}");
    assert!(calls.contains("/probe_mill_b3.py -x -s -c pyproject.toml --rootdir . "), "{calls}");
}

#[test]
fn settings_replace_the_folder_and_the_command() {
    let sandbox = project();
    sandbox.write(
        "mill/flowline.toml",
        "[probe]\ndir = 'x/y'\ncommand = ['npm', '{class}', '{other}', '{file}']\n",
    );
    assert_eq!(report(&sandbox, PASS, &[]).1["verdict"], "pass");
    assert!(
        sandbox
            .read("calls")
            .ends_with("npm probe_mill_b3.test {other} x/y/probe_mill_b3.test.js\n")
    );
    assert!(!sandbox.path("mill/x").exists());
}

#[test]
fn a_child_that_a_run_leaves_behind_is_ended() {
    let sandbox = project();
    assert_eq!(report(&sandbox, &HANG.replace("wait", PASS), &[]).1["verdict"], "pass");
    require_clean(&sandbox);
}

#[test]
fn a_timeout_leaves_nothing_behind() {
    let sandbox = project();
    assert_eq!(report(&sandbox, HANG, &["--timeout", "3"]).1["verdict"], "advisory");
    require_clean(&sandbox);
}

#[test]
fn a_signal_leaves_nothing_behind() {
    for signal in ["INT", "TERM", "HUP", "QUIT"] {
        let sandbox = project();
        sandbox.write("own.js", HANG);
        let mut command = sandbox.flowline();
        command.args(["-C", "mill", "probe", "b3", "--test", "../own.js"]).stderr(Stdio::null());
        let mut running = command.spawn().unwrap();
        eventually("the run to start", || sandbox.path("child").exists());
        sandbox.command("kill").args(["-s", signal, &running.id().to_string()]).status().unwrap();
        assert_eq!(running.wait().unwrap().code(), Some(130));
        require_clean(&sandbox);
    }
}

/// Makes `mill-b3` name a test.
pub fn naming(sandbox: &Sandbox, test: &str) {
    let metadata = format!(r#""coordinator":true,"probe":"{test}""#);
    sandbox.replace("mill/.beads/issues.jsonl", r#""coordinator":true"#, &metadata);
}

#[test]
fn a_beads_own_test_runs_in_its_module_and_comes_before_the_generator() {
    let sandbox = project();
    naming(&sandbox, "web/test/own.js");
    generating(&sandbox, "exit 1");
    assert!(probe(&sandbox, &["b3"]).stderr.contains("`web/test/own.js`, which is not a file"));
    sandbox.write("mill/web/package.json", "{}");
    sandbox.write("mill/web/test/own.js", PASS);
    assert!(probe(&sandbox, &["b3"]).stdout.starts_with("PASS"));
    assert_eq!(sandbox.read("mill/calls"), "npm test -- test/own.js\n");
    assert_eq!(report(&sandbox, BLAME, &[]).1["verdict"], "fail");
}

#[test]
fn a_bead_cannot_name_a_test_outside_the_project() {
    for named in ["../outside.js", "link.js"] {
        let sandbox = project();
        sandbox.write("outside.js", PASS);
        std::os::unix::fs::symlink("../outside.js", sandbox.path("mill/link.js")).unwrap();
        naming(&sandbox, named);
        let run = probe(&sandbox, &["b3"]);
        assert!(run.code == 2 && run.stderr.contains("is outside the project"), "{run:?}");
    }
}

#[test]
fn all_coordinators_are_listed_and_probed_from_one_reading() {
    let (sandbox, export) = (project(), "mill/.beads/issues.jsonl");
    naming(&sandbox, "own.js");
    sandbox.write("mill/own.js", PASS);
    assert!(probe(&sandbox, &["--all"]).stdout.ends_with("\n1 of 1 coordinator passed.\n"));
    let idle = json!({"id": "mill-a0", "metadata": {"coordinator": true}});
    sandbox.write(export, format!("{}\n{idle}\n", sandbox.read(export)));
    let listed = probe(&sandbox, &["--list", "--format", "json"]).json();
    assert_eq!((&listed[0]["bead"], &listed[1]["test"]), (&json!("mill-a0"), &json!("own.js")));
    for (test, verdict, code) in [(PASS, "pass", 2), (BLAME, "fail", 1)] {
        sandbox.write("mill/own.js", test);
        sandbox.remove("calls");
        let run = probe(&sandbox, &["--all", "--format", "json"]);
        let reports = run.json();
        assert_eq!(
            (run.code, &reports[0]["verdict"], &reports[1]["verdict"]),
            (code, &Value::Null, &json!(verdict))
        );
        assert_eq!(sandbox.read("calls").matches("bd ").count(), 1);
    }
}

#[test]
fn a_beads_folder_without_a_project_is_passed_over() {
    let sandbox = project();
    sandbox.add("//- mill/home/.beads/registry.json\n[]\n");
    assert_eq!(sandbox.run(&["-C", "mill/home", "probe", "b3", "--print-prompt"]).code, 0);
}
