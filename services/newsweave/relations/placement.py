"""Decides an article's story, and its angle within that story. No I/O."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from statistics import fmean

from newsweave.fusion.relatedness import SAME_STORY, relatedness
from newsweave.schemas.fields import digest
from newsweave.storage.entries import Entry

MAX_ANGLES = 4
SAME_ANGLE = 0.85
STORY_ID_BYTES = 8
LINKS_JUDGED = 3


def new_story_id(*origin: object) -> str:
    return digest(*origin, size=STORY_ID_BYTES)


def place(entry: Entry, stories: Mapping[str, Sequence[Entry]]) -> Entry:
    """Joins the best fitting of the stories, or starts one. A corrected article stays if it still fits."""
    others = {
        story_id: [each for each in story if each.id != entry.id] for story_id, story in stories.items()
    }
    fits = {story_id: _fit(entry, story) for story_id, story in others.items() if story}
    if entry.story_id and fits.get(entry.story_id, 0) >= SAME_STORY:
        return entry
    best = max(fits, key=fits.__getitem__, default=None)
    if best and fits[best] >= SAME_STORY:
        return replace(entry, story_id=best, angle=_angle(entry, others[best]))
    if entry.story_id and entry.story_id not in fits:
        return entry
    return replace(entry, story_id=new_story_id(entry.id, entry.revision), angle=0)


def _fit(entry: Entry, story: Sequence[Entry]) -> float:
    """Several links must hold, or one chance likeness would chain two stories together."""
    return fmean(sorted((relatedness(entry, member) for member in story), reverse=True)[:LINKS_JUDGED])


def _angle(entry: Entry, story: Sequence[Entry]) -> int:
    nearest = max(story, key=lambda member: float(member.semantic @ entry.semantic))
    free = set(range(MAX_ANGLES)) - {member.angle for member in story}
    return min(free) if free and nearest.semantic @ entry.semantic < SAME_ANGLE else nearest.angle
