"""Whether a text supports a headline.

The score of a narrative's sentence counts new words and new pairs against it, and a true headline is full
of them. So a headline gets the same exact comparisons and the same entailment model, but its own rules.
"""

import re
from collections.abc import Sequence
from itertools import combinations, groupby

from newsweave.fusion.checking import Checker
from newsweave.fusion.comparing import mismatch, new_words
from newsweave.fusion.evidence import find_evidence
from newsweave.nlp.capitals import is_name
from newsweave.nlp.qualifiers import qualifiers
from newsweave.nlp.scripts import is_unspaced, joined, tokens
from newsweave.nlp.sentences import closed_up
from newsweave.nlp.words import function_words, stem, words

MIN_ENTAILED = 0.9
MAX_NEW_WORDS = 2
# In content words: how far from a name its neighbour is sought in the headline, and in the text.
REACH_IN_HEADLINE = 2
REACH_IN_TEXT = 12
# How far apart two words may stand to count as a pair, and how much better an exchange of names must fit.
PAIR_REACH = 3
BETTER_FIT = 0.25
# "Police in Oslo" are "Oslo police" too.
_OF_A_PLACE = re.compile(r"(\w+) (?:of|in|from|at) (?:the )?([A-Z]\w+(?: [A-Z]\w+)*)")
_POSSESSIVE = re.compile(r"(?<=\w)['’]s\b|(?<=s)['’] ")


def fault_of(line: str, source: Sequence[str], checker: Checker, language: str = "en") -> str | None:
    """Why the text, whose sentences are `source`, does not support the headline."""
    if not checker.reads(language):
        return "The checker does not read this language."
    sentences = list(map(closed_up, source))
    fault = _fault(closed_up(line), sentences, checker, language)
    if fault and language == "en" and ": " in line:  # "Police: man stole car" says who said it.
        return _fault(closed_up(line.replace(": ", " said that ", 1)), sentences, checker, language) and fault
    return fault


def _fault(claim: str, source: Sequence[str], checker: Checker, language: str) -> str | None:
    # The comparisons go by words, which in a script without spaces are characters.
    by_character = is_unspaced(claim)
    if by_character:
        claim, *source = (" ".join(tokens(each)) for each in (claim, *source))
    evidence, text = find_evidence(claim, source, language), " ".join(source)
    if evidence is None or len(new_words(claim, text, language)) > MAX_NEW_WORDS:
        return "Too many of its words are not in the source."
    if fault := mismatch(claim, evidence, text, language):
        return fault
    if language == "en" and (_has_stray_name(claim, text) or _has_exchanged_names(claim, text)):
        return "A name has another role than in the source."
    if qualifiers(claim, language, "cause") and not qualifiers(evidence.text, language, "cause"):
        return "No source gives this cause."
    premise, claim = (joined(each.split()) if by_character else each for each in (evidence.text, claim))
    [entailed] = checker.entailment(language)([(premise, claim)])
    return None if entailed >= MIN_ENTAILED else "The evidence does not entail it clearly enough."


def _content_words(text: str) -> list[str]:
    return [word for word in words(text.replace("-", " ")) if word.lower() not in function_words()]


def _has_stray_name(claim: str, text: str) -> bool:
    """Whether a name has neither of its neighbours in the text. The model often lets names change roles."""
    told = _content_words(claim)
    stated = _content_words(_OF_A_PLACE.sub(r"\1 \2 \1", text))
    claimed, known = list(map(stem, told)), list(map(stem, stated))
    names = _name_stems(stated)

    def neighbour(side: Sequence[str]) -> str | None:
        return next((each for each in side[:REACH_IN_HEADLINE] if each in known), None)

    def is_stray(run: Sequence[int]) -> bool:
        before, after = neighbour(claimed[: run[0]][::-1]), neighbour(claimed[run[-1] + 1 :])
        places = [at for at, each in enumerate(known) if each in claimed[run[0] : run[-1] + 1]]
        return bool(before or after) and not any(
            before in known[:at][-REACH_IN_TEXT:] or after in known[at + 1 :][:REACH_IN_TEXT] for at in places
        )

    runs = groupby(range(len(told)), lambda at: is_name(told[at]) and claimed[at] in names)
    return any(is_stray(list(run)) for of_names, run in runs if of_names)


def _has_exchanged_names(claim: str, text: str) -> bool:
    """Whether it would follow the text's order of words better if two of its names changed places."""
    told, stated = _joined_words(claim), _joined_words(text)
    if "by" in told and "by" not in stated:  # The passive turns the order round.
        return False
    names, in_text = _name_stems(stated), _pairs(stated)
    groups = [
        (of_names, list(run))
        for of_names, run in groupby(told, lambda word: is_name(word) and stem(word) in names)
    ]

    def fit(exchange: dict[int, int]) -> float:
        ordered = [word for at in range(len(groups)) for word in groups[exchange.get(at, at)][1]]
        return sum(nearness * in_text.get(pair, 0) for pair, nearness in _pairs(ordered).items())

    places, own = [at for at, (of_names, _) in enumerate(groups) if of_names], fit({})
    return any(fit({one: other, other: one}) > own + BETTER_FIT for one, other in combinations(places, 2))


def _joined_words(text: str) -> list[str]:
    """With the small words that give a name its role. A possessive counts as one, and articles do not."""
    found = words(_POSSESSIVE.sub(" s ", text).replace("-", " "))
    return [word for word in found if word.lower() not in ("a", "an", "the")]


def _name_stems(stated: Sequence[str]) -> set[str]:
    """Of the words that are never in lower case."""
    return set(map(stem, stated)) - {stem(word) for word in stated if word.islower()}


def _pairs(found: Sequence[str]) -> dict[tuple[str, str], float]:
    """How near each word comes before another: 1 if they are ever side by side."""
    stems = list(map(stem, found))
    return {
        pair: 1 / gap for gap in range(PAIR_REACH, 0, -1) for pair in zip(stems, stems[gap:], strict=False)
    }
