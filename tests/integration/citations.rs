//! `flowline citations`, and the code that other commands show beside an item.

use serde_json::json;

use crate::support::Sandbox;

const CODE: &str =
    "\u{feff}x = 1\r\n# tl: implements SR-0001@0123456789ab, INT-0001\r\n# tl: relates SR-0001\r\n";

/// A repository with a graph in `spec` and code beside it.
fn repository() -> Sandbox {
    let sandbox = Sandbox::example("requirements");
    std::fs::create_dir(sandbox.path("spec")).unwrap();
    for name in ["throughline.toml", "int", "sr"] {
        std::fs::rename(sandbox.path(name), sandbox.path("spec").join(name)).unwrap();
    }
    sandbox.replace("spec/sr/SR-0001.yml", "status: draft", "status: approved\ntitle: =1+1");
    sandbox.write(".gitignore", ".home\n");
    sandbox.write("src/a.py", CODE);
    sandbox.commit(".", "start");
    sandbox
}

#[test]
fn a_stale_citation_fails_the_gate_until_its_item_is_restamped() {
    let sandbox = repository();
    let stale = "src/a.py:2 warning code-stale `0123456789ab`";
    let uncited = "spec/sr/SR-0001.yml:1 information code-uncited `SR-0001`";
    assert_eq!(sandbox.check(".", &[]), [uncited, stale]);
    assert_eq!(sandbox.run(&["-C", "src", "citations", "--gate"]).code, 1);
    assert!(sandbox.run(&["check", "src/a.py"]).stdout.contains("[code-stale]"));
    sandbox.run(&["check", "--fix", "--unsafe-fixes"]);
    assert_eq!(sandbox.read("src/a.py"), CODE);

    assert_eq!(sandbox.run(&["citations", "--restamp", "SR-0001"]).code, 0);
    let stamped = sandbox.read("src/a.py");
    let stamp = &stamped.split('@').nth(1).unwrap()[..12];
    let expected =
        CODE.replace("0123456789ab", stamp).replace("SR-0001\r", &format!("SR-0001@{stamp}\r"));
    assert_eq!(stamped, expected);
    assert_eq!(sandbox.run(&["citations", "--gate"]).code, 0);
    assert_eq!(sandbox.run(&["citations", "--restamp", "src/a.py:1"]).code, 2);
}

#[test]
fn the_table_keeps_text_as_text_and_a_stale_citation_apart() {
    let table = repository().run(&["citations", "--format", "csv"]).stdout;
    let rows: Vec<_> = table.lines().skip(1).collect();
    let stale =
        "spec,SR-0001,,'=1+1,approved,,,,\"implements src/a.py:2 (stale), relates src/a.py:3\"";
    assert_eq!(rows, ["spec,INT-0001,,,approved,,src/a.py:2,,", stale]);
}

#[test]
fn a_borrowed_clause_has_the_code_of_the_items_that_satisfy_it() {
    let sandbox = Sandbox::example("borrowing");
    sandbox.replace("throughline.toml", "[project]", "[project]\nname = \"shop\"");
    sandbox.write("a.c", "// tl: implements shop/SR-0001\n");
    let listing = sandbox.run(&["citations"]).stdout;
    assert!(listing.contains("└─ satisfied by SR-0001\n   └─ implements a.c:1\n"), "{listing}");
    let table = sandbox.run(&["citations", "--format", "json"]).json();
    let clause =
        table["items"].as_array().unwrap().iter().find(|it| it["uid"] == "std:CL-0001").unwrap();
    assert_eq!(
        (&clause["satisfied_by"], &clause["their_code"][0]["file"]),
        (&json!(["SR-0001"]), &json!("a.c"))
    );

    sandbox.write("a.c", "// tl: satisfies shop/std:CL-0001\n// As std:CL-0001 asks.\n");
    assert_eq!(sandbox.run(&["rename", "namespace", "std", "law"]).code, 0);
    assert_eq!(sandbox.read("a.c"), "// tl: satisfies shop/law:CL-0001\n// As law:CL-0001 asks.\n");
}

#[test]
fn show_trace_and_diff_name_the_code_from_inside_the_graph() {
    let sandbox = repository();
    let place = json!([{"file": "src/a.py", "line": 2, "link": "implements", "stale": false}]);
    for command in ["show", "trace"] {
        let shown = sandbox.run(&["-C", "spec", command, "INT-0001", "--format", "json"]).json();
        assert_eq!(shown["code"], place, "{command}");
    }
    sandbox.replace("spec/int/INT-0001.yml", "stay", "remain");
    assert_eq!(sandbox.run(&["diff", "--format", "json"]).json()["items"][0]["code"], place);
}

#[test]
fn a_part_of_a_repository_says_nothing_of_what_lacks_code() {
    let run = repository().run(&["check", "spec", "src", "--format", "short"]);
    assert!(run.stdout.contains("[code-stale]") && !run.stdout.contains("[code-uncited]"));
    assert!(
        run.stderr.contains("code elsewhere in this repository was not read"),
        "{}",
        run.stderr
    );
}

#[test]
fn the_gate_fails_on_settings_that_it_cannot_read() {
    let sandbox = repository();
    sandbox.write("src/a.py", "# tl: implements SR-0001\n");
    sandbox.write("flowline.toml", "[code]\ntypes = \"requirement\"\n");
    let run = sandbox.run(&["citations", "--gate"]);
    assert!(run.code == 1 && run.stderr.contains("[invalid-config]"), "{run:?}");
}

#[cfg(unix)]
#[test]
fn a_stamp_is_never_written_through_a_link() {
    let (sandbox, elsewhere) = (repository(), Sandbox::new(""));
    elsewhere.write("b.py", CODE);
    std::os::unix::fs::symlink(elsewhere.path("b.py"), sandbox.path("src/b.py")).unwrap();
    let run = sandbox.run(&["citations", "--restamp", "SR-0001"]);
    assert_eq!((run.stdout.lines().count(), elsewhere.read("b.py")), (2, CODE.to_owned()));
}
