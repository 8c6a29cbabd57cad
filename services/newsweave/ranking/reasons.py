"""Why a card is in the feed, in words."""

from collections.abc import Mapping, Sequence

from newsweave.fusion.extractive import headline
from newsweave.fusion.references import distinct_reports
from newsweave.ranking.ordering import Slot
from newsweave.ranking.situation import Situation
from newsweave.schemas.narrative import Narrative
from newsweave.storage.entries import Entry
from newsweave.text.sentences import shorten

CLOSE = 0.35
TRENDING = 0.5
BREAKING = 0.7
FRESH = 0.5


def reasons(
    entry: Entry,
    slot: Slot,
    signals: Mapping[str, float],
    story: Sequence[Entry],
    narrative: Narrative,
    situation: Situation,
) -> list[str]:
    taste = situation.past.taste
    found = ["Editors' pick"] if slot == "pinned" else []
    if taste and signals["closest_match"] >= CLOSE:
        origin = taste.origins[int((taste.interests @ entry.dual).argmax())]
        if isinstance(origin, str):
            found.append(f"You follow “{origin}”")
        elif origin.article.is_live(situation.now):
            found.append(f"Because you read “{shorten(headline(origin), 60)}”")
    if narrative.whats_new:
        found.append("New in a story you read")
    if signals["story_popularity"] >= TRENDING:
        found.append("Trending now")
    if signals["breaking"] >= BREAKING:
        found.append("Just in")
    if len(story) > 2 and (reports := len(distinct_reports(story))) > 2:
        found.append(f"Developing story, {reports} reports")
    return found or [
        "Among the latest news" if signals["freshness"] >= FRESH else "More from earlier coverage"
    ]
