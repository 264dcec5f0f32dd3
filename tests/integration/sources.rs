//! `flowline source`: declaring sources, and what moving one reports.

use serde_json::json;

use crate::support::{Editor, Sandbox};

pub const CONFIG: &str = "app/throughline.toml";
pub const ITEM: &str = "app/sr/SR-0001.yml";

/// A committed project that cites three clauses of `v1`. In `v2` one stays, one moves and one goes.
pub fn pinned() -> Sandbox {
    let sandbox = Sandbox::example("borrowing");
    let clause = |number: u8, text: &str| {
        sandbox.write(
            &format!("standard/cl/CL-000{number}.yml"),
            format!("uid: CL-000{number}\ntype: clause\ntext: {text}\n"),
        );
    };
    clause(2, "Leaked passwords are refused.");
    clause(3, "Sessions end.");
    sandbox.commit("standard", "v1");
    clause(2, "Output is encoded.");
    clause(4, "A password that has leaked is refused.");
    sandbox.remove("standard/cl/CL-0003.yml");
    sandbox.commit("standard", "v2");
    sandbox.replace(
        "throughline.toml",
        "path = \"standard\"",
        &format!("url = \"{}\"\nref = 'v1' # kept", sandbox.url("standard")),
    );
    sandbox.append("sr/SR-0001.yml", "- {target: std:CL-0002}\n- {target: std:CL-0003}\n");
    std::fs::create_dir(sandbox.path("app")).unwrap();
    for name in ["throughline.toml", "int", "sr"] {
        std::fs::rename(sandbox.path(name), sandbox.path("app").join(name)).unwrap();
    }
    sandbox.commit("app", "start");
    sandbox
}

pub fn source(sandbox: &Sandbox, arguments: &[&str]) -> crate::support::Run {
    sandbox.run(&[&["-C", "app", "source"], arguments].concat())
}

#[test]
fn an_update_tells_what_became_of_each_citation_and_changes_only_the_ref() {
    let sandbox = pinned();
    let before = sandbox.read(CONFIG);
    let citations =
        source(&sandbox, &["update", "std", "--ref", "v2", "--dry-run", "--format", "json"]).json()
            ["citations"]
            .clone();
    assert_eq!(
        [0, 1, 2].map(|index| citations[index]["change"].clone()),
        ["same", "changed", "removed"]
    );
    assert_eq!(
        (&citations[1]["cited_by"], &citations[1]["candidates"][0]),
        (&json!(["SR-0001"]), &json!("std:CL-0004"))
    );
    assert_eq!(sandbox.read(CONFIG), before);

    let report = source(&sandbox, &["update", "std", "--ref", "v2"]).stdout;
    assert!(
        report.contains("[-Leaked passwords are refused.-] {+Output is encoded.+}"),
        "{report}"
    );
    assert_eq!(sandbox.read(CONFIG), before.replace("'v1'", "'v2'"));
    assert_eq!(sandbox.git("app", &["status", "--short"]), "M throughline.toml");
}

#[test]
fn nothing_is_written_unless_the_result_resolves() {
    let sandbox = pinned();
    let url = sandbox.url("standard");
    let refused: [(&[&str], i32); 6] = [
        (&["update", "std", "--ref", "v9"], 1),
        (&["update", "std", "--ref=--upload-pack=x"], 1),
        (&["update", "std", "--ref", "v2", "--retarget"], 2),
        (&["add", "std", "--url", &url, "--ref", "v2"], 1),
        (&["add", "other", "--path", "../nowhere"], 1),
        (&["pin", "sdt"], 2),
    ];
    for (arguments, code) in refused {
        assert_eq!(source(&sandbox, arguments).code, code, "{arguments:?}");
        assert_eq!(sandbox.git("app", &["status", "--short"]), "", "{arguments:?}");
    }
}

#[test]
fn a_source_that_would_fold_a_cited_namespace_away_is_not_added() {
    let sandbox = pinned();
    let config = sandbox.read(CONFIG);
    let (own, sources) = config.split_once("[[sources]]").unwrap();
    sandbox.write("house/throughline.toml", format!("[[sources]]{sources}"));
    let before = own.to_owned() + "[[sources]]\nnamespace = 'house'\npath = '../house'\n";
    sandbox.write(CONFIG, &before);
    let run = source(&sandbox, &["add", "same", "--url", &sandbox.url("standard"), "--ref", "v1"]);
    assert!(run.code == 1 && run.stderr.contains("SR-0001.yml:7: `std` is the same"), "{run:?}");
    assert_eq!(sandbox.read(CONFIG), before);
    assert!(source(&sandbox, &["pin", "std"]).stderr.contains("`std` comes with `house`"));
}

#[test]
fn a_pin_is_not_moved_while_an_item_cannot_be_read() {
    let sandbox = pinned();
    sandbox.write("app/sr/SR-0002.yml", "uid: [");
    let run = source(&sandbox, &["update", "std", "--ref", "v2"]);
    assert!(run.code == 1 && run.stderr.contains("SR-0002.yml:1"), "{run:?}");
    assert!(run.stdout.contains("std:CL-0002 changed") && sandbox.read(CONFIG).contains("'v1'"));
}

#[test]
fn a_refused_edit_names_the_line_at_fault() {
    let sandbox = pinned();
    sandbox.write(CONFIG, format!("\n[oops\n{}", sandbox.read(CONFIG)));
    let run = source(&sandbox, &["add", "next", "--path", "../standard"]);
    assert!(run.code == 1 && run.stderr.contains("throughline.toml:2: "), "{run:?}");
}

#[test]
fn a_ref_that_holds_a_quote_gets_quotes_that_fit() {
    let sandbox = pinned();
    sandbox.git("standard", &["tag", "it's"]);
    sandbox.replace(CONFIG, "'v1'", "'''v1'''");
    assert_eq!(source(&sandbox, &["update", "std", "--ref", "it's"]).code, 0);
    assert!(sandbox.read(CONFIG).contains("ref = \"it's\" # kept"));
}

#[test]
fn a_source_is_added_in_the_files_own_style_and_pinned_to_its_commit() {
    let sandbox = pinned();
    let before = format!("\u{feff}{}", sandbox.read(CONFIG).trim_end().replace('\n', "\r\n"));
    sandbox.write(CONFIG, &before);
    assert_eq!(source(&sandbox, &["add", "next", "--path", "../standard"]).code, 0);
    let added = format!(
        "{before}\r\n\r\n[[sources]]\r\nnamespace = \"next\"\r\npath = \"../standard\"\r\n"
    );
    assert_eq!(sandbox.read(CONFIG), added);
    assert_eq!(source(&sandbox, &["pin", "std"]).code, 0);
    assert_eq!(
        sandbox.read(CONFIG),
        added.replace("v1", &sandbox.git("standard", &["rev-parse", "v1^{commit}"]))
    );
}

#[test]
fn the_list_shows_aliases_and_folds() {
    let sandbox = pinned();
    let declare = |name: &str, revision: &str| {
        format!(
            "[[sources]]\nnamespace = \"{name}\"\nurl = \"{}\"\nref = \"{revision}\"\n",
            sandbox.url("standard")
        )
    };
    sandbox.write("house/throughline.toml", declare("old", "v1") + &declare("std", "v2"));
    sandbox.append(
        CONFIG,
        "[[sources]]\nnamespace = \"house\"\npath = \"../house\"\nalias = { std = \"new\" }\n",
    );
    let listed = source(&sandbox, &["list"]).stdout;
    let starts = [
        "├─ std  file:",
        "└─ house  ../house",
        "   ├─ new (alias of std)  file:",
        "   └─ old  folded into std",
    ];
    assert!(
        listed.lines().count() == 4
            && listed.lines().zip(starts).all(|(line, start)| line.starts_with(start)),
        "{listed}"
    );
}

#[test]
fn a_source_is_removed_with_its_own_lines_only_once_no_link_needs_it() {
    let sandbox = pinned();
    assert!(source(&sandbox, &["remove", "std"]).stderr.contains("SR-0001.yml:7"));
    let before = sandbox.read(CONFIG);
    let spare =
        "namespace = 'spare'\n# Why.\npath = '../standard' # gone\n[sources.alias]\na = 'b'";
    let after = "\n# The rules.\n[rules]\n";
    sandbox.write(CONFIG, format!("{before}\n[[sources]]\n{spare}\n{after}").replace('\n', "\r\n"));
    assert_eq!(source(&sandbox, &["remove", "spare"]).code, 0);
    assert_eq!(sandbox.read(CONFIG), format!("{before}# Why.\n{after}").replace('\n', "\r\n"));

    let (own, _) = before.split_once("[[sources]]").unwrap();
    let [std, spare] =
        ["std", "spare"].map(|name| format!("{{namespace = '{name}', path = '../standard'}}"));
    sandbox.write(CONFIG, format!("sources = [{spare}, {std}]\n{own}"));
    assert_eq!(source(&sandbox, &["remove", "spare"]).code, 0);
    assert_eq!(sandbox.read(CONFIG), format!("sources = [{std}]\n{own}"));
}

#[test]
fn an_edition_conflict_has_a_fix_that_adds_the_alias() {
    for aliases in [
        "",
        "alias = {}\n",
        "alias = { a = \"b\" }\n",
        "alias.a = \"b\"\n",
        "[sources.alias]\na = \"b\"\n",
    ] {
        let sandbox = pinned();
        sandbox.write(
            "house/throughline.toml",
            format!(
                "[[sources]]\nnamespace = \"std\"\nurl = \"{}\"\nref = \"v2\"\n",
                sandbox.url("standard")
            ),
        );
        sandbox.append(
            CONFIG,
            &format!("[[sources]]\nnamespace = \"house\"\npath = \"../house\"\n{aliases}"),
        );
        let mut editor = Editor::start(&sandbox, "app");
        let fix = editor.actions(CONFIG, "edition-conflict")[0]["edit"].clone();
        editor.apply(&fix);
        sandbox.write(CONFIG, editor.text(CONFIG));
        assert!(
            source(&sandbox, &["list"]).stdout.contains("house-std (alias of std)"),
            "{}",
            editor.text(CONFIG)
        );
    }
}
