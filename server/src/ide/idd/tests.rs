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
