"""Writes a narrative from the sources' own sentences, quickly enough for a request."""

from collections.abc import Mapping, Sequence

from newsweave.fusion.novelty import Facts
from newsweave.fusion.selection import Pick, select
from newsweave.schemas.narrative import Sentence
from newsweave.storage.entries import Entry
from newsweave.text.clauses import main_clauses

HEADLINE_CHARACTERS = 120


def lead(entry: Entry) -> str:
    return entry.passages[0].text


def headline(focal: Entry) -> str:
    """An untitled article gets its lead's main clause. A long headline is better than half of one."""
    if focal.article.title:
        return focal.article.title
    text = lead(focal)
    whole = text.removesuffix(".") if text[-2:-1].islower() or text[-2:-1].isdigit() else text
    forms = [whole, *main_clauses(text)]
    return next((form for form in forms if len(form) <= HEADLINE_CHARACTERS), forms[-1])


def extract(pick: Pick) -> Sentence:
    return Sentence(text=pick.dateline + pick.text, sources=[pick.entry.id])


def extracts(
    references: Sequence[Entry], known: Facts | None = None, emphasis: Mapping[str, float] | None = None
) -> list[Sentence]:
    return list(map(extract, select(references, known, emphasis)))
