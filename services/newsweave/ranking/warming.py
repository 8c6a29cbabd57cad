"""Renders cards ahead of requests, so that a story's first reader does not wait for its extracts."""

import time

import numpy as np

from newsweave.ranking.stories import Stories
from newsweave.ranking.texts import MAX_BYTES, Texts
from newsweave.runtime.service import Context
from newsweave.storage.changes import read_marks
from newsweave.storage.lookup import Lookup
from newsweave.storage.roster import Roster
from newsweave.storage.visibility import Visibility

QUIET_SECONDS = 0.3
IMPORT_PAUSE_SECONDS = 1
STORIES_AT_ONCE = 4
MOST_FRESH = 30
# Beyond this, older cards would push out the newer ones that were rendered before them.
MOST_BYTES = 0.8 * MAX_BYTES


class Warmer:
    def __init__(self, context: Context, stories: Stories, texts: Texts) -> None:
        self._context, self._stories, self._texts = context, stories, texts
        self._disturbed_at = 0.0
        self._reached = (0, 0)
        self._fresh: dict[str, None] = {}
        self._backlog: dict[str, None] = {}
        self._bytes = 0

    def disturb(self) -> None:
        self._disturbed_at = time.monotonic()

    def step(self) -> bool:
        """The latest arrivals first. Returns whether to go on at once."""
        context = self._context
        with context.database.transaction() as tx:
            visibility = Visibility(tx.now, context.catalog.rules(tx, marks := read_marks(tx)).blocks)
            with context.own_index.roster(tx, marks) as roster:
                self._note_arrivals(roster)
                is_quiet = time.monotonic() - self._disturbed_at > QUIET_SECONDS
                if not (ids := self._take(self._fresh) or (is_quiet and self._take(self._backlog))):
                    return False
                stories = self._stories.now(roster, ids, visibility).values()
            lookup = Lookup(context.catalog, context.own_index, tx)
            focals = {focal: story for story in stories for focal in story.focals.values()}
            texts = self._texts.of(focals, {}, lookup)
        self._bytes += sum(text.size for text in texts.values())
        if self._bytes > MOST_BYTES or not self._backlog:
            self._backlog, self._bytes = {}, 0
        return is_quiet

    def _note_arrivals(self, roster: Roster) -> None:
        """A few are rendered at once, since every feed will want them. An import has the cores first."""
        (epoch, start), self._reached = self._reached, (roster.epoch, roster.end)
        if epoch != roster.epoch:
            self._texts.forget_gone(roster)
        arrivals = roster.members(np.arange(start if epoch == roster.epoch else 0, roster.end))
        is_import = len(arrivals) + len(self._fresh) > MOST_FRESH
        if arrivals and is_import:
            self._disturbed_at = time.monotonic() + IMPORT_PAUSE_SECONDS
        for member in arrivals:
            queue = self._backlog if is_import else self._fresh
            queue.pop(member.story_id, None)
            queue[member.story_id] = None

    @staticmethod
    def _take(queue: dict[str, None]) -> list[str]:
        return [queue.popitem()[0] for _ in range(min(STORIES_AT_ONCE, len(queue)))]
