//! What is offered in each kind of place. The protocol's side is in `tests/integration/assist`.

use crate::ide::requirements::tests::{CONFIG, ITEM, project};
use crate::ide::testing::world;
use crate::text::{Span, TextEdit};

/// The labels offered at `$0` in `typed`, and `typed` once the first is taken.
fn offers(file: &str, head: &str, typed: &str) -> (Vec<String>, String) {
    let fixture = project(file, &format!("{head}{typed}"));
    let (world, (path, offset)) = (world(&fixture), fixture.cursor());
    let found = crate::ide::complete(&world, path, offset).unwrap_or_default();
    let edit = found.items.first().map_or(TextEdit::replace(Span::default(), ""), |first| {
        TextEdit::replace(found.span, first.text.as_ref().unwrap_or(&first.label))
    });
    let completed = TextEdit::apply(&[edit], &world.text(path))[head.len()..].to_owned();
    (found.items.into_iter().map(|item| item.label).collect(), completed)
}

fn check(file: &str, head: &str, cases: &[(&str, &str)]) {
    for (typed, completed) in cases {
        assert_eq!(offers(file, head, typed).1, *completed, "{typed}");
    }
}

#[test]
fn a_target_is_found_however_it_is_written() {
    let cases = [
        ("- target: STD:v2.1.7$0", "- target: std:SR-0006"),
        ("- target: std: breached$0 # why", "- target: std:SR-0006 # why"),
        ("- {\"target\": \"2.1.7$0\"}", "- {\"target\": \"std:SR-0006\"}"),
        ("- target: s$0dt:SR-0006", "- target: std:SR-0006"),
        ("- type: implements\r\n  target: $0\r\n", "- type: implements\r\n  target: INT-0001\r\n"),
    ];
    check("sr/SR-0001.yml", &format!("{ITEM}links:\n"), &cases);
}

#[test]
fn the_values_that_fit_this_item_come_first() {
    let cases = [
        (
            "links:\n- target: std:SR-0006\n  type: $0",
            "links:\n- target: std:SR-0006\n  type: satisfies",
        ),
        ("attrs: {level: y$0}", "attrs: {level: \"yes\"}"),
        ("attrs:\n  is_done: $0", "attrs:\n  is_done: true"),
    ];
    check("sr/SR-0001.yml", ITEM, &cases);
}

#[test]
fn a_half_typed_type_is_not_offered_back() {
    assert_eq!(offers("sr/SR-0001.yml", "uid: SR-0001\n", "type: req$0").0, ["requirement"]);
    assert_eq!(
        offers("sr/SR-0001.yml", "uid: SR-0001\n", "type: $0").0,
        ["requirement", "clause", "intent"]
    );
}

#[test]
fn only_keys_that_are_not_written_yet_are_offered() {
    assert_eq!(
        offers("sr/SR-0001.yml", ITEM, "links:\n- target: INT-0001\n  $0").0,
        ["type", "stamp"]
    );
    check("sr/SR-0001.yml", ITEM, &[("stat$0us: draft", "status: draft")]);
    assert_eq!(offers("sr/SR-0001.yml", "# New\n---\n", "$0").0[0], "item");
}

#[test]
fn prose_completes_mentions_whatever_else_it_holds() {
    let cases = [
        ("text: |\n  Bug #3, links: [std:leak$0]", "text: |\n  Bug #3, links: [std:SR-0006]"),
        ("text: |\n  status: $0", "text: |\n  status: "),
    ];
    check("sr/SR-0001.yml", ITEM, &cases);
    check("spec.md", "", &[("So._std:leak$0_.", "So._std:SR-0006_."), ("other:$0", "other:")]);
}

#[test]
fn the_configuration_is_completed_anywhere_in_a_table() {
    let cases = [
        ("[[sources]]\nnamespace = \"b\"\nur$0", "[[sources]]\nnamespace = \"b\"\nurl = "),
        ("[ratify]\r\nmov$0 = true", "[ratify]\r\nmoves_status = true"),
        ("[ratify]\nmoves_status = $0", "[ratify]\nmoves_status = true"),
        (
            "[ratify]\nsigned_links = [ # a, b\n  sat$0",
            "[ratify]\nsigned_links = [ # a, b\n  \"satisfies\"",
        ),
        ("[docs]\npaths = [\n[seam]\n$0", "[docs]\npaths = [\n[seam]\nreport_on_borrowed = "),
        (
            "[types.a]\nattrs.b = { values = ['}'], req$0 }",
            "[types.a]\nattrs.b = { values = ['}'], required =  }",
        ),
        ("[[ru$0]]", "[[rules.coverage]]"),
        ("[rules]\ncoverage = [{filter = 'ti$0'}]", "[rules]\ncoverage = [{filter = 'title'}]"),
        (
            "[[rules.coverage]]\nfilter = \"\"\"\ntype == 'cl$0",
            "[[rules.coverage]]\nfilter = \"\"\"\ntype == 'clause",
        ),
        ("[rules]\norphan = 'off' # $0", "[rules]\norphan = 'off' # "),
        ("[rules]\norphan = 'off'$0", "[rules]\norphan = 'off'"),
    ];
    check("throughline.toml", CONFIG, &cases);
    check("throughline.toml", "", &[("sou$0", "[[sources]]"), ("gro$0", "[grounding]")]);
}

#[test]
fn each_part_of_a_directive_is_completed() {
    let cases = [
        ("<!-- t$0", "<!-- tl:item ${1:UID} -->\n<!-- tl:end -->"),
        ("<!-- tl:en$0\n\nA --> B", "<!-- tl:end -->\n\nA --> B"),
        ("<!-- TL:ta$0 -->", "<!-- TL:table -->"),
        ("<!-- tl:count.$0 -->", "<!-- tl:count.inline -->"),
        ("<!-- tl:item $0 -->", "<!-- tl:item SR-0001 -->"),
        ("<!-- tl:graph col$0 -->", "<!-- tl:graph collapse-external -->"),
        ("<!-- tl:matrix out$0 -->", "<!-- tl:matrix outgoing: -->"),
        (
            "<!-- tl:matrix outgoing:satisfies@le$0 -->",
            "<!-- tl:matrix outgoing:satisfies@level -->",
        ),
        ("<!-- tl:table\n  ti$0 -->", "<!-- tl:table\n  title -->"),
    ];
    check("spec.md", "", &cases);
}

#[test]
fn text_after_the_cursor_stays_unless_it_is_the_rest_of_the_name() {
    let cases = [
        ("See std:$0in every case.", "See std:SR-0006 in every case."),
        ("See std:$0UTF-8 text.", "See std:SR-0006 UTF-8 text."),
        ("按照std:SR-000$0的规定。", "按照std:SR-0006 的规定。"),
        ("See std:SR-0$0123--or not.", "See std:SR-0006--or not."),
        ("See std:V2$0.9.9.", "See std:SR-0006."),
        ("<!--tl:item SR-000$0-->", "<!--tl:item SR-0001-->"),
        ("<!--tl:cou$0-->", "<!--tl:count-->"),
        ("<!-- tl:table ti$0status -->", "<!-- tl:table title status -->"),
        (
            "<!-- tl:table type == 'cl$0 or uid == 'a' -->",
            "<!-- tl:table type == 'clause or uid == 'a' -->",
        ),
    ];
    check("spec.md", "", &cases);
}

#[test]
fn a_choice_gives_exactly_its_value_in_any_quotes() {
    let cases = [
        ("'it$0'", "'it''s high'"),
        ("'it''s h$0uge' # why", "'it''s high' # why"),
        ("\"it$0", "\"it's high\""),
        ("i$0t is low # why", "it's high # why"),
        ("'3$0'", "3"),
        ("$0'a, b'", "\"yes\""),
        ("$0# why", "\"yes\" # why"),
    ];
    check("sr/SR-0001.yml", &format!("{ITEM}attrs:\n  level: "), &cases);
    let cases = [
        ("[rules]\norphan = 'w$0rong word' # why", "[rules]\norphan = 'warning' # why"),
        (
            "[ratify]\nsigned_links = [$0'satisfies']",
            "[ratify]\nsigned_links = [\"implements\", 'satisfies']",
        ),
        (
            "[[rules.coverage]]\nfilter = \"attrs['level'] == 'it$0'\"",
            "[[rules.coverage]]\nfilter = \"attrs['level'] == 'it\\\\'s high'\"",
        ),
    ];
    check("throughline.toml", CONFIG, &cases);
    let statuses = "project.format_version = 4\nstatus.values = [\"won't do\"]\n[transitions]\n";
    let cases = [("a = ['w$0']", "a = [\"won't do\"]"), ("w$0 = []", "\"won't do\" = []")];
    check("throughline.toml", statuses, &cases);
}
