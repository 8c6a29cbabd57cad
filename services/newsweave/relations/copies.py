"""Syndicated copies count as one report."""

from newsweave.config.durations import DAY
from newsweave.storage.entries import Entry
from newsweave.text.hedges import is_negated
from newsweave.text.terms import count_shared

COPY_SIMILARITY = 0.85
COPY_SHARE = 0.9
COPY_SECONDS = 3 * DAY


def is_copy(entry: Entry, earlier: Entry) -> bool:
    """Whether the entry is a syndicated copy: the earlier text, perhaps cut or under a new title."""
    one, other = entry.terms, earlier.terms
    return (
        float(entry.semantic @ earlier.semantic) >= COPY_SIMILARITY
        and abs(entry.published_at - earlier.published_at) <= COPY_SECONDS
        and entry.article.opinion == earlier.article.opinion
        and (
            (bool(entry.article.text) and entry.article.text == earlier.article.text)
            or (
                count_shared(one.words, other.words) >= COPY_SHARE * len(one.words)
                and count_shared(one.figures, other.figures) == len(one.figures)
                and count_shared(one.names, other.names) == len(one.names)
                and is_negated(entry.lead) == is_negated(earlier.lead)
            )
        )
    )
