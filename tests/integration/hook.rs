//! `flowline hook`, driven with the payloads that each client documents.

use serde_json::{Value, json};

use crate::support::Sandbox;

const ITEM: &str = "sr/SR-0001.yml";
const DANGLING: &str = "- {target: SR-0099, type: relates}\n";

fn start(sandbox: &Sandbox) {
    assert!(
        sandbox.hook(json!({"hook_event_name": "SessionStart", "source": "startup"})).is_null()
    );
}

fn told(sandbox: &Sandbox) -> String {
    let answer = sandbox.hook(json!({"hook_event_name": "PostToolUse", "tool_name": "Bash"}));
    answer["hookSpecificOutput"]["additionalContext"].as_str().unwrap_or_default().to_owned()
}

fn may_stop(sandbox: &Sandbox, is_active: bool) -> bool {
    sandbox.hook(json!({"hook_event_name": "Stop", "stop_hook_active": is_active})).is_null()
}

fn before(sandbox: &Sandbox, tool: &str, input: Value) -> Value {
    let event = json!({"hook_event_name": "PreToolUse", "tool_name": tool, "tool_input": input});
    let mut answer = sandbox.hook(event);
    answer.get_mut("hookSpecificOutput").map(Value::take).unwrap_or_default()
}

fn demo() -> Sandbox {
    let sandbox = Sandbox::new("");
    assert_eq!(sandbox.run(&["demo", "demo"]).code, 0);
    sandbox.run(&["-C", "demo", "compose", "--write"]);
    sandbox
}

#[test]
fn an_agent_is_told_once_what_it_broke_and_may_not_stop_until_it_is_mended() {
    let sandbox = Sandbox::example("requirements");
    sandbox.append(ITEM, "- {target: SR-0098, type: relates}\n");
    let old = sandbox.read(ITEM);
    start(&sandbox);
    assert!(told(&sandbox).is_empty() && may_stop(&sandbox, false));
    for _ in 0..2 {
        sandbox.append(ITEM, DANGLING);
        // Resuming a conversation forgives nothing.
        start(&sandbox);
        let text = told(&sandbox);
        assert!(
            text.contains("sr/SR-0001.yml:8:12: error[dangling-link]") && !text.contains("0098"),
            "{text}"
        );
        assert!(
            told(&sandbox).is_empty() && !may_stop(&sandbox, false) && may_stop(&sandbox, true)
        );
        sandbox.write(ITEM, &old);
        assert!(told(&sandbox).is_empty() && may_stop(&sandbox, false));
    }
}

#[test]
fn without_a_start_what_was_committed_is_known_and_a_later_commit_hides_nothing() {
    let sandbox = Sandbox::example("requirements");
    sandbox.write(".gitignore", ".home\n");
    sandbox.append(ITEM, "- {target: SR-0098, type: relates}\n");
    sandbox.commit(".", "old");
    sandbox.append(ITEM, DANGLING);
    assert!(told(&sandbox).contains("1 new error"));
    sandbox.commit(".", "new");
    assert!(!may_stop(&sandbox, false));
}

#[test]
fn nothing_that_an_agent_cannot_honestly_mend_holds_it_up() {
    let sandbox = Sandbox::example("requirements");
    sandbox.append("throughline.toml", "[rules]\nsuspect-link = \"error\"\n");
    start(&sandbox);
    sandbox.replace(ITEM, "implements}", "implements, stamp: old}");
    assert!(told(&sandbox).contains("[suspect-link]") && may_stop(&sandbox, false));
}

#[test]
fn a_source_that_is_not_cached_is_named_and_never_fetched() {
    let sandbox = Sandbox::example("requirements");
    let url = sandbox.url("origin");
    let source =
        |name| format!("[[sources]]\nnamespace = \"{name}\"\nurl = \"{url}\"\nref = \"{name}\"\n");
    sandbox.append("throughline.toml", &source("a"));
    let greeting = sandbox.hook(json!({"hook_event_name": "SessionStart"})).to_string();
    assert!(greeting.contains("flowline source fetch"), "{greeting}");
    assert!(told(&sandbox).is_empty() && may_stop(&sandbox, false));
    sandbox.append("throughline.toml", &source("b"));
    assert!(told(&sandbox).contains("flowline source fetch"));
    assert!(!may_stop(&sandbox, false) && !sandbox.path(".cache").exists());
}

#[test]
fn a_project_that_has_gone_is_named_once() {
    let sandbox = Sandbox::example("requirements");
    start(&sandbox);
    std::fs::remove_file(sandbox.path("throughline.toml")).unwrap();
    assert!(told(&sandbox).contains("the project in . is gone") && told(&sandbox).is_empty());
}

#[test]
fn what_an_answer_had_no_room_for_is_told_when_the_rest_is_mended() {
    let sandbox = Sandbox::example("requirements");
    let old = sandbox.read(ITEM);
    start(&sandbox);
    let links = |numbers: std::ops::Range<u32>| -> String {
        numbers.map(|n| format!("- {{target: SR-{n}, type: relates}}\n")).collect()
    };
    sandbox.append(ITEM, &links(100..400));
    assert!(!told(&sandbox).contains("SR-399") && told(&sandbox).is_empty());
    sandbox.write(ITEM, old + &links(399..400));
    assert!(told(&sandbox).contains("SR-399"));
}

#[test]
fn of_two_findings_that_are_alike_the_new_one_is_named() {
    let sandbox = Sandbox::example("requirements");
    sandbox.append(ITEM, "- target: INT-0001\n  type: relats\n");
    start(&sandbox);
    sandbox.replace(
        ITEM,
        "links:\n",
        "links:\n- target: https://example.invalid\n  type: relats\n",
    );
    let text = told(&sandbox);
    assert!(text.contains("SR-0001.yml:7:") && text.contains("1 new error"), "{text}");
}

#[test]
fn a_signature_needs_a_person_however_it_is_made() {
    let sandbox = Sandbox::example("requirements");
    sandbox.append(ITEM, "ratifications:\n- by: Ada\n");
    let file = sandbox.path(ITEM);
    let edit = |old, new| json!({"file_path": file, "old_string": old, "new_string": new});
    let patch = format!(
        "*** Begin Patch\n*** Update File: {ITEM}\n@@\n - by: Ada\n+- by: Bo\n*** End Patch"
    );
    for (tool, input, decision) in [
        ("Edit", edit("Ada", "Bo"), json!("ask")),
        (
            "MultiEdit",
            json!({"file_path": file, "edits": [edit("12", "16"), edit("Ada", "Bo")]}),
            json!("ask"),
        ),
        (
            "Write",
            json!({"file_path": sandbox.path("sr/SR-0002.yml"), "content": "attrs: {ratified_by: Bo}"}),
            json!("ask"),
        ),
        ("apply_patch", json!({"command": patch}), json!("ask")),
        ("Bash", json!({"command": "tl ratify SR-0001"}), json!("ask")),
        ("Edit", edit("12", "16"), json!(null)),
        (
            "Write",
            json!({"file_path": file, "content": sandbox.read(ITEM) + "title: A\n"}),
            json!(null),
        ),
        ("Bash", json!({"command": "tl check"}), json!(null)),
    ] {
        assert_eq!(
            before(&sandbox, tool, input.clone())["permissionDecision"],
            decision,
            "{input}"
        );
    }
}

#[test]
fn a_file_that_another_tool_owns_is_refused_with_the_one_to_edit() {
    let sandbox = demo();
    let reason = |name: &str| {
        let mut answer =
            before(&sandbox, "Write", json!({"file_path": sandbox.path(name), "content": ""}));
        answer.get_mut("permissionDecisionReason").map(Value::take).unwrap_or_default().to_string()
    };
    assert!(reason("demo/.claude/agents/dev.md").contains(".beadloom/flow/roles/dev.md"));
    assert!(reason(".cache/std@v1/cl/CL-1.yml").contains("cached copy"));
    assert_eq!(
        [reason("demo/.claude/agents/ours.md"), reason("demo/.beadloom/flow/roles/dev.md")],
        ["null"; 2]
    );
}

#[test]
fn a_launch_is_compared_with_the_declared_duties() {
    let sandbox = demo();
    let launch = |role: &str, prompt: &str| {
        let input = json!({"subagent_type": role, "prompt": prompt});
        let event = json!({"hook_event_name": "PreToolUse", "cwd": sandbox.path("demo/shop"), "tool_name": "Agent", "tool_input": input});
        sandbox.hook(event).to_string()
    };
    assert!(!launch("dev", "Always keep a log.").contains("duty log"));
    assert!(launch("dev", "<!-- beadloom:carries=log -->").contains("duty log: marked only in"));
    sandbox.append(
        "demo/.beadloom/flow/roles/dev.md",
        "<!-- beadloom:duty=log roles=dev -->\n<!-- beadloom:carries=log -->\nLog.\n",
    );
    assert!(launch("dev", "Go.").contains("duty log: owed by this role"));
    sandbox.run(&["-C", "demo", "compose", "--write"]);
    assert!(!launch("dev", "<!-- beadloom:carries=log -->").contains("duty log"));
    assert_eq!(launch("explore", "Go."), "null");
}

#[test]
fn odd_input_blocks_nothing() {
    let sandbox = Sandbox::new("");
    assert!(told(&sandbox).is_empty() && may_stop(&sandbox, false));
    assert!(sandbox.hook(json!({"hook_event_name": "Later"})).is_null());
    assert!(before(&sandbox, "Edit", json!([7])).is_null());
    assert!(sandbox.hook(json!({"hook_event_name": 7}))["systemMessage"].is_string());
    let unfed = sandbox.run(&["-C", "nowhere", "hook"]);
    assert!(unfed.code == 0 && unfed.json()["systemMessage"].is_string());
}

/// Each shipped command line is run by a shell, as its client does, with an event that must get an answer.
#[cfg(unix)]
#[test]
fn each_shipped_hook_answers_in_the_form_of_its_client() {
    let shipped = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("editors/agents");
    let binaries = std::path::Path::new(env!("CARGO_BIN_EXE_flowline")).parent().unwrap();
    let path = format!("{}:{}", binaries.display(), std::env::var("PATH").unwrap());
    let permission = "/hookSpecificOutput/permissionDecision";
    for (file, [before, after, stop], shell, (asks, ask), block) in [
        (
            "claude-code/hooks/hooks.json",
            ["PreToolUse", "PostToolUse", "Stop"],
            "Bash",
            (permission, "ask"),
            "block",
        ),
        (
            "codex/hooks.json",
            ["PreToolUse", "PostToolUse", "Stop"],
            "Bash",
            (permission, "ask"),
            "block",
        ),
        (
            "gemini/settings.json",
            ["BeforeTool", "AfterTool", "AfterAgent"],
            "run_shell_command",
            ("/decision", "deny"),
            "deny",
        ),
    ] {
        let settings: Value =
            serde_json::from_slice(&std::fs::read(shipped.join(file)).unwrap()).unwrap();
        let sandbox = Sandbox::example("requirements");
        let fire = |event: &str| {
            let entry = &settings["hooks"][event][0];
            let matcher = entry["matcher"].as_str().filter(|matcher| *matcher != "*");
            assert!(regex::Regex::new(matcher.unwrap_or_default()).unwrap().is_match(shell));
            let line = entry["hooks"][0]["command"].as_str().unwrap();
            let payload = json!({"hook_event_name": event, "tool_name": shell, "tool_input": {"command": "tl ratify SR-0001"}});
            sandbox.hook_by(sandbox.command("sh").env("PATH", &path).args(["-c", line]), payload)
        };
        assert!(fire("SessionStart").is_null());
        assert_eq!(fire(before).pointer(asks), Some(&json!(ask)), "{file}");
        sandbox.append(ITEM, DANGLING);
        assert_eq!(fire(after)["hookSpecificOutput"]["hookEventName"], after);
        assert_eq!(fire(stop)["decision"], block, "{file}");
    }
}
