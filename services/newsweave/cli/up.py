import logging
import os
import signal
import socket
import sys
from collections.abc import Sequence
from types import FrameType

import uvicorn

from newsweave.api.guards import check_address
from newsweave.cli.embedded import EmbeddedSystem, open_context
from newsweave.config.errors import SetupError
from newsweave.config.settings import Settings
from newsweave.ingest.sources import Feed, File

log = logging.getLogger(__name__)


class _Server(uvicorn.Server):
    def __init__(self, system: EmbeddedSystem) -> None:
        # No access log: its paths name readers.
        super().__init__(uvicorn.Config(system.app, log_level="warning", timeout_graceful_shutdown=10))
        self._stopping = system.context.stopping

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        """Ends the event streams too, for which the server would otherwise wait."""
        self._stopping.set()
        self.force_exit = self.should_exit and sig == signal.SIGINT
        self.should_exit = True


def serve(settings: Settings, sources: Sequence[File | Feed]) -> None:
    """Runs until SIGINT or SIGTERM, and then ends the process."""
    check_address(settings)
    with _bind(settings) as listener, open_context(settings) as context:
        system = EmbeddedSystem(context)
        system.start(sources)
        listener.listen()
        host = f"[{settings.host}]" if ":" in settings.host else settings.host
        log.info("Serving http://%s:%d/ from %s", host, listener.getsockname()[1], settings.data_dir)
        _Server(system).run([listener])
        system.runner.stop()
    # A model that is still generating or downloading cannot be interrupted, and its job is safe in SQL.
    sys.stderr.flush()
    os._exit(0)


def _bind(settings: Settings) -> socket.socket:
    """Binds before the models load, so that a port in use is reported at once."""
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
