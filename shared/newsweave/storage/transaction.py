from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from sqlalchemy import Connection, Executable, Row, Table, func, select
from sqlalchemy.dialects import postgresql, sqlite

from newsweave.events.topic import E, Topic
from newsweave.schemas.fields import digest
from newsweave.storage.tables.runtime import outbox, sequences

Values = Mapping[str, Any]


def lock_number(name: str) -> int:
    """PostgreSQL's advisory locks are named by number."""
    return int(digest("newsweave", name, size=7), 16)


class Transaction:
    """State changes and outgoing events that commit together or not at all.

    Reads see the latest committed state and take no lock. The first write takes one, so do slow
    work, such as running a model, before it.
    """

    def __init__(self, connection: Connection, now: float) -> None:
        self.now = now
        self.emitted: set[str] = set()
        self._connection = connection

    def rows(self, query: Executable, parameters: Values | None = None) -> Sequence[Row[*tuple[Any, ...]]]:
        return self._connection.execute(query, parameters).all()

    def column(self, query: Executable, parameters: Values | Sequence[Values] | None = None) -> list[Any]:
        return list(self._connection.execute(query, parameters).scalars())

    def value(self, query: Executable, parameters: Values | None = None) -> Any:
        return self._connection.execute(query, parameters).scalar()

    def execute(self, statement: Executable) -> int:
        """Returns the number of rows changed."""
        return self._connection.execute(statement).rowcount

    def write(self, statement: Executable, rows: Sequence[Values]) -> None:
        if rows:
            self._connection.execute(statement, rows)

    def insert_into(self, table: Table) -> sqlite.Insert | postgresql.Insert:
        """An INSERT that takes ON CONFLICT clauses, on either database."""
        return sqlite.insert(table) if self._connection.dialect.name == "sqlite" else postgresql.insert(table)

    def upsert(
        self, table: Table, rows: Sequence[Values], *, add: Sequence[str] = (), keep: Sequence[str] = ()
    ) -> None:
        """Inserts rows. Where one exists, sums the `add` columns, leaves `keep`, and replaces the rest."""
        if not rows:
            return
        insert = self.insert_into(table)
        changes = {
            name: table.c[name] + insert.excluded[name] if name in add else insert.excluded[name]
            for name in rows[0]
            if not table.c[name].primary_key and name not in keep
        }
        self.write(insert.on_conflict_do_update(index_elements=table.primary_key, set_=changes), rows)

    def advance(self, name: str, by: int = 1) -> int:
        """Raises a named number and locks it until commit, so numbers become visible in order."""
        insert = self.insert_into(sequences).values(name=name, value=by)
        raised = insert.on_conflict_do_update(index_elements=["name"], set_={"value": sequences.c.value + by})
        return int(self.value(raised.returning(sequences.c.value)))

    def lock(self, name: str) -> None:
        """Waits until no other transaction holds the name. Call it before a read that decides a write."""
        self.advance(name, 0)

    def exclude_replicas(self, name: str) -> None:
        """Waits until no other replica's transaction holds the name. Unlike `lock`, it writes nothing."""
        if self._connection.dialect.name == "postgresql":
            self.value(select(func.pg_advisory_xact_lock(lock_number(name))))

    def emit(self, topic: Topic[E], events: Iterable[E]) -> None:
        self.emit_encoded(topic.name, [(topic.key(event), topic.encode(event)) for event in events])

    def emit_encoded(
        self, topic: str, messages: Sequence[tuple[str, str]], only_for: str | None = None
    ) -> None:
        """Takes each event's key and payload."""
        shared = {"topic": topic, "time": self.now, "only_for": only_for}
        self.write(outbox.insert(), [{"key": key, "payload": payload, **shared} for key, payload in messages])
        if messages:
            self.emitted.add(topic)
