"""An article's part within its story. No I/O."""

from collections.abc import Sequence
from dataclasses import dataclass

from newsweave.fusion.conflicts import SAME_MOMENT, overtakes
from newsweave.fusion.relatedness import relatedness
from newsweave.relations.copies import is_same_report
from newsweave.schemas.fields import digest
from newsweave.storage.entries import Entry

MAX_ANGLES = 4
# Opinions have an angle of their own, so that none takes a report's place as the focal article.
OPINION_ANGLE = MAX_ANGLES
SAME_ANGLE = 0.85
NEAREST_TRIED = 3
FOLLOW_UP = 0.85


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
    if entry.published_at <= other.published_at:
        return False
    return overtakes((entry, entry.lead), (other, other.lead)) or (
        entry.published_at - other.published_at >= SAME_MOMENT and relatedness(entry, other, FOLLOW_UP) > 0
    )
