"""Tells a follow-up from the same thing happening again: another night's raid, order or final.

The two read equally alike. What parts them is whether the act is one that recurs, and whether the later
report looks back at the earlier one's event.
"""

import re
from dataclasses import dataclass
from functools import lru_cache
from math import inf, log1p

import numpy as np

from newsweave.config.durations import DAY
from newsweave.storage.entries import Entry
from newsweave.text.figures import figures_in
from newsweave.text.words import FUNCTION_WORDS, content_stems, stem, words

# Two nights' reports may be somewhat less than a day apart.
ANOTHER_DAY = 0.75 * DAY
BRIEF_CHARACTERS = 600
# Log odds: a probability of 0.75.
FOLLOWS = 1.1
# A logistic regression on `follow_up_features`, from `newsweave eval stories --refit`.
WEIGHTS = np.array(
    [0.31, -1.32, -0.54, -1.52, -0.84, -1.6, -0.83, -1.68, -1.83, -2.18, -0.8, -0.82, 1.04, -1.07, 4.67]
)

_FORCE = r"\b(?:forces|troops|soldiers|military|army|navy|israeli?)\b"
_VIOLENCE = re.compile(
    r"\b(?:air ?strike|[a-z]+(?:ian|i|\.) strike|attack|shell(?:ing|ed)|artillery|missile|drone|gunfire|"
    r"gunm[ae]n|raid|clash|fighting|battle|offensive|ambush|bomb|shoot(?:ing|out)|stabbing|militant|rebel|"
    r"insurgent|fighters)"
    rf"|{_FORCE}.*\b(?:kill|taken?|capture)|\bkill.*{_FORCE}"
)
_ACTS = {
    act: re.compile(rf"\b(?:{forms})\b")
    for act, forms in {
        "meeting": "meets?|met|meeting|visits?|visited",
        "order": "signs?|signed|executive orders?|pardons?|pardoned",
        "contest": "defeat(?:s|ed|ing)?|beats?|wins?|won",
        "capture": "(?:re)?capture[sd]?|seize[sd]?|retakes?",
        "release": "release[sd]?|free[sd]?|recover(?:s|ed)?|return(?:s|ed)?|hand(?:s|ed)",
        "vote": "vote[sd]?|polls",
        "sentence": "sentence[sd]",
    }.items()
}
_SAYING = re.compile(r"\b(?:says?|said|announce[sd]?|tells|told|warn(?:s|ed))\b")
_LOOKS_BACK = re.compile(
    r"\b(?:yesterday|ago|earlier|prior|(?<!the )last (?:week|month)|[a-z]+day['’]s|day (?:after|before)|"
    r"the (?:suspect|attack|shooting|bombing|victims))\b"
)
# Every report of a statement or an attack has these, whatever it is about.
_STOCK = content_stems("""
    president prime minister foreign secretary leader government united states U.S. kingdom national
    ministry forces military people killed injured says said announces
""")


@dataclass(frozen=True)
class _Lead:
    """`actors` are the names before its verb, and `matter` is what comes after."""

    actors: frozenset[str]
    matter: frozenset[str]
    acts: frozenset[str]
    tolls: dict[str, float]
    is_violent: bool
    is_statement: bool
    looks_back: bool


def are_separate(first: Entry, second: Entry) -> bool:
    """Whether two alike reports are of two occasions."""
    return _may_recur(first, second) and bool(WEIGHTS @ follow_up_features(first, second) < FOLLOWS)


def _may_recur(first: Entry, second: Entry) -> bool:
    """Fuller reports of one day have enough names and figures for `relatedness` to tell them apart."""
    if not (first.published_at and second.published_at):
        return False
    return abs(first.published_at - second.published_at) >= ANOTHER_DAY or all(
        not each.article.title and len(each.article.text) <= BRIEF_CHARACTERS for each in (first, second)
    )


def follow_up_features(first: Entry, second: Entry) -> list[float]:
    earlier, later = sorted((first, second), key=lambda entry: (entry.published_at, entry.id))
    old, new = (_lead(*each.sentences[:2]) for each in (earlier, later))
    gap = later.published_at - earlier.published_at
    days, is_later = log1p(gap / DAY), gap >= ANOTHER_DAY
    looks_back = new.looks_back or (not is_later and old.looks_back)
    same_toll = bool(new.tolls) and new.tolls.get("dead", -1) == old.tolls.get("dead")
    are_attacks = old.is_violent and new.is_violent
    own = earlier.terms.roots ^ later.terms.roots
    return [
        1,
        days,
        not is_later,
        # On the day itself, outlets often differ on a toll.
        is_later and bool(old.tolls and new.tolls) and not same_toll and not looks_back,
        old.is_violent or new.is_violent,
        are_attacks and not looks_back,
        are_attacks * days,
        bool(new.tolls) and not looks_back,
        is_later and new.tolls.get("dead", inf) < old.tolls.get("dead", 0),
        bool(old.acts & new.acts) and not looks_back,
        old.is_statement and new.is_statement,
        bool(old.actors & new.actors),
        log1p(len(old.matter & new.matter)),
        log1p(min(len(own & each.terms.roots) for each in (earlier, later))),
        float(first.semantic @ second.semantic),
    ]


@lru_cache(maxsize=10_000)
def _lead(sentence: str, second: str = "") -> _Lead:
    found, lower = words(f"{sentence} {second}"), sentence.lower()
    verb = next((at for at in range(1, len(found)) if _may_be_verb(found[at], found[at - 1])), 0)
    figures = figures_in(sentence)
    acts = {act for act, forms in _ACTS.items() if forms.search(lower)}
    if verb and not figures.tolls and stem(found[verb]) not in _STOCK:
        acts.add(stem(found[verb]))
    return _Lead(
        actors=frozenset(w for w in found[:verb] if w[0].isupper() and w.lower() not in FUNCTION_WORDS),
        matter=content_stems(" ".join(found[verb + 1 :])) - _STOCK,
        acts=frozenset(acts),
        tolls=figures.tolls,
        is_violent=bool(_VIOLENCE.search(lower)),
        is_statement=bool(_SAYING.search(lower)),
        # "…, bringing the toll to nine" follows casualties of its own.
        looks_back=(figures.is_running_total and "bringing" not in lower) or bool(_LOOKS_BACK.search(lower)),
    )


def _may_be_verb(word: str, before: str) -> bool:
    return (
        word.islower()
        and word not in FUNCTION_WORDS
        and (stem(word) not in _STOCK or bool(_SAYING.match(word)) or word.startswith("kill"))
        and (word.endswith(("s", "ed")) or before[0].isupper())
    )
