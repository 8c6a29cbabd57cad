from collections import defaultdict
from functools import cache, partial

from fastapi import APIRouter
from sqlalchemy import select

from newsweave.events.articles import ARTICLES, ArticleChanged, latest_revisions
from newsweave.events.readers import ERASURES, ReaderErased
from newsweave.events.selections import SELECTIONS, FeedServed
from newsweave.events.stories import STORIES, StoryChanged
from newsweave.fusion.checking import Entailment
from newsweave.fusion.current import current_narratives, references_now
from newsweave.fusion.generator.serving import Generator
from newsweave.narratives import audit, editing, retention, routes
from newsweave.narratives.generation import generate, is_worth_generating
from newsweave.narratives.headlines import Retitler, is_worth_retitling
from newsweave.narratives.revisions import Cause, revise, revise_stories
from newsweave.narratives.stops import Stops
from newsweave.runtime.jobs import Job, JobKind, Kind, enqueue
from newsweave.runtime.service import Batch, Chore, Consumer, Context, Service
from newsweave.storage.entries import load_articles
from newsweave.storage.readers import erasure_times
from newsweave.storage.tables.narratives import demand, narratives
from newsweave.storage.tables.relations import placements
from newsweave.storage.transaction import Transaction

REVIEW_SECONDS = 2
REVIEWS_AT_ONCE = 500


def build(context: Context) -> Service:
    @cache
    def checker() -> Entailment:
        from newsweave.models.entailment import EntailmentModel

        return EntailmentModel(context.settings.checker_model).score

    generator, retitler = Generator(context), Retitler(context)
    router = APIRouter()
    for group in (routes.routes, editing.narrative_routes, editing.stop_routes):
        router.include_router(group(context))
    return Service(
        consumers=[
            Consumer(
                "narratives.demand", SELECTIONS, partial(_meet_demand, context), batch_size=32, linger=0.25
            ),
            Consumer("narratives.stories", STORIES, partial(_follow_stories, context)),
            Consumer("narratives.corrections", ARTICLES, partial(_follow_corrections, context)),
            Consumer("narratives.erasures", ERASURES, _erase_demand),
        ],
        jobs=[
            JobKind(
                Kind.NARRATIVE,
                lambda tx, job, llm: generate(tx, job, llm, context, checker(), generator),
                checker,
            ),
            JobKind(Kind.HEADLINE, lambda tx, job, _llm: retitler.retitle(tx, job, checker())),
        ],
        chores=[
            Chore(context.settings.sweep_seconds, partial(retention.expire, context.settings)),
            Chore(REVIEW_SECONDS, partial(_review, context)),
        ],
        routes=router,
    )


def _meet_demand(context: Context, tx: Transaction, batch: Batch[FeedServed]) -> None:
    wanted: defaultdict[str, float] = defaultdict(float)
    for feed in batch.events:
        for place, card in enumerate(feed.cards, start=1):
            wanted[card.narrative_id] += 1 / place
    # Most are stored already, and the extracts of the rest are better made before the lock is taken.
    found = current_narratives(tx, references_now(context.catalog, wanted))
    current = {key: each for key, each in found.items() if each.is_stored}
    cause = Cause("A reader was shown it.", on_demand=True)
    current |= revise(tx, context.catalog, wanted.keys() - current.keys(), cause)
    if context.settings.llm_enabled:
        stops = Stops(tx)
        worthwhile = [
            each.narrative for each in current.values() if is_worth_generating(each, stops, context.settings)
        ]
        enqueue(tx, (Job(Kind.NARRATIVE, each.id, each.revision, wanted[each.id]) for each in worthwhile))
        plain = [key for key, each in current.items() if is_worth_retitling(each, stops, context.settings)]
        enqueue(tx, (Job(Kind.HEADLINE, key, demand=wanted[key]) for key in plain))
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
    changes = [(event.story_id, event.notify) for event in batch.events]
    _revise_stories(context, tx, changes, "Its story changed.")


def _follow_corrections(context: Context, tx: Transaction, batch: Batch[ArticleChanged]) -> None:
    """Reads `articles` itself, so that a correction does not wait behind embedding."""
    corrected = [event for event in batch.events if event.revision > 1]
    loud = {event.article_id for event in corrected if event.notify}
    placed = select(placements).where(placements.c.article_id.in_([each.article_id for each in corrected]))
    changes = [(row.story_id, row.article_id in loud) for row in tx.rows(placed)]
    _revise_stories(context, tx, changes, "A source was corrected or withdrawn.")
    if corrected:
        tx.lock(narratives.name)
        standing, withdrawn = load_articles(tx, latest_revisions(corrected))
        audit.redact(tx, withdrawn | {article.id for article in standing if article.use == "link"})


def _erase_demand(tx: Transaction, batch: Batch[ReaderErased]) -> None:
    for event in batch.events:
        tx.execute(demand.delete().where(demand.c.reader_id == event.reader_id, demand.c.time <= event.time))


def _review(context: Context, tx: Transaction) -> None:
    due = tx.column(select(narratives.c.id).where(narratives.c.review_at <= tx.now).limit(REVIEWS_AT_ONCE))
    revise(tx, context.catalog, set(due), Cause("A source expired, or its embargo ended."))


def _revise_stories(context: Context, tx: Transaction, changes: list[tuple[str, bool]], reason: str) -> None:
    """`changes` are story ids, each with whether its cause asks for notice."""
    loud = {story_id for story_id, notify in changes if notify}
    revise_stories(tx, context.catalog, loud, Cause(reason))
    revise_stories(tx, context.catalog, {story_id for story_id, _ in changes} - loud, Cause(reason, False))
