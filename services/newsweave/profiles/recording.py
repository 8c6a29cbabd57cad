"""Applies interactions to histories and counters, each once."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from sqlalchemy import case, select

from newsweave.events.readers import Interacted
from newsweave.schemas.fields import digest
from newsweave.storage.tables.profiles import counters, history, seen_interactions
from newsweave.storage.transaction import Transaction


def unseen(tx: Transaction, events: Sequence[Interacted]) -> list[Interacted]:
    """Marks the events as seen, and returns those that were not. The marks name no reader."""
    first: dict[str, Interacted] = {}
    for event in events:
        first.setdefault(digest(event.reader_id, event.interaction.id), event)
    if not first:
        return []
    mark = tx.insert_into(seen_interactions).on_conflict_do_nothing().returning(seen_interactions.c.digest)
    return [
        first[each] for each in tx.column(mark, [{"digest": each, "received_at": tx.now} for each in first])
    ]


def add_to_histories(tx: Transaction, clicks: Sequence[Interacted]) -> dict[tuple[str, str], float]:
    """Returns the time of each (reader, article) that is new to its history."""
    times: defaultdict[tuple[str, str], list[float]] = defaultdict(list)
    for click in clicks:
        for article_id in click.interaction.articles:
            times[click.reader_id, article_id].append(click.time)
    if not times:
        return {}
    insert = tx.insert_into(history)
    later = case((insert.excluded.time > history.c.time, insert.excluded.time), else_=history.c.time)
    merge = {"time": later, "clicks": history.c.clicks + insert.excluded.clicks, "received_at": tx.now}
    rows = [
        {
            "reader_id": reader_id,
            "article_id": article_id,
            "time": max(when),
            "clicks": len(when),
            "received_at": tx.now,
        }
        for (reader_id, article_id), when in times.items()
    ]
    tx.write(insert.on_conflict_do_update(index_elements=history.primary_key, set_=merge), rows)
    written = select(history.c.reader_id, history.c.article_id, history.c.clicks).where(
        history.c.received_at == tx.now
    )
    totals = {(reader_id, article_id): total for reader_id, article_id, total in tx.rows(written)}
    return {key: when[0] for key, when in times.items() if totals[key] == len(when)}


def add_to_counters(
    tx: Transaction, events: Sequence[Interacted], first_clicks: Iterable[tuple[str, float]], partition: int
) -> None:
    counts: defaultdict[tuple[str, int], Counter[str]] = defaultdict(Counter)
    for event in events:
        shown, kind = event.interaction.articles, event.interaction.type
        for article_id in shown:
            count = counts[article_id, int(event.time // 60)]
            count[kind] += 1
            if kind == "impression":
                count["chance"] += 1_000_000 // len(shown)
    for article_id, time in first_clicks:
        counts[article_id, int(time // 60)]["reader"] += 1
    if not counts:
        return
    change = tx.advance(f"{counters.name}:{partition}")
    rows = [
        {
            "article_id": article_id,
            "minute": minute,
            "partition": partition,
            "clicks": count["click"],
            "impressions": count["impression"],
            "chances": count["chance"],
            "readers": count["reader"],
            "received_at": tx.now,
            "change": change,
        }
        for (article_id, minute), count in counts.items()
    ]
    tx.upsert(counters, rows, add=["clicks", "readers", "impressions", "chances"])
