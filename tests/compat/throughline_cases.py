"""The corners of throughline, each as changes to docs/rules/examples/borrowing.md.

A case named "advice CODE: ..." must also get that advice from flowline.
"""

from __future__ import annotations

import shutil
from collections.abc import Callable
from pathlib import Path

from pages import commit

Step = Callable[[Path], object]

CONFIG, ITEM, INTENT = "throughline.toml", "sr/SR-0001.yml", "int/INT-0001.yml"
SOURCE_CONFIG, CLAUSE = "standard/throughline.toml", "standard/cl/CL-0001.yml"
GROUNDED = "links: [{target: INT-0001, type: implements}]\n"
RETIRED = "status: deleted\ndeleted: {outright: true}\n"
TRANSITIONS = '[transitions]\ndraft = ["approved", "suspect"]\napproved = ["deleted", "suspect"]\n'


def write(name: str, content: str | bytes) -> Step:
    def step(root: Path) -> None:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content.encode() if isinstance(content, str) else content)

    return step


def add(name: str, text: str) -> Step:
    return lambda root: write(name, (root / name).read_bytes() + text.encode() + b"\n")(root)


def swap(name: str, old: str, new: str) -> Step:
    def step(root: Path) -> None:
        text = (root / name).read_bytes()
        assert old.encode() in text, f"{name} does not hold {old}"
        write(name, text.replace(old.encode(), new.encode(), 1))(root)

    return step


def move(name: str, to: str) -> Step:
    return lambda root: (root / name).rename(root / to)


def link(name: str, to: str) -> Step:
    return lambda root: (root / name).symlink_to(to)


def copy_source(to: str) -> Step:
    return lambda root: shutil.copytree(root / "standard", root / to)


def item(uid: str, more: str = GROUNDED, folder: str = "sr") -> Step:
    return write(f"{folder}/{uid}.yml", f"uid: {uid}\ntype: requirement\n{more}\n")


def cite(target: str, kind: str = "relates", name: str = ITEM) -> Step:
    return add(name, f'- {{target: "{target}", type: {kind}}}')


def source(namespace: str, path: str, name: str = CONFIG) -> Step:
    return add(name, f'[[sources]]\nnamespace = "{namespace}"\npath = "{path}"')


def edition(folder: str) -> Step:
    return lambda root: (copy_source(folder)(root), swap(f"{folder}/cl/CL-0001.yml", "long", folder)(root))


def coverage(selects: str, needs: str = "incoming:verifies") -> Step:
    return add(CONFIG, f'[[rules.coverage]]\nfilter = "{selects}"\nneeds = "{needs}"')


def seam(code: str) -> Step:
    return add(CONFIG, f'[seam]\nreport_on_borrowed = ["{code}"]')


def published(text: str | bytes, paths: str = '["docs/*.md"]') -> list[Step]:
    return [add(CONFIG, f"[docs]\npaths = {paths}"), write("docs/spec.md", text)]


def region(directive: str) -> str:
    return f"<!-- tl:{directive} -->\n<!-- tl:end -->\n"


def enum(values: str, written: str) -> list[Step]:
    declared = f'[types.requirement.attrs]\nlevel = {{ type = "enum", values = {values} }}'
    return [add(CONFIG, declared), add(ITEM, f"attrs: {{level: {written}}}")]


def at_format(number: int) -> Step:
    return swap(CONFIG, "format_version = 4", f"format_version = {number}")


def many(uids: range) -> Step:
    def parent(number: int) -> str:
        return f"SR-{number + 1}" if number + 1 in uids else "SR-0001"

    return lambda root: [item(f"SR-{n}", GROUNDED.replace("INT-0001", parent(n)))(root) for n in uids]


NO_SOURCES = swap(CONFIG, '[[sources]]\nnamespace = "std"\npath = "standard"\n', "")
NO_ROLES = swap(CONFIG, "roles = {", "# roles = {")
SIGNED_DELETION = "status: deleted\nratifications: [{by: Someone, content: {deleted: {}}}]\n"

# What crashes tl for no fault of the user.
ACCEPTED: dict[str, list[Step]] = {
    "a byte order mark in TOML": [swap(CONFIG, "[project]", "\ufeff[project]")],
    "an editor's lock file": [link("sr/.#SR-0001.yml", "someone@host.1")],
    "a long chain": [many(range(1000, 2500))],
    "an impossible date in a committed file that is no item": [write("data.yml", "day: 2024-02-30\n"), commit],
}

VALUES: dict[str, list[Step]] = {
    "yes is a boolean": enum('["yes"]', "yes"),
    "010 is octal": enum("[8]", "010"),
    "1:30 is sexagesimal": enum("[90]", "1:30"),
    "1e3 is text": enum('["1e3"]', "1e3"),
    "1 is not '1'": enum('["1"]', "1"),
    "true equals 1": enum("[1]", "true"),
    "a date equals a TOML date": enum("[2024-01-02]", "2024-01-02"),
    "a merge brings keys": [add(ITEM, "<<: {status: odd, priority: 1}")],
    "a null status": [swap(ITEM, "status: draft", "status:")],
    "a number as status and link type": [swap(ITEM, "draft", "1"), cite("INT-0001", "2")],
    "kinds other than enum are not checked": [
        add(CONFIG, '[types.requirement.attrs]\nlevel = { type = "int", required = true, default = 1 }'),
        add(ITEM, "attrs: {level: high}"),
        item("SR-0002"),
    ],
    "bytes are sought in bytes": [coverage("b'a' in b'ab'")],
    "an empty stamp": [add(ITEM, '- {target: INT-0001, stamp: ""}')],
    "a line separator in a value": [add(ITEM, "title: one\u2028priority: two")],
    "CRLF and a byte order mark": [write("sr/SR-2.yml", "\ufeff---\r\nuid: SR-2\r\ntype: requirement\r\n...\r\n")],
    "lone carriage returns in TOML": [swap(CONFIG, "\n", "\r")],
    "falsy links": [add(INTENT, "links: 0")],
    "signatures that are no list": [add(ITEM, "ratifications: {by: Someone}\nwithdrawals: [x]")],
}

GRAPHS: dict[str, list[Step]] = {
    "a retired item still grounds and serves": [
        swap(ITEM, "status: draft\n", RETIRED),
        item("SR-0002", GROUNDED.replace("INT", "SR")),
    ],
    "a dead item is still an orphan": [
        swap(CONFIG, 'suspect = "suspect"', 'invalidated = "suspect"'),
        item("SR-0002", "status: suspect"),
    ],
    "a proposed deletion is present": [item("SR-0002", "status: deleted"), cite("SR-0002")],
    "refines makes a cycle": [swap(CONFIG, '"relates"', '"relates", "refines"'), cite("SR-0001", "refines")],
    "a mangled name resolves": [cite("STDCL-0001")],
    "a malformed citation dangles": [cite("std:V2.1"), cite("STD:CL-0001")],
    "a namespace without sources": [NO_SOURCES],
    "empty vocabularies allow everything": [
        swap(CONFIG, 'types = ["implements",', "types = [] #"),
        cite("SR-0001", "x"),
    ],
    "the default grounding links are undeclared": [swap(CONFIG, "ground_link_types", "# ground_link_types")],
    "one UID twice in a register": [write("sr/copy.yml", "uid: SR-0001\ntype: requirement\n")],
    "one UID in two registers of different types": [
        write("int/.register.yml", "prefix: INT\ntype: intent"),
        write("sr/.register.yml", "prefix: SR\ntype: requirement"),
        write("sr/INT-0001.yml", "uid: INT-0001\ntype: intent\n"),
    ],
    "a dot-file is an item": [write("sr/.SR-0002.yml", "uid: SR-0002\ntype: requirement\n")],
    "a dot-folder is not walked": [write(".old/.register.yml", "prefix: OLD"), item("OLD-1", "", ".old")],
    "an ignored folder is walked": [
        write(".gitignore", "target"),
        write("target/.register.yml", "prefix: OLD"),
        item("OLD-1", "", "target"),
        commit,
    ],
    "registers sort by component": [
        write("a/b/.register.yml", "prefix: AB"),
        write("a-b/.register.yml", "prefix: AB"),
        item("AB-1", "", "a/b"),
        item("AB-2", "", "a-b"),
    ],
    "a linked item": [item("SR-0002", "", "elsewhere"), link("sr/SR-0002.yml", "../elsewhere/SR-0002.yml")],
    "a folder named like the configuration": [write("sr/throughline.toml/a", "")],
    "a linked folder is not walked": [link("again", "sr")],
    "a rule that is off": [add(CONFIG, '[rules]\norphan = "off"'), item("SR-0002", "")],
}

SOURCES: dict[str, list[Step]] = {
    "a source's dangling link is reported": [add(CLAUSE, "links: [{target: CL-0009}]")],
    "a source's stale signature is reported": [add(CLAUSE, "ratifications: [{by: Someone, fingerprint: old}]")],
    "a source's cycle is dropped": [add(CLAUSE, "links: [{target: CL-0001, type: implements}]")],
    "a source's orphans on request": [seam("orphan")],
    "coverage sees mangled names": [coverage("uid == 'STDCL-0001'"), seam("coverage")],
    "a transitive copy folds": [edition("house"), copy_source("twin"), source("twin", "../twin", "house/" + CONFIG)]
    + [source("house", "house"), cite("twin:CL-0001")],
    "direct copies do not fold": [copy_source("twin"), source("twin", "twin"), cite("twin:CL-0001")],
    "folding comes before conflict": [
        edition("house"),
        edition("other"),
        source("other", "../standard", "house/" + CONFIG),
    ]
    + [source("house", "house"), source("other", "other")],
    "a cycle back to the borrower": [source("back", "..", SOURCE_CONFIG), cite("back:INT-0001")],
    "a cycle back to a borrower that cites only its own labels": [source("back", "..", SOURCE_CONFIG)],
    "a source cites the borrower's label": [edition("house"), source("house", "house")]
    + [add(CLAUSE, "links: [{target: 'house:CL-0001'}]")],
    "reexport in a source": [
        edition("base"),
        source("base", "../base", SOURCE_CONFIG),
        add(SOURCE_CONFIG, "reexport = true"),
    ],
    "reexport in the project": [add(CONFIG, "reexport = true")],
    "a long mangled prefix in a dangling link": [cite("std:ABCDEFGHIJKLMNOP-1")],
    "a source at format 1": [
        swap(SOURCE_CONFIG, "= 4", "= 1"),
        move("standard/cl/.register.yml", "standard/cl/.document.yml"),
    ],
    "a signed tombstone in a source": [add(CLAUSE, SIGNED_DELETION)],
    "an unknown key in the seam": [add(CONFIG, "[seam]\nreport = []")],
}

BASELINES: dict[str, list[Step]] = {
    "two lawful steps": [add(CONFIG, TRANSITIONS), commit, swap(ITEM, "draft", "deleted")],
    "an implied status has no baseline": [add(CONFIG, TRANSITIONS), item("SR-0002"), commit]
    + [add("sr/SR-0002.yml", "status: deleted")],
    "a moved item keeps its baseline": [add(CONFIG, TRANSITIONS), commit, move("sr", "new")]
    + [swap("new/SR-0001.yml", "draft", "deleted")],
    "the path beats the UID": [
        add(CONFIG, TRANSITIONS),
        commit,
        swap(ITEM, "SR-0001", "SR-0007"),
        swap(ITEM, "draft", "deleted"),
    ],
    "a restored proposal": [
        add(CONFIG, TRANSITIONS),
        swap(ITEM, "draft", "deleted"),
        commit,
        swap(ITEM, "deleted", "draft"),
    ],
    "a fixture that looks like a tombstone": [write("fixture.json", '{"uid": "XX-1", "status": "deleted"}'), commit],
}

DOCUMENTS: dict[str, list[Step]] = {
    "count publishes": published(region("count true")),
    "graph and sourced do not publish": published(region("graph true") + region("sourced true")),
    "a fence hides no marker": published("```\n" + region("table true") + "```\n"),
    "a filter that fails on a borrowed item": published(region("table uid[0] != 'S' or uid[1] == 'R' or attrs['x']")),
    "a broken directive": published(region("table type ==") + region("odd x") + "<!-- tl:end -->"),
    "a marker without its space": published("<!-- tl:table-->\n<!-- tl:end -->"),
    "a trailing ** names no file": published(region("table true"), '["docs/**"]'),
}

FORMATS: dict[str, list[Step]] = {
    "format 1": [at_format(1), NO_ROLES, item("SR-0002", "")]
    + [move(f"{folder}/.register.yml", f"{folder}/.document.yml") for folder in ("sr", "int")],
    "format 2 without roles": [at_format(2), NO_ROLES, item("SR-0002", "status: deleted"), cite("SR-0002")],
    "format 3 without roles": [at_format(3), NO_ROLES],
    "no format": [swap(CONFIG, "format_version = 4", ""), cite("SR-0009")],
    "format 3 with flat signatures": [
        at_format(3),
        add(ITEM, "attrs: {origin: ai, ratified_by: Someone, ratified_fingerprint: old}"),
        add(INTENT, "attrs: {origin: ai, ratified_by: Someone}"),
    ],
    "format 3 with what migration repairs": [
        at_format(3),
        add(CONFIG, '[types.intent]\nnormative = false\n[transitions]\ndraft = ["approved"]'),
        swap(CONFIG, "values = [", "# values = ["),
    ],
    "format 3 with reexport": [at_format(3), add(CONFIG, "reexport = true")],
    "format 7": [at_format(7)],
}

CRASHES: dict[str, list[Step]] = {
    "tab indentation": [add(ITEM, "attrs:\n\ta: 1")],
    "a second document": [add(ITEM, "---\na: 1")],
    "an anchor defined twice": [add(ITEM, "attrs: {a: &x 1, b: &x 2}")],
    "an unknown tag": [add(ITEM, "title: !odd x")],
    "a bare equals sign": [add(ITEM, "title: =")],
    "an impossible date": [add(ITEM, "created: 2024-02-30")],
    "a control character": [add(ITEM, "title: a\x07b")],
    "an item in Latin-1": [write("sr/SR-0002.yml", b"uid: SR-0002\ntype: caf\xe9\n")],
    "a document in Latin-1": published(b"caf\xe9"),
    "TOML 1.1": [add(CONFIG, "[notes]\na = { b = 1, }")],
    "an empty item": [write("sr/SR-0002.yml", "")],
    "an item that is a list": [write("sr/SR-0002.yml", "- a")],
    "a manifest without a prefix": [write("sr/.register.yml", "type: requirement")],
    "both manifests": [write("sr/.document.yml", "prefix: SR")],
    "a numeric UID": [swap(ITEM, "SR-0001", "1")],
    "a list as type": [swap(ITEM, "requirement", "[a]")],
    "a list as status": [swap(ITEM, "draft", "[a]")],
    "a list as attrs": [add(ITEM, "attrs: [a]")],
    "a list as origin": [add(ITEM, "attrs: {origin: [ai]}")],
    "a flag as deletion record": [item("SR-0002", "status: deleted\ndeleted: yes")],
    "reasons that are not text": [add(ITEM, "attrs: {ambiguous: true, suspect_reasons: [1]}")],
    "unknown keys of mixed types": [add(ITEM, "1: a\nodd: b")],
    "a folder named like an item": [write("sr/SR-0002.yml/a", "")],
    "a broken link named like an item": [link("sr/SR-0002.yml", "nowhere")],
    "a malformed UID in a source": [write("standard/cl/x.yml", "uid: x\ntype: clause")],
    "a malformed declaration in a source": [add(SOURCE_CONFIG, '[[sources]]\nnamespace = "Odd"')],
    "a list as a signer's role": [
        add(CONFIG, '[ratify.roles]\nowner = ["email:owner@example.com"]'),
        add(ITEM, "ratifications: [{by: Someone, role: [owner]}]"),
    ],
    "a number as a source's paths": [add(SOURCE_CONFIG, "[docs]\npaths = 1")],
    "a flag as the seam": [swap(CONFIG, "[project]", "seam = false\n[project]")],
    "an absolute glob": published("", '["/docs/*.md"]'),
    "paths as text": published("", '"docs/*.md"'),
}

SILENT_MISREADS: dict[str, list[Step]] = {
    "advice unchecked-link: a slash": [cite("std/CL-0001")],
    "advice unchecked-link: signing roles unsettle a source's tombstone": [
        add(CLAUSE, SIGNED_DELETION),
        add(CONFIG, '[ratify.roles]\nowner = ["email:owner@example.com"]'),
    ],
    "advice ignored-key: stmp": [add(ITEM, "- {target: INT-0001, stmp: old}")],
    "advice ignored-key: typ": [add(ITEM, "- {target: INT-0001, typ: implements}")],
    "advice ignored-key: aliases": [add(CONFIG, 'aliases = { a = "b" }')],
    "advice ignored-key: an unknown rule": [add(CONFIG, '[rules]\norphans = "off"'), item("SR-0002", "")],
    "advice repeated-key: links": [add(ITEM, "links: []")],
    "advice unloaded-item: a subfolder": [item("SR-0002", "", "sr/more")],
    "advice misread-value: a rule as a table": [add(CONFIG, '[rules.orphan]\nseverity = "off"'), item("SR-0002", "")],
    "advice misread-value: warn": [add(CONFIG, '[rules]\norphan = "warn"'), item("SR-0002", "")],
    "advice misread-value: text for a list": [swap(CONFIG, 'root_types = ["intent"]', 'root_types = "intent"')],
    "advice idle-coverage: text for a number": [add(ITEM, "attrs: {level: 1}"), coverage("attrs.get('level') == '1'")],
    "advice idle-coverage: a colon": [coverage("uid.startswith('std:')")],
    "advice idle-coverage: no seam": [coverage("type == 'clause'")],
    "advice hidden-item: a mangled prefix": [write("own/.register.yml", "prefix: STDCL")]
    + [item("STDCL-0001", "", "own"), item("STDCL-0002", "", "own")],
    "advice hidden-item: one UID twice in a source": [
        write("standard/more/.register.yml", "prefix: MORE"),
        item("CL-0001", "", "standard/more"),
    ],
}

CASES = ACCEPTED | VALUES | GRAPHS | SOURCES | BASELINES | DOCUMENTS | FORMATS | CRASHES | SILENT_MISREADS
