use crate::ide::testing::{check_definition, hover, world};
use crate::testing::Fixture;

const BUNDLE: &str = "
//- bundle.yaml
bundle: {name: press}
//- agents/tester.md
//- agents/writer.md
---
meta: {name: writer, description: Drafts <b>notes</b>.}
---
";

const START: &str = "//- a.idd.yaml
composition:
  intent: {values: [accuracy over speed]}
  agents:
    - tester
    - {ref: press:writer, role: author, inputs: [log]}
";

#[track_caller]
fn check_completion(text: &str, expected: &[&str]) {
    let fixture = Fixture::new(&format!("{BUNDLE}{text}"));
    let (path, offset) = fixture.cursor();
    let items = super::complete(&world(&fixture), path, offset).unwrap_or_default().items;
    let inserted: Vec<_> = items.into_iter().map(|item| item.text.unwrap_or(item.label)).collect();
    assert_eq!(inserted, expected, "{text}");
}

#[test]
fn a_hover_shows_where_each_behaviour_came_from() {
    let rest = "  behaviors:
    composition: [cite commits, {tone: formal}]
    role_specific: {author: [{tone: plain}]}
  sequence: [after: tester -> wri$0ter]";
    insta::assert_snapshot!(hover(&format!("{BUNDLE}{START}{rest}")), @r"
    Agent `writer`, role `author`

    Drafts \<b>notes\</b>.

    Defined in `agents/writer.md`

    **Behaviours**

    - `cite commits` (composition)
    - `tone: plain` (role), overrides `tone: formal` (composition)

    **Values**

    - accuracy over speed
    ");
}

#[test]
fn a_hover_on_an_agent_without_a_file_says_what_it_can() {
    insta::assert_snapshot!(hover("//- a.idd.md\n## Agents\n- Lead Wri$0ter (author)"), @r"
    Agent `lead-writer`, role `author`

    No behaviours apply.
    ");
}

#[test]
fn any_part_of_a_reference_leads_to_the_agents_file() {
    let agent = "//- agents/a.md\n---\nname: a\n#     ^\n---\n";
    check_definition(&format!("{agent}//- a.idd.yaml\nagents: ['@agents/$0a']"));
    check_definition(&format!("{agent}//- a.idd.yaml\nagents: [a]\nsequence: [parallel: [$0a]]"));
    let fixture = Fixture::new(
        "//- behaviors/b.md\n//- agents/a.md\n//- a.idd.md\n## Who\n- @ag$0ents/a\n## How\n- behaviors/b",
    );
    let (path, offset) = fixture.cursor();
    let target =
        |offset| crate::ide::definition(&world(&fixture), path, offset).unwrap().1.remove(0).path;
    assert!(
        target(offset).ends_with("agents/a.md") && target(offset + 20).ends_with("behaviors/b.md")
    );
}

#[test]
fn an_alias_is_defined_by_its_entry() {
    check_definition(
        "//- a.idd.yaml\nagents: [{ref: self, as: me}]\n#                        ^^\nsequence: [after: m$0e -> me]",
    );
}

#[test]
fn references_are_completed_in_a_file_that_does_not_parse() {
    check_completion(&format!("{START}    - ref: \"@agents/w$0"), &["@agents/writer\""]);
    check_completion(&format!("{START}    - ref: wri$0"), &["\"@agents/writer\""]);
    check_completion(&format!("{START}    - press:$0"), &["press:tester", "press:writer"]);
    check_completion(
        "//- a.idd.json\n{\"agents\": [{\"role\": \"x\", \"name\": \"te$0",
        &["@agents/tester\"", "@agents/writer\""],
    );
    check_completion("//- a.idd.md\n## Agents\n1. tes$0", &["@agents/tester"]);
}

#[test]
fn ids_ports_roles_and_keys_are_completed() {
    let check =
        |rest: &str, expected: &[&str]| check_completion(&format!("{START}{rest}"), expected);
    check("  sequence:\n  - parallel: [tester, $0", &["tester", "writer"]);
    check("  sequence:\n    - after: \"tester -> w$0\"", &["writer"]);
    check("  context_flows:\n    - tester.output.log -> writer.$0", &["writer.input.log"]);
    check("  context_flows:\n    - {to: x, from: tester.$0", &["tester.output."]);
    check("  behaviors:\n    role_specific:\n      $0", &["author: "]);
    check("  behaviors:\n    agent_specific:\n      tester: [a]\n      w$0", &["writer: "]);
    check("  trigger: {activation: now, confirmation: h$0}", &["human"]);
    check("  trigger:\n    activation: c$0", &[]);
    check("  seq$0", &["sequence: "]);
}

#[test]
fn a_completion_holds_the_cursor_wherever_it_stands() {
    let rest = "  context_flows: [é.output.😀 → writer.input.log] # é: [\r\n  sequence: {after: 'a";
    let world = world(&Fixture::new(&format!("{BUNDLE}{START}{rest}")));
    let path = crate::testing::path("a.idd.yaml");
    for (offset, _) in world.text(&path).char_indices() {
        assert!(
            super::complete(&world, &path, offset).is_none_or(|found| found.span.touches(offset))
        );
    }
}

#[test]
fn a_rename_warns_of_a_composition_that_cannot_be_read() {
    let fixture = Fixture::new(&format!("{BUNDLE}//- a.idd.yaml\nagents: [tes$0ter]"));
    let too_large = vec![b' '; crate::model::MAX_FILE_BYTES as usize + 1];
    fixture.files.write(&crate::testing::path("b.idd.yaml"), too_large);
    let (world, (path, offset)) = (world(&fixture), fixture.cursor());
    let rename = |name| crate::ide::rename(&world, path, offset, name);
    assert!(rename("checker").unwrap().warning.unwrap().contains("b.idd.yaml` could not be read"));
    assert!(rename("off").unwrap_err().contains("YAML does not read it as text"));
}

const RECIPE: &str = "//- a.yaml
name: release
context: {tag: v1}
steps:
  - {id: collect, agent: press:tester, prompt: Go, output: changes}
  - id: draft
    output: notes
";

#[test]
fn a_recipe_completes_agents_earlier_steps_and_variables() {
    let check =
        |rest: &str, expected: &[&str]| check_completion(&format!("{RECIPE}{rest}"), expected);
    check("    agent: $0", &["press:tester", "press:writer", "self"]);
    check("    depends_on: [$0", &["collect"]);
    check("    depends_on:\n      - $0", &["collect"]);
    check("    prompt: |\n      Use {{ch$0}}", &["changes"]);
    check("    prompt: Use {{no$0", &[]);
    check("    break_when: '{{no$0}}'", &["notes"]);
    check_completion(
        "//- behaviors/a.yaml\nagents:\n  include:\n    - press:w$0",
        &["press:writer"],
    );
    check_completion(
        "//- behaviors/a.yaml\nagents:\n  include:\n    - press:agents/w$0",
        &["press:agents/writer"],
    );
}

#[test]
fn a_name_in_a_recipe_leads_to_its_definition() {
    let start = "//- bundle.yaml\n//- a.yaml\nname: a\nsteps:\n";
    check_definition(&format!("{start}- id: ab\n#     ^^\n- depends_on: [a$0b]"));
    check_definition(&format!(
        "{start}- output: ab\n#         ^^\n- prompt: |\n    {{{{a$0b.c}}}}"
    ));
    check_definition(&format!(
        "//- agents/a.md\n---\nname: a\n#     ^\n---\n{start}- agent: ag$0ents/a"
    ));
}

#[test]
fn variables_agents_and_keys_have_a_hover() {
    let in_recipe = |rest: &str| hover(&format!("{BUNDLE}{RECIPE}{rest}"));
    assert!(in_recipe("    prompt: Use {{cha$0nges}}").ends_with("From the step collect."));
    assert!(in_recipe("    prompt: Use {{t$0ag}}").ends_with("Its default is `v1`."));
    assert!(in_recipe("    agent: pr$0ess:writer").contains("Drafts"));
    assert!(in_recipe("    fore$0ach: x").contains("once for each"));
    assert!(hover(&format!("{START}  trigger: {{confirm$0ation: auto}}")).contains("`human`"));
}

#[test]
fn every_key_of_a_composition_is_described() {
    use crate::idd::{Form, Kind, keys_under};
    for form in [Form::Yaml, Form::Json] {
        for &parent in ["composition"].iter().chain(keys_under("composition", form)) {
            for key in keys_under(parent, form) {
                assert!(super::keys::describe(Kind::Composition, parent, key).is_some(), "{key}");
            }
        }
    }
}

#[test]
fn a_composition_is_outlined_by_its_parts_and_agents() {
    let world = world(&Fixture::new(&format!("{BUNDLE}{START}  name: release")));
    let symbols = crate::ide::document_symbols(&world, &crate::testing::path("a.idd.yaml"));
    let names: Vec<_> = symbols.iter().map(|symbol| symbol.name.as_str()).collect();
    assert_eq!(names, ["release", "intent", "agents", "tester", "writer"]);
}

#[test]
fn an_empty_file_is_offered_a_skeleton_that_lacks_only_its_intent() {
    for name in ["a.idd.yaml", "a.idd.md", "a.idd.json"] {
        let (fixture, path) = (Fixture::new(&format!("//- {name}\n")), crate::testing::path(name));
        let empty = world(&fixture);
        assert!(super::skeleton(&empty, &path).is_some());
        let items = super::complete(&empty, &path, 0).unwrap().items;
        fixture.files.write(&path, crate::text::expanded_snippet(items[0].text(), ""));
        let filled = world(&fixture);
        let codes: Vec<_> = filled.findings(&path).iter().map(|(_, it)| it.rule.code).collect();
        assert_eq!(
            codes,
            ["missing-intent", "missing-scope", "missing-success-criteria"],
            "{name}"
        );
        assert!(super::skeleton(&filled, &path).is_none());
    }
}
