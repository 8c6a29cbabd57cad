"""Each story as it stands now, for feeds."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from math import inf

from newsweave.fusion.references import distinct_reports, focal_articles
from newsweave.storage.entries import Entry
from newsweave.storage.lookup import Lookup
from newsweave.storage.members import Member
from newsweave.storage.own_index import OwnIndex
from newsweave.storage.roster import Roster


@dataclass(frozen=True, slots=True)
class Story:
    """Its live articles, newest first, and the one that heads each angle's card."""

    members: tuple[Member, ...]
    focals: Mapping[int, Member]
    reports: int
    valid_until: float
    is_whole: bool = True

    @classmethod
    def of(cls, members: Iterable[Member], valid_until: float = inf) -> "Story":
        kept = tuple(members)
        focals = {each.angle: each for each in focal_articles(kept).values()}
        return cls(kept, focals, len(distinct_reports(kept)), valid_until)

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

    def __init__(self, index: OwnIndex) -> None:
        self._known: dict[str, Story] = {}
        index.watch_stories(lambda story_id: self._known.pop(story_id, None))

    def now(self, roster: Roster, story_ids: Iterable[str], now: float) -> dict[str, Story]:
        """Those that have a live article."""
        found = {}
        for story_id in story_ids:
            if (story := self._known.get(story_id)) is None or now >= story.valid_until:
                if not (members := roster.story(story_id)):
                    continue
                story = self._known[story_id] = _live(members, now)
            if story.reports:
                found[story_id] = story
        return found


def _live(members: Sequence[Member], now: float) -> Story:
    until = min((moment for each in members for moment in each.span if moment > now), default=inf)
    return Story.of((each for each in members if each.span[0] <= now < each.span[1]), until)
