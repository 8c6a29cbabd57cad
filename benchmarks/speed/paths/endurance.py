"""Half an hour of articles, events and feeds, while articles expire, the ranker trains and the LLM writes."""

import mmap
import os
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

from benchmarks.speed.archive import Archive
from benchmarks.speed.comparison import Comparison, percentile
from benchmarks.speed.embedded import running, wait_until_idle
from benchmarks.speed.site import Site, click, impression
from newsweave.config.durations import DAY
from scripts.processes import Process

SECONDS = 60 * float(os.environ.get("BENCH_MINUTES", 30))
IDLE_SECONDS = SECONDS / 20
# Short, so that everything is deleted as fast as it comes well before the end.
KEPT_SECONDS = SECONDS / 6
ARTICLES_A_SECOND = 5
VISITS_A_SECOND = 20
LISTS_A_SECOND = 100
READERS = 20_000
TRAININGS = 6
SAMPLES = 60
LIVE = int(ARTICLES_A_SECOND * KEPT_SECONDS)


class Load:
    """Each part has its own connection, and raises if a request fails."""

    def __init__(self, server: Process, archive: Archive, folder: Path) -> None:
        self.visits: list[tuple[float, float]] = []
        self.memory: list[dict[int, float]] = []
        self.disk: list[float] = []
        self._server, self._folder = server, folder
        self._publisher, self._reporter, self._reader, self._operator = self._sites = [
            Site(server.port, archive, seed) for seed in range(4)
        ]
        self._newest = 0

    def publish(self) -> None:
        numbers = range(self._newest - ARTICLES_A_SECOND, self._newest)
        self._publisher.timed("/v1/articles", list(map(self._publisher.archive.article, numbers)))
        self._newest = numbers.start
        for site in self._sites:
            site.numbers = range(self._newest + ARTICLES_A_SECOND, self._newest + LIVE)

    def report(self) -> None:
        """Ten lists, each with a click. All readers prefer the same articles, which can be learned."""
        site, events = self._reporter, []
        for _ in range(10):
            reader_id, shown = f"reader-{site.random.randrange(READERS)}", site.any_articles(10)
            events += [
                impression(reader_id, shown),
                click(reader_id, min(shown, key=lambda each: each[::-1])),
            ]
        site.timed("/v1/events", events)

    def visit(self) -> None:
        self.visits.append(self._reader.click_then_feed(self._reader.any_regular()))

    def train(self) -> None:
        Site(self._server.port, self._operator.archive).timed("/v1/models/ranker/train", {})

    def sample(self) -> None:
        files = [each.stat().st_size for each in (self._folder / "data").rglob("*") if each.is_file()]
        self.memory.append(_megabytes(self._server))
        self.disk.append(sum(files) / 1e6)
        recent = [feed for _, feed in self.visits[-500:]] or [0]
        memory = " + ".join(f"{each:.0f}" for each in self.memory[-1].values())
        print(
            f"{memory} MB, disk {self.disk[-1]:.0f} MB, p99 {percentile(recent, 99):.0f} ms", file=sys.stderr
        )


def measure(news: Path) -> Iterator[Comparison]:
    sys.setswitchinterval(0.0005)  # Or the load's own threads would delay the one that is timed.
    archive, days = Archive(news), KEPT_SECONDS / DAY
    with TemporaryDirectory() as name:
        with running(folder := Path(name), training_enabled=False) as server:
            Site(server.port, archive).fill(LIVE)
            wait_until_idle(server)
            idle = Load(server, archive, folder)
            _repeat({idle.visit: 1 / VISITS_A_SECOND}, IDLE_SECONDS)
        kept = {"article_retention_days": days, "reader_retention_days": days, "training_days": days}
        with running(folder, llm_enabled=True, llm_calls_per_hour=10**6, **kept) as server:
            load = Load(server, archive, folder)
            periods = {
                load.publish: 1,
                load.report: 10 / LISTS_A_SECOND,
                load.visit: 1 / VISITS_A_SECOND,
                load.train: SECONDS / TRAININGS,
                load.sample: SECONDS / SAMPLES,
            }
            _repeat(periods, SECONDS)
            _report_activity(Site(server.port, archive))

    given = f"{len(load.visits):,} feeds in {SECONDS / 60:.0f} minutes, against idle"
    for name, share, target in (("median", 50, None), ("p99", 99, 3)):
        loaded, alone = (percentile([feed for _, feed in each.visits], share) for each in (load, idle))
        yield Comparison(f"Feed after a click, {name}", given, loaded, alone, "ms", at_most=target)
    shown = percentile(list(map(sum, load.visits)), 99)
    yield Comparison("From sending a click to a feed with it, p99", "under load", shown, 200, "ms", at_most=1)
    # The models' processes count. The trainer's come and go.
    memory = [sum(sample.get(pid, 0) for pid in load.memory[-1]) for sample in load.memory]
    for name, sizes in (("Memory", memory), ("Disk", load.disk)):
        last, before = fmean(sizes[-SAMPLES // 4 :]), fmean(sizes[SAMPLES // 2 : -SAMPLES // 4])
        yield Comparison(name, "the last quarter against the third", last, before, "MB", at_most=1.05)


def _megabytes(server: Process) -> dict[int, float]:
    """The resident memory of the server and of each process that it has started."""
    found = {}
    for pid in (int(each.name) for each in Path("/proc").glob("[0-9]*")):
        with suppress(OSError):
            if os.getsid(pid) == server.pid:
                found[pid] = int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * mmap.PAGESIZE / 1e6
    return found


def _repeat(periods: dict[Callable[[], None], float], seconds: float) -> None:
    """Runs each step on its own timetable. The first failure ends them all."""
    start, failed = time.monotonic(), threading.Event()

    def keep_time(step: Callable[[], None]) -> None:
        try:
            for turn in range(int(seconds / periods[step])):
                if not failed.wait(start + turn * periods[step] - time.monotonic()):
                    step()
        except BaseException:
            failed.set()
            raise

    with ThreadPoolExecutor(len(periods)) as pool:
        list(pool.map(keep_time, periods))


def _report_activity(site: Site) -> None:
    """Shows that the background work really ran."""
    print(site.client.call("/v1/status"), file=sys.stderr)
    counted = ("newsweave_training_runs_total", "newsweave_llm", "newsweave_served_narratives_total")
    metrics = site.client.send("GET", "/metrics")[1].decode().splitlines()
    print(
        *(each for each in metrics if each.startswith(counted) and "_total" in each),
        sep="\n",
        file=sys.stderr,
    )
