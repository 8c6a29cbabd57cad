"""What clients are told, as CloudEvents: the same on the Kafka topic, in streams and in webhooks."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, Field, TypeAdapter

from newsweave.events.topic import Event, Topic
from newsweave.schemas.narrative import Narrative


class Change(BaseModel):
    narrative_id: str
    story_id: str
    revision: int = Field(description="Rises with each change. Ignore an event that does not raise it.")
    materially_new: bool = Field(description="Whether there are new facts, which may merit a notification.")
    corrected: bool = Field(description="The revision before cited an article that has changed or gone.")
    replaced_by: str | None = Field(None, description="If retracted because stories merged, its successor.")
    short_text: str | None = Field(
        None,
        description="Checked, and fits a push notification. Absent with `narrative`, "
        "except that a correction which was since replaced has the latest revision's.",
    )
    narrative: Narrative | None = Field(
        None, description="Absent if it is retracted or a later revision has replaced it."
    )


class CloudEvent(Event):
    specversion: Literal["1.0"] = "1.0"
    id: str = Field(description="The same however often, and by whichever way, the event arrives.")
    source: Literal["/v1/narratives"] = "/v1/narratives"
    time: datetime


class NarrativeEvent(CloudEvent):
    type: Literal[
        "newsweave.narrative.created", "newsweave.narrative.updated", "newsweave.narrative.retracted"
    ]
    subject: str = Field(description="The narrative's id.")
    datacontenttype: Literal["application/json"] = "application/json"
    data: Change


class Resync(CloudEvent):
    """Events were missed that are no longer kept. Fetch again whatever you show."""

    type: Literal["newsweave.resync"] = "newsweave.resync"


CLIENT_EVENTS = Topic(
    "narratives",
    TypeAdapter(NarrativeEvent),
    lambda event: event.data.story_id,
    content_type="application/cloudevents+json; charset=UTF-8",
)
