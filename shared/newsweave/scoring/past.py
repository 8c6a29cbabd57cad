"""All that a score knows of a reader."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

from newsweave.scoring.taste import Taste, taste_from
from newsweave.storage.members import Member
from newsweave.storage.readers import RECENT_CLICKS, Reader
from newsweave.storage.roster import Roster
from newsweave.storage.sheet import Sheet

LONG_TERM_CLICKS = 200
SESSION_SECONDS = 1_800


@dataclass(frozen=True)
class Past:
    """Each part is newest first. `sheet` has the `clicked`."""

    click_times: Mapping[str, float]
    clicked: Sequence[Member]
    sheet: Sheet
    shown: Sequence[tuple[float, Sequence[str]]]
    taste: Taste | None


def past_of(reader: Reader, roster: Roster) -> Past:
    times = dict(islice(reader.click_times.items(), LONG_TERM_CLICKS))
    rows = roster.known(times)
    clicked, sheet = roster.members(rows), roster.sheet(rows)
    taste = taste_from(reader, clicked[:RECENT_CLICKS], sheet.first(RECENT_CLICKS))
    return Past(times, clicked, sheet, reader.shown, taste)
