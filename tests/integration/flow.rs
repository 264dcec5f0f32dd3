//! Agent flows through the command line and the protocol.

use serde_json::json;

use crate::support::{Editor, Sandbox};

pub const CLAUDE: &str = ".beadloom/flow/claude/CLAUDE.md";
pub const DEV: &str = ".beadloom/flow/roles/dev.md";
pub const REVIEW: &str = ".beadloom/flow/roles/review.md";

#[test]
fn compose_prints_the_bytes_or_the_layers() {
    let sandbox = Sandbox::example("flow");
    sandbox.write(DEV, "\u{feff}Ours\r\n\u{1b}");
    let text = sandbox.run(&["compose", "roles", "dev", "-C", "templates"]).stdout;
    assert_eq!(text, "---\nname: dev\n---\n# Developer\n\u{feff}Ours\n\u{1b}");
    let json = sandbox.run(&["compose", "roles", "dev", "--format", "json"]).json();
    assert_eq!(
        (&json["layers"][1]["label"], &json["layers"][1]["source"]),
        (&json!("project"), &json!(DEV))
    );
}

#[test]
fn compose_tells_wrong_usage_from_a_refused_flow() {
    let sandbox = Sandbox::example("flow");
    let run = sandbox.run(&["compose", "roles", "reveiw"]);
    assert!(run.code == 2 && run.stderr.contains("did you mean `review`"), "{run:?}");
    sandbox.replace(".beadloom/flow.yml", "python", "pyhton");
    let run = sandbox.run(&["compose", "roles", "dev"]);
    assert!(run.code == 1 && run.stdout.is_empty() && run.stderr.contains("flow.yml:3"), "{run:?}");
}

#[test]
fn duties_follow_unsaved_buffers_in_both_encodings() {
    for encoding in ["utf-8", "utf-16"] {
        let sandbox = Sandbox::example("flow");
        sandbox.replace(REVIEW, "<!--", "😀 <!--");
        let capabilities = json!({"general": {"positionEncodings": [encoding]}});
        let params = json!({"rootUri": sandbox.url(""), "capabilities": capabilities});
        let mut editor = Editor::start_with(&sandbox, params);
        editor.replace(REVIEW, "=changelog", "=changelg");
        editor.expect(&[
            &format!("{CLAUDE} duty-undelivered `review`"),
            &format!("{REVIEW} duty-undeclared `changelg`"),
        ]);
        assert!(editor.hover(CLAUDE, "duty=change").contains("**Not told**: `review`"));
        editor.close(REVIEW);
        editor.expect(&[]);
        assert_eq!(editor.definition(CLAUDE, "dev,rev"), (REVIEW.into(), "changelog".into()));
        assert_eq!(editor.definition(REVIEW, "=change"), (CLAUDE.into(), "changelog".into()));
    }
}

#[test]
fn a_template_can_be_edited_in_beadlooms_own_repository() {
    let sandbox = Sandbox::example("flow");
    sandbox.remove("flowline.toml");
    std::fs::create_dir_all(sandbox.path("src/beadloom/onboarding")).unwrap();
    let templates = "src/beadloom/onboarding/templates";
    std::fs::rename(sandbox.path("templates"), sandbox.path(templates)).unwrap();
    let core = format!("{templates}/roles/core/test.md.txt");
    let mut editor = Editor::start(&sandbox, "");
    editor.replace(&core, "# Tester", "<!-- beadloom:carries=cover -->\nCover it.");
    editor.expect(&[&format!("{core} duty-undeclared `cover`")]);
}

#[test]
fn templates_that_are_installed_later_are_picked_up() {
    let mut sandbox = Sandbox::example("flow");
    sandbox.variables.push(("PATH", String::new()));
    sandbox.remove("flowline.toml");
    let mut editor = Editor::start(&sandbox, "");
    assert_eq!(editor.diagnostic(".beadloom/flow.yml", "templates-not-found")["severity"], 2);
    let package = sandbox.path(".venv/lib/python3.12/site-packages/beadloom/onboarding");
    std::fs::create_dir_all(&package).unwrap();
    std::fs::rename(sandbox.path("templates"), package.join("templates")).unwrap();
    editor.expect(&[]);
}

#[cfg(unix)]
#[test]
fn a_fragment_in_a_linked_folder_follows_its_unsaved_buffer() {
    let sandbox = Sandbox::example("flow");
    let roles = sandbox.path(".beadloom/flow/roles");
    std::fs::rename(&roles, sandbox.path("shared")).unwrap();
    std::os::unix::fs::symlink(sandbox.path("shared"), &roles).unwrap();
    let mut editor = Editor::start(&sandbox, "");
    editor.replace(DEV, "<!-- beadloom:carries=changelog -->", "");
    editor.expect(&[&format!("{CLAUDE} duty-undelivered `dev`")]);
}

#[test]
fn markers_have_completion_references_symbols_tokens_and_a_lens_in_both_encodings() {
    for (encoding, keyword_column) in [("utf-8", 10), ("utf-16", 8)] {
        let sandbox = Sandbox::example("flow");
        sandbox.replace(DEV, "<!--", "😀 <!--");
        let capabilities = json!({"general": {"positionEncodings": [encoding]}});
        let params = json!({"rootUri": sandbox.url(""), "capabilities": capabilities});
        let mut editor = Editor::start_with(&sandbox, params);
        let edit = editor.at("completion", DEV, "carries=cha")["items"][0]["textEdit"].clone();
        assert_eq!(
            (&*editor.slice(DEV, &edit["range"]), &edit["newText"]),
            ("changelog", &json!("changelog"))
        );

        let mut cursor = editor.cursor(DEV, "carries=cha");
        cursor["newName"] = "news".into();
        cursor["context"] = json!({"includeDeclaration": true});
        let mut ask =
            |method: &str| editor.request(&format!("textDocument/{method}"), cursor.clone());
        assert_eq!(ask("references").as_array().unwrap().len(), 3);
        assert_eq!(ask("documentSymbol")[0]["name"], "changelog");
        assert_eq!(ask("semanticTokens/full")["data"][1], keyword_column);
        assert_eq!(ask("codeLens")[0]["command"]["arguments"][1], "roles/dev");
        let renaming = ask("rename");
        editor.apply(&renaming);
        assert!(editor.text(DEV).starts_with("😀 <!-- beadloom:carries=news -->"));
        let found = editor.request("workspace/symbol", json!({"query": "news"}));
        assert_eq!(editor.name(&found[0]["location"]["uri"]), CLAUDE);
    }
}
