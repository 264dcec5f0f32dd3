//! Random project files, drawn from so few names that they collide, cite and cover each other.

use fastrand::Rng;
use sha2::{Digest, Sha256};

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

pub(super) const GQL_FILTERS: [&str; 6] = [
    "item.type = 'req' AND NOT item.stale",
    "item.level IS NULL OR item.signed",
    "item.adopted OR item.built_at > '2026'",
    "EXISTS { (item)-[:implements]->(parent WHERE parent.status = 'approved') }",
    "NOT EXISTS { (item)<-[]-(child WHERE child.level = 1 OR child.stale) }",
    "EXISTS { (item)-[]->(end WHERE end.target IS NOT NULL OR end.retired) }",
];

/// A file that items name. Their signatures have the digest of `SIGNED_TEXT`.
pub(super) const SIGNED_FILE: &str = "spec.txt";
const SIGNED_TEXT: &str = "signed\n";

/// The items of a standard. Each has a first form that fits the others, and more that may not.
pub(super) const DECLARATIONS: [(&str, &[&str]); 8] = [
    ("D-1", &["base\nattrs: {name: int}", "base\nattrs: {name: file}"]),
    ("D-2", &["type\nlinks: [{target: D-1, type: has_type}]"]),
    ("D-3", &["register\nattrs: {prefix: SR, dir: sr, holds: req}"]),
    (
        "D-4",
        &[
            "register\nattrs: {prefix: INT, dir: int, holds: intent, exactly_one: true}",
            "register\nattrs: {prefix: INT, dir: aims, holds: intent}",
        ],
    ),
    (
        "D-5",
        &["attribute\nattrs: {name: level, required_when: INT.level > 0}\n\
           links: [{target: D-3, type: belongs_to}, {target: D-2, type: has_type}]"],
    ),
    (
        "D-6",
        &["attribute\nattrs: {name: level, normative: true}\n\
           links: [{target: D-4, type: belongs_to}, {target: D-2, type: has_type}]"],
    ),
    ("D-7", &["link_type\nattrs: {name: implements, grounds: true}"]),
    (
        "D-8",
        &["link\nattrs: {max: 1, per_target_min: 1, from_when: SR.level == 1}\n\
           links: [{target: D-3, type: from}, {target: D-4, type: to}, {target: D-7, type: via}]"],
    ),
];

const TABLES: [&str; 13] = [
    "[[sources]]\nnamespace = \"std\"\npath = \"../std\"\nSCHEMA",
    "[[sources]]\nnamespace = \"base\"\npath = \"../base\"\nSCHEMA",
    "[[sources]]\nnamespace = \"url\"\nurl = \"origin\"\nref = \"v1\"\nSCHEMA",
    "[types.intent.attrs]\nspec = { type = \"string\", file = true }",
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

const FIELDS: [&str; 17] = [
    "status: rejected",
    "key: shared",
    "implementations: [{at: 2026-01-01}]",
    "attrs: {level: 1, spec: spec.txt}",
    "attrs: {spec: spec.txt}\nratifications: [{by: Someone, fingerprint: OWN, files: {spec.txt: DIGEST}}]",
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

/// Half of these ask for the behaviour of later releases, by their format or by a key.
pub(super) fn config(rng: &mut Rng) -> String {
    let roles = |roles| CONFIG.replace("tombstone = \"deleted\"", roles);
    let later =
        roles("tombstone = \"deleted\", invalidated = \"rejected\", built = [\"approved\"]")
            .replace("\"draft\",", "\"draft\", \"rejected\",")
            .replace("= 4", "= 6\nadopted = 2026-06-01");
    let head = match rng.u8(..12) {
        0 => CONFIG.replace("= 4", "= 3"),
        1 => roles("suspect = \"draft\", initial = \"deleted\""),
        2 | 3 => later.replace("= 6", "= 6\nfilter_language = \"gql\""),
        4..7 => later,
        _ => CONFIG.to_owned(),
    };
    let filters = if head.contains("gql") { &GQL_FILTERS[..] } else { &FILTERS };
    let mut tables = some_of(rng, &TABLES, 2);
    if rng.u8(..if head.contains("= 6") { 2 } else { 8 }) == 0 {
        tables = tables.replacen("SCHEMA", "schema = true", 1);
    }
    let tables = tables.replace("SCHEMA", "").replacen("FILTER", pick(rng, filters), 1);
    let name = pick(rng, &["", "\nname = \"one\"", "\nname = \"two\""]);
    let head = head.replace("[project]", &format!("[project]{name}"));
    head + &tables.replace("FILTER", pick(rng, filters))
}

pub(super) fn declaration(rng: &mut Rng, uid: &str) -> Option<String> {
    let (_, forms) = DECLARATIONS.iter().find(|(declared, _)| *declared == uid)?;
    let form = if rng.u8(..4) == 0 { pick(rng, forms) } else { forms[0] };
    Some(format!("uid: {uid}\ntype: {form}\n"))
}

pub(super) fn signed_file(rng: &mut Rng) -> String {
    pick(rng, &[SIGNED_TEXT, "changed\n"]).to_owned()
}

pub(super) fn manifest(rng: &mut Rng, folder: &str) -> String {
    let prefix = if rng.u8(..4) == 0 { pick(rng, &["SR", "INT", "STDSR"]) } else { folder };
    format!("prefix: {}\n{}", prefix.to_uppercase(), some_of(rng, &["type: req"], 4))
}

/// `stamp` gives the current fingerprint of a target.
pub(super) fn item(rng: &mut Rng, uid: &str, stamp: &dyn Fn(&str) -> Option<String>) -> String {
    let uid = if rng.u8(..10) == 0 { pick(rng, &UIDS) } else { uid };
    let kind = if uid.starts_with("INT") == (rng.u8(..8) > 0) { "intent" } else { "req" };
    let fields = some_of(rng, &FIELDS, 10)
        .replace("OWN", &stamp(uid).unwrap_or("old".to_owned()))
        .replace("DIGEST", &format!("'sha256:{}'", hex::encode(Sha256::digest(SIGNED_TEXT))));
    let mut text = format!("uid: {uid}\ntype: {kind}\n{}links:\n", fields);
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
        let filters = if rng.bool() { &FILTERS[..] } else { &GQL_FILTERS };
        let argument = pick(rng, if kind == "item" { &UIDS } else { filters });
        format!("See {}.\n<!-- tl:{kind} {argument} -->\n0\n<!-- tl:end -->\n", reference(rng))
    };
    (0..rng.u8(..3)).map(|_| region(rng)).collect()
}

pub(super) fn preferences(rng: &mut Rng) -> String {
    let lines = [
        "exclude = [\"app/more\", \"*/int\"]",
        "severity.dangling-mention = \"error\"",
        "code = {types = [\"req\"], accepted = [\"draft\"], claimed = [\"approved\"]}",
    ];
    some_of(rng, &lines, 2) + pick(rng, &["", "", "throughline = \"5\"", "throughline = \"4.2\""])
}

pub(super) fn code(rng: &mut Rng, stamp: &dyn Fn(&str) -> Option<String>) -> String {
    let line = |_| {
        let lead = pick(rng, &["# tl: implements", "# tl: implements", "// tl: verifies", "# See"]);
        let target = format!("{}{}", pick(rng, &["", "", "", "std:"]), pick(rng, &UIDS));
        let digits = stamp(&target).filter(|_| rng.bool());
        let digits = digits.map(|stamp| format!("@{}", &stamp["sha256:".len()..][..12]));
        let graph = pick(rng, &["", "", "one/", "two/"]);
        format!("{lead} {graph}{target}{}\n", digits.unwrap_or_default())
    };
    (0..4).map(line).collect()
}
