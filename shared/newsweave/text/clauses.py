"""Shortens an English sentence to a shorter one that is still whole and still true."""

import re

from newsweave.text.hedges import is_attributed, is_doubted, is_negated
from newsweave.text.names import is_name
from newsweave.text.words import words

MIN_WORDS = 6
CLOSING_WORDS = 4
# What follows one of these adds to the statement before it, and sets no condition on it.
_ADDITION = re.compile(
    r"(?:, (?:(?!according|pending|depending|assuming|providing|barring|excluding|\w*thing)[a-z]{2,}ing|"
    r"which|where|who|with|while|as well as)"
    r"|,? (?:(?<!the )following|amid|after|due to|prior to|ahead of|in order to|as part of|"
    r"in (?:retaliation|response|protest|addition))|;) "
)
# A headline may also stop before these, and show that it has.
_PHRASE = re.compile(
    r",? (?:at|before|by|during|for|from|in|near|over|so that|when|which|who|with|[—–]) |: |—"
)
# The sentence's own verb, after an aside or a long subject.
_VERB_TO_COME = re.compile(
    r", (?:[a-z]+ly )?(?!as |across )(?:[a-z]+(?:s|ed)|are|were|have|had|will)\b(?!,)|"
    r"^(?:including|[a-z]+ing) (?:(?!who|which|that).)*\b(?:is|are|was|were)\b"
)
_SOURCE_AT_END = re.compile(
    r", (?:according to [^,]{3,60}|"
    r"[^,\"“”]{3,50} (?:said|says?|suggests|announced|heard)(?: (?:on )?\w+day)?)\.?$"
)
_CONDITION = re.compile(r"\b(?:if|unless|according to)\b")
_NEEDS_WHAT_FOLLOWS = re.compile(
    r"\b(only|just|shortly|soon|even|and|or|but|is|are|was|were|be|comes?|came|named|"
    r"(minute|hour|day|week|month|year|decade)s?)$"
)
_OPENS_WITH_CONDITION = re.compile(
    r"(After|Although|Amid|As|Because|Despite|Following|If|Since|Though|When|While|With)\b"
)


def main_clauses(sentence: str) -> list[str]:
    """The sentence without one or more of its closing additions, longest first, with no full stop.

    A closing "police said" is kept.
    """
    if _OPENS_WITH_CONDITION.match(sentence):
        return []
    statement, source = _without_source(sentence)
    found = []
    for addition in _ADDITION.finditer(statement):
        kept, dropped = statement[: addition.start()], statement[addition.end() :]
        # Between two commas stands an aside, and the verb may be still to come.
        is_participle = addition[0].endswith("ing ") and addition[0] != ", including "
        if addition[0].startswith(",") and ", " in dropped and not is_participle:
            continue
        if _VERB_TO_COME.search(statement[addition.start() :].lstrip(", ")):
            continue
        keeps_a_name = _has_name(kept) or not _has_name(statement)
        if keeps_a_name and _stands_alone(kept) and not is_negated(kept) and not _qualifies(dropped):
            found.append(kept + source)
    return found[::-1]


def beginning(sentence: str, characters: int) -> str | None:
    """As many whole phrases as fit, and "…". None if the rest may doubt or deny them."""
    if _OPENS_WITH_CONDITION.match(sentence):
        return None
    statement, source = _without_source(sentence)
    for phrase in reversed(list(_PHRASE.finditer(statement, 0, characters))):
        kept, dropped = statement[: phrase.start()].rstrip(", "), statement[phrase.start() :]
        if (
            _qualifies(dropped)
            or is_negated(dropped)
            or _VERB_TO_COME.search(dropped)
            or 2 * len(kept) < characters
        ):
            break
        if _stands_alone(kept) and not kept.endswith("ing"):
            return f"{kept}…{source}"
    return None


def _without_source(sentence: str) -> tuple[str, str]:
    source = _SOURCE_AT_END.search(sentence)
    return (sentence[: source.start()], source[0].removesuffix(".")) if source else (sentence, "")


def _qualifies(dropped: str) -> bool:
    """Whether it bears on what comes before. In "after allegedly fleeing", the doubt is about the flight."""
    ending = dropped.lstrip(", ").partition(", ")[2] + " " + " ".join(dropped.split()[-CLOSING_WORDS:])
    return is_attributed(ending) or is_doubted(ending) or bool(_CONDITION.search(dropped))


def _has_name(text: str) -> bool:
    return any(map(is_name, words(text)[1:]))


def _stands_alone(kept: str) -> bool:
    return (
        len(kept.split()) >= MIN_WORDS
        and not _NEEDS_WHAT_FOLLOWS.search(kept)
        and kept.count("(") == kept.count(")")
        and kept.count("“") == kept.count("”")
        and kept.count('"') % 2 == 0
    )
