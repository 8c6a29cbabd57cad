"""A reader's interests in words. They are read off the history, so a late article or new themes count too."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from statistics import fmean

from newsweave.storage.entries import OPENING_CHARACTERS, Entry
from newsweave.storage.readers import CLICK_DECAY
from newsweave.storage.vectors import Vectors
from newsweave.text.phrases import phrases, telling_words
from newsweave.text.words import content_stems

MAX_INTERESTS = 8
CANDIDATES = 30
SHORTEST_ROOT = 4
WEAKEST_SHARE = 0.2


@dataclass
class _Term:
    text: str
    weight: float = 0
    articles: list[Entry] = field(default_factory=list)
    is_theme: bool = False


def interests_in_words(clicked: Sequence[Entry], encode: Callable[[list[str]], Vectors]) -> list[str]:
    """The themes and recurring phrases that best stand for the articles. `clicked` is newest first."""
    terms: dict[frozenset[str], _Term] = {}
    for age, entry in enumerate(clicked):
        for stems, text in _mentions(entry).items():
            term = terms.setdefault(stems, _Term(text))
            term.text = min(term.text, text, key=len)
            term.weight += CLICK_DECAY**age
            term.articles.append(entry)
            term.is_theme |= text in entry.themes
    eligible = [stems for stems, term in terms.items() if term.is_theme or len(term.articles) > 1]
    candidates = sorted(eligible, key=lambda stems: -terms[stems].weight)[:CANDIDATES]
    vectors = dict(zip(candidates, encode([terms[stems].text for stems in candidates]), strict=True))

    def strength(stems: frozenset[str]) -> float:
        # A word such as "location" recurs by chance, but lies far from the articles that it stands in.
        closeness = fmean(float(entry.semantic @ vectors[stems]) for entry in terms[stems].articles)
        return terms[stems].weight * max(closeness, 0)

    chosen: list[frozenset[str]] = []
    for stems in sorted(candidates, key=strength, reverse=True):
        is_new = not any(_overlap(stems, other) for other in chosen)
        if is_new and (not chosen or strength(stems) >= WEAKEST_SHARE * strength(chosen[0])):
            chosen.append(stems)
    return [terms[stems].text for stems in chosen[:MAX_INTERESTS]]


def _overlap(first: frozenset[str], second: frozenset[str]) -> bool:
    """Whether two terms share a word, counting "Iran" and "Iranian" as one."""
    pairs = (sorted((one, other)) for one in first for other in second)
    return any(
        short == long or (len(short) >= SHORTEST_ROOT and long.startswith(short)) for short, long in pairs
    )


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
    opening = entry.for_readers.opening(OPENING_CHARACTERS)
    texts = [*entry.themes, *sorted([*map(str, phrases(opening)), *telling_words(opening)], key=len)]
    return {stems: text for text in reversed(texts) if (stems := content_stems(text))}
