"""A reader's interests in words. They are read off the history, so a late article or new themes count too."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from newsweave.nlp.words import words
from newsweave.storage.entries import Entry
from newsweave.storage.readers import CLICK_DECAY

MAX_INTERESTS = 8
# An article's later themes say less about why it was read.
THEME_DECAY = 0.7
WEAKEST_SHARE = 0.15


def interests_in_words(clicked: Sequence[Entry]) -> list[str]:
    """The topics and names that the reader has read most about of late. `clicked` is newest first."""
    weights: defaultdict[str, float] = defaultdict(float)
    for age, entry in enumerate(clicked):
        for place, theme in enumerate(entry.shown_themes):
            weights[theme] += CLICK_DECAY**age * THEME_DECAY**place
    floor = WEAKEST_SHARE * max(weights.values(), default=0)
    chosen: dict[str, set[str]] = {}
    for theme in sorted(weights, key=lambda theme: -weights[theme]):
        own = set(words(theme.casefold()))
        # "Voss" and "Anna Voss" are one interest.
        if weights[theme] >= floor and not any(own <= other or other <= own for other in chosen.values()):
            chosen[theme] = own
    return list(chosen)[:MAX_INTERESTS]


def favourite_categories(clicked: Sequence[Entry]) -> list[str]:
    counts = Counter(entry.article.category for entry in clicked if entry.article.category)
    return [category for category, _ in counts.most_common(3)]


def describe(categories: Sequence[str], topics: Sequence[str]) -> str | None:
    """The sentence form of GNR Table 2."""
    if not topics:
        return None
    scope = f"{' and '.join(categories[:2])}, especially " if categories else ""
    return f"Interested in news about {scope}{', '.join(topics)}."
