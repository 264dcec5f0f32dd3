//! References, hovers, hints, symbols and the hierarchy.

use serde_json::{Value, json};

use super::{ITEM, in_both_encodings, project, texts};
use crate::support::Editor;

fn places(editor: &Editor<'_>, locations: &Value) -> Vec<String> {
    let describe = |place: &Value| {
        let file = editor.name(&place["uri"]);
        format!("{file} {}", editor.slice(&file, &place["range"]))
    };
    locations.as_array().unwrap().iter().map(describe).collect()
}

#[test]
fn references_and_highlights_cross_files_and_include_markdown() {
    in_both_encodings(|_, editor| {
        let mut at = editor.cursor("standard/cl/CL-0001.yml", "CL-0001");
        at["context"] = json!({"includeDeclaration": false});
        let found = editor.request("textDocument/references", at);
        assert_eq!(places(editor, &found), ["notes.md std:CL-0001", "sr/SR-0001.yml std:CL-0001"]);
        let highlights = editor.at("documentHighlight", ITEM, "INT-0001");
        assert_eq!(editor.slice(ITEM, &highlights[0]["range"]), "INT-0001");
    });
}

#[test]
fn a_mention_in_any_open_file_has_a_hover_and_a_lookalike_has_none() {
    in_both_encodings(|sandbox, editor| {
        sandbox.write("main.rs", "// 😀 Meets std:CL-0012, in UTF-8.\n");
        assert!(editor.hover("main.rs", "std:CL-0012").contains("Leaked passwords"));
        assert_eq!(editor.definition("main.rs", "std:CL-0012").0, "standard/cl/CL-0012.yml");
        assert_eq!(editor.hover("main.rs", "UTF-8"), "");
        editor.replace("notes.md", "std:CL-0001", "other:CL-0009, std:CL-0009");
        editor.expect(&["notes.md dangling-mention `std:CL-0009`"]);
    });
}

#[test]
fn hovers_show_a_namespaces_edition_and_a_filters_matches() {
    in_both_encodings(|_, editor| {
        assert!(editor.hover("throughline.toml", "\"st$0d\"").contains("2 items, edition"));
        editor.replace("notes.md", "See", "<!-- tl:table type == 'intent' --><!-- tl:end -->");
        assert!(editor.hover("notes.md", "'int").starts_with("Matches 1 item\n- `INT-0001`"));
    });
}

#[test]
fn hints_lenses_and_tokens_stand_on_the_references() {
    in_both_encodings(|_, editor| {
        editor.replace(ITEM, "CL-0001", "CL-0012");
        let whole =
            json!({"start": {"line": 0, "character": 0}, "end": {"line": 99, "character": 0}});
        let hints = editor.request(
            "textDocument/inlayHint",
            json!({"textDocument": editor.document(ITEM), "range": whole}),
        );
        assert_eq!(
            texts(&hints, "/label"),
            ["Accounts stay with their owners.", "V2.1.7 Leaked passwords are refused"]
        );
        assert_eq!(hints[0]["position"], editor.cursor(ITEM, "INT-0001")["position"]);
        assert_eq!(hints[1]["position"], editor.cursor(ITEM, "CL-0012'")["position"]);

        let lenses = editor.at("codeLens", "int/INT-0001.yml", "uid");
        assert_eq!(texts(&lenses, "/command/title"), ["1 implements"]);
        assert_eq!(
            places(editor, &lenses[0]["command"]["arguments"][2]),
            ["sr/SR-0001.yml INT-0001"]
        );

        let column = editor.cursor("notes.md", "$0std:")["position"]["character"].clone();
        let tokens = editor.at("semanticTokens/full", "notes.md", "See")["data"].clone();
        assert_eq!(tokens, json!([0, column, 3, 1, 0, 0, 3, 8, 2, 0, 0, 13, 8, 2, 0]));
    });
}

#[test]
fn symbols_and_the_hierarchy_reach_borrowed_items() {
    in_both_encodings(|_, editor| {
        assert_eq!(
            texts(&editor.at("documentSymbol", ITEM, "uid"), "/name"),
            ["SR-0001 Long passwords"]
        );
        let found = editor.request("workspace/symbol", json!({"query": "leaked"}));
        assert_eq!(editor.name(&found[0]["location"]["uri"]), "standard/cl/CL-0012.yml");

        let own = editor.at("prepareCallHierarchy", ITEM, "title")[0].clone();
        let outgoing = editor.request("callHierarchy/outgoingCalls", json!({"item": own}));
        assert_eq!(texts(&outgoing, "/to/detail"), ["implements", "satisfies"]);
        assert_eq!(editor.slice(ITEM, &outgoing[0]["fromRanges"][0]), "INT-0001");
        let incoming =
            editor.request("callHierarchy/incomingCalls", json!({"item": outgoing[1]["to"]}));
        assert_eq!(texts(&incoming, "/from/name"), ["SR-0001 Long passwords"]);
    });
}

#[test]
fn the_plugins_get_an_overview_and_a_trace() {
    let sandbox = project();
    let mut editor = Editor::start(&sandbox, "");
    let project = editor.execute("flowline.overview", json!([]))["projects"][0].clone();
    assert_eq!(
        (&project["sources"][0]["state"], &project["sources"][0]["items"]),
        (&json!("ready"), &json!(2))
    );
    assert_eq!(
        texts(&editor.execute("flowline.items", json!([project["root"], "CL", "std"])), "/uid"),
        ["std:CL-0001", "std:CL-0012"]
    );
    let at = editor.cursor(ITEM, "title");
    assert_eq!(
        texts(&editor.execute("flowline.trace", json!([at]))["edges"], "/to"),
        ["INT-0001", "std:CL-0001"]
    );
}
