"""Servers as child processes on loopback."""

import os
import secrets
import shutil
import signal
import socket
import subprocess
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

SERVERS = Path(__file__).parents[1] / ".servers"
START_SECONDS = 600
_given_out: set[int] = set()


class Missing(Exception):
    """A program is not installed."""


def program(name: str) -> str:
    postgresql = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
    folders = [SERVERS / "tools/bin", *postgresql, os.environ["PATH"], "/usr/sbin"]
    if found := shutil.which(name, path=os.pathsep.join(map(str, folders))):
        return found
    raise Missing(f"{name} is not installed; `make servers` installs it")


def spare_port() -> int:
    """Below the range of outgoing connections, one of which could take it while its server restarts."""
    while True:
        port = 20_000 + secrets.randbelow(12_000)
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            if port not in _given_out:
                _given_out.add(port)
                return port


def listens(port: int) -> bool:
    with suppress(OSError), socket.create_connection(("127.0.0.1", port), timeout=1):
        return True
    return False


class Process:
    """A server that can be killed and started again. It writes to `log`."""

    stop_signal = signal.SIGTERM

    def __init__(self, command: Sequence[object], port: int, log: Path, **options: Any) -> None:
        self.command = list(map(str, command))
        self.port = port
        self.log = log
        self._options = options
        self._child: subprocess.Popen[bytes] | None = None

    def __enter__(self) -> Self:
        try:
            self.start()
            self.wait()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    @property
    def running(self) -> bool:
        return self._child is not None and self._child.poll() is None

    @property
    def pid(self) -> int:
        assert self._child
        return self._child.pid

    def start(self) -> None:
        with self.log.open("ab") as log:
            self._child = subprocess.Popen(
                self.command,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
                **self._options,
            )

    def is_ready(self) -> bool:
        return listens(self.port)

    def wait(self, ready: Callable[[], bool] | None = None) -> None:
        deadline = time.monotonic() + START_SECONDS
        while not (ready or self.is_ready)():
            if not self.running or time.monotonic() > deadline:
                raise RuntimeError(f"{self.log.stem} did not start:\n{self.log.read_text()[-3000:]}")
            time.sleep(0.05)

    def stop(self, how: signal.Signals | None = None) -> int | None:
        """Returns the exit status."""
        if not self._child:
            return None
        self._child.send_signal(how or self.stop_signal)
        try:
            return self._child.wait(60)
        except subprocess.TimeoutExpired:
            return self.stop(signal.SIGKILL)

    def crash(self) -> None:
        if self.running:
            os.killpg(self.pid, signal.SIGKILL)
        self.stop(signal.SIGKILL)
