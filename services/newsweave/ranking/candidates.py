"""Which articles are worth scoring: the nearest, the most clicked, the newest and the pinned."""

import numpy as np
from cachetools import LRUCache
from numpy.typing import NDArray

from newsweave.config.durations import DAY
from newsweave.ranking.situation import Situation
from newsweave.storage.members import Member
from newsweave.storage.roster import Roster, Rows
from newsweave.storage.vectors import Vectors

SINGLE_INTERESTS = 4
RECENT_SECONDS = 3 * DAY
# "The latest news" is this far down the list, so that one new article does not age a whole archive.
LATEST_NEWS_RANK = 10
# So many times as many as are wanted come from the roster's shortlist, to be compared exactly.
SHORTLIST = 3
REMEMBERED_INTERESTS = 50_000
REMEMBERED_LISTS = 256
# Beyond this many new articles, it is quicker to search afresh than to compare each with an interest.
CAUGHT_UP_ROWS = 500


class Candidates:
    """Keeps what many requests share. Call it only while holding the roster."""

    def __init__(self) -> None:
        self._state: object = None
        self._epoch = 0
        self._newest: dict[tuple[int, frozenset[str]], Rows] = {}
        self._periods: dict[frozenset[str], tuple[float, NDArray[np.bool_], NDArray[np.bool_]]] = {}
        self._neighbours: LRUCache[object, tuple[int, Rows]] = LRUCache(REMEMBERED_INTERESTS)

    def latest_news(self, roster: Roster, now: float) -> float:
        last = roster.members(self._latest(roster, LATEST_NEWS_RANK)[-1:])
        return min([now, *(each.published_at for each in last)])

    def draw(self, roster: Roster, situation: Situation, depth: int, unread: frozenset[str]) -> list[Member]:
        """About `depth` articles of each kind. The newest and the nearest are in no `unread` language."""
        popular, _ = situation.activity.leaders(depth, "4h", situation.now)
        found = [roster.known([*situation.rules.pins, *popular]), self._latest(roster, depth, unread)]
        if (taste := situation.past.taste) and roster.count:
            any_time, lately = self._choices(roster, situation.now, unread)
            half = depth // 2
            among = roster.roughly_near(taste.mean, (SHORTLIST * depth, any_time), (SHORTLIST * half, lately))
            found += roster.nearest(taste.mean, depth, among[0]), roster.nearest(taste.mean, half, among[1])
            stated = len(situation.reader.phrases("stated"))
            for place in [
                *range(stated)[:SINGLE_INTERESTS],
                *range(stated, len(taste.origins))[:SINGLE_INTERESTS],
            ]:
                origin, interest = taste.origins[place], taste.interests[place]
                found.append(self._near_interest(roster, origin, interest, half, any_time, unread))
        return roster.members(np.concatenate(found))

    def _latest(self, roster: Roster, count: int, unread: frozenset[str] = frozenset()) -> Rows:
        if self._epoch != roster.epoch:
            self._epoch, self._neighbours = roster.epoch, LRUCache(REMEMBERED_INTERESTS)
        if self._state != roster.changes or len(self._newest) > REMEMBERED_LISTS:
            self._state, self._newest, self._periods = roster.changes, {}, {}
        if (key := (count, unread)) not in self._newest:
            self._newest[key] = roster.newest(count, roster.not_in(unread))
        return self._newest[key]

    def _choices(
        self, roster: Roster, now: float, unread: frozenset[str]
    ) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
        start = self.latest_news(roster, now) - RECENT_SECONDS
        if (known := self._periods.get(unread)) is None or known[0] != start:
            readable = roster.not_in(unread)
            known = self._periods[unread] = start, readable, readable & roster.during((start, np.inf))
        return known[1:]

    def _near_interest(
        self,
        roster: Roster,
        origin: object,
        interest: Vectors,
        limit: int,
        in_use: NDArray[np.bool_],
        unread: frozenset[str],
    ) -> Rows:
        """Many readers click the same article, and each reader's last clicks serve several feeds."""
        key = (origin, limit, unread)
        searched, rows = self._neighbours.get(key, (-CAUGHT_UP_ROWS, None))
        if rows is None or roster.end - searched > CAUGHT_UP_ROWS or not in_use[rows].all():
            [among] = roster.roughly_near(interest, (SHORTLIST * limit, in_use))
        elif searched < roster.end:
            among = np.concatenate([rows, searched + in_use[searched:].nonzero()[0]])
        else:
            return rows
        rows = roster.nearest(interest, limit, among)
        # What a reader typed is not kept here, where their erasure would not reach it.
        if isinstance(origin, Member):
            self._neighbours[key] = roster.end, rows
        return rows
