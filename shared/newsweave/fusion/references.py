"""A narrative's key and its reference set (GNR 4.2).

A story has a few angles, and each angle has one narrative. The readers who prefer that angle are
its interest group, so the LLM's cost follows stories and not readers.
"""

from collections.abc import Sequence

import numpy as np

from newsweave.fusion.relatedness import FIT_TO_FUSE, relatedness
from newsweave.storage.entries import Entry

MAX_SOURCES = 4


def narrative_id(entry: Entry) -> str:
    return f"{entry.story_id}-{entry.angle}"


def story_of(narrative_id: str) -> str:
    return narrative_id.rpartition("-")[0]


def focal_articles(story: Sequence[Entry]) -> dict[str, Entry]:
    """The newest article of each angle, by narrative id. `story` is newest first."""
    focal: dict[str, Entry] = {}
    for entry in story:
        focal.setdefault(narrative_id(entry), entry)
    return focal


def reference_set(focal: Entry, story: Sequence[Entry]) -> list[Entry]:
    """The focal article, then the related ones that best match its interest group (equation 5)."""
    # Theme vectors are left out: when the LLM's themes arrive, a written narrative must stay valid.
    group = np.sum([entry.semantic for entry in story if entry.angle == focal.angle], axis=0)
    related = [entry for entry in story if entry.id != focal.id and relatedness(focal, entry) >= FIT_TO_FUSE]
    related.sort(key=lambda entry: -float(group @ entry.semantic))
    return [focal, *related[: MAX_SOURCES - 1]]


def distinct_reports(story: Sequence[Entry]) -> list[Entry]:
    """One article for each set of syndicated copies."""
    return list({tuple(entry.sentences): entry for entry in story}.values())
