//! A broken link, or the wrong kind of thing in a file's place, is never taken for an absence.

use std::os::unix::fs::symlink;

use crate::support::Sandbox;

fn link(sandbox: &Sandbox, name: &str, target: &str) {
    if sandbox.path(name).symlink_metadata().is_ok() {
        sandbox.remove(name);
    }
    symlink(target, sandbox.path(name)).unwrap();
}

#[test]
fn no_generated_file_is_written_without_a_part_of_the_flow() {
    let spoilers: [fn(&Sandbox, &str); 3] = [
        |sandbox, name| link(sandbox, name, "gone"),
        |sandbox, name| link(sandbox, name, name.rsplit('/').next().unwrap()),
        |sandbox, name| {
            let was_file = sandbox.path(name).is_file();
            sandbox.remove(name);
            sandbox.write(&if was_file { format!("{name}/a.txt") } else { name.to_owned() }, "");
        },
    ];
    let parts = ["/flow", "/flow/roles", "/flow/roles/dev.md", "/flow.yml"];
    let cases = parts.iter().flat_map(|part| spoilers.map(|spoil| (*part, spoil)));
    for (part, spoil) in cases.chain([("", spoilers[0])]) {
        let (sandbox, name) = (Sandbox::example("flow"), format!(".beadloom{part}"));
        assert_eq!(sandbox.run(&["compose", "--write"]).code, 0);
        let before = sandbox.read(".claude/agents/dev.md");
        spoil(&sandbox, &name);
        let run = sandbox.run(&["check", "--fix", "--format", "short"]);
        let said = format!("error[unreadable] `{name}` cannot be read");
        assert!(run.code == 1 && run.stdout.contains(&said), "{name}: {run:?}");
        assert!(!format!("{run:?}").contains("are assumed"), "{name}: {run:?}");
        assert_eq!(sandbox.run(&["compose", "--write"]).code, 1, "{name}");
        assert_eq!(sandbox.read(".claude/agents/dev.md"), before, "{name}");
    }
}

#[test]
fn a_broken_link_that_nothing_is_made_from_is_a_note_and_a_lock_is_nothing() {
    let sandbox = Sandbox::example("flow");
    link(&sandbox, "a.idd.yaml", "gone");
    link(&sandbox, ".beads", "gone");
    link(&sandbox, ".beadloom/flow/unused.md", "gone");
    link(&sandbox, ".beadloom/flow/roles/.#dev.md", "me@host.1");
    link(&sandbox, "templates/roles/core/.#dev.md.txt", "me@host.1");
    let run = sandbox.run(&["check"]);
    let said = "`a.idd.yaml` cannot be read: it is a broken link, to `gone`";
    assert!(run.code == 0 && run.stdout.contains(said) && !run.stdout.contains(".#"), "{run:?}");
    assert!(run.stdout.contains("`.beads` cannot be read"), "{run:?}");
}

/// The small example with a further register, `nf`, and a fresh count of the items.
fn published() -> Sandbox {
    let sandbox = Sandbox::example("requirements");
    sandbox.append(
        "throughline.toml",
        "[docs]\npaths = [\"a.md\", \"more/*.md\"]\n[rules]\nunpublished = \"off\"\n",
    );
    sandbox.add(
        "//- nf/.register.yml\nprefix: NF\n\
         //- nf/NF-0001.yml\nuid: NF-0001\ntype: requirement\nstatus: draft\n\
         links: [{target: INT-0001, type: implements}]\n\
         //- a.md\n<!-- tl:count.inline -->3<!-- tl:end -->\n",
    );
    sandbox
}

#[test]
fn no_row_is_dropped_for_a_register_that_may_be_missing() {
    for name in ["nf", "nf/.register.yml"] {
        let sandbox = published();
        if name == "nf" {
            link(&sandbox, name, "../gone");
        } else {
            sandbox.remove(name);
            sandbox.write("nf/.register.yml/a.txt", "");
        }
        let said = format!("`{name}` cannot be read");
        let run = sandbox.run(&["check", "--fix", "--unsafe-fixes"]);
        assert!(run.code == 0 && run.stdout.contains(&said), "{run:?}");
        for command in ["docs", "query"] {
            let run = sandbox.run(&[command]);
            assert!(run.code == 1 && run.stderr.contains(&said), "{run:?}");
        }
        assert!(sandbox.read("a.md").contains(">3<"));
    }
}

#[test]
fn links_that_hide_no_register_hold_nothing_up() {
    let sandbox = published();
    sandbox.write(".gitignore", "result\n");
    for (name, target) in [("result", "gone"), ("logo.png", "gone"), ("again", "nf")] {
        link(&sandbox, name, target);
    }
    sandbox.replace("a.md", ">3<", ">0<");
    let run = sandbox.run(&["check", "--fix"]);
    assert!(run.code == 0 && !run.stdout.contains("link"), "{run:?}");
    assert!(sandbox.read("a.md").contains(">3<"));
}

#[test]
fn a_linked_register_and_a_broken_folder_of_documents_get_notes() {
    let sandbox = published();
    std::fs::rename(sandbox.path("nf"), sandbox.path(".nf")).unwrap();
    link(&sandbox, "nf", ".nf");
    link(&sandbox, "more", "gone");
    let run = sandbox.run(&["check"]);
    assert!(run.code == 0 && run.stdout.contains("`nf` is a link to a register"), "{run:?}");
    assert_eq!(run.stdout.matches("`more` cannot be read").count(), 1, "{run:?}");
}
