//! Random project files, drawn from so few names that they collide, cite and cover each other.

use fastrand::Rng;

use super::CONFIG;

/// The last is the edition that the url source is fetched into.
pub(super) const PROJECTS: [&str; 5] = ["app", "std", "base", "app/more", ".cache/url"];
pub(super) const REGISTERS: [&str; 4] = ["sr", "int", "more", "sr/deep"];
pub(super) const UIDS: [&str; 7] = ["SR-1", "SR-2", "SR-3", "SR-4", "INT-1", "INT-2", "STDSR-1"];

const NAMESPACES: [&str; 9] = ["", "", "", "", "std:", "std:", "base:", "url:", "std/"];

pub(super) const FILTERS: [&str; 8] = [
    "type == 'req'",
    "type == 'inten'",
    "status != 'draft' and normative",
    "attrs['level'] == 1",
    "attrs.get('level') == '1'",
    "links.incoming('implements')",
    "not links.outgoing() or links.to('SR-2')",
    "register == 'STDSR'",
];

const TABLES: [&str; 12] = [
    "[[sources]]\nnamespace = \"std\"\npath = \"../std\"",
    "[[sources]]\nnamespace = \"base\"\npath = \"../base\"",
    "[[sources]]\nnamespace = \"url\"\nurl = \"origin\"\nref = \"v1\"",
    "[[sources]]\nnamespace = \"far\"\npath = \"../std\"\nalias = { base = \"url\" }",
    "[seam]\nreport_on_borrowed = [\"orphan\", \"coverage\", \"unserved-root\", \"suspect-link\", \"unpublished\"]",
    "[link_rules]\nimplements = { from = [\"req\"], to = [\"intent\"] }",
    "[transitions]\ndraft = [\"approved\"]\napproved = [\"deleted\"]",
    "[types.req]\nnormative = true\nattrs.level = { type = \"enum\", values = [1], normative = true }",
    "[docs]\npaths = [\"docs/**/*.md\"]",
    "[ratify]\nsigned_links = [\"implements\"]",
    "[[rules.coverage]]\nfilter = \"FILTER\"\nneeds = \"incoming:relates\"",
    "[[rules.coverage]]\nfilter = \"FILTER\"\nneeds = \"outgoing:implements\"",
];

const FIELDS: [&str; 12] = [
    "status: approved",
    "status: deleted",
    "status: deleted\ndeleted: {outright: true}",
    "status: draft",
    "text: Reworded, as std:SR-2 and url:SR-1 ask.",
    "title: Another title",
    "normative: false",
    "attrs: {level: 1}",
    "attrs: {level: '1', origin: ai}",
    "ratifications: [{by: Someone}]",
    "ratifications: [{by: Someone, fingerprint: old}]",
    "reviewed: old",
];

pub(super) fn pick(rng: &mut Rng, among: &[&'static str]) -> &'static str {
    among[rng.usize(..among.len())]
}

fn some_of(rng: &mut Rng, among: &[&str], one_in: u8) -> String {
    let chosen = among.iter().filter(|_| rng.u8(..one_in) == 0);
    chosen.flat_map(|part| [part, "\n"]).collect()
}

fn reference(rng: &mut Rng) -> String {
    [pick(rng, &NAMESPACES), pick(rng, &UIDS)].concat()
}

pub(super) fn config(rng: &mut Rng) -> String {
    let head = match rng.u8(..6) {
        0 => CONFIG.replace("= 4", "= 3"),
        1 => {
            CONFIG.replace("tombstone = \"deleted\"", "suspect = \"draft\", initial = \"deleted\"")
        }
        _ => CONFIG.to_owned(),
    };
    let tables = some_of(rng, &TABLES, 2);
    head + &tables.replacen("FILTER", pick(rng, &FILTERS), 1).replace("FILTER", pick(rng, &FILTERS))
}

pub(super) fn manifest(rng: &mut Rng, folder: &str) -> String {
    let prefix = if rng.u8(..4) == 0 { pick(rng, &["SR", "INT", "STDSR"]) } else { folder };
    format!("prefix: {}\n{}", prefix.to_uppercase(), some_of(rng, &["type: req"], 4))
}

/// `stamp` gives the current fingerprint of a target.
pub(super) fn item(rng: &mut Rng, uid: &str, stamp: &dyn Fn(&str) -> Option<String>) -> String {
    let uid = if rng.u8(..10) == 0 { pick(rng, &UIDS) } else { uid };
    let kind = if uid.starts_with("INT") == (rng.u8(..8) > 0) { "intent" } else { "req" };
    let mut text = format!("uid: {uid}\ntype: {kind}\n{}links:\n", some_of(rng, &FIELDS, 8));
    for _ in 0..rng.u8(..4) {
        let target = reference(rng);
        let kind = pick(rng, &["implements", "implements", "refines", "relates"]);
        let stamp = stamp(&target).filter(|_| rng.bool()).unwrap_or("null".to_owned());
        text += &format!("- target: {target}\n  type: {kind}\n  stamp: {stamp}\n");
    }
    text
}

pub(super) fn document(rng: &mut Rng) -> String {
    let region = |rng: &mut Rng| {
        let kind = pick(rng, &["item", "table", "count", "catalog", "unused", "graph", "sourced"]);
        let argument = pick(rng, if kind == "item" { &UIDS } else { &FILTERS });
        format!("See {}.\n<!-- tl:{kind} {argument} -->\n0\n<!-- tl:end -->\n", reference(rng))
    };
    (0..rng.u8(..3)).map(|_| region(rng)).collect()
}

pub(super) fn preferences(rng: &mut Rng) -> String {
    let lines = ["exclude = [\"app/more\", \"*/int\"]", "severity.dangling-mention = \"error\""];
    some_of(rng, &lines, 2)
}
