"""The sentences of an article that can be quoted, and what each needs to be understood."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from newsweave.text.names import is_name
from newsweave.text.sentences import without_addresses
from newsweave.text.words import FUNCTION_WORDS, length_in_words, stem, words

CONSIDERED = 12
MIN_WORDS = 3
MAX_WORDS = 75

_DATELINE = re.compile(
    r"^(?:[\w.,' -]{0,40}\((?:AP|AFP|CNN\w*|Reuters|UPI|[A-Z]{2,5})\) ?[—–:-]* ?"
    r"|[A-Z][A-Z. ]{3,30}(?:, [\w. ]{2,20})? ?(?:—|–|--?| _|:|>>) ?(?=[A-Z“\"])|CLOSE )"
)
_FURNITURE = re.compile(
    r"\((?:[^()]*\b(?:photo\w*|getty|associated press|image|credit|pictured|left|right)\b[^()]*)\)|©|\||"
    r"\b(?:click here|read more|sign up|subscribe|newsletter|advertisement|all rights reserved|getty images|"
    r"javascript|cookies|your browser|file photo|photo(?:graph)?:|last updated|follow us|enlarge|"
    r"this (?:story|article|post|video|photo|image)|contributed to this|(?:pic\.)?twitter\.com)|"
    r"^(?:file|updated?|posted|published|related|watch|photos?|video|image|editor's note)\b ?[:\d-]|"
    r"^(?:caption|view images)\b|\b(?:is|are) (?:shown|seen|pictured) (?:in this|here)|"
    r"artist['’]s (?:depiction|impression)|"
    r"could not be loaded|try again later|\b(?:feature|rating|video) is (?:not )?available|"
    r"(?:\.\.\.|…)$",
    re.IGNORECASE,
)
_ENDS = re.compile(r"[.!?。！？؟।][\"”’')]*$")
_CAPTION_DATE = re.compile(r"day,? [A-Z][a-z]+[.,]? \d{1,2},? \d{4}(?:,? in [^.]+)?\.$")
_LEANS = re.compile(
    r"^\W*(?:he|she|it|they|his|her|its|their|this|that|these|those|but|and|so|yet|or|however|also|still|"
    r"then|now|instead|meanwhile|both|neither|such|another|others?|later|earlier|there|here|nor|some|none|"
    r"in (?:addition|response|fact|turn|doing so)|as a result|at the (?:same )?time|afterwards?|since then|"
    r"one of them)\b"
    r"|\b(?:the|this|that) (?:same\b(?! \w+ as)|move|decision|announcement|incident|comments?|remarks?|"
    r"news(?=\W*$| came)|latter)\b(?! (?:to|by|of|that|in))",
    re.IGNORECASE,
)
_PRONOUNS = frozenset({"he", "she", "they", "him", "his", "her", "their", "them", "these", "those", "also"})
_QUOTED = re.compile(r'“[^”]*”|"[^"]*"')
_VOICE = re.compile(r"\b(?:I|[Ww]e|[Oo]ur|[Yy]our?|[Mm]y|me|us)\b|[?!]")
_DEFINITE = re.compile(r"The ([a-z\d][\w-]*)(?: ([a-z]+))?")
_FULL_NAME = re.compile(r"\b[A-Z][a-z]+ (?:[A-Z]\. )?(?=([A-Z][\w-]+))")


@dataclass(frozen=True)
class Passage:
    """One that `leans` can only follow the sentence before it. `needs` are stems that must come earlier."""

    text: str
    place: int
    leans: bool = False
    needs: frozenset[str] = frozenset()


def passages(sentences: Sequence[str]) -> list[Passage]:
    """Captions, credits, fragments and pieces of a longer quotation are left out."""
    found: list[Passage] = []
    surnames: set[str] = set()
    for place, sentence in _outside_quotations(sentences):
        text = _DATELINE.sub("", without_addresses(sentence).strip(" /"))
        if _is_prose(text):
            named = set(_FULL_NAME.findall(text))
            needs = {word for word in words(text) if word in surnames and word not in named}
            if (
                found
                and (definite := _DEFINITE.match(text))
                and definite[2] not in ("of", "in", "to", "that")
            ):
                needs.add(definite[1])
            found.append(Passage(text, place, leans_on_earlier_text(text), frozenset(map(stem, needs))))
            if len(found) == CONSIDERED:
                break
        surnames.update(_FULL_NAME.findall(text))
    return found


def leans_on_earlier_text(text: str) -> bool:
    """Whether it opens with a quotation or "but", or has "the move", or a "he" that it cannot explain."""
    if text.startswith(('"', "“")):
        return True
    own = _QUOTED.sub("", text)
    opening = words(own)[:6]
    before_pronoun = next((opening[:at] for at, word in enumerate(opening) if word in _PRONOUNS), None)
    return bool(_LEANS.search(own)) or (
        before_pronoun is not None
        and not any(is_name(word) for word in before_pronoun)
        and sum(word.lower() not in FUNCTION_WORDS for word in before_pronoun) < 2
    )


def has_own_voice(text: str) -> bool:
    """Whether the writer asks, exclaims, or speaks of "us" or to "you"."""
    return bool(_VOICE.search(_QUOTED.sub("", text)))


def _outside_quotations(sentences: Sequence[str]) -> Iterator[tuple[int, str]]:
    """Torn from its quotation marks and speaker, a claim would read as fact."""
    inside = False
    for place, sentence in enumerate(sentences):
        marks = sum(map(sentence.count, '"“”'))
        if marks % 2:
            last = max(map(sentence.rfind, '"“”'))
            inside = sentence[last] == "“" or (
                sentence[last] == '"' and sentence[last + 1 : last + 2].isalnum()
            )
        elif marks:
            inside = False
            if words(_QUOTED.sub("", sentence)):
                yield place, sentence
        elif not inside:
            yield place, sentence


def _is_prose(text: str) -> bool:
    length = length_in_words(text)
    return (
        MIN_WORDS <= length <= MAX_WORDS
        and bool(_ENDS.search(text))
        and not text[0].islower()
        and text[0] not in "([,"
        and (not text.isascii() or 4 * sum(word.islower() for word in text.split()) > length)
        and text.count("(") == text.count(")")
        and not _CAPTION_DATE.search(text)
        and not _FURNITURE.search(text)
    )
