"""How rare a word is in its language at large: "Skarvik" tells more than "town"."""

from functools import cache
from math import log10

import wordfreq

# On the Zipf scale, where 3 is once in a million words and 6 once in a thousand. Rarer words are not listed.
UNLISTED = 2.0
COMMONEST = 6.0


def zipf(word: str, language: str) -> float:
    frequency = _frequencies(language).get(word.casefold())
    return 9 + log10(frequency) if frequency else UNLISTED


def rarity(word: str, language: str) -> float:
    """From 0 for the commonest words to 1 for those that are not listed."""
    return max(0, COMMONEST - zipf(word, language)) / (COMMONEST - UNLISTED)


@cache
def _frequencies(language: str) -> dict[str, float]:
    is_listed = language in wordfreq.available_languages("small")
    return wordfreq.get_frequency_dict(language, "small") if is_listed else {}
