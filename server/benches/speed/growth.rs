//! How costs grow on the shapes where a careless algorithm is quadratic. Each is measured at one size
//! and at ten times that.

use std::time::Duration;

use serde_json::json;

use crate::graphs::write_flat;
use crate::indexed;
use crate::measure::{Usage, median, timed};
use crate::prose::Prose;
use crate::support::{Editor, Sandbox};

type Cost = fn(&Sandbox, usize) -> Duration;

pub fn measure() {
    let shapes: [(&str, usize, Cost); _] = [
        ("check, by projects in a repository", 100, many_projects),
        ("source update, by citations", 300, moving_a_pin),
        ("check, by attributes of an item", 3000, many_attributes),
        ("check, by `**/` in a glob", 3, deep_glob),
        ("keystroke in a fragment, by rules in others", 60, fragments),
        ("keystroke in a comment of the settings, by items", 1000, comment),
        ("mkdir in an ignored folder, by items", 1000, ignored_folder),
        ("keystroke in a document, by its tables", 200, tables),
        ("code actions, by dangling links", 200, dangling_links),
    ];
    for (name, size, cost) in shapes {
        let [small, large] = [size, 10 * size].map(|size| cost(&Sandbox::new(""), size));
        let [small, large] = [small, large].map(|time| time.as_secs_f64() * 1e3);
        println!(
            "  {name:52}{small:>9.2} ms at {size}, {large:.2} ms at ten times: {:.1}",
            large / small
        );
    }
}

fn flat(sandbox: &Sandbox, size: usize) {
    write_flat(sandbox, "app", size, 0, |_| String::new());
}

fn command(sandbox: &Sandbox, arguments: &[&str]) -> Duration {
    median((0..5).map(|_| timed(|| assert_eq!(sandbox.run(arguments).code, 0))).collect())
}

/// The server's processor time for one step, with all the work that follows from it.
fn step(editor: &mut Editor<'_>, mut act: impl FnMut(&mut Editor<'_>, u32)) -> Duration {
    const STEPS: u32 = 10;
    editor.wait_until_idle();
    let before = Usage::of(editor.process.id()).busy;
    for count in 0..STEPS {
        act(editor, count);
        editor.wait_until_idle();
    }
    (Usage::of(editor.process.id()).busy.saturating_sub(before)) / STEPS
}

/// Types after the word "Notes".
fn typing(sandbox: &Sandbox, file: &str) -> Duration {
    let mut editor = indexed(sandbox, "app");
    editor.open(file);
    step(&mut editor, |editor, _| editor.replace(file, "Notes", "Notes."))
}

fn many_projects(sandbox: &Sandbox, count: usize) -> Duration {
    for number in 0..count {
        write_flat(sandbox, &format!("app/{number}/specs"), 5, number as u64, |_| String::new());
    }
    sandbox.commit("app", "all");
    command(sandbox, &["check", "app"])
}

fn moving_a_pin(sandbox: &Sandbox, size: usize) -> Duration {
    for (seed, edition) in [(1, "v1"), (2, "v2")] {
        write_flat(sandbox, "std", size, seed, |_| String::new());
        sandbox.commit("std", edition);
    }
    write_flat(sandbox, "app", size, 0, |number| {
        format!("- target: std:SR-{number}\n  type: satisfies\n")
    });
    let source =
        format!("[[sources]]\nnamespace = 'std'\nurl = '{}'\nref = 'v1'\n", sandbox.url("std"));
    sandbox.append("app/throughline.toml", &source);
    command(sandbox, &["-C", "app", "source", "update", "std", "--ref", "v2", "--dry-run"])
}

fn many_attributes(sandbox: &Sandbox, count: usize) -> Duration {
    flat(sandbox, 1);
    let attributes: String =
        (0..count).map(|number| format!("  name{number}: {number}\n")).collect();
    sandbox.append("app/sr/SR-1.yml", &format!("attrs:\n{attributes}"));
    command(sandbox, &["check", "app"])
}

fn deep_glob(sandbox: &Sandbox, count: usize) -> Duration {
    flat(sandbox, 1);
    sandbox.write(&format!("app/{}spec.md", "docs/".repeat(20)), "Notes\n");
    sandbox.append(
        "app/throughline.toml",
        &format!("[docs]\npaths = ['{}*.md']\n", "**/".repeat(count)),
    );
    command(sandbox, &["check", "app"])
}

fn fragments(sandbox: &Sandbox, rules: usize) -> Duration {
    assert_eq!(sandbox.run(&["demo", "app"]).code, 0);
    let mut prose = Prose::new(0);
    for role in ["dev", "review", "test"] {
        let rule = |number| format!("## Rule {number}\n\n- {}\n\n", prose.sentence(15));
        let markers = format!(
            "<!-- beadloom:duty={role} roles={role} -->\n<!-- beadloom:carries={role} -->\n"
        );
        let text = markers + &(0..rules).map(rule).collect::<String>();
        sandbox.write(&format!("app/.beadloom/flow/roles/{role}.md"), text);
    }
    sandbox.write("app/.beadloom/flow/claude/CLAUDE.md", "Notes\n");
    typing(sandbox, "app/.beadloom/flow/claude/CLAUDE.md")
}

fn comment(sandbox: &Sandbox, size: usize) -> Duration {
    flat(sandbox, size);
    sandbox.replace("app/throughline.toml", "[project]", "# Notes\n[project]");
    typing(sandbox, "app/throughline.toml")
}

fn ignored_folder(sandbox: &Sandbox, size: usize) -> Duration {
    flat(sandbox, size);
    sandbox.add("//- app/.gitignore\nbuild/\n//- app/build/log\n");
    step(&mut indexed(sandbox, "app"), |_, count| {
        std::fs::create_dir(sandbox.path(&format!("app/build/{count}"))).unwrap();
        // Nothing that the server says shows that its watcher has fired.
        std::thread::sleep(Duration::from_millis(50));
    })
}

fn tables(sandbox: &Sandbox, count: usize) -> Duration {
    flat(sandbox, count);
    sandbox.append("app/throughline.toml", "[docs]\npaths = ['spec.md']\n");
    let table = |number| format!("<!-- tl:table uid == 'SR-{number}' -->\n<!-- tl:end -->\n");
    sandbox
        .write("app/spec.md", "Notes\n\n".to_owned() + &(1..=count).map(table).collect::<String>());
    assert_eq!(sandbox.run(&["-C", "app", "docs"]).code, 0);
    typing(sandbox, "app/spec.md")
}

fn dangling_links(sandbox: &Sandbox, count: usize) -> Duration {
    flat(sandbox, 2 * count);
    let link = |number| format!("- target: SR-{}\n  type: satisfies\n", 500_000 + number);
    sandbox.append("app/sr/SR-1.yml", &(0..count).map(link).collect::<String>());
    let mut editor = indexed(sandbox, "app");
    editor.open("app/sr/SR-1.yml");
    let mut asked = json!({"textDocument": editor.document("app/sr/SR-1.yml")});
    asked["range"] =
        json!({"start": {"line": 0, "character": 0}, "end": {"line": 3 * count, "character": 0}});
    asked["context"] = json!({"diagnostics": [], "only": ["quickfix", "source.fixAll"]});
    step(&mut editor, |editor, _| _ = editor.request("textDocument/codeAction", asked.clone()))
}
