use crate::ide::testing::{check_definition, hover, world};
use crate::testing::{Fixture, path};
use crate::text::TextEdit;

const EXPORT: &str = r#"//- .beads/issues.jsonl
{"id":"mill-w1","title":"Weigh [it](x)","status":"closed","description":"Output: grams"}
{"id":"mill-b3","title":"Bake","status":"open","metadata":{"coordinator":true},"description":"Entry point: bake\nprobe: mill-b3","dependencies":[{"depends_on_id":"mill-w1","type":"blocks"},{"depends_on_id":"mill-x9","type":"blocks"}]}
#      ^^^^^^^
"#;

#[test]
fn a_hover_shows_what_each_dependency_promises() {
    let shown = hover(&format!("{EXPORT}//- docs/plan.md\nSee mill-b$03."));
    let (stable, age) = shown.rsplit_once("\n\n").unwrap();
    assert!(age.starts_with("The export is ") && age.ends_with(" days old."), "{age}");
    // Two spaces at the end of a line are a line break in Markdown.
    insta::assert_snapshot!(stable.replace("  \n", "<br>\n"), @r"
    `mill-b3` Bake (open)

    Coordinator

    Entry point: `bake`

    **Dependencies**

    - `mill-w1` Weigh \[it\](x) (closed)<br>
      Output: grams
    - `mill-x9` is not in the export
    ");
}

#[test]
fn an_id_is_defined_in_the_export() {
    check_definition(&format!("{EXPORT}//- plan.md\n(mill-$0b3)"));
}

#[test]
fn references_are_found_in_markdown_and_in_the_export() {
    let world =
        world(&Fixture::new(&format!("{EXPORT}//- a.md\nmill-b3\n//- b/c.md\nmill-b3. mill-b3.1")));
    let places = world.places(&world.occurrences(&path("a.md"))[0].symbol);
    let files: Vec<_> = places.iter().map(|(file, _)| file.file_name().unwrap()).collect();
    assert_eq!(files, ["issues.jsonl", "issues.jsonl", "a.md", "c.md"]);
}

#[test]
fn tags_and_coordinators_have_one_pair_of_lenses() {
    let world =
        world(&Fixture::new(&format!("{EXPORT}//- a.md\nprobe: mill-b3, mill-w1, probe: true")));
    for file in ["a.md", ".beads/issues.jsonl"] {
        let lenses = super::lenses(&world, &path(file));
        let offers: Vec<_> = lenses
            .iter()
            .map(|l| format!("{} {}", l.command.title, l.command.arguments[0]))
            .collect();
        assert_eq!(offers, ["Run probe \"mill-b3\"", "Show prompt \"mill-b3\""]);
    }
}

#[test]
fn coordinators_are_offered_first_in_a_tag() {
    let offered = |line: &str| {
        let fixture = Fixture::new(&format!("{EXPORT}{{\"id\":\"mill-a1\"}}\n//- a.md\n{line}"));
        let (path, offset) = fixture.cursor();
        let items = super::complete(&world(&fixture), path, offset)?.items;
        Some(items.into_iter().map(|item| item.label).collect::<Vec<_>>())
    };
    assert_eq!(offered("1. probe: mi$0").unwrap(), ["mill-b3", "mill-a1", "mill-w1"]);
    assert_eq!(offered("probe: it and mi$0"), None);
}

#[test]
fn an_id_replaces_an_id_but_no_word() {
    let cases = [
        ("probe: $0is next", "probe: mill-b3 is next"),
        ("probe: mi$0的探针", "probe: mill-b3 的探针"),
        ("probe: mi$0ll-w1.", "probe: mill-b3."),
        ("<!-- probe: mi$0-->", "<!-- probe: mill-b3-->"),
    ];
    for (typed, completed) in cases {
        let fixture = Fixture::new(&format!("{EXPORT}//- a.md\n{typed}"));
        let (world, (path, offset)) = (world(&fixture), fixture.cursor());
        let found = super::complete(&world, path, offset).unwrap();
        let edit = TextEdit::replace(found.span, found.items[0].text());
        assert_eq!(TextEdit::apply(&[edit], &world.text(path)), completed);
    }
}

#[test]
fn without_an_export_all_is_silent_until_one_appears() {
    let fixture = Fixture::new("//- .beads/config.yaml\n//- a.md\nprobe: mill-zz");
    let mut world = world(&fixture);
    assert!(world.findings(&path("a.md")).is_empty());
    world.take_stale();
    fixture.files.write(&path(".beads/issues.jsonl"), r#"{"id":"mill-a1"}"#);
    world.touch(path(".beads/issues.jsonl"));
    assert!(world.take_stale().now.contains(&*path("a.md")));
    assert_eq!(world.findings(&path("a.md"))[0].1.rule.code, "probe-unknown-bead");
}
