//! `flowline diff`, and what the editor says of a change before it is merged.

use serde_json::{Value, json};

use crate::support::{Editor, Sandbox};

const ITEM: &str = "sr/SR-0001.yml";

fn json(sandbox: &Sandbox, arguments: &[&str]) -> Value {
    sandbox.run(&[arguments, &["--format", "json"]].concat()).json()
}

/// The fingerprint of an item, as stamping a link to it writes it.
fn fingerprint(sandbox: &Sandbox, uid: &str) -> String {
    let name = "sr/SR-0099.yml";
    sandbox.write(
        name,
        format!("uid: SR-0099\ntype: requirement\nlinks: [{{target: {uid}, stamp: x}}]\n"),
    );
    let report = json(sandbox, &["check", "--select", "suspect-link", "--show-fixes"]);
    sandbox.remove(name);
    report["findings"][0]["fixes"][0]["edits"][0]["text"].as_str().unwrap().to_owned()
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
        "SR-0004 added []",
        "SR-0003 removed []",
    ];
    assert_eq!(changes(&[]), expected);
    assert!(sandbox.run(&["diff"]).stdout.contains("Accounts {+shall+} stay"));

    sandbox.commit(".", "new");
    sandbox.remove("sr");
    assert_eq!(changes(&["old", "new"]), expected);
    assert_eq!(changes(&["old...new"]), expected);
}

#[test]
fn diff_leads_with_what_needs_a_person_and_finds_code_outside_the_graphs_folder() {
    let sandbox = Sandbox::example("requirements");
    let stamp = fingerprint(&sandbox, "SR-0001");
    sandbox.append(ITEM, &format!("ratifications:\n- {{by: The owner, fingerprint: '{stamp}'}}\n"));
    sandbox.write("src/login.py", format!("# tl: implements SR-0001@{}\n", &stamp[7..19]));
    std::fs::create_dir(sandbox.path("idd")).unwrap();
    for name in ["throughline.toml", "int", "sr"] {
        std::fs::rename(sandbox.path(name), sandbox.path("idd").join(name)).unwrap();
    }
    sandbox.commit(".", "old");
    sandbox.replace("idd/sr/SR-0001.yml", "12 characters.", "15 <b>characters</b> for @all.");
    sandbox.append("idd/int/INT-0001.yml", "attrs: {owner: ops}\n");
    sandbox.append("idd/throughline.toml", "[rules]\norphan = 'off'\n");
    let report = |format| sandbox.run(&["-C", "idd", "diff", "--format", format]).stdout;
    assert_eq!(
        report("text"),
        "Needs a person
- SR-0001 changed: A password has at least 15 <b>characters</b> for @all.
  - text: A password has at least [-12 characters.-] {+15 <b>characters</b> for @all.+}
  - The content has changed since The owner ratified this; ratify it again with `tl ratify`, or undo the change.
  - In code: src/login.py:1 (stale) implements

Items
- INT-0001 edited: Accounts stay with their owners.
  - attrs.owner: {+ops+}
  - Linked from: SR-0001 A password has at least 15 <b>characters</b> for @all.

Settings
- throughline.toml
  - rules.orphan: {+off+}
"
    );
    let comment = report("markdown");
    assert!(comment.contains(r"<ins>15 \<b>characters\</b> for @<!-- -->all.</ins>"), "{comment}");
}

#[test]
fn a_moved_project_is_followed_and_a_new_error_or_a_lost_signature_needs_a_person() {
    let sandbox = Sandbox::example("requirements");
    sandbox.append("int/INT-0001.yml", "ratifications:\n- {by: The owner}\n");
    sandbox.commit(".", "old");
    std::fs::create_dir(sandbox.path("specs")).unwrap();
    sandbox.git(".", &["mv", "throughline.toml", "int", "sr", "specs"]);
    sandbox.replace("specs/sr/SR-0001.yml", "text: ", "text: |\n  ");
    assert_eq!(sandbox.run(&["diff"]).stdout, "Nothing changed in meaning.\n");
    sandbox.replace("specs/int/INT-0001.yml", "The owner", "Another");
    sandbox.append("specs/sr/SR-0001.yml", "- {target: SR-0404, type: relates}\n");
    let report = sandbox.run(&["diff", "--format", "markdown"]).stdout;
    assert!(report.starts_with("### Needs a person") && !report.contains("### Items"), "{report}");
    assert!(
        report.contains("<del>signed by The owner</del>") && report.contains(" `SR-0404`"),
        "{report}"
    );
}

#[test]
fn a_forbidden_status_change_and_an_erased_tombstone_need_a_person() {
    let sandbox = Sandbox::new(
        "//- throughline.toml\n[project]\nformat_version = 4\n[grounding]\nroot_types = ['intent']
[status]\nvalues = ['draft', 'approved', 'deleted']\nroles = {initial = 'draft', tombstone = 'deleted'}
[transitions]\ndraft = ['approved']\napproved = ['deleted']
//- int/.register.yml\nprefix: INT\n//- int/INT-1.yml\n{uid: INT-1, type: intent, status: approved}
//- int/INT-2.yml\n{uid: INT-2, type: intent, status: deleted}\n",
    );
    sandbox.commit(".", "old");
    sandbox.replace("int/INT-1.yml", "approved", "draft");
    sandbox.remove("int/INT-2.yml");
    sandbox.commit(".", "new");
    for revisions in ["old", "old..new"] {
        let items = &json(&sandbox, &["diff", revisions])["items"];
        assert!(items[0]["awaits"].to_string().contains("cannot move to `draft`"), "{items}");
        assert!(items[1]["awaits"].to_string().contains("tombstone is gone"), "{items}");
    }
}

#[test]
fn a_role_gains_a_duty_that_it_owed_once_it_is_told() {
    let (sandbox, fragment) = (Sandbox::example("flow"), ".beadloom/flow/roles/review.md");
    sandbox.replace(fragment, "carries=changelog", "carries=changelg");
    sandbox.commit(".", "old");
    sandbox.replace(fragment, "changelg", "changelog");
    let role = &json(&sandbox, &["diff"])["artifacts"][0];
    assert_eq!(
        (&role["duties_gained"][0], &role["duties_lost"][0]),
        (&"changelog".into(), &"changelg".into())
    );
}

#[test]
fn an_item_of_a_failed_source_is_not_called_missing() {
    let sandbox = Sandbox::example("requirements");
    sandbox.append("throughline.toml", "[[sources]]\nnamespace = 'far'\npath = 'gone'\n");
    for command in ["show", "trace"] {
        let run = sandbox.run(&[command, "far:SR-0001"]);
        assert!(run.code == 1 && !run.stderr.contains("there is no item"), "{run:?}");
        assert_eq!(sandbox.run(&[command, "SR-0404"]).code, 2);
    }
}

#[test]
fn a_comment_has_a_limit_and_says_what_it_leaves_out() {
    let sandbox = Sandbox::example("requirements");
    sandbox.commit(".", "old");
    for number in 100..200 {
        let text = "word ".repeat(200);
        sandbox.write(
            &format!("sr/SR-{number}.yml"),
            format!("uid: SR-{number}\ntype: requirement\ntext: {text}\n"),
        );
    }
    let comment = sandbox.run(&["diff", "--format", "markdown"]).stdout;
    let left_out = 100 - comment.matches(" added: ").count();
    assert!(comment.len() < 65_536 && comment.contains(&format!("no room for {left_out} more")));
}

#[test]
fn diff_goes_on_without_a_source_and_says_so_once() {
    let sandbox = Sandbox::example("requirements");
    let url = sandbox.url("nowhere");
    sandbox.append(
        "throughline.toml",
        &format!("[[sources]]\nnamespace = 'std'\nurl = '{url}'\nref = 'v1'\n"),
    );
    sandbox.append(ITEM, "- {target: std:CL-0001}\n");
    sandbox.commit(".", "old");
    sandbox.replace(ITEM, "12", "15");
    let diff = json(&sandbox, &["--offline", "diff"]);
    assert_eq!((&diff["items"][0]["change"], &diff["citations"]), (&json!("changed"), &json!([])));
    let notes = diff["notes"].as_array().unwrap();
    assert!(notes.len() == 1 && notes[0].as_str().unwrap().contains("source `std`"), "{notes:?}");
}

#[test]
fn diff_tells_a_borrower_what_changed_in_a_path_source() {
    let sandbox = Sandbox::example("borrowing");
    sandbox.commit(".", "old");
    sandbox.replace("standard/cl/CL-0001.yml", "are long", "are very long");
    let report = sandbox.run(&["diff"]).stdout;
    assert!(
        report.starts_with("Needs a person\n- std:CL-0001 is reworded in its source"),
        "{report}"
    );
    assert_eq!(json(&sandbox, &["diff"])["citations"][0]["cited_by"], json!(["SR-0001"]));
}

#[test]
fn the_editor_gets_the_same_outline_with_places() {
    let sandbox = Sandbox::example("requirements");
    sandbox.commit(".", "old");
    sandbox.replace(ITEM, "12", "15");
    let mut editor = Editor::start(&sandbox, ".");
    let sections = editor.execute("flowline.changes", json!([sandbox.path("."), null]));
    let entry = &sections[0]["children"][0];
    assert_eq!(editor.name(&entry["place"]["uri"]), ITEM);
    let text = &entry["children"][0];
    assert_eq!(text["markdown"], "A password has at least ~~12~~ **15** characters.");
    assert_eq!([0, 1].map(|at| text["children"][at]["kind"].clone()), ["removed", "added"]);
}

#[test]
fn a_stale_signature_shows_the_signed_wording_on_the_text_that_changed() {
    let content = ", content: {type: requirement, text: A password has at least 12 characters., \
                   normative: true, derived: false, attrs: {}}";
    for recorded in [content, ""] {
        let sandbox = Sandbox::example("requirements");
        let stamp = fingerprint(&sandbox, "SR-0001");
        let signature = format!("{{by: The owner, fingerprint: '{stamp}'{recorded}}}");
        sandbox.append(ITEM, &format!("ratifications:\n- {signature}\n"));
        if recorded.is_empty() {
            sandbox.commit(".", "signed");
        }
        let mut editor = Editor::start(&sandbox, ".");
        editor.wait_until_idle();
        editor.replace(ITEM, "least 12", "least 15");
        let stale = editor.diagnostic(ITEM, "ratified-stale");
        assert_eq!(editor.slice(ITEM, &stale["range"]), "A password has at least 15 characters.");
        let message = stale["message"].as_str().unwrap();
        assert!(
            message.ends_with("\ntext: A password has at least [-12-] {+15+} characters."),
            "{message}"
        );
    }
}

#[test]
fn a_hover_finds_a_signed_wording_further_back_in_git() {
    let sandbox = Sandbox::example("requirements");
    let stamp = fingerprint(&sandbox, "SR-0001");
    sandbox.append(ITEM, &format!("ratifications:\n- {{by: The owner, fingerprint: '{stamp}'}}\n"));
    sandbox.commit(".", "signed");
    sandbox.replace(ITEM, "least 12", "least 15");
    sandbox.commit(".", "reworded");
    let hover = Editor::start(&sandbox, ".").hover(ITEM, "sha256");
    assert!(hover.contains("since it was signed") && hover.contains("~~12~~ **15**"), "{hover}");
}

#[test]
fn only_an_item_that_both_branches_added_has_a_taken_uid_and_it_can_be_renumbered() {
    let sandbox = Sandbox::example("requirements");
    let add = |number: u8, text: &str| {
        let links = "links: [{target: INT-0001, type: implements}]";
        let item = format!("uid: SR-000{number}\ntype: requirement\ntext: {text}\n{links}\n");
        sandbox.write(&format!("sr/SR-000{number}.yml"), item);
    };
    sandbox.commit(".", "start");
    add(2, "Theirs.");
    add(3, "Picked by both.");
    add(4, "Only theirs.");
    sandbox.replace(ITEM, "12", "14");
    sandbox.commit(".", "trunk");
    sandbox.git(".", &["switch", "--quiet", "--create", "topic", "start"]);
    add(2, "Ours.");
    add(3, "Picked by both.");
    sandbox.append(ITEM, "- {target: SR-0002, type: relates}\n");
    let taken = ["sr/SR-0002.yml:1 warning uid-taken `SR-0002`"];
    assert_eq!(sandbox.check(".", &["--base", "trunk"]), taken);
    assert_eq!(sandbox.check(".", &[]), [""; 0]);

    let mut editor = Editor::start_with(
        &sandbox,
        json!({
            "rootUri": sandbox.url("."),
            "initializationOptions": {"base": "trunk"},
        }),
    );
    let fix = &editor.actions("sr/SR-0002.yml", "uid-taken")[0];
    assert!(fix["title"].as_str().unwrap().contains("`SR-0005`"), "{fix}");
    editor.apply(&fix["edit"]);
    assert!(editor.text(ITEM).contains("target: SR-0005"));
    assert!(sandbox.path("sr/SR-0005.yml").exists());
    assert_eq!(fix["edit"].to_string().matches(r#""newText":"SR-0005""#).count(), 2);
}
