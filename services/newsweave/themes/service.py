from collections.abc import Sequence
from functools import partial

from sqlalchemy import select

from newsweave.config.durations import DAY, HOUR
from newsweave.events.articles import ARTICLES, THEMED, ArticleChanged
from newsweave.runtime.jobs import Job, JobKind, Kind, cancel, enqueue
from newsweave.runtime.service import Batch, Chore, Consumer, Context, Service
from newsweave.schemas.article import Article
from newsweave.storage.changes import announced_revisions
from newsweave.storage.entries import load_articles
from newsweave.storage.tables.ingest import articles
from newsweave.storage.tables.themes import themes
from newsweave.storage.transaction import Transaction
from newsweave.storage.vectors import to_bytes
from newsweave.themes.llm_themes import write_themes
from newsweave.themes.topics import find_topics, own_classifier

BATCH = 64
FRESH_SECONDS = 2 * DAY


def build(context: Context) -> Service:
    settings = context.settings
    return Service(
        consumers=[
            Consumer(
                "themes",
                ARTICLES,
                partial(tag, context),
                batch_size=BATCH,
                yields=True,
                parallel=True,
                synced=False,
            )
        ],
        jobs=[JobKind(Kind.THEMES, partial(write_themes, settings))] if settings.llm_themes else [],
        chores=[Chore(HOUR, partial(backfill, context))],
        prepare=lambda: own_classifier(settings, context.encoder.encode),
    )


def tag(context: Context, tx: Transaction, batch: Batch[ArticleChanged]) -> None:
    revisions = announced_revisions(tx, batch.events)
    current, withdrawn = load_articles(tx, revisions)
    tx.upsert(
        themes,
        [
            {"article_id": key, "revision": revisions[key]} | row
            for key, row in _rows(context, current).items()
        ],
    )
    tx.execute(themes.delete().where(themes.c.article_id.in_(withdrawn)))
    cancel(tx, Kind.THEMES, *withdrawn)
    tx.emit(THEMED, batch.events)
    if context.settings.llm_enabled and context.settings.llm_themes:
        fresh = [
            Job(Kind.THEMES, article.id, revisions[article.id])
            for article in current
            if context.settings.llm_may_read(article)
            and article.published_at
            and tx.now - article.published_at.timestamp() < FRESH_SECONDS
        ]
        enqueue(tx, fresh)


def backfill(context: Context, tx: Transaction) -> bool:
    """Gives topics to articles that were stored without them, the latest first. Returns whether to go on."""
    same = (articles.c.id == themes.c.article_id) & (articles.c.revision == themes.c.revision)
    lacking = select(themes.c.article_id, themes.c.revision).join(articles, same)
    lacking = lacking.where(themes.c.topics.is_(None), articles.c.status == "usable")
    revisions = dict(tx.rows(lacking.order_by(articles.c.change.desc()).limit(BATCH)))
    rows = _rows(context, load_articles(tx, revisions)[0])
    rows = {key: row for key, row in rows.items() if row["topics"] is not None}
    for key, row in rows.items():
        if tx.execute(themes.update().filter_by(article_id=key, revision=revisions[key]).values(row)):
            tx.emit(THEMED, [ArticleChanged(article_id=key, revision=revisions[key], notify=False)])
    return bool(rows)


def _rows(context: Context, current: Sequence[Article]) -> dict[str, dict[str, object]]:
    return {
        article.id: {
            "method": "taxonomy",
            "themes": found.themes,
            "topics": None if found.topics is None else " ".join(found.topics),
            "semantic": None if found.semantic is None else to_bytes(found.semantic),
        }
        for article, found in zip(
            current, find_topics(context.settings, context.encoder.encode, current), strict=True
        )
    }
