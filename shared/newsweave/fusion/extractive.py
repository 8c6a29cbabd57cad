"""Writes a narrative from the sources' own sentences, quickly enough for a request."""

from collections.abc import Sequence
from weakref import WeakKeyDictionary

from newsweave.fusion.novelty import Facts
from newsweave.fusion.selection import Pick, select
from newsweave.schemas.narrative import Sentence
from newsweave.storage.entries import Entry
from newsweave.text.clauses import main_clauses

HEADLINE_CHARACTERS = 120
REMEMBERED_FORMS = 8

_written: WeakKeyDictionary[Entry, dict[object, list[Sentence]]] = WeakKeyDictionary()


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


def extracts(references: Sequence[Entry], known: Facts | None = None) -> list[Sentence]:
    """Remembered for as long as the focal entry is in use, since many readers ask for the same."""
    written = _written.setdefault(references[0], {})
    key = (known, *((entry.id, entry.revision) for entry in references))
    if (sentences := written.get(key)) is None:
        if len(written) >= REMEMBERED_FORMS:
            written.clear()
        sentences = written[key] = list(map(extract, select(references, known)))
    return list(sentences)
