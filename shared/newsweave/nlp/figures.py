"""The numbers in a text, whether in digits or in words, and what each one counts."""

import re
from functools import lru_cache
from typing import NamedTuple

from text_to_num import alpha2digit

from newsweave.nlp.language import LANGUAGES
from newsweave.nlp.words import function_words, stem

# "One" is mostly a pronoun, and in the other languages an article.
SMALLEST_SPELLED = 2
_FIGURE = re.compile(
    r"""
    (?P<currency>[$£€])?
    (?<![\w.,:])(?<![^\W\d]-)                       # Not in a name, such as COVID-19.
    (?P<whole>\d{1,3}(?:[.,\x20\xa0\u202f]\d{3}){1,5}(?!\d)|\d{1,18}(?!\d))
    (?:[.,:](?P<fraction>\d{1,18}))?
    (?:\x20(?P<scale>10{6}|10{9}|10{12})\b)?        # "1.2 million", once the word is in digits.
    [\x20\xa0-]?(?P<unit>[%$£€]|[^\W\d]+)?
    """,
    re.VERBOSE,
)


class Figure(NamedTuple):
    """`unit` is a symbol, the stem of the noun that follows, or empty."""

    value: float
    unit: str


@lru_cache(maxsize=20_000)
def figures(text: str, language: str = "en") -> tuple[Figure, ...]:
    if language in LANGUAGES:
        text = alpha2digit(text, language, SMALLEST_SPELLED)
    found = []
    for match in _FIGURE.finditer(text):
        whole, fraction = match["whole"], match["fraction"]
        if language == "en" and not fraction:  # Only here is "3.125" less than a thousand.
            whole, _, fraction = whole.partition(".")
        value = float(f"{_digits(whole)}.{_digits(fraction or '0')}")
        unit = match["currency"] or match["unit"] or ""
        unit = "" if unit.lower() in function_words(language) else stem(unit, language)
        found.append(Figure(round(value * int(match["scale"] or 1), 6), unit))
    return tuple(found)


def numbers(text: str, language: str = "en") -> frozenset[float]:
    return frozenset(figure.value for figure in figures(text, language))


def _digits(text: str) -> str:
    return "".join(filter(str.isdecimal, text))
