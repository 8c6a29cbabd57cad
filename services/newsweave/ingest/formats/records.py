"""Split JSON, JSON Lines and CSV into records, whatever they describe."""

import csv
import io
import json
import re
from collections.abc import Container, Iterator
from functools import lru_cache
from itertools import islice
from typing import Any

from newsweave.ingest.formats.outcomes import Refused, Unreadable, check_count

# A record's line, where it has one, and its value or the reason why it has none.
Record = tuple[int | None, Any]

HEADER_WITHIN = 30
MAX_BROKEN_ROWS = 100  # Each may cost a scan to the end of the file.
OBJECT_LINE = re.compile(r'(?m)^\{\s*".*\}[ \t\r]*$')
# With the words that spreadsheets write in other languages.
TRUTHS = {
    **dict.fromkeys("true t yes y 1 1.0 wahr verdadero vrai verdadeiro".split(), True),  # noqa: SIM905
    **dict.fromkeys("false f no n 0 0.0 falsch falso faux".split(), False),  # noqa: SIM905
}
EMPTY_CELLS = {"null", "none", "nan", "nat", "n/a", "#n/a", "na", "-", "\\n"}
DECODER = json.JSONDecoder(strict=False)

csv.field_size_limit(2**31 - 1)  # So that a long cell fails its own row, by name, and not the file.


def decode(data: bytes, charset: str | None = None) -> str:
    """Invalid bytes survive as surrogates, which fail only the record that holds them."""
    try:
        return data.decode(charset or json.detect_encoding(data), "surrogateescape").lstrip("\ufeff")
    except (LookupError, ValueError):
        raise Unreadable(f"the text is not in {charset or 'Unicode'}: save it as UTF-8") from None


def known_charset(name: str | None) -> str | None:
    """A declared charset, unless it names no encoding, as MySQL's utf8mb4 does not."""
    try:
        b"a".decode(name or "", "ignore")
    except (LookupError, ValueError):
        return None
    return name


@lru_cache(maxsize=1024)
def fold(name: str) -> str:
    """One spelling for `Published At`, `published_at` and `publishedAt`."""
    return re.sub(r"[\W_]", "", name).lower()


def fold_keys(record: dict[str, Any]) -> dict[str, Any]:
    return {fold(key[:100]): value for key, value in record.items()}


def first_text(record: dict[str, Any], *names: str) -> str:
    """The first of these fields that holds text or a whole number."""
    values = (str(record[name]).strip() for name in names if isinstance(record.get(name), str | int))
    return next(filter(None, values), "").replace("\x00", "")


def is_json(text: str) -> bool:
    # The second test keeps JSON Lines whose first line is damaged.
    second_line = text.find("\n") + 1
    return bool(
        re.match(r'\s*(\{|\[\s*([\[\]{"\d]|null|true|false|$))', text) or OBJECT_LINE.match(text, second_line)
    )


def json_records(text: str, max_items: int | None) -> list[Record]:
    text = text if "\n" in text else text.replace("\r", "\n")
    try:
        whole = DECODER.decode(text)
    except (ValueError, RecursionError) as error:
        broken_array = text.lstrip().startswith("[") and getattr(error, "msg", "") != "Extra data"
        if broken_array or "\n" not in text.strip() or not OBJECT_LINE.search(text):
            place = f"line {error.lineno}: " if isinstance(error, json.JSONDecodeError) else ""
            raise Unreadable(place + _json_fault(error)) from None
        # Not splitlines(): JSON strings may hold Unicode's other line separators.
        found = ((number, line) for number, line in enumerate(io.StringIO(text), 1) if line.strip())
        lines = list(islice(found, None if max_items is None else max_items + 1))
        check_count(len(lines), max_items)
        return [(number, _json_line(line)) for number, line in lines]
    if not isinstance(whole, list):
        return [(None if "\n" in text.rstrip() else 1, whole)]
    check_count(len(whole), max_items)
    return [(None, value) for value in whole]


def _json_line(line: str) -> Any:
    try:
        return DECODER.decode(line.lstrip("\ufeff"))
    except (ValueError, RecursionError) as error:
        return Refused(_json_fault(error))


def _json_fault(error: Exception) -> str:
    if isinstance(error, json.JSONDecodeError):
        return f"not valid JSON: {error.msg} (column {error.colno})"
    return "the JSON is nested too deeply" if isinstance(error, RecursionError) else "a number is too long"


def csv_records(text: str, columns: Container[str], max_items: int | None) -> list[Record] | None:
    """The rows under the header, or None if no line names one of the folded `columns`."""
    lines = io.StringIO(text.replace("\x00", ""), newline=None).readlines()
    best, start, delimiter = 0, 0, ","
    header: list[str] = []
    for number, line in enumerate(lines[:HEADER_WITHIN], 1):
        for candidate in ",;\t|":
            cells = next(csv.reader([line[:10_000]], delimiter=candidate, skipinitialspace=True), [])
            known = len({name for name in map(fold, cells) if name in columns})
            if known > best:
                best, start, delimiter, header = known, number, candidate, cells
    if not best:
        return None
    records = list(
        islice(_rows(lines, start, delimiter, header), None if max_items is None else max_items + 1)
    )
    check_count(len(records), max_items)
    return records


def _rows(lines: list[str], start: int, delimiter: str, header: list[str]) -> Iterator[Record]:
    for _ in range(MAX_BROKEN_ROWS):
        reader = csv.reader(
            islice(lines, start, None), delimiter=delimiter, skipinitialspace=True, strict=True
        )
        line = start + 1
        try:
            for cells in reader:
                if any(cell.strip() for cell in cells) and cells != header:
                    yield line, _row(cells, header, delimiter)
                line = start + reader.line_num + 1
            return
        except csv.Error:
            # An open quote swallows the rows below it, so go back for them.
            yield (
                line,
                Refused("a quote is not closed: put the cell in quotes and double the quotes inside it"),
            )
            start = line
    raise Unreadable(
        f"{MAX_BROKEN_ROWS} rows up to line {start} have unbalanced quotes: export the file again"
    )


def _row(cells: list[str], header: list[str], delimiter: str) -> dict[str, str] | Refused:
    if any(cell.strip() for cell in cells[len(header) :]):
        return Refused(
            f"has {len(cells)} cells for {len(header)} columns: quote cells that hold {delimiter!r}"
        )
    if len(cells) == 1 and sum(map(bool, header)) > 1:
        return Refused(f"has one cell for {len(header)} columns: remove the line if it is a note")
    return dict(zip(header, cells, strict=False))
