import logging

from pydantic import ValidationError

from newsweave.runtime.metrics import DEAD_LETTERS
from newsweave.schemas.fields import first_problem
from newsweave.storage.tables.runtime import dead_letters
from newsweave.storage.transaction import Transaction

log = logging.getLogger(__name__)
MAX_REASON = 1_000
# Stands for the topic of a failed LLM job.
JOBS = "jobs"


def set_aside(tx: Transaction, consumer: str, topic: str, key: str, payload: str, error: Exception) -> None:
    detail = ": ".join(filter(None, first_problem(error))) if isinstance(error, ValidationError) else error
    reason = f"{type(error).__name__}: {detail}"[:MAX_REASON]
    log.error("%s dead-lettered an event: %s", consumer, reason)
    DEAD_LETTERS.labels(consumer).inc()
    tx.execute(
        dead_letters.insert().values(
            consumer=consumer, topic=topic, key=key, payload=payload, reason=reason, time=tx.now
        )
    )


def forget(tx: Transaction, topics: list[str], key: str) -> None:
    tx.execute(dead_letters.delete().where(dead_letters.c.topic.in_(topics), dead_letters.c.key == key))
