"""Plays a log in time order, and stops at each list to gather what was known just before it."""

from collections import defaultdict, deque
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from operator import attrgetter, itemgetter

from newsweave.scoring.activity import Activity
from newsweave.scoring.crowd import crowd_at
from newsweave.scoring.features import Evidence, gather_evidence
from newsweave.scoring.log import History, Listing, Log
from newsweave.scoring.past import LONG_TERM_CLICKS, past_of
from newsweave.storage.entries import Entry
from newsweave.storage.readers import Reader
from newsweave.storage.roster import Roster
from newsweave.storage.trails import MAX_LISTS

_TIME = attrgetter("time")


@dataclass(slots=True)
class _Memory:
    """One reader's rows of the tables, each newest first."""

    click_times: dict[str, float] = field(default_factory=dict)
    shown: deque[tuple[float, Sequence[str]]] = field(default_factory=lambda: deque(maxlen=MAX_LISTS))
    history: History | None = None

    def click(self, article_id: str, time: float) -> bool:
        """Whether it is the reader's first on the article, since only those are counted."""
        is_first = self.click_times.pop(article_id, None) is None
        self.click_times = {article_id: time, **dict(islice(self.click_times.items(), LONG_TERM_CLICKS - 1))}
        return is_first

    def recall(self, history: History | None, now: float) -> None:
        if history is None or history is self.history:
            return
        self.history = history
        given = zip(history.article_ids, history.times, strict=True)
        clicks = sorted([*given, *self.click_times.items()], key=itemgetter(1))
        latest = {article_id: time for article_id, time in clicks if time < now}
        self.click_times = dict(sorted(latest.items(), key=itemgetter(1), reverse=True)[:LONG_TERM_CLICKS])


def replay(
    log: Log, entries: Mapping[str, Entry], wanted: Collection[Listing]
) -> Iterator[tuple[Listing, Evidence]]:
    """Only what happened strictly before a list is visible to it."""
    activity, readers = Activity(), defaultdict[str, _Memory](_Memory)
    impressions, clicks = (deque(sorted(acts, key=_TIME)) for acts in (log.impressions, log.clicks))
    remaining, crowd, roster = set(wanted), None, Roster(entries.values())

    for listing in sorted(log.listings, key=_TIME):
        if not remaining:
            return
        now = listing.time
        while impressions and impressions[0].time < now:
            act = impressions.popleft()
            readers[act.reader_id].shown.appendleft((act.time, act.article_ids))
            seen = list(dict.fromkeys(act.article_ids))
            activity.add(seen, act.time // 60, (0, 1, 1 / max(len(seen), 1)))
        while clicks and clicks[0].time < now:
            act = clicks.popleft()
            first = [each for each in act.article_ids if readers[act.reader_id].click(each, act.time)]
            activity.add(first, act.time // 60, (1, 0, 0))
        memory = readers[listing.reader_id]
        memory.recall(listing.history, now)
        if listing in remaining and listing.article_ids:
            crowd = crowd_at(now, crowd, activity, roster)
            past = past_of(Reader(memory.click_times, {}, list(memory.shown)), roster)
            yield listing, gather_evidence(now, activity, crowd, past, listing.article_ids, roster)
        remaining.discard(listing)
