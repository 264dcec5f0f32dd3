//! A flow's generated files, its report and its live composition.

use serde_json::{Value, json};

use crate::flow::{CLAUDE, DEV, REVIEW};
use crate::support::{Editor, Sandbox};

const DEV_FILE: &str = ".claude/agents/dev.md";
const MANIFEST: &str = ".beadloom/flow-manifest.json";

fn sent(editor: &mut Editor, method: &str) -> Value {
    let find =
        |editor: &mut Editor| editor.received.iter().find(|one| one["method"] == method).cloned();
    editor.wait(method, find)["params"].clone()
}

#[test]
fn write_repairs_all_but_a_hand_edit_and_says_so() {
    let sandbox = Sandbox::example("adopted-flow");
    sandbox.replace(REVIEW, "Ask", "Always ask");
    sandbox.replace(DEV_FILE, "# Developer\n", "# Developer\nBy hand.\n");
    sandbox.remove(".claude/agents/test.md");
    sandbox.replace("templates/agentic_flow/CLAUDE.md.txt", "#", "<!-- beadloom:composed -->\n#");
    let run = sandbox.run(&["compose", "--write"]);
    assert!(run.code == 1 && run.stderr.contains("dev.md was left alone"), "{run:?}");
    assert_eq!(
        sandbox.check(".", &[]),
        [format!("{DEV_FILE}:5 error artifact-hand-edited `By hand.`")]
    );
    sandbox.remove(DEV_FILE);
    let written = sandbox.run(&["compose", "--write", "--format", "json"]).json();
    assert_eq!(written["written"], json!([DEV_FILE]));
    assert_eq!(
        sandbox.run(&["compose", "--write"]).stdout,
        "The generated files are up to date.\n"
    );
}

#[test]
fn diff_writes_nothing_and_applying_it_leaves_nothing_to_write() {
    let sandbox = Sandbox::example("adopted-flow");
    sandbox.replace(DEV, "Add", "Always add");
    sandbox.write(DEV_FILE, sandbox.read(DEV_FILE).replace('\n', "\r\n"));
    sandbox.remove(".claude/agents/test.md");
    sandbox.replace("templates/agentic_flow/CLAUDE.md.txt", "#", "<!-- beadloom:composed -->\n#");
    let preview = sandbox.run(&["compose", "--diff"]);
    assert!(preview.code == 1 && preview.stdout.contains("\n+Always add a"), "{preview:?}");
    let files = json!([DEV_FILE, ".claude/agents/test.md", ".claude/CLAUDE.md", MANIFEST]);
    assert_eq!(sandbox.run(&["compose", "--diff", "--format", "json"]).json()["files"], files);

    sandbox.write("preview.diff", &preview.stdout);
    sandbox.git(".", &["apply", "preview.diff"]);
    let again = sandbox.run(&["compose", "--diff"]);
    assert_eq!((again.code, &*again.stdout), (0, ""));
}

#[test]
fn templates_that_may_be_older_are_written_only_after_a_warning() {
    let (sandbox, install) = (Sandbox::example("adopted-flow"), Sandbox::example("flow"));
    install.replace("templates/roles/core/dev.md.txt", "# Developer", "# Coder");
    let templates = install.path("templates");
    let run = |words: &[&str]| {
        sandbox.run(&[words, &["--templates", templates.to_str().unwrap()]].concat())
    };
    assert!(run(&["check", "--fix"]).stdout.contains("made from other templates"));
    assert!(sandbox.read(DEV_FILE).contains("# Developer"));
    for flag in ["--diff", "--write"] {
        let said = run(&["compose", flag]).stderr;
        assert!(said.starts_with("warning: ") && said.contains("may be older"), "{said}");
    }
    assert!(sandbox.read(DEV_FILE).contains("# Coder"));
}

#[test]
fn a_file_that_cannot_be_written_keeps_its_old_digest() {
    let sandbox = Sandbox::example("adopted-flow");
    let digest = || {
        serde_json::from_str::<Value>(&sandbox.read(MANIFEST)).unwrap()["written"][DEV_FILE].clone()
    };
    let before = digest();
    sandbox.replace(DEV, "Add", "Always add");
    let mut permissions = sandbox.path(DEV_FILE).metadata().unwrap().permissions();
    permissions.set_readonly(true);
    std::fs::set_permissions(sandbox.path(DEV_FILE), permissions).unwrap();
    let run = sandbox.run(&["compose", "--write"]);
    assert!(run.code == 1 && run.stderr.contains("dev.md cannot be written"), "{run:?}");
    assert_eq!(digest(), before);
}

#[test]
fn duties_prints_the_matrix_and_what_was_not_inspected() {
    let sandbox = Sandbox::example("flow");
    sandbox.remove(REVIEW);
    sandbox.write(".beadloom/flow/roles/qa.md", "<!-- beadloom:carries=changelog -->");
    let run = sandbox.run(&["duties"]);
    for part in [
        "duty       dev          review    test\nchangelog  NOT ON DISK  NOT TOLD  -\n",
        &format!("told to dev in {DEV}:1"),
        "no agent reads this composition yet",
        "launch prompt",
    ] {
        assert!(run.code == 1 && run.stdout.contains(part), "{part:?} is not in {}", run.stdout);
    }
    let json = sandbox.run(&["duties", "--format", "json"]).json();
    assert_eq!(
        json["inspected"],
        json!(["roles/dev", "roles/review", "roles/test", "claude/CLAUDE"])
    );
    assert_eq!(json["not_inspected"][1]["source"], ".beadloom/flow/roles/qa.md");
    assert_eq!(
        (&json["findings"][0]["kind"], &json["findings"][0]["source"]),
        (&json!("undelivered"), &json!(CLAUDE))
    );
}

#[test]
fn a_preview_follows_unsaved_edits_and_goes_at_shutdown() {
    let sandbox = Sandbox::example("flow");
    let capabilities = json!({"window": {"showDocument": {"support": true}}});
    let params = json!({"rootUri": sandbox.url(""), "capabilities": capabilities});
    let mut editor = Editor::start_with(&sandbox, params);
    editor.execute("flowline.preview", json!([sandbox.root, "roles/dev"]));
    let uri = sent(&mut editor, "window/showDocument")["uri"].clone();
    let preview = editor.name(&uri);
    editor.replace(DEV, "Add a", "Unsaved: add a");
    let shows =
        |text: String| text.contains(&format!("project ━━━━ {DEV}")) && text.contains("Unsaved");
    editor.wait("the edit", |editor| shows(editor.text(&preview)).then_some(()));
    editor.request("shutdown", Value::Null);
    assert!(!sandbox.path(&preview).exists());
}

#[test]
fn a_changed_line_is_shown_as_a_difference_and_may_be_discarded() {
    let sandbox = Sandbox::example("adopted-flow");
    let generated = sandbox.read(DEV_FILE);
    sandbox.replace(DEV_FILE, "Add a", "Always add a");
    let mut editor = Editor::start(&sandbox, "");
    let actions = editor.actions(DEV_FILE, "artifact-hand-edited");
    assert!(actions.iter().all(|action| action["isPreferred"] != true), "{actions:?}");
    let uri = editor.execute("flowline.showDifference", actions[1]["command"]["arguments"].clone());
    let difference = editor.text(&editor.name(&uri));
    assert!(difference.contains("\n-Add a changelog line.\n+Always add a"), "{difference}");
    editor.apply(&actions[0]["edit"]);
    assert_eq!(editor.text(DEV_FILE), generated);
}

#[test]
fn plugins_get_the_layers_and_the_matrix_with_uris() {
    let sandbox = Sandbox::example("adopted-flow");
    let mut editor = Editor::start(&sandbox, "");
    for file in [DEV, DEV_FILE] {
        let own =
            &editor.execute("flowline.composition", json!([sandbox.url(file)]))[0]["layers"][1];
        assert_eq!((&own["uri"], &own["line"]), (&json!(sandbox.url(DEV)), &json!(5)));
    }
    let report = &editor.execute("flowline.duties", json!([]))[0];
    assert_eq!(report["matrix"][0]["cells"][1]["told"]["uri"], sandbox.url(REVIEW));
    let params = json!({"command": "flowline.preview", "arguments": [sandbox.root, "roles/qa"]});
    let id = editor.send_request("workspace/executeCommand", params);
    assert_eq!(editor.reply(id)["error"]["message"], "this flow has no artifact `roles/qa`");
}

#[test]
fn a_generated_file_says_so_and_leads_to_its_fragments() {
    let sandbox = Sandbox::example("adopted-flow");
    let mut editor = Editor::start(&sandbox, "");
    assert_eq!(editor.definition(DEV_FILE, "Add a"), (DEV.into(), "Add a changelog line.".into()));
    assert!(editor.hover(DEV_FILE, "# Dev").contains("templates/roles/core/dev.md.txt"));
    let message = format!("Generated from roles/dev: edit {DEV} instead");
    assert_eq!(sent(&mut editor, "window/showMessage")["message"], message);
}

#[test]
fn the_editor_writes_what_is_saved() {
    let sandbox = Sandbox::example("adopted-flow");
    sandbox.replace(DEV, "Add", "Saved: add");
    let mut editor = Editor::start(&sandbox, "");
    editor.replace(REVIEW, "Ask", "Unsaved: ask");
    let actions = editor.actions(DEV_FILE, "artifact-stale");
    let command = &actions[1]["command"];
    let outcome =
        editor.execute(command["command"].as_str().unwrap(), command["arguments"].clone());
    assert_eq!(outcome[0]["notes"], json!([format!("unsaved edits in {REVIEW} were left out")]));
    assert!(sandbox.read(DEV_FILE).contains("Saved: add"));
    assert!(!sandbox.read(".claude/agents/review.md").contains("Unsaved"));
}

#[test]
fn a_carrier_is_added_to_a_fragment_that_does_not_exist_yet() {
    let sandbox = Sandbox::example("flow");
    let mut editor = Editor::start(&sandbox, "");
    editor.replace(CLAUDE, "dev,review", "dev,review, test");
    for code in ["marker-misread", "duty-undelivered"] {
        let edit = editor.actions(CLAUDE, code)[0]["edit"].clone();
        editor.apply(&edit);
    }
    editor.expect(&[]);
    assert!(
        editor.text(".beadloom/flow/roles/test.md").contains("carries=changelog -->\nEvery change")
    );
}

#[cfg(unix)]
#[test]
fn an_edit_behind_a_linked_fragment_is_seen() {
    let sandbox = Sandbox::example("flow");
    sandbox.write(".shared/review.md", "Ask.\n");
    sandbox.remove(REVIEW);
    std::os::unix::fs::symlink(sandbox.path(".shared/review.md"), sandbox.path(REVIEW)).unwrap();
    let mut editor = Editor::start(&sandbox, ".");
    editor.diagnostic(CLAUDE, "duty-undelivered");
    sandbox.write(".shared/review.md", "<!-- beadloom:carries=changelog -->\nAsk.\n");
    editor.expect(&[]);
}

#[test]
fn a_command_without_a_core_template_is_named_as_unchecked() {
    let sandbox = Sandbox::example("flow");
    sandbox.write("templates/agentic_flow/commands/coordinator.md.txt", "# Coordinator\n");
    let shown = sandbox.run(&["check"]).stdout;
    assert!(shown.contains("no core for `commands/task-init`, `commands/checkpoint`"), "{shown}");
}
