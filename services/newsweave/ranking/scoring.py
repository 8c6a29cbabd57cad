"""Features and scores. Nothing here is trained, so it works from the first article."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from newsweave.ranking.taste import Taste
from newsweave.storage.entries import Entry

MODEL = "untrained"
HOUR = 3600
# A feature's weight for a reader with a known taste, and for one without.
WEIGHTS = {
    "overall_match": (0.6, 0.0),
    "closest_match": (0.5, 0.0),
    "freshness": (0.12, 0.15),
    "breaking": (0.08, 0.1),
    "popularity": (0.08, 0.25),
    "story_popularity": (0.08, 0.35),
    "coverage": (0.06, 0.12),
    "already_read": (-0.2, 0.0),
}
FEATURES = list(WEIGHTS)
_PERSONAL, _IMPERSONAL = np.array(list(WEIGHTS.values())).T
# Until an article has this many clicks, being the most clicked says little.
TRENDING_CLICKS = 5


@dataclass(frozen=True)
class Situation:
    """All that a score depends on besides the article."""

    now: float
    latest_news: float
    clicks: Mapping[str, float]
    taste: Taste | None
    read: frozenset[str]

    @cached_property
    def _most_clicks(self) -> float:
        return max(TRENDING_CLICKS, max(self.clicks.values(), default=0))

    def popularity(self, clicks: Sequence[float]) -> NDArray[np.float64]:
        scaled: NDArray[np.float64] = np.minimum(np.log1p(clicks) / np.log1p(self._most_clicks), 1)
        return scaled


@dataclass(frozen=True)
class Scored:
    entry: Entry
    score: float
    impersonal_score: float
    values: list[float]

    @property
    def features(self) -> dict[str, float]:
        return dict(zip(FEATURES, self.values, strict=True))


def score(
    situation: Situation, entries: Sequence[Entry], stories: Mapping[str, Sequence[Entry]]
) -> list[Scored]:
    """In the order given. No article's score depends on which others are scored with it."""
    if not entries:
        return []
    clicks, taste = situation.clicks, situation.taste
    members = [stories.get(entry.story_id, [entry]) for entry in entries]
    published = np.array([entry.published_at for entry in entries])
    vectors = np.stack([entry.dual for entry in entries])
    columns = {
        "overall_match": taste.overall(vectors) if taste else np.zeros(len(entries)),
        "closest_match": (vectors @ taste.interests.T).max(axis=1) if taste else np.zeros(len(entries)),
        # Measured from the latest news, and with a long tail, so that an archive has fresh articles too.
        "freshness": (1 + np.maximum(situation.latest_news - published, 0) / (24 * HOUR)) ** -0.5,
        "breaking": 0.5 ** (np.maximum(situation.now - published, 0) / (3 * HOUR)),
        "popularity": situation.popularity([clicks.get(entry.id, 0) for entry in entries]),
        "story_popularity": situation.popularity(
            [sum(clicks.get(each.id, 0) for each in story) for story in members]
        ),
        "coverage": [1 - 1 / len(story) for story in members],
        "already_read": [_has_read_as_late(situation, *pair) for pair in zip(entries, members, strict=True)],
    }
    features = np.column_stack([columns[name] for name in FEATURES])
    impersonal = features @ _IMPERSONAL
    scores = features @ _PERSONAL if taste else impersonal
    return list(map(Scored, entries, scores.tolist(), impersonal.tolist(), features.tolist()))


def score_unknown(situation: Situation, article_id: str) -> float:
    """An article that has not arrived has only its clicks."""
    weights = _PERSONAL if situation.taste else _IMPERSONAL
    weight = weights[FEATURES.index("popularity")] + weights[FEATURES.index("story_popularity")]
    return float(weight * situation.popularity([situation.clicks.get(article_id, 0)])[0])


def _has_read_as_late(situation: Situation, entry: Entry, story: Sequence[Entry]) -> bool:
    return any(each.id in situation.read and each.published_at >= entry.published_at for each in story)
