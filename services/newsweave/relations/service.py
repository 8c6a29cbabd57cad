from collections.abc import Sequence
from functools import partial

from sqlalchemy import select

from newsweave.events.articles import EMBEDDED, ArticleChanged, latest_revisions
from newsweave.events.stories import STORIES, StoryChanged
from newsweave.fusion.relatedness import DAY
from newsweave.relations import editing
from newsweave.relations.membership import save_placements
from newsweave.relations.placement import place
from newsweave.relations.routes import routes
from newsweave.runtime.service import Batch, Consumer, Context, Service
from newsweave.storage.entries import Entry, load_entries
from newsweave.storage.tables.relations import placements
from newsweave.storage.transaction import Transaction
from newsweave.storage.vector_index import Point

NEIGHBOURS = 10
STORY_SPAN = 21 * DAY


def build(context: Context) -> Service:
    router = routes(context)
    router.include_router(editing.routes(context))
    return Service(
        consumers=[Consumer("relations", EMBEDDED, partial(relate, context), batch_size=64)],
        routes=router,
    )


def relate(context: Context, tx: Transaction, batch: Batch[ArticleChanged]) -> None:
    revisions = latest_revisions(batch.events)
    entries = load_entries(tx, revisions)
    current = [
        entries[each] for each in revisions if each in entries and entries[each].revision == revisions[each]
    ]
    withdrawn = revisions.keys() - entries.keys()
    before = {
        row.article_id: row
        for row in tx.rows(select(placements).where(placements.c.article_id.in_(revisions)))
    }

    # The index is written first: if the commit is lost, the batch comes again and repeats these writes.
    context.index.upsert([Point(each.id, each.published_at, each.semantic, each.theme) for each in current])
    context.index.delete(list(withdrawn))
    # New themes alone do not move an article.
    moved = _place_all(
        context, [each for each in current if not each.story_id or before[each.id].revision != each.revision]
    )

    change = tx.advance(placements.name)
    save_placements(tx, (moved.get(each.id, each) for each in current), change)
    tx.execute(
        placements.update()
        .where(placements.c.article_id.in_(withdrawn))
        .values(withdrawn=True, change=change)
    )
    left = {before[each].story_id for each in (*moved, *withdrawn) if each in before}
    joined = {entry.story_id for entry in moved.values()}
    tx.emit(
        STORIES,
        (
            StoryChanged(story_id=story_id, notify=any(each.notify for each in batch.events))
            for story_id in sorted(left | joined)
        ),
    )


def _place_all(context: Context, arrivals: Sequence[Entry]) -> dict[str, Entry]:
    """Places the articles in order, each seeing the stories that those before it have made."""
    nearby = {
        entry.id: context.index.nearest(
            "semantic",
            entry.semantic,
            NEIGHBOURS,
            (entry.published_at - STORY_SPAN, entry.published_at + STORY_SPAN),
        )
        for entry in arrivals
    }
    known = context.catalog.entries(each for ids in nearby.values() for each in ids)
    stories = context.catalog.stories(
        {entry.story_id for entry in (*known.values(), *arrivals)}, live_only=False
    )
    placed = {}
    for entry in arrivals:
        candidates = [known[each].story_id for each in nearby[entry.id] if each in known] + [entry.story_id]
        placed[entry.id] = known[entry.id] = after = place(
            entry, {each: stories.get(each, []) for each in candidates}
        )
        if entry.story_id in stories:
            stories[entry.story_id] = [each for each in stories[entry.story_id] if each.id != entry.id]
        stories.setdefault(after.story_id, []).append(after)
    return placed
