"""Chooses the headline that a reader gets. Every proposer is served through here."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from newsweave.fusion.checking import Entailment, check
from newsweave.fusion.headlines.form import flaw, tidied
from newsweave.models.headlines.proposer import Assignment, Encode, Proposer
from newsweave.text.sentences import whole_sentences
from newsweave.text.tokens import is_unspaced, joined, tokens

READ_CHARACTERS = 2_000
# Cosines. Below the first, an interest has nothing to do with a text. One word scores low.
MIN_MATCH = 0.12
MIN_GAIN = 0.05
_NEW_SUBJECT = re.compile(r"; |, (?:while|whereas|and separately,?) |(?<=。)")


@dataclass(frozen=True)
class Headliner:
    proposer: Proposer
    encode: Encode
    entailment: Entailment
    multilingual: bool = False

    def write(self, assignments: Sequence[Assignment]) -> list[str | None]:
        """None where nothing passed. Interests change what a headline is about, and never what is checked."""
        texts = [" ".join(each.text[:READ_CHARACTERS].split()) for each in assignments]
        angles = [self._angle(text, each.interests) for text, each in zip(texts, assignments, strict=True)]
        asked = [
            [Assignment(part, each.interests) for part in (angle, text) if part]
            for angle, text, each in zip(angles, texts, assignments, strict=True)
        ]
        distinct = list(dict.fromkeys(each for group in asked for each in group))
        proposed = dict(zip(distinct, self.proposer.propose(distinct) if distinct else [], strict=True))
        return [
            self._first_sound(
                [line for part in group for line in self._liked(proposed[part], part)], each.text
            )
            for group, each in zip(asked, assignments, strict=True)
        ]

    def _angle(self, text: str, interests: Sequence[str]) -> str | None:
        """The part of the text that meets an interest."""
        sentences = whole_sentences(text, READ_CHARACTERS)
        parts = [part for sentence in sentences for part in _NEW_SUBJECT.split(sentence) if part]
        return self._favourite(parts, interests)

    def _liked(self, lines: list[str], assignment: Assignment) -> list[str]:
        favourite = self._favourite(lines, assignment.interests)
        return sorted(lines, key=lambda line: line != favourite)

    def _favourite(self, texts: Sequence[str], interests: Sequence[str]) -> str | None:
        """The text closest to an interest, if the interests clearly tell the texts apart."""
        if len(texts) < 2 or not interests:
            return None
        match = (self.encode(texts) @ self.encode(interests).T).max(axis=1)
        is_clear = match.max() >= max(MIN_MATCH, np.median(match) + MIN_GAIN)
        return texts[int(match.argmax())] if is_clear else None

    def _first_sound(self, lines: Sequence[str], text: str) -> str | None:
        source = whole_sentences(text, READ_CHARACTERS)
        tidy = (tidied(line, " ".join(source)) for line in lines)
        return next((line for line in tidy if not flaw(line) and self._is_supported(line, source)), None)

    def _is_supported(self, line: str, source: Sequence[str]) -> bool:
        entailment = self.entailment
        if is_unspaced(line):
            # The check compares words, which here are characters. The model reads them as they were.
            line, *source = (" ".join(tokens(each)) for each in (line, *source))
            entailment = self._closed_up
        # What fails even if it is entailed for certain need not wait for the model.
        return all(check(line, source, each, self.multilingual).supported for each in (_certain, entailment))

    def _closed_up(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        return self.entailment(
            [(joined(evidence.split()), joined(claim.split())) for evidence, claim in pairs]
        )


def _certain(pairs: Sequence[tuple[str, str]]) -> list[float]:
    return [1.0] * len(pairs)
