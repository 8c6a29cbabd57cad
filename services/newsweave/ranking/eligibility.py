"""The one filter, after every source of candidates: which articles may head this reader's cards."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence

from newsweave.fusion.current import retracted_stories
from newsweave.fusion.whats_new import came_after
from newsweave.ranking import cursor
from newsweave.ranking.readings import News, ReadStory
from newsweave.ranking.situation import Situation
from newsweave.ranking.stories import Story
from newsweave.storage.members import Member
from newsweave.storage.visibility import Visibility


class Eligibility:
    """It serves one request. `visits` has each candidate story that the reader has read."""

    def __init__(
        self,
        situation: Situation,
        visibility: Visibility,
        shown: frozenset[bytes],
        news: News,
        unread: frozenset[str],
    ) -> None:
        self.visits: dict[str, ReadStory] = {}
        self._lookup, self._news = situation.lookup, news
        self._visibility, self._shown = visibility, shown
        self.unread = unread
        self._retracted = retracted_stories(situation.lookup.tx)
        self._click_times = situation.reader.click_times
        self._pins = {each for each in situation.rules.pins if each not in self._click_times}
        self._clicked: defaultdict[str, list[Member]] = defaultdict(list)
        for member in situation.past.clicked:
            self._clicked[member.story_id].append(member)

    def focals(self, drawn: Sequence[Member], stories: Mapping[str, Story]) -> dict[Member, Story]:
        """The heads of the drawn articles' angles. Each must also be `confirmed`, which costs more."""
        stories = self._allowed(stories)
        found = self._heads(drawn, stories)
        # Themes are slow to match, so only heads are read here, and the rest once a card is chosen.
        if muted := self._on_muted_themes(found):
            cleared = {each.story_id: self.quotable(found[each]) for each in muted}
            return self._heads(drawn, {**stories, **cleared})
        return found

    def confirmed(self, focal: Member) -> bool:
        """A story that the reader has read comes back only with new facts, or by a pin."""
        visit = self.visits.get(focal.story_id)
        return visit is None or focal.id in self._pins or self._news.is_news(focal, visit)

    def has_readable(self, focals: Iterable[Member]) -> bool:
        """A pin leads in any language, but does not count."""
        return any(each.language not in self.unread and self.confirmed(each) for each in focals)

    def quotable(self, story: Story) -> Story:
        """Without its articles on muted themes."""
        muted = self._on_muted_themes(story.members)
        return story.without(muted.__contains__) if muted else story

    def fills(self, focals: Collection[Member], cards: int) -> bool:
        """Whether they are of more stories than that. Those that the reader has read are tried last."""
        stories = set()
        for is_read in (False, True):
            for focal in focals:
                if (focal.story_id in self.visits) == is_read and self.confirmed(focal):
                    stories.add(focal.story_id)
                    if len(stories) > cards:
                        return True
        return False

    def _heads(self, drawn: Sequence[Member], stories: Mapping[str, Story]) -> dict[Member, Story]:
        special = {each.story_id for each in drawn if each.id in self._pins} if self._pins else set()
        special |= self._clicked.keys() & stories.keys()
        found = {}
        for member in drawn:
            story = None if member.story_id in special else stories.get(member.story_id)
            if story and (heads := story.focals_without(self.unread)):
                found[heads.get(member.angle) or next(iter(heads.values()))] = story
        for story_id in sorted(special & stories.keys()):
            found |= dict.fromkeys(self._pinned_or_later(story_id, stories[story_id]), stories[story_id])
        return {focal: story for focal, story in found.items() if focal.id not in self._click_times}

    def _pinned_or_later(self, story_id: str, story: Story) -> Iterable[Member]:
        pinned = [each for each in story.members if each.id in self._pins]
        heads = story.focals_without(self.unread).values()
        if not (clicked := self._clicked.get(story_id)):
            return pinned or heads
        last_click = self._click_times[clicked[0].id]
        self.visits[story_id] = ReadStory(self.quotable(story), tuple(clicked), last_click, self._lookup)
        return pinned or [each for each in heads if came_after(each, clicked, last_click)]

    def _on_muted_themes(self, members: Collection[Member]) -> set[Member]:
        if not self._visibility.mutes.themes:
            return set()
        texts = self._lookup.entries(each.id for each in members)
        return {each for each in members if each.id in texts and not self._visibility.shows(texts[each.id])}

    def _allowed(self, stories: Mapping[str, Story]) -> Mapping[str, Story]:
        visibility, shown = self._visibility, self._shown
        if shown or self._retracted:
            stories = {
                story_id: story
                for story_id, story in stories.items()
                if story_id not in self._retracted and not (shown and cursor.mark(story_id) in shown)
            }
        if not visibility.mutes.sources:
            return stories

        def is_barred(member: Member) -> bool:
            return not visibility.admits(member)

        return {story_id: story.without(is_barred) for story_id, story in stories.items()}
