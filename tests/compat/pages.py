"""Lays out the examples of docs/rules, whose notation docs/architecture.md describes."""

from __future__ import annotations

import json
import os
import re
import subprocess
from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path
from typing import Any

RULES = Path(__file__).resolve().parents[2] / "docs" / "rules"


def pages_starting_from(base: str) -> list[Path]:
    """The pages whose example starts from examples/BASE.md."""
    start = f"Starts from [{base}]"
    return [page for page in sorted(RULES.glob("*.md")) if start in page.read_text(encoding="utf-8")]


def lay_out(page: Path, root: Path) -> None:
    lines = iter(page.read_text(encoding="utf-8").splitlines())
    for line in lines:
        match line.split("`"):
            case ["", name, ":"]:
                (root / name).parent.mkdir(parents=True, exist_ok=True)
                (root / name).write_text(_fenced_block(lines), encoding="utf-8")
            case ["", name, " gains:"]:
                with (root / name).open("a", encoding="utf-8") as file:
                    file.write(_fenced_block(lines))
            case ["", name, " is deleted."]:
                (root / name).unlink()
            case ["", name, " has no final line break."]:
                (root / name).write_bytes((root / name).read_bytes().rstrip())
            case ["In ", name, ", ", old, " becomes ", new, "."]:
                text = (root / name).read_text(encoding="utf-8")
                (root / name).write_text(text.replace(old, new, 1), encoding="utf-8")
            case ["All of this is committed."]:
                commit(root)
            case ["All of this is committed as ", tag, "."]:
                commit(root)
                subprocess.run(["git", "-C", str(root), "tag", tag], check=True)
            case _:
                if base := re.fullmatch(r"Starts from \[.*\]\((.*)\)\.", line):
                    lay_out(page.parent / base[1], root)


def commit(root: Path) -> None:
    git = ["git", "-C", str(root), "-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    for arguments in (["init", "--quiet"], ["add", "--all"], ["commit", "--quiet", "--message=example"]):
        subprocess.run(git + arguments, check=True)


def run_in(root: Path, command: list[str]) -> subprocess.CompletedProcess[str]:
    """Runs a command in an example, with a source cache of its own."""
    variables = os.environ | {"TL_CACHE": str(root / ".cache")}
    return subprocess.run(
        command, cwd=root, env=variables, stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8"
    )


def flowline_findings(root: Path, *flags: str) -> list[dict[str, Any]]:
    """What the binary named by $FLOWLINE finds in a folder."""
    command = [os.environ["FLOWLINE"], "check", str(root), "--format", "json", *flags]
    findings: list[dict[str, Any]] = json.loads(run_in(root, command).stdout)["findings"]
    return findings


def _fenced_block(lines: Iterator[str]) -> str:
    opening = next(line for line in lines if line.startswith("```"))
    fence = opening[: opening.rindex("`") + 1]
    return "".join(f"{line}\n" for line in takewhile(lambda line: line != fence, lines))
