"""Requires the installed beadloom to agree with the flow examples of docs/rules, and with what flowline writes."""

from __future__ import annotations

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from unittest.mock import patch

from beadloom.onboarding import composer, config_sync, flow_config, role_composer, role_duties, role_map

import pages

# A code, the file or duty that it is about, a role, and a severity.
Verdict = tuple[str, str, str | None, str]

# beadloom gives drift no code, only a sentence. The first phrase that occurs decides.
DRIFT = {
    "auto-managed section(s) stale": "auto-region-stale",
    "IDE adapter content is stale": "boilerplate-stale",
    "flow manifest is absent": "manifest-unusable",
    "composed body is stale": "artifact-stale",
    "hand-edited:": "artifact-hand-edited",
    "missing:": "artifact-missing",
    "unverified:": "artifact-unverified",
    "orphaned adapter": "role-file-orphaned",
    "expired on": "suppression-expired",
    "matches no rule": "suppression-unmatched",
}
UNNAMED = {"auto-region-stale", "manifest-unusable", "suppression-expired", "suppression-unmatched"}
ROLE_MAP = {"unmapped": "role-unmapped", "partial": "role-unmapped", "unbacked": "role-invented"}

CONFIGS = {
    "plain": "tools: [claude]\narchitecture: ddd\nstack: [python]\n",
    "translated": "tools: [claude, cursor]\narchitecture: fsd\nstack: [vuejs, typescript]\nlanguage: ru\n",
    "suppressing": "tools: claude\narchitecture: ddd\nstack: python\n"
    "overlays: {suppress: [{rule: Anti-patterns, reason: yes, until: 1.10}]}\n",
}


def beadloom_verdicts(root: Path) -> set[Verdict]:
    report = role_duties.duty_report(root)
    verdicts: set[Verdict] = {(f"duty-{one.kind}", one.duty, one.role, "error") for one in report.findings}
    for drift in config_sync.check_config_drift(root, None):
        if code := next((code for phrase, code in DRIFT.items() if phrase in drift.reason), None):
            severity = "error" if drift.severity == "error" else "warning"
            verdicts.add((code, "" if code in UNNAMED else drift.file, None, severity))
    return verdicts


def flowline_verdicts(root: Path, *flags: str) -> set[Verdict]:
    return {
        (one["code"], "" if one["code"] in UNNAMED else one["subject"] or "", one.get("role"), one["severity"])
        for one in pages.flowline_findings(root, *flags)
        if one["code"].startswith("duty-") or one["code"] in DRIFT.values()
    }


def require_equal(expected: object, found: object, what: str) -> None:
    if expected != found:
        raise AssertionError(f"{what}: beadloom has {expected!r:.400}, flowline has {found!r:.400}")


@contextmanager
def using_templates(templates: Path) -> Iterator[None]:
    """beadloom has no setting for its templates, so each module's copy of what it read from them is replaced."""
    roles = role_composer.roles_in(templates / "roles" / "core")
    replacements = {
        "templates_dir": lambda: templates,
        "ROLE_NAMES": roles,
        "AGENT_FILES": roles,
        "COMMAND_FILES": (),
        "_AGENTIC_FLOW_KINDS": (("agents", roles),),
    }
    modules = [module for name, module in sys.modules.items() if name.startswith("beadloom.")]
    with ExitStack() as stack:
        for module in modules:
            for name in replacements.keys() & vars(module).keys():
                stack.enter_context(patch.object(module, name, replacements[name]))
        yield


def page_agrees(page: Path, root: Path) -> None:
    pages.lay_out(page, root)
    with using_templates(root / "templates"):
        require_equal(beadloom_verdicts(root), flowline_verdicts(root), "verdicts")
        if page.stem in ROLE_MAP.values():
            found = role_map.role_map_report(root).findings
            expected = {(ROLE_MAP[one.kind], one.role, one.severity) for one in found}
            ours = {(one["code"], one["subject"], one["severity"]) for one in pages.flowline_findings(root)}
            require_equal(expected, ours, "the role map")


def real_templates_agree(config: str, root: Path) -> None:
    """Scaffolds with beadloom, changes every kind of fragment, and lets flowline repair the result."""
    templates = ("--templates", str(composer.templates_dir()))

    def flowline(*arguments: str) -> bytes:
        command = [os.environ["FLOWLINE"], *arguments, *templates]
        return subprocess.run(command, cwd=root, check=True, capture_output=True).stdout

    def beadloom(command: str) -> None:
        subprocess.run([Path(sys.executable).with_name("beadloom"), command], cwd=root, check=True, capture_output=True)

    (root / ".beadloom").mkdir()
    (root / ".beadloom" / "flow.yml").write_text(config, encoding="utf-8")
    beadloom("setup-agentic-flow")
    for label in ("roles/dev", "commands/checkpoint", "claude/CLAUDE", "docs/feature"):
        fragment = root / ".beadloom" / "flow" / f"{label}.md"
        fragment.parent.mkdir(parents=True)
        fragment.write_bytes("\ufeff\r\n## Ours, in __BEADLOOM_PROJECT_NAME__\r\n".encode())
    (root / ".claude" / "agents" / "test.md").unlink()
    require_equal(beadloom_verdicts(root), flowline_verdicts(root, *templates), "verdicts")

    report, ours = role_duties.duty_report(root), json.loads(flowline("duties", "--format", "json"))
    require_equal(list(report.role_files), ours["role_files"], "role files")
    omitted = [one["source"] for one in ours["not_inspected"]]
    require_equal([one.source for one in report.not_inspected], omitted, "not inspected")
    for label in (*report.inspected, "docs/feature"):
        kind, name = label.split("/")
        composed = composer.compose(kind, name, config=flow_config.resolve_flow_config(root), project_root=root)
        require_equal(composed.text.encode(), flowline("compose", kind, name), label)
    flowline("compose", "--write")
    beadloom("config-check")


def main() -> int:
    examples = pages.pages_starting_from("flow") + pages.pages_starting_from("adopted-flow")
    cases: dict[str, Callable[[Path], None]] = {
        page.stem: partial(page_agrees, page) for page in examples if page.stem != "templates-not-found"
    }
    cases |= {f"real templates, {name}": partial(real_templates_agree, text) for name, text in CONFIGS.items()}
    failed = 0
    for name, case in cases.items():
        with tempfile.TemporaryDirectory() as folder:
            try:
                case(Path(folder).resolve())
            except (AssertionError, subprocess.CalledProcessError) as error:
                failed += 1
                print(f"FAILED {name}: {error}")
    print(f"{len(cases) - failed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
