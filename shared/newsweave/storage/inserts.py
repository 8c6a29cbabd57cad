"""Many rows in one INSERT. A statement for each row would cost several times as much."""

import json
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import chain
from operator import itemgetter
from typing import Any

from pydantic_core import to_json
from sqlalchemy import JSON, Column, Dialect, LargeBinary, Table
from sqlalchemy.dialects import postgresql

Values = Mapping[str, Any]
# Times the widest table's columns, it stays under SQLite's limit on parameters.
SQLITE_ROWS = 256


def statements(
    dialect: Dialect, table: Table, rows: Sequence[Values], ending: str
) -> Iterator[tuple[str, Sequence[Any]]]:
    """The SQL and parameters that insert the rows in order. All rows name the same columns."""
    names = tuple(rows[0])
    for name in _json_columns(table, names):
        rows = [{**row, name: json.dumps(row[name])} for row in rows]
    values = list(map(itemgetter(*names), rows)) if len(names) > 1 else [(row[names[0]],) for row in rows]
    if dialect.name != "sqlite":
        yield (
            _from_json(table, names) + ending,
            [to_json(values, bytes_mode="hex", inf_nan_mode="strings").decode()],
        )
        return
    start = 0
    while left := len(values) - start:
        # Powers of two, so that there are few statements for the driver to keep compiled.
        count = min(SQLITE_ROWS, 1 << left.bit_length() - 1)
        yield (
            _from_values(table, names, count) + ending,
            list(chain.from_iterable(values[start : start + count])),
        )
        start += count


@cache
def merging(table: Table, names: tuple[str, ...], add: tuple[str, ...], keep: tuple[str, ...]) -> str:
    """The ending of an upsert."""
    changes = [
        f'"{name}" = excluded."{name}"' + (f' + "{table.name}"."{name}"' if name in add else "")
        for name in names
        if not table.c[name].primary_key and name not in keep
    ]
    return f" ON CONFLICT ({_listed(key_names(table))}) DO UPDATE SET {', '.join(changes)}"


def merged(table: Table, rows: Sequence[Values], add: Sequence[str], keep: Sequence[str]) -> list[Values]:
    """One row for each key, since PostgreSQL lets a statement change a row only once."""
    key_of = itemgetter(*key_names(table))
    by_key: dict[Any, Values] = {}
    for row in rows:
        if (first := by_key.get(key := key_of(row))) is not None:
            kept = {name: first[name] for name in keep if name in row}
            row = {**row, **kept, **{name: first[name] + row[name] for name in add}}
        by_key[key] = row
    return list(by_key.values())


@cache
def skipping(table: Table, returning: str) -> str:
    """The ending of an insert that leaves existing rows alone, and returns a column of the others."""
    return f' ON CONFLICT ({_listed(key_names(table))}) DO NOTHING RETURNING "{returning}"'


@cache
def key_names(table: Table) -> tuple[str, ...]:
    return tuple(column.name for column in table.primary_key)


@cache
def _json_columns(table: Table, names: tuple[str, ...]) -> list[str]:
    return [name for name in names if isinstance(table.c[name].type, JSON)]


@cache
def _from_values(table: Table, names: tuple[str, ...], count: int) -> str:
    row = f"({','.join('?' * len(names))})"
    return f'INSERT INTO "{table.name}" ({_listed(names)}) VALUES {",".join([row] * count)}'


@cache
def _from_json(table: Table, names: tuple[str, ...]) -> str:
    cells = ", ".join(_cell(table.c[name], place) for place, name in enumerate(names))
    return (
        f'INSERT INTO "{table.name}" ({_listed(names)}) SELECT {cells} FROM jsonb_array_elements(%s::jsonb) r'
    )


def _cell(column: Column[Any], place: int) -> str:
    if isinstance(column.type, LargeBinary):
        return f"decode(r->>{place}, 'hex')"
    return f"(r->>{place})::{column.type.compile(postgresql.dialect())}"  # type: ignore[no-untyped-call]


def _listed(names: Sequence[str]) -> str:
    return ", ".join(f'"{name}"' for name in names)
