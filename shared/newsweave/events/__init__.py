"""Typed, versioned events and the topics that carry them.

Article and narrative events name a row and carry no text: a handler reads the current row, so a
stale or repeated event is harmless and a withdrawn article leaves nothing in the log.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Annotated, Generic, Literal, TypeVar

from pydantic import BaseModel, Field, TypeAdapter

from newsweave.schemas.interaction import Interaction


class Event(BaseModel):
    """Adding an optional field keeps `v`; any other change raises it and reads the old form too."""

    v: Literal[1] = 1


class ArticleChanged(Event):
    """A stage has finished with this revision of an article."""

    article_id: str
    revision: int


def latest_revisions(events: Iterable[ArticleChanged]) -> dict[str, int]:
    revisions: dict[str, int] = {}
    for event in events:
        revisions[event.article_id] = max(event.revision, revisions.get(event.article_id, 0))
    return revisions


class StoryChanged(Event):
    story_id: str


class Interacted(Event):
    kind: Literal["interacted"] = "interacted"
    reader_id: str
    time: float
    interaction: Interaction


class InterestsStated(Event):
    kind: Literal["interests_stated"] = "interests_stated"
    reader_id: str
    time: float
    interests: list[str]


class ReaderErased(Event):
    kind: Literal["erased"] = "erased"
    reader_id: str
    time: float


class ServedCard(BaseModel):
    article_id: str
    narrative_id: str
    revision: int
    score: float
    features: dict[str, float]


class FeedServed(Event):
    reader_id: str
    request_id: str
    time: float
    model: str
    cards: list[ServedCard]


class NarrativeChanged(Event):
    narrative_id: str
    story_id: str
    revision: int
    change: Literal["created", "updated", "retracted"]
    time: float


ReaderEvent = Interacted | InterestsStated | ReaderErased
E = TypeVar("E", bound=Event)


@dataclass(frozen=True)
class Topic(Generic[E]):
    """Events with one key are handled in the order in which they were written."""

    name: str
    schema: TypeAdapter[E]
    key: Callable[[E], str]


ARTICLES = Topic("articles", TypeAdapter(ArticleChanged), lambda event: event.article_id)
THEMED = Topic("themed", ARTICLES.schema, ARTICLES.key)
EMBEDDED = Topic("embedded", ARTICLES.schema, ARTICLES.key)
STORIES = Topic("stories", TypeAdapter(StoryChanged), lambda event: event.story_id)
INTERACTIONS: Topic[ReaderEvent] = Topic(
    "interactions",
    TypeAdapter(Annotated[ReaderEvent, Field(discriminator="kind")]),
    lambda event: event.reader_id,
)
ERASURES = Topic("erasures", TypeAdapter(ReaderErased), lambda event: event.reader_id)
SELECTIONS = Topic("selections", TypeAdapter(FeedServed), lambda event: event.reader_id)
NARRATIVES = Topic("narratives", TypeAdapter(NarrativeChanged), lambda event: event.story_id)
