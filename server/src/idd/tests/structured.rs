//! The YAML and JSON forms, and the rules that only YAML can break.

use serde_json::json;

use super::*;
use crate::idd::recognise::recognise;

pub(super) const DECOMPOSITION: &str = r#"{"decomposition": {
  "intent": {"goal": "Publish", "success_criteria": "listed", "scope_in": ["a"], "scope_out": "b"},
  "trigger": {"activation": "now", "pre_conditions": [], "confirmation": "auto"},
  "agents": [{"name": "Writer", "role": "author"}, {"name": "self"}, {"name": "writer"}],
  "context": {"provided": "a log"}, "behaviors": [{"name": "cite commits"}],
  "raw_input": "", "confidence": 0.9}, "status": "pending"}"#;

#[track_caller]
fn check_json(old: &str, new: &str, expected: &[&str]) {
    check(&format!("{BUNDLE}//- a.json\n{}", changed(DECOMPOSITION, &[(old, new)])), expected);
}

#[test]
fn a_file_is_recognised_by_its_name_or_its_keys() {
    let is = |name: &str, text| recognise(Path::new(name), text).is_some();
    assert!(is("a.idd.yml", "") && is("a.idd.md", "") && is("a.idd.json", "["));
    assert!(is("a.yml", "x: [\ncomposition:\n  # why\n  name: a\n  triggers: {"));
    assert!(is("a.yml", "composition: {name: a, intent: {}}"));
    assert!(!is("a.yml", "composition:\n  spec:\n    intent: x\nintent: y"));
    assert!(!is("a.yml", "x:\n  composition:\n    intent: x"));
    assert!(!is("a.yml", "composition: {spec: {intent: x}}") && !is("a.txt", SOUND));
    assert!(is("a.json", DECOMPOSITION) && !is("a.json", r#"{"intent": {}, "agents": []}"#));
}

#[test]
fn sound_compositions_have_no_findings() {
    check(&bundle(&[]), &[]);
    check(&bundle(&[]).replace('\n', "\r\n"), &[]);
    check_change("goal:", "x-owner: me\n    objective:", &[]);
    check_change("triggers:\n    - {", "trigger: {", &[]);
    check_change("- ref: \"@agents/tester\"", "- press:agents/tester.md", &[]);
    check_change("\"[collector, tester] -> writer\"", "Collector, tester → [writer]", &[]);
    check_json("", "", &[]);
}

#[test]
fn a_syntax_error_is_all_that_is_reported() {
    check(&bundle(&[("name: release", "name: a: b"), ("human", "boss")]), &["idd-syntax : b"]);
    check_json("0.9}", "0.5,}", &["idd-syntax }, \"status\": \"pending\"}"]);
}

#[test]
fn an_empty_named_file_lacks_the_three_required_parts() {
    for name in ["a.idd.yaml", "a.idd.md"] {
        check(
            &format!("//- {name}\n"),
            &["missing-agents ", "missing-intent ", "missing-trigger "],
        );
    }
}

#[test]
fn each_document_is_a_composition() {
    let second =
        changed(SOUND, &[("release\n", "other\n"), ("Publish", "Draft"), ("human", "boss")]);
    check(
        &format!("{}---\nkind: other\n---\n{second}", bundle(&[])),
        &["unknown-confirmation boss"],
    );
}

#[test]
fn a_value_of_the_wrong_type_is_not_also_missing() {
    check_change("[every change is listed]", "listed", &["invalid-field listed"]);
    check_change("Publish accurate release notes", "[a]", &["invalid-field [a]"]);
    check_change("[marketing]", "{a: b}", &["invalid-field {a: b}"]);
    check_change("a tag is pushed", "3", &["invalid-field 3"]);
    check_change("- ref: \"@agents/tester\"", "- ref: [x]", &["invalid-field [x]"]);
    check_change("  sequence:\n", "  sequence: soon\n  x-old:\n", &["invalid-field soon"]);
    check_change("  agents:\n", "  agents: 3\n  x-old:\n", &["invalid-field 3"]);
    check_json("\"name\": \"self\"", "\"role\": \"x\"", &["invalid-field {\"role\": \"x\"}"]);
}

#[test]
fn the_first_of_a_repeated_key_counts() {
    check_change("    values:", "    scope_in: []\n    values:", &["invalid-field scope_in"]);
    check_change("    values:", "    x-note: a\n    x-note: b\n    values:", &[]);
    check_change(
        "  triggers:",
        "  intent: {goal: b}\n  intent: {}\n  triggers:",
        &["multiple-intents intent"; 2],
    );
    check_change("    values:", "    objective: b\n    values:", &["multiple-intents objective"]);
    check_json("\"raw_input\"", "\"intent\": {}, \"raw_input\"", &["multiple-intents intent"]);
}

#[test]
fn an_unquoted_after_is_read_and_reported() {
    let quoted = "\"[collector, tester] -> writer\"";
    let found = "after-not-yaml [collector, tester] -> [writer]";
    check_change(quoted, "[collector, tester] -> [writer]  # last", &[found]);
    check_change(&format!("after: {quoted}"), "{after: [collector, tester] -> [writer]}", &[found]);
    check_change(
        quoted,
        "[collector, testr] → writer",
        &["after-not-yaml [collector, testr] → writer", "unknown-agent testr"],
    );
    check_change("role: author}", "role: author}\n  x-note: |\n    after: [a] -> b", &[]);
}

#[test]
fn a_broken_sequence_switches_the_order_checks_off() {
    let after = "after: \"[collector, tester] -> writer\"";
    for entry in [
        "after: a -> b -> c",
        "after: \"[] -> writer\"",
        "parallel: writer",
        "writer",
        "then: writer",
    ] {
        check_change(after, entry, &[&format!("malformed-sequence {entry}")]);
    }
    check_change("-> writer\"", "-> nobody\"", &["unknown-agent nobody"]);
    check_change(
        after,
        "after: writer -> writer\n    - after: tester -> collector\n    - after: collector -> Tester",
        &["sequence-cycle writer", "sequence-cycle Tester"],
    );
}

#[test]
fn precedence_follows_chains_and_ignores_position() {
    let chain = "after: tester -> writer\n    - after: collector -> tester";
    let changes = [
        ("parallel: [collector, tester]", chain),
        ("    - after: \"[collector, tester] -> writer\"\n", ""),
    ];
    check(&bundle(&changes), &[]);
    assert_eq!(
        plan(&bundle(&changes), &["a.yaml"])[0]["waves"],
        json!([["collector"], ["tester"], ["writer"]])
    );
    check(
        &format!("{}    - parallel: [writer, collector]\n", bundle(&changes)),
        &["parallel-conflict writer"],
    );
}

#[test]
fn a_flow_against_the_sequence_says_how() {
    let flow = "collector.output.changes -> writer.input.changes";
    let message = |changes: &[(&str, &str)]| {
        let found = load(&Fixture::new(&bundle(changes))).findings(&path("a.yaml"));
        assert_eq!(found.len(), 1, "{found:?}");
        found[0].message.clone()
    };
    assert!(message(&[(flow, "collector.output.a -> tester.input.a")]).contains("parallel"));
    assert!(message(&[(flow, "writer.output.a -> tester.input.a")]).contains("reversed"));
    assert!(message(&[(flow, "writer.output.a -> writer.input.a")]).contains("same agent"));
    assert!(message(&[("[collector, tester] ->", "tester ->")]).contains("unordered"));
    check(
        &bundle(&[("    - after: \"[collector, tester] -> writer\"\n", "")]),
        &["agent-unsequenced @agents/writer"],
    );
}

#[test]
fn a_faulty_flow_switches_undeclared_flows_off() {
    let with = |old, new| bundle(&[("role: author", "inputs: [changes]"), (old, new)]);
    check(&with("writer.input.changes", "writer.input.chnages"), &["unknown-port chnages"]);
    check(&with("writer.input.changes", "writer.changes"), &["malformed-flow writer.changes"]);
    check(&with("-> writer.input", "-> nobody.input"), &["unknown-agent nobody"]);
    check(&with("[changes]}", "[changes, log]}"), &["undeclared-flow log"]);
}

#[test]
fn an_instruction_may_name_only_what_flows_to_it() {
    let instruction = "- ref: \"@agents/writer\"\n      instruction: >\n        Turn collector.output.changes and\n        \
                       tester.output.log into writer.output.notes, like other.output.x.";
    check_change(
        "- {ref: \"@agents/writer\", role: author}",
        instruction,
        &["undeclared-flow tester.output.log"],
    );
}

#[test]
fn a_narrower_behaviour_wins_silently_and_a_repeat_does_not() {
    let with = |levels: &str| bundle(&[("  sequence:", &format!("    {levels}\n  sequence:"))]);
    let levels = "role_specific: {author: [{tone: warm}]}\n    agent_specific: {writer: [{tone: plain}, never cite commits]}";
    check(&with(levels), &[]);
    assert_eq!(
        plan(&with(levels), &["a.yaml"])[0]["agents"]["writer"]["behaviors"],
        json!([{"behavior": "tone: plain", "level": "agent"}, {"behavior": "never cite commits", "level": "agent"}])
    );
    check(
        &with("agent_specific: {writer: [Always cite commits]}"),
        &["duplicate-behavior Always cite commits"],
    );
    check(
        &with("agent_specific: {writer: [Don't guess, no guess]}"),
        &["duplicate-behavior no guess"],
    );
    check(
        &with("agent_specific: {writer: [guess, {guess: off}]}"),
        &["behavior-conflict guess: off"],
    );
    let everywhere = "agent_specific: {writer: [cite commits], tester: [cite commits], collector: [cite commits]}";
    check(&with(everywhere), &["duplicate-behavior cite commits"; 3]);
}

#[test]
fn confidence_has_three_bands() {
    for (score, expected) in [
        ("0", "low"),
        ("0.699", "low"),
        ("0.7", "medium"),
        ("0.899", "medium"),
        ("1.1", "invalid"),
        ("true", "invalid"),
        ("85%", "invalid"),
        (".nan", "invalid"),
    ] {
        check_change(
            "role: author",
            &format!("confidence: {score}"),
            &[&format!("confidence-{expected} {score}")],
        );
    }
    check_change("role: author", "confidence: 0.9", &[]);
    check_change("role: author", "confidence: 1", &[]);
}

#[test]
fn values_may_chain_but_not_circle() {
    check_change("speed]", "speed over cost, accuracy over cost]", &[]);
    check_change(
        "speed]",
        "speed over cost, Cost over Accuracy, a over b]",
        &["value-cycle Cost over Accuracy"],
    );
    check_change(
        "speed]",
        "speed, over it, overall]",
        &["value-not-ordering over it", "value-not-ordering overall"],
    );
}

#[test]
fn only_a_reference_ties_a_goal_to_an_agent() {
    check_change("accurate release notes", "what the writer and/or agents/other wrote", &[]);
    check_change(
        "accurate release notes",
        "what press:writer wrote for @tester.",
        &["primitive-names-agent press:writer", "primitive-names-agent @tester"],
    );
    check_change(
        "cite commits",
        "obey agents/writer.md",
        &["primitive-names-agent agents/writer.md"],
    );
}

#[test]
fn thousands_of_agents_in_a_chain_are_ordered() {
    let ids: Vec<_> = (0..3000).map(|n| format!("a{n}")).collect();
    let agents: String = ids.iter().map(|id| format!("    - {{ref: self, as: {id}}}\n")).collect();
    let afters: String =
        ids.windows(2).map(|p| format!("    - after: {} -> {}\n", p[0], p[1])).collect();
    let start = SOUND.split("  agents:").next().unwrap();
    check(&format!("//- a.yaml\n{start}  agents:\n{agents}  sequence:\n{afters}"), &[]);
}

#[test]
fn an_unquoted_reference_is_told_to_be_quoted() {
    let text = changed(SOUND, &[("\"@agents/tester\"", "@agents/tester")]);
    let refusal = crate::idd::forms::lower(
        &path("a.yaml"),
        &text,
        crate::idd::Form::Yaml,
        &Default::default(),
    )
    .refusal;
    assert!(refusal.unwrap().message.ends_with("starts with `@` in quotes"));
}

#[test]
fn a_finding_is_about_its_agent_key_or_entry_or_else_its_composition() {
    let cases = [
        ("ref: \"@agents/tester\"", "{as: tester, ref: nobody}", "tester"),
        ("[collector, tester] ->", "collector ->", "writer"),
        ("-> writer.", "-> wirter.", "wirter"),
        ("values:", "valeus:", "valeus"),
        ("[marketing]", "marketing", "scope_out"),
        ("accuracy over speed", "accuracy", "accuracy"),
        ("[every change is listed]", "[]", "release"),
        ("writer.input.changes", "writer.changes", "release"),
    ];
    for (old, new, expected) in cases {
        let found = load(&Fixture::new(&bundle(&[(old, new)]))).findings(&path("a.yaml"));
        let subjects: Vec<_> = found.iter().map(|finding| finding.subject.as_str()).collect();
        assert_eq!(subjects, [expected], "{new}");
    }
}

#[test]
fn a_fault_that_two_agents_share_through_an_alias_is_reported_once() {
    let shared = "{as: collector, ref: &gone nobody}\n    - {as: tester, ref: *gone}";
    let both = "ref: \"@agents/collector\"\n    - ref: \"@agents/tester\"";
    check_change(both, shared, &["unresolvable-agent nobody"]);
}

#[test]
fn the_agents_of_a_decomposition_run_one_after_another() {
    let planned = plan(&format!("{BUNDLE}//- a.json\n{DECOMPOSITION}"), &["a.json"]);
    assert_eq!(planned[0]["waves"], json!([["writer"], ["self"], ["writer"]]));
    assert_eq!(planned[0]["ordered"], true);
}
