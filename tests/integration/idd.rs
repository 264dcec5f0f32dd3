//! IDD compositions through `check`, `plan` and an editor.

use serde_json::json;

use crate::support::{Editor, Sandbox, pages};

const FILE: &str = "release.idd.yaml";

fn bundle() -> Sandbox {
    let sandbox = Sandbox::new("");
    pages::lay_out(&pages::folder().join("examples/idd.md"), &sandbox);
    sandbox
}

#[test]
fn a_plan_shows_waves_flows_and_behaviours() {
    let run = bundle().run(&["plan", FILE]);
    let expected = "\
release-notes
  goal     Publish accurate release notes
  value    accuracy over speed
  trigger  a tag is pushed (confirmation: human)

  Wave 1
    collector
      behaviour  cite commits (composition)
    tester
      behaviour  cite commits (composition)

  Wave 2
    writer (author)
      flow       collector.output.changes -> writer.input.changes
      behaviour  cite commits (composition)
      behaviour  tone: plain (role)
";
    assert_eq!((run.code, run.stdout.as_str(), run.stderr.as_str()), (0, expected, ""));
}

#[test]
fn the_subject_of_a_finding_is_empty_in_json() {
    let sandbox = Sandbox::new("");
    pages::lay_out(&pages::folder().join("flow-against-sequence.md"), &sandbox);
    let report = sandbox.run(&["check", "--format", "json"]).json();
    assert_eq!(report["findings"][0]["subject"], "");
}

#[test]
fn names_stay_text_in_a_diagram() {
    let sandbox = bundle();
    sandbox.replace(FILE, "release-notes", r#"'a"] --> <b>'"#);
    let diagram = sandbox.run(&["plan", FILE, "--format", "mermaid"]).stdout;
    assert!(
        diagram.starts_with("flowchart LR\n  subgraph c0[\"a#34;#93; --#62; #60;b#62;\"]\n"),
        "{diagram}"
    );
    assert!(diagram.contains("c0w0a0 -->|\"changes\"| c0w1a2\n"), "{diagram}");
}

#[test]
fn a_plan_merges_in_the_order_given() {
    let sandbox = bundle();
    sandbox.write("z.yaml", sandbox.read(FILE).replace("Publish", "Draft"));
    let run = sandbox.run(&["plan", "z.yaml", FILE, "--format", "json"]);
    let plan = run.json();
    assert_eq!((run.code, &plan["compositions"][1]), (0, &json!(null)));
    assert_eq!(plan["compositions"][0]["goal"], "Publish accurate release notes");
    assert_eq!(
        [&plan["findings"][0]["code"], &plan["findings"][0]["file"]],
        ["composition-overridden", FILE]
    );
}

#[test]
fn a_plan_fails_on_an_error_and_refuses_other_files() {
    let sandbox = bundle();
    sandbox.replace(FILE, "parallel: [collector, tester]", "after: writer -> tester");
    let run = sandbox.run(&["plan", FILE]);
    assert!(
        run.code == 1 && run.stderr.contains("release.idd.yaml:22: error[sequence-cycle]"),
        "{run:?}"
    );
    assert_eq!(sandbox.run(&["plan", "bundle.yaml"]).code, 2);
}

#[test]
fn a_lone_file_is_merged_with_its_bundle_and_strict_raises_warnings() {
    let sandbox = bundle();
    sandbox.write("sub/z.yaml", sandbox.read(FILE));
    let run = sandbox.run(&["check", "sub/z.yaml", "--strict", "--format", "json"]);
    let finding = &run.json()["findings"][0];
    let fields = ["code", "severity", "project"].map(|key| &finding[key]);
    assert_eq!(
        (run.code, fields),
        (1, [&json!("composition-overridden"), &json!("error"), &json!(".")])
    );
}

#[test]
fn faults_of_both_tables_are_reported_in_the_settings() {
    let sandbox = bundle();
    sandbox.write("flowline.toml", "[idd]\ntools = 'git'\n[probe]\ngenerator = []\ncomand = 1\n");
    let expected = [
        "flowline.toml:2 error invalid-config `git`",
        "flowline.toml:4 error invalid-config `[]`",
        "flowline.toml:5 warning ignored-key `comand`",
    ];
    assert_eq!(sandbox.check(".", &[]), expected);
}

#[test]
fn the_editor_follows_typing_and_agent_files() {
    let sandbox = bundle();
    let mut editor = Editor::start(&sandbox, ".");
    editor.replace(FILE, "[collector, tester] ->", "collector ->");
    let fix = editor.actions(FILE, "order-ambiguous").remove(0);
    editor.apply(&fix["edit"]);
    editor.expect(&[]);
    assert_eq!(editor.definition(FILE, "@ag$0ents/tester").0, "agents/tester.md");
    sandbox.remove("agents/tester.md");
    editor.expect(&["release.idd.yaml unresolvable-agent `@agents/tester`"]);
    sandbox.write("agents/tester.md", "");
    editor.expect(&[]);
}

#[test]
fn a_file_stops_being_a_composition_when_it_only_explains() {
    let sandbox = Sandbox::new("//- notes.md\n## Intent\n## Agents\n- self\n## Trigger\nNow.\n");
    let mut editor = Editor::start(&sandbox, ".");
    editor.expect(&["notes.md missing-intent `Intent`"]);
    editor.replace("notes.md", "", "---\nmode: teach\n---\n");
    editor.expect(&[]);
}

#[test]
fn an_agent_is_completed_found_and_renamed_with_its_file() {
    for encoding in ["utf-8", "utf-16"] {
        let sandbox = bundle();
        sandbox.replace(FILE, "- ref: \"@agents/tester\"", "- {x-é😀: 1, ref: \"@agents/tester\"}");
        let general = json!({"positionEncodings": [encoding]});
        let params = json!({"rootUri": sandbox.url("."), "capabilities": {"general": general}});
        let mut editor = Editor::start_with(&sandbox, params);
        assert_eq!(
            editor.at("completion", FILE, "@agents/te")["items"][0]["label"],
            "@agents/tester"
        );
        let mut params = editor.cursor(FILE, "@ag$0ents/tester");
        params["context"] = json!({"includeDeclaration": true});
        params["newName"] = "judge".into();
        assert_eq!(
            editor.request("textDocument/references", params.clone()).as_array().unwrap().len(),
            4
        );
        let edit = editor.request("textDocument/rename", params);
        editor.apply(&edit);
        assert_eq!(editor.text(FILE), sandbox.read(FILE).replace("tester", "judge"));
        assert_eq!(editor.definition(FILE, "@agents/judge").0, "agents/judge.md");
        editor.expect(&[]);
    }
}

#[test]
fn a_recipe_has_the_same_findings_whichever_path_leads_to_it() {
    let sandbox = Sandbox::new(
        "//- .git/HEAD\n//- agents/editor.md\n//- packs/quality/bundle.yaml\nbundle: {name: quality}\n\
         //- packs/press/bundle.yaml\n//- packs/press/recipes/a.yaml\nname: a\nsteps:\n\
         - {id: a, agent: agents/editor}\n- {id: b, agent: quality:tester}\n",
    );
    for path in [".", "packs", "packs/press", "packs/press/recipes", "packs/press/recipes/a.yaml"] {
        let report = sandbox.run(&["check", path, "--format", "json"]).json();
        let codes: Vec<_> =
            report["findings"].as_array().unwrap().iter().map(|it| &it["code"]).collect();
        assert_eq!(codes, ["unresolvable-agent"], "{path}");
        assert!(report["notes"].to_string().contains("in recipes, only"), "{report}");
    }
}
