from collections.abc import Sequence
from functools import cache, partial

from fastapi import APIRouter
from sqlalchemy import select

from newsweave.events.articles import ANALYSED, ARTICLES, ArticleChanged
from newsweave.events.readers import ERASURES
from newsweave.events.selections import SELECTIONS
from newsweave.events.stories import STORIES, StoryChanged
from newsweave.fusion.checking import Checker, Entailment
from newsweave.fusion.current import Current
from newsweave.fusion.generator.serving import Generator
from newsweave.fusion.writing import Writer
from newsweave.models.apart import apart
from newsweave.models.llm import Llm
from newsweave.narratives import analysis, audit, demand, editing, retention, routes
from newsweave.narratives.generation import generate
from newsweave.narratives.headlines import Retitler
from newsweave.narratives.revisions import Cause, revise, revise_stories
from newsweave.narratives.stops import Stops
from newsweave.runtime.jobs import Job, JobKind, Kind, enqueue
from newsweave.runtime.service import Batch, Chore, Consumer, Context, Service, Task
from newsweave.storage.changes import announced_revisions
from newsweave.storage.entries import load_articles
from newsweave.storage.tables.narratives import narratives
from newsweave.storage.tables.relations import placements
from newsweave.storage.transaction import Transaction

REVIEW_SECONDS = 2
REVIEWS_AT_ONCE = 500


def build(context: Context) -> Service:
    settings = context.settings
    checker = Checker(settings, _entailment_apart)
    # Not the analyst's, since a model's process serves one thread.
    analyser = cache(partial(context.load_analyser, settings))
    generator, retitler = Generator(context), Retitler(context)

    def write(tx: Transaction, job: Job, llm: Llm) -> None:
        writer = Writer(llm, checker, analyser(), settings, retitles=settings.personal_headlines)
        generate(tx, job, writer, context, generator)
        # Only now, since a new text would lose its headline.
        enqueue(tx, [Job(Kind.HEADLINE, job.subject, demand=job.demand)])

    router = APIRouter()
    for group in (routes.routes, editing.narrative_routes, editing.stop_routes):
        router.include_router(group(context))
    return Service(
        consumers=[
            Consumer(
                "narratives.demand",
                SELECTIONS,
                demand.Demand(context).meet,
                batch_size=32,
                parallel=True,
                linger=0.25,
                synced=False,
            ),
            Consumer("narratives.stories", STORIES, partial(_follow_stories, context)),
            Consumer("narratives.corrections", ARTICLES, partial(_follow_corrections, context)),
            Consumer("narratives.analysed", ANALYSED, partial(_follow_analyses, context)),
            Consumer("narratives.erasures", ERASURES, demand.erase),
        ],
        jobs=[
            JobKind(Kind.NARRATIVE, write, lambda: (checker.entailment(), analyser())),
            JobKind(Kind.HEADLINE, lambda tx, job, _llm: retitler.retitle(tx, job, checker)),
        ],
        chores=[
            Chore(context.settings.sweep_seconds, partial(retention.expire, context.settings)),
            Chore(REVIEW_SECONDS, partial(_review, context)),
        ],
        tasks=[Task(analysis.TASK, analysis.Analyst(context).step, analysis.IDLE_SECONDS, single=True)],
        routes=router,
    )


def _entailment_apart(name: str) -> Entailment:
    from newsweave.models.entailment import EntailmentModel

    return apart(EntailmentModel, name).score


def _follow_stories(context: Context, tx: Transaction, batch: Batch[StoryChanged]) -> None:
    changes = [(event.story_id, event.notify) for event in batch.events]
    _revise_stories(context, tx, changes, "Its story changed.")


def _follow_corrections(context: Context, tx: Transaction, batch: Batch[ArticleChanged]) -> None:
    """Reads `articles` itself, so that a correction does not wait behind embedding."""
    corrected = [event for event in batch.events if event.revision > 1]
    _revise_stories(context, tx, _stories_of(tx, corrected), "A source was corrected or withdrawn.")
    if corrected:
        tx.lock(narratives.name)
        standing, withdrawn = load_articles(tx, announced_revisions(tx, corrected))
        audit.redact(tx, withdrawn | {article.id for article in standing if article.use == "link"})
    analysis.queue(tx, batch.events)


def _follow_analyses(context: Context, tx: Transaction, batch: Batch[ArticleChanged]) -> None:
    """A card that was shown as a headline gets its text, and then its place in the LLM's queue."""
    revised = _revise_stories(context, tx, _stories_of(tx, batch.events), "A source was analysed.")
    if revised:
        stops = Stops(tx)
        enqueue(tx, [job for each in revised for job in demand.jobs_for(each, 1, stops, context.settings)])


def _stories_of(tx: Transaction, events: Sequence[ArticleChanged]) -> list[tuple[str, bool]]:
    loud = {event.article_id for event in events if event.notify}
    placed = select(placements).where(placements.c.article_id.in_([each.article_id for each in events]))
    return [(row.story_id, row.article_id in loud) for row in tx.rows(placed)]


def _review(context: Context, tx: Transaction) -> None:
    due = tx.column(select(narratives.c.id).where(narratives.c.review_at <= tx.now).limit(REVIEWS_AT_ONCE))
    revise(tx, context.catalog, set(due), Cause("A source expired."))


def _revise_stories(
    context: Context, tx: Transaction, changes: list[tuple[str, bool]], reason: str
) -> list[Current]:
    """`changes` are story ids, each with whether its cause asks for notice."""
    loud = {story_id for story_id, notify in changes if notify}
    quiet = {story_id for story_id, _ in changes} - loud
    return [
        each
        for story_ids, notify in ((loud, True), (quiet, False))
        for each in revise_stories(tx, context.catalog, story_ids, Cause(reason, notify)).values()
    ]
