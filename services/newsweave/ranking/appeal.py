"""A feed's scores: the model's, tempered by what any feed owes its reader.

A model learns from lists that somebody had already chosen. It has never seen the rest of the catalogue,
and may have learned that taste counts for little. So it moves a score only within bounds, which widen
with what it knows of the reader and the article.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from newsweave.config.durations import HOUR
from newsweave.ranking.stories import Story
from newsweave.ranking.trends import TRENDING_SPAN, Trends
from newsweave.scoring.activity import CLICKS, IMPRESSIONS, SPANS, Tally
from newsweave.scoring.features import Evidence
from newsweave.storage.members import Member
from newsweave.storage.vectors import Vectors

# A signal's weight for a reader with a known taste, and for one without.
WEIGHTS = {
    "overall_match": (0.6, 0.0),
    "closest_match": (0.5, 0.0),
    "section_recent": (0.3, 0.0),
    "freshness": (0.12, 0.15),
    "breaking": (0.08, 0.1),
    "popularity": (0.08, 0.25),
    "story_popularity": (0.08, 0.35),
    "coverage": (0.06, 0.12),
    "times_shown": (-0.03, -0.03),
    "model_on_article": (0.05, 0.3),
    "model_on_reader": (0.6, 0.0),
}
_COLUMN = {name: column for column, name in enumerate(WEIGHTS)}
_PERSONAL, _ANONYMOUS = np.array(list(WEIGHTS.values())).T
# The model's score is partly personal, so the cards that ignore taste ignore it too.
_IMPERSONAL = _ANONYMOUS * [not name.startswith("model") for name in WEIGHTS]
# Until an article has this many clicks, being the most clicked says little.
TRENDING_CLICKS = 5
# The model has half its full say at this many impressions of an article, or clicks by the reader.
HALF_KNOWN_ARTICLE = 10
HALF_KNOWN_READER = 20


@dataclass(frozen=True)
class Slate:
    """A row for each article that could head a card."""

    signals: NDArray[np.float64]
    scores: NDArray[np.float64]
    impersonal_scores: NDArray[np.float64]
    impressions: NDArray[np.float64]
    published: NDArray[np.float64]

    def column(self, name: str) -> NDArray[np.float64]:
        return self.signals[:, _COLUMN[name]]

    def signals_of(self, place: int) -> dict[str, float]:
        return dict(zip(WEIGHTS, self.signals[place].tolist(), strict=True))


class Coverage(NamedTuple):
    """The size and the recent clicks of each article's story, and the most clicks that any article has."""

    reports: NDArray[np.intp]
    clicks: NDArray[np.float64]
    most_clicks: float


def recent_clicks(tally: Tally) -> NDArray[np.float64]:
    return tally.counts[:, CLICKS, SPANS[TRENDING_SPAN]]


def coverage_of(stories: Mapping[Member, Story], evidence: Evidence, trends: Trends) -> Coverage:
    sizes = np.array([len(story.members) for story in stories.values()], np.intp)
    clicks = [trends.of_stories.get(focal.story_id, 0.0) for focal in stories]
    own = recent_clicks(evidence.activity)
    return Coverage(sizes, np.maximum(clicks, own), max(trends.most, own.max()))


def appeal(
    now: float, latest_news: float, evidence: Evidence, coverage: Coverage, model_scores: Vectors
) -> Slate:
    published, most = evidence.published, np.log1p(max(coverage.most_clicks, TRENDING_CLICKS))
    impressions = evidence.activity.counts[:, IMPRESSIONS, -1]
    opinion, history = np.tanh((model_scores - model_scores.mean()) / 3), len(evidence.past.clicked)
    columns = {
        "overall_match": evidence["overall_match"],
        "closest_match": evidence["closest_match"],
        "section_recent": evidence["section_recent"],
        # Measured from the latest news, and with a long tail, so that an archive has fresh articles too.
        "freshness": (1 + np.maximum(latest_news - published, 0) / (24 * HOUR)) ** -0.5,
        "breaking": np.exp2(np.minimum(published - now, 0) / (3 * HOUR)),
        "popularity": np.log1p(recent_clicks(evidence.activity)) / most,
        "story_popularity": np.minimum(np.log1p(coverage.clicks) / most, 1),
        "coverage": 1 - 1 / coverage.reports,
        "times_shown": evidence["times_shown"],
        "model_on_article": opinion * impressions / (impressions + HALF_KNOWN_ARTICLE),
        "model_on_reader": opinion * history**2 / (history**2 + HALF_KNOWN_READER**2),
    }
    signals = np.array([columns[name] for name in WEIGHTS]).T
    scores = signals @ (_PERSONAL if evidence.past.taste else _ANONYMOUS)
    return Slate(signals, scores, signals @ _IMPERSONAL, impressions, published)
