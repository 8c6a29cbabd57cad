from importlib import import_module
from pkgutil import iter_modules
from typing import Any

from sqlalchemy import LargeBinary, Table, select

from newsweave.storage import tables
from newsweave.storage.tables.columns import metadata
from newsweave.storage.transaction import Transaction


def tables_naming_readers() -> list[Table]:
    """Found by their column, so that no service's new table is left out of an export."""
    for module in iter_modules(tables.__path__, f"{tables.__name__}."):
        import_module(module.name)
    return [table for table in metadata.sorted_tables if "reader_id" in table.c]


def export(tx: Transaction, reader_id: str) -> dict[str, list[dict[str, Any]]]:
    """Every row that names the reader, less the vectors and features that are computed from them."""
    exported = {}
    for table in tables_naming_readers():
        readable = [column for column in table.c if not isinstance(column.type, LargeBinary)]
        exported[table.name] = [
            row._asdict() for row in tx.rows(select(*readable).where(table.c.reader_id == reader_id))
        ]
    return exported
