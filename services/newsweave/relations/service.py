from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial

from sqlalchemy import select

from newsweave.config.errors import Unavailable
from newsweave.events.articles import EMBEDDED, ArticleChanged
from newsweave.events.stories import STORIES, StoryChanged
from newsweave.fusion import relation_model
from newsweave.fusion.relation_model import RelationModel
from newsweave.registry.serving import Served
from newsweave.relations import editing, membership, origins
from newsweave.relations.likeness import Likeness
from newsweave.relations.namesakes import Namesakes
from newsweave.relations.neighbours import NEIGHBOURS, STORY_SPAN, Neighbourhood
from newsweave.relations.placement import Placer
from newsweave.relations.rarity import Rarity
from newsweave.relations.routes import routes
from newsweave.runtime.service import Batch, Chore, Consumer, Context, Service
from newsweave.storage.changes import announced_revisions
from newsweave.storage.entries import Entry, load_entries
from newsweave.storage.tables.relations import placements
from newsweave.storage.transaction import Transaction
from newsweave.storage.vector_index import WRITER, Point, Probe


def build(context: Context) -> Service:
    models = Served(
        context.settings, context.database, relation_model.NAME, RelationModel.of, RelationModel()
    )

    def prepare() -> None:
        with context.database.transaction() as tx:
            origins.trace_earlier_copies(tx)

    router = routes(context)
    router.include_router(editing.routes(context))
    return Service(
        consumers=[Consumer(WRITER, EMBEDDED, partial(relate, context, models), batch_size=64, yields=True)],
        chores=[Chore(context.settings.sweep_seconds, each.expire) for each in (membership, origins)],
        prepare=prepare,
        routes=router,
    )


def relate(
    context: Context, models: Served[RelationModel], tx: Transaction, batch: Batch[ArticleChanged]
) -> None:
    edits = membership.edit_count(tx)
    revisions = announced_revisions(tx, batch.events)
    entries = load_entries(tx, revisions)
    current = [
        entries[each] for each in revisions if each in entries and entries[each].revision == revisions[each]
    ]
    withdrawn = revisions.keys() - entries.keys()
    placed = select(placements).where(placements.c.article_id.in_(revisions))
    before = {row.article_id: row for row in tx.rows(placed)}
    # New themes alone do not move an article.
    arrivals = [each for each in current if not each.story_id or before[each.id].revision != each.revision]
    likeness = Likeness(Rarity.load(tx), models.get(tx)[1], context.settings.multilingual)
    namesakes = Namesakes.load(tx, context.catalog, arrivals)
    placer = _place(context, tx, likeness, namesakes, arrivals)

    # The index is written first: if the commit is lost, the batch comes again and repeats these writes.
    context.index.upsert([Point(each.id, each.published_at, each.semantic) for each in current])
    context.index.delete(list(withdrawn))

    change = tx.advance(placements.name)
    if membership.edit_count(tx) != edits:
        raise Unavailable("An editor changed a story while articles were being placed")
    touched = placements.update().values(change=change)
    tx.execute(touched.where(placements.c.article_id.in_([each.id for each in current])))
    tx.execute(touched.where(placements.c.article_id.in_(withdrawn)).values(withdrawn=True, terms=None))
    membership.save_merges(tx, placer.merges, change)
    membership.save_placements(
        tx, placer, change, {event.article_id for event in batch.events if not event.notify}
    )
    origins.trace_copies(tx, [_placed(each, placer) for each in arrivals], change)
    if arrivals:
        likeness.rarity.save(tx)
        namesakes.save(tx)
    _announce(tx, batch, placer, {each: before[each].story_id for each in withdrawn if each in before})


def _place(
    context: Context, tx: Transaction, likeness: Likeness, namesakes: Namesakes, arrivals: Sequence[Entry]
) -> Placer:
    probes = [
        Probe(each.semantic, (each.published_at - STORY_SPAN, each.published_at + STORY_SPAN))
        for each in arrivals
    ]
    nearby = set().union(*context.index.nearest(probes, NEIGHBOURS))
    known = list(context.catalog.entries(sorted(nearby - {entry.id for entry in arrivals})).values())
    story_ids = {entry.story_id for entry in (*known, *arrivals, *namesakes.latest.values())}
    stories = context.catalog.all_members(story_ids)
    placer = Placer(likeness, stories, *membership.editors_orders(tx, story_ids))
    neighbourhood = Neighbourhood(known, arrivals)
    for position, entry in enumerate(arrivals):
        placer.place(entry, neighbourhood.before(position), namesakes.add(entry))
    return placer


def _placed(entry: Entry, placer: Placer) -> Entry:
    story_id, report = placer.story_of[entry.id], placer.parts[entry.id].report
    return replace(entry, story_id=story_id, report=report, packed_terms=entry.terms.packed())


def _announce(tx: Transaction, batch: Batch[ArticleChanged], placer: Placer, left: dict[str, str]) -> None:
    """`left` gives the stories of withdrawn articles."""

    def stories(article_ids: Collection[str]) -> set[str]:
        moved = [entry for entry in placer.moved.values() if entry.id in article_ids]
        now = {placer.story_of[entry.id] for entry in moved}
        merged = {gone for gone, kept in placer.merges.items() if kept in now}
        return now | merged | {each.story_id for each in moved} | {left.get(each, "") for each in article_ids}

    loud = stories({event.article_id for event in batch.events if event.notify})
    changed = stories({*placer.moved, *left}) | placer.merges.keys()
    tx.emit(STORIES, (StoryChanged(story_id=each, notify=each in loud) for each in sorted(changed - {""})))
