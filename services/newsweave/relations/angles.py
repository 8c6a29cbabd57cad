"""An article's part within its story. No I/O."""

from collections.abc import Sequence
from dataclasses import dataclass

from newsweave.fusion.focal import SAME_MOMENT
from newsweave.nlp.terms import count_shared
from newsweave.relations.copies import is_same_report
from newsweave.relations.likeness import closeness
from newsweave.schemas.fields import digest
from newsweave.storage.entries import Entry

MAX_ANGLES = 4
# Opinions have an angle of their own, so that none takes a report's place as the focal article.
OPINION_ANGLE = MAX_ANGLES
SAME_ANGLE = 0.85
NEAREST_TRIED = 3
FOLLOW_UP = 0.7


@dataclass(frozen=True)
class Part:
    """Syndicated copies share a `report`."""

    angle: int
    report: str


def part_in(entry: Entry, story: Sequence[tuple[Entry, Part]]) -> Part:
    """A corrected article keeps its angle, and so its narrative."""
    nearest = sorted(story, key=lambda member: -float(member[0].semantic @ entry.semantic))
    original = next((part for other, part in nearest[:NEAREST_TRIED] if is_same_report(entry, other)), None)
    report = original.report if original else digest(entry.id, entry.revision, size=8)
    if entry.article.opinion:
        return Part(OPINION_ANGLE, report)
    if entry.story_id and entry.angle != OPINION_ANGLE:
        return Part(entry.angle, report)
    reports = [(other, part) for other, part in nearest if part.angle != OPINION_ANGLE]
    if original or not reports:
        return original or Part(0, report)
    # A follow-up takes the place of the report that it outdates, so that no card leads with old figures.
    for other, part in reports[:NEAREST_TRIED]:
        if _outdates(entry, other):
            return Part(part.angle, report)
    free = set(range(MAX_ANGLES)) - {part.angle for _, part in reports}
    closest, its_part = reports[0]
    is_distinct = closest.semantic @ entry.semantic < SAME_ANGLE
    return Part(min(free) if free and is_distinct else its_part.angle, report)


def _outdates(entry: Entry, other: Entry) -> bool:
    """It comes later, reads much alike, and is not set somewhere else. Nothing is analysed yet."""
    is_later = entry.published_at - other.published_at >= SAME_MOMENT
    return (
        is_later
        and closeness(entry, other) >= FOLLOW_UP
        and (_names_all(entry, other) or _names_all(other, entry))
    )


def _names_all(entry: Entry, other: Entry) -> bool:
    names = other.terms.opening_names
    return count_shared(names, entry.terms.words) == len(names)
