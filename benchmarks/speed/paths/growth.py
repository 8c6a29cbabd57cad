"""The cost of one event as readers and articles grow tenfold. It takes several minutes."""

import sqlite3
import sys
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.speed.archive import Archive
from benchmarks.speed.comparison import Comparison
from benchmarks.speed.embedded import running
from benchmarks.speed.site import Site
from benchmarks.speed.traffic.events import first_clicks, interactions
from benchmarks.speed.traffic.posted import posted_cost
from newsweave.storage.database import DATABASE_FILE

READERS = (100_000, 1_000_000)
EVENTS = 50_000
ARTICLES = (10_000, 100_000)
SAMPLED_ARTICLES = 2_000


def measure(news: Path) -> Iterator[Comparison]:
    for grown in (readers, articles):
        with TemporaryDirectory() as folder:
            yield grown(Path(folder), Archive(news))


def readers(folder: Path, archive: Archive) -> Comparison:
    costs, known = [], 0
    with running(folder, training_enabled=False) as server:
        site = Site(server.port, archive)
        for count in READERS:
            site.send("/v1/events", first_clicks(range(known, count)), 5_000)
            _report_size(folder, known := count, "readers")
            cost = posted_cost(server, "/v1/events", interactions(EVENTS, count, 0.4, count), 5_000)
            costs.append(cost.cpu_seconds / EVENTS * 1e6)
    given = f"{READERS[1]:,} readers against {READERS[0]:,}"
    return Comparison("CPU for one interaction", given, costs[1], costs[0], "µs", at_most=1.5)


def articles(folder: Path, archive: Archive) -> Comparison:
    """Time runs forwards, so that each sample meets the articles of the weeks before it."""
    costs, stored = [], 0
    with running(folder, training_enabled=False) as server:
        site = Site(server.port, archive)
        in_order = [archive.article(number) for number in reversed(range(ARTICLES[-1]))]
        for count in ARTICLES:
            sample = in_order[count - SAMPLED_ARTICLES : count]
            site.send("/v1/articles?bulk=true", in_order[stored : count - len(sample)], 500)
            cost = posted_cost(server, "/v1/articles?bulk=true", sample, 500)
            costs.append(cost.cpu_seconds / len(sample) * 1e3)
            _report_size(folder, stored := count, "articles")
    given = f"{ARTICLES[1]:,} articles against {ARTICLES[0]:,}"
    return Comparison("CPU for one article", given, costs[1], costs[0], "ms", at_most=1.5)


def _report_size(folder: Path, count: int, things: str) -> None:
    """Of the pages in use, but for the outbox's, which are soon freed."""
    with closing(sqlite3.connect(folder / "data" / DATABASE_FILE)) as database:
        [(size,)] = database.execute("SELECT sum(pgsize) FROM dbstat WHERE name NOT LIKE '%outbox%'")
    print(f"Bytes on disk for each of {count:,} {things}: {size / count:,.0f}", file=sys.stderr)
