//! Races, interruptions and full disks leave no broken cache entry, half-written file or process.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::{Child, Stdio};
use std::time::Duration;

use serde_json::Value;

use crate::fetching::{CONFIG, NONE, cached, pinned, unavailable};
use crate::support::{Editor, Run, Sandbox};

fn wait_until(what: &str, mut is_so: impl FnMut() -> bool) {
    let mut tries = (0..3000).inspect(|_| std::thread::sleep(Duration::from_millis(20)));
    assert!(tries.any(|_| is_so()), "waited in vain until {what}");
}

/// Holds each download halfway, until the file `.go` exists. `.held` lists the waiting processes.
fn hold_downloads(sandbox: &Sandbox) {
    let root = sandbox.root.display();
    let wait = format!("while [ -d {root} ] && [ ! -e {root}/.go ]; do sleep 0.05; done");
    sandbox.write(".hold", format!("echo $$ >>{root}/.held\n{wait}\nexec \"$@\"\n"));
    sandbox.write(".held", "");
    sandbox
        .append(".home/gitconfig", &format!("[uploadpack]\npackObjectsHook = sh {root}/.hold\n"));
}

fn wait_until_held(sandbox: &Sandbox, count: usize) {
    wait_until("git is downloading", || sandbox.read(".held").lines().count() == count);
}

fn start_check(sandbox: &Sandbox) -> Child {
    sandbox
        .flowline()
        .args(["check", "app"])
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap()
}

fn signal(sandbox: &Sandbox, name: &str, process: &Child) {
    let script = format!("kill -s {name} {}", process.id());
    assert!(sandbox.command("sh").args(["-c", &script]).status().unwrap().success());
}

fn assert_download_is_gone(sandbox: &Sandbox) {
    wait_until("git has ended", || {
        let listed = sandbox
            .command("ps")
            .args(["-o", "stat=", "-p", sandbox.read(".held").trim()])
            .output();
        matches!(listed.unwrap().stdout.trim_ascii(), [] | [b'Z', ..])
    });
    assert_eq!(names_in(sandbox, ".cache"), NONE);
}

fn names_in(sandbox: &Sandbox, folder: &str) -> Vec<String> {
    let entries = fs::read_dir(sandbox.path(folder)).unwrap();
    let mut names: Vec<_> =
        entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

/// Runs a command that can write at most this many blocks of 512 bytes to a file.
fn run_with_room(sandbox: &Sandbox, blocks: u32, arguments: &[&str]) -> Run {
    let script = format!("ulimit -f {blocks}; exec \"$@\"");
    let mut command = sandbox.command("sh");
    command.args(["-c", &script, "sh", env!("CARGO_BIN_EXE_flowline")]);
    command.args(arguments).output().unwrap().into()
}

/// Without room, the command fails and leaves the file and its folder as they were.
fn check_full_disk(sandbox: &Sandbox, folder: &str, file: &str, arguments: &[&str]) {
    let state = || (sandbox.read(&format!("{folder}/{file}")), names_in(sandbox, folder));
    let before = state();
    let run = run_with_room(sandbox, 0, arguments);
    assert!(run.code > 0 && (run.stdout.clone() + &run.stderr).contains(file), "{run:?}");
    assert_eq!(state(), before);
    assert_eq!(sandbox.run(arguments).code, 0);
    assert_ne!(state(), before);
}

#[test]
fn processes_that_fetch_one_edition_at_once_all_succeed() {
    let sandbox = pinned();
    hold_downloads(&sandbox);
    let checks = [(); 3].map(|()| start_check(&sandbox));
    wait_until_held(&sandbox, checks.len());
    sandbox.write(".go", "");
    for check in checks {
        let run = Run::from(check.wait_with_output().unwrap());
        assert_eq!(run.code, 0, "{run:?}");
    }
    assert_eq!(names_in(&sandbox, ".cache").len(), 1);
}

#[test]
fn a_fetch_that_is_killed_leaves_no_entry() {
    let sandbox = pinned();
    hold_downloads(&sandbox);
    let mut check = start_check(&sandbox);
    wait_until_held(&sandbox, 1);
    check.kill().unwrap();
    check.wait().unwrap();
    assert_eq!(sandbox.check("app", &["--offline"]), unavailable(&sandbox));
    sandbox.write(".go", "");
    assert_eq!(sandbox.check("app", &[]), NONE);
}

#[test]
fn an_interrupted_command_takes_its_download_with_it() {
    for name in ["INT", "TERM"] {
        let sandbox = pinned();
        hold_downloads(&sandbox);
        let check = start_check(&sandbox);
        wait_until_held(&sandbox, 1);
        signal(&sandbox, name, &check);
        let run = Run::from(check.wait_with_output().unwrap());
        assert_eq!((run.code, &*run.stdout), (130, ""));
        assert_download_is_gone(&sandbox);
    }
}

#[test]
fn the_server_takes_its_download_with_it_however_it_ends() {
    let endings: [fn(&Sandbox, &mut Editor); 3] = [
        |_, editor| editor.notify("exit", Value::Null),
        |_, editor| drop(editor.process.stdin.take()),
        |sandbox, editor| signal(sandbox, "TERM", &editor.process),
    ];
    for end in endings {
        let sandbox = pinned();
        hold_downloads(&sandbox);
        let mut editor = Editor::start(&sandbox, "app");
        editor.wait("git to download", |_| sandbox.read(".held").find('\n'));
        end(&sandbox, &mut editor);
        wait_until("the server has ended", || editor.process.try_wait().unwrap().is_some());
        assert_download_is_gone(&sandbox);
    }
}

#[test]
fn a_full_disk_leaves_the_cached_edition_whole() {
    let sandbox = pinned();
    assert_eq!(sandbox.check("app", &[]), NONE);
    sandbox.write("origin/large.txt", "x".repeat(1 << 20));
    sandbox.commit("origin", "v1");
    let run = run_with_room(&sandbox, 200, &["check", "app"]);
    assert!(run.code == 1 && run.stdout.contains("source-unavailable"), "{run:?}");
    assert_eq!(names_in(&sandbox, ".cache").len(), 1);
    assert_eq!(sandbox.check("app", &["--offline"]), NONE);
}

#[test]
fn a_cache_that_cannot_be_written_is_an_error_on_the_source() {
    let sandbox = pinned();
    sandbox.write(".cache", "");
    assert_eq!(sandbox.check("app", &[]), unavailable(&sandbox));
    assert_eq!(cached(&sandbox), NONE);
}

#[test]
fn a_full_disk_leaves_a_configuration_as_it_was() {
    let sandbox = Sandbox::example("borrowing");
    let arguments = ["source", "add", "again", "--path", "standard"];
    check_full_disk(&sandbox, ".", "throughline.toml", &arguments);
}

#[test]
fn a_full_disk_leaves_a_document_as_it_was() {
    let sandbox = Sandbox::example("requirements");
    sandbox.append("throughline.toml", "[docs]\npaths = ['spec.md']\n");
    sandbox.write("spec.md", "<!-- tl:table true -->\n<!-- tl:end -->\n");
    check_full_disk(&sandbox, ".", "spec.md", &["docs"]);
}

#[test]
fn a_full_disk_leaves_a_generated_file_as_it_was() {
    let sandbox = Sandbox::example("adopted-flow");
    sandbox.append(crate::flow::DEV, "More.\n");
    sandbox.replace("templates/agentic_flow/CLAUDE.md.txt", "#", "<!-- beadloom:composed -->\n#");
    check_full_disk(&sandbox, ".claude/agents", "dev.md", &["compose", "--write"]);
}

#[test]
fn a_read_only_file_is_not_replaced() {
    let sandbox = pinned();
    let before = sandbox.read(CONFIG);
    fs::set_permissions(sandbox.path(CONFIG), fs::Permissions::from_mode(0o444)).unwrap();
    let run = sandbox.run(&["-C", "app", "source", "pin", "std"]);
    assert!(run.code != 0 && run.stderr.contains("read-only"), "{run:?}");
    assert_eq!(sandbox.read(CONFIG), before);
}
