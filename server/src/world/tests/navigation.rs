//! Definition and hover across sources.

use super::{CONFIG, Client, fetched, pin, project, source, url_source};
use crate::ide::testing::{check_definition, hover};
use crate::testing::path;

const CLAUSE: &str = "//- base/sr/SR-2.yml
title: Long <passwords>
uid: SR-2
#    ^^^^
type: req
status: approved
text: At least twelve characters.
attrs: {source_ref: V2.1.1}
";

/// `app` borrows `house`, whose own source `base` it calls `platform`.
fn layered(in_app: &[&str], in_house: &[&str]) -> String {
    let aliased = source("house", "house") + "alias = { base = \"platform\" }";
    let house = project("house", &source("base", "base"), in_house);
    project("app", &aliased, in_app) + &house + &project("base", "", &[]) + CLAUSE
}

#[test]
fn a_citation_leads_to_the_uid_line_through_an_alias_or_a_label() {
    check_definition(&layered(&["platform:SR$0-2"], &[]));
    check_definition(&layered(&["$0platform:SR-2"], &[]));
    check_definition(&layered(&[], &["base:SR-2$0"]));
}

#[test]
fn a_local_uid_and_a_mention_in_markdown_lead_there_too() {
    check_definition(&(project("base", "", &["SR-$02"]) + CLAUSE));
    check_definition(&(layered(&[], &[]) + "//- app/notes.md\nSee platform:SR-$02.\n"));
}

#[test]
fn a_dangling_citation_leads_nowhere() {
    check_definition(&format!(
        "//- throughline.toml\n{CONFIG}//- .register.yml\nprefix: SR\n\
         //- SR-1.yml\nuid: SR-1\ntype: req\nlinks: [{{target: SR-$09}}]"
    ));
}

#[test]
fn hover_shows_the_item_its_source_and_the_way_that_it_came() {
    let shown = hover(&layered(&["platform:SR$0-2"], &[]));
    for part in
        [r"Long \<passwords", "twelve characters", "`approved`", "V2.1.1", "../base", "via house"]
    {
        assert!(shown.contains(part), "{part} is not in {shown}");
    }
}

#[test]
fn jumps_go_on_inside_a_cached_edition_which_is_not_judged_as_a_project() {
    let app = project("app", &url_source("std"), &["std:SR-1"]);
    let orphan = "//- .cache/std/sr/SR-2.yml\nuid: SR-2\ntype: req\n".to_owned();
    let mut client = Client::new(&[app, project(".cache/std", "", &[]), orphan]);
    client.world.set_fetch(pin(), fetched(".cache/std"));
    client.open(".cache/std/sr/SR-1.yml");
    client.expect(&[]);
    let file = path(".cache/std/sr/SR-1.yml");
    let offset = client.world.text(&file).find("INT-1").unwrap();
    let (_, targets) = crate::ide::definition(&client.world, &file, offset).unwrap();
    assert_eq!(targets[0].path, path(".cache/std/int/INT-1.yml"));
}
