"""What is being read most, for every feed alike."""

from dataclasses import dataclass

from newsweave.scoring.activity import Activity
from newsweave.storage.roster import Roster

TRENDING_SPAN = "1h"
TRENDING_ARTICLES = 100
LIFE_SECONDS = 1
# On a quiet site every click counts at once. On a busy one, a few more change nothing that shows.
NOTICEABLE_GROWTH = 1.01


@dataclass(frozen=True)
class Trends:
    """The recent clicks on the most clicked articles, by story, and the most that any article has."""

    time: float
    site_clicks: float
    of_stories: dict[str, float]
    most: float


def trends_at(now: float, known: Trends | None, activity: Activity, roster: Roster) -> Trends:
    """The `known` ones, while they are fresh."""
    site_clicks = activity.site_clicks(TRENDING_SPAN, now)
    if (
        known
        and abs(now - known.time) < LIFE_SECONDS
        and site_clicks <= known.site_clicks * NOTICEABLE_GROWTH
    ):
        return known
    ids, clicks = activity.leaders(TRENDING_ARTICLES, TRENDING_SPAN, now)
    of_stories: dict[str, float] = {}
    for member, count in zip(map(roster.member, ids), clicks, strict=True):
        if member:
            of_stories[member.story_id] = of_stories.get(member.story_id, 0) + count
    return Trends(now, site_clicks, of_stories, clicks[0] if clicks else 0)
