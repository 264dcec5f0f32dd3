"""Requires `flowline docs` to write the bytes that `tl docs` writes, and to refuse what it refuses."""

from __future__ import annotations

import os
import sys
import tempfile
from collections.abc import Iterator
from difflib import unified_diff
from pathlib import Path

from pages import RULES, lay_out, run_in
from throughline_cases import CLAUSE, CONFIG, INTENT, ITEM, NO_SOURCES, RETIRED, Step, add, item, region, swap, write

OWN_ITEMS: list[Step] = [
    swap(CONFIG, '"suspect", "deleted"]', '"suspect", "rejected", "deleted"]'),
    swap(CONFIG, "roles = {", 'roles = { invalidated = "rejected",'),
    swap(CONFIG, '"relates"]', '"relates", "derives_from"]'),
    swap(CONFIG, '["implements"]', '["implements", "derives_from"]'),
    swap(CONFIG, "[grounding]", '[docs]\npaths = ["docs/*.md"]\n[grounding]'),
    add(INTENT, "title: Trust | \"quoted\" [and] <marked>, in a title that is too long for a diagram\nattrs: {level: 10}"),
    item("SR-0002", """title: >
  Folded
  title
text: |
  First line.

    Indented, after a blank one.
rationale: "Two\\n  lines"
status: approved
links:
- {target: SR-0001, type: derives_from}
- {target: "https://example.com/a#b"}
- {target: SR-0004, type: relates}
- {target: SR-0099, type: derives_from}
- {target: INT-0001, type: implements}
attrs: {level: 2, tags: [a, yes], day: 2024-01-02, empty: ~, source_ref: 1.10, ratified_by: An earlier signer}
ratifications:
- {by: The owner, id: "email:owner@example.com", role: owner}
- {role: nobody}
withdrawals: [{by: The owner, reason: changed}]"""),
    item("SR-0003", "status: rejected\ntitle: Café\nlinks: [{target: SR-0001, type: verifies}]\nattrs: {level: 2}"),
    item("SR-0004", RETIRED + "links: [{target: SR-0001, type: verifies}]"),
    item("SR-0005", "status: deleted\nlinks: [{target: SR-0002, type: verifies}]"),
    item("SR-0006", "title:\ntext:\nnormative: no\nattrs: {level: ''}\nlinks: [{target: SR-0002, type: verifies}]"),
    item("SR-10", "title: '12'\ntext: '1.50'\nlinks: [{target: SR-0002, type: derives_from}, {target: SR-0002, type: verifies}]"),
    item("SR-0007", ""),
]  # fmt: skip

BORROWED: list[Step] = [
    add(
        CLAUSE, "title: Long\nattrs: {source_ref: V2.1}\nlinks: [{target: CL-0002}]\nratifications: [{by: The editor}]"
    ),
    write("standard/cl/CL-0002.yml", "uid: CL-0002\ntype: clause\nattrs: {source_ref: V2}\n"),
    write("standard/cl/CL-0003.yml", "uid: CL-0003\ntype: clause\nstatus: rejected\n"),
    add("sr/SR-0007.yml", "links: [{target: std:CL-0003, type: satisfies}, {target: std:CL-0002, type: implements}]"),
]

FILTERS = ["", "type == 'requirement'", "false", "links.incoming('verifies')", "links.to('std:CL-0001')"]
OPENINGS = [
    "catalog", "table", "count", "count.inline", "TABLE", "graph", "graph collapse-external", "stats", "sourced",
    "chart type", "chart status", "chart degree", "chart level", "chart missing",
    "matrix", "matrix incoming:verifies", "matrix incoming:derives_from@level", "matrix outgoing:derives_from",
    "matrix outgoing:satisfies", "matrix outgoing:satisfies@source_ref", "matrix outgoing:satisfies@uid(source_ref)",
    "matrix outgoing:relates",
]  # fmt: skip
UIDS = ["INT-0001", "SR-0001", "SR-0002", "SR-0003", "SR-0006", "SR-0007", "SR-10"]
EVERY_FORM = [region(f"{opening} {selects}") for opening in OPENINGS for selects in FILTERS]
EVERY_FORM += [region(f"item {uid}") for uid in UIDS] + ["A <!--tl:count.inline\n  normative\n-->old<!--TL:END--> b"]

# `unused` depends on what the other documents publish, so it is run apart from them.
UNUSED = [
    region(directive) for directive in ["unused ", "unused false", "catalog ", "item SR-0002", "count uid == 'SR-10'"]
]
BROKEN = [
    "item SR-0099",
    "item SR-0004",
    "item std:CL-0001",
    "odd x",
    "table.odd x",
    "table type ==",
    "count attrs['level']",
]

PROJECTS = {
    "with a source": OWN_ITEMS + BORROWED,
    "alone": [*OWN_ITEMS, NO_SOURCES, swap(ITEM, "std:CL-0001", "SR-0007")],
}


def refreshed(program: str, steps: list[Step], documents: list[str]) -> tuple[bool, list[str]]:
    """Whether the program succeeded, and each document afterwards."""
    with tempfile.TemporaryDirectory() as folder:
        root, names = Path(folder), [f"docs/{number}.md" for number in range(len(documents))]
        lay_out(RULES / "examples" / "borrowing.md", root)
        for step in [*steps, *map(write, names, documents)]:
            step(root)
        has_passed = run_in(root, [program, "docs"]).returncode == 0
        return has_passed, [(root / name).read_bytes().decode() for name in names]


def compare(project: str, documents: list[str], should_pass: bool) -> Iterator[str | None]:
    """What is wrong with each document, if anything."""
    ours, theirs = (refreshed(program, PROJECTS[project], documents) for program in (os.environ["FLOWLINE"], "tl"))
    for document, own, wanted in zip(documents, ours[1], theirs[1], strict=True):
        fault = "".join(unified_diff(wanted.splitlines(True), own.splitlines(True), "tl", "flowline", n=0))
        if (ours[0], theirs[0]) != (should_pass, should_pass):
            fault += f"flowline passes: {ours[0]}; tl passes: {theirs[0]}"
        yield f"{project}, {document!r}:\n{fault}" if fault else None


def main() -> int:
    runs = [(project, documents, True) for project in PROJECTS for documents in (EVERY_FORM, UNUSED)]
    runs += [("with a source", [text], False) for text in [*map(region, BROKEN), "<!-- tl:count true -->"]]
    outcomes = [outcome for run in runs for outcome in compare(*run)]
    faults = [fault for fault in outcomes if fault]
    print(*faults, f"{len(outcomes) - len(faults)} passed, {len(faults)} failed", sep="\n")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
