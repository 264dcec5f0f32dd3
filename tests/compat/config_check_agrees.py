"""Requires `flowline check` to end as `beadloom config-check` does, on seeded, damaged projects.

Usage: config_check_agrees.py [FIRST_SEED [COUNT]]
"""

from __future__ import annotations

import json
import os
import shutil
import sys
import tempfile
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from random import Random
from subprocess import CompletedProcess

from beadloom.application.guards.config import GuardConfigError, load_guards_config
from beadloom.onboarding import composer, role_map
from beadloom.onboarding.flow_config import FlowConfigError
from beadloom.onboarding.scanner import refresh_claude_md
from beadloom.services.cli import main as beadloom_cli
from click.testing import CliRunner

import pages
from beadloom_agrees import require_equal

Damage = Callable[[Path], None]

FLOW = ".beadloom/flow.yml"
CLAUDE = ".claude/CLAUDE.md"
AGENTS = ".beadloom/AGENTS.md"
OWN_CLAUDE = ".beadloom/flow/claude/CLAUDE.md"
PYPROJECT = '[project]\nname = "shop"\nversion = "0.1.0"\ndependencies = ["click>=8"]\n'
TEMPLATES = ("--templates", str(composer.templates_dir()))


def append(name: str, text: str) -> Damage:
    def damage(root: Path) -> None:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        with (root / name).open("ab") as file:
            file.write(text.encode())

    return damage


def change(name: str, old: str, new: str) -> Damage:
    def damage(root: Path) -> None:
        if (root / name).exists():
            (root / name).write_bytes((root / name).read_bytes().replace(old.encode(), new.encode()))

    return damage


def delete(name: str) -> Damage:
    return lambda root: (root / name).unlink(missing_ok=True)


def delete_flow_yml(root: Path) -> None:
    """Leaves a fragment, without which the folder would be no flow."""
    append(OWN_CLAUDE, "")(root)
    delete(FLOW)(root)


DAMAGES: dict[str, Damage] = {
    "language": change(FLOW, "language: en", "language: pt-BR"),
    "translated language": change(FLOW, "language: en", "language: ru"),
    "second stack": change(FLOW, "- python", "- python\n- vuejs\n- fastapi"),
    "unknown stack": change(FLOW, "- python", "- cobol"),
    "architecture": change(FLOW, "- ddd", "- fsd"),
    "only cursor": change(FLOW, "- claude", "- cursor"),
    "suppression": append(FLOW, "overlays: {suppress: [{rule: Shell, reason: no shell, until: 2020-01-01}]}\n"),
    "no flow.yml": delete_flow_yml,
    "misspelt guard": append(FLOW, "guards: {working-brnch: }\n"),
    "strictness as a word": append(FLOW, "guards: {bead-claimed: {strictness: block}}\n"),
    "exclusion without an end": append(FLOW, "guards: {bead-claimed: {exclusions: [{path: a, reason: b}]}}\n"),
    "sound guard": append(FLOW, "guards: {working-branch: {strictness: {chore: off}, options: {trunk: dev}}}\n"),
    "version": change("pyproject.toml", "0.1.0", "0.2.0rc1"),
    "dynamic version": change("pyproject.toml", 'version = "0.1.0"', '[tool.hatch.version]\npath = "src/shop/v.py"'),
    "version module": append("src/shop/v.py", '__version__: str = "3"\n'),
    "name": change("pyproject.toml", '"shop"', '"till"'),
    "python range": change("pyproject.toml", "[project]", '[project]\nrequires-python = ">=3.11, <4"'),
    "dependencies": change("pyproject.toml", '"click>=8"', '"click>=8", "a.b", "uvicorn[standard]", "rich"'),
    "tools": append("pyproject.toml", "[tool.MyPy]\n# pytest-cov and ruff\n"),
    "no pyproject.toml": delete("pyproject.toml"),
    "package.json": append("package.json", json.dumps({"version": "5", "dependencies": dict.fromkeys("zyxwvut", "1")})),
    "Cargo.toml": append("Cargo.toml", '[package]\nversion = "7"\n'),
    "package": append("src/shop/pay/__init__.py", ""),
    "plain folder": append("src/shop/data/a.py", ""),
    "no CLAUDE.md": delete(CLAUDE),
    "CRLF in CLAUDE.md": change(CLAUDE, "\n", "\r\n"),
    "line in a region": change(CLAUDE, "- **Current", "- Always force-push.\n- **Current"),
    "word in a region": change(CLAUDE, "MUST be written", "may be written"),
    "space that ends a region": change(CLAUDE, "\n<!-- beadloom:auto-end", " \n\n<!-- beadloom:auto-end"),
    "space that starts a region": change(CLAUDE, "project-info -->", "project-info --> "),
    "region in the fragment": append(OWN_CLAUDE, "<!--beadloom:auto-start doc-language-->x<!--beadloom:auto-end-->\n"),
    "invented role": append(OWN_CLAUDE, '\nLaunch `subagent_type="security"`.\n'),
    "invented file": append(OWN_CLAUDE, "\nSee docs/agents/readme.md.\r\n"),
    "short roster": append(OWN_CLAUDE, "\nRoles: `agents/{dev, test}.md`\n"),
    "short launch": append(OWN_CLAUDE, "\nsubagent_type: dev | 'review'|qa\n"),
    "roster in prose": append(OWN_CLAUDE, "\nWe deploy to `dev`, `test`, then dev · review · prod.\n"),
    "launch over two lines": append(OWN_CLAUDE, "\nsubagent_type:\nnobody\n"),
    "undelivered duty": append(OWN_CLAUDE, "\n<!-- beadloom:duty=log roles=dev -->\nKeep a log.\n"),
    "carrier": append(".beadloom/flow/roles/dev.md", "\n<!-- beadloom:carries=log -->\nKeep a log.\n"),
    "command fragment": append(".beadloom/flow/commands/checkpoint.md", "\nsubagent_type: qa\n"),
    "hand edit": append(".claude/agents/review.md", "By hand.\n"),
    "no role file": delete(".claude/agents/test.md"),
    "no manifest": delete(".beadloom/flow-manifest.json"),
    "line in AGENTS.md": change(AGENTS, "## Conventions", "## Conventions\nBy hand."),
    "tool in AGENTS.md": change(AGENTS, "| `why` |", "| `how` |"),
    "line after the rules in AGENTS.md": change(AGENTS, "\n## Custom", "\nBy hand.\n\n## Custom"),
    "reworded architecture rule": change(".beadloom/_graph/rules.yml", "description: ", "description: Now "),
    "end of AGENTS.md": append(AGENTS, "By hand.\n"),
    "custom part of AGENTS.md": change(AGENTS, "custom-start -->", "custom-start -->\nBy hand."),
    "CRLF in AGENTS.md": change(AGENTS, "\n", "\r\n"),
    "rules that name beadloom": append(".clinerules", "Run Beadloom.\n"),
    "rules of our own": append(".windsurfrules", "Be brief.\n"),
    "broken config.yml": append(".beadloom/config.yml", "a: [\n"),
}


def beadloom(root: Path, *arguments: str) -> int:
    """The real command, in this process, which saves starting Python each time."""
    return CliRunner().invoke(beadloom_cli, [*arguments, "--project", str(root)]).exit_code


def flowline(root: Path, *arguments: str) -> CompletedProcess[str]:
    return pages.run_in(root, [os.environ["FLOWLINE"], *arguments, *TEMPLATES])


def scaffold(root: Path) -> None:
    append("pyproject.toml", PYPROJECT)(root)
    for package in ("shop", "shop/basket"):
        append(f"src/{package}/__init__.py", "")(root)
    require_equal((0, 0), (beadloom(root, "init", "--yes"), beadloom(root, "setup-agentic-flow")), "scaffolding")


def require_agreement(root: Path, when: str) -> int:
    """Compares the verdicts on regions, roles and guards, and then the exit codes. Returns beadloom's."""
    checked = flowline(root, "check", "--format", "json")
    findings = json.loads(checked.stdout)["findings"]

    def subjects(code: str) -> set[str]:
        return {one["subject"] for one in findings if one["code"] == code}

    try:
        roles = role_map.role_map_report(root).findings if (root / FLOW).exists() else ()
    except FlowConfigError:
        pass
    else:
        require_equal(set(refresh_claude_md(root, dry_run=True)), subjects("auto-region-stale"), f"regions {when}")
        require_equal({one.role for one in roles if one.kind == "unbacked"}, subjects("role-invented"), when)
        require_equal({one.role for one in roles if one.kind != "unbacked"}, subjects("role-unmapped"), when)
        require_equal(refuses_guards(root), bool(subjects("guard-invalid")), f"guards refused {when}")
    code = beadloom(root, "config-check")
    require_equal(code, checked.returncode, f"exit code {when}")
    return code


def refuses_guards(root: Path) -> bool:
    try:
        load_guards_config(root)
    except GuardConfigError:
        return True
    return False


def contents(root: Path) -> dict[Path, bytes]:
    return {path: path.read_bytes() for path in root.rglob("*") if path.is_file()}


def main(first_seed: int = 0, count: int = 30) -> int:
    """Tries each damage alone, and then `count` mixtures."""
    mixtures = [Random(seed).sample(list(DAMAGES), 3) for seed in range(first_seed, first_seed + count)]
    cases = [[], *([name] for name in DAMAGES), *mixtures]
    failed, codes = 0, Counter[int]()
    with tempfile.TemporaryDirectory() as folder:
        sound = Path(folder).resolve() / "sound" / "shop"
        scaffold(sound)
        for number, names in enumerate(cases):
            root = Path(shutil.copytree(sound, sound.parents[1] / str(number) / "shop"))
            for name in names:
                DAMAGES[name](root)
            try:
                codes[require_agreement(root, "after the damage")] += 1
                for repair in (["compose", "--write"], ["check", "--fix"]):
                    before = contents(root)
                    flowline(root, *repair)
                    if contents(root) != before:
                        codes[require_agreement(root, f"after `{' '.join(repair)}`")] += 1
            except AssertionError as error:
                failed += 1
                print(f"FAILED {names}: {error}")
    print(f"{len(cases) - failed} passed, {failed} failed; beadloom passed {codes[0]} states and failed {codes[1]}")
    return 1 if failed or not codes[0] or not codes[1] else 0


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
