"""Counts interactions by article and minute, and by the model that served them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from sqlalchemy import select

from newsweave.events.readers import Interacted
from newsweave.registry.deployment import BUILT_IN, RANKER
from newsweave.scoring.request_ids import version_in
from newsweave.storage.prepared import Prepared
from newsweave.storage.tables.profiles import counters, model_outcomes
from newsweave.storage.tables.trainer import model_versions
from newsweave.storage.transaction import Transaction

CLICKS, READERS, IMPRESSIONS, CHANCES = range(4)
_VERSIONS = Prepared(select(model_versions.c.version).filter_by(name=RANKER))


def add_to_counters(
    tx: Transaction, events: Sequence[Interacted], first_clicks: Iterable[tuple[str, float]], partition: int
) -> None:
    counts: defaultdict[tuple[str, int], list[int]] = defaultdict([0, 0, 0, 0].copy)
    for event in events:
        minute, chance = int(event.time // 60), 1_000_000 // len(event.article_ids)
        for article_id in event.article_ids:
            count = counts[article_id, minute]
            if event.type == "click":
                count[CLICKS] += 1
            else:
                count[IMPRESSIONS] += 1
                count[CHANCES] += chance
    for article_id, time in first_clicks:
        counts[article_id, int(time // 60)][READERS] += 1
    if not counts:
        return
    change = tx.advance(f"{counters.name}:{partition}")
    rows = [
        {
            "article_id": article_id,
            "minute": minute,
            "partition": partition,
            "clicks": clicks,
            "readers": readers,
            "impressions": impressions,
            "chances": chances,
            "received_at": tx.now,
            "change": change,
        }
        for (article_id, minute), (clicks, readers, impressions, chances) in counts.items()
    ]
    tx.upsert(counters, rows, add=["clicks", "readers", "impressions", "chances"], keep=["received_at"])


def add_to_outcomes(tx: Transaction, events: Sequence[Interacted], partition: int) -> None:
    counts: defaultdict[tuple[int, int], Counter[str]] = defaultdict(Counter)
    for event in events:
        if event.request_id and (version := version_in(event.request_id)) is not None:
            counts[version, int(event.time // 3600)][event.type] += len(event.article_ids)
    if not counts:
        return
    known = {BUILT_IN, *(version for (version,) in tx.run(_VERSIONS))}
    rows = [
        {"version": version, "hour": hour, "partition": partition}
        | {"impressions": count["impression"], "clicks": count["click"]}
        for (version, hour), count in counts.items()
        if version in known
    ]
    tx.upsert(model_outcomes, rows, add=["impressions", "clicks"])
