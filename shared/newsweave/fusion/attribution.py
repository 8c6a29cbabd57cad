"""Finds the facts behind a written sentence, and the sources that have them."""

from collections.abc import Sequence
from difflib import SequenceMatcher

from newsweave.fusion.facts import confirms, disputes
from newsweave.fusion.focal import overtakes
from newsweave.fusion.plan import Fact, Plan
from newsweave.fusion.planning.draft import MAX_WORDS, words_in
from newsweave.nlp.analysis import Passage
from newsweave.nlp.words import content_stems, share_found, stem, words
from newsweave.storage.entries import Entry

# One shared word may be chance.
MIN_OWN_WORDS = 2
MIN_CONFIRMED = 0.35
MIN_CHANGED_WORDS = 3


def with_variants(plan: Plan) -> dict[Fact, Fact]:
    """The plan's facts, and other sources' sentences for them while there is room. Each maps to the plan's.

    A writer needs them to merge what the reports share, and given too little it invents.
    """
    found: dict[Fact, Fact] = {}
    room = MAX_WORDS - words_in([fact.passage for fact in plan.facts])
    for fact in plan.facts:
        found[fact] = fact
        for entry, passage in () if fact.frame else fact.also:
            is_clear = max(passage.leans, passage.bare_claim, passage.chance("opinion")) < 0.5
            is_current = not overtakes(plan.focal, entry) and not disputes(passage, fact.passage)
            is_new = not any(passage is each.passage for each in (*found, *plan.facts))
            if is_clear and is_current and is_new and words_in([passage]) <= room:
                found[Fact(entry, passage, also=((fact.entry, fact.passage), *fact.also))] = fact
                room -= words_in([passage])
    return found


def facts_behind(text: str, facts: Sequence[Fact], language: str) -> list[Fact]:
    """The fewest that hold its words, the main one first."""
    left, found = content_stems(text, language), list[Fact]()
    while best := max(facts, key=lambda fact: len(left & fact.passage.stems), default=None):
        if len(left & best.passage.stems) < (MIN_OWN_WORDS if found else 1):
            break
        found.append(best)
        left -= best.passage.stems
    return found


def evidence_by_source(written: Passage, facts: Sequence[Fact]) -> dict[Entry, str]:
    """Each source's own sentences, one a line. Another source of a fact must have the part that is told."""
    found: dict[Entry, list[str]] = {}
    for fact in facts:
        found.setdefault(fact.entry, []).append(fact.text)
    for entry, passage in (each for fact in facts for each in fact.also):
        if share_found(written.stems, passage.stems) >= MIN_CONFIRMED or confirms(passage, written):
            found.setdefault(entry, [passage.text])
    return {entry: "\n".join(texts) for entry, texts in found.items()}


def is_copy(text: str, original: str, language: str) -> bool:
    """Whether it differs by no more than punctuation, word endings and a word or two."""
    old, new = _stems(original, language), _stems(text, language)
    kept = sum(block.size for block in SequenceMatcher(None, old, new, autojunk=False).get_matching_blocks())
    return len(old) + len(new) - 2 * kept < MIN_CHANGED_WORDS


def is_stretch(text: str, original: str) -> bool:
    return " ".join(words(text.lower())) in " ".join(words(original.lower()))


def _stems(text: str, language: str) -> list[str]:
    return [stem(word, language) for word in words(text.replace("-", " "))]
