//! What filters select, and what directives make of it.

use super::{CONFIG, Client, open};
use crate::requirements::View;
use crate::testing::path;

const ITEMS: &str = "//- app/g/.register.yml\nprefix: G
//- app/g/G-1.yml\n{uid: G-1, type: goal, status: approved, title: Fast pages,
  ratifications: [{by: Ada, id: 'email:ada@example.com', at: '2026-03-01T10:00:00+01:00'}]}
//- app/n/.register.yml\nprefix: N
//- app/n/N-1.yml\n{uid: N-1, type: need, status: shipped, title: Cache Images, text: keep them a day,
  attrs: {rank: high, areas: [web, cdn], cost: 8, type: hidden, due: 2026-05-01},
  implementations: [{at: 2026-01-10}],
  links: [{target: G-1, type: implements}, {target: 'https://example.org/cache', type: relates}]}
//- app/n/N-2.yml\n{uid: N-2, type: need, status: rejected, title: 404, normative: false,
  ratifications: [{by: Bo, fingerprint: old}]}
//- app/n/N-3.yml\n{uid: N-3, type: need, status: shipped, implementations: [{at: 2026-07-01}],
  links: [{target: N-1, type: refines}]}
";

/// Each case is a filter, and the UIDs that it selects, or else `!` and the text that is refused.
fn check(language: &str, cases: &[(&str, &str)]) {
    let settings = format!("= 6\nadopted = 2026-02-01\nfilter_language = \"{language}\"");
    let config = format!("//- app/throughline.toml\n{}", CONFIG.replace("= 6", &settings));
    let client = Client::new(&[config, ITEMS.to_owned()]);
    let graph = &client.world.requirements().project(&path("app")).unwrap().graph;
    for (filter, expected) in cases {
        let outcome = match graph.config.parse_filter(filter) {
            Ok(parsed) => {
                let selected = graph.select(&parsed, View::Local).map_err(|failure| failure.why);
                let uids = selected.unwrap().into_iter().map(|member| member.item.uid.as_str());
                uids.collect::<Vec<_>>().join(" ")
            }
            Err(error) => format!("!{}", error.span.of(filter)),
        };
        assert_eq!(outcome, *expected, "{filter}");
    }
}

const ALL: &str = "G-1 N-1 N-2 N-3";

#[test]
fn gql_compares_fields_and_attributes() {
    check(
        "gql",
        &[
            ("", ALL),
            ("TRUE and Not false", ALL),
            ("item.type = \"need\" AND item.status <> 'rejected'", "N-1 N-3"),
            ("NOT (item.type = 'need' AND item.normative)", "G-1 N-2"),
            ("item.register = 'G'", "G-1"),
            ("item.status NOT IN ['shipped', 'approved']", "N-2"),
            ("item.text CONTAINS 'a day' AND item.title ENDS WITH 'Images'", "N-1"),
            ("item.title STARTS WITH 'cache'", ""),
            ("lower(item.title) STARTS WITH 'cache'", "N-1"),
            ("TRIM(' Fast pages  ') = item.title", "G-1"),
            ("TRIM('\\tFast pages') = item.title", ""),
            ("item.title = '404'", "N-2"),
            ("item.title IS NULL", ""),
            ("item.cost > -1 AND item.cost < 8.5 AND item.cost = 8.0", "N-1"),
            ("item.cost <> '8'", "N-1"),
            ("item.due = '2026-05-01'", ""),
            ("'cdn' IN item.areas AND SIZE(item.areas) = 2 AND item.areas = ['web', 'cdn']", "N-1"),
            ("COALESCE(item.rank, 'low') = 'low'", "G-1 N-2 N-3"),
            ("item.type = 'hidden' OR item.Type = 'need'", ""),
            ("item.attrs.type = 'hidden'", "N-1"),
        ],
    );
}

#[test]
fn gql_selects_only_where_a_condition_is_known_to_be_true() {
    check(
        "gql",
        &[
            ("item.rank <> 'high'", ""),
            ("NOT item.rank = 'high'", ""),
            ("item.rank IS NULL OR item.rank <> 'high'", "G-1 N-2 N-3"),
            ("(item.rank = 'high') IS NULL", "G-1 N-2 N-3"),
            ("NOT (NULL AND FALSE)", ALL),
            ("NULL OR TRUE", ALL),
            ("'a' NOT IN [NULL, 'b']", ""),
            ("NOT item.cost < '9'", ""),
            ("item.cost OR NOT item.cost", ""),
            ("item.areas CONTAINS 'web'", ""),
            ("SIZE(item.rank) IS NULL", ALL),
            ("TRUE = 1", ""),
        ],
    );
}

#[test]
fn a_gql_pattern_looks_one_link_away() {
    check(
        "gql",
        &[
            ("EXISTS { (item)<-[:implements]-() }", "G-1"),
            ("EXISTS { (item)-->() }", "N-1 N-3"),
            ("NOT EXISTS { (item)<-[]-() }", "N-2 N-3"),
            ("EXISTS { (item)-[]->(end WHERE end.target STARTS WITH 'https:') }", "N-1"),
            ("EXISTS { (item)-[]->(end WHERE end.target = 'G-1') }", ""),
            ("EXISTS { (item)-[]->(end WHERE end.status = item.status) }", "N-3"),
            ("EXISTS { (item)<-[:refines]-(from WHERE from.built) }", "N-1"),
        ],
    );
}

#[test]
fn both_languages_read_what_is_signed_and_built() {
    check(
        "gql",
        &[
            ("item.signed", "G-1"),
            ("item.stale", "N-2"),
            ("'Bo' IN item.signers OR 'email:ada@example.com' IN item.signers", "G-1 N-2"),
            ("item.signed_at = '2026-03-01T09:00:00Z'", "G-1"),
            ("item.built AND NOT item.signed", "N-1 N-3"),
            ("item.adopted", "N-1"),
            ("item.built_at > '2026-06-01' AND item.signed_at IS NULL", "N-3"),
        ],
    );
    check(
        "python",
        &[
            (" built and not adopted ", "N-3"),
            ("'Ada' in signers and signed and not stale", "G-1"),
            ("attrs.get('cost') == 0x8", "!0x8"),
        ],
    );
}

#[test]
fn a_gql_error_is_placed_inside_the_filter() {
    check(
        "gql",
        &[
            ("type = 'need'", "!type"),
            ("item.type == 'need'", "!=="),
            ("item.type IN ('need')", "!'need'"),
            ("item.cost + 1 = 9", "!+ 1"),
            ("item.cost = 1e3", "!1e3"),
            ("SIZE(item.title) = 3", "!item.title"),
            ("EXISTS { (other)-[]->() }", "!other"),
        ],
    );
}

#[test]
fn a_directive_is_stricter_and_shows_a_list_by_its_members() {
    let mut client = open("unpublished = \"off\"\n[docs]\npaths = [\"*.md\"]\n[types.req]");
    client.edit("app/throughline.toml", "= 6", "= 6\nfilter_language = \"gql\"");
    client.insert("app/sr/SR-1.yml", "attrs: {areas: [web, true, [null]]}");
    for (opener, marked) in [
        ("chart colour ", "colour"),
        ("matrix incoming ", "incoming"),
        ("count EXISTS { (item)-->() } ", "-->"),
    ] {
        client.write("app/a.md", format!("<!-- tl:{opener}-->\n<!-- tl:end -->\n"));
        client.expect(&[&format!("app/a.md warning invalid-directive `{marked}`")]);
    }
    for (opener, shown) in
        [("item SR-1", "**areas**: web, True, [None]"), ("chart areas", "[\"web, true, [null]\"]")]
    {
        client.write("app/a.md", format!("<!-- tl:{opener} -->\n<!-- tl:end -->\n"));
        client.refresh();
        let refresh = format!("{:?}", client.held[&path("app/a.md")][0].1.fixes[0].changes);
        assert!(refresh.contains(&shown.escape_debug().to_string()), "{refresh}");
    }
}

#[test]
fn a_gql_property_that_no_item_has_is_pointed_out() {
    let config = CONFIG.replace("= 6", "= 6\nfilter_language = \"gql\"");
    let config = format!("//- app/throughline.toml\n{config}[types.need.attrs]\nowner = {{}}\n");
    let client = Client::new(&[config, ITEMS.to_owned()]);
    let graph = &client.world.requirements().project(&path("app")).unwrap().graph;
    let advice = |filter| {
        let parsed = graph.config.parse_filter(filter).unwrap();
        graph.filter_advice(&parsed, View::Local).pop().map(|advice| advice.message)
    };
    for (filter, ending) in [
        ("NOT item.singed", "did you mean `signed`?"),
        ("item.typ = 'need'", "did you mean `type`?"),
        ("item.Type = 'need'", "did you mean `type`?"),
        ("EXISTS { (item)-[]->(far WHERE far.rnak = 'high') }", "did you mean `rank`?"),
        ("item.colour IS NULL", "no item has the attribute `colour`"),
    ] {
        let message = advice(filter).expect(filter);
        assert!(message.ends_with(ending), "{filter}: {message}");
    }
    assert_eq!(advice("item.signed OR item.rank = item.owner"), None);
}
