"""Which stories are worth scoring: the nearest, the most clicked and the newest."""

import heapq

from newsweave.ranking.scoring import Situation
from newsweave.runtime.service import Context
from newsweave.storage.entries import Entry

SINGLE_INTERESTS = 4
RECENT_SECONDS = 3 * 86_400


def candidate_stories(context: Context, situation: Situation, depth: int) -> dict[str, list[Entry]]:
    """Live stories, drawn from about `depth` articles of each kind."""
    ids = context.catalog.newest(2 * depth) + heapq.nlargest(
        depth, situation.clicks, key=situation.clicks.__getitem__
    )
    if taste := situation.taste:
        nearest = context.index.nearest
        recent = (situation.latest_news - RECENT_SECONDS, situation.now)
        ids += nearest("semantic", taste.semantic, depth)
        ids += nearest("semantic", taste.semantic, depth // 2, recent)
        ids += nearest("theme", taste.theme, depth // 2)
        for interest in taste.interests[:SINGLE_INTERESTS]:
            ids += nearest("semantic", interest, depth // 4)
    return context.catalog.stories(entry.story_id for entry in context.catalog.entries(ids).values())
