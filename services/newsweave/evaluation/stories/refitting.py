"""Fits the coefficients of story assignment and of fitness to fuse, and cross-validates them."""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression

from newsweave.evaluation.stories.clustering import b_cubed, by_topic, fused_sources
from newsweave.evaluation.stories.datasets import Labelled, invented, labelled, records, shuffled, summarised
from newsweave.evaluation.stories.dated_pairs import FITTED_PARTS, labelled_pairs
from newsweave.fusion.regression import Features, Regression
from newsweave.fusion.relatedness import (
    ONE_MATTER,
    ONE_OCCASION,
    has_outline,
    is_ruled_out,
    may_recur,
    pair_features,
)
from newsweave.fusion.relation_model import RelationModel
from newsweave.relations.likeness import FOLLOW_UP, ONE_STORY, Group, Likeness
from newsweave.relations.neighbours import Neighbourhood
from newsweave.relations.offline import cluster, stories
from newsweave.relations.rarity import Rarity
from newsweave.storage.entries import Entry
from newsweave.storage.vectors import Encode

FOLDS = 4
ROUNDS = 3
FITTED_EVENTS = 2_000
PAIRED_STORIES = 200
CROSS_VALIDATED = ("uci", "ecb")
# Each set's say in the fit.
STORY_SHARES = {
    "neus-a": 1.5,
    "neus-b": 1.5,
    "titles": 0.8,
    "multi-news": 0.3,
    "events": 0.7,
    "uci": 1.5,
    "ecb": 2,
    "invented": 0.15,
}
FOLLOW_UP_SHARES = {"invented": 1, "events": 1, "neus-a": 0.2}
# To miss a correction costs more than a stray member, which must still be found fit to fuse.
MISSED_FOLLOW_UP = 2
STORY_FEATURES = (
    "mean_link", "centres", "words", "names", "both_have_names", "figures", "smaller", "larger", "days_apart",
    "brevity", "brief_mean_link", "brief_words", "brief_both_have_names", "brief_smaller", "brief_larger",
)  # fmt: skip
FOLLOW_UP_FEATURES = (
    "mean_link", "names", "own_names", "rare_name", "rarest_name", "shared_rare_names", "shared_names",
    "larger", "days_apart", "brevity",
)  # fmt: skip
# The weight of each pair that is one event, and of each that is not. Most dated pairs that are two events
# are one matter all the same.
MATTER_WEIGHTS = {"dated": (0.5, 0), "ecb": (0.4, 0.6), "neus": (0.5, 0.4), "invented": (5, 2)}
OCCASION_WEIGHTS = {"dated": (1, 1.5), "invented": (4, 1)}
# Such a pair never reaches the regressions, but it shows what its near misses look like.
RULED_OUT_WEIGHT = 0.3
# Sets differ in their kinds of event and their dates, and a lowered toll is no other matter.
MATTER_FEATURES = (
    "cosine", "best_cosine", "shared_words", "shared_plain_words", "shared_names", "shared_subject",
    "shared_event_name", "no_new_name", "own_names", "own_person", "own_place", "set_apart", "shared_figures",
    "same_weekday", "other_weekday", "answers", "was_provisional", "aftermath",
)  # fmt: skip

Analysed = Callable[[Entry], Entry]


@dataclass(frozen=True)
class Example:
    features: Features
    same: float
    weight: float
    topics: frozenset[str]


Examples = Mapping[str, Sequence[Example]]


class _Recording(Likeness):
    """Keeps each comparison that clustering makes, so that the fit sees the cases that it will meet."""

    def __init__(self, data: Labelled, examples: list[Example]) -> None:
        super().__init__(Rarity(), RelationModel(), multilingual=False)
        self._data, self._examples = data, examples

    def features(self, one: Group, other: Group, term_cosines: Sequence[float]) -> Features:
        features, data = super().features(one, other, term_cosines), self._data
        first, second = (Counter(data.story[each.id] for each in group.members) for group in (one, other))
        same = sum(first[story] * second[story] for story in first) / first.total() / second.total()
        topics = frozenset(data.topic[each.id] for each in (*one.members, *other.members))
        self._examples.append(Example(features, same, min(first.total(), second.total()), topics))
        return features


def refit(folder: Path, encode: Encode, analysed: Analysed) -> dict[str, Any]:
    """Writes the coefficients from all sets. Returns each topic's figures under those fitted without it."""
    sets = _story_sets(folder, encode)
    joins: dict[str, list[Example]] = {name: [] for name in sets}
    for _ in range(ROUNDS):
        for name, data in sets.items():
            cluster(data.entries, _Recording(data, joins[name]))
        _fit_stories(joins)
    pairs = _pair_sets(folder, encode, analysed)
    _fit_pairs(pairs)
    figures = {name: _cross_validate(name, sets[name], joins, pairs, analysed) for name in CROSS_VALIDATED}
    _fit_stories(joins)
    _fit_pairs(pairs)
    for each in (ONE_STORY, FOLLOW_UP, ONE_MATTER, ONE_OCCASION):
        each.file.write_text(json.dumps(each.weights, indent=2) + "\n")
    return figures


def _story_sets(folder: Path, encode: Encode) -> dict[str, Labelled]:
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
        "invented": invented(),
    } | {name: records(folder / f"stories/{name}.jsonl", "id", "story") for name in CROSS_VALIDATED}
    return {name: labelled(each, encode) for name, each in rows.items()}


def _pair_sets(folder: Path, encode: Encode, analysed: Analysed) -> Examples:
    def examples(pairs: Iterable[tuple[Entry, Entry, bool]], topic: Mapping[str, str]) -> list[Example]:
        found = []
        for first, second, same in pairs:
            one, other = (each if each.analysis else analysed(each) for each in (first, second))
            if has_outline(one) and has_outline(other):
                features = pair_features(one, other)
                weight = RULED_OUT_WEIGHT if is_ruled_out(features) else 1
                found.append(Example(features, same, weight, frozenset((topic[one.id], topic[other.id]))))
        return found

    events = labelled(records(folder / "stories/current-events.jsonl", "id", "published_at"), encode)
    by_id = {entry.id: entry for entry in events.entries}
    dated = [
        (by_id[p.earlier], by_id[p.later], p.same) for part in FITTED_PARTS for p in labelled_pairs(part)
    ]
    neus = labelled(shuffled(summarised(folder / "neus/train.jsonl")[:PAIRED_STORIES]), encode)
    ecb = labelled(records(folder / "stories/ecb.jsonl", "id", "story"), encode)
    written = labelled(invented(), encode)
    twins = list(_judged((pair for topic in by_topic(written) for pair in combinations(topic, 2)), written))
    # So that a sequel is not known by its length.
    cut = [(_cut(analysed(one)), _cut(analysed(other)), same) for one, other, same in twins]
    return {
        "dated": examples(dated, events.topic),
        "neus": examples(_judged(_near_pairs(neus), neus), neus.topic),
        "ecb": examples(_judged(_near_pairs(ecb), ecb), ecb.topic),
        "invented": examples(twins, written.topic)
        + [each for each in examples(cut, written.topic) if each.features["shared_names"]],
    }


def _cut(entry: Entry) -> Entry:
    assert entry.analysis
    return entry.analysed(entry.analysis.model_copy(update={"passages": entry.passages[:1]}))


def _near_pairs(data: Labelled) -> Iterator[tuple[Entry, Entry]]:
    """Each article with its nearest earlier ones, so that every negative is a hard one."""
    neighbourhood = Neighbourhood([], data.entries)
    for position, entry in enumerate(data.entries):
        for rank, other in enumerate(neighbourhood.before(position)):
            if rank < 2 or data.topic[entry.id] == data.topic[other.id]:
                yield entry, other


def _judged(pairs: Iterable[tuple[Entry, Entry]], data: Labelled) -> Iterator[tuple[Entry, Entry, bool]]:
    return ((one, other, data.story[one.id] == data.story[other.id]) for one, other in pairs)


def _cross_validate(
    name: str, data: Labelled, joins: Examples, pairs: Examples, analysed: Analysed
) -> dict[str, float]:
    topics = sorted(set(data.topic.values()))
    folds = []
    for fold in range(FOLDS):
        held = frozenset(topics[fold::FOLDS])
        scored = {each for each, topic in data.topic.items() if topic in held}
        _fit_stories(_without(joins, name, held))
        placer = cluster(data.entries, _Recording(data, []))
        figures = b_cubed(data.story, placer.story_of, scored)
        if name in pairs:
            _fit_pairs(_without(pairs, name, held))
            served = (each for each in stories(placer).values() if each[0].id in scored)
            figures |= fused_sources(data, served, analysed)
            offered = fused_sources(data, (each for each in by_topic(data) if each[0].id in scored), analysed)
            figures |= {f"whole_topic_{key}": value for key, value in offered.items()}
        folds.append((figures, len(scored)))
    sizes = [size for _, size in folds]
    return {key: fmean([figures[key] for figures, _ in folds], sizes) for key in folds[0][0]}


def _without(examples: Examples, name: str, topics: frozenset[str]) -> Examples:
    return {**examples, name: [each for each in examples[name] if topics.isdisjoint(each.topics)]}


def _fit_stories(joins: Examples) -> None:
    _fit(ONE_STORY, _in_shares(joins, STORY_SHARES), STORY_FEATURES, 10)
    by_name = {
        name: [each for each in examples if each.features["shared_names"] and not each.features["smaller"]]
        for name, examples in joins.items()
    }
    follow_ups = [
        (each, MISSED_FOLLOW_UP * yes, no) for each, yes, no in _in_shares(by_name, FOLLOW_UP_SHARES)
    ]
    _fit(FOLLOW_UP, follow_ups, FOLLOW_UP_FEATURES, 10)


def _in_shares(examples: Examples, shares: Mapping[str, float]) -> list[tuple[Example, float, float]]:
    scales = {name: 3_000 * shares[name] / sum(each.weight for each in examples[name]) for name in shares}
    return [(each, scale, scale) for name, scale in scales.items() for each in examples[name]]


def _fit_pairs(pairs: Examples) -> None:
    matters = [(each, *weights) for name, weights in MATTER_WEIGHTS.items() for each in pairs[name]]
    _fit(ONE_MATTER, matters, MATTER_FEATURES, 3)
    occasions = [(each, *weights) for name, weights in OCCASION_WEIGHTS.items() for each in pairs[name]]
    _fit(ONE_OCCASION, [each for each in occasions if may_recur(each[0].features)], matters[0][0].features, 2)


def _fit(
    regression: Regression,
    weighted: Sequence[tuple[Example, float, float]],
    names: Iterable[str],
    freedom: float,
) -> None:
    """Each example comes with its weights as a positive and as a negative. `freedom` is scikit-learn's C."""
    names = [name for name in names if name != "bias"]
    features = np.array([[each.features[name] for name in names] for each, _, _ in weighted])
    positive = [each.weight * each.same * weight for each, weight, _ in weighted]
    negative = [each.weight * (1 - each.same) * weight for each, _, weight in weighted]
    model = LogisticRegression(C=freedom, solver="newton-cholesky")
    model.fit(np.r_[features, features], np.repeat([1, 0], len(features)), positive + negative)
    fitted = np.r_[model.intercept_, model.coef_[0]].round(2).tolist()
    regression.weights = dict(zip(["bias", *names], fitted, strict=True))
