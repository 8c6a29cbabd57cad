from typing import Annotated, Literal

from pydantic import Field, TypeAdapter

from newsweave.events.topic import Event, Topic
from newsweave.schemas.interaction import Interaction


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


ReaderEvent = Interacted | InterestsStated | ReaderErased
INTERACTIONS: Topic[ReaderEvent] = Topic(
    "interactions",
    TypeAdapter(Annotated[ReaderEvent, Field(discriminator="kind")]),
    lambda event: event.reader_id,
)
ERASURES = Topic("erasures", TypeAdapter(ReaderErased), lambda event: event.reader_id)
