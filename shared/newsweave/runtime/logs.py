"""Logs as one JSON object a line."""

import json
import logging
from contextvars import ContextVar

from newsweave.schemas.fields import instant

# TOPIC/PARTITION/OFFSET of the first event of the batch in hand.
event_id: ContextVar[str] = ContextVar("event_id", default="")


class JsonFormatter(logging.Formatter):
    def __init__(self, service: str) -> None:
        super().__init__()
        self._service = service

    def format(self, record: logging.LogRecord) -> str:
        entry = {
            "time": instant(record.created).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "service": self._service,
            "logger": record.name,
            "message": record.getMessage(),
            "event_id": event_id.get(),
            "traceback": self.formatException(record.exc_info) if record.exc_info else None,
        }
        return json.dumps({name: value for name, value in entry.items() if value})


def log_as_json(service: str, level: str) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(JsonFormatter(service))
    logging.basicConfig(handlers=[handler], force=True)
    logging.captureWarnings(True)
    logging.getLogger("newsweave").setLevel(level.upper())
    # With a broker down it reports every attempt, ten times a second. The runtime reports the outage.
    logging.getLogger("aiokafka").setLevel(logging.INFO if level == "debug" else logging.CRITICAL)
