"""What everyone reads. A reader's taste is how they differ from it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from newsweave.scoring.activity import CLICKS, Activity
from newsweave.storage.categories import Codes
from newsweave.storage.roster import Roster
from newsweave.storage.vectors import Vectors

ARTICLES = 400
LIFE_SECONDS = 600
# On a quiet site the crowd is the reader, who would seem to have no taste at all.
UNCERTAINTY = 20


@dataclass(frozen=True)
class Crowd:
    """`clicks` are those of each of the `categories`."""

    time: float
    semantic: Vectors | None
    categories: Codes
    clicks: NDArray[np.float64]


def crowd_at(now: float, known: Crowd | None, activity: Activity, roster: Roster) -> Crowd:
    """The `known` one, while it is fresh."""
    if known and abs(now - known.time) < LIFE_SECONDS:
        return known
    rows = roster.known(activity.leaders(ARTICLES, "24h", now)[0])
    sheet = roster.sheet(rows)
    clicks = activity.read([each.id for each in roster.members(rows)], now).counts[:, CLICKS, -1]
    # The root keeps the day's one big story from standing for everyone's taste.
    weights = (np.sqrt(clicks) / (np.sqrt(clicks).sum() + UNCERTAINTY)).astype(np.float32)
    semantic = weights @ sheet.semantic if sheet.size else None
    categories, places = np.unique(sheet.codes, axis=1, return_inverse=True)
    return Crowd(now, semantic, categories, np.bincount(places.reshape(-1), clicks).astype(np.float64))
