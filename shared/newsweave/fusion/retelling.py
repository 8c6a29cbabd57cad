"""Whether the LLM's sentence is at least as good as the extract that it would replace.

It is if it tells the same in no more words: it has every figure, name and qualifier, and nearly every other
content word or one in its place, unless the narrative has said it already. And it entails the extract.
"""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher

from newsweave.fusion.checking import Entailment
from newsweave.fusion.comparing import quotations
from newsweave.fusion.novelty import Facts, facts_of
from newsweave.text import hedges
from newsweave.text.antecedents import leans_on_earlier_text
from newsweave.text.inflection import root
from newsweave.text.names import is_name
from newsweave.text.sentences import split_sentences
from newsweave.text.times import relative_times, weekdays
from newsweave.text.words import content_stems, stem, word_set, words

KEPT_SHARE = 0.85
MIN_ENTAILED = 0.8
MIN_CHANGED_WORDS = 2
LOSES_TOO_MUCH = "It loses too much of what the source's sentence says."
_NAME = re.compile(r"[A-Z][\w.'’-]*(?: [A-Z][\w.'’-]*)*")
_BOUND = re.compile(
    r"\b(?:at least|more than|over|up to|nearly|almost|about|around|(?:less|fewer) than) (?=\S*\d)"
)
# Not as in "Tuesday's attack".
_DAY_OF_THE_VERB = re.compile(r"\b[A-Z]\w+day\b(?!['’])")
_PRONOUN = re.compile(r"\b(?:he|she|they|him|her|them)\b")
_SLIGHT = word_set("a an the that is are has have also")
_FILLER = content_stems("people total currently order period officially formally new")


def shortfall(text: str, extract: str, said: Facts, *, is_foreign: bool = False) -> str | None:
    """What the text lacks, or None. Qualifiers are known in English only, so elsewhere no word may go."""
    wanted, told = facts_of(extract), facts_of(text)
    if len(words(text)) > len(words(extract)):
        return "It is longer than the source's own sentence."
    if len(split_sentences(text)) > 1 or not text.rstrip("\"”’')").endswith(tuple(".!?。")):
        return "It is not one whole sentence."
    if re.match("(?:The|An?) [a-z]", extract) and text.lower().split()[0] == extract.split()[1]:
        return "It has lost its opening article."
    has_new_pronoun = not set(_PRONOUN.findall(text.lower())) <= set(_PRONOUN.findall(extract.lower()))
    if has_new_pronoun or (leans_on_earlier_text(text) and not leans_on_earlier_text(extract)):
        return "It leaves unclear who or what is meant."
    if lost := wanted.figures - told.figures - said.figures:
        return f"It loses the figure {min(lost)}."
    if _qualifiers(extract) != _qualifiers(text):
        return "It changes a hedge, a bound or a negation."
    if hedges.is_attributed(extract) and not hedges.is_attributed(text):
        return "It loses who said it."
    if set(_DAY_OF_THE_VERB.findall(text)) - set(_DAY_OF_THE_VERB.findall(extract)) and weekdays(extract):
        return "It gives one event the day of another."
    if not set(quotations(extract)) <= set(quotations(text)):
        return "It turns someone's words into its own."
    for name in _NAME.findall(extract):
        is_any_word = " " not in name and extract.startswith(f"{name} ")
        if not is_any_word and not _keeps_name(name, told, said):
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
    needed = _roots(wanted.stems - said.stems - spare)
    # A new word may stand for an old one. `tells_all` sees whether it does.
    standing_in = _roots(told.stems) - _roots(wanted.stems)
    if len(needed & _roots(told.stems)) + len(standing_in) < KEPT_SHARE * len(needed):
        return LOSES_TOO_MUCH
    return None


def tells_all(text: str, extract: str, earlier: Sequence[str], entailment: Entailment) -> bool:
    """Counting words cannot tell a synonym from a loss. A weekday may go, since the citation has the date."""
    for day in weekdays(extract) - weekdays(text):
        extract = re.sub(rf"(?:\b[Oo]n )?{day}\b(?!['’])", "", extract)
    return entailment([(" ".join([*earlier, text]), " ".join(extract.split()))])[0] >= MIN_ENTAILED


def is_copy(text: str, extract: str) -> bool:
    """Whether it is a stretch of the extract, or all but the same, and so not the LLM's work."""
    is_stretch = "".join(_telling_words(text)) in "".join(_telling_words(extract))
    return is_stretch or changed_words(text, extract) < MIN_CHANGED_WORDS


def changed_words(text: str, extract: str) -> int:
    """Those taken out and those put in."""
    old, new = _telling_words(extract), _telling_words(text)
    kept = sum(block.size for block in SequenceMatcher(None, old, new, autojunk=False).get_matching_blocks())
    return len(old) + len(new) - 2 * kept


def _telling_words(text: str) -> list[str]:
    """Without what a copy may differ in: punctuation, word endings, articles and the day."""
    text = re.sub(r"\b(?:on )?(?:\w+day|tonight)\b", "", text.lower().replace("-", " "))
    return [root(word) for word in words(text) if word not in _SLIGHT]


def _keeps_name(name: str, told: Facts, said: Facts) -> bool:
    """Its initials will do. A bare surname will not, the first time."""
    parts, known = [word for word in words(name) if is_name(word)], told.stems | said.stems
    if not is_name(words(name)[-1]) or stem(parts[-1]) in said.stems:
        return True
    *others, last = map(stem, parts)
    if others and stem("".join(word[0] for word in parts)) in known:
        return True
    return last in known and (not others or not known.isdisjoint(others))


def _roots(stems: frozenset[str]) -> frozenset[str]:
    """So that "explodes" tells what "explosion" does."""
    return frozenset(each[:5] for each in stems)


def _qualifiers(text: str) -> list[str]:
    found = (
        each[0] for pattern in (hedges.DOUBT, hedges.NEGATION, _BOUND) for each in pattern.finditer(text)
    )
    return sorted(each.lower().replace("’", "'").replace("n't", "not") for each in found)
