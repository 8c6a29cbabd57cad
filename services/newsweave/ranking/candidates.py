"""Which stories are worth scoring: the nearest, the most clicked, the newest and the pinned."""

from collections.abc import Sequence

from newsweave.config.durations import DAY
from newsweave.ranking.situation import Situation
from newsweave.runtime.service import Context
from newsweave.storage.entries import Entry

SINGLE_INTERESTS = 4
RECENT_SECONDS = 3 * DAY


def candidate_stories(
    context: Context, situation: Situation, latest_news: float, pins: Sequence[str], depth: int
) -> dict[str, list[Entry]]:
    """Live stories, drawn from about `depth` articles of each kind."""
    ids = [*pins, *context.catalog.newest(2 * depth), *situation.activity.most_clicked(depth, "4h")]
    if taste := situation.past.taste:
        nearest = context.index.nearest
        recent = (latest_news - RECENT_SECONDS, situation.now)
        ids += nearest("semantic", taste.semantic, depth)
        ids += nearest("semantic", taste.semantic, depth // 2, recent)
        ids += nearest("theme", taste.theme, depth // 2)
        for interest in taste.interests[:SINGLE_INTERESTS]:
            ids += nearest("semantic", interest, depth // 4)
    return context.catalog.stories(entry.story_id for entry in context.catalog.entries(ids).values())
