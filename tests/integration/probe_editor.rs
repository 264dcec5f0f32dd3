//! Probe tags and the probe command, as an editor sees them.

use serde_json::{Value, json};

use crate::probe::{HANG, PASS, generating, install, naming, project, require_clean};
use crate::support::{Editor, Sandbox};

const PLAN: &str = "mill/plan.md";

fn generating_test(test: &str) -> Sandbox {
    let sandbox = project();
    sandbox.write("reply", test);
    generating(&sandbox, "cat ../reply");
    sandbox
}

fn message(editor: &mut Editor, part: &str) {
    editor.wait(part, |editor| {
        let mut shown = editor.received.iter().filter(|one| one["method"] == "window/showMessage");
        shown.any(|one| one["params"]["message"].as_str().unwrap().contains(part)).then_some(())
    });
}

/// Starts a probe that hangs, and gives the request's id and the token of its progress.
fn start_hanging(editor: &mut Editor, sandbox: &Sandbox) -> (u64, Value) {
    let params = json!({"command": "flowline.probe", "arguments": ["mill-b3"]});
    let request = editor.send_request("workspace/executeCommand", params);
    let token = editor.wait("the run to start", |editor| {
        let begun =
            editor.received.iter().find(|one| one["params"]["value"]["cancellable"] == true)?;
        sandbox.path("child").exists().then(|| begun["params"]["token"].clone())
    });
    (request, token)
}

#[test]
fn a_tag_in_an_export_without_beads_offers_no_completion_in_another_file() {
    let sandbox = Sandbox::new("//- .beads/issues.jsonl\nprobe: mill\n//- a.md\none\ntwo\nthree\n");
    let mut editor = Editor::start(&sandbox, ".");
    assert!(editor.at("completion", "a.md", "th").is_null());
}

#[test]
fn tags_follow_the_export_and_run_nothing() {
    let sandbox = generating_test(PASS);
    let mut editor = Editor::start(&sandbox, "mill");
    editor.replace(PLAN, "mill-b3", "mill-b4");
    editor.expect(&["mill/plan.md probe-unknown-bead `mill-b4`"]);
    sandbox.replace("mill/.beads/issues.jsonl", "mill-b3", "mill-b4");
    editor.expect(&[]);
    assert_eq!(
        editor.definition(PLAN, "mill-b4"),
        ("mill/.beads/issues.jsonl".into(), "mill-b4".into())
    );
    assert!(!sandbox.path("calls").exists());
}

#[test]
fn a_verdict_is_told_and_then_shown_on_hover() {
    let sandbox = generating_test(PASS);
    let mut editor = Editor::start(&sandbox, "mill");
    let lenses =
        editor.request("textDocument/codeLens", json!({"textDocument": editor.document(PLAN)}));
    let report = editor.request("workspace/executeCommand", lenses[0]["command"].clone());
    assert_eq!(report["verdict"], "pass");
    message(&mut editor, "PASS mill-b3");
    assert!(editor.hover(PLAN, "mill-b3").contains("Last verdict: `PASS mill-b3"));
    let prompt = editor.execute("flowline.probePrompt", json!(["mill-b3"]));
    assert!(prompt.as_str().unwrap().contains("mill-g2 (Grind it)"));
}

#[test]
fn nothing_runs_without_trust_or_without_a_generator() {
    let sandbox = generating_test(PASS);
    let params =
        json!({"rootUri": sandbox.url("mill"), "initializationOptions": {"trusted": false}});
    let mut untrusting = Editor::start_with(&sandbox, params);
    untrusting.execute("flowline.probe", json!(["mill-b3"]));
    message(&mut untrusting, "trusted workspace");
    sandbox.remove("mill/flowline.toml");
    let mut editor = Editor::start(&sandbox, "mill");
    editor.execute("flowline.probe", json!(["mill-b3"]));
    message(&mut editor, "flowline probe mill-b3 --test FILE");
    assert!(!sandbox.path("calls").exists());
}

#[test]
fn a_probe_runs_once_at_a_time_and_can_be_cancelled_both_ways() {
    for method in ["$/cancelRequest", "window/workDoneProgress/cancel"] {
        let sandbox = generating_test(HANG);
        let mut editor = Editor::start(&sandbox, "mill");
        let (request, token) = start_hanging(&mut editor, &sandbox);
        editor.execute("flowline.probe", json!(["b3"]));
        message(&mut editor, "running already");
        editor.notify(method, json!({"id": request, "token": token}));
        assert_eq!(editor.reply(request)["error"]["code"], -32800);
        require_clean(&sandbox);
    }
}

#[test]
fn a_probe_does_not_outlive_the_server() {
    for way_out in ["exit", "hang up", "signal"] {
        let sandbox = generating_test(HANG);
        let mut editor = Editor::start(&sandbox, "mill");
        start_hanging(&mut editor, &sandbox);
        match way_out {
            "exit" => editor.send_bytes(br#"{"jsonrpc": "2.0", "method": "exit"}"#),
            "hang up" => drop(editor.process.stdin.take()),
            _ => drop(sandbox.command("kill").arg(editor.process.id().to_string()).status()),
        }
        editor.process.wait().unwrap();
        require_clean(&sandbox);
    }
}

#[test]
fn an_export_may_be_larger_than_other_files() {
    let (sandbox, export) = (project(), "mill/.beads/issues.jsonl");
    let long = json!({"id": "mill-l0", "description": "x".repeat(9 << 20)});
    sandbox.write(export, format!("{long}\n{}", sandbox.read(export)));
    let mut editor = Editor::start(&sandbox, "mill");
    assert_eq!(editor.definition(PLAN, "mill-b3"), (export.into(), "mill-b3".into()));
}

#[test]
fn without_an_export_a_tag_offers_to_read_the_beads_through_bd() {
    let sandbox = project();
    naming(&sandbox, "own.js");
    sandbox.write("mill/own.js", PASS);
    std::fs::rename(sandbox.path("mill/.beads/issues.jsonl"), sandbox.path("database")).unwrap();
    sandbox.write("mill/.beads/metadata.json", "{}");
    sandbox.write("mill/typo.md", "probe: mill-zz");
    install(&sandbox, "bd", "cat ../database");
    let mut editor = Editor::start(&sandbox, "mill");
    let click_first_lens = |editor: &mut Editor| {
        let lenses =
            editor.request("textDocument/codeLens", json!({"textDocument": editor.document(PLAN)}));
        editor.request("workspace/executeCommand", lenses[0]["command"].clone())
    };
    editor.wait_until_idle();
    assert!(!sandbox.path("calls").exists());
    assert_eq!(click_first_lens(&mut editor), 3);
    editor.expect(&["mill/typo.md probe-unknown-bead `mill-zz`"]);
    assert!(editor.hover(PLAN, "mill-b3").contains("Test: `own.js`"));
    let report = click_first_lens(&mut editor);
    assert_eq!((&report["verdict"], &report["source"]), (&json!("pass"), &json!("bd")));
    assert!(!sandbox.path("mill/.beads/issues.jsonl").exists());
}
