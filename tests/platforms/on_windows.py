"""Runs the Windows build under Wine, on the demo: on_windows.py LINUX_BINARY WINDOWS_BINARY."""

from __future__ import annotations

import json
import os
import queue
import shutil
import subprocess
import sys
import tempfile
import threading
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Any

LINUX, WINDOWS = [sys.argv[1]], ["wine", os.path.abspath(sys.argv[2])]
ITEM = "shop/requirements/SR-0002.yml"
TIMEOUT_SECONDS = 120


def run(binary: list[str], folder: Path, *words: str, **variables: str) -> subprocess.CompletedProcess[str]:
    command, environment = [*binary, *words], os.environ | variables
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, timeout=TIMEOUT_SECONDS)


def findings(binary: list[str], folder: Path, *paths: str, **variables: str) -> list[tuple[str, str, Any]]:
    report = json.loads(run(binary, folder, "check", *paths, "--format", "json", **variables).stdout)
    return sorted((one["file"], one["code"], json.dumps(one["range"])) for one in report["findings"])


def windows_path(path: Path) -> str:
    return "Z:" + str(path).replace("/", "\\")


class Server:
    def __init__(self, root: Path) -> None:
        self.process = subprocess.Popen([*WINDOWS, "server"], cwd=root, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.inbox: queue.Queue[dict[str, Any]] = queue.Queue()
        self.codes: dict[str, list[str]] = {}
        threading.Thread(target=self.listen, daemon=True).start()
        self.send("initialize", {"rootUri": f"file:///Z:{root}", "capabilities": {}}, id=1)
        assert "result" in self.inbox.get(timeout=TIMEOUT_SECONDS)
        self.send("initialized", {})

    def listen(self) -> None:
        assert self.process.stdout
        while header := self.process.stdout.readline():
            self.process.stdout.readline()
            self.inbox.put(json.loads(self.process.stdout.read(int(header.split(b":")[1]))))

    def send(self, method: str, params: object, **more: int) -> None:
        assert self.process.stdin
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
        self.process.stdin.flush()

    def expect(self, name: str, is_expected: Callable[[list[str]], bool]) -> None:
        """Waits until the codes last published for a file, in any letter case, are as expected."""
        while name.lower() not in self.codes or not is_expected(self.codes[name.lower()]):
            message = self.inbox.get(timeout=TIMEOUT_SECONDS)
            if message.get("method") == "textDocument/publishDiagnostics":
                file = message["params"]["uri"].rsplit("/", 1)[1].lower()
                self.codes[file] = [one["code"] for one in message["params"]["diagnostics"]]

    def close(self) -> None:
        assert self.process.stdin
        self.process.stdin.close()
        self.process.wait(timeout=TIMEOUT_SECONDS)


def the_demo_has_the_findings_that_it_has_on_linux(demo: Path) -> None:
    assert findings(WINDOWS, demo) == findings(LINUX, demo) != []


def a_file_named_in_another_case_is_judged(demo: Path) -> None:
    assert findings(WINDOWS, demo, ITEM.swapcase()) == findings(LINUX, demo, ITEM) != []


def a_glob_of_documents_ignores_case(demo: Path) -> None:
    config = demo / "standard/throughline.toml"
    config.write_text(config.read_text() + '\n[docs]\npaths = ["Docs/*.MD"]\n')
    (demo / "standard/docs").mkdir()
    (demo / "standard/docs/spec.md").write_text("<!-- tl:count normative -->\nold\n<!-- tl:end -->\n")
    assert ("standard/docs/spec.md", "stale-region") in [one[:2] for one in findings(WINDOWS, demo)]


def a_path_source_is_written_with_slashes(demo: Path) -> None:
    shutil.copytree(demo / "standard", demo / "other/copy")
    added = run(WINDOWS, demo / "shop", "source", "add", "copy", "--path", "..\\other\\copy")
    assert added.returncode == 0, added.stderr
    assert tomllib.loads((demo / "shop/throughline.toml").read_text())["sources"][-1]["path"] == "../other/copy"


def beadloom_is_found_on_the_path(demo: Path) -> None:
    expected, python = findings(LINUX, demo), demo.with_name("python")
    (demo / "flowline.toml").write_text((demo / "flowline.toml").read_text().replace("templates =", "# templates ="))
    shutil.move(demo / "templates", python / "Lib/site-packages/beadloom/onboarding/templates")
    (python / "Scripts").mkdir()
    (python / "Scripts/beadloom.exe").touch()
    # Wine spells the variable in capitals, and Windows does not.
    check = f"set PATH=&& set Path={windows_path(python / 'Scripts')}&& {windows_path(Path(WINDOWS[1]))}"
    assert findings(["wine", "cmd", "/c", *check.split()], demo) == expected


def the_server_sees_a_change_on_the_disk_and_a_file_opened_in_another_case(demo: Path) -> None:
    server, item = Server(demo), demo / ITEM
    try:
        server.expect(item.name, lambda codes: "dangling-link" in codes)
        item.write_text(item.read_text().replace("safe:SR-0020", "nowhere:SR-0002"))
        server.expect(item.name, lambda codes: "namespace-unresolved" in codes)
        text = item.read_text().replace("nowhere:SR-0002", "safe:SR-0404")
        document = {"uri": f"file:///z%3A{demo}/{ITEM.lower()}", "languageId": "yaml", "version": 1, "text": text}
        server.send("textDocument/didOpen", {"textDocument": document})
        server.expect(item.name, lambda codes: codes == ["dangling-link"])
    finally:
        server.close()


for case in (
    the_demo_has_the_findings_that_it_has_on_linux,
    a_file_named_in_another_case_is_judged,
    a_glob_of_documents_ignores_case,
    a_path_source_is_written_with_slashes,
    beadloom_is_found_on_the_path,
    the_server_sees_a_change_on_the_disk_and_a_file_opened_in_another_case,
):
    with tempfile.TemporaryDirectory() as scratch:
        made = run(WINDOWS, Path(scratch), "demo", "tour")
        assert made.returncode == 0, made.stderr
        case(Path(scratch).resolve() / "tour")
    print("ok", case.__name__.replace("_", " "))
