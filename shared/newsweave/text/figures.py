"""What a sentence counts, so that two reports of one figure can be compared."""

import re
from dataclasses import dataclass
from functools import lru_cache

from newsweave.text.words import CALENDAR_WORDS, FUNCTION_WORDS, SCALE_WORDS, content_stems, stem, with_digits

MEASURED_WORDS = 3

_NUMBER = r"(?<![\w.,:-])(\d+(?:\.\d+)?)(?![\d:]|-\w)"
_ABOUT = r"(?:(?:at least|more than|over|about|around|nearly|almost|up to|some|another|an estimated) )?"
_TOLLS = {
    "dead": (
        "kill(?:s|ed|ing)?",
        "killed|dead|died?|dies|deaths|fatalities|bodies",
        "(?:death toll|number of (?:dead|deaths|fatalities))",
    ),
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
_DIGIT = re.compile(r"\d")
_CASUALTY = re.compile("kill|dea[dt]|die|fatal|bodies|injur|wound|hurt|missing|unaccounted")
_YEAR = re.compile(r"(?:19|20)\d\d")
_RUNNING_TOTAL = re.compile(
    r"\b(?:toll|total(?! of)|revis\w+|r[io]se[ns]? to|so far|number of .* (?:r[io]s|increas|climb)\w+)\b"
)
_SAME_UNIT = {"%": "percent", "per": "percent", "$": "dollar", "£": "pound", "€": "euro"}
_BARE_UNITS = frozenset(map(stem, _SAME_UNIT.values()))


@dataclass(frozen=True)
class Figures:
    """`tolls` are the dead, injured and missing. `counts` are all figures by their unit or noun.

    A percentage or a sum says nothing of what it measures, so `measured` has the words just before each.
    """

    tolls: dict[str, float]
    counts: dict[str, set[str]]
    measured: dict[str, frozenset[str]]
    place: str | None
    is_running_total: bool


@lru_cache(maxsize=10_000)
def figures_in(sentence: str) -> Figures:
    text = with_digits(sentence.lower())
    counts: dict[str, set[str]] = {}
    measured: dict[str, frozenset[str]] = {}
    for counted in _COUNTED.finditer(text):
        currency, number, noun = counted.groups("")
        unit = _SAME_UNIT.get(currency or noun, noun)
        if unit and unit not in FUNCTION_WORDS and (currency or not _YEAR.fullmatch(number)):
            counts.setdefault(stem(unit), set()).add(number)
            if stem(unit) in _BARE_UNITS:
                before = [word for word in text[: counted.start()].split() if word not in FUNCTION_WORDS]
                subject = content_stems(" ".join(before[-MEASURED_WORDS:])) - _BARE_UNITS
                measured[stem(unit)] = measured.get(stem(unit), frozenset()) | subject
    tolls = {}
    for toll, patterns in _PATTERNS.items() if _DIGIT.search(text) and _CASUALTY.search(text) else ():
        given = (number for pattern in patterns for number in pattern.findall(text))
        if count := next((each for each in given if not _YEAR.fullmatch(each)), None):
            tolls[toll] = float(count)
    places = (each for each in _PLACE.findall(sentence) if each.lower() not in CALENDAR_WORDS)
    return Figures(tolls, counts, measured, next(places, None), bool(_RUNNING_TOTAL.search(text)))


def of_one_place(first: str, second: str) -> bool:
    one, other = figures_in(first).place, figures_in(second).place
    return not one or not other or one in second or other in first
