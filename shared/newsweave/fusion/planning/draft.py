"""The facts chosen so far, and the sources that they may come from."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from newsweave.fusion.facts import stems_of
from newsweave.fusion.focal import overtakes
from newsweave.nlp.analysis import Passage
from newsweave.nlp.words import length_in_words
from newsweave.storage.entries import Entry

MAX_WORDS = 125
SHORT_ARTICLE_SENTENCES = 14
# How a fact is introduced: as a claim under check, with its report's date, or with its outlet's name.
Frame = Literal["", "claim", "earlier", "disputed"]


@dataclass(frozen=True)
class Fact:
    """`also` holds the other sources that have it, each with its own sentence."""

    entry: Entry
    passage: Passage
    frame: Frame = ""
    must_tell: bool = False
    also: tuple[tuple[Entry, Passage], ...] = ()

    @property
    def text(self) -> str:
        return self.passage.text


class Draft:
    """The first fact is the lead. `earlier` are the reports that the focal one overtakes."""

    def __init__(self, focal: Entry, others: Sequence[Entry]) -> None:
        self.focal = focal
        # Beside a fact check, another report's sentence may be the very claim.
        self.sources = [focal] if focal.genre == "fact_check" else [focal, *others]
        self.earlier = {each for each in others if overtakes(focal, each)}
        self.facts: dict[Passage, Fact] = {}

    @property
    def told(self) -> list[Passage]:
        return list(self.facts)

    @property
    def stems(self) -> frozenset[str]:
        return stems_of(self.facts)

    def add(self, entry: Entry, passages: Sequence[Passage]) -> None:
        for passage in passages:
            self.facts.setdefault(passage, Fact(entry, passage, must_tell=passage.answers >= 0.5))

    def require(self, entry: Entry, passage: Passage, frame: Frame = "") -> None:
        fact = self.facts.get(passage) or Fact(entry, passage)
        self.facts[passage] = replace(fact, must_tell=True, frame=frame or fact.frame)

    def fits(self, passages: Sequence[Passage]) -> bool:
        return words_in([*{*self.facts, *passages}]) <= MAX_WORDS


def is_short(entry: Entry) -> bool:
    return entry.passages[-1].position <= SHORT_ARTICLE_SENTENCES


def passage_at(entry: Entry, position: int) -> Passage | None:
    return next((each for each in entry.passages if each.position == position), None)


def words_in(passages: Sequence[Passage]) -> int:
    return sum(length_in_words(each.text) for each in passages)
