//! The formats for CI: SARIF and GitHub's workflow commands.

use serde_json::json;

use crate::support::Sandbox;

/// A project in an awkward folder, with a link whose target would be markup in either format.
fn awkward() -> Sandbox {
    let sandbox = Sandbox::example("requirements");
    sandbox.append("sr/SR-0001.yml", "- target: \"{0} [a](b) 5%\\n::error::c\"\n");
    std::fs::rename(sandbox.path("sr"), sandbox.path("a, é%")).unwrap();
    sandbox
}

#[test]
fn sarif_locates_each_result_describes_its_rule_and_keeps_text_as_text() {
    let run = awkward().run(&["check", "--format", "sarif"]);
    let log = &run.json()["runs"][0];
    let place = json!({
        "artifactLocation": {"uri": "a,%20%C3%A9%25/SR-0001.yml", "uriBaseId": "%SRCROOT%"},
        "region": {"startLine": 7, "startColumn": 12, "endLine": 7, "endColumn": 37},
    });
    let result = json!({
        "ruleId": "dangling-link", "ruleIndex": 0, "level": "error",
        "message": {"text": "no item has the UID `{{0}} \\[a\\](b) 5%\n::error::c`"},
        "locations": [{"physicalLocation": place}], "relatedLocations": [],
        "partialFingerprints": log["results"][0]["partialFingerprints"].as_object().unwrap(),
    });
    assert_eq!((run.code, &log["results"]), (1, &json!([result])));
    let rule = &log["tool"]["driver"]["rules"][0];
    assert_eq!(rule["shortDescription"]["text"], "A link names an item that does not exist.");
    let help = rule["help"]["markdown"].as_str().unwrap();
    assert!(help.contains("## Remedy") && !help.contains("]("), "{help}");
    assert_eq!(log["invocations"][0]["toolExecutionNotifications"][0]["level"], "note");
}

#[test]
fn sarif_names_a_file_outside_the_working_directory_by_its_whole_uri() {
    let sandbox = awkward();
    let log = sandbox.run(&["-C", "int", "check", "--format", "sarif"]).json();
    let place = &log["runs"][0]["results"][0]["locations"][0]["physicalLocation"];
    let uri = sandbox.url("a, é") + "%25/SR-0001.yml";
    assert_eq!(place["artifactLocation"], json!({"uri": uri}));
}

#[test]
fn a_github_annotation_is_one_line_whatever_the_files_hold() {
    let run = awkward().run(&["check", "--format", "github"]);
    let lines: Vec<_> = run.stdout.lines().collect();
    assert_eq!(
        lines[0],
        "::error title=flowline (dangling-link),file=a%2C é%25/SR-0001.yml,line=7,endLine=7,col=12,endColumn=37\
         ::a, é%25/SR-0001.yml:7:12: no item has the UID `{0} [a](b) 5%25%0A::error::c`"
    );
    assert!(lines[1].starts_with("::notice title=flowline::status transitions"));
    assert!(lines[2].starts_with("::notice title=flowline::judged as throughline 4.2.0"));
    assert_eq!((run.code, lines.len()), (1, 3));
}

#[test]
fn both_formats_name_files_from_the_root_of_the_repository() {
    let sandbox = Sandbox::example("requirements");
    sandbox.append("sr/SR-0001.yml", "- {target: INT-0009, type: implements}\n");
    sandbox.commit(".", "v1");
    let annotations = sandbox.run(&["-C", "int", "check", "--format", "github"]).stdout;
    assert!(annotations.contains(",file=sr/SR-0001.yml,"), "{annotations}");
    let run = &sandbox.run(&["-C", "int", "check", "--format", "sarif"]).json()["runs"][0];
    let artifact = &run["results"][0]["locations"][0]["physicalLocation"]["artifactLocation"];
    assert_eq!(artifact["uri"], "sr/SR-0001.yml");
    let root = run["originalUriBaseIds"]["%SRCROOT%"]["uri"].as_str().unwrap();
    assert_eq!(format!("{root}sr"), sandbox.url("sr"));
}

#[test]
fn annotations_in_a_submodule_are_named_from_the_workspace() {
    let sandbox = Sandbox::new("//- specs/throughline.toml\n[");
    for folder in [".", "specs"] {
        sandbox.git(folder, &["init", "--quiet"]);
    }
    let mut command = sandbox.flowline();
    command
        .args(["-C", "specs", "check", "--format", "github"])
        .env("GITHUB_WORKSPACE", &sandbox.root);
    let annotations = String::from_utf8(command.output().unwrap().stdout).unwrap();
    assert!(annotations.contains(",file=specs/throughline.toml,"), "{annotations}");
}

/// A project with this many dangling links.
fn with_errors(count: usize) -> Sandbox {
    let sandbox = Sandbox::example("requirements");
    let link = |number| format!("- {{target: INT-1{number:04}, type: implements}}\n");
    sandbox.append("sr/SR-0001.yml", &(0..count).map(link).collect::<String>());
    sandbox
}

#[test]
fn the_first_annotation_says_when_github_hides_some() {
    let annotations = |count| with_errors(count).run(&["check", "--format", "github"]).stdout;
    assert!(!annotations(10).contains("GitHub shows"));
    let many = annotations(11);
    assert!(many.lines().next().unwrap().contains("has all 11 errors, 0 warnings and 2 notices"));
    assert_eq!(many.matches("\n::error ").count(), 11);
}

#[test]
fn sarif_says_when_github_keeps_only_some_results() {
    let run = with_errors(5001).run(&["check", "--format", "sarif"]);
    assert!(run.stderr.contains("5001 results, and GitHub shows only 5000"), "{}", run.stderr);
    assert_eq!(run.json()["runs"][0]["results"].as_array().unwrap().len(), 5001);
}

#[test]
fn the_commit_hook_does_not_count_an_untracked_item_as_present() {
    let hooks = include_str!("../../.pre-commit-hooks.yaml").lines();
    let entries: Vec<_> =
        hooks.filter_map(|line| line.strip_prefix("  entry: flowline ")).collect();
    assert_eq!(entries, [entries[0]; 2]);
    let arguments: Vec<_> = entries[0].split(' ').collect();

    let sandbox = Sandbox::example("requirements");
    sandbox.commit(".", "v1");
    sandbox.write("int/INT-0002.yml", sandbox.read("int/INT-0001.yml").replace("0001", "0002"));
    sandbox.append("sr/SR-0001.yml", "- {target: INT-0002, type: implements}\n");
    sandbox.git(".", &["add", "sr"]);
    assert_eq!(sandbox.run(&["check"]).code, 0);
    let run = sandbox.run(&arguments);
    assert!(run.code == 1 && run.stdout.contains("absent: `int/INT-0002.yml`"), "{run:?}");

    // `git commit sr` leaves out even a staged item, and gives its hook an index without it.
    std::fs::copy(sandbox.path(".git/index"), sandbox.path(".git/partial")).unwrap();
    sandbox.git(".", &["add", "int"]);
    assert_eq!(sandbox.run(&arguments).code, 0);
    let partial =
        sandbox.flowline().args(&arguments).env("GIT_INDEX_FILE", ".git/partial").output();
    assert_eq!(partial.unwrap().status.code(), Some(1));
}
