"""Old story ids still resolve after a merge."""

from collections.abc import Collection

from sqlalchemy import select

from newsweave.storage.tables.relations import story_aliases
from newsweave.storage.transaction import Transaction


def resolve_stories(tx: Transaction, story_ids: Collection[str]) -> dict[str, str]:
    """Today's id for each given one. An id that was never merged away stands for itself."""
    merged = tx.rows(select(story_aliases).where(story_aliases.c.id.in_(story_ids)))
    return {each: each for each in story_ids} | {row.id: row.story_id for row in merged}


def resolve_story(tx: Transaction, story_id: str) -> str:
    return resolve_stories(tx, [story_id])[story_id]


def former_ids(tx: Transaction, story_ids: Collection[str]) -> list[str]:
    """The ids of the stories that were merged into these."""
    return tx.column(select(story_aliases.c.id).where(story_aliases.c.story_id.in_(story_ids)))
