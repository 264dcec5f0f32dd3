"""Calls every tool of `flowline mcp` on the demo, started as each shipped configuration starts it."""

from __future__ import annotations

import asyncio
import json
import os
import subprocess
import tempfile
import tomllib
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

import mcp
from mcp.client.stdio import stdio_client

SHIPPED = Path(__file__).resolve().parents[2] / "editors" / "agents"


def shipped_commands() -> list[dict[str, Any]]:
    names = ["claude-code/.mcp.json", "gemini/settings.json", "cursor/mcp.json"]
    servers = [json.loads((SHIPPED / name).read_text())["mcpServers"] for name in names]
    servers.append(tomllib.loads((SHIPPED / "codex/config.toml").read_text())["mcp_servers"])
    return [one["flowline"] for one in servers]


@asynccontextmanager
async def connected(server: mcp.StdioServerParameters) -> AsyncIterator[Any]:
    if hasattr(mcp, "Client"):
        async with mcp.Client(stdio_client(server)) as client:
            assert client.protocol_version >= "2026-07-28", client.protocol_version
            yield client
    else:
        async with stdio_client(server) as streams, mcp.ClientSession(*streams) as session:
            await session.initialize()
            yield session


async def talk(client: Any, demo: Path) -> None:
    async def call(tool: str, **arguments: object) -> dict[str, Any]:
        result = (await client.call_tool(tool, arguments)).model_dump(by_alias=True)
        assert result["content"][0]["text"], tool
        return result["structuredContent"] or {"error": result["content"][0]["text"]}

    tools = [tool.model_dump(by_alias=True) for tool in (await client.list_tools()).tools]
    assert len(tools) == 9 and all(tool["annotations"]["readOnlyHint"] for tool in tools)

    assert "`project` chooses one" in (await call("show", ref="SR-0002"))["error"]
    assert "nothing at or below" in (await call("show", ref="SR-0002", project=".."))["error"]
    assert "missing field `ref`" in (await call("show", project="shop"))["error"]
    found = (await call("search", words="safe: A1.2", project="shop"))["items"][0]
    assert (await call("show", ref="safe:A1.2", project="shop"))["uid"] == found["uid"]
    assert (await call("trace", ref="SR-0002", project="shop"))["links"]
    assert (await call("query", filter="type == 'intent'", project="shop"))["items"]
    assert (await call("duties"))["findings"]
    assert (await call("compose", label="roles/dev"))["layers"]
    assert "## Remedy" in (await call("explain", code="orphan"))["page"]

    assert (await call("check", new=True))["findings"] == []
    added = [demo / f"shop/requirements/SR-{number}.yml" for number in range(1000, 1500)]
    for file in added:
        file.write_text(f"uid: {file.stem}\ntype: requirement\n")
    flood = await call("check", new=True)
    assert flood["total"]["findings"] >= 500 and len(json.dumps(flood)) < 50_000
    assert (await call("diff"))["items"][0]["change"] == "added"
    for file in added:
        file.unlink()


async def main(demo: Path) -> None:
    subprocess.run(["flowline", "demo", str(demo)], check=True, capture_output=True)
    git = ["git", "-C", str(demo), "-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    for arguments in (["init", "--quiet"], ["add", "--all"], ["commit", "--quiet", "--message=demo"]):
        subprocess.run(git + arguments, check=True)
    for command in shipped_commands():
        server = mcp.StdioServerParameters(**command, cwd=demo, env=dict(os.environ))
        async with connected(server) as client:
            await asyncio.wait_for(talk(client, demo), 120)
    print("every tool answers")


with tempfile.TemporaryDirectory() as scratch:
    asyncio.run(main(Path(scratch) / "demo"))
