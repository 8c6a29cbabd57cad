"""The odds that two groups of articles are one story. An arriving article is a group of one."""

from collections.abc import Sequence
from math import inf, log, log1p, sqrt

import numpy as np

from newsweave.config.durations import DAY
from newsweave.fusion.relatedness import MIN_NAMES_ACROSS_PLACES
from newsweave.fusion.relation_model import RelationModel
from newsweave.relations.rarity import Rarity
from newsweave.storage.entries import Entry
from newsweave.text.terms import BUCKETS, count_shared, set_elsewhere

# A logistic regression on `Likeness.features`, from `newsweave eval stories --refit`.
WEIGHTS = np.array(
    [-8.77, 6.55, 1.8, 10.46, 0.23, -0.72, 1.36, -2.1, -1.6, -0.88, 3.8, -2.25, -5.75, 0.28, 1.7, 2.01]
)
# In an unknown language, two texts count as little more alike than their words are.
FOREIGN_ALLOWANCE = 0.1
# Reports in two languages share few words, so those that they would share in one are estimated.
TRANSLATION_COST = 0.25
# A story that lasts over a day pays in log odds as far as its mean cosine is below this.
TIGHT_LINK = 0.55
SPRAWL_COST = 20
# The kinds of term that are compared: words, names and figures.
KINDS = 3
_KIND_STARTS = np.arange(KINDS) * BUCKETS


class Group:
    """`terms` are numbered from the start of their kind, and `counts` say how many members hold each."""

    def __init__(self, members: Sequence[Entry], model: RelationModel) -> None:
        self.members = members
        each = [entry.terms for entry in members]
        vectors = model.project(np.array([entry.semantic for entry in members]))
        self.centre = vectors[0] if len(members) == 1 else vectors.sum(axis=0) / len(members)
        self.cohesion = max(float(self.centre @ self.centre) ** 0.5, 1e-9)
        parts = [kind for terms in each for kind in (terms.words, terms.names, terms.figures)]
        self.terms = np.concatenate(parts) + np.repeat(
            _KIND_STARTS.tolist() * len(each), list(map(len, parts))
        )
        if len(members) == 1:
            self.counts, self.names, self.sites = (
                np.ones(len(self.terms), np.intp),
                each[0].names,
                each[0].sites,
            )
        else:
            self.terms, self.counts = np.unique(self.terms, return_counts=True)
            self.names = np.concatenate([terms.names for terms in each])
            self.sites = np.concatenate([terms.sites for terms in each])
        self.brevity = sum(terms.brevity for terms in each) / len(members)
        self.is_foreign = 2 * sum(entry.is_foreign for entry in members) > len(members)
        times = [entry.published_at for entry in members]
        self.first, self.last = min(times), max(times)


class Likeness:
    def __init__(self, rarity: Rarity, model: RelationModel, multilingual: bool) -> None:
        self.rarity = rarity
        self.model = model
        self._multilingual = multilingual
        self._scratch = np.zeros(KINDS * BUCKETS)

    def log_odds(self, one: Group, others: Sequence[Group], *, is_member: bool = False) -> list[float]:
        """`is_member` asks whether `one` may stay, which does not depend on how long the story has run."""
        rivals = [other for other in others if not _are_two_incidents(one, other)]
        if not rivals:
            return [-inf] * len(others)
        rows = [self.features(one, *each) for each in zip(rivals, self._cosines(one, rivals), strict=True)]
        odds = {
            other: fit - (0 if is_member else _sprawl(one, other, mean_link=row[1]))
            for other, row, fit in zip(rivals, rows, (np.array(rows) @ WEIGHTS).tolist(), strict=True)
        }
        return [odds.get(other, -inf) for other in others]

    def features(self, one: Group, other: Group, term_cosines: Sequence[float]) -> list[float]:
        """Brevity and size change what a cosine means, so one threshold serves headlines and articles."""
        cosine = float(one.centre @ other.centre)
        mean_link = self.model.calibrated(cosine)
        centres = self.model.calibrated(cosine / one.cohesion / other.cohesion)
        words, names, figures = sqrt(term_cosines[0]), sqrt(term_cosines[1]), term_cosines[2]
        if self._multilingual and (one.is_foreign or other.is_foreign):
            words = max(words, centres - TRANSLATION_COST)
        elif one.is_foreign or other.is_foreign:
            mean_link, centres = (min(each, words + FOREIGN_ALLOWANCE) for each in (mean_link, centres))
        both_have_names = float(len(one.names) > 0 and len(other.names) > 0)
        smaller, larger = sorted((log(len(one.members)), log(len(other.members))))
        days_apart = max(0, one.first - other.last, other.first - one.last) / DAY
        brevity = (one.brevity + other.brevity) / 2
        return [
            1,
            mean_link,
            centres,
            words,
            names,
            both_have_names,
            figures,
            smaller,
            larger,
            log1p(days_apart),
            *[brevity * each for each in (1, mean_link, words, both_have_names, smaller, larger)],
        ]

    def _cosines(self, one: Group, others: Sequence[Group]) -> list[list[float]]:
        """For each of the others, one for each kind of term. Rare terms count more.

        The arrays are tiny, so the time goes by the number of NumPy calls: all groups share each call.
        """
        groups = [one, *others]
        terms = np.concatenate([group.terms for group in groups])
        values = np.concatenate([group.counts for group in groups]) * self.rarity.weights(terms % BUCKETS)
        cells = terms // BUCKETS + np.repeat(
            np.arange(0, KINDS * len(groups), KINDS), [len(group.terms) for group in groups]
        )
        self._scratch[one.terms] = values[: len(one.terms)]
        shared, squares = (
            np.bincount(cells, values * each, KINDS * len(groups)).reshape(-1, KINDS)
            for each in (self._scratch[terms], values)
        )
        self._scratch[one.terms] = 0
        cosines: list[list[float]] = (shared[1:] / np.sqrt(squares[1:] * squares[0] + 1e-12)).tolist()
        return cosines


def _sprawl(one: Group, other: Group, mean_link: float) -> float:
    """A day's headlines on one event may be loosely alike. Loosely alike for weeks, they are a topic.

    Without this cost, every football result or road accident ends up in one story.
    """
    days = (max(one.last, other.last) - min(one.first, other.first)) / DAY
    return SPRAWL_COST * max(0, TIGHT_LINK - mean_link) * log(max(1, days))


def _are_two_incidents(one: Group, other: Group) -> bool:
    """Bus crashes in Peru and in Nepal may be told in the very same words."""
    return (
        set_elsewhere(one.sites, one.names, other.sites, other.names)
        and count_shared(one.names, other.names) < MIN_NAMES_ACROSS_PLACES
    )
