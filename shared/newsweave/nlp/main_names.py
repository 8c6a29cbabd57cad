"""The names in an analysis that are fit to be shown as themes."""

from functools import cache

from babel import Locale

from newsweave.nlp.analysis import Analysis, Passage
from newsweave.nlp.language import LANGUAGES

MOST = 2
SHORTEST_ROOT = 4


def main_names(analysis: Analysis) -> list[str]:
    """The most used of those in the title and the first sentence. A nationality is no theme."""
    opening = filter(None, [analysis.title, *analysis.passages[:1]])
    offered = [name for passage in opening for name in _whole_names(passage)]
    found: list[str] = []
    for name in analysis.names:
        fitting = [each for each in offered if _holds(each, name.text) or _holds(name.text, each)]
        whole = max([*fitting, name.text], key=len)
        is_new = not any(_holds(each, whole) or _holds(whole, each) for each in found)
        # Names of other kinds are often adjectives, so the title and the sentence must both have them.
        is_main = len(fitting) > (name.kind == "other")
        if is_main and is_new and not _is_nationality(whole, analysis.language):
            found.append(whole)
    return found[:MOST]


def _whole_names(passage: Passage) -> list[str]:
    """The tagger splits a name whose words it takes for different kinds."""
    names: list[str] = []
    for name in passage.names:
        if names and (joined := f"{names[-1]} {name.text}") in passage.text:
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
