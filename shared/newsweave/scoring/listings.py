"""Turns a site's own events into lists with answers."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from newsweave.scoring.log import Act, History, Listing, Log

# Cards reported one by one, with no request id, are one list if they come this close together.
SAME_LIST_SECONDS = 2
# A click with no request id answers the latest list that showed its article, if within this time.
ANSWER_SECONDS = 1_800


class Record(NamedTuple):
    """`kind` is "impression", "click", or "feed" for a list that was served."""

    time: float
    kind: str
    reader_id: str
    request_id: str | None
    article_ids: Sequence[str]


@dataclass
class _Draft:
    time: float
    served: Sequence[str] = ()
    seen: dict[str, None] = field(default_factory=dict)
    clicked: dict[str, None] = field(default_factory=dict)

    @property
    def article_ids(self) -> Sequence[str]:
        """What the client says that the reader saw is nearer the truth than what it was sent."""
        return tuple(self.seen | self.clicked) if self.seen else self.served


def log_of(records: Iterable[Record], histories: Mapping[str, History]) -> Log:
    by_reader: defaultdict[str, list[Record]] = defaultdict(list)
    acts: defaultdict[str, list[Act]] = defaultdict(list)
    for record in sorted(records, key=lambda each: each.time):
        by_reader[record.reader_id].append(record)
        acts[record.kind].append(Act(record.time, record.reader_id, record.article_ids))
    drafts = [(draft, reader_id) for reader_id, own in by_reader.items() for draft in _drafts(own)]
    listings = [
        Listing(
            number, draft.time, reader_id, draft.article_ids, tuple(draft.clicked), histories.get(reader_id)
        )
        for number, (draft, reader_id) in enumerate(sorted(drafts, key=lambda pair: pair[0].time), start=1)
    ]
    return Log(acts["impression"], acts["click"], listings)


def _drafts(records: Sequence[Record]) -> list[_Draft]:
    drafts: list[_Draft] = []
    by_request: dict[str, _Draft] = {}
    showings: defaultdict[str, list[_Draft]] = defaultdict(list)
    loose: _Draft | None = None
    for record in records:
        if record.kind == "click":
            continue
        is_loose_card = not record.request_id and len(record.article_ids) == 1
        draft = by_request.get(record.request_id or "")
        if is_loose_card and loose and record.time - loose.time <= SAME_LIST_SECONDS:
            draft = loose
        if draft is None:
            drafts.append(draft := _Draft(record.time))
        if record.request_id:
            by_request[record.request_id] = draft
        elif is_loose_card:
            loose = draft
        if record.kind == "feed":
            draft.served = record.article_ids
        else:
            draft.seen |= dict.fromkeys(record.article_ids)
    for draft in drafts:
        for article_id in {*draft.served, *draft.seen}:
            showings[article_id].append(draft)
    for click in (record for record in records if record.kind == "click"):
        for article_id in click.article_ids:
            earlier = bisect_right(showings[article_id], click.time, key=lambda draft: draft.time)
            if answered := by_request.get(click.request_id or ""):
                # A client's clock may put a click before its list, which would then know its own answer.
                answered.time = min(answered.time, click.time)
                answered.clicked[article_id] = None
            elif earlier and click.time - showings[article_id][earlier - 1].time <= ANSWER_SECONDS:
                showings[article_id][earlier - 1].clicked[article_id] = None
    return drafts


def split_in_time(listings: Sequence[Listing], later_share: float) -> tuple[list[Listing], list[Listing]]:
    """The lists that show a preference: the earlier ones, and the strictly later rest."""
    telling = sorted((each for each in listings if each.is_telling), key=lambda each: each.time)
    if not telling:
        return [], []
    cut = telling[int(len(telling) * (1 - later_share))].time
    return [each for each in telling if each.time < cut], [each for each in telling if each.time >= cut]
