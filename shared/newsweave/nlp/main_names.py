"""The names in an analysis that are fit to be shown as themes."""

import re
from functools import cache

from babel import Locale

from newsweave.nlp.analysis import Analysis, Passage
from newsweave.nlp.language import LANGUAGES

MOST = 2
SHORTEST_ROOT = 4


def main_names(analysis: Analysis) -> list[str]:
    """The most used of those in the title, or else in the first sentence. A nationality is no theme."""
    opening = [*filter(None, [analysis.title, *analysis.passages[:1]])]
    offered = [name for passage in opening for name in _whole_names(passage)]
    found: list[str] = []
    for name in analysis.names:
        fitting = [each for each in offered if _holds(each, name.text) or _holds(name.text, each)]
        whole = max([*fitting, name.text], key=len)
        is_new = not any(_holds(each, whole) or _holds(whole, each) for each in found)
        # Names of other kinds are often adjectives, so the title and the sentence must both have them.
        is_main = len(fitting) > (name.kind == "other") and whole.split()[-1] in opening[0].text
        is_whole = name.kind == "person" or not _is_part_of_longer_name(whole, analysis)
        if is_main and is_new and is_whole and not _is_nationality(whole, analysis.language):
            found.append(whole)
    return found[:MOST]


def _is_part_of_longer_name(name: str, analysis: Analysis) -> bool:
    """Whether the text always has it beside a capital, as "South" in "South Korea". Not so in German."""
    pattern = re.compile(rf"(?:(?<=\S )(\w+) )?\b{re.escape(name)}\b(?: (\w+))?")
    neighbours = [match.groups("") for each in analysis.passages for match in pattern.finditer(each.text)]
    always = all(any(word.istitle() for word in pair) for pair in neighbours)
    return bool(neighbours) and always and analysis.language != "de"


def _whole_names(passage: Passage) -> list[str]:
    """The tagger splits a name whose words it takes for different kinds."""
    names: list[str] = []
    for name in passage.names:
        is_whole_person = name.kind == "person" and " " in name.text
        if names and not is_whole_person and (joined := f"{names[-1]} {name.text}") in passage.text:
            names[-1] = joined
        else:
            names.append(name.text)
    return names


def _holds(whole: str, part: str) -> bool:
    return f" {part} " in f" {whole} "


def _is_nationality(name: str, language: str) -> bool:
    """A word that is formed from a country's name, as "Ukrainian" is, or names a language."""
    countries, roots = _countries_and_roots(language if language in LANGUAGES else "en")
    return name not in countries and " " not in name and name.startswith(roots)


@cache
def _countries_and_roots(language: str) -> tuple[frozenset[str], tuple[str, ...]]:
    locale = Locale(language)
    countries = frozenset(locale.territories.values())
    roots = [each[:-1] if len(each) > SHORTEST_ROOT else each for each in countries]
    tongues = [
        name for code, name in locale.languages.items() if len(code) == 2 and len(name) > SHORTEST_ROOT
    ]
    return countries, (*roots, *tongues)
