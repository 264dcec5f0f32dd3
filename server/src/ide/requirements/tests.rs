//! Fixes, hints, hovers and renames in one small project that borrows from a standard.

use crate::ide::testing::world;
use crate::model::{Action, Applicability, Change, Fix, MAX_FILE_BYTES};
use crate::requirements::trace::Direction;
use crate::testing::Fixture;
use crate::text::{Span, TextEdit};

pub(super) const CONFIG: &str = r#"
project.format_version = 4
links.types = ["implements", "satisfies"]
link_rules = { implements.to = ["intent"], satisfies.to = ["clause"] }
grounding = { root_types = ["intent"], ground_link_types = ["implements"] }
[types.requirement.attrs]
level = { type = "enum", values = ["yes", "it's high", 3] }
is_done = { type = "bool" }
cost = { default = "$5" }
ratified_by = { default = "Nobody" }
[[sources]]
namespace = "std"
path = "../std"
"#;

pub(super) const ITEM: &str = "uid: SR-0001\ntype: requirement\n";

/// The project in `app/`, with `text` as one of its files.
pub(super) fn project(file: &str, text: &str) -> Fixture {
    let documents = if file == "spec.md" { "[docs]\npaths = ['*.md']\n" } else { "" };
    Fixture::new(&format!(
        "//- app/throughline.toml\n{CONFIG}{documents}\
         //- app/int/.register.yml\nprefix: INT\n\
         //- app/int/INT-0001.yml\nuid: INT-0001\ntype: intent\ntitle: Trust\n\
         //- app/sr/.register.yml\nprefix: SR\ntype: requirement\n\
         //- app/sr/SR-0001.yml\n{ITEM}\
         //- app/sr/SR-0002.yml\nuid: SR-0002\ntype: requirement\n\
         //- std/throughline.toml\nproject.format_version = 4\n\
         //- std/sr/.register.yml\nprefix: SR\n\
         //- std/sr/SR-0006.yml\nuid: SR-0006\ntype: clause\ntitle: Leaks\n\
         text: Breached passwords.\nattrs: {{source_ref: V2.1.7}}\n\
         //- app/{file}\n{text}"
    ))
}

/// What the first fix at `$0` makes of `typed`, or the file that it creates. A stamp is shown as `#`.
fn fixed(file: &str, head: &str, typed: &str) -> Option<String> {
    let fixture = project(file, &format!("{head}{typed}"));
    let (world, (path, offset)) = (world(&fixture), fixture.cursor());
    let (action, _) = crate::ide::actions(&world, path, Span::empty(offset)).into_iter().next()?;
    let Action::Fix(Fix { changes, .. }) = action else { panic!("{action:?} is no fix") };
    let text = match &changes[..] {
        [Change::Edit { edit, .. }] => {
            TextEdit::apply(std::slice::from_ref(edit), &world.text(path)).split_off(head.len())
        }
        [Change::Create { text, .. }] => text.clone(),
        other => panic!("{other:?} is not one edit or one new file"),
    };
    Some(regex::Regex::new("sha256:[0-9a-f]{64}").unwrap().replace_all(&text, "#").into())
}

fn check_fixes(head: &str, cases: &[(&str, &str)]) {
    for (typed, result) in cases {
        assert_eq!(fixed("sr/SR-0001.yml", head, typed).as_deref(), Some(*result), "{typed}");
    }
}

#[test]
fn a_dangling_link_is_led_to_an_item_that_its_type_allows() {
    let head = format!("{ITEM}links:\n- type: satisfies\n  target: ");
    for written in ["SR-0006", "STD V2.1.7", "std-SR-0006", "'std: sr-6'", "std:SR-0060"] {
        let wanted = if written.starts_with('\'') { "'std:SR-0006'" } else { "std:SR-0006" };
        check_fixes(&head, &[(&format!("{}$0{}", &written[..2], &written[2..]), wanted)]);
    }
    check_fixes(&head, &[("SR-$00020", "SR-0002")]);
}

#[test]
fn an_enum_value_is_mended_with_the_quotes_that_it_needs() {
    let cases =
        [("'yse$0'", "'yes'"), ("yse$0", "\"yes\""), ("'its high$0'", "it's high"), ("'3$0'", "3")];
    check_fixes(&format!("{ITEM}attrs:\n  level: "), &cases);
}

#[test]
fn a_stamp_is_written_in_the_style_of_its_link() {
    let cases = [
        ("- {\"target\": \"INT-0001$0\"}", "- {\"target\": \"INT-0001\", \"stamp\": \"#\"}"),
        ("  -   target: INT-0001$0 # why\n", "  -   target: INT-0001 # why\n      stamp: #\n"),
        ("- target: INT-0001$0\n  stamp:\n", "- target: INT-0001\n  stamp: #\n"),
        ("- target: INT-0001$0\n  stamp: 'old'\n", "- target: INT-0001\n  stamp: '#'\n"),
        (
            "- &a {target: INT-0001}\n- <<: *a\n  type: implements$0",
            "- &a {target: INT-0001}\n- <<: *a\n  type: implements\n  stamp: #",
        ),
    ];
    check_fixes(&format!("{ITEM}links:\n"), &cases);
}

#[test]
fn no_stamp_is_offered_that_would_change_anything_else() {
    let shapes = [
        "links: [target: INT-0001$0]",
        "links: [{target: INT-0001$0, stamp}]",
        "links: [&a {target: INT-0001$0}, {<<: *a}]",
        "links: [{target: INT-0001$0, stamp: &a old}, {target: SR-0002, stamp: *a}]",
        "attrs: {a: &a implements}\nlinks: [{target: INT-0001$0, type: *a}]",
    ];
    for shape in shapes {
        assert_eq!(fixed("sr/SR-0001.yml", ITEM, shape), None, "{shape}");
    }
}

/// Each action at `$0` in the links of an item, with the links that it leaves. `SR-0003` is deleted.
fn actions_on_links(links: &str) -> Vec<(String, String)> {
    let fixture = project(
        "sr/SR-0001.yml",
        &format!(
            "{ITEM}{links}\
             //- app/sr/SR-0003.yml\nuid: SR-0003\ntype: requirement\nstatus: deleted\ndeleted: {{outright: true}}\n"
        ),
    );
    let (world, (path, offset)) = (world(&fixture), fixture.cursor());
    let outcome = |(action, _)| {
        let Action::Fix(fix) = action else { panic!("{action:?} is no fix") };
        assert_eq!(fix.applicability, Applicability::Judgement);
        let [Change::Edit { edit, .. }] = &fix.changes[..] else {
            panic!("{fix:?} is not one edit")
        };
        let text = TextEdit::apply(std::slice::from_ref(edit), &world.text(path));
        (fix.title, text[ITEM.len()..].to_owned())
    };
    crate::ide::actions(&world, path, Span::empty(offset)).into_iter().map(outcome).collect()
}

#[test]
fn a_link_to_a_deleted_item_is_retargeted_or_removed_but_never_stamped() {
    let cases = [
        ("links:\n- target: SR-0003$0\n  stamp: old\ntitle: A\n", "title: A\n"),
        (
            "links:\r\n- target: SR-0003$0 # why\r\n- {target: a/b}\r\n",
            "links:\r\n# why\r\n- {target: a/b}\r\n",
        ),
        ("links: [{target: a/b}, {target: 'SR-0003$0'}]\n", "links: [{target: a/b}]\n"),
    ];
    for (links, left) in cases {
        let actions = actions_on_links(links);
        let [(_, retargeted), removed] = &actions[..] else { panic!("{links}: {actions:?}") };
        assert_eq!(*retargeted, links.replace("SR-0003$0", "SR-0002"));
        assert_eq!(*removed, ("Remove the link to `SR-0003`".to_owned(), left.to_owned()));
    }
    let shared = actions_on_links("links:\n- {target: SR-0003$0, type: &a x}\ntitle: *a\n");
    assert!(shared.iter().all(|(title, _)| title.starts_with("Change to")), "{shared:?}");
}

#[test]
fn a_new_item_takes_defaults_but_never_a_signature() {
    let created = fixed("int/INT-0001.yml", "", "uid: INT-0001$0\ntype: intent\n").unwrap();
    assert!(created.starts_with("uid: SR-0003\n"), "{created}");
    assert!(created.ends_with("type: implements\nattrs:\n  cost: $5\n"), "{created}");
}

#[test]
fn a_slip_in_a_directive_is_mended() {
    for (typed, meant) in [("item SR-0020$0", "item SR-0002"), ("count.inlne$0", "count.inline")] {
        let region = |directive| format!("<!-- tl:{directive} --><!-- tl:end -->");
        assert_eq!(fixed("spec.md", "", &region(typed)), Some(region(meant)));
    }
}

fn hover(file: &str, text: &str) -> String {
    let fixture = project(file, text);
    let (path, offset) = fixture.cursor();
    crate::ide::hover(&world(&fixture), path, offset)
        .unwrap_or_else(|| panic!("no hover in {text}"))
        .markdown
}

#[test]
fn comments_in_items_and_configurations_have_hovers_and_so_has_a_blank_filter() {
    assert!(hover("sr/SR-0001.yml", &format!("{ITEM}# See std:SR-$00006")).contains("Leaks"));
    assert!(hover("throughline.toml", &format!("{CONFIG}# See INT-$00001")).contains("Trust"));
    assert!(hover("spec.md", "<!-- tl:ta$0ble --><!-- tl:end -->").starts_with("Matches 3 items"));
}

#[test]
fn a_hint_goes_after_a_closing_quote_but_not_after_an_apostrophe() {
    let text = "`INT-0001` and INT-0001's";
    let fixture = project("spec.md", &format!("$0{text}"));
    let hints = super::inlay_hints(&world(&fixture), fixture.cursor().0, Span::new(0, text.len()));
    let before: Vec<_> = hints.iter().map(|&(offset, _)| &text[..offset]).collect();
    assert_eq!(before, ["`INT-0001`", "`INT-0001` and INT-0001"]);
}

fn rename(file: &str, text: &str, name: &str) -> Result<crate::model::Renaming, String> {
    let fixture = project(file, text);
    let (path, offset) = fixture.cursor();
    crate::ide::rename(&world(&fixture), path, offset, name)
}

#[test]
fn a_rename_minds_the_prefixes_that_tl_joins_to_a_namespace() {
    let config = CONFIG.replace("\"std\"", "\"s$0td\"")
        + "[[sources]]\nnamespace = 'other'\npath = '../std'\n\
           [[rules.coverage]]\nfilter = \"register == 'STDSR'\"\nneeds = 'incoming:satisfies'\n";
    let rename = |name| rename("throughline.toml", &config, name);
    assert!(rename("ot-her").unwrap_err().ends_with("`OTHERSR`, which is taken."));
    assert!(rename("a-standard-of-old-times").unwrap_err().contains("16 characters"));
    assert!(rename("base").unwrap().warning.unwrap().contains("selects by `STDSR`"));
}

#[test]
fn a_rename_from_source_code_changes_that_file_too() {
    let changes = rename("main.rs", "// s$0td:SR-0006", "base").unwrap().changes;
    let files: Vec<_> = changes.iter().filter_map(|change| change.path().file_name()).collect();
    assert_eq!(files, ["throughline.toml", "main.rs"]);
}

#[test]
fn a_rename_warns_of_each_file_that_may_keep_the_name() {
    let rename_beside = |file: &str, bytes: Vec<u8>| {
        let fixture = project("main.rs", "// s$0td:SR-0006");
        fixture.files.write(&crate::testing::path("app").join(file), bytes);
        let (path, offset) = fixture.cursor();
        crate::ide::rename(&world(&fixture), path, offset, "base").map(|renaming| renaming.warning)
    };
    let too_large = vec![b' '; MAX_FILE_BYTES as usize + 1];
    let unread = [
        ("notes.md", too_large.clone()),
        ("sr/SR-0002.yml", too_large),
        ("sr/SR-0002.yml", b"links: [{target: std:V2.1.7".into()),
    ];
    for (file, bytes) in unread {
        let warning = format!("`{file}` could not be read in full, and may keep the name `std`.");
        assert_eq!(rename_beside(file, bytes), Ok(Some(warning)));
    }
    assert_eq!(rename_beside("sr/SR-0002.yml", b"links: [{target: std:SR-0006".into()), Ok(None));
    assert!(
        rename_beside("notes.md", b"caf\xe9 std:SR-0006".into()).unwrap_err().contains("UTF-8")
    );
}

#[test]
fn two_links_to_one_item_are_one_call() {
    let links =
        "links: [{target: INT-0001, type: implements}, {target: SR-0002}, {target: INT-0001}]";
    let fixture = project("sr/SR-0001.yml", &format!("$0{ITEM}{links}"));
    let calls = super::calls(&world(&fixture), fixture.cursor().0, Direction::Outgoing);
    let shown: Vec<_> = calls.iter().map(|(node, spans)| (&*node.detail, spans.len())).collect();
    assert_eq!(shown, [("implements, relates", 2), ("relates", 1)]);
}
