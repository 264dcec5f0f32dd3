//! The outline of a trace and the search by words, on an intent with hundreds of children.

use serde_json::{Value, json};

use crate::support::{Editor, Sandbox};

const INTENT: &str = "int/INT-0001.yml";

/// `SR-0001` and `SR-2` to `SR-300` implement the intent. Every hundredth is deleted, and relates
/// to the intent and to `SR-0001`. Every tenth speaks of a screen reader.
fn wide_project() -> Sandbox {
    let sandbox = Sandbox::example("requirements");
    for number in 2..=300 {
        let status = if number % 100 == 0 { "deleted" } else { "draft" };
        let user = if number % 10 == 0 { "screen reader" } else { "keyboard" };
        let mut text = format!(
            "uid: SR-{number}\ntype: requirement\nstatus: {status}\ntitle: Rule {number}\n\
             text: It works with a {user}.\nlinks:\n- {{target: INT-0001, type: implements}}\n"
        );
        if number % 100 == 0 {
            text += "- {target: INT-0001, type: relates}\n- {target: SR-0001, type: relates}\n";
        }
        sandbox.write(&format!("sr/SR-{number}.yml"), text);
    }
    sandbox
}

fn outline(editor: &mut Editor<'_>, file: &str, mut request: Value) -> Value {
    let cursor = editor.cursor(file, "uid: ");
    request["focus"] = editor.execute("flowline.itemAt", json!([cursor]));
    editor.execute("flowline.outline", json!([request]))
}

/// A line for each group: its branch, its counts, and its first and last end.
fn summary(outline: &Value) -> Vec<String> {
    let mut lines = Vec::new();
    for branch in outline["branches"].as_array().unwrap() {
        for group in branch["groups"].as_array().unwrap() {
            let ends = group["ends"].as_array().unwrap();
            let [first, last] =
                [ends.first(), ends.last()].map(|end| &end.unwrap_or_default()["uid"]);
            let Value::Object(fields) = group else { panic!("{group}") };
            let [kind, matching, total, dead] =
                ["type", "matching", "total", "dead"].map(|key| &fields[key]);
            let line = format!(
                "{} {} {kind}: {matching} of {total}, {dead} dead, {first} to {last}",
                branch["uid"], branch["direction"]
            );
            lines.push(line.replace('"', ""));
        }
    }
    lines
}

#[test]
fn children_are_counted_by_link_type_and_listed_in_uid_order_as_far_as_asked() {
    let sandbox = wide_project();
    let mut editor = Editor::start(&sandbox, ".");
    let first = outline(&mut editor, INTENT, json!({}));
    assert_eq!(
        summary(&first),
        [
            "INT-0001 incoming implements: 300 of 300, 3 dead, SR-0001 to SR-20",
            "INT-0001 incoming relates: 3 of 3, 3 dead, SR-100 to SR-300",
        ]
    );
    let groups = &first["branches"][1]["groups"];
    assert_eq!(groups[0]["ends"][0]["onward"], 3);
    assert_eq!(groups[1]["ends"][0]["isDead"], true);

    let branch = |uid, limit| json!({"uid": uid, "direction": "incoming", "limit": limit});
    let branches = [branch("INT-0001", 120), branch("SR-0001", 0), branch("SR-404", 0)];
    assert_eq!(
        summary(&outline(&mut editor, INTENT, json!({"branches": branches}))),
        [
            "INT-0001 incoming implements: 300 of 300, 3 dead, SR-0001 to SR-120",
            "INT-0001 incoming relates: 3 of 3, 3 dead, SR-100 to SR-300",
            "SR-0001 incoming relates: 3 of 3, 3 dead, SR-100 to SR-300",
        ]
    );
    assert_eq!(
        summary(&outline(&mut editor, INTENT, json!({"filter": "Screen reader"})))[0],
        "INT-0001 incoming implements: 30 of 300, 3 dead, SR-10 to SR-200"
    );
}

#[test]
fn the_way_to_the_roots_comes_unasked_and_a_failed_source_is_not_missing() {
    let sandbox = Sandbox::example("borrowing");
    sandbox.remove("standard");
    sandbox.append("sr/SR-0001.yml", "- {target: SR-0404, type: relates}\n");
    sandbox.write("sr/SR-0002.yml", "uid: SR-0002\nlinks: [{target: SR-0001, type: implements}]\n");
    let outline = outline(&mut Editor::start(&sandbox, "."), "sr/SR-0002.yml", json!({}));
    assert_eq!(outline["ancestors"], json!(["SR-0001", "INT-0001"]));
    let branches = outline["branches"].as_array().unwrap();
    let parent = branches.iter().find(|branch| branch["uid"] == "SR-0001").unwrap();
    let kinds = [0, 1, 2].map(|group| &parent["groups"][group]["ends"][0]["kind"]);
    assert_eq!(kinds, ["item", "missing", "not-loaded"]);
}

#[test]
fn a_search_finds_words_in_the_text_and_its_symbols_carry_them() {
    let sandbox = wide_project();
    let mut editor = Editor::start(&sandbox, ".");
    let found = editor.execute("flowline.search", json!(["screen reader"]));
    assert_eq!(found["items"].as_array().unwrap().len(), 30);
    assert_eq!(found["items"][27]["isDead"], true);
    assert_eq!(found["items"][0]["uid"], "SR-10");
    assert_eq!(found["items"][0]["excerpt"], "It works with a screen reader.");
    assert_eq!(found["isTruncated"], false);
    assert_eq!(editor.execute("flowline.search", json!(["keyboard"]))["isTruncated"], true);

    let by_one_word = editor.request("workspace/symbol", json!({"query": "screen"}));
    assert_eq!(by_one_word[0]["containerName"], "requirement · It works with a screen reader.");
    let mut first =
        |query| editor.request("workspace/symbol", json!({"query": query}))[0]["name"].clone();
    assert_eq!(first("screen reader"), "SR-10 Rule 10 · “screen reader”");
    assert_eq!(first("rule 17"), "SR-17 Rule 17");
}

#[test]
fn a_source_ref_that_is_a_sentence_comes_after_the_title_in_a_hint() {
    let sandbox = Sandbox::example("requirements");
    sandbox.append(INTENT, "title: Plain words\nattrs: {source_ref: V2.1}\n");
    let mut editor = Editor::start(&sandbox, ".");
    let hint = |editor: &mut Editor<'_>| {
        let range =
            json!({"start": {"line": 0, "character": 0}, "end": {"line": 99, "character": 0}});
        let params = json!({"textDocument": editor.document("sr/SR-0001.yml"), "range": range});
        editor.request("textDocument/inlayHint", params)[0]["label"].clone()
    };
    assert_eq!(hint(&mut editor), "V2.1 Plain words");
    editor.replace(INTENT, "V2.1", "The third principle of the standard");
    assert_eq!(hint(&mut editor), "Plain words · The third principle of the sta…");
}
