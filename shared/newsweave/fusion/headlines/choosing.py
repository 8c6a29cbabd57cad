"""Chooses the headline that a reader gets. Every proposer is served through here."""

from collections.abc import Sequence
from dataclasses import dataclass

from newsweave.config.models import ModelSettings
from newsweave.fusion.checking import Checker, language_to_check
from newsweave.fusion.headlines.form import flaw, tidied, without_afterthought
from newsweave.fusion.headlines.interests import favourite, subjects
from newsweave.fusion.headlines.support import fault_of
from newsweave.models.headlines.proposer import Assignment, Proposer
from newsweave.nlp.language import JUDGED_CHARACTERS, language_of
from newsweave.nlp.rouge import rouge
from newsweave.nlp.sentences import whole_sentences
from newsweave.schemas.article import Article
from newsweave.storage.vectors import Encode

READ_CHARACTERS = 2_000


def may_retitle(article: Article, settings: ModelSettings) -> bool:
    """An opinion under a plain headline would read as fact."""
    is_readable = (
        settings.multilingual or language_of(article.opening(JUDGED_CHARACTERS), article.language) == "en"
    )
    return bool(article.text) and article.use == "rewrite" and not article.opinion and is_readable


@dataclass(frozen=True)
class Headliner:
    proposer: Proposer
    encode: Encode
    checker: Checker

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
            self._first_sound([proposed[part] for part in group], each)
            for group, each in zip(asked, assignments, strict=True)
        ]

    def _angle(self, text: str, interests: Sequence[str]) -> str | None:
        """The part of the text that meets an interest."""
        return favourite(subjects(whole_sentences(text, READ_CHARACTERS)), interests, self.encode)

    def _first_sound(self, proposals: Sequence[Sequence[str]], assignment: Assignment) -> str | None:
        language = language_to_check(assignment.text)
        source = whole_sentences(assignment.text, READ_CHARACTERS, language)
        for lines in proposals:
            tidy = by_agreement([tidied(line, " ".join(source), language) for line in lines])
            offered = dict.fromkeys([*tidy, *map(without_afterthought, tidy)])
            whole = [line for line in offered if not flaw(line, language)]
            best = favourite(whole, assignment.interests, self.encode)
            for line in sorted(whole, key=lambda line: line != best):
                if not fault_of(line, source, self.checker, language):
                    return line
        return None


def by_agreement(lines: Sequence[str]) -> list[str]:
    """Minimum Bayes risk: first the line that shares most with the others, since they differ by guesses."""
    return sorted(dict.fromkeys(lines), key=lambda line: -sum(sum(rouge(other, line)) for other in lines))
