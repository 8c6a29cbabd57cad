"""Why a card is in the feed, in words."""

from collections.abc import Sequence

from newsweave.fusion.extractive import headline
from newsweave.ranking.scoring import Scored, Situation
from newsweave.storage.entries import Entry
from newsweave.text.sentences import shorten

CLOSE = 0.35
TRENDING = 0.5
BREAKING = 0.7
FRESH = 0.5


def reasons(card: Scored, story: Sequence[Entry], situation: Situation) -> list[str]:
    features, taste = card.features, situation.taste
    found = []
    if taste and features["closest_match"] >= CLOSE:
        origin = taste.origins[int((taste.interests @ card.entry.dual).argmax())]
        if isinstance(origin, str):
            found.append(f"You follow “{origin}”")
        elif origin.article.is_live(situation.now):
            found.append(f"Because you read “{shorten(headline(origin), 60)}”")
    if features["story_popularity"] >= TRENDING:
        found.append("Trending now")
    if features["breaking"] >= BREAKING:
        found.append("Just in")
    if len(story) > 2:
        found.append(f"Developing story, {len(story)} reports")
    return found or [
        "Among the latest news" if features["freshness"] >= FRESH else "More from earlier coverage"
    ]
