from typing import Literal

from pydantic import TypeAdapter

from newsweave.events.topic import Event, Topic


class StoryChanged(Event):
    story_id: str


class NarrativeChanged(Event):
    narrative_id: str
    story_id: str
    revision: int
    change: Literal["created", "updated", "retracted"]
    time: float


STORIES = Topic("stories", TypeAdapter(StoryChanged), lambda event: event.story_id)
NARRATIVES = Topic("narratives", TypeAdapter(NarrativeChanged), lambda event: event.story_id)
