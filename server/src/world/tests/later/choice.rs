//! Which behaviour a project gets, and what each makes of its configuration.

use super::super::{CONFIG as FORMAT_4, source};
use super::{CONFIG, Client, check, open, project};

const TOML: &str = "app/throughline.toml";
const UNSIGNED: [&str; 2] =
    ["app/int/INT-1.yml warning unratified `INT-1`", "app/sr/SR-1.yml warning unratified `SR-1`"];

fn reason(client: &Client) -> String {
    client.world.requirements().projects().next().unwrap().choice.to_string()
}

#[test]
fn format_4_keeps_the_old_verdicts_until_a_key_or_the_setting_asks_for_later_ones() {
    let mut client = check(&[project("app", FORMAT_4)], &[]);
    assert!(reason(&client).starts_with("judged as throughline 4.2.0"));
    client.insert(TOML, "suggested_namespace = \"app\"");
    client.expect(&UNSIGNED);
    assert!(reason(&client).ends_with("throughline.toml has `suggested_namespace`"));

    client.write("app/flowline.toml", "throughline = \"4.2\"");
    client.expect(&[]);
    client.close(TOML);
    client.write("app/flowline.toml", "throughline = \"5\"");
    client.expect(&UNSIGNED);
    assert!(reason(&client).ends_with("the `throughline` setting is \"5\""));
}

#[test]
fn a_later_format_outranks_the_setting() {
    let client = check(
        &[project("app", CONFIG), "//- app/flowline.toml\nthroughline = \"4.2\"".into()],
        &[],
    );
    assert!(reason(&client).ends_with("the project is at format 6"));
}

#[test]
fn a_later_field_in_one_item_gets_advice_and_changes_no_rule() {
    let mut client = check(&[project("app", FORMAT_4)], &[]);
    client.insert("app/sr/SR-1.yml", "key: a");
    client.expect(&["app/sr/SR-1.yml error unknown-key `key`"]);
    assert!(client.message().contains("`throughline = \"5\"`"));
}

#[test]
fn one_source_is_read_under_the_behaviour_of_each_borrower() {
    let borrowing =
        |folder, config: &str| project(folder, &(config.to_owned() + &source("std", "std")));
    let fixture = [borrowing("old", FORMAT_4), borrowing("new", CONFIG), project("std", CONFIG)];
    let files = crate::testing::Fixture::new(&fixture.concat()).files;
    let mut client = Client::over(files, &["old", "new"]);
    let refused = "old/throughline.toml error invalid-config `std`";
    client.expect(&[refused, refused]);
}

#[test]
fn the_format_must_be_as_high_as_the_keys_need() {
    let mut client = open("");
    client.expect_after(TOML, "= 6", "= 5", &["app/throughline.toml error invalid-config `5`"]);
    client.expect_after(TOML, "= 6", "= 7", &["app/throughline.toml error invalid-config `7`"]);
    client.edit(TOML, "built = [\"shipped\"]", "built = []");
    client.expect_after(TOML, "= 6", "= 5\nfilter_language = \"gql\"", &[]);
    let gql_at_4 = "= 4\nfilter_language = \"gql\"";
    client.expect_after(TOML, "= 6", gql_at_4, &["app/throughline.toml error invalid-config `4`"]);
}

#[test]
fn a_misshapen_setting_is_refused_where_it_stands() {
    let mut client = open("# end");
    for (old, new, marked) in [
        ("= 6", "= 6\nadopted = \"last week\"", "last week"),
        ("= 6", "= 6\nfilter_language = \"sql\"", "sql"),
        ("= 6", "= 6\nsuggested_namespace = \"Std\"", "Std"),
        ("[\"shipped\"]", "[\"done\"]", "done"),
        ("[\"shipped\"]", "\"shipped\"", "shipped"),
        ("= \"draft\"", "= [\"draft\"]", "[\"draft\"]"),
        ("[\"intent\"]", "\"intent\"", "intent"),
        ("# end", "orphan = \"warn\"", "warn"),
        ("# end", "no-such-rule = true", "true"),
        ("# end", "[types.req.attrs]\nlevel = { required = 1 }", "1"),
        ("# end", "[types.req.attrs]\nlevel = { values = \"ab\" }", "ab"),
        ("# end", "[transitions]\ndraft = false", "false"),
        ("# end", "[docs]\npaths = [\"c:/a.md\"]", "c:/a.md"),
        ("# end", "[[rules.coverage]]\nfilter = false\nneeds = \"incoming:relates\"", "false"),
    ] {
        client.expect_after(TOML, old, new, &[&format!("{TOML} error invalid-config `{marked}`")]);
    }
}

#[test]
fn a_misshapen_item_or_manifest_is_refused_where_it_stands() {
    let mut client = open("");
    for (lines, code, marked) in [
        ("title: [a]", "invalid-item", "[a]"),
        ("deleted: yes", "invalid-item", "yes"),
        ("attrs: {1: a}", "invalid-item", "1"),
        ("attrs: {suspect_reasons: why}", "invalid-item", "why"),
        ("ratifications: [{by: [a]}]", "invalid-item", "[a]"),
        ("attrs: [must]", "malformed-link", "[must]"),
        ("implementations: [soon]", "malformed-link", "soon"),
        ("implementations: soon", "malformed-link", "soon"),
    ] {
        let expected = format!("app/sr/SR-1.yml error {code} `{marked}`");
        client.expect_after("app/sr/SR-1.yml", "links:", &format!("{lines}\nlinks:"), &[&expected]);
    }
    client.expect_after("app/sr/SR-1.yml", "links:", "status:\ntitle: 404\nlinks:", &[]);
    let refused = "app/sr/.register.yml error invalid-item `0`";
    client.expect_after("app/sr/.register.yml", "SR", "SR\ndigits: 0", &[refused]);
}
