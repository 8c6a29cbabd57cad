"""Weekdays, months and written dates, from the Unicode CLDR's data for each language."""

from datetime import date
from functools import cache

from babel.dates import format_date, get_day_names, get_month_names

from newsweave.nlp.language import LANGUAGES
from newsweave.nlp.words import words


def weekdays(text: str, language: str = "en") -> frozenset[int]:
    """Those that the text names. Monday is 0."""
    return _named(text, _calendar(language)[0])


def months(text: str, language: str = "en") -> frozenset[int]:
    return _named(text, _calendar(language)[1])


@cache
def calendar_words(language: str = "en") -> frozenset[str]:
    """In lower case."""
    return frozenset(name.lower() for names in _calendar(language) for name in names)


def written_date(day: date, language: str) -> str:
    return format_date(day, "long", locale="en_GB" if language == "en" else language)


def _named(text: str, names: dict[str, int]) -> frozenset[int]:
    # English names keep their capital, which tells May from "may".
    return frozenset(names[form] for word in words(text) for form in (word, word.lower()) if form in names)


@cache
def _calendar(language: str) -> tuple[dict[str, int], dict[str, int]]:
    if language not in LANGUAGES:
        return {}, {}
    days, its_months = get_day_names(locale=language), get_month_names(locale=language)
    return {name: at for at, name in days.items()}, {name: at for at, name in its_months.items()}
