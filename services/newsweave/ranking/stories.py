"""Each story as it stands now, for feeds."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from math import inf

from newsweave.fusion.references import distinct_reports, focal_articles
from newsweave.storage.entries import Entry
from newsweave.storage.lookup import Lookup
from newsweave.storage.members import Member
from newsweave.storage.roster import Roster


@dataclass(frozen=True, slots=True)
class Story:
    """Its live articles, newest first, and the one that heads each angle's card."""

    members: tuple[Member, ...]
    focals: Mapping[int, Member]
    reports: int
    is_whole: bool = True

    @classmethod
    def of(cls, members: Iterable[Member]) -> "Story":
        kept = tuple(members)
        focals = {each.angle: each for each in focal_articles(kept).values()}
        return cls(kept, focals, len(distinct_reports(kept)))

    def entries(self, lookup: Lookup) -> list[Entry]:
        """Without any that has been withdrawn or moved since the roster was read."""
        found = lookup.entries([each.id for each in self.members]).values()
        story_id, now = self.members[0].story_id, lookup.tx.now
        return [each for each in found if each.story_id == story_id and each.article.is_live(now)]

    def without(self, is_barred: Callable[[Member], bool]) -> "Story":
        """A barred article is not even quoted."""
        allowed = [each for each in self.members if not is_barred(each)]
        return self if len(allowed) == len(self.members) else replace(Story.of(allowed), is_whole=False)


class Stories:
    """Remembers each story until an article of it changes, expires or leaves its embargo."""

    def __init__(self) -> None:
        self._known: dict[str, tuple[tuple[Member, ...], float, Story]] = {}

    def now(self, roster: Roster, story_ids: Iterable[str], now: float) -> dict[str, Story]:
        found = {}
        for story_id in story_ids:
            members, known = roster.story(story_id), self._known.get(story_id)
            if known is None or known[0] != members or now >= known[1]:
                known = self._known[story_id] = (members, *_live(members, now))
            found[story_id] = known[2]
        return found

    def forget_gone(self, roster: Roster) -> None:
        self._known = {each: kept for each, kept in self._known.items() if roster.story(each)}


def _live(members: Sequence[Member], now: float) -> tuple[float, Story]:
    """Also gives the time at which that next changes."""
    until = min((moment for each in members for moment in each.span if moment > now), default=inf)
    return until, Story.of(each for each in members if each.span[0] <= now < each.span[1])
