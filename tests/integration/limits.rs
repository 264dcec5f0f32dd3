//! Each limit, on each kind of file that is read.

use crate::support::Sandbox;

/// The YAML files of the demo, one of each kind.
const YAML: [&str; 5] = [
    "shop/requirements/SR-0001.yml",
    "shop/requirements/.register.yml",
    ".beadloom/flow.yml",
    "refunds/answer.idd.yaml",
    "refunds/bundle.yaml",
];
const TOML: [&str; 2] = ["shop/throughline.toml", "flowline.toml"];

fn demo() -> Sandbox {
    let sandbox = Sandbox::new("");
    assert_eq!(sandbox.run(&["demo", "demo"]).code, 0);
    sandbox
}

fn grow(sandbox: &Sandbox, name: &str, megabytes: u64) {
    let file = std::fs::File::options().create(true).append(true).open(sandbox.path(name));
    file.unwrap().set_len((megabytes << 20) + 1).unwrap();
}

/// The file and code of each finding.
fn findings(sandbox: &Sandbox) -> Vec<[String; 2]> {
    let report = sandbox.run(&["check", "demo", "--format", "json"]).json();
    let describe =
        |one: &serde_json::Value| ["file", "code"].map(|key| one[key].as_str().unwrap().to_owned());
    report["findings"].as_array().unwrap().iter().map(describe).collect()
}

/// Spoiling a file gets it refused, raises no other error, and leaves other projects checked.
fn check(names: &[&str], spoil: impl Fn(&Sandbox, &str)) {
    let before = findings(&demo());
    for name in names {
        let sandbox = demo();
        spoil(&sandbox, &format!("demo/{name}"));
        let mut after = findings(&sandbox);
        assert!(after.iter().any(|one| before.contains(one)), "{name}: {after:?}");
        after.retain(|one| {
            !before.contains(one)
                && !["templates-not-found", "agent-unverified"].contains(&&*one[1])
        });
        assert_eq!(after, [[*name, "too-large"]]);
    }
}

#[test]
fn a_file_of_more_than_8_mb_is_refused() {
    let others = [
        ".beadloom/flow/roles/dev.md",
        "templates/roles/core/dev.md.txt",
        "refunds/agents/order-finder.md",
        "refunds/new.idd.md",
        "refunds/new.idd.json",
    ];
    check(&[&YAML[..], &TOML, &others].concat(), |sandbox, name| grow(sandbox, name, 8));
}

#[test]
fn a_bead_export_of_more_than_512_mb_is_refused() {
    check(&["refunds/.beads/issues.jsonl"], |sandbox, name| grow(sandbox, name, 512));
}

#[test]
fn markdown_that_is_too_large_to_search_gets_a_note() {
    let sandbox = Sandbox::example("requirements");
    grow(&sandbox, "notes.md", 8);
    let run = sandbox.run(&["check"]);
    assert!(
        run.code == 0 && run.stdout.contains("notes.md was not searched for mentions"),
        "{run:?}"
    );
}

#[test]
fn nesting_of_more_than_128_levels_is_refused() {
    let deep = "[".repeat(129) + &"]".repeat(129);
    check(&YAML, |sandbox, name| sandbox.append(name, &format!("x-deep: {deep}\n")));
    check(&TOML, |sandbox, name| sandbox.append(name, &format!("deep = {deep}\n")));
    check(&["refunds/new.idd.json"], |sandbox, name| sandbox.write(name, &deep));
    let filter = format!("{}true{}", "(".repeat(129), ")".repeat(129));
    let rule = format!("[[rules.coverage]]\nneeds = 'incoming:relates'\nfilter = '{filter}'\n");
    check(&TOML[..1], |sandbox, name| sandbox.append(name, &rule));
}

#[test]
fn aliases_that_expand_past_100_000_values_are_refused() {
    let level = |n: usize| format!("x-{n}: &a{n} [{}]\n", format!("*a{}, ", n - 1).repeat(10));
    let bomb: String = ["x-0: &a0 1\n".to_owned()].into_iter().chain((1..10).map(level)).collect();
    check(&YAML, |sandbox, name| sandbox.append(name, &bomb));
}

#[test]
fn sources_may_nest_64_levels_and_no_more() {
    let sandbox = Sandbox::example("requirements");
    let declare =
        |n: usize, path: &str| format!("[[sources]]\nnamespace = 's{n}'\npath = '{path}'\n");
    let plain = sandbox.read("throughline.toml");
    for n in 1..=65 {
        sandbox.write(&format!(".chain/{n}/throughline.toml"), &plain);
        sandbox.write(&format!(".chain/{n}/int/.register.yml"), "prefix: INT\n");
        sandbox.write(
            &format!(".chain/{n}/int/INT-1.yml"),
            format!("uid: INT-1\ntype: intent\ntext: Level {n}\n"),
        );
    }
    let link = |n: usize| {
        sandbox.append(
            &format!(".chain/{n}/throughline.toml"),
            &declare(n + 1, &format!("../{}", n + 1)),
        )
    };
    sandbox.append("throughline.toml", &declare(1, ".chain/1"));
    let refusals =
        || sandbox.check(".", &[]).iter().filter(|one| one.contains("too-large")).count();
    (1..64).for_each(link);
    assert_eq!(refusals(), 0);
    link(64);
    assert_eq!(refusals(), 1);
}
