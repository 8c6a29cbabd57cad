"""Why a card is in the feed, in words."""

from collections.abc import Mapping, Sequence
from functools import lru_cache

from newsweave.fusion.titles import headline
from newsweave.nlp.sentences import shorten
from newsweave.ranking.ordering import Slot
from newsweave.ranking.situation import Situation
from newsweave.storage.entries import Entry
from newsweave.storage.members import Member
from newsweave.storage.vectors import Vectors
from newsweave.storage.visibility import Visibility

CLOSE = 0.35
TRENDING = 0.5
BREAKING = 0.7
FRESH = 0.5


def interests_met(
    situation: Situation, visibility: Visibility, cards: Sequence[Member], articles: Vectors
) -> list[list[str]]:
    """For each card's dual-level vector, the interest that it is close to, and a theme that they share."""
    if not (taste := situation.past.taste):
        return [[] for _ in cards]
    matches = articles @ taste.interests.T
    origins = [
        taste.origins[best] if match >= CLOSE else None
        for best, match in zip(matches.argmax(axis=1).tolist(), matches.max(axis=1).tolist(), strict=True)
    ]
    ids = {each.id for each in origins if isinstance(each, Member)}
    entries = situation.lookup.entries(ids).values()
    read = {each.id: _because(each) for each in entries if visibility.shows(each)}

    def met(card: Member, origin: str | Entry | Member | None) -> list[str]:
        if isinstance(origin, str):
            return [f"You follow “{origin}”"]
        if not isinstance(origin, Member) or origin.id not in read:
            return []
        is_shared = card.main_theme and card.main_theme == origin.main_theme
        return [read[origin.id], f"More on {card.main_theme}"] if is_shared else [read[origin.id]]

    return list(map(met, cards, origins))


def reasons(
    slot: Slot, signals: Mapping[str, float], interest: Sequence[str], whats_new: bool, reports: int
) -> list[str]:
    found = ["Editors' pick"] if slot == "pinned" else []
    found += interest[:1] if whats_new else interest
    if whats_new:
        found.append("New in a story you read")
    if signals["story_popularity"] >= TRENDING:
        found.append("Trending now")
    if signals["breaking"] >= BREAKING:
        found.append("Just in")
    if reports > 2:
        found.append(f"Developing story, {reports} reports")
    return found or [
        "Among the latest news" if signals["freshness"] >= FRESH else "More from earlier coverage"
    ]


@lru_cache(maxsize=1_000)
def _because(clicked: Entry) -> str:
    return f"Because you read “{shorten(headline(clicked), 60)}”"
