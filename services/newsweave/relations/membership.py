"""Writes which story each article is in."""

from collections.abc import Iterable, Mapping

from newsweave.storage.entries import Entry
from newsweave.storage.tables.relations import placements, story_aliases
from newsweave.storage.transaction import Transaction


def save_placements(tx: Transaction, entries: Iterable[Entry], change: int) -> None:
    rows = [
        {
            "article_id": entry.id,
            "revision": entry.revision,
            "change": change,
            "story_id": entry.story_id,
            "angle": entry.angle,
            "published_at": entry.published_at,
            "placed_at": tx.now,
            "withdrawn": False,
        }
        for entry in entries
    ]
    tx.upsert(placements, rows, keep=["placed_at"])


def save_merges(tx: Transaction, merges: Mapping[str, str], change: int) -> None:
    """Moves every article of each merged story, and keeps aliases one step long."""
    for gone, kept in merges.items():
        tx.execute(
            placements.update().where(placements.c.story_id == gone).values(story_id=kept, change=change)
        )
        tx.execute(story_aliases.update().where(story_aliases.c.story_id == gone).values(story_id=kept))
    tx.upsert(story_aliases, [{"id": gone, "story_id": kept} for gone, kept in merges.items()])
