from collections import defaultdict
from functools import cache, partial

from fastapi import APIRouter, HTTPException
from sqlalchemy import select

from newsweave.api.access import READ
from newsweave.events.articles import ARTICLES, ArticleChanged
from newsweave.events.readers import ERASURES, ReaderErased
from newsweave.events.selections import SELECTIONS, FeedServed
from newsweave.events.stories import STORIES, StoryChanged
from newsweave.fusion.current import current_narratives, references_now
from newsweave.narratives.checking import Entailment
from newsweave.narratives.generation import generate, is_worth_generating
from newsweave.narratives.revisions import revise, revise_stories
from newsweave.runtime.jobs import Job, JobKind, Kind, enqueue
from newsweave.runtime.service import Batch, Chore, Consumer, Context, Service
from newsweave.schemas.narrative import Narrative
from newsweave.storage.readers import erasure_times
from newsweave.storage.tables.narratives import demand, narratives
from newsweave.storage.tables.relations import placements
from newsweave.storage.transaction import Transaction

DEMAND_SECONDS = 7 * 86_400


def build(context: Context) -> Service:
    @cache
    def checker() -> Entailment:
        from newsweave.models.entailment import EntailmentModel

        return EntailmentModel(context.settings.checker_model).score

    return Service(
        consumers=[
            Consumer("narratives.demand", SELECTIONS, partial(_meet_demand, context), batch_size=32),
            Consumer("narratives.stories", STORIES, partial(_follow_stories, context)),
            Consumer("narratives.corrections", ARTICLES, partial(_follow_corrections, context)),
            Consumer("narratives.erasures", ERASURES, _erase_demand),
        ],
        jobs=[
            JobKind(
                Kind.NARRATIVE,
                lambda tx, job, llm: generate(tx, job, llm, context.catalog, checker()),
                checker,
            )
        ],
        chores=[
            Chore(3600, lambda tx: tx.execute(demand.delete().where(demand.c.time < tx.now - DEMAND_SECONDS)))
        ],
        routes=_routes(context),
    )


def _meet_demand(context: Context, tx: Transaction, batch: Batch[FeedServed]) -> None:
    wanted: defaultdict[str, float] = defaultdict(float)
    for feed in batch.events:
        for place, card in enumerate(feed.cards, start=1):
            wanted[card.narrative_id] += 1 / place
    current = revise(tx, context.catalog, wanted)
    if context.settings.llm_enabled:
        worthwhile = [each.narrative for each in current.values() if is_worth_generating(each)]
        enqueue(tx, (Job(Kind.NARRATIVE, each.id, each.revision, wanted[each.id]) for each in worthwhile))
    erased_at = erasure_times(tx, {feed.reader_id for feed in batch.events})
    shown = {
        (feed.reader_id, card.narrative_id): feed.time
        for feed in batch.events
        if feed.time > erased_at.get(feed.reader_id, 0)
        for card in feed.cards
    }
    tx.upsert(
        demand, [{"reader_id": key[0], "narrative_id": key[1], "time": time} for key, time in shown.items()]
    )


def _follow_stories(context: Context, tx: Transaction, batch: Batch[StoryChanged]) -> None:
    revise_stories(tx, context.catalog, {event.story_id for event in batch.events})


def _follow_corrections(context: Context, tx: Transaction, batch: Batch[ArticleChanged]) -> None:
    """Reads `articles` itself, so that a correction does not wait behind embedding."""
    corrected = [event.article_id for event in batch.events if event.revision > 1]
    revise_stories(
        tx,
        context.catalog,
        tx.column(select(placements.c.story_id).where(placements.c.article_id.in_(corrected))),
    )


def _erase_demand(tx: Transaction, batch: Batch[ReaderErased]) -> None:
    for event in batch.events:
        tx.execute(demand.delete().where(demand.c.reader_id == event.reader_id, demand.c.time <= event.time))


def _routes(context: Context) -> APIRouter:
    router = APIRouter(tags=["narratives"], dependencies=[READ])

    @router.get("/v1/narratives/{narrative_id}")
    def get_narrative(narrative_id: str) -> Narrative:
        """The latest revision. 410 if it was retracted."""
        with context.database.transaction() as tx:
            if current := current_narratives(tx, references_now(context.catalog, {narrative_id})).get(
                narrative_id
            ):
                return current.narrative
            if tx.rows(select(narratives.c.id).where(narratives.c.id == narrative_id)):
                raise HTTPException(
                    410, "This narrative was retracted, because its focal article can no longer be served"
                )
        raise HTTPException(404, "No such narrative")

    return router
