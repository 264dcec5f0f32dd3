"""Runs the manual's hand-written probes against real pytest, Maven, Jest and Vitest projects.

Each project is probed sound, and then with a violation that must be blamed on the right bead.
Run it with $FLOWLINE set, under a Python that has pytest. Maven's plugins come from Debian's
packages, which .ci/tools.sh installs. Jest and Vitest are fetched from npm into a scratch folder.
"""

from __future__ import annotations

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

MANUAL = Path(__file__).resolve().parents[2] / "docs" / "probe.md"
DEBIAN_REPOSITORY = Path("/usr/share/maven-repo")
PLUGINS = ["maven-resources-plugin", "maven-compiler-plugin", "maven-surefire-plugin"]

BEADS = [
    {"id": "mill-w1", "title": "Weigh", "status": "closed", "description": "Output: grams"},
    {"id": "mill-g2", "title": "Grind", "status": "closed", "description": "Output: grams of flour"},
    {
        "id": "mill-b3.1",
        "title": "Bake",
        "description": "Entry point: bake",
        "metadata": {"coordinator": True},
        "dependencies": [{"depends_on_id": bead, "type": "blocks"} for bead in ("mill-w1", "mill-g2")],
    },
]


@dataclass(frozen=True)
class Project:
    runner: str
    source: str
    """The file in which `weigh` returns 500."""
    probe_name: str
    language: str
    """That of the manual's fenced block."""
    no_tests: str
    """A test file in which the runner finds nothing to run."""


def write(path: Path, text: str) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def pytest_project(root: Path) -> Project:
    write(root / "pyproject.toml", '[tool.pytest.ini_options]\npythonpath = ["src"]\n')
    write(root / "src/mill.py", "def weigh(sack): return 500\ndef bake(sack): return weigh(sack) // 250\n")
    return Project("pytest", "src/mill.py", "bake.py", "python", "weight = 1\n")


def newest(artifact: str) -> str:
    versions = [path.name for path in (DEBIAN_REPOSITORY / artifact).iterdir() if re.fullmatch(r"[\d.]+", path.name)]
    return max(versions, key=lambda version: [int(part) for part in version.split(".")])


def maven_project(root: Path) -> Project:
    artifacts = [f"org/apache/maven/plugins/{plugin}" for plugin in PLUGINS] + ["junit/junit"]
    if not (shutil.which("mvn") and shutil.which("javac") and all((DEBIAN_REPOSITORY / a).is_dir() for a in artifacts)):
        raise SystemExit("Maven, a JDK or Debian's Maven plugins are missing. .ci/tools.sh installs them.")
    plugins = "".join(
        f"<plugin><artifactId>{plugin}</artifactId><version>{newest(artifact)}</version></plugin>"
        for plugin, artifact in zip(PLUGINS, artifacts, strict=False)
    )
    write(
        root / "pom.xml",
        f"""<project><modelVersion>4.0.0</modelVersion>
  <groupId>example</groupId><artifactId>mill</artifactId><version>1</version>
  <properties><maven.compiler.source>11</maven.compiler.source><maven.compiler.target>11</maven.compiler.target></properties>
  <dependencies><dependency>
    <groupId>junit</groupId><artifactId>junit</artifactId><version>{newest("junit/junit")}</version><scope>test</scope>
  </dependency></dependencies>
  <build><plugins>{plugins}</plugins></build>
</project>""",
    )
    settings = write(
        root / ".mvn/settings.xml",
        f"""<settings><localRepository>{root.parent / "m2"}</localRepository>
  <mirrors><mirror><id>debian</id><mirrorOf>*</mirrorOf><url>{DEBIAN_REPOSITORY.as_uri()}</url></mirror></mirrors>
</settings>""",
    )
    write(root / ".mvn/maven.config", f"--settings={settings}\n")
    write(
        root / "src/main/java/mill/Mill.java",
        """package mill;
public class Mill {
    public static double weigh(String sack) { return 500; }
    public static double bake(String sack) { return weigh(sack) / 250; }
}""",
    )
    return Project("mvn", "src/main/java/mill/Mill.java", "BakeProbe.java", "java", "public class BakeProbe {}\n")


def npm_project(root: Path, package: str, script: str) -> Project:
    write(root / "package.json", json.dumps({"private": True, "scripts": {"test": script}}))
    subprocess.run(
        ["npm", "install", "--silent", "--no-audit", "--no-fund", "--save-dev", *package.split()], cwd=root, check=True
    )
    write(root / "src/mill.js", "exports.weigh = () => 500;\nexports.bake = (sack) => exports.weigh(sack) / 250;\n")
    write(root / "test/other.spec.js", 'test("is not run by a probe", () => expect(1).toBe(2));\n')
    return Project("npm", "src/mill.js", "bake.js", "javascript", "const weight = 1;\n")


PROJECTS: dict[str, Callable[[Path], Project]] = {
    "pytest": pytest_project,
    "maven": maven_project,
    "jest": lambda root: npm_project(root, "jest@29", "jest"),
    "vitest": lambda root: npm_project(root, "vitest@3 vite@6", "vitest --globals"),
}


def probe(root: Path, test: Path) -> tuple[int, dict[str, Any]]:
    # This Python comes first, so that `python3 -m pytest` finds pytest.
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    command = [os.environ["FLOWLINE"], "probe", "b3.1", "--test", str(test), "--source", "jsonl", "--format", "json"]
    done = subprocess.run(command, cwd=root, env={**os.environ, "PATH": path}, capture_output=True, text=True)
    if not done.stdout:
        raise SystemExit(f"flowline printed no report: {done.stderr}")
    return done.returncode, json.loads(done.stdout)


def litter(root: Path) -> list[Path]:
    found = (path for path in root.rglob("*") if "node_modules" not in path.parts)
    return [path for path in found if "probe" in path.name.lower() or path.name in ("__pycache__", ".pytest_cache")]


def check(name: str, folder: Path) -> list[bool]:
    root = folder / name
    write(root / ".beads/issues.jsonl", "".join(f"{json.dumps(bead)}\n" for bead in BEADS))
    project = PROJECTS[name](root)
    sound = (root / project.source).read_text()
    manual = MANUAL.read_text().split(f"```{project.language}\n")[1].split("```")[0]
    cases = [
        ("sound", sound, manual, (0, "pass", None)),
        ("kilograms for grams", sound.replace("500", "0.5"), manual, (1, "fail", "mill-w1")),
        ("a missing function", sound.replace("weigh", "measure"), manual, (1, "fail-unattributed", None)),
        ("nothing to run", sound, project.no_tests, (0, "advisory", None)),
    ]
    results: list[bool] = []
    for case, source, test, expected in cases:
        write(root / project.source, source)
        code, report = probe(root, write(folder / project.probe_name, test))
        got = code, report["verdict"], report["blamed"]
        was_run = not (report["reason"] or "").startswith("the test run could not start")
        agrees = got == expected and was_run and report["runner"] == project.runner and not litter(root)
        print(f"{'ok' if agrees else 'FAILED'}: probe, {name}, {case}: {report['verdict']}", flush=True)
        if not agrees:
            print(f"expected {expected}, got {got}, left behind {litter(root)}\n{report['runs'][-1]['output']}")
        results.append(agrees)
    return results


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        results = [result for name in sys.argv[1:] or PROJECTS for result in check(name, Path(folder))]
    print(f"{results.count(True)} passed, {results.count(False)} failed")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
