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
fn columns_give_an_auditor_fields_and_attributes_as_text() {
    let sandbox = Sandbox::example("requirements");
    sandbox.append("sr/SR-0001.yml", "title: '=SUM(1), née \"x\"'\nattrs: {level: 2, type: odd}\n");
    let query = |columns, format| sandbox.run(&["query", "--columns", columns, "--format", format]);
    assert_eq!(
        query("uid,title,level,attrs.type,incoming", "csv").stdout,
        "\u{feff}uid,title,level,attrs.type,incoming\nINT-0001,,,,SR-0001 implements\n\
         SR-0001,\"'=SUM(1), née \"\"x\"\"\",2,odd,\n"
    );
    assert_eq!(
        query("level,links", "json").json()[1],
        json!({"level": 2, "links": ["implements INT-0001"]})
    );
    let misspelt = query("uid,levle", "text");
    assert!(misspelt.code == 2 && misspelt.stderr.contains("did you mean `level`"), "{misspelt:?}");
}
