"""Puts each arriving article in a story, and merges stories that prove to be one. No I/O."""

from collections.abc import Iterable, Mapping, Sequence

from newsweave.relations.angles import Part, part_in
from newsweave.relations.likeness import Group, Likeness
from newsweave.schemas.fields import digest
from newsweave.storage.entries import Entry
from newsweave.storage.members import MEMBERS_PER_STORY

STORY_ID_BYTES = 8
CANDIDATES = 6
RECONSIDERED = 2
# Log odds: to join (a probability of 0.41), to be tried again after a merge, and to stay when corrected.
SAME_STORY = -0.35
HOPELESS = -3.0
STILL_FITS = -2.0


def new_story_id(*origin: object) -> str:
    return digest(*origin, size=STORY_ID_BYTES)


class Placer:
    """Works on the stories near a batch. Afterwards `moved` and `merges` say what changed.

    `apart` are pairs of stories that an editor has split, and `pinned` the articles that one has placed.
    """

    def __init__(
        self,
        likeness: Likeness,
        stories: Mapping[str, Sequence[Entry]],
        apart: Iterable[tuple[str, str]] = (),
        pinned: Iterable[str] = (),
    ) -> None:
        self.arrived: set[str] = set()
        self.moved: dict[str, Entry] = {}
        self.merges: dict[str, str] = {}
        # Only of the articles that have moved or merged. The others' entries still hold.
        self.story_of: dict[str, str] = {}
        self.parts: dict[str, Part] = {}
        self._likeness = likeness
        self._stories = {story_id: list(story) for story_id, story in stories.items()}
        self._apart = {frozenset(pair) for pair in apart}
        self._pinned = frozenset(pinned)
        self._groups: dict[str, Group] = {}

    def place(self, entry: Entry, neighbours: Sequence[Entry], namesakes: Sequence[Entry]) -> None:
        """Both are placed articles, and the `neighbours` are nearest first."""
        self.arrived.add(entry.id)
        home = self._story_id(entry)
        if home:
            self._set(home, [each for each in self._stories.get(home, []) if each.id != entry.id])
        else:
            self._likeness.rarity.count(entry.terms.words)
        alone = Group([entry], self._likeness.model)
        near = self._stories_of(neighbours)[:CANDIDATES] + self._stories_of(namesakes)
        odds = self._odds(alone, list(dict.fromkeys(near)))
        story_id = self._choose(entry, alone, home, odds)
        story = self._stories.get(story_id, [])[:MEMBERS_PER_STORY]
        self.parts[entry.id] = part_in(entry, [(each, self._part(each)) for each in story])
        self._add(entry, story_id)
        if story or home:
            story_id = self._merge_around(story_id, odds)
        for neighbour in neighbours[:RECONSIDERED]:
            self._reconsider(neighbour, story_id)

    def _stories_of(self, entries: Sequence[Entry]) -> list[str]:
        return [each for each in dict.fromkeys(map(self._story_id, entries)) if self._stories.get(each)]

    def _choose(self, entry: Entry, alone: Group, home: str, odds: Mapping[str, float]) -> str:
        if home and (
            not self._stories[home]
            or entry.id in self._pinned
            or self._likeness.log_odds(alone, [self._group(home)], is_member=True)[0] >= STILL_FITS
        ):
            return home
        best = max(odds, key=odds.__getitem__, default=None)
        return best if best and odds[best] >= SAME_STORY else new_story_id(entry.id, entry.revision)

    def _merge_around(self, story_id: str, odds: Mapping[str, float]) -> str:
        """The new article may be the link between two stories."""
        while rivals := [
            other
            for other in odds
            if other != story_id
            and odds[other] > HOPELESS
            and frozenset((other, story_id)) not in self._apart
        ]:
            odds = self._odds(self._group(story_id), rivals)
            best = max(odds, key=odds.__getitem__)
            if odds.pop(best) < SAME_STORY:
                break
            gone, story_id = sorted((story_id, best), key=lambda each: len(self._stories[each]))
            self._merge(gone, story_id)
        return story_id

    def _merge(self, gone: str, kept: str) -> None:
        members = self._stories.pop(gone)
        self.story_of.update((entry.id, kept) for entry in members)
        self._set(kept, self._stories[kept] + members)
        self.merges.update({old: kept for old, heir in self.merges.items() if heir == gone} | {gone: kept})
        self._apart = {frozenset(kept if each == gone else each for each in pair) for pair in self._apart}

    def _reconsider(self, entry: Entry, story_id: str) -> None:
        """An article that came before the rest of its story may have settled for a lookalike."""
        home = self._story_id(entry)
        if home == story_id or entry.id in self._pinned or frozenset((home, story_id)) in self._apart:
            return
        latest = self._stories.get(home, [])
        rest = [each for each in latest if each.id != entry.id]
        if not rest or len(rest) == len(latest):
            return
        model, log_odds = self._likeness.model, self._likeness.log_odds
        alone = Group([entry], model)
        [offer] = log_odds(alone, [self._group(story_id)])
        if offer >= SAME_STORY and offer > log_odds(alone, [Group(rest[:MEMBERS_PER_STORY], model)])[0]:
            self._set(home, rest)
            self.parts[entry.id] = self._part(entry)
            self._add(entry, story_id)

    def _odds(self, group: Group, story_ids: Sequence[str]) -> dict[str, float]:
        odds = self._likeness.log_odds(group, [self._group(each) for each in story_ids])
        return dict(zip(story_ids, odds, strict=True))

    def _story_id(self, entry: Entry) -> str:
        return self.story_of.get(entry.id) or self.merges.get(entry.story_id, entry.story_id)

    def _part(self, entry: Entry) -> Part:
        return self.parts.get(entry.id) or Part(entry.angle, entry.report)

    def _group(self, story_id: str) -> Group:
        if story_id not in self._groups:
            self._groups[story_id] = Group(self._stories[story_id][:MEMBERS_PER_STORY], self._likeness.model)
        return self._groups[story_id]

    def _add(self, entry: Entry, story_id: str) -> None:
        self.story_of[entry.id], self.moved[entry.id] = story_id, entry
        self._set(story_id, [entry, *self._stories.get(story_id, [])])

    def _set(self, story_id: str, members: list[Entry]) -> None:
        self._stories[story_id] = sorted(members, key=lambda entry: -entry.published_at)
        self._groups.pop(story_id, None)
