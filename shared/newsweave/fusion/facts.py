"""Compares sentences by meaning: whether they tell one fact, dispute it, or add to what is known."""

from collections.abc import Iterable, Sequence
from math import isclose

from newsweave.nlp.analysis import Passage
from newsweave.nlp.figures import figures
from newsweave.nlp.words import share_found

# Each is a blend of the vectors' cosine and the share of words found; see `_likeness`.
SAME_FACT = 0.59
KNOWN = 0.5
REPEATED = 0.39
WORDS_WEIGHT = 0.4
# "Some 200" and "210", or "over a million" and "1.2 million", are no dispute.
ROUNDING = 0.2
SMALLEST_ROUNDED = 100


def confirms(other: Passage, passage: Passage, title: Passage | None = None) -> bool:
    """Whether another article's sentence, under its title, tells this one's fact, so that it may be cited."""
    read = [other, *filter(None, [title])]
    return (
        _likeness(passage, other, stems_of(read)) >= SAME_FACT
        and not new_numbers(passage, read)
        # A claim and its denial share nearly all of their words, as do a result and its preview.
        and abs(passage.answers - other.answers) < 0.5
        and other.provisional - passage.provisional < 0.5
    )


def repeats(passage: Passage, told: Sequence[Passage]) -> bool:
    """Whether so much of it has been said, in any words, that it is not worth telling."""
    return _best_likeness(passage, told) >= (KNOWN if new_numbers(passage, told) else REPEATED)


def is_new(passage: Passage, known: Sequence[Passage]) -> bool:
    """A new figure, denial or verdict is news, however familiar the words around it."""
    if passage.answers >= 0.5:
        known = [each for each in known if each.answers >= 0.5]
    return bool(new_numbers(passage, known)) or _best_likeness(passage, known) < KNOWN


def disputes(one: Passage, other: Passage) -> bool:
    """Whether they give different figures for the same thing."""
    if not (one.numbers and other.numbers) or _likeness(one, other, other.stems) < SAME_FACT:
        return False
    units = [
        {each.unit for each in figures(own.text, own.language) if each.value in new_numbers(own, [rival])}
        for own, rival in ((one, other), (other, one))
    ]
    return bool(units[0] & units[1] - {""})


def new_numbers(passage: Passage, known: Iterable[Passage]) -> frozenset[float]:
    old = [value for each in known for value in each.numbers]
    return frozenset(value for value in passage.numbers if not any(_is_about(value, each) for each in old))


def _is_about(value: float, other: float) -> bool:
    is_round = any(each >= SMALLEST_ROUNDED and float(f"{each:.0e}") == each for each in (value, other))
    return isclose(value, other, rel_tol=ROUNDING if is_round else 0)


def _best_likeness(passage: Passage, others: Sequence[Passage]) -> float:
    stems = stems_of(others)
    return max((_likeness(passage, each, stems) for each in others), default=0)


def _likeness(passage: Passage, other: Passage, known_stems: frozenset[str]) -> float:
    cosine = float(passage.vector @ other.vector)
    return (1 - WORDS_WEIGHT) * cosine + WORDS_WEIGHT * share_found(passage.stems, known_stems)


def stems_of(passages: Iterable[Passage]) -> frozenset[str]:
    return frozenset().union(*(each.stems for each in passages))
