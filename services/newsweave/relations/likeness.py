"""The odds that two groups of articles are one story. An arriving article is a group of one."""

from collections.abc import Sequence
from math import inf, log, log1p

import numpy as np

from newsweave.config.durations import DAY
from newsweave.fusion.relatedness import MIN_NAMES_ACROSS_PLACES
from newsweave.fusion.relation_model import RelationModel
from newsweave.relations.rarity import Rarity
from newsweave.storage.entries import Entry
from newsweave.text.terms import BUCKETS, Hashes, count_shared, set_elsewhere

# A logistic regression on `Likeness.features`, from `newsweave eval stories --refit`.
WEIGHTS = np.array(
    [-8.77, 6.55, 1.8, 10.46, 0.23, -0.72, 1.36, -2.1, -1.6, -0.88, 3.8, -2.25, -5.75, 0.28, 1.7, 2.01]
)
# In an unknown language, two texts count as little more alike than their words are.
FOREIGN_ALLOWANCE = 0.1
# Reports in two languages share few words, so those that they would share in one are estimated.
TRANSLATION_COST = 0.25


class _Bag:
    """How many of a group's articles hold each term."""

    def __init__(self, each: Sequence[Hashes]) -> None:
        if len(each) == 1:
            self.terms, self.counts = each[0], np.ones(len(each[0]), np.intp)
        else:
            self.terms, self.counts = np.unique(np.concatenate(each), return_counts=True)


class Group:
    def __init__(self, members: Sequence[Entry], model: RelationModel) -> None:
        self.members = members
        self.centre = model.project(np.array([entry.semantic for entry in members])).mean(axis=0)
        self.cohesion = max(float(np.linalg.norm(self.centre)), 1e-9)
        self.words = _Bag([entry.terms.words for entry in members])
        self.names = _Bag([entry.terms.names for entry in members])
        self.figures = _Bag([entry.terms.figures for entry in members])
        self.sites = _Bag([entry.terms.sites for entry in members])
        self.brevity = sum(entry.terms.brevity for entry in members) / len(members)
        self.is_foreign = 2 * sum(entry.is_foreign for entry in members) > len(members)
        self.first = min(entry.published_at for entry in members)
        self.last = max(entry.published_at for entry in members)


class Likeness:
    def __init__(self, rarity: Rarity, model: RelationModel, multilingual: bool) -> None:
        self.rarity = rarity
        self.model = model
        self._multilingual = multilingual
        self._scratch = np.zeros(BUCKETS)

    def log_odds(self, one: Group, other: Group) -> float:
        if _are_two_incidents(one, other):
            return -inf
        return float(WEIGHTS @ self.features(one, other))

    def features(self, one: Group, other: Group) -> list[float]:
        """Brevity and size change what a cosine means, so one threshold serves headlines and articles."""
        cosine = float(one.centre @ other.centre)
        mean_link = self.model.calibrated(cosine)
        centres = self.model.calibrated(cosine / one.cohesion / other.cohesion)
        words = self._cosine(one.words, other.words) ** 0.5
        if self._multilingual and (one.is_foreign or other.is_foreign):
            words = max(words, centres - TRANSLATION_COST)
        elif one.is_foreign or other.is_foreign:
            mean_link, centres = (min(each, words + FOREIGN_ALLOWANCE) for each in (mean_link, centres))
        both_have_names = bool(len(one.names.terms) and len(other.names.terms))
        smaller, larger = sorted((log(len(one.members)), log(len(other.members))))
        days_apart = max(0, one.first - other.last, other.first - one.last) / DAY
        brevity = (one.brevity + other.brevity) / 2
        return [
            1,
            mean_link,
            centres,
            words,
            self._cosine(one.names, other.names) ** 0.5,
            both_have_names,
            self._cosine(one.figures, other.figures),
            smaller,
            larger,
            log1p(days_apart),
            *(brevity * each for each in (1, mean_link, words, both_have_names, smaller, larger)),
        ]

    def _cosine(self, one: _Bag, other: _Bag) -> float:
        if not len(one.terms) or not len(other.terms):
            return 0.0
        first, second = (bag.counts * self.rarity.weights(bag.terms) for bag in (one, other))
        self._scratch[one.terms] = first
        shared = self._scratch[other.terms] @ second
        self._scratch[one.terms] = 0
        return float(shared / ((first @ first) * (second @ second)) ** 0.5)


def _are_two_incidents(one: Group, other: Group) -> bool:
    """Bus crashes in Peru and in Nepal may be told in the very same words."""
    return (
        set_elsewhere(one.sites.terms, one.names.terms, other.sites.terms, other.names.terms)
        and count_shared(one.names.terms, other.names.terms) < MIN_NAMES_ACROSS_PLACES
    )
