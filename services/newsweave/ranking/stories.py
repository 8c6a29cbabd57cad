"""Each story as it stands now, for feeds."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from math import inf

from newsweave.fusion.references import distinct_reports, focal_articles
from newsweave.nlp.analysis import TOLD_AS_FACT
from newsweave.storage.editorial_rules import Blocks
from newsweave.storage.entries import Entry
from newsweave.storage.lookup import Lookup
from newsweave.storage.members import Member
from newsweave.storage.own_index import OwnIndex
from newsweave.storage.roster import Roster
from newsweave.storage.visibility import Visibility, latest_members


@dataclass(frozen=True, slots=True)
class Story:
    """Its articles that may be shown, newest first, and the one that heads each angle's card."""

    members: tuple[Member, ...]
    focals: Mapping[int, Member]
    reports: int
    valid_until: float
    is_whole: bool = True

    @classmethod
    def of(cls, members: Iterable[Member], valid_until: float = inf) -> "Story":
        kept = tuple(members)
        focals = {each.angle: each for each in focal_articles(kept).values()}
        # What is no news heads no card, so a story of nothing else has no report.
        return cls(kept, focals, len(distinct_reports(kept)) if focals else 0, valid_until)

    def entries(self, lookup: Lookup) -> list[Entry]:
        """Without any that has been withdrawn or moved since the roster was read."""
        found = lookup.entries([each.id for each in self.members]).values()
        story_id, now = self.members[0].story_id, lookup.tx.now
        return [each for each in found if each.story_id == story_id and each.article.is_live(now)]

    def focals_without(self, unread: frozenset[str]) -> Mapping[int, Member]:
        """The heads for one who does not read these languages. A narrative keeps to its head's language."""
        if not unread or not any(each.language in unread for each in self.members):
            return self.focals
        readable = Story.of(each for each in self.members if each.language not in unread).focals
        return {angle: each for angle, each in readable.items() if each.genre in TOLD_AS_FACT} or readable

    def is_shared_under(self, focal: Member) -> bool:
        """Whether a card with this head tells the narrative that everyone gets."""
        return self.is_whole and self.focals.get(focal.angle) is focal

    def without(self, is_barred: Callable[[Member], bool]) -> "Story":
        """A barred article is not even quoted."""
        allowed = [each for each in self.members if not is_barred(each)]
        return self if len(allowed) == len(self.members) else replace(Story.of(allowed), is_whole=False)


class Stories:
    """Remembers each story until an article of it changes, expires or is blocked."""

    def __init__(self, index: OwnIndex) -> None:
        self._known: dict[str, Story] = {}
        self._blocks = Blocks()
        index.watch_stories(lambda story_id: self._known.pop(story_id, None))

    def now(self, roster: Roster, story_ids: Iterable[str], visibility: Visibility) -> dict[str, Story]:
        """Those that have an article to show. `visibility` is everyone's."""
        if visibility.blocks is not self._blocks:
            if visibility.blocks != self._blocks:
                self._known.clear()
            self._blocks = visibility.blocks
        found, now = {}, visibility.now
        for story_id in story_ids:
            if (story := self._known.get(story_id)) is None or now >= story.valid_until:
                if not (members := roster.story(story_id)):
                    continue
                story = self._known[story_id] = _shown(members, visibility)
            if story.reports:
                found[story_id] = story
        return found


def _shown(members: Sequence[Member], visibility: Visibility) -> Story:
    until = min((moment for each in members for moment in each.span if moment > visibility.now), default=inf)
    return Story.of(latest_members(filter(visibility.admits, members)), until)
