"""An article's words, names and figures, hashed so that comparing two articles takes microseconds.

Stories are formed before the tagger has read an article, so names are told by capitals and rarity.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, pairwise
from math import sqrt
from struct import Struct
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from newsweave.nlp.dates import calendar_words
from newsweave.nlp.figures import numbers
from newsweave.nlp.frequency import UNLISTED, zipf
from newsweave.nlp.sentences import split_sentences
from newsweave.nlp.words import UNSPACED_SCRIPT, function_words, stem

BUCKETS = 2**15
HEADLINE_CHARACTERS = 75
ARTICLE_CHARACTERS = 600
OPENING_SENTENCES = 2
# On the Zipf scale. A rarer word is taken for a name even where any word would have a capital.
COMMON_WORD = 4.0
Hashes = NDArray[np.uint16]
# After one of these prepositions, a name is a place.
_LOCATIVES = {
    "en": {"in", "near", "off", "across", "at", "outside"},
    "de": {"in", "im", "bei", "nahe"},
    "es": {"en"},
    "fr": {"à", "en", "au"},
    "pt": {"em", "no", "na"},
}
_LETTERS = re.compile(r"(?:[A-Z]\.){2,}|[^\W\d_][^\W_]+|à")
# Some archives put spaces around an address's marks.
_ADDRESS = re.compile(r"https?: / / \w++(?:(?:[.?] | ?[/=&#_%~-] ?|\.)++\w++)*+|https?://\S+")
# The brevity, and where each kind of hash ends.
_HEAD = Struct("<d6H")


@dataclass(frozen=True)
class Terms:
    """`figures` are numbers, weekdays and months. `brevity` is 1 for a headline and 1/8 for an article.

    All kinds are among the `words`. The `opening_names` say whom the event befell, and its `sites` where.
    """

    words: Hashes
    names: Hashes
    figures: Hashes
    rare_names: Hashes
    opening_names: Hashes
    sites: Hashes
    brevity: float

    def packed(self) -> bytes:
        """Unpacking takes a fiftieth of the time that reading the text does."""
        kinds = (self.words, self.names, self.figures, self.rare_names, self.opening_names, self.sites)
        head = _HEAD.pack(self.brevity, *accumulate(map(len, kinds)))
        return head + np.concatenate(kinds, dtype="<u2").tobytes()

    @classmethod
    def unpacked(cls, packed: bytes) -> "Terms":
        brevity, *ends = _HEAD.unpack_from(packed)
        hashes = np.frombuffer(packed, "<u2", ends[-1], _HEAD.size)
        words, names, figures, rare, opening, sites = (
            hashes[start:end] for start, end in pairwise([0, *ends])
        )
        return cls(words, names, figures, rare, opening, sites, brevity)


def terms_of(text: str, language: str) -> Terms:
    text = _ADDRESS.sub("", text)
    # Scripts without spaces are compared by pairs of characters.
    runs = [] if text.isascii() else UNSPACED_SCRIPT.findall(text)
    pairs = {run[start : start + 2] for run in runs for start in range(len(run) - 1)}
    sentences = [plain_words(each) for each in split_sentences(text, language)]
    found = {word for each in sentences for word in each}.difference(runs)
    content = {word for word in found if is_content_word(word, language)}
    dates = {word for word in content if word.lower() in calendar_words(language)}
    capitalised = {word for word in content - dates if word.lower() not in found}
    named = [capitalised.intersection(_names(each, content, language)) for each in sentences]
    names = set().union(*named)
    figures = set(map(str, numbers(text, language)))

    def hashes(words: Iterable[str], others: Iterable[str] = ()) -> Hashes:
        return np.array(
            sorted({*(_hash(word, language) for word in words), *map(_bucket, others)}), np.uint16
        )

    return Terms(
        words=hashes(content, figures | pairs),
        names=hashes(names),
        figures=hashes(dates, figures),
        rare_names=hashes(name for name in names if zipf(name, language) == UNLISTED),
        opening_names=hashes(set().union(*named[:OPENING_SENTENCES])),
        sites=hashes(
            site for each in sentences[:OPENING_SENTENCES] for site in _sites(each, names, language)
        ),
        brevity=HEADLINE_CHARACTERS / min(max(len(text), HEADLINE_CHARACTERS), ARTICLE_CHARACTERS),
    )


def plain_words(text: str) -> list[str]:
    """Without figures, and cut at hyphens and apostrophes: "d'Iquique" and "Kyiv-based" hold a name."""
    return _LETTERS.findall(text)


def is_content_word(word: str, language: str) -> bool:
    """In capitals, "US" and "WHO" are names."""
    return word.lower() not in function_words(language) or word.isupper()


def count_shared(first: Hashes, second: Hashes) -> int:
    return len(set(first.tolist()).intersection(second.tolist()))


def overlap(first: Hashes, second: Hashes) -> float:
    """The cosine of two sets."""
    return count_shared(first, second) / sqrt(max(len(first) * len(second), 1))


def _names(sentence: list[str], content: set[str], language: str) -> Iterator[str]:
    """A capital says nothing at the start, in "Storm Closes Northern Ports", or on a German noun."""
    capitals_tell = language != "de" and any(word.islower() and word in content for word in sentence)
    for before, word in pairwise(["", *sentence]):
        # Any other German noun would have an article or a fused preposition, such as "im".
        tells = (before and capitals_tell) or (language == "de" and before.lower() in ("in", "bei", "nahe"))
        if not word.islower() and (tells or _looks_like_name(word, language)):
            yield word


def _sites(sentence: list[str], names: set[str], language: str) -> Iterator[str]:
    """The first word of each, which tells North Korea from South Korea."""
    locatives, is_next = _LOCATIVES.get(language, ()), False
    for word in sentence:
        if is_next and word in names:
            yield word
        is_next = word.lower() in locatives or (is_next and not is_content_word(word, language))


@lru_cache(maxsize=50_000)
def _looks_like_name(word: str, language: str) -> bool:
    """A well-known name, such as Hamburg, is common in English text too."""
    return zipf(word, language) < COMMON_WORD or (language != "en" and zipf(word, "en") > UNLISTED)


@lru_cache(maxsize=100_000)
def _hash(word: str, language: str) -> int:
    return _bucket(stem(word, language))


def _bucket(term: str) -> int:
    return crc32(term.encode()) % BUCKETS
