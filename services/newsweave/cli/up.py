import logging
from collections.abc import Sequence

from newsweave.cli.embedded import EmbeddedSystem, open_context
from newsweave.cli.serving import Server, address, bind, end_process
from newsweave.config.settings import Settings
from newsweave.ingest.sources import Feed, File

log = logging.getLogger(__name__)


def serve(settings: Settings, sources: Sequence[File | Feed]) -> None:
    """Runs until SIGINT or SIGTERM, and then ends the process."""
    logging.getLogger("newsweave").setLevel(settings.log_level.upper())
    with bind(settings) as listener, open_context(settings) as context:
        system = EmbeddedSystem(context)
        system.start(sources)
        listener.listen()
        log.info("Serving %s from %s", address(settings, listener), settings.data_dir)
        Server(system.app, context.stopping).run([listener])
        system.stop()
    end_process()
