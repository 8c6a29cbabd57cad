"""Statements for hot paths: compiled once, and run on the driver's own cursor by `Transaction.run`."""

from collections.abc import Callable, Mapping
from typing import Any

from pydantic_core import to_json
from sqlalchemy import ColumnElement, Dialect, bindparam
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement
from sqlalchemy.types import UserDefinedType

Rows = list[tuple[Any, ...]]


class Prepared:
    """Make it once, at a module's top. A list is given by `among`, since `in_` changes the SQL with it."""

    def __init__(self, statement: Any) -> None:
        self.writes: bool = statement.is_dml
        self._statement = statement
        self._forms: dict[str, _Form] = {}

    def run(self, cursor: Any, dialect: Dialect, values: Mapping[str, Any]) -> Rows:
        if (form := self._forms.get(dialect.name)) is None:
            form = self._forms[dialect.name] = _Form(self._statement, dialect)
        cursor.execute(form.sql, form.parameters(values))
        return form.decoded(cursor.fetchall()) if form.returns_rows else []


def among(column: ColumnElement[Any], name: str) -> ColumnElement[Any]:
    """Whether the column's value is in the parameter `name`: text or numbers, however many."""
    return _Among(column, bindparam(name, type_=_Members()))


class _Form:
    def __init__(self, statement: Any, dialect: Dialect) -> None:
        compiled = statement.compile(dialect=dialect)
        if compiled.post_compile_params:
            raise TypeError("a prepared statement takes `among` in place of `in_`")
        self.sql = str(compiled)
        self.returns_rows = bool(statement.exported_columns)
        self._order = compiled.positiontup
        self._fixed = {name: bind.value for bind, name in compiled.bind_names.items() if not bind.required}
        self._encoders = {
            name: encode
            for bind, name in compiled.bind_names.items()
            if (encode := bind.type.dialect_impl(dialect).bind_processor(dialect))
        }
        # PostgreSQL's driver knows JSON and booleans by itself.
        columns = statement.exported_columns if dialect.name == "sqlite" else ()
        self._decoders = [
            (place, decode)
            for place, column in enumerate(columns)
            if (decode := column.type.dialect_impl(dialect).result_processor(dialect, None))
        ]

    def parameters(self, values: Mapping[str, Any]) -> Any:
        given = {**self._fixed, **values}
        for name, encode in self._encoders.items():
            given[name] = encode(given[name])
        return given if self._order is None else [given[name] for name in self._order]

    def decoded(self, rows: Rows) -> Rows:
        if not (rows and self._decoders):
            return rows
        columns: list[Any] = list(zip(*rows, strict=True))
        for place, decode in self._decoders:
            columns[place] = map(decode, columns[place])
        return list(zip(*columns, strict=True))


class _Members(UserDefinedType[Any]):
    cache_ok = True

    def bind_processor(self, dialect: Dialect) -> Callable[[Any], Any]:
        return lambda members: to_json(list(members)).decode()


class _Among(FunctionElement[Any]):
    inherit_cache = True


@compiles(_Among)
def _among(element: _Among, compiler: SQLCompiler, **options: Any) -> str:
    column, members = element.clauses
    name, given = compiler.process(column, **options), compiler.process(members, **options)
    if compiler.dialect.name == "sqlite":
        return f"{name} IN (SELECT value FROM json_each({given}))"
    kind = column.type.compile(compiler.dialect)
    return f"{name} = ANY (ARRAY(SELECT json_array_elements_text({given}::json)::{kind}))"
