"""Events and jobs that failed, kept with their reasons until they are redriven or grow old."""

import json
import logging
from collections import deque

from pydantic import ValidationError
from sqlalchemy import ColumnElement, select

from newsweave.config.durations import DAY
from newsweave.config.errors import Unavailable
from newsweave.config.settings import Settings
from newsweave.runtime import jobs
from newsweave.runtime.metrics import DEAD_LETTERS
from newsweave.schemas.fields import MAX_ID, first_problem
from newsweave.storage.tables.runtime import dead_letters
from newsweave.storage.transaction import Transaction

log = logging.getLogger(__name__)
MAX_REASON = 1_000
# Stands for the topic of a failed LLM job.
JOBS = "jobs"
# Stands for the consumer of an event that Kafka would not take.
RELAY = "relay"
FAILURES_A_MINUTE = 100


class FailureLimit:
    """Holds up a consumer that fails on event after event, so that a bad release cannot drain its topic."""

    def __init__(self) -> None:
        self._times: deque[float] = deque(maxlen=FAILURES_A_MINUTE)

    def spend(self, now: float, error: Exception) -> None:
        """Raises `Unavailable` if the event must stay in its topic for now."""
        if len(self._times) == FAILURES_A_MINUTE and 0 <= now - self._times[0] < 60:
            raise Unavailable(f"{FAILURES_A_MINUTE} events failed within a minute, and now {_reason(error)}")
        self._times.append(now)


def set_aside(tx: Transaction, consumer: str, topic: str, key: str, payload: str, error: Exception) -> None:
    reason = _reason(error)
    log.error("%s dead-lettered an event: %s", consumer, reason)
    DEAD_LETTERS.labels(consumer).inc()
    row = {"key": _storable(key)[:MAX_ID], "payload": _storable(payload), "reason": reason, "time": tx.now}
    tx.execute(dead_letters.insert().values(consumer=consumer, topic=topic, **row))


def redrive(tx: Transaction, *conditions: ColumnElement[bool]) -> int:
    """Gives the letters to the consumers that failed on them, and to no other. Returns how many."""
    letters = sorted(tx.rows(dead_letters.delete().where(*conditions).returning(dead_letters)))
    for letter in letters:
        if letter.topic == JOBS:
            kind = jobs.Kind[letter.consumer.upper()]
            jobs.enqueue(tx, [jobs.Job(kind, letter.key, json.loads(letter.payload)["revision"])])
        else:
            only_for = None if letter.consumer == RELAY else letter.consumer
            tx.emit_encoded(letter.topic, [(letter.key, letter.payload)], only_for)
    return len(letters)


def forget(tx: Transaction, topics: list[str], key: str) -> None:
    tx.execute(dead_letters.delete().where(dead_letters.c.topic.in_(topics), dead_letters.c.key == key))


def expire(settings: Settings, tx: Transaction) -> None:
    tx.execute(dead_letters.delete().where(dead_letters.c.time < tx.now - settings.dead_letter_days * DAY))
    newest_first = select(dead_letters.c.id).order_by(dead_letters.c.id.desc())
    if surplus := tx.value(newest_first.offset(settings.max_dead_letters).limit(1)):
        tx.execute(dead_letters.delete().where(dead_letters.c.id <= surplus))


def _reason(error: Exception) -> str:
    detail = ": ".join(filter(None, first_problem(error))) if isinstance(error, ValidationError) else error
    return _storable(f"{type(error).__name__}: {detail}"[:MAX_REASON])


def _storable(text: str) -> str:
    """A letter that the database refused would block its partition for good."""
    return text.encode(errors="backslashreplace").decode().replace("\x00", "\\x00")
