"""The features that compare articles with a reader's interests."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from newsweave.scoring.categories import LEVELS, category_codes, same_category
from newsweave.scoring.crowd import Crowd
from newsweave.scoring.past import SESSION_SECONDS, Past
from newsweave.storage.entries import Entry, dual_level
from newsweave.storage.readers import CLICK_DECAY
from newsweave.storage.vectors import Vectors, unit

AFFINITIES = [
    *(f"{name}_match" for name in ("overall", "closest", "long_term", "top", "last", "session")),
    *(f"{name}_match" for name in ("distinctive", "recent_distinctive", "offered", "crowd")),
    *(
        f"{level}_{name}"
        for level in LEVELS
        for name in ("share", "recent", "last", "session", "offered", "lift")
    ),
]
TOP_MATCHES = 5


def affinities(
    now: float, past: Past, crowd: Crowd, entries: Sequence[Entry | None], semantic: Vectors, theme: Vectors
) -> dict[str, ArrayLike]:
    """A feature that is left out is zero."""
    columns: dict[str, ArrayLike] = {}
    count = len(past.clicked)
    ages = np.maximum(now - np.array([past.click_times[entry.id] for entry in past.clicked]), 0)
    # Four spans of attention, as weights on the clicks: all of them, recent ones, the last, this session's.
    recent, session = CLICK_DECAY ** np.arange(count), 0.5 ** (ages / SESSION_SECONDS)
    spans = np.array(
        [np.ones(count), recent / (recent.sum() + 1), np.arange(count) == 0, session / (session.sum() + 0.5)],
        np.float32,
    )
    if past.taste:
        dual = dual_level(semantic, theme)
        columns["overall_match"] = past.taste.overall(dual)
        columns["closest_match"] = (dual @ past.taste.interests.T).max(axis=1)
    if count:
        clicked = np.array([entry.semantic for entry in past.clicked])
        matches = clicked @ semantic.T
        total, _, columns["last_match"], columns["session_match"] = spans @ matches
        columns["long_term_match"] = total / count
        columns["top_match"] = np.sort(matches, axis=0)[-TOP_MATCHES:].mean(axis=0)
        leanings = unit(spans[:2] @ clicked - spans[:2].sum(axis=1, keepdims=True) * crowd.semantic)
        columns["distinctive_match"], columns["recent_distinctive_match"] = (
            leanings @ (semantic - crowd.semantic).T
        )
    if past.offered:
        columns["offered_match"] = semantic @ np.mean([entry.semantic for entry in past.offered], axis=0)
    if semantic.size:
        columns["crowd_match"] = (semantic * crowd.semantic).sum(axis=1)

    codes = category_codes(entries)
    read = spans @ same_category(category_codes(past.clicked), codes)
    offered = same_category(category_codes(past.offered), codes).sum(axis=1)
    everyones = crowd.clicks @ same_category(crowd.categories, codes)
    for row, level in enumerate(LEVELS):
        total, columns[f"{level}_recent"], columns[f"{level}_last"], columns[f"{level}_session"] = read[row]
        columns[f"{level}_share"] = share = _log_share(total, count)
        columns[f"{level}_offered"] = _log_share(offered[row], len(past.offered))
        columns[f"{level}_lift"] = share - _log_share(everyones[row], crowd.clicks.sum())
    return columns


def _log_share(part: Vectors, whole: float) -> Vectors:
    share: Vectors = np.log((part + 0.3) / (whole + 3))
    return share
