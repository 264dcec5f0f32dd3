//! The server as editors meet it: synchronisation, workspaces, the disk, and its own lifetime.

use std::io::Write;

use serde_json::{Value, json};

use crate::support::{Editor, Sandbox, pages};

const ITEM: &str = "sr/SR-0001.yml";

/// Lays out an example below the sandbox's root in one move, as a checkout does.
fn add_project(sandbox: &Sandbox, folder: &str) {
    let made = Sandbox::new("");
    pages::lay_out(&pages::folder().join("dangling-link.md"), &made);
    std::fs::rename(&made.root, sandbox.path(folder)).unwrap();
}

fn dangling_in(folder: &str) -> String {
    format!("{folder}/{ITEM} dangling-link `std:CL-0010`")
}

fn exit_code(editor: &mut Editor<'_>) -> Option<i32> {
    editor.wait("the server's end", |editor| editor.process.try_wait().unwrap()).code()
}

#[test]
fn a_slip_is_underlined_before_saving_and_cleared_by_closing() {
    let sandbox = Sandbox::example("borrowing");
    let mut editor = Editor::start(&sandbox, ".");
    editor.replace(ITEM, "std:CL-0001", "std:CL-0002");
    editor.expect(&["sr/SR-0001.yml dangling-link `std:CL-0002`"]);
    editor.replace(ITEM, "std:", "sdt:");
    editor.expect(&["sr/SR-0001.yml namespace-unresolved `sdt`"]);
    editor.close(ITEM);
    editor.expect(&[]);
}

#[test]
fn positions_are_in_the_encoding_that_was_agreed() {
    for (offered, column) in [("utf-8", 28), ("utf-16", 25)] {
        let sandbox = Sandbox::example("borrowing");
        sandbox.replace(ITEM, "{target: std", "{note: \"é😀\", target: std");
        sandbox.write(ITEM, sandbox.read(ITEM).replace("\", t", "\",  t").replace('\n', "\r\n"));
        let capabilities = json!({"general": {"positionEncodings": [offered]}});
        let params = json!({"rootUri": sandbox.url("."), "capabilities": capabilities});
        let mut editor = Editor::start_with(&sandbox, params);
        assert_eq!(editor.definition(ITEM, "std:CL").1, "CL-0001");
        editor.replace(ITEM, "CL-0001", "CL-0002");
        let start = editor.diagnostic(ITEM, "dangling-link")["range"]["start"].clone();
        assert_eq!(start, json!({"line": 6, "character": column}));
        editor.expect(&["sr/SR-0001.yml dangling-link `std:CL-0002`"]);
    }
}

#[test]
fn a_burst_of_edits_lands_in_order_and_the_last_version_is_published() {
    let sandbox = Sandbox::example("requirements");
    let mut editor = Editor::start(&sandbox, ".");
    for length in 0..300 {
        editor.replace(ITEM, "\nlinks", &format!("{}\nlinks", length % 10));
    }
    assert!(editor.hover(ITEM, "uid: SR").contains(&"0123456789".repeat(30)));
    let change = json!([{"text": editor.text(ITEM)}]);
    let document = json!({"uri": sandbox.url(ITEM), "version": 9000});
    editor.notify(
        "textDocument/didChange",
        json!({"textDocument": document, "contentChanges": change}),
    );
    editor.wait("the last version", |editor| {
        editor.received.iter().any(|one| one["params"]["version"] == 9000).then_some(())
    });
}

#[test]
fn the_server_is_idle_only_after_it_has_published() {
    let sandbox = Sandbox::new("");
    add_project(&sandbox, "app");
    let mut editor = Editor::start(&sandbox, "app");
    editor.wait_until_idle();
    assert_eq!(editor.shown(), [dangling_in("app")]);
    editor.replace("app/sr/SR-0001.yml", "CL-0010", "CL-0001");
    editor.wait_until_idle();
    assert!(editor.shown().is_empty());
}

#[test]
fn the_debug_log_has_the_duration_of_each_request() {
    let mut sandbox = Sandbox::example("requirements");
    sandbox.variables.push(("FLOWLINE_LOG", "debug".to_owned()));
    let mut editor = Editor::start(&sandbox, ".");
    editor.hover(ITEM, "uid: SR");
    editor.execute("flowline.overview", json!([]));
    let log = editor.log();
    assert!(log.contains("textDocument/hover took "), "{log}");
    assert!(log.contains("workspace/executeCommand flowline.overview took "), "{log}");
}

#[test]
fn a_trace_tells_a_url_from_a_missing_item() {
    let sandbox = Sandbox::example("requirements");
    sandbox.append(ITEM, "- target: https://example.invalid/law\n- target: SR-0404\n");
    let mut editor = Editor::start(&sandbox, ".");
    let cursor = editor.cursor(ITEM, "uid: SR");
    let trace = editor.execute("flowline.trace", json!([cursor]));
    let nodes = trace["nodes"].as_array().unwrap();
    let kind_of = |uid| &nodes.iter().find(|node| node["uid"] == uid).unwrap()["kind"];
    assert_eq!(
        ["INT-0001", "https://example.invalid/law", "SR-0404"].map(kind_of),
        ["item", "external", "missing"]
    );
}

#[test]
fn indexing_shows_progress_that_ends() {
    let sandbox = Sandbox::example("requirements");
    Editor::start(&sandbox, ".").expect_progress("Indexing");
}

#[test]
fn folders_and_projects_that_appear_later_are_checked_until_they_go() {
    let sandbox = Sandbox::new("//- first/README.md\n");
    add_project(&sandbox, "second");
    let mut editor = Editor::start(&sandbox, "first");
    let folders = |name| json!([{"uri": sandbox.url(name), "name": name}]);
    let event = json!({"event": {"added": folders("second"), "removed": []}});
    editor.notify("workspace/didChangeWorkspaceFolders", event);
    editor.expect(&[&dangling_in("second")]);
    add_project(&sandbox, "first/idd");
    editor.expect(&[&dangling_in("first/idd"), &dangling_in("second")]);
    std::fs::rename(sandbox.path("first/idd"), sandbox.path("first/moved")).unwrap();
    let event = json!({"event": {"added": [], "removed": folders("second")}});
    editor.notify("workspace/didChangeWorkspaceFolders", event);
    editor.expect(&[&dangling_in("first/moved")]);
    sandbox.write("first/moved/standard/cl/CL-0010.yml", "uid: CL-0010\ntype: clause\n");
    editor.expect(&[]);
}

#[test]
fn a_lone_file_finds_its_project_above_it() {
    let sandbox = Sandbox::new("");
    add_project(&sandbox, "app");
    let mut editor = Editor::start_with(&sandbox, json!({"rootUri": null}));
    editor.open("app/int/INT-0001.yml");
    editor.expect(&[&dangling_in("app")]);
}

#[test]
fn the_disk_is_watched_outside_the_workspace_too() {
    let sandbox = Sandbox::new("");
    add_project(&sandbox, "app");
    std::fs::rename(sandbox.path("app/standard"), sandbox.path("outside")).unwrap();
    sandbox.replace("app/throughline.toml", "\"standard\"", "\"../outside\"");
    let mut editor = Editor::start(&sandbox, "app");
    editor.expect(&[&dangling_in("app")]);
    sandbox.write("outside/cl/CL-0010.yml", "uid: CL-0010\ntype: clause\n");
    editor.expect(&[]);
    sandbox.remove("outside");
    editor.expect(&["app/throughline.toml source-unavailable `../outside`"]);
}

#[test]
fn the_baseline_follows_commits_and_checkouts() {
    let sandbox = Sandbox::new("");
    pages::lay_out(&pages::folder().join("bad-transition.md"), &sandbox);
    let mut editor = Editor::start(&sandbox, ".");
    editor.expect(&["sr/SR-0001.yml bad-transition `draft`"]);
    sandbox.commit(".", "later");
    editor.expect(&[]);
    assert_eq!(sandbox.check(".", &["--base", "example"]).len(), 1);
    editor.open(ITEM);
    sandbox.git(".", &["checkout", "--quiet", "example"]);
    editor.expect(&["sr/SR-0001.yml bad-transition `draft`"]);
}

#[test]
fn odd_characters_in_a_path_survive_the_round_trip() {
    let (sandbox, folder) = (Sandbox::new(""), "a b#c%20[é]&+");
    add_project(&sandbox, folder);
    let mut editor = Editor::start(&sandbox, folder);
    editor.expect(&[&dangling_in(folder)]);
    let (target, _) = editor.definition(&format!("{folder}/{ITEM}"), "INT-");
    assert_eq!(target, format!("{folder}/int/INT-0001.yml"));
}

#[cfg(unix)]
#[test]
fn a_symlinked_root_is_answered_under_the_name_that_the_editor_used() {
    let sandbox = Sandbox::new("");
    add_project(&sandbox, "real");
    std::os::unix::fs::symlink("real", sandbox.path("link")).unwrap();
    let mut editor = Editor::start(&sandbox, "link");
    editor.expect(&[&dangling_in("link")]);
    editor.replace("link/sr/SR-0001.yml", "CL-0010", "CL-0001");
    editor.expect(&[]);
    assert_eq!(
        editor.definition("link/sr/SR-0001.yml", "std:CL").0,
        "link/standard/cl/CL-0001.yml"
    );
    sandbox.remove("real/standard/cl/CL-0001.yml");
    editor.diagnostic("link/sr/SR-0001.yml", "dangling-link");
}

#[test]
fn the_old_side_of_a_diff_view_is_not_taken_for_the_file() {
    let sandbox = Sandbox::example("borrowing");
    let mut editor = Editor::start(&sandbox, ".");
    editor.replace(ITEM, "CL-0001", "CL-0002");
    let uri = sandbox.url(ITEM).replace("file://", "git:") + "?ref=HEAD";
    let document = json!({"uri": uri, "languageId": "yaml", "version": 1, "text": "uid: ["});
    editor.notify("textDocument/didOpen", json!({"textDocument": document}));
    let cursor = json!({"textDocument": {"uri": uri}, "position": {"line": 0, "character": 5}});
    assert_eq!(editor.request("textDocument/hover", cursor), Value::Null);
    editor.notify("textDocument/didClose", json!({"textDocument": {"uri": uri}}));
    editor.replace(ITEM, "CL-0002", "CL-0003");
    editor.expect(&["sr/SR-0001.yml dangling-link `std:CL-0003`"]);
}

#[test]
fn broken_frames_and_requests_cost_nothing_but_themselves() {
    let sandbox = Sandbox::example("requirements");
    let mut editor = Editor::start(&sandbox, ".");
    for body in
        [&b"{not json"[..], b"", b"[]", b"\xff\xfe", br#"{"jsonrpc":"2.0","id":77,"result":1}"#]
    {
        editor.send_bytes(body);
    }
    editor
        .process
        .stdin
        .as_mut()
        .unwrap()
        .write_all(b"noise\r\nContent-Length: x\r\n\r\n")
        .unwrap();
    for (method, code) in [("no/such", -32601), ("textDocument/hover", -32602)] {
        let id = editor.send_request(method, json!({}));
        assert_eq!(editor.reply(id)["error"]["code"], code);
    }
    let beyond = json!({"line": u32::MAX, "character": u32::MAX});
    editor.request(
        "textDocument/hover",
        json!({"textDocument": editor.document(ITEM), "position": beyond}),
    );
    assert!(editor.hover(ITEM, "INT-").contains("Accounts stay"));
}

#[test]
fn exit_ends_the_server_though_its_input_stays_open() {
    let sandbox = Sandbox::example("requirements");
    for (is_shut_down, code) in [(true, 0), (false, 1)] {
        let mut editor = Editor::start(&sandbox, ".");
        if is_shut_down {
            editor.request("shutdown", Value::Null);
        }
        editor.notify("exit", Value::Null);
        assert_eq!(exit_code(&mut editor), Some(code));
    }
}

#[test]
fn a_closed_pipe_ends_the_server() {
    let sandbox = Sandbox::example("requirements");
    let mut editor = Editor::start(&sandbox, ".");
    editor.expect_progress("Indexing");
    drop(editor.process.stdin.take());
    assert_eq!(editor.process.wait().unwrap().code(), Some(0));
}

#[test]
fn settings_from_the_editor_apply_at_once() {
    let sandbox = Sandbox::example("requirements");
    sandbox.append(ITEM, "attrs: {origin: ai}\n");
    let mut editor = Editor::start(&sandbox, ".");
    assert_eq!(editor.diagnostic(ITEM, "unratified")["severity"], 2);
    let settings = json!({"settings": {"flowline": {"strict": true}}});
    editor.notify("workspace/didChangeConfiguration", settings);
    editor.wait("an error", |editor| {
        (editor.diagnostics[ITEM].first()?["severity"] == 1).then_some(())
    });
}

#[test]
fn only_so_many_unopened_files_are_shown_and_errors_come_first() {
    let sandbox = Sandbox::example("requirements");
    for number in 2..1010 {
        let more = if number == 999 { "status: odd" } else { "attrs: {origin: ai}" };
        let text = sandbox.read(ITEM).replace("status: draft", more);
        sandbox
            .write(&format!("sr/SR-{number}.yml"), text.replace("0001\n", &format!("{number}\n")));
    }
    let mut editor = Editor::start(&sandbox, ".");
    editor.diagnostic("sr/SR-999.yml", "bad-status");
    editor.wait("a thousand files and a message", |editor| {
        let shown = editor.diagnostics.values().filter(|listed| !listed.is_empty()).count();
        let is_notice = |one: &Value| {
            one["params"]["message"].as_str().is_some_and(|said| said.contains("8 more"))
        };
        (shown == 1000 && editor.received.iter().any(is_notice)).then_some(())
    });
}

#[test]
fn a_repository_that_is_made_later_gives_the_baseline() {
    let sandbox = Sandbox::example("requirements");
    sandbox.append("throughline.toml", "[transitions]\ndraft = [\"suspect\"]\n");
    sandbox.append("throughline.toml", "[rules]\nsuspect-unreachable = \"off\"\n");
    let mut editor = Editor::start(&sandbox, ".");
    // The server meets the folder before git has filled it.
    std::fs::create_dir(sandbox.path(".git")).unwrap();
    sandbox.write("sr/SR-0002.yml", "uid: SR-0002\ntype: requirement\n");
    editor.expect(&["sr/SR-0002.yml orphan `SR-0002`"]);
    sandbox.remove("sr/SR-0002.yml");
    sandbox.git(".", &["init", "--quiet"]);
    sandbox.commit(".", "first");
    editor.replace(ITEM, "draft", "approved");
    editor.expect(&["sr/SR-0001.yml bad-transition `approved`"]);
}

/// Moves a file or folder, and leaves a link to it in its place.
#[cfg(unix)]
fn link_away(sandbox: &Sandbox, name: &str, to: &str) {
    std::fs::rename(sandbox.path(name), sandbox.path(to)).unwrap();
    std::os::unix::fs::symlink(sandbox.path(to), sandbox.path(name)).unwrap();
}

#[cfg(unix)]
#[test]
fn linked_files_follow_their_targets() {
    let sandbox = Sandbox::new("");
    add_project(&sandbox, "app");
    link_away(&sandbox, "app/throughline.toml", "shared.toml");
    let mut editor = Editor::start(&sandbox, "app");
    editor.expect(&[&dangling_in("app")]);
    sandbox.append("shared.toml", "[rules]\ndangling-link = \"off\"\n");
    editor.expect(&[]);

    link_away(&sandbox, "app/int/INT-0001.yml", "intent");
    sandbox.replace("shared.toml", "\"off\"", "\"error\"");
    editor.expect(&[&dangling_in("app")]);
    sandbox.append("intent", "odd: 1\n");
    editor.expect(&["app/int/INT-0001.yml unknown-key `odd`", &dangling_in("app")]);
}

#[cfg(unix)]
#[test]
fn a_linked_source_follows_its_link_to_another_edition() {
    let sandbox = Sandbox::new("");
    add_project(&sandbox, "app");
    add_project(&sandbox, "later");
    sandbox.write("later/standard/cl/CL-0010.yml", "uid: CL-0010\ntype: clause\n");
    link_away(&sandbox, "app/standard", "first");
    let mut editor = Editor::start(&sandbox, "app");
    editor.expect(&[&dangling_in("app")]);
    std::os::unix::fs::symlink(sandbox.path("later/standard"), sandbox.path("next")).unwrap();
    std::fs::rename(sandbox.path("next"), sandbox.path("app/standard")).unwrap();
    editor.expect(&[]);
}
