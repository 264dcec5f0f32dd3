//! `check`, `explain` and `demo`: what they print, and how they exit.

use serde_json::json;

use crate::support::Sandbox;

const ITEM: &str = "sr/SR-0001.yml";

fn faulty() -> Sandbox {
    let sandbox = Sandbox::example("borrowing");
    sandbox.replace(ITEM, "CL-0001", "CL-0010");
    sandbox
}

#[test]
fn text_shows_the_line_and_is_coloured_only_on_request_or_a_terminal() {
    let mut sandbox = faulty();
    let run = sandbox.run(&["check"]);
    let snippet = "7 | - {target: std:CL-0010, type: satisfies}\n  |            ^^^^^^^^^^^\n";
    for part in
        ["error[dangling-link]", "sr/SR-0001.yml:7:12", snippet, "2 projects: 1 error, 0 warnings"]
    {
        assert!(run.stdout.contains(part), "{part} is not in {}", run.stdout);
    }
    assert_eq!((run.code, run.stdout.contains('\x1b')), (1, false));
    let coloured =
        sandbox.flowline().arg("check").env_remove("NO_COLOR").env("CLICOLOR_FORCE", "1").output();
    assert!(coloured.unwrap().stdout.contains(&0x1b));
    sandbox.variables.push(("FLOWLINE_LOG", "trace".to_owned()));
    assert_eq!(sandbox.run(&["check"]).stdout, run.stdout);
}

#[test]
fn json_counts_utf16_units_and_says_what_was_not_checked() {
    let sandbox = faulty();
    sandbox.write(ITEM, "\u{feff}{title: 😀, uid: SR-0001, type: requirement, links: [{target: INT-0001, type: implements}, {target: X}]}");
    let report = sandbox.run(&["check", "--format", "json"]).json();
    let range =
        json!({"start": {"line": 0, "character": 100}, "end": {"line": 0, "character": 101}});
    let expected = json!([{
        "project": ".", "file": ITEM, "code": "dangling-link", "severity": "error",
        "subject": "SR-0001", "message": "no item has the UID `X`", "range": range,
    }]);
    assert_eq!(report["findings"], expected);
    assert!(report["notes"][0].as_str().unwrap().contains("not in a git work tree"));
}

#[test]
fn a_subfolder_finds_its_project_above_and_a_file_gets_only_its_own_findings() {
    let sandbox = faulty();
    let count = |arguments: &[&str]| {
        let report = sandbox.run(&[arguments, &["--format", "json"]].concat()).json();
        report["findings"].as_array().unwrap().len()
    };
    assert_eq!(count(&["-C", "int", "check"]), 1);
    assert_eq!(count(&["check", ITEM]), 1);
    assert_eq!(count(&["check", "int/INT-0001.yml"]), 0);
}

#[test]
fn the_search_skips_what_git_ignores_but_a_project_reads_it() {
    let sandbox = faulty();
    sandbox.add("//- .gitignore\nbuild\nsr\n//- build/throughline.toml\nbroken");
    sandbox.commit(".", "v1");
    assert_eq!(sandbox.check(".", &[]), ["sr/SR-0001.yml:7 error dangling-link `std:CL-0010`"]);
}

#[test]
fn strict_raises_verdicts_and_leaves_advice_alone() {
    let sandbox = Sandbox::example("requirements");
    sandbox.append(ITEM, "attrs: {origin: ai}\ntext: Again.\n");
    let advice = "sr/SR-0001.yml:8 warning repeated-key `text`";
    assert_eq!(sandbox.check(".", &[]), ["sr/SR-0001.yml:7 warning unratified `ai`", advice]);
    assert_eq!(
        sandbox.check(".", &["--strict"]),
        ["sr/SR-0001.yml:7 error unratified `ai`", advice]
    );
    sandbox.append("throughline.toml", "[rules]\nunratified = \"off\"\n");
    assert_eq!(sandbox.check(".", &["--strict"]), [advice]);
}

#[test]
fn wrong_usage_and_nothing_to_check_exit_with_two() {
    let sandbox = Sandbox::new("");
    for arguments in
        [&["check"][..], &["check", "missing"], &["check", "--odd"], &["explain", "orphn"]]
    {
        let run = sandbox.run(arguments);
        assert_eq!(
            (run.code, &*run.stdout, run.stderr.is_empty()),
            (2, "", false),
            "{arguments:?}"
        );
    }
}

#[test]
fn a_check_writes_nothing_and_prints_no_control_characters() {
    let sandbox = faulty();
    sandbox.append(ITEM, "- target: \"\\e[2J\"\n");
    sandbox.commit(".", "v1");
    assert!(!sandbox.run(&["check"]).stdout.contains('\x1b'));
    assert_eq!(sandbox.git(".", &["status", "--porcelain", "--ignored"]), "");
}

#[test]
fn explain_prints_the_page_with_commands_in_place_of_links() {
    let explain = |name| Sandbox::new("").run(&["explain", name]).stdout;
    let page = include_str!("../../docs/rules/dangling-link.md").replace(
        "[borrowing](examples/borrowing.md)",
        "borrowing (`flowline explain examples/borrowing`)",
    );
    assert_eq!(explain("dangling-link"), page);
    let example = explain("examples/borrowing");
    assert!(example.contains("uid: CL-0001"), "{example}");
    assert!(example.contains("(`flowline explain examples/requirements`)"), "{example}");
    assert!(explain("orphan").contains("(docs/throughline-5.md in"));
}

#[test]
fn the_demo_needs_no_other_program_and_never_overwrites() {
    let mut sandbox = Sandbox::new("");
    sandbox.variables.push(("PATH", String::new()));
    let run = sandbox.run(&["demo", "tour"]);
    assert_eq!(run.code, 0, "{run:?}");
    assert!(run.stdout.contains("dangling-link") && run.stdout.contains("namespace-unresolved"));
    sandbox.write("tour/shop/throughline.toml", "mine");
    assert_eq!(sandbox.run(&["demo", "tour"]).code, 2);
    assert_eq!(sandbox.read("tour/shop/throughline.toml"), "mine");
}

#[test]
fn a_path_in_no_project_is_not_passed_in_silence() {
    let (project, elsewhere) = (Sandbox::example("requirements"), Sandbox::new("//- a.txt\n"));
    let stray = elsewhere.root.to_str().unwrap();
    let report = project.run(&["check", ".", stray, "--format", "json"]).json();
    let notes = report["notes"].as_array().unwrap();
    let last = notes.last().unwrap().as_str().unwrap();
    assert!(last.ends_with("was not checked: it is in no project"), "{notes:?}");
    assert_eq!(notes.len(), 3);
}
