"""The features that compare articles with a reader's interests."""

from itertools import chain, islice

import numpy as np
from numpy.typing import ArrayLike

from newsweave.scoring.crowd import Crowd
from newsweave.scoring.past import SESSION_SECONDS, Past
from newsweave.storage.categories import LEVELS, Codes, same_category
from newsweave.storage.readers import CLICK_DECAY
from newsweave.storage.roster import Roster
from newsweave.storage.sheet import Sheet
from newsweave.storage.vectors import Vectors, unit

_CATEGORY_FEATURES = ("share", "recent", "last", "session", "offered", "lift")
_SHARES = [name for name in _CATEGORY_FEATURES if name != "offered"]
_OF_CATEGORIES = [f"{level}_{name}" for level in LEVELS for name in _SHARES]
_OF_OFFERS = [f"{level}_offered" for level in LEVELS]
AFFINITIES = [
    *(f"{name}_match" for name in ("overall", "closest", "long_term", "top", "last", "session")),
    *(f"{name}_match" for name in ("distinctive", "recent_distinctive", "offered", "crowd")),
    *(f"{level}_{name}" for level in LEVELS for name in _CATEGORY_FEATURES),
]
TOP_MATCHES = 5
REMEMBERED_OFFERS = 100
Columns = dict[str, ArrayLike]


def affinities(now: float, past: Past, crowd: Crowd, sheet: Sheet) -> Columns:
    """A feature that is left out is zero."""
    spans, semantic, codes = _spans(now, past), sheet.semantic, sheet.codes
    columns: Columns = {}
    if past.taste and semantic.size:
        dual = sheet.dual()
        columns["overall_match"] = past.taste.overall(dual)
        columns["closest_match"] = (past.taste.interests @ dual.T).max(axis=0)
    if past.clicked:
        columns |= _click_matches(spans, past.sheet.semantic, crowd, semantic)
    if crowd.semantic is not None:
        columns["crowd_match"] = semantic @ crowd.semantic
    if codes.any():
        return columns | _category_shares(spans, past, crowd, codes)
    # Without categories, every article has the same shares.
    return columns | _category_shares(spans, past, crowd, codes[:, :1])


def likeness_to_offers(past: Past, roster: Roster, sheet: Sheet) -> Columns:
    """To the articles of the reader's latest lists, clicked or not."""
    ids = islice(chain.from_iterable(ids for _, ids in past.shown), REMEMBERED_OFFERS)
    offered = roster.sheet(roster.known(ids))
    shares = _log_share(same_category(offered.codes, sheet.codes).sum(axis=1), offered.size)
    columns: Columns = dict(zip(_OF_OFFERS, shares, strict=True))
    if offered.size:
        columns["offered_match"] = sheet.semantic @ offered.semantic.sum(axis=0) / offered.size
    return columns


def _spans(now: float, past: Past) -> Vectors:
    """Four spans of attention, as weights on the clicks: all, recent ones, the last, this session's."""
    times = np.array([past.click_times[each.id] for each in past.clicked])
    recent = CLICK_DECAY ** np.arange(len(times))
    session = np.exp2(np.minimum(times - now, 0) / SESSION_SECONDS)
    spans = np.zeros((4, len(times)), np.float32)
    spans[0], spans[1], spans[2, :1] = 1, recent / (recent.sum() + 1), 1
    spans[3] = session / (session.sum() + 0.5)
    return spans


def _click_matches(spans: Vectors, clicked: Vectors, crowd: Crowd, semantic: Vectors) -> Columns:
    matches = semantic @ clicked.T
    total, _, last, session = spans @ matches.T
    top = np.sort(matches, axis=1)[:, -TOP_MATCHES:]
    usual = np.zeros_like(clicked[0]) if crowd.semantic is None else crowd.semantic
    leanings = unit(spans[:2] @ (clicked - usual))
    distinctive, recent_distinctive = leanings @ semantic.T - (leanings @ usual)[:, None]
    return {
        "long_term_match": total / len(clicked),
        "top_match": top.sum(axis=1) / top.shape[1],
        "last_match": last,
        "session_match": session,
        "distinctive_match": distinctive,
        "recent_distinctive_match": recent_distinctive,
    }


def _category_shares(spans: Vectors, past: Past, crowd: Crowd, codes: Codes) -> Columns:
    shares = np.empty((len(LEVELS), len(_SHARES), codes.shape[1]), np.float32)
    shares[:, :4] = spans @ same_category(past.sheet.codes, codes)
    shares[:, 0] = _log_share(shares[:, 0], past.sheet.size)
    everyones = crowd.clicks @ same_category(crowd.categories, codes)
    shares[:, 4] = np.subtract(shares[:, 0], _log_share(everyones.astype(np.float32), crowd.clicks.sum()))
    return dict(zip(_OF_CATEGORIES, shares.reshape(len(_OF_CATEGORIES), -1), strict=True))


def _log_share(part: Vectors, whole: float) -> Vectors:
    share: Vectors = np.log((part + 0.3) / (whole + 3))
    return share
