"""Every table, in a module named for the one service that writes it.

Times are Unix seconds.
A `change` column holds a number from `Transaction.advance`, by which views follow the table.
"""

from importlib import import_module
from pkgutil import iter_modules

from sqlalchemy import Table

from newsweave.storage.tables.columns import metadata


def all_tables() -> list[Table]:
    for module in iter_modules(__path__, f"{__name__}."):
        import_module(module.name)
    return metadata.sorted_tables
