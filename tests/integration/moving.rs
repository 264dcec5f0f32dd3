//! Moving a pin: what is marked meanwhile, and retargeting it.

use serde_json::json;

use crate::sources::{CONFIG, ITEM, pinned, source};
use crate::support::{Editor, Run, Sandbox};

/// The place and the text of each `citation-changed`.
fn marked(sandbox: &Sandbox) -> Vec<String> {
    let found = sandbox.check("app", &["--select", "citation-changed"]).into_iter();
    found.map(|line| line.replace(" warning citation-changed", "")).collect()
}

fn without_stamps(text: &str) -> String {
    regex::Regex::new("sha256:[0-9a-f]{64}").unwrap().replace_all(text, "S").into_owned()
}

/// The links after the two that every test leaves alone.
fn links(sandbox: &Sandbox) -> Vec<String> {
    without_stamps(&sandbox.read(ITEM)).lines().skip(7).map(str::to_owned).collect()
}

fn follow(sandbox: &Sandbox, map: serde_json::Value, flags: &[&str]) -> Run {
    sandbox.write("map.json", map.to_string());
    source(sandbox, &[&["update", "std", "--ref", "v2", "--map", "../map.json"], flags].concat())
}

#[test]
fn a_moved_pin_marks_new_links_prose_and_code_under_a_renamed_namespace() {
    let sandbox = pinned();
    sandbox
        .write(ITEM, sandbox.read(ITEM).replace("std:", "new:") + "rationale: As new:CL-0002.\n");
    sandbox.write("app/notes.md", "new:CL-0001, new:CL-0002\n```\nnew:CL-0002\n```\n");
    sandbox.write("app/login.py", "# tl: satisfies new:CL-0002\n# As in new:CL-0003.\n");
    sandbox.replace(CONFIG, "\"std\"", "\"new\"");
    assert_eq!(marked(&sandbox), [""; 0]);
    sandbox.replace(CONFIG, "'v1'", "'v2'");
    assert_eq!(
        marked(&sandbox),
        [
            "login.py:1 `new:CL-0002`",
            "login.py:2 `new:CL-0003`",
            "notes.md:1 `new:CL-0002`",
            "sr/SR-0001.yml:8 `new:CL-0002`",
            "sr/SR-0001.yml:9 `new:CL-0003`",
            "sr/SR-0001.yml:10 `new:CL-0002`",
        ]
    );
    let update = source(&sandbox, &["update", "new", "--ref", "v2", "--format", "json"]).json();
    assert_eq!(
        update["citations"][1]["mentioned_in"],
        json!([
            {"file": "login.py", "line": 1},
            {"file": "notes.md", "line": 1},
            {"file": "sr/SR-0001.yml", "line": 10},
        ])
    );
    assert_eq!(update["citations"][2]["probably_removed"], true);
    let diff = sandbox.run(&["-C", "app", "diff", "--format", "json"]).json();
    assert_eq!(diff["citations"][1]["candidates"], update["citations"][1]["candidates"]);
}

#[test]
fn a_moved_pin_marks_each_changed_citation_until_it_is_dealt_with() {
    let sandbox = pinned();
    let mut editor = Editor::start(&sandbox, "app");
    let tags = editor.at("completion", CONFIG, "'v1");
    assert_eq!((&tags[0]["label"], &tags[1]["label"]), (&json!("v2"), &json!("v1")));
    editor.close(CONFIG);
    sandbox.replace(CONFIG, "'v1'", "'v2'");
    let message = editor.diagnostic(ITEM, "citation-changed")["message"].to_string();
    assert!(
        message.contains("Leaked passwords") && message.contains("Output is encoded"),
        "{message}"
    );
    let successor = editor.actions(ITEM, "citation-changed")[0]["edit"].clone();
    editor.apply(&successor);
    assert!(editor.text(ITEM).contains("std:CL-0004"));
    editor.expect(&[
        "app/sr/SR-0001.yml citation-changed `std:CL-0003`",
        "app/sr/SR-0001.yml dangling-link `std:CL-0003`",
    ]);
}

#[test]
fn prose_and_code_are_marked_as_the_pin_is_typed_and_a_fix_stamps_the_code() {
    let sandbox = pinned();
    assert_eq!(source(&sandbox, &["update", "std", "--ref", "v2", "--dry-run"]).code, 0);
    sandbox.write("app/notes.md", "See std:CL-0002.\n");
    sandbox.write("app/login.py", "# tl: satisfies std:CL-0002\n");
    let mut editor = Editor::start(&sandbox, "app");
    editor.wait_until_idle();
    editor.replace(CONFIG, "'v1'", "'v2'");
    for file in ["app/notes.md", "app/login.py"] {
        let fix = editor.actions(file, "citation-changed")[0]["edit"].clone();
        editor.apply(&fix);
    }
    assert_eq!(editor.text("app/notes.md"), "See std:CL-0004.\n");
    assert!(editor.text("app/login.py").starts_with("# tl: satisfies std:CL-0004@"));
    let removal = &editor.actions(ITEM, "dangling-link")[..];
    assert!(
        removal.iter().any(|fix| fix["title"].to_string().contains("probably removed")),
        "{removal:?}"
    );
}

#[test]
fn the_titles_of_fixes_quote_candidates_from_where_they_differ() {
    let sandbox = pinned();
    let start =
        "A password that has leaked and is on one of the lists that the service keeps is refused";
    for (number, end) in [(4, "at sign-up"), (5, "at each login")] {
        let item = format!("uid: CL-000{number}\ntype: clause\ntext: {start} {end}\n");
        sandbox.write(&format!("standard/cl/CL-000{number}.yml"), item);
    }
    sandbox.commit("standard", "v3");
    sandbox.replace(CONFIG, "'v1'", "'v3'");
    let actions = Editor::start(&sandbox, "app").actions(ITEM, "citation-changed");
    let mut titles: Vec<_> = actions.iter().map(|fix| fix["title"].as_str().unwrap()).collect();
    titles.retain(|title| title.contains('…'));
    titles.sort_unstable();
    assert_eq!(
        titles,
        [
            "Change to `std:CL-0004` (… refused at sign-up)",
            "Change to `std:CL-0005` (… refused at each login)"
        ]
    );
}

#[test]
fn a_map_splits_merges_and_drops_and_is_not_applied_twice() {
    let sandbox = pinned();
    sandbox.append(ITEM, "- {target: std:CL-0002, type: satisfies}\n");
    let map = json!({"CL-0002": ["CL-0004", "std:CL-0001"], "CL-0003": ["cl-0002", "CL-0004"], "CL-0004": []});
    let before = sandbox.read(ITEM);
    assert!(
        follow(&sandbox, map.clone(), &["--dry-run"])
            .stdout
            .contains("SR-0001: std:CL-0003 → std:CL-0002, std:CL-0004")
    );
    assert_eq!(sandbox.read(ITEM), before);
    for _ in 0..2 {
        assert_eq!(follow(&sandbox, map.clone(), &[]).code, 0);
        assert_eq!(
            links(&sandbox),
            [
                "- {target: std:CL-0004, stamp: S}",
                "- {target: std:CL-0001, stamp: S}",
                "- {target: std:CL-0002, stamp: S}",
                "- {target: std:CL-0004, type: satisfies, stamp: S}",
            ]
        );
    }
    assert_eq!(sandbox.check("app", &[]), [""; 0]);
}

#[test]
fn a_map_that_cannot_be_followed_writes_nothing() {
    let sandbox = pinned();
    for (map, code, why) in [
        (json!({"CL-0002": ["CL-0404"]}), 1, "no live item `std:CL-0404`"),
        (json!({"CL-0002": ["CL-0004"], "std:CL-0002": []}), 1, "names that item twice"),
        (json!({"CL-0002": ["CL-0404"], "2.1": []}), 1, "no item of the old edition: `2.1`"),
        (json!({"CL-0002": "CL-0004"}), 2, "line 1 column"),
    ] {
        let run = follow(&sandbox, map, &[]);
        assert!(run.code == code && run.stderr.contains(why), "{run:?}");
        assert_eq!(sandbox.git("app", &["status", "--short"]), "");
    }
}

#[test]
fn no_link_is_retargeted_to_a_type_that_it_may_not_lead_to() {
    let sandbox = pinned();
    sandbox.append(CONFIG, "[link_rules]\nrelates = { to = ['intent'] }\n");
    let run = follow(&sandbox, json!({"CL-0002": ["CL-0004"]}), &[]);
    assert!(run.code == 1 && run.stderr.contains("no `relates` link may lead"), "{run:?}");
}

#[test]
fn what_cannot_be_traced_to_an_earlier_pin_gets_a_note() {
    let sandbox = pinned();
    let notes =
        |folder| sandbox.run(&["check", folder, "--format", "json"]).json()["notes"].to_string();
    sandbox.git(".", &["clone", "--quiet", "standard", "fork"]);
    sandbox.write(
        CONFIG,
        sandbox.read(CONFIG).replace("/standard", "/fork").replace("\"std\"", "'new'"),
    );
    assert!(notes("app").contains("if it is `std` under another name and url"));
    std::fs::create_dir(sandbox.path("app/specs")).unwrap();
    sandbox.git("app", &["mv", "throughline.toml", "int", "sr", "specs"]);
    assert!(notes("app").contains("the base has no throughline.toml in this folder"));
}

#[test]
fn a_committed_move_is_finished_by_naming_the_edition_that_it_came_from() {
    let sandbox = pinned();
    follow(&sandbox, json!({"CL-0003": []}), &[]);
    sandbox.commit("app", "half");
    let remaining = |flags: &[&str]| {
        follow(&sandbox, json!({}), &[flags, &["--format", "json"]].concat()).json()["remaining"]
            .clone()
    };
    assert_eq!([remaining(&[]), remaining(&["--from", "v1"])], [0, 1]);
    assert_eq!(follow(&sandbox, json!({}), &["--from", "v9"]).code, 2);
}

#[test]
fn a_source_that_moves_to_another_repository_is_still_compared() {
    let sandbox = pinned();
    sandbox.git(".", &["clone", "--quiet", "standard", "fork"]);
    sandbox.git("fork", &["tag", "--force", "v1", "v2"]);
    let run = source(&sandbox, &["update", "std", "--url", &sandbox.url("fork")]);
    assert!(run.code == 0 && run.stdout.contains("1 unchanged, 1 changed, 1 removed"), "{run:?}");
    assert!(sandbox.read(CONFIG).contains("/fork\"\nref = 'v1' # kept"));
    assert_eq!(marked(&sandbox).len(), 2);
}

/// Runs `--retarget` on a terminal, which `script` lends it, and gives all that it showed.
#[cfg(target_os = "linux")]
fn retarget(sandbox: &Sandbox, keys: &str) -> String {
    use std::io::Write;
    use std::process::Stdio;
    let line = format!(
        "NO_COLOR=1 '{}' -C app source update std --ref v2 --retarget",
        env!("CARGO_BIN_EXE_flowline")
    );
    let mut command = sandbox.command("script");
    command.args(["--quiet", "--return", "--command", &line, "/dev/null"]).stdin(Stdio::piped());
    let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
    let mut keyboard = child.stdin.take().unwrap();
    keyboard.write_all(keys.as_bytes()).unwrap();
    Run::from(child.wait_with_output().unwrap()).stdout
}

#[cfg(target_os = "linux")]
#[test]
fn retargeting_rewrites_only_the_links_that_were_accepted() {
    let sandbox = pinned();
    sandbox.replace(ITEM, "std:CL-0002}", "'std:CL-0002', stamp: \"S\"} # kept");
    let before = format!("\u{feff}{}", sandbox.read(ITEM).replace('\n', "\r\n"));
    sandbox.write(ITEM, &before);
    let shown = retarget(&sandbox, "x\n1\n\n");
    assert!(shown.contains("2 of 2") && shown.contains("at least 12 characters"), "{shown}");
    assert_eq!(without_stamps(&sandbox.read(ITEM)), before.replace("CL-0002", "CL-0004"));
    assert_eq!(marked(&sandbox), ["sr/SR-0001.yml:9 `std:CL-0003`"]);
}

#[cfg(target_os = "linux")]
#[test]
fn retargeting_is_saved_part_way_and_goes_on_from_there() {
    let sandbox = pinned();
    retarget(&sandbox, "d\nq\n");
    assert_eq!(sandbox.git("app", &["status", "--short"]), "");
    assert!(retarget(&sandbox, "d\nb\nk\ns\n").contains("1 link left"));
    let shown = retarget(&sandbox, "K\n9\nCL-0404\nleaked\n1 cl-0002\n");
    assert!(shown.contains("1 of 1") && shown.contains("no item `std:CL-0404`"), "{shown}");
    assert!(shown.contains("no candidate 9"), "{shown}");
    assert_eq!(
        links(&sandbox),
        ["- {target: std:CL-0002, stamp: S}", "- {target: std:CL-0004, stamp: S}"]
    );
    assert_eq!(sandbox.check("app", &[]), [""; 0]);
}
