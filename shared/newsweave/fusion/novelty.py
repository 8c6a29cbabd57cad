"""Whether a sentence says anything that has not been said."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

from newsweave.text.words import content_stems, numbers, share_found

REPEATED_SHARE = 0.6
_NO_COUNT = re.compile(r"\b(?:[Oo]ne of|no one|(?:19|20)\d\d|COVID-19)\b")


@dataclass(frozen=True)
class Facts:
    """A text's content words and figures."""

    stems: frozenset[str] = frozenset()
    figures: frozenset[str] = frozenset()

    def __or__(self, other: "Facts") -> "Facts":
        return Facts(self.stems | other.stems, self.figures | other.figures)

    def adds_to(self, known: "Facts") -> bool:
        """A new figure is news, however familiar the words around it."""
        return not self.figures <= known.figures or share_found(self.stems, known.stems) < REPEATED_SHARE


@lru_cache(maxsize=10_000)
def facts_of(sentence: str) -> Facts:
    return Facts(content_stems(sentence), numbers(_NO_COUNT.sub("", sentence)))


def facts_in(sentences: Iterable[str]) -> Facts:
    each = list(map(facts_of, sentences))
    return Facts(
        frozenset().union(*(facts.stems for facts in each)),
        frozenset().union(*(facts.figures for facts in each)),
    )
