from collections.abc import Iterable
from typing import NamedTuple

from newsweave.storage.catalog import Catalog
from newsweave.storage.entries import Entry
from newsweave.storage.own_index import OwnIndex
from newsweave.storage.transaction import Transaction


class Lookup(NamedTuple):
    """The catalog for one request: never behind the roster, and with no query to find that out."""

    catalog: Catalog
    own_index: OwnIndex
    tx: Transaction

    def entries(self, ids: Iterable[str]) -> dict[str, Entry]:
        return self.catalog.entries_at(self.tx, self.own_index.reached, ids)
