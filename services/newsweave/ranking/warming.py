"""Renders cards while nobody is asking, so that a story's first reader does not wait for its extracts."""

import time

import numpy as np

from newsweave.ranking.stories import Stories
from newsweave.ranking.texts import MAX_BYTES, Texts
from newsweave.runtime.service import Context
from newsweave.storage.catalog import Lookup
from newsweave.storage.changes import read_marks
from newsweave.storage.roster import Roster

QUIET_SECONDS = 0.3
STORIES_AT_ONCE = 8
# Beyond this, older cards would push out the newer ones that were rendered before them.
MOST_BYTES = 0.8 * MAX_BYTES


class Warmer:
    def __init__(self, context: Context, stories: Stories, texts: Texts) -> None:
        self._context, self._stories, self._texts = context, stories, texts
        self._disturbed_at = 0.0
        self._reached = (0, 0)
        self._pending: dict[str, None] = {}
        self._bytes = 0

    def disturb(self) -> None:
        self._disturbed_at = time.monotonic()

    def step(self) -> bool:
        """The latest arrivals first. Returns whether to go on at once."""
        if time.monotonic() - self._disturbed_at < QUIET_SECONDS:
            return False
        context = self._context
        with context.database.transaction() as tx:
            with context.own_index.roster(tx, read_marks(tx)) as roster:
                if self._note_arrivals(roster) or not self._pending:
                    return False
                ids = [self._pending.popitem()[0] for _ in range(min(STORIES_AT_ONCE, len(self._pending)))]
                stories = self._stories.now(roster, ids, tx.now).values()
                lookup = Lookup(context.catalog, tx, context.own_index.reached)
            focals = {focal: story for story in stories for focal in story.focals}
            texts = self._texts.of(focals, {}, lookup)
        self._bytes += sum(text.size for text in texts.values())
        if self._bytes > MOST_BYTES or not self._pending:
            self._pending, self._bytes = {}, 0
        return True

    def _note_arrivals(self, roster: Roster) -> bool:
        """Whether there were any. While they keep coming, the cores are theirs."""
        (epoch, start), self._reached = self._reached, (roster.epoch, roster.end)
        arrivals = roster.members(np.arange(start if epoch == roster.epoch else 0, roster.end))
        for member in arrivals:
            self._pending.pop(member.story_id, None)
            self._pending[member.story_id] = None
        return bool(arrivals)
