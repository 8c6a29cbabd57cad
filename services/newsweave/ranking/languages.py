"""Which languages a reader's feed leaves out."""

from collections.abc import Iterable, Sequence
from contextlib import suppress

from newsweave.nlp.language import primary_language
from newsweave.storage.members import Member

MAX_LANGUAGES_CHARACTERS = 300
LANGUAGE_TAGS = r"^([A-Za-z]{2}(-[A-Za-z0-9]+)*(,|$))*$"


def accepted_languages(header: str) -> list[str]:
    """Those of an `Accept-Language` header, but for any with `q=0`. Faulty parts are passed over."""
    found = []
    for part in header[:MAX_LANGUAGES_CHARACTERS].lower().split(","):
        tag, _, weight = part.partition(";")
        with suppress(ValueError):
            if (code := primary_language(tag)) and float(weight.strip().removeprefix("q=") or 1) > 0:
                found.append(code)
    return found


def unread_languages(
    offered: frozenset[str], chosen: Sequence[str], clicked: Iterable[Member], accepted: Sequence[str]
) -> frozenset[str]:
    """The first of the reader's choice, clicks and browser that has a language on offer decides."""
    if len(offered) > 1:
        for languages in (chosen, (each.language for each in clicked), accepted):
            if read := offered.intersection(languages):
                return offered - read
    return frozenset()
