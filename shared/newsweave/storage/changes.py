"""Which articles have changed since a view in memory last looked."""

from collections.abc import Mapping, Sequence

from sqlalchemy import bindparam, select

from newsweave.events.articles import ArticleChanged, latest_revisions
from newsweave.storage.prepared import Prepared, among
from newsweave.storage.tables.ingest import articles
from newsweave.storage.tables.narratives import analyses
from newsweave.storage.tables.relations import copies, placements
from newsweave.storage.tables.runtime import sequences
from newsweave.storage.transaction import Transaction

Marks = Mapping[str, int]

_DELETED = f"{articles.name}:deleted"
_FOLLOWED = (articles.name, placements.name, analyses.name, _DELETED)
_MARKS = Prepared(select(sequences.c.name, sequences.c.value))
_REVISIONS = Prepared(select(articles.c.id, articles.c.revision).where(among(articles.c.id, "ids")))
_SINCE = select(articles.c.id).where(articles.c.change > bindparam("seen"))
_CHANGED = Prepared(_SINCE.union_all(select(copies.c.article_id).where(copies.c.original_id.in_(_SINCE))))
_STORIES = select(placements.c.article_id, placements.c.story_id)
_PLACED = {
    placements.name: Prepared(_STORIES.where(placements.c.change > bindparam("seen"))),
    analyses.name: Prepared(
        _STORIES.where(
            placements.c.article_id.in_(
                select(analyses.c.article_id).where(analyses.c.change > bindparam("seen"))
            )
        )
    ),
}


def read_marks(tx: Transaction) -> Marks:
    """Every change number, in one read. A writer raises its own in the transaction that it writes in."""
    return dict(tx.run(_MARKS))


def announced_revisions(tx: Transaction, events: Sequence[ArticleChanged]) -> dict[str, int]:
    """The latest that the events name of each article, and at most the stored one.

    After a restore, Kafka still holds events of revisions that were lost. They stand for the restored one,
    whose own event they hide, in a batch or by compaction.
    """
    named = latest_revisions(events)
    return named | {key: min(named[key], stored) for key, stored in tx.run(_REVISIONS, ids=named)}


def changed_articles(tx: Transaction, seen: Marks, marks: Marks) -> list[str]:
    """Those that arrived, or were corrected or withdrawn, and their syndicated copies."""
    since = seen.get(articles.name, 0)
    return [] if marks.get(articles.name, 0) <= since else [row[0] for row in tx.run(_CHANGED, seen=since)]


def placed_articles(tx: Transaction, seen: Marks, marks: Marks) -> dict[str, str]:
    """The story of each article that was placed, moved, embedded again or analysed."""
    found: dict[str, str] = {}
    for name, query in _PLACED.items():
        if marks.get(name, 0) > (since := seen.get(name, 0)):
            found.update(tx.run(query, seen=since))
    return found


def furthest(seen: Marks, marks: Marks) -> Marks:
    """Another thread may have followed further than these marks."""
    return {name: max(seen.get(name, 0), marks.get(name, 0)) for name in _FOLLOWED}


def note_deleted(tx: Transaction, changes: Sequence[int]) -> None:
    """Takes the last change numbers of deleted articles, which leave no row for a view to follow."""
    if changes:
        tx.advance(_DELETED, max(max(changes) - tx.advance(_DELETED, 0), 0))


def missed_deletions(seen: Marks, marks: Marks) -> bool:
    return marks.get(_DELETED, 0) > seen.get(articles.name, 0)
