from typing import Any

from sqlalchemy import LargeBinary, select

from newsweave.profiles.journal import of_reader
from newsweave.storage.readers import load_trails
from newsweave.storage.tables import all_tables
from newsweave.storage.tables.profiles import interactions, readers
from newsweave.storage.trails import Trail
from newsweave.storage.transaction import Transaction

Rows = list[dict[str, Any]]


def export(tx: Transaction, reader_id: str) -> dict[str, Rows]:
    """Every row that names the reader, less the vectors and features that are computed from them.

    Tables are found by their column, so that no service's new one is left out.
    """
    exported = {}
    for table in all_tables():
        if "reader_id" in table.c and table not in (readers, interactions):
            readable = [column for column in table.c if not isinstance(column.type, LargeBinary)]
            exported[table.name] = [
                row._asdict() for row in tx.rows(select(*readable).where(table.c.reader_id == reader_id))
            ]
    trail = load_trails(tx, [reader_id]).get(reader_id, Trail())
    return exported | {
        "history": [visit._asdict() for visit in trail.history()],
        "shown": [{"time": time, "article_ids": ids} for time, ids in trail.shown()],
        "interactions": _logged(tx, reader_id),
    }


def _logged(tx: Transaction, reader_id: str) -> Rows:
    columns = interactions.c["time", "received_at", "kind", "request_id", "article_ids"]
    rows = tx.rows(select(*columns).where(of_reader(reader_id), interactions.c.reader_id == reader_id))
    return [row._asdict() | {"article_ids": row.article_ids.split("\t")} for row in sorted(rows, key=_time)]


def _time(row: Any) -> float:
    return float(row.time)
