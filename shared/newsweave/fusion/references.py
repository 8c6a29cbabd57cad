"""A narrative's key and its reference set (GNR 4.2).

A story has a few angles, and each angle has one narrative. The readers who prefer that angle are
its interest group, so the LLM's cost follows stories and not readers.
"""

from collections.abc import Sequence
from weakref import WeakKeyDictionary

import numpy as np

from newsweave.fusion.relatedness import ANOTHER_DAY, outline, relatedness
from newsweave.nlp.analysis import TOLD_AS_FACT
from newsweave.nlp.language import LANGUAGES
from newsweave.storage.entries import Entry
from newsweave.storage.members import Member
from newsweave.storage.vectors import Vectors
from newsweave.storage.visibility import Placed, leading_copies

MAX_SOURCES = 4
JUDGED = 8
# Of those judged, so many are the latest. A denial or a correction may read quite unlike what it answers.
LATEST_JUDGED = 3
FIT_TO_FUSE = 0.35
# A report of the same day that is this much less likely than the best is more often a lookalike.
WORSE_THAN_BEST = 0.08
# Two sources that are less likely than this to go together are never told together.
FIT_TOGETHER = 0.1

_judged: WeakKeyDictionary[Entry, dict[tuple[str, int], float]] = WeakKeyDictionary()


def narrative_id(entry: Entry | Member) -> str:
    return f"{entry.story_id}-{entry.angle}"


def story_of(narrative_id: str) -> str:
    return narrative_id.rpartition("-")[0]


def distinct_reports(story: Sequence[Placed]) -> list[Placed]:
    """Of each set of syndicated copies, only the one that leads. `story` is newest first."""
    return list(leading_copies(story).values())


def focal_articles(story: Sequence[Placed]) -> dict[str, Placed]:
    """The newest report of each angle, by narrative id. `story` is newest first.

    An opinion, an advert and the like head an angle only if it has no report, and what is no news never does.
    """
    first = leading_copies(story)
    focal: dict[str, Placed] = {}
    for entry in story:
        if first[entry.report or entry.id] is entry and entry.genre != "not_news":
            newer = focal.setdefault(narrative_id(entry), entry)
            if newer.genre not in TOLD_AS_FACT and entry.genre in TOLD_AS_FACT:
                focal[narrative_id(entry)] = entry
    return focal


def may_fuse(entry: Entry) -> bool:
    """Only analysed reports, in a language whose sentences can be compared."""
    return bool(entry.analysis) and entry.genre in TOLD_AS_FACT and entry.language in LANGUAGES


def reference_set(focal: Entry, story: Sequence[Entry], interest: Vectors | None = None) -> list[Entry]:
    """The focal article, then the reports of its event that best match the interest (equation 5).

    The interest is that of the focal article's group unless given. All are in the focal article's language,
    and an article that may only be linked is never fused.
    """
    if len(story) < 2 or not may_fuse(focal):
        return [focal]
    others = [
        entry
        for entry in distinct_reports(story)
        if (entry.report or entry.id) != (focal.report or focal.id)
        if entry.found_genre and entry.genre in TOLD_AS_FACT
        if entry.language == focal.language and entry.article.use != "link"
    ]
    similarities = np.vecdot([entry.semantic for entry in (focal, *others)], focal.semantic)[1:]
    nearest = [others[place] for place in np.argsort(-similarities, kind="stable").tolist()]
    later = [entry for entry in others if entry.published_at > focal.published_at][:LATEST_JUDGED]
    chances = {entry: _chance(focal, entry) for entry in list(dict.fromkeys(later + nearest))[:JUDGED]}
    floor = max(chances.values(), default=0) - WORSE_THAN_BEST
    fit: list[Entry] = []
    # "The toll from the raid rises" fits the reports of two raids, but only one of them is meant.
    for entry in sorted(chances, key=lambda entry: -chances[entry]):
        is_rival = entry not in later and abs(entry.published_at - focal.published_at) < ANOTHER_DAY
        is_likely = chances[entry] >= max(FIT_TO_FUSE, floor if is_rival else 0)
        if is_likely and all(_chance(entry, each) >= FIT_TOGETHER for each in fit):
            fit.append(entry)
    if interest is None:
        # Theme vectors are left out: when the LLM's themes arrive, a written narrative must stay valid.
        interest = np.sum([each.semantic for each in (focal, *fit) if each.angle == focal.angle], axis=0)
    ranked = sorted(fit, key=lambda entry: -float(interest @ entry.semantic))
    heard = list(dict.fromkeys(_must_hear(focal, fit) + ranked))[: MAX_SOURCES - 1]
    return [focal, *(entry for entry in ranked if entry in heard)]


def _must_hear(focal: Entry, fit: Sequence[Entry]) -> list[Entry]:
    """Whatever the interest: the latest word, which may overtake a figure, and the surest later answer."""
    later = [entry for entry in fit if entry.published_at > focal.published_at]
    answers = [entry for entry in later if outline(entry).answers >= 0.5]
    latest = sorted(later, key=lambda entry: entry.published_at)[-1:]
    return latest + sorted(answers, key=lambda entry: outline(entry).answers)[-1:]


def _chance(focal: Entry, other: Entry) -> float:
    known = _judged.setdefault(focal, {})
    if (other.id, other.revision) not in known:
        known[other.id, other.revision] = relatedness(focal, other)
    return known[other.id, other.revision]
