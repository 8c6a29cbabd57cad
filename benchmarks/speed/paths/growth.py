"""The cost of one event and of a feed as articles, and then readers, grow tenfold."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from benchmarks.speed.archive import Archive
from benchmarks.speed.comparison import Comparison, percentile
from benchmarks.speed.embedded import megabytes, running, wait_until_idle
from benchmarks.speed.site import Site
from benchmarks.speed.traffic.events import first_clicks, interactions
from benchmarks.speed.traffic.posted import posted_cost
from newsweave.storage.database import DATABASE_FILE
from scripts.processes import Process

ARTICLES = (10_000, 100_000)
READERS = (100_000, 1_000_000)
SAMPLED_ARTICLES = 2_000
EVENTS = 50_000
FEEDS = 1_000


class Stage(NamedTuple):
    event_microseconds: float
    feed_milliseconds: float
    memory: float
    disk: float


def measure(news: Path) -> Iterator[Comparison]:
    with TemporaryDirectory() as name, running(folder := Path(name), training_enabled=False) as server:
        site = Site(server.port, Archive(news))
        yield from _compare("articles", ARTICLES, *_articles(server, folder, site))
        yield from _compare("readers", READERS, *_readers(server, folder, site))


def _articles(server: Process, folder: Path, site: Site) -> Iterator[Stage]:
    """Time runs forwards, so that each sample meets the articles of the weeks before it."""
    end, stored = ARTICLES[-1], 0
    in_order = [site.archive.article(number) for number in reversed(range(end))]
    for count in ARTICLES:
        sample = in_order[count - SAMPLED_ARTICLES : count]
        site.send("/v1/articles?bulk=true", in_order[stored : count - len(sample)], 500)
        cost = posted_cost(server, "/v1/articles?bulk=true", sample, 500)
        stored, site.numbers = count, range(end - count, end)
        yield _stage(server, folder, site, cost.cpu_seconds / len(sample))


def _readers(server: Process, folder: Path, site: Site) -> Iterator[Stage]:
    known = 0
    for count in READERS:
        site.send("/v1/events", first_clicks(range(known, count)), 5_000)
        cost = posted_cost(server, "/v1/events", interactions(EVENTS, count, 0.4, count), 5_000)
        known = count
        yield _stage(server, folder, site, cost.cpu_seconds / EVENTS)


def _stage(server: Process, folder: Path, site: Site, event_seconds: float) -> Stage:
    site.generation += 1
    site.add_regulars()
    wait_until_idle(server)
    feeds = [site.click_then_feed(site.any_regular())[1] for _ in range(FEEDS)]
    site.client.settle()
    with closing(sqlite3.connect(folder / "data" / DATABASE_FILE)) as database:
        # The outbox's pages are soon freed.
        [(disk,)] = database.execute("SELECT sum(pgsize) FROM dbstat WHERE name NOT LIKE '%outbox%'")
    return Stage(1e6 * event_seconds, percentile(feeds, 50), megabytes(server), disk / 1e6)


def _compare(things: str, counts: tuple[int, int], small: Stage, large: Stage) -> Iterator[Comparison]:
    given = f"{counts[1]:,} {things} against {counts[0]:,}"
    event = "article" if things == "articles" else "interaction"
    yield Comparison(f"CPU for one {event}", given, large[0], small[0], "µs", at_most=1.5)
    yield Comparison("Feed after a click, median", given, large[1], small[1], "ms", at_most=1.5)
    yield Comparison("Memory", given, large.memory, small.memory, "MB")
    yield Comparison("Disk", given, large.disk, small.disk, "MB")
