//! What must hold when much happens at once. How fast it happens is the benchmark's concern.

use serde_json::{Value, json};

use crate::support::{Editor, Sandbox};

const PARENT: &str = "sr/SR-0001.yml";
const CHILDREN: usize = 600;

fn child(number: usize) -> String {
    format!("sr/SR-1{number:03}.yml")
}

/// Every child is grounded through `PARENT`.
fn family() -> Sandbox {
    let sandbox = Sandbox::example("requirements");
    let like_parent = sandbox.read(PARENT);
    for number in 0..CHILDREN {
        let text = like_parent.replace("SR-0001", &format!("SR-1{number:03}"));
        sandbox.write(&child(number), text.replace("INT-0001", "SR-0001"));
    }
    sandbox
}

/// What `check` finds, in the words of `Editor::shown`.
fn fresh(sandbox: &Sandbox) -> Vec<String> {
    let reword = |finding: &String| {
        let [place, _, rest] = finding.splitn(3, ' ').collect::<Vec<_>>()[..] else { panic!() };
        format!("{} {rest}", place.rsplit_once(':').unwrap().0)
    };
    sandbox.check(".", &[]).iter().map(reword).collect()
}

fn wait_for_all(editor: &mut Editor<'_>, expected: &[String]) {
    editor.wait("the findings of a fresh check", |editor| {
        let count: usize = editor.diagnostics.values().map(Vec::len).sum();
        (count == expected.len() && editor.shown() == expected).then_some(())
    });
}

#[test]
fn cutting_a_link_under_many_items_answers_for_the_edited_file_first() {
    let sandbox = family();
    let mut editor = Editor::start(&sandbox, ".");
    editor.definition(PARENT, "INT-0");
    editor.replace(PARENT, "INT-0001", "INT-0009");
    editor.diagnostic(&child(CHILDREN - 1), "orphan");
    let has_findings = |message: &&Value| message["params"]["diagnostics"][0].is_object();
    let first = editor.received.iter().find(has_findings).unwrap();
    assert_eq!(editor.name(&first["params"]["uri"]), PARENT);
}

#[test]
fn a_branch_switch_ends_equal_to_a_fresh_check() {
    let sandbox = family();
    sandbox.commit(".", "sound");
    for number in 0..CHILDREN {
        match number % 3 {
            0 => sandbox.remove(&child(number)),
            1 => sandbox.replace(&child(number), "SR-0001", "SR-1000"),
            _ => sandbox.append(&child(number), "titel: Misspelt\n"),
        }
    }
    sandbox.commit(".", "spoilt");
    let spoilt = fresh(&sandbox);
    assert!(spoilt.len() >= CHILDREN, "{spoilt:#?}");
    let mut editor = Editor::start(&sandbox, ".");
    for (tag, expected) in [("spoilt", &spoilt[..]), ("sound", &[]), ("spoilt", &spoilt)] {
        sandbox.git(".", &["checkout", "--quiet", tag]);
        wait_for_all(&mut editor, expected);
    }
}

/// The server watches every folder that it looks into, and Linux lists the watches.
#[cfg(target_os = "linux")]
#[test]
fn a_lone_file_does_not_have_the_folders_around_it_walked() {
    let sandbox = Sandbox::new(
        "//- flowline.toml\n//- .beads/issues.jsonl\n//- lone.idd.yaml\nagents: [a]\n",
    );
    (0..100).for_each(|number| sandbox.write(&format!("folder-{number}/notes.md"), ""));
    let mut editor = Editor::start_with(&sandbox, json!({}));
    editor.open("lone.idd.yaml");
    editor.diagnostic("lone.idd.yaml", "missing-intent");
    let files = std::fs::read_dir(format!("/proc/{}/fdinfo", editor.process.id())).unwrap();
    let listed: String =
        files.flat_map(|file| std::fs::read_to_string(file.unwrap().path())).collect();
    assert!((1..10).contains(&listed.matches("inotify wd:").count()), "{listed}");
}

#[test]
fn findings_far_into_one_line_are_placed_without_printing_it() {
    let sandbox = Sandbox::example("borrowing");
    let filler = "é ".repeat(50_000);
    sandbox.write("notes.md", format!("{filler}see std:CL-0098 here {filler}and std:CL-0099"));
    let found =
        ["98", "99"].map(|end| format!("notes.md:1 warning dangling-mention `std:CL-00{end}`"));
    assert_eq!(sandbox.check(".", &[]), found);
    let shown = sandbox.run(&["check"]).stdout;
    assert!(shown.contains("notes.md:1:100005") && shown.len() < 1000, "{shown}");
}

#[test]
fn a_selection_of_many_findings_gets_the_actions_of_the_first() {
    let sandbox = Sandbox::example("requirements");
    let link = |number| format!("- {{target: SR-{number}, type: relates}}\n");
    sandbox.append(PARENT, &(5000..5200).map(link).collect::<String>());
    let mut editor = Editor::start(&sandbox, ".");
    editor.open(PARENT);
    editor.diagnostic(PARENT, "dangling-link");
    let asked = json!({
        "textDocument": editor.document(PARENT),
        "range": {"start": {"line": 0, "character": 0}, "end": {"line": 300, "character": 0}},
        "context": {"diagnostics": [], "only": ["quickfix"]},
    });
    let actions = editor.request("textDocument/codeAction", asked).to_string();
    assert!(actions.contains("SR-5019") && !actions.contains("SR-5020"), "{actions}");
}
