"""Tells a figure that has been overtaken from one that is disputed."""

from newsweave.config.durations import DAY
from newsweave.fusion.novelty import facts_of
from newsweave.fusion.relatedness import SAME_INCIDENT
from newsweave.storage.entries import Entry
from newsweave.text.figures import figures_in, of_one_place

Statement = tuple[Entry, str]
SAME_MOMENT = 3_600
SAME_SUBJECT = 0.6


def differ(first: Statement, second: Statement) -> bool:
    """Whether two articles give different figures for the same thing in the same place."""
    (entry, text), (other_entry, other_text) = first, second
    if entry is other_entry or not (facts_of(text).figures and facts_of(other_text).figures):
        return False
    if not of_one_place(text, other_text):
        return False
    one, other = figures_in(text), figures_in(other_text)
    if tolls := one.tolls.keys() & other.tolls.keys():
        return any(one.tolls[toll] != other.tolls[toll] for toll in tolls)
    stems, other_stems = facts_of(text).stems, facts_of(other_text).stems
    return len(stems & other_stems) >= SAME_SUBJECT * min(len(stems), len(other_stems)) and any(
        one.counts[unit].isdisjoint(other.counts[unit])
        for unit in one.counts.keys() & other.counts.keys()
        if unit not in one.measured or one.measured[unit] & other.measured[unit]
    )


def overtakes(later: Statement, earlier: Statement) -> bool:
    """Whether `later` updates the figure. Another outlet's lower figure of the same day disputes it."""
    gap = later[0].published_at - earlier[0].published_at
    if gap <= 0 or not earlier[0].published_at or not differ(later, earlier):
        return False
    new, old = figures_in(later[1]).tolls, figures_in(earlier[1]).tolls
    tolls = new.keys() & old.keys()
    is_running = figures_in(later[1]).is_running_total
    source = later[0].article.source
    if source and source == earlier[0].article.source and gap < DAY:
        return True
    if not tolls:
        return is_running and gap >= SAME_MOMENT
    has_risen = any(new[toll] > old[toll] for toll in tolls)
    if gap < DAY:
        return has_risen and (is_running or gap >= SAME_MOMENT)
    return is_running or gap <= SAME_INCIDENT
