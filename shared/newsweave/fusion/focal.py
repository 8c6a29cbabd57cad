"""Which report leads a narrative, and which of its sentences holds the news."""

from collections.abc import Sequence
from math import inf
from statistics import fmean

from newsweave.config.durations import HOUR
from newsweave.fusion.facts import disputes, is_new
from newsweave.nlp.analysis import Passage
from newsweave.storage.entries import Entry

# Reports that are closer than this tell of one state of affairs, though they may dispute it.
SAME_MOMENT = HOUR
# A report that is this much later is the latest word, whatever it says.
MUCH_LATER = 6 * HOUR
# How much better another report must open to take the place of the one that was asked for.
CLEARLY_BETTER = 0.25
# An untitled page has had no editor, and its lead must serve as the headline too.
SLIGHTLY_BETTER = 0.05
LONG_LEAD_CHARACTERS = 160
MAX_SCENE = 0.25
LATER_SENTENCE_COST = 0.15


def lead_of(entry: Entry, known: Sequence[Passage] = ()) -> Passage | None:
    """The sentence with the news, wherever it stands. With `known`, the news that is not among those."""
    offered = [each for each in entry.passages if not known or is_new(each, known)]
    # A plain title tells more than a mere anecdote does.
    if entry.title and entry.title.teaser < 0.5 and entry.genre == "report":
        offered = [each for each in offered if not _is_anecdote(each)]
    return max(offered, key=lambda each: _opening_value(each, entry), default=None)


def main_facts(entry: Entry) -> list[Passage]:
    """What a report adds to its story, if it adds anything: its news, and any response or verdict."""
    lead = lead_of(entry) or entry.title
    others = [each for each in entry.passages if each.chance("news", "response", "verdict") >= 0.5]
    return [lead, *(each for each in others if each is not lead)] if lead else []


def best_report(references: Sequence[Entry]) -> Entry:
    """A fact check, or else the latest word. Among equals, the first unless another is much better."""
    reports = [each for each in references if lead_of(each)] or references[:1]
    first = references[0]
    # A news flash has only its title, and an older report must not take its card.
    if not first.passages and all(each.published_at < first.published_at for each in reports):
        reports = [each for each in reports if each.genre == "fact_check"] or [first]
    reports = [each for each in reports if each.genre == "fact_check"] or reports
    standing = [each for each in reports if not any(overtakes(other, each) for other in reports)] or reports
    head_start = {standing[0]: CLEARLY_BETTER if standing[0].title else SLIGHTLY_BETTER}
    return max(standing, key=lambda entry: _quality(entry, standing) + head_start.get(entry, 0))


def overtakes(later: Entry, earlier: Entry) -> bool:
    """Whether a reader who got only the earlier report would be out of date."""
    new, old = lead_of(later), lead_of(earlier)
    gap = later.published_at - earlier.published_at
    if not (new and old) or gap < 0 or later is earlier:
        return False
    if gap >= MUCH_LATER:
        return True
    is_result = old.provisional >= 0.5 > new.provisional
    follows_up = new.looks_back >= 0.5 > old.looks_back
    if gap < SAME_MOMENT:  # So too for reports with no dates.
        is_own_update = (
            gap > 0 and bool(later.article.source) and later.article.source == earlier.article.source
        )
        return (is_result and follows_up) or (is_own_update and disputes(new, old))
    is_answer = new.answers >= 0.5
    return (is_result and is_new(new, [old])) or follows_up or is_answer or disputes(new, old)


def _is_anecdote(passage: Passage) -> bool:
    return passage.chance("scene", "opinion") > max(MAX_SCENE, 0.8 * passage.chance("news", "detail"))


def _opening_value(passage: Passage, entry: Entry) -> float:
    place = entry.passages.index(passage)
    # A denial or a verdict opens a report only where it is the news, and then its author put it first.
    news = passage.chance("news") + (0.7 * passage.answers if place == 0 else 0)
    own_value = (news + 0.3 * passage.chance("detail")) / (1 - passage.chance("boilerplate"))
    # An anecdote may delay the news, but a report seldom tells other facts first.
    delay = sum(1 - each.chance("scene", "opinion", "claim") for each in entry.passages[:place])
    return own_value * (1 - 0.7 * passage.leans) - LATER_SENTENCE_COST * delay


def _quality(entry: Entry, reports: Sequence[Entry]) -> float:
    """A good report opens with the news that the others open with, under a plain title."""
    if not (entry.analysis and (lead := lead_of(entry))):
        return -inf
    others = filter(None, (lead_of(each) for each in reports if each is not entry))
    agreement = fmean([float(lead.vector @ each.vector) for each in others] or [0])
    title = entry.title
    poor_title = (
        max(title.teaser, title.bare_claim)
        if title
        else 0.5 + 0.8 * (min(map(len, [lead.text, *lead.shortened()])) > LONG_LEAD_CHARACTERS)
    )
    return (
        _opening_value(lead, entry) + agreement - lead.bare_claim - 0.5 * poor_title - entry.analysis.opinion
    )
