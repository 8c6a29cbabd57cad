"""Every placed article in memory: its vectors, its story, and a search over them. Not thread-safe."""

from collections import Counter
from collections.abc import Callable, Iterable, KeysView, Sequence

import numpy as np
from numpy.typing import NDArray

from newsweave.nlp.language import UNKNOWN
from newsweave.storage.cells import MOST_CELLS, SAMPLES_PER_CELL, Cells
from newsweave.storage.entries import Entry
from newsweave.storage.members import Member
from newsweave.storage.sheet import FACTS, Sheet, language_code
from newsweave.storage.sign_search import distances, shortlist, signs_of
from newsweave.storage.vectors import Vectors

Period = tuple[float, float]
Rows = NDArray[np.intp]
# The row of zeros, which stands for any article that is not known.
BLANK = 0
ROWS_MOVED_AT_ONCE = 2_000
# A rough search reads so many rows, or this share of a larger archive.
ROUGH_ROWS = 3_000
ROUGH_SHARE = 0.03
# Below this share, a language that no publisher declares may be the detector's mistake.
LANGUAGE_SHARE = 0.05


class Roster:
    """Rows are only added. One that is replaced or removed stays, unused, until the next `epoch`."""

    def __init__(self, entries: Iterable[Entry] = ()) -> None:
        self.epoch = 0
        self.changes = 0
        # Each is told the id of a story that has gained or lost an article.
        self.watchers: list[Callable[[str], object]] = []
        self._members: list[Member | None] = [None]
        self._rows: dict[str, int] = {}
        self._stories: dict[str, tuple[Member, ...]] = {}
        self._sheet = Sheet(np.zeros((1, 2, 0), np.float32), np.zeros(1, FACTS))
        # Of each row. One that is unused has none, and so lies in no period.
        self._published = np.full(1, np.nan)
        self._centre = np.zeros(0, np.float32)
        self._signs = np.zeros((0, 1), np.uint64)
        self._cells: Cells | None = None
        self._languages: Counter[tuple[str, bool]] = Counter()
        self.add(list(entries))

    @property
    def ids(self) -> KeysView[str]:
        return self._rows.keys()

    @property
    def count(self) -> int:
        return len(self._rows)

    @property
    def end(self) -> int:
        """The row that the next article gets."""
        return len(self._members)

    @property
    def languages(self) -> frozenset[str]:
        """Those that the articles can be trusted to be in."""
        least = LANGUAGE_SHARE * self.count
        counts = self._languages.items()
        return frozenset(code for (code, declared), count in counts if count > (0 if declared else least)) - {
            UNKNOWN
        }

    def add(self, entries: Sequence[Entry]) -> None:
        if not entries:
            return
        self.remove([entry.id for entry in entries])
        added = Sheet.of(entries)
        if self.end + added.size > self._sheet.size or added.views.shape[2] != self._sheet.views.shape[2]:
            self._repack(added)
        self._write(self.end, added)
        for member in map(Member.of, entries):
            self._rows[member.id] = self.end
            self._members.append(member)
            self._languages[member.language, member.declares_language] += 1
            if member.story_id:
                story = (*self._stories.get(member.story_id, ()), member)
                self._set_story(member.story_id, tuple(sorted(story, key=_age, reverse=True)))
        self.changes += 1

    def remove(self, article_ids: Iterable[str]) -> None:
        for member in self.members(self.known(dict.fromkeys(article_ids))):
            row = self._rows.pop(member.id)
            self._languages[member.language, member.declares_language] -= 1
            self._members[row], self._published[row] = None, np.nan
            story = self._stories.get(member.story_id, ())
            self._set_story(member.story_id, tuple(each for each in story if each is not member))
            self.changes += 1

    def rows(self, article_ids: Iterable[str]) -> Rows:
        find = self._rows.get
        return np.array([find(each, BLANK) for each in article_ids], np.intp)

    def known(self, article_ids: Iterable[str]) -> Rows:
        """The rows of those that are known, in the order given."""
        return np.array(list(filter(None, map(self._rows.get, article_ids))), np.intp)

    def member(self, article_id: str) -> Member | None:
        return self._members[self._rows.get(article_id, BLANK)]

    def members(self, rows: Rows) -> list[Member]:
        return list(filter(None, map(self._members.__getitem__, rows.tolist())))

    def sheet(self, rows: Rows) -> Sheet:
        return self._sheet.take(rows)

    def story(self, story_id: str) -> tuple[Member, ...]:
        """All its articles, live or not, newest first."""
        return self._stories.get(story_id, ())

    def newest(self, count: int, allowed: NDArray[np.bool_] | None = None) -> Rows:
        """Newest first."""
        rows = (self.during(None) if allowed is None else allowed).nonzero()[0]
        if len(rows) > count:
            times = self._published[rows]
            rows = rows[times >= np.partition(times, -count)[-count]]
        return rows[np.argsort(self._published[rows], kind="stable")[::-1][:count]]

    def during(self, period: Period | None) -> NDArray[np.bool_]:
        """Which rows hold an article that was published then, or at any time."""
        published = self._published[: self.end]
        return (published >= period[0]) & (published <= period[1]) if period else published == published

    def not_in(self, languages: Iterable[str]) -> NDArray[np.bool_]:
        """Which rows hold an article in none of the languages."""
        allowed, codes = self.during(None), self._sheet.facts["language"][: self.end]
        for language in languages:
            allowed &= codes != language_code(language)
        return allowed

    def near(self, vector: Vectors, size: int, allowed: NDArray[np.bool_]) -> Rows:
        """About `size` allowed rows that are likely to hold the vector's `nearest`."""
        if not self._rows:
            return self.rows(())
        # Rows are in the order of arrival, so a recent period leaves most of an archive unread.
        start, asked = int(allowed.argmax()), signs_of(vector[None], self._centre)
        return start + shortlist(distances(self._signs[:, start : self.end], asked), allowed[start:], size)

    def roughly_near(self, vector: Vectors, *searches: tuple[int, NDArray[np.bool_]]) -> list[Rows]:
        """`near` for each size and choice of rows, less surely but far quicker in a large archive."""
        if not self._cells:
            return [self.near(vector, *each) for each in searches]
        asked = signs_of(vector[None], self._centre)
        rows, signs = self._cells.around(asked, max(ROUGH_ROWS, int(ROUGH_SHARE * self.end)))
        apart, found = distances(signs, asked), []
        for size, allowed in searches:
            near = rows[shortlist(apart, allowed.take(rows), size)]
            found.append(near if len(near) >= size else self.near(vector, size, allowed))
        return found

    def nearest(self, vector: Vectors, limit: int, among: Rows) -> Rows:
        """Exactly, and nearest first."""
        if not len(among):
            return among
        return among[np.argsort(-(self._sheet.semantic[among] @ vector), kind="stable")[:limit]]

    def _set_story(self, story_id: str, members: tuple[Member, ...]) -> None:
        self._stories[story_id] = members
        if not members:
            del self._stories[story_id]
        for watcher in self.watchers:
            watcher(story_id)

    def _write(self, start: int, added: Sheet) -> None:
        rows = slice(start, start + added.size)
        self._sheet.views[rows], self._sheet.facts[rows] = added
        self._published[rows] = added.facts["published"]
        self._signs[:, rows] = signs_of(added.semantic, self._centre)
        if self._cells:
            self._cells.put(start, added.semantic, self._signs[:, rows])

    def _repack(self, coming: Sheet) -> None:
        """Drops unused rows, and makes room. Memory that is not yet written to costs nothing."""
        old, kept = self._sheet, np.flatnonzero(self.during(None))
        capacity = 2 + 3 * (len(kept) + coming.size) // 2
        step = max(len(kept) // (MOST_CELLS * SAMPLES_PER_CELL), 1)
        sample = old.semantic[kept[::step]] if len(kept) else coming.semantic[:ROUGH_ROWS]
        views = np.zeros((capacity, *coming.views.shape[1:]), np.float32)
        self._sheet = Sheet(views, np.zeros(capacity, FACTS))
        self._published = np.full(capacity, np.nan)
        self._centre = sample.mean(axis=0)
        self._signs = np.zeros((len(signs_of(sample[:1], self._centre)), capacity), np.uint64)
        self._cells = Cells(sample, self._centre) if capacity > ROUGH_ROWS else None
        for start in range(0, len(kept), ROWS_MOVED_AT_ONCE):
            self._write(1 + start, old.take(kept[start : start + ROWS_MOVED_AT_ONCE]))
        members = self.members(kept)
        self._members = [None, *members]
        self._rows = {member.id: row for row, member in enumerate(members, start=1)}
        self.epoch += 1


def _age(member: Member) -> tuple[float, str]:
    return member.published_at, member.id
