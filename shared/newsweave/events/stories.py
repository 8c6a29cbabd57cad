from typing import Literal

from pydantic import TypeAdapter

from newsweave.events.topic import Event, Topic

Change = Literal["created", "updated", "retracted", "merged"]


class StoryChanged(Event):
    story_id: str
    notify: bool = True


class NarrativeChanged(Event):
    """`notify` is false when only a bulk import or retention caused the change.

    `materially_new`: it says something that the revision before did not. `corrected`: the revision
    before cited an article that has since changed, gone or left the story.
    `replaced_by`: where a merged one went.
    """

    narrative_id: str
    story_id: str
    revision: int
    change: Change
    time: float
    notify: bool = True
    materially_new: bool = False
    corrected: bool = False
    replaced_by: str | None = None


STORIES = Topic("stories", TypeAdapter(StoryChanged), lambda event: event.story_id, compacted=True)
NARRATIVES = Topic("revisions", TypeAdapter(NarrativeChanged), lambda event: event.story_id)
