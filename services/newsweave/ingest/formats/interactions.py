"""Clicks and impressions, from JSON, JSON Lines or CSV."""

import io
import json
from collections.abc import Collection, Sequence
from itertools import pairwise
from typing import Any

from pydantic import ValidationError

from newsweave.ingest.formats.dates import day_comes_first, read_date
from newsweave.ingest.formats.exports import split_ids
from newsweave.ingest.formats.outcomes import Refused, Unreadable
from newsweave.ingest.formats.records import Record, csv_records, decode, fold, is_json, json_records
from newsweave.schemas.fields import first_problem
from newsweave.schemas.intake import Problem
from newsweave.schemas.interaction import Interaction

COLUMNS = {fold(name): name for name in Interaction.model_fields} | {
    "userid": "reader_id",
    "timestamp": "time",
}


def read_interactions(
    data: bytes, *, max_items: int | None = None
) -> tuple[list[Interaction], list[Problem]]:
    """The valid interactions, and why each other one was refused. Raises `Unreadable`."""
    records, day_first = _records(decode(data), max_items)
    interactions, problems = [], []
    for index, (line, record) in enumerate(records):
        try:
            interactions.append(_interaction(record, day_first))
        except Refused as error:
            problems.append(Problem(index=index, line=line, field=error.field, message=str(error)))
    return interactions, problems


def refused_part(document: str, problems: Sequence[Problem]) -> str:
    """The document without its valid interactions. `problems` are from `read_interactions`."""
    text, refused = decode(document.encode()), {problem.index for problem in problems}
    records, _ = _records(text, None)
    if len(refused) == len(records):
        return document
    if not any(line for line, _ in records):
        return json.dumps([records[index][1] for index in sorted(refused)])
    return chosen_lines(text, records, refused)


def chosen_lines(text: str, records: Sequence[Record], chosen: Collection[int]) -> str:
    """The header of CSV or JSON Lines, and the records at these places."""
    starts = [line - 1 for line, _ in records if line]
    # As the readers count them.
    lines = io.StringIO(text, newline="\n" if is_json(text) and "\n" in text else None).readlines()
    header, *items = ("".join(lines[start:end]) for start, end in pairwise([0, *starts, len(lines)]))
    return header + "".join(items[index] for index in sorted(chosen))


def _records(text: str, max_items: int | None) -> tuple[list[Record], bool | None]:
    """With whether their dates have the day first."""
    if not text.strip():
        return [], None
    if is_json(text):
        return json_records(text, max_items), None
    if (rows := csv_records(text, COLUMNS, max_items)) is None:
        raise Unreadable("not JSON, JSON Lines, or CSV with a header such as type,reader_id,article_id")
    records = [(line, _from_row(row) if isinstance(row, dict) else row) for line, row in rows]
    return records, day_comes_first(row.get("time", "") for _, row in records if isinstance(row, dict))


def _interaction(record: Any, day_first: bool | None) -> Interaction:
    if not isinstance(record, dict):
        raise record if isinstance(record, Refused) else Refused("must be a JSON object")
    if isinstance(time := record.get("time"), str):
        try:
            record["time"] = read_date(time, day_first=day_first) if time else None
        except ValueError as error:
            raise Refused(str(error), "time") from None
    try:
        return Interaction.model_validate(record)
    except ValidationError as error:
        field, message = first_problem(error)
        raise Refused(message, field) from None


def _from_row(row: dict[str, str]) -> dict[str, Any]:
    record: dict[str, Any] = {
        COLUMNS[name]: cell.strip()
        for key, cell in row.items()
        if (name := fold(key)) in COLUMNS and cell.strip()
    }
    return record | {
        "type": record.get("type", "").lower(),
        "article_ids": split_ids(record.get("article_ids", "")),
    }
