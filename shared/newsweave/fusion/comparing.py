"""The exact comparisons of a claim with its source, which an entailment model is apt to miss."""

import re
from collections.abc import Callable

from newsweave.fusion.evidence import Evidence
from newsweave.text import hedges
from newsweave.text.figures import figures_in
from newsweave.text.inflection import content_roots, root
from newsweave.text.names import is_name
from newsweave.text.times import relative_times
from newsweave.text.words import numbers, share_found, stem, word_set, words

SCOPE_WORDS = 3
DRAWN_FROM = 0.7
_QUOTATION = re.compile(r'[“"]([^”"]+)[”"]')
_MONTH = re.compile(r"\b(?:January|February|March|April|May|June|July|August|\w+[mo]ber)\b(?<=[a-z])")
_NATIONALITY = re.compile(r"(?:i?an|n|i|ese)s?$")
_TITLES = {"Gov.": "governor", "Sen.": "senator", "Rep.": "representative", "Gen.": "general"}
_UNITS = frozenset(
    map(
        stem,
        word_set("""
            percent dollars pounds euros yen cents seconds minutes hours days weeks months years decades
            miles feet inches yards acres hectares tonnes tons gallons litres degrees mph km kg metres
            kilometres meters kilometers
        """),
    )
)


def mismatch(claim: str, evidence: Evidence, source: str) -> str | None:
    """Why the claim fails, or None. Names and dates may come from anywhere in the `source`."""
    for compare in _COMPARISONS:
        if reason := compare(claim, evidence, source):
            return reason
    return None


def quotations(text: str) -> list[str]:
    """The words of each, in lower case."""
    return list(map(_spoken, _QUOTATION.findall(text)))


def _spoken(text: str) -> str:
    return " ".join(words(text.lower().replace("-", " ").replace("’", "'")))


def _figures(claim: str, evidence: Evidence, _source: str) -> str | None:
    if invented := numbers(claim) - numbers(evidence.text):
        return f"The evidence lacks the figure {min(invented)}."
    stated = [figures_in(sentence) for sentence in evidence.sentences]
    for unit, values in figures_in(claim).counts.items():
        for value in values if unit in _UNITS else ():
            units = {other for each in stated for other, its in each.counts.items() if value in its} & _UNITS
            if units and unit not in units:
                return f"The evidence gives {value} in another unit."
    for toll, count in figures_in(claim).tolls.items():
        tolls = {name for each in stated for name, its in each.tolls.items() if its == count}
        if tolls and toll not in tolls:
            return f"In the evidence, {count:g} is not the number of {toll}."
    return None


def _names(claim: str, _evidence: Evidence, source: str) -> str | None:
    found = words(claim.replace("-", " "))
    stated = words(source.replace("-", " "))
    known, common = set(map(stem, stated)), {root(word) for word in stated if word.islower()}
    known |= {stem(title) for short, title in _TITLES.items() if short in source}
    # A lone capital at the start may be any word. In a title, every capital is taken for a name.
    opens_with_name = all(map(is_name, found[:2]))
    for word in found if opens_with_name else found[1:]:
        place = _NATIONALITY.sub("", word)
        forms = (word, place, f"{place}a", f"{place}ia", f"{word}n")
        if is_name(word) and root(word) not in common and known.isdisjoint(map(stem, forms)):
            return f"The source lacks the name {word}."
    return None


def _dates(claim: str, _evidence: Evidence, source: str) -> str | None:
    months = {month[:3].lower() for month in _MONTH.findall(claim) if month[0].isupper()}
    lower = source.lower()
    invented = [each for each in sorted(relative_times(claim) | months) if each not in lower]
    return f"The source lacks the date {invented[0]}." if invented else None


def _quotations(claim: str, _evidence: Evidence, source: str) -> str | None:
    spoken = _spoken(source)
    return None if all(each in spoken for each in quotations(claim)) else "The source has no such quotation."


def _qualifiers(claim: str, evidence: Evidence, _source: str) -> str | None:
    """A doubt or a denial must stay with the words that it governs."""
    roots = content_roots(claim)
    for pattern, name in ((hedges.DOUBT, "hedge"), (hedges.NEGATION, "negation")):
        for qualifier in () if pattern.search(claim) else pattern.finditer(evidence.nearest):
            clause = re.split(r"[,;:]| (?:and|but) ", evidence.nearest[qualifier.end() :])[0]
            governed = [each for word in words(clause) for each in content_roots(word)][:SCOPE_WORDS]
            if governed and (governed[0] in roots or len(roots.intersection(governed)) > 1):
                return f'The {name} "{qualifier[0]}" is lost.'
    if hedges.is_negated(claim) and not hedges.is_negated(evidence.text):
        return "The evidence has no negation."
    return None


def _attribution(claim: str, evidence: Evidence, _source: str) -> str | None:
    """The model takes "police said he stole it" to entail "he stole it"."""
    roots = content_roots(claim)
    origins = [each for each in evidence.sentences if share_found(roots, content_roots(each)) >= DRAWN_FROM]
    if origins and not hedges.is_attributed(claim) and all(_reports(each, roots) for each in origins):
        return "The source attributes this to someone."
    return None


def _reports(sentence: str, roots: frozenset[str]) -> bool:
    """Whether the words stand within what someone said, and not in the account before it."""
    for saying in hedges.SAYING.finditer(sentence):
        before, after = sentence[: saying.start()], sentence[saying.end() :]
        closes = "," in before[-60:] and len(words(after)) < 8
        if closes or saying[0].lower() == "according to" or len(roots - content_roots(before)) > 1:
            return True
    return False


_COMPARISONS: list[Callable[[str, Evidence, str], str | None]] = [
    _figures,
    _names,
    _dates,
    _quotations,
    _qualifiers,
    _attribution,
]
