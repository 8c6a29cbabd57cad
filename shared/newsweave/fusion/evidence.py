"""Chooses the passage of a source against which a claim is checked."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from math import log

from newsweave.nlp.words import content_stems

CLOSE_PARAPHRASE = 0.85
MAX_WORDS = 170
COVERING_SENTENCES = 5


@dataclass(frozen=True)
class Evidence:
    """`covering` are the few sentences that hold the claim's words, the fullest first."""

    covering: list[str]
    sentences: list[str]

    @property
    def text(self) -> str:
        return " ".join(self.sentences)


def find_evidence(claim: str, source: Sequence[str], language: str = "en") -> Evidence | None:
    """None if the source shares no word with the claim.

    A close paraphrase is checked against its original and the sentence before, which says who "he" is.
    A claim that draws on the whole article gets as much of it as the model reads well.
    """
    stems = content_stems(claim.replace("-", " "), language)
    shared = [stems & content_stems(sentence.replace("-", " "), language) for sentence in source]
    holders = Counter(stem for found in shared for stem in found)
    if not holders:
        return None
    rarity = {stem: log(1 + len(source) / count) for stem, count in holders.items()}

    def worth(place: int, wanted: frozenset[str] = stems) -> float:
        return sum(rarity[stem] for stem in sorted(shared[place] & wanted))

    chosen: list[int] = []
    missing = stems
    while len(chosen) < COVERING_SENTENCES and not missing.isdisjoint(holders):
        chosen.append(max(range(len(source)), key=lambda place: worth(place, missing)))
        missing -= shared[chosen[-1]]
    nearest, covering = chosen[0], [source[place] for place in chosen]
    if len(shared[nearest]) >= CLOSE_PARAPHRASE * len(stems):
        chosen.append(max(nearest - 1, 0))
    else:
        chosen += [0, max(nearest - 1, 0), *sorted(range(len(source)), key=worth, reverse=True)]
    return Evidence(covering, [source[place] for place in sorted(_within_limit(chosen, source))])


def _within_limit(places: Sequence[int], source: Sequence[str]) -> list[int]:
    kept: list[int] = []
    room = MAX_WORDS
    for place in dict.fromkeys(places):
        length = len(source[place].split())
        if length <= room or not kept:
            kept.append(place)
            room -= length
    return kept
