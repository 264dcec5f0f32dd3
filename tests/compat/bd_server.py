"""A private database for the real bd, for as long as a test needs it.

bd wants a Dolt server, which speaks MySQL's protocol. MySQL stands in for it, with empty tables and
procedures where Dolt keeps its history. So all of bd runs, except its versioning.
"""

from __future__ import annotations

import getpass
import re
import socket
import socketserver
import subprocess
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

SCHEMA = """\
CREATE DATABASE {0};
CREATE TABLE {0}.dolt_ignore (pattern VARCHAR(255) PRIMARY KEY, ignored BOOL);
CREATE TABLE {0}.dolt_status (table_name VARCHAR(255), staged BOOL, status TEXT);
CREATE TABLE {0}.dolt_remotes (name VARCHAR(255), url TEXT);
CREATE DEFINER = root@localhost PROCEDURE {0}.DOLT_ADD(a TEXT) DO 0;
CREATE DEFINER = root@localhost PROCEDURE {0}.DOLT_COMMIT(a TEXT, b TEXT) DO 0;
CREATE DEFINER = root@localhost PROCEDURE {0}.DOLT_AUTHOR(a TEXT, b TEXT, c TEXT, d TEXT) DO 0;
"""

# MySQL has no overloading, so a commit with an author goes to another name of the same length.
COMMIT_WITH_AUTHOR = re.compile(rb"(?<=CALL )DOLT_COMMIT(?=\(.*'--author')", re.DOTALL)


def pass_packets(source: socket.socket, target: socket.socket) -> None:
    """A packet starts with its length in three bytes, and a fourth that counts packets."""
    with suppress(OSError), source.makefile("rb") as packets:
        while header := packets.read(4):
            body = packets.read(int.from_bytes(header[:3], "little"))
            target.sendall(header + COMMIT_WITH_AUTHOR.sub(b"DOLT_AUTHOR", body))
    with suppress(OSError):
        target.shutdown(socket.SHUT_RDWR)


@contextmanager
def mysql(folder: Path, database: str) -> Iterator[Path]:
    """Yields the server's socket."""
    path, log, schema = folder / "socket", folder / "mysqld.log", folder / "schema.sql"
    schema.write_text(SCHEMA.format(database))
    command = ["mysqld", "--no-defaults", f"--user={getpass.getuser()}", f"--datadir={folder / 'data'}"]
    command += [f"--log-error={log}", "--innodb-use-native-aio=OFF"]
    if subprocess.run([*command, "--initialize-insecure"]).returncode != 0:
        raise SystemExit(f"mysqld made no database:\n{log.read_text()}")
    command += [f"--socket={path}", f"--init-file={schema}", "--skip-networking", "--mysqlx=OFF", "--sql-mode="]
    with subprocess.Popen([*command, "--skip-log-bin", "--innodb-flush-log-at-trx-commit=0"]) as server:
        try:
            deadline = time.monotonic() + 300
            while "ready for connections" not in log.read_text():
                if server.poll() is not None or time.monotonic() > deadline:
                    raise SystemExit(f"mysqld did not start:\n{log.read_text()}")
                time.sleep(0.1)
            yield path
        finally:
            server.kill()


@contextmanager
def serving(folder: Path, database: str) -> Iterator[int]:
    """Yields a port on the loopback interface."""
    with mysql(folder, database) as path:

        class Relay(socketserver.BaseRequestHandler):
            def handle(self) -> None:
                self.request.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                with socket.socket(socket.AF_UNIX) as server:
                    server.connect(str(path))
                    threading.Thread(target=pass_packets, args=(server, self.request), daemon=True).start()
                    pass_packets(self.request, server)

        with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Relay) as relay:
            relay.daemon_threads = True
            threading.Thread(target=relay.serve_forever, daemon=True).start()
            try:
                yield relay.server_address[1]
            finally:
                relay.shutdown()
