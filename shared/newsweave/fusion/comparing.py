"""The exact comparisons of a claim with its source, which an entailment model is apt to miss."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import product

from newsweave.fusion.evidence import Evidence
from newsweave.nlp.capitals import is_name
from newsweave.nlp.dates import months, weekdays
from newsweave.nlp.figures import numbers
from newsweave.nlp.qualifiers import Kind, qualifiers
from newsweave.nlp.quotations import quotations
from newsweave.nlp.words import function_words, share_found, stem, words

SCOPE_WORDS = 3
DRAWN_FROM = 0.7
# So that "Syrian" is found in "Syria", and "Gov." in "governor".
NAME_LETTERS = 4
CLOSING_WORDS = 8
_CLAUSE_END = re.compile(r"[,;:]")


def mismatch(claim: str, evidence: Evidence, source: str, language: str = "en") -> str | None:
    """Why the claim fails, or None. Names, dates and quotations may come from anywhere in the `source`."""
    return next(_Comparison(claim, evidence, source, language).faults(), None)


def is_attributed(text: str, language: str) -> bool:
    return bool(qualifiers(text, language, "saying", "reporting"))


def unknown_name(parts: Iterable[str], source: str, language: str) -> str | None:
    """The first of these words of names that the source has in no form, nor as initials."""
    stated = _plain_words(source)
    initials = "".join(word[0] for word in stated if word[0].isupper())
    known = {stem(word, language)[:NAME_LETTERS] for word in stated}
    shortened = tuple(each.lower() for each in re.findall(r"\b([A-Z][a-z]{2})\.", source))
    unknown = (
        word
        for word in parts
        if stem(word, language)[:NAME_LETTERS] not in known and word.replace(".", "") not in initials
        if not word.lower().startswith(shortened) and not numbers(word, language)
    )
    return next(unknown, None)


def new_words(claim: str, source: str, language: str) -> set[str]:
    """As stems. Figures are compared by their values instead."""
    found = set(ordered_stems(claim, language)).difference(ordered_stems(source, language))
    return {each for each in found if not numbers(each, language)}


def ordered_stems(text: str, language: str) -> list[str]:
    """Of the content words."""
    skipped = function_words(language)
    return [stem(word, language) for word in _plain_words(text) if word.lower() not in skipped]


def _plain_words(text: str) -> list[str]:
    return words(re.sub(r"-|(?<=\b[dlDL])['’]", " ", text))


@dataclass(frozen=True)
class _Comparison:
    claim: str
    evidence: Evidence
    source: str
    language: str

    def faults(self) -> Iterator[str]:
        claim, source, language = self.claim, self.source, self.language
        spoken_of = claim
        for saying in qualifiers(claim, language, "saying"):  # "Segundo" is also "second".
            spoken_of = spoken_of.replace(saying[0], "")
        if invented := numbers(spoken_of, language) - numbers(self.evidence.text, language):
            yield f"The evidence lacks the figure {min(invented):.12g}."
        if name := unknown_name(self._names(), source, language):
            yield f"The source lacks the name {name}."
        if any(named(claim, language) - named(source.title(), language) for named in (weekdays, months)):
            yield "The source lacks the date."
        spoken = " ".join(quotations(source))
        if not all(each in spoken for each in quotations(claim)):
            yield "The source has no such quotation."
        yield from (f'The hedge "{each}" is lost.' for each in self._lost("doubt"))
        yield from (
            f'The office is told without its "{each}".' for each in self._lost("tenure", "tenure_after")
        )
        for each in qualifiers(claim, language, "tenure", "tenure_after"):
            if not qualifiers(source, language, "tenure", "tenure_after"):
                yield f'The source does not say "{each[0]}".'
        if self._loses_its_speaker():
            yield "The source attributes this to someone."

    @cached_property
    def _stems(self) -> frozenset[str]:
        return frozenset(ordered_stems(self.claim, self.language))

    def _names(self) -> list[str]:
        """A lone capital at the start may be any word. In a title, every capital is taken for a name."""
        found = _plain_words(self.claim)
        opens_with_name = all(is_name(word, self.language) for word in found[:2])
        return [word for word in found[not opens_with_name :] if is_name(word, self.language)]

    def _lost(self, *kinds: Kind) -> Iterator[str]:
        """A qualifier must stay with the words that it governs."""
        if qualifiers(self.claim, self.language, *kinds):
            return
        for sentence, kind in product(self.evidence.covering, kinds):
            is_origin = self._share_from(sentence) >= DRAWN_FROM
            for found in qualifiers(sentence, self.language, kind):
                if qualifiers(found[0], self.language, "saying") and is_attributed(self.claim, self.language):
                    continue  # "Said" will do for "claimed".
                governed = self._governed(sentence, found, is_before=kind == "tenure_after")
                kept = [each in self._stems for each in governed]
                has_first, has_most = kept[:1] == [True], sum(kept) > 1
                # An office counts only where its title is told: the name alone says nothing of it.
                if (has_first or kind == "doubt") and has_first + has_most + is_origin > 1:
                    yield found[0]

    def _share_from(self, sentence: str) -> float:
        return share_found(self._stems, frozenset(ordered_stems(sentence, self.language)))

    def _governed(self, sentence: str, found: re.Match[str], *, is_before: bool) -> list[str]:
        if is_before:
            clause = _CLAUSE_END.split(sentence[: found.start()])[-1]
            return ordered_stems(clause, self.language)[::-1][:SCOPE_WORDS]
        return ordered_stems(_CLAUSE_END.split(sentence[found.end() :])[0], self.language)[:SCOPE_WORDS]

    def _loses_its_speaker(self) -> bool:
        origins = [each for each in self.evidence.sentences if self._share_from(each) >= DRAWN_FROM]
        return (
            bool(origins)
            and not is_attributed(self.claim, self.language)
            and all(map(self._reports, origins))
        )

    def _reports(self, sentence: str) -> bool:
        """Whether the claim's words stand within what someone said, and not in the account before it."""
        for saying in qualifiers(sentence, self.language, "saying"):
            before, after = sentence[: saying.start()], sentence[saying.end() :]
            closes = "," in before[-60:] and len(words(after)) < CLOSING_WORDS
            unsaid = self._stems.difference(ordered_stems(before, self.language))
            if closes or before.endswith(", ") or len(unsaid) > 1:
                return True
        return False
