"""The odds that two groups of articles are one story. An arriving article is a group of one."""

from collections.abc import Sequence
from math import inf, log, log1p, sqrt
from pathlib import Path

import numpy as np

from newsweave.config.durations import DAY
from newsweave.fusion.focal import SAME_MOMENT
from newsweave.fusion.regression import Features, Regression
from newsweave.fusion.relation_model import RelationModel
from newsweave.nlp.terms import BUCKETS, overlap
from newsweave.relations.rarity import Rarity
from newsweave.storage.entries import Entry

ONE_STORY = Regression(Path(__file__).with_name("one_story.json"))
# A denial or an all-clear may share little but a name with the report that it answers.
FOLLOW_UP = Regression(Path(__file__).with_name("follow_up.json"))
# In an unknown language, two texts count as little more alike than their words are.
FOREIGN_ALLOWANCE = 0.1
FOREIGN_MIN_OVERLAP = 0.25
# Reports in two languages share few words, so those that they would share in one are estimated.
TRANSLATION_COST = 0.25
# A story that lasts over a day pays in log odds as far as its mean cosine is below this.
TIGHT_LINK = 0.55
SPRAWL_COST = 20
# One storm strikes many places, but then the reports share a rare name, or several.
MIN_NAMES_ACROSS_PLACES = 3
BARE_HEADLINE = 0.85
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
            self.counts = np.ones(len(self.terms), np.intp)
        else:
            self.terms, self.counts = np.unique(self.terms, return_counts=True)
        self.words = set(self.terms[self.terms < BUCKETS].tolist())
        self.opening_names = {name for terms in each for name in terms.opening_names.tolist()}
        self.sites = {name for terms in each for name in terms.sites.tolist()}
        self.names = {name for terms in each for name in terms.names.tolist()}
        self.rare_names = {name for terms in each for name in terms.rare_names.tolist()}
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
        odds = {}
        for other, row in zip(rivals, rows, strict=True):
            odds[other] = ONE_STORY.log_odds(row) - (
                0 if is_member else _sprawl(one, other, row["mean_link"])
            )
            if row["may_follow_up"]:
                odds[other] = max(odds[other], FOLLOW_UP.log_odds(row))
        return [odds.get(other, -inf) for other in others]

    def features(self, one: Group, other: Group, term_cosines: Sequence[float]) -> Features:
        """Brevity and size change what a cosine means, so one threshold serves headlines and articles."""
        cosine = float(one.centre @ other.centre)
        mean_link = self.model.calibrated(cosine)
        centres = self.model.calibrated(cosine / one.cohesion / other.cohesion)
        words, names, figures = sqrt(term_cosines[0]), sqrt(term_cosines[1]), term_cosines[2]
        if self._multilingual and (one.is_foreign or other.is_foreign):
            words = max(words, centres - TRANSLATION_COST)
        elif one.is_foreign or other.is_foreign:
            mean_link, centres = (min(each, words + FOREIGN_ALLOWANCE) for each in (mean_link, centres))
        both_have_names = float(bool(one.names and other.names))
        smaller, larger = sorted((log(len(one.members)), log(len(other.members))))
        days_apart = max(0, one.first - other.last, other.first - one.last) / DAY
        brevity = (one.brevity + other.brevity) / 2
        found = [
            len(a.opening_names & b.words) / len(a.opening_names)
            for a, b in ((one, other), (other, one))
            if a.opening_names
        ]
        own_names = 1 - max(found) if len(found) == 2 else 0
        rare_name = self.rarity.highest(one.rare_names & other.rare_names)
        shared_names = one.names & other.names
        return {
            "bias": 1,
            "mean_link": mean_link,
            "centres": centres,
            "words": words,
            "names": names,
            "both_have_names": both_have_names,
            "figures": figures,
            "own_names": own_names,
            "smaller": smaller,
            "larger": larger,
            "days_apart": log1p(days_apart),
            "rare_name": rare_name,
            "rarest_name": self.rarity.highest(shared_names),
            "shared_rare_names": log1p(len(one.rare_names & other.rare_names)),
            "shared_names": log1p(len(shared_names)),
            "may_follow_up": float(bool(shared_names) and smaller == 0 and _span(one, other) >= SAME_MOMENT),
            "brevity": brevity,
            "brief_mean_link": brevity * mean_link,
            "brief_words": brevity * words,
            "brief_both_have_names": brevity * both_have_names,
            "brief_smaller": brevity * smaller,
            "brief_larger": brevity * larger,
        }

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
    return SPRAWL_COST * max(0, TIGHT_LINK - mean_link) * log(max(1, _span(one, other) / DAY))


def _span(one: Group, other: Group) -> float:
    return max(one.last, other.last) - min(one.first, other.first)


def _are_two_incidents(one: Group, other: Group) -> bool:
    """Bus crashes in Peru and in Nepal may be told in the very same words. A headline's capitals say less."""
    shared = one.names & other.names
    if one.sites and other.sites and one.sites.isdisjoint(other.words) and other.sites.isdisjoint(one.words):
        # A rare German noun passes for a name, which is too little to join two little-known places.
        are_local = all(each.sites & each.rare_names for each in (one, other))
        is_linked = not are_local and not one.rare_names.isdisjoint(other.rare_names)
        return len(shared) < MIN_NAMES_ACROSS_PLACES and not is_linked
    return not shared and all(
        each.brevity < BARE_HEADLINE and each.rare_names & each.opening_names for each in (one, other)
    )


def closeness(first: Entry, second: Entry) -> float:
    """The encoder's cosine. It finds all text alike in a language that it does not know, so there it is 0
    unless the words agree too.
    """
    is_foreign = first.is_foreign or second.is_foreign
    is_misread = is_foreign and overlap(first.terms.words, second.terms.words) < FOREIGN_MIN_OVERLAP
    return 0.0 if is_misread else float(first.semantic @ second.semantic)
