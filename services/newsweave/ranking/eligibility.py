"""The one filter, after every source of candidates: which articles may head this reader's cards."""

from collections import defaultdict
from collections.abc import Mapping

from newsweave.fusion.current import retracted_stories
from newsweave.fusion.whats_new import Reading, came_after
from newsweave.ranking import cursor
from newsweave.ranking.editorial import Rules
from newsweave.ranking.mutes import Mutes
from newsweave.ranking.situation import Situation
from newsweave.ranking.stories import Story
from newsweave.ranking.texts import entries_of, live_entries
from newsweave.storage.catalog import Catalog
from newsweave.storage.members import Member
from newsweave.storage.transaction import Transaction


class Eligibility:
    """It serves one request. `readings` has each story whose card must tell only what is new."""

    def __init__(
        self,
        tx: Transaction,
        catalog: Catalog,
        situation: Situation,
        rules: Rules,
        mutes: Mutes,
        shown: frozenset[bytes],
    ) -> None:
        self.readings: dict[str, Reading] = {}
        self._catalog, self._now = catalog, situation.now
        self._rules, self._mutes, self._shown = rules, mutes, shown
        self._retracted = retracted_stories(tx)
        self._click_times = situation.reader.click_times
        self._clicked: defaultdict[str, list[Member]] = defaultdict(list)
        for member in situation.past.clicked:
            self._clicked[member.story_id].append(member)

    def focals(self, stories: Mapping[str, Story]) -> dict[Member, Story]:
        """If the reader has read a story, only its articles with new facts, or else a pinned one."""
        stories, read = self._allowed(stories), self._click_times
        pins = {each for each in self._rules.pins if each not in read}
        found = {}
        for story_id, story in stories.items():
            pinned = [each for each in story.members if each.id in pins] if pins else []
            focals = pinned or story.focals
            if story_id in self._clicked:
                news = self._news(
                    story, [each for each in focals if each.id not in read], self._clicked[story_id]
                )
                focals = pinned or news
            for each in focals:
                if each.id not in read:
                    found[each] = story
        return found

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
        texts = live_entries(self._catalog, stories.values(), self._now) if mutes.themes else {}

        def is_barred(member: Member) -> bool:
            if rules.blocks_out(member) or mutes.hide_source(member.source):
                return True
            return member.id in texts and mutes.hide_themes(texts[member.id])

        return {story_id: story.without(is_barred) for story_id, story in stories.items()}

    def _news(self, story: Story, unread: list[Member], clicked: list[Member]) -> list[Member]:
        last_click = self._click_times[clicked[0].id]
        if not (later := [each for each in unread if came_after(each, clicked, last_click)]):
            return []
        live = live_entries(self._catalog, [story], self._now)
        read = list(self._catalog.entries(each.id for each in clicked).values())
        reading = self.readings[clicked[0].story_id] = Reading(read, last_click, entries_of(story, live))
        return [each for each in later if each.id in live and reading.is_news(live[each.id])]
