//! The whole text of each report, so that any change to one is seen in review.
//!
//! To accept a change: `INSTA_UPDATE=always cargo test --test integration snapshots`.

use insta::assert_snapshot;

use crate::support::Sandbox;

/// A command's exit code and output, without the sandbox's own path.
fn report(sandbox: &Sandbox, arguments: &[&str]) -> String {
    let run = sandbox.run(arguments);
    let text = format!("exit {}\n--- stdout\n{}--- stderr\n{}", run.code, run.stdout, run.stderr);
    text.replace(sandbox.root.to_str().unwrap(), "ROOT")
}

/// Links that lead to a borrowed item, to a URL and to nothing, and a key that is written twice.
fn requirements() -> Sandbox {
    let sandbox = Sandbox::example("borrowing");
    sandbox.append(
        "sr/SR-0001.yml",
        "- {target: 'https://example.invalid/law', type: satisfies}\n\
         - {target: std:CL-0010, type: satisfies}\n\
         text: Again.\n",
    );
    sandbox.commit(".", "v1");
    sandbox
}

#[test]
fn check() {
    let sandbox = requirements();
    assert_snapshot!("check_text", report(&sandbox, &["check"]));
    assert_snapshot!("check_json", report(&sandbox, &["check", "--format", "json"]));
    assert_snapshot!("check_github", report(&sandbox, &["check", "--format", "github"]));
}

#[test]
fn trace() {
    let sandbox = requirements();
    for format in ["text", "json", "mermaid"] {
        let shown = report(&sandbox, &["trace", "SR-0001", "--format", format]);
        assert_snapshot!(format!("trace_{format}"), shown);
    }
}

#[test]
fn query() {
    assert_snapshot!(report(&requirements(), &["query"]));
}

#[test]
fn source_list() {
    assert_snapshot!(report(&requirements(), &["source", "list"]));
}

#[test]
fn duties() {
    assert_snapshot!(report(&Sandbox::example("flow"), &["duties"]));
}

#[test]
fn plan() {
    assert_snapshot!(report(&Sandbox::example("idd"), &["plan", "release.idd.yaml"]));
}
