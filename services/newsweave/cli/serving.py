"""The HTTP server of a process."""

import gc
import os
import signal
import socket
import sys
import threading
from types import FrameType
from typing import NoReturn

import uvicorn
from anyio.to_thread import current_default_thread_limiter
from fastapi import FastAPI

from newsweave.api.guards import check_address
from newsweave.config.errors import SetupError
from newsweave.config.settings import Settings


class Server(uvicorn.Server):
    def __init__(self, app: FastAPI, stopping: threading.Event, threads: int = 40) -> None:
        """Requests beyond `threads` wait their turn, and hold no connection to the database meanwhile."""
        super().__init__(
            uvicorn.Config(
                app,
                log_config=None,
                log_level="warning",  # No access log: its paths name readers.
                timeout_keep_alive=75,  # Longer than a proxy's, so that the proxy is the one to close.
                timeout_graceful_shutdown=10,
            )
        )
        self._stopping = stopping
        self._threads = threads
        # A full collection of the libraries' and the roster's objects would stall every request.
        gc.freeze()
        gc.set_threshold(20_000, 20, 100)
        # A request gives up the GIL at each query, and by default a busy consumer then keeps it for 5 ms.
        sys.setswitchinterval(0.0005)

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        current_default_thread_limiter().total_tokens = self._threads
        await super().startup(sockets)

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        """Ends the event streams too, for which the server would otherwise wait."""
        self._stopping.set()
        self.force_exit = self.should_exit and sig == signal.SIGINT
        self.should_exit = True


def bind(settings: Settings) -> socket.socket:
    """Binds before the models load, so that a port in use is reported at once."""
    check_address(settings)
    listener = socket.socket(
        socket.AF_INET6 if ":" in settings.host else socket.AF_INET, proto=socket.IPPROTO_TCP
    )
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    try:
        listener.bind((settings.host, settings.port))
    except OSError as error:
        listener.close()
        raise SetupError(
            f"Cannot listen on {settings.host}:{settings.port}: {error.strerror}. Try another --port."
        ) from None
    return listener


def address(settings: Settings, listener: socket.socket) -> str:
    host = f"[{settings.host}]" if ":" in settings.host else settings.host
    return f"http://{host}:{listener.getsockname()[1]}/"


def end_process() -> NoReturn:
    """A model that is still generating or downloading cannot be interrupted, and its job is safe in SQL."""
    sys.stderr.flush()
    os._exit(0)
