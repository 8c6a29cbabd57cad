"""A bounded, in-memory view of articles and stories that is never behind the tables."""

import threading
from collections import OrderedDict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice

import numpy as np
from cachetools import LRUCache
from sqlalchemy import select

from newsweave.schemas.article import Article
from newsweave.storage.changes import (
    Marks,
    changed_articles,
    furthest,
    missed_deletions,
    placed_articles,
    read_marks,
)
from newsweave.storage.database import Database
from newsweave.storage.editorial_rules import Rules
from newsweave.storage.entries import Entry, load_entries
from newsweave.storage.members import MEMBERS_PER_STORY
from newsweave.storage.mutes import NO_MUTES, Mutes, load_mutes
from newsweave.storage.prepared import Prepared, among
from newsweave.storage.tables.relations import placements
from newsweave.storage.transaction import Transaction
from newsweave.storage.visibility import Visibility, latest_members

MAX_BYTES = 512 * 2**20
ENTRY_OVERHEAD_BYTES = 10_000
# An analysis that is in use, with its vectors and stems, takes so many times its stored size.
ANALYSIS_GROWTH = 6
MAX_STORIES = 50_000
IDS_PER_QUERY = 5_000

_NO_VECTOR = np.zeros(0, np.float32)
_PLACED = Prepared(
    select(placements.c.article_id, placements.c.story_id)
    .where(~placements.c.withdrawn, among(placements.c.story_id, "ids"))
    .order_by(placements.c.published_at.desc(), placements.c.article_id.desc())
)


def _size(entry: Entry) -> int:
    text = len(entry.article.abstract) + len(entry.article.body)
    return ENTRY_OVERHEAD_BYTES + 2 * text + ANALYSIS_GROWTH * len(entry.packed_analysis or "")


class Catalog:
    """Each call first drops what has changed, so a withdrawal holds from the moment that it commits."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._lock = threading.Lock()
        # The longest held makes room. An LRU cache reads slowly, and a plain dict finds its first slowly.
        self._entries: OrderedDict[str, Entry] = OrderedDict()
        self._bytes = 0
        self._members: LRUCache[str, list[str]] = LRUCache(MAX_STORIES)
        self._seen: Marks | None = None
        self._rules = Rules()

    def entries(self, ids: Iterable[str]) -> dict[str, Entry]:
        """Those articles that are in a story and not withdrawn, live or not, in the order asked."""
        with self._database.transaction() as tx:
            return self.entries_at(tx, read_marks(tx), ids)

    def entries_at(self, tx: Transaction, marks: Marks, ids: Iterable[str]) -> dict[str, Entry]:
        """As `entries`, and no older than the marks. The transaction must not have written any of them."""
        with self._lock:
            self._follow(tx, marks)
            return self._load(tx, ids)

    def rules(self, tx: Transaction, marks: Marks) -> Rules:
        """The editors' pins and blocks."""
        rules = self._rules = self._rules.refreshed(tx, marks)
        return rules

    def visibility(self, tx: Transaction, mutes: Mutes = NO_MUTES) -> Visibility:
        return Visibility(tx.now, self.rules(tx, read_marks(tx)).blocks, mutes)

    def shown(self, ids: Iterable[str], mutes: Mutes = NO_MUTES) -> dict[str, Entry]:
        """Those articles that may be shown, in the order asked."""
        with self._database.transaction() as tx:
            found, visibility = self.entries_at(tx, read_marks(tx), ids), self.visibility(tx, mutes)
        return {each: entry for each, entry in found.items() if visibility.shows(entry)}

    def may_open(self, tx: Transaction, article: Article, reader_id: str | None) -> bool:
        """For an article that is asked for by its id, and may not have been placed yet.

        A stale copy leaves its story, but stays its own publisher's to correct or withdraw.
        """
        entry = load_entries(tx, [article.id]).get(article.id) or Entry(
            article, 0, [], _NO_VECTOR, _NO_VECTOR
        )
        return self.visibility(tx, load_mutes(tx, reader_id)).shows(replace(entry, is_stale=False))

    def stories(self, story_ids: Iterable[str], mutes: Mutes = NO_MUTES) -> dict[str, list[Entry]]:
        """Each story's latest articles that may be shown, newest first. A story with none is left out."""
        with self._lock, self._database.transaction() as tx:
            self._follow(tx, marks := read_marks(tx))
            everyones = Visibility(tx.now, self.rules(tx, marks).blocks)
            members = self._members_of(tx, story_ids)
            stories = {key: latest_members(filter(everyones.shows, each)) for key, each in members.items()}
        if mutes is not NO_MUTES:
            readers = everyones._replace(mutes=mutes)
            stories = {key: list(filter(readers.shows, story)) for key, story in stories.items()}
        return {key: story for key, story in stories.items() if story}

    def all_members(self, story_ids: Iterable[str]) -> dict[str, list[Entry]]:
        """As `stories`, but whether or not they may be shown. Never for a reader's eyes."""
        with self._lock, self._database.transaction() as tx:
            self._follow(tx, read_marks(tx))
            members = self._members_of(tx, story_ids)
            stories = {key: list(islice(each, MEMBERS_PER_STORY)) for key, each in members.items()}
        return {key: story for key, story in stories.items() if story}

    def _members_of(self, tx: Transaction, story_ids: Iterable[str]) -> dict[str, Iterator[Entry]]:
        """Newest first. One query loads the latest of every story, and the rest come as they are read."""
        members = self._member_ids(tx, story_ids)
        self._load(tx, (each for ids in members.values() for each in ids[:MEMBERS_PER_STORY]))

        def read(story_id: str, ids: list[str]) -> Iterator[Entry]:
            for start in range(0, len(ids), MEMBERS_PER_STORY):
                page = self._load(tx, ids[start : start + MEMBERS_PER_STORY]).values()
                yield from (each for each in page if each.story_id == story_id)

        return {story_id: read(story_id, ids) for story_id, ids in members.items()}

    def _follow(self, tx: Transaction, marks: Marks) -> None:
        if self._seen is None or missed_deletions(self._seen, marks):
            self._entries, self._bytes = OrderedDict(), 0
            self._members.clear()
        else:
            for article_id in changed_articles(tx, self._seen, marks):
                self._forget(article_id)
            for article_id, story_id in placed_articles(tx, self._seen, marks).items():
                self._forget(article_id)
                self._members.pop(story_id, None)
        self._seen = furthest(self._seen or {}, marks)

    def _load(self, tx: Transaction, ids: Iterable[str]) -> dict[str, Entry]:
        found = {each: self._entries.get(each) for each in ids}
        missing = [each for each, entry in found.items() if entry is None]
        for start in range(0, len(missing), IDS_PER_QUERY):
            for entry in load_entries(tx, missing[start : start + IDS_PER_QUERY]).values():
                if entry.story_id:
                    found[entry.id] = entry
                    self._keep(entry)
        return {each: entry for each, entry in found.items() if entry}

    def _keep(self, entry: Entry) -> None:
        self._entries[entry.id] = entry
        self._bytes += _size(entry)
        while self._bytes > MAX_BYTES:
            self._forget(next(iter(self._entries)))

    def _forget(self, article_id: str) -> None:
        if entry := self._entries.pop(article_id, None):
            self._bytes -= _size(entry)

    def _member_ids(self, tx: Transaction, story_ids: Iterable[str]) -> dict[str, list[str]]:
        members = {each: self._members.get(each, []) for each in story_ids}
        if missing := [each for each, ids in members.items() if not ids]:
            for article_id, story_id in tx.run(_PLACED, ids=missing):
                members[story_id].append(article_id)
            self._members.update((each, members[each]) for each in missing if members[each])
        return members
