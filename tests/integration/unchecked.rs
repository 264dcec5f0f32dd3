//! What is searched, and what is said where something was not looked at.

use crate::support::Sandbox;

/// The small example, borrowing itself as `own`, so that prose can cite it.
fn citing() -> Sandbox {
    let sandbox = Sandbox::example("requirements");
    sandbox.append("throughline.toml", "\n[[sources]]\nnamespace = \"own\"\npath = \".\"\n");
    sandbox
}

/// The files in which a mention of something missing is found.
fn searched(sandbox: &Sandbox) -> Vec<String> {
    let found = sandbox.check(".", &[]).into_iter().filter(|one| one.contains("dangling-mention"));
    found.map(|one| one.split(':').next().unwrap().to_owned()).collect()
}

fn mention_in(sandbox: &Sandbox, files: &[&str]) {
    files.iter().for_each(|file| sandbox.write(file, "See own:SR-0099.\n"));
}

fn notes(sandbox: &Sandbox, flags: &[&str]) -> String {
    sandbox.run(&[&["check", "--format", "json"], flags].concat()).json()["notes"].to_string()
}

#[test]
fn in_a_repository_what_git_tracks_or_does_not_ignore_is_searched() {
    let sandbox = citing();
    mention_in(&sandbox, &[".github/a.md", "build/deep/tracked.md", "node_modules/x/a.md"]);
    sandbox.commit(".", "first");
    sandbox.git(".", &["worktree", "add", "--quiet", "--detach", ".trees/other"]);
    sandbox.remove(".trees/other/throughline.toml");
    sandbox.write(".gitignore", "build/\n*.tmp.md\n!kept.tmp.md\n");
    sandbox.write("env/pyvenv.cfg", "");
    mention_in(&sandbox, &["build/deep/new.md", "a.tmp.md", "kept.tmp.md", "env/a.md", "new.md"]);
    assert_eq!(
        searched(&sandbox),
        [".github/a.md", "build/deep/tracked.md", "kept.tmp.md", "new.md"]
    );
}

#[test]
fn outside_a_repository_the_ignore_files_apply_too() {
    let sandbox = citing();
    sandbox.write("docs/.gitignore", "/out\n");
    mention_in(&sandbox, &["docs/out/a.md", "docs/more/out/a.md"]);
    assert_eq!(searched(&sandbox), ["docs/more/out/a.md"]);
}

#[cfg(unix)]
#[test]
fn an_ignore_file_that_never_ends_is_not_read() {
    let sandbox = citing();
    mention_in(&sandbox, &["a.md"]);
    std::os::unix::fs::symlink("/dev/zero", sandbox.path(".gitignore")).unwrap();
    assert_eq!(searched(&sandbox), ["a.md"]);
}

#[test]
fn an_example_in_a_fence_is_not_reported() {
    let sandbox = citing();
    sandbox.write("a.md", "```yaml\n- target: own:SR-0098\n```\nSee `own:SR-0099`.\n");
    assert_eq!(sandbox.check(".", &[]), ["a.md:4 warning dangling-mention `own:SR-0099`"]);
}

#[test]
fn a_further_path_takes_no_finding_away() {
    let sandbox = Sandbox::example("requirements");
    sandbox.write("README.md", "");
    sandbox.append("int/INT-0001.yml", "links: [{target: INT-0009}]\n");
    let codes = [&["sr"][..], &["sr", "README.md"], &["README.md"]];
    assert_eq!(codes.map(|paths| sandbox.run(&[&["check"], paths].concat()).code), [1, 1, 0]);
}

#[test]
fn no_command_answers_over_a_broken_manifest() {
    let sandbox = Sandbox::example("requirements");
    sandbox.write("sr/.register.yml", "prefix: [\n");
    for command in [&["query"][..], &["trace", "INT-0001"], &["docs"]] {
        let run = sandbox.run(command);
        assert!(
            run.code == 1 && run.stderr.contains(".register.yml"),
            "{command:?}: {}",
            run.stderr
        );
    }
}

#[cfg(unix)]
#[test]
fn a_manifest_that_is_a_broken_link_is_reported() {
    let sandbox = Sandbox::example("requirements");
    sandbox.remove("sr/.register.yml");
    std::os::unix::fs::symlink("gone", sandbox.path("sr/.register.yml")).unwrap();
    assert_eq!(sandbox.check(".", &[]), ["sr/.register.yml:1 error unreadable ``"]);
}

#[test]
fn a_committed_file_that_git_has_lost_gets_a_note() {
    let sandbox = Sandbox::example("requirements");
    sandbox.commit(".", "first");
    let id = sandbox.git(".", &["rev-parse", "HEAD:sr/SR-0001.yml"]);
    sandbox.remove(&format!(".git/objects/{}/{}", &id[..2], id[2..].trim()));
    sandbox.replace("sr/SR-0001.yml", "draft", "approved");
    assert!(notes(&sandbox, &[]).contains("git does not have here: `sr/SR-0001.yml`"));
}

/// The small example, pinned to a repository that has the tags `v1.0` and `v2.0`.
fn pinned(revision: &str) -> Sandbox {
    let sandbox = Sandbox::example("requirements");
    sandbox.write(".gitignore", "origin\n");
    sandbox.write("origin/throughline.toml", sandbox.read("throughline.toml"));
    sandbox.commit("origin", "v1.0");
    sandbox.write("origin/README.md", "");
    sandbox.commit("origin", "v2.0");
    let url = sandbox.url("origin");
    let source =
        format!("\n[[sources]]\nnamespace = \"std\"\nurl = \"{url}\"\nref = \"{revision}\"\n");
    sandbox.append("throughline.toml", &source);
    sandbox
}

#[test]
fn a_ref_that_tl_refuses_once_it_is_cached_is_refused_from_the_start() {
    for (revision, why) in
        [("v2", "the nearest tags are `v2.0`"), ("HEAD", "no tag or branch"), ("v1.0", "ambiguous")]
    {
        let sandbox = pinned(revision);
        sandbox.git("origin", &["branch", "v1.0"]);
        for run in [sandbox.run(&["check"]), sandbox.run(&["check"])] {
            assert!(run.code == 1 && run.stdout.contains(why), "{}", run.stdout);
        }
    }
}

#[test]
fn citations_that_could_not_be_compared_get_a_note() {
    let sandbox = pinned("v1.0");
    sandbox.commit(".", "first");
    sandbox.replace("throughline.toml", "v1.0", "v2.0");
    assert!(notes(&sandbox, &["--base", "nowhere"]).contains("citations of moved pins were not"));
    assert!(notes(&sandbox, &["--offline"]).contains("citations of `std` were not compared"));
    assert!(!notes(&sandbox, &[]).contains("citations"));
}

#[test]
fn a_query_points_out_a_word_that_no_item_has() {
    let sandbox = Sandbox::example("requirements");
    for (filter, said) in [
        ("type in ['requirment']", "did you mean `requirement`"),
        ("not links.incoming('verify')", "`verifies`"),
        ("status == 'done'", "no status `done`"),
    ] {
        assert!(sandbox.run(&["query", filter]).stderr.contains(said), "{filter}");
    }
    assert_eq!(sandbox.run(&["query", "type.startswith('req')"]).stderr, "1 item\n");
}

#[test]
fn a_directive_that_asks_for_borrowed_items_gets_advice() {
    let sandbox = citing();
    sandbox
        .append("throughline.toml", "[docs]\npaths = [\"a.md\"]\n[rules]\nunpublished = \"off\"\n");
    sandbox.write("a.md", "<!-- tl:count.inline register == 'own:SR' -->0<!-- tl:end -->\n");
    assert_eq!(sandbox.check(".", &[]), ["a.md:1 warning idle-directive `'own:SR'`"]);
    let run = sandbox.run(&["docs"]);
    assert!(run.code == 0 && run.stderr.contains("only the project's own items"), "{}", run.stderr);
}

#[test]
fn a_message_names_the_cause() {
    for (lines, said) in [
        ("attrs: {source_ref: 1.10}", "reads `1.10` as the number 1.1"),
        ("<<<<<<< ours\ntitle: A\n=======\ntitle: B\n>>>>>>> theirs", "`tl resolve`"),
        ("links: [INT-0001]", "write each link as"),
        ("links: [{target: INT-0001, type: }]", "this link needs a `type`"),
        ("links: [{target: INT-0001, type: relates}]", "a `relates` link does not ground it"),
        ("links: [{target: a/b.md, type: implements}]", "is a url or a path"),
    ] {
        let sandbox = Sandbox::example("requirements");
        sandbox.write("sr/SR-0002.yml", format!("uid: SR-0002\ntype: requirement\n{lines}\n"));
        let report = sandbox.run(&["check"]).stdout;
        assert!(report.contains(said), "{report}");
    }
}

#[test]
fn borrowed_items_are_named_and_many_findings_on_one_source_are_summed_up() {
    let sandbox = Sandbox::example("requirements");
    sandbox.write("std/throughline.toml", sandbox.read("throughline.toml"));
    sandbox.write("std/cl/.register.yml", "prefix: CL\n");
    for n in 1..=8 {
        let clause =
            format!("title: Clause {n}\nattrs: {{source_ref: V{n}}}\nlinks: [{{target: CL-9}}]");
        sandbox
            .write(&format!("std/cl/CL-{n}.yml"), format!("uid: CL-{n}\ntype: intent\n{clause}\n"));
    }
    sandbox.append("throughline.toml", "\n[[sources]]\nnamespace = \"std\"\npath = \"std\"\n");
    sandbox.append("sr/SR-0001.yml", "- {target: CL-1, type: satisfies}\n");
    let report = sandbox.run(&["check", "throughline.toml", "sr/SR-0001.yml"]).stdout;
    for said in [
        "8 findings here",
        "in `std:CL-1` (V1 Clause 1): no item",
        "and 3 more",
        "did you mean `std:CL-1`?",
    ] {
        assert!(report.contains(said), "{report}");
    }
}
