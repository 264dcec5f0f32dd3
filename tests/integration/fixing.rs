//! `check` for scripts and agents: short lines, only what is new, and fixes in bulk.

use serde_json::json;

use crate::support::{Editor, Sandbox};

const ITEM: &str = "sr/SR-0001.yml";

fn short(sandbox: &Sandbox, flags: &[&str]) -> (i32, Vec<String>) {
    let run = sandbox.run(&[&["check", "--format", "short"], flags].concat());
    let places =
        run.stdout.lines().map(|line| line.split_inclusive(']').next().unwrap().to_owned());
    (run.code, places.collect())
}

#[test]
fn short_has_one_line_for_each_finding_and_nothing_else() {
    let sandbox = Sandbox::example("requirements");
    assert_eq!(short(&sandbox, &[]), (0, vec![]));
    sandbox.append(ITEM, "- {target: \"A\\nB\", type: relates}\n");
    assert_eq!(short(&sandbox, &[]), (1, vec!["sr/SR-0001.yml:7:13: error[dangling-link]".into()]));
}

#[test]
fn new_leaves_out_what_the_base_had_wherever_it_has_moved() {
    let sandbox = Sandbox::example("requirements");
    sandbox.append(ITEM, "- {target: SR-0098, type: relates}\n");
    sandbox.write("sr/SR-0002.yml", "uid: SR-0002\ntype: requirement\nstatus: odd\n");
    sandbox.commit(".", "old");
    sandbox.replace(ITEM, "uid", "# Every line moves.\nuid");
    sandbox.replace("throughline.toml", "\"draft\", ", "\"draft\", \"parked\", ");
    assert_eq!(short(&sandbox, &["--new"]), (0, vec![]));

    // A repeat of an old mistake, an untracked file, and a removed one all count.
    sandbox.append(ITEM, "- {target: SR-0098, type: relates}\n");
    sandbox.write("sr/SR-0003.yml", "uid: SR-0003\ntype: intent\n");
    sandbox.remove("int");
    let (code, found) = short(&sandbox, &["--new", "--select", "dangling-link,unserved-root"]);
    let expected = [
        "sr/SR-0001.yml:7:12: error[dangling-link]",
        "sr/SR-0001.yml:9:12: error[dangling-link]",
        "sr/SR-0003.yml:1:6: error[unserved-root]",
    ];
    assert_eq!((code, found), (1, expected.map(String::from).into()));
    assert_eq!(sandbox.run(&["check", "--new", "--format", "json"]).json()["hidden"], 3);

    sandbox.commit(".", "new");
    assert_eq!(short(&sandbox, &["--new"]).0, 0);
    assert_eq!(short(&sandbox, &["--new", "--base", "old"]).0, 1);
    assert_eq!(short(&sandbox, &["--new", "--base", "nowhere"]).0, 2);
    assert_eq!(sandbox.git(".", &["status", "--porcelain"]), "");
}

#[test]
fn nothing_is_old_in_a_project_that_git_ignores() {
    let sandbox = Sandbox::new("//- .gitignore\napp\n");
    sandbox.commit(".", "first");
    sandbox.write("app/throughline.toml", "");
    assert_eq!(short(&sandbox, &["--new", "app"]).0, 1);
}

#[test]
fn what_is_left_out_is_not_passed_in_silence() {
    let sandbox = Sandbox::example("requirements");
    sandbox.write("README.md", "");
    sandbox.append(ITEM, "broken: [\n");
    sandbox.commit(".", "old");
    for (flags, said) in [
        (&["--new"][..], "findings that are not shown: `syntax`"),
        (&["--select", "orphan"], "findings that are not shown: `syntax`"),
        (&["README.md"], "other files of the project have 1 error"),
    ] {
        let run = sandbox.run(&[&["check"], flags].concat());
        assert!(run.code == 0 && run.stdout.contains(said), "{run:?}");
    }
    assert_eq!(sandbox.run(&["check", "--select", "orphn"]).code, 2);
    let counted = sandbox.run(&["check", "--statistics"]).stdout;
    assert_eq!(counted.split_whitespace().collect::<Vec<_>>(), ["1", "error", "syntax"]);
}

#[test]
fn fix_mends_what_is_plain_until_none_is_left_and_keeps_all_else() {
    let sandbox = Sandbox::example("requirements");
    let sound = "\u{feff}# Kept.\r\nuid: SR-0001\r\ntype: requirement\r\nstatus: draft\r\nlinks:\r\n\
                 - {target: INT-0001, type: implements}\r\n- {target: INT-0002, type: relates}\r\n";
    // The link's type is judged only once `links` is spelt right.
    let typed = sound
        .replace("links", "linsk")
        .replace("implements", "implemnts")
        .replace("draft", "darft");
    sandbox.write(ITEM, &typed);
    let preview = sandbox.run(&["check", "--diff"]);
    assert!(
        preview.code == 1 && preview.stdout.starts_with("--- a/sr/SR-0001.yml\n"),
        "{preview:?}"
    );
    assert_eq!(sandbox.read(ITEM), typed);

    assert_eq!(
        short(&sandbox, &["--fix"]),
        (1, vec!["sr/SR-0001.yml:7:12: error[dangling-link]".into()])
    );
    assert_eq!(sandbox.read(ITEM), sound);
    assert_eq!(sandbox.run(&["check", "--diff"]).code, 0);
    assert_eq!(short(&sandbox, &["--fix", "--unsafe-fixes"]).0, 0);
    assert_eq!(sandbox.read(ITEM), sound.replace("INT-0002", "INT-0001"));
    assert_eq!(sandbox.run(&["check", "--unsafe-fixes"]).code, 2);
}

#[test]
fn no_flag_renews_a_stamp() {
    let sandbox = Sandbox::example("requirements");
    sandbox.replace(ITEM, "implements}", "implements, stamp: old}");
    let before = sandbox.read(ITEM);
    assert_eq!(short(&sandbox, &["--fix", "--unsafe-fixes"]).1.len(), 1);
    assert_eq!(sandbox.read(ITEM), before);
    let report = sandbox.run(&["check", "--show-fixes", "--format", "json"]).json();
    let fix = &report["findings"][0]["fixes"][0];
    assert_eq!(
        (&fix["applicability"], &fix["edits"][0]["file"]),
        (&json!("judgement"), &json!(ITEM))
    );
    let log = sandbox.run(&["check", "--format", "sarif"]).json();
    assert!(log["runs"][0]["results"][0]["fixes"].is_null());
}

#[cfg(unix)]
#[test]
fn a_file_with_two_names_is_mended_once() {
    let sandbox = Sandbox::example("requirements");
    sandbox
        .append("throughline.toml", "[docs]\npaths = [\"*.md\"]\n[rules]\nunpublished = \"off\"\n");
    sandbox.write("b.md", "<!-- tl:count.inlin -->0<!-- tl:end -->\n");
    std::os::unix::fs::symlink("b.md", sandbox.path("a.md")).unwrap();
    assert_eq!(short(&sandbox, &["--fix"]), (0, vec![]));
    assert_eq!(sandbox.read("b.md"), "<!-- tl:count.inline -->2<!-- tl:end -->\n");
    assert!(sandbox.path("a.md").is_symlink());
}

#[test]
fn fix_regenerates_a_flow_after_mending_its_fragments() {
    let sandbox = Sandbox::new("");
    sandbox.run(&["demo", "demo"]);
    sandbox.run(&["-C", "demo", "compose", "--write"]);
    let fragment = "demo/.beadloom/flow/roles/dev.md";
    sandbox.append(
        fragment,
        "\n<!-- beadloom:duty=log roles=dev -->\n<!-- beadloom:caries=log -->\nLog.\n",
    );
    sandbox.run(&["check", "demo", "--fix"]);
    assert!(sandbox.read("demo/.claude/agents/dev.md").contains("<!-- beadloom:carries=log -->"));
    assert!(!sandbox.run(&["check", "demo"]).stdout.contains("[artifact-"));

    let renamed =
        sandbox.run(&["-C", "demo", "rename", "duty", "log", "diary", "--format", "json"]);
    assert_eq!(renamed.json()["files"], json!([".beadloom/flow/roles/dev.md"]));
    assert!(
        sandbox.read(fragment).contains("duty=diary roles=dev -->\n<!-- beadloom:carries=diary")
    );
}

#[test]
fn unsafe_fixes_make_the_fragment_that_tells_a_role_its_duties() {
    let sandbox = Sandbox::new("");
    sandbox.run(&["demo", "demo"]);
    let fragment = "demo/.beadloom/flow/roles/review.md";
    sandbox.write(fragment, "");
    sandbox.remove(fragment);
    for (id, text) in [("log", "Keep a log."), ("tidy", "Tidy up.")] {
        let duty = format!("\n<!-- beadloom:duty={id} roles=review -->\n{text}\n");
        sandbox.append("demo/.beadloom/flow/claude/CLAUDE.md", &duty);
    }
    sandbox.run(&["check", "demo", "--select", "duty-undelivered", "--fix", "--unsafe-fixes"]);
    let told = sandbox.read(fragment);
    assert!(told.contains("carries=log -->\nKeep a log.") && told.contains("tidy -->\nTidy up."));
    assert!(!sandbox.run(&["check", "demo"]).stdout.contains("[duty-undelivered]"));
}

#[test]
fn sarif_names_a_finding_alike_after_its_line_moves_and_has_its_fix() {
    let sandbox = Sandbox::example("requirements");
    sandbox.replace(ITEM, "draft", "darft");
    let result =
        || sandbox.run(&["check", "--format", "sarif"]).json()["runs"][0]["results"][0].take();
    let before = result();
    sandbox.replace(ITEM, "uid", "\nuid");
    assert_eq!(before["partialFingerprints"], result()["partialFingerprints"]);
    let replacement = &before["fixes"][0]["artifactChanges"][0]["replacements"][0];
    assert_eq!(
        (&replacement["deletedRegion"]["startLine"], &replacement["insertedContent"]["text"]),
        (&json!(3), &json!("draft"))
    );
}

#[test]
fn an_editor_gets_the_safe_fixes_of_a_file_as_one_action() {
    let sandbox = Sandbox::example("requirements");
    let sound = sandbox.read(ITEM) + "- {target: INT-0002, type: relates}\n";
    sandbox.write(ITEM, sound.replace("draft", "darft").replace("relates", "relatse"));
    let mut editor = Editor::start(&sandbox, "");
    editor.open(ITEM);
    let start = json!({"line": 0, "character": 0});
    let actions = editor.request(
        "textDocument/codeAction",
        json!({
            "textDocument": editor.document(ITEM),
            "range": {"start": start, "end": start},
            "context": {"diagnostics": [], "only": ["source.fixAll"]},
        }),
    );
    assert_eq!(actions[0]["kind"], "source.fixAll.flowline");
    editor.apply(&actions[0]["edit"]);
    assert_eq!(editor.text(ITEM), sound);
}

#[test]
fn a_misspelt_type_is_named_and_drops_no_item_from_a_document() {
    let sandbox = Sandbox::example("requirements");
    sandbox.append(
        "throughline.toml",
        "[link_rules]\nimplements = { from = [\"requirement\"] }\n\
         [docs]\npaths = [\"a.md\"]\n[rules]\nunpublished = \"off\"\n",
    );
    let document = "<!-- tl:count.inline type == 'requirement' -->1<!-- tl:end -->\n";
    sandbox.write("a.md", document);
    sandbox.replace("sr/.register.yml", "type: requirement\n", "");
    sandbox.replace(ITEM, "requirement", "requirment");
    let run = sandbox.run(&["check", "--fix"]);
    assert!(run.code == 1 && run.stdout.contains("did you mean `requirement`?"), "{run:?}");
    assert_eq!(sandbox.read("a.md"), document);
    assert_eq!(short(&sandbox, &["--fix", "--unsafe-fixes"]), (0, vec![]));
    assert_eq!(sandbox.read("a.md"), document);

    // Once a safe fix has mended the last error, the region follows in the same run.
    sandbox.replace("a.md", ">1<", ">7<");
    sandbox.replace(ITEM, "draft", "darft");
    assert_eq!(short(&sandbox, &["--fix"]), (0, vec![]));
    assert_eq!(sandbox.read("a.md"), document);
}

#[test]
fn two_duties_become_one_only_by_force() {
    let (sandbox, fragment) = (Sandbox::example("flow"), ".beadloom/flow/claude/CLAUDE.md");
    sandbox.append(fragment, "\n<!-- beadloom:duty=log roles=dev -->\nLog.\n");
    let before = sandbox.read(fragment);
    let run = sandbox.run(&["rename", "duty", "changelog", "log"]);
    assert!(run.code == 1 && run.stderr.contains("would become one"), "{run:?}");
    assert_eq!(sandbox.read(fragment), before);
    assert_eq!(sandbox.run(&["rename", "duty", "changelog", "log", "--force"]).code, 0);
    assert_eq!(sandbox.read(fragment), before.replace("=changelog", "=log"));
}
