"""Chooses the headline that a reader gets. Every proposer is served through here."""

from collections.abc import Sequence
from dataclasses import dataclass

from newsweave.config.models import ModelSettings
from newsweave.fusion.checking import Entailment, check
from newsweave.fusion.headlines.form import flaw, tidied
from newsweave.fusion.headlines.interests import favourite, subjects
from newsweave.models.headlines.proposer import Assignment, Encode, Proposer
from newsweave.schemas.article import Article
from newsweave.text.language import is_foreign
from newsweave.text.sentences import whole_sentences
from newsweave.text.tokens import is_unspaced, joined, tokens

READ_CHARACTERS = 2_000


def may_retitle(article: Article, settings: ModelSettings) -> bool:
    """An opinion under a plain headline would read as fact."""
    is_readable = settings.multilingual or not is_foreign(article)
    return bool(article.text) and article.use == "rewrite" and not article.opinion and is_readable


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
        return favourite(subjects(whole_sentences(text, READ_CHARACTERS)), interests, self.encode)

    def _liked(self, lines: list[str], assignment: Assignment) -> list[str]:
        best = favourite(lines, assignment.interests, self.encode)
        return sorted(lines, key=lambda line: line != best)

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
