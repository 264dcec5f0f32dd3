//! Clients other than the usual editors: what they send, and what they cannot do.

use serde_json::{Value, json};

use crate::fetching;
use crate::support::{Editor, Sandbox, pages};

const ITEM: &str = "sr/SR-0001.yml";

/// A client that can do only what it declares here.
fn client(sandbox: &Sandbox, capabilities: Value) -> Editor<'_> {
    Editor::start_exactly(
        sandbox,
        json!({"rootUri": sandbox.url("."), "capabilities": capabilities}),
    )
}

fn change(editor: &mut Editor<'_>, change: Value) {
    let params = json!({"textDocument": editor.document(ITEM), "contentChanges": [change]});
    editor.notify("textDocument/didChange", params);
}

fn run(editor: &mut Editor<'_>, command: &Value) {
    editor.execute(command["command"].as_str().unwrap(), command["arguments"].clone());
}

fn titled<'a>(actions: &'a [Value], title: &str) -> &'a Value {
    let found = actions.iter().find(|action| action["title"].as_str().unwrap().contains(title));
    found.unwrap_or_else(|| panic!("no action is titled {title}: {actions:#?}"))
}

#[test]
fn initialize_takes_values_that_are_new_or_old() {
    let sandbox = Sandbox::example("requirements");
    sandbox.replace(ITEM, "INT-0001", "INT-0002");
    let capabilities = json!({
        "textDocument": {
            "foldingRange": {"foldingRangeKind": {"valueSet": ["custom"]}},
            "hover": {"contentFormat": ["asciidoc", "markdown"]},
        },
        "workspace": {"workspaceEdit": {"resourceOperations": ["copy"], "failureHandling": "new"}},
    });
    let params = json!({"rootUri": null, "rootPath": sandbox.root, "trace": "compact", "capabilities": capabilities});
    let mut editor = Editor::start_exactly(&sandbox, params);
    editor.diagnostic(ITEM, "dangling-link");
    assert_eq!(editor.at("hover", ITEM, "uid: SR")["contents"]["kind"], "markdown");
    let id = editor.send_request("$/unknown", json!({}));
    assert_eq!(editor.reply(id)["error"]["code"], -32601);
}

#[test]
fn a_client_that_declares_nothing_gets_only_the_basics() {
    let sandbox = Sandbox::example("requirements");
    sandbox.append("int/INT-0001.yml", "title: A *starred* title\n");
    let mut editor = client(&sandbox, json!({}));
    let server = editor.reply(1)["result"]["capabilities"].clone();
    assert_eq!([&server["renameProvider"], &server["codeActionProvider"]], [true, true]);

    let hover = editor.at("hover", ITEM, "INT-")["contents"].clone();
    let text = "INT-0001 · A *starred* title\n\nAccounts stay with their owners.\n\n\
                type intent · status approved";
    assert_eq!(hover, json!({"kind": "plaintext", "value": text}));
    let target = editor.at("completion", ITEM, "INT-")["items"][0].clone();
    assert_eq!(target["documentation"], text);
    assert_eq!(target.get("labelDetails"), None);

    let is_basic = |entry: &Value| (1..=18).contains(&entry["kind"].as_u64().unwrap());
    assert!(is_basic(&editor.at("completion", ITEM, "status: dr")["items"][0]));
    assert!(is_basic(&editor.request("workspace/symbol", json!({"query": "SR"}))[0]));
    assert!(is_basic(&editor.at("documentSymbol", ITEM, "uid")[0]));
    assert_eq!(editor.message("textDocument/publishDiagnostics").get("version"), None);
}

#[test]
fn tokens_have_only_the_types_that_the_client_lists() {
    let sandbox = Sandbox::example("borrowing");
    let able = json!({"textDocument": {"semanticTokens": {"tokenTypes": ["namespace"]}}});
    let tokens = client(&sandbox, able).at("semanticTokens/full", ITEM, "uid");
    assert_eq!(tokens["data"], json!([6, 11, "std".len(), 1, 0]));
}

#[test]
fn a_plain_hover_still_shows_which_words_changed() {
    let sandbox = Sandbox::example("requirements");
    sandbox.replace(ITEM, "implements}", "implements, stamp: 'sha256:0'}");
    let mut editor = Editor::start(&sandbox, ".");
    let confirm = editor.actions(ITEM, "suspect-link")[0]["edit"].clone();
    editor.apply(&confirm);
    sandbox.write(ITEM, editor.text(ITEM));
    sandbox.commit(".", "v1");
    sandbox.replace("int/INT-0001.yml", "stay", "remain");
    let hover = client(&sandbox, json!({})).hover(ITEM, "INT-");
    assert!(hover.contains("Accounts [-stay-] {+remain+} with"), "{hover}");
}

#[test]
fn a_client_without_action_literals_gets_commands_that_send_the_edit() {
    let sandbox = Sandbox::example("requirements");
    sandbox.replace(ITEM, "implements", "implement");
    let mut editor = client(&sandbox, json!({"workspace": {"applyEdit": true}}));
    let actions = editor.actions(ITEM, "bad-link-target");
    assert!(actions.iter().all(|action| action["command"].is_string()), "{actions:#?}");
    run(&mut editor, titled(&actions, "Change to"));
    let edit = editor.message("workspace/applyEdit")["edit"].clone();
    assert_eq!(edit["changes"][sandbox.url(ITEM)][0]["newText"], "implements");
    assert!(editor.message("window/showMessage").to_string().contains("did not apply"));
}

#[test]
fn a_new_item_is_written_and_shown_for_a_client_that_cannot_create_files() {
    let sandbox = Sandbox::example("requirements");
    sandbox.replace(ITEM, "INT-0001", "INT-0002");
    let mut editor = client(&sandbox, json!({"window": {"showDocument": {"support": true}}}));
    let create = titled(&editor.actions(ITEM, "dangling-link"), "Create `INT-0002`").clone();
    run(&mut editor, &create);
    assert!(sandbox.read("int/INT-0002.yml").starts_with("uid: INT-0002\n"));
    assert_eq!(editor.message("window/showDocument")["uri"], sandbox.url("int/INT-0002.yml"));

    sandbox.write("int/INT-0002.yml", "mine");
    let id = editor.send_request("workspace/executeCommand", create);
    assert!(editor.reply(id)["error"].to_string().contains("nothing was written"));
    assert_eq!(sandbox.read("int/INT-0002.yml"), "mine");
}

#[test]
fn a_range_may_end_at_any_large_number() {
    let sandbox = Sandbox::example("requirements");
    let mut editor = Editor::start(&sandbox, ".");
    editor.open(ITEM);
    let end = json!({"line": (1_u64 << 53) - 1, "character": 1e21});
    let range = json!({"start": {"line": 0, "character": 0}, "end": end});
    change(
        &mut editor,
        json!({"range": range, "text": sandbox.read(ITEM).replace("draft", "odd")}),
    );
    editor.diagnostic(ITEM, "bad-status");
}

#[test]
fn after_a_change_that_cannot_be_read_the_user_is_told_and_no_edit_is_offered() {
    let sandbox = Sandbox::example("requirements");
    sandbox.replace(ITEM, "draft", "drafy");
    let mut editor = Editor::start(&sandbox, ".");
    editor.open(ITEM);
    change(&mut editor, json!({"range": "everywhere", "text": "\n"}));
    let said = editor.message("window/showMessage")["message"].to_string();
    assert!(said.contains("could not apply") && said.contains("SR-0001.yml"), "{said}");
    let edits_item = |action: &Value| action["edit"].to_string().contains(ITEM);
    assert!(!editor.actions(ITEM, "bad-status").iter().any(edits_item));

    change(&mut editor, json!({"text": sandbox.read(ITEM)}));
    assert!(editor.actions(ITEM, "bad-status").iter().any(edits_item));
}

#[test]
fn so_is_a_change_that_is_not_json_or_whose_file_was_never_opened() {
    let sandbox = Sandbox::example("requirements");
    let mut editor = Editor::start(&sandbox, ".");
    editor.open(ITEM);
    editor.send_bytes(br#"{"jsonrpc": "2.0", "method": "textDocument/didChange", "par"#);
    assert!(editor.message("window/showMessage").to_string().contains("SR-0001.yml"));

    let mut editor = Editor::start(&sandbox, ".");
    let start = json!({"line": 0, "character": 0});
    change(&mut editor, json!({"range": {"start": start, "end": start}, "text": "#"}));
    assert!(editor.message("window/showMessage").to_string().contains("SR-0001.yml"));
}

#[test]
fn a_change_that_comes_after_the_closing_means_nothing() {
    let sandbox = Sandbox::example("requirements");
    let mut editor = Editor::start(&sandbox, ".");
    editor.open(ITEM);
    editor.close(ITEM);
    change(&mut editor, json!({"text": "uid: ["}));
    editor.expect(&[]);
    assert!(!editor.received.iter().any(|one| one["method"] == "window/showMessage"));
}

#[cfg(unix)]
#[test]
fn uris_are_encoded_as_rfc_3986_asks() {
    let sandbox = Sandbox::example("requirements");
    std::fs::rename(sandbox.path("sr"), sandbox.path("[a] ^|%")).unwrap();
    sandbox.replace("[a] ^|%/SR-0001.yml", "draft", "odd");
    let mut editor = Editor::start(&sandbox, ".");
    let uri = editor.message("textDocument/publishDiagnostics")["uri"].clone();
    assert!(uri.as_str().unwrap().ends_with("/%5Ba%5D%20%5E%7C%25/SR-0001.yml"), "{uri}");
}

fn first_codes(editor: &mut Editor<'_>, file: &str) -> Vec<Value> {
    editor.open(file);
    let found = editor.wait("diagnostics", |editor| editor.diagnostics.get(file).cloned());
    found.iter().map(|one| one["code"].clone()).collect()
}

#[test]
fn the_first_diagnostics_wait_for_the_baseline_and_the_sources() {
    let sandbox = Sandbox::new("");
    pages::lay_out(&pages::folder().join("bad-transition.md"), &sandbox);
    assert_eq!(first_codes(&mut Editor::start(&sandbox, "."), ITEM), ["bad-transition"]);

    let sandbox = fetching::pinned();
    sandbox.replace(fetching::ITEM, "CL-0001", "CL-0002");
    assert_eq!(first_codes(&mut Editor::start(&sandbox, "app"), fetching::ITEM), ["dangling-link"]);
}

#[test]
fn a_change_of_settings_that_carries_none_makes_the_server_ask() {
    let sandbox = Sandbox::example("requirements");
    sandbox.append(ITEM, "attrs: {origin: ai}\n");
    let mut editor = client(&sandbox, json!({"workspace": {"configuration": true}}));
    editor.wait_until_idle();
    for (sent, answer, severity) in [
        (json!({"settings": {}}), json!({"strict": true}), 1),
        (json!({"settings": {"yaml": {}}}), json!({}), 2),
        (Value::Null, json!({"strict": true}), 1),
    ] {
        editor.settings = answer;
        editor.notify("workspace/didChangeConfiguration", sent);
        editor.wait_until_idle();
        assert_eq!(editor.diagnostic(ITEM, "unratified")["severity"], severity);
    }
}

#[test]
fn nothing_is_fetched_before_the_client_has_given_its_settings() {
    let sandbox = fetching::pinned();
    let mut editor = client(&sandbox, json!({"workspace": {"configuration": true}}));
    editor.settings = json!({"offline": true});
    editor.notify("workspace/didChangeConfiguration", json!({"settings": {}}));
    editor.wait_until_idle();
    assert_eq!(fetching::cached(&sandbox), fetching::NONE);
}

#[test]
fn typing_does_not_ask_an_origin_again() {
    let mut sandbox = fetching::pinned();
    let log = sandbox.path(".git-trace");
    sandbox.variables.push(("GIT_TRACE", log.display().to_string()));
    let contacts = || sandbox.read(".git-trace").matches("built-in: git upload-pack").count();
    let mut editor = Editor::start(&sandbox, "app");
    editor.wait_until_idle();
    let before = contacts();
    for _ in 0..3 {
        editor.replace(fetching::CONFIG, "\"v1\"", "\"v\"");
        assert_eq!(editor.at("completion", fetching::CONFIG, "ref = \"v")[0]["label"], "v1");
        editor.replace(fetching::CONFIG, "\"v\"", "\"v1\"");
        editor.wait_until_idle();
    }
    assert_eq!(contacts() - before, 1);
    assert!(editor.hover(fetching::ITEM, "std:CL").contains("Passwords are long."));

    sandbox.git("origin", &["tag", "v2"]);
    editor.execute("flowline.fetch", json!([]));
    assert_eq!(editor.at("completion", fetching::CONFIG, "ref = \"v")[0]["label"], "v2");
}

#[cfg(unix)]
#[test]
fn a_tilde_in_a_setting_is_the_home_folder() {
    let sandbox = Sandbox::new(
        "//- .beadloom/flow.yml\ntools: [claude]\n//- .home/t/roles/core/dev.md.txt\n# Dev\n",
    );
    let templates = |mut editor: Editor<'_>| {
        editor.execute("flowline.duties", json!([]))[0]["templates"].clone()
    };
    let params =
        json!({"rootUri": sandbox.url("."), "initializationOptions": {"templates": "~/t"}});
    assert_eq!(templates(Editor::start_with(&sandbox, params)), json!(sandbox.path(".home/t")));
    sandbox.write("flowline.toml", "templates = '~/t'\n");
    assert_eq!(templates(Editor::start(&sandbox, ".")), json!(sandbox.path(".home/t")));
}
