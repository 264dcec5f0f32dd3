"""Runs the manual's hand-written probes against real pytest, Maven, Jest and Vitest projects.

Each project is probed sound, and then with a violation that must be blamed on the right bead and
line. Neither a broken set-up nor a generator that writes no code may be taken for a violation.
Run it with $FLOWLINE set, under a Python that has pytest, pytest-cov and uv. Maven's plugins come from Debian's
packages, which .ci/tools.sh installs. Jest and Vitest are fetched from npm into a scratch folder.
"""

from __future__ import annotations

import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

MANUAL = Path(__file__).resolve().parents[2] / "docs" / "probe.md"
DEBIAN_REPOSITORY = Path("/usr/share/maven-repo")
PLUGINS = ["maven-resources-plugin", "maven-compiler-plugin", "maven-surefire-plugin"]

PYPROJECT = '[project]\nname = "mill"\nversion = "1"\nrequires-python = ">=3.9"\ndependencies = []\n'

# Changes to a project that stop its tests, and are no fault of its code: a file, old text and new text.
BROKEN_SET_UPS = {
    "pytest": [
        ("pyproject.toml", "pythonpath", 'addopts = "--of-a-missing-plugin"\npythonpath'),
        ("pyproject.toml", "pythonpath", 'addopts = "--cov=json --cov-fail-under=99"\npythonpath'),
    ],
    "uv": [("pyproject.toml", "[]", '["no-such-package"]')],
    "maven": [
        ("pom.xml", "<artifactId>junit<", "<artifactId>no-such-artifact<"),
        ("pom.xml", "target>11<", "target>99<"),
    ],
    "jest": [("package.json", "jest --ci", "no-such-runner")],
}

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


def manual_probe(language: str) -> str:
    return MANUAL.read_text().split(f"```{language}\n")[1].split("```")[0]


def pytest_project(root: Path) -> Project:
    write(root / "pyproject.toml", '[tool.pytest.ini_options]\npythonpath = ["src"]\n')
    write(root / "src/mill.py", "def weigh(sack): return 500\ndef bake(sack): return weigh(sack) // 250\n")
    return Project("pytest", "src/mill.py", "bake.py", "python", "weight = 1\n")


def pytest_project_with(files: dict[str, str]) -> Callable[[Path], Project]:
    """The package is found only through these files."""

    def make(root: Path) -> Project:
        project = pytest_project(root)
        for name, text in {"pyproject.toml": PYPROJECT, **files}.items():
            write(root / name, text)
        return project

    return make


def venv_project(root: Path) -> Project:
    """The package is installed in .venv alone, which borrows this Python's pytest."""
    project = pytest_project_with({})(root)
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", root / ".venv"], check=True)
    write(next(root.glob(".venv/lib/*/site-packages")) / "mill.pth", f"{sysconfig.get_path('purelib')}\n{root}/src\n")
    return project


def uv_project(root: Path) -> Project:
    project = venv_project(root)
    write(root / "uv.toml", f'no-index = true\noffline = true\ncache-dir = "{root.parent / "uv-cache"}"\n')
    subprocess.run(["uv", "lock", "--quiet"], cwd=root, check=True)
    return project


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
    "pytest.ini": pytest_project_with({"pytest.ini": "[pytest]\npythonpath = src\n"}),
    "conftest": pytest_project_with({"conftest.py": "import sys\nsys.path.append('src')\n"}),
    "venv": venv_project,
    "uv": uv_project,
    "maven": maven_project,
    "jest": lambda root: npm_project(root, "jest@29", "jest --ci"),
    "vitest": lambda root: npm_project(root, "vitest@3 vite@6", "vitest --globals"),
}


def probe(root: Path, *words: str | Path) -> tuple[int, dict[str, Any]]:
    # This Python comes first, so that `python3 -m pytest` finds pytest.
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    command = [os.environ["FLOWLINE"], "probe", "b3.1", *words, "--source", "jsonl", "--format", "json"]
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
    manual = manual_probe(project.language)
    cases = [
        ("sound", sound, manual, (0, "pass", None)),
        ("kilograms for grams", sound.replace("500", "0.5"), manual, (1, "fail", "mill-w1")),
        ("a missing function", sound.replace("weigh", "measure"), manual, (1, "fail-unattributed", None)),
        ("nothing to run", sound, project.no_tests, (0, "advisory", None)),
    ]
    line = next(number for number, text in enumerate(manual.splitlines(), 1) if 'check("mill-w1"' in text)
    test = folder / project.probe_name
    results: list[bool] = []

    def record(case: str, agrees: bool, report: dict[str, Any]) -> None:
        results.append(agrees and report["runner"] == project.runner and not litter(root))
        print(f"{'ok' if results[-1] else 'FAILED'}: probe, {name}, {case}: {report['verdict']}", flush=True)
        if not results[-1]:
            print(f"left behind {litter(root)}\n{report['reason']}\n{report['runs'][-1:]}")

    for case, source, text, expected in cases:
        write(root / project.source, source)
        code, report = probe(root, "--test", write(test, text))
        was_run = not (report["reason"] or "").startswith("the test run could not start")
        is_located = not report["blamed"] or report["runs"][0]["records"][-1].get("at") == f"{test}:{line}"
        record(case, (code, report["verdict"], report["blamed"]) == expected and was_run and is_located, report)

    write(root / "flowline.toml", f'[probe]\ngenerator = ["cat", "{test}"]\n')
    write(test, f"Here is the test that you asked for.\n\n{manual}")
    report = probe(root)[1]
    record("a reply that starts with prose", report["reason"] == "the generated test is not valid code", report)

    for file, old, new in BROKEN_SET_UPS.get(name, []):
        before = (root / file).read_text()
        write(root / file, before.replace(old, new))
        code, report = probe(root, "--test", write(test, manual))
        record(f"a set-up with {new.splitlines()[0]}", (code, report["verdict"]) == (0, "advisory"), report)
        write(root / file, before)
    return results


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        results = [result for name in sys.argv[1:] or PROJECTS for result in check(name, Path(folder))]
    print(f"{results.count(True)} passed, {results.count(False)} failed")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
