"""Feeds and /v1/rank over HTTP, on a small site and a large one."""

import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.speed.archive import Archive
from benchmarks.speed.comparison import Comparison, percentile
from benchmarks.speed.embedded import data_folder, megabytes, running, wait_until_idle
from benchmarks.speed.site import Site

SIZES = (2_000, 50_000)
ROUNDS = 1_000
NEWCOMERS = 100
# As the command sets them, but before torch and numpy load. Spinning threads would ruin torch's p99.
THREADS = ("env", "OMP_WAIT_POLICY=PASSIVE", "OPENBLAS_NUM_THREADS=1")
WITH_BASELINES = (*THREADS, sys.executable, "-m", "benchmarks.speed.plain_rank")
RANKERS = {"/plain/rank": "from the tables", "/torch/rank": "from our roster"}


def measure(news: Path) -> Iterator[Comparison]:
    archive = Archive(news)
    for size in SIZES:
        with data_folder(f"feeds-{size}") as folder:
            with running(folder, training_enabled=False) as server:
                site = Site(server.port, archive)
                site.fill(size)
                yield from _feeds(site, f"{size:,} articles, cards not yet rendered")
                wait_until_idle(server)
                yield from _feeds(site, f"{size:,} articles")
                yield Comparison(
                    "Memory",
                    f"{size:,} articles, at its peak",
                    megabytes(server, "VmHWM"),
                    2_000,
                    "MB",
                    at_most=1,
                )
            with running(folder, WITH_BASELINES, training_enabled=False) as server:
                wait_until_idle(server)
                site = Site(server.port, archive)
                yield from _ranks(site, f"{size:,} articles")
                yield from _feeds(site, f"{size:,} articles, trained model")
                site.client.call("/v1/models/ranker/rollback", {})


def _feeds(site: Site, given: str) -> Iterator[Comparison]:
    empty = percentile([site.timed("/healthz")[0] for _ in range(ROUNDS)], 50)
    visit = site.random.getrandbits(32)
    readers = {
        "new readers": [f"new-{visit}-{number % NEWCOMERS}" for number in range(ROUNDS // 2)],
        "regulars": [site.any_regular() for _ in range(ROUNDS)],
    }
    for kind, reader_ids in readers.items():
        feeds = [site.click_then_feed(each)[1] for each in reader_ids]
        site.client.settle()
        yield Comparison(
            "Feed after a click, median", f"{given}, {kind}", percentile(feeds, 50), empty, "ms", at_most=10
        )


def _ranks(site: Site, given: str) -> Iterator[Comparison]:
    """The three take turns, each with a request of its own, so that none warms the caches for another."""

    def request() -> dict[str, object]:
        return {"reader_id": site.any_regular(), "article_ids": site.any_articles(100)}

    paths, same = ["/v1/rank", *RANKERS], request()
    ours, *others = ([item["score"] for item in site.timed(path, same)[1]["items"]] for path in paths)
    if any(abs(one - other) > 0.01 for scores in others for one, other in zip(ours, scores, strict=True)):
        raise RuntimeError("The baselines give other scores")
    rounds = [[site.timed(path, request())[0] for path in paths] for _ in range(2 * ROUNDS)]
    ours, *others = zip(*rounds, strict=True)
    for name, share, target in (("median", 50, None), ("p99", 99, 1 / 3)):
        for way, times in zip(RANKERS.values(), others, strict=True):
            figures = percentile(ours, share), percentile(times, share)
            yield Comparison(f"Rank 100, {name}", f"{given}, torch {way}", *figures, "ms", at_most=target)
