//! Measures the real binary, from the command line and over the protocol. `docs/performance.md`
//! explains the figures.
//!
//! `cargo bench -- WORD` runs only the measurements whose name holds WORD. With `tl` and `beadloom`
//! on the PATH, each time is also given as a ratio to theirs in the same run.

mod graphs;
mod growth;
mod measure;
mod prose;
#[expect(dead_code, reason = "the tests use more of it")]
#[path = "../../../tests/integration/support/mod.rs"]
mod support;

use std::time::{Duration, Instant};

use self::graphs::{Shape, generate};
use self::measure::{Reference, Usage, median, percentile_95, report, timed, toggles};
use self::support::{Editor, Sandbox};

const ITEMS: usize = 10_000;

fn main() {
    let wanted = std::env::args().skip(1).find(|word| !word.starts_with('-')).unwrap_or_default();
    let measurements: [(&str, &dyn Fn()); _] = [
        ("wide", &|| shape(Shape::Wide, ITEMS)),
        ("CRLF", &|| shape(Shape::Crlf, ITEMS)),
        ("long items", &|| shape(Shape::Long, ITEMS)),
        ("deep", &|| shape(Shape::Deep, ITEMS)),
        ("hub", &|| shape(Shape::Hub, ITEMS)),
        ("failing", &|| shape(Shape::Failing, ITEMS)),
        ("ten times the items", &|| shape(Shape::Wide, 10 * ITEMS)),
        ("git and a branch switch", &branch_switch),
        ("git with core.autocrlf", &autocrlf),
        ("reviewing a change to 1,000 items", &review),
        ("growth", &growth::measure),
        ("flow edit", &flow_edit),
        ("hooks on 1,000 items", &hooks),
        ("60 MB of code beside 1,000 items", &code),
        ("cutting the link under 50,000 items", &cut),
        ("100,000 edits, then idle", &endurance),
    ];
    for (name, measure) in measurements.into_iter().filter(|(name, _)| name.contains(&wanted)) {
        println!("\n{name}");
        measure();
    }
}

fn cold_check(sandbox: &Sandbox) -> Duration {
    let check = || assert!(sandbox.run(&["check", "app", "--format", "json"]).code < 2);
    median((0..5).map(|_| timed(check)).collect())
}

/// Starts a server, and waits until it has judged everything.
fn indexed<'a>(sandbox: &'a Sandbox, root: &str) -> Editor<'a> {
    let options = serde_json::json!({"statusNotifications": true});
    let mut editor = Editor::start_with(
        sandbox,
        serde_json::json!({"rootUri": sandbox.url(root), "initializationOptions": options}),
    );
    wait_for_errors(&mut editor, |_| true);
    editor
}

/// Waits until the server is ready, with a count of errors that passes a test.
fn wait_for_errors(editor: &mut Editor<'_>, is_wanted: impl Fn(u64) -> bool) {
    editor.received.clear();
    editor.wait("the server to be ready", |editor| {
        let status = &editor.received.pop()?["params"];
        (status["state"] == "ready" && is_wanted(status["errors"].as_u64()?)).then_some(())
    });
}

fn shape(shape: Shape, size: usize) {
    let sandbox = generate(shape, size);
    let tl = Reference::run(&sandbox, "tl", &["-C", "app", "check", "--quiet"]);
    report("cold check", cold_check(&sandbox), &tl);
    let started = Instant::now();
    let mut editor = indexed(&sandbox, "app");
    report("start of the server, until all is judged", started.elapsed(), &tl);
    report(
        "keystroke in a leaf's link, p95",
        percentile_95(toggles(&mut editor, "app/test/TEST-1.yml", "SR-1", "dangling-link")),
        &tl,
    );
    report(
        "keystroke in a parent's link, p95",
        percentile_95(toggles(&mut editor, "app/ur/UR-1.yml", "INT-1", "dangling-link")),
        &tl,
    );
    for (name, typed) in [("by UID", "std:SR-1"), ("by words", "token limits")] {
        let (file, link) = ("app/sr/SR-1.yml", format!("target: {typed}"));
        editor.close(file);
        editor.replace(file, "target: std:SR-1", &link);
        let mut complete = || assert!(editor.at("completion", file, &link)["items"][0].is_object());
        report(
            &format!("completion {name}, p95"),
            percentile_95((0..60).map(|_| timed(&mut complete)).collect()),
            &tl,
        );
    }
    tl.compare_memory(Usage::of(editor.process.id()).peak_megabytes);
}

fn branch_switch() {
    let sandbox = generate(Shape::Wide, ITEMS);
    sandbox.commit("", "sound");
    let tl = Reference::run(&sandbox, "tl", &["-C", "app", "check", "--quiet"]);
    report("cold check inside git", cold_check(&sandbox), &tl);
    graphs::reword_all(&sandbox);
    sandbox.commit("", "reworded");
    let errors =
        sandbox.check("app", &[]).iter().filter(|finding| finding.contains(" error ")).count()
            as u64;
    sandbox.git("", &["checkout", "--quiet", "sound"]);
    let mut editor = indexed(&sandbox, "app");
    report(
        "git's own checkout of 10,000 files",
        timed(|| _ = sandbox.git("", &["checkout", "--quiet", "reworded"])),
        &Reference::NONE,
    );
    report(
        "from then, until the errors are a fresh check's",
        timed(|| wait_for_errors(&mut editor, |count| count == errors)),
        &tl,
    );
}

fn autocrlf() {
    let sandbox = generate(Shape::Crlf, ITEMS);
    sandbox.git("", &["init", "--quiet"]);
    sandbox.git("", &["config", "core.autocrlf", "true"]);
    sandbox.commit("", "sound");
    let tl = Reference::run(&sandbox, "tl", &["-C", "app", "check", "--quiet"]);
    report("cold check inside git", cold_check(&sandbox), &tl);
}

fn review() {
    let sandbox = generate(Shape::Wide, 1000);
    sandbox.commit("", "sound");
    for number in 1..=20 {
        sandbox.replace(&format!("app/sr/SR-{number}.yml"), "text: ", "text: Now ");
    }
    let tl = Reference::run(&sandbox, "tl", &["-C", "app", "check", "--quiet"]);
    for arguments in [&["check"][..], &["check", "--new"], &["diff"]] {
        let run = || assert_eq!(sandbox.run(arguments).code, 0);
        report(&arguments.join(" "), median((0..9).map(|_| timed(run)).collect()), &tl);
    }
}

fn flow_edit() {
    let sandbox = Sandbox::new(
        "//- team/.beadloom/flow.yml\ntools: [claude]\narchitecture: ddd\nstack: [python]\n",
    );
    if sandbox
        .command("beadloom")
        .current_dir(sandbox.path("team"))
        .arg("setup-agentic-flow")
        .output()
        .is_err()
    {
        sandbox.remove("team");
        assert_eq!(sandbox.run(&["demo", "team"]).code, 0);
    }
    let fragment = "team/.beadloom/flow/roles/dev.md";
    sandbox.write(
        fragment,
        "<!-- beadloom:carries=log -->\nKeep a log.\n<!-- beadloom:duty=log roles=dev -->\n",
    );
    let beadloom = Reference::run(&sandbox, "beadloom", &["config-check", "--project", "team"]);
    report(
        "cold check",
        median((0..5).map(|_| timed(|| _ = sandbox.run(&["check", "team"]))).collect()),
        &beadloom,
    );
    let mut editor = indexed(&sandbox, "team");
    report(
        "keystroke in a marker, p95",
        percentile_95(toggles(&mut editor, fragment, "carries=log", "duty-undeclared")),
        &beadloom,
    );
}

fn hooks() {
    let sandbox = generate(Shape::Wide, 1000);
    sandbox.commit("", "sound");
    let tl = Reference::run(&sandbox, "tl", &["-C", "app", "check", "--quiet"]);
    for (name, event) in [
        ("after a tool, which checks everything", "PostToolUse"),
        ("before a shell command, which opens nothing", "PreToolUse"),
    ] {
        let event = serde_json::json!({
            "hook_event_name": event, "tool_name": "Bash", "tool_input": {"command": "make"},
        });
        let hook = || assert!(sandbox.hook(event.clone()).is_null());
        report(name, median((0..9).map(|_| timed(hook)).collect()), &tl);
    }
}

fn code() {
    let sandbox = generate(Shape::Wide, 1000);
    sandbox.replace("app/throughline.toml", "[project]", "[project]\nname = \"app\"");
    let check = || median((0..9).map(|_| timed(|| _ = sandbox.run(&["check"]))).collect());
    sandbox.commit("", "sound");
    let alone = check();
    let body = "    total = add(total, price - discount)  # Keep it in whole cents.\n".repeat(300);
    for number in 1..=3000 {
        let citation = if number <= 200 {
            format!("# tl: implements app/SR-{number}\n")
        } else {
            String::new()
        };
        sandbox.write(&format!("src/{}/{number}.py", number % 60), citation + &body);
    }
    sandbox.commit("", "code");
    let added = check().saturating_sub(alone);
    let grep =
        median((0..9).map(|_| timed(|| _ = sandbox.git("", &["grep", "-c", "tl:"]))).collect());
    report("git grep -c tl:", grep, &Reference::NONE);
    report("what the code adds to a cold check", added, &Reference::NONE);
    println!("  {:52}{:>9.2}", "as a ratio to git grep", added.div_duration_f64(grep));
    let mut editor = indexed(&sandbox, "");
    for (name, file, word, code) in [
        ("keystroke in a citation, p95", "src/1/1.py", "SR-1", "code-malformed"),
        ("keystroke in an item, p95", "app/test/TEST-1.yml", "SR-1", "dangling-link"),
    ] {
        report(name, percentile_95(toggles(&mut editor, file, word, code)), &Reference::NONE);
    }
}

fn cut() {
    let (sandbox, file) = (generate(Shape::Hub, 73_000), "app/ur/UR-1.yml");
    let mut editor = indexed(&sandbox, "app");
    editor.hover(file, "INT-1");
    let started = Instant::now();
    editor.replace(file, "INT-1", "INT-1x");
    editor.diagnostic(file, "dangling-link");
    report("the edited file's diagnostics", started.elapsed(), &Reference::NONE);
    let mut hovers = Vec::new();
    let is_done = |message: &serde_json::Value| {
        message["params"]["state"] == "ready" && message["params"]["errors"].as_u64() > Some(50_000)
    };
    while !std::mem::take(&mut editor.received).iter().any(is_done) {
        hovers.push(timed(|| assert!(!editor.hover(file, "UR-1").is_empty())));
    }
    report("every file judged again", started.elapsed(), &Reference::NONE);
    report("a hover meanwhile, p95", percentile_95(hovers), &Reference::NONE);
}

/// The client reads nothing while it types, which is as slow as a client can be.
fn endurance() {
    let (sandbox, file) = (generate(Shape::Wide, ITEMS), "app/ur/UR-1.yml");
    let mut editor = indexed(&sandbox, "app");
    let mut target = "INT-1".to_owned();
    for edit in 1..=100_000 {
        let next = format!("INT-{edit}");
        editor.replace(file, &std::mem::replace(&mut target, next.clone()), &next);
        if edit % 10 == 0 {
            // Without a pause the server would take many edits in as one.
            std::thread::sleep(Duration::from_micros(300));
        }
        if [10_000, 100_000].contains(&edit) {
            println!(
                "  {:52}{:>9.1} MB",
                format!("memory after {edit} edits"),
                Usage::of(editor.process.id()).megabytes
            );
        }
    }
    editor.hover(file, "UR-1");
    std::thread::sleep(Duration::from_secs(2));
    let before = Usage::of(editor.process.id()).busy;
    std::thread::sleep(Duration::from_secs(5));
    report(
        "processor time over five idle seconds",
        Usage::of(editor.process.id()).busy - before,
        &Reference::NONE,
    );
}
