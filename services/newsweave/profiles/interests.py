"""A reader's interests in words. They are read off the history, so a late article or new themes count too."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from newsweave.storage.entries import OPENING_CHARACTERS, Entry
from newsweave.storage.readers import CLICK_DECAY
from newsweave.text.phrases import phrases, telling_words
from newsweave.text.words import content_stems

MAX_INTERESTS = 8
THEME_WEIGHT = 1.0
MENTION_WEIGHT = 0.6


@dataclass
class _Term:
    text: str
    weight: float = 0
    articles: int = 0
    is_theme: bool = False


def interests_in_words(clicked: Sequence[Entry]) -> list[str]:
    """The articles' themes, led by the phrases that recur among them. `clicked` is newest first."""
    terms: dict[frozenset[str], _Term] = {}
    for age, entry in enumerate(clicked):
        for stems, text in _mentions(entry).items():
            term = terms.setdefault(stems, _Term(text))
            term.text = min(term.text, text, key=len)
            is_theme = text in entry.themes
            term.weight += CLICK_DECAY**age * (THEME_WEIGHT if is_theme else MENTION_WEIGHT)
            term.articles += 1
            term.is_theme |= is_theme
    # "Gaza Strip" beats "Strip" when both are as frequent.
    ranked = sorted(terms.items(), key=lambda pair: -pair[1].weight * (1 + 0.1 * min(len(pair[0]), 3)))
    chosen: dict[frozenset[str], str] = {}
    for stems, term in ranked:
        if (term.is_theme or term.articles > 1) and all(stems.isdisjoint(other) for other in chosen):
            chosen[stems] = term.text
            if len(chosen) == MAX_INTERESTS:
                break
    return list(chosen.values())


def favourite_categories(clicked: Sequence[Entry]) -> list[str]:
    counts = Counter(entry.article.category for entry in clicked if entry.article.category)
    return [category for category, _ in counts.most_common(3)]


def describe(categories: Sequence[str], topics: Sequence[str]) -> str | None:
    """The sentence form of GNR Table 2."""
    if not topics:
        return None
    scope = f"{' and '.join(categories[:2])}, especially " if categories else ""
    return f"Interested in news about {scope}{', '.join(topics)}."


def _mentions(entry: Entry) -> dict[frozenset[str], str]:
    """Each term in its shortest spelling, so "flood" rather than "flooding"."""
    opening = entry.article.opening(OPENING_CHARACTERS)
    texts = [*entry.themes, *sorted([*map(str, phrases(opening)), *telling_words(opening)], key=len)]
    return {stems: text for text in reversed(texts) if (stems := content_stems(text))}
