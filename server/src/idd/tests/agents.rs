//! Finding agents' files, and the tests that they must pass.

use super::*;

const REMOTE: &str =
    "//- bundle.yaml\nincludes: [{bundle: 'git+https://example.invalid/x@main'}]\n";

fn lone(entry: &str, others: &str) -> String {
    let start = SOUND.split("  agents:").next().unwrap();
    format!("{others}//- flows/a.yaml\n{start}  behaviors: [cite commits]\n  agents: [{entry}]\n")
}

/// The file that an entry resolves to, or the code that is reported for it.
#[track_caller]
fn check_agent(entry: &str, others: &str, expected: &str) {
    let catalogue = load(&Fixture::new(&lone(entry, others)));
    let profile = &catalogue.document(&path("flows/a.yaml")).unwrap().compositions[0].profiles[0];
    let found = match &catalogue.findings(&path("flows/a.yaml"))[..] {
        [] => profile
            .as_ref()
            .map(|profile| slashed(&profile.path, Path::new(ROOT)))
            .unwrap_or_default(),
        [finding] => finding.rule.code.to_owned(),
        several => panic!("{several:?}"),
    };
    assert_eq!(found, expected, "{entry}");
}

#[test]
fn every_spelling_of_a_reference_finds_the_file() {
    for entry in
        ["press:writer", "'@press:agents/writer.md'", "agents/writer", "'@agents/writer'", "Writer"]
    {
        check_agent(entry, BUNDLE, "agents/writer.md");
    }
    check_agent("self", "", "");
    check_agent("press:editor", BUNDLE, "unresolvable-agent");
    check_agent("elsewhere:writer", BUNDLE, "agent-unverified");
}

#[test]
fn the_nearest_bundle_comes_before_the_workspace() {
    let nested = "//- flows/bundle.md\n//- flows/agents/a.md\n//- agents/a.md\n//- agents/b.md\n";
    check_agent("agents/a", nested, "flows/agents/a.md");
    check_agent("agents/b", nested, "agents/b.md");
}

#[test]
fn a_namespace_may_be_moved_or_configured() {
    let moved = "//- bundle.md\n---\nbundle: {name: p, namespace_root: src}\n---\n//- src/agents/a.md\n//- agents/b.md\n";
    check_agent("p:a", moved, "src/agents/a.md");
    check_agent("p:b", moved, "unresolvable-agent");
    check_agent(
        "lib:a",
        "//- flowline.toml\nidd.bundles.lib = 'vendor'\n//- vendor/agents/a.md\n",
        "vendor/agents/a.md",
    );
}

#[test]
fn only_a_bare_name_is_looked_for_in_includes() {
    let includes = "//- bundle.yaml\nincludes: [./one, {bundle: two}]\n//- one/bundle.yaml\nincludes: [..]\n\
                    //- one/agents/a.md\n//- b/bundle.yaml\nbundle: {name: two}\n//- b/agents/a.md\n";
    check_agent("a", includes, "b/agents/a.md");
    check_agent("agents/a", includes, "unresolvable-agent");
    check_agent("z", includes, "unresolvable-agent");
    check_agent("z", REMOTE, "agent-unverified");
    check_agent("agents/z", REMOTE, "unresolvable-agent");
}

#[test]
fn a_test_is_skipped_when_its_data_is_absent() {
    let agent = |front: &str| format!("//- agents/a.md\n---\n{front}\n---\n");
    let needy = "{ref: a, needs: [SQL]}";
    check_agent(needy, &agent("meta: {name: a}"), "agents/a.md");
    check_agent(needy, &agent("meta: {capabilities: [sql]}"), "agents/a.md");
    check_agent(needy, &agent("capabilities: [prose]"), "unresolvable-agent");
    check_agent("a", &agent("constraints: [never cite commits]"), "unresolvable-agent");
    let tooled = agent("tools: [git, {module: tool-web}]");
    check_agent("a", &tooled, "agents/a.md");
    check_agent(
        "a",
        &format!("{tooled}//- flowline.toml\nidd.tools = ['git']\n"),
        "unresolvable-agent",
    );
    check_agent(
        "a",
        &format!("{tooled}//- flowline.toml\nidd.tools = ['git', 'tool-web']\n"),
        "agents/a.md",
    );
}

#[test]
fn a_role_is_filled_by_the_first_agent_that_passes() {
    let able = "---\ncapabilities: [sql]\n";
    let agents = format!(
        "//- agents/a.md\n//- agents/b.md\n{able}constraints: no cite commits\n---\n\
         //- agents/c.md\n{able}---\n//- agents/d.md\n{able}---\n"
    );
    check_agent("{role: analyst, needs: [sql]}", &agents, "agents/c.md");
    check_agent("{role: analyst, needs: [maps]}", &agents, "unresolvable-agent");
}

#[test]
fn a_bare_role_is_a_name_or_else_a_capability() {
    let agents =
        "//- agents/a.md\n---\ncapabilities: [ux design]\n---\n//- agents/tech-writer.md\n";
    check_agent("{role: Tech Writer, context: [the log]}", agents, "agents/tech-writer.md");
    check_agent("{role: UX design}", agents, "agents/a.md");
    check_agent("{role: analyst}", agents, "unresolvable-agent");
    check_agent("{role: analyst}", REMOTE, "agent-unverified");
}

#[test]
fn each_folder_above_counts_up_to_the_root_of_the_repository() {
    let agents = "//- agents/a.md\n//- agents/b.md\n//- flows/agents/a.md\n";
    check_agent("agents/a", agents, "flows/agents/a.md");
    check_agent("agents/b", agents, "agents/b.md");
    check_agent("agents/b", &format!("{agents}//- flows/.git/HEAD\n"), "unresolvable-agent");
}

#[test]
fn an_intent_and_a_trigger_may_be_references() {
    let with = |intent: &str, trigger: &str| {
        format!(
            "{BUNDLE}//- intents/notes.md\n---\ngoal: Tell users\n---\n//- triggers/tag.yaml\n\
             //- a.idd.yaml\nintent: {intent}\ntriggers: [{trigger}]\nagents: [writer]\n"
        )
    };
    let sound = with("'@intents/notes'", "press:tag, {ref: triggers/tag.yaml}, tag");
    check(&sound, &[]);
    assert_eq!(plan(&sound, &["a.idd.yaml"])[0]["goal"], "Tell users");
    check(
        &with("{ref: intents/nots}", "triggers/tga"),
        &["missing-intent intents/nots", "missing-trigger triggers/tga"],
    );
    check(&with("far:notes", "nightly"), &["agent-unverified far:notes", "invalid-field nightly"]);
    check(&with("[notes, notes]", "tag"), &["multiple-intents notes"]);
}

#[test]
fn a_misspelt_name_is_reported_once() {
    check_change("@agents/writer", "@agents/wirter", &["unresolvable-agent @agents/wirter"]);
    check_change("role: author", "as: wirter", &["unknown-agent writer"]);
    check_change(
        "@agents/writer",
        "far:wirter",
        &["agent-unverified far:wirter", "unknown-agent writer"],
    );
}

#[test]
fn a_misspelt_key_is_reported_once_and_fails_if_its_absence_would() {
    use crate::model::Severity::{Error, Warning};
    for (key, typo, severity) in [
        ("  agents:", "  agnets:", Error),
        ("goal:", "gaol:", Error),
        ("sequence:", "sequense:", Error),
        ("activation:", "activaton:", Error),
        ("ref:", "reff:", Error),
        ("scope_in:", "scope_ni:", Warning),
    ] {
        let found = load(&Fixture::new(&bundle(&[(key, typo)]))).findings(&path("a.yaml"));
        let found: Vec<_> = found.iter().map(|it| (it.rule.code, it.severity)).collect();
        assert_eq!(found, [("unknown-field", severity)], "{typo}");
    }
}

#[test]
fn manner_words_can_be_replaced() {
    let words = "//- flowline.toml\nidd.manner_words = ['Hurried']\n";
    check_agent("{ref: self, as: careful-one}", words, "");
    check_agent("{ref: self, as: hurried_one}", words, "agent-name-has-behavior");
}

#[test]
fn faults_of_the_settings_are_located() {
    let text = "[idd]\ntools = ['a', 1]\nbundles = {a = 2}\nmanner_word = []\n";
    let files = Fixture::new(&format!("//- flowline.toml\n{text}")).files;
    let config = Config::read(&Preferences::read(&files, &path("flowline.toml"), &[]));
    let found: Vec<_> = config.findings.iter().map(|f| (f.rule.code, f.span.of(text))).collect();
    assert_eq!(
        found,
        [("invalid-config", "1"), ("invalid-config", "2"), ("ignored-key", "manner_word")]
    );
}
