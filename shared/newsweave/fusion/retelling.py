"""Whether the LLM's sentence is at least as good as the extract that it would replace.

It is if it tells the same in no more words: every figure, name and qualifier, and nearly every other
content word, unless the narrative has said it already.
"""

import re

from newsweave.fusion.novelty import Facts, facts_of
from newsweave.text import hedges
from newsweave.text.antecedents import leans_on_earlier_text
from newsweave.text.names import is_name
from newsweave.text.sentences import split_sentences
from newsweave.text.times import relative_times
from newsweave.text.words import content_stems, share_found, stem, words

KEPT_SHARE = 0.85
_NAME = re.compile(r"[A-Z][\w.'’-]*(?: [A-Z][\w.'’-]*)*")
_BOUND = re.compile(
    r"\b(?:at least|more than|over|up to|nearly|almost|about|around|(?:less|fewer) than) (?=\S*\d)"
)
_PRONOUN = re.compile(r"\b(?:he|she|they|him|her|them)\b")
_FILLER = content_stems("people total currently order period officially formally new")


def shortfall(text: str, extract: str, said: Facts, *, is_foreign: bool = False) -> str | None:
    """What the text lacks, or None. Qualifiers are known in English only, so elsewhere no word may go."""
    wanted, told = facts_of(extract), facts_of(text)
    if len(words(text)) > len(words(extract)):
        return "It is longer than the source's own sentence."
    if len(split_sentences(text)) > 1 or not text.rstrip("\"”’')").endswith(tuple(".!?。")):
        return "It is not one whole sentence."
    has_new_pronoun = not set(_PRONOUN.findall(text.lower())) <= set(_PRONOUN.findall(extract.lower()))
    if has_new_pronoun or (leans_on_earlier_text(text) and not leans_on_earlier_text(extract)):
        return "It leaves unclear who or what is meant."
    if lost := wanted.figures - told.figures - said.figures:
        return f"It loses the figure {min(lost)}."
    if _qualifiers(extract) != _qualifiers(text):
        return "It changes a hedge, a bound or a negation."
    if hedges.is_attributed(extract) and not hedges.is_attributed(text):
        return "It loses who said it."
    for name in _NAME.findall(extract):
        last = words(name)[-1]
        if is_name(last) and not extract.startswith(f"{last} ") and stem(last) not in told.stems | said.stems:
            return f"It loses the name {name}."
    if is_foreign:
        return None if wanted.stems <= told.stems else "It loses a word that may matter."
    if any(
        word.endswith("ly") and stem(word) not in told.stems | _FILLER
        for word in words(extract)
        if word.islower()
    ):
        return 'It loses a word such as "temporarily".'
    # The citation has the date, and a name has been judged by its last word.
    spare = content_stems(" ".join((*relative_times(extract), *_NAME.findall(extract)))) | _FILLER
    if share_found(_roots(wanted.stems - said.stems - spare), _roots(told.stems)) < KEPT_SHARE:
        return "It loses too much of what the source's sentence says."
    return None


def _roots(stems: frozenset[str]) -> frozenset[str]:
    """So that "explodes" tells what "explosion" does."""
    return frozenset(each[:5] for each in stems)


def _qualifiers(text: str) -> list[str]:
    found = (
        each[0] for pattern in (hedges.DOUBT, hedges.NEGATION, _BOUND) for each in pattern.finditer(text)
    )
    return sorted(each.lower().replace("’", "'").replace("n't", "not") for each in found)
