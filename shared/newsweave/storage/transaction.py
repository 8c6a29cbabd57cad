from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from sqlalchemy import BigInteger, Connection, CursorResult, Executable, Row, Table, bindparam, func, select
from sqlalchemy.dialects import postgresql, sqlite

from newsweave.events.topic import E, Topic
from newsweave.schemas.fields import digest
from newsweave.storage import inserts
from newsweave.storage.inserts import Values
from newsweave.storage.prepared import Prepared, Rows
from newsweave.storage.tables.runtime import outbox, sequences

_LOCK_NUMBER = bindparam("number", type_=BigInteger)
_EXCLUDE = Prepared(select(func.pg_advisory_xact_lock(_LOCK_NUMBER)))
_SHARE = Prepared(select(func.pg_advisory_xact_lock_shared(_LOCK_NUMBER)))
_END = Prepared(select(func.max(outbox.c.position)).where(outbox.c.topic == bindparam("topic")))


class Emitted(NamedTuple):
    """What one transaction wrote to a topic: its last event's position, and the events' keys."""

    end: int
    keys: set[str]


def lock_number(name: str) -> int:
    """PostgreSQL's advisory locks are named by number."""
    return int(digest("newsweave", name, size=7), 16)


class Transaction:
    """State changes and outgoing events that commit together or not at all.

    Reads see the latest committed state and take no lock. The first write takes one, so do slow
    work, such as running a model, before it.
    """

    def __init__(
        self, connection: Connection, now: float, before_write: Callable[[], object] = object
    ) -> None:
        self.now = now
        self.emitted_keys: defaultdict[str, set[str]] = defaultdict(set)
        self._connection = connection
        self._dialect = connection.dialect
        self._driver: Any = connection.connection.dbapi_connection
        self._before_write = before_write

    def run(self, statement: Prepared, /, **values: Any) -> Rows:
        """Several times quicker than `rows` or `execute`, and gives plain tuples."""
        if statement.writes:
            self._before_write()
        return statement.run(self._driver.cursor(), self._dialect, values)

    def rows(self, query: Executable, parameters: Values | None = None) -> Sequence[Row[*tuple[Any, ...]]]:
        return self._execute(query, parameters).all()

    def column(self, query: Executable, parameters: Values | Sequence[Values] | None = None) -> list[Any]:
        return list(self._execute(query, parameters).scalars())

    def value(self, query: Executable, parameters: Values | None = None) -> Any:
        return self._execute(query, parameters).scalar()

    def execute(self, statement: Executable) -> int:
        """Returns the number of rows changed."""
        return self._execute(statement).rowcount

    def write(self, statement: Executable, rows: Sequence[Values]) -> None:
        if rows:
            self._execute(statement, rows)

    def insert_into(self, table: Table) -> sqlite.Insert | postgresql.Insert:
        """An INSERT that takes ON CONFLICT clauses, on either database."""
        return sqlite.insert(table) if self._dialect.name == "sqlite" else postgresql.insert(table)

    def insert(self, table: Table, rows: Sequence[Values]) -> None:
        self._insert(table, rows, "")

    def insert_new(self, table: Table, rows: Sequence[Values], returning: str) -> list[Any]:
        """Leaves existing rows alone. Returns one column of those that were new, in any order."""
        return [value for (value,) in self._insert(table, rows, inserts.skipping(table, returning))]

    def upsert(
        self,
        table: Table,
        rows: Sequence[Values],
        *,
        add: Sequence[str] = (),
        keep: Sequence[str] = (),
        returning: str = "",
    ) -> Rows:
        """Inserts rows. Where one exists, sums the `add` columns, leaves `keep`, and replaces the rest."""
        if not rows:
            return []
        ending = inserts.merging(table, tuple(rows[0]), tuple(add), tuple(keep))
        ending += returning and f' RETURNING "{returning}"'
        return self._insert(table, inserts.merged(table, rows, add, keep), ending)

    def advance(self, name: str, by: int = 1) -> int:
        """Raises a named number and locks it until commit, so numbers become visible in order."""
        [(value,)] = self.upsert(sequences, [{"name": name, "value": by}], add=["value"], returning="value")
        return int(value)

    def lock(self, name: str) -> None:
        """Waits until no other transaction holds the name. Call it before a read that decides a write."""
        self.advance(name, 0)

    def exclude_replicas(self, name: str, *, shared: bool = False) -> None:
        """Waits until no other replica's transaction holds the name. Unlike `lock`, it writes nothing.

        Any number may hold it `shared` at once.
        """
        if self._dialect.name == "postgresql":
            self.run(_SHARE if shared else _EXCLUDE, number=lock_number(name))

    def emit(self, topic: Topic[E], events: Iterable[E]) -> None:
        self.emit_encoded(topic.name, [(topic.key(event), topic.encode(event)) for event in events])

    def emit_encoded(
        self, topic: str, messages: Sequence[tuple[str, str]], only_for: str | None = None
    ) -> None:
        """Takes each event's key and payload."""
        shared = {"topic": topic, "time": self.now, "only_for": only_for}
        self.insert(outbox, [{"key": key, "payload": payload, **shared} for key, payload in messages])
        if messages:
            self.emitted_keys[topic].update(key for key, _ in messages)

    def end_of(self, topic: str) -> int:
        """The position of the topic's last event in the outbox, or -1."""
        [(position,)] = self.run(_END, topic=topic)
        return int(position or -1)

    def _execute(self, statement: Executable, parameters: Any = None) -> CursorResult[*tuple[Any, ...]]:
        if statement.is_dml:
            self._before_write()
        return self._connection.execute(statement, parameters)

    def _insert(self, table: Table, rows: Sequence[Values], ending: str) -> Rows:
        if not rows:
            return []
        self._before_write()
        cursor, returned = self._driver.cursor(), []
        for sql, parameters in inserts.statements(self._dialect, table, rows, ending):
            if cursor.execute(sql, parameters).description:
                returned += cursor.fetchall()
        return returned
