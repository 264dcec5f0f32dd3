//! Each step of the tour in the demo's README, as it is written there.

use serde_json::json;

use crate::support::{Editor, Sandbox};

const ITEM: &str = "shop/requirements/SR-0002.yml";

fn demo() -> Sandbox {
    let sandbox = Sandbox::new("");
    assert_eq!(sandbox.run(&["demo", "."]).code, 0);
    sandbox
}

/// Takes the first code action on a finding, and waits for that finding to go.
fn mend(editor: &mut Editor, name: &str, code: &str) {
    editor.open(name);
    let actions = editor.actions(name, code);
    editor.apply(&actions[0]["edit"]);
    let finding = format!("{name} {code}");
    editor.wait("the finding to go", |editor| {
        editor.shown().iter().all(|it| !it.starts_with(&finding)).then_some(())
    });
}

#[test]
fn the_steps_in_the_requirements() {
    let sandbox = demo();
    let mut editor = Editor::start(&sandbox, ".");
    mend(&mut editor, ITEM, "dangling-link");
    assert!(editor.text(ITEM).contains("safe:SR-0002 #"));
    let clause = editor.hover(ITEM, "safe:SR-0003");
    assert!(clause.contains("A2.1"), "{clause}");
    assert_eq!(editor.definition(ITEM, "safe:SR-0003").0, "standard/requirements/SR-0003.yml");
    for (old, new) in [("safe:SR-0003", "safe:leaked"), ("safe:leaked", "safe:A1.2")] {
        editor.replace(ITEM, old, new);
        let offered = editor.at("completion", ITEM, new);
        assert_eq!(offered["items"][0]["textEdit"]["newText"], "safe:SR-0002", "{new}");
    }
}

#[test]
fn the_steps_in_the_flow_the_composition_and_the_code() {
    let sandbox = demo();
    let mut editor = Editor::start(&sandbox, ".");
    let duty = editor.hover(".beadloom/flow/claude/CLAUDE.md", "duty=change");
    assert!(duty.contains("dev") && duty.contains("review"), "{duty}");
    mend(&mut editor, "refunds/answer.idd.yaml", "flow-against-sequence");
    assert!(editor.hover("refunds/answer.idd.yaml", "@agents/reply").contains("tone: warm"));
    assert!(editor.hover("src/accounts.py", "shop/SR-00").contains("twelve"));
    editor.replace("src/accounts.py", ">= 8", ">= 12");
    mend(&mut editor, "src/accounts.py", "code-stale");
    assert_eq!(sandbox.run(&["check"]).code, 1);
}

#[test]
fn the_probe_blames_the_fee_until_it_is_mended() {
    let (sandbox, plan) = (demo(), "refunds/plan.md");
    let text = sandbox.read(plan);
    let command: Vec<_> = text.split("    flowline ").nth(1).unwrap().split_whitespace().collect();
    let run = sandbox.run(&command);
    assert!(
        run.stdout.contains("refunds-f2 (") && run.stdout.contains("probe_refund.py:18"),
        "{run:?}"
    );
    assert_eq!((run.code, run.stderr.as_str()), (1, ""));

    let mut editor = Editor::start(&sandbox, ".");
    assert!(editor.hover(plan, "probe: refunds-r").contains("the fee, in cents"));
    let lenses =
        editor.request("textDocument/codeLens", json!({"textDocument": editor.document(plan)}));
    let mut click = || editor.request("workspace/executeCommand", lenses[0]["command"].clone());
    assert_eq!(click()["blamed"], "refunds-f2");
    sandbox.replace("refunds/refunds.py", "2.5", "250");
    assert_eq!(click()["verdict"], "pass");
}
