import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Annotated, TypeVar

from fastapi import APIRouter, BackgroundTasks, Query, Request, Response
from pydantic import BaseModel, Field
from pydantic_core import to_json

from newsweave.api.access import READ, Reading
from newsweave.api.parameters import ReaderId
from newsweave.ranking import cursor as cursors
from newsweave.ranking.announcing import Announcer
from newsweave.ranking.languages import LANGUAGE_TAGS, MAX_LANGUAGES_CHARACTERS, accepted_languages
from newsweave.ranking.ranker import Card, Ranker
from newsweave.runtime.service import Context
from newsweave.schemas.article import Article
from newsweave.schemas.fields import MAX_IDS, IdOrNumber
from newsweave.schemas.narrative import Narrative
from newsweave.scoring.request_ids import new_request_id
from newsweave.storage.transaction import Transaction

MAX_PAGE = 100
# In one process a feed may wait for its reader's clicks, and SQLite's connections are free.
EMBEDDED_THREADS = 40
T = TypeVar("T")


class FeedItem(BaseModel):
    article: Article = Field(description="The focal article.")
    story_id: str
    reports: int = Field(description="How many the story has. The narrative may cite fewer.")
    score: float
    reasons: list[str]
    narrative: Narrative


class Answer(BaseModel):
    request_id: str = Field(description="Send it with the impressions and clicks that follow.")
    model_version: int = Field(description="Of the ranker. 0 is the built-in one.")


class Feed(Answer):
    items: list[FeedItem]
    cursor: str | None = Field(description="Pass it back for the next page. Null on the last.")


class RankRequest(BaseModel):
    reader_id: IdOrNumber
    article_ids: Annotated[list[IdOrNumber], Field(max_length=MAX_IDS)]


class RankedArticle(BaseModel):
    article_id: str
    score: float


class Ranking(Answer):
    items: list[RankedArticle] = Field(description="Best first.")


def routes(context: Context, ranker: Ranker) -> APIRouter:
    router = APIRouter(tags=["ranking"])
    announcer = Announcer(context.database)
    # Quicker to reach than FastAPI's threads, and never taken up by slow routes.
    threads = ThreadPoolExecutor(
        EMBEDDED_THREADS if context.database.is_embedded else context.settings.database_pool_size, "ranking"
    )

    async def after_clicks(reader_id: str, work: Callable[[Transaction], T]) -> T:
        def run() -> T:
            context.await_clicks(reader_id)
            with context.database.transaction() as tx:
                return work(tx)

        with context.lull:
            return await asyncio.get_running_loop().run_in_executor(threads, run)

    @router.get("/v1/readers/{reader_id:path}/feed", dependencies=[READ], response_model=Feed)
    async def feed(
        reader_id: ReaderId,
        request: Request,
        afterwards: BackgroundTasks,
        limit: Annotated[int, Query(ge=1, le=MAX_PAGE)] = 10,
        cursor: Annotated[str, Query(max_length=cursors.MAX_CHARACTERS, pattern=cursors.PATTERN)] = "",
        languages: Annotated[
            str,
            Query(
                max_length=MAX_LANGUAGES_CHARACTERS,
                pattern=LANGUAGE_TAGS,
                description="Such as `de,en`. Without it, clicks decide, and then `Accept-Language`.",
            ),
        ] = "",
    ) -> Response:
        """One card a story, best first. Never waits for the LLM."""
        shown = cursors.decode(cursor)
        chosen, accepted = map(accepted_languages, (languages, request.headers.get("accept-language", "")))
        page = await after_clicks(
            reader_id, lambda tx: ranker.feed(tx, reader_id, limit, shown, chosen, accepted)
        )
        request_id = new_request_id(page.model_version)
        afterwards.add_task(announcer.announce, reader_id, request_id, page)
        shown |= {cursors.mark(card.focal.story_id) for card in page.cards}
        following = cursors.encode(shown) if page.has_more and len(shown) < cursors.MAX_STORIES else None
        rest = to_json({"request_id": request_id, "model_version": page.model_version, "cursor": following})
        return _json(b'%b,"items":[%b]}' % (rest[:-1], b",".join(map(_item, page.cards))))

    @router.post("/v1/rank", response_model=Ranking)
    async def rank(request: RankRequest, caller: Reading) -> Response:
        """Scores every given article, whether or not it is known, live or already read."""
        caller.check_reader(reader_id := request.reader_id)
        scores, version = await after_clicks(
            reader_id, lambda tx: ranker.rank(tx, reader_id, request.article_ids)
        )
        best_first = sorted(request.article_ids, key=scores.__getitem__, reverse=True)
        items = [{"article_id": each, "score": scores[each]} for each in best_first]
        request_id = new_request_id(version)
        return _json(to_json({"request_id": request_id, "model_version": version, "items": items}))

    return router


def _item(card: Card) -> bytes:
    """A `FeedItem`, around the parts that are already JSON."""
    story = {"story_id": card.focal.story_id, "reports": card.reports}
    own = to_json(story | {"score": card.score, "reasons": card.reasons})
    return b'{"article":%b,%b,"narrative":%b}' % (card.text.article, own[1:-1], card.text.narrative)


def _json(body: bytes) -> Response:
    return Response(body, media_type="application/json")
