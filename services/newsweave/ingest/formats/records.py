"""Split JSON and JSON Lines into records, whatever they describe."""

import io
import json
import re
from collections.abc import Mapping
from functools import lru_cache
from itertools import islice
from typing import Any

from newsweave.ingest.formats.outcomes import Refused, Unreadable, check_count

# A record's line, where it has one, and its value or the reason why it has none.
Record = tuple[int | None, Any]

NOTES = re.compile(r"(?:\s*+(?://|/\*|#|```).*+\n)++")
OBJECT_LINE = re.compile(r'(?m)^\{\s*".*\}[ \t\r]*$')
# With the words that spreadsheets write in other languages.
TRUTHS = {
    **dict.fromkeys("true t yes y 1 1.0 wahr verdadero vrai verdadeiro".split(), True),  # noqa: SIM905
    **dict.fromkeys("false f no n 0 0.0 falsch falso faux".split(), False),  # noqa: SIM905
}
EMPTY_CELLS = {"null", "none", "nan", "nat", "n/a", "#n/a", "na", "-", "\\n"}
DECODER = json.JSONDecoder(strict=False)


@lru_cache(maxsize=1024)
def fold(name: str) -> str:
    """One spelling for `Published At`, `published_at` and `publishedAt`."""
    return re.sub(r"[\W_]", "", name).lower()


def fold_keys(record: dict[str, Any]) -> dict[str, Any]:
    return {fold(key[:100]): value for key, value in record.items()}


def known_fields(record: dict[str, Any], columns: Mapping[str, tuple[str, int]]) -> dict[str, Any]:
    """Each field's value under the best of its names. `columns` gives a folded name's field and rank."""
    found = [
        (*columns[name], value)
        for key, value in record.items()
        if (name := fold(key[:100])) in columns and value not in (None, "", [], {})
    ]
    return {field: value for field, _, value in sorted(found, key=lambda entry: -entry[1])}


def first_text(record: dict[str, Any], *names: str) -> str:
    """The first of these fields that holds text or a whole number."""
    values = (str(record[name]).strip() for name in names if isinstance(record.get(name), str | int))
    return next(filter(None, values), "").replace("\x00", "")


def is_json(text: str) -> bool:
    # The second test keeps JSON Lines whose first line is damaged.
    text = text[notes.end() :] if (notes := NOTES.match(text)) else text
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
        rest, before = error.doc[error.pos : error.pos + 3], error.doc[: error.pos].rstrip()
        fault = error.msg
        if rest.startswith(("//", "/*", "#", "```")):
            fault = "remove the comment or the Markdown fence"
        elif rest.startswith(("]", "}")) and before.endswith(","):
            fault = "remove the comma before this bracket"
        return f"not valid JSON: {fault} (column {error.colno})"
    return "the JSON is nested too deeply" if isinstance(error, RecursionError) else "a number is too long"
