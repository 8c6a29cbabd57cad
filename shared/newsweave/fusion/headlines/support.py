"""Whether a text supports a headline.

The score of a narrative's sentence counts new words and new pairs against it, and a true headline is full
of them. So a headline gets the same exact comparisons and the same entailment model, but its own rules.
"""

import re
from collections.abc import Sequence
from itertools import combinations, groupby

from newsweave.fusion.checking import Entailment
from newsweave.fusion.comparing import mismatch
from newsweave.fusion.evidence import find_evidence
from newsweave.text.inflection import root
from newsweave.text.language import reads_foreign
from newsweave.text.names import is_name
from newsweave.text.sentences import closed_up
from newsweave.text.tokens import is_unspaced, joined, tokens
from newsweave.text.words import FUNCTION_WORDS, words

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
# The model takes two things that are told together for cause and effect.
_CLAIMS_CAUSE = re.compile(r"\b(?:because|due to|thanks to|caus(?:e[sd]?|ing))\b", re.IGNORECASE)
_TELLS_CAUSE = re.compile(
    r"\b(?:because|due to|thanks to|caus|result|le(?:d|ads?) to|forc|prompt|spark)", re.IGNORECASE
)


def is_supported(line: str, source: Sequence[str], entailment: Entailment, multilingual: bool) -> bool:
    """`source` is the text's sentences."""
    # "Police: man stole car" is how a headline says who said it.
    readings = dict.fromkeys([line, line.replace(": ", " said that ", 1)])
    sentences = list(map(closed_up, source))
    return any(_follows(closed_up(each), sentences, entailment, multilingual) for each in readings)


def _follows(claim: str, source: Sequence[str], entailment: Entailment, multilingual: bool) -> bool:
    # The comparisons go by words, which in a script without spaces are characters.
    by_character = is_unspaced(claim)
    if by_character:
        claim, *source = (" ".join(tokens(each)) for each in (claim, *source))
    evidence, text = find_evidence(claim, source), " ".join(source)
    if evidence is None or (not multilingual and reads_foreign(f"{claim} {evidence.text}")):
        return False
    new = set(map(root, _content_words(claim))) - set(map(root, _content_words(text)))
    if len(new) > MAX_NEW_WORDS or mismatch(claim, evidence, text):
        return False
    if _has_stray_name(claim, text) or _has_exchanged_names(claim, text):
        return False
    if _CLAIMS_CAUSE.search(claim) and not _TELLS_CAUSE.search(evidence.text):
        return False
    premise, claim = (joined(each.split()) if by_character else each for each in (evidence.text, claim))
    return entailment([(premise, claim)])[0] >= MIN_ENTAILED


def _content_words(text: str) -> list[str]:
    return [word for word in words(text.replace("-", " ")) if word.lower() not in FUNCTION_WORDS]


def _has_stray_name(claim: str, text: str) -> bool:
    """Whether a name has neither of its neighbours in the text. The model often lets names change roles."""
    told = _content_words(claim)
    stated = _content_words(_OF_A_PLACE.sub(r"\1 \2 \1", text))
    claimed, known = list(map(root, told)), list(map(root, stated))
    names = _name_roots(stated)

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
    names, in_text = _name_roots(stated), _pairs(stated)
    groups = [
        (of_names, list(run))
        for of_names, run in groupby(told, lambda word: is_name(word) and root(word) in names)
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


def _name_roots(stated: Sequence[str]) -> set[str]:
    """Of the words that are never in lower case."""
    return set(map(root, stated)) - {root(word) for word in stated if word.islower()}


def _pairs(found: Sequence[str]) -> dict[tuple[str, str], float]:
    """How near each word comes before another: 1 if they are ever side by side."""
    roots = list(map(root, found))
    return {
        pair: 1 / gap for gap in range(PAIR_REACH, 0, -1) for pair in zip(roots, roots[gap:], strict=False)
    }
