"""Shortens an English sentence to a shorter one that is still whole and still true."""

import re

from newsweave.text.hedges import is_attributed, is_doubted, is_negated
from newsweave.text.names import is_name
from newsweave.text.words import words

MIN_WORDS = 6
# What follows one of these adds to the statement before it, and sets no condition on it.
_ADDITION = re.compile(
    r"(?:, (?:including|killing|injuring|wounding|leaving|causing|prompting|resulting|marking|making|"
    r"becoming|bringing|ending|forcing|destroying|damaging|triggering|affecting|"
    r"which|where|with|while|as well as)"
    r"|,? (?:(?<!the )following|amid|after|due to|prior to|ahead of|in order to|as part of|"
    r"in (?:retaliation|response|protest|addition))|;) "
)
_NEEDS_WHAT_FOLLOWS = re.compile(
    r"\b(only|just|shortly|soon|even|and|or|but|is|are|was|were|be|comes?|came|named|"
    r"(minute|hour|day|week|month|year|decade)s?)$"
)
_OPENS_WITH_CONDITION = re.compile(
    r"(After|Although|Amid|As|Because|Despite|Following|If|Since|Though|When|While|With)\b"
)


def main_clauses(sentence: str) -> list[str]:
    """The sentence without one or more of its closing additions, longest first, with no full stop."""
    if _OPENS_WITH_CONDITION.match(sentence):
        return []
    found = []
    for addition in _ADDITION.finditer(sentence):
        kept, dropped = sentence[: addition.start()], sentence[addition.end() :]
        # Between two commas stands an aside, and the verb may be still to come.
        if addition[0].startswith(",") and ", " in dropped and not addition[0].endswith("ing "):
            continue
        if addition[0] == ", including " and ", " in dropped:
            continue
        keeps_a_name = _has_name(kept) or not _has_name(sentence)
        if keeps_a_name and _stands_alone(kept) and not is_attributed(dropped) and not is_doubted(dropped):
            found.append(kept)
    return found[::-1]


def _has_name(text: str) -> bool:
    return any(map(is_name, words(text)[1:]))


def _stands_alone(kept: str) -> bool:
    return (
        len(kept.split()) >= MIN_WORDS
        and not is_negated(kept)
        and not _NEEDS_WHAT_FOLLOWS.search(kept)
        and kept.count("(") == kept.count(")")
        and kept.count("“") == kept.count("”")
        and kept.count('"') % 2 == 0
    )
