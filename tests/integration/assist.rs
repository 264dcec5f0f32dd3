//! Help while writing. Every test runs in both position encodings, over lines with wide characters.

use serde_json::{Value, json};

use crate::support::{Editor, Sandbox};

const ITEM: &str = "sr/SR-0001.yml";

fn project() -> Sandbox {
    let sandbox = Sandbox::example("borrowing");
    sandbox.append(
        "throughline.toml",
        "[link_rules]\nsatisfies = { to = [\"clause\"] }\n[types.requirement]\n\
         attrs.level = { type = \"enum\", values = [\"1\", \"high\"] }\n",
    );
    sandbox.add(
        "
//- sr/SR-0001.yml
uid: SR-0001 # 😀
type: requirement
status: draft
title: Long passwords
links:
- {é: 😀, target: INT-0001, type: implements}
- target: 'std:CL-0001' # 😀
  type: satisfies
//- standard/cl/CL-0012.yml
uid: CL-0012
type: clause
title: Leaked passwords are refused
text: A list of breached secrets is consulted.
attrs: {source_ref: V2.1.7}
//- notes.md
😀 See std:CL-0001 and INT-0001, but not UTF-8.
",
    );
    sandbox
}

fn in_both_encodings(test: impl Fn(&Sandbox, &mut Editor<'_>)) {
    for encoding in ["utf-8", "utf-16"] {
        let sandbox = project();
        let capabilities =
            json!({"general": {"positionEncodings": [encoding]}, "window": {"showMessage": {}}});
        test(
            &sandbox,
            &mut Editor::start_with(
                &sandbox,
                json!({"rootUri": sandbox.url(""), "capabilities": capabilities}),
            ),
        );
    }
}

fn texts(list: &Value, pointer: &str) -> Vec<String> {
    let entries = list.as_array().map_or(&[][..], Vec::as_slice).iter();
    entries.map(|entry| entry.pointer(pointer).unwrap().as_str().unwrap().to_owned()).collect()
}

/// Types `new`, whose `$0` is the cursor, over `old`, and gives the line once the best offer is taken.
fn completed(editor: &mut Editor<'_>, file: &str, old: &str, new: &str) -> String {
    editor.replace(file, old, &new.replace("$0", ""));
    let list = editor.at("completion", file, new);
    let edit = &list["items"][0]["textEdit"];
    assert!(list["isIncomplete"] == true && edit.is_object(), "{new}: {list}");
    editor.apply(
        &json!({"documentChanges": [{"textDocument": editor.document(file), "edits": [edit]}]}),
    );
    let line = editor
        .text(file)
        .lines()
        .nth(edit["range"]["start"]["line"].as_u64().unwrap() as usize)
        .unwrap()
        .to_owned();
    editor.close(file);
    line
}

/// Applies the action whose title starts so, on the first diagnostic with a code.
fn fix(editor: &mut Editor<'_>, file: &str, code: &str, title: &str) {
    let actions = editor.actions(file, code);
    take(editor, &actions, title);
}

fn act(editor: &mut Editor<'_>, file: &str, needle: &str, title: &str) {
    let at = editor.cursor(file, needle);
    let range = json!({"start": at["position"], "end": at["position"]});
    let actions = editor.request(
        "textDocument/codeAction",
        json!({"textDocument": at["textDocument"], "range": range, "context": {"diagnostics": []}}),
    );
    take(editor, actions.as_array().unwrap(), title);
}

fn take(editor: &mut Editor<'_>, actions: &[Value], title: &str) {
    let action = actions.iter().find(|action| action["title"].as_str().unwrap().starts_with(title));
    editor.apply(&action.unwrap_or_else(|| panic!("no {title:?} in {actions:#?}"))["edit"]);
}

fn places(editor: &Editor<'_>, locations: &Value) -> Vec<String> {
    let describe = |place: &Value| {
        let file = editor.name(&place["uri"]);
        format!("{file} {}", editor.slice(&file, &place["range"]))
    };
    locations.as_array().unwrap().iter().map(describe).collect()
}

#[test]
fn a_target_is_completed_from_its_number_clause_title_or_text() {
    in_both_encodings(|_, editor| {
        for typed in ["std:12", "V2.1.7", "std:2.1.7", "leaked pass", "std:breached"] {
            let line = completed(
                editor,
                ITEM,
                "INT-0001, type: implements}",
                &format!("{typed}$0, type: relates}}"),
            );
            assert_eq!(line, "- {é: 😀, target: std:CL-0012, type: relates}", "{typed}");
        }
    });
}

#[test]
fn what_the_links_rule_allows_comes_first_even_in_a_file_that_does_not_parse() {
    in_both_encodings(|_, editor| {
        assert_eq!(
            completed(editor, ITEM, "'std:CL-0001' # 😀", "'$0\n"),
            "- target: 'std:CL-0001"
        );
        assert_eq!(
            completed(editor, ITEM, "target: 'std:CL-0001' # 😀", "target: st$0"),
            "- target: std:"
        );
    });
}

#[test]
fn keys_and_vocabularies_come_from_the_projects_schema() {
    let cases = [
        ("draft", "appr$0", "status: approved"),
        ("type: implements", "type: veri$0", "- {é: 😀, target: INT-0001, type: verifies}"),
        ("title: Long passwords", "rati$0", "rationale: "),
        ("title: Long passwords", "attrs:\n  le$0", "  level: "),
        ("title: Long passwords", "attrs: {é: 😀, level: $0}", "attrs: {é: 😀, level: \"1\"}"),
    ];
    in_both_encodings(|_, editor| {
        for (old, new, line) in cases {
            assert_eq!(completed(editor, ITEM, old, new), line);
        }
    });
}

#[test]
fn the_configuration_filters_and_directives_are_completed() {
    let config = [
        ("[link_ru$0]", "[link_rules]"),
        ("[rules]\norph$0", "orphan = "),
        ("[rules]\norphan = wa$0", "orphan = \"warning\""),
        ("[[rules.coverage]]\nneeds = \"incoming:ve$0\"", "needs = \"incoming:verifies\""),
        ("[[rules.coverage]]\nfilter = \"'😀' and stat$0\"", "filter = \"'😀' and status\""),
        (
            "[[rules.coverage]]\nfilter = \"type in ['a', 'requ$0']\"",
            "filter = \"type in ['a', 'requirement']\"",
        ),
    ];
    let notes = [
        ("<!-- tl:tab$0", "😀 <!-- tl:table true -->"),
        ("<!-- tl:item long$0 -->", "😀 <!-- tl:item SR-0001 -->"),
        ("<!-- tl:table links.inc$0 -->", "😀 <!-- tl:table links.incoming -->"),
        ("std:leak$0", "😀 std:CL-0012"),
    ];
    in_both_encodings(|_, editor| {
        for (typed, line) in config {
            assert_eq!(completed(editor, "throughline.toml", "[link_rules]", typed), line);
        }
        for (typed, line) in notes {
            assert_eq!(
                completed(
                    editor,
                    "notes.md",
                    "See std:CL-0001 and INT-0001, but not UTF-8.",
                    typed
                ),
                line
            );
        }
    });
}

#[test]
fn an_empty_item_file_is_offered_a_whole_item() {
    in_both_encodings(|sandbox, editor| {
        sandbox.write("sr/SR-0002.yml", "");
        let offered =
            editor.at("completion", "sr/SR-0002.yml", "")["items"][0]["textEdit"]["newText"]
                .clone();
        let head =
            "uid: SR-0002\ntype: requirement\nstatus: draft\ntitle: \ntext: \nnormative: true\n";
        assert_eq!(offered, format!("{head}links:\n- target: \n  type: implements\n"));
    });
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
fn the_first_fix_undoes_a_slip_and_changes_nothing_else() {
    let slips = [
        ("INT-0001", "INT-1", "dangling-link"),
        ("INT-0001", "int-0001", "dangling-link"),
        ("std:CL-0001", "CL-0001", "dangling-link"),
        ("std:CL-0001", "std:CL-0010", "dangling-link"),
        ("std:CL-0001", "sdt:CL-0001", "namespace-unresolved"),
        ("draft", "darft", "bad-status"),
        ("title", "titel", "unknown-key"),
        ("implements", "implemnts", "bad-link-target"),
    ];
    in_both_encodings(|sandbox, editor| {
        for (right, wrong, code) in slips {
            editor.replace(ITEM, right, wrong);
            fix(editor, ITEM, code, "Change to");
            assert_eq!(editor.text(ITEM), sandbox.read(ITEM), "{wrong}");
            editor.expect(&[]);
        }
        editor.replace(ITEM, "CL-0001", "V2.1.7");
        fix(editor, ITEM, "dangling-link", "Change to `std:CL-0012` (V2.1.7 Leaked");
        editor.expect(&[]);
    });
}

#[test]
fn links_are_stamped_one_at_a_time_and_a_suspect_one_shows_what_changed() {
    in_both_encodings(|sandbox, editor| {
        sandbox.write(ITEM, format!("\u{feff}{}", sandbox.read(ITEM).replace('\n', "\r\n")));
        sandbox.commit("", "v1");
        act(editor, ITEM, "INT-0001", "Stamp");
        act(editor, ITEM, "satisfies", "Stamp");
        let stamped = regex::Regex::new("sha256:[0-9a-f]{64}")
            .unwrap()
            .replace_all(&editor.text(ITEM), "#")
            .into_owned();
        assert!(stamped.ends_with("implements, stamp: #}\r\n- target: 'std:CL-0001' # 😀\r\n  type: satisfies\r\n  stamp: #\r\n"), "{stamped}");

        sandbox.replace("standard/cl/CL-0001.yml", "long", "short");
        editor.diagnostic(ITEM, "suspect-link");
        assert!(editor.hover(ITEM, "  stamp: sha").ends_with("Passwords are ~~long.~~ **short.**"));
        fix(editor, ITEM, "suspect-link", "Confirm");
        editor.expect(&[]);
    });
}

#[test]
fn items_are_created_with_the_next_free_number_and_files_renamed() {
    in_both_encodings(|sandbox, editor| {
        sandbox.append("sr/.register.yml", "reserved: [7]\n");
        sandbox.write("sr/login.yml", sandbox.read(ITEM).replace("SR-0001", "SR-0003"));
        fix(editor, "sr/login.yml", "uid-filename", "Rename the file to `SR-0003.yml`");
        editor.expect(&[]);
        act(editor, "int/INT-0001.yml", "INT-0001", "Create `SR-0008`, which implements this");
        assert!(
            editor
                .text("sr/SR-0008.yml")
                .ends_with("links:\n- target: INT-0001\n  type: implements\n")
        );

        editor.replace(ITEM, "INT-0001", "INT-0044");
        fix(editor, ITEM, "dangling-link", "Create `INT-0044`");
        editor.expect(&[]);
        assert!(
            editor
                .text("int/INT-0044.yml")
                .starts_with("uid: INT-0044\ntype: intent\nstatus: draft\n")
        );
    });
}

fn rename(editor: &mut Editor<'_>, file: &str, needle: &str, name: &str) -> Value {
    let mut params = editor.cursor(file, needle);
    params["newName"] = name.into();
    let id = editor.send_request("textDocument/rename", params);
    editor.reply(id)
}

#[test]
fn a_namespace_is_renamed_everywhere_and_a_uid_nowhere() {
    in_both_encodings(|sandbox, editor| {
        let refusal = |reply: Value| reply["error"]["message"].as_str().unwrap().to_owned();
        assert!(refusal(rename(editor, ITEM, "CL-0001", "CL-0002")).contains("permanent"));
        assert!(refusal(rename(editor, ITEM, "'s$0td", "Not valid")).contains("lower-case"));
        let edit = rename(editor, ITEM, "'s$0td", "base")["result"].clone();
        editor.apply(&edit);
        for file in [ITEM, "notes.md", "throughline.toml"] {
            assert_eq!(editor.text(file), sandbox.read(file).replace("std", "base"));
        }
    });
}

#[test]
fn a_rename_that_would_spoil_a_signature_asks_first() {
    in_both_encodings(|_, editor| {
        editor.replace(
            "throughline.toml",
            "[link_rules]",
            "[ratify]\nsigned_links = [\"satisfies\"]\n[link_rules]",
        );
        editor.replace(ITEM, "title:", "ratifications: [{by: Lead}]\ntitle:");
        assert_eq!(rename(editor, ITEM, "'s$0td", "base")["result"], Value::Null);
        let question =
            editor.received.iter().find(|message| message["method"] == "window/showMessageRequest");
        assert!(question.unwrap()["params"]["message"].as_str().unwrap().contains("`SR-0001`"));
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
