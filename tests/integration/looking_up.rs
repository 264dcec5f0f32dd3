//! `search`, `show`, `diff` and `rename namespace`.

use serde_json::{Value, json};

use crate::support::Sandbox;

/// The small example, citing the clause V2.1 of a standard beside it.
fn borrowing() -> Sandbox {
    let sandbox = Sandbox::example("requirements");
    sandbox.write("std/throughline.toml", sandbox.read("throughline.toml"));
    sandbox.write("std/cl/.register.yml", "prefix: CL\n");
    for (n, title) in [(1, "Long passwords"), (2, "Short sessions")] {
        let fields = format!("title: {title}\nattrs: {{source_ref: V2.{n}}}");
        sandbox
            .write(&format!("std/cl/CL-{n}.yml"), format!("uid: CL-{n}\ntype: intent\n{fields}\n"));
    }
    sandbox.append("throughline.toml", "\n[[sources]]\nnamespace = \"std\"\npath = \"std\"\n");
    sandbox.append("sr/SR-0001.yml", "- {target: 'std:CL-1', type: satisfies}\n");
    sandbox
}

fn json(sandbox: &Sandbox, arguments: &[&str]) -> Value {
    sandbox.run(&[arguments, &["--format", "json"]].concat()).json()
}

#[test]
fn search_ranks_a_title_above_a_text() {
    let found = json(&borrowing(), &["search", "PASSWORD"]);
    let uids: Vec<_> = found.as_array().unwrap().iter().map(|item| &item["uid"]).collect();
    assert_eq!(uids, ["std:CL-1", "SR-0001"]);
}

#[test]
fn a_clause_number_names_an_item_wherever_a_uid_does() {
    let sandbox = borrowing();
    for reference in ["std:CL-1", "std:V2.1", "STD:v2.1", "V2.1"] {
        let shown = json(&sandbox, &["show", reference]);
        assert_eq!(
            (&shown["uid"], &shown["incoming"][0]["from"]),
            (&json!("std:CL-1"), &json!("SR-0001"))
        );
        assert_eq!(json(&sandbox, &["trace", reference])["uid"], "std:CL-1");
    }
    assert!(
        sandbox.run(&["show", "SR-0001"]).stdout.contains("satisfies std:CL-1 V2.1 Long passwords")
    );
    sandbox.replace("std/cl/CL-2.yml", "V2.2", "V2.1");
    let run = sandbox.run(&["show", "V2.1"]);
    assert!(run.code == 2 && run.stderr.contains("`std:CL-1`, `std:CL-2`"), "{run:?}");
}

#[test]
fn a_namespace_is_renamed_everywhere_or_nowhere() {
    let sandbox = borrowing();
    sandbox.write("notes.md", "See std:CL-2.\n");
    sandbox.write("sr/SR-0002.yml", "links: [\n");
    assert_eq!(sandbox.run(&["rename", "namespace", "std", "safe"]).code, 1);
    sandbox.remove("sr/SR-0002.yml");
    assert_eq!(sandbox.run(&["rename", "namespace", "sdt", "safe"]).code, 2);
    let renamed = json(&sandbox, &["rename", "namespace", "std", "safe"]);
    assert_eq!(renamed["files"], json!(["notes.md", "sr/SR-0001.yml", "throughline.toml"]));
    assert_eq!(json(&sandbox, &["show", "safe:V2.1"])["incoming"][0]["from"], "SR-0001");
}

#[test]
fn diff_says_what_changed_in_meaning_and_what_rests_on_it() {
    let sandbox = Sandbox::example("requirements");
    sandbox.replace("sr/SR-0001.yml", "implements}", "implements, stamp: old}");
    sandbox.write("sr/SR-0002.yml", "uid: SR-0002\ntype: requirement\n");
    sandbox.write("sr/SR-0003.yml", "uid: SR-0003\ntype: requirement\n");
    sandbox.commit(".", "old");
    sandbox.replace("sr/SR-0001.yml", "status: draft", "# Only laid out anew.\nstatus: 'draft'");
    assert_eq!(sandbox.run(&["diff"]).stdout, "Nothing changed in meaning.\n");

    sandbox.replace("int/INT-0001.yml", "stay", "shall stay");
    sandbox.append("sr/SR-0002.yml", "status: deleted\n");
    sandbox.remove("sr/SR-0003.yml");
    sandbox.write("sr/SR-0004.yml", "uid: SR-0004\ntype: requirement\n");
    let changes = |arguments: &[&str]| {
        let diff = json(&sandbox, &[&["diff"], arguments].concat());
        let items = diff["items"].as_array().unwrap().iter();
        items
            .map(|one| {
                format!("{} {} {}", one["uid"], one["change"], one["stale_stamps"]).replace('"', "")
            })
            .collect::<Vec<_>>()
    };
    let expected = [
        "INT-0001 changed [SR-0001]",
        "SR-0002 retired []",
        "SR-0003 removed []",
        "SR-0004 added []",
    ];
    assert_eq!(changes(&[]), expected);
    assert!(sandbox.run(&["diff"]).stdout.contains("Accounts {+shall+} stay"));

    sandbox.commit(".", "new");
    sandbox.remove("sr");
    assert_eq!(changes(&["old", "new"]), expected);
    assert_eq!(changes(&["old...new"]), expected);
}
