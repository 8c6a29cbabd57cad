from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from email.message import Message
from functools import partial
from itertools import groupby
from operator import attrgetter
from typing import Annotated, Any, NamedTuple

from fastapi import APIRouter, HTTPException, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.routing import APIRoute
from pydantic import BaseModel, Field
from sqlalchemy import func, select
from starlette.routing import Match
from starlette.types import Scope

from newsweave.api.access import Caller, Publishing, Reporting
from newsweave.api.callers import LARGE_BYTES
from newsweave.api.overload import Backlog
from newsweave.api.parameters import PathId
from newsweave.api.problems import Refusal
from newsweave.api.viewer import Viewer
from newsweave.ingest.formats import Reading, TooManyItems, Unreadable, read_articles, read_interactions
from newsweave.ingest.formats.exact import read_exact
from newsweave.ingest.intake import Delivery, accept_interactions, withdraw_article
from newsweave.ingest.parsing import TooCostly, is_plain_json, parse
from newsweave.ingest.replays import Origin
from newsweave.ingest.slices import store_articles, store_interactions
from newsweave.ingest.store import load_stored
from newsweave.runtime.service import Context
from newsweave.schemas.article import Article
from newsweave.schemas.fields import MAX_IDS
from newsweave.schemas.intake import Problem, Receipt
from newsweave.schemas.interaction import Interaction
from newsweave.storage.entries import load_entries
from newsweave.storage.group_commit import GroupCommit
from newsweave.storage.tables.ingest import articles
from newsweave.storage.tables.profiles import counters
from newsweave.storage.tables.relations import placements
from newsweave.storage.tables.themes import themes
from newsweave.storage.transaction import Transaction

READERS_BATCH = 100
READERS_ARTICLE_IDS = 2_000
# On average over a full batch.
IDS_AN_EVENT = 50
# So many articles in a token's interactions count as one more request.
IDS_A_REQUEST = 20
NAME = r"^[A-Za-z0-9_.-]{1,64}$"
# Reading this much takes less time than handing it to a thread.
SMALL_BODY_BYTES = 2_000
# And this much of interactions, less than handing it to a process.
THREADS_BODY_BYTES = 2**18


class ArticleDetail(Article):
    revision: int = Field(description="Rises with each accepted change.")
    themes: list[str]
    themes_method: str | None = Field(description="`taxonomy`, `llm`, or `keyphrases` just after an upgrade.")
    story_id: str | None
    clicks: int
    impressions: int


class _Report(NamedTuple):
    interactions: list[Interaction]
    publisher: str | None


class _NotRelated(APIRoute):
    """An id may hold slashes, but .../42/related is the coverage of "42" and no article."""

    def matches(self, scope: Scope) -> tuple[Match, Scope]:
        is_coverage = scope["raw_path"].removeprefix(b"/v1/articles/").endswith(b"/related")
        return (Match.NONE, {}) if is_coverage else super().matches(scope)


def routes(context: Context) -> APIRouter:
    router = APIRouter(tags=["ingest"], route_class=_NotRelated)
    database, settings = context.database, context.settings
    limit = settings.max_batch_items
    reports = GroupCommit(database, _accept_reports)

    @router.post(
        "/v1/articles",
        status_code=202,
        response_model=Receipt,
        openapi_extra=_array_of(Article, optional="id"),
    )
    async def post_articles(
        caller: Publishing,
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
    ) -> Response:
        """Takes a JSON array, JSON Lines or a feed, and answers once the articles are durable."""
        backlog: Backlog = request.state.backlog
        sender = (caller.owner, bulk)
        # Only a small request is read to see whether it holds nothing but withdrawals.
        if int(request.headers.get("content-length", LARGE_BYTES + 1)) > LARGE_BYTES:
            backlog.check(sender)
        content_type = Message()
        content_type["content-type"] = request.headers.get("content-type", "")
        charset = content_type.get_content_charset()
        read = partial(read_exact if exact else partial(read_articles, charset=charset), max_items=limit)

        def accept(body: bytes) -> Response:
            with _refusing_unreadable():
                reading: Reading = parse(read, body)
            _refuse_if_all_bad(len(reading.articles), reading.errors)
            if any(each.status == "usable" for each in reading.articles):
                backlog.check(sender)
            source = Origin(origin, site) if origin else None
            how = (source, guids or reading.guids, bulk, caller.has("admin"))
            receipt = store_articles(context, Delivery(reading.articles, caller.owner, *how))
            backlog.add(sender, receipt.accepted + receipt.updated)
            return _accepted(reading.completing(receipt))

        return await run_in_threadpool(accept, await request.body())

    @router.post("/v1/events", status_code=202, response_model=Receipt, openapi_extra=_array_of(Interaction))
    async def post_events(caller: Reporting, request: Request) -> Response:
        """Takes clicks and impressions as a JSON array or JSON Lines, and answers once they are durable."""
        backlog: Backlog = request.state.backlog
        backlog.check(caller.owner)
        body = await request.body()
        if len(body) > SMALL_BODY_BYTES or not is_plain_json(body):
            report, receipt = await run_in_threadpool(post_many_events, caller, body)
        else:
            report, receipt = _read_report(caller, body, limit)
            await reports.accept(report)
        backlog.add(caller.owner, len(report.interactions))
        if caller.reader_id:
            named = sum(len(each.articles) for each in report.interactions)
            request.app.state.gate.charge(caller, named // IDS_A_REQUEST)
        return _accepted(receipt)

    def post_many_events(caller: Caller, body: bytes) -> tuple[_Report, Receipt]:
        report, receipt = _read_report(caller, body, limit)
        store_interactions(context, *report)
        return report, receipt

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
            entry = load_entries(tx, [article_id]).get(article_id)
            totals = select(func.sum(counters.c.clicks), func.sum(counters.c.impressions))
            [(clicks, impressions)] = tx.rows(totals.where(counters.c.article_id == article_id))
            return ArticleDetail(
                **dict(stored.article.for_readers()),
                revision=stored.revision,
                themes=entry.shown_themes if entry and themed else [],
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
        read = partial(read_interactions, max_items=READERS_BATCH if caller.reader_id else limit)
        interactions, errors = parse(read, body, small=THREADS_BODY_BYTES)
        most = READERS_ARTICLE_IDS if caller.reader_id else limit * IDS_AN_EVENT
        if sum(len(each.article_ids) for each in interactions) > max(most, MAX_IDS):
            raise TooManyItems(f"more than {max(most, MAX_IDS)} article_ids in all: send smaller batches")
    for interaction in interactions:
        caller.check_reader(interaction.reader_id)
    _refuse_if_all_bad(len(interactions), errors)
    report = _Report(interactions, caller.owner if caller.has("publish") else None)
    return report, Receipt(accepted=len(interactions), errors=errors)


def _accepted(receipt: Receipt) -> Response:
    return Response(receipt.model_dump_json(), 202, media_type="application/json")


def _accept_reports(tx: Transaction, reports: Sequence[_Report]) -> None:
    for publisher, own in groupby(reports, attrgetter("publisher")):
        accept_interactions(tx, [each for report in own for each in report.interactions], publisher)


@contextmanager
def _refusing_unreadable() -> Iterator[None]:
    try:
        yield
    except Unreadable as error:
        raise Refusal(
            413 if isinstance(error, TooManyItems | TooCostly) else 422, f"body: {error}", field="body"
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
