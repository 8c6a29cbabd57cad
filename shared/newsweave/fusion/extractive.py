"""Writes a narrative from the sources' own sentences, quickly enough for a request."""

from collections.abc import Sequence
from functools import lru_cache
from weakref import WeakKeyDictionary

from newsweave.fusion.novelty import Facts
from newsweave.fusion.selection import Pick, select
from newsweave.schemas.narrative import Sentence
from newsweave.storage.entries import Entry
from newsweave.text.clauses import beginning, main_clauses
from newsweave.text.passages import best_opening

HEADLINE_CHARACTERS = 120
# A whole line of this length reads better than its beginning.
TOLERATED_CHARACTERS = 160
REMEMBERED_FORMS = 8

_written: WeakKeyDictionary[Entry, dict[object, list[Sentence]]] = WeakKeyDictionary()


def headline(focal: Entry) -> str:
    """An untitled article gets its opening's main clause. A long headline is better than a misleading one."""
    return focal.article.title or _as_headline(focal.passages[best_opening(focal.passages)].text)


@lru_cache(maxsize=10_000)
def _as_headline(text: str) -> str:
    is_abbreviation = text[-2:-1].isupper()
    whole = text if is_abbreviation else text.removesuffix(".")
    if len(whole) <= HEADLINE_CHARACTERS:
        return whole
    forms = [whole, *main_clauses(whole)]
    if fitting := next((form for form in forms if len(form) <= HEADLINE_CHARACTERS), None):
        return fitting
    if len(forms[-1]) <= TOLERATED_CHARACTERS:
        return forms[-1]
    return beginning(forms[-1], HEADLINE_CHARACTERS) or forms[-1]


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
