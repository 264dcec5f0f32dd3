//! Published documents, and the commands that read the graph.

use serde_json::json;

use crate::support::{Editor, Sandbox};

fn publishing(document: &str) -> Sandbox {
    let sandbox = Sandbox::example("borrowing");
    sandbox.append(
        "throughline.toml",
        "[rules]\nunpublished = \"off\"\n[docs]\npaths = [\"**/*.md\"]\n",
    );
    sandbox.append(
        "sr/SR-0001.yml",
        "title: Long | \"strong\"\nrationale: \"Short\\n ones fall.\"\nattrs: {level: 1.50}\n",
    );
    sandbox.append("standard/cl/CL-0001.yml", "attrs: {source_ref: A1}\n");
    sandbox.write("spec.md", document);
    sandbox
}

/// `tests/compat` holds the same directives against tl itself.
#[test]
fn each_directive_renders_as_tl_renders_it() {
    let item = "**SR-0001 — Long | \"strong\"** — `requirement`, status `draft`\n\n> A password has at least 12 characters.\n\n\
        *Rationale:* Short ones fall.\n\n*Implements:* INT-0001\n*Satisfies:* std:CL-0001 (A1)\n\n**level**: 1.5";
    let cases = [
        ("item SR-0001", item),
        ("catalog register == 'SR'", item),
        (
            "sourced ",
            "**std:CL-0001 (A1) — (untitled)** — `clause`, status `draft`\n\n> Passwords are long.\n\n**source_ref**: A1",
        ),
        (
            "table title",
            "| UID | Type | Status | Title |\n|---|---|---|---|\n| SR-0001 | requirement | draft | Long \\| \"strong\" |",
        ),
        (
            "unused false",
            "| UID | Type | Status | Title |\n|---|---|---|---|\n| _(every matching item is referenced)_ |  |  |  |",
        ),
        (
            "matrix not title",
            "| UID | Title | Traces to | Verified by |\n|---|---|---|---|\n| INT-0001 |  | — | — |",
        ),
        (
            "matrix outgoing:satisfies@source_ref(uid) title",
            "| UID | Title | Satisfies (outgoing) |\n|---|---|---|\n| SR-0001 | Long \\| \"strong\" | A1 (std:CL-0001) |",
        ),
        ("count true", "2"),
        (
            "chart level",
            "```mermaid\nxychart-beta\n    title \"Items by level\"\n    x-axis [\"1.5\"]\n    y-axis \"count\"\n    bar [1]\n```",
        ),
        (
            "graph not title",
            "```mermaid\nflowchart TD\n    INT_0001[\"INT-0001\"]:::intent\n    classDef intent fill:#dbeafe,stroke:#2563eb,color:#1e3a8a\n```",
        ),
        (
            "stats true",
            "- **Items:** 2 — intent 1 · requirement 1\n- **Links:** 2 — implements 1 · satisfies 1\n\
             - **Grounding depth:** max 1 · mean 0.5\n- **Most connected:** SR-0001 (2) · INT-0001 (1)\n\
             - **Degree distribution:** 1 → 1 · 2 → 1",
        ),
    ];
    for (directive, body) in cases {
        let sandbox = publishing(&format!("<!-- tl:{directive} --><!-- tl:end -->"));
        assert_eq!(sandbox.run(&["docs"]).code, 0, "{directive}");
        assert_eq!(
            sandbox.read("spec.md"),
            format!("<!-- tl:{directive} -->\n{body}\n<!-- tl:end -->")
        );
    }
}

#[test]
fn a_refresh_keeps_line_endings_and_spares_a_broken_document() {
    let sandbox =
        publishing("\u{feff}# Spec\r\n<!-- tl:count true -->\r\nold\r\n<!-- tl:end -->\r\n");
    let broken =
        "<!-- tl:count true -->old<!-- tl:end -->\n<!-- tl:tabel true --><!-- tl:end -->\n";
    sandbox.write("more/other.md", broken);
    let states = |flags: &[&str]| {
        let run = sandbox.run(&[&["docs", "--format", "json"], flags].concat());
        (
            run.code,
            run.json()["documents"]
                .as_array()
                .unwrap()
                .iter()
                .map(|one| one["state"].clone())
                .collect::<Vec<_>>(),
        )
    };
    assert_eq!(states(&["--check"]), (1, vec![json!("broken"), json!("stale")]));
    assert_eq!(states(&[]), (1, vec![json!("broken"), json!("refreshed")]));
    assert_eq!(
        sandbox.read("spec.md"),
        "\u{feff}# Spec\r\n<!-- tl:count true -->\r\n2\r\n<!-- tl:end -->\r\n"
    );
    assert_eq!(sandbox.read("more/other.md"), broken);
    sandbox.remove("more");
    assert_eq!(states(&["--check"]), (0, vec![json!("fresh")]));
}

#[test]
fn nothing_is_published_from_a_graph_that_could_not_be_read() {
    let sandbox = publishing("<!-- tl:count true -->\n2\n<!-- tl:end -->\n");
    sandbox.write("sr/SR-0002.yml", "uid: [");
    assert_eq!(sandbox.check(".", &[]), ["sr/SR-0002.yml:1 error syntax `uid: [`"]);
    let run = sandbox.run(&["docs"]);
    assert!(run.code == 1 && run.stderr.contains("SR-0002.yml:1"), "{run:?}");
    assert!(sandbox.read("spec.md").contains("\n2\n"));
}

#[test]
fn a_glob_that_matches_nothing_is_refused_only_by_later_releases() {
    let sandbox = Sandbox::example("requirements");
    sandbox.append("throughline.toml", "[docs]\npaths = [\"gone/*.md\"]\n");
    assert_eq!(sandbox.run(&["docs"]).code, 0);
    let run = sandbox.run(&["docs", "--throughline", "5"]);
    assert_eq!(run.code, 1);
    assert!(run.stderr.contains("`gone/*.md` in `[docs]` matches no file"), "{run:?}");
}

#[test]
fn a_region_follows_unsaved_items_and_a_broken_filter_is_marked_on_its_token() {
    let sandbox = publishing("<!-- tl:count.inline status == 'draft' -->1<!-- tl:end -->\n");
    let mut editor = Editor::start(&sandbox, "");
    editor.replace("int/INT-0001.yml", "approved", "draft");
    let refresh = editor.actions("spec.md", "stale-region")[0]["edit"].clone();
    editor.apply(&refresh);
    assert!(editor.text("spec.md").contains("-->2<!--"));
    editor.replace("spec.md", "status", "staus");
    editor.expect(&["spec.md invalid-directive `staus`"]);
}

#[test]
fn a_query_sees_borrowed_items_under_their_namespace() {
    let sandbox = publishing("");
    let found = sandbox
        .run(&["query", "register == 'std:CL' or links.to('std:CL-0001')", "--format", "json"])
        .json();
    assert_eq!(
        (&found[0]["uid"], &found[1]["uid"], &found[1]["source"]),
        (&json!("SR-0001"), &json!("std:CL-0001"), &json!("std"))
    );
    let refused = sandbox.run(&["query", "attrs['level'] > 1"]);
    assert!(refused.code == 2 && refused.stderr.contains("fails on `INT-0001`"), "{refused:?}");
}

#[test]
fn a_trace_ends_at_a_cycle_and_its_titles_stay_text() {
    let sandbox = publishing("");
    sandbox.append(
        "int/INT-0001.yml",
        "title: \"\\e[2J\\\"] --> <b>\"\nlinks: [{target: SR-0001}, {target: SR-9}]\n",
    );
    let tree = "SR-0001 Long | \"strong\" [draft]\n\nLinks to:\n\
        ├─ implements INT-0001 \u{fffd}[2J\"] --> <b> [approved]\n\
        │  ├─ relates SR-0001 (shown above)\n\
        │  └─ relates SR-9 (missing)\n\
        └─ satisfies std:CL-0001 A1 [draft]\n";
    assert_eq!(sandbox.run(&["trace", "SR-0001", "--direction", "out"]).stdout, tree);
    let chart = sandbox.run(&["trace", "SR-0001", "--format", "mermaid"]).stdout;
    assert!(chart.contains("n0[\"INT-0001 \u{fffd}#91;2J#34;#93; --#62; #60;b#62;\"]"), "{chart}");
    assert_eq!(
        sandbox.run(&["trace", "SR-0001", "--format", "json"]).json()["links"]
            .as_array()
            .unwrap()
            .len(),
        4
    );
}

#[test]
fn a_trace_of_limited_depth_follows_the_shortest_way_to_each_item() {
    let sandbox = publishing("");
    sandbox.write(
        "sr/SR-0002.yml",
        "uid: SR-0002\ntype: requirement\nlinks: [{target: SR-0003}, {target: SR-0001}]\n",
    );
    sandbox
        .write("sr/SR-0003.yml", "uid: SR-0003\ntype: requirement\nlinks: [{target: SR-0001}]\n");
    let trace = sandbox.run(&["trace", "SR-0002", "--depth", "2", "--format", "json"]).json();
    let reached: Vec<_> =
        trace["items"].as_array().unwrap().iter().map(|item| &item["uid"]).collect();
    assert_eq!(reached, ["INT-0001", "SR-0001", "SR-0002", "SR-0003", "std:CL-0001"]);
}
