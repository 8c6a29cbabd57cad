"""Analyses each text once, in the background: first what readers were shown, then the newest."""

import logging
from collections.abc import Mapping, Sequence
from functools import cache, partial

from sqlalchemy import bindparam, select

from newsweave.config.errors import SetupError, Unavailable
from newsweave.events.articles import ANALYSED, ArticleChanged
from newsweave.nlp.analysis import Analysis, text_digest
from newsweave.nlp.language import UNKNOWN
from newsweave.runtime.service import Context
from newsweave.schemas.article import Article
from newsweave.storage.changes import announced_revisions
from newsweave.storage.entries import load_article, load_articles
from newsweave.storage.tables.ingest import articles
from newsweave.storage.tables.narratives import analyses
from newsweave.storage.transaction import Transaction

log = logging.getLogger(__name__)
TASK = "narratives.analysis"
IDLE_SECONDS = 0.2
AT_ONCE = 4
# Any demand outweighs any date of publication.
DEMAND_PRIORITY = 1e12

_WAITING = analyses.c.priority.is_not(None)


def queue(tx: Transaction, events: Sequence[ArticleChanged]) -> None:
    """Deletes the analysis of text that is withdrawn or replaced, and asks for that of new text."""
    revisions = announced_revisions(tx, events)
    current, withdrawn = load_articles(tx, revisions)
    loud = {event.article_id for event in events if event.notify}
    tx.lock(analyses.name)
    known = dict(
        tx.rows(select(*analyses.c["article_id", "digest"]).where(analyses.c.article_id.in_(revisions)))
    )
    rows = [
        {
            "article_id": each.id,
            "digest": digest,
            "notify": each.id in loud,
            "priority": each.published_at.timestamp() if each.published_at else tx.now,
            "change": 0,
            "genre": None,
            "document": None,
        }
        for each in current
        if (digest := text_digest(each)) != known.get(each.id)
    ]
    tx.upsert(analyses, rows)
    if withdrawn:
        tx.execute(analyses.delete().where(analyses.c.article_id.in_(withdrawn)))


def hurry(tx: Transaction, demand: Mapping[str, float]) -> None:
    if demand:
        tx.lock(analyses.name)
        raised = analyses.update().where(analyses.c.article_id == bindparam("id"), _WAITING)
        rows = [{"id": each, "more": DEMAND_PRIORITY * weight} for each, weight in demand.items()]
        tx.write(raised.values(priority=analyses.c.priority + bindparam("more")), rows)


class Analyst:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._analyser = cache(partial(context.load_analyser, context.settings))

    def step(self) -> bool:
        """Returns whether it found work. Holds no lock while the models run."""
        first = select(analyses, articles.c.revision).join(articles, articles.c.id == analyses.c.article_id)
        first = first.where(_WAITING, articles.c.status == "usable").order_by(analyses.c.priority.desc())
        with self._context.database.transaction() as tx:
            rows = {row.article_id: row for row in tx.rows(first.limit(AT_ONCE))}
            found, _ = load_articles(tx, {key: row.revision for key, row in rows.items()})
        if not found:
            return False
        results = [(each, self._analysed(each)) for each in found]
        with self._context.database.transaction() as tx:
            change = tx.advance(analyses.name)
            for article, analysis in results:
                row, latest = rows[article.id], load_article(tx, article.id)
                # It may have gone back to the text that it was queued with, which queues nothing.
                if latest is None or text_digest(latest) != text_digest(article):
                    continue
                unchanged = analyses.update().filter_by(article_id=article.id, digest=row.digest)
                values = {"digest": text_digest(article), "priority": None, "change": change}
                if tx.execute(
                    unchanged.values(genre=analysis.genre, document=analysis.model_dump_json(), **values)
                ):
                    tx.emit(
                        ANALYSED,
                        [ArticleChanged(article_id=article.id, revision=row.revision, notify=row.notify)],
                    )
        return True

    def _analysed(self, article: Article) -> Analysis:
        analyser = self._analyser()
        try:
            return analyser.analyse(article)
        except (SetupError, Unavailable):
            raise
        except Exception as error:
            # It keeps its headline, and holds up no other. The error's words may quote its text.
            log.error("Cannot analyse the article %s: %s", article.id, type(error).__name__)
            return Analysis(language=UNKNOWN, genre=article.genre or "report")
