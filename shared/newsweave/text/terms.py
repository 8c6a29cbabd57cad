"""An article's words, names and figures, hashed so that comparing two articles takes microseconds."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import accumulate, pairwise
from math import sqrt
from struct import Struct
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from newsweave.text.language import FOREIGN_FUNCTION_WORDS
from newsweave.text.names import name_words
from newsweave.text.places import PLACE_KINDS, places
from newsweave.text.sentences import without_addresses
from newsweave.text.words import (
    CALENDAR_WORDS,
    FUNCTION_WORDS,
    UNSPACED_SCRIPT,
    numbers,
    stem,
    word_set,
    words,
)

BUCKETS = 2**15
HEADLINE_CHARACTERS = 75
LEAD_CHARACTERS = 400
ARTICLE_CHARACTERS = 600
Hashes = NDArray[np.uint16]
# Enough of a name to match "Syria" with "Syrian".
ROOT_LETTERS = 4
# Every country has these, so two reports that share only them are not about the same one.
_COMMON_NAMES = PLACE_KINDS | word_set("""
    air armed army assembly bank central chamber citizens commission congress constitutional council court
    cup defence defense democratic department federal force forces foreign general government high house
    league minister ministry navy parliament party people police president prime republic saint security
    senate st supreme union university voters
""")
_SKIPPED = FUNCTION_WORDS | FOREIGN_FUNCTION_WORDS
# The brevity, and where each kind of hash ends.
_HEAD = Struct("<d5H")


@dataclass(frozen=True)
class Terms:
    """`figures` are numbers, weekdays and months. `brevity` is 1 for a headline and 1/8 for an article.

    `sites` are the narrowest of the `places` in which the opening sets the event. `roots` are
    the beginnings of the names that belong to one person, place or body.
    """

    words: Hashes
    names: Hashes
    roots: frozenset[str]
    figures: Hashes
    sites: Hashes
    places: Hashes
    brevity: float

    def packed(self) -> bytes:
        """Unpacking takes a fiftieth of the time that reading the text does."""
        kinds = (self.words, self.names, self.figures, self.sites, self.places)
        head = _HEAD.pack(self.brevity, *accumulate(map(len, kinds)))
        return head + np.concatenate(kinds, dtype="<u2").tobytes() + " ".join(sorted(self.roots)).encode()

    @classmethod
    def unpacked(cls, packed: bytes) -> "Terms":
        brevity, *ends = _HEAD.unpack_from(packed)
        hashes = np.frombuffer(packed, "<u2", ends[-1], _HEAD.size)
        found, names, figures, sites, all_places = (hashes[start:end] for start, end in pairwise([0, *ends]))
        roots = frozenset(packed[_HEAD.size + hashes.nbytes :].decode().split())
        return cls(found, names, roots, figures, sites, all_places, brevity)


def terms_of(text: str) -> Terms:
    text = without_addresses(text)
    found = set(words(text.lower().replace("-", " ")))
    # Scripts without spaces are compared by pairs of characters.
    runs = [] if text.isascii() else UNSPACED_SCRIPT.findall(text)
    pairs = {run[start : start + 2] for run in runs for start in range(len(run) - 1)}
    sites, all_places = places(text[:LEAD_CHARACTERS])
    names = name_words(text)
    return Terms(
        words=_hashes({*map(stem, found.difference(_SKIPPED, runs)), *pairs}),
        names=_hashes(names),
        roots=frozenset(name[:ROOT_LETTERS] for name in names - _COMMON_NAMES),
        figures=_hashes(numbers(text) | (found & CALENDAR_WORDS)),
        sites=_hashes(sites),
        places=_hashes(all_places),
        brevity=HEADLINE_CHARACTERS / min(max(len(text), HEADLINE_CHARACTERS), ARTICLE_CHARACTERS),
    )


def count_shared(first: Hashes, second: Hashes) -> int:
    return len(set(first.tolist()).intersection(second.tolist()))


def set_elsewhere(sites: Hashes, names: Hashes, other_sites: Hashes, other_names: Hashes) -> bool:
    """Whether each of two texts is set in a place that the other never mentions."""
    return bool(
        len(sites)
        and len(other_sites)
        and not count_shared(sites, other_names)
        and not count_shared(other_sites, names)
    )


def overlap(first: Hashes, second: Hashes) -> float:
    """The cosine of two sets."""
    return count_shared(first, second) / sqrt(max(len(first) * len(second), 1))


def _hashes(items: Iterable[str]) -> Hashes:
    return np.array(sorted({crc32(item.encode()) % BUCKETS for item in items}), np.uint16)
