//! Completion over the protocol.

use serde_json::json;

use super::{ITEM, in_both_encodings, project};
use crate::support::Editor;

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

#[test]
fn a_target_is_completed_from_its_number_clause_title_or_text() {
    in_both_encodings(|_, editor| {
        for typed in
            ["std:12", "std:CL-12", "cl12", "V2.1.7", "std:2.1.7", "leaked pass", "std:breached"]
        {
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
            "- target: 'std:CL-0001'"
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
fn a_client_without_snippets_gets_a_link_with_its_indentation() {
    in_both_encodings(|_, editor| {
        editor.replace(ITEM, "links:\n", "links:\n  -   \n");
        let list = editor.at("completion", ITEM, "  -   $0");
        assert_eq!(list["items"][0]["textEdit"]["newText"], "target: \n      type: ");
    });
}

#[test]
fn a_user_who_prefers_inserting_keeps_the_rest_of_a_mention_but_not_of_a_value() {
    let sandbox = project();
    let able =
        json!({"textDocument": {"completion": {"completionItem": {"insertReplaceSupport": true}}}});
    let mut editor =
        Editor::start_with(&sandbox, json!({"rootUri": sandbox.url(""), "capabilities": able}));
    let cases = [
        ("notes.md", "std:CL-$00001", ["std:CL-", "std:CL-0001"]),
        (ITEM, "dr$0aft", ["draft", "draft"]),
    ];
    for (file, cursor, replaced) in cases {
        let edit = editor.at("completion", file, cursor)["items"][0]["textEdit"].clone();
        assert_eq!(["insert", "replace"].map(|range| editor.slice(file, &edit[range])), replaced);
    }
}
