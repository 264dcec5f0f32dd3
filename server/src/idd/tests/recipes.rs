//! Recipes, and the agents that a bundle includes.

use serde_json::json;

use super::*;

pub(super) const RECIPE: &str = r#"name: release
description: Publishes the notes.
context:
  tag: ""
  style: {tone: plain}
stages:
  - name: gather
    steps:
      - id: collect
        agent: press:collector
        prompt: | # {{comment}}
          List the changes of {{tag}}, for {{recipe.name}}.
        output: changes
      - id: each
        foreach: "{{changes.list}}"
        as: change
        steps:
          - {id: test, agent: press:tester, prompt: "Try {{change}}.", output: result}
          - {id: log, type: bash, command: "echo {{result}}", depends_on: [test]}
        collect: results
    approval: {prompt: "Go on with {{results}}?"}
  - name: write
    steps:
      - id: draft
        agent: press:writer
        prompt: Write up {{results}}, in a {{style.tone}} tone. Leave {{ jinja }} alone.
        depends_on: [collect, each]
        output: notes
        while_condition: "true"
        update_context: {turns: "{{_loop_iteration}} of {{notes}}"}
        break_when: "{{turns}} == 'done'"
"#;

fn recipe(changes: &[(&str, &str)]) -> String {
    format!("{BUNDLE}//- recipes/a.yaml\n{}", changed(RECIPE, changes))
}

#[track_caller]
fn check_recipe(old: &str, new: &str, expected: &[&str]) {
    check(&recipe(&[(old, new)]), expected);
    check(&recipe(&[(old, new)]).replace('\n', "\r\n"), expected);
}

#[test]
fn a_recipe_counts_only_inside_a_bundle() {
    let count = |fixture: &str| load(&Fixture::new(fixture)).documents().count();
    assert_eq!(count(&recipe(&[])), 1);
    assert_eq!(count(&format!("//- a.yaml\n{RECIPE}")), 0);
    assert_eq!(count(&format!("{BUNDLE}//- ci.yml\nname: ci\nsteps:\n  - script: make\n")), 0);
}

#[test]
fn a_slip_in_a_top_key_does_not_hide_a_recipe_among_others() {
    check_recipe("stages:", "stagse:", &["invalid-field name"]);
    let nameless = recipe(&[("name: release", "nmae: release"), ("press:tester", "press:testr")]);
    check(&nameless, &["unresolvable-agent press:testr"]);
    check(&format!("{BUNDLE}//- recipes/data.yaml\nname: data\nrows:\n  - id: 1\n"), &[]);
}

#[test]
fn a_recipe_that_is_too_large_is_refused() {
    let padding = "#".repeat(crate::model::MAX_FILE_BYTES as usize);
    check(&(recipe(&[]) + &padding), &["too-large "]);
}

#[test]
fn each_agent_resolves() {
    check_recipe("", "", &[]);
    check_recipe("press:tester", "press:testr", &["unresolvable-agent press:testr"]);
    check_recipe("press:writer", "self", &[]);
    check_recipe("press:writer", "'{{tag}}'", &["agent-unverified {{tag}}"]);
    check(
        &recipe(&[("press:tester", "far:a"), ("press:writer", "far:a")]),
        &["agent-unverified far:a"],
    );
}

#[test]
fn a_variable_is_set_before_it_is_read() {
    check_recipe("{{tag}}", "{{tga}}", &["unknown-variable tga"]);
    check_recipe("{{tag}}", "{{changes}}", &["unknown-variable changes"]);
    check_recipe("{{tag}}", "{{notes}}", &["unknown-variable notes"]);
    check_recipe("{{style.tone}}", "{{change}}", &["unknown-variable change"]);
    check_recipe("{{style.tone}}", "{{style.tnoe}}", &["unknown-variable tnoe"]);
    check_recipe("{{style.tone}}", "{{result}}", &[]);
    check_recipe("{{turns}}", "{{turn}}", &["unknown-variable turn"]);
    check_recipe("collect: results", "collect: resluts", &["unknown-variable results"]);
    check(&recipe(&[("        as: change\n", ""), ("{{change}}", "{{item}}")]), &[]);
}

#[test]
fn a_step_depends_on_an_earlier_one() {
    check_recipe("[collect, each]", "[colect, each]", &["unknown-step colect"]);
    check_recipe("[collect, each]", "[draft]", &["unknown-step draft"]);
    check_recipe("[collect, each]", "[test]", &["unknown-step test"]);
    check_recipe("[test]", "[collect, draft]", &["unknown-step draft"]);
}

#[test]
fn what_cannot_be_read_is_not_passed() {
    check_recipe("[test]", "test", &["invalid-field test"]);
    check_recipe("as: change", "as: a: b", &["idd-syntax : b"]);
    check_recipe("        collect:", "          - oops\n        collect:", &["invalid-field oops"]);
}

#[test]
fn what_idds_compiler_writes_is_sound() {
    let compiled = "name: a\nsteps:\n- {name: a-0, agent: self, instruction: Go}\n- name: b-1\n  agent: self\n  \
                    instruction: Go on\n  depends_on: [a-0]\n  context: {include: ['{{steps.a.result}}']}\n";
    check(&format!("{BUNDLE}//- a.yaml\n{compiled}"), &[]);
}

#[test]
fn the_plan_has_a_wave_for_each_step() {
    let planned = &plan(&recipe(&[("id: log", "id: test")]), &["recipes/a.yaml"])[0];
    assert_eq!(
        planned["waves"],
        json!([["collect"], ["each"], ["test"], ["test (step 4)"], ["draft"]])
    );
    assert_eq!(
        planned["flows"][0],
        json!({"from": "collect", "output": "changes", "to": "each", "input": "changes"})
    );
    assert_eq!(
        planned["agents"]["draft"],
        json!({"ref": "press:writer", "role": null, "stage": "write", "behaviors": []})
    );
}

#[test]
fn each_included_agent_resolves() {
    let list = "agents:\n  include: [press:agents/writer, press:editor]\n";
    let expected = ["unresolvable-agent press:editor"];
    check(&format!("{BUNDLE}//- behaviors/a.yaml\n{list}"), &expected);
    check(&format!("{BUNDLE}//- a.md\n---\nbundle: {{name: a}}\n{list}---\n"), &expected);
    check(&changed(BUNDLE, &[("press}\n", &format!("press}}\n{list}"))]), &expected);
    check(&format!("{BUNDLE}//- other-tool.yaml\n{list}"), &[]);
}

#[test]
fn renaming_an_agent_reaches_recipes_and_included_agents() {
    let fixture = Fixture::new(&format!(
        "{}//- behaviors/a.yaml\nagents: {{include: [press:agents/writer]}}",
        recipe(&[])
    ));
    let catalogue = load(&fixture);
    let symbol = &catalogue.occurrences()[&path("behaviors/a.yaml")][0].symbol;
    let changes = catalogue.rename(&fixture.files, symbol, "author").unwrap();
    let changed: Vec<_> =
        changes.iter().map(|change| slashed(change.path(), Path::new(ROOT))).collect();
    assert_eq!(changed, ["behaviors/a.yaml", "recipes/a.yaml", "agents/writer.md"]);
}
