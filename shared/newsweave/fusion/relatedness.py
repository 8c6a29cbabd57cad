"""How likely two articles are to report one event. This is stricter than sharing a story."""

from math import exp, log1p

import numpy as np

from newsweave.config.durations import DAY
from newsweave.fusion.recurrence import are_separate
from newsweave.storage.entries import Entry
from newsweave.text.figures import figures_in
from newsweave.text.terms import ROOT_LETTERS, count_shared, overlap, set_elsewhere
from newsweave.text.words import words

SAME_INCIDENT = 3 * DAY
FIT_TO_FUSE = 0.35
FOREIGN_MIN_OVERLAP = 0.25
FIT_ACROSS_PLACES = 0.7
MIN_NAMES_ACROSS_PLACES = 2
# A logistic regression on `pair_features`, from `newsweave eval stories --refit`.
WEIGHTS = np.array([-8.29, 6.3, 4.2, 0.23, -0.22, -1.18, -0.8, 2.64, 1.54, -1.32, 0.9, 4.95, -6.39, -0.26])


def pair_features(first: Entry, second: Entry) -> list[float]:
    one, other = first.terms, second.terms
    similarity = float(first.semantic @ second.semantic)
    figures = overlap(one.figures, other.figures)
    # Long reports of one event can be expected to share its figures; two headlines cannot.
    most_shareable = log1p(min(len(one.figures), len(other.figures)))
    brevity = (one.brevity + other.brevity) / 2
    return [
        1,
        similarity,
        overlap(one.words, other.words) ** 0.5,
        overlap(one.names, other.names) ** 0.5,
        log1p(min(len(one.names), len(other.names))),
        figures,
        most_shareable,
        figures * most_shareable,
        bool(first.weekdays & second.weekdays),
        bool(first.weekdays and second.weekdays),
        log1p(min(len(one.words), len(other.words))),
        brevity,
        brevity * similarity,
        log1p(abs(first.published_at - second.published_at) / DAY),
    ]


def relatedness(first: Entry, second: Entry, at_least: float = FIT_TO_FUSE) -> float:
    """A probability, or 0 if it is not `at_least` so much.

    Two bus crashes read alike to the encoder; only names, figures and dates part them.
    """
    chance = 1 / (1 + exp(-WEIGHTS @ pair_features(first, second)))
    if chance < at_least or (chance < FIT_ACROSS_PLACES and _in_two_places(first, second)):
        return 0.0
    return 0.0 if ruled_out(first, second) or are_separate(first, second) else chance


def closeness(first: Entry, second: Entry) -> float:
    """The encoder's cosine. It finds all text alike in a language that it does not know, so there it is 0
    unless the words agree too.
    """
    return 0.0 if _is_misread(first, second) else float(first.semantic @ second.semantic)


def _is_misread(first: Entry, second: Entry) -> bool:
    return (first.is_foreign or second.is_foreign) and overlap(
        first.terms.words, second.terms.words
    ) < FOREIGN_MIN_OVERLAP


def ruled_out(first: Entry, second: Entry) -> bool:
    one, other = first.terms, second.terms
    if _is_misread(first, second) or _are_two_attacks(first, second) or _name_different_things(first, second):
        return True
    if _in_two_places(first, second):
        # One storm strikes many places, but then the reports share its name.
        shared = {*one.names.tolist()} & {*other.names.tolist()} - {
            *one.places.tolist(),
            *other.places.tolist(),
        }
        return len(shared) < MIN_NAMES_ACROSS_PLACES
    return min(len(one.names), len(other.names)) > 1 and not count_shared(one.names, other.names)


def _name_different_things(first: Entry, second: Entry) -> bool:
    """Two countries' elections share "National Assembly" and little else. A headline's capitals say less."""
    one, other = first.terms.roots, second.terms.roots
    if not (first.article.text and second.article.text and one and other and one.isdisjoint(other)):
        return False
    return one.isdisjoint(_title_roots(second)) and other.isdisjoint(_title_roots(first))


def _title_roots(entry: Entry) -> set[str]:
    return {word[:ROOT_LETTERS] for word in words(entry.article.title.lower())}


def _are_two_attacks(first: Entry, second: Entry) -> bool:
    """Whether each lead has casualties of its own, days or miles apart, and neither is a running total."""
    leads = [figures_in(entry.lead) for entry in (first, second)]
    if not all(each.tolls and not each.is_running_total for each in leads):
        return False
    return abs(first.published_at - second.published_at) > SAME_INCIDENT or (
        leads[0].tolls != leads[1].tolls and _in_two_places(first, second)
    )


def _in_two_places(first: Entry, second: Entry) -> bool:
    return set_elsewhere(first.terms.sites, first.terms.names, second.terms.sites, second.terms.names)
