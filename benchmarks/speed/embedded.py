"""`newsweave up` as a child process, and a client light enough not to be what is measured."""

import json
import os
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from http.client import HTTPConnection
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.cluster.timings import cpu_seconds
from scripts.processes import Process, listens, spare_port
from scripts.stack import COMMAND, environment

ACCEPTED = (200, 202, 204)


class Client:
    """One connection, kept alive."""

    def __init__(self, port: int, credential: str = "") -> None:
        self._headers = {"Authorization": f"Bearer {credential}"} if credential else {}
        self._connection = HTTPConnection("127.0.0.1", port, timeout=600)

    def send(self, method: str, path: str, body: bytes | None = None) -> tuple[int, bytes]:
        headers = self._headers | ({"Content-Type": "application/json"} if body else {})
        self._connection.request(method, path, body, headers)
        reply = self._connection.getresponse()
        return reply.status, reply.read()

    def call(self, path: str, payload: object = None) -> Any:
        """Posts the payload if there is one. Raises unless the server accepts."""
        body = None if payload is None else json.dumps(payload).encode()
        status, answer = self.send("POST" if body else "GET", path, body)
        if status not in ACCEPTED:
            raise RuntimeError(f"{path} answered {status}: {answer[:300]!r}")
        return json.loads(answer)

    def settle(self) -> None:
        """Waits until every service has handled all that was accepted."""
        while any(any(self.call("/v1/status")["lag"].values()) for _ in range(2)):
            time.sleep(0.02)


@contextmanager
def running(folder: Path, command: Sequence[str] = (COMMAND,), **settings: object) -> Iterator[Process]:
    """Yields once it is ready. The LLM is off unless `settings` say otherwise."""
    port = spare_port()
    arguments = [*command, "up", "--data-dir", folder / "data", "--port", port]
    variables = environment({"llm_enabled": False, **settings})
    with Process(arguments, port, folder / "newsweave.log", env=variables) as server:
        server.wait(lambda: listens(port) and Client(port).send("GET", "/readyz")[0] == 200)
        yield server


@contextmanager
def data_folder(name: str) -> Iterator[Path]:
    """With BENCH_DIR set, it is kept there, and a later run need not fill it again."""
    with TemporaryDirectory() as temporary:
        folder = Path(os.environ.get("BENCH_DIR", temporary)) / name
        folder.mkdir(parents=True, exist_ok=True)
        yield folder


def wait_until_idle(server: Process, seconds: float = 3) -> None:
    """Until it has rendered its cards, and so uses next to no CPU."""
    spent = -1.0
    while (now := cpu_seconds(server)) - spent > seconds / 10:
        spent = now
        time.sleep(seconds)


def megabytes(server: Process, field: str = "VmRSS") -> float:
    lines = Path(f"/proc/{server.pid}/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(field)) * 1024 / 1e6
