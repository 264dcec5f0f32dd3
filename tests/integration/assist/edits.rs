//! Fixes and renames.

use serde_json::{Value, json};

use super::{ITEM, in_both_encodings};
use crate::support::{Editor, Sandbox};

/// Saves a file again with a byte order mark and CRLF.
fn save_as_on_windows(sandbox: &Sandbox, file: &str) {
    sandbox.write(file, format!("\u{feff}{}", sandbox.read(file).replace('\n', "\r\n")));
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

#[test]
fn the_first_fix_undoes_a_slip_and_changes_nothing_else() {
    let slips = [
        ("INT-0001", "INT-1", "dangling-link"),
        ("INT-0001", "int-0001", "dangling-link"),
        ("std:CL-0001", "CL-0001", "dangling-link"),
        ("std:CL-0001", "std:CL-0010", "dangling-link"),
        ("std:CL-0001", "sdt:CL-0001", "namespace-unresolved"),
        ("draft", "darft", "bad-status"),
        ("high", "hihg", "schema"),
        ("title", "titel", "unknown-key"),
        ("implements", "implemnts", "bad-link-target"),
    ];
    in_both_encodings(|sandbox, editor| {
        sandbox.append(ITEM, "attrs: {é: 😀, level: 'high'}\n");
        save_as_on_windows(sandbox, ITEM);
        editor.open(ITEM);
        let sound = editor.text(ITEM);
        for (right, wrong, code) in slips {
            editor.replace(ITEM, right, wrong);
            fix(editor, ITEM, code, "Change to");
            assert_eq!(editor.text(ITEM), sound, "{wrong}");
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
        save_as_on_windows(sandbox, ITEM);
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
fn an_alias_is_renamed_in_unopened_files_whose_columns_do_not_count_their_mark() {
    in_both_encodings(|sandbox, editor| {
        sandbox.write("house/throughline.toml", "[[sources]]\nnamespace = 'base'\npath = 'base'\n");
        sandbox.write("house/base/throughline.toml", "");
        sandbox.write("house/base/.register.yml", "prefix: CL\n");
        sandbox.write("house/base/CL-0001.yml", "uid: CL-0001\ntype: clause\n");
        sandbox.write("notes.md", "😀 old:CL-0001 and old:CL-0002\n");
        save_as_on_windows(sandbox, "notes.md");
        let house = "[[sources]]\nnamespace = 'house'\npath = 'house'\nalias = { base = 'old' }\n";
        editor.replace("throughline.toml", "[link_rules]", &format!("{house}[link_rules]"));
        editor.diagnostic("notes.md", "dangling-mention");
        let edit = rename(editor, "throughline.toml", "'o$0ld", "new")["result"].clone();
        editor.apply(&edit);
        assert_eq!(editor.text("notes.md"), "😀 new:CL-0001 and new:CL-0002\r\n");
        assert!(editor.text("throughline.toml").contains("alias = { base = 'new' }"));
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
        let refusal = rename(editor, ITEM, "'s$0td", "base")["error"]["message"].to_string();
        assert!(refusal.contains("Nothing was renamed"), "{refusal}");
        let question =
            editor.received.iter().find(|message| message["method"] == "window/showMessageRequest");
        assert!(question.unwrap()["params"]["message"].as_str().unwrap().contains("`SR-0001`"));
    });
}

#[cfg(unix)]
#[test]
fn a_file_with_two_names_is_edited_once_under_the_name_that_is_open() {
    in_both_encodings(|sandbox, editor| {
        std::os::unix::fs::symlink("notes.md", sandbox.path("linked.md")).unwrap();
        for (open, closed) in [("linked.md", "notes.md"), ("notes.md", "linked.md")] {
            editor.replace(open, "See", "Unsaved: see");
            let edit = rename(editor, ITEM, "'s$0td", "base")["result"].to_string();
            assert!(edit.contains(open) && !edit.contains(closed), "{edit}");
            editor.close(open);
        }
    });
}
