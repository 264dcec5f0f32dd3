//! The rules that are new or changed, as a person types.

use std::sync::Arc;

use sha2::{Digest, Sha256};

use super::super::{item, source};
use super::{CONFIG, Client, check, open, project};
use crate::model::Settings;
use crate::requirements::graph::LOCAL;
use crate::requirements::{Baseline, History, Record};
use crate::testing::path;

const TOML: &str = "app/throughline.toml";
const INTENT: &str = "app/int/INT-1.yml";
const FIRST: &str = "app/sr/SR-1.yml";
const SECOND: &str = "app/sr/SR-2.yml";

#[test]
fn a_rejected_item_grounds_nothing_and_serves_nothing() {
    let mut client = open("");
    client.write(SECOND, item("SR-2", "SR-1"));
    client.insert(FIRST, "status: rejected");
    client.expect(&[
        "app/int/INT-1.yml error unserved-root `INT-1`",
        "app/sr/SR-2.yml error orphan `SR-1`",
    ]);
    // What is itself rejected may rest on what is rejected.
    client.insert(SECOND, "status: rejected");
    client.insert(INTENT, "status: rejected");
    client.expect(&[]);
    client.close(FIRST);
    client.expect(&["app/sr/SR-1.yml error orphan `INT-1`"]);
}

#[test]
fn a_rejected_clause_of_a_source_grounds_nothing() {
    let app = project("app", &(CONFIG.to_owned() + &source("std", "std")));
    let mut client = check(&[app, project("std", CONFIG)], &[]);
    client.write(SECOND, item("SR-2", "std:SR-1"));
    client.expect(&[]);
    client.insert("std/sr/SR-1.yml", "status: rejected");
    client.refresh();
    assert_eq!(client.held[&path(SECOND)][0].1.rule.code, "orphan");
}

#[test]
fn a_tombstone_is_whatever_status_has_that_role() {
    let mut client = open("");
    client.write(SECOND, item("SR-2", "INT-1") + "status: gone\ndeleted: {outright: true}");
    client.expect_after(
        FIRST,
        "links:",
        "links:\n- target: SR-2",
        &["app/sr/SR-1.yml error deleted-link-target `SR-2`"],
    );
    client.edit(SECOND, "gone", "deleted");
    client.expect(&["app/sr/SR-2.yml error bad-status `deleted`"]);
}

#[test]
fn a_key_collides_only_among_items_that_are_not_tombstones() {
    let mut client = open("");
    client.insert(INTENT, "key: 7");
    client.write(SECOND, item("SR-2", "INT-1") + "key: '7'");
    client.expect(&[
        "app/int/INT-1.yml error key-collision `7`",
        "app/sr/SR-2.yml error key-collision `7`",
    ]);
    client.insert(SECOND, "status: gone");
    client.expect(&[]);
}

#[test]
fn a_cycle_of_both_kinds_of_link_is_sought_only_while_refines_has_none() {
    let mut client = open("");
    client.insert(INTENT, "links: [{target: SR-1, type: refines}]");
    let mixed = [
        "app/int/INT-1.yml error grounding-cycle `SR-1`",
        "app/sr/SR-1.yml error grounding-cycle `INT-1`",
    ];
    client.expect(&mixed);
    client.write(SECOND, item("SR-2", "INT-1") + "- {target: SR-2, type: refines}");
    client.expect(&["app/sr/SR-2.yml error refines-cycle `SR-2`"]);
    client.remove(SECOND);
    client.expect(&mixed);
}

#[test]
fn an_attribute_must_be_of_its_kind() {
    for (kind, accepted, refused) in [
        ("int", "3", "true"),
        ("int", "''", "3.0"),
        ("float", "3", "'3'"),
        ("bool", "no", "0"),
        ("string", "'1.2'", "1.2"),
        ("text", "null", "[a]"),
        ("date", "'2026-02-01'", "2026-02-01T09:00:00"),
        ("date", "2026-02-01", "'2026-02-30'"),
    ] {
        let mut client = open(&format!("[types.req.attrs]\nit = {{ type = \"{kind}\" }}"));
        client.insert(FIRST, &format!("attrs: {{it: {accepted}}}"));
        client.expect(&[]);
        let expected = format!("{FIRST} error attribute-kind `{}`", refused.trim_matches('\''));
        client.expect_after(
            FIRST,
            &format!("it: {accepted}"),
            &format!("it: {refused}"),
            &[&expected],
        );
    }
    let not_a_flag = "app/sr/SR-1.yml error attribute-kind `1`";
    open("").expect_after(FIRST, "links:", "attrs: {ambiguous: 1}\nlinks:", &[not_a_flag]);
}

#[test]
fn every_live_item_but_a_draft_needs_a_signature() {
    let mut client = open("");
    client.edit(TOML, "unratified = \"off\"", "");
    client.expect(&[]);
    for (lines, expected) in [
        ("status: approved", &["app/sr/SR-1.yml warning unratified `approved`"][..]),
        ("status: approved\nratifications: [{by: Ada}]", &[]),
        ("attrs: {origin: ai}", &["app/sr/SR-1.yml warning unratified `ai`"]),
    ] {
        client.expect_after(FIRST, "links:", &format!("{lines}\nlinks:"), expected);
    }
}

#[test]
fn work_built_before_adoption_stays_a_warning_under_strict() {
    let config =
        CONFIG.replace("= 6", "= 6\nadopted = 2026-02-01").replace("unratified = \"off\"", "");
    let mut client = check(&[project("app", &config)], &[]);
    let settings = Settings { is_strict: true, ..client.world.settings().clone() };
    client.world = crate::world::World::new(Arc::new(client.disk.clone()), settings);
    client.world.set_folders(vec![path("app")]);
    for (implementations, expected) in [
        ("[{at: 2026-02-01}]", "warning awaiting-acceptance `shipped`"),
        ("[{at: 2026-01-01, withdrawn: true}, {at: 2026-03-01}]", "error unratified `shipped`"),
        ("[{at: 2026-02-01T00:00:01Z, adopted: true}]", "error unratified `shipped`"),
        ("[]", "error unratified `shipped`"),
        ("[{at: soon}]", "error invalid-item `soon`"),
    ] {
        let built = format!("status: shipped\nimplementations: {implementations}\nlinks:");
        client.expect_after(FIRST, "links:", &built, &[&format!("{FIRST} {expected}")]);
    }
}

#[test]
fn an_item_may_leave_a_status_that_was_withdrawn() {
    let mut client = open("[transitions]\ndraft = [\"approved\"]");
    let commit = |client: &mut Client, status: &str| {
        let text = item("SR-1", "INT-1") + "status: " + status;
        let record = (path(FIRST).into(), Record::read(&path(FIRST), text.as_bytes()).unwrap());
        let baseline = Baseline::new(vec![record], None);
        client.world.set_history(&path("app"), History::Read(Arc::new(baseline)));
    };
    commit(&mut client, "parked");
    client.expect(&[]);
    commit(&mut client, "approved");
    client.expect(&["app/sr/SR-1.yml error bad-transition `SR-1`"]);
}

#[test]
fn a_signature_goes_stale_when_a_named_file_changes_comes_or_goes() {
    let mut client = open("[types.req.attrs]\nspec = { file = true }");
    client.write("app/spec/a.bin", b"\xff signed");
    client.insert(FIRST, "attrs: {spec: [spec/a.bin, spec/b.bin, ../outside]}");
    client.write("outside", "not followed");
    client.refresh();
    let graph = &client.world.requirements().project(&path("app")).unwrap().graph;
    let stamp = graph.fingerprint(graph.find(LOCAL, "SR-1").unwrap());
    let digest = hex::encode(Sha256::digest(b"\xff signed"));
    let files = format!("files: {{spec/a.bin: 'sha256:{digest}'}}");
    client.insert(FIRST, &format!("ratifications: [{{by: Ada, fingerprint: '{stamp}', {files}}}]"));
    client.expect(&[]);

    client.write("app/spec/b.bin", "new");
    client.expect(&["app/sr/SR-1.yml warning ratified-stale `files`"]);
    client.remove("app/spec");
    client.expect(&["app/sr/SR-1.yml warning ratified-stale `spec/a.bin`"]);
    assert!(client.message().contains("`spec/a.bin` is missing"), "{}", client.message());
    client.expect_after(FIRST, &files, "", &[]);
    client.write("app/spec/a.bin", b"\xff signed");
    client.expect(&[]);
    client.write("app/spec/a.bin", b"\xff changed");
    client.expect(&["app/sr/SR-1.yml warning ratified-stale `spec/a.bin`"]);
    assert!(client.message().contains("`spec/a.bin` changed"), "{}", client.message());
}
