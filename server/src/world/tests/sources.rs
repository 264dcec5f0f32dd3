//! Composition: how namespaces are bound, and what crosses the seam.

use super::{Client, check, fetched, item, pin, project, source, url_source};
use crate::requirements::Fetch;
use crate::testing::path;

fn plain(folder: &str) -> String {
    project(folder, "", &[])
}

#[test]
fn a_citation_is_looked_up_in_its_own_source() {
    let app = project("app", &source("std", "std"), &["std:SR-1", "std:SR-2", "std:V2.1", "a/b#c"]);
    let own = format!("//- app/sr/SR-2.yml\n{}", item("SR-2", "INT-1"));
    check(
        &[app, own, plain("std")],
        &[
            "app/sr/SR-1.yml error dangling-link `std:SR-2`",
            "app/sr/SR-1.yml error dangling-link `std:V2.1`",
        ],
    );
}

#[test]
fn an_unbound_namespace_names_the_nearest_bound_one() {
    let app = project("app", &source("asvs", "std"), &["avss:SR-1"]);
    let client =
        check(&[app, plain("std")], &["app/sr/SR-1.yml error namespace-unresolved `avss`"]);
    assert!(client.message().ends_with("did you mean `asvs`?"), "{}", client.message());
}

#[test]
fn an_unbound_namespace_orphans_its_item_only_in_a_project_without_sources() {
    let child = format!("//- app/sr/SR-2.yml\n{}", item("SR-2", "\"no:SR-1\""));
    let unbound = "app/sr/SR-2.yml error namespace-unresolved `no`";
    check(&[plain("app"), child.clone()], &[unbound, "app/sr/SR-2.yml error orphan `no:SR-1`"]);
    check(&[project("app", &source("std", "std"), &[]), child, plain("std")], &[unbound]);
}

#[test]
fn a_transitive_source_is_bound_under_its_own_label() {
    let app = project("app", &source("house", "house"), &["base:SR-1", "base:SR-9"]);
    let house = project("house", &source("base", "base"), &["base:SR-1"]);
    check(&[app, house, plain("base")], &["app/sr/SR-1.yml error dangling-link `base:SR-9`"]);
}

#[test]
fn an_alias_renames_a_label_for_the_borrower_but_not_inside_the_source() {
    let aliased = source("house", "house") + "alias = { base = \"platform\" }";
    let app = project("app", &aliased, &["platform:SR-1", "base:SR-1"]);
    let house = project("house", &source("base", "base"), &["base:SR-1"]);
    check(&[app, house, plain("base")], &["app/sr/SR-1.yml error namespace-unresolved `base`"]);
}

#[test]
fn an_outer_alias_names_the_label_as_an_inner_one_renamed_it() {
    let outer = source("aa", "aa") + "alias = { inner = \"outer\", cc = \"never\" }";
    let inner = source("bb", "bb") + "alias = { cc = \"inner\" }";
    let app = project("app", &outer, &["outer:SR-1"]);
    check(
        &[app, project("aa", &inner, &[]), project("bb", &source("cc", "cc"), &[]), plain("cc")],
        &["app/throughline.toml warning unused-alias `cc`"],
    );
}

#[test]
fn a_transitive_copy_of_a_bound_edition_folds_until_their_content_differs() {
    let sources = source("std", "std") + &source("house", "house");
    let mut client = check(
        &[
            project("app", &sources, &["std:SR-1", "copy:SR-1"]),
            project("house", &source("copy", "copy"), &["copy:SR-1"]),
            plain("std"),
            plain("copy").replace("aim of copy", "aim of std"),
        ],
        &["app/sr/SR-1.yml error namespace-unresolved `copy`"],
    );
    assert!(client.message().contains("same edition as `std`"), "{}", client.message());
    client
        .write("copy/int/INT-1.yml", "uid: INT-1\ntype: intent\ntitle: New\ntext: The aim of std.");
    client.expect(&["app/sr/SR-1.yml error namespace-unresolved `copy`"]);
    client.write("copy/int/INT-1.yml", "uid: INT-1\ntype: intent\ntext: Another aim.");
    client.expect(&[]);
}

#[test]
fn direct_sources_never_fold() {
    let sources = source("one", "std") + &source("two", "std");
    check(&[project("app", &sources, &["one:SR-1", "two:SR-1"]), plain("std")], &[]);
}

#[test]
fn one_name_at_two_editions_is_one_conflict_which_an_alias_ends() {
    let sources = source("std", "new") + &source("house", "house");
    let house = project("house", &source("std", "old"), &["std:SR-1"]);
    let mut client = check(
        &[project("app", &sources, &["std:SR-1"]), house, plain("new"), plain("old")],
        &["app/throughline.toml error edition-conflict `house`"],
    );
    client.edit("app/throughline.toml", "../house\"", "../house\"\nalias.std = \"older\"");
    client.expect(&[]);
}

#[test]
fn sources_may_form_a_cycle_even_through_the_borrower() {
    let app = project("app", &source("lib", "lib"), &["lib:SR-1"]);
    check(&[app, project("lib", &source("back", "app"), &["back:SR-1"])], &[]);
}

#[test]
fn sources_nest_only_so_deep() {
    let level = |n: usize| {
        project(&format!("s{n}"), &source(&format!("s{}", n + 1), &format!("s{}", n + 1)), &[])
    };
    let chain: String = (0..70).map(level).collect();
    check(
        &[project("app", &source("s0", "s0"), &[]), chain],
        &["app/throughline.toml error too-large `s0`"],
    );
}

#[test]
fn reexport_is_refused_in_the_project_and_passed_over_in_a_source() {
    let reexporting = |name| source(name, name) + "reexport = true";
    let house = project("house", &reexporting("base"), &[]);
    check(&[project("app", &source("house", "house"), &[]), house.clone(), plain("base")], &[]);
    check(
        &[project("app", &reexporting("house"), &[]), house, plain("base")],
        &["app/throughline.toml error invalid-source `reexport`"],
    );
}

#[test]
fn a_subdir_selects_a_project_inside_a_source() {
    let app = |subdir| {
        project("app", &format!("{}subdir = \"{subdir}\"", source("std", "repo")), &["std:SR-1"])
    };
    check(&[app("idd"), plain("repo/idd")], &[]);
    check(
        &[app("ide"), plain("repo/idd")],
        &["app/throughline.toml error source-unavailable `ide`"],
    );
    check(&[app("../x"), plain("repo/idd")], &["app/throughline.toml error invalid-source `../x`"]);
}

#[test]
fn a_bad_declaration_is_one_error_on_its_cause() {
    for (keys, marked) in [
        ("", "namespace"),
        ("url = \"origin\"", "origin"),
        ("path = \"../std\"\nurl = \"origin\"", "origin"),
        ("path = \"../std\"\nref = \"v1\"", "v1"),
        ("url = \"--help\"\nref = \"v1\"", "--help"),
        ("url = \"origin\"\nref = \"-v\"", "-v"),
        ("url = \"origin\"\nref = \"v1\"\nsubdir = \"./idd\"", "./idd"),
        ("path = 3", "3"),
        ("path = \"../std\"\nalias = { a = \"B\" }", "B"),
        ("path = \"../std\"\nalias = { a = \"c\", b = \"c\" }", "c"),
    ] {
        let app =
            project("app", &format!("[[sources]]\nnamespace = \"std\"\n{keys}"), &["std:SR-1"]);
        check(
            &[app, plain("std")],
            &[&format!("app/throughline.toml error invalid-source `{marked}`")],
        );
    }
}

#[test]
fn a_source_that_is_loading_or_unreachable_is_one_notice_on_its_declaration() {
    let app = project("app", &url_source("std"), &["std:SR-1", "std:SR-2", "brought:SR-1"]);
    let child = format!("//- app/sr/SR-2.yml\n{}", item("SR-2", "std:SR-1"));
    let mut client = Client::new(&[app, child, plain(".cache/std")]);
    client.expect(&["app/throughline.toml information source-unavailable `origin`"]);
    client.world.set_fetch(pin(), Fetch::Failed("no route".into()));
    client.expect(&["app/throughline.toml error source-unavailable `origin`"]);
    assert!(client.world.notes().iter().any(|(_, note)| note.contains("citations of `std`")));
    client.world.set_fetch(pin(), fetched(".cache/std"));
    client.expect(&[
        "app/sr/SR-1.yml error dangling-link `std:SR-2`",
        "app/sr/SR-1.yml error namespace-unresolved `brought`",
    ]);
}

#[test]
fn a_source_fetched_by_url_cannot_have_a_path_source() {
    let cached = project(".cache/std", &source("base", "base"), &[]);
    let mut client =
        Client::new(&[project("app", &url_source("std"), &[]), cached, plain(".cache/base")]);
    client.world.set_fetch(pin(), fetched(".cache/std"));
    client.expect(&["app/throughline.toml error invalid-source `std`"]);
}

#[test]
fn only_some_findings_of_a_source_cross_the_seam_unless_more_are_asked_for() {
    let std = project("std", "", &["SR-9"]) + "//- std/sr/SR-2.yml\nuid: SR-2\ntype: req\n";
    let dangling = "app/throughline.toml error dangling-link `std`";
    check(&[project("app", &source("std", "std"), &[]), std.clone()], &[dangling]);
    let asking = source("std", "std") + "[seam]\nreport_on_borrowed = [\"orphan\"]";
    check(
        &[project("app", &asking, &[]), std],
        &[dangling, "app/throughline.toml error orphan `std`"],
    );
}

#[test]
fn a_borrowed_item_grounds_even_if_it_is_an_orphan_itself() {
    let std = plain("std") + "//- std/sr/SR-2.yml\nuid: SR-2\ntype: req\n";
    let child = format!("//- app/sr/SR-2.yml\n{}", item("SR-2", "std:SR-2"));
    check(&[project("app", &source("std", "std"), &[]), child, std], &[]);
}

#[test]
fn names_that_tl_cannot_tell_apart_or_fit_are_refused() {
    let alike = source("a-b", "one") + &source("ab", "two");
    let refused = "app/throughline.toml error invalid-source `ab`";
    check(&[project("app", &alike, &[]), plain("one"), plain("two")], &[refused, refused]);
    check(
        &[project("app", &source("fourteenletter", "one"), &[]), plain("one")],
        &["app/throughline.toml error invalid-source `fourteenletter`"],
    );
}

#[test]
fn every_format_up_to_four_is_read_as_a_project_and_as_a_source() {
    for format in 1..=3 {
        let aged = |fixture: String| {
            let fixture =
                fixture.replace("format_version = 4", &format!("format_version = {format}"));
            if format == 1 { fixture.replace(".register", ".document") } else { fixture }
        };
        let app = project("app", &source("std", "std"), &["std:SR-1", "std:SR-9"]);
        check(
            &[aged(app), aged(plain("std"))],
            &[
                "app/sr/SR-1.yml error dangling-link `std:SR-9`",
                "app/throughline.toml information format-outdated `format_version`",
            ],
        );
    }
    let newer = |folder| plain(folder).replace("format_version = 4", "format_version = 5");
    check(
        &[project("app", &source("std", "std"), &[]), newer("std")],
        &["app/throughline.toml error invalid-config `std`"],
    );
}

#[test]
fn a_deletion_that_only_the_borrowers_roles_unsettle_gets_advice() {
    let roles = format!("[ratify.roles]\nlead = [\"github:ada\"]\n{}", source("std", "std"));
    let mut client = check(&[project("app", &roles, &["std:SR-1"]), plain("std")], &[]);
    let deleted = "status: deleted\nratifications: [{by: Ada, content: {deleted: {}}}]\nlinks";
    client.edit("std/sr/SR-1.yml", "links", deleted);
    client.refresh();
    let (_, advice) = &client.held[&path("app/sr/SR-1.yml")][0];

    assert_eq!(advice.rule.code, "unchecked-link");
}
