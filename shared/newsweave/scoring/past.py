"""All that a score knows of a reader."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

from newsweave.scoring.log import Act
from newsweave.scoring.taste import Taste, taste_of
from newsweave.storage.entries import Entry
from newsweave.storage.readers import RECENT_CLICKS, Reader
from newsweave.storage.trails import MAX_LISTS

LONG_TERM_CLICKS = 200
REMEMBERED_LISTS = MAX_LISTS
REMEMBERED_OFFERS = 100
SESSION_SECONDS = 1_800
# Gives those of the articles that are known.
Finder = Callable[[Sequence[str]], Mapping[str, Entry]]


@dataclass(frozen=True)
class Past:
    """Each part is newest first. `offered` are the articles of the latest lists `shown`."""

    click_times: Mapping[str, float]
    clicked: Sequence[Entry]
    shown: Sequence[Act]
    offered: Sequence[Entry]
    taste: Taste | None


def past_of(reader: Reader, shown: Sequence[Act], find: Finder) -> Past:
    times = dict(islice(reader.click_times.items(), LONG_TERM_CLICKS))
    offers = list(islice((each for act in shown for each in act.article_ids), REMEMBERED_OFFERS))
    known = find([*times, *offers])
    clicked, offered = ([known[each] for each in ids if each in known] for ids in (times, offers))
    return Past(times, clicked, shown, offered, taste_of(reader, clicked[:RECENT_CLICKS]))
