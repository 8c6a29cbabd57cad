"""Fills a draft with the most valuable sentences that still hold, add something and can be understood."""

from collections.abc import Mapping, Sequence

from newsweave.fusion.facts import confirms, disputes, is_new, new_numbers, repeats
from newsweave.fusion.focal import SAME_MOMENT, lead_of
from newsweave.fusion.planning.coherence import is_clear
from newsweave.fusion.planning.draft import Draft, is_short, passage_at, words_in
from newsweave.nlp.analysis import Passage
from newsweave.nlp.figures import numbers
from newsweave.nlp.words import share_found
from newsweave.storage.entries import Entry

MIN_VALUE = 0.45
# In sentences from the lead.
FOCAL_REACH = 5
OTHER_REACH = 1
# In words. Other outlets add to a short opening, and only get in the way of a full one.
FULL_OPENING = 55
SAME_POINT = 0.62
MAX_OPINION = 0.2
MIN_PROVISIONAL = 0.35
# An outdated report is told only if most of its words are new to the narrative.
MAX_KNOWN_SHARE = 0.45


def add_details(draft: Draft, known: Sequence[Passage], emphasis: Mapping[str, float], words: int) -> None:
    values = {
        (entry, passage): _value(draft, entry, passage) + emphasis.get(passage.text, 0)
        for entry in draft.sources
        for passage in (_background(draft, entry) if entry in draft.earlier else _current(draft, entry))
        if max(passage.bare_claim, passage.chance("claim")) < 0.5
    }
    offered = sorted((each for each in values if values[each] >= MIN_VALUE), key=lambda each: -values[each])
    offered.sort(key=lambda each: each[0] is not draft.focal and each[1].text not in emphasis)
    offered = [(entry, passage) for entry, passage in offered if not known or is_new(passage, known)]
    while words_in(draft.told) < words:
        groups = ((entry, _with_answer(entry, each)) for entry, each in offered if _adds(draft, entry, each))
        if not (best := next(((entry, group) for entry, group in groups if draft.fits(group)), None)):
            return
        draft.add(*best)


def _current(draft: Draft, entry: Entry) -> list[Passage]:
    """What stands near the lead, since the rest of an article rests on all that came before it."""
    if entry is draft.focal:
        return [each for each in entry.passages if abs(each.position - draft.told[0].position) <= FOCAL_REACH]
    if not (entry.analysis and entry.analysis.opinion < MAX_OPINION and (lead := lead_of(entry))):
        return []
    reach = OTHER_REACH if is_short(entry) else 0
    is_older = draft.focal.published_at - entry.published_at >= SAME_MOMENT
    return [
        each
        for each in entry.passages
        if 0 <= each.position - lead.position <= reach and not (is_older and each.provisional >= 0.5)
    ]


def _background(draft: Draft, entry: Entry) -> list[Passage]:
    """Of a report that is overtaken only the opening, since a detail would seem to hold still."""
    if not (lead := lead_of(entry)):
        return []
    told = draft.told
    has_other_figures = new_numbers(lead, told) and new_numbers(told[0], [lead])
    if lead.provisional < MIN_PROVISIONAL and not has_other_figures:
        return [] if confirms(told[0], lead) else [lead]
    # What happened, without the toll that was known then.
    event = min(lead.shortened(), key=lambda each: len(numbers(each, lead.language)), default=lead.text)
    if has_other_figures and numbers(event, lead.language) != lead.numbers:
        return [lead.ending_as(event)]
    return [lead] if lead.numbers and share_found(lead.stems, draft.stems) < MAX_KNOWN_SHARE else []


def _value(draft: Draft, entry: Entry, passage: Passage) -> float:
    value = passage.chance("news", "detail") + 0.3 * passage.chance("background")
    if entry is not draft.focal:
        return 0.9 * value - 0.08 * max(passage.position - 1, 0)
    # A card tells at least as much as its article's own opening.
    distance = passage.position - draft.told[0].position
    return value + (0.3 if distance in (1, 2) else 0) - 0.05 * abs(distance) - 0.2 * (distance < 0)


def _adds(draft: Draft, entry: Entry, passage: Passage) -> bool:
    if passage in draft.facts or not is_clear(draft, entry, passage):
        return False
    others = [fact for fact in draft.facts.values() if fact.entry is not entry]
    is_addition = entry is not draft.focal and entry not in draft.earlier
    if is_addition and (words_in(draft.told) >= FULL_OPENING or _is_alike(passage, draft.told)):
        return False
    if entry in draft.earlier:
        return not repeats(passage, [fact.passage for fact in others if fact.entry in draft.earlier])
    if any(disputes(passage, fact.passage) for fact in others):
        return False
    # An author seldom repeats a fact, but often returns to the same words.
    return not (
        repeats(passage, draft.told) if others else any(confirms(each, passage) for each in draft.told)
    )


def _is_alike(passage: Passage, told: Sequence[Passage]) -> bool:
    """Another outlet's sentence on the same point mostly repeats it, or muddles its figures."""
    return any(passage.vector @ each.vector >= SAME_POINT for each in told)


def _with_answer(entry: Entry, passage: Passage) -> list[Passage]:
    after = passage_at(entry, passage.position + 1)
    return [passage, after] if after and after.answers >= 0.5 else [passage]
