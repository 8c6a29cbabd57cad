from typing import Annotated, Literal

from pydantic import Field, TypeAdapter

from newsweave.events.topic import Event, Topic


class Interacted(Event):
    """An interaction that ingest has accepted. It names each article once."""

    kind: Literal["interacted"] = "interacted"
    reader_id: str
    time: float
    id: str
    type: Literal["impression", "click"]
    article_ids: Annotated[tuple[str, ...], Field(min_length=1)]
    request_id: str | None = None
    position: int | None = None
    narrative_id: str | None = None
    revision: int | None = None


class InterestsStated(Event):
    """The request encodes them, so that no other reader's clicks wait for that. `vectors` is base64."""

    kind: Literal["interests_stated"] = "interests_stated"
    reader_id: str
    time: float
    interests: list[str]
    encoder: str = ""
    vectors: str = ""


class ReaderErased(Event):
    kind: Literal["erased"] = "erased"
    reader_id: str
    time: float


ReaderEvent = Interacted | InterestsStated | ReaderErased
INTERACTIONS: Topic[ReaderEvent] = Topic(
    "interactions",
    TypeAdapter(Annotated[ReaderEvent, Field(discriminator="kind")]),
    lambda event: event.reader_id,
)
ERASURES = Topic("erasures", TypeAdapter(ReaderErased), lambda event: event.reader_id)
