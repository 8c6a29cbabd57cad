"""Plain text that remembers which of its paragraphs were quotations, captions, headings and list items."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import get_args

from newsweave.schemas.article import MAX_SPANS, Span, SpanKind

KINDS: dict[str, SpanKind] = {kind[0]: kind for kind in get_args(SpanKind)}
PLAIN = " "
# No script piles up so many accents, and sorting them takes quadratic time.
PILE = re.compile(r"[^\w\x00-\x7f]{100}")


class Marked(str):
    """`marks` has its kind's initial for each character.

    The functions here keep the two in step. Any other edit gives a plain string, so no span is ever stale.
    """

    marks: str


def marked(text: str, marks: str) -> str:
    if not marks.strip():
        return text
    result = Marked(text)
    result.marks = marks
    return result


def with_spans(text: str, spans: Iterable[Span]) -> str:
    """The spans are in order and inside the text."""
    marks, end = [], 0
    for span in spans:
        marks += [PLAIN * (span.start - end), span.kind[0] * (span.end - span.start)]
        end = span.end
    return marked(text, "".join(marks).ljust(len(text), PLAIN))


def part(text: str, start: int, end: int | None = None) -> str:
    return marked(text[start:end], text.marks[start:end]) if isinstance(text, Marked) else text[start:end]


def joined(parts: Sequence[str], separator: str = "\n\n") -> str:
    if not any(isinstance(each, Marked) for each in parts):
        return separator.join(parts)
    marks = (each.marks if isinstance(each, Marked) else PLAIN * len(each) for each in parts)
    return marked(separator.join(parts), (PLAIN * len(separator)).join(marks))


def stripped(text: str) -> str:
    return part(text, len(text) - len(text.lstrip()), len(text.rstrip()))


def without(pattern: re.Pattern[str], text: str) -> str:
    kept, start = [], 0
    for found in pattern.finditer(text):
        kept.append(part(text, start, found.start()))
        start = found.end()
    return joined([*kept, part(text, start)], "") if kept else text


def paragraphs(text: str) -> list[str]:
    return [part(text, start, end) for start, end in _bounds(text)]


def composed(text: str) -> str:
    """With each letter and its accent as one character, as readers type them and the models know them."""
    if unicodedata.is_normalized("NFC", text) or PILE.search(text):
        return text
    if not isinstance(text, Marked):
        return unicodedata.normalize("NFC", text)
    parts = (
        (unicodedata.normalize("NFC", text[start:end]), text.marks[start]) for start, end in _bounds(text)
    )
    return joined([marked(each, mark * len(each)) for each, mark in parts])


def spans_of(text: str) -> tuple[Span, ...]:
    """One span a paragraph. If there are too many, the quotations come first."""
    if not isinstance(text, Marked):
        return ()
    found = [
        (KINDS[marks[0]], start, end)
        for start, end in _bounds(text)
        if (marks := text.marks[start:end].lstrip())
    ]
    kept = islice(sorted(found, key=lambda each: each[0] != "quotation"), MAX_SPANS)
    return tuple(
        Span(kind=kind, start=start, end=end) for kind, start, end in sorted(kept, key=lambda x: x[1])
    )


def _bounds(text: str) -> Iterator[tuple[int, int]]:
    start = 0
    for each in text.split("\n\n"):
        if each.strip():
            yield start + len(each) - len(each.lstrip()), start + len(each.rstrip())
        start += len(each) + 2
