"""An inverted index from each name to the latest article that had it.

A follow-up may read so unlike its story that no search by vectors finds that, least of all in a language
that the encoder does not know.
"""

from collections import Counter
from collections.abc import Mapping, Sequence

from sqlalchemy import select

from newsweave.fusion.focal import SAME_MOMENT
from newsweave.relations.neighbours import STORY_SPAN
from newsweave.storage.catalog import Catalog
from newsweave.storage.entries import Entry
from newsweave.storage.tables.relations import latest_mentions
from newsweave.storage.transaction import Transaction

NAMESAKES = 2


class Namesakes:
    def __init__(self, latest: Mapping[int, Entry]) -> None:
        self.latest = dict(latest)
        self._changed: dict[int, str] = {}

    @classmethod
    def load(cls, tx: Transaction, catalog: Catalog, arrivals: Sequence[Entry]) -> "Namesakes":
        names = {name for entry in arrivals for name in _main_names(entry)}
        rows = tx.rows(select(latest_mentions).where(latest_mentions.c.name.in_(names)))
        entries = catalog.entries({row.article_id for row in rows})
        return cls({row.name: entries[row.article_id] for row in rows if row.article_id in entries})

    def save(self, tx: Transaction) -> None:
        tx.upsert(
            latest_mentions, [{"name": name, "article_id": each} for name, each in self._changed.items()]
        )

    def add(self, entry: Entry) -> list[Entry]:
        """Returns the articles of another hour that share most names with it."""
        shared: Counter[Entry] = Counter()
        for name in _main_names(entry):
            other = self.latest.get(name)
            if other and SAME_MOMENT <= abs(entry.published_at - other.published_at) <= STORY_SPAN:
                shared[other] += 1
        for name in _main_names(entry):
            self.latest[name], self._changed[name] = entry, entry.id
        return [other for other, _ in shared.most_common(NAMESAKES) if other.id != entry.id]


def _main_names(entry: Entry) -> list[int]:
    return [*entry.terms.rare_names.tolist(), *entry.terms.opening_names.tolist()]
