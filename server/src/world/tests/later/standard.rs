//! Standards declared as items.

use super::super::source;
use super::{Client, check};
use crate::ide::testing::check_definition;
use crate::testing::path;

const META: &str = r#"[project]
format_version = 4
meta_standard = 1
[grounding]
root_types = ["base", "type", "enum", "register", "attribute", "link_type", "link", "book"]
delivery_roots = []
ground_link_types = []
[links]
types = ["has_type", "belongs_to", "from", "to", "via", "aliases"]
[status]
values = ["draft", "rejected"]
roles = { initial = "draft", invalidated = "rejected" }
"#;

/// An item file. Each link is its type, a space and its target.
fn item(file: &str, kind: &str, attrs: &str, links: &[&str]) -> String {
    let uid = file.rsplit('/').next().unwrap();
    let link = |link: &&str| {
        let (kind, target) = link.split_once(' ').unwrap();
        format!("- {{type: {kind}, target: '{target}'}}\n")
    };
    let links: String = links.iter().map(link).collect();
    format!("//- {file}.yml\nuid: {uid}\ntype: {kind}\nattrs: {{{attrs}}}\nlinks:\n{links}")
}

fn register(folder: &str, prefix: &str, kind: &str) -> String {
    format!("//- {folder}/.register.yml\nprefix: {prefix}\ntype: {kind}\n")
}

fn follower(folder: &str, followed: &str) -> String {
    format!(
        "//- {folder}/throughline.toml\n[project]\nformat_version = 4\n\
         [rules]\nregister-type-mismatch = \"off\"\n{}schema = true\n",
        source(followed, followed)
    )
}

/// `meta` has the bases, `std` declares the shape of a book, and `app` is one.
fn library() -> Vec<String> {
    let bases = ["string", "int", "date", "enum", "file"].into_iter().zip(1..);
    let base = |(name, n)| item(&format!("meta/b/BS-{n}"), "base", &format!("name: {name}"), &[]);
    let attribute = |uid: &str, attrs, register: &str, of: &str| {
        let links = [&*format!("belongs_to {register}"), &format!("has_type {of}")];
        item(&format!("std/d/{uid}"), "attribute", attrs, &links)
    };
    vec![
        format!("//- meta/throughline.toml\n{META}"),
        register("meta/b", "BS", "base"),
        bases.map(base).collect(),
        follower("std", "meta"),
        register("std/d", "DC", "constraint"),
        item(
            "std/d/DC-1",
            "register",
            "prefix: BK, dir: book, holds: book, exactly_one: true",
            &[],
        ),
        item("std/d/DC-2", "register", "prefix: CH, dir: chapters, holds: chapter", &[]),
        item(
            "std/d/DC-3",
            "register",
            "prefix: AP, dir: extra, holds: appendix, required: false",
            &[],
        ),
        item("std/d/DC-4", "enum", "values: 'novel, manual'", &["has_type meta:BS-4"]),
        item("std/d/DC-5", "type", "pattern: 'v[0-9]+'", &["has_type meta:BS-1"]),
        item("std/d/DC-6", "type", "min: 1, max: '99'", &["has_type meta:BS-2"]),
        item("std/d/DC-7", "type", "", &["has_type meta:BS-3"]),
        item("std/d/DC-8", "type", "", &["has_type meta:BS-5"]),
        attribute("DC-9", "name: genre, required: true", "DC-1", "DC-4"),
        attribute(
            "DC-10",
            "name: release, required_when: BK.genre == manual, absent_when: BK.genre in (novel)",
            "DC-2",
            "DC-5",
        ),
        attribute("DC-11", "name: pages", "DC-2", "DC-6"),
        attribute("DC-12", "name: due", "DC-2", "DC-7"),
        attribute(
            "DC-13",
            "name: figures, list: true, required_when: CH.pages > 50 and CH.due >= 2026-01-01",
            "DC-2",
            "DC-8",
        ),
        item("std/d/DC-14", "link_type", "name: part_of, grounds: true", &[]),
        item("std/d/DC-15", "link", "min: 1, max: 1", &["from DC-2", "to DC-1", "via DC-14"]),
        follower("app", "std"),
        register("app/book", "BK", "book"),
        item("app/book/BK-1", "book", "genre: manual, origin: human", &[]),
        register("app/chapters", "CH", "chapter"),
        item("app/chapters/CH-1", "chapter", "release: v2", &["part_of BK-1"]),
    ]
}

fn with(more: &[String]) -> Vec<String> {
    [library(), more.to_vec()].concat()
}

const BOOK: &str = "app/book/BK-1.yml";
const CHAPTER: &str = "app/chapters/CH-1.yml";

#[test]
fn a_register_is_where_and_what_the_standard_declares() {
    let mut client = check(&library(), &[]);
    client.expect_after(
        "std/d/DC-2.yml",
        "dir: chapters",
        "dir: parts",
        &["app/chapters/.register.yml error register-declared `CH`"],
    );
    client.expect_after(
        "app/chapters/.register.yml",
        ": chapter",
        ": part",
        &["app/chapters/.register.yml error register-declared `CH`"],
    );
    client.add_folder("app/notes", &register("app/notes", "NT", "note"));
    client.remove("app/chapters");
    client.expect(&[
        "app/notes/.register.yml error undeclared `NT`",
        "app/throughline.toml error register-declared `std`",
    ]);
    assert_eq!(client.held[&path("app/throughline.toml")][0].1.subject, "std:DC-2");
}

#[test]
fn the_one_item_of_a_register_sets_conditions_for_all_others() {
    let mut client = check(&library(), &[]);
    client.expect_after(
        CHAPTER,
        "release: v2",
        "",
        &["app/chapters/CH-1.yml error attribute-declared `attrs`"],
    );
    client.edit(BOOK, "manual", "novel");
    client.expect(&["app/chapters/CH-1.yml error attribute-declared `v2`"]);
    client.write("app/book/BK-2.yml", "uid: BK-2\ntype: book\nattrs: {genre: novel}");
    client.expect(&["app/book/.register.yml error register-declared `BK`"]);
    client.insert(BOOK, "status: rejected");
    client.edit(CHAPTER, "BK-1", "BK-2");
    client.expect(&["app/chapters/CH-1.yml error attribute-declared `v2`"]);
}

#[test]
fn a_value_is_one_that_its_declared_type_accepts() {
    let mut client = check(&with(&["//- app/a.png\n".into()]), &[]);
    for (attrs, marked) in [
        ("release: v2, pages: 99, due: 2025-12-31", None),
        ("release: v2, pages: 51, due: '2026-01-01', figures: [a.png]", None),
        ("release: v2, pages: 51, due: 2026-01-01", Some("attrs")),
        ("release: v2b", Some("v2b")),
        ("release: v2, pages: 0", Some("0")),
        ("release: v2, pages: 100", Some("100")),
        ("release: v2, figures: []", Some("[]")),
        ("release: v2, figures: a.png", Some("a.png")),
        ("release: v2, figures: [a.png, b.png]", Some("b.png")),
        ("release: v2, figures: [../app/a.png]", Some("../app/a.png")),
    ] {
        let expected =
            marked.map(|marked| format!("{CHAPTER} error attribute-declared `{marked}`"));
        client.expect_after(CHAPTER, "release: v2", attrs, expected.as_deref().as_slice());
    }
    // Declarations feed the schema too.
    let twice = [
        "app/book/BK-1.yml error attribute-declared `poem`",
        "app/book/BK-1.yml error schema `poem`",
    ];
    client.expect_after(BOOK, "manual", "poem", &twice);
}

#[test]
fn what_is_not_declared_is_reported_with_the_likely_name() {
    let mut client = check(&library(), &[]);
    client.edit(CHAPTER, "v2", "v2, ambiguous: false");
    client.expect(&["app/chapters/CH-1.yml error undeclared `ambiguous`"]);
    client.edit(CHAPTER, "ambiguous: false", "paegs: 3");
    client.refresh();
    assert!(
        client.held[&path(CHAPTER)]
            .iter()
            .any(|(_, one)| { one.rule.code == "undeclared" && one.message.contains("`pages`") })
    );
}

#[test]
fn links_are_counted_from_each_item_and_into_each_target() {
    let mut client = check(&library(), &[]);
    let miscounted = "app/chapters/CH-1.yml error link-declared `links`";
    client.expect_after(
        CHAPTER,
        "links:",
        "links:\n- {type: part_of, target: BK-1}",
        &[miscounted],
    );
    let undeclared = "app/chapters/CH-1.yml error undeclared `to`";
    client.expect_after(CHAPTER, "links:", "links:\n- {type: to, target: BK-1}", &[undeclared]);

    client.edit("std/d/DC-15.yml", "min: 1, max: 1", "per_target_min: 1, from_when: CH.pages > 9");
    client.expect(&["app/book/BK-1.yml error link-declared `BK-1`"]);
    client.expect_after(CHAPTER, "v2", "v2, pages: 10", &[]);
    client.expect_after("std/d/DC-15.yml", "from_when", "when: BK.genre == novel, from_when", &[]);
}

#[test]
fn an_outside_link_reaches_any_source_but_the_standard() {
    let outside = item("std/d/DC-16", "link", "outside: true", &["from DC-2", "via DC-14"]);
    let mut client = check(&with(&[outside]), &[]);
    client.expect_after(CHAPTER, "links:", "links:\n- {type: part_of, target: 'meta:BS-1'}", &[]);
    let undeclared = "app/chapters/CH-1.yml error undeclared `part_of`";
    client.expect_after(
        CHAPTER,
        "links:",
        "links:\n- {type: part_of, target: 'std:DC-1'}",
        &[undeclared],
    );
}

#[test]
fn a_follower_adds_and_renames_by_items_of_its_own() {
    let own = [
        register("app/d", "DC", "constraint"),
        item(
            "app/d/DC-1",
            "attribute",
            "name: draft, scope: this-graph",
            &["belongs_to std:DC-2", "has_type std:DC-6"],
        ),
        item(
            "app/d/DC-2",
            "attribute",
            "name: version",
            &["belongs_to std:DC-2", "has_type std:DC-5", "aliases std:DC-10"],
        ),
        item("app/d/DC-3", "link_type", "name: within", &["aliases std:DC-14"]),
        item(
            "app/d/DC-4",
            "register",
            "prefix: PT, dir: parts, holds: other",
            &["aliases std:DC-2"],
        ),
        register("app/parts", "PT", "chapter"),
        item("app/parts/PT-1", "chapter", "version: v1, draft: 3", &["within BK-1"]),
    ];
    let mut client = Client::new(&with(&own));
    client.remove("app/chapters");
    client.edit("std/d/DC-13.yml", ", required_when: CH.pages > 50 and CH.due >= 2026-01-01", "");
    client.expect(&[]);
    client.expect_after(
        "app/parts/PT-1.yml",
        "version",
        "release",
        &[
            "app/parts/PT-1.yml error attribute-declared `attrs`",
            "app/parts/PT-1.yml error undeclared `release`",
        ],
    );
    let added_in_the_file = "schema = true\n[types.book.attrs]\nisbn = {}";
    client.edit("app/throughline.toml", "schema = true", added_in_the_file);
    client.refresh();
    assert_eq!(client.held[&path("app/throughline.toml")][0].1.rule.code, "declaration");
}

#[test]
fn a_faulty_declaration_is_marked_in_the_standard_and_refuses_its_followers() {
    let mut client = Client::over(Client::new(&library()).disk, &["app", "std"]);
    for (uid, old, new, marked) in [
        ("DC-1", "dir: book, ", "", "register"),
        ("DC-1", "true", "1", "1"),
        ("DC-3", "AP", "CH", "CH"),
        ("DC-3", "extra", "book", "book"),
        ("DC-4", "meta:BS-4", "meta:BS-1", "meta:BS-1"),
        ("DC-5", "[0-9]", "\\d", "v\\d+"),
        ("DC-5", "pattern", "min", "v[0-9]+"),
        ("DC-6", "'99'", "9.5", "9.5"),
        ("DC-12", "name: due", "name: pages", "pages"),
        ("DC-14", "grounds: true", "scope: all", "all"),
        ("DC-15", "min: 1", "outside: true", "true"),
        ("DC-15", "DC-14", "DC-1", "DC-1"),
    ] {
        let file = format!("std/d/{uid}.yml");
        client.expect_after(
            &file,
            old,
            new,
            &[
                "app/throughline.toml error invalid-config `schema = true`",
                &format!("{file} error declaration `{marked}`"),
            ],
        );
    }
    // A condition is checked where it applies, which is in the followers.
    for (uid, old, new) in [
        ("DC-10", "== manual", "== poem"),
        ("DC-10", "== manual", "> manual"),
        ("DC-10", "BK.genre ==", "BK.kind =="),
        ("DC-9", "required: true", "required_when: CH.pages > 1"),
    ] {
        let refused = "app/throughline.toml error invalid-config `schema = true`";
        client.expect_after(&format!("std/d/{uid}.yml"), old, new, &[refused]);
        assert!(client.message().starts_with(&format!("in `std:{uid}`")));
    }
    // Half typed, it blames nothing else.
    client.edit("std/d/DC-2.yml", "}", "");
    client.refresh();
    assert!(
        client.held.values().flatten().all(|(_, one)| one.rule.code == "syntax"),
        "{:?}",
        client.held
    );
}

#[test]
fn a_declared_name_leads_to_the_item_that_declares_it() {
    for (typed, pointed, uid) in [
        ("type: chapter\nattrs", "type: cha$0pter\nattrs", "DC-2"),
        ("release: v2", "rel$0ease: v2", "DC-10"),
        ("type: part_of", "type: pa$0rt_of", "DC-14"),
    ] {
        let marked = format!("uid: {uid}\n#    {}\n", "^".repeat(uid.len()));
        let fixture = library().concat().replace(typed, pointed);
        check_definition(&fixture.replace(&format!("uid: {uid}\n"), &marked));
    }
}

#[test]
fn a_misspelt_attribute_of_a_declaration_is_pointed_out() {
    let fixture = [
        format!("//- app/throughline.toml\n{META}"),
        register("app/b", "BS", "link_type"),
        item("app/b/BS-1", "link_type", "name: cites, gronds: false, remark: old", &[]),
    ];
    let mut client = check(&fixture, &["app/b/BS-1.yml warning ignored-key `gronds`"]);
    assert!(client.message().ends_with("did you mean `grounds`?"), "{}", client.message());
    client.edit("app/b/BS-1.yml", "gronds", "grounds");
    client.expect(&[]);
}
