"""The one filter, after every source of candidates: which articles may head this reader's cards."""

from collections import defaultdict
from collections.abc import Collection, Mapping

from newsweave.fusion.current import retracted_stories
from newsweave.fusion.whats_new import came_after
from newsweave.ranking import cursor
from newsweave.ranking.mutes import Mutes
from newsweave.ranking.readings import News, ReadStory
from newsweave.ranking.situation import Situation
from newsweave.ranking.stories import Story
from newsweave.storage.members import Member


class Eligibility:
    """It serves one request. `visits` has each candidate story that the reader has read."""

    def __init__(self, situation: Situation, mutes: Mutes, shown: frozenset[bytes], news: News) -> None:
        self.visits: dict[str, ReadStory] = {}
        self._lookup, self._news = situation.lookup, news
        self._rules, self._mutes, self._shown = situation.rules, mutes, shown
        self._retracted = retracted_stories(situation.lookup.tx)
        self._click_times = situation.reader.click_times
        self._pins = {each for each in self._rules.pins if each not in self._click_times}
        self._clicked: defaultdict[str, list[Member]] = defaultdict(list)
        for member in situation.past.clicked:
            self._clicked[member.story_id].append(member)

    def focals(self, stories: Mapping[str, Story]) -> dict[Member, Story]:
        """Those of a story that the reader has read must also be `confirmed`, which costs more."""
        read, pins, found = self._click_times, self._pins, {}
        for story_id, story in self._allowed(stories).items():
            pinned = [each for each in story.members if each.id in pins] if pins else None
            focals = pinned or story.focals
            if story_id in self._clicked:
                clicked = self._clicked[story_id]
                visit = self.visits[story_id] = ReadStory(
                    story, tuple(clicked), read[clicked[0].id], self._lookup
                )
                focals = pinned or [each for each in focals if came_after(each, clicked, visit.last_click)]
            for each in focals:
                if each.id not in read:
                    found[each] = story
        return found

    def confirmed(self, focal: Member) -> bool:
        """A story that the reader has read comes back only with new facts, or by a pin."""
        visit = self.visits.get(focal.story_id)
        return visit is None or focal.id in self._pins or self._news.is_news(focal, visit)

    def fills(self, focals: Collection[Member], cards: int) -> bool:
        """Whether they are of more stories than that."""
        stories = {each.story_id for each in focals}
        if len(stories - self.visits.keys()) > cards:
            return True
        return len({each.story_id for each in focals if self.confirmed(each)}) > cards

    def _allowed(self, stories: Mapping[str, Story]) -> Mapping[str, Story]:
        rules, mutes, shown = self._rules, self._mutes, self._shown
        if shown or self._retracted:
            stories = {
                story_id: story
                for story_id, story in stories.items()
                if story_id not in self._retracted and not (shown and cursor.mark(story_id) in shown)
            }
        if not (rules.blocks or mutes.sources or mutes.themes):
            return stories
        ids = (each.id for story in stories.values() for each in story.members)
        texts = self._lookup.entries(ids) if mutes.themes else {}

        def is_barred(member: Member) -> bool:
            if rules.blocks_out(member) or mutes.hide_source(member.source):
                return True
            return member.id in texts and mutes.hide_themes(texts[member.id])

        return {story_id: story.without(is_barred) for story_id, story in stories.items()}
