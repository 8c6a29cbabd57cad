"""Whether a line reads as a headline, whatever it claims."""

import re
from itertools import pairwise

from newsweave.fusion.titles import HEADLINE_CHARACTERS
from newsweave.nlp.capitals import is_title_case
from newsweave.nlp.scripts import plain_tokens
from newsweave.nlp.words import WORD, function_words, stem, words

MIN_WORDS = 4
# These function words can close a sentence, as in "Talks break down".
_CLOSING = """
    again all around away back did do does down ever herself him himself it itself may me more now off out
    over them themselves up us yet you
"""
_DANGLING = function_words().difference(_CLOSING.split())
_QUOTED = re.compile(r"“[^”]*”|\"[^\"]*\"|(?<!\w)['‘].*?['’](?!\w)")
# A question insinuates what no check can refute, and "we" or a first "he" would be nobody.
_QUESTION = re.compile(r"[?!？！]")
_NOBODY = re.compile(
    r"\b(?:I(?![-.])|[Ww]e|[Oo]ur|[Mm]y|me)\b|^(?:He|She|It|They|His|Her|Its|Their|But|And|Or)\b"
)
_LOOSE_END = re.compile(r"(?:[,;:&|/–—，、：-]|\.\.|…|\w['’]s)$|^[,;:.)”，、。]")
_OPENING_QUOTE, _CLOSING_QUOTE = re.compile(r"(?<![\w.])['‘]\w"), re.compile(r"\S['’](?!\w)")
_AFTERTHOUGHT = re.compile(
    r" ?: | [-–|] |, (?=and |but |which |according )| (?:after|amid|despite|during|while) "
)
_PAIRS = ("()", "[]", "“”", "《》", "（）", "【】")


def tidied(line: str, source: str, language: str = "en") -> str:
    """In sentence case, with the source's capitals. A new word keeps its own: it may be a name."""
    line = " ".join(line.split())
    line = line[:-1] if re.search(r"[a-z\d]{2}\.$|。$", line) else line
    written = set(words(source))
    common = {stem(word) for word in written if word.islower()}

    def recased(match: re.Match[str]) -> str:
        word = words(match[0])[0]
        is_common = word.lower() in function_words() or stem(word) in common
        return match[0].lower() if is_common and word.istitle() and word not in written else match[0]

    line = WORD.sub(recased, line) if language == "en" and is_title_case(line) else line
    return line[:1].upper() + line[1:]


def without_afterthought(line: str) -> str:
    """The line up to its last clause, which is where a model mostly guesses or runs on."""
    cuts = [match.start() for match in _AFTERTHOUGHT.finditer(line) if match.start() > len(line) // 2]
    return line[: cuts[-1]].rstrip(",") if cuts else line


def flaw(line: str, language: str = "en") -> str | None:
    found = plain_tokens(line)
    pairs = list(pairwise(found))
    if len(found) < MIN_WORDS or len(line) > HEADLINE_CHARACTERS:
        return "It is too short or too long."
    if (language == "en" and found[-1] in _DANGLING) or _LOOSE_END.search(line):
        return "It breaks off."
    stutters = any(one == other and len(one) > 1 for one, other in pairs)
    if stutters or len(set(pairs)) < len(pairs) or (len(found[-1]) > 3 and found[-1] in found[:-1]):
        return "It repeats itself."
    if (
        line.count('"') % 2
        or any(line.count(pair[0]) != line.count(pair[1]) for pair in _PAIRS)
        or len(_OPENING_QUOTE.findall(line)) > len(_CLOSING_QUOTE.findall(line))
    ):
        return "It leaves a quotation or a bracket open."
    own = _QUOTED.sub("quotation", line)
    if _QUESTION.search(own) or (language == "en" and _NOBODY.search(own)):
        return "It does not say who did what."
    return None
