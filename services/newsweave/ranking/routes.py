from typing import Annotated

from fastapi import APIRouter, BackgroundTasks, Query
from pydantic import BaseModel, Field

from newsweave.api.access import READ, Reading
from newsweave.api.parameters import ReaderId
from newsweave.events.selections import SELECTIONS, FeedServed, ServedCard
from newsweave.ranking import cursor as cursors
from newsweave.ranking.ranker import Card, Ranker
from newsweave.registry.deployment import RANKER
from newsweave.runtime.metrics import SERVED_NARRATIVES
from newsweave.runtime.service import Context
from newsweave.schemas.article import Article
from newsweave.schemas.fields import MAX_IDS, IdOrNumber
from newsweave.schemas.narrative import Narrative
from newsweave.scoring.request_ids import new_request_id

MAX_PAGE = 100


class FeedItem(BaseModel):
    article: Article = Field(description="The focal article.")
    story_id: str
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
    database = context.database

    def record(reader_id: str, request_id: str, version: int, time: float, cards: list[Card]) -> None:
        for card in cards:
            SERVED_NARRATIVES.labels(card.narrative.method).inc()
        event = FeedServed(
            reader_id=reader_id,
            request_id=request_id,
            time=time,
            model=f"{RANKER}:{version}",
            cards=list(map(_served, cards)),
        )
        with database.transaction() as tx:
            tx.emit(SELECTIONS, [event])

    @router.get("/v1/readers/{reader_id:path}/feed", dependencies=[READ])
    def feed(
        reader_id: ReaderId,
        afterwards: BackgroundTasks,
        limit: Annotated[int, Query(ge=1, le=MAX_PAGE)] = 10,
        cursor: Annotated[str, Query(max_length=cursors.MAX_CHARACTERS, pattern=cursors.PATTERN)] = "",
    ) -> Feed:
        """One card a story, best first. Never waits for the LLM."""
        shown = cursors.decode(cursor)
        with database.transaction() as tx:
            situation = ranker.situation(tx, reader_id)
            cards, more = ranker.feed(tx, reader_id, situation, limit, shown)
        request_id = new_request_id(situation.version)
        afterwards.add_task(record, reader_id, request_id, situation.version, tx.now, cards)
        shown |= {cursors.mark(card.narrative.story_id) for card in cards}
        following = cursors.encode(shown) if more and len(shown) < cursors.MAX_STORIES else None
        return Feed(
            items=list(map(_item, cards)),
            cursor=following,
            request_id=request_id,
            model_version=situation.version,
        )

    @router.post("/v1/rank")
    def rank(request: RankRequest, caller: Reading) -> Ranking:
        """Scores every given article, whether or not it is known, live or already read."""
        caller.check_reader(request.reader_id)
        with database.transaction() as tx:
            situation = ranker.situation(tx, request.reader_id)
        scores = ranker.rank(situation, request.article_ids)
        best_first = sorted(request.article_ids, key=scores.__getitem__, reverse=True)
        return Ranking(
            items=[RankedArticle(article_id=each, score=scores[each]) for each in best_first],
            request_id=new_request_id(situation.version),
            model_version=situation.version,
        )

    return router


def _item(card: Card) -> FeedItem:
    entry = card.entry
    return FeedItem(
        article=entry.article,
        story_id=entry.story_id,
        score=card.score,
        reasons=card.reasons,
        narrative=card.narrative,
    )


def _served(card: Card) -> ServedCard:
    return ServedCard(
        article_id=card.entry.id,
        narrative_id=card.narrative.id,
        revision=card.narrative.revision,
        score=card.score,
        features=card.signals,
    )
