"""Syndicated copies count as one report."""

from newsweave.config.durations import DAY
from newsweave.nlp.terms import count_shared, plain_words
from newsweave.nlp.words import function_words
from newsweave.storage.entries import Entry

COPY_SIMILARITY = 0.85
COPY_SHARE = 0.9
ALTERED_SHARE = 0.8
COPY_SECONDS = 3 * DAY


def publisher_of(article_id: str) -> str:
    """The key's owner, feed or file that sent it. Unlike its `source`, the sender cannot choose it."""
    publisher, colon, _ = article_id.partition(":")
    return publisher if colon else ""


def is_same_report(entry: Entry, earlier: Entry) -> bool:
    return is_copy(entry, earlier) or _is_altered_copy(entry, earlier)


def _is_altered_copy(entry: Entry, earlier: Entry) -> bool:
    """Only its own publisher can correct an article. Another's version under its name replaces nothing."""
    source = (entry.article.source or "").casefold()
    return (
        bool(source)
        and source == (earlier.article.source or "").casefold()
        and publisher_of(entry.id) != publisher_of(earlier.id)
        and _is_near(entry, earlier)
        and count_shared(entry.terms.words, earlier.terms.words) >= ALTERED_SHARE * len(entry.terms.words)
    )


def _is_near(entry: Entry, earlier: Entry) -> bool:
    return (
        float(entry.semantic @ earlier.semantic) >= COPY_SIMILARITY
        and abs(entry.published_at - earlier.published_at) <= COPY_SECONDS
        and entry.article.opinion == earlier.article.opinion
    )


def is_copy(entry: Entry, earlier: Entry) -> bool:
    """Whether the entry is a syndicated copy: the earlier text, perhaps cut or under a new title."""
    one, other = entry.terms, earlier.terms
    return _is_near(entry, earlier) and (
        (bool(entry.article.text) and entry.article.text == earlier.article.text)
        or (
            count_shared(one.words, other.words) >= COPY_SHARE * len(one.words)
            and count_shared(one.figures, other.figures) == len(one.figures)
            and count_shared(one.names, other.names) == len(one.names)
            and _small_words(entry) == _small_words(earlier)
        )
    )


def _small_words(entry: Entry) -> frozenset[str]:
    """The lead's function words, which terms leave out, though a "not" among them reverses the news."""
    return function_words(entry.language).intersection(plain_words(entry.lead.lower()))
