from base64 import b64encode
from datetime import datetime
from typing import Annotated, Any

from fastapi import APIRouter, Request
from fastapi.routing import APIRoute
from pydantic import BaseModel, Field
from starlette.routing import Match
from starlette.types import Scope

from newsweave.api.access import READ
from newsweave.api.parameters import ReaderId
from newsweave.events.readers import INTERACTIONS, InterestsStated, ReaderErased
from newsweave.events.tombstones import TOMBSTONES, ReaderTombstone
from newsweave.fusion.titles import headline
from newsweave.profiles.description import topics_told_by
from newsweave.profiles.export import export
from newsweave.profiles.interests import describe, favourite_categories, interests_in_words
from newsweave.runtime.service import Context
from newsweave.schemas.fields import Label, digest, instant
from newsweave.storage.mutes import load_mutes
from newsweave.storage.readers import RECENT_CLICKS, load_reader_and_trail
from newsweave.storage.vectors import to_bytes

MAX_STATED = 20
# So much text to encode counts as one more request.
CHARACTERS_A_REQUEST = 200


class Statement(BaseModel):
    interests: Annotated[list[Label], Field(max_length=MAX_STATED)]


class Read(BaseModel):
    article_id: str
    title: str | None = Field(description="Null if the article has not arrived or cannot be served.")
    time: datetime


class Profile(BaseModel):
    reader_id: str
    interests: list[str] = Field(description="Stated interests, then those learned from clicks.")
    stated_interests: list[str]
    categories: list[str]
    description: str | None
    llm_topics: list[str] = Field(
        description="The LLM's topics. Once there are any, the description uses them."
    )
    clicks: int
    history: list[Read] = Field(description="The latest articles clicked, newest first.")


class Export(BaseModel):
    reader_id: str
    tables: dict[str, list[dict[str, Any]]] = Field(description="Rows by table. Times are Unix seconds.")


class _EndsAtReader(APIRoute):
    """An id may hold an escaped slash, but DELETE .../ada/follows/1 is not about a reader "ada/follows/1"."""

    def matches(self, scope: Scope) -> tuple[Match, Scope]:
        goes_on = b"/" in scope["raw_path"].partition(b"/v1/readers/")[2]
        return (Match.NONE, {}) if goes_on else super().matches(scope)


def routes(context: Context) -> APIRouter:
    router = APIRouter(prefix="/v1/readers/{reader_id:path}", tags=["profiles"], dependencies=[READ])
    database = context.database

    @router.get("/profile")
    def profile(reader_id: ReaderId) -> Profile:
        """An unknown reader has an empty profile."""
        context.await_clicks(reader_id)
        with database.transaction() as tx:
            reader, trail = load_reader_and_trail(tx, reader_id)
            mutes = load_mutes(tx, reader_id)
        history = trail.history()
        clicked = list(context.catalog.shown(reader.recent_ids, mutes).values())
        titles = {entry.id: headline(entry) for entry in clicked}
        stated, categories = reader.phrases("stated"), favourite_categories(clicked)
        interests = list(
            {phrase.lower(): phrase for phrase in [*stated, *interests_in_words(clicked)]}.values()
        )
        topics = topics_told_by(reader.phrases("llm"), clicked)
        return Profile(
            reader_id=reader_id,
            interests=interests,
            stated_interests=stated,
            categories=categories,
            description=describe(categories, topics or interests[:4]),
            llm_topics=topics,
            clicks=sum(visit.clicks for visit in history),
            history=[
                Read(
                    article_id=visit.article_id, title=titles.get(visit.article_id), time=instant(visit.time)
                )
                for visit in history[:RECENT_CLICKS]
            ],
        )

    @router.put("/interests", status_code=202)
    def state_interests(reader_id: ReaderId, statement: Statement, request: Request) -> Statement:
        """Replaces the interests that the reader has stated."""
        interests = list(dict.fromkeys(filter(None, statement.interests)))
        request.app.state.gate.charge(request.state.caller, sum(map(len, interests)) // CHARACTERS_A_REQUEST)
        vectors = b""
        for phrase in interests:
            context.lull.wait()
            vectors += to_bytes(context.encoder.encode([phrase]))
        with database.transaction() as tx:
            stated = InterestsStated(
                reader_id=reader_id,
                time=tx.now,
                interests=interests,
                encoder=context.encoder.name,
                vectors=b64encode(vectors).decode(),
            )
            tx.emit(INTERACTIONS, [stated])
        return Statement(interests=interests)

    @router.get("/export")
    def export_reader(reader_id: ReaderId) -> Export:
        """All that is stored about the reader."""
        context.await_clicks(reader_id)
        with database.transaction() as tx:
            return Export(reader_id=reader_id, tables=export(tx, reader_id))

    def erase_reader(reader_id: ReaderId) -> dict[str, str]:
        """Erases the reader's history and interests. Sending their old clicks again restores nothing."""
        with database.transaction() as tx:
            tx.emit(INTERACTIONS, [ReaderErased(reader_id=reader_id, time=tx.now)])
            tx.emit(TOMBSTONES, [ReaderTombstone(id=digest(reader_id), time=tx.now)])
        return {"reader_id": reader_id}

    router.add_api_route(
        "", erase_reader, methods=["DELETE"], status_code=202, route_class_override=_EndsAtReader
    )
    return router
