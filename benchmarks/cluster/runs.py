"""The two runs: one undisturbed and timed, one full of faults."""

import json
import time
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from itertools import cycle, islice
from typing import Any

from sqlalchemy import select

from benchmarks.cluster import timings
from benchmarks.cluster.faults import SESSION_SECONDS, FlakyLlm, Saboteur
from benchmarks.cluster.outcome import Outcome, discrepancies, read_outcome
from benchmarks.cluster.publisher import API_KEYS, Publisher
from benchmarks.cluster.traffic import Traffic
from benchmarks.cluster.workload import Workload, disturbed
from benchmarks.speed.embedded import wait_until_idle
from newsweave.config.settings import Settings
from newsweave.ingest.sources import SAMPLE
from newsweave.runtime.kafka.broker import Broker
from newsweave.storage.tables.runtime import dead_letters
from scripts.processes import Process
from scripts.stack import Stack


def news_run(
    stack: Stack, servers: Mapping[str, Sequence[Process]], workload: Workload, reference: Outcome, feeds: int
) -> dict[str, Any]:
    publisher, database = Publisher(stack.url), stack.open_database()
    processes = {**stack.replicas, **servers}
    readers = list(dict.fromkeys(reader for reader, _ in workload.clicks))
    waits: list[float] = []

    def send_all(path: str) -> None:
        for send in workload.sends:
            if send.path == path:
                publisher.send(send)
        publisher.settle()

    def warm_up() -> None:
        timings.feed_seconds(publisher, readers[:20])
        for replica in stack.replicas["ranking"]:
            wait_until_idle(replica)

    def read_feeds() -> None:
        waits.extend(timings.feed_seconds(publisher, list(islice(cycle(readers), feeds))))
        publisher.settle()

    phases: dict[str, Callable[[], object]] = {
        "the articles": lambda: send_all("/v1/articles"),
        "the interactions": lambda: send_all("/v1/events"),
        "the first feeds, and rendering every card": warm_up,
        "the feeds": read_feeds,
        "5 idle seconds": lambda: time.sleep(5),
    }
    costs = {f"cost of {name}": timings.cost(work, processes, database) for name, work in phases.items()}
    found = read_outcome(database)
    unseen = [json.loads(line) for line in SAMPLE.read_text().splitlines()[::4]]
    return costs | {
        "MB of memory": {name: timings.megabytes(each[0]) for name, each in processes.items()},
        "articles": len(found.articles),
        "history rows": len(found.histories),
        "discrepancies": discrepancies(found, reference, workload, stack),
        "feeds": feeds,
        "ms for a feed": timings.spread(waits),
        "ms of CPU for a feed": {
            name: round(1000 * costs["cost of the feeds"][name] / feeds, 2)
            for name in ("ranking", "narratives", "relay", "postgres")
        },
        "ms from a click to a feed that knows of it": timings.spread(
            [timings.seconds_from_click_to_feed(publisher, each) for each in readers[: feeds // 5]]
        ),
        "seconds from a post to a feed": timings.seconds_to_feed(publisher, unseen),
        **timings.recovery(publisher, stack),
    }


def fault_settings(llm: FlakyLlm) -> dict[str, object]:
    return {
        "api_keys": API_KEYS,
        "llm_url": llm.url,
        "llm_themes": True,
        "kafka_session_seconds": SESSION_SECONDS,
    }


def fault_run(
    stack: Stack, saboteur: Saboteur, faults: Sequence[str], workload: Workload, reference: Outcome, seed: int
) -> dict[str, Any]:
    settings = Settings(**{name: value for name, value in stack.settings.items() if value != ""})
    publisher, sends = Publisher(stack.url, Broker(settings)), disturbed(workload.sends, seed)
    with Traffic(publisher, sends, len(faults)) as traffic:
        losses = saboteur.run(faults, traffic)
    database, canaries = stack.open_database(), traffic.canaries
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
    withdrawn = {each["id"] for send in sends for each in send.items if "status" in each}
    found["live canaries missing from their feed"] = int(not canaries.shown())
    found["withdrawn articles served"] = canaries.leaks + sum(map(publisher.is_served, withdrawn))
    # Another replica would take over its work, and hide that it had gone.
    found["threads that died"] = sum(
        each.log.read_text().count("Exception in thread") for each in stack.processes
    )
    by_codec = Counter(send.codec or "none" for send in sends if send.by_kafka for _ in send.items)
    return {
        "events": sum(len(send.items) for send in workload.sends),
        "repeats": sum(len(send.items) for send in sends) - sum(len(send.items) for send in workload.sends),
        "malformed": sum(len(send.malformed) for send in sends),
        "through Kafka, by compression": dict(by_codec),
        "faults": len(faults),
        **losses,
        "withdrawals": len(withdrawn) + len(canaries.withdrawn),
        "searches for them": canaries.looks,
        "requests repeated": publisher.refusals,
        "dead letters": dict(Counter(f"{each.consumer}: {each.reason[:80]}" for each in letters)),
        "discrepancies": found,
    }
