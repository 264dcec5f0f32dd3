"""Makes beads with the real bd, and probes them through it and through the export that it writes.

Run it with $FLOWLINE set and with bd and mysqld on the PATH, under a Python that has pytest.
"""

from __future__ import annotations

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import bd_server
from probe_runs import manual_probe, pytest_project, write

EXPORT = ".beads/issues.jsonl"


@dataclass(frozen=True)
class Tracker:
    root: Path
    environment: dict[str, str]

    def run(self, *command: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            command, cwd=self.root, env=self.environment, stdin=subprocess.DEVNULL, capture_output=True, text=True
        )

    def bd(self, *words: str) -> str:
        done = self.run("bd", *words)
        if done.returncode != 0:
            raise SystemExit(f"bd {' '.join(words)} failed:\n{done.stdout}{done.stderr}")
        return done.stdout

    def probe(self, *words: str) -> subprocess.CompletedProcess[str]:
        return self.run(os.environ["FLOWLINE"], "probe", *words)

    def report(self, *words: str) -> Any:
        done = self.probe(*words, "--format", "json")
        if not done.stdout:
            raise SystemExit(f"flowline printed no report: {done.stderr}")
        return json.loads(done.stdout)


def make_beads(tracker: Tracker, port: int) -> None:
    """mill-b3 is blocked by two beads, and mill-x9 waits for the epic whose children they are."""
    metadata = json.dumps({"coordinator": True, "probe": "probe_bake.py"})
    bd = tracker.bd
    bd("init", "-p", "mill", "--skip-hooks", "--server-host", "127.0.0.1", "--server-port", str(port))
    bd("create", "Flour", "--id", "mill-e0", "--type", "epic")
    bd("create", "Weigh", "--id", "mill-w1", "-d", "Output: grams")
    bd("create", "Grind", "--id", "mill-g2", "--design", "Two stones.", "--acceptance", "Nothing is lost.")
    bd("create", "Bake", "--id", "mill-b3", "--metadata", metadata, "-d", "Entry point: mill:bake")
    bd("create", "Gate", "--id", "mill-x9", "--metadata", metadata, "--waits-for", "mill-e0")
    for part in ("mill-w1", "mill-g2"):
        bd("dep", "add", "mill-b3", part)
        bd("dep", "add", part, "mill-e0", "--type", "parent-child")
    bd("close", "mill-w1")


def cases(tracker: Tracker) -> Iterator[tuple[str, object, object]]:
    """Each case's name, what flowline gave, and what was expected."""
    root, parts = tracker.root, ["mill-g2", "mill-w1"]
    touched = root / ".beads/last-touched"
    before = tracker.bd("export"), touched.read_text()

    report = tracker.report("b3")
    got = report["verdict"], report["source"], report["warnings"], (root / EXPORT).exists()
    yield "a pass with no export", got, ("pass", "bd", ["the dependency mill-g2 is still open"], False)
    listed = {row["bead"]: sorted(row["dependencies"]) for row in tracker.report("--list")}
    yield "blocks and waits-for", listed, {"mill-b3": parts, "mill-x9": parts}
    prompt = tracker.probe("mill-b3", "--print-prompt").stdout
    lacking = [text for text in ("mill:bake", "grams", "Two stones.", "Nothing is lost.") if text not in prompt]
    yield "the beads' text in the prompt", lacking, []

    write(root / "src/mill.py", (root / "src/mill.py").read_text().replace("500", "0.5"))
    yield "all coordinators", [report["blamed"] for report in tracker.report("--all")], ["mill-w1", "mill-w1"]
    yield "a closed bead to reopen", "bd reopen mill-w1" in tracker.probe("b3").stdout, True
    yield "nothing changed", (tracker.bd("export"), touched.read_text()), before
    yield "an unknown bead", tracker.probe("mill-zz").returncode, 2
    yield "a part of an id", tracker.probe("mill-b").returncode, 2

    tracker.bd("export", "-o", EXPORT)
    yield "the written export", tracker.report("--list", "--source", "jsonl"), tracker.report("--list")


def main() -> int:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        root, home = folder / "mill", folder / "home"
        home.mkdir()
        pytest_project(root)
        write(root / "probe_bake.py", manual_probe("python"))
        with bd_server.serving(folder, "mill") as port:
            # No setting of the user's reaches bd, so it talks to this server and to nothing else.
            environment = {"PATH": os.environ["PATH"], "HOME": str(home), "BEADS_ACTOR": "miller"}
            environment |= {"BEADS_DOLT_AUTO_START": "0", "BEADS_DOLT_SERVER_PORT": str(port)}
            tracker = Tracker(root, environment)
            tracker.run("git", "init").check_returncode()
            make_beads(tracker, port)
            results = list(cases(tracker))
    for case, got, expected in results:
        print(f"ok: bd, {case}" if got == expected else f"FAILED: bd, {case}: expected {expected}, got {got}")
    failed = sum(got != expected for _, got, expected in results)
    print(f"{len(results) - failed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
