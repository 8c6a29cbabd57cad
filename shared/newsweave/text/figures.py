"""What a sentence counts, so that two reports of one figure can be compared."""

import re
from dataclasses import dataclass
from functools import lru_cache

from newsweave.text.words import CALENDAR_WORDS, FUNCTION_WORDS, SCALE_WORDS, stem, with_digits

_NUMBER = r"(?<![\w.,:-])(\d+(?:\.\d+)?)(?![\d:]|-\w)"
_ABOUT = r"(?:(?:at least|more than|over|about|around|nearly|almost|up to|some|another|an estimated) )?"
_TOLLS = {
    "dead": ("kill(?:s|ed|ing)?", "killed|dead|died?|dies|deaths|fatalities|bodies", "death toll"),
    "injured": ("(?:injur|wound)(?:e?s|ed|ing|e)?", "injured|wounded|hurt|injuries", "number of injured"),
    "missing": ("(?!)", "missing|unaccounted", "number of missing"),
}
_PATTERNS = {
    toll: [
        re.compile(
            rf"{running}\b.{{0,160}}?\b(?:to|at|reach(?:es|ed)?|is|of|pass(?:es|ed)) {_ABOUT}{_NUMBER}"
        ),
        re.compile(rf"(?<!are )(?<!were )\b(?:{verb}) {_ABOUT}{_NUMBER}"),
        re.compile(
            rf"{_NUMBER}(?: (?!and\b)[a-z]+){{0,4}}?(?:, including [^,]+,(?: [a-z]+){{0,2}}?)? (?:{state})\b"
        ),
    ]
    for toll, (verb, state, running) in _TOLLS.items()
}
_COUNTED = re.compile(rf"([$£€])?{_NUMBER}(?: (?:{'|'.join(sorted(SCALE_WORDS))}))? ?(%|[a-z]+)?")
_PLACE = re.compile(r"\b(?:in|near|across) (?:the |[a-z]+ern )?([A-Z][\w-]+)")
_YEAR = re.compile(r"(?:19|20)\d\d")
_RUNNING_TOTAL = re.compile(
    r"\b(?:toll|total(?! of)|revis\w+|r[io]se[ns]? to|so far|number of .* (?:r[io]s|increas|climb)\w+)\b"
)
_SAME_UNIT = {"%": "percent", "per": "percent", "$": "dollar", "£": "pound", "€": "euro"}


@dataclass(frozen=True)
class Figures:
    """`tolls` are the dead, injured and missing. `counts` are all figures by their unit or noun."""

    tolls: dict[str, float]
    counts: dict[str, set[str]]
    place: str | None
    is_running_total: bool


@lru_cache(maxsize=10_000)
def figures_in(sentence: str) -> Figures:
    text = with_digits(sentence.lower())
    counts: dict[str, set[str]] = {}
    for currency, number, noun in _COUNTED.findall(text):
        unit = _SAME_UNIT.get(currency or noun, noun)
        if unit and unit not in FUNCTION_WORDS and (currency or not _YEAR.fullmatch(number)):
            counts.setdefault(stem(unit), set()).add(number)
    tolls = {}
    for toll, patterns in _PATTERNS.items() if any(map(str.isdigit, text)) else ():
        given = (number for pattern in patterns for number in pattern.findall(text))
        if number := next((each for each in given if not _YEAR.fullmatch(each)), None):
            tolls[toll] = float(number)
    places = (each for each in _PLACE.findall(sentence) if each.lower() not in CALENDAR_WORDS)
    return Figures(tolls, counts, next(places, None), bool(_RUNNING_TOTAL.search(text)))


def of_one_place(first: str, second: str) -> bool:
    one, other = figures_in(first).place, figures_in(second).place
    return not one or not other or one in second or other in first
