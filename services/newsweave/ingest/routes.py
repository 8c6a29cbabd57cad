from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from email.message import Message
from itertools import groupby
from operator import attrgetter
from typing import Annotated, Any, NamedTuple

from fastapi import APIRouter, Depends, HTTPException, Query, Request
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, Field
from sqlalchemy import func, select

from newsweave.api.access import Caller, Publishing, Reporting
from newsweave.api.parameters import PathId
from newsweave.api.problems import Refusal
from newsweave.api.viewer import Viewer
from newsweave.ingest.formats import TooManyItems, Unreadable, read_articles, read_interactions
from newsweave.ingest.formats.exact import read_exact
from newsweave.ingest.intake import accept_articles, accept_interactions, withdraw_article
from newsweave.ingest.replays import Origin
from newsweave.ingest.store import load_stored
from newsweave.runtime.service import Context
from newsweave.schemas.article import Article
from newsweave.schemas.intake import Problem, Receipt
from newsweave.schemas.interaction import Interaction
from newsweave.storage.group_commit import GroupCommit
from newsweave.storage.tables.ingest import articles
from newsweave.storage.tables.profiles import counters
from newsweave.storage.tables.relations import placements
from newsweave.storage.tables.themes import themes
from newsweave.storage.transaction import Transaction

READERS_BATCH = 100
NAME = r"^[A-Za-z0-9_.-]{1,64}$"
# Reading this much takes less time than handing it to a thread.
SMALL_BODY_BYTES = 2_000


class ArticleDetail(Article):
    revision: int = Field(description="Rises with each accepted change.")
    themes: list[str]
    themes_method: str | None = Field(description="`keyphrases` or `llm`.")
    story_id: str | None
    clicks: int
    impressions: int


class _Report(NamedTuple):
    interactions: list[Interaction]
    publisher: str | None


async def _body(request: Request) -> bytes:
    return await request.body()


RawBody = Annotated[bytes, Depends(_body)]


def routes(context: Context) -> APIRouter:
    router = APIRouter(tags=["ingest"])
    database, settings = context.database, context.settings
    limit = settings.max_batch_items
    reports = GroupCommit(database, _accept_reports)

    @router.post("/v1/articles", status_code=202, openapi_extra=_array_of(Article, optional="id"))
    def post_articles(
        caller: Publishing,
        body: RawBody,
        request: Request,
        bulk: Annotated[
            bool, Query(description="These are past articles, so notify nobody of them.")
        ] = False,
        guids: Annotated[
            bool, Query(description="The ids came from a feed, and may change or repeat.")
        ] = False,
        exact: Annotated[bool, Query(description="JSON Lines of finished articles: clean nothing.")] = False,
        origin: Annotated[
            str | None,
            Query(
                pattern=NAME, description="Names a file or feed, of which only changes since last time count."
            ),
        ] = None,
        site: Annotated[str | None, Query(pattern=NAME, description="Names a feed's host.")] = None,
    ) -> Receipt:
        """Takes a JSON array, JSON Lines or a feed, and answers once the articles are durable."""
        content_type = Message()
        content_type["content-type"] = request.headers.get("content-type", "")
        with _refusing_unreadable():
            charset = content_type.get_content_charset()
            reading = (
                read_exact(body, limit) if exact else read_articles(body, max_items=limit, charset=charset)
            )
        _refuse_if_all_bad(len(reading.articles), reading.errors)
        with database.acceptance() as tx:
            guids = guids or reading.guids
            return reading.completing(
                accept_articles(
                    tx,
                    settings,
                    reading.articles,
                    caller.owner,
                    origin=Origin(origin, site) if origin else None,
                    guids=guids,
                    bulk=bulk,
                    admin=caller.has("admin"),
                )
            )

    @router.post("/v1/events", status_code=202, openapi_extra=_array_of(Interaction))
    async def post_events(caller: Reporting, request: Request) -> Receipt:
        """Takes clicks and impressions as a JSON array or JSON Lines, and answers once they are durable."""
        if len(body := await request.body()) > SMALL_BODY_BYTES:
            return await run_in_threadpool(post_many_events, caller, body)
        report, receipt = _read_report(caller, body, limit)
        await reports.accept(report)
        return receipt

    def post_many_events(caller: Caller, body: bytes) -> Receipt:
        report, receipt = _read_report(caller, body, limit)
        with database.acceptance() as tx:
            accept_interactions(tx, *report)
        return receipt

    @router.get("/v1/articles/{article_id:path}")
    def get_article(article_id: str, viewer: Viewer) -> ArticleDetail:
        with database.transaction() as tx:
            stored = load_stored(tx, articles.c.id == article_id).get(article_id)
            if stored and stored.article.status != "usable":
                raise HTTPException(
                    410,
                    "This article has outlived retention" if stored.retired else "This article was withdrawn",
                )
            if not (stored and context.catalog.may_open(tx, stored.article, viewer)):
                raise HTTPException(404, "No such article")
            themed = tx.rows(
                select(themes).where(themes.c.article_id == article_id, themes.c.revision == stored.revision)
            )
            totals = select(func.sum(counters.c.clicks), func.sum(counters.c.impressions))
            [(clicks, impressions)] = tx.rows(totals.where(counters.c.article_id == article_id))
            return ArticleDetail(
                **dict(stored.article),
                revision=stored.revision,
                themes=themed[0].themes if themed else [],
                themes_method=themed[0].method if themed else None,
                story_id=tx.value(select(placements.c.story_id).where(placements.c.article_id == article_id)),
                clicks=clicks or 0,
                impressions=impressions or 0,
            )

    @router.delete("/v1/articles/{article_id:path}", status_code=204)
    def delete_article(caller: Publishing, article_id: PathId) -> None:
        """Withdraws an article, even one yet to arrive. Only a later version brings it back."""
        if not caller.may_change(article_id):
            raise HTTPException(403, f"This key changes only articles whose ids begin with '{caller.owner}:'")
        with database.transaction() as tx:
            withdraw_article(tx, article_id)

    return router


def _read_report(caller: Caller, body: bytes, limit: int) -> tuple[_Report, Receipt]:
    with _refusing_unreadable():
        if not body.strip():
            raise Unreadable("the document is empty")
        interactions, errors = read_interactions(body, max_items=READERS_BATCH if caller.reader_id else limit)
    for interaction in interactions:
        caller.check_reader(interaction.reader_id)
    _refuse_if_all_bad(len(interactions), errors)
    report = _Report(interactions, caller.owner if caller.has("publish") else None)
    return report, Receipt(accepted=len(interactions), errors=errors)


def _accept_reports(tx: Transaction, reports: Sequence[_Report]) -> None:
    for publisher, own in groupby(reports, attrgetter("publisher")):
        accept_interactions(tx, [each for report in own for each in report.interactions], publisher)


@contextmanager
def _refusing_unreadable() -> Iterator[None]:
    try:
        yield
    except Unreadable as error:
        raise Refusal(
            413 if isinstance(error, TooManyItems) else 422, f"body: {error}", field="body"
        ) from None


def _refuse_if_all_bad(valid: int, errors: list[Problem]) -> None:
    if errors and not valid:
        raise Refusal(
            422, str(errors[0]), field=errors[0].field, errors=[each.model_dump() for each in errors]
        )


def _array_of(model: type[BaseModel], optional: str = "") -> dict[str, Any]:
    """Describes a body that the route parses itself, so that one bad item does not fail the rest."""
    item = model.model_json_schema()
    item["required"] = [name for name in item["required"] if name != optional]
    content = {"application/json": {"schema": {"type": "array", "items": item}}}
    return {"requestBody": {"required": True, "content": content}}
