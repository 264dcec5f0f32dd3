"""Requires `tl check` to agree with flowline on the rule pages and on throughline_cases.py.

Where tl reports, the verdicts are equal. Where it stops or crashes, flowline has a refusal.
"""

from __future__ import annotations

import json
import os
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from pages import RULES, commit, flowline_findings, lay_out, pages_starting_from, run_in
from throughline_cases import ACCEPTED, CASES, Step

Verdicts = set[tuple[str, str, str]]

TL_CHECK = ["tl", "check", "--format", "json"]
REFUSALS = {"syntax", "invalid-item", "invalid-config", "invalid-source", "source-unavailable", "edition-conflict"}
ADVICE = {
    "citation-changed", "dangling-mention", "format-outdated", "hidden-item", "idle-coverage", "ignored-directive",
    "ignored-key", "invalid-directive", "misread-value", "repeated-key", "stale-region", "truncated-text",
    "unchecked-link", "unloaded-item", "unused-alias", "idle-directive", "retired-mention", "uid-taken",
    *(page.stem for page in RULES.glob("code-*.md")),
}  # fmt: skip
# These examples are about flowline's own limits and its own configuration file.
NOT_FOR_TL = {"too-large", "unreadable"}


def verdict(code: str, severity: str, subject: str) -> tuple[str, str, str]:
    """tl names one item of one cycle, and passes an unknown severity through as no error."""
    return code, "error" if severity == "error" else "warning", "" if code == "grounding-cycle" else subject


def disagreement(root: Path, found: list[dict[str, Any]], flags: list[str]) -> str | None:
    ours: Verdicts = {verdict(f["code"], f["severity"], f["subject"]) for f in found if f["code"] not in ADVICE}
    run = run_in(root, [*TL_CHECK, *flags])
    if not run.stdout:
        is_refused = any(code in REFUSALS or code == "namespace-unresolved" for code, _, _ in ours)
        return None if is_refused else f"flowline finds {ours}, and tl stops: {run.stderr[-300:]}"
    theirs: Verdicts = {verdict(f["rule"], f["severity"], f["uid"]) for f in json.loads(run.stdout)}
    return None if ours == theirs else f"only flowline: {ours - theirs}; only tl: {theirs - ours}"


def own_findings(root: Path, flags: list[str]) -> list[dict[str, Any]]:
    """flowline also checks the projects below the root, which tl leaves alone."""
    return [finding for finding in flowline_findings(root, *flags) if finding["project"] == "."]


def compare(name: str, steps: list[Step], flags: list[str]) -> str | None:
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        for step in steps:
            step(root)
        found = own_findings(root, flags)
        if name in ACCEPTED:
            is_as_documented = not found and not run_in(root, TL_CHECK).stdout
            return None if is_as_documented else f"tl should crash and flowline pass, but it finds {found}"
        if name.startswith("advice ") and not any(f["code"] == name.split()[1].rstrip(":") for f in found):
            return f"the advice is missing from {found}"
        if any(f["code"] == "format-outdated" for f in found):
            if not (root / ".git").exists():
                commit(root)
            run_in(root, ["tl", "migrate"])
        return disagreement(root, found, flags)


def main() -> int:
    def laying_out(page: Path) -> Step:
        return lambda root: lay_out(page, root)

    pages = pages_starting_from("requirements") + pages_starting_from("borrowing")
    borrowing = laying_out(RULES / "examples" / "borrowing.md")
    examples = [(page.stem, [laying_out(page)]) for page in pages if page.stem not in NOT_FOR_TL]
    cases: list[tuple[str, list[Step], list[str]]] = [
        *((name, steps, []) for name, steps in examples),
        *((f"{name}, strictly", steps, ["--strict"]) for name, steps in examples),
        *((name, [borrowing, *steps], []) for name, steps in CASES.items()),
    ]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        outcomes = pool.map(lambda case: compare(*case), cases)
        faults = {name: fault for (name, _, _), fault in zip(cases, outcomes, strict=True) if fault}
    for name, fault in faults.items():
        print(f"{name}: {fault}")
    print(f"{len(cases) - len(faults)} passed, {len(faults)} failed")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
