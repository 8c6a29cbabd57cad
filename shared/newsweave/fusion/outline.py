"""What an analysed report is about, in the form in which two reports are compared."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from newsweave.nlp.analysis import NameKind, Passage
from newsweave.nlp.dates import calendar_words, weekdays
from newsweave.nlp.event_kinds import event_kinds
from newsweave.nlp.frequency import rarity
from newsweave.nlp.terms import is_content_word, plain_words
from newsweave.nlp.words import stem
from newsweave.storage.vectors import unit

OPENING_PASSAGES = 4
# Enough of a name to match "Iran" with "Iranian".
ROOT_LETTERS = 4


class Mention(NamedTuple):
    """`rarity` is that of its rarest word."""

    kind: NameKind
    stems: frozenset[str]
    rarity: float


class Outline:
    """`rarity` is by stem. The `lead` is the title and one sentence, and the `opening` a few more."""

    def __init__(self, title: Passage | None, body: Iterable[Passage]) -> None:
        passages = [*filter(None, [title]), *body]
        self.opening = passages[:OPENING_PASSAGES]
        self.lead = passages[: 2 if title else 1]
        language = passages[0].language
        sentences = [_words(each.text, language) for each in passages]
        self.rarity = {stem(word, language): rarity(word, language) for each in sentences for word in each}
        self.order = {each: at for at, each in enumerate(self.rarity)}
        self.names = _mentions(passages, language)
        self.opening_names = _mentions(self.opening, language)
        self.site = next((name for name in self.opening_names if name.kind == "place"), None)
        self._whole_names = [
            name.stems for name in self.names if not any(name.stems < each.stems for each in self.names)
        ]
        self.name_stems = {each for name in self.names for each in name.stems}
        self._roots = {root for each in self.name_stems for root in _roots(each)}
        self.vectors = np.array([each.vector for each in self.opening])
        self.vector = unit(self.vectors.sum(axis=0))
        self.kinds = event_kinds(unit(self.vectors[: len(self.lead)].sum(axis=0)))
        self.numbers = {value for each in self.opening for value in each.numbers}
        self.weekdays = weekdays(" ".join(each.text for each in self.opening), language)
        self.looks_back = max(each.looks_back for each in self.lead)
        self.provisional = max(each.provisional for each in self.lead)
        self.answers = max(each.answers for each in self.opening)

    def mentions(self, name: Mention) -> bool:
        """All of it, so that North Korea is not South Korea, or else a name that is part of it."""
        return all(map(self._has, name.stems)) or any(each <= name.stems for each in self._whole_names)

    def _has(self, word: str) -> bool:
        return word in self.rarity or word in self._roots or not self.name_stems.isdisjoint(_roots(word))


def _words(text: str, language: str) -> list[str]:
    dates = calendar_words(language)
    return [
        word for word in plain_words(text) if is_content_word(word, language) and word.lower() not in dates
    ]


def _mentions(passages: Iterable[Passage], language: str) -> list[Mention]:
    named = ((name.kind, _words(name.text, language)) for each in passages for name in each.names)
    found = (
        Mention(
            kind,
            frozenset(stem(word, language) for word in words),
            max(rarity(word, language) for word in words),
        )
        for kind, words in named
        if words
    )
    return list(dict.fromkeys(found))


def _roots(word: str) -> list[str]:
    return [word[:letters] for letters in range(ROOT_LETTERS, len(word))]
