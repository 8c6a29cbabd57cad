"""A fault run, as the tests and the command both make it."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from sqlalchemy import select

from benchmarks.cluster.faults import SESSION_SECONDS, FlakyLlm, Saboteur
from benchmarks.cluster.outcome import Outcome, discrepancies, read_outcome
from benchmarks.cluster.publisher import API_KEYS, Publisher
from benchmarks.cluster.workload import Workload, disturbed
from newsweave.cli.backends import open_database
from newsweave.config.settings import Settings
from newsweave.runtime.kafka.broker import Broker
from newsweave.storage.tables.runtime import dead_letters
from scripts.stack import Stack


def fault_settings(llm: FlakyLlm) -> dict[str, object]:
    return {"api_keys": API_KEYS, "llm_url": llm.url, "kafka_session_seconds": SESSION_SECONDS}


def fault_run(
    stack: Stack, saboteur: Saboteur, faults: Sequence[str], workload: Workload, reference: Outcome, seed: int
) -> dict[str, Any]:
    settings = Settings(**{name: value for name, value in stack.settings.items() if value != ""})
    database, publisher = open_database(settings), Publisher(stack.url, Broker(settings))
    sends = disturbed(workload.sends, seed)
    saboteur.run(faults, publisher, sends)
    # A replica that has just restarted opens its index at the first search.
    for _ in stack.replicas["ranking"]:
        publisher.get("/v1/readers/reader-0/feed")
    with database.transaction() as tx:
        letters = tx.rows(select(dead_letters))
    malformed = [line.decode() for send in sends if send.by_kafka for line in send.malformed]
    found = discrepancies(read_outcome(database), reference, workload, stack)
    # A client that repeats a send repeats its malformed message, so there may be more letters than these.
    found["malformed messages not dead-lettered"] = (
        Counter(malformed) - Counter(each.payload for each in letters)
    ).total()
    found["sound events dead-lettered"] = sum(each.payload not in malformed for each in letters)
    return {
        "events": sum(len(send.items) for send in workload.sends),
        "repeats": sum(len(send.items) for send in sends) - sum(len(send.items) for send in workload.sends),
        "malformed": sum(len(send.malformed) for send in sends),
        "faults": len(faults),
        "requests repeated": publisher.refusals,
        "dead letters": dict(Counter(f"{each.consumer}: {each.reason[:80]}" for each in letters)),
        "discrepancies": found,
    }
