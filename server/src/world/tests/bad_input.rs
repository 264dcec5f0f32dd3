//! Bad input gets one located error, and hides nothing else.

use super::{CONFIG, Client, check, item, project, source};
use crate::testing::path;

/// `SR-2` rests on `SR-1`, which alone serves the intent. `SR-3` has a fault that must stay in sight.
fn chain() -> Client {
    let others = format!(
        "//- app/sr/SR-2.yml\n{}//- app/sr/SR-3.yml\n{}- target: SR-9\n",
        item("SR-2", "SR-1"),
        item("SR-3", "SR-2")
    );
    check(&[project("app", "", &[]), others], &[UNRELATED])
}

const UNRELATED: &str = "app/sr/SR-3.yml error dangling-link `SR-9`";

#[test]
fn a_broken_item_blames_only_itself() {
    for (old, new, finding) in [
        ("type: req", "type: req\ntitle: a: b", "syntax `: b`"),
        ("type: req", "type: req\ntitle: \"open", "syntax `\"open`"),
        ("type: req", "type: req\ncreated: 2024-02-30", "syntax `2024-02-30`"),
        ("type: req\n", "", "invalid-item `uid`"),
        ("uid: SR-1", "uid: 1", "invalid-item `1`"),
        ("type: req", "type: [req]", "invalid-item `[req]`"),
        ("type: req", "type: req\nattrs: [a]", "invalid-item `[a]`"),
    ] {
        let mut client = chain();
        client.edit("app/sr/SR-1.yml", old, new);
        client.expect(&[&format!("app/sr/SR-1.yml error {finding}"), UNRELATED]);
    }
}

#[test]
fn an_item_that_is_no_mapping_is_marked_on_its_first_character() {
    let mut client = chain();
    client.world.set_buffer(&path("app/sr/SR-2.yml"), Some("é1:30".into()));
    client.expect(&["app/sr/SR-2.yml error invalid-item `é`", UNRELATED]);
}

#[test]
fn a_half_typed_item_never_turns_its_dependents_red() {
    let (mut client, file) = (chain(), path("app/sr/SR-2.yml"));
    let whole = "uid: SR-2\ntitle: \"Long: passwords\"\nlinks: [{target: SR-1, type: implements}]\ntype: req";
    for end in 0..=whole.len() {
        client.world.set_buffer(&file, Some(whole[..end].into()));
        client.refresh();
        let counts: Vec<_> =
            client.held.iter().map(|(at, found)| (*at == file, found.len())).collect();
        assert!(matches!(counts[..], [(true, 1), (false, 1)] | [(false, 1)]), "{:#?}", client.held);
    }
}

#[test]
fn text_that_is_not_utf8_is_marked_at_the_byte_and_still_read() {
    let latin = [item("SR-1", "INT-1").as_bytes(), b"# caf\xe9\n"].concat();
    let mut client = chain();
    client.write("app/sr/SR-1.yml", latin);
    client.refresh();
    assert!(client.message().contains("byte 0xE9"), "{}", client.message());
    assert_eq!(client.held.values().flatten().count(), 2, "{:#?}", client.held);
}

#[test]
fn a_file_past_the_limit_is_refused_and_its_dependents_are_spared() {
    let mut client = chain();
    client.write("app/sr/SR-2.yml", vec![b'#'; (8 << 20) + 1]);
    client.expect(&["app/sr/SR-2.yml error too-large ``", UNRELATED]);
}

#[test]
fn a_broken_manifest_still_holds_its_items() {
    let mut client = chain();
    client.write("app/sr/.register.yml", "title: Requirements\n");
    client.expect(&["app/sr/.register.yml error invalid-item ``", UNRELATED]);
}

#[test]
fn a_broken_configuration_is_one_error_and_says_what_was_not_checked() {
    let mut client = chain();
    client.edit("app/throughline.toml", "root_types = [\"intent\"]", "root_types = intent");
    client.expect(&[UNRELATED, "app/throughline.toml error syntax `intent`"]);
    assert!(client.world.notes().iter().any(|(_, note)| note.contains("`grounding`")));
}

#[test]
fn a_half_typed_source_does_not_turn_its_citations_red() {
    let declaration = source("std", "std");
    let mut client = Client::new(&[project("app", "", &["std:SR-1"]), project("std", "", &[])]);
    let file = path("app/throughline.toml");
    for end in 1..=declaration.len() {
        let typed = &declaration[..end];
        client.world.set_buffer(&file, Some(format!("{CONFIG}{typed}").into()));
        client.refresh();
        assert!(client.held.keys().all(|at| *at == file), "{typed}: {:#?}", client.held);
    }
    client.expect(&[]);
}

#[test]
fn a_broken_file_in_a_source_is_reported_on_the_declaration() {
    let app = project("app", &source("std", "std"), &["std:SR-1"]);
    let mut client = check(&[app, project("std", "", &[])], &[]);
    client.write("std/sr/SR-1.yml", "uid: [");
    client.expect(&["app/throughline.toml error syntax `std`"]);
    let (_, finding) = &client.held[&path("app/throughline.toml")][0];
    assert_eq!(finding.related[0].0.path, path("std/sr/SR-1.yml"));
}

#[test]
fn each_misshapen_link_is_marked_and_the_others_still_count() {
    let mut client = chain();
    client.edit("app/sr/SR-1.yml", "links:\n", "links:\n- INT-1\n- {type: relates}\n");
    client.expect(&[
        "app/sr/SR-1.yml error malformed-link `INT-1`",
        "app/sr/SR-1.yml error malformed-link `{type: relates}`",
        UNRELATED,
    ]);
}

#[test]
fn files_as_people_save_them_give_the_same_verdict() {
    let app = project("app", "", &["SR-9"]);
    for name in ["app/sr/SR-1.yml", "app/throughline.toml", "app/sr/.register.yml"] {
        let mut client = Client::new(std::slice::from_ref(&app));
        let text = client.world.text(&path(name)).replace('\n', " # noted\r\n");
        client.write(name, format!("\u{feff}{text}"));
        client.write("app/sr/.#SR-1.yml", "an editor's lock");
        client.expect(&["app/sr/SR-1.yml error dangling-link `SR-9`"]);
    }
}

#[test]
fn a_value_of_a_kind_that_stops_tl_is_refused() {
    for (table, marked) in [
        ("[ratify]\nrequires = false", "false"),
        ("[ratify]\nroles = 0", "0"),
        ("[docs]\npaths = 1", "1"),
    ] {
        check(
            &[project("app", table, &[])],
            &[&format!("app/throughline.toml error invalid-config `{marked}`")],
        );
        check(
            &[project("app", &source("std", "std"), &[]), project("std", table, &[])],
            &["app/throughline.toml error invalid-config `std`"],
        );
    }
    let mut client = Client::new(&[project("app", "[ratify.roles]\nowner = [\"id:1\"]", &[])]);
    client.edit("app/sr/SR-1.yml", "links", "ratifications: [{by: Someone, role: [owner]}]\nlinks");
    client.expect(&["app/sr/SR-1.yml error invalid-item `[owner]`"]);
}

#[test]
fn a_chain_too_long_for_recursion_is_grounded() {
    let link = |n: usize| {
        format!("//- app/sr/SR-{n}.yml\n{}", item(&format!("SR-{n}"), &format!("SR-{}", n - 1)))
    };
    check(&[project("app", "", &[]), (2..5000).map(link).collect()], &[]);
}

#[test]
fn a_half_typed_filter_does_not_make_its_rule_hold_for_every_item() {
    let rule = "[[rules.coverage]]\nfilter = \"register == 'SR'\"\nneeds = \"outgoing:implements\"";
    let mut client = check(&[project("app", rule, &[])], &[]);
    client.edit("app/throughline.toml", "'SR'\"", "'SR");
    client.refresh();
    let codes: Vec<_> = client.held.values().flatten().map(|(_, found)| found.rule.code).collect();
    assert_eq!(codes, ["syntax"]);
}

#[test]
fn a_broken_manifest_leaves_its_items_published() {
    let document =
        "//- app/spec.md\n<!-- tl:count register in ('SR', 'INT') -->\n2\n<!-- tl:end -->\n";
    let parts = [project("app", "[docs]\npaths = [\"spec.md\"]", &[]), document.to_owned()];
    let mut client = check(&parts, &[]);
    client.edit("app/sr/.register.yml", "prefix: SR", "");
    client.expect(&["app/sr/.register.yml error invalid-item ``"]);
}

#[test]
fn a_manifest_that_migration_left_behind_is_refused() {
    let old = "//- app/sr/.document.yml\nprefix: SR\n".to_owned();
    let mut client =
        check(&[project("app", "", &[]), old], &["app/sr/.register.yml error invalid-item `SR`"]);
    client.remove("app/sr/.document.yml");
    client.expect(&[]);
}
