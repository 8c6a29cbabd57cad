"""What a run left in its database, and how two runs differ."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import httpx2
from prometheus_client.parser import text_string_to_metric_families
from sqlalchemy import func, select

from benchmarks.cluster.publisher import API_KEYS, Publisher
from benchmarks.cluster.traffic import CANARY
from benchmarks.cluster.workload import Send, Workload
from newsweave.storage.database import DATABASE_FILE, Database, sqlite_engine
from newsweave.storage.tables.embedding import vectors
from newsweave.storage.tables.ingest import articles
from newsweave.storage.tables.profiles import counters, readers
from newsweave.storage.tables.relations import placements
from newsweave.storage.trails import Trail
from scripts.processes import Process, spare_port
from scripts.stack import COMMAND, Stack, environment


@dataclass(frozen=True)
class Outcome:
    articles: dict[str, Any]
    histories: dict[tuple[str, str], tuple[int, float]]
    counts: dict[tuple[str, int], tuple[int, int]]
    live: set[str]
    # Those whose vectors and story are of their latest revision. A table's key allows one story each.
    placed: set[str]


def read_outcome(database: Database) -> Outcome:
    totals = select(counters.c.article_id, counters.c.minute).group_by(
        counters.c.article_id, counters.c.minute
    )
    stale = select(placements.c.article_id).where(~placements.c.withdrawn)
    current = (
        stale.join(
            articles,
            (articles.c.id == placements.c.article_id) & (articles.c.revision == placements.c.revision),
        )
        .join(vectors, (vectors.c.article_id == articles.c.id) & (vectors.c.revision == articles.c.revision))
        .where(placements.c.story_id != "")
    )
    with database.transaction() as tx:
        stored = tx.rows(select(articles))
        live = {row.id for row in stored if row.status == "usable"}
        return Outcome(
            {
                row.id: (row.revision, json.loads(row.document))
                for row in stored
                if not row.id.startswith(CANARY)
            },
            {
                (row.reader_id, visit.article_id): (visit.clicks, visit.time)
                for row in tx.rows(select(readers))
                for visit in Trail(row.visits).history()
            },
            {
                (row[0], row[1]): (row[2], row[3])
                for row in tx.rows(
                    totals.add_columns(func.sum(counters.c.clicks), func.sum(counters.c.impressions))
                )
            },
            live,
            set(tx.column(current)) | (set(tx.column(stale)) - live),
        )


@contextmanager
def embedded(folder: Path, settings: Mapping[str, object] = {}) -> Iterator[tuple[str, Database]]:
    """Runs `newsweave up`, and yields its URL and its database."""
    data, port = folder / "embedded", spare_port()
    own = {"api_keys": API_KEYS, "llm_enabled": False, "data_dir": data, "port": port}
    with Process(
        [COMMAND, "up"], port, folder / "embedded.log", env=environment({**own, **settings}), cwd=folder
    ):
        yield f"http://127.0.0.1:{port}", Database(sqlite_engine(data / DATABASE_FILE))


def embedded_outcome(folder: Path, sends: Sequence[Send]) -> Outcome:
    """The reference: `newsweave up`, undisturbed."""
    with embedded(folder) as (url, database):
        publisher = Publisher(url)
        for send in sends:
            publisher.send(send)
        publisher.settle()
        return read_outcome(database)


def metric(processes: Sequence[Process], name: str) -> list[float]:
    pages = [httpx2.get(f"http://127.0.0.1:{each.port}/metrics", timeout=120).text for each in processes]
    families = [family for page in pages for family in text_string_to_metric_families(page)]
    return [sample.value for family in families for sample in family.samples if sample.name == name]


def discrepancies(found: Outcome, reference: Outcome, workload: Workload, stack: Stack) -> dict[str, int]:
    """Every figure must be zero."""
    sent = Counter({("history", *key): clicks for key, clicks in workload.clicks.items()})
    counted = Counter({("history", *key): clicks for key, (clicks, _) in found.histories.items()})
    for (_, article_id), clicks in workload.clicks.items():
        sent["clicks", article_id] += clicks
    sent.update({("impressions", article_id): count for article_id, count in workload.impressions.items()})
    for (article_id, _), (clicks, impressions) in found.counts.items():
        counted.update({("clicks", article_id): clicks, ("impressions", article_id): impressions})
    indexed = metric(stack.processes, "newsweave_indexed_articles") or [0]
    return {
        "lost": (sent - counted).total(),
        "counted twice": (counted - sent).total(),
        "articles that differ": _differing(found.articles, reference.articles),
        "histories that differ": _differing(found.histories, reference.histories),
        "counts that differ": _differing(found.counts, reference.counts),
        "articles not in exactly one story": len(found.live ^ found.placed),
        "articles missing from or stray in an index": int(
            sum(abs(each - len(found.live)) for each in indexed)
        ),
    }


def _differing(one: Mapping[Any, Any], other: Mapping[Any, Any]) -> int:
    return sum(one.get(key) != other.get(key) for key in one.keys() | other.keys())
