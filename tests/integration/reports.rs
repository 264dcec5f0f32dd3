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
    assert!(rule["help"]["markdown"].as_str().unwrap().contains("## Remedy"));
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
