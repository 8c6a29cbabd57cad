"""A nearest-centroid classifier of topics, fitted to the taxonomy's examples with any encoder."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from newsweave.nlp.topics import is_within, taxonomy
from newsweave.storage.vectors import Encode, Vectors, unit

# Similarities are cosines, after the mean of all topics is taken away.
TEMPERATURE = 0.04
NO_TOPIC_SIMILARITY = 0.2
# Showing a wrong topic is worse than showing none, and for a mute it is the other way round.
SHOWN_CHANCE = 0.6
MUTED_CHANCE = 0.2
# A second topic is shown if it fits this well by itself, and nearly as well as the first.
SECOND_SIMILARITY = 0.4
SECOND_MARGIN = 0.08
# A publisher's category adds up to this much to the topics that it names, and twice that at a second level.
CATEGORY_BONUS = 0.12
CATEGORY_COSINES = (0.65, 0.8)


class Topics(NamedTuple):
    """Paths in the taxonomy. `likely` also has the broader topics, and those too unsure to be shown."""

    shown: list[str]
    likely: list[str]


class TopicClassifier:
    def __init__(self, encode: Encode, languages: Sequence[str]) -> None:
        """Encodes the examples in these languages, which takes a few seconds."""
        self.encode = encode
        self._paths = list(taxonomy())
        topics = taxonomy().values()
        names = [[name for code in languages for name in each.names[code]] for each in topics]
        self._names = encode([name for each in names for name in each])
        self._first_names = _starts(names)
        examples = [
            [", ".join(own), *(text for code in languages for text in each.examples.get(code, ()))]
            for each, own in zip(topics, names, strict=True)
        ]
        vectors = encode([text for each in examples for text in each])
        centroids = np.stack([each.mean(axis=0) for each in np.split(vectors, _starts(examples)[1:])])
        self._centre = centroids.mean(axis=0)
        self._centroids = unit(centroids - self._centre)
        self._within = np.array([[is_within(path, other) for other in self._paths] for path in self._paths])
        self._bonus = lru_cache(maxsize=2_000)(self._category_bonus)

    def classify(self, vector: Vectors, category: str | None = None) -> Topics:
        """Where it cannot tell two sports apart, it shows the topic above them."""
        similarities = self._centroids @ unit(vector - self._centre)
        scores = similarities + self._bonus(category) if category else similarities
        odds = np.exp((scores - NO_TOPIC_SIMILARITY) / TEMPERATURE)
        chances = odds @ self._within / (1 + odds.sum())
        fitting = (similarities >= SECOND_SIMILARITY) & (scores >= scores.max() - SECOND_MARGIN)
        fitting |= chances >= SHOWN_CHANCE
        narrowest = np.flatnonzero(fitting & (self._within[fitting].sum(axis=0) == 1))
        shown = narrowest[np.argsort(-chances[narrowest])[:2]]
        likely = np.flatnonzero((chances >= MUTED_CHANCE) | self._within[shown].any(axis=0))
        return Topics([self._paths[each] for each in shown], [self._paths[each] for each in likely])

    def _category_bonus(self, category: str) -> Vectors:
        """Each level of `sport/tennis` counts, for the topic whose name is nearest and those within it."""
        cosines = self.encode(category.split("/")[:2]) @ self._names.T
        cosines = np.maximum.reduceat(cosines, self._first_names, axis=1)
        is_nearest = np.isclose(cosines, cosines.max(axis=1, keepdims=True), atol=0.02)
        named = is_nearest * np.interp(cosines, CATEGORY_COSINES, (0, 1))
        weights = CATEGORY_BONUS * np.arange(1, len(named) + 1)
        bonus: Vectors = weights @ (named[:, None] * self._within).max(axis=2)
        return bonus


def _starts(groups: Sequence[Sequence[str]]) -> list[int]:
    starts: list[int] = np.cumsum([0, *map(len, groups[:-1])]).tolist()
    return starts
