"""Reads and writes which story each article is in."""

from collections.abc import Collection, Mapping

from sqlalchemy import exists, select

from newsweave.relations.placement import Placer
from newsweave.storage.tables.ingest import articles
from newsweave.storage.tables.relations import latest_mentions, placements, story_aliases, story_corrections
from newsweave.storage.tables.runtime import sequences
from newsweave.storage.transaction import Transaction

_ONE, _OTHER = placements.alias(), placements.alias()
_CORRECTIONS = (
    select(story_corrections, _ONE.c.story_id.label("one"), _OTHER.c.story_id.label("other"))
    .join(_ONE, _ONE.c.article_id == story_corrections.c.article_id)
    .join(_OTHER, _OTHER.c.article_id == story_corrections.c.other_id)
)


def save_placements(tx: Transaction, placer: Placer, change: int, in_bulk: Collection[str]) -> None:
    rows = [
        {
            "article_id": entry.id,
            "revision": entry.revision,
            "change": change,
            "story_id": placer.story_of[entry.id],
            "angle": placer.parts[entry.id].angle,
            "report": placer.parts[entry.id].report,
            "published_at": entry.published_at,
            "placed_at": tx.now,
            "in_bulk": entry.id in in_bulk,
            "withdrawn": False,
            "terms": entry.terms.packed(),
        }
        for entry in placer.moved.values()
    ]
    # An article that was deleted and sent again may found a story under an id that had been merged away.
    tx.execute(story_aliases.delete().where(story_aliases.c.id.in_({row["story_id"] for row in rows})))
    # A neighbour that changes story may have a correction on its way, which must still find it outdated.
    first = ["placed_at", "in_bulk"]
    for arrived, keep in ((True, first), (False, [*first, "revision", "terms"])):
        tx.upsert(
            placements, [row for row in rows if (row["article_id"] in placer.arrived) == arrived], keep=keep
        )


def save_merges(tx: Transaction, merges: Mapping[str, str], change: int) -> None:
    """Moves every article of each merged story, and keeps aliases one step long."""
    for gone, kept in merges.items():
        members = placements.update().where(placements.c.story_id == gone)
        tx.execute(members.values(story_id=kept, change=change))
        tx.execute(story_aliases.update().where(story_aliases.c.story_id == gone).values(story_id=kept))
    tx.upsert(story_aliases, [{"id": gone, "story_id": kept} for gone, kept in merges.items()])


def edit_count(tx: Transaction) -> int:
    return int(tx.value(select(sequences.c.value).where(sequences.c.name == story_corrections.name)) or 0)


def editors_orders(tx: Transaction, story_ids: Collection[str]) -> tuple[set[tuple[str, str]], set[str]]:
    """The pairs of these stories that must stay apart, and their articles that must stay put."""
    rows = tx.rows(_CORRECTIONS.where(_ONE.c.story_id.in_(story_ids) | _OTHER.c.story_id.in_(story_ids)))
    apart = {(row.one, row.other) for row in rows if not row.same_story}
    return apart, {each for row in rows for each in (row.article_id, row.other_id)}


def expire(tx: Transaction) -> None:
    """Forgets what is left of articles that ingest has deleted."""
    deleted = ~exists().where(articles.c.id == placements.c.article_id)
    tx.execute(placements.delete().where(placements.c.withdrawn, deleted))
    tx.execute(
        story_aliases.delete().where(~exists().where(placements.c.story_id == story_aliases.c.story_id))
    )
    is_gone = ~exists().where(placements.c.article_id == latest_mentions.c.article_id)
    tx.execute(latest_mentions.delete().where(is_gone))
    for column in (story_corrections.c.article_id, story_corrections.c.other_id):
        tx.execute(story_corrections.delete().where(~exists().where(placements.c.article_id == column)))
