"""How long a cluster takes, and what its work costs."""

import os
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

from benchmarks.cluster.publisher import Publisher, until
from benchmarks.cluster.workload import PUBLISHER, Item, Send
from scripts.servers import Process

# Enough that every partition has one.
PROBING_READERS = 40


def seconds_to_feed(publisher: Publisher, articles: list[Item]) -> dict[str, float]:
    """From before the POST until a feed has the article, as its card or as a source."""

    def in_feed(article_id: str) -> bool:
        return article_id in publisher.http.get("/v1/readers/newcomer/feed", params={"limit": 20}).text

    spans = []
    for article in articles:
        began = time.monotonic()
        publisher.send(Send("/v1/articles", [article]))
        until(lambda article=article: in_feed(f"{PUBLISHER}:{article['id']}"), pause=0.05)
        spans.append(time.monotonic() - began)
        publisher.settle()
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
    stats = [
        Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split() for pid in (process.pid, *children)
    ]
    return sum(int(ticks) for stat in stats for ticks in stat[11:15]) / os.sysconf("SC_CLK_TCK")


def megabytes(process: Process) -> int:
    return int(Path(f"/proc/{process.pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE") // 2**20
