"""How long a cluster takes, and what its work costs."""

import os
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from statistics import median

from sqlalchemy import func, select

from benchmarks.cluster.publisher import Publisher, until
from benchmarks.cluster.workload import PUBLISHER, Item, Send
from benchmarks.speed.comparison import percentile
from newsweave.storage.database import Database
from scripts.processes import Process
from scripts.stack import Stack

# Enough that every partition has one.
PROBING_READERS = 40


def spread(seconds: Sequence[float]) -> dict[str, float]:
    """In milliseconds."""
    return {"median": round(percentile(seconds, 50), 1), "p99": round(percentile(seconds, 99), 1)}


def feed_seconds(publisher: Publisher, readers: Sequence[str]) -> list[float]:
    """One at a time, through the gateway. Raises unless each is answered at the first try."""
    replies = (publisher.http.get(f"/v1/readers/{each}/feed").raise_for_status() for each in readers)
    return [reply.elapsed.total_seconds() for reply in replies]


def seconds_from_click_to_feed(publisher: Publisher, reader: str) -> float:
    """From before the POST of a click on the first card until a feed no longer offers that article."""

    def offered() -> list[str]:
        return [card["article"]["id"] for card in publisher.get(f"/v1/readers/{reader}/feed")["items"]]

    clicked = offered()[0]
    began = time.monotonic()
    publisher.send(Send("/v1/events", [{"type": "click", "reader_id": reader, "article_id": clicked}]))
    until(lambda: clicked not in offered(), pause=0.01)
    return time.monotonic() - began


def seconds_to_feed(publisher: Publisher, articles: list[Item]) -> dict[str, float]:
    """From before the POST until the feed of a reader who wants the article has it, as a card or a source."""

    def in_feed(article_id: str) -> bool:
        return article_id in publisher.http.get("/v1/readers/waiting/feed", params={"limit": 20}).text

    spans = []
    for article in articles:
        publisher.http.put("/v1/readers/waiting/interests", json={"interests": [article["title"]]})
        publisher.settle()
        began = time.monotonic()
        publisher.send(Send("/v1/articles", [article]))
        until(lambda article=article: in_feed(f"{PUBLISHER}:{article['id']}"), pause=0.05)
        spans.append(time.monotonic() - began)
    return {"median": round(median(spans), 2), "longest": round(max(spans), 2)}


def seconds_to_count_clicks(publisher: Publisher, label: str, disturb: Callable[[], object]) -> float:
    """From the disturbance until new clicks on every partition show in profiles."""
    readers = [f"{label}-{number}" for number in range(PROBING_READERS)]
    began = time.monotonic()
    disturb()
    publisher.send(
        Send("/v1/events", [{"type": "click", "reader_id": each, "article_id": "any"} for each in readers])
    )
    for reader in readers:
        until(lambda reader=reader: publisher.get(f"/v1/readers/{reader}/profile")["clicks"], pause=0.05)
    return round(time.monotonic() - began, 2)


def feeds_after_a_kill(publisher: Publisher, victim: Process) -> dict[str, float]:
    refusals, began = publisher.refusals, time.monotonic()
    victim.crash()
    publisher.get("/v1/readers/reader-0/feed")
    first = time.monotonic() - began
    for number in range(50):
        publisher.get(f"/v1/readers/reader-{number}/feed")
    return {"seconds to the next feed": round(first, 2), "failed of 51": publisher.refusals - refusals}


def cpu_seconds(process: Process) -> float:
    """With its children's, ended or not, since PostgreSQL forks for each connection."""
    children = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
    stats = []
    for pid in (*children, process.pid):
        # A child that has just ended is counted by its parent, which is therefore read last.
        with suppress(FileNotFoundError, ProcessLookupError):
            stats.append(Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split())
    return sum(int(ticks) for stat in stats for ticks in stat[11:15]) / os.sysconf("SC_CLK_TCK")


def megabytes(process: Process) -> int:
    return int(Path(f"/proc/{process.pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE") // 2**20


def cost(
    work: Callable[[], object], processes: Mapping[str, Sequence[Process]], database: Database
) -> dict[str, float]:
    """The seconds that it takes, the database's growth, and the CPU seconds of each kind of process."""

    def spent() -> dict[str, float]:
        with database.transaction() as tx:
            size = tx.value(select(func.pg_database_size(func.current_database())))
        cpu = {name: sum(map(cpu_seconds, each)) for name, each in processes.items()}
        return {"seconds": time.monotonic(), "database MB": size / 2**20, **cpu}

    before = spent()
    work()
    return {name: round(value - before[name], 2) for name, value in spent().items()}


def recovery(publisher: Publisher, stack: Stack) -> dict[str, object]:
    """Leaves one replica of profiles and one of ranking dead."""
    profiles = stack.replicas["profiles"][0]
    spans = {
        "undisturbed": seconds_to_count_clicks(publisher, "calm", lambda: None),
        "after SIGTERM": seconds_to_count_clicks(publisher, "term", profiles.stop),
    }
    joins = profiles.log.read_text().count("has partitions")
    profiles.start()
    profiles.wait(lambda: profiles.log.read_text().count("has partitions") > joins)
    spans["after kill -9"] = seconds_to_count_clicks(publisher, "kill", profiles.crash)
    feeds = feeds_after_a_kill(publisher, stack.replicas["ranking"][0])
    return {"seconds to count clicks": spans, "after kill -9 of a ranking replica": feeds}
