//! `schema = true`.

use super::super::{fetched, pin, source, url_source};
use super::{CONFIG, Client, check, project};
use crate::ide::testing::{check_definition, world};
use crate::model::slashed;
use crate::testing::{Fixture, ROOT, path};

const TOML: &str = "app/throughline.toml";
const LEVEL: &str =
    "[types.req.attrs]\nlevel = { type = \"enum\", values = [\"low\", \"high\"] }\n";

/// A project at format 4 with no schema of its own, but for `more`.
fn follower(folder: &str, followed: &str, more: &str) -> String {
    let head = "[project]\nformat_version = 4\n[rules]\nunratified = \"off\"\n";
    project(folder, &format!("{head}{}schema = true\n{more}", source(followed, followed)))
}

/// `app` follows `std`, which follows `base`.
fn layers(in_app: &str) -> [String; 3] {
    [follower("app", "std", in_app), follower("std", "base", LEVEL), project("base", CONFIG)]
}

#[test]
fn a_follower_is_judged_by_its_whole_chain_as_that_is_edited() {
    let mut client = check(&layers(""), &[]);
    client.insert("app/sr/SR-1.yml", "status: approved\nattrs: {level: top}");
    client.expect(&["app/sr/SR-1.yml error schema `top`"]);
    client.edit("std/throughline.toml", "\"high\"", "\"top\"");
    client.edit("base/throughline.toml", "\"approved\"", "\"agreed\"");
    client.expect(&["app/sr/SR-1.yml error bad-status `approved`"]);
}

#[test]
fn a_source_that_is_only_borrowed_lends_no_schema() {
    let app = project("app", &(CONFIG.to_owned() + &source("std", "std")));
    let mut client = check(&[app, project("std", &(CONFIG.to_owned() + LEVEL))], &[]);
    client.expect_after("app/sr/SR-1.yml", "links:", "attrs: {level: top}\nlinks:", &[]);
}

#[test]
fn a_follower_may_repeat_its_source_and_add_to_it() {
    let additions = "tone = { type = \"int\" }\n[status]\nvalues = [\"parked\", \"draft\"]\n\
                     [links]\ntypes = [\"shows\"]\n[grounding]\nai_origins = [\"bot\"]";
    let mut client = check(&layers(&(LEVEL.to_owned() + additions)), &[]);
    client.edit(TOML, "unratified = \"off\"", "");
    client.insert(
        "app/int/INT-1.yml",
        "attrs: {origin: hybrid}\nlinks: [{target: SR-1, type: shows}]",
    );
    client.insert("app/sr/SR-1.yml", "status: parked\nattrs: {tone: dry, level: low, origin: bot}");
    client.expect(&[
        "app/int/INT-1.yml warning unratified `hybrid`",
        "app/sr/SR-1.yml error attribute-kind `dry`",
        "app/sr/SR-1.yml warning unratified `bot`",
    ]);
}

#[test]
fn a_redefinition_is_refused_on_its_key_and_points_at_the_original() {
    for (redefinition, key, origin) in [
        (&*LEVEL.replace("\"high\"", "\"high\", \"top\""), "level", "std"),
        ("[types.req]\nnormative = true", "normative", "std"),
        ("[status.roles]\ninitial = \"approved\"", "initial", "base"),
    ] {
        let client =
            check(&layers(redefinition), &[&format!("{TOML} error invalid-config `{key}`")]);
        let related = &client.held[&path(TOML)][0].1.related[0].0.path;
        assert_eq!(slashed(related, ROOT.as_ref()), format!("{origin}/throughline.toml"));
    }
}

#[test]
fn coverage_rules_are_inherited_once_and_in_their_own_language() {
    let rule = "[[rules.coverage]]\nfilter = \"type == 'req'\"\nneeds = \"incoming:relates\"\n";
    let fixture = [follower("app", "std", rule), project("std", &(CONFIG.to_owned() + rule))];
    let uncovered = "app/sr/SR-1.yml warning coverage `SR-1`";
    let mut client = check(&fixture, &[uncovered]);
    client.edit(TOML, rule, "");
    client.expect(&[uncovered]);
    let refused = "app/throughline.toml error invalid-config `gql`";
    client.expect_after(TOML, "= 4", "= 5\nfilter_language = \"gql\"", &[refused]);
}

#[test]
fn an_inherited_coverage_rule_is_shown_where_it_is_written() {
    let rule = "[[rules.coverage]]\nfilter = \"type == 'req'\"\nneeds = \"incoming:relates\"\n";
    let [app, std, _] = layers("");
    let fixture = [app, std, project("base", &(CONFIG.to_owned() + rule))];
    let mut client = check(&fixture, &["app/sr/SR-1.yml warning coverage `SR-1`"]);
    client.insert("base/throughline.toml", "# This line moves the rule.");
    client.refresh();
    let (place, label) = &client.held[&path("app/sr/SR-1.yml")][0].1.related[0];
    assert_eq!(slashed(&place.path, ROOT.as_ref()), "base/throughline.toml");
    assert_eq!(place.span.of(&client.world.text(&place.path)), "type == 'req'");
    assert_eq!(label, "the inherited rule that asks for it");
}

#[test]
fn a_refused_schema_flag_raises_nothing_further() {
    let mut client = check(&layers(""), &[]);
    client.edit(TOML, "format_version = 4", "format_version = 6");
    client.edit(TOML, "schema = true", "schema = \"true\"");
    client.expect(&["app/throughline.toml error invalid-source `true`"]);
}

#[test]
fn there_is_one_schema_source_and_it_does_not_lead_back() {
    let mut client = check(&layers("# end"), &[]);
    let second = source("base", "base") + "schema = true";
    client.expect_after(
        TOML,
        "# end",
        &second,
        &["app/throughline.toml error invalid-source `schema`"],
    );
    let not_a_flag = source("base", "base") + "schema = \"yes\"";
    client.expect_after(
        TOML,
        "# end",
        &not_a_flag,
        &["app/throughline.toml error invalid-source `yes`"],
    );
    client.edit("std/throughline.toml", "../base", "../app");
    client.refresh();
    assert!(client.message().contains("and back here"), "{}", client.message());
    client.close("std/throughline.toml");
    client.expect(&[]);
}

#[test]
fn nothing_is_judged_by_a_schema_that_has_not_arrived() {
    let config = format!("[project]\nformat_version = 4\n{}schema = true", url_source("std"));
    let fixture = [
        project("app", &config),
        project(".cache/url", &CONFIG.replace("\"relates\"", "\"cites\"")),
    ];
    let mut client = Client::new(&fixture);
    client.edit("app/sr/SR-1.yml", "links:", "links:\n- {target: INT-1, type: relates}");
    client.expect(&["app/throughline.toml information source-unavailable `origin`"]);
    assert!(client.world.notes().iter().any(|(_, note)| note.contains("`links`")));
    client.world.set_fetch(pin(), fetched(".cache/url"));
    client.expect(&["app/sr/SR-1.yml error bad-link-target `relates`"]);
}

#[test]
fn an_inherited_name_is_offered_and_leads_to_where_it_is_declared() {
    let with_item = |lines: &str| layers("").concat() + "//- app/sr/SR-2.yml\nuid: SR-2\n" + lines;
    let fixture = Fixture::new(&with_item("type: req\nattrs:\n  level: $0"));
    let (file, offset) = fixture.cursor();
    let offered = crate::ide::complete(&world(&fixture), file, offset).unwrap().items;
    assert_eq!(offered.iter().map(|one| &one.label).collect::<Vec<_>>(), ["low", "high"]);

    for (lines, line_end, mark) in [
        ("type: r$0eq", "[types.req.attrs]", "#      ^^^"),
        ("type: req\nattrs: {le$0vel: low}", "\"high\"] }", "#^^^^^"),
        ("type: req\nstatus: dr$0aft", "\"gone\"]", "#          ^^^^^"),
        (
            "type: req\nlinks: [{target: INT-1, type: imp$0lements}]",
            "\"relates\"]",
            "#         ^^^^^^^^^^",
        ),
    ] {
        let fixture = with_item(lines).replace("\nlevel", "\n level");
        check_definition(&fixture.replacen(line_end, &format!("{line_end}\n{mark}"), 1));
    }
}
