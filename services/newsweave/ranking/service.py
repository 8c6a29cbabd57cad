from functools import partial
from typing import Annotated

from fastapi import APIRouter, BackgroundTasks, Query
from pydantic import BaseModel, ConfigDict, Field

from newsweave.api.access import READ
from newsweave.api.parameters import ReaderId
from newsweave.api.problems import Refusal
from newsweave.events.readers import ERASURES, INTERACTIONS
from newsweave.events.selections import SELECTIONS, FeedServed, ServedCard
from newsweave.ranking import cursor as cursors
from newsweave.ranking import editorial, journal, mutes
from newsweave.ranking.ranker import Card, Ranker
from newsweave.ranking.scoring import MODEL
from newsweave.runtime.metrics import SERVED_NARRATIVES
from newsweave.runtime.service import Chore, Consumer, Context, Service
from newsweave.schemas.article import Article
from newsweave.schemas.fields import MAX_IDS, Id
from newsweave.schemas.narrative import Narrative

MAX_PAGE = 100


class FeedItem(BaseModel):
    article: Article = Field(description="The focal article.")
    story_id: str
    score: float
    reasons: list[str]
    narrative: Narrative


class Feed(BaseModel):
    items: list[FeedItem]
    cursor: str | None = Field(description="Pass it back for the next page. Null on the last.")
    request_id: str


class RankRequest(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    reader_id: Id
    article_ids: Annotated[list[Id], Field(max_length=MAX_IDS)]


class RankedArticle(BaseModel):
    article_id: str
    score: float


class Ranking(BaseModel):
    items: list[RankedArticle] = Field(description="Best first.")


def build(context: Context) -> Service:
    router = APIRouter(tags=["ranking"], dependencies=[READ])
    ranker, database = Ranker(context), context.database

    def record(reader_id: str, request_id: str, time: float, cards: list[Card]) -> None:
        for card in cards:
            SERVED_NARRATIVES.labels(card.narrative.method).inc()
        event = FeedServed(
            reader_id=reader_id,
            request_id=request_id,
            time=time,
            model=MODEL,
            cards=list(map(_served, cards)),
        )
        with database.transaction() as tx:
            tx.emit(SELECTIONS, [event])

    @router.get("/v1/readers/{reader_id:path}/feed")
    def feed(
        reader_id: ReaderId,
        afterwards: BackgroundTasks,
        limit: Annotated[int, Query(ge=1, le=MAX_PAGE)] = 10,
        cursor: Annotated[str, Query(max_length=cursors.MAX_CHARACTERS)] = "",
    ) -> Feed:
        """One card a story, best first. Never waits for the LLM."""
        try:
            shown = cursors.decode(cursor)
        except ValueError:
            raise Refusal(422, "cursor: not one that a feed gave", field="cursor") from None
        with database.transaction() as tx:
            cards, more = ranker.feed(tx, reader_id, limit, shown)
        request_id = journal.new_request_id(0)
        afterwards.add_task(record, reader_id, request_id, tx.now, cards)
        shown |= {cursors.mark(card.narrative.story_id) for card in cards}
        following = cursors.encode(shown) if more and len(shown) < cursors.MAX_STORIES else None
        return Feed(items=list(map(_item, cards)), cursor=following, request_id=request_id)

    @router.post("/v1/rank")
    def rank(request: RankRequest) -> Ranking:
        """Scores every given article, whether or not it is known, live or already read."""
        with database.transaction() as tx:
            scores = ranker.rank(tx, request.reader_id, request.article_ids)
        best_first = sorted(request.article_ids, key=scores.__getitem__, reverse=True)
        return Ranking(items=[RankedArticle(article_id=each, score=scores[each]) for each in best_first])

    routes = APIRouter()
    for each in (router, mutes.routes(context), editorial.routes(context)):
        routes.include_router(each)
    return Service(
        consumers=[
            Consumer("ranking.log", INTERACTIONS, journal.log_interactions, batch_size=1_000, parallel=True),
            Consumer("ranking.feeds", SELECTIONS, journal.log_feeds),
            Consumer("ranking.erasures", ERASURES, journal.erase_readers),
        ],
        chores=[Chore(600, partial(journal.expire, context.settings))],
        routes=routes,
    )


def _item(card: Card) -> FeedItem:
    entry = card.scored.entry
    return FeedItem(
        article=entry.article,
        story_id=entry.story_id,
        score=card.scored.score,
        reasons=card.reasons,
        narrative=card.narrative,
    )


def _served(card: Card) -> ServedCard:
    return ServedCard(
        article_id=card.scored.entry.id,
        narrative_id=card.narrative.id,
        revision=card.narrative.revision,
        score=card.scored.score,
        features=card.scored.features,
    )
