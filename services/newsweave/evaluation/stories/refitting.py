"""Fits the coefficients of story assignment and of fitness to fuse, and cross-validates them."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression

from newsweave.evaluation.stories.clustering import b_cubed, by_topic, fused_sources
from newsweave.evaluation.stories.datasets import Labelled, labelled, records, shuffled, summarised
from newsweave.fusion import relatedness
from newsweave.fusion.relation_model import RelationModel
from newsweave.relations import likeness
from newsweave.relations.likeness import Group, Likeness
from newsweave.relations.neighbours import Neighbourhood
from newsweave.relations.offline import cluster, stories
from newsweave.relations.rarity import Rarity
from newsweave.storage.vectors import Encode

FOLDS = 4
ROUNDS = 3
FITTED_EVENTS = 2_000
CROSS_VALIDATED = ("uci", "ecb")
# Each set's say in the fit.
STORY_SHARES = {
    "neus-a": 1,
    "neus-b": 1,
    "titles": 0.8,
    "multi-news": 0.3,
    "events": 0.7,
    "uci": 1.5,
    "ecb": 2,
}
PAIR_SHARES = {"neus-a": 1, "neus-b": 1, "titles": 0.3, "multi-news": 0.3, "events": 1, "ecb": 2}


@dataclass(frozen=True)
class Example:
    features: list[float]
    same: float
    weight: float
    topics: frozenset[str]


Examples = Mapping[str, Sequence[Example]]


class _Recording(Likeness):
    """Keeps each comparison that clustering makes, so that the fit sees the cases that it will meet."""

    def __init__(self, data: Labelled, examples: list[Example]) -> None:
        super().__init__(Rarity(), RelationModel(), multilingual=False)
        self._data, self._examples = data, examples

    def features(self, one: Group, other: Group, term_cosines: Sequence[float]) -> list[float]:
        features, data = super().features(one, other, term_cosines), self._data
        first, second = (Counter(data.story[each.id] for each in group.members) for group in (one, other))
        same = sum(first[story] * second[story] for story in first) / first.total() / second.total()
        topics = frozenset(data.topic[each.id] for each in (*one.members, *other.members))
        self._examples.append(Example(features, same, min(first.total(), second.total()), topics))
        return features


def training_sets(folder: Path, encode: Encode) -> dict[str, Labelled]:
    neus = summarised(folder / "neus/train.jsonl")
    titles = [
        {"articles": [{"title": each["title"]} for each in story["articles"]]} for story in neus[700:900]
    ]
    rows = {
        "neus-a": shuffled(neus[:350]),
        "neus-b": shuffled(neus[350:700]),
        "titles": shuffled(titles),
        "multi-news": shuffled(summarised(folder / "multi-news.jsonl")),
        "events": records(folder / "stories/current-events.jsonl", "id", "published_at")[:FITTED_EVENTS],
    } | {name: records(folder / f"stories/{name}.jsonl", "id", "story") for name in CROSS_VALIDATED}
    return {name: labelled(each, encode) for name, each in rows.items()}


def refit(sets: Mapping[str, Labelled]) -> dict[str, Any]:
    """The coefficients from all sets, and each topic's figures under those fitted without it."""
    joins: dict[str, list[Example]] = {name: [] for name in sets}
    weights = likeness.WEIGHTS
    for _ in range(ROUNDS):
        with _trying(likeness, weights):
            for name, data in sets.items():
                cluster(data.entries, _Recording(data, joins[name]))
        weights = _fit(joins, STORY_SHARES)
    pairs = {name: list(_pairs(sets[name])) for name in PAIR_SHARES}
    return {
        "story_weights": weights.round(2).tolist(),
        "pair_weights": _fit(pairs, PAIR_SHARES).round(2).tolist(),
        "cross_validated": {
            name: _cross_validate(name, sets[name], joins, pairs) for name in CROSS_VALIDATED
        },
    }


def _cross_validate(name: str, data: Labelled, joins: Examples, pairs: Examples) -> dict[str, float]:
    topics = sorted(set(data.topic.values()))
    folds = []
    for fold in range(FOLDS):
        held = frozenset(topics[fold::FOLDS])
        scored = {each for each, topic in data.topic.items() if topic in held}
        with (
            _trying(likeness, _fit(_without(joins, name, held), STORY_SHARES)),
            _trying(relatedness, _fit(_without(pairs, name, held), PAIR_SHARES)),
        ):
            placer = cluster(data.entries, _Recording(data, []))
            figures = b_cubed(data.story, placer.story_of, scored)
            if name in PAIR_SHARES:
                figures |= fused_sources(data, (s for s in stories(placer).values() if s[0].id in scored))
                offered = fused_sources(data, (group for group in by_topic(data) if group[0].id in scored))
                figures |= {f"whole_topic_{key}": value for key, value in offered.items()}
        folds.append((figures, len(scored)))
    sizes = [size for _, size in folds]
    return {key: fmean([figures[key] for figures, _ in folds], sizes) for key in folds[0][0]}


def _pairs(data: Labelled) -> Iterator[Example]:
    """Each article with its nearest earlier ones, so that every negative is a hard one."""
    neighbourhood = Neighbourhood([], data.entries)
    for position, entry in enumerate(data.entries):
        for rank, other in enumerate(neighbourhood.before(position)):
            same = data.story[entry.id] == data.story[other.id]
            is_twin = data.topic[entry.id] == data.topic[other.id]
            if (is_twin or rank < 2) and not relatedness.ruled_out(entry, other):
                topics = frozenset((data.topic[entry.id], data.topic[other.id]))
                yield Example(relatedness.pair_features(entry, other), same, 1, topics)


def _without(examples: Examples, name: str, topics: frozenset[str]) -> Examples:
    return {**examples, name: [each for each in examples.get(name, []) if topics.isdisjoint(each.topics)]}


def _fit(examples: Examples, shares: Mapping[str, float]) -> NDArray[np.float64]:
    rows = [each for name in shares for each in examples[name]]
    weights = [np.array([each.weight for each in examples[name]], float) for name in shares]
    weight = np.concatenate(
        [3_000 * share * w / w.sum() for share, w in zip(shares.values(), weights, strict=True)]
    )
    features, same = np.array([each.features[1:] for each in rows]), np.array([each.same for each in rows])
    model = LogisticRegression(C=10, solver="newton-cholesky").fit(
        np.r_[features, features], np.repeat([1, 0], len(rows)), np.r_[weight * same, weight * (1 - same)]
    )
    return np.concatenate([model.intercept_, model.coef_[0]])


@contextmanager
def _trying(module: ModuleType, weights: NDArray[np.float64]) -> Iterator[None]:
    """Runs the serving code with other coefficients."""
    shipped = module.WEIGHTS
    vars(module)["WEIGHTS"] = weights
    try:
        yield
    finally:
        vars(module)["WEIGHTS"] = shipped
